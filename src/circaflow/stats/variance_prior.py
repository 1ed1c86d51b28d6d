"""The prior that genes' variances share: a scaled inverse chi-squared distribution."""

import numpy as np
from scipy import special

from circaflow.stats.smoothing import lowess, natural_spline_basis

# The shares of the smallest and largest variances that the robust prior pulls in.
_WINSOR_TAILS = np.array([0.05, 0.1])
_NEARLY_INFINITE_DF = 1e9


def fit_prior(
    variance: np.ndarray, df: np.ndarray, covariate: np.ndarray | None
) -> tuple[np.ndarray, float]:
    """Match the moments of log variances (Smyth 2004), about a trend in `covariate` (Law 2014).

    Returns each gene's prior variance, and the prior's degrees of freedom.
    """
    count = len(variance)
    if count == 1:
        return variance, 0.0
    variance = np.maximum(variance, 1e-5 * (np.median(variance) or 1))
    halves, which = np.unique(df / 2, return_inverse=True)
    unbiased = np.log(variance) - (special.digamma(halves) - np.log(halves))[which]
    centre, rank = np.full(count, unbiased.mean()), 1
    if covariate is not None and count >= 3:
        size = 2 + (count >= 6) + (count >= 30)
        knots = np.unique(np.quantile(covariate, np.linspace(0, 1, size)))
        if len(knots) > 1:
            basis = natural_spline_basis(covariate, knots)
            solution, _, rank, _ = np.linalg.lstsq(basis, unbiased)
            centre = basis @ solution
    excess = np.sum((unbiased - centre) ** 2) / (count - rank)
    excess -= special.polygamma(1, halves)[which].mean()
    if excess <= 0:
        return (np.exp(centre) if rank > 1 else np.full(count, variance.mean())), np.inf
    half_df = _inverse_trigamma(excess)
    return np.exp(centre + special.digamma(half_df) - np.log(half_df)), 2 * half_df


def _inverse_trigamma(target: float) -> float:
    """Newton's method on the reciprocal, which is nearly linear (Smyth 2004, appendix)."""
    root = 0.5 + 1 / target
    for _ in range(50):
        value = special.polygamma(1, root)
        step = value * (1 - value / target) / special.polygamma(2, root)
        root += step
        if abs(step) < 1e-10 * root:
            break
    return float(root)


def fit_robust_prior(
    variance: np.ndarray, df: np.ndarray, covariate: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray | float]:
    """Match winsorised moments, and trust the prior less for outlying genes (Phipson 2016)."""
    count = len(variance)
    variance = np.maximum(variance, 1e-12 * (np.median(variance) or 1))
    plain_scale, plain_df = fit_prior(variance, df, covariate)
    if count * _WINSOR_TAILS.max() < 1:
        return plain_scale, plain_df

    common_df = df.max()
    logs = np.log(plain_scale * _same_quantile(variance / plain_scale, df, common_df, plain_df))
    if covariate is None:
        trend = np.zeros(count)
    else:
        trend = np.interp(covariate, *lowess(covariate, logs, span=0.4))
    bounds = np.quantile(logs - trend, [_WINSOR_TAILS[0], 1 - _WINSOR_TAILS[1]])
    winsorised = np.clip(logs - trend, *bounds)
    spread = winsorised.var(ddof=1)

    if spread <= _winsorised_moments(common_df, np.inf)[1]:
        prior_df = np.inf
    elif np.isinf(plain_df):
        return plain_scale, plain_df
    else:
        # The spread falls as the prior's df grow; bisect on their reciprocal.
        low, high = 0.0, 1 / plain_df
        for _ in range(40):
            middle = (low + high) / 2
            too_narrow = _winsorised_moments(common_df, 1 / middle)[1] < spread
            low, high = (middle, high) if too_narrow else (low, middle)
        prior_df = 1 / high
    log_scale = trend + winsorised.mean() - _winsorised_moments(common_df, prior_df)[0]
    return np.exp(log_scale), _discount_outliers(np.exp(logs - log_scale), common_df, prior_df)


def f_tail(statistic: np.ndarray, df1: np.ndarray | float, df2: np.ndarray | float) -> np.ndarray:
    """The upper tail of the F distribution, whose second df may be infinite."""
    statistic = np.maximum(statistic, 0)
    df2 = np.minimum(df2, 1e12)
    if np.ndim(df1) == 0 and df1 in (2, 4):
        # The cosinor's usual tests have closed forms, at a tenth of the cost.
        odds = df1 * statistic / df2
        tail = np.exp(-df2 / 2 * np.log1p(odds))
        return tail if df1 == 2 else np.minimum(tail * (1 + df2 / 2 * odds / (1 + odds)), 1)
    return special.fdtrc(df1, df2, statistic)


def _same_quantile(ratio: np.ndarray, df: np.ndarray, common: float, prior: float) -> np.ndarray:
    """Move variance ratios on fewer degrees of freedom to their quantile on `common` ones."""
    fewer = df < common
    prior = min(prior, _NEARLY_INFINITE_DF)
    lower = special.fdtr(df[fewer], prior, ratio[fewer])
    upper = np.maximum(special.fdtrc(df[fewer], prior, ratio[fewer]), 1e-300)
    moved = ratio.copy()
    moved[fewer] = np.where(
        lower < upper,
        special.fdtri(common, prior, np.clip(lower, 1e-300, 0.5)),
        1 / special.fdtri(prior, common, np.minimum(upper, 0.5)),
    )
    return moved


_NODES, _NODE_WEIGHTS = np.polynomial.legendre.leggauss(40)


def _winsorised_moments(df1: float, df2: float) -> tuple[float, float]:
    """The mean and variance of winsorised log F, by quadrature over its quantiles."""
    low, high = _WINSOR_TAILS[0], 1 - _WINSOR_TAILS[1]
    levels = np.r_[low, high, low + (high - low) * (_NODES + 1) / 2]
    mass = np.r_[_WINSOR_TAILS, (high - low) * _NODE_WEIGHTS / 2]
    logs = np.log(special.fdtri(df1, min(df2, _NEARLY_INFINITE_DF), levels))
    mean = mass @ logs
    return mean, mass @ (logs - mean) ** 2


def _discount_outliers(ratio: np.ndarray, df: float, prior_df: float) -> np.ndarray:
    """Lower the prior's df by the chance that each gene's variance is an outlier."""
    count = len(ratio)
    descending = np.argsort(-ratio)
    tail = f_tail(ratio[descending], df, prior_df)
    typical = np.minimum(tail * count / (np.arange(count) + 0.5), 1)
    if np.isinf(prior_df):
        ordered = np.where(typical < 1, typical * count * df, np.inf)
    else:
        # Outliers get the df that would make the largest variance a median one.
        outlier_df = 0.0
        if 0 < tail[0] < 0.5:
            outlier_df = prior_df * np.log(0.5) / np.log(tail[0])
            outlier_df *= np.log(0.5) / np.log(f_tail(ratio.max(), df, outlier_df))
        ordered = typical * prior_df + (1 - typical) * outlier_df
        running_mean = np.cumsum(ordered) / np.arange(1, count + 1)
        ordered[: running_mean.argmin() + 1] = running_mean.min()
    discounted = np.empty(count)
    discounted[descending] = np.maximum.accumulate(ordered)
    return discounted
