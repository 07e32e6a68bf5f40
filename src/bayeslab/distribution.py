"""The questions that every distribution answers, each written once."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ._numerics import highest
from ._numerics.integrals import Estimate, Integrator
from ._numerics.protocol import log_odds_at
from .functions import TRIAL_LEVELS, Function, elementwise

Seed = int | np.random.Generator | None

MAX_COUNTS = 10_000_000
_FEW_COUNTS = 500  # an HPD set among them stops at twice the mass that `_counts` leaves out
_FLAT = 2e-3  # a log density that varies by less than this is flat, but for a mesh's errors


def numbers(name: str, value: ArrayLike) -> np.ndarray:
    """`value` as an array of floats, none of them NaN."""
    array = np.asarray(value)
    if array.dtype.kind not in "biuf" or np.isnan(array).any():
        raise ValueError(f"{name} must be a number, or an array of numbers; got {value!r}.")
    return array.astype(float, copy=False)


def unwrapped(result: Any) -> Any:
    """An array as it is, but a single number as a Python float."""
    return result if np.ndim(result) else float(result)


def check_level(level: float) -> None:
    """Refuse a level that no interval can have."""
    if not (isinstance(level, Real) and 0 < level < 1):
        raise ValueError(f"level must lie between 0 and 1, such as 0.95; got {level!r}.")


class Distribution:
    """A family, a marginal, a predictive or a derived quantity.

    Each answers the same questions: `mean`, `sd`, `median`, `mode`, `quantile`, `density`,
    `probability`, `interval`, `hpd`, `expect` and `sample`.
    """

    # A subclass supplies its support and the raw methods of `RawDistribution`, in
    # _numerics/protocol.py. The questions are built on those, and a formula may replace any.

    discrete = False
    reach = 230.0  # a tail of 1e-100
    _tolerance = 1e-11  # of an integral

    @property
    def support(self) -> tuple[Any, Any]:
        """The least and the greatest possible value."""
        return -np.inf, np.inf

    @property
    def listed(self) -> np.ndarray | None:
        """The possible values in order, if they are separate but need not be whole numbers."""
        return None

    def raw_log_density(self, x: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def raw_tail(self, x: np.ndarray, upper: bool) -> np.ndarray:
        raise NotImplementedError

    def raw_log_tail(self, x: np.ndarray, upper: bool) -> np.ndarray:
        return np.log(self.raw_tail(x, upper))

    def _has_reached(self, x: np.ndarray, p: Any, upper: bool) -> np.ndarray:
        """Whether x is at or past the quantile, but for rounding."""
        tail = self.raw_tail(x, upper)
        return tail <= p * (1 + 1e-12) if upper else tail >= p * (1 - 1e-12)

    def raw_quantile(self, p: Any, upper: bool) -> np.ndarray:
        # This one is for counts. It strides out until it has passed p, and then halves the gap.
        low = np.full(np.shape(p), self.support[0] - 1.0)
        high = low + 1
        while not (done := self._has_reached(high, p, upper) | (high > 1e300)).all():
            high = np.where(done, high, low + (high - low) * 16)
        while ((low < (middle := np.floor((low + high) / 2))) & (middle < high)).any():
            done = self._has_reached(middle, p, upper)
            low, high = np.where(done, low, middle), np.where(done, middle, high)
        return high

    def raw_at(self, log_odds: np.ndarray) -> np.ndarray:
        x, upper = np.empty(log_odds.shape), log_odds > 0
        with np.errstate(all="ignore"):
            x[upper] = self.raw_quantile(scipy.special.expit(-log_odds[upper]), upper=True)
            x[~upper] = self.raw_quantile(scipy.special.expit(log_odds[~upper]), upper=False)
        return x

    def raw_average(self, function: Function, kink: float | None = None) -> Estimate:
        """E[function(X)] for a function of arrays, with what is needed to judge it."""
        return self._integrator.estimate(function, kink)

    def _require_single(self, question: str) -> None:
        """Refuse a question that has no answer for several distributions at once."""

    @property
    def _has_point_masses(self) -> bool:
        return self.discrete

    def _value(self, x: Any) -> Any:
        """A value of the variable as users want it: a Python number where there is only one."""
        if np.ndim(x):
            return x
        return int(x) if self.discrete and float(x).is_integer() else float(x)

    def log_density(self, x: ArrayLike) -> Any:
        """The natural logarithm of `density(x)`."""
        with np.errstate(all="ignore"):
            return unwrapped(self.raw_log_density(numbers("x", x)))

    def density(self, x: ArrayLike) -> Any:
        """The probability density at x, or for counts the probability of x."""
        with np.errstate(over="ignore"):
            return unwrapped(np.exp(self.log_density(x)))

    def probability(self, *, above: ArrayLike | None = None, below: ArrayLike | None = None) -> Any:
        """Pr(above < X < below). Give either bound or both; for counts too, both are strict."""
        if above is None and below is None:
            raise ValueError("Give above=, below= or both.")
        low = numbers("above", -np.inf if above is None else above)
        high = numbers("below", np.inf if below is None else below)
        if np.any(low > high):
            raise ValueError(f"above={low} exceeds below={high}, so nothing lies between them.")
        if self._has_point_masses:
            high = np.nextafter(high, -np.inf)
        with np.errstate(all="ignore"):
            beyond = self.raw_tail(low, upper=True)
            from_right = beyond - self.raw_tail(high, upper=True)
            from_left = self.raw_tail(high, upper=False) - self.raw_tail(low, upper=False)
        return unwrapped(np.clip(np.where(beyond < 0.5, from_right, from_left), 0, 1))

    def quantile(self, p: ArrayLike) -> Any:
        """The least x with Pr(X <= x) >= p: the inverse of the distribution function."""
        shares = numbers("p", p)
        if ((shares < 0) | (shares > 1)).any():
            raise ValueError(f"p must lie from 0 to 1; got {p!r}.")
        with np.errstate(all="ignore"):
            return self._value(self._quantile(shares))

    def _quantile(self, p: np.ndarray) -> np.ndarray:
        inside = (p > 0) & (p < 1)
        if inside.all():
            return self.raw_quantile(p, upper=False)
        ends = np.where(p == 0, *self.support)
        return np.where(inside, self.raw_quantile(np.where(inside, p, 0.5), upper=False), ends)

    def median(self) -> Any:
        """The quantile at one half."""
        return self.quantile(0.5)

    def interval(self, level: float = 0.95) -> tuple[Any, Any]:
        """The credible interval that leaves (1 - level) / 2 in each tail."""
        check_level(level)
        tail = np.float64((1 - level) / 2)
        low, high = self.raw_quantile(tail, upper=False), self.raw_quantile(tail, upper=True)
        return self._value(low), self._value(high)

    def hpd(self, level: float = 0.95) -> list[tuple[Any, Any]]:
        """The highest-density set, which is the shortest to hold `level`: a list of intervals."""
        check_level(level)
        self._require_single("hpd")
        with np.errstate(all="ignore"):
            return [(self._value(low), self._value(high)) for low, high in self._hpd(level)]

    def _hpd(self, level: float) -> highest.Pieces:
        if self.discrete:
            return highest.of_counts(*self._counts((1 - level) / 1000), level)
        x = self._outline()
        bulk = x[np.abs(log_odds_at(self, x)) < 7]  # all but a thousandth in each tail
        if np.ptp(self.raw_log_density(bulk)) < _FLAT:
            return [self.interval(level)]  # on a flat density, any set would do
        pieces = highest.of_curve(x, self.raw_log_density, lambda x: self.raw_tail(x, False), level)
        return [(self._snap(low, x), self._snap(high, x)) for low, high in pieces]

    def _outline(self) -> np.ndarray:
        """Enough points, in order, to show every peak and valley of the density."""
        x = np.unique(self.raw_at(np.sinh(np.linspace(-3.8, 3.8, 1501))))
        return x[np.isfinite(x)]

    def _snap(self, value: float, outline: np.ndarray) -> float:
        """An outline stops just short of a boundary, so an end close to one stands for it."""
        for end, bound in zip(outline[[0, -1]], self.support, strict=True):
            if value == end and abs(end - bound) < 0.02 * abs(end - self.median()):
                return bound
        return value

    def _counts(self, left_out: float) -> tuple[np.ndarray, np.ndarray]:
        """The possible counts, bar a negligible share, and the probability of each."""
        if self.listed is not None:
            return self.listed, self.density(self.listed)
        low, high = self.raw_at(np.array([-35.0, -np.log(left_out)]))
        # Among so many counts, one that was left out may be as probable as those that matter.
        if high - low > _FEW_COUNTS and self.support[1] - low < MAX_COUNTS / 100:
            high = self.support[1]
        if high - low > MAX_COUNTS:
            raise ValueError(f"More than {MAX_COUNTS:,} counts are plausible. Use interval().")
        values = np.arange(low, high + 1)
        return values, self.density(values)

    def mode(self) -> Any:
        """Where the density is highest."""
        self._require_single("mode")
        if self.discrete:
            values, masses = self._counts(1e-4)
            return self._value(values[np.argmax(masses)])
        x = self._outline()
        height = self.log_density(x)
        top = int(np.argmax(height))
        for end in (0, x.size - 1):
            if height[end] >= height[top] - 1e-7:
                return float(self._snap(x[end], x))
        near = slice(top - 1, top + 2)
        curve = np.polyfit((x[near] - x[top]) / np.ptp(x[near]), height[near].clip(-1e3), 2)
        return float(x[top] - np.ptp(x[near]) * curve[1] / (2 * curve[0]))

    def mean(self) -> Any:
        """The expected value: `inf` or `nan` if a formula shows that there is none."""
        centre = self.median()  # taken out first, lest a large offset hide a heavy tail
        return centre + self.expect(lambda x: x - centre)

    def sd(self) -> Any:
        """The standard deviation."""
        mean = self.mean()
        return self.expect(lambda x: (x - mean) ** 2) ** 0.5 if np.isfinite(mean) else abs(mean)

    def sample(self, size: int | tuple[int, ...], seed: Seed = None) -> np.ndarray:
        """Independent random draws."""
        return self.raw_at(np.random.default_rng(seed).logistic(size=size))

    def expect(self, function: Function, *, kink: float | None = None) -> float:
        """E[function(X)], by integration. `kink` names a point near which to look closely."""
        self._require_single("expect")
        with np.errstate(all="ignore"):
            return self._expect(elementwise(function, self._trial), kink)

    def _expect(self, function: Function, kink: float | None) -> float:
        return self._integrator.infinite_far_out(function) or self.raw_average(function, kink).value

    @cached_property
    def _trial(self) -> np.ndarray:
        """A few values on which to try a user's function."""
        return self._integrator.quantiles(TRIAL_LEVELS)

    @cached_property
    def _integrator(self) -> Integrator:
        return Integrator(self, self._tolerance)

    def __repr__(self) -> str:
        low, high = self.interval()
        return f"<distribution with median {self.median():.4g}, 95% in ({low:.4g}, {high:.4g})>"


