"""The automatic mesh: laid over the peaks, then widened and refined until it can be trusted.

It is wide enough when its outermost slices hold next to no mass. It is fine enough when the sum
over its even nodes agrees with that over its odd ones, each of which has twice the step.
"""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import scipy

from ..._numerics.scale import Scale
from ...errors import ConvergenceError
from ...functions import Batch
from .. import diagnosis, refusals
from ..peaks.search import Found
from ..table import Table
from ..target import Target
from .axis import STEP, Axis
from .mesh import NO_MASS, Mesh, upsample
from .regions import Region, regions

MAX_DIMENSION = 3
MAX_NODES = 20_000_000  # in one mesh, which takes about 500 MB to work on
_MAX_NODES_IN_ALL = 4 * MAX_NODES  # over all the tries at one mesh
_MOST_TRIES = 80
_FEWEST_NODES = {1: 1_000, 2: 4_000, 3: 60_000}  # that even the easiest posterior takes

_TOLERANCE = 4e-6  # between the even sum and the odd one, for a log evidence good to 1e-5
_LOOSEST_TOLERANCE, _LOOSEST_EDGE = 0.1, 1e-4  # for a region that has next to no mass
_SLIGHT_REGION = 1e-3  # a region with less starts with steps twice as long
# The share of the mass that an outermost slice may hold. With fewer axes, far tails cost less.
_EDGE = {1: 1e-100, 2: 1e-13, 3: 1e-10}
_HEAVY_EDGE = 1e-7  # the same, where heavy tails would make the mesh too large
_EDGE_MARGIN = 6  # in log odds: tails are believed only this far inside the edge
_SHEAR_BELOW = 0.55  # conditional over marginal width: in a plane, a correlation of 0.83
_COARSE = 3  # the range is found with steps this many times longer
_CHEAP = 1000  # densities a point; below this, a single axis starts `_COARSE` times finer
_SPEED_UP = 1.8  # each widening of an end goes this much further, on a log scale, than the last
_FURTHEST = 1e45  # widths from the peak. An edge there with the next share means an improper tail
_IMPROPER_MASS = 1e-9
_FURTHEST_IF_EMPTY, _EMPTY = 1e8, 1e-16  # an edge with less than a float can add stops sooner
_WORTH_REFINING = 300  # an axis is left alone if another's error is this many times greater
_STEP_CUTS = 0.5, 0.8  # the most and the least by which a refinement shortens a step
_NEAR_NYQUIST = 0.93  # of the highest frequency that the nodes can show
_MOST_TERMS = 200  # in an axis, past which it is not crowded any further
_FAILED_MASS = 1e-8  # that may lie beside nodes where the arithmetic failed
_TABLE_STEPS = {1: 0.001, 2: 0.003, 3: 0.003}  # in s, so that a marginal is straight between points


def check_mesh_size(target: Target) -> None:
    """Refuse, before any work, a problem that is too large for a mesh."""
    if target.dimension > MAX_DIMENSION:
        raise ConvergenceError(
            f"A mesh is too costly for {target.dimension} continuous parameters; the limit is "
            f"{MAX_DIMENSION}. Use bl.mcmc."
        )
    target.budget.check(_FEWEST_NODES[target.dimension], target.likelihood.next_compression.cost)


def converged_meshes(found: Found, unsheared: int = 0) -> list["AdaptiveMesh"]:
    """A mesh for each region of the posterior, heaviest first. Most have only one.

    The marginal of the column `unsheared` will be a sum over the other axes.
    """
    with np.errstate(all="ignore"):
        return [_converged(found.target, region, unsheared) for region in regions(found)]


def _converged(target: Target, region: Region, unsheared: int) -> "AdaptiveMesh":
    target = replace(target, layout=region.layout)
    square, directions = np.eye(target.dimension), np.vstack([*region.peaks.bases])
    if (_widths(directions, square) < _SHEAR_BELOW * np.linalg.norm(directions, axis=0)).any():
        with suppress(ConvergenceError):  # a ridge that bends may lie better on a square mesh
            return AdaptiveMesh(target, region, _shear(directions, unsheared)).converge()
    return AdaptiveMesh(target, region, square).converge()


