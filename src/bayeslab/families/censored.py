"""A variable that is recorded only up to its bounds."""

from dataclasses import field
from functools import partial
from typing import Any, Self

import numpy as np

from .._numerics import highest
from ..distribution import Distribution, Seed, numbers, unwrapped
from ..errors import ModelFault
from ..functions import Function
from .base import Family
from .from_scipy import as_family

_NO_ATOM = 1e-6  # less mass than this at a bound is left out of a mode or an HPD


class Clipped(Distribution):
    """Any distribution, with the mass beyond each bound moved onto that bound, as an *atom*."""

    _has_point_masses = True

    def __init__(self, distribution: Any, low: Any, high: Any) -> None:
        self.distribution, self.low, self.high = distribution, low, high

    @property
    def discrete(self) -> bool:  # type: ignore[override]
        return self.distribution.discrete

    def _clip(self, x: Any) -> Any:
        return np.clip(x, self.low, self.high)

    @property
    def support(self) -> tuple[Any, Any]:
        low, high = self.distribution.support
        return self._clip(low), self._clip(high)

    def raw_log_density(self, x: np.ndarray) -> np.ndarray:
        inside = (x > self.low) & (x < self.high)
        result = np.where(inside, self.distribution.raw_log_density(x), -np.inf)
        for upper, bound in ((False, self.low), (True, self.high)):
            if not (there := (x == bound) & np.isfinite(x)).any():
                continue
            edge = bound
            if np.ndim(bound):  # other rows borrow one: an unused NaN would spoil slopes for `nuts`
                edge = np.where(there, x, np.where(there, x, -np.inf).max())
            if upper:  # a count at `high` is in the tail
                edge = np.nextafter(edge, -np.inf)
            result = np.where(there, self.distribution.raw_log_tail(edge, upper), result)
        return result

    def raw_tail(self, x: np.ndarray, upper: bool) -> np.ndarray:
        tail = self.distribution.raw_tail(x, upper)
        return np.where(x < self.low, upper, np.where(x >= self.high, not upper, tail))

    def raw_quantile(self, p: Any, upper: bool) -> np.ndarray:
        return self._clip(self.distribution.raw_quantile(p, upper))

    def sample(self, size: int | tuple[int, ...], seed: Seed = None) -> np.ndarray:
        return self._clip(self.distribution.sample(size, seed))

    def expect(self, function: Function, *, kink: float | None = None) -> float:
        self._require_single("expect")
        return self.distribution.expect(lambda x: function(self._clip(x)), kink=kink)

    def mean(self) -> Any:
        if np.isinf(self.support).any():  # an uncensored tail may rule out any mean: that raises
            self.distribution.mean()
        return super().mean()

    def sd(self) -> Any:
        if np.isinf(self.support).any():
            self.distribution.sd()
        return super().sd()

    def atoms(self) -> dict[float, float]:
        """The probability of each bound that has any to speak of, the greater first."""
        masses = {float(x): self.density(x) for x in (self.low, self.high)}
        bounds = sorted(masses, key=lambda x: -masses[x])
        return {x: masses[x] for x in bounds if masses[x] > _NO_ATOM}

    def mode(self) -> Any:
        """The most probable value. Beside a density, that is the bound with the greater mass."""
        self._require_single("mode")
        if self.discrete:
            return super().mode()
        return next(iter(self.atoms())) if self.atoms() else self.distribution.mode()

    def _hpd(self, level: float) -> highest.Pieces:
        """An atom has no length, so the shortest set takes those first."""
        if self.discrete:
            return super()._hpd(level)
        if not (atoms := self.atoms()):
            return self._clip(self.distribution.hpd(level))
        pieces = []
        if (rest := level - sum(atoms.values())) > 0:
            x, cdf = self._outline(), partial(self.distribution.raw_tail, upper=False)
            ends = highest.of_curve(x, self.distribution.raw_log_density, cdf, rest)
            pieces = [(self._snap(low, x), self._snap(high, x)) for low, high in ends]
        needed = list(atoms)[:1] if max(atoms.values()) >= level else list(atoms)
        return sorted(pieces + [(x, x) for x in needed if x not in np.ravel(pieces)])


class Censored(Clipped, Family):
    """A value at `low` means "at or below", and one at `high` means "at or above".

    There the density is the probability of that tail. The bounds are known numbers, which may
    differ by row and be infinite: for lifetimes, `high=np.where(still_alive, times, np.inf)`.
    As a prediction it is the censored value; to predict the true one, leave `Censored` out.

    >>> import bayeslab as bl
    >>> round(bl.Censored(bl.Exponential(rate=0.5), high=2).density(2), 4)  # exp(-1)
    0.3679
    """

    distribution: Any = field(kw_only=False)
    low: Any = -np.inf
    high: Any = np.inf
    combines = False

    def __post_init__(self) -> None:
        whole = as_family(self.distribution, "What is censored")
        if not (whole.proper and whole.combines) or whole.has_fractions:
            raise ModelFault(f"{whole.name} cannot be censored. Give a proper density, or counts.")
        low = numbers("Censored's low", -np.inf if self.low is None else self.low).copy()
        high = numbers("Censored's high", np.inf if self.high is None else self.high).copy()
        if max(low.ndim, high.ndim) > 1:
            raise ModelFault(
                "Censored's bounds must be known: each a number, or one for each row. They cannot "
                "depend on the parameters."
            )
        if (low >= high).any():
            raise ModelFault("Censored's low must be below its high, in every row.")
        if whole.discrete and ((np.floor(low) < low) | (np.floor(high) < high)).any():
            raise ModelFault("Counts must be censored at whole numbers.")
        self.__dict__.update(distribution=whole, low=low[()], high=high[()])
        super().__post_init__()

    @property
    def parameters(self) -> dict[str, Any]:
        return self.distribution.parameters | {"low bound": self.low, "high bound": self.high}

    def with_parameters(self, parameters: dict[str, Any]) -> Self:
        own = {name: parameters[name] for name in self.distribution.parameters}
        low, high = parameters["low bound"], parameters["high bound"]
        return type(self)(distribution=self.distribution.with_parameters(own), low=low, high=high)

    formula = Clipped.raw_log_density
    sample = Family.sample

    def has_mass_at(self, x: np.ndarray) -> Any:
        return self.discrete or (x == self.low) | (x == self.high)

    def rounded_off(self, x: np.ndarray) -> Any:
        # A tail with no formula for its log falls from a tiny number to zero, which is a cliff.
        (low, high), whole = self.distribution.support, self.distribution
        lost = (self.formula(x) == -np.inf) & (x > low) & (x < high)
        return np.where((x == self.low) | (x == self.high), lost, whole.rounded_off(x))

    def raw_sample(self, shape: Any, rng: np.random.Generator) -> np.ndarray:
        drawn = self.distribution.raw_sample(shape, rng)
        return self._clip(drawn).astype(drawn.dtype)

    def _for_each(self, question: Any) -> Any:
        """A question that has no formula, put to each distribution of an array in turn."""
        ask = np.vectorize(lambda **one: question(self.with_parameters(one)), otypes=[float])
        return unwrapped(ask(**self.parameters))

    def mean(self) -> Any:
        return self._for_each(Distribution.mean)

    def sd(self) -> Any:
        return self._for_each(Distribution.sd)

    def __repr__(self) -> str:
        low, high = self._show(self.low), self._show(self.high)
        return f"Censored({self.distribution!r}, low={low}, high={high})"
