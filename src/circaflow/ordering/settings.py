"""The settings under a study's `ordering`. docs/ordering.md describes them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from circaflow.annotation import read_gene_list
from circaflow.errors import InputError
from circaflow.presets import Preset
from circaflow.settings import LEVEL, TEXT, Settings, list_of, setting

_ANNOTATION_TABLES = ["mouse", "human", "homologs"]
_KEYS_OF_METHOD = {
    "clock": ["prior"],
    "cyclops": ["seeds", "seed_file", "variation", "starts", "shuffles"],
    "model": ["model"],
}


@dataclass(frozen=True)
class OrderingOptions(Settings):
    method: Literal["clock", "cyclops"] | None = None
    prior: str | None = setting(is_file=True)
    model: str | None = setting(is_file=True)
    seeds: str | Sequence[str] | None = setting(type=["string", "array"], minItems=1, items=LEVEL)
    seed_file: str | None = setting(is_file=True)
    variation: Sequence[float] = setting((), **list_of({"type": "number", "minimum": 0}, 2))
    starts: int | None = setting(minimum=1, maximum=1000)
    shuffles: int | None = setting(minimum=20, maximum=100_000)
    compare_with: str | None = None
    tissue: str | None = setting(on_request=True)
    annotation: Mapping[str, str] | None = setting(
        is_file=True,
        on_request=True,
        type="object",
        additionalProperties=False,
        required=_ANNOTATION_TABLES,
        properties=dict.fromkeys(_ANNOTATION_TABLES, TEXT),
    )

    def chosen_method(self, preset: Preset) -> str:
        """``model`` places the samples with a saved model. Otherwise the preset decides."""
        if self.model and self.method != "cyclops":
            return "model"
        return self.method or preset.ordering

    def check(self, preset: Preset) -> None:
        method = self.chosen_method(preset)
        self.refuse(
            [key for other, keys in _KEYS_OF_METHOD.items() if other != method for key in keys],
            f"with the ordering method {method!r}",
            "Remove it, or set `method` to clock (for `prior`) or cyclops (for seeds).",
        )
        if self.seeds and self.seed_file:
            raise InputError("give `seeds` or `seed_file`, not both.")

    def cyclops_keywords(self) -> dict[str, Any]:
        keywords = {k: v for k, v in self.given().items() if k in _KEYS_OF_METHOD["cyclops"]}
        if "seed_file" in keywords:
            keywords["seeds"] = read_gene_list(keywords.pop("seed_file"))
        return keywords


@dataclass(frozen=True)
class OrderingSettings(Settings):
    ordering: OrderingOptions = setting(OrderingOptions())
