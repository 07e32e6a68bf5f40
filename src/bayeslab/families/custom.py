"""A likelihood that the user writes as a formula."""

from dataclasses import field
from typing import Any, NoReturn

import numpy as np

from .._numerics.tracing import is_traced
from ..errors import ModelFault
from .base import Family


class Custom(Family):
    """A likelihood known only by `log_density(y)`, which gives a number for each observation.

    `y` is always the whole of the data, in order. Keep every constant if the evidence matters.
    Nothing can be predicted or simulated from it.

    >>> import numpy as np
    >>> import bayeslab as bl
    >>> def likelihood(rate):
    ...     return bl.Custom(log_density=lambda y: np.log(rate) - rate * y)
    >>> post = bl.grid(bl.Model({"rate": bl.Gamma(shape=2, rate=1)}, likelihood), [1, 2])
    >>> round(post["rate"].mean(), 4)
    1.0
    """

    log_density: Any = field()
    combines = False

    def __post_init__(self) -> None:
        if not callable(self.log_density):
            raise ModelFault("Custom's log_density must be a function of the data: lambda y: ...")

    def formula(self, x: np.ndarray) -> np.ndarray:
        result = self.log_density(x)
        result = result if is_traced(result) else np.asarray(result, float)
        if result.shape[-1:] != x.shape[-1:]:
            raise ModelFault(
                f"Custom's log_density must give a number for each of the {x.size} observations, "
                f"not their sum; got the shape {result.shape}."
            )
        return result

    def has_mass_at(self, x: np.ndarray) -> None:
        return None

    def refuse(self) -> NoReturn:
        """The answer to any question but the density's."""
        raise ValueError(
            "Custom knows only the log density of the data, so it cannot predict, simulate or be a "
            "prior. Use a named family for that, as in post.predict(lambda ...: bl.Normal(...))."
        )

    _scipy = refuse