def _shear(directions: np.ndarray, first: int) -> np.ndarray:
    """The axes that remove a correlation: each column less its regression on the earlier ones."""
    d = directions.shape[1]
    order = [first, *(j for j in range(d) if j != first)]
    triangle, shear = np.linalg.qr(directions[:, order], mode="r"), np.empty((d, d))
    shear[np.ix_(order, order)] = triangle / np.diag(triangle)[:, None]
    return shear


def _widths(directions: np.ndarray, shear: np.ndarray) -> np.ndarray:
    """The standard deviation along each axis of the mesh, with the other axes held still."""
    triangle = np.linalg.qr(directions, mode="r") if len(directions) > len(shear) else directions
    return 1 / np.linalg.norm(shear @ np.linalg.inv(triangle), axis=1)


class AdaptiveMesh:
    """A mesh over one region. Its node z stands for the point origin + z @ shear."""

    def __init__(self, target: Target, region: Region, shear: np.ndarray) -> None:
        d, peaks, self._region = target.dimension, region.peaks, region
        self.target, self.origin, self.shear = target, peaks.points[0], shear
        centres = (peaks.points[:, :d] - self.origin[:d]) @ np.linalg.inv(shear)
        widths = np.array([_widths(basis, shear) for basis in peaks.bases])
        self.axes = [Axis(centres[:, j], widths[:, j]) for j in range(d)]
        # A region with little mass need not be so exact.
        self._tolerance = min(_TOLERANCE / region.relative_mass, _LOOSEST_TOLERANCE)
        self._edge, self._nodes_used = self._for_this_region(_EDGE[d]), 0.0
        self._strides = np.ones((d, 2))  # of the next widening, at each end of each axis
        self._expected_errors, self._uneven = np.full(d, np.inf), np.zeros(d, bool)

    def _for_this_region(self, edge: float) -> float:
        return min(edge / self._region.relative_mass, _LOOSEST_EDGE)

    def converge(self) -> "AdaptiveMesh":
        """Find the range, and then widen and refine until neither is called for."""
        if len(self.axes) > 1:
            self._find_range()
        elif self.target.cost < _CHEAP:
            self.axes[0].step /= _COARSE
        for _ in range(_MOST_TRIES):
            shares = self._evaluate()
            if not np.isfinite(self.log_total):
                break
            if not (self._widen() or self._refine(shares)):
                self._check_failures(shares)
                return self
            del shares  # to free its memory before the next
        raise ConvergenceError("The mesh does not settle. Re-express the model, or try bl.mcmc.")

    def _find_range(self) -> None:
        """Widen a coarse mesh, which costs little, and then keep just the range that has mass."""
        for axis in self.axes:
            axis.step = _COARSE * STEP
        self._evaluate()
        while self._widen():
            self._evaluate()
        step = STEP * (2 if self._region.relative_mass < _SLIGHT_REGION else 1)
        for edge in (self._edge, self._for_this_region(_HEAVY_EDGE)):
            self._edge = edge
            for axis, marginal in zip(self.axes, self._marginals, strict=True):
                alive = np.flatnonzero(~(marginal <= edge / 10))  # with a margin; all if NaN
                low, high = axis.nodes[np.clip(alive[[0, -1]] + [-1, 1], 0, marginal.size - 1)]
                axis.ends, axis.step = [min(low, axis.core[0]), max(high, axis.core[1])], step
            size = np.prod([axis.size for axis in self.axes])
            if size < MAX_NODES / 10:  # which leaves room to refine
                return
        # Aim at a fifth of the limit. The test of convergence will say if that is too coarse.
        for axis in self.axes:
            axis.step *= np.clip((5 * size / MAX_NODES) ** (1 / len(self.axes)), 1, 2)

    def _evaluate(self) -> np.ndarray:
        """Work out prior × likelihood × volume at every node, and return each one's share."""
        nodes = [axis.place_nodes() for axis in self.axes]
        shape, d = tuple(z.size for z in nodes), len(nodes)
        self._check_size(np.prod(shape, dtype=float))
        self.log_mass = log_mass = np.empty(shape)
        rows = max(1, 2**16 * shape[0] // log_mass.size)  # a slab at a time, to save memory
        for start in range(0, shape[0], rows):
            slab = np.meshgrid(nodes[0][start : start + rows], *nodes[1:], indexing="ij")
            points = self._points(*(z.ravel() for z in slab))
            log_density = self.target.log_density(points) + self._region.log_window(points)
            log_mass[start : start + rows] = log_density.reshape(slab[0].shape)
        for lengths in np.ix_(*(axis.step / axis.slope(axis.nodes) for axis in self.axes)):
            log_mass += np.log(lengths)
        self._failed = np.isnan(log_mass)
        log_mass[self._failed] = -np.inf

        top = log_mass.max()
        shares = np.exp(log_mass - top)
        total = shares.sum()
        shares /= total
        self.log_total = top + np.log(total)
        self._marginals = [shares.sum(axis=tuple({*range(d)} - {j})) for j in range(d)]
        return shares

    def _check_size(self, size: float) -> None:
        self._nodes_used += size
        if size > MAX_NODES or self._nodes_used > _MAX_NODES_IN_ALL:
            raise ConvergenceError(
                f"The mesh would need more than {MAX_NODES:,} nodes to settle: the posterior has "
                "a narrow curved ridge, a cliff, a funnel, many peaks or very heavy tails, or is "
                "improper. Re-express the parameters, tighten the priors, or try bl.mcmc."
            )
        self.target.check_budget(size)

    def _points(self, *z: np.ndarray) -> np.ndarray:
        points = np.tile(self.origin, (z[0].size, 1))
        points[:, : len(z)] += np.stack(z, axis=1) @ self.shear
        return points

    def _widen(self) -> bool:
        """Move out each end that still has mass, by more each time. Return whether any moved."""
        moved = False
        for j, (axis, marginal) in enumerate(zip(self.axes, self._marginals, strict=True)):
            for side, inwards, share in ((0, 1, marginal[0]), (1, -1, marginal[-1])):
                if not share > self._edge:
                    continue
                anchor = axis.core[side] + inwards * axis.widths.min()
                extent = axis.ends[side] - anchor
                furthest = _FURTHEST_IF_EMPTY if share < _EMPTY else _FURTHEST
                if abs(extent) > furthest * axis.widths.max():
                    if share > _IMPROPER_MASS:
                        raise refusals.improper(self.target.layout.name_of(j))
                    continue
                self._strides[j, side] *= _SPEED_UP
                axis.ends[side] = anchor + extent * np.exp(self._strides[j, side] / 2)
                moved = True
        return moved

    def _refine(self, shares: np.ndarray) -> bool:
        """Add nodes to each axis whose even and odd sums differ. Return whether any did."""
        tolerance = self._tolerance
        errors = np.array([_disagreement(shares, p, j) for j, p in enumerate(self._marginals)])
        for j in np.flatnonzero(errors > max(tolerance, errors.max() / _WORTH_REFINING)).tolist():
            # A smooth density converges very fast. If this one has not, look for a kink or a jump.
            self._uneven[j] |= errors[j] > self._expected_errors[j]
            index = _rough_place(shares, j) if self._uneven[j] else None
            if index is not None and self.axes[j].centres.size < _MOST_TERMS:
                self.axes[j].crowd_at(index)
            else:  # the log of the error goes as one over the step; aim well inside the tolerance
                cut = np.clip(np.log(errors[j]) / np.log(tolerance / 10), *_STEP_CUTS)
                self.axes[j].step *= cut
                self._expected_errors[j] = errors[j] * cut**4  # a kink would fall as cut**2
        return bool(errors.max() > tolerance)

    def _check_failures(self, shares: np.ndarray) -> None:
        """Failed arithmetic counts as no density, which is safe only where that has died away."""
        for j in range(shares.ndim if self._failed.any() else 0):
            beside = (np.roll(shares, 1, j) + np.roll(shares, -1, j)) * self._failed
            if beside.sum() > _FAILED_MASS:
                index = np.unravel_index(np.argmax(beside), beside.shape)
                z = [axis.nodes[[i]] for axis, i in zip(self.axes, index, strict=True)]
                raise diagnosis.explain_nan(self.target, self._points(*z)[0])

    @property
    def reach(self) -> float:
        """The log odds out to which a marginal's tails can be believed."""
        edge = max(self._edge, *(marginal[[0, -1]].max() for marginal in self._marginals))
        return -np.log(edge * self._region.relative_mass) - _EDGE_MARGIN

    def is_unsheared(self, j: int) -> bool:
        """Whether column j depends on axis j alone."""
        return np.count_nonzero(self.shear[:, j]) == 1

    def marginal(self, j: int, scale: Scale) -> Table:
        """The marginal of an unsheared column: the sum over the other axes, interpolated."""
        axis = self.axes[j]
        factor = int(np.ceil(axis.step / _TABLE_STEPS[len(self.axes)]))
        with np.errstate(all="ignore"):
            log_mass = upsample(np.log(self._marginals[j]).clip(NO_MASS), 0, factor)
        z, slopes = axis.subdivided(factor)
        top = np.maximum(log_mass[1:], log_mass[:-1])  # each cell is a piece of an exponential
        masses = np.exp(top) * scipy.special.exprel(-np.abs(np.diff(log_mass))) * axis.step / factor
        log_density = log_mass + np.log(slopes)
        return Table.of_cells(scale, self.origin[j] + z, masses, log_density, self.reach)

    def finished(self) -> Mesh:
        """The masses, with the way from a node to the parameters."""
        axes = [axis.z for axis in self.axes]
        return Mesh(self.log_mass, axes, self._parameters, self.reach, self.target.layout)

    def _parameters(self, *z: np.ndarray) -> Batch:
        return self.target.layout.parameters(self._points(*z))


def _disagreement(shares: np.ndarray, marginal: np.ndarray, j: int) -> float:
    """How far the even nodes along axis j are from giving what the odd ones give."""
    index = np.arange(marginal.size)
    by_line = np.abs(np.moveaxis(shares, j, -1) @ (1.0 - 2 * (index % 2))).sum()
    # That is the mesh's highest frequency. It can vanish by chance, but not with this nearby one.
    return float(max(by_line, abs(marginal @ np.exp(1j * np.pi * _NEAR_NYQUIST * index))))


_ORDER = 10  # of the differences that show roughness; a smooth curve has next to none so high
_NEARBY = 3  # nodes on each side of the roughest, which must hold the next share of the roughness
_IN_ONE_PLACE = 0.15


def _rough_place(shares: np.ndarray, j: int) -> float | None:
    """The index along axis j of a jump, kink or spike, if the roughness is in one place."""
    lines = np.moveaxis(shares, j, -1).reshape(-1, shares.shape[j])
    heaviest = np.argsort(-lines.sum(axis=1))[: max(1, 1_000_000 // lines.shape[1])]
    roughness = np.abs(np.diff(lines[heaviest], _ORDER)).sum(axis=0)
    near = np.arange(roughness.size)[max(np.argmax(roughness) - _NEARBY, 0) :][: 2 * _NEARBY + 1]
    if roughness[near].sum() < _IN_ONE_PLACE * roughness.sum():
        return None
    return float(np.average(near, weights=roughness[near] ** 2)) + _ORDER / 2
