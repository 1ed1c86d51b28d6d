"""From experiment and run accessions to FASTQ files, through ENA's file reports."""

import csv
import json
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import urlencode

from circaflow.errors import InputError
from circaflow.sources.catalogue import DataFile, Sample
from circaflow.sources.download import Client, NotFoundError
from circaflow.sources.libraries import recorded_library

_FIELDS = (
    "run_accession,experiment_accession,study_accession,fastq_ftp,fastq_md5,fastq_bytes,"
    "submitted_ftp,submitted_md5,submitted_bytes,library_source"
)
_FASTQ = re.compile(r"\.f(ast)?q(\.gz)?$", re.IGNORECASE)
_READ_NUMBER = re.compile(r"_(\d)\.fastq\.gz$")


@dataclass(frozen=True)
class Run:
    """A sequencing run: its one or two FASTQ files, or the reason why it has none."""

    accession: str
    experiment: str
    study: str
    files: list[DataFile]
    problem: str
    source: str


def parse_file_report(text: str, source: str) -> list[Run]:
    """Parse a `read_run` file report. Columns are found by name, since their order varies."""
    header, *rows = [line.rstrip("\r").split("\t") for line in text.split("\n") if line] or [[]]
    if header and not {"run_accession", "fastq_ftp"} <= set(header):
        raise InputError(f"{source} is not an ENA file report: it starts {text[:80]!r}.")
    runs = []
    for number, cells in enumerate(rows, start=2):
        try:
            row = defaultdict(str, zip(header, cells, strict=True))
            files, problem = _choose_files(row)
        except ValueError as error:
            raise InputError(f"{source}, line {number}: the row is damaged. Run again.") from error
        accessions = (row[f"{level}_accession"] for level in ("run", "experiment", "study"))
        run, experiment, study = accessions
        problem = problem and f"run {run} {problem}"
        runs.append(Run(run, experiment, study, files, problem, row["library_source"]))
    return runs


def _listed_files(row: dict[str, str], kind: str) -> list[DataFile]:
    links = [link for link in row[f"{kind}_ftp"].split(";") if link]
    sizes, checksums = (
        cell.split(";") if cell else [""] * len(links)
        for cell in (row[f"{kind}_bytes"], row[f"{kind}_md5"])
    )
    return [
        DataFile(link, int(size) if size else None, md5 or None)
        for link, size, md5 in zip(links, sizes, checksums, strict=bool(links))
    ]


def _choose_files(row: dict[str, str]) -> tuple[list[DataFile], str]:
    """Pick reads by the files that exist: the stated layout is often wrong."""
    files = _listed_files(row, "fastq")
    if not files:
        submitted = [f for f in _listed_files(row, "submitted") if _FASTQ.search(f.location)]
        if len(submitted) in (1, 2):
            return sorted(submitted, key=lambda file: file.location), ""
        return [], "has no FASTQ files at ENA"
    mates = {match[1]: file for file in files if (match := _READ_NUMBER.search(file.location))}
    if len(files) == 1:
        return files, ""
    if set(mates) == {"1", "2"}:
        # A third file without a number holds the few reads that lost their mate.
        return [mates["1"], mates["2"]], ""
    return [], "has more than two reads a spot, as single-cell libraries do"


def parse_run_info(text: str) -> list[str]:
    """Return the experiments in an SRA run table."""
    try:
        cells = [row.get("Experiment") or "" for row in csv.DictReader(text.strip().split("\n"))]
    except csv.Error as error:
        raise InputError(f"SRA's run table is damaged ({error}). Run again.") from error
    return sorted({cell for cell in cells if re.fullmatch(r"[SED]RX\d+", cell)})


def search_experiments(client: Client, geo_sample: str) -> list[str]:
    """Ask SRA for the experiments of a GEO sample whose record names none."""
    query = urlencode({"db": "sra", "term": geo_sample, "retmode": "json"})
    url = client.archives.url("eutils", f"esearch.fcgi?{query}")
    reply = client.text(url)
    try:
        identifiers = ",".join(json.loads(reply)["esearchresult"]["idlist"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{url} gave no search result but {reply[:80]!r}. Run again.") from error
    if not identifiers:
        return []
    query = urlencode({"db": "sra", "id": identifiers, "rettype": "runinfo", "retmode": "text"})
    return parse_run_info(client.text(client.archives.url("eutils", f"efetch.fcgi?{query}")))


class RunFinder:
    """Looks up runs, asking once for a whole project instead of once for each sample."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._asked: set[str] = set()
        self._runs: dict[str, dict[str, Run]] = defaultdict(dict)

    def attach(self, sample: Sample, accessions: Iterable[str]) -> None:
        """Give a sample the reads of these experiments or runs, or say why it has none."""
        found = {accession: self._find(accession) for accession in accessions}
        runs = {run.accession: run for listed in found.values() for run in listed}
        problems = [f"ENA lists no run for {name}" for name, listed in found.items() if not listed]
        problems += [run.problem for run in runs.values() if run.problem]
        sources = " ".join(run.source for run in runs.values())
        sample.library = recorded_library(sources, "") or sample.library
        if not found:
            problems = ["no reads are public for it"]
        if problems:
            sample.problem = problems[0]
        else:
            sample.runs = [runs[accession].files for accession in sorted(runs)]

    def _find(self, accession: str) -> list[Run]:
        if not self._runs[accession]:
            for run in self._ask(accession):
                self._ask(run.study)
        return list(self._runs[accession].values())

    def _ask(self, accession: str) -> list[Run]:
        if not accession or accession in self._asked:
            return []
        self._asked.add(accession)
        query = {"accession": accession, "result": "read_run", "fields": _FIELDS, "format": "tsv"}
        url = self._client.archives.url("ena", f"filereport?{urlencode(query)}")
        try:
            runs = parse_file_report(self._client.text(url), url)
        except NotFoundError:
            return []
        for run in runs:
            self._runs[run.accession][run.accession] = run
            self._runs[run.experiment][run.accession] = run
        return runs
