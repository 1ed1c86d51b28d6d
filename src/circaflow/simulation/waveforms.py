"""The shapes of simulated rhythms."""

from collections.abc import Callable

import numpy as np

_SPIKE_SHARPNESS = 4
_SAWTOOTH_RISE = 0.2  # as a share of the period


def _sawtooth(angle: np.ndarray) -> np.ndarray:
    return np.interp(np.mod(angle / (2 * np.pi), 1), [0, 1 - _SAWTOOTH_RISE, 1], [1, -1, 1])


def _ramp(angle: np.ndarray) -> np.ndarray:
    """A sawtooth that rises in no time."""
    return 1 - 2 * np.mod(angle / (2 * np.pi), 1)


def _spike(angle: np.ndarray) -> np.ndarray:
    return 2 * (
        np.exp(_SPIKE_SHARPNESS * (np.cos(angle) - 1))
        - np.i0(_SPIKE_SHARPNESS) / np.exp(_SPIKE_SHARPNESS)
    )


def _square(angle: np.ndarray) -> np.ndarray:
    return np.tanh(4 * np.cos(angle))


# Each peaks at angle zero, averages zero, and spans two from trough to peak.
WAVEFORMS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "sine": np.cos,
    "sawtooth": _sawtooth,
    "ramp": _ramp,
    "spike": _spike,
    "square": _square,
}
