"""Which ordering a study gets, and the files and settings that it reads."""

from collections.abc import Collection

import circaflow
from circaflow.errors import InputError, listing, suggestion
from circaflow.workflow.config import Settings

_KEYS_OF_METHOD = {
    "clock": ("prior",),
    "cyclops": ("seeds", "seed_file", "variation", "starts", "shuffles"),
    "model": ("model",),
}
_FILE_KEYS = ("prior", "model", "seed_file")
_STUDY_KEYS = (
    *("seed", "condition", "reference", "covariates", "rhythm_covariates", "subject"),
    *("continuous", "categorical"),
)


def ordering_method(settings: Settings) -> str:
    """``model`` places the samples with a saved model. Otherwise the preset sets the default."""
    own = settings["ordering"]
    if "model" in own:
        return own.get("method", "model").replace("clock", "model")
    return own.get("method", "cyclops" if settings["preset"] == "published" else "clock")


def ordering_files(settings: Settings) -> dict[str, str]:
    return {key: path for key, path in settings["ordering"].items() if key in _FILE_KEYS}


def ordering_settings(settings: Settings) -> Settings:
    """Just what decides the phases, so that no other setting reruns the ordering."""
    method, own = ordering_method(settings), settings["ordering"]
    options = {key: own[key] for key in _KEYS_OF_METHOD[method] if key in own}
    picked = {key: settings.get(key) for key in _STUDY_KEYS}
    return picked | {"method": method, "options": options, "version": circaflow.__version__}


def check_ordering(name: str, settings: Settings, studies: Collection[str]) -> None:
    """Refuse settings that would be ignored, or that contradict each other."""
    method, own = ordering_method(settings), settings["ordering"]
    others = [key for other, keys in _KEYS_OF_METHOD.items() if other != method for key in keys]
    problem = ""
    if unused := [key for key in others if key in own]:
        problem = (
            f"{listing(unused)} does not apply to the method {method!r}. "
            "Remove it, or set `method` to clock (for `prior`) or cyclops (for seeds)."
        )
    elif "seeds" in own and "seed_file" in own:
        problem = "give `seeds` or `seed_file`, not both."
    elif (partner := own.get("compare_with", name).partition("/")[0]) not in studies:
        problem = f"`compare_with` names no study: {partner!r}. {suggestion(partner, studies)}"
    elif "ordering" in settings.get("analyses", []) and settings["period"] != 24:
        problem = "phases are hours of a 24 h day. Remove `period`."
    if problem:
        raise InputError(f"study {name!r}, `ordering`: {problem}")
