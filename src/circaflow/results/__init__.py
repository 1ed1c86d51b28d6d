"""A dataset's files, and the one way in which they are read and written."""

from circaflow.results.dataset import Dataset, Folder, Store
from circaflow.results.files import File, record, stored, table
from circaflow.results.tables import read_result

__all__ = ["Dataset", "File", "Folder", "Store", "read_result", "record", "stored", "table"]
