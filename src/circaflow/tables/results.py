"""Reading back the tables that circaflow wrote."""

import pandas as pd

from circaflow.tables.layout import PathLike

_TEXT_COLUMNS = ("gene", "symbol", "sample", "contrast", "condition", "status", "change", "set")


def read_result(path: PathLike) -> pd.DataFrame:
    """Read a result table. Names stay text, even ``NA`` or ``007``; an empty cell is missing."""
    text = dict.fromkeys(_TEXT_COLUMNS, str)
    return pd.read_csv(path, sep="\t", dtype=text, keep_default_na=False, na_values=[""])
