"""From an array's probe values to log2 values of genes."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from circaflow.errors import InputError
from circaflow.notes import note
from circaflow.sources.quantiles import normalize_quantiles

Floats = NDArray[np.float64]

# No scanner reaches 2^30, and linear intensities are far above 30.
_HIGHEST_LOG2 = 30
_LINEAR_RATIO_MEDIANS = (0.8, 1.25)
# Noise around a subtracted background stays within this many times its median negative value.
_DEEPEST_NEGATIVE = 10
_LOG_BASE = re.compile(r"\blog(?:arithm)?[\s_(\[-]*(?:base[\s-]*)?(2|10)(?!\d)", re.IGNORECASE)
_PERCENTILES = (5, 25, 50, 75, 95)
_NORMALIZED_WITHIN_LOG2 = 0.05


def to_log2(
    values: pd.DataFrame, scale: str | None, processing: str = ""
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Take logs of values that need it, and return the record of that decision.

    Without a stated `scale`, values are linear if their top thousandth exceeds 30, or if they
    are positive ratios around 1. Linear values that reach 0 are shifted to start at 1, wild
    negative ones excepted. Logarithms are of base 2, unless the submitter's account of the
    `processing` names only base 10.
    """
    matrix = values.to_numpy()
    empty = values.columns[np.isnan(matrix).all(axis=0)]
    if len(empty):
        raise InputError(
            f"The archive holds no processed values for {', '.join(empty[:10])}. Leave those "
            "samples out, or set `values: raw` or `supplementary_file`."
        )
    decisions = [_guess_scale(column[~np.isnan(column)]) for column in matrix.T]
    if scale is None and len({linear for linear, _ in decisions}) > 1:
        examples = dict(zip((linear for linear, _ in decisions), values.columns, strict=True))
        raise InputError(
            f"{examples[True]} looks linear but {examples[False]} looks log-transformed. Select "
            "samples that were processed alike, or state their `scale`."
        )
    linear, reason = decisions[0] if scale is None else (scale != "log2", f"scale: {scale}")
    record: dict[str, Any] = {"log_transformed": linear, "log_reason": reason}
    if not linear and scale is None and set(_LOG_BASE.findall(processing)) == {"10"}:
        reason = "the archive describes the values as log10, so they were converted to log2"
        note(f"{reason.capitalize()}. If they are log2 already, set `scale: log2`.")
        return values * np.log2(10), record | {"log_reason": reason}
    if not linear:
        return values, record
    lowest = float(np.nanmin(matrix))
    if lowest < 0:
        # A shift by one wild value would flatten every gene's changes.
        lowest = max(lowest, _DEEPEST_NEGATIVE * float(np.median(matrix[matrix < 0])))
        record["values_floored"] = int(np.sum(matrix < lowest))
        matrix = np.maximum(matrix, lowest)
    record["log_offset"] = offset = 1 - lowest if lowest <= 0 else 0.0
    return pd.DataFrame(np.log2(matrix + offset), values.index, values.columns), record


def _guess_scale(values: Floats) -> tuple[bool, str]:
    lowest, median, top = np.percentile(values, [0, 50, 99.9])
    if top > _HIGHEST_LOG2:
        return True, f"values reach {top:.0f}, too high for a log scale"
    if lowest > 0 and _LINEAR_RATIO_MEDIANS[0] < median < _LINEAR_RATIO_MEDIANS[1]:
        return True, "values are positive ratios around 1"
    return False, f"values reach only {top:.1f}, so they are taken to be log2"


def normalize(values: pd.DataFrame, method: str = "auto") -> tuple[pd.DataFrame, dict[str, Any]]:
    """Normalise quantiles: always (`quantile`), never (`none`), or unless already done (`auto`)."""
    percentiles = np.nanpercentile(values.to_numpy(), _PERCENTILES, axis=0)
    gap = float(np.abs(percentiles - percentiles.mean(axis=1, keepdims=True)).max())
    needed = method == "quantile" or (method == "auto" and gap > _NORMALIZED_WITHIN_LOG2)
    if needed:
        values = pd.DataFrame(normalize_quantiles(values.to_numpy()), values.index, values.columns)
    return values, {"quantile_normalized": needed, "largest_quantile_gap": round(gap, 4)}


def collapse_probes(
    values: pd.DataFrame, platform: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, Any]]:
    """Return each gene's median over its probes, the gene table, and counts of what was dropped.

    A probe that matches several genes measures none of them alone, and is dropped.
    """
    by_lower_case = {probe.lower(): probe for probe in platform.index}
    listed = set(platform.index)
    probes = platform.reindex(
        [probe if probe in listed else by_lower_case.get(probe.lower()) for probe in values.index]
    )
    usable = (probes["matches"] == 1).to_numpy()
    if probes["matches"].isna().mean() > 0.5 or not usable.any():
        raise InputError(
            f"The platform table does not give the genes of probes such as "
            f"{', '.join(values.index[:3])}; its own are like {', '.join(platform.index[:3])}. "
            "Set `platform_table` to a table for these probes."
        )
    genes = pd.Index(probes["gene"][usable], name="gene")
    record = {
        "probes": len(values),
        "probes_without_gene": int((probes["matches"].fillna(0) == 0).sum()),
        "probes_with_several_genes": int((probes["matches"] > 1).sum()),
    }
    symbols = probes[usable].groupby(genes)[["symbol"]].first()
    return values[usable].groupby(genes).median(), symbols, record
