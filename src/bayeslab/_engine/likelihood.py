"""The log likelihood of all the data, added up in the cheapest way that is right."""

import copy
from functools import cached_property
from typing import Any, Self

import numpy as np

from .._numerics.scale import Scale
from ..families.base import Family
from ..families.custom import Custom
from ..families.mixture import Mixture
from ..families.rules import exploring
from ..functions import Batch, no_broadcast
from ..model import Model
from ..observations import Observations
from .gauss_rule import ORDERS, gauss_rules

_BLOCKS = 1, 4, 16, 64  # in each compression of the data, from the roughest to the finest
_BLOCKS_FOR_A_MIXTURE = (64,)  # since a narrow component could lie unseen between fewer nodes
_LEAST_SAVING = 2  # the factor by which a compression must shorten the data


class Likelihood:
    """A model's likelihood with its data, which are checked against it on a `trial` batch.

    Without covariates the rows are `shared`: each has the same distribution. Then sufficient
    statistics serve if the family has them, and otherwise each distinct value is evaluated once.
    If those are many, Gauss rules can stand for them: see `next_compression`.
    """

    def __init__(self, model: Model, data: Observations, trial: Batch) -> None:
        self._data_model, self.data = model.data_model, data
        self.shared = self._sufficient = self._moving_support = False
        self.values, self.weights = data.values, np.ones(0)
        self.untried: list[int] = []  # the finer compressions, by their numbers of blocks
        self.whole: Self | None = None  # if this one is compressed
        if not data.given:
            return
        model.check(trial, data.values)
        with exploring():
            family = self._data_model.at(trial)
            if family.width not in (1, data.n):
                rows = f"it describes {family.width} observations, and the data have {data.n}"
                raise no_broadcast("The likelihood", rows)
            if data.n:
                self._choose_method(family)

    def _choose_method(self, family: Family) -> None:
        if not family.proper:
            raise ValueError(f"The likelihood cannot be the improper {family!r}.")
        self._moving_support = any(np.ndim(bound) == 2 for bound in family.support)
        on_a_bound = self._check_support(family)
        self.shared = family.width == 1 and not isinstance(family, Custom)
        if self.shared and not on_a_bound:
            self._sufficient = family.log_likelihood(self.data) is not None
        if self.shared and not self._sufficient:
            self.values, self.weights = self.data.distinct
            if self.values.size > _LEAST_SAVING * sum(ORDERS):
                self._plan_compression(family)

    def _plan_compression(self, family: Family) -> None:
        # A rule has nodes between the counts, where only some formulas have a meaning.
        if family.discrete and not np.isfinite(self._formula(family, self.values[1:2] + 0.5)).any():
            return
        is_mixture = isinstance(getattr(family, "distribution", family), Mixture)  # or Censored
        most = self.values.size / (_LEAST_SAVING * sum(ORDERS))
        self.untried = [k for k in (_BLOCKS_FOR_A_MIXTURE if is_mixture else _BLOCKS) if k < most]
        low, high = (np.ravel(bound) for bound in family.support)  # only a fixed one sets a scale
        self._scale = Scale(
            low[0] if (low == low[0]).all() and low[0] <= self.values[0] else -np.inf,
            high[0] if (high == high[0]).all() and high[0] >= self.values[-1] else np.inf,
        )

    def _check_support(self, family: Family) -> bool:
        """Refuse a value that no parameters allow. Return whether any lies on a bound."""
        y, outside = self.data.values, f"is outside the support of the likelihood, {family.name}"
        if family.discrete and family.listed is None:
            self.data.require(y == np.floor(y), outside)
        if self._moving_support:
            return False
        self.data.require(family.allows(y), outside)
        on_a_bound = (y == family.support[0]) | (y == family.support[1])
        on_a_bound &= np.logical_not(family.has_mass_at(y))  # only a density may vanish there
        if not on_a_bound.any():
            return False
        has_density = np.atleast_2d(np.isfinite(family.raw_log_density(y))).any(axis=0)
        self.data.require(has_density | ~on_a_bound, outside)
        return True

    @property
    def cost(self) -> int:
        """The number of densities that are evaluated for each row of a batch."""
        return 1 if self._sufficient else max(self.values.size, 1)

    def _formula(self, family: Family, x: np.ndarray) -> np.ndarray:
        return family.raw_log_density(x) if self._moving_support else family.formula(x)

    def log_density(self, batch: Batch) -> tuple[Any, Any]:
        """log p(data | parameters) for each row of a batch, and its error if it is compressed."""
        if not self.data.n:
            return 0.0, 0.0
        family = self._data_model.at(batch)
        if self._sufficient:
            return np.ravel(family.log_likelihood(self.data)), 0.0  # type: ignore[arg-type]
        each = self._formula(family, self.values)
        if not self.is_compressed:
            return each @ self.weights if self.shared else each.sum(axis=-1), 0.0
        total, rougher = (each @ self.weights).T
        # The first two nodes are real data. If one of them has no density, that settles it.
        ends = each[..., 0] + each[..., 1]
        is_finite = np.isfinite(ends)
        return np.where(is_finite, total, ends), np.where(is_finite, np.abs(total - rougher), 0)

    @property
    def is_compressed(self) -> bool:
        return self.whole is not None

    @cached_property
    def next_compression(self) -> Self:
        """The data's roughest compression, or this compression's successor. Last come the data."""
        whole = self.whole or self
        if not self.untried:
            return whole
        twin = copy.copy(self)
        twin.values, twin.weights = gauss_rules(*self.data.distinct, self._scale, self.untried[0])
        twin.untried, twin.whole = self.untried[1:], whole
        return twin
