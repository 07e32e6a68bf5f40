"""The continuous families, under the textbook's names."""

from typing import Any, NoReturn

import numpy as np
import scipy

from .._numerics import highest
from .._numerics.logmath import (
    LOG_ROOT_TWO_PI,
    log_beta_density,
    log_gamma_density,
    log_rising,
    times,
)
from ..observations import Observations
from .base import HALF_LINE, Family, SciPy
from .rules import POSITIVE, REAL, solving


def _log_normal(x: Any, mu: Any, sigma: Any) -> np.ndarray:
    z = (x - mu) * (np.sqrt(0.5) / sigma)
    z *= z
    return -(np.log(sigma) + LOG_ROOT_TWO_PI) - z


def _log_normal_sum(data: Observations, mu: Any, sigma: Any) -> np.ndarray:
    return data.n * _log_normal(data.mean, mu, sigma) - 0.5 * data.squares / sigma / sigma


def _log_normal_tail(z: Any, upper: bool) -> np.ndarray:
    return scipy.special.log_ndtr(-z if upper else z)


def _log_tail_of_hazard(hazard: Any, upper: bool) -> np.ndarray:
    """Given the cumulative hazard, which is -log Pr(X > x)."""
    return -hazard if upper else np.log(-np.expm1(-hazard))


def _log_student(x: Any, df: Any, mu: Any, sigma: Any) -> np.ndarray:
    constant = log_rising(df / 2, 0.5) - 0.5 * np.log(np.pi * df) - np.log(sigma)
    return constant - (df + 1) / 2 * np.log1p(((x - mu) / (sigma * np.sqrt(df))) ** 2)


class Normal(Family):
    """Density ∝ exp(-(x - mu)² / 2 sigma²). `sigma` is the standard deviation, not the variance.

    >>> import bayeslab as bl
    >>> round(bl.Normal(mu=0, sigma=1).quantile(0.975), 2)
    1.96
    """

    mu: Any
    sigma: Any
    rules = {"mu": REAL, "sigma": POSITIVE}

    def formula(self, x: np.ndarray) -> np.ndarray:
        return _log_normal(x, self.mu, self.sigma)

    def log_likelihood(self, data: Observations) -> np.ndarray:
        return _log_normal_sum(data, self.mu, self.sigma)

    def raw_log_tail(self, x: np.ndarray, upper: bool) -> np.ndarray:
        return _log_normal_tail((x - self.mu) / self.sigma, upper)

    def _scipy(self) -> SciPy:
        return "norm", (), self.mu, self.sigma

    def mode(self) -> Any:
        return self.median()


class LogNormal(Family):
    """log X is Normal(mu, sigma).

    >>> import bayeslab as bl
    >>> bl.LogNormal(mu=0, sigma=2).median()
    1.0
    """

    mu: Any
    sigma: Any
    rules = {"mu": REAL, "sigma": POSITIVE}
    support = HALF_LINE

    def formula(self, x: np.ndarray) -> np.ndarray:
        return np.where(x > 0, _log_normal(np.log(x), self.mu, self.sigma) - np.log(x), -np.inf)

    def log_likelihood(self, data: Observations) -> np.ndarray:
        return _log_normal_sum(data.logs, self.mu, self.sigma) - data.n * data.logs.mean

    def raw_log_tail(self, x: np.ndarray, upper: bool) -> np.ndarray:
        return _log_normal_tail((np.log(np.maximum(x, 0)) - self.mu) / self.sigma, upper)

    def _scipy(self) -> SciPy:
        return "lognorm", (self.sigma,), 0, np.exp(self.mu)

    def mode(self) -> Any:
        return self._value(np.exp(self.mu - self.sigma**2))


class StudentT(Family):
    """Density ∝ (1 + z² / df)^(-(df + 1) / 2), with z = (x - mu) / sigma. `sigma` is a scale.

    >>> import bayeslab as bl
    >>> bl.StudentT(df=2, mu=0, sigma=1).sd()
    inf
    """

    df: Any
    mu: Any
    sigma: Any
    rules = {"df": POSITIVE, "mu": REAL, "sigma": POSITIVE}

    def formula(self, x: np.ndarray) -> np.ndarray:
        return _log_student(x, self.df, self.mu, self.sigma)

    def _scipy(self) -> SciPy:
        return "t", (self.df,), self.mu, self.sigma

    def mean(self) -> Any:
        return self._value(np.where(self.df > 1, self.median(), np.nan))

    def mode(self) -> Any:
        return self.median()


