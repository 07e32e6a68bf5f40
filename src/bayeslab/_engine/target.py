"""The target: a model and its data as one function of points, the unnormalised log posterior."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..errors import ConvergenceError
from ..families.rules import exploring
from ..functions import Batch, batch_size, rows_of
from ..model import Model
from ..observations import Observations
from .layout import Layout, sum_of_parts
from .likelihood import Likelihood

BUDGET = 10**10  # evaluations of one observation's density, in one solve: a minute or two
_BLOCK = 2**17  # numbers worked on at once: few enough to stay in the cache
_SLOPE_STEP = np.log(16)  # back from a limit, to 16 times its distance from the bound

#: The error that compressed data may have in a log density: a tenth of what grid allows.
COMPRESSION_ERROR = 1e-6
# This far below the top a density underflows, and the error may be this share of the depth.
_UNDERFLOW, _DEEP_ERROR = 750, 0.01


class Budget:
    """A count of densities evaluated, which refuses work that would take too long."""

    def __init__(self) -> None:
        self.spent = 0.0

    def check(self, points: float, cost: int) -> None:
        if self.spent + points * cost > BUDGET:
            raise ConvergenceError(
                f"This needs more than the budget of {BUDGET:.0e} evaluations of the density "
                f"({cost:,} for each of {points:,.0f} more points). Summarise or thin the "
                "data, or try bl.mcmc in place of bl.grid, or bl.nuts in place of bl.mcmc."
            )

    def spend(self, points: int, cost: int) -> None:
        self.check(points, cost)
        self.spent += points * cost


@dataclass(frozen=True)
class Target:
    """The prior on its `layout`, times the `likelihood`."""

    layout: Layout
    likelihood: Likelihood
    budget: Budget = field(default_factory=Budget)
    top: float = -np.inf  # a log density that the posterior is known to reach

    @classmethod
    def of(cls, model: Model, data: Any, fixed: Mapping[str, Any] | None = None) -> "Target":
        """Freeze a model, and check it against the data. `fixed` holds some parameters still."""
        if not isinstance(model, Model):
            raise ValueError(f"The first argument must be a bl.Model; got {model!r}.")
        model = model.frozen()
        data = data if isinstance(data, Observations) else Observations(data)
        layout = Layout(model, fixed or {})
        return cls(layout, Likelihood(model, data, layout.trial))

    @property
    def model(self) -> Model:
        return self.layout.model

    @property
    def data(self) -> Observations:
        return self.likelihood.data

    @property
    def dimension(self) -> int:
        return self.layout.dimension

    @property
    def cost(self) -> int:
        return self.likelihood.cost

    def check_budget(self, points: float) -> None:
        """Refuse, before starting on them, more points than the budget allows."""
        self.budget.check(points, self.cost)

    def with_new_budget(self) -> "Target":
        return replace(self, budget=Budget())

    def with_next_compression(self) -> "Target":
        return replace(self, likelihood=self.likelihood.next_compression)

    def log_density(
        self, points: np.ndarray, jacobian: bool = True, prior_power: float = 1
    ) -> np.ndarray:
        """The log posterior, up to the evidence. It is NaN where the arithmetic fails.

        With `jacobian` it is the density of the points, and without it that of the parameters.
        """
        rows = points.reshape(math.prod(points.shape[:-1]), points.shape[-1])
        self.budget.spend(len(rows), self.cost)
        result, errors = np.empty((2, len(rows)))
        step = max(1, _BLOCK // max(self.cost, 16))  # a prior has a few numbers of its own
        with exploring():
            for start in range(0, len(rows), step):
                block = rows[start : start + step]
                values, error, clipped = self._within_limits(block, jacobian, prior_power)
                if jacobian and np.count_nonzero(block - clipped):
                    self._continue_past_limits(values, block, clipped, prior_power)
                result[start : start + step], errors[start : start + step] = values, error
            if self.likelihood.is_compressed and (again := self._in_doubt(result, errors)).any():
                finer = replace(self.with_next_compression(), top=self._top_of(result, errors))
                result[again] = finer.log_density(rows[again], jacobian, prior_power)
        return result.reshape(points.shape[:-1])

    def _top_of(self, values: np.ndarray, errors: np.ndarray) -> float:
        return np.fmax.reduce(values - errors, initial=self.top)

    def _in_doubt(self, values: np.ndarray, errors: np.ndarray) -> np.ndarray:
        """Where compressed data will not do, as at a kink or a narrow scale."""
        depths = self._top_of(values, errors) - values
        allowed = COMPRESSION_ERROR + _DEEP_ERROR * np.fmax(depths - _UNDERFLOW, 0)
        return ~np.isfinite(errors) | (errors > allowed)

    def height(self, points: np.ndarray, **options: Any) -> np.ndarray:
        """The log density for a search, in which failed arithmetic counts as no density."""
        return np.fmax(self.log_density(points, **options), -np.inf)

    def _within_limits(
        self, points: np.ndarray, jacobian: bool, prior_power: float
    ) -> tuple[np.ndarray, Any, np.ndarray]:
        batch, log_prior, log_jacobian, clipped = self.layout.unpack(points)
        prior_part = log_prior + log_jacobian if jacobian else log_prior
        log_likelihood, errors = self.likelihood.log_density(batch)
        values = log_likelihood + prior_power * prior_part
        if not (values < np.inf).all():
            values[values == np.inf] = np.nan
            values[log_prior == -np.inf] = -np.inf
        return values, errors, clipped

    def _continue_past_limits(
        self, values: np.ndarray, points: np.ndarray, clipped: np.ndarray, prior_power: float
    ) -> None:
        """Where floats give out, a density is a power of the gap to its bound.

        That is a straight line on these scales, so the line is carried on, if it falls.
        """
        excess = points - clipped
        distances = np.abs(excess.T, order="C").max(axis=0)
        out = np.flatnonzero(distances)
        inner = clipped[out] - excess[out] * (_SLOPE_STEP / distances[out, None])
        slopes = (values[out] - self._within_limits(inner, True, prior_power)[0]) / _SLOPE_STEP
        values[out] += np.where(slopes < -1e-7, slopes * distances[out], 0)  # more than rounding

    def log_prior(self, batch: Batch) -> np.ndarray:
        """The log prior at parameters on their own scales, allowed or not."""
        size = batch_size(batch)
        total, rows, log_prior = np.full(size, -np.inf), np.arange(size), np.zeros(size)
        with exploring():
            for name in self.model.prior:  # what the prior rules out goes no further
                prior = self.model.prior_at(name, batch)
                log_prior += sum_of_parts(prior.raw_log_density(batch[name]))
                if not (keep := log_prior > -np.inf).all():
                    batch, rows, log_prior = rows_of(batch, keep), rows[keep], log_prior[keep]
        total[rows] = log_prior
        return total

    def log_joint(self, batch: Batch) -> np.ndarray:
        """Log prior plus log likelihood, likewise."""
        total = self.log_prior(batch)
        if (allowed := total > -np.inf).any():
            with exploring():
                total[allowed] += self.likelihood.log_density(rows_of(batch, allowed))[0]
        return total
