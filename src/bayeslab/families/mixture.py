"""A weighted blend of families."""

from functools import cached_property, reduce
from typing import Any, Self

import numpy as np

from .._numerics.bisection import least_float
from ..distribution import Distribution, unwrapped
from ..errors import ModelFault
from ..functions import Function
from .base import Family
from .from_scipy import as_family
from .rules import checked_shares

_DISTINCT = 1e-13  # points of an outline that are closer, for their size, count as one
_SLIGHT = -20  # a log density above this owes nothing to a term that rounding has spoilt


class Blend(Distribution):
    """Any distributions, each with a weight."""

    def __init__(self, weights: Any, components: Any) -> None:
        self.weights, self.components = weights, components

    @property
    def _pairs(self) -> list[tuple[Any, Any]]:
        return list(zip(self.weights, self.components, strict=True))

    @cached_property
    def support(self) -> tuple[Any, Any]:
        lows, highs = zip(*(part.support for part in self.components), strict=True)
        return reduce(np.minimum, lows), reduce(np.maximum, highs)

    def log_terms(self, x: np.ndarray) -> list[np.ndarray]:
        """log(weight × density), for each component."""
        return [np.log(weight) + part.raw_log_density(x) for weight, part in self._pairs]

    def raw_log_density(self, x: np.ndarray) -> np.ndarray:
        return reduce(np.logaddexp, self.log_terms(x))

    def raw_tail(self, x: np.ndarray, upper: bool) -> np.ndarray:
        return reduce(np.add, (weight * part.raw_tail(x, upper) for weight, part in self._pairs))

    def raw_quantile(self, p: Any, upper: bool) -> np.ndarray:
        with np.errstate(all="ignore"):  # it lies among the components' own quantiles
            each = [part.raw_quantile(p, upper) for part in self.components]
            own = np.array(np.broadcast_arrays(*each, *self.weights)[: len(each)], float)
            return least_float(lambda x: self._has_reached(x, p, upper), own.min(0), own.max(0))

    def _outline(self) -> np.ndarray:
        """Each component's own outline, and a point in every gap, which may be a valley."""
        x = np.unique(np.concatenate([part._outline() for part in self.components]))  # noqa: SLF001
        x = x[np.r_[True, np.diff(x) > _DISTINCT * np.abs(x[1:])]]
        return np.union1d(x, (x[1:] + x[:-1]) / 2)


