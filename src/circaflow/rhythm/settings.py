"""What decides a fit, kept apart from the cutoffs that only read it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Self

from circaflow.errors import InputError, suggestion

PRESETS = ("calibrated", "published")
SUBJECT_MODELS = ("auto", "fixed", "correlation")
CUTOFFS = (
    *("rhythm", "rhythm_in_both", "differential_rhythm", "differential_expression", "amplitude"),
)


def as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple) else [value]


@dataclass(frozen=True)
class ModelSettings:
    """The config's keys of the same names; config/README.md describes them."""

    preset: str = "calibrated"
    condition: str | Sequence[str] | None = None
    reference: Any = None
    contrasts: Mapping[str, Any] = field(default_factory=dict)
    covariates: Sequence[str] = ()
    rhythm_covariates: Sequence[str] = ()
    continuous: Sequence[str] = ()
    categorical: Sequence[str] = ()
    subject: str | None = None
    subject_model: str = "auto"
    period: float = 24
    harmonics: int = 1
    spline_knots: int | None = None
    drift: bool = False
    robust: bool | None = None
    seed: int = 1

    def __post_init__(self) -> None:
        for name, choices in (("preset", PRESETS), ("subject_model", SUBJECT_MODELS)):
            if getattr(self, name) not in choices:
                value = getattr(self, name)
                raise InputError(f"There is no {name} {value!r}. {suggestion(value, choices)}")
        if not (self.period > 0 and self.harmonics >= 1 and (self.spline_knots or 3) >= 3):
            raise InputError(
                "`period` must be above 0, `harmonics` 1 or more, `spline_knots` 3 or more."
            )
        if self.spline_knots and self.harmonics > 1:
            raise InputError("Set `harmonics` or `spline_knots`, not both.")

    @classmethod
    def from_config(cls, settings: Mapping[str, Any]) -> Self:
        return cls(
            **{key: settings[key] for key in MODEL_SETTINGS if settings.get(key) is not None}
        )

    @property
    def is_published(self) -> bool:
        return self.preset == "published"


MODEL_SETTINGS = tuple(setting.name for setting in fields(ModelSettings))
CUTOFF_SETTINGS = ("cutoffs",)
