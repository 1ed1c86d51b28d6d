"""Python imports this as it starts, in Snakemake and in each job of `circaflow run`.

Ctrl-C reaches them all, most often while they are still importing, before any code of ours runs.
"""

import sys
from types import TracebackType


def _quiet_interrupt(
    kind: type[BaseException], error: BaseException, traceback: TracebackType | None
) -> None:
    if not issubclass(kind, KeyboardInterrupt):
        sys.__excepthook__(kind, error, traceback)


if __name__ == "sitecustomize":
    sys.excepthook = _quiet_interrupt
