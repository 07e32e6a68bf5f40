"""Looking far into a posterior's tails, along rays from its main peak.

A mesh or draws stop where the mass becomes small, but an average can depend on what lies beyond.
The model's density is known out there too, so a few hundred well-placed points show what does.

Most rays follow a *profile*: one column moves out, and the others climb to where the density is
highest. That follows a curved ridge, such as the one on which a mean and a spread grow together.
Laplace's approximation across the ridge then gives the mass (Tierney and Kadane 1986, JASA 81).
"""

import itertools
from functools import partial
from typing import NamedTuple

import numpy as np

from .._numerics import tails
from .._numerics.logmath import LOG_ROOT_TWO_PI
from ..families.rules import exploring
from .peaks.climb import profile
from .peaks.peaks import NEGLIGIBLE, shifted
from .peaks.search import MOST_SEARCHED, Found
from .target import Target

_FULL_PROFILES = 3  # up to this many columns, every other column climbs along every ray
_MOST_SCALES = 3  # among more, only this many bounded scalars do, since they are what bends a ridge
_MOST_COLUMNS = 100  # that get rays of their own, those of the shortest vectors first
_MOST_CORNERS = 243  # every one, up to five columns
_SLANTING_PAIRS = 8  # of straight rays in other directions, for a function such as a * b


class PosteriorRays(NamedTuple):
    """Arrays of ray × point, with the points' columns on a third axis."""

    points: np.ndarray
    distances: np.ndarray
    log_masses: np.ndarray  # as shares of the posterior

    @property
    def masses(self) -> tails.Rays:
        return tails.Rays(self.distances, self.log_masses)


def lay_rays(found: Found, log_total: float) -> PosteriorRays:
    """The rays of a posterior whose target adds up to exp(log_total)."""
    target, d = found.target.with_new_budget(), found.target.dimension
    with np.errstate(all="ignore"):
        slots = sorted(target.layout.slots.values(), key=lambda slot: slot.width)
        columns = [column for slot in slots for column in range(d)[slot.columns]]
        climbing = partial(_columns_that_climb, target)
        alike = itertools.groupby(sorted(columns[:_MOST_COLUMNS]), climbing)  # these go together
        groups = [_profiles(target, found, list(held), others) for others, held in alike]
        if d > 1:
            z = np.random.default_rng(0).standard_normal((_SLANTING_PAIRS, d))
            z /= np.linalg.norm(z, axis=1, keepdims=True)
            slanting = _straight(target, found, np.vstack([z, -z]) @ found.peaks.bases[0])
            # One column may reach its limit with the rest still near. Then the ray just ends.
            short = slanting.log_masses[:, -1] > found.peaks.log_masses[0] - NEGLIGIBLE
            slanting.log_masses[short, -1] = -np.inf
            groups.append(slanting)
        if target.layout.discrete:
            groups.append(_along_discrete(target, found))
        if d and len(found.peaks) > 1:
            groups.append(_other_peaks(found, groups[0].distances[:1]))
        points, distances, log_masses = map(np.concatenate, zip(*groups, strict=True))
    with exploring():  # past the limits of a float, a point no longer tells its parameters
        clipped = target.layout.unpack(points.reshape(-1, points.shape[2])).clipped
    log_masses[(clipped.reshape(points.shape) != points).any(axis=2)] = np.nan
    return PosteriorRays(points, distances, log_masses + d * LOG_ROOT_TWO_PI - log_total)


def corners(found: Found, further: bool) -> np.ndarray:
    """Points with each column at its peak or far to one side, whether or not they have any mass.

    They are as far out as rays go, or else much further. A bounded function is no greater there.
    """
    peak, d = found.peaks[:1], found.target.dimension
    if 3**d <= _MOST_CORNERS:
        sides = np.array(list(itertools.product((-1, 0, 1), repeat=d)))
    else:
        sides = np.random.default_rng(0).integers(-1, 2, (_MOST_CORNERS, d))
    power = 2 if further else 1
    linear = peak.points[0, :d] + sides * peak.spreads[0] * tails.LINEAR_LENGTH**power
    far = np.where(found.target.layout.bounded, sides * tails.LOG_SCALE_LENGTH**power, linear)
    points = np.where(sides, far, peak.points[0, :d])
    if not found.target.layout.discrete:
        return points
    values = _possible_values(found)
    last = tails.LINEAR_LENGTH**power if _is_endless(found, values) else values[-1]
    ends = (values[0], peak.points[0, -1], last)
    return np.vstack([np.c_[points, np.full(len(points), value)] for value in ends])


def _possible_values(found: Found) -> np.ndarray:
    """The values of the discrete parameter that have any density, with the others at their peak."""
    points = np.tile(found.peaks.points[0], (len(found.values.rows), 1))
    points[:, -1:] = found.values.rows
    return points[np.isfinite(found.target.with_new_budget().height(points)), -1]


