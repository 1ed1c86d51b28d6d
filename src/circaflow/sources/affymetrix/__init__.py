"""Raw Affymetrix arrays: CEL and CDF files, and RMA."""

from circaflow.lazy import on_first_use

__getattr__ = on_first_use(__name__)
