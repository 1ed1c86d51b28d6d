"""A plain word for how a rhythm changed."""

import numpy as np
import pandas as pd

CYCLES_P = 0.01
CHANGE_P = 0.01
_GONE_SHARE = 0.5


def change_labels(statistics: pd.DataFrame, in_both: np.ndarray, is_cosinor: bool) -> np.ndarray:
    """Label genes whose rhythms are known to differ, by the tests of amplitude and of peak time.

    A rhythm is lost or gained when the weaker side shows none and has under half the amplitude.
    """
    change = statistics["amplitude_change"].to_numpy()
    reference = statistics["reference_amplitude"].to_numpy()
    amplitude_p = statistics["p_amplitude_change"].to_numpy()
    peak_p = statistics["p_peak_shift"].to_numpy()
    weaker, stronger = np.sort([reference, reference + change], axis=0)
    is_gone = ~in_both & (weaker < _GONE_SHARE * stronger) & (amplitude_p <= 0.05)
    amplitude_differs, peak_differs = amplitude_p <= CHANGE_P, peak_p <= CHANGE_P
    rules = {
        "loss": is_gone & (change < 0),
        "gain": is_gone & (change > 0),
        "both": amplitude_differs & peak_differs,
        "shape": ~amplitude_differs & ~peak_differs & (not is_cosinor),
        "phase": peak_p < amplitude_p,
    }
    return np.select(list(rules.values()), list(rules), "amplitude")