class Cauchy(Family):
    """Density 1 / (π scale (1 + z²)), with z = (x - loc) / scale. It has no mean.

    >>> import bayeslab as bl
    >>> bl.Cauchy(loc=0, scale=1).mean()
    nan
    """

    loc: Any
    scale: Any
    rules = {"loc": REAL, "scale": POSITIVE}

    def formula(self, x: np.ndarray) -> np.ndarray:
        return _log_student(x, 1.0, self.loc, self.scale)

    def _scipy(self) -> SciPy:
        return "cauchy", (), self.loc, self.scale

    def mode(self) -> Any:
        return self._value(self.loc + np.zeros(self._shape))


class _Falling(Family):
    """A density on x ≥ 0 that is highest at zero."""

    support = HALF_LINE

    def mode(self) -> Any:
        return self._value(np.zeros(self._shape))


class HalfNormal(_Falling):
    """The size of a Normal(0, sigma) variable.

    >>> import bayeslab as bl
    >>> round(bl.HalfNormal(sigma=1).quantile(0.95), 2)
    1.96
    """

    sigma: Any
    rules = {"sigma": POSITIVE}

    def formula(self, x: np.ndarray) -> np.ndarray:
        return np.log(2) + _log_normal(x, 0, self.sigma)

    def _scipy(self) -> SciPy:
        return "halfnorm", (), 0, self.sigma


class HalfCauchy(_Falling):
    """The size of a Cauchy(0, scale) variable.

    >>> import bayeslab as bl
    >>> round(bl.HalfCauchy(scale=5).median(), 6)
    5.0
    """

    scale: Any
    rules = {"scale": POSITIVE}

    def formula(self, x: np.ndarray) -> np.ndarray:
        return np.log(2) + _log_student(x, 1.0, 0, self.scale)

    def _scipy(self) -> SciPy:
        return "halfcauchy", (), 0, self.scale


class Exponential(_Falling):
    """Density rate · exp(-rate x). It takes a rate, not a scale.

    >>> import bayeslab as bl
    >>> bl.Exponential(rate=4).mean()
    0.25
    """

    rate: Any
    rules = {"rate": POSITIVE}

    def formula(self, x: Any) -> np.ndarray:
        return np.log(self.rate) - self.rate * x

    def log_likelihood(self, data: Observations) -> np.ndarray:
        return data.n * self.formula(data.mean)

    def raw_log_tail(self, x: np.ndarray, upper: bool) -> np.ndarray:
        return _log_tail_of_hazard(self.rate * np.maximum(x, 0), upper)

    def _scipy(self) -> SciPy:
        return "expon", (), 0, 1 / self.rate


class Lomax(_Falling):
    """Pr(X > x) = (1 + x / scale)^(-shape): a Pareto distribution that starts at zero.

    >>> import bayeslab as bl
    >>> bl.Lomax(shape=7, scale=6).mean()
    1.0
    """

    shape: Any
    scale: Any
    rules = {"shape": POSITIVE, "scale": POSITIVE}

    def formula(self, x: np.ndarray) -> np.ndarray:
        return np.log(self.shape / self.scale) - (self.shape + 1) * np.log1p(x / self.scale)

    def _scipy(self) -> SciPy:
        return "lomax", (self.shape,), 0, self.scale

    def mean(self) -> Any:
        with np.errstate(divide="ignore"):
            return self._value(self.scale / np.maximum(self.shape - 1, 0))


class Gamma(Family):
    """Density ∝ x^(shape - 1) exp(-rate x). It takes a rate, not a scale.

    >>> import bayeslab as bl
    >>> bl.Gamma(shape=10, rate=5).mean()
    2.0
    """

    shape: Any
    rate: Any
    rules = {"shape": POSITIVE, "rate": POSITIVE}
    support = HALF_LINE

    def formula(self, x: Any) -> np.ndarray:
        return log_gamma_density(x, self.shape, self.rate)

    def log_likelihood(self, data: Observations) -> np.ndarray:
        spread = data.logs.mean - np.log(data.mean)
        return data.n * (self.formula(data.mean) + (self.shape - 1) * spread)

    def _scipy(self) -> SciPy:
        return "gamma", (self.shape,), 0, 1 / self.rate

    def mode(self) -> Any:
        return self._value(np.maximum(self.shape - 1, 0) / self.rate)


class InverseGamma(Family):
    """Density ∝ x^(-shape - 1) exp(-scale / x): 1 / X is Gamma(shape, rate=scale).

    >>> import bayeslab as bl
    >>> bl.InverseGamma(shape=0.1, scale=2).mean()
    inf
    """

    shape: Any
    scale: Any
    rules = {"shape": POSITIVE, "scale": POSITIVE}
    support = HALF_LINE

    def formula(self, x: np.ndarray) -> np.ndarray:
        result = log_gamma_density(1 / x, self.shape, self.scale) - 2 * np.log(x)
        return np.where(x > 0, result, -np.inf)

    def _scipy(self) -> SciPy:
        return "invgamma", (self.shape,), 0, self.scale

    def mode(self) -> Any:
        return self._value(self.scale / (self.shape + 1))


