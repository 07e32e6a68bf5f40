"""The conjugate models, whose posterior is the prior with new numbers in it."""

from collections.abc import Callable, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any, ClassVar, Self

import numpy as np

from .distribution import Distribution
from .families.base import Family
from .families.continuous import (
    Beta,
    Exponential,
    Gamma,
    InverseGamma,
    LogNormal,
    Lomax,
    Normal,
    StudentT,
    Weibull,
)
from .families.counts import BetaBinomial, Binomial, Geometric, NegativeBinomial, Poisson
from .families.predictives import BetaGeometric, LogStudentT, RootLomax
from .families.rules import COUNT, POSITIVE, REAL, ByKeyword
from .functions import Batch
from .model import Model
from .observations import Observations


class Conjugate(ByKeyword, Model):
    """A model that knows its own update. `grid` and `mcmc` take it too."""

    _allowed: ClassVar[str] = "a number"  # what an observation must be
    _data_model: ClassVar[Callable[..., Family]]

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, value in self.parameters.items():
            if value.ndim:
                raise ValueError(
                    f"{type(self).__name__}'s {name} must be one number, not an array."
                )

    @cached_property
    def prior(self) -> Mapping[str, Any]:  # type: ignore[override]
        return MappingProxyType(self._prior())

    @property
    def likelihood(self) -> Callable[..., Family]:  # type: ignore[override]
        return self._data_model

    def frozen(self) -> Self:
        return self  # it holds only numbers, and they cannot be changed

    def check(self, batch: Batch, data: np.ndarray | None = None) -> None:
        pass  # its functions are the package's own

    def check_data(self, data: Observations) -> None:
        """Refuse an observation that the likelihood cannot give."""
        needs = f"is outside the support: {type(self).__name__} needs it to be {self._allowed}"
        data.require(self._possible(data.values), needs)

    def update(self, data: Observations) -> Self:
        """The same model, with the posterior as its prior."""
        raise NotImplementedError

    def predictive(self) -> Distribution:
        """The distribution of the next observation."""
        raise NotImplementedError

    def marginal(self, name: str) -> Family:
        """The prior of one parameter, with any other integrated out."""
        return self.prior[name]

    def mode(self) -> dict[str, float]:
        """The joint mode of the prior."""
        return {name: prior.mode() for name, prior in self.prior.items()}

    def _prior(self) -> dict[str, Any]:
        raise NotImplementedError

    def _possible(self, x: np.ndarray) -> np.ndarray:
        return np.isfinite(x)

    def _with(self, **changes: Any) -> Self:
        return type(self)(**self.parameters | changes)

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value:.6g}" for name, value in self.parameters.items())
        return f"{type(self).__name__}({settings})"


class _GammaRate(Conjugate):
    shape: float
    rate: float
    rules = {"shape": POSITIVE, "rate": POSITIVE}

    def _prior(self) -> dict[str, Any]:
        return {"rate": Gamma(shape=self.shape, rate=self.rate)}


class _BetaChance(Conjugate):
    a: float
    b: float

    def _prior(self) -> dict[str, Any]:
        return {"p": Beta(a=self.a, b=self.b)}


def _is_count(x: np.ndarray) -> np.ndarray:
    return (x >= 0) & (x == np.floor(x))


class PoissonGamma(_GammaRate):
    """Poisson counts, whose `rate` has a Gamma(shape, rate) prior.

    >>> import bayeslab as bl
    >>> bl.exact(bl.PoissonGamma(shape=2, rate=1), [3, 0, 4, 1])["rate"]  # shape + Σx, rate + n
    Gamma(shape=10, rate=5)
    """

    _allowed = "a count"
    _possible = staticmethod(_is_count)

    def _data_model(self, rate: np.ndarray) -> Family:
        return Poisson(rate=rate)

    def update(self, data: Observations) -> Self:
        return self._with(shape=self.shape + data.values.sum(), rate=self.rate + data.n)

    def predictive(self) -> Distribution:
        return NegativeBinomial(r=self.shape, p=self.rate / (self.rate + 1))


