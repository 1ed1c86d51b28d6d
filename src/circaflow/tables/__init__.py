"""Reading users' tables and writing ours."""

from circaflow.tables.bundle import Bundle, load_bundle, save_bundle
from circaflow.tables.layout import read_rows
from circaflow.tables.matrix import Matrix, read_matrix, read_matrix_columns
from circaflow.tables.table import InMemory, find_column, read_table
from circaflow.tables.writing import write_json, write_table

__all__ = [
    "Bundle",
    "InMemory",
    "Matrix",
    "find_column",
    "load_bundle",
    "read_matrix",
    "read_matrix_columns",
    "read_rows",
    "read_table",
    "save_bundle",
    "write_json",
    "write_table",
]
