"""Rhythms in samples of known time, and how they differ between conditions."""

from circaflow.lazy import on_first_use

__getattr__ = on_first_use(__name__)
