"""Distributions known only through draws from them."""

from functools import cached_property
from typing import Any

import numpy as np

from .._numerics import highest
from .._numerics.scale import Scale
from ..distribution import Distribution, Seed
from ..errors import ConvergenceError
from ..families.tally import Tally
from . import refusals

_FEWEST_BEYOND = 2  # draws beyond a quantile
_FEWEST_NEARBY = 25  # effective draws under a kernel, for a density that is good to a fifth
_POINT_MASS = 0.02  # of the draws at one value; a chain that sticks holds a tenth as many
_KERNELS = 2000
# Silverman's rule takes 0.9 standard deviations, and the densest quarter of a normal spans 0.64.
_BANDWIDTH = 1.4
_MODE_SMOOTHING, _MODE_NODES = 1.5, 300  # a peak's place needs more smoothing than its height
_CLEAR_ZIGZAG = 3  # standard deviations
_HPD_CELLS = 1000
_HPD_NOISE = 0.3  # over the root of the ESS: the mass that a chance gap between draws can hold
_SPIKE = 5  # times the smoothed density
_CELL_DRAWS, _MOST_CELLS = 20, 500  # by chance, 20 draws crowd so closely once in 1e8 times
_AT_END = 0.01  # bandwidths, within which a spike's mode is taken to be the end itself


def _hpd_of_quantiles(x: np.ndarray, level: float, ess: float) -> highest.Pieces:
    noise = min(_HPD_NOISE / np.sqrt(ess), min(level, 1 - level) / 3)
    return highest.of_draws(x, level, noise)


