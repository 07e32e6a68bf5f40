"""The average of a function over a distribution: a sum for counts, and otherwise an integral.

The integral runs over the log odds of the distribution function. That is free of the variable's
units and of any pole in its density, and it turns a power-law tail into a geometric series.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import scipy

from ..errors import ConvergenceError
from . import quadrature, tails
from .protocol import RawDistribution, log_odds_at
from .scale import Scale

Function = Callable[[np.ndarray], np.ndarray]

# The edges of the panels, as log odds on one side of the median. The close ones can find a narrow
# feature anywhere; the wide ones serve when the caller says where to look.
_TAIL = np.r_[8:24:2, 24:40:4, 40:240:20]
_CLOSE, _WIDE = np.r_[0:3:0.0625, 3:8:0.25, _TAIL], np.r_[0:8, _TAIL]
_AROUND_A_KINK = np.r_[-np.logspace(-1, -7, 4), 0, np.logspace(-7, -1, 4)]
_SIDESTEP = 1e-9  # in log odds, to tell a lone infinite value from a stretch of them
_SHORT_RANGE = 100_000  # counts that are quicker to add up in full than to thin out
_COSTLY_RANGE = 500  # unless each is a sum over a posterior: then those beyond any reach are cut
_EVERY_COUNT, _PER_FOLD = 16_384, 4096  # all counts this near the median, then so many an e-fold
# The share of the total in a last panel that needs no remainder: for a formula, and for a table.
_NOTHING_LEFT, _LITTLE_LEFT, _TABLE_REACH = 1e-9, 1e-5, 50
_LOST_TO_ROUNDING = 1e-6  # the share of the total that may lie too near a bound for floats


class Estimate(NamedTuple):
    """An average, with what is needed to judge it."""

    value: float  # NaN if there are signs of a pole
    size: float  # the average of the absolute value
    reach: Any  # a place of mass m gets about m × exp(reach) draws or nodes
    error: float = 0.0  # the standard error, or inf if the tails were cut too short to tell
    remainder: float = 0.0  # the size of the part that was extrapolated


def terms(function: Function, x: np.ndarray, weights: Any = 1.0) -> np.ndarray:
    """The function's values times their weights, none of them NaN."""
    result = np.where(weights > 0, function(x) * weights, 0)
    if (lost := np.isnan(result)).any():
        where = x.flat[np.argmax(lost * weights)]
        raise ValueError(f"The function is NaN at {where:.6g}, which is a possible value.")
    return result


