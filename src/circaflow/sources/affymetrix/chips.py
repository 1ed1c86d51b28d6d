"""Common chip types, and Brainarray's gene-level CDFs for them (Dai et al. 2005, NAR 33:e175)."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from circaflow.errors import InputError

if TYPE_CHECKING:
    from circaflow.sources.affymetrix.cdf import ChipLayout
    from circaflow.sources.affymetrix.cel import Scan

BRAINARRAY_VERSION = "25.0.0"
_SPECIES = {"Hs": "homo_sapiens", "Mm": "mus_musculus", "Rn": "rattus_norvegicus"}


@dataclass(frozen=True)
class Chip:
    """A chip type under Brainarray's name, with its GEO and ArrayExpress accessions."""

    name: str
    species_code: str
    platforms: tuple[str, ...]

    @property
    def species(self) -> str:
        """The species, as Ensembl writes it."""
        return _SPECIES[self.species_code]

    def brainarray_paths(self) -> list[str]:
        """Where its Entrez Gene CDF may be: the letter case differs between chips and versions."""
        version = BRAINARRAY_VERSION
        return [
            f"{version}/entrezg.download/{name}_{self.species_code}_ENTREZG_{version}.zip"
            for name in dict.fromkeys([self.name, self.name.lower()])
        ]


CHIPS = (
    Chip("HGU133A", "Hs", ("GPL96", "A-AFFY-33")),
    Chip("HGU133B", "Hs", ("GPL97", "A-AFFY-34")),
    Chip("HGU133A2", "Hs", ("GPL571", "A-AFFY-37")),
    Chip("HGU133Plus2", "Hs", ("GPL570", "A-AFFY-44")),
    Chip("HTHGU133A", "Hs", ("GPL3921",)),
    Chip("HGU95Av2", "Hs", ("GPL8300", "A-AFFY-1")),
    Chip("HGU219", "Hs", ("GPL13667",)),
    Chip("HGFocus", "Hs", ("GPL201", "A-AFFY-41")),
    Chip("HuGene10st", "Hs", ("GPL6244", "A-AFFY-141")),
    Chip("HuGene11st", "Hs", ("GPL11532",)),
    Chip("HuGene20st", "Hs", ("GPL16686",)),
    Chip("HuGene21st", "Hs", ("GPL17692",)),
    Chip("MGU74Av2", "Mm", ("GPL81", "A-AFFY-6")),
    Chip("MOE430A", "Mm", ("GPL339", "A-AFFY-23")),
    Chip("Mouse4302", "Mm", ("GPL1261", "A-AFFY-45")),
    Chip("Mouse430A2", "Mm", ("GPL8321", "A-AFFY-36")),
    Chip("MoGene10st", "Mm", ("GPL6246", "A-AFFY-130")),
    Chip("MoGene11st", "Mm", ("GPL11533",)),
    Chip("MoGene20st", "Mm", ("GPL16570",)),
    Chip("MoGene21st", "Mm", ("GPL17400",)),
    Chip("Rat2302", "Rn", ("GPL1355", "A-AFFY-43")),
    Chip("RaGene10st", "Rn", ("GPL6247",)),
)


def find_chip(label: str) -> Chip | None:
    """Return the chip that a platform accession, a CEL's chip type or a CDF's name refers to.

    Examples
    --------
    >>> find_chip("MoGene-1_0-st-v1") == find_chip("GPL6246")
    True
    """
    plain = re.sub(r"[^a-z0-9]", "", label.lower())
    matches = [c for c in CHIPS if label in c.platforms or plain.startswith(c.name.lower())]
    return max(matches, key=lambda chip: len(chip.name), default=None)


def check_same_chip(
    scan: "Scan", path: str | Path, seen: Mapping[str, str | Path], layout: "ChipLayout"
) -> None:
    """Refuse an array that is not of the CDF's chip type, or of the type of those `seen`."""
    # Human and mouse ST arrays have the same size, so the size alone proves nothing.
    named = {find_chip(scan.chip), find_chip(layout.name)} - {None}
    if (scan.columns, scan.rows) != (layout.columns, layout.rows) or len(named) > 1:
        raise InputError(
            f"{path} is a {scan.chip} array of {scan.columns} x {scan.rows} cells, but the CDF "
            f"{layout.name} ({layout.columns} x {layout.rows}) is for another chip. Check `cdf`."
        )
    kinds = {find_chip(chip) or chip for chip in seen if chip}
    if len(kinds) > 1:
        examples = ", ".join(f"{chip} ({file})" for chip, file in seen.items())
        raise InputError(f"The arrays are of different types: {examples}. Select one type.")