class Vector(Distribution):
    """The parts of a vector parameter, or a prediction for each row. Index it for one of them.

    A question gets an answer from each part, along the last axis. As in a family with array
    parameters, `density(y)` and `probability(above=y)` pair the parts with the entries of y.
    """

    def __init__(self, parts: Sequence[Distribution]) -> None:
        self._parts = tuple(parts)

    def __len__(self) -> int:
        return len(self._parts)

    def __iter__(self) -> Iterator[Distribution]:
        return iter(self._parts)

    def __getitem__(self, index: Any) -> Any:
        return Vector(self._parts[index]) if isinstance(index, slice) else self._parts[index]

    def _ask(self, question: str, *arguments: Any, **options: Any) -> Any:
        answers = [getattr(part, question)(*arguments, **options) for part in self]
        return np.moveaxis(np.array(answers), 0, -1)

    def _ask_in_pairs(self, question: str, **values: ArrayLike | None) -> Any:
        """Put a question to each part, with that part's entry of each value."""
        given = {name: numbers(name, x) for name, x in values.items() if x is not None}
        for name, x in given.items():
            if x.shape[-1:] not in ((), (1,), (len(self),)):
                raise ValueError(
                    f"{name} has {x.shape[-1]} values for {len(self)} distributions. Give one for "
                    f"each, or write {name}[:, None] to put every value to every distribution."
                )
            given[name] = np.broadcast_to(x, (*x.shape[:-1], len(self)))
        answers = [
            getattr(part, question)(**{name: x[..., i] for name, x in given.items()})
            for i, part in enumerate(self)
        ]
        return np.stack(answers, axis=-1)

    @property
    def discrete(self) -> bool:  # type: ignore[override]
        return all(part.discrete for part in self)

    @property
    def support(self) -> tuple[Any, Any]:
        low, high = np.transpose([part.support for part in self])
        return low, high

    def log_density(self, x: ArrayLike) -> Any:
        return self._ask_in_pairs("log_density", x=x)

    def probability(self, *, above: ArrayLike | None = None, below: ArrayLike | None = None) -> Any:
        return self._ask_in_pairs("probability", above=above, below=below)

    def quantile(self, p: ArrayLike) -> Any:
        return self._ask("quantile", p)

    def interval(self, level: float = 0.95) -> Any:
        return self._ask("interval", level)

    def hpd(self, level: float = 0.95) -> list[Any]:
        return [part.hpd(level) for part in self]

    def mode(self) -> Any:
        return self._ask("mode")

    def mean(self) -> Any:
        return self._ask("mean")

    def sd(self) -> Any:
        return self._ask("sd")

    def expect(self, function: Function, *, kink: float | None = None) -> Any:
        return self._ask("expect", function, kink=kink)

    def sample(self, size: int | tuple[int, ...], seed: Seed = None) -> np.ndarray:
        raise ValueError("The parts depend on each other. Use the posterior's sample().")

    def __repr__(self) -> str:
        return f"<{len(self)} distributions>"
