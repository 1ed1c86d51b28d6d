"""Functions for the report's rules."""


def report_inputs(wildcards):
    """The dataset's own result tables, and the fit that says how they were made."""
    folder = f"results/{wildcards.dataset}"
    with plain_errors():
        results = analysis_results(wildcards.dataset)
    results = [path for path in results if path.startswith(f"{folder}/")]
    needs_fit = {"rhythm", "differential_rhythm", "dodr", "permutation", "phase_sets"}
    if not needs_fit & {Path(path).stem for path in results}:
        return {"results": results}
    return {
        "results": list(dict.fromkeys([f"{folder}/rhythm.tsv", *results])),
        "fit": f"work/{wildcards.dataset}/rhythm_fit.npz",
    }
