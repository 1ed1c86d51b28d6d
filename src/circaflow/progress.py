"""Progress bars that appear only when work turns out to be long."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

Item = TypeVar("Item")

QUIET_SECONDS = 3


def progress(items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    """Iterate over `items`, with a bar on a terminal once a few seconds have passed."""
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, desc=description, total=total, delay=QUIET_SECONDS, leave=False)


def gene_blocks(matrix: Any, description: str, size: int = 500_000) -> Iterator[slice]:
    """Cut the rows of an array or a frame into `blocks`."""
    return blocks(matrix.shape[0], matrix.shape[1], description, size)


def blocks(rows: int, row_size: int, description: str, size: int = 500_000) -> Iterator[slice]:
    """Cut `rows` into slices of about `size` numbers, so that temporary arrays stay small."""
    step = max(1, size // max(1, row_size))
    for start in progress(range(0, rows, step), description):
        yield slice(start, min(start + step, rows))
