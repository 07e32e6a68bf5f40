"""The quantiles of many smooth quantities at once, from a series for each one's density.

Standardise a quantity to u, and let cos θ = u / √(u² + c²). The density of θ is a cosine series
whose coefficients are the averages of cos kθ (Boyd 1987, J. Comput. Phys. 69). Those are smooth
functions of the parameters, which a mesh sums very well without being refined. The coefficients die
away only if the density is smooth and the mesh resolves it, so the last ones measure the error.
Steps and ripples that are too fine for the series would leave no trace there, so the quantity is
first followed along some chords of the posterior, where it must be close to a polynomial.
"""

import itertools

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander
from scipy.optimize import elementwise

from ..._numerics.scale import Scale
from ...errors import ConvergenceError
from ...functions import Batch, OfBatch, batch_size, rows_of
from ..columns import blocks
from ..joint import Joint, without_lightest

_STRETCH = 3.5  # c, in standard deviations, at which a normal's series is about the shortest
_ROUNDS = (1, 32), (2, 72), (4, 160)  # how many times finer the mesh is, and the terms it bears
_TOLERANCE = 3e-4  # in standard deviations
_SCALES = Scale(), Scale(0.0), Scale(0.0, 1.0)  # a rate or a chance is smoother as a log or logit
_CHORD_POINTS, _CHORD_DEGREE = 40, 7  # such a polynomial cannot follow a ripple that a series hides
_CROSSING_CHORDS = 4  # between typical points, beside the two along each parameter
_CHORD_REACH = 0.1  # a chord ends where this share of the furthest quantile's tail lies beyond


def quantiles(joint: Joint, table: OfBatch, p: np.ndarray) -> np.ndarray:
    """Those of a table's columns, as p × column, with NaN where no series settles."""
    seen = table(joint.typical)
    x = np.full((p.size, seen.shape[1]), np.nan)
    roughness = _roughness(table, _chords(joint, _CHORD_REACH * np.min([p, 1 - p])))
    if (constant := np.ptp(seen, axis=0) == 0).any():  # as b * x is where x = 0
        nodes, shares = joint.weighted()
        for rows in blocks(shares.size, seen.shape[1]):
            constant &= (table(rows_of(nodes, rows)) == seen[0]).all(axis=0)
        x[:, constant] = seen[0, constant]
    for (factor, terms), (scale, rough) in itertools.product(_ROUNDS, roughness):
        u = scale.position(seen)
        centre, unit = u.mean(axis=0), _STRETCH * u.std(axis=0)
        left = np.flatnonzero(np.isnan(x).any(axis=0) & (_STRETCH * rough < _TOLERANCE * unit))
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


def _chords(joint: Joint, tail: float) -> list[Batch]:
    """Points along lines from the peak to each parameter's two tails, and between typical rows."""
    nodes, shares = joint.weighted()
    pairs = []
    for x in np.hstack([*nodes.values()]).T:
        low, high = np.quantile(x, [tail, 1 - tail], weights=shares, method="inverted_cdf")
        for beyond in x <= low, x >= high:
            pairs.append(rows_of(nodes, np.array([shares.argmax(), (shares * beyond).argmax()])))
    rows = np.random.default_rng(0).choice(batch_size(joint.typical), (_CROSSING_CHORDS, 2))
    pairs += [rows_of(joint.typical, two) for two in rows]

    # A whole number stays as it is, and a positive one moves on the log scale.
    moves = {name: (x % 1 != 0).any(axis=0) for name, x in nodes.items()}
    positive = {name: (x > 0).all(axis=0) for name, x in nodes.items()}

    def between(name: str, ends: np.ndarray) -> np.ndarray:
        start, end = ends
        along = moves[name] * (1 + chebpts1(_CHORD_POINTS)[:, None]) / 2
        straight = start + along * (end - start)
        return np.where(positive[name], start * (end / start) ** along, straight)

    return [{name: between(name, ends) for name, ends in pair.items()} for pair in pairs]


def _roughness(table: OfBatch, chords: list[Batch]) -> list[tuple[Scale, np.ndarray]]:
    """On each scale, how far each column ever is from a polynomial along a chord."""
    powers = chebvander(chebpts1(_CHORD_POINTS), _CHORD_DEGREE)
    residuals = np.eye(_CHORD_POINTS) - powers @ np.linalg.pinv(powers)
    gaps = [
        [np.abs(residuals @ scale.position(values)).max(axis=0) for scale in _SCALES]
        for values in map(table, chords)
    ]
    return list(zip(_SCALES, np.max(gaps, axis=0), strict=True))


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
