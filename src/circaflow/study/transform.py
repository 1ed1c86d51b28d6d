"""From each scale to filtered log2 values, after checking that the values are on that scale."""

import numpy as np
import pandas as pd

from circaflow.errors import InputError, suggestion
from circaflow.progress import gene_blocks
from circaflow.stats.counts import effective_library_sizes, expressed_genes, library_sizes, log_cpm
from circaflow.stats.normalization import normalized
from circaflow.study.frames import LARGEST_LOG2, require_log2
from circaflow.study.settings import ScalingSettings
from circaflow.tables import find_column

DEFAULT_SCALING = ScalingSettings()
MIN_TPM = 0.5
_LOG_CEILING = 25
_FEWEST_IN_A_GROUP = 3
_GAP = 4  # log2 units
DESCRIPTIONS = {
    "log2": "log2 values, as given",
    "linear": "log2 of the linear values; a zero counts as half its gene's smallest positive value",
    "tpm": f"genes with TPM >= {MIN_TPM} in at least half the samples; log2(TPM + 1)",
    "counts": "genes with about 10 reads in a quarter of the samples; TMM; log2 CPM",
}


def check_scale(values: np.ndarray, scale: str) -> None:
    """Refuse values that contradict the `scale` that they were given."""
    if scale not in DESCRIPTIONS:
        raise InputError(f"There is no scale {scale!r}. {suggestion(scale, DESCRIPTIONS)}")
    extremes = np.array([np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)])
    smallest, largest = extremes
    if smallest < 0 and np.abs(extremes).max() > LARGEST_LOG2:
        raise InputError(
            f"The values run from {smallest:.3g} to {largest:.3g}, which suits no `scale`: "
            "logarithms stay small, and amounts are never negative. Give the values from before a "
            "background or a trend was subtracted, empty the cells that stand for missing values, "
            "and check that no decimal mark was lost."
        )
    if scale == "log2":
        require_log2(extremes, "Set `scale` to `linear`, `tpm` or `counts`, whichever they are.")
        return
    if smallest < 0:
        raise InputError(
            f"The values go down to {smallest:.3g}, and `{scale}` values are never negative. "
            "If they are logarithms, set `scale: log2`."
        )
    some = values[:: max(1, values.size // 1_000_000)]
    some = some[~np.isnan(some)]
    are_whole = np.array_equal(some, np.rint(some))
    # Ratios around one are small too, but have neither a high middle nor zeros.
    unlike_ratios = scale != "linear" or np.median(some) > 2.5 or np.mean(some == 0) > 0.05
    if largest < _LOG_CEILING and len(values) >= 50 and unlike_ratios and not are_whole:
        raise InputError(
            f"No value is above {largest:.3g}, while `{scale}` values reach the hundreds. "
            "These look like logarithms: set `scale: log2`."
        )
    totals = library_sizes(values)
    if scale == "tpm" and (np.median(totals) > 2e6 or (are_whole and totals.std() > 0.01e6)):
        kind = "whole numbers, and " if are_whole else ""
        raise InputError(
            f"The values are {kind}sum to {np.median(totals):,.0f} in a typical sample, while TPM "
            "sum to a million. Set `scale: counts` for read counts, or else `linear`."
        )
    if scale == "counts" and not are_whole and np.allclose(totals, 1e6, rtol=0.005):
        raise InputError(
            "Each sample's values sum to a million, so they are not read counts. Set `scale: tpm`."
        )


def describe(scale: str, scaling: ScalingSettings) -> str:
    if scale == "counts" and not scaling.scales_libraries:
        return DESCRIPTIONS[scale].replace("TMM", "no normalisation")
    if scale == "linear" and scaling.choices.safeguards:
        return f"genes above zero in at least half the samples; {DESCRIPTIONS[scale]}"
    return DESCRIPTIONS[scale]


def without_placeholders(values: np.ndarray, scale: str) -> np.ndarray:
    """Read zeros as missing where they lie far below every reading, as in proteomics."""
    if scale not in ("log2", "linear") or not (values == 0).any():
        return values
    some = values[:: max(1, values.size // 1_000_000)]
    readings = some[(some != 0) & ~np.isnan(some)]
    least = _GAP if scale == "log2" else 2**_GAP
    is_apart = readings.size and np.quantile(readings, 0.001) >= least
    return np.where(values == 0, np.nan, values) if is_apart else values


def kept_genes(
    values: np.ndarray, scale: str, scaling: ScalingSettings = DEFAULT_SCALING
) -> np.ndarray:
    """Mark the genes that pass the scale's filter."""
    genes, samples = values.shape
    kept = np.full(genes, True)
    if scale == "tpm":
        kept = 2 * np.count_nonzero(values >= MIN_TPM, axis=1) >= samples
    elif scale == "counts":
        kept = expressed_genes(values, group_size=min(samples, max(3, samples / 4)))
    elif scale == "linear" and scaling.choices.safeguards:
        kept = 2 * np.count_nonzero(values == 0, axis=1) <= samples
    if not kept.any():
        raise InputError(
            f"No gene passes the filter ({describe(scale, scaling)}). Is `scale: {scale}` right?"
        )
    return kept


def to_log2(
    values: np.ndarray, scale: str, scaling: ScalingSettings = DEFAULT_SCALING
) -> np.ndarray:
    """Transform the kept genes."""
    if scale == "counts":
        return log_cpm(values, effective_library_sizes(values, scaling.scales_libraries))
    if scale == "tpm":
        logs = values + 1
        return np.log2(logs, out=logs)
    return _log2_with_floor(values) if scale == "linear" else values


def sample_groups(samples: pd.DataFrame, scaling: ScalingSettings) -> np.ndarray | None:
    """Codes of the condition's groups. A measure, with few samples at each value, has none."""
    names = [find_column(samples.columns, name) for name in scaling.condition]
    if not names or None in names:
        return None
    codes = samples[names].astype(str).groupby(names, dropna=False).ngroup().to_numpy()
    return codes if np.bincount(codes).min() >= _FEWEST_IN_A_GROUP else None


def comparable_log2(
    values: np.ndarray, scale: str, samples: pd.DataFrame, scaling: ScalingSettings
) -> tuple[np.ndarray, bool]:
    """Like `to_log2`, with the samples centred if they need to and can be. Say if they were."""
    if scale == "counts" or not scaling.centres_samples:
        return to_log2(values, scale, scaling), False
    groups = sample_groups(samples, scaling)
    if scale == "tpm":
        # Composition scales a TPM, so it is undone before one is added.
        centred = normalized(np.log2(np.where(values == 0, np.nan, values)), groups)
        values = values if centred is None else np.where(values == 0, 0, 2**centred)
        return to_log2(values, scale), centred is not None
    logs = to_log2(values, scale)
    centred = normalized(logs, groups)
    return (logs, False) if centred is None else (centred, True)


def comparable_samples(
    logs: pd.DataFrame, samples: pd.DataFrame, scaling: ScalingSettings
) -> pd.DataFrame:
    """Treat a function's log2 values as a study's are treated."""
    if not scaling.choices.safeguards:
        return logs
    values = without_placeholders(logs.to_numpy(), "log2")
    centred = (
        normalized(values, sample_groups(samples, scaling)) if scaling.centres_samples else None
    )
    return pd.DataFrame(
        values if centred is None else centred, logs.index, logs.columns, copy=False
    )


def _log2_with_floor(values: np.ndarray) -> np.ndarray:
    logs = np.empty(values.shape)
    for rows in gene_blocks(values, "Taking logarithms"):
        block = values[rows]
        smallest = np.min(block, axis=1, keepdims=True, where=block > 0, initial=np.inf)
        logs[rows] = np.log2(np.maximum(block, np.where(np.isinf(smallest), 1, smallest / 2)))
    return logs