class ExponentialGamma(_GammaRate):
    """Exponential waits, whose `rate` is Gamma(shape, rate).

    >>> import bayeslab as bl
    >>> bl.exact(bl.ExponentialGamma(shape=2, rate=1), [0.5, 0.5, 1])["rate"]  # + n, + Σx
    Gamma(shape=5, rate=3)
    """

    _allowed = "zero or more"

    def _possible(self, x: np.ndarray) -> np.ndarray:
        return x >= 0

    def _data_model(self, rate: np.ndarray) -> Family:
        return Exponential(rate=rate)

    def update(self, data: Observations) -> Self:
        return self._with(shape=self.shape + data.n, rate=self.rate + data.values.sum())

    def predictive(self) -> Distribution:
        return Lomax(shape=self.shape, scale=self.rate)


class BinomialBeta(_BetaChance):
    """Each observation counts successes in n trials; `p` is Beta(a, b).

    >>> import bayeslab as bl
    >>> bl.exact(bl.BinomialBeta(n=10, a=1, b=1), [3])["p"]  # a + successes, b + failures
    Beta(a=4, b=8)
    """

    n: int
    rules = {"n": COUNT, "a": POSITIVE, "b": POSITIVE}
    _allowed = "a count from 0 to n"

    def _possible(self, x: np.ndarray) -> np.ndarray:
        return _is_count(x) & (x <= self.n)

    def _data_model(self, p: np.ndarray) -> Family:
        return Binomial(n=self.n, p=p)

    def update(self, data: Observations) -> Self:
        successes = data.values.sum()
        return self._with(a=self.a + successes, b=self.b + (self.n * data.n - successes))

    def predictive(self) -> Distribution:
        return BetaBinomial(n=self.n, a=self.a, b=self.b)


class GeometricBeta(_BetaChance):
    """Failures before a success, counted from 0; `p` is Beta(a, b).

    >>> import bayeslab as bl
    >>> bl.exact(bl.GeometricBeta(a=1, b=1), [0, 4])["p"]  # a + n, b + Σx
    Beta(a=3, b=5)
    """

    rules = {"a": POSITIVE, "b": POSITIVE}
    _allowed = "a count"
    _possible = staticmethod(_is_count)

    def _data_model(self, p: np.ndarray) -> Family:
        return Geometric(p=p)

    def update(self, data: Observations) -> Self:
        return self._with(a=self.a + data.n, b=self.b + data.values.sum())

    def predictive(self) -> Distribution:
        return BetaGeometric(self.a, self.b)


class NormalNormal(Conjugate):
    """Normal data with known sigma; `mu` is Normal(mu, sd).

    >>> import bayeslab as bl
    >>> bl.exact(bl.NormalNormal(mu=0, sd=1, sigma=1), [3, 4, 5])["mu"]  # precisions add
    Normal(mu=3, sigma=0.5)
    """

    mu: float
    sd: float
    sigma: float
    rules = {"mu": REAL, "sd": POSITIVE, "sigma": POSITIVE}

    def _prior(self) -> dict[str, Any]:
        return {"mu": Normal(mu=self.mu, sigma=self.sd)}

    def _data_model(self, mu: np.ndarray) -> Family:
        return Normal(mu=mu, sigma=self.sigma)

    def update(self, data: Observations) -> Self:
        worth = (self.sigma / self.sd) ** 2  # the prior, in observations
        mu = data.mean + (self.mu - data.mean) * worth / (worth + data.n)
        return self._with(mu=mu, sd=self.sigma / np.sqrt(worth + data.n))

    def predictive(self) -> Distribution:
        return Normal(mu=self.mu, sigma=np.hypot(self.sd, self.sigma))