class Integrator:
    """Averages over one distribution, to a relative `tolerance`. It keeps the points they share."""

    def __init__(self, distribution: RawDistribution, tolerance: float) -> None:
        self._of, self._tolerance = distribution, tolerance

    def estimate(self, function: Function, kink: float | None) -> Estimate:
        """E[function(X)]. `kink` is a point near which to look closely."""
        return self._sum(function) if self._of.discrete else self._integral(function, kink)

    def quantiles(self, shares: np.ndarray) -> np.ndarray:
        """Rough quantiles, which for counts are quicker from the sum's own terms."""
        if not self._of.discrete:
            return self._of.raw_quantile(shares, False)
        values, masses = self._counts
        return values[np.searchsorted(np.cumsum(masses)[:-1], shares)]

    def infinite_far_out(self, function: Function) -> float:
        """±inf if a function that overflows far out grows faster than the tail falls; else 0."""
        if np.isfinite(self._of.support).all():
            return 0.0
        x, rays = self._rays
        values = function(x)
        if not np.isinf(values).any():
            return 0.0
        endless = tails.divergent(values, rays)
        return float(np.copysign(np.inf, values[endless, -1]).sum())

    @cached_property
    def _rays(self) -> tuple[np.ndarray, tails.Rays]:
        """Values ever further out on each side of the median, and the mass about each."""
        scale = Scale() if self._of.discrete else Scale(*self._of.support)
        low, centre, high = scale.position(self._of.raw_at(np.array([-1.7, 0, 1.7])))
        sd = (high - low) / 2 or 1.0  # log odds of ±1.7 are about one sd out
        farthest = tails.LOG_SCALE_LENGTH / sd if any(scale.bounds) else tails.LINEAR_LENGTH
        distances = tails.distances(np.array([farthest, farthest]))
        x, log_stretch = scale.value(centre + sd * distances * [[-1], [1]])
        x = np.round(x) if self._of.discrete else x
        log_masses = self._of.raw_log_density(x) + log_stretch + np.log(sd * distances)
        return x, tails.Rays(distances, log_masses)

    def _sum(self, function: Function) -> Estimate:
        parts = terms(function, *self._counts)
        ends = []
        if not np.isfinite(self._of.support[1]):
            last = parts[-3 * min(_PER_FOLD, parts.size // 6) :].reshape(3, -1)
            ends.append((last.sum(axis=1), np.abs(last).sum(axis=1)))
        return self._with_remainders(parts.sum(), np.abs(parts).sum(), ends)

    def _integral(self, function: Function, kink: float | None) -> Estimate:
        def integrand(t: np.ndarray, x: np.ndarray | None = None) -> np.ndarray:
            weights = scipy.special.expit(t) * scipy.special.expit(-t)
            values = terms(function, self._inside(t) if x is None else x, weights)
            if (infinite := np.isinf(values)).any():
                # One point has no mass: log |x| has a mean. The panels around it will find a pole.
                lone = np.isfinite(function(self._inside(t[infinite] + _SIDESTEP)))
                values[infinite] = np.where(lone, 0, values[infinite])
            return values

        points, x = self._close_panels if kink is None else self._wide_panels
        values = integrand(points, x)
        sums, sizes = (quadrature.panel_sums(points, v) for v in (values, np.abs(values)))
        self._check_rounding(function, sizes.sum())
        t = np.nan if kink is None else float(log_odds_at(self._of, np.float64(kink)))
        for row in np.flatnonzero((points[:, 0] <= t) & (t < points[:, -1])):
            low, high = points[row, [0, -1]]
            edges = np.unique(np.r_[low, (t + _AROUND_A_KINK).clip(low, high), high])
            finer = quadrature.nodes(edges)
            points = np.vstack([points[:row], finer, points[row + 1 :]])
            values = np.vstack([values[:row], integrand(finer), values[row + 1 :]])
        # Far from zero, floats are too coarse for the usual tolerance.
        centre = x[len(x) // 2]
        grain = np.spacing(abs(centre[0])) / (np.ptp(centre) or np.inf)
        total = quadrature.integrate(integrand, points, values, max(self._tolerance, grain / 10))
        ends = [(sums[2::-1], sizes[2::-1]), (sums[-3:], sizes[-3:])]
        return self._with_remainders(total, sizes.sum(), ends)

    def _with_remainders(self, total: float, size: float, ends: list[Any]) -> Estimate:
        """Add what lies beyond each end, given the sums and sizes of its last three panels."""
        # At the end of a table a small panel says little, as the function may be crossing zero.
        nothing = size * (_NOTHING_LEFT if self._of.reach > _TABLE_REACH else _LITTLE_LEFT)
        beyond = [quadrature.remainder(sums, sizes) for sums, sizes in ends if sizes[2] > nothing]
        value, remainder = float(total + sum(beyond)), float(np.abs(beyond).sum())
        return Estimate(value, size, self._of.reach, remainder=remainder)

    def _check_rounding(self, function: Function, size: float) -> None:
        """Refuse if the function still changes where floats cannot tell x from its bound."""
        for mass, x in self._beside_bounds:
            if mass * np.ptp(function(x)) > _LOST_TO_ROUNDING * size:
                raise ConvergenceError(
                    "Too much of this distribution lies closer to its boundary than a float can "
                    "tell, for this function to be averaged. Use a less extreme prior."
                )

    @cached_property
    def _beside_bounds(self) -> list[tuple[float, np.ndarray]]:
        """For each bound with mass inside its rounding error: that mass, and two points near it."""
        found = []
        for bound, upper in zip(self._of.support, (False, True), strict=True):
            x = bound + (-1 if upper else 1) * np.spacing(abs(bound)) * np.array([1, 1000])
            if np.isfinite(bound):
                mass = float(self._of.raw_tail(x[0], upper))
                found += [(mass, x)] if mass > _LOST_TO_ROUNDING else []
        return found

    def _inside(self, log_odds: np.ndarray) -> np.ndarray:
        """Quantiles, kept off the bounds."""
        low, high = self._of.support
        inner = np.nextafter(low, np.inf), np.nextafter(high, -np.inf)
        return self._of.raw_at(log_odds).clip(*inner)

    @cached_property
    def _close_panels(self) -> tuple[np.ndarray, np.ndarray]:
        return self._panels(_CLOSE)

    @cached_property
    def _wide_panels(self) -> tuple[np.ndarray, np.ndarray]:
        return self._panels(_WIDE)

    def _panels(self, half: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Points as log odds, and their quantiles, as far out as floats can follow."""
        half = half[half <= self._of.reach]
        edges = np.r_[-half[:0:-1], half]
        x = self._of.raw_at(edges)
        clear = np.abs(x) < 1e150  # so that a square is still a float
        for bound in filter(np.isfinite, self._of.support):
            clear &= (np.abs(x - bound) > 1e-10 * abs(bound) + 1e-150) | (np.abs(edges) <= 12)
        edges = edges[clear]
        if edges.size < 8:
            raise ConvergenceError("Most of this distribution lies beyond the range of a float.")
        # Each end panel is cut in three, from which the remainder is extrapolated.
        first, last = np.linspace(edges[0], edges[1], 4), np.linspace(edges[-2], edges[-1], 4)
        points = quadrature.nodes(np.r_[first, edges[2:-2], last])
        return points, self._inside(points)

    @cached_property
    def _counts(self) -> tuple[np.ndarray, np.ndarray]:
        """Counts and their weights: each count near the median, and ever fewer far from it."""
        counts, (low, high) = self._of, self._of.support
        if counts.listed is not None or high - low <= _SHORT_RANGE:
            if counts.reach < _TABLE_REACH and high - low > _COSTLY_RANGE:
                low, high = counts.raw_at(np.array([-_TABLE_REACH, _TABLE_REACH], float))
            values = np.arange(low, high + 1.0) if counts.listed is None else counts.listed
            return values, np.exp(counts.raw_log_density(values))
        median, steps, ends = counts.raw_quantile(0.5, False), 2.0 ** np.arange(3, 60), []
        for side in (-1, 1):
            alive = counts.raw_log_density(median + side * steps) > -counts.reach
            ends.append(median + side * steps[min(int(alive.sum()), steps.size - 1)])
        low, high = max(low, ends[0]), min(high, ends[1])
        folds = np.arange(_PER_FOLD * np.log(1 + (high - low) / _EVERY_COUNT) + 1) / _PER_FOLD
        far = np.round(_EVERY_COUNT * np.exp(folds))
        values = median + np.r_[-far[::-1], 1 - _EVERY_COUNT : _EVERY_COUNT, far]
        values = np.unique(np.r_[low, values[(values > low) & (values <= high)]])
        spacing = np.gradient(values) if values.size > 1 else 1
        return values, np.exp(counts.raw_log_density(values)) * spacing
