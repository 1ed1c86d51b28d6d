"""Input paths that Snakemake can take."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

_LINKS = Path("work", ".links")


def without_braces(inputs: Any) -> Any:
    """Snakemake takes any {word} in a path for a wildcard, so such a file goes by a link."""
    if isinstance(inputs, dict):
        return {key: without_braces(paths) for key, paths in inputs.items()}
    if isinstance(inputs, list):
        return list(map(without_braces, inputs))
    if not isinstance(inputs, str) or "{" not in inputs:
        return inputs
    target = Path(inputs).absolute()
    folder = _LINKS / hashlib.sha256(os.fsencode(target)).hexdigest()[:16]
    link = folder / target.name.replace("{", "(").replace("}", ")")
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to(target)
    return str(link)
