"""What a timed study teaches an ordering. These files are made on request."""

import pandas as pd

from circaflow.analyses.declaration import step
from circaflow.annotation import derive_gene_names as join_gene_names
from circaflow.errors import InputError
from circaflow.ordering import derive_prior
from circaflow.ordering.atlas import cycling_catalogue, cycling_tissues
from circaflow.ordering.settings import OrderingSettings
from circaflow.results import Dataset, table
from circaflow.study.times import required_hours
from circaflow.study.variables import read_variable


def _tissues(data: Dataset) -> pd.Series:
    column = data.settings(OrderingSettings).ordering.tissue
    if column is None:
        return pd.Series("all", data.samples.index)
    return read_variable(data.samples, column, "ordering > tissue", (), [column])


@step(table("clock_prior", "gene"), settings=[OrderingSettings])
def derive_clock_prior(data: Dataset) -> pd.DataFrame:
    study, symbols = data.study, data.study.genes["symbol"]
    prior = derive_prior(study.expression, study.samples["time"], _tissues(data), symbols=symbols)
    return prior.round(5)


@step(table("cycling_genes", "gene", suffix=".tsv.gz"), settings=[OrderingSettings])
def derive_seed_lists(data: Dataset) -> pd.DataFrame:
    hours = pd.Series(required_hours(data.samples["time"]), data.samples.index)
    return cycling_catalogue(cycling_tissues(data.study.expression, hours, _tissues(data)))


def _annotation(data: Dataset) -> dict[str, str]:
    annotation = data.settings(OrderingSettings).ordering.annotation
    if not annotation:
        raise InputError("Gene names come from gene tables: set `ordering: {annotation: ...}`.")
    return dict(annotation)


@step(
    table("gene_names", suffix=".tsv.gz"),
    reads=lambda data: _annotation(data).values(),
    settings=[OrderingSettings],
)
def derive_gene_names(data: Dataset) -> pd.DataFrame:
    return join_gene_names(**_annotation(data))
