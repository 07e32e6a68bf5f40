"""The families of whole numbers, under the textbook's names."""

from functools import cached_property
from typing import Any

import numpy as np
import scipy

from .._numerics.logmath import log_beta_density, log_gamma, log_gamma_density, log_rising, times
from ..distribution import MAX_COUNTS
from .base import Family, SciPy
from .rules import CHANCE, COUNT, INTEGER, POSITIVE, PROBABILITY, solving
from .tally import Tally


class _Count(Family):
    discrete = True

    @property
    def support(self) -> tuple[Any, Any]:
        return 0.0, self.__dict__.get("n", np.inf)


class Poisson(_Count):
    """Pr(X = x) = rate^x exp(-rate) / x!.

    >>> import bayeslab as bl
    >>> round(bl.Poisson(rate=2).probability(below=1), 4)
    0.1353
    """

    rate: Any
    rules = {"rate": POSITIVE}

    def formula(self, x: np.ndarray) -> np.ndarray:
        return log_gamma_density(self.rate, x + 1, 1.0)

    def raw_log_tail(self, x: np.ndarray, upper: bool) -> np.ndarray:
        # Unlike `scipy.stats`, these two can be traced by `nuts`.
        tail = scipy.special.gammainc if upper else scipy.special.gammaincc
        return np.log(tail(np.maximum(np.floor(x) + 1, 0), self.rate))

    def _scipy(self) -> SciPy:
        return "poisson", (self.rate,), 0, 1

    def mode(self) -> Any:
        return self._value(np.ceil(self.rate) - 1)


class Binomial(_Count):
    """The number of successes in n trials, each with probability p.

    >>> import bayeslab as bl
    >>> round(bl.Binomial(n=10, p=0.5).density(5), 4)
    0.2461
    """

    n: Any
    p: Any
    rules = {"n": COUNT, "p": PROBABILITY}

    def formula(self, x: np.ndarray) -> np.ndarray:
        return log_beta_density(self.p, x + 1, self.n - x + 1) - np.log1p(self.n)

    def rounded_off(self, x: np.ndarray) -> np.ndarray:
        # Within 1e-11 of one, 1 - p has five digits left; below 1e-290, p is about to underflow.
        nearly_sure = (self.p > 1 - 1e-11) & (self.p < 1) & (x < self.n)
        return nearly_sure | (self.p < 1e-290) & (self.p > 0) & (x > 0)

    def _scipy(self) -> SciPy:
        return "binom", (self.n.astype(np.int64), self.p), 0, 1


class Bernoulli(_Count):
    """1 with probability p, and otherwise 0.

    >>> import bayeslab as bl
    >>> bl.Bernoulli(p=0.25).density(0)
    0.75
    """

    p: Any
    rules = {"p": PROBABILITY}
    n, support = 1, (0.0, 1.0)
    rounded_off = Binomial.rounded_off

    def formula(self, x: np.ndarray) -> np.ndarray:
        return np.log(np.where(x == 1, self.p, 1 - self.p))

    def _scipy(self) -> SciPy:
        return "bernoulli", (self.p,), 0, 1


class Geometric(_Count):
    """The number of failures before the first success: Pr(X = x) = p (1 - p)^x, from x = 0.

    >>> import bayeslab as bl
    >>> bl.Geometric(p=0.25).mean()
    3.0
    """

    p: Any
    rules = {"p": CHANCE}

    def formula(self, x: np.ndarray) -> np.ndarray:
        return np.log(self.p) + times(x, np.log1p(-self.p))

    def _scipy(self) -> SciPy:
        return "geom", (self.p,), -1, 1


class NegativeBinomial(_Count):
    """The number of failures before the r-th success; r need not be whole. Mean r (1 - p) / p.

    >>> import bayeslab as bl
    >>> bl.NegativeBinomial(r=2, p=0.25).mean()
    6.0
    """

    r: Any
    p: Any
    rules = {"r": POSITIVE, "p": CHANCE}

    def formula(self, x: np.ndarray) -> np.ndarray:
        return log_beta_density(self.p, self.r, x + 1) + np.log(self.p) - np.log(self.r + x)

    def _scipy(self) -> SciPy:
        return "nbinom", (self.r, self.p), 0, 1


class BetaBinomial(_Count):
    """The number of successes in n trials that share one probability, drawn from Beta(a, b).

    >>> import bayeslab as bl
    >>> round(bl.BetaBinomial(n=6, a=1, b=1).density(2), 6)  # 1/7
    0.142857
    """

    n: Any
    a: Any
    b: Any
    rules = {"n": COUNT, "a": POSITIVE, "b": POSITIVE}

    def formula(self, x: np.ndarray) -> np.ndarray:
        n, a, b = self.n, self.a, self.b
        ways = log_rising(n - x + 1, x) - log_gamma(x + 1)
        return ways + log_rising(a, x) + log_rising(b, n - x) - log_rising(a + b, n)

    def _scipy(self) -> SciPy:
        return "betabinom", (self.n.astype(np.int64), self.a, self.b), 0, 1

    @cached_property
    def _tally(self) -> Tally:
        if self.n > MAX_COUNTS:
            raise ValueError(f"BetaBinomial's tails are added up only to n = {MAX_COUNTS:,}.")
        values = np.arange(self.n + 1)
        return Tally(values, self.density(values))

    def raw_tail(self, x: np.ndarray, upper: bool) -> np.ndarray:
        # SciPy adds the terms afresh for each x, and takes the upper tail as one minus the lower.
        if not self._shape:
            return self._tally.raw_tail(x, upper)
        if np.max(self.n) > np.prod(self._shape):  # SciPy's loop is then the shorter
            return super().raw_tail(x, upper)
        counts = np.arange(np.max(self.n) + 1)
        in_tail = (np.exp(self.raw_log_density(k)) * ((k > x) == upper) for k in counts)
        return np.minimum(sum(in_tail), 1)


class DiscreteUniform(_Count):
    """Each whole number from low to high, both included, is equally probable.

    >>> import bayeslab as bl
    >>> bl.DiscreteUniform(low=1, high=6).mean()
    3.5
    """

    low: Any
    high: Any
    rules = {"low": INTEGER, "high": INTEGER}

    def __post_init__(self) -> None:
        super().__post_init__()
        if not solving.get() and np.any(self.low > self.high):
            raise ValueError(f"DiscreteUniform's low must not exceed its high; got {self!r}.")

    @property
    def support(self) -> tuple[Any, Any]:
        return self.low, self.high

    def formula(self, x: np.ndarray) -> np.ndarray:
        return np.zeros_like(x) - np.log1p(self.high - self.low)

    def _scipy(self) -> SciPy:
        return "randint", (self.low.astype(np.int64), self.high.astype(np.int64) + 1), 0, 1
