"""A function of the parameters, as a distribution: a marginal, or a derived quantity."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from .._numerics import highest
from .._numerics.integrals import Estimate
from ..distribution import Distribution, Seed
from ..errors import ConvergenceError
from ..families.rules import exploring
from ..freezing import Portable
from ..functions import TRIAL_LEVELS, Batch, Function, OfBatch
from . import refusals
from .averages import from_table
from .joint import Joint


class Tabulated(Portable, Distribution):
    """A distribution that hands every question but its averages to a table, made on first use."""

    _table: Distribution
    _mean: float
    _typical: np.ndarray  # a few hundred of its values

    @property
    def _shape(self) -> Distribution:
        """What answers for the density."""
        return self._table

    @property
    def listed(self) -> np.ndarray | None:
        return self._table.listed if self.discrete else None

    def raw_log_density(self, x: np.ndarray) -> np.ndarray:
        return self._shape.raw_log_density(x)

    def raw_tail(self, x: np.ndarray, upper: bool) -> np.ndarray:
        return self._table.raw_tail(x, upper)

    def raw_quantile(self, p: Any, upper: bool) -> np.ndarray:
        return self._table.raw_quantile(p, upper)

    def raw_at(self, log_odds: np.ndarray) -> np.ndarray:
        return self._table.raw_at(log_odds)

    def probability(self, *, above: Any = None, below: Any = None) -> Any:
        return self._table.probability(above=above, below=below)

    def _hpd(self, level: float) -> highest.Pieces:
        return self._shape.hpd(level)

    def mode(self) -> Any:
        return self._shape.mode()

    def sample(self, size: int | tuple[int, ...], seed: Seed = None) -> np.ndarray:
        return self._table.sample(size, seed)

    @cached_property
    def _trial(self) -> np.ndarray:  # type: ignore[override]
        return np.quantile(self._typical, TRIAL_LEVELS, method="nearest")

    def mean(self) -> float:
        return self._mean


class Quantity(Tabulated):
    """`tabulate` makes the solver's table of it. `support` is given where the prior shows it.

    If it `is_smooth()`, its mean and standard deviation may do without the table.
    """

    def __init__(
        self,
        joint: Joint,
        function: OfBatch,
        tabulate: Callable[[], Distribution],
        support: tuple[float, float] | None = None,
        is_smooth: Callable[[], bool] = lambda: False,
    ) -> None:
        self._joint, self._function, self._is_smooth = joint, function, is_smooth
        self._tabulate, self._support = tabulate, support
        with exploring():
            self._typical = refusals.unless_nan(function(joint.typical))

    @cached_property
    def _table(self) -> Distribution:  # type: ignore[override]
        with exploring():
            return self._tabulate()

    @property
    def discrete(self) -> bool:  # type: ignore[override]
        return self._table.discrete

    @cached_property
    def support(self) -> tuple[Any, Any]:  # type: ignore[override]
        referee = self._joint.referee
        if self._support or referee is None:
            return self._support or self._table.support
        with exploring():
            low = -referee.far_field.greatest(lambda batch: -self._function(batch), -self._typical)
            high = referee.far_field.greatest(self._function, self._typical)
        if self.discrete:
            low, high = min(low, self._table.support[0]), max(high, self._table.support[1])
        return low + 0.0, high + 0.0  # which turns -0.0 into 0.0

    @cached_property
    def _mean(self) -> float:  # type: ignore[override]
        with np.errstate(all="ignore"):
            return self._expect(lambda x: x, None, self._is_smooth())

    def sd(self) -> float:
        if not np.isfinite(mean := self.mean()):
            return abs(mean)
        with np.errstate(all="ignore"):
            return self._expect(lambda x: (x - mean) ** 2, None, self._is_smooth()) ** 0.5

    def _expect(self, function: Function, kink: float | None, smooth: bool = False) -> float:
        centre = typical_value(function(self._typical))

        def centred(x: np.ndarray) -> np.ndarray:
            return function(x) - centre

        def of_parameters(batch: Batch) -> np.ndarray:
            return centred(self._function(batch))

        referee = self._joint.referee
        if self._joint.sampled:
            estimate = self._joint.average(of_parameters)
        else:
            summed = self._joint.smooth_average(of_parameters) if smooth else None
            estimate = summed or estimate_from_table(lambda: self._table, centred, kink)
        if referee is None:
            return centre + unrefereed(estimate)
        return referee.settle(estimate, referee.along_rays(of_parameters), centre, of_parameters)


def typical_value(values: np.ndarray) -> float:
    """A middle one of the values, to be taken off a quantity before it is averaged."""
    finite = np.sort(values[np.isfinite(values)])
    return float(finite[finite.size // 2]) if finite.size else 0.0


def estimate_from_table(
    table: Callable[[], Distribution], function: Function, kink: float | None
) -> Estimate:
    """A table's estimate. If the table cannot be made or integrated, it is left to the referee."""
    try:
        return from_table(table().raw_average(function, kink))
    except ConvergenceError:
        return Estimate(np.nan, 0.0, 0.0, error=np.inf)


def unrefereed(estimate: Estimate) -> float:
    """An average over a posterior that has no tails: a finite list, or a mesh that was given."""
    if estimate.error == np.inf and not np.isinf(estimate.value):
        raise refusals.unresolved_average()
    return estimate.value
