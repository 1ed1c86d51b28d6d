"""Imports on first use, so that a job pays only for what it runs."""

from collections.abc import Callable, Mapping
from importlib import import_module
from importlib.util import find_spec
from typing import Any


def on_first_use(package: str, homes: Mapping[str, str] | None = None) -> Callable[[str], Any]:
    """A package's `__getattr__`, which gives its submodules and the names in `homes`."""

    def attribute(name: str) -> Any:
        if homes and name in homes:
            return getattr(import_module(homes[name]), name)
        if name.isidentifier() and not name.startswith("_") and find_spec(f"{package}.{name}"):
            return import_module(f"{package}.{name}")
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return attribute
