"""Files that may or may not be gzipped, and names for them that are safe to use."""

import gzip
import hashlib
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path

from circaflow.errors import InputError

GZIP_MAGIC = b"\x1f\x8b"
GZIP_ERRORS = (gzip.BadGzipFile, EOFError, zlib.error)
_SAFE = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}")


@contextmanager
def open_bytes(path: str | Path) -> Iterator[BufferedIOBase]:
    """Stream a file, unpacking it if its content is gzip: archives' names do not always tell."""
    if not Path(path).is_file():
        raise InputError(f"{path}: there is no such file.")
    try:
        with Path(path).open("rb") as stream:
            yield gzip.GzipFile(fileobj=stream) if stream.peek(2)[:2] == GZIP_MAGIC else stream
    except GZIP_ERRORS as error:
        raise InputError(f"{path}: the gzip file is cut short or damaged. Replace it.") from error


def read_bytes(path: str | Path) -> bytes:
    """Return the unpacked content of a file."""
    with open_bytes(path) as stream:
        return stream.read()


def safe_name(text: str) -> str:
    """Return `text` if it is a plain file name, or else a plain name that is unique to it.

    The end of the text is kept, so that a file keeps its extension.

    Examples
    --------
    >>> safe_name("GSM1.CEL.gz")
    'GSM1.CEL.gz'
    >>> safe_name("../a b.txt")[10:]
    '-.._a_b.txt'
    """
    if _SAFE.fullmatch(text):
        return text
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:10]
    return f"{digest}-{re.sub(r'[^A-Za-z0-9_.-]', '_', text)[-80:]}"
