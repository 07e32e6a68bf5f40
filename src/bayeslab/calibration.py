"""Checking a model against its data, and a solver against simulated truths."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from .distribution import Seed
from .model import Model
from .posterior import Posterior, labelled_parts


@dataclass(frozen=True, eq=False)
class PredictiveCheck:
    """A statistic of the data, beside the same statistic of data sets that the model made up."""

    observed: float
    replicated: np.ndarray

    @property
    def p_value(self) -> float:
        """The share of replicates above the observed value, ties counting half.

        A value near 0 or near 1 means that the model does not reproduce this feature.
        """
        above, tied = self.replicated > self.observed, self.replicated == self.observed
        return float(above.mean() + tied.mean() / 2)

    def __repr__(self) -> str:
        low, high = np.quantile(self.replicated, [0.025, 0.975], method="nearest")
        return (
            f"Observed {self.observed:.4g}; 95% of replicates lie from {low:.3g} to {high:.3g}; "
            f"{self.p_value:.1%} lie above it."
        )


def predictive_check(
    posterior: Posterior,
    statistic: Callable[[np.ndarray], float],
    draws: int = 1000,
    seed: Seed = 0,
) -> PredictiveCheck:
    """Compare `statistic(data)` with its value in `draws` data sets simulated from the posterior.

    >>> import bayeslab as bl
    >>> post = bl.exact(bl.PoissonGamma(shape=1, rate=1), [0, 0, 0, 0, 30])
    >>> bl.predictive_check(post, max).p_value
    0.0
    """
    if not posterior.data.size or draws < 1:
        raise ValueError("A predictive check needs some data, and at least one draw.")
    rng, step = np.random.default_rng(seed), max(1, 2_000_000 // posterior.data.size)
    replicated = np.array(
        [
            statistic(row)
            for start in range(0, draws, step)
            for row in posterior.replicate(min(step, draws - start), rng)
        ],
        dtype=float,
    )
    observed = float(statistic(posterior.data.copy()))
    if replicated.ndim != 1 or np.isnan(replicated).any() or np.isnan(observed):
        raise ValueError("The statistic must give one number, never NaN, for every data set.")
    return PredictiveCheck(observed, replicated)


@dataclass(frozen=True, eq=False)
class Calibration:
    """`ranks[name]` holds, for each run, the posterior probability below the true value."""

    ranks: dict[str, np.ndarray]

    @property
    def p_value(self) -> float:
        """Small if some parameter's ranks are not uniform (Cramér-von Mises, with Bonferroni).

        Ranks are tested as they are, for a bias, and folded about one half, for a wrong width.
        """
        samples = [x for ranks in self.ranks.values() for x in (ranks, np.abs(2 * ranks - 1))]
        least = min(scipy.stats.cramervonmises(x, "uniform").pvalue for x in samples)
        return float(min(1, least * len(samples)))

    def __repr__(self) -> str:
        return f"Calibration of {', '.join(self.ranks)}: p = {self.p_value:.2g} for uniform ranks"


def calibrate(
    model: Model,
    solver: Callable[[Model, np.ndarray], Any],
    n: int | None = None,
    runs: int = 200,
    seed: Seed = 0,
) -> Calibration:
    """Simulation-based calibration: draw a truth from the prior, simulate n data, and solve.

    If the solver is right, the truth is just another draw from the posterior, and its rank is
    uniform.

    >>> import bayeslab as bl
    >>> bl.calibrate(bl.PoissonGamma(shape=2, rate=1), bl.exact, n=5).p_value > 0.001
    True
    """
    if runs < 2 or not model.prior:
        raise ValueError("Calibration needs a parameter, and at least two runs.")
    rng, ranks = np.random.default_rng(seed), dict[str, list[float]]()
    truths = model.sample_prior(runs, rng)
    for run in range(runs):
        truth = {name: values[run] for name, values in truths.items()}
        posterior = solver(model, model.simulate(truth, n, rng))
        for name, values in truth.items():
            parts = labelled_parts(name, posterior[name])
            for (label, part), x in zip(parts.items(), np.ravel(values), strict=True):
                tie = rng.random() * part.density(x) if part.discrete else 0
                ranks.setdefault(label, []).append(part.probability(below=x) + tie)
    return Calibration({name: np.array(values) for name, values in ranks.items()})
