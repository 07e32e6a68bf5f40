"""A finite mixture of one family, which is the form that a numerical predictive takes."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from .._numerics.scale import Scale
from ..distribution import Distribution, Seed
from ..families.base import Family
from ..families.rules import exploring
from ..families.tally import Tally
from .table import Table

_NO_MASS = 1e-9  # the share of the weight that may have parameters which overflowed
_BLOCK = 2**16  # numbers worked on at once: few enough to stay in the cache
_STRIDE, _FURTHEST = 1.5, 400  # of the search for a quantile, in s; sinh(400) is 1e173
_WORTH_A_TABLE = 10  # quantiles; fewer are quicker to solve for one by one
_FEW_QUANTILES = 3  # the same, for counts
_CHEAP_COUNTS = 100  # whose probabilities cost about as much as the search for one quantile
_FIRST_KNOTS, _MOST_KNOTS, _NARROWEST_GAP = 33, 1500, 1e-7  # of the table's spline
_SPLINE_ERRORS = 1e-4, 1e-3  # in the log odds, and in the log density
_RIPPLE = 1e-6  # a piece of an HPD with this share of the mass is the spline's, beside a cliff
_TABLE_SIZE = 6000  # points, between which straight lines are as good as the spline


def components(family: Family, which: Any) -> Family:
    """Some of the distributions in a family with array parameters."""
    with exploring():
        return family.with_parameters({name: x[which] for name, x in family.parameters.items()})


class Mixture(Distribution):
    """One family with many parameter values, each of which is a component with a weight."""

    _tolerance = 1e-7

    def __init__(self, family: Family, weights: np.ndarray, reach: float) -> None:
        usable = np.all([np.isfinite(value) for value in family.parameters.values()], axis=0)
        if weights[~usable].sum() > _NO_MASS * weights.sum():
            raise ValueError("The likelihood is NaN or infinite for plausible parameter values.")
        self.family, self.weights = (
            components(family, usable),
            weights[usable] / weights[usable].sum(),
        )
        self.discrete, self.reach = family.discrete, reach

    @cached_property
    def support(self) -> tuple[Any, Any]:
        low, high = self.family.support
        return float(np.min(low)), float(np.max(high))

    @cached_property
    def _compact(self) -> Family:
        """With one number for a parameter that the components share, which saves much work."""
        given = self.family.parameters
        shared = {name: x[0] for name, x in given.items() if (x == x[0]).all()}
        if len(shared) == len(given):  # something must keep an entry for each component
            return self.family
        with exploring():
            return self.family.with_parameters(given | shared)

    def _mix(self, function: Callable[[np.ndarray], np.ndarray], x: np.ndarray) -> np.ndarray:
        weights, column = self.weights, np.reshape(x, (-1, 1))
        result, step = np.empty(len(column)), max(1, _BLOCK // weights.size)
        with np.errstate(all="ignore"):
            for i in range(0, len(column), step):  # NaN comes from a parameter on its boundary
                result[i : i + step] = np.fmax(function(column[i : i + step]), 0) @ weights
        return result.reshape(np.shape(x))

    def raw_log_density(self, x: np.ndarray) -> np.ndarray:
        return np.log(self._mix(lambda x: np.exp(self._compact.raw_log_density(x)), x))

    def raw_tail(self, x: np.ndarray, upper: bool) -> np.ndarray:
        if self.discrete and np.ptp(self.support) < _CHEAP_COUNTS:
            return self._tally.raw_tail(x, upper)
        return self._mix(lambda x: self._compact.raw_tail(x, upper), x)

    @cached_property
    def _tally(self) -> Tally:
        values = np.arange(self.support[0], self.support[1] + 1)
        return Tally(values, self.density(values))

    @cached_property
    def _frame(self) -> tuple[Scale, float, float]:
        """An unconstrained scale, and the centre and width on it of the heaviest component."""
        scale, heaviest = Scale(*self.support), components(self.family, np.argmax(self.weights))
        with exploring():
            low, high = scale.position(heaviest.raw_quantile(np.array([0.25, 0.75]), upper=False))
        return (scale, (low + high) / 2, high - low) if 0 < high - low < np.inf else (scale, 0, 1)

    def _place(self, s: Any) -> np.ndarray:
        """A position on that scale. Even steps in s are even near the centre, and then grow."""
        return self._frame[1] + self._frame[2] * np.sinh(s)

    def _solve(self, log_odds: float) -> float:
        """The s whose place is the quantile at these log odds."""

        def miss(s: float) -> float:
            tail = self.raw_tail(self._frame[0].value(self._place(s))[0], upper=log_odds > 0)
            gap = np.log(np.maximum(tail, 1e-300)) + np.logaddexp(0, abs(log_odds))
            return float(-gap if log_odds > 0 else gap)

        near, step = 0.0, -np.copysign(_STRIDE, miss(0))
        with np.errstate(all="ignore"):
            while miss(near + step) * step < 0:
                near, step = near + step, step * _STRIDE
                if abs(near) > _FURTHEST:
                    return near
            return scipy.optimize.brentq(miss, near, near + step, xtol=1e-9)

    def raw_quantile(self, p: np.ndarray, upper: bool) -> np.ndarray:
        if self.discrete:
            return self._count_at(p, upper)
        log_odds = (np.log(p) - np.log1p(-p)) * (-1 if upper else 1)
        if np.size(p) > _WORTH_A_TABLE:
            return self.raw_at(log_odds)
        s = np.reshape([self._solve(t) for t in np.ravel(log_odds)], np.shape(p))
        return self._frame[0].value(self._place(s))[0]

    def _count_at(self, p: np.ndarray, upper: bool) -> np.ndarray:
        """Search for the outermost quantiles, and find any others by adding up what is between."""
        if np.size(p) > _FEW_QUANTILES:
            low, high = np.sort(super().raw_quantile(np.array([p.min(), p.max()]), upper))
            if high - low < _CHEAP_COUNTS * p.size and high < 2**52:  # beyond, floats skip some
                values = np.arange(low - 1, high + 2)  # each end stands for all beyond it
                ends = self.raw_tail(low - 1, upper=False), self.raw_tail(high, upper=True)
                masses = np.r_[ends[0], self.density(values[1:-1]), ends[1]]
                return Tally(values, masses).raw_quantile(p, upper)
        return super().raw_quantile(p, upper)

    def raw_at(self, log_odds: np.ndarray) -> np.ndarray:
        return super().raw_at(log_odds) if self.discrete else self._table.raw_at(log_odds)

    @cached_property
    def _table(self) -> Table:
        """The mixture worked out at a few points, added to until a spline through them suffices."""
        scale, middle = self._frame[0], self._solve(0)

        def measure(s: np.ndarray) -> np.ndarray:
            x, stretch = scale.value(self._place(s))
            tail = np.r_[self.raw_tail(x[s <= middle], False), self.raw_tail(x[s > middle], True)]
            odds = (np.log(tail) - np.log1p(-tail)) * np.where(s > middle, -1, 1)
            return np.stack([odds, self.raw_log_density(x) + stretch], axis=1).clip(-700, 700)

        with np.errstate(all="ignore"):
            s = np.linspace(self._solve(-self.reach - 2), self._solve(self.reach + 2), _FIRST_KNOTS)
            known, doubtful = measure(s), np.ones(s.size - 1, bool)
            while doubtful.any() and s.size < _MOST_KNOTS:
                new = (s[1:] + s[:-1])[doubtful] / 2
                found = measure(new)
                error = np.abs(scipy.interpolate.CubicSpline(s, known)(new) - found)
                allowed = np.outer(np.exp(np.abs(found[:, 0]) / 4), _SPLINE_ERRORS)  # more in tails
                off = (error > allowed).any(axis=1)
                order = np.argsort(np.r_[s, new])
                s, known = np.r_[s, new][order], np.vstack([known, found])[order]
                beside_a_miss = np.isin(s[1:], new[off]) | np.isin(s[:-1], new[off])
                doubtful = beside_a_miss & (np.diff(s) > _NARROWEST_GAP)
        fine = np.interp(np.linspace(0, s.size - 1, _TABLE_SIZE), np.arange(s.size), s)
        odds, height = scipy.interpolate.CubicSpline(s, known)(fine).T
        return Table(scale, self._place(fine), np.maximum.accumulate(odds), height, self.reach)

    def _hpd(self, level: float) -> Any:
        if self.discrete:
            return super()._hpd(level)
        pieces = self._table.hpd(level)
        masses = [self._table.probability(above=low, below=high) for low, high in pieces]
        return [x for x, mass in zip(pieces, masses, strict=True) if mass >= _RIPPLE * max(masses)]

    def mode(self) -> Any:
        return super().mode() if self.discrete else self._table.mode()

    def sample(self, size: int | tuple[int, ...], seed: Seed = None) -> np.ndarray:
        rng = np.random.default_rng(seed)
        chosen = rng.choice(self.weights.size, size, p=self.weights)
        return components(self.family, chosen).raw_sample(size, rng)