class Mixture(Blend, Family):
    """Density Σ weights[k] × the density of components[k]. The weights must add up to 1.

    The components are all continuous, or all discrete. For extra zeros among counts, include
    `Bernoulli(p=0)`. For a spike in a prior, include a narrow `Normal`.

    >>> import bayeslab as bl
    >>> bl.Mixture(weights=[0.25, 0.75], components=[bl.Bernoulli(p=0), bl.Poisson(rate=4)]).mean()
    3.0
    """

    weights: Any
    components: Any
    _one_peak = False

    def __post_init__(self) -> None:
        weights = checked_shares(self.name, "weights", self.weights)
        if not isinstance(self.components, list | tuple) or len(self.components) != len(weights):
            raise ModelFault(f"Mixture's components must list {len(weights)}, one for each weight.")
        pairs = []
        for weight, given in zip(weights, self.components, strict=True):
            part = as_family(given, "Each component of a Mixture")
            if not (part.proper and part.combines):
                raise ModelFault(
                    f"{part.name} cannot be a component of a Mixture. Give proper families, and "
                    "put any censoring outside: Censored(Mixture(...), ...)."
                )
            inner = part._pairs if isinstance(part, Mixture) else [(1, part)]  # noqa: SLF001
            pairs += [(weight * share, each) for share, each in inner]
        shares, parts = zip(*pairs, strict=True)
        self.__dict__.update(weights=shares, components=parts, discrete=parts[0].discrete)
        if any(part.discrete != self.discrete for part in parts):
            raise ModelFault(
                "A Mixture cannot add a probability to a density, so its components must be all "
                "discrete or all continuous. In a prior, use a narrow Normal for a point, or a "
                "Bernoulli parameter that switches the other on. For data, see Censored."
            )
        if self.listed is None and any(part.has_fractions for part in parts):
            raise ModelFault("A Mixture of counts cannot include values that are not whole.")
        super().__post_init__()

    @property
    def parameters(self) -> dict[str, Any]:
        return {
            f"{name} of component {k}": value
            for k, (weight, part) in enumerate(self._pairs)
            for name, value in {"weight": weight, **part.parameters}.items()
        }

    def with_parameters(self, parameters: dict[str, Any]) -> Self:
        weights, parts = [], []
        for k, part in enumerate(self.components):
            weights.append(parameters[f"weight of component {k}"])
            own = {name: parameters[f"{name} of component {k}"] for name in part.parameters}
            parts.append(part.with_parameters(own))
        return type(self)(weights=weights, components=parts)

    @property
    def listed(self) -> np.ndarray | None:
        lists = [part.listed for part in self.components]
        return None if any(each is None for each in lists) else np.unique(np.concatenate(lists))

    def allows(self, x: np.ndarray) -> np.ndarray:
        return reduce(np.logical_or, (part.allows(x) for part in self.components))

    formula = Blend.raw_log_density

    def rounded_off(self, x: np.ndarray) -> Any:
        spoilt = reduce(np.logical_or, (part.rounded_off(x) for part in self.components))
        return spoilt & (self.formula(x) < _SLIGHT)

    def raw_log_tail(self, x: np.ndarray, upper: bool) -> np.ndarray:
        terms = (np.log(weight) + part.raw_log_tail(x, upper) for weight, part in self._pairs)
        return reduce(np.logaddexp, terms)

    def raw_sample(self, shape: Any, rng: np.random.Generator) -> np.ndarray:
        # Each later component takes over where a uniform level falls within its weight.
        level, drawn = rng.random(shape), self.components[0].raw_sample(shape, rng)
        for weight, part in self._pairs[1:]:
            drawn = np.where((level >= 0) & (level < weight), part.raw_sample(shape, rng), drawn)
            level = level - weight
        return drawn

    def _blend(self, answers: list[Any]) -> Any:
        """The weighted mean of an answer from each component, even an infinite one of weight 0."""
        total = sum(w * np.where(w > 0, x, 0) for w, x in zip(self.weights, answers, strict=True))
        return unwrapped(total)

    def mean(self) -> Any:
        return self._blend([part.mean() for part in self.components])

    def sd(self) -> Any:
        centre = np.nan_to_num(self.mean(), posinf=0, neginf=0)  # if so, some sd is not finite
        squares = [part.sd() ** 2 + (part.mean() - centre) ** 2 for part in self.components]
        return self._blend(squares) ** 0.5

    def _expect(self, function: Function, kink: float | None) -> float:
        return self._blend([w and part.expect(function, kink=kink) for w, part in self._pairs])

    def __repr__(self) -> str:
        weights = ", ".join(map(self._show, self.weights))
        return f"Mixture(weights=[{weights}], components={list(self.components)})"


class Term(Family):
    """One term of a mixture's sum, weight included. `index` picks a component for each part."""

    mixture: Mixture
    index: np.ndarray

    @property
    def parameters(self) -> dict[str, Any]:
        return self.mixture.parameters

    @property
    def support(self) -> tuple[Any, Any]:
        return self.mixture.support

    def _pick(self, options: list[np.ndarray]) -> np.ndarray:
        return np.select([self.index == k for k in range(len(options))], options)

    def formula(self, x: np.ndarray) -> np.ndarray:
        return self._pick(self.mixture.log_terms(x))

    def raw_quantile(self, p: Any, upper: bool) -> np.ndarray:
        return self._pick([part.raw_quantile(p, upper) for part in self.mixture.components])
