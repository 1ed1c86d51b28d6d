"""An ArrayExpress study, served by BioStudies, as a catalogue."""

import json
from pathlib import Path
from urllib.parse import quote

from circaflow.errors import InputError
from circaflow.sources.catalogue import Catalogue, DataFile, Sample
from circaflow.sources.download import Client, NotFoundError, RemoteFile
from circaflow.sources.ena import RunFinder
from circaflow.sources.files import safe_name
from circaflow.sources.libraries import recorded_library
from circaflow.sources.sdrf import read_sdrf

# BioStudies answers a larger limit with an empty list.
_PAGE_SIZE = 1000


def fetch_experiment(
    client: Client, accession: str, cache: Path
) -> tuple[Catalogue, dict[str, dict[str, str]]]:
    """Return a study's catalogue, and each sample's fields. No raw data are fetched."""
    try:
        client.text(client.archives.url("biostudies", f"api/v1/studies/{accession}"))
    except NotFoundError as error:
        raise InputError(
            f"ArrayExpress has no public study {accession}: it is mistyped, or still private. "
            f"{error}"
        ) from error
    sizes = _list_files(client, accession)
    paths = {path.rpartition("/")[2]: path for path in sizes}

    def link(name: str) -> str:
        return f"www.ebi.ac.uk/biostudies/files/{accession}/{quote(paths.get(name, name))}"

    catalogue = Catalogue({}, accession)
    fields, raw_files = {}, set()
    finder = RunFinder(client)
    for sdrf in sorted(n for n in paths if n.endswith(".sdrf.txt")) or [f"{accession}.sdrf.txt"]:
        remote = RemoteFile(client.archives.resolve(link(sdrf)))
        local = client.download(remote, cache / accession / safe_name(sdrf))
        for name, described in read_sdrf(local).items():
            sample = Sample(
                "array" if described.is_array else "sequencing",
                organism=described.fields.get("organism", ""),
                platform=described.fields.get("platform", ""),
                strategy=described.fields.get("library_strategy", ""),
            )
            cels = [f for f in described.array_files if f.lower().endswith((".cel", ".cel.gz"))]
            if not described.is_array:
                told = (
                    described.fields.get(f"library_{x}", "") for x in ("source", "construction")
                )
                sample.library = recorded_library(*told)
                sample.deposits = [
                    DataFile(link(file), sizes[paths[file]])
                    for file in described.derived_files
                    if file in paths
                ]
                # The SDRF's own FASTQ links can be broken, and lack sizes.
                finder.attach(sample, described.ena_accessions)
            elif cels:
                sample.runs = [[DataFile(link(cels[0]), sizes.get(paths.get(cels[0], "")))]]
                raw_files.update(cels)
            else:
                sample.problem = "it has no CEL file"
            unique = f"{name} ({sample.assay})" if name in fields else name
            catalogue.samples[unique], fields[unique] = sample, described.fields
    catalogue.supplementary = {name: link(name) for name in paths if name not in raw_files}
    catalogue.sizes = {n: size for n in catalogue.supplementary if (size := sizes[paths[n]])}
    return catalogue, fields


def _list_files(client: Client, accession: str) -> dict[str, int | None]:
    sizes: dict[str, int | None] = {}
    offset = 0
    while True:
        path = f"api/v1/studies/{accession}/files?limit={_PAGE_SIZE}&offset={offset}"
        url = client.archives.url("biostudies", path)
        reply = client.text(url)
        try:
            page = json.loads(reply)
            sizes |= {str(i["path"]): int(i.get("Size") or 0) or None for i in page["items"]}
            offset += _PAGE_SIZE
            if not page["items"] or offset >= page["pagination"]["total"]:
                return sizes
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{url} gave no list of files but {reply[:80]!r}.") from error
