"""Running salmon (Patro et al. 2017, Nature Methods 14:417)."""

import json
import shutil
import statistics
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from circaflow.errors import InputError
from circaflow.notes import note
from circaflow.sources import fragments
from circaflow.sources.files import open_bytes

SUMMARY = Path("aux_info/meta_info.json")
_INWARD_LIBRARIES = ("IU", "ISF", "ISR")
_USUAL_FRAGMENT_LENGTH = 250


def find_salmon() -> str:
    """Return salmon's path, or say how to get it."""
    program = shutil.which("salmon")
    if program is None:
        raise InputError(
            "Quantifying reads needs salmon, which is not on the PATH. Install it (`apt install "
            "salmon`, or `conda install -c conda-forge -c bioconda salmon=1.10.1`), or add `--sdm "
            "conda` to let Snakemake do so. `values: ncbi_counts` and `supplementary_file` need "
            "no salmon."
        )
    return program


def build_index(fasta: Path, index: Path, threads: int = 1) -> None:
    """Index a transcriptome. Results do not depend on the number of threads used here."""
    with _scratch_folder(index) as scratch:
        transcripts = scratch / "transcripts.fa"
        with open_bytes(fasta) as source, transcripts.open("wb") as copy:
            copy.write(f">{fragments.RULER_NAME}\n{fragments.RULER}\n".encode())
            shutil.copyfileobj(source, copy)
        built = scratch / "index"
        _salmon(str(fasta), "index", "-t", transcripts, "-i", built, "-p", threads)
        _replace_folder(built, index)


def quantify(index: Path, runs: Sequence[Sequence[Path]], output: Path, threads: int = 1) -> None:
    """Quantify one sample into a salmon output folder, which appears only when complete.

    Parameters
    ----------
    index
        A folder made by `build_index`.
    runs
        The FASTQ files of each run: one for single-end reads, two for paired.
    output
        The folder to write.
    threads
        With one thread the result is the same in every run. With more, salmon takes reads in a
        varying order, and the last digits vary.
    """
    for run in runs:
        _check_reads(run)
    mates = [[Path(path).absolute() for path in mate] for mate in zip(*runs, strict=True)]
    subject = ", ".join(str(path) for run in runs for path in run)
    with _scratch_folder(output) as scratch:
        ruler_pairs = 0
        if len(mates) == 1:
            reads: list[object] = ["-l", "A", "-r", *mates[0]]
        else:
            reads, ruler_pairs = _paired_arguments(subject, index, mates, scratch)
        result = scratch / "result"
        _quant(subject, index, result, threads, *reads)
        _remove_ruler(result, ruler_pairs)
        _replace_folder(result, output)


def _check_reads(run: Sequence[Path]) -> None:
    """Refuse a cut gzip or mates of unequal number: salmon would use the part that it can."""
    counts = []
    for path in run:
        with open_bytes(path) as stream:
            lines = sum(chunk.count(b"\n") for chunk in iter(partial(stream.read, 1 << 20), b""))
        counts.append((lines + 1) // 4)
    if len(set(counts)) > 1 or not counts[0]:
        found = " and ".join(f"{path} has {n:,}" for path, n in zip(run, counts, strict=True))
        raise InputError(f"Reads are missing: {found}. Replace the file that was cut short.")


def _paired_arguments(
    subject: str, index: Path, mates: list[list[Path]], scratch: Path
) -> tuple[list[object], int]:
    """Return salmon's arguments for paired reads, and the number of ruler pairs among them."""
    first, second, sam = scratch / "first_1.fq", scratch / "first_2.fq", scratch / "first.sam"
    fragments.copy_first_reads(mates[0][0], first)
    fragments.copy_first_reads(mates[1][0], second)
    trial = ["-l", "A", "-1", first, "-2", second, "--skipQuant", f"--writeMappings={sam}"]
    _quant(subject, index, scratch / "trial", 1, *trial)
    library = json.loads((scratch / "trial" / SUMMARY).read_text())["library_types"][0]
    if library not in _INWARD_LIBRARIES:
        note(f"{subject}: mates do not face each other, so reruns may differ a little.")
        return ["-l", library, "-1", *mates[0], "-2", *mates[1]], 0

    lengths = fragments.read_fragment_lengths(sam) or [_USUAL_FRAGMENT_LENGTH]
    rulers = [scratch / "ruler_forward.fa", scratch / "ruler_reverse.fa"]
    fragments.write_ruler_pairs(lengths, *rulers)
    if library == "ISR":
        rulers.reverse()
    return [
        *("-l", library, "-1", rulers[0], *mates[0], "-2", rulers[1], *mates[1]),
        *("--numAuxModelSamples", 1, "--numPreAuxModelSamples", 0),
        *("--fldMean", round(statistics.fmean(lengths))),
        *("--fldSD", max(25, round(statistics.pstdev(lengths)))),
    ], fragments.RULER_PAIRS


def _remove_ruler(folder: Path, ruler_pairs: int) -> None:
    """Leave the folder as salmon would have written it without the ruler."""
    header, *lines = (folder / "quant.sf").read_text().splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith(fragments.RULER_NAME)]
    total = sum(float(row[3]) for row in rows) or 1.0
    for row in rows:
        row[3] = f"{float(row[3]) * 1e6 / total:.6f}"
    (folder / "quant.sf").write_text("\n".join([header, *map("\t".join, rows)]) + "\n")

    summary = json.loads((folder / SUMMARY).read_text())
    summary["num_processed"] -= ruler_pairs
    summary["num_mapped"] -= ruler_pairs
    summary["num_valid_targets"] = len(rows)
    summary["percent_mapped"] = 100 * summary["num_mapped"] / max(1, summary["num_processed"])
    (folder / SUMMARY).write_text(json.dumps(summary, indent=4))
    # These two count the ruler and its pairs.
    (folder / "aux_info/ambig_info.tsv").unlink(missing_ok=True)
    (folder / "lib_format_counts.json").unlink(missing_ok=True)


def _quant(subject: str, index: Path, output: Path, threads: int, *reads: object) -> None:
    # A sample that maps nothing should reach the table of mapping rates, not stop salmon.
    options = ("-i", index, "-o", output, "-p", threads, "--minAssignedFrags", 0)
    _salmon(subject, "quant", *options, *reads)


def _salmon(subject: str, *arguments: object) -> None:
    command = [find_salmon(), "--no-version-check", *map(str, arguments)]
    finished = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace", check=False
    )
    if finished.returncode:
        last_words = "\n".join(finished.stdout.strip().splitlines()[-8:])
        killed = " It was killed, perhaps for lack of memory." * (finished.returncode == -9)
        raise InputError(f"salmon failed on {subject}.{killed} Its last words:\n{last_words}")


@contextmanager
def _scratch_folder(output: Path) -> Iterator[Path]:
    """Its name is fixed, so that the next attempt clears what a killed one left."""
    scratch = output.with_name(f".{output.name}.scratch")
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _replace_folder(source: Path, destination: Path) -> None:
    shutil.rmtree(destination, ignore_errors=True)
    source.rename(destination)
