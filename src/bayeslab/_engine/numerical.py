"""The questions that a posterior answers in the same way, whichever numerical solver made it."""

from functools import cached_property, partial
from typing import Any

import numpy as np

from ..distribution import Distribution, Seed, Vector
from ..functions import Batch, OfBatch
from ..model import Conditional, unbatch
from ..posterior import Posterior, one_or_vector
from . import refusals
from .columns import Columns, ColumnVector
from .joint import Joint
from .predictive import predictives
from .quantity import Quantity
from .target import Target


class NumericalPosterior(Posterior):
    """A posterior held as a `Joint`. The sum of its target is exp(log_total)."""

    def __init__(self, target: Target, joint: Joint, log_total: float) -> None:
        super().__init__(target.model, target.data.values, target.layout.names)
        self._target, self._joint, self.log_total = target, joint, log_total
        self._log_evidence = (
            (log_total if target.data.n else 0.0) if target.layout.has_evidence else None
        )

    def _marginal(self, name: str) -> Distribution:
        slot, parts = self._target.layout.slots.get(name), []
        for k in range(slot.width if slot else 1):
            function = partial(_part_of, name, k)
            support = (slot.scale.low[k], slot.scale.high[k]) if slot and slot.scale else None
            tabulate = partial(self._tabulate_marginal, name, k)
            parts.append(Quantity(self._joint, function, tabulate, support))
        return one_or_vector(Vector(parts))

    def _tabulate_marginal(self, name: str, k: int) -> Distribution:
        """The distribution of part k of a parameter."""
        return self._joint.tabulate(partial(_part_of, name, k))

    def _derive(self, function: OfBatch) -> Distribution:
        return derived(self._joint, function)

    def _predict(self, likelihood: Conditional) -> Distribution:
        return predictives(self._joint, likelihood)

    def _trial(self) -> Batch:
        return self._joint.trial

    def sample(self, size: int, seed: Seed = None) -> dict[str, np.ndarray]:
        return unbatch(self._joint.sample(size, seed))

    @property
    def mode(self) -> dict[str, Any]:
        return dict(self._mode)

    @cached_property
    def _mode(self) -> dict[str, Any]:
        raise NotImplementedError


def derived(joint: Joint, table: OfBatch) -> Distribution:
    """The distribution of each column of a table that depends on the parameters."""
    width = refusals.unless_nan(table(joint.typical)).shape[1]
    columns = Columns(lambda batch: {"value": table(batch)}, width)

    def part(column: int) -> Distribution:
        def function(batch: Batch) -> np.ndarray:
            return table(batch)[:, 0] if width == 1 else columns.one(batch, column)["value"]

        tabulate = partial(joint.tabulate, function)
        return Quantity(joint, function, tabulate, is_smooth=lambda: vector.settled[column])

    vector = ColumnVector(width, part, partial(joint.quantiles, table))
    return one_or_vector(vector)


def _part_of(name: str, k: int, batch: Batch) -> np.ndarray:
    return batch[name][:, k]
