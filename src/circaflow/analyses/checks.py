"""Checks on a design that several analyses share."""

from circaflow.errors import InputError, located
from circaflow.results import Dataset
from circaflow.rhythm.model import RhythmModel


def needs_condition(data: Dataset) -> None:
    if not data.model_settings.condition:
        raise InputError(
            "it compares conditions. Set `condition` to the sheet's column that holds them."
        )


def needs_recorded_times(data: Dataset) -> None:
    if not data.is_timed:
        raise InputError(
            "it needs recorded times. On inferred phases, use `rhythm` and `differential`, which "
            "allow for how they were inferred."
        )


def can_be_modelled(data: Dataset) -> RhythmModel | None:
    """Inferred times can be checked only once they are known."""
    with located(data.config["samples"]):
        return data.model if data.is_timed else None
