"""A made-up Affymetrix chip, and CEL files that follow a simulated expression matrix."""

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

_BACKGROUND_MEAN, _BACKGROUND_SD = 80.0, 10.0
_AFFINITY_SD, _PROBE_NOISE_SD, _BRIGHTNESS_SD = 1.0, 0.15, 0.2
_SATURATION = 65_535
_CELL_HEADER = "X Y PROBE FEAT QUAL EXPOS POS CBASE PBASE TBASE ATOM INDEX CODONIND CODON"


@dataclass(frozen=True)
class SimulatedChip:
    """A square chip. Each probe has a perfect-match cell, a mismatch cell and a log2 affinity."""

    name: str
    side: int
    probe_sets: list[str]
    sizes: NDArray[np.int64]
    cells: NDArray[np.int64]
    affinities: NDArray[np.float64]

    def cdf(self) -> bytes:
        """Return its layout as a text CDF."""
        count = len(self.probe_sets)
        lines = [
            f"[CDF]\nVersion=GC3.0\n\n[Chip]\nName={self.name}\nRows={self.side}\n"
            f"Cols={self.side}\nNumberOfUnits={count}\nMaxUnit={count}\nNumQCUnits=0\n"
            "ChipReference="
        ]
        header = "\t".join([*_CELL_HEADER.split(), "REGIONTYPE", "REGION"])
        probes = np.split(self.cells, np.cumsum(self.sizes)[:-1])
        for unit, (name, pairs) in enumerate(zip(self.probe_sets, probes, strict=True), start=1):
            size = f"NumAtoms={len(pairs)}\nNumCells={pairs.size}"
            lines.append(
                f"\n[Unit{unit}]\nName=NONE\nDirection=1\n{size}\nUnitNumber={unit}\nUnitType=3\n"
                f"NumberBlocks=1\n\n[Unit{unit}_Block1]\nName={name}\nBlockNumber=1\n{size}\n"
                f"StartPosition=0\nStopPosition={len(pairs) - 1}\nCellHeader={header}"
            )
            for number, cell in enumerate(pairs.ravel().tolist()):
                (y, x), (atom, is_mismatch) = divmod(cell, self.side), divmod(number, 2)
                target = "ACGT"[atom % 4]
                probe = target if is_mismatch else "TGCA"[atom % 4]
                lines.append(
                    f"Cell{number + 1}={x}\t{y}\tN\tcontrol\t{name}\t{atom}\t13\t{target}\t"
                    f"{probe}\t{target}\t{atom}\t{cell}\t-1\t-1\t99\t"
                )
        return ("\n".join(lines) + "\n\n").encode()


def simulate_chip(
    probe_sets: Sequence[str],
    rng: np.random.Generator,
    name: str = "Simulated",
    probes: tuple[int, int] = (8, 14),
) -> SimulatedChip:
    """Scatter probe sets of `probes[0]` to `probes[1]` probes over a chip that just holds them."""
    sizes = rng.integers(*probes, size=len(probe_sets), endpoint=True)
    count = int(sizes.sum())
    side = math.isqrt(2 * count) + 1
    cells = rng.permutation(side**2)[: 2 * count].reshape(count, 2)
    affinities = rng.normal(0, _AFFINITY_SD, count)
    return SimulatedChip(name, side, list(probe_sets), sizes, cells, affinities)


def simulate_cel(
    chip: SimulatedChip, log2_expression: ArrayLike, rng: np.random.Generator
) -> bytes:
    """Return a binary (v4) CEL file: normal background, plus signal in perfect-match cells.

    Parameters
    ----------
    log2_expression
        Each probe set's level; real arrays span about 2 to 14.
    """
    signal = np.repeat(log2_expression, chip.sizes) + chip.affinities
    signal += rng.normal(0, _PROBE_NOISE_SD, len(signal))
    means = rng.normal(_BACKGROUND_MEAN, _BACKGROUND_SD, chip.side**2)
    means[chip.cells[:, 0]] += np.exp2(signal)
    cells = np.zeros(len(means), [("mean", "<f4"), ("deviation", "<f4"), ("pixels", "<i2")])
    # Scanners report whole or half counts, so real arrays are full of ties.
    cells["mean"] = np.round(2 * means.clip(1) * np.exp2(rng.normal(0, _BRIGHTNESS_SD))) / 2
    cells["mean"] = cells["mean"].clip(max=_SATURATION)
    cells["pixels"] = 25
    header = (
        f"Cols={chip.side}\nRows={chip.side}\nTotalX={chip.side}\nTotalY={chip.side}\nOffsetX=0\n"
        "OffsetY=0\nGridCornerUL=0 0\nGridCornerUR=1 0\nGridCornerLR=1 1\nGridCornerLL=0 1\n"
        "Axis-invertX=0\nAxisInvertY=0\nswapXY=0\n"
        f"DatHeader=[0..65535]  simulated:CLS=1 RWS=1 01/01/20 00:00:00  {chip.name}.1sq  6\n"
        "Algorithm=Percentile\nAlgorithmParameters=Percentile:75\n"
    )
    texts = (header.encode(), b"Percentile", b"Percentile:75")
    return b"".join(
        [
            struct.pack("<5i", 64, 4, chip.side, chip.side, len(cells)),
            *(struct.pack("<i", len(text)) + text for text in texts),
            struct.pack("<4i", 2, 0, 0, 0),
            cells.tobytes(),
        ]
    )
