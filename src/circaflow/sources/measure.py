"""From arrays, an archive's processed values or salmon's output to measurements of genes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from circaflow.annotation import read_gene_info, strip_version
from circaflow.notes import note
from circaflow.presets import PRESETS
from circaflow.sources.affymetrix.cdf import read_cdf
from circaflow.sources.affymetrix.rma import rma
from circaflow.sources.catalogue import Plan
from circaflow.sources.deposited_values import read_matrices, read_sample_files
from circaflow.sources.gene_abundance import import_salmon
from circaflow.sources.geo.platform import read_platform
from circaflow.sources.geo.series_matrix import read_series_metadata, read_series_values
from circaflow.sources.inputs import Inputs
from circaflow.sources.libraries import THREE_PRIME
from circaflow.sources.mapping_rates import mapping_table, refuse_failed_samples, study_library
from circaflow.sources.probes import collapse_probes, normalize, to_log2
from circaflow.sources.settings import SourceSettings
from circaflow.sources.transcriptome import genes_from_fasta, read_transcript_genes
from circaflow.study import Measurements


def measure(plan: Plan, inputs: Inputs, settings: SourceSettings) -> Measurements:
    """Return gene-level values, with a record of where they came from and what was done.

    Parameters
    ----------
    plan, inputs
        The selected samples and their files, from `plan_study` and `fetch_inputs`.
    """
    record: dict[str, Any] = {"accession": plan.accession, "platform": plan.platform}
    symbols: pd.Series | str = ""
    scale: str | None = settings.scale
    if inputs.cdf:
        values, scale = _raw_arrays(inputs.cel_files, inputs.cdf, inputs.cdf_names_genes), "log2"
        record |= {"values": "raw", "method": "RMA", "cdf": inputs.cdf.name}
    else:
        record |= {"values": "processed", "method": plan.route}
        processing: set[str] = set()
        if plan.route == "series_matrix":
            (matrix,) = inputs.matrices
            record["file"] = matrix.name
            values = read_series_values(matrix, list(plan.samples))
            described = read_series_metadata(matrix).samples
            processing.update(*(described[name]["data_processing"] for name in plan.samples))
        else:
            deposited = (
                read_sample_files(inputs.sample_files, plan, settings)
                if inputs.sample_files
                else read_matrices(inputs.matrices, plan, settings)
            )
            assert deposited.genes is not None
            values, symbols = deposited.values, deposited.genes["symbol"]
            scale, record = deposited.scale or None, record | deposited.record
        if next(iter(plan.samples.values())).assay == "array":
            values, logged = to_log2(values, scale, ". ".join(processing))
            values, normalized = normalize(values, settings.normalize)
            scale, record = "log2", record | logged | normalized

    platform = read_platform(inputs.platform_table) if inputs.platform_table else None
    may_be_genes = plan.route == "supplementary" and not settings.platform_table
    if platform is not None and may_be_genes and not values.index.isin(platform.index).any():
        note(f"No row of {record['file']} is a probe of {plan.platform}; they are taken as genes.")
        platform = None
    if platform is not None:
        values, genes, dropped = collapse_probes(values, platform)
        record |= dropped
    else:
        genes = pd.DataFrame({"symbol": symbols}, index=values.index)
    if inputs.gene_info and not genes["symbol"].any():
        known = read_gene_info(inputs.gene_info)["symbol"]
        genes["symbol"] = genes.index.map(strip_version).map(known).fillna("")
    return Measurements(values, str(scale), genes, record=record)


def measure_salmon(
    plan: Plan,
    folders: Mapping[str, str],
    files: Mapping[str, Any],
    settings: SourceSettings,
    preset: str = "calibrated",
) -> Measurements:
    """Return genes' TPM and counts, unless a sample failed.

    `files` names the table of mapping `rates`, and `transcript_genes` or a `transcriptome`.
    """
    rates = mapping_table(folders, settings.min_mapping_rate)
    refuse_failed_samples(rates, files["rates"])
    reference = files.get("transcript_genes") or files["transcriptome"]
    read = read_transcript_genes if "transcript_genes" in files else genes_from_fasta
    library = study_library(rates, settings.library)
    scales_counts = PRESETS[preset].safeguards
    measured = import_salmon(folders, read(reference), library == THREE_PRIME, scales_counts)
    measured.record.update(
        library=library,
        accession=plan.accession,
        transcriptome=str(reference),
        salmon_version=", ".join(sorted(set(rates["salmon_version"]) - {""})),
        mapping_rates=rates.set_index("sample")["mapping_rate"].dropna().round(4).to_dict(),
    )
    return measured


def _raw_arrays(cel_files: Mapping[str, Path], cdf: Path, names_genes: bool) -> pd.DataFrame:
    values = rma(cel_files, read_cdf(cdf)).rename_axis("gene")
    if names_genes:
        # Control probe sets help to normalise, but are no genes.
        values = values[~values.index.str.startswith("AFFX")]
        values.index = values.index.str.removesuffix("_at")
    return values
