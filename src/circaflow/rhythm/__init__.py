"""Rhythms in samples of known time, and how they differ between conditions."""
