"""A choice among a few values."""

from typing import Any, Self

import numpy as np

from ..distribution import unwrapped
from ..errors import ModelFault
from .base import Family
from .rules import REAL, checked, checked_shares

_ROUNDING = 1e-12  # a running total that is this near to p has reached it
# A p has under five good digits near underflow, or as a tiny difference of numbers near one.
_UNDERFLOW, _TINY, _LAST_BIT = 1e-290, 1e-11, 2.0**-53


class Categorical(Family):
    """Pr(X = values[k]) = p[k]. The values are any distinct numbers, and by default 0, 1, 2, ….

    `p` lists a number, or a formula in the parameters, for each value, and they must add up to 1.
    A two-dimensional array, such as a vector parameter, has a column for each value.

    >>> import bayeslab as bl
    >>> bl.Categorical(p=[0.5, 0.25, 0.25], values=[4, 6, 20]).mean()
    8.5
    """

    p: Any
    values: Any = None
    discrete = True

    def __post_init__(self) -> None:
        p = checked_shares(self.name, "p", self.p)
        given = np.arange(len(p)) if self.values is None else self.values
        values = checked(self.name, "values", given, REAL)
        if values.shape != p.shape[:1] or np.unique(values[np.isfinite(values)]).size != len(p):
            raise ModelFault(
                f"Categorical's values must list a different, fixed number for each of its "
                f"{len(p)} probabilities; got {given!r}."
            )
        order = np.argsort(values)
        self.__dict__.update(p=p[order], values=values[order])

    @property
    def parameters(self) -> dict[str, Any]:
        return {f"p[{k}]": share for k, share in enumerate(self.p)}

    def with_parameters(self, parameters: dict[str, Any]) -> Self:
        return type(self)(p=list(parameters.values()), values=self.values)

    @property
    def listed(self) -> np.ndarray:
        return self.values

    @property
    def support(self) -> tuple[Any, Any]:
        return float(self.values[0]), float(self.values[-1])

    def _look_up(self, table: np.ndarray, k: np.ndarray) -> np.ndarray:
        """Row k of a table like p, with k broadcast against the parameters."""
        return table[k, *np.indices(table.shape[1:], sparse=True)]

    def allows(self, x: np.ndarray) -> np.ndarray:
        return np.isin(x, self.values)

    def _chance(self, x: np.ndarray) -> np.ndarray:
        return self._look_up(self.p, np.searchsorted(self.values[:-1], x))

    def formula(self, x: np.ndarray) -> np.ndarray:
        return np.log(self._chance(x))

    def rounded_off(self, x: np.ndarray) -> np.ndarray:
        p = self._chance(x)
        is_difference = (p < _TINY) & (p % _LAST_BIT == 0)
        return (p > 0) & ((p < _UNDERFLOW) | is_difference)

    def _tails(self, upper: bool) -> np.ndarray:
        """The tail before the first value, and then at each value."""
        running = np.cumsum([np.zeros_like(self.p[0]), *(self.p[::-1] if upper else self.p)], 0)
        return running[::-1] if upper else running

    def raw_tail(self, x: np.ndarray, upper: bool) -> np.ndarray:
        return self._look_up(self._tails(upper), np.searchsorted(self.values, x, "right"))

    def raw_quantile(self, p: Any, upper: bool) -> np.ndarray:
        passed = np.zeros(np.broadcast_shapes(np.shape(p), self._shape), int)
        for tail in self._tails(upper)[1:-1]:
            passed += tail > p * (1 + _ROUNDING) if upper else tail < p * (1 - _ROUNDING)
        return self.values[passed]

    def raw_sample(self, shape: Any, rng: np.random.Generator) -> np.ndarray:
        drawn = self.raw_quantile(rng.random(shape), upper=False)
        return drawn if self.has_fractions else drawn.astype(np.int64)

    def mean(self) -> Any:
        return unwrapped(np.tensordot(self.values, self.p, axes=1))

    def sd(self) -> Any:
        squares = np.subtract.outer(self.values, self.mean()) ** 2
        return unwrapped(np.sqrt((self.p * squares).sum(axis=0)))

    def __repr__(self) -> str:
        return f"Categorical(p={self._show(self.p)}, values={self._show(self.values)})"
