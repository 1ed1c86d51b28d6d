"""A GEO series as a catalogue, and the addresses of GEO's files."""

import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote, urlencode

from circaflow.errors import InputError
from circaflow.sources.archives import Archives
from circaflow.sources.catalogue import Catalogue, DataFile, Sample
from circaflow.sources.download import Client, DownloadError, NotFoundError, RemoteFile
from circaflow.sources.ena import RunFinder, search_experiments
from circaflow.sources.geo.series_matrix import read_series_metadata
from circaflow.sources.libraries import recorded_library
from circaflow.study.geo_fields import sample_fields

_FOLDERS = {"GSE": "series", "GSM": "samples", "GPL": "platforms"}
_FILE_HOST = "ftp.ncbi.nlm.nih.gov/geo"
_LISTED_SIZE = re.compile(r'href="([^"/]+)".*?\d\d:\d\d\s+(\d+(?:\.\d+)?)([KMG]?)')
_UNITS = {"": 1, "K": 2**10, "M": 2**20, "G": 2**30}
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

    series = [accession, *sorted(related - {accession})]
    if any(not name.endswith("_RAW.tar") for name in catalogue.supplementary):
        catalogue.sizes = _supplement_sizes(client, accession)
    files = _sample_files(client, catalogue, described, series)
    _attach_reads(client, catalogue, described)
    _attach_arrays(catalogue, described, files)
    _attach_deposits(catalogue, described, files)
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


def _supplement_sizes(client: Client, accession: str) -> dict[str, int]:
    """Read the rounded sizes in the folder's index. They are only shown, so it may be missing."""
    page = ""
    with suppress(DownloadError):
        page = client.text(client.archives.resolve(_supplement_link(accession, "")), html=True)
    return {
        unquote(name): round(float(number) * _UNITS[unit])
        for name, number, unit in _LISTED_SIZE.findall(page)
    }


def _linked_files(rows: dict[str, list[str]]) -> list[str]:
    links = [link for row in rows if row.startswith("supplementary_file") for link in rows[row]]
    return [unquote(link.rpartition("/")[2]) for link in links if "/" in link]


def _sample_files(
    client: Client,
    catalogue: Catalogue,
    described: dict[str, dict[str, list[str]]],
    series: list[str],
) -> dict[str, dict[str, int]]:
    """Return the sizes of each sample's files. Their own copies spare fetching the RAW.tar."""
    listed: dict[str, dict[str, int]] = {name: {} for name in described}
    wanted = [
        name
        for name, sample in catalogue.samples.items()
        if sample.assay == "array" or _linked_files(described[name])
    ]
    for accession in series:
        if all(listed[name] for name in wanted):
            break
        url = client.archives.resolve(_supplement_link(accession, "filelist.txt"))
        with suppress(NotFoundError):
            for file, size in parse_file_list(client.text(url)).items():
                if owner := re.match(r"GSM\d+", file.upper()):
                    listed.get(owner[0], {})[file] = size
    return listed


def _attach_arrays(
    catalogue: Catalogue,
    described: dict[str, dict[str, list[str]]],
    listed: dict[str, dict[str, int]],
) -> None:
    for name, sample in catalogue.samples.items():
        if sample.assay != "array":
            continue
        linked = _linked_files(described[name])
        files = list(filter(_CEL.search, linked)) or list(filter(_CEL.search, listed[name]))
        if len(files) == 1 and re.fullmatch(r"GSM\d+", name):
            sample.runs = [[DataFile(_supplement_link(name, files[0]), listed[name].get(files[0]))]]
        else:
            sample.problem = f"it has {len(files) or 'no'} CEL files"


def _attach_deposits(
    catalogue: Catalogue,
    described: dict[str, dict[str, list[str]]],
    listed: dict[str, dict[str, int]],
) -> None:
    """Give each sequenced sample its own files, and the series' that its description names."""
    for name, sample in catalogue.samples.items():
        if sample.assay != "sequencing" or not re.fullmatch(r"GSM\d+", name):
            continue
        sample.deposits = [
            DataFile(_supplement_link(name, file), listed[name].get(file))
            for file in _linked_files(described[name])
        ]
        description = " ".join(described[name]["description"])
        sample.deposits += [
            DataFile(link, catalogue.sizes.get(file))
            for file, link in catalogue.supplementary.items()
            if file.partition("_")[2].removesuffix(".gz") in description
        ]


def parse_file_list(text: str) -> dict[str, int]:
    """Return the size of each member of a series' RAW.tar, from its `filelist.txt`."""
    rows = re.findall(r"^File\t([^\t]+)\t[^\t]*\t([0-9]{1,15})\t", text, re.MULTILINE)
    return {name: int(size) for name, size in rows}