class NormalGamma(Conjugate):
    """Normal data with unknown `mu` and precision `tau`.

    tau is Gamma(shape, rate), and given tau, mu is normal with mean mu and precision kappa · tau.

    >>> import bayeslab as bl
    >>> bl.exact(bl.NormalGamma(mu=0, kappa=1, shape=2, rate=1), [1, 2, 3]).updated
    NormalGamma(mu=1.5, kappa=4, shape=3.5, rate=3.5)
    """

    mu: float
    kappa: float
    shape: float
    rate: float
    rules = {"mu": REAL, "kappa": POSITIVE, "shape": POSITIVE, "rate": POSITIVE}

    def _prior(self) -> dict[str, Any]:
        return {
            "tau": Gamma(shape=self.shape, rate=self.rate),
            "mu": lambda tau: Normal(mu=self.mu, sigma=1 / np.sqrt(self.kappa * tau)),
        }

    def _data_model(self, mu: np.ndarray, tau: np.ndarray) -> Family:
        return Normal(mu=mu, sigma=1 / np.sqrt(tau))

    def update(self, data: Observations) -> Self:
        kappa, surprise = self.kappa + data.n, self.mu - data.mean
        return self._with(
            mu=data.mean + surprise * self.kappa / kappa,
            kappa=kappa,
            shape=self.shape + data.n / 2,
            rate=self.rate + (data.squares + self.kappa * data.n / kappa * surprise**2) / 2,
        )

    def _student(self, spread: float) -> StudentT:
        sigma = np.sqrt(spread * self.rate / self.shape)
        return StudentT(df=2 * self.shape, mu=self.mu, sigma=sigma)

    def marginal(self, name: str) -> Family:
        return self._student(1 / self.kappa) if name == "mu" else super().marginal(name)

    def predictive(self) -> Distribution:
        return self._student(1 + 1 / self.kappa)

    def mode(self) -> dict[str, float]:
        return {"tau": float(max(self.shape - 0.5, 0) / self.rate), "mu": float(self.mu)}


class LogNormalGamma(NormalGamma):
    """The logarithms of the data follow NormalGamma.

    >>> import bayeslab as bl
    >>> meals = bl.exact(bl.LogNormalGamma(mu=-1, kappa=1, shape=10, rate=1), [1.0])
    >>> round(meals.predictive.median(), 4)
    0.6065
    """

    _allowed = "positive"

    def _possible(self, x: np.ndarray) -> np.ndarray:
        return x > 0

    def _data_model(self, mu: np.ndarray, tau: np.ndarray) -> Family:
        return LogNormal(mu=mu, sigma=1 / np.sqrt(tau))

    def update(self, data: Observations) -> Self:
        return super().update(data.logs)

    def predictive(self) -> Distribution:
        return LogStudentT(self._student(1 + 1 / self.kappa))


class WeibullInverseGamma(Conjugate):
    """Weibull data of known shape k.

    `beta`, which is the Weibull scale to the power k, is InverseGamma(shape, scale).

    >>> import bayeslab as bl
    >>> bl.exact(bl.WeibullInverseGamma(k=0.4, shape=0.1, scale=2), [1, 32])["beta"]  # + n, + Σx^k
    InverseGamma(shape=2.1, scale=7)
    """

    k: float
    shape: float
    scale: float
    rules = {"k": POSITIVE, "shape": POSITIVE, "scale": POSITIVE}
    _allowed = "positive"

    def _possible(self, x: np.ndarray) -> np.ndarray:
        return x > 0

    def _prior(self) -> dict[str, Any]:
        return {"beta": InverseGamma(shape=self.shape, scale=self.scale)}

    def _data_model(self, beta: np.ndarray) -> Family:
        return Weibull(shape=self.k, scale=beta ** (1 / self.k))

    def update(self, data: Observations) -> Self:
        powers = (data.values**self.k).sum()
        return self._with(shape=self.shape + data.n, scale=self.scale + powers)

    def predictive(self) -> Distribution:
        return RootLomax(self.k, Lomax(shape=self.shape, scale=self.scale))
