"""Long work, cut into batches that run apart and are then gathered."""

from collections.abc import Iterable

import pandas as pd

from circaflow.files import PathLike
from circaflow.tables import Bundle, load_bundle, save_bundle

FORMAT_VERSION = 1


def batch_names(count: int, size: int) -> list[str]:
    """Name batches by their first and last numbers.

    >>> batch_names(5, 2)
    ['1-2', '3-4', '5-5']
    """
    return [f"{start + 1}-{min(start + size, count)}" for start in range(0, count, size)]


def batch_numbers(name: str) -> range:
    first, last = map(int, name.split("-"))
    return range(first, last + 1)


def save_part(table: pd.DataFrame, path: PathLike) -> None:
    """Store a table at full precision, for a later rule to gather."""
    save_bundle(Bundle(frames={"table": table}), path, "benchmark table", FORMAT_VERSION)


def load_part(path: PathLike) -> pd.DataFrame:
    return load_bundle(path, "benchmark table", FORMAT_VERSION).frames["table"]


def gather(paths: Iterable[PathLike]) -> pd.DataFrame:
    return pd.concat(map(load_part, paths), ignore_index=True)
