"""Statistics on arrays: linear models, empirical Bayes, circular data and multiple testing."""

from circaflow.lazy import on_first_use

__getattr__ = on_first_use(__name__)
