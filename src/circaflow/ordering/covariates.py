"""Covariates of an ordering, coded so that new samples can be coded in the same way."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from circaflow.errors import InputError, listing
from circaflow.notes import note
from circaflow.ordering.circle import Array
from circaflow.stats.linear_model import column_space
from circaflow.study.variables import is_continuous, read_variable

MOST_GROUPS = 500

# A measure has a `mean` and `sd`. Groups have `shares`, the fraction of samples at each level.
Coding = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Design:
    """An intercept and centred columns, and for each column its covariate's number (from 1)."""

    matrix: Array
    terms: np.ndarray

    def basis(self, weight: Array | float = 1.0) -> Array:
        """Orthonormal columns that span the design, with rows scaled by `weight`."""
        return column_space((self.matrix.T * weight).T)

    def remove_from(self, values: Array) -> Array:
        """Return the residuals of samples by genes."""
        basis = self.basis()
        return values - basis @ (basis.T @ values)


def has_few_groups(groups: pd.Series) -> bool:
    """Whether the groups' effects can be told from the samples' phases, and quickly."""
    return groups.nunique() <= min(len(groups) / 2, MOST_GROUPS)


def learn_coding(
    samples: pd.DataFrame,
    names: Iterable[str],
    continuous: Collection[str] = (),
    categorical: Collection[str] = (),
) -> Coding:
    coding: Coding = {}
    for name in names:
        variable = read_variable(samples, name, "covariates", continuous, categorical)
        if is_continuous(variable):
            coding[name] = {"mean": float(variable.mean()), "sd": float(variable.std() or 1)}
            continue
        shares = variable.value_counts(normalize=True).sort_index()
        if not has_few_groups(variable):
            raise InputError(
                f"The covariate {name!r} has {len(shares)} groups among {len(variable)} samples. "
                f"An ordering allows one for every two samples, up to {MOST_GROUPS}. Leave it out."
            )
        coding[name] = {"shares": shares.to_dict()}
    return coding


def encode(coding: Coding, samples: pd.DataFrame) -> Design:
    """Build the design. A group that the coding has not seen is taken to be average."""
    parts = [np.ones((len(samples), 1))]
    for name, code in coding.items():
        if "shares" not in code:
            measure = read_variable(samples, name, "covariates", continuous=[name]).to_numpy()
            parts.append((measure[:, None] - code["mean"]) / code["sd"])
            continue
        groups = read_variable(samples, name, "covariates", categorical=[name])
        shares = pd.Series(code["shares"])
        position = shares.index.get_indexer(pd.Index(groups))[:, None]
        if new := sorted(set(groups) - set(shares.index)):
            note(f"The model has not seen the {name} {listing(new)}, and corrects nothing for it.")
        parts.append(((position == np.arange(len(shares))) - shares.to_numpy()) * (position >= 0))
    terms = np.repeat(np.arange(len(parts)), [part.shape[1] for part in parts])
    return Design(np.hstack(parts), terms)
