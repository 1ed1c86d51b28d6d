"""The choices that each preset stands for. docs/methods.md gives their reasons."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Preset:
    safeguards: bool
    """Allow for unequal noise, uneven covariates, subjects, other times and correlated genes."""
    rain_decides: bool
    """R's RAIN calls the rhythms where it applies. Otherwise the linear model does."""
    screens: bool
    """Each test picks the next one's genes, and mean levels are tested under one shared curve."""
    limma_f: bool
    """F tests take the coefficients' correlation from the design, not from each gene."""
    robust: bool
    ordering: str


PRESETS = {
    "calibrated": Preset(
        safeguards=True,
        rain_decides=False,
        screens=False,
        limma_f=False,
        robust=True,
        ordering="clock",
    ),
    "published": Preset(
        safeguards=False,
        rain_decides=True,
        screens=True,
        limma_f=True,
        robust=False,
        ordering="cyclops",
    ),
}
