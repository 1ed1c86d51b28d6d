"""An ordering's covariates, as the columns that its fit allows for."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from circaflow.errors import InputError, listing
from circaflow.notes import note
from circaflow.ordering.circle import Array
from circaflow.stats.linear_model import column_space
from circaflow.study.covariates import Code, coded_columns, learn_code
from circaflow.study.settings import ModelSettings
from circaflow.study.variables import is_continuous, read_variable

MOST_GROUPS = 500

Coding = dict[str, Code]


@dataclass(frozen=True)
class Terms:
    """An intercept and centred columns, and for each column its covariate's number (from 1)."""

    matrix: Array
    terms: np.ndarray

    def basis(self, weight: Array | float = 1.0) -> Array:
        """Orthonormal columns that span the design, with rows scaled by `weight`."""
        return column_space((self.matrix.T * weight).T)

    def of_samples(self, rows: np.ndarray) -> "Terms":
        return Terms(self.matrix[rows], self.terms)

    def remove_from(self, values: Array) -> Array:
        """Return the residuals of samples by genes."""
        basis = self.basis()
        return values - basis @ (basis.T @ values)


def has_few_groups(groups: pd.Series) -> bool:
    """Whether the groups' effects can be told from the samples' phases, and quickly."""
    return groups.nunique() <= min(len(groups) / 2, MOST_GROUPS)


def covariate_keywords(samples: pd.DataFrame, settings: ModelSettings) -> dict[str, Any]:
    """The arguments that make `order` allow for everything that shifts a gene's level."""
    names = [*settings.covariates, *settings.rhythm_covariates, *settings.condition]
    categorical = list(settings.categorical)
    if settings.subject:
        categorical.append(settings.subject)
        if has_few_groups(read_variable(samples, settings.subject, "subject", (), categorical)):
            names.append(settings.subject)
    return {
        "covariates": list(dict.fromkeys(names)),
        "continuous": settings.continuous,
        "categorical": categorical,
    }


def learn_coding(
    samples: pd.DataFrame,
    names: Iterable[str],
    continuous: Collection[str] = (),
    categorical: Collection[str] = (),
) -> Coding:
    coding: Coding = {}
    for name in names:
        variable = read_variable(samples, name, "covariates", continuous, categorical)
        if not is_continuous(variable) and not has_few_groups(variable):
            raise InputError(
                f"The covariate {name!r} has {variable.nunique()} groups among {len(variable)} "
                f"samples. An ordering allows one for every two samples, up to {MOST_GROUPS}. "
                "Leave it out."
            )
        coding[name] = learn_code(variable)
    return coding


def encode(coding: Coding, samples: pd.DataFrame) -> Terms:
    """Code these samples as the cohort's were."""
    parts = [np.ones((len(samples), 1))]
    for name, code in coding.items():
        kind = "categorical" if "shares" in code else "continuous"
        variable = read_variable(samples, name, "covariates", **{kind: [name]})
        if "shares" in code and (new := sorted(set(variable) - set(code["shares"]))):
            note(f"The model has not seen the {name} {listing(new)}, and corrects nothing for it.")
        parts.append(coded_columns(variable, code))
    terms = np.repeat(np.arange(len(parts)), [part.shape[1] for part in parts])
    return Terms(np.hstack(parts), terms)