class Draws(Distribution):
    """Draws of a continuous quantity, worth `ess` independent ones."""

    _has_point_masses = True

    def __init__(
        self, values: np.ndarray, ess: float, support: tuple[float, float] = (-np.inf, np.inf)
    ) -> None:
        self._values, self._ess, self._support = np.sort(values, axis=None), ess, support

    def _ranked(self, p: np.ndarray) -> np.ndarray:
        size = self._values.size
        return np.interp(p * (size - 1), np.arange(size, dtype=float), self._values)

    @property
    def distinct(self) -> int:
        """How many different values were drawn."""
        return 1 + int(np.count_nonzero(self._values[1:] != self._values[:-1]))

    @property
    def support(self) -> tuple[Any, Any]:
        return self._support

    def raw_tail(self, x: np.ndarray, upper: bool) -> np.ndarray:
        count, size = np.searchsorted(self._values, x, "right"), self._values.size
        return (size - count if upper else count) / size

    def raw_quantile(self, p: np.ndarray, upper: bool) -> np.ndarray:
        if np.min(np.minimum(p, 1 - p), initial=1) * self._values.size < _FEWEST_BEYOND:
            raise ConvergenceError("Too few draws fall so far out. Raise ess=, or use bl.grid.")
        return self._ranked(1 - p if upper else p)

    @cached_property
    def _kernels(self) -> tuple[np.ndarray, float]:
        """Evenly ranked centres, mirrored at both ends, and a bandwidth for the sharpest peak."""
        centres = self._ranked((np.arange(_KERNELS) + 0.5) / _KERNELS)
        quarter = np.min(centres[_KERNELS // 4 :] - centres[: -_KERNELS // 4]) or centres.std()
        width = _BANDWIDTH * quarter * self._ess**-0.2
        # If that quarter is a spike, kernels so narrow would not meet on its slab. So if a tenth
        # of them stand over three widths apart, each is widened to span some 25 of the slab's gaps.
        gaps = np.diff(centres)
        if np.quantile(gaps, 0.9) > 3 * width:
            width = 25 * np.median(gaps[gaps > width])
        mirrored = [2 * edge - centres for edge in self._values[[0, -1]]]
        return np.concatenate([centres, *mirrored]), width

    @cached_property
    def _ends(self) -> list[float]:
        """The support, unless the draws show an edge short of it, as a derived quantity's may."""
        ends = zip(self.support, self._values[[0, -1]], strict=True)
        return [bound if abs(bound - end) < self._kernels[1] / 10 else end for bound, end in ends]

    def _kernel_density(self, x: np.ndarray, smoothing: float = 1) -> np.ndarray:
        centres, width = self._kernels
        width, column = width * smoothing, np.reshape(x, (-1, 1))
        sums = [
            np.exp(-0.5 * ((block - centres) / width) ** 2).sum(axis=1)
            for block in np.array_split(column, 1 + len(column) // 32)  # to stay in the cache
        ]
        return np.concatenate(sums).reshape(np.shape(x)) / (_KERNELS * width * np.sqrt(2 * np.pi))

    @cached_property
    def _spikes(self) -> tuple[np.ndarray, np.ndarray]:
        """The place and density of each run of draws that crowd closer than a kernel could show."""
        run = int(_POINT_MASS * self._values.size)
        if (self._values[run:] == self._values[:-run]).any():
            raise refusals.no_density()
        ranks = np.unique(self._values, return_index=True)[1]  # a chain that sticks is no spike
        step = max(_CELL_DRAWS, ranks.size // _MOST_CELLS)
        p = np.append(ranks[:-step:step] / (self._values.size - 1), 1)
        middles, widths = self._ranked((p[1:] + p[:-1]) / 2), np.diff(self._ranked(p))
        heights = np.diff(p) / widths
        crowded = (heights > _SPIKE * self._kernel_density(middles)) & (widths < self._kernels[1])
        return middles[crowded], heights[crowded]

    def _log_scale(self) -> Scale | None:
        """If a spike or a pole lies at an end, a log scale from just beyond it makes it broad."""
        gaps = [np.abs(self._spikes[0] - end) for end in self._ends]
        near = [each[(each > 0) & (each < self._kernels[1])] for each in gaps]
        # It starts as far beyond as the first few runs reach, so the very end has draws enough.
        below, above = (np.sort(each)[:5].sum() or np.inf for each in near)
        scale = Scale(self._ends[0] - below, self._ends[1] + above)
        return scale if any(scale.bounds) else None

    def raw_log_density(self, x: np.ndarray) -> np.ndarray:
        width, spikes = self._kernels[1], self._spikes[0]
        inside = (x >= self._ends[0]) & (x <= self._ends[1])
        if scale := self._log_scale():
            u = scale.position(np.clip(x, *self._values[[0, -1]]))
            heights = Draws(scale.position(self._values), self._ess).raw_log_density(u)
            return np.where(inside, heights - scale.value(u)[1], -np.inf)
        if (np.abs(np.subtract.outer(x, spikes)) < 3 * width).any():
            raise ConvergenceError(
                "The draws have a spike there, too narrow for a density to be estimated. Ask for a "
                "probability, draw a histogram, or use bl.grid."
            )
        density, (low, high) = np.where(inside, self._kernel_density(x), 0), self.support
        nearby = density * 2 * np.sqrt(np.pi) * width * self._ess
        if (nearby < _FEWEST_NEARBY).all() and ((x >= low) & (x <= high)).any():
            raise ConvergenceError(
                "Too few draws fall there to estimate the density. Use bl.grid or bl.exact; for a "
                "Bayes factor, use bl.bayes_factor."
            )
        return np.log(density)

    def mode(self) -> float:
        x = self._ranked(np.linspace(0, 1, _MODE_NODES))
        density = self._kernel_density(x, _MODE_SMOOTHING)
        spikes, heights = self._spikes
        if (heights > density.max()).any():
            top = spikes[np.argmax(heights)]
            end = min(self._ends, key=lambda end: abs(end - top))
            return float(end if abs(end - top) < _AT_END * self._kernels[1] else top)
        end = 0 if density[0] > density[-1] else -1
        noise = 2 * self._ess**-0.4  # two standard errors of a kernel density
        top = end if density[end] > density.max() * (1 - noise) else np.argmax(density)
        return float(self._snap(x[top], x))

    def _hpd(self, level: float) -> highest.Pieces:
        x = self._ranked(np.linspace(0, 1, _HPD_CELLS + 1))
        pieces = _hpd_of_quantiles(x, level, self._ess)
        return [(self._snap(low, x), self._snap(high, x)) for low, high in pieces]

    def sample(self, size: int | tuple[int, ...], seed: Seed = None) -> np.ndarray:
        return np.random.default_rng(seed).choice(self._values, size)


class DiscreteDraws(Tally):
    """Draws of a discrete quantity, worth `ess` independent ones."""

    def __init__(self, values: np.ndarray, ess: float) -> None:
        super().__init__(values, np.ones(values.size))
        self._ess = ess

    def _hpd(self, level: float) -> highest.Pieces:
        """Counts that happened to be drawn more or less often must not break up the set."""
        if (self.values % 1).any() or self._is_comb:
            return super()._hpd(level)
        # Spread each count's mass over a unit cell, and treat that as continuous.
        edges = (self.values[:, None] + [-0.5, 0.5]).ravel()
        shares = np.linspace(0, 1, _HPD_CELLS + 1)
        x = np.interp(shares, np.repeat(self._below, 2)[1:-1], edges)
        pieces = [[np.ceil(a), np.floor(b)] for a, b in _hpd_of_quantiles(x, level, self._ess)]
        inside = np.zeros(self.values.size, bool)
        for low, high in pieces:
            inside |= (self.values >= low) & (self.values <= high)
        # Rounding may leave the set too small. Mend that at the ends of its pieces.
        while self.masses[inside].sum() < level:
            beside = np.convolve(inside, [1, 1, 1])[1:-1] > 0 if inside.any() else ~inside
            inside[np.argmax(self.masses * (beside & ~inside))] = True
        first, last = highest.runs(inside)
        return list(zip(self.values[first], self.values[last], strict=True))

    @property
    def _is_comb(self) -> bool:
        """Whether neighbouring counts differ by more than chance, as when only odd ones occur."""
        beside = np.exp(self.raw_log_density(self.values + [[-1], [1]]))
        zigzag = (2 * self.masses - beside.sum(axis=0)) * self._ess
        # Each count is about Poisson, so by chance the zigzag has six times its variance.
        scores = zigzag / np.sqrt(6 * self.masses * self._ess)
        return bool(self.masses @ (scores > _CLEAR_ZIGZAG) > 0.25)
