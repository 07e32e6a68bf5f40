"""A function with many columns, such as a fitted value for each row of covariates.

A user's function can only give all its columns at once. So that time and memory stay linear in
their number, it is evaluated a block at a time, and one evaluation serves many columns.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..distribution import Distribution, Vector, check_level, numbers
from ..families.rules import exploring
from ..freezing import Portable
from ..functions import Batch, batch_size, rows_of

_BLOCK = 2**17  # numbers worked on at once: few enough to stay in the cache
_NUMBERS_KEPT, _MOST_PASSES = 6_000_000, 16  # for one batch; more are kept to save further passes
_BATCHES_KEPT, _SMALL_BATCH = 8, 128  # a batch with fewer rows than that is not worth a place
_MANY = 8  # distributions, from which their quantiles are quicker to find together
_PARTS_KEPT = 200  # with their tables, each of which may take a megabyte


def blocks(size: int, width: int) -> Iterator[slice]:
    """A long table's rows, a few at a time. None is left alone, as `squeeze` would then do harm."""
    count = max(1, size // max(2, _BLOCK // width))
    return (slice(size * k // count, size * (k + 1) // count) for k in range(count))


class _Kept(NamedTuple):
    batch: Batch
    columns: range
    tables: dict[str, np.ndarray]


class Columns:
    """A function that gives some named tables, each of which broadcasts to batch × `width`."""

    def __init__(self, function: Callable[[Batch], Mapping[str, np.ndarray]], width: int) -> None:
        self._function, self.width = function, width
        self._kept: list[_Kept] = []

    def some(self, batch: Batch, columns: np.ndarray) -> dict[str, np.ndarray]:
        """Each table, as these columns × batch. One whose columns are alike is stored only once."""
        size, tables = batch_size(batch), {}
        for rows in blocks(size, self.width):
            with exploring():
                block = self._function(rows_of(batch, rows))
            for name, x in zip(block, map(np.atleast_2d, block.values()), strict=True):
                wanted = x[:, columns].T if x.shape[1] > 1 else x.T
                if name not in tables:
                    tables[name] = np.empty((len(wanted), size))
                tables[name][:, rows] = wanted
        return {name: np.broadcast_to(x, (columns.size, size)) for name, x in tables.items()}

    def one(self, batch: Batch, column: int) -> dict[str, np.ndarray]:
        """One column of each table. If a batch comes again, the next columns are kept ready."""
        kept = next((each for each in self._kept if each.batch is batch), None)
        self._kept = [each for each in self._kept[-_BATCHES_KEPT:] if each is not kept]
        if kept is None or column not in kept.columns:
            span = max(_NUMBERS_KEPT // batch_size(batch), 1 + self.width // _MOST_PASSES)
            span = span if kept else 1
            columns = range(self.width)[column - column % span :][:span]
            del kept  # to free its memory first
            kept = _Kept(batch, columns, self.some(batch, np.array(columns)))
        if batch_size(batch) >= _SMALL_BATCH:
            self._kept.append(kept)
        return {name: x[column - kept.columns.start].copy() for name, x in kept.tables.items()}


class ColumnVector(Portable, Vector):
    """A distribution for each column, made by `part` when it is wanted.

    `together(p)` gives all their quantiles, as p × column, with NaN for any it cannot vouch for.
    """

    def __init__(
        self,
        width: int,
        part: Callable[[int], Distribution],
        together: Callable[[np.ndarray], np.ndarray],
        dtype: type = float,
    ) -> None:
        self._width, self._part, self._together, self._dtype = width, part, together, dtype
        self._kept: dict[int, Distribution] = {}

    def __len__(self) -> int:
        return self._width

    def __getitem__(self, index: Any) -> Any:
        column = range(self._width)[index]
        if isinstance(column, range):
            return Vector([self[each] for each in column])
        if column not in self._kept:
            if self._width > _PARTS_KEPT:
                self._kept.clear()
            self._kept[column] = self._part(column)
        return self._kept[column]

    def __iter__(self) -> Iterator[Distribution]:
        return (self[column] for column in range(self._width))

    def quantile(self, p: Any) -> Any:
        x = self._quantiles(numbers("p", p))
        return super().quantile(p) if x is None else x

    def interval(self, level: float = 0.95) -> Any:
        check_level(level)
        x = self._quantiles(np.array([1 - level, 1 + level]) / 2)
        return super().interval(level) if x is None else x

    @cached_property
    def settled(self) -> np.ndarray:
        """The columns whose medians can be found together, which shows that they are smooth."""
        with exploring():
            medians = self._together(np.array([0.5]))[0] if self._width >= _MANY else np.nan
        return np.broadcast_to(~np.isnan(medians), self._width)

    def _quantiles(self, p: np.ndarray) -> np.ndarray | None:
        """Most of them together and the rest one by one, or None if none can be found together."""
        if self._width < _MANY or not (p.size and ((p > 0) & (p < 1)).all()):
            return None
        with exploring():
            x = self._together(p.ravel())
        if (left := np.isnan(x).any(axis=0)).all():
            return None
        for column in np.flatnonzero(left):
            x[:, column] = self[column].quantile(p.ravel())
        return x.reshape(*p.shape, -1).astype(self._dtype)
