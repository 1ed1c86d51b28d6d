"""Remarks about a user's data that stop nothing, but that the user should read."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

logger = logging.getLogger("circaflow")


def note(message: str) -> None:
    logger.warning(message)


@contextmanager
def collected_notes(silent: bool = False) -> Iterator[list[str]]:
    """Gather the notes made inside the block, to be stored beside its result."""
    notes: list[str] = []

    def gather(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.WARNING and record.getMessage() not in notes:
            notes.append(record.getMessage())
        return not silent

    logger.addFilter(gather)
    try:
        yield notes
    finally:
        logger.removeFilter(gather)
