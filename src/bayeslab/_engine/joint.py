"""What each numerical solver holds: the joint posterior, as weighted values of the parameters."""

from functools import cached_property

import numpy as np

from .._numerics.integrals import Estimate
from ..distribution import Distribution, Seed
from ..families.base import Family
from ..functions import TRIAL_LEVELS, Batch, OfBatch, rows_of
from .averages import Referee

_TYPICAL_ROWS = 256
_UNNOTICED = 2e-5  # of a tail's mass, which moves its quantile by less than that many sd


def without_lightest(batch: Batch, shares: np.ndarray, p: np.ndarray) -> tuple[Batch, np.ndarray]:
    """Weighted values, but for those that together are too light to move the quantiles at p."""
    ordered = np.sort(shares)
    kept = shares >= ordered[np.searchsorted(np.cumsum(ordered), _UNNOTICED * np.min([p, 1 - p]))]
    return rows_of(batch, kept), shares[kept] / shares[kept].sum()


class Joint:
    """A mesh, draws, or a list of every value."""

    #: The judge of its averages. There is none if the values held are all that there are.
    referee: Referee | None = None
    #: Whether it is made of draws, so that averages come from `average` and not from tables.
    sampled = False
    #: The log odds out to which a prediction from it can be believed.
    reach: float

    def weighted(self) -> tuple[Batch, np.ndarray]:
        """Values of the parameters, and the share of the posterior that each stands for."""
        raise NotImplementedError

    def average(self, function: OfBatch) -> Estimate:
        """The average of a function of the parameters, as a weighted sum."""
        raise NotImplementedError

    def smooth_average(self, function: OfBatch) -> Estimate | None:
        """That sum, if for this smooth function it is as good as an integral over its table."""
        return None

    def tabulate(self, function: OfBatch) -> Distribution:
        """The distribution of a function of the parameters."""
        raise NotImplementedError

    def quantiles(self, table: OfBatch, p: np.ndarray) -> np.ndarray:
        """Those of a table's columns, as p × column, or NaN where each must be tabulated."""
        return np.full((p.size, 1), np.nan)

    def leeway(self, p: float, spread: np.ndarray) -> np.ndarray | float:
        """A standard error too small to matter, in a probability p whose terms have this spread."""
        return 0.0

    def sample(self, size: int, seed: Seed) -> Batch:
        """Random draws of the parameters."""
        batch, shares = self.weighted()
        return rows_of(batch, np.random.default_rng(seed).choice(shares.size, size, p=shares))

    def refined(self, factor: int) -> tuple[Batch, np.ndarray]:
        """As `weighted`, but from a mesh this many times finer, where there is a mesh."""
        return self.weighted()

    def is_fine_enough(self, factor: int, family: Family) -> bool:
        """Whether a likelihood, at the values of `refined(factor)`, makes a smooth predictive."""
        return True

    @cached_property
    def typical(self) -> Batch:
        """Some rows that are spread as the posterior is, by systematic resampling."""
        batch, shares = self.weighted()
        wanted = (np.arange(_TYPICAL_ROWS) + 0.5) / _TYPICAL_ROWS
        return rows_of(batch, np.searchsorted(np.cumsum(shares)[:-1], wanted))

    @cached_property
    def trial(self) -> Batch:
        """A few of the typical rows, in no order, with the extremes of the first parameters."""
        scalars = np.hstack([np.empty((_TYPICAL_ROWS, 0)), *self.typical.values()])[:, :3]
        others = (TRIAL_LEVELS * _TYPICAL_ROWS).astype(int)[:3]
        return rows_of(self.typical, np.r_[others, scalars.argmax(axis=0), scalars.argmin(axis=0)])
