"""Equally abundant transcripts of three lengths, read as 3' tags or in full."""

import numpy as np

from circaflow.sources import salmon
from circaflow.sources.catalogue import Plan
from circaflow.sources.measure import measure_salmon
from circaflow.sources.settings import SourceSettings

LENGTHS = [600, 2000, 8000] * 3
RNG = np.random.default_rng(0)
SEQUENCES = ["".join(RNG.choice(list("ACGT"), length)) for length in LENGTHS]
ALTERNATES = ["chromosome:GRCh38:CHR_HSCHR6_MHC_COX_CTG1", "scaffold:GRCh38:HG1343_HG173_PATCH"]


def write_fastq(path, reads):
    path.write_text("".join(f"@{n}\n{r}\n+\n{'I' * len(r)}\n" for n, r in enumerate(reads)))
    return path


def write_library(folder, kind, paired=False):
    """Reads from equally many molecules of each transcript."""
    rng, sizes = np.random.default_rng(1), np.array(LENGTHS)
    # How far from the 3' end a fragment of 150 nt can end, and how many a molecule gives.
    reach = {"tags": np.full(9, 250), "whole": sizes - 150, "degraded": sizes - 150}[kind]
    origins = rng.choice(9, 9000, p=reach / reach.sum())
    depth = rng.random(9000) ** (2.5 if kind == "degraded" else 1)
    ends = sizes[origins] - (depth * reach[origins]).astype(int)
    pieces = [SEQUENCES[origin][end - 150 : end] for origin, end in zip(origins, ends, strict=True)]
    flipped = [piece[::-1].translate(str.maketrans("ACGT", "TGCA")) for piece in pieces]
    return [
        write_fastq(folder / f"{kind}_{number}.fq", [piece[:60] for piece in mate])
        for number, mate in enumerate([pieces, flipped][: 1 + paired])
    ]


def write_reference(folder):
    regions = ["chromosome:GRCh38:6"] * 8 + ["scaffold:GRCh38:KI270728.1", *ALTERNATES]
    copies = [sequence[:-1] for sequence in SEQUENCES[:2]]
    (folder / "cdna.fa").write_text(
        "".join(
            f">T{n} cdna {region}:1:9:1 gene:G{n:02}\n{sequence[:70]}\n{sequence[70:]}\n"
            for n, (region, sequence) in enumerate(zip(regions, SEQUENCES + copies, strict=True))
        )
    )
    salmon.build_index(folder / "cdna.fa", folder / "index")
    return folder


def summed(reference, *folders, **settings):
    files = {"rates": "mapping.tsv", "transcriptome": reference / "cdna.fa"}
    named = {folder.name: folder for folder in folders}
    return measure_salmon(Plan({}, "", "reads"), named, files, SourceSettings(**settings))


def spread(table):
    by_length = table.iloc[:, 0].groupby(np.array(LENGTHS)).mean()
    return by_length.max() / by_length.min()
