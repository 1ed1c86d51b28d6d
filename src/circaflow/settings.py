"""Settings as frozen dataclasses. The config's schema follows from their fields."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import Field, dataclass, field, fields
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Self, Union, get_args, get_origin

from circaflow.errors import InputError, suggestion

Config = Mapping[str, Any]
Schema = dict[str, Any]

TEXT: Schema = {"type": "string", "minLength": 1}
# YAML reads a group called 1 or no as a number or a boolean.
LEVEL: Schema = {"type": ["string", "number", "boolean"]}
_TYPES: dict[Any, Schema] = {
    str: TEXT,
    int: {"type": "integer"},
    float: {"type": "number"},
    bool: {"type": "boolean"},
}


def setting(
    default: Any = None, *, is_file: bool = False, on_request: bool = False, **rules: Any
) -> Any:
    """A field with JSON Schema `rules` beyond its type.

    `is_file` marks a path, or several. A setting is `on_request` if it serves files that only a
    target on the command line asks for, so that no run can tell that it is unused.
    """
    metadata = {"is_file": is_file, "on_request": on_request, "rules": rules}
    return field(default=default, metadata=metadata)


def probability(default: float | None = None) -> Any:
    return setting(default, exclusiveMinimum=0, maximum=1)


def list_of(items: Schema, length: int) -> Schema:
    return {"type": "array", "items": items, "minItems": length, "maxItems": length}


def as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple) else [value]


@dataclass(frozen=True)
class Settings:
    """Some of a study's keys. config/README.md describes them."""

    def __post_init__(self) -> None:
        for name, rules in self.properties().items():
            value = getattr(self, name)
            if rules.get("type") == "array":
                object.__setattr__(self, name, tuple(as_list(value)))
            elif "enum" in rules and value is not None and value not in rules["enum"]:
                hint = suggestion(value, rules["enum"])
                raise InputError(f"There is no {name} {value!r}. {hint}")

    @classmethod
    @cache
    def properties(cls) -> dict[str, Schema]:
        """The JSON Schema of each key."""
        return {own.name: _field_schema(own) for own in fields(cls)}

    @classmethod
    def from_config(cls, config: Config) -> Self:
        """Take this class's keys from a study's. Any that are absent have their defaults."""
        given = {}
        for own in fields(cls):
            if (value := config.get(own.name)) is not None:
                is_nested = isinstance(own.default, Settings)
                given[own.name] = own.default.from_config(value) if is_nested else value  # type: ignore[union-attr]
        return cls(**given)

    @classmethod
    def from_keywords(cls, keywords: Config) -> Self:
        """Like `from_config`, for a function's keywords, all of which must be settings."""
        for name in keywords:
            if name not in cls.properties():
                hint = suggestion(name, cls.properties())
                raise InputError(f"There is no setting {name!r}. {hint}")
        return cls.from_config(keywords)

    def given(self) -> dict[str, Any]:
        """The keys that are not at their defaults."""
        values = {own: getattr(self, own.name) for own in fields(self)}
        return {own.name: value for own, value in values.items() if value != own.default}

    def changed(self, on_request: bool = True) -> list[str]:
        """The names of the `given` keys. A nested one reads ``ordering: model``."""
        names = []
        for own in fields(self):
            value = getattr(self, own.name)
            if isinstance(value, Settings):
                names += [f"{own.name}: {name}" for name in value.changed(on_request)]
            elif value != own.default and (on_request or not own.metadata.get("on_request")):
                names.append(own.name)
        return names

    def files(self) -> list[tuple[str, str]]:
        """Each local file that a key names, after that key."""
        found = []
        for own in fields(self):
            value = getattr(self, own.name)
            if isinstance(value, Settings):
                found += value.files()
            elif own.metadata.get("is_file"):
                paths = value.values() if isinstance(value, Mapping) else as_list(value)
                found += [(own.name, path) for path in paths if isinstance(path, str)]
        return found

    def refuse(self, names: Iterable[str], reason: str, remedy: str = "Remove it.") -> None:
        """Raise an error if one of these keys is set, since it can have no effect."""
        for name in self.changed():
            if name in names:
                raise InputError(f"`{name}` has no effect {reason}. {remedy}")


def _field_schema(own: Field[Any]) -> Schema:
    rules = own.metadata.get("rules", {})
    if isinstance(own.default, Settings):
        nested = own.default.properties()
        return {
            "type": "object",
            "additionalProperties": False,
            "properties": nested,
            "default": {},
        }
    schema = rules if {"type", "anyOf"} & set(rules) else _type_schema(own.type) | rules
    return schema if own.default in (None, ()) else schema | {"default": own.default}


def _type_schema(kind: Any) -> Schema:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return _type_schema(next(option for option in arguments if option is not NoneType))
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin is Sequence:
        return {"type": "array", "items": _type_schema(arguments[0])}
    if origin is Mapping:
        return {"type": "object", "additionalProperties": _type_schema(arguments[1])}
    return LEVEL if kind is object else _TYPES[kind]
