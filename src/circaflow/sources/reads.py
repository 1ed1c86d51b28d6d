"""Fetching one sample's reads, and the transcriptome to map them to. Nothing heavy is imported."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from circaflow.errors import InputError
from circaflow.sources.catalogue import Sample
from circaflow.sources.download import Client, NotFoundError, RemoteFile


def fetch_reads(sample: Sample, client: Client, folder: Path) -> None:
    """Download a sample's FASTQ files into a folder that appears only when all are complete.

    Until then they wait in a folder beside it, which a failed job leaves in place.
    """
    waiting = folder.with_name(f".{folder.name}.waiting")
    for run, paths in zip(sample.runs, sample.downloaded_runs(waiting), strict=True):
        for file, path in zip(run, paths, strict=True):
            remote = RemoteFile(client.archives.resolve(file.location), file.size, file.md5)
            client.download(remote, path)
    shutil.rmtree(folder, ignore_errors=True)
    waiting.rename(folder)


@contextmanager
def borrowed_reads(sample: Sample, client: Client, folder: Path) -> Iterator[None]:
    """Delete downloaded reads once the block has used them.

    Snakemake keeps temporary files while any checkpoint is pending, for good if one has failed.
    """
    paths = [path for run in sample.downloaded_runs(folder) for path in run]
    if not all(path.exists() for path in paths):
        # The last run was killed between this deletion and the end of the job.
        fetch_reads(sample, client, folder)
    yield
    for path in paths:
        path.unlink()


def fetch_ensembl(client: Client, species: str, release: int, destination: Path) -> None:
    """Download the cDNA of a species. Its name holds the assembly, so it is looked up."""
    folder = client.archives.url("ensembl", f"release-{release}/fasta/{species}/cdna/")
    try:
        names = [name for name in client.listing(folder) if name.endswith(".cdna.all.fa.gz")]
    except NotFoundError:
        names = []
    if not names:
        raise InputError(
            f"Ensembl release {release} has no transcriptome for {species!r} at {folder}. Check "
            "`species` and `ensembl_release`, or give a FASTA file as `transcriptome`."
        )
    client.download(RemoteFile(folder + names[0]), destination)
