"""What a user sees of a source before any raw data are fetched."""

import pandas as pd

from circaflow.sources.catalogue import ROUTE_NAMES, Plan
from circaflow.sources.record_times import ALL_CHARACTERISTICS, TIME_ORIGIN, find_times


def describe_sheet(sheet: pd.DataFrame) -> str:
    """Summarise a sheet for someone who is about to choose samples."""
    lines = [f"{len(sheet)} samples"]
    if "download_bytes" in sheet:
        lines[0] += f", {_describe_size(sum(int(size or 0) for size in sheet['download_bytes']))}"
        lines[0] += " of raw data"
    for column in sheet.columns.difference(
        ["sample", "download_bytes", ALL_CHARACTERISTICS, TIME_ORIGIN], sort=False
    ):
        counts = sheet[column].value_counts(sort=False)
        shown = [
            f"{value[:40]!r}" + (f" ({count})" if count > 1 else "")
            for value, count in zip(counts.index[:6], counts, strict=False)
        ]
        more = f" and {len(counts) - 6} more" if len(counts) > 6 else ""
        lines.append(f"  {column}: {', '.join(shown)}{more}")
    if "download_bytes" in sheet:
        lines.append(find_times(sheet.set_index("sample")).describe())
    return "\n".join(lines)


def describe_selection(plan: Plan) -> str:
    """Say which route the selected samples take, and how much raw data that downloads."""
    summary = (
        f"Selected: {len(plan.samples)} samples, to be measured from {ROUTE_NAMES[plan.route]}."
    )
    if plan.accession and plan.route != "series_matrix":
        summary += f" Download: {describe_download(plan)}."
    return summary


def describe_download(plan: Plan) -> str:
    if plan.route == "series_matrix":
        return "it came with the samples' descriptions"
    if plan.route == "ncbi_counts":
        return "one matrix, if NCBI has computed it"
    return _describe_size(plan.download_size) if plan.download_size else "size not listed"


def _describe_size(size: int) -> str:
    if size < 1e5:
        return f"{size / 1e3:.0f} kB"
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.1f} MB"
