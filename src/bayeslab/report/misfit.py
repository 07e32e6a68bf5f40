"""Whether a model could have produced the data: posterior predictive checks at any size.

The number of values that fall beyond a point is binomial, given the parameters. So no data set
need be simulated, and a million rows cost no more to check than ten.
"""

from typing import Any

import numpy as np
import pandas as pd
import scipy

from ..posterior import Posterior

DRAWS = 1000
SURPRISING = 0.005
SHARES = np.array([0, 0.01, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99, 1])


def _given_parameters(posterior: Posterior, seed: Any) -> Any:
    """The distribution of one observation under each of many posterior draws, a row each."""
    draws = posterior.sample(DRAWS, seed)
    return posterior.model.likelihood(**{name: draw[:, None] for name, draw in draws.items()})


def tail_counts(posterior: Posterior, values: np.ndarray, discrete: bool) -> pd.DataFrame:
    """Values seen and expected beyond several points, worst first, with the chance of so many."""
    n, distinct = values.size, np.unique(values)
    points = np.unique(np.quantile(values, SHARES, method="nearest"))
    # Repeats show that values were rounded, and each then stands for a whole step.
    is_rounded = 1 < distinct.size < n
    step = 1 if discrete else np.diff(distinct).min() if is_rounded else 0
    family = _given_parameters(posterior, seed=1)  # fixed: the same file gets the same verdict
    sides = {
        "at most": (values[:, None] <= points, family.probability(below=points + step / 2)),
        "at least": (values[:, None] >= points, family.probability(above=points - step / 2)),
    }
    parts = []
    for side, (beyond, share) in sides.items():
        seen = beyond.sum(axis=0)
        chance = scipy.stats.binom.sf(seen - 1, n, share).mean(axis=0)
        columns = {"point": points, "seen": seen, "expected": n * share.mean(axis=0)}
        parts.append(pd.DataFrame(columns | {"side": side, "chance": chance}))
    checks = pd.concat(parts)
    return checks.iloc[np.argsort(-scipy.special.kl_div(checks.seen, checks.expected).to_numpy())]


def sorted_band(posterior: Posterior, n: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Some ranks, and the model's 0.5%, 50% and 99.5% points for the value of each rank."""
    rng = np.random.default_rng(seed)
    shares = scipy.special.expit(np.linspace(-1, 1, 61) * np.log(2 * n))
    ranks = np.arange(n) if n <= 60 else np.unique(np.round(shares * (n - 1)).astype(int))
    # The k-th smallest of n uniform values is Beta(k, n + 1 - k).
    uniform = rng.beta(ranks + 1, n - ranks, size=(DRAWS, ranks.size))
    replicas = _given_parameters(posterior, rng).quantile(uniform)
    return ranks, np.quantile(replicas, [0.005, 0.5, 0.995], axis=0)


def few(values: np.ndarray) -> int:
    """How many values on one side may be outliers. More than that are a group, and no slip."""
    return min(5, values.size // 5)


def far_out(values: np.ndarray) -> np.ndarray:
    """Which of the few most extreme values lie beyond the rest by over twice the rest's range."""
    # A value that is a hundred times too small stands out only on the log scale.
    scales = np.array([values, np.log(values)] if values.min() > 0 else [values])
    low, high = np.sort(scales)[:, [few(values), -1 - few(values)]].T[..., None]
    return (np.maximum(low - scales, scales - high) > 2 * (high - low)).any(axis=0)


def order(values: np.ndarray) -> str:
    """What the order of the rows says of their independence."""
    if values.size < 10 or not np.ptp(values):
        return "too few"
    if (np.diff(values) >= 0).all() or (np.diff(values) <= 0).all():
        return "sorted"
    return "dependent" if neighbours(values) < SURPRISING else "independent"


def neighbours(values: np.ndarray) -> float:
    """The chance, in a random order, of so strong a rank correlation of each row with the next."""
    n, ranks = values.size, scipy.stats.rankdata(values)
    ranks -= ranks.mean()
    squares, fourths = (ranks**2).sum(), (ranks**4).sum()
    products = ranks[1:] @ ranks[:-1]
    if n <= 2000:
        # With few rows, or few that differ from the rest, the normal approximation cries wolf.
        shuffled = np.random.default_rng(0).permuted(np.tile(ranks, (2000, 1)), axis=1)
        others = (shuffled[:, 1:] * shuffled[:, :-1]).sum(axis=1)
        tail = min((others >= products).mean(), (others <= products).mean())
    else:
        sd = np.sqrt((squares**2 - fourths) / n)
        one_pair = np.sort(np.abs(ranks))[-2:].prod()  # allowed for, as rare values rarely meet
        tail = scipy.stats.norm.sf((abs(products + squares / n) - one_pair) / sd)
    return min(1.0, 2 * tail)
