"""The predictive distribution: the likelihood averaged over the posterior."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, cast

import numpy as np
import scipy

from .._numerics import tails
from ..distribution import Distribution, Vector
from ..families.base import Family
from ..families.censored import Censored, Clipped
from ..families.custom import Custom
from ..families.rules import exploring
from ..families.tally import Tally
from ..functions import Batch, Function, batch_size
from ..model import Conditional
from ..posterior import one_or_vector
from . import cubature, refusals
from .averages import Far, Referee
from .columns import Columns, ColumnVector
from .draws import Draws
from .joint import Joint
from .mixture import Mixture, components
from .quantity import Tabulated, estimate_from_table, typical_value, unrefereed

_SIMULATED = 50_000  # observations, that stand in for a mixture of narrow components
_OVERLAPPING = 500  # components, in effect, that must share a point for a density to be smooth
_NEAR_OVERFLOW = 1e8  # times its typical size; a moment that jumps to inf from less is infinite
_SIDE_SHARE = 0.07  # each ray is followed at this quantile of a new observation, on either side
_LAST_SCORE = 37  # the normal score of the least probability that a float can hold


def predictives(joint: Joint, likelihood: Conditional) -> Distribution:
    """A predictive for each row of covariates that the likelihood describes."""
    with exploring():
        family = likelihood.at(joint.trial)
    if isinstance(family, Custom):
        family.refuse()
    if isinstance(family, Censored):
        return one_or_vector(_censored(joint, likelihood, family))
    parameters = Columns(lambda batch: likelihood.at(batch).parameters, family.width)

    def part(row: int) -> Distribution:
        def given(batch: Batch) -> Family:
            with exploring():
                return family.with_parameters(parameters.one(batch, row))

        batch, shares = joint.weighted()
        # With one value of the parameters, there is nothing to mix.
        return components(given(batch), 0) if shares.size == 1 else Predictive(joint, given)

    together = partial(cubature.quantiles, joint, parameters, family)
    dtype = int if family.discrete else float
    return one_or_vector(ColumnVector(family.width, part, together, dtype))


def _censored(joint: Joint, likelihood: Conditional, example: Censored) -> Vector:
    """The bounds are known, so predict the true value and then censor it."""

    def uncensored(**batch: np.ndarray) -> Family:
        return cast(Censored, likelihood.at(batch)).distribution

    true = predictives(joint, Conditional(uncensored, likelihood.names, likelihood.role))
    parts = list(true) if isinstance(true, Vector) else [true]
    rows = np.broadcast(np.arange(len(parts)), example.low, example.high)
    return Vector(
        [
            Clipped(parts[k], low, high) if np.isfinite([low, high]).any() else parts[k]
            for k, low, high in rows
        ]
    )


class Predictive(Tabulated):
    """The distribution of a new observation. `given` is its likelihood, at some parameters."""

    def __init__(self, joint: Joint, given: Callable[[Batch], Family]) -> None:
        self._joint, self._given = joint, given

    @cached_property
    def _table(self) -> Distribution:  # type: ignore[override]
        values = self._mixture.family.listed
        return self._mixture if values is None else Tally(values, self._mixture.density(values))

    @cached_property
    def _mixture(self) -> Mixture:
        factor = 1
        while True:
            batch, weights = self._joint.refined(factor)
            family = self._given(batch)
            if self._joint.is_fine_enough(factor, family):
                return Mixture(family, weights, self._joint.reach)
            factor *= 2

    @cached_property
    def _shape(self) -> Distribution:  # type: ignore[override]
        """Draws can make components so narrow that their mixture is a comb. Then simulate."""
        if self.discrete or not self._joint.sampled:
            return self._table
        simulated = self.sample(_SIMULATED, seed=0).astype(float)
        with np.errstate(all="ignore"):
            x = np.quantile(simulated, [[0.05], [0.5], [0.95]])
            heights = np.fmax(np.exp(self._mixture.family.raw_log_density(x)), 0)
            if (heights.sum(axis=1) ** 2 / (heights**2).sum(axis=1) > _OVERLAPPING).all():
                return self._table
        return Draws(simulated, self._mixture.weights.size / 2, self.support)

    @property
    def discrete(self) -> bool:  # type: ignore[override]
        return self._given(self._joint.typical).discrete

    @property
    def support(self) -> tuple[Any, Any]:
        return self._table.support

    @cached_property
    def _typical(self) -> np.ndarray:  # type: ignore[override]
        with exploring():
            size, rng = batch_size(self._joint.typical), np.random.default_rng(0)
            return self._given(self._joint.typical).raw_sample(size, rng).astype(float)

    @cached_property
    def _mean(self) -> float:  # type: ignore[override]
        return self._moment(lambda family: family.mean())

    def sd(self) -> float:
        mean = self.mean()
        if not np.isfinite(mean):
            return abs(mean)
        return self._moment(lambda family: family.sd() ** 2 + (family.mean() - mean) ** 2) ** 0.5

    def _moment(self, given: Callable[[Family], np.ndarray]) -> float:
        """The posterior average of a moment that the likelihood has a formula for."""
        with exploring():
            typical = given(self._given(self._joint.typical))
            if not np.isfinite(typical).any():  # as with a Cauchy likelihood
                return float(typical[0])
            centre = typical_value(typical)

            def centred(batch: Batch) -> np.ndarray:
                moments = given(self._given(batch))
                return np.where(np.isnan(moments), np.inf, moments) - centre

            estimate, referee = self._joint.average(centred), self._joint.referee
            if referee is None:
                return centre + estimate.value
            far = referee.along_rays(centred)
            if self._ceases_to_exist(referee, far, abs(centre) + estimate.size):
                raise refusals.no_average()
            return referee.settle(estimate, far, centre, centred)

    def _ceases_to_exist(self, referee: Referee, far: Far, size: float) -> bool:
        """Whether a moment is infinite at some possible parameters, as a t's is with few df."""
        modest = np.abs(far.values[:, :-1]) <= _NEAR_OVERFLOW * size
        jumps = modest & np.isinf(far.values[:, 1:]) & np.isfinite(far.rays.log_masses[:, 1:])
        if not jumps.any():
            return False
        # It may only be that a parameter has underflowed, which leaves no spread between quartiles.
        there = components(
            self._given(referee.far_field.batch), np.flatnonzero(np.pad(jumps, [(0, 0), (1, 0)]))
        )
        low, high = there.raw_quantile(np.array([[0.25], [0.75]]), upper=False)
        return bool((low < high).any())

    def _expect(self, function: Function, kink: float | None) -> float:
        centre, referee = typical_value(function(self._typical)), self._joint.referee

        def centred(x: np.ndarray) -> np.ndarray:
            return function(x) - centre

        estimate = estimate_from_table(lambda: self._table, centred, kink)
        if referee is None:
            return centre + unrefereed(estimate)
        observations, rays = self._far
        return referee.settle(estimate, Far(centred(observations), rays), centre, None)

    @cached_property
    def _far(self) -> Far:
        """New observations along the posterior's rays, and in a typical likelihood's tails."""
        assert self._joint.referee
        far_field = self._joint.referee.far_field
        rays, far_out = far_field.rays, self._given(far_field.batch)
        typical = components(self._given(self._joint.typical), batch_size(self._joint.typical) // 2)
        scores = tails.distances(np.array([_LAST_SCORE]))
        log_masses = np.log(np.diff(scores, prepend=0)) + scipy.stats.norm.logpdf(scores)
        observations = []
        with exploring():
            for upper in (False, True):
                observations.append(far_out.raw_quantile(np.float64(_SIDE_SHARE), upper))
                observations.append(typical.raw_quantile(scipy.special.ndtr(-scores[0]), upper))
        distances = np.vstack([rays.distances, scores] * 2)
        masses = tails.Rays(distances, np.vstack([rays.log_masses, log_masses] * 2))
        return Far(np.concatenate(observations).reshape(distances.shape), masses)
