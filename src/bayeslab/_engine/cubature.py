"""The quantiles of many predictives at once, from a few hundred values of the parameters.

A likelihood's tail is most often close to a polynomial in the parameters. So it is fitted at a few
points, and the fit is averaged over the whole posterior, as with control variates. The points are
chosen by their leverage (Cohen and Migliorati 2017, SMAI J. Comput. Math. 3). What the fit leaves
over gives each row's standard error.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from ..families.base import Family
from ..functions import Batch, rows_of
from .columns import Columns, blocks
from .joint import Joint, without_lightest
from .mixture import components

_SIZES = 220, 660  # points; the second is for the rows that the first leaves in doubt
_POINTS_A_TERM = 2.5  # so that the fit is stable, and leaves residuals to judge it by
_VALUES_A_TERM = 10  # the same, of all the posterior's values, many of which are light
_HIGHEST_DEGREE = 12  # past which rounding spoils the powers
_MOST_NUMBERS = 3_000_000  # in the table of polynomials
_PLAIN_SHARE = 0.5  # of points chosen by their mass alone, beside 1 by leverage, to cover the bulk
_SQUASH = 6  # standard deviations, beyond which a parameter is drawn in to keep its powers bounded
_MOST_STEPS, _CLOSE = 12, 1e-5  # of the search for a quantile, which ends this close in score
_SCORES = -7.5, 7.5  # the normal scores between which a probability keeps some digits
_CLEAR_MISS = 5  # standard errors, by which a step of the search is surely on one side of p


class _Rule(NamedTuple):
    """`values @ weights` is an average, and the length of `values @ misfit` its standard error."""

    batch: Batch
    weights: np.ndarray
    misfit: np.ndarray


def quantiles(joint: Joint, parameters: Columns, example: Family, p: np.ndarray) -> np.ndarray:
    """The quantiles as p × row, with NaN where the error is more than the solver allows."""
    x = np.full((p.size, parameters.width), np.nan)
    if example.listed is not None or not joint.leeway(0.5, np.ones(1)):
        return x
    nodes = without_lightest(*joint.weighted(), p)
    for size in _SIZES:
        left = np.flatnonzero(np.isnan(x).any(axis=0))
        if not left.size or (rule := _rule(*nodes, size)) is None:
            break
        family = example.with_parameters(parameters.some(rule.batch, left))
        for rows, (k, share) in itertools.product(blocks(left.size, size), enumerate(p)):
            x[k, left[rows]] = _solve(joint, rule, components(family, rows), share)
    return x


def _rule(batch: Batch, shares: np.ndarray, size: int) -> _Rule | None:
    """A rule of about this many points, unless that is too few for so many parameters."""
    points = np.hstack([*batch.values()])
    d, degree = points.shape[1], 0
    most_terms = min(
        size / _POINTS_A_TERM, shares.size / _VALUES_A_TERM, _MOST_NUMBERS / shares.size
    )
    while degree < _HIGHEST_DEGREE and math.comb(d + degree + 1, d) <= most_terms:
        degree += 1
    points = np.where((points > 0).all(axis=0), np.log(points), points)
    if degree < 2 or not np.isfinite(points**4).all():
        return None
    # 1. Make polynomials that are orthonormal under the posterior.
    u = _orthonormal(points - shares @ points, shares)
    u = (u / np.hypot(u, _SQUASH)).T
    powers: dict[tuple[int, ...], np.ndarray] = {(): np.ones(shares.size)}
    for count in range(1, degree + 1):
        for term in itertools.combinations_with_replacement(range(len(u)), count):
            powers[term] = powers[term[:-1]] * u[term[-1]]
    basis = _orthonormal(np.array([powers.pop(term) for term in list(powers)]).T, shares)
    # 2. Choose the points, by systematic resampling in a random order.
    chances = shares * ((basis**2).mean(axis=1) + _PLAIN_SHARE)
    order = np.random.default_rng(0).permutation(shares.size)
    wanted = (np.arange(size) + 0.5) / size * chances.sum()
    drawn = order[np.searchsorted(np.cumsum(chances[order]), wanted)]
    chosen, counts = np.unique(drawn, return_counts=True)
    # 3. Fit by weighted least squares. Each point's residual is that from a fit without it.
    weighted = basis[chosen].T * (counts * shares[chosen] / chances[chosen])
    fit = np.linalg.pinv(weighted @ basis[chosen], hermitian=True) @ weighted
    weights, residuals = shares @ basis @ fit, np.eye(chosen.size) - basis[chosen] @ fit
    return _Rule(rows_of(batch, chosen), weights, residuals.T * weights / residuals.diagonal())


def _orthonormal(columns: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Combinations of the columns that are uncorrelated, and have a mean square of one."""
    scaled = columns * np.sqrt(shares)[:, None]
    products = scaled.T @ scaled
    lengths = np.sqrt(products.diagonal()) + 1e-150
    sizes, directions = np.linalg.eigh(products / lengths / lengths[:, None])
    kept = sizes > 1e-13  # the rest is rounding
    return columns @ (directions[:, kept] / np.sqrt(sizes[kept]) / lengths[:, None])


def _solve(joint: Joint, rule: _Rule, family: Family, p: float) -> np.ndarray:
    """One quantile for each row of a family whose parameters are row × point.

    The predictive's normal score is nearly a straight line in that of one of its components, so
    the secant method is used on those. A count is found when it and the one before straddle p.
    """
    central = components(family, np.s_[:, np.argmax(rule.weights)])
    found, rows = np.full(central.width, np.nan), np.arange(central.width)
    z = np.full(rows.size, ndtri(p))
    low, high = np.full(rows.size, -np.inf), np.full(rows.size, np.inf)
    before = np.full((2, rows.size), np.nan)
    for _ in range(_MOST_STEPS):
        # 1. Try the component's quantile at z, for each row that is still being solved.
        guide = components(central, rows)
        x = guide.raw_quantile(ndtr(z.clip(*_SCORES)), upper=False)
        x = x.clip(low + family.discrete, high - family.discrete)
        tails = components(family, rows).raw_tail(x[:, None], upper=False)
        below, error = tails @ rule.weights, np.linalg.norm(tails @ rule.misfit, axis=1)
        spread = np.sqrt((tails - below[:, None]) ** 2 @ np.abs(rule.weights))
        sound = error <= np.maximum(joint.leeway(p, spread), np.abs(below - p) / _CLEAR_MISS)
        # 2. Keep the rows that have arrived, give up those in doubt, and step on with the rest.
        low, high = np.where(below < p, x, low), np.where(below < p, high, x)
        scores = ndtri(np.clip([guide.raw_tail(x, upper=False), below], *ndtr(_SCORES)))
        done = high - low == 1 if family.discrete else np.abs(scores[1] - ndtri(p)) < _CLOSE
        found[rows[done & sound]] = (high if family.discrete else x)[done & sound]
        slope = np.divide(*(scores - before))
        z = scores[0] + (ndtri(p) - scores[1]) * np.where((slope > 0) & (slope < np.inf), slope, 1)
        rows, z, low, high, before = (a[..., sound & ~done] for a in (rows, z, low, high, scores))
        if not rows.size:
            break
    return found
