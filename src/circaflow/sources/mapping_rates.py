"""How many of each sample's reads salmon could map."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from circaflow.errors import InputError, listing
from circaflow.sources.libraries import FULL_LENGTH, THREE_PRIME
from circaflow.sources.salmon import LIBRARY_KEY, SUMMARY

_COLUMNS = [
    "sample", "reads", "mapped_reads", "mapping_rate", "library_type", "salmon_version", "library",
]  # fmt: skip


def mapping_table(folders: Mapping[str, str | Path], min_mapping_rate: float) -> pd.DataFrame:
    """Return each sample's reads and mapping rate, with a `status` that is `ok` or says why not.

    A folder that holds only `quant.sf` has no rate, and passes.
    """
    rows = [(sample, *_read_summary(Path(folder) / SUMMARY)) for sample, folder in folders.items()]
    table = pd.DataFrame(rows, columns=[*_COLUMNS, "failed"])
    table["status"] = np.select(
        [table.pop("failed"), table["mapped_reads"] == 0, table["mapping_rate"] < min_mapping_rate],
        ["salmon_failed", "nothing_mapped", "low_mapping_rate"],
        "ok",
    )
    return table.astype({"reads": "Int64", "mapped_reads": "Int64"})


def _read_summary(path: Path) -> tuple[float, float, float, str, str, str, bool]:
    if not path.exists():
        return np.nan, np.nan, np.nan, "", "", "", False
    try:
        summary = json.loads(path.read_bytes())
        reads, mapped = int(summary["num_processed"]), int(summary["num_mapped"])
        library = ",".join(summary.get("library_types", []))
        version = str(summary.get("salmon_version", ""))
    except (ValueError, KeyError, TypeError, OverflowError) as error:
        raise InputError(f"{path} is not a complete salmon summary. Run salmon again.") from error
    return (
        reads,
        mapped,
        mapped / max(reads, 1),
        library,
        version,
        str(summary.get(LIBRARY_KEY, "")),
        bool(summary.get("quant_errors")),
    )


def refuse_failed_samples(table: pd.DataFrame, source: str | Path) -> None:
    """Stop if any sample in a `mapping_table` failed: dropping it is the user's decision."""
    failed = table[table["status"] != "ok"]
    if len(failed):
        listed = ", ".join(
            f"{sample} ({status}, {float(rate):.1%} mapped)"
            for sample, status, rate in failed[["sample", "status", "mapping_rate"]].to_numpy()[:10]
        )
        raise InputError(
            f"{len(failed)} of {len(table)} samples failed quantification: {listed}; see {source}. "
            "Check that the transcriptome is of the right species. Then `exclude` those samples, "
            "or lower `min_mapping_rate`."
        )


def study_library(table: pd.DataFrame, setting: str) -> str:
    """Return the one kind of library in a `mapping_table`. Samples in doubt follow the others."""
    if setting != "auto":
        return setting
    tags, whole = (table["sample"][table["library"] == kind] for kind in (THREE_PRIME, FULL_LENGTH))
    if len(tags) and len(whole):
        raise InputError(
            f"The reads of {listing(tags)} are 3' tags or of badly degraded RNA, while those of "
            f"{listing(whole)} cover whole transcripts. Their values cannot be compared: `exclude` "
            "one kind, or set `library` if all were made alike."
        )
    return THREE_PRIME if len(tags) else FULL_LENGTH
