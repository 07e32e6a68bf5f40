"""Leave-one-out cross-validation: how well each observation is predicted from all the others."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy
from scipy.special import expit

from . import _engine
from .closed_form import ExactPosterior
from .distribution import Seed
from .errors import ConvergenceError
from .families.custom import Custom
from .functions import Batch
from .model import Model, rebatch
from .posterior import Posterior
from .solvers import exact, grid, mcmc, nuts

MAX_REFITS = 300
_ALL_REFITTED = 50  # so few values are all refitted, where a refit is only a formula or a sum
_LEAST_OVERLAP = 0.02  # of two posteriors, for bridge sampling to be good to about 0.15
_DRAWS, _NUMBERS = (4000, 20_000), 200_000  # with few rows, more draws cost next to nothing


@dataclass(frozen=True, eq=False)
class LeaveOneOut:
    """`pointwise[i]` is log p(y[i] | the other data), and `refitted` lists the rows solved afresh.

    `pareto_k[i]` is the shape of the tail of a row's weights: -inf if they are too even to have
    a tail, and inf if none describes them. Every row above 0.7 has been refitted, so is sound.
    """

    pointwise: np.ndarray
    pareto_k: np.ndarray
    refitted: np.ndarray

    @property
    def elpd(self) -> float:
        """The expected log predictive density: the sum of `pointwise`. Higher is better."""
        return float(self.pointwise.sum())

    @property
    def error(self) -> float:
        """The standard error of `elpd` as an estimate of the score on new data."""
        return standard_error(self.pointwise)

    def __repr__(self) -> str:
        rows = f"{self.pointwise.size} observations"
        return f"Leave-one-out score {self.elpd:.1f} ± {self.error:.1f}, from {rows}"


def standard_error(terms: np.ndarray) -> float:
    """Of a sum of independent terms: √n times their standard deviation."""
    return float(np.sqrt(terms.size) * terms.std())


def loo(posterior: Posterior, *, seed: Seed = 0) -> LeaveOneOut:
    """The leave-one-out score, Σ log p(y[i] | the other data), for a posterior from any solver.

    It uses Pareto-smoothed importance sampling, and refits each row that this cannot vouch for.

    >>> import bayeslab as bl
    >>> bl.loo(bl.exact(bl.PoissonGamma(shape=2, rate=1), [3, 0, 4, 1])).pointwise.round(2)
    array([-1.96, -2.23, -2.94, -1.42])
    """
    if not isinstance(posterior, Posterior) or len(posterior.names) < len(posterior.model.prior):
        raise ValueError("loo needs a whole posterior, as a solver returns it.")
    if not posterior.data.size:
        raise ValueError("loo needs some data to leave out.")
    target, rng = _engine.Target.of(posterior.model, posterior.data), np.random.default_rng(seed)
    # 1. Without covariates, equal observations have equal scores.
    rows = which = np.arange(posterior.data.size)
    if target.likelihood.shared:
        _, rows, which = np.unique(posterior.data, return_index=True, return_inverse=True)
    # 2. Reweight draws from the posterior, so that they forget each observation in turn.
    draws = _draws(posterior, int(np.clip(_NUMBERS // rows.size, *_DRAWS)), rng)
    scores, pareto_k, doubtful = _engine.left_out_scores(target, draws, rng)
    # 3. Where that cannot be trusted, or a refit costs nothing, solve again without the row.
    is_quick = isinstance(posterior, ExactPosterior) or not target.dimension
    doubtful |= is_quick and rows.size <= _ALL_REFITTED
    if doubtful.sum() > MAX_REFITS:
        raise ConvergenceError(
            f"{doubtful.sum():,} observations each sway the posterior so much that they would have "
            f"to be refitted, and the limit is {MAX_REFITS}. If each has a parameter of its own, "
            "integrate that out, as BetaBinomial and NegativeBinomial do."
        )
    if doubtful.any():
        scores[doubtful] = _refitted(posterior, target, rows[doubtful], rng)
    return LeaveOneOut(scores[which], pareto_k[which], np.flatnonzero(doubtful[which]))


def _draws(posterior: Posterior, size: int, rng: np.random.Generator) -> Batch:
    """A sampler's own draws, which resampling would only repeat, or else new ones."""
    if not hasattr(posterior, "draws"):
        return rebatch(posterior.sample(size, rng))
    chains = rebatch({name: np.concatenate(x) for name, x in posterior.draws.items()})
    return {name: x[:: max(1, len(x) // size)] for name, x in chains.items()}


def _refitted(
    posterior: Posterior, target: "_engine.Target", rows: np.ndarray, rng: np.random.Generator
) -> list[float]:
    """p(y[i] | the others) is p(all) / p(the others), in which a prior's constant cancels."""

    def log_total(model: Model, data: np.ndarray | None) -> float:
        if isinstance(posterior, ExactPosterior):
            return exact(model, data).log_evidence
        if hasattr(posterior, "draws") and target.dimension:
            return mcmc(model, data, seed=rng, progress=False).log_total
        return grid(model, data).log_total

    try:
        if isinstance(posterior, _engine.AutomaticMeshPosterior | _engine.SampledPosterior):
            whole = posterior.log_total
        else:
            whole = log_total(posterior.model, posterior.data)
        return [whole - log_total(*_without(target, row)) for row in rows]
    except ConvergenceError as error:
        if isinstance(posterior, _engine.NutsPosterior):
            return [_bridged(posterior, target, row, rng) for row in rows]
        raise ConvergenceError(
            f"loo must solve the model without each of the observations at positions {rows}, and "
            f"cannot. {error}"
        ) from error


def _bridged(
    posterior: Posterior, target: "_engine.Target", row: int, rng: np.random.Generator
) -> float:
    """The same ratio from draws alone, by bridge sampling (Meng and Wong 1996)."""
    fits = posterior, nuts(*_without(target, row), seed=rng, progress=False)
    seen, unseen = (_engine.log_likelihood_of(target, _draws(x, _DRAWS[0], rng), row) for x in fits)

    def overlaps(score: float) -> np.ndarray:
        """Two estimates of what the posteriors have in common, which agree at the right score."""
        return np.array([expit(score - seen).mean(), expit(unseen - score).mean()])

    ends = min(seen.min(), np.median(unseen)) - 1, max(seen.max(), unseen.max()) + 1
    score = scipy.optimize.brentq(lambda score: np.subtract(*overlaps(score)), *ends)
    if overlaps(score).min() < _LEAST_OVERLAP:
        raise ConvergenceError(
            f"The observation at position {row} moves the posterior so far that loo cannot score "
            "it. Check it for an error, or use a likelihood with heavier tails, such as StudentT."
        )
    return score


def _without(target: "_engine.Target", row: int) -> tuple[Model, np.ndarray | None]:
    """The model and the data with one row taken out, of the covariates too."""
    model, data = target.model, target.data.values
    kept = np.delete(np.arange(data.size), row)

    def likelihood(**batch: np.ndarray) -> Any:
        family = model.data_model.at(batch)
        if isinstance(family, Custom):
            return Custom(log_density=lambda y: family.formula(data)[..., kept])
        given = family.parameters
        by_row = {name: x[..., kept] for name, x in given.items() if x.shape[-1:] == data.shape}
        return family.with_parameters(given | by_row)

    rest = model if target.likelihood.shared else Model(model.prior, likelihood)
    return rest, data[kept] if kept.size else None