def _is_endless(found: Found, possible: np.ndarray) -> bool:
    return found.values.endless and possible[-1] == found.values.rows[-1, 0]


def _log_steps(distances: np.ndarray) -> np.ndarray:
    """The length that each point stands for, over the √(2π) that a peak's width stands for.

    `lay_rays` then multiplies by √(2π) for every column, which turns a basis into a volume.
    """
    return np.log(np.diff(distances, prepend=0)) - LOG_ROOT_TWO_PI


def _distances(moves: np.ndarray, bounded: np.ndarray) -> np.ndarray:
    """How far to go with each of these moves, which are one standard deviation long."""
    in_logs = np.abs(moves * bounded).max(axis=1)
    return tails.distances(np.minimum(tails.LOG_SCALE_LENGTH / in_logs, tails.LINEAR_LENGTH))


def _straight(target: Target, found: Found, moves: np.ndarray) -> PosteriorRays:
    """Rays along these moves, each taken to stay as wide as the peak."""
    peak, distances = found.peaks[:1], _distances(moves, target.layout.bounded)
    origins = peak.points.repeat(len(moves), axis=0)
    points = shifted(origins, distances[..., None] * moves[:, None])
    log_volume = peak.log_masses - peak.heights + _log_steps(distances)
    return PosteriorRays(points, distances, target.log_density(points) + log_volume)


def _profiles(
    target: Target, found: Found, columns: list[int], climbing: list[int]
) -> PosteriorRays:
    """For each of some columns, the two rays on which it goes down and up."""
    layout, basis, spreads = target.layout, found.peaks.bases[0], found.peaks.spreads[0]
    ups = basis[:, columns].T @ basis / spreads[columns, None]  # the others follow their regression
    moves = np.vstack([move for up in ups for move in (-up, up)])
    if not climbing:
        return _straight(target, found, moves)

    held = moves.copy()
    held[:, climbing] = 0
    distances = _distances(held, layout.bounded)
    offsets = distances[..., None] * moves[:, None]
    limits = np.where(layout.bounded, tails.LOG_SCALE_LENGTH, np.inf)
    points = shifted(found.peaks.points[[0] * len(moves)], offsets.clip(-limits, limits))
    log_masses = target.log_density(points)  # only the heights, until the volume is added below

    # The volume across the ridge is the peak's, but for the change in the columns that climb.
    usable = np.isfinite(log_masses)
    starts = np.vstack([found.peaks.points[:1], points[usable]])
    tops = profile(target.height, starts, climbing, found.peaks[:1], layout.bounded)
    points[usable] = tops.points[1:]
    log_masses[usable] = tops.log_masses[1:] - tops.log_masses[0] + found.peaks.log_masses[0]
    return PosteriorRays(points, distances, log_masses + _log_steps(distances))


def _columns_that_climb(target: Target, column: int) -> list[int]:
    slots, d = target.layout.slots.values(), target.dimension
    if d > MOST_SEARCHED:
        return []
    scales = [slot.columns.start for slot in slots if slot.limits and slot.width == 1]
    scales = scales[-_MOST_SCALES:]
    if d <= _FULL_PROFILES or column in scales:
        return [j for j in range(d) if j != column]
    return scales


def _along_discrete(target: Target, found: Found) -> PosteriorRays:
    """The discrete parameter going down and up, as far as it can."""
    peak, possible = found.peaks[:1], _possible_values(found)
    distances = tails.distances(np.full(2, tails.LINEAR_LENGTH))
    wanted = np.round(peak.points[0, -1] + distances * [[-1], [1]])
    nearest = possible[np.searchsorted(possible, wanted).clip(max=possible.size - 1)]
    beyond_the_cut = _is_endless(found, possible) & (wanted > possible[-1])

    points = np.tile(peak.points, (*distances.shape, 1))
    points[..., -1] = np.where(beyond_the_cut, wanted, nearest)
    lengths = np.abs(np.diff(points[..., -1], prepend=peak.points[0, -1]))  # zero at an end
    log_volume = peak.log_masses - peak.heights + np.log(lengths)
    return PosteriorRays(points, distances, target.log_density(points) + log_volume)


def _other_peaks(found: Found, distances: np.ndarray) -> PosteriorRays:
    """The next heaviest peaks, which draws may visit too rarely, strung into one ray that ends."""
    others = found.peaks[1 : distances.size]
    spare = (0, distances.size - len(others))
    points = np.pad(others.points, (spare, (0, 0)), "edge")
    log_masses = np.pad(others.log_masses, spare, constant_values=-np.inf)
    return PosteriorRays(points[None], distances, log_masses[None])
