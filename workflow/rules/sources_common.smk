"""What the rules for accessions, reads and arrays share."""

from circaflow.sources.jobs import CATALOGUE, LOCAL_SOURCES, SourceJobs
from circaflow.sources.describe import describe_selection, describe_sheet
from circaflow.tables import read_table
from circaflow.workflow.sheets import located

sources = SourceJobs(project.studies, project.sheet)
SOURCED_STUDIES = [name for name, study in project.studies.items() if "expression" not in study]
ON_LOGIN_NODE = project.config["downloads"]["on_login_node"]

for sourced_study in SOURCED_STUDIES:
    with plain_errors(), located(f"study {sourced_study!r}"):
        sources.check(sourced_study)


def planned(function):
    """An input function that needs the study's plan, and so may find a mistake in the config."""

    def files(wildcards):
        with plain_errors(), located(f"study {wildcards.study!r}"):
            return function(wildcards)

    return files


def growing(base, each, amount):
    """Like `scaled`, from a listed amount: files that are still to be fetched have no size."""

    def resource(wildcards, attempt):
        return round((base + each * amount(wildcards)) * 2 ** (attempt - 1))

    return resource


per_sample = partial(growing, amount=lambda wildcards: len(sources.plan(wildcards.study).samples))
per_read_gb = partial(growing, amount=lambda wildcards: sources.sample(wildcards).size / 1e9)


def show_sheets(sheets, log):
    parts = []
    for study, path in zip(SOURCED_STUDIES, sheets):
        try:
            verdict = describe_selection(sources.plan(study))
        except InputError as error:
            verdict = f"Not ready to run: {error}"
        parts.append(f"{path}: {describe_sheet(read_table(path))}\n{verdict}\n")
    Path(log).write_text("\n".join(parts), "utf-8")
    print("\n".join(parts), flush=True)