class Weibull(Family):
    """Pr(X > x) = exp(-(x / scale)^shape).

    >>> import bayeslab as bl
    >>> round(bl.Weibull(shape=2, scale=3).probability(above=3), 4)
    0.3679
    """

    shape: Any
    scale: Any
    rules = {"shape": POSITIVE, "scale": POSITIVE}
    support = HALF_LINE

    def formula(self, x: np.ndarray) -> np.ndarray:
        log = np.log(x) - np.log(self.scale)
        constant = np.log(self.shape) - np.log(self.scale)
        return constant + times(self.shape - 1, log) - np.exp(self.shape * log)

    def raw_log_tail(self, x: np.ndarray, upper: bool) -> np.ndarray:
        return _log_tail_of_hazard((np.maximum(x, 0) / self.scale) ** self.shape, upper)

    def _scipy(self) -> SciPy:
        return "weibull_min", (self.shape,), 0, self.scale

    def mode(self) -> Any:
        return self._value(self.scale * np.maximum(1 - 1 / self.shape, 0) ** (1 / self.shape))


class Uniform(Family):
    """Density 1 / (high - low) from low to high. Its mode and HPD are taken at the centre.

    >>> import bayeslab as bl
    >>> bl.Uniform(low=4, high=8).density(5)
    0.25
    """

    low: Any
    high: Any
    rules = {"low": REAL, "high": REAL}

    def __post_init__(self) -> None:
        super().__post_init__()
        if not solving.get() and np.any(self.low >= self.high):
            raise ValueError(f"Uniform's low must be below its high; got {self!r}.")

    @property
    def support(self) -> tuple[Any, Any]:
        return self.low, self.high

    def formula(self, x: np.ndarray) -> np.ndarray:
        return np.zeros_like(x) - np.log(self.high - self.low)

    def log_likelihood(self, data: Observations) -> np.ndarray:
        return data.n * self.raw_log_density(data.distinct[0][[0, -1]]).min(axis=-1)

    def _scipy(self) -> SciPy:
        return "uniform", (), self.low, self.high - self.low

    def mode(self) -> Any:
        return self.median()

    def _hpd(self, level: float) -> highest.Pieces:
        return [self.interval(level)]


class Beta(Family):
    """Density ∝ x^(a - 1) (1 - x)^(b - 1) from 0 to 1. If a, b < 1 the HPD is in two pieces.

    >>> import bayeslab as bl
    >>> bl.Beta(a=0.5, b=4.5).mode()
    0.0
    """

    a: Any
    b: Any
    rules = {"a": POSITIVE, "b": POSITIVE}
    support = (0.0, 1.0)
    reach = 100.0  # SciPy's inverse gives up further out

    def formula(self, x: np.ndarray) -> np.ndarray:
        return log_beta_density(x, self.a, self.b)

    def _scipy(self) -> SciPy:
        return "beta", (self.a, self.b), 0, 1

    def raw_quantile(self, p: Any, upper: bool) -> np.ndarray:
        # `stats.beta` warns, and is wrong, far into the lower tail of Beta(0.5, 3).
        return (scipy.special.betainccinv if upper else scipy.special.betaincinv)(self.a, self.b, p)

    def mode(self) -> Any:
        a, b = self.a, self.b
        with np.errstate(all="ignore"):
            mode = np.where((a > 1) & (b > 1), (a - 1) / (a + b - 2), a > b)
        return self._value(np.where((a == 1) & (b == 1), 0.5, mode))

    def _hpd(self, level: float) -> highest.Pieces:
        if self.a == self.b == 1:
            return [self.interval(level)]
        if self.a < 1 and self.b < 1:
            low, high = self._level_ends(lambda x: -self.formula(x), 1 - level)
            return [(0, low), (high, 1)]
        return super()._hpd(level)


class _Improper(Family):
    """A prior with infinite total mass. It has a density, and answers nothing else."""

    proper = False

    def _scipy(self) -> NoReturn:
        raise ValueError(f"{self!r} is improper, so it has no probabilities, moments or draws.")

    def mode(self) -> NoReturn:
        self._scipy()


class Flat(_Improper):
    """The improper prior with density 1 on the whole line.

    >>> import bayeslab as bl
    >>> bl.Flat().density(-7)
    1.0
    """

    def formula(self, x: np.ndarray) -> np.ndarray:
        return np.zeros_like(x)


class LogFlat(_Improper):
    """The improper prior with density 1 / x on x > 0, which is flat in log x.

    >>> import bayeslab as bl
    >>> bl.LogFlat().density(4)
    0.25
    """

    support = HALF_LINE

    def formula(self, x: np.ndarray) -> np.ndarray:
        return -np.log(x)
