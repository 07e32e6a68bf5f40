"""Comparing models by their evidence, on the log scale throughout."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any, Literal, Self

import numpy as np

from . import _engine
from .conjugate import Conjugate
from .cross_validation import loo, standard_error
from .errors import ConvergenceError
from .model import Model
from .posterior import Posterior
from .solvers import exact, grid

MAX_UPDATES = 100_000  # of a conjugate model in `sequential`
MAX_SOLVES = 5000  # of any other


class BayesFactor(float):
    """The number p(data | first) / p(data | second), which prints with its direction.

    `log` is its natural logarithm, and is right even where the number overflows to `inf`.
    `log_error` is the Monte Carlo standard error of `log`.
    """

    log: float
    names: tuple[str, str]
    log_error: float

    def __new__(cls, log: float, names: tuple[str, str], log_error: float = 0.0) -> Self:
        with np.errstate(over="ignore"):
            factor = super().__new__(cls, np.exp(log))
        factor.log, factor.names, factor.log_error = log, names, log_error
        return factor

    def __getnewargs__(self) -> Any:
        return self.log, self.names, self.log_error

    @property
    def value(self) -> float:
        """The ratio as a plain float."""
        return float(self)

    @property
    def favours(self) -> str:
        """The name of the model that predicted the data better."""
        return "neither" if abs(self.log) < 1e-12 else self.names[self.log < 0]

    def __repr__(self) -> str:
        first, second = self.names
        verdict = f"{_power(abs(self.log))} to 1 for {self.favours}"
        return f"Bayes factor of {first} against {second}: {_power(self.log)} ({verdict})"


def _power(log: float) -> str:
    """exp(log) to four figures, even where a float would overflow."""
    if abs(log) < 700:
        return f"{np.exp(log):.4g}"
    exponent, fraction = divmod(log / np.log(10), 1)
    return f"{10**fraction:.3f}e{exponent:+.0f}"


def _check_comparable(posteriors: Mapping[str, Posterior]) -> None:
    for name, posterior in posteriors.items():
        if not isinstance(posterior, Posterior):
            raise ValueError(f"{name} must be a posterior from exact, grid, mcmc or nuts.")
    (name, first), *others = posteriors.items()
    for other, posterior in others:
        if not np.array_equal(np.sort(first.data), np.sort(posterior.data)):
            raise ValueError(
                f"{name} and {other} were given different data, so cannot be compared."
            )
    counted = {
        name: np.sort(posterior.data[np.broadcast_to(which, posterior.data.shape)])
        for name, posterior in posteriors.items()
        if posterior.data.size and (which := posterior.observes_counts) is not None
    }
    for name, other in pairwise(counted):
        if not np.array_equal(counted[name], counted[other]):
            raise ValueError(
                f"One of {name} and {other} gives the data a probability and the other a density, "
                "as when only one is discrete or censored. Their ratio would depend on the units, "
                "so they cannot be compared."
            )


def _log_evidences(posteriors: Mapping[str, Posterior]) -> np.ndarray:
    _check_comparable(posteriors)
    return np.array([posterior.log_evidence for posterior in posteriors.values()])


def bayes_factor(
    first: Posterior,
    second: Posterior,
    names: tuple[str, str] = ("the first model", "the second model"),
) -> BayesFactor:
    """How many times better the first model predicted the data than the second.

    >>> import bayeslab as bl
    >>> fair = bl.exact(bl.Model(prior={}, likelihood=lambda: bl.Binomial(n=10, p=0.5)), [5])
    >>> any_p = bl.exact(bl.BinomialBeta(n=10, a=1, b=1), [5])
    >>> bl.bayes_factor(fair, any_p, names=("fair", "any p"))
    Bayes factor of fair against any p: 2.707 (2.707 to 1 for fair)
    """
    if len(set(names)) != 2:
        raise ValueError(f"names must be two different names; got {names!r}.")
    logs = _log_evidences(dict(zip(names, (first, second), strict=True)))
    errors = first.log_evidence_error, second.log_evidence_error
    return BayesFactor(float(logs[0] - logs[1]), names, float(np.linalg.norm(errors)))


def compare(
    posteriors: Mapping[str, Posterior],
    prior: Mapping[str, float] | None = None,
    *,
    by: Literal["evidence", "loo"] = "evidence",
) -> Any:
    """A DataFrame of models, the most probable first; all are equally probable unless `prior` says.

    Its columns are `log_evidence`, `log_bayes_factor` (against the first row) and `probability`.

    With `by="loo"` the best predictor comes first, and priors may be improper. The columns are then
    `elpd` and `error`, as in `loo`, and `difference` (from the first row) and `difference_error`.

    >>> import bayeslab as bl
    >>> models = {a: bl.exact(bl.BinomialBeta(n=10, a=a, b=a), [5]) for a in (1, 20)}
    >>> bl.compare(models)["probability"].round(2).to_dict()
    {20: 0.71, 1: 0.29}
    """
    import pandas as pd

    if not isinstance(posteriors, Mapping) or not posteriors:
        raise ValueError("compare needs a dict from names to posteriors.")
    if by not in ("evidence", "loo"):
        raise ValueError(f'by must be "evidence" or "loo"; got {by!r}.')
    if by == "loo" and prior is not None:
        raise ValueError('by="loo" gives the models no probabilities, so it takes no prior.')
    table, scores = _by_loo(posteriors) if by == "loo" else _by_evidence(posteriors, prior)
    index = pd.Index(list(posteriors), name="model", tupleize_cols=False)
    return pd.DataFrame(table, index=index).iloc[np.argsort(-scores, kind="stable")]


def _by_evidence(
    posteriors: Mapping[str, Posterior], prior: Mapping[str, float] | None
) -> tuple[dict[str, Any], np.ndarray]:
    prior = dict.fromkeys(posteriors, 1.0) if prior is None else prior
    if set(prior) != set(posteriors) or not all(0 < p < np.inf for p in prior.values()):
        raise ValueError("prior needs a positive weight for each model, and for no other.")
    logs = _log_evidences(posteriors)
    scores = logs + np.log([prior[name] for name in posteriors])
    table = {
        "log_evidence": logs,
        "log_bayes_factor": logs - logs[np.argmax(scores)],
        "probability": np.exp(scores - np.logaddexp.reduce(scores)),
    }
    return table, scores


def _by_loo(posteriors: Mapping[str, Posterior]) -> tuple[dict[str, Any], np.ndarray]:
    _check_comparable(posteriors)
    if not all(np.array_equal(a.data, b.data) for a, b in pairwise(posteriors.values())):
        raise ValueError("The scores are compared row by row, so give the data in the same order.")
    pointwise = np.array([loo(posterior).pointwise for posterior in posteriors.values()])
    scores = pointwise.sum(axis=1)
    # The models tend to find the same rows hard, so the differences are taken before the sum.
    differences = pointwise - pointwise[np.argmax(scores)]
    table = {
        "elpd": scores,
        "error": [standard_error(row) for row in pointwise],
        "difference": differences.sum(axis=1),
        "difference_error": [standard_error(row) for row in differences],
    }
    return table, scores


def sequential(
    model: Model, data: Any, solver: Callable[[Model, Any], Posterior] | None = None
) -> Sequence[Posterior]:
    """The posterior after 0, 1, ..., n observations.

    Entry i has seen `data[:i]`, so its predictive is the honest forecast of `data[i]`. A conjugate
    model is updated step by step; any other is solved afresh each time, by `grid` unless told.

    >>> import bayeslab as bl
    >>> [post["rate"] for post in bl.sequential(bl.PoissonGamma(shape=2, rate=1), [3, 0])]
    [Gamma(shape=2, rate=1), Gamma(shape=5, rate=2), Gamma(shape=5, rate=3)]
    """
    target = _engine.Target.of(model, data if np.size(data) else None)
    values = target.data.values
    if values.size > 1 and not target.likelihood.shared:
        raise ValueError(
            "With covariates, or Custom, each row has its own likelihood, so there is no sequence."
        )
    if not target.layout.has_evidence:
        raise ValueError("An improper prior makes no forecasts and has no evidence to start from.")
    stepwise = isinstance(model, Conjugate) and solver in (None, exact)
    if values.size > (most := MAX_UPDATES if stepwise else MAX_SOLVES):
        raise ValueError(f"sequential takes up to {most:,} observations with this solver.")
    if not stepwise:
        return [_solve_step(solver or grid, model, values[:i]) for i in range(values.size + 1)]
    history = [exact(model)]
    for seen in range(1, values.size + 1):
        history.append(history[-1].extended_to(values[:seen]))
    return history


def _solve_step(solver: Callable[..., Posterior], model: Model, seen: np.ndarray) -> Posterior:
    try:
        return solver(model, seen)
    except ConvergenceError as error:
        raise ConvergenceError(
            f"sequential cannot solve step {seen.size}, which has seen the first {seen.size} of "
            "the observations. The early steps rest on the prior, so it must not be vague: give "
            "every parameter an informative one. Or solve the later steps alone, each as "
            f"bl.grid(model, data[:i]). The solver said: {error}"
        ) from error
