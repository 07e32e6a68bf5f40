"""What `grid` returns."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._numerics.scale import Scale
from ...distribution import Distribution, numbers
from ...families.tally import Tally
from ..averages import MESH_TOLERANCE, Referee
from ..numerical import NumericalPosterior
from ..peaks.mode import joint_mode
from ..peaks.search import Found
from ..table import Table
from ..target import Target
from .adaptive import AdaptiveMesh, converged_meshes
from .joint import MeshJoint

_DISCRETE_REACH = 24  # in log odds; the search drops values that are a little further out


class MeshPosterior(NumericalPosterior):
    """A posterior on a mesh."""

    _solve: Callable[[Target], "MeshPosterior"]  # in the way that this one was solved

    def conditional(self, **values: ArrayLike) -> "MeshPosterior":
        """The posterior of the other parameters with these held still: a slice, not a marginal.

        For example, `post.conditional(sigma=1.18)["mu"]`.
        """
        if not values or not set(values) < set(self.names):
            raise ValueError(f"Hold still some, but not all, of: {', '.join(self.names)}.")
        fixed = self._target.layout.fixed | {name: numbers(name, x) for name, x in values.items()}
        return self._solve(Target.of(self.model, self._target.data, fixed))


class AutomaticMeshPosterior(MeshPosterior):
    """A posterior on the mesh that `grid` found for itself."""

    def __init__(
        self, found: Found, meshes: list[AdaptiveMesh], solve: Callable[[Target], MeshPosterior]
    ) -> None:
        log_totals = np.array([mesh.log_total for mesh in meshes])
        log_total = np.logaddexp.reduce(log_totals)
        referee = partial(Referee, found, log_total, MESH_TOLERANCE)
        joint = MeshJoint([mesh.finished() for mesh in meshes], referee, len(found.peaks))
        super().__init__(found.target, joint, log_total)
        self._found, self._meshes, self._solve = found, meshes, solve
        self._shares = np.exp(log_totals - log_total)

    def _tabulate_marginal(self, name: str, k: int) -> Distribution:
        if name == self._target.layout.discrete:
            values = np.array([mesh.origin[-1] for mesh in self._meshes])
            return Tally(values, self._shares, _DISCRETE_REACH)
        slot, meshes = self._target.layout.slots[name], self._meshes
        if slot.scale is None:  # its bounds move, so it is not a column of the mesh
            return super()._tabulate_marginal(name, k)
        column, scale = slot.columns.start + k, Scale(slot.scale.low[k], slot.scale.high[k])
        if not all(mesh.is_unsheared(column) for mesh in meshes):
            found = self._found._replace(target=self._target.with_new_budget())
            meshes = converged_meshes(found, unsheared=column)
        return Table.blend([mesh.marginal(column, scale) for mesh in meshes], self._shares)

    @cached_property
    def _mode(self) -> dict[str, Any]:
        return joint_mode(self._target, self._found.peaks)
