"""Reading Affymetrix's binary layouts without trusting the lengths that they state."""

import struct
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


class Cursor:
    """A position in a file's bytes. Reading past either end raises ValueError."""

    def __init__(self, data: bytes, byte_order: str, position: int = 0) -> None:
        self.data = data
        self.byte_order = byte_order
        self.position = position

    def skip(self, size: int) -> int:
        """Move on by `size` bytes, and return where they start."""
        start = self.position
        if start < 0 or size < 0 or start + size > len(self.data):
            raise ValueError("it ends early")
        self.position += size
        return start

    def numbers(self, layout: str) -> tuple[int, ...]:
        """Read integers with the given `struct` layout."""
        layout = self.byte_order + layout
        return struct.unpack_from(layout, self.data, self.skip(struct.calcsize(layout)))

    def integer(self) -> int:
        """Read a signed 32-bit integer."""
        return self.numbers("i")[0]

    def sized(self, item_size: int = 1) -> bytes:
        """Read a count, then that many items."""
        start = self.skip(self.integer() * item_size)
        return self.data[start : self.position]

    def array(self, dtype: DTypeLike, count: int) -> NDArray[Any]:
        """Read `count` items without copying them."""
        return np.frombuffer(self.data, dtype, count, self.skip(count * np.dtype(dtype).itemsize))
