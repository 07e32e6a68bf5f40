"""How a function of the parameters behaves far out: whether it has a pole, and a bound."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import islice

import numpy as np

from ..functions import Batch, OfBatch
from .peaks.climb import climb
from .peaks.peaks import NEGLIGIBLE
from .peaks.search import Found
from .proposal import Proposal
from .rays import corners, lay_rays

_NARROWING, _ZOOMS = 16, 2  # each zoom narrows the range so many times, and a stage has two zooms
_BUMP, _BUMPS_TRIED = 0.01, 3  # a rise in log size that may hide a pole; the highest are tried
_POLE_STAGES = 3  # through all of which the size must keep growing
_POLE_ORDER = 0.8  # 1 / distance has order 1, and no mean; its square root has one
_POLE_STEPS, _HUGE_LOG = 40, 700  # of a climb towards a lone pole, which may land right on it
_SHIFT = 0.05  # standard deviations by which paths miss the peak
_GROWN = 1.1  # from the far corners to the further ones; even a logarithm grows more
_SLACK = 1e-9  # what is left to gain at an extreme, relative to the quantity's spread


class FarField:
    """The rays of one posterior, whose target adds up to exp(log_total), and what they show."""

    def __init__(self, found: Found, log_total: float) -> None:
        self._found, self._log_total = found, log_total
        self.rays = lay_rays(found, log_total)
        #: The parameters at the points of the rays, one ray after another.
        self.batch = self._parameters(self.rays.points)

    def _parameters(self, points: np.ndarray) -> Batch:
        return self._found.target.layout.parameters(points.reshape(-1, points.shape[-1]))

    def _height(self, points: np.ndarray) -> np.ndarray:
        return self._found.target.with_new_budget().height(points)

    def _log_size(self, function: OfBatch, points: np.ndarray) -> np.ndarray:
        return np.log(np.abs(function(self._parameters(points))))

    def reach_of(self, proposal: Proposal, size: int) -> np.ndarray:
        """At each point of the rays, minus the log of the mass that expects one of these draws."""
        points = self.rays.points.reshape(-1, self.rays.points.shape[-1])
        log_weights = self._heights - self._log_total - proposal.log_density(points)
        return (np.log(size) - log_weights).reshape(self.rays.distances.shape)

    @cached_property
    def _heights(self) -> np.ndarray:
        return self._height(self.rays.points).ravel()

    @cached_property
    def _paths(self) -> tuple[np.ndarray, Batch]:
        """The rays, begun a step behind the peak so that every point has two neighbours.

        They are shifted a little, lest they run through a lone singular point that does no harm.
        """
        points, peak, d = self.rays.points, self._found.peaks[:1], self._found.target.dimension
        origins = np.broadcast_to(peak.points, points[:, :1].shape)
        behind = origins.copy()
        behind[..., :d] -= (points[:, :1] - origins)[..., :d]
        paths = np.hstack([behind, origins, points, points[:, -1:]])
        paths[..., :d] += _SHIFT * np.sin(np.arange(1, d + 1)) @ peak.bases[0]
        return paths, self._parameters(paths)

    def _zoom(
        self, score: Callable[[np.ndarray], np.ndarray], paths: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Close in on the top score along each path of three points, stage by stage.

        Yields the best points and the second-best scores, which do not depend on a lucky hit.
        """
        size, d, each = 2 * _NARROWING + 1, self._found.target.dimension, np.arange(len(paths))
        low, high = np.zeros(len(paths)), np.full(len(paths), 2.0)
        points = np.tile(paths[:, 1], (size, 1, 1))
        legs = np.diff(paths[..., :d], axis=1, append=paths[:, -1:, :d])
        while True:
            for _ in range(_ZOOMS):
                places, step = np.linspace(low, high, size, retstep=True)
                leg = places.astype(int)
                points[..., :d] = paths[each, leg, :d] + (places - leg)[..., None] * legs[each, leg]
                scores = np.fmax(score(np.vstack([*points])), -np.inf).reshape(size, -1)
                best = scores.argmax(axis=0), each
                low, high = np.maximum(places[best] - step, 0), np.minimum(places[best] + step, 2)
            yield points[best], np.sort(scores, axis=0)[-2]

    def largest_terms(self, function: OfBatch, terms: np.ndarray, count: int) -> np.ndarray:
        """Where |function| × density is largest, on each of the rays with the largest `terms`."""

        def log_term(points: np.ndarray) -> np.ndarray:
            return self._log_size(function, points) + self._height(points)

        terms = np.fmax(terms, -np.inf)
        rays = np.argsort(-terms.max(axis=1))[:count]
        paths = [self._paths[0][ray, 1 + np.argmax(terms[ray]) :][:3] for ray in rays]
        return next(self._zoom(log_term, np.array(paths)))[0]

    def has_pole(self, function: OfBatch) -> bool:
        """Whether the size grows as one over the distance to a possible point, as a ratio does."""
        paths, batch = self._paths  # each is [behind, peak, the ray..., its last point again]
        sizes = np.log(np.abs(function(batch))).reshape(paths.shape[:2])
        here, beside = sizes[:, 1:-2], np.array([sizes[:, :-3], sizes[:, 2:-1]])
        bumps = (here >= beside.max(axis=0)) & (here > beside.min(axis=0) + _BUMP)
        bumps &= beside.max(axis=0) < np.inf  # not beside an overflow
        bumps[:, 1:] &= np.isfinite(self.rays.log_masses[:, :-1])
        # A bump at k lies in the middle of paths[k : k + 3].
        highest = np.argwhere(bumps)[np.argsort(-here[bumps])][:_BUMPS_TRIED]
        around = [paths[ray, k : k + 3] for ray, k in highest]
        return bool(around) and self._any_is_pole(function, np.array(around))

    def _any_is_pole(self, function: OfBatch, paths: np.ndarray) -> bool:
        stages = self._zoom(partial(self._log_size, function), paths)
        (points, before), growing = next(stages), np.ones(len(paths), bool)
        for closer, sizes in islice(stages, _POLE_STAGES):
            growing &= sizes > before + _POLE_ORDER * _ZOOMS * np.log(_NARROWING)
            if not growing.any():
                return False
            points, before = closer, sizes
        return bool(np.isfinite(self._height(points[growing])).any())

    def has_point_pole(self, function: OfBatch) -> bool:
        """Whether it grows as one over the squared distance to a point that the rays pass by."""

        def log_size(points: np.ndarray) -> np.ndarray:
            sizes = self._log_size(function, points)
            return np.fmax(sizes, -np.inf).clip(max=_HUGE_LOG).reshape(points.shape[:-1])

        peak, layout = self._found.peaks[:1], self._found.target.layout
        if layout.dimension < 2:
            return False
        start = self._paths[0][0, 1]
        top = climb(log_size, start[None], peak.bases, layout.bounded, steps=_POLE_STEPS).points[0]
        near, nearer = log_size(top + np.array([[1e-2], [1e-4]]) * (start - top))
        has_mass = self._height(top) > peak.heights[0] - NEGLIGIBLE
        return bool(has_mass and nearer - near > 2 * _POLE_ORDER * np.log(100))

    @cached_property
    def _corners(self) -> tuple[np.ndarray, Batch, Batch]:
        """The points of the rays and far corners, their parameters, and the further corners'."""
        far = np.vstack([*self.rays.points, corners(self._found, further=False)])
        return far, self._parameters(far), self._parameters(corners(self._found, further=True))

    def is_bounded(self, function: OfBatch) -> bool:
        """Whether the function's size has stopped growing by the time it is far out."""
        _, far, further = self._corners
        so_far = np.fmax.reduce(np.abs(function(far)))
        return bool(so_far < np.inf and not (np.abs(function(further)) > _GROWN * so_far).any())

    def greatest(self, function: OfBatch, typical: np.ndarray) -> float:
        """The greatest value that a function can take, given some of its typical values."""
        centre, spread = np.median(typical), np.ptp(typical) or 1.0

        def excess(batch: Batch) -> np.ndarray:
            return np.fmax((function(batch) - centre) / spread, 0)

        def height(points: np.ndarray) -> np.ndarray:
            return excess(self._parameters(points)).reshape(points.shape[:-1])

        if not self.is_bounded(excess):
            return np.inf
        points, values = self._corners[0], excess(self._corners[1])
        best, layout = values.max(), self._found.target.layout
        if layout.dimension:
            start, basis = points[[np.argmax(values)]], self._found.peaks.bases[:1]
            best = climb(height, start, basis, layout.bounded, gain=_SLACK / 100).heights[0]
        # A bound is only ever neared, so round away what is left.
        return float(np.round(centre + spread * best, int(-np.log10(_SLACK * spread)) - 1))
