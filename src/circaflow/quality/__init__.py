"""Checks on a study's samples. They flag samples, and never remove one."""

from circaflow.quality.samples import SampleQuality, check_samples, load_quality, save_quality

__all__ = ["SampleQuality", "check_samples", "load_quality", "save_quality"]
