"""Files that appear whole or not at all, and checksums that are not computed twice."""

import hashlib
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

PathLike = str | Path

_CLOCK_TICK = 2  # seconds; a file changed twice within one may keep its time stamps
# Told of each finished file, and of the path that it is about to take.
before_placing: ContextVar[Callable[[Path, Path], None]] = ContextVar("before_placing")


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, and move it to `path` on success."""
    final = Path(path)
    final.parent.mkdir(parents=True, exist_ok=True)
    partial = final.with_name(f".partial-{os.getpid()}-{final.name}")
    try:
        yield partial
        if listener := before_placing.get(None):
            listener(partial, final)
        partial.replace(final)
    finally:
        partial.unlink(missing_ok=True)


def write_bytes(content: bytes, path: PathLike) -> None:
    with atomic_path(path) as partial:
        partial.write_bytes(content)


def checksum(path: PathLike, cache: Path | None = None) -> str:
    """The SHA-256 of a file, or of the names in a folder.

    It is kept in the folder `cache` for as long as the file's inode, size and times stay the
    same. No program can set a file's change time back, so an older file in its place is noticed.
    """
    path = Path(path)
    if path.is_dir():
        return _digest(sorted(child.name for child in path.glob("[!.]*")))
    status = path.stat()
    stamp = _digest([status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns])
    entry = cache / _digest(path) if cache else None
    if entry and entry.exists() and (kept := entry.read_text()).startswith(stamp):
        return kept.removeprefix(stamp)
    with path.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    if entry and time.time() - status.st_ctime > _CLOCK_TICK:
        write_bytes((stamp + digest).encode(), entry)
    return digest


def _digest(value: object) -> str:
    return hashlib.sha256(os.fsencode(str(value))).hexdigest()
