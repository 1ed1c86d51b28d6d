"""A made-up transcriptome, and RNA-seq reads that follow a simulated expression matrix."""

import gzip
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

READ_LENGTH = 50
_EXON_LENGTH = 300
# Each gene has a full isoform and one that skips an exon, so that reads map ambiguously.
_ISOFORMS = ((0, 1, 2), (0, 2))
_MAJOR_ISOFORM_SHARE = 0.7
_FRAGMENT_MEAN, _FRAGMENT_SD = 180, 30
_BASES = np.frombuffer(b"ACGT", np.uint8)


@dataclass(frozen=True)
class Transcriptome:
    """Two isoforms for each gene, as bases numbered so that 3 - x is the complement of x."""

    genes: list[str]
    symbols: list[str]
    sequences: list[NDArray[np.uint8]]

    def fasta(self) -> bytes:
        """Return it as a gzipped FASTA file with Ensembl's headers."""
        records = []
        for number, sequence in enumerate(self.sequences):
            gene, symbol = (names[number // len(_ISOFORMS)] for names in (self.genes, self.symbols))
            header = f">ENSSIMT{number:011d}.1 cdna gene:{gene} gene_symbol:{symbol}\n"
            records.append(header.encode() + _BASES[sequence].tobytes() + b"\n")
        return gzip.compress(b"".join(records), compresslevel=1, mtime=0)


def simulate_transcriptome(
    genes: Sequence[str], rng: np.random.Generator, symbols: Sequence[str] | None = None
) -> Transcriptome:
    """Give each gene three random exons."""
    exons = rng.integers(4, size=(len(genes), 3, _EXON_LENGTH), dtype=np.uint8)
    sequences = [gene[list(isoform)].ravel() for gene in exons for isoform in _ISOFORMS]
    return Transcriptome(list(genes), list(genes if symbols is None else symbols), sequences)


def simulate_reads(
    transcriptome: Transcriptome,
    log2_expression: ArrayLike,
    fragments: int,
    rng: np.random.Generator,
    paired: bool = True,
) -> list[bytes]:
    """Return one run's gzipped FASTQ files, from an unstranded library without errors.

    Parameters
    ----------
    log2_expression
        Each gene's abundance in molecules, up to a constant: its TPM, on the log2 scale.
    """
    lengths = np.array([len(sequence) for sequence in transcriptome.sequences])
    shares = [_MAJOR_ISOFORM_SHARE, 1 - _MAJOR_ISOFORM_SHARE]
    weights = np.outer(np.exp2(log2_expression), shares).ravel() * (lengths - _FRAGMENT_MEAN)
    origins = rng.choice(len(lengths), fragments, p=weights / weights.sum())
    sizes = rng.normal(_FRAGMENT_MEAN, _FRAGMENT_SD, fragments).astype(int)
    sizes = sizes.clip(READ_LENGTH, lengths.min())
    starts = (np.cumsum(lengths) - lengths)[origins] + rng.integers(lengths[origins] - sizes + 1)

    bases, offsets = np.concatenate(transcriptome.sequences), np.arange(READ_LENGTH)
    forward = bases[starts[:, None] + offsets]
    reverse = 3 - bases[(starts + sizes - 1)[:, None] - offsets]
    flipped = rng.random((fragments, 1)) < 0.5
    mates = [np.where(flipped, reverse, forward), np.where(flipped, forward, reverse)]
    return [_fastq(mate) for mate in mates[: 2 if paired else 1]]


def _fastq(reads: NDArray[np.uint8]) -> bytes:
    quality = b"I" * READ_LENGTH
    sequences = _BASES[reads].view(f"S{READ_LENGTH}").ravel().tolist()
    text = b"".join(b"@%d\n%s\n+\n%s\n" % (i, read, quality) for i, read in enumerate(sequences))
    return gzip.compress(text, compresslevel=1, mtime=0)
