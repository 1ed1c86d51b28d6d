"""Telling the scale of values from the values, where they leave no doubt."""

import numpy as np
import pandas as pd

from circaflow.errors import InputError
from circaflow.study.transform import check_scale

# A smaller panel of small numbers may be qPCR's Ct or differences of Ct, which run backwards.
_LARGEST_PANEL = 200


def evident_scale(values: np.ndarray) -> str | None:
    scale = _likely_scale(values)
    try:
        check_scale(values, scale or "")
    except InputError:
        return None
    return scale


def _likely_scale(values: np.ndarray) -> str | None:
    rows = pd.DataFrame(values[:: max(1, values.size // 1_000_000)])
    some = rows.to_numpy().ravel()
    some = some[np.isfinite(some) & (some != 0)]
    if not len(some):
        return None
    whole, is_panel = np.mean(some == np.rint(some)), len(values) < _LARGEST_PANEL
    if some.min() < 0 or some.max() < 25:
        is_centred = (rows.mean(axis=1).abs() < rows.std(axis=1) / 2).all()
        # Ratios around one are small too, and so are the Ct of a large panel.
        is_logged = (some.min() < 0 or np.median(some) > 2.5) and np.median(some) < 15
        return "log2" if is_centred or (is_logged and whole < 0.5 and not is_panel) else None
    if np.quantile(some, 0.9) < 100 and some.max() < 1000:
        return None
    if np.allclose(np.nansum(values, axis=0), 1e6, rtol=0.02) and whole < 0.5:
        return "tpm"
    if whole == 1:
        # Intensities of proteins are whole numbers too, but add up to more than any library.
        return "counts" if not is_panel and np.nansum(values, axis=0).max() < 1e9 else None
    # Estimated counts have many whole numbers among them.
    return "linear" if whole < 0.2 else None
