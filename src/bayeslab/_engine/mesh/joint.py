"""Joint questions for a posterior that is held on meshes: draws, averages and derived values."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import scipy

from ..._numerics.integrals import Estimate
from ...distribution import Distribution, Seed
from ...errors import ConvergenceError
from ...families.base import Family
from ...families.rules import exploring
from ...functions import Batch, OfBatch
from ..averages import Referee, of_points
from ..joint import Joint
from ..mixture import components
from . import derived, series
from .mesh import Mesh

MAX_COMPONENTS = 3_000_000  # of a predictive
_MOST_REACH = 30  # of a predictive, in log odds; more would take many nodes and serve nobody
_BEYOND_REACH = 8  # in log mass: nodes this much lighter are kept too, as there are many of them
_CELLS, _MOST_FACTOR = 1e6, 8  # for draws, a mesh is made about this large, and at most this fine
_CHECKED_SHARES = np.array([0.1, 0.6, 0.95])  # of the likelihood, where a predictive is checked
_LEEWAY = 2e-4  # standard deviations in a predictive's quantile, which is a fifth of the promise
_SUMS_AGREE = 1e-5  # of their size, over the even and the odd nodes
_FEW_PEAKS = 5  # more can make a comb, which a series for the density would smooth over
_AGREEMENT = 2e-4  # in probability, between the predictives of the even and the odd nodes


def _joined(batches: list[Batch]) -> Batch:
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}


class MeshJoint(Joint):
    """A mesh for each region. One that the caller gave has no referee, and is taken as it is."""

    def __init__(
        self, meshes: list[Mesh], referee: Callable[[], Referee] | None, peaks: int = 1
    ) -> None:
        self._meshes, self._make_referee, self._peaks = meshes, referee, peaks
        self.reach = min(_MOST_REACH, *(mesh.reach for mesh in meshes))
        self._nodes: dict[int, tuple[Batch, np.ndarray, np.ndarray]] = {}

    @cached_property
    def referee(self) -> Referee | None:  # type: ignore[override]
        return self._make_referee() if self._make_referee else None

    def weighted(self) -> tuple[Batch, np.ndarray]:
        return self.refined(1)

    def refined(self, factor: int) -> tuple[Batch, np.ndarray]:
        if factor not in self._nodes:
            self._nodes[factor] = self._heavy_nodes(factor)
        return self._nodes[factor][:2]

    def _heavy_nodes(self, factor: int) -> tuple[Batch, np.ndarray, np.ndarray]:
        """The nodes with mass, their shares, and for each axis +1 if even and -1 if odd."""
        top = max(mesh.log_mass.max() for mesh in self._meshes)
        batches, masses, parities = [], [], []
        for mesh in self._meshes:
            d = mesh.log_mass.ndim
            if factor > 1 and mesh.log_mass.size * factor**d > MAX_COMPONENTS:
                raise ConvergenceError(
                    "The likelihood is too narrow, beside the posterior, for the mesh to give "
                    "this predictive. Use bl.mcmc, or simulate from sample(...)."
                )
            fine = mesh.finer([factor] * d)
            index = fine.heavy(top - self.reach - _BEYOND_REACH - d * np.log(factor))
            with exploring():
                batches.append(fine.at(index))
            masses.append(np.exp(fine.log_mass[index] - top))
            parities.append(1 - 2 * (np.array(index, np.int32) % 2))
        mass = np.concatenate(masses)
        return _joined(batches), mass / mass.sum(), np.hstack(parities)

    def is_fine_enough(self, factor: int, family: Family) -> bool:
        """Whether the even nodes predict what the odd ones do."""
        if self._make_referee is None:
            return True
        _, shares, parities = self._nodes[factor]
        with exploring():
            x = components(family, np.argmax(shares)).raw_quantile(_CHECKED_SHARES, upper=False)
            terms = np.fmax(family.raw_tail(x[:, None], upper=False), 0) * shares
        return bool(np.abs(terms @ parities.T).max() < _AGREEMENT)

    def average(self, function: OfBatch) -> Estimate:
        batch, shares = self.weighted()
        return of_points(function(batch), shares, self.reach)._replace(error=0.0)

    def smooth_average(self, function: OfBatch) -> Estimate | None:
        estimate = self.average(function)
        batch, shares, parities = self._nodes[1]
        gap = np.abs(parities @ (function(batch) * shares)).max()
        return estimate if gap <= _SUMS_AGREE * estimate.size else None

    def tabulate(self, function: OfBatch) -> Distribution:
        return derived.tabulate(self._meshes, function, refine=self._make_referee is not None)

    def quantiles(self, table: OfBatch, p: np.ndarray) -> np.ndarray:
        if self._make_referee is None or self._peaks > _FEW_PEAKS:
            return super().quantiles(table, p)
        return series.quantiles(self, table, p)

    def leeway(self, p: float, spread: np.ndarray) -> float:
        return _LEEWAY * scipy.stats.norm.pdf(scipy.special.ndtri(p)) if self._make_referee else 0.0

    @cached_property
    def _cells(self) -> tuple[list[Mesh], np.ndarray]:
        """Meshes so fine that each cell is as good as flat, and their running total of mass."""
        size, d = sum(mesh.log_mass.size for mesh in self._meshes), self._meshes[0].log_mass.ndim
        least_factor = 2 if size < 2 * _CELLS else 1
        factor = int(np.clip((_CELLS / size) ** (1 / d), least_factor, _MOST_FACTOR))
        fine = [mesh.finer([factor] * d) for mesh in self._meshes]
        log_mass = np.concatenate([mesh.log_mass.ravel() for mesh in fine])
        return fine, np.cumsum(np.exp(log_mass - log_mass.max()))

    def sample(self, size: int, seed: Seed) -> Batch:
        """Choose cells by their mass, and a place evenly within each."""
        (meshes, total), rng = self._cells, np.random.default_rng(seed)
        cells = np.sort(np.searchsorted(total, rng.random(size) * total[-1]))
        batches, start = [], 0
        with exploring():
            for mesh in meshes:
                own = cells[(cells >= start) & (cells < start + mesh.log_mass.size)] - start
                index = np.array(np.unravel_index(own, mesh.log_mass.shape), float)
                index += rng.uniform(-0.5, 0.5, index.shape)
                batches.append(mesh.batch(*(z(i) for z, i in zip(mesh.axes, index, strict=True))))
                start += mesh.log_mass.size
        order = rng.permutation(size)
        return {name: x[order] for name, x in _joined(batches).items()}
