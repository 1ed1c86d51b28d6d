"""Reading users' tables and writing ours."""

from circaflow.tables.bundle import Bundle, load_bundle, save_bundle
from circaflow.tables.columns import find_column
from circaflow.tables.layout import read_rows
from circaflow.tables.matrix import Matrix, MatrixFile
from circaflow.tables.table import InMemory, read_table
from circaflow.tables.writing import write_json, write_table

__all__ = [
    "Bundle",
    "InMemory",
    "Matrix",
    "MatrixFile",
    "find_column",
    "load_bundle",
    "read_rows",
    "read_table",
    "save_bundle",
    "write_json",
    "write_table",
]
