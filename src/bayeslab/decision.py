"""Losses, risks and actions. A loss is a function `loss(truth, action)`."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from .distribution import Distribution, numbers, unwrapped
from .errors import ConvergenceError
from .families.from_scipy import as_distribution

Loss = Callable[[Any, Any], Any]
Rule = Callable[[Any], Any]
Sampling = Callable[[float], Distribution]


def expected_loss(distribution: Distribution, loss: Loss, action: Any) -> float:
    """E[loss(truth, action)], where the truth has this distribution.

    >>> import bayeslab as bl
    >>> round(bl.expected_loss(bl.Normal(mu=0, sigma=2), lambda t, a: (t - a) ** 2, 1), 6)
    5.0
    """
    distribution = as_distribution(distribution, "The first argument (try post[name])")
    kink = float(action) if isinstance(action, int | float | np.number) else None
    return distribution.expect(lambda truth: loss(truth, action), kink=kink)


def bayes_action(distribution: Distribution, loss: Loss, actions: Iterable | None = None) -> Any:
    """The action with the least expected loss: one of `actions`, or else any number.

    >>> import bayeslab as bl
    >>> round(bl.bayes_action(bl.Gamma(shape=10, rate=5), lambda t, a: (t - a) ** 2), 5)
    2.0
    """
    distribution = as_distribution(distribution, "The first argument (try post[name])")

    def cost(action: Any) -> float:
        return expected_loss(distribution, loss, action)

    if actions is not None:
        choices = list(actions)
        if not choices:
            raise ValueError("actions is empty.")
        return choices[_least([cost(choice) for choice in choices])]

    # Look across the whole distribution first: the expected loss may have several dips.
    tried = np.unique(distribution.raw_at(np.sinh(np.linspace(-2.6, 2.6, 17)))).tolist()
    if len(tried) < 3:
        tried = sorted({*tried, tried[0] - 1, tried[-1] + 1})
    costs = [cost(action) for action in tried]
    while (best := _least(costs)) in (0, len(tried) - 1):
        if len(tried) > 80:
            raise ConvergenceError("The expected loss falls without end. Give actions= to choose.")
        further = tried[best] + 2 * (tried[best] - tried[-2 if best else 1])
        tried.insert(len(tried) if best else 0, further)
        try:
            value = cost(further)
        except ValueError:  # the loss is not defined out there
            value = np.inf
        costs.insert(len(costs) if best else 0, value if value != min(costs) else np.inf)

    padded = np.r_[np.inf, costs, np.inf]
    dips = np.flatnonzero((padded[1:-1] < padded[:-2]) & (padded[1:-1] <= padded[2:]))
    found = [(costs[best], tried[best])]
    for dip in sorted(dips, key=costs.__getitem__)[:3]:
        found.append(_descend(cost, tried[max(dip - 1, 0)], tried[min(dip + 1, len(tried) - 1)]))
    least, action = min(found)
    if distribution.discrete:
        # A loss such as "truth != action" is low only on the counts themselves.
        for count in (round(action), distribution.mode()):
            if (value := cost(count)) <= least + 1e-12 * abs(least):
                least, action = value, count
    elif np.ptp(costs) <= 1e-9 * abs(least):
        raise ValueError("Every action has the same expected loss. Is the loss all or nothing?")
    return action


def _least(costs: list[float]) -> int:
    if not np.isfinite(np.min(costs)):
        raise ValueError("No action has a finite expected loss, so none is best.")
    return int(np.argmin(costs))


def _descend(cost: Callable[[float], float], low: float, high: float) -> tuple[float, float]:
    """The least cost between two actions, and where it is."""
    with np.errstate(invalid="ignore"):
        result = scipy.optimize.minimize_scalar(
            lambda share: cost(low + share * (high - low)),
            bounds=(0, 1),
            method="bounded",
            options={"xatol": 1e-7},
        )
    return float(result.fun), float(low + result.x * (high - low))


def risk(rule: Rule, loss: Loss, sampling: Sampling, truth: ArrayLike) -> Any:
    """R(truth) = E[loss(truth, rule(X))], where the data X follow `sampling(truth)`.

    X is one observation, or one statistic that sums up the data.

    >>> import bayeslab as bl
    >>> trials = lambda p: bl.Binomial(n=10, p=p)
    >>> round(bl.risk(lambda x: x / 10, lambda t, a: (t - a) ** 2, trials, 0.5), 6)
    0.025
    """

    def at(value: float) -> float:
        data = as_distribution(sampling(value), "What sampling returns")
        return data.expect(lambda x: loss(value, rule(x)), kink=value)

    truths = numbers("truth", truth)
    risks = np.array([at(value) for value in truths.ravel().tolist()]).reshape(truths.shape)
    return unwrapped(risks)


def bayes_risk(rule: Rule, loss: Loss, sampling: Sampling, prior: Distribution) -> float:
    """The risk averaged over the prior: a property of the rule, before any data are seen.

    >>> import bayeslab as bl
    >>> trials = lambda p: bl.Binomial(n=10, p=p)
    >>> flat = bl.Beta(a=1, b=1)
    >>> round(1 / bl.bayes_risk(lambda x: x / 10, lambda t, a: (t - a) ** 2, trials, flat))
    60
    """
    prior = as_distribution(prior, "The prior")
    return prior.expect(lambda truth: risk(rule, loss, sampling, truth), kink=prior.median())


def minimax(rules: Mapping[str, Rule], loss: Loss, sampling: Sampling, truths: ArrayLike) -> str:
    """The name of the rule whose greatest risk, over these values of the truth, is least.

    >>> import bayeslab as bl
    >>> rules = {"share": lambda x: x / 4, "shrunk": lambda x: (x + 1) / 6}
    >>> bl.minimax(rules, lambda t, a: (t - a) ** 2, lambda p: bl.Binomial(n=4, p=p), [0, 0.5, 1])
    'shrunk'
    """
    if not rules or not np.size(truths):
        raise ValueError("minimax needs at least one rule and one value of the truth.")
    worst = [float(np.max(risk(rule, loss, sampling, truths))) for rule in rules.values()]
    return list(rules)[_least(worst)]
