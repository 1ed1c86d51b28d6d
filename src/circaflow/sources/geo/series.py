"""A GEO series as a catalogue, and the addresses of GEO's files."""

import re
from pathlib import Path
from urllib.parse import quote, unquote, urlencode

from circaflow.errors import InputError
from circaflow.sources.archives import Archives
from circaflow.sources.catalogue import Catalogue, DataFile, Sample
from circaflow.sources.download import Client, NotFoundError, RemoteFile
from circaflow.sources.ena import RunFinder, search_experiments
from circaflow.sources.geo.series_matrix import read_series_metadata, sample_fields
from circaflow.sources.libraries import recorded_library

_FOLDERS = {"GSE": "series", "GSM": "samples", "GPL": "platforms"}
_FILE_HOST = "ftp.ncbi.nlm.nih.gov/geo"
_CEL = re.compile(r"\.cel(\.gz)?$", re.IGNORECASE)


def record_path(accession: str) -> str:
    """Return a record's folder on the file host.

    Examples
    --------
    >>> record_path("GSE54650"), record_path("GPL96")
    ('series/GSE54nnn/GSE54650', 'platforms/GPLnnn/GPL96')
    """
    stub = re.sub(r"\d{1,3}$", "nnn", accession)
    return f"{_FOLDERS[accession[:3]]}/{stub}/{accession}"


def series_matrix_file(archives: Archives, accession: str, name: str) -> RemoteFile:
    """Return one of a series' matrix files."""
    return RemoteFile(archives.url("geo", f"{record_path(accession)}/matrix/{name}"))


def platform_files(archives: Archives, platform: str) -> list[RemoteFile]:
    """Return a platform's tables, best first: NCBI's annotation, then the submitter's."""
    query = urlencode({"targ": "self", "acc": platform, "form": "text", "view": "full"})
    return [
        RemoteFile(archives.url("geo", f"{record_path(platform)}/annot/{platform}.annot.gz")),
        RemoteFile(archives.url("geo_web", f"query/acc.cgi?{query}")),
    ]


def ncbi_counts_file(archives: Archives, accession: str) -> RemoteFile:
    """Return the count matrix that NCBI computes for many human RNA-seq series."""
    name = f"{accession}_raw_counts_GRCh38.p13_NCBI.tsv.gz"
    query = urlencode({"type": "rnaseq_counts", "acc": accession, "format": "file", "file": name})
    return RemoteFile(archives.url("geo_web", f"download/?{query}"))


def fetch_series(
    client: Client, accession: str, cache: Path
) -> tuple[Catalogue, dict[str, dict[str, str]]]:
    """Return a series' catalogue, and each sample's fields. No raw data are fetched."""
    catalogue = Catalogue({}, accession)
    described: dict[str, dict[str, list[str]]] = {}
    related = {accession}
    for name in _matrix_names(client, accession):
        remote = series_matrix_file(client.archives, accession, name)
        metadata = read_series_metadata(client.download(remote, cache / accession / name))
        described |= metadata.samples
        for sample, rows in metadata.samples.items():
            catalogue.samples[sample] = Sample(
                "sequencing" if rows["type"] == ["SRA"] or rows["library_strategy"] else "array",
                organism="; ".join(rows["organism_ch1"]),
                platform="".join(rows["platform_id"]),
                strategy="".join(rows["library_strategy"]),
                series_matrix=name,
                library=_library(rows),
            )
        relations = "\n".join(metadata.series["relation"])
        related.update(re.findall(r"SuperSeries of: (GSE\d+)", relations))
        for link in metadata.series["supplementary_file"]:
            file = unquote(link.rpartition("/")[2])
            if owner := re.match(r"GSE\d+", file):
                catalogue.supplementary[file] = _supplement_link(owner[0], file)

    _attach_reads(client, catalogue, described)
    _attach_arrays(client, catalogue, described, [accession, *sorted(related - {accession})])
    return catalogue, sample_fields(described)


def _library(rows: dict[str, list[str]]) -> str:
    told = ("title", "description", "extract_protocol", "data_processing", "supplementary_file")
    protocol = " ".join(cell for row in rows if row.startswith(told) for cell in rows[row])
    source = "".join(rows["library_source"])
    return recorded_library(source, protocol) if source or rows["library_strategy"] else ""


def _matrix_names(client: Client, accession: str) -> list[str]:
    url = client.archives.url("geo", f"{record_path(accession)}/matrix/")
    try:
        listed = client.listing(url)
    except NotFoundError as error:
        raise InputError(
            f"GEO has no public series {accession}: it is mistyped, or still private. {error}"
        ) from error
    names = [n for n in listed if re.fullmatch(rf"{accession}(-GPL\d+)?_series_matrix\.txt\.gz", n)]
    if not names:
        raise InputError(
            f"{url} is a web page that lists no series matrix. {accession} may be private, or GEO "
            "may be checking for robots; look at it in a browser, and run again later."
        )
    return names


def _supplement_link(accession: str, file: str) -> str:
    return f"{_FILE_HOST}/{record_path(accession)}/suppl/{quote(file, safe='')}"


def _attach_reads(
    client: Client, catalogue: Catalogue, described: dict[str, dict[str, list[str]]]
) -> None:
    finder = RunFinder(client)
    for name, sample in catalogue.samples.items():
        if sample.assay == "sequencing":
            experiments = re.findall(r"[SED]RX\d+", " ".join(described[name]["relation"]))
            finder.attach(sample, experiments or search_experiments(client, name))


def _attach_arrays(
    client: Client,
    catalogue: Catalogue,
    described: dict[str, dict[str, list[str]]],
    series: list[str],
) -> None:
    """Find each array's CEL file. Samples' own copies spare the download of a whole RAW.tar."""
    arrays = {name: sample for name, sample in catalogue.samples.items() if sample.assay == "array"}
    listed: dict[str, dict[str, int | None]] = {name: {} for name in arrays}
    for accession in series if arrays else []:
        url = client.archives.resolve(_supplement_link(accession, "filelist.txt"))
        try:
            sizes = parse_file_list(client.text(url))
        except NotFoundError:
            continue
        for file, size in sizes.items():
            if owner := re.match(r"GSM\d+", file.upper()):
                listed.get(owner[0], {})[file] = size
        if all(listed.values()):
            break
    for name, sample in arrays.items():
        linked = [
            unquote(link.rpartition("/")[2])
            for row, links in described[name].items()
            for link in links
            if row.startswith("supplementary_file")
        ]
        files = list(filter(_CEL.search, linked)) or list(filter(_CEL.search, listed[name]))
        if len(files) == 1 and re.fullmatch(r"GSM\d+", name):
            sample.runs = [[DataFile(_supplement_link(name, files[0]), listed[name].get(files[0]))]]
        else:
            sample.problem = f"it has {len(files) or 'no'} CEL files"


def parse_file_list(text: str) -> dict[str, int]:
    """Return the size of each member of a series' RAW.tar, from its `filelist.txt`."""
    rows = re.findall(r"^File\t([^\t]+)\t[^\t]*\t([0-9]{1,15})\t", text, re.MULTILINE)
    return {name: int(size) for name, size in rows}
