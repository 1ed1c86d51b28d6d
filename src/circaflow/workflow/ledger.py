"""The account of what circaflow wrote: beside each file, a record of all that it came from.

A file in results/ whose content is not the recorded one is the user's, and is never touched.
Every job imports this module, so it imports nothing heavy.
"""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from circaflow import __version__
from circaflow.files import PathLike, checksum, write_bytes
from circaflow.notes import note

RECORDS = ".circaflow"
_CHECKSUMS = Path("work", RECORDS, "checksums")


@dataclass(frozen=True)
class Origin:
    study: str | None
    version: str
    settings: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By study, the keys that this file and every file behind it were made with."""
    inputs: dict[str, str] = field(default_factory=dict)
    """The checksums of the files behind it, apart from the intermediates in work/."""
    planned: list[str] = field(default_factory=list)
    """The default target's files that it was made for. With none, it was made on request."""
    sha256: str | None = None
    """A result's own checksum, once it is complete."""


def content_of(path: PathLike) -> str:
    return checksum(path, _CHECKSUMS)


def as_json(value: Any) -> Any:
    return json.loads(json.dumps(value))


def record_of(path: PathLike) -> Path:
    return Path(path).parent / RECORDS / f"{Path(path).name}.json"


def save_origin(origin: Origin, path: PathLike) -> None:
    write_bytes(json.dumps(asdict(origin)).encode(), record_of(path))


def own_origin(path: PathLike) -> Origin | None:
    """The origin of a file that circaflow wrote, and that nobody has changed since."""
    record = record_of(path)
    if not (record.exists() and Path(path).exists()):
        return None
    origin = Origin(**json.loads(record.read_bytes()))
    return origin if origin.sha256 is None or origin.sha256 == content_of(path) else None


def job_origin(
    study: str | None, settings: Mapping[str, Any], inputs: Iterable[str], planned: Iterable[str]
) -> Origin:
    """What a job is about to make its files from, with all that its inputs were made from."""
    origin = Origin(study, __version__, planned=list(planned))
    for path in inputs:
        if inherited := own_origin(path):
            origin.inputs.update(inherited.inputs)
            for name, keys in inherited.settings.items():
                origin.settings.setdefault(name, {}).update(keys)
        if not (inherited and path.startswith("work/")):
            origin.inputs[path] = content_of(path)
    if study:
        origin.settings.setdefault(study, {}).update(as_json(settings))
    return origin


@contextmanager
def recorded(origin: Origin, outputs: Collection[str]) -> Iterator[None]:
    """Claim the files before they are written, so that a killed job leaves none unaccounted."""
    results = [path for path in outputs if path.startswith("results/")]
    try:
        for path in outputs:
            save_origin(origin, path)
        yield
        for path in results:
            save_origin(replace(origin, sha256=content_of(path)), path)
    except BaseException:
        for path in results:
            Path(path).unlink(missing_ok=True)
            record_of(path).unlink(missing_ok=True)
        raise


def publish(origin: Origin, source: Path, folder: Path) -> None:
    """Make circaflow's files in `folder` copies of those in `source`, beside any of the user's."""
    for path in folder.glob("*"):
        if own_origin(path):
            path.unlink()
    for made in source.glob("[!.]*"):
        path = folder / made.name
        if path.exists():
            note(f"{path} is yours, and stays. circaflow's figure of that name is {made}.")
            continue
        with recorded(origin, [str(path)]):
            write_bytes(made.read_bytes(), path)
