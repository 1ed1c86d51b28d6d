"""What the rules of the simulation ask: their batches, and each one's settings."""

from dataclasses import dataclass
from typing import Any

from circaflow import __version__
from circaflow.errors import InputError
from circaflow.results.parts import batch_names
from circaflow.settings import Config, as_list

_DATA_SETS_PER_JOB = 4
_TABLES = ("detection", "null", "false_discoveries", "power")


@dataclass(frozen=True)
class SimulationJobs:
    config: Config

    @property
    def section(self) -> dict[str, Any]:
        if "simulation" not in self.config:
            raise InputError("the config has no `simulation`. Use config/simulation.yaml.")
        return self.config["simulation"] | {"seed": self.config["seed"]}

    def targets(self) -> list[str]:
        names = _TABLES if "simulation" in self.config else ()
        return [f"results/simulation/{name}.tsv" for name in names]

    def batches(self, wildcards: Any) -> list[str]:
        names = batch_names(self.section["data_sets"], _DATA_SETS_PER_JOB)
        return [f"work/simulation/data_sets/{name}.npz" for name in names]

    def power_batches(self, wildcards: Any) -> list[str]:
        counts = dict.fromkeys(self.section["power"]["time_points"])
        return [f"work/simulation/power/{count}.npz" for count in counts]

    def settings(self, wildcards: Any) -> Config:
        """What one job uses, so that more data sets or designs leave the finished ones alone."""
        settings, unused = self.section, {"power", "data_sets"}
        if wildcards.get("time_points"):
            settings, unused = settings | settings["power"], unused | {"presets", "time_points"}
        used = {key: value for key, value in settings.items() if key not in unused}
        return used | {"version": __version__}

    def error_rate_settings(self, wildcards: Any) -> Config:
        runs, section = self.config["figures"]["error_rate_runs"], self.section
        return {"runs": runs, "genes": section["genes"], "seed": section["seed"]}

    def million_values(self, wildcards: Any) -> float:
        """The size of a job's largest matrix."""
        settings = self.settings(wildcards)
        time_points = int(wildcards.get("time_points") or settings["time_points"])
        return 2 * settings["genes"] * time_points * max(as_list(settings["replicates"])) / 1e6
