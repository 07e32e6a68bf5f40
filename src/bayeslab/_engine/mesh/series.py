"""The quantiles of many smooth quantities at once, from a series for each one's density.

Standardise a quantity to u, and let cos θ = u / √(u² + c²). The density of θ is a cosine series
whose coefficients are the averages of cos kθ (Boyd 1987, J. Comput. Phys. 69). Those are smooth
functions of the parameters, which a mesh sums very well without being refined. The coefficients die
away only if the density is smooth and the mesh resolves it, so the last ones measure the error.
"""

import itertools

import numpy as np
from scipy.optimize import elementwise

from ..._numerics.scale import Scale
from ...errors import ConvergenceError
from ...functions import Batch, OfBatch, rows_of
from ..columns import blocks
from ..joint import Joint, without_lightest

_STRETCH = 3.5  # c, in standard deviations, at which a normal's series is about the shortest
_ROUNDS = (1, 32), (2, 72), (4, 160)  # how many times finer the mesh is, and the terms it bears
_TOLERANCE = 3e-4  # in standard deviations
_SCALES = Scale(), Scale(0.0), Scale(0.0, 1.0)  # a rate or a chance is smoother as a log or logit
_NUDGE = 1e-4  # of the way to another point: so small that it seldom crosses a step


def quantiles(joint: Joint, table: OfBatch, p: np.ndarray) -> np.ndarray:
    """Those of a table's columns, as p × column, with NaN where no series settles."""
    seen = table(joint.typical)
    x = np.full((p.size, seen.shape[1]), np.nan)
    # Small steps, as from rounding, would be smoothed over. So they are looked for first.
    in_steps = np.mean(table(_nudged(joint.typical)) == seen, axis=0) > 0.5
    if (constant := np.ptp(seen, axis=0) == 0).any():  # as b * x is where x = 0
        nodes, shares = joint.weighted()
        for rows in blocks(shares.size, seen.shape[1]):
            constant &= (table(rows_of(nodes, rows)) == seen[0]).all(axis=0)
        x[:, constant] = seen[0, constant]
    for (factor, terms), scale in itertools.product(_ROUNDS, _SCALES):
        u = scale.position(seen)
        centre, unit = u.mean(axis=0), _STRETCH * u.std(axis=0)
        left = np.flatnonzero(np.isnan(x).any(axis=0) & (unit > 0) & ~in_steps)
        if not left.size:
            continue
        try:
            nodes, shares = without_lightest(*joint.refined(factor), p)
        except ConvergenceError:  # so fine a mesh would be too large
            break
        coefficients = np.zeros((terms, left.size))
        for rows in blocks(shares.size, seen.shape[1]):
            u = (scale.position(table(rows_of(nodes, rows))[:, left]) - centre[left]) / unit[left]
            coefficients += _cosine_sums(u, shares[rows], terms)
        u = np.array([_inverse(coefficients, share) for share in p])
        found = scale.value(centre[left] + unit[left] * u)[0]
        x[:, left] = np.where(np.isnan(found), x[:, left], found)
    return x


def _nudged(batch: Batch) -> Batch:
    """Each row moved a little towards another, but for whole numbers."""
    gaps = {name: (np.roll(x, len(x) // 3, axis=0) - x) * (x % 1 != 0) for name, x in batch.items()}
    return {name: batch[name] + _NUDGE * gap for name, gap in gaps.items()}


def _cosine_sums(u: np.ndarray, shares: np.ndarray, terms: int) -> np.ndarray:
    """Σ shares × cos kθ down each column, for k from 1, by Chebyshev's recurrence."""
    u, shares = u.clip(-1e9, 1e9).astype(np.float32), shares.astype(np.float32)  # twice as quick
    cosine = u / np.sqrt(1 + u * u)
    before, last, twice, sums = np.ones_like(cosine), cosine, 2 * cosine, []
    for _ in range(terms):
        sums.append(shares @ last)
        before, last = last, np.subtract(twice * last, before, out=before)
    return np.array(sums)


def _inverse(coefficients: np.ndarray, p: float) -> np.ndarray:
    """For each column, the u with this share below it, or NaN if that is in doubt."""
    k, columns = np.arange(1, len(coefficients) + 1)[:, None], np.arange(coefficients.shape[1])

    def miss(angle: np.ndarray, column: np.ndarray) -> np.ndarray:
        above = angle + 2 * (coefficients[:, column] / k * np.sin(k * angle)).sum(axis=0)
        return 1 - above / np.pi - p

    angle = elementwise.find_root(miss, (0, np.pi), args=(columns,), tolerances={"xatol": 1e-8}).x
    density = (1 + 2 * (coefficients * np.cos(k * angle)).sum(axis=0)) * np.sin(angle) ** 2
    error = 2 * np.abs(coefficients / k)[-len(k) // 4 :].sum(axis=0)  # both are π times too large
    return np.where(_STRETCH * error < _TOLERANCE * density, 1 / np.tan(angle), np.nan)
