"""Cutting a mesh into short segments, and finding a function's value at the ends of each."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ...functions import OfBatch
from .. import refusals
from .mesh import Mesh, upsample

_SURVEYED_MASS = -18  # the log mass, beside the heaviest, of the nodes that are surveyed
_SURVEYED_NODES = 20_000
_NUDGE = 1e-3  # of a step: so small that it seldom crosses a jump
_ROUNDED_ONTO_LIMIT = 1e-10  # of the spread: a constant this close to varying values is one of them
_NO_MASS = 1e-5  # a share of point masses, or of segments across a pole, that can be ignored
_IDLE_MASS = 1e-4  # the same, of segments along which the function stays the same
_HALVINGS = 16  # to find a jump within a segment
_BLOCK = 2**17  # segments worked on at once
_IRRATIONAL_STEPS = 0.618034, 0.414214  # whose multiples cover a cell most evenly


class Segments(NamedTuple):
    """The function's value at each end of some segments, and their masses."""

    first: np.ndarray
    last: np.ndarray
    mass: np.ndarray

    def where(self, which: np.ndarray) -> "Segments":
        return Segments(self.first[which], self.last[which], self.mass[which])


class Survey:
    """How a function behaves at the nodes that have mass, and from each to its neighbours."""

    def __init__(self, meshes: list[Mesh], function: OfBatch) -> None:
        seen = [_look(mesh, function) for mesh in meshes if mesh.log_mass.max() > _SURVEYED_MASS]
        shares, values, nudged, beside = (
            np.concatenate(part, axis=-1) for part in zip(*seen, strict=True)
        )
        refusals.unless_nan(values)
        shares /= shares.sum()
        low, centre, high = np.quantile(
            values, [0.1, 0.5, 0.9], weights=shares, method="inverted_cdf"
        )
        constant = _is_constant(values, nudged, high - low)
        saturated = (values == nudged).any(axis=0) & ~constant  # as expit is at 1
        steps = np.nan_to_num(np.abs(beside - values))
        steps[steps < 1e-14 * np.abs(values)] = 0  # only rounding
        change = np.sqrt(steps) @ shares  # the root, lest a few huge steps decide
        poles = ((values - centre) * (beside - centre) < -4 * (high - low) ** 2) @ shares

        #: Whether it takes only separate values.
        self.discrete = bool(constant.all())
        #: The values that have a mass of their own, such as 0 for max(x, 0).
        self.point_masses = np.unique(values[constant & (shares[constant].sum() > _NO_MASS)])
        #: Whether it depends on each axis. One that is the same at every node may depend on any.
        self.depends_on = (change > 0).tolist() if change.any() else [True] * change.size
        #: The axis to lay segments along: that of a pole, or else that of the most change.
        self.along = int(np.argmax(poles if poles.max() > _NO_MASS else change))
        #: A line along which it stays the same would make a spike, so then lines are jittered.
        self.jitter = self.discrete or shares @ ((steps[self.along] == 0) & ~saturated) > _IDLE_MASS

    def is_point_mass(self, values: np.ndarray) -> np.ndarray:
        return np.full(values.shape, True) if self.discrete else np.isin(values, self.point_masses)


def _look(mesh: Mesh, function: OfBatch) -> tuple[np.ndarray, ...]:
    """Masses, and values at the nodes, just to either side, and at the next along each axis."""
    index = [i[:: 1 + i.size // _SURVEYED_NODES] for i in mesh.heavy(_SURVEYED_MASS)]
    beside = []
    for j, size in enumerate(mesh.log_mass.shape):
        next_node = [*index[:j], np.minimum(index[j] + 1, size - 1), *index[j + 1 :]]
        beside.append(function(mesh.at(next_node)))
    values, *nudged = (function(mesh.at(index, nudge)) for nudge in (0, -_NUDGE, _NUDGE))
    return np.exp(mesh.log_mass[tuple(index)]), values, np.array(nudged), np.array(beside)


def _is_constant(values: np.ndarray, nudged: np.ndarray, spread: float) -> np.ndarray:
    """Where a nudge changes nothing, unless a smooth function has only rounded onto its limit."""
    constant = (values == nudged).any(axis=0)
    if constant.all() or not constant.any():
        return constant
    varying = np.sort(values[~constant])
    nearest = varying[(np.searchsorted(varying, values) - [[1], [0]]).clip(0, varying.size - 1)]
    return constant & (np.abs(nearest - values).min(axis=0) > _ROUNDED_ONTO_LIMIT * spread)


def cut(
    mesh: Mesh, function: OfBatch, survey: Survey, factor: int, floor: float
) -> Iterator[Segments]:
    """The segments above a floor of log mass, with `factor` of them to each step along the axis."""
    along, rng = survey.along, np.random.default_rng(0)
    lines = np.moveaxis(mesh.log_mass, along, -1)
    shape, lines = lines.shape[:-1], lines.reshape(-1, lines.shape[-1])
    heavy = np.flatnonzero(lines.max(axis=1) > floor)
    path = mesh.axes[along](np.arange((lines.shape[1] - 1) * factor + 1) / factor)
    others = [z for j, z in enumerate(mesh.coordinates()) if j != along]
    spacings = [np.gradient(z) if z.size > 1 else np.zeros(1) for z in others]

    def value(z: np.ndarray, across: list[np.ndarray]) -> np.ndarray:
        return function(mesh.batch(*across[:along], z, *across[along:]))

    count = max(1, _BLOCK // path.size)
    for start in range(0, heavy.size, count):
        rows = heavy[start : start + count]
        log_mass = upsample(lines[rows], 1, factor)
        line, place = np.nonzero(log_mass > floor)
        log_mass = log_mass[line, place]
        index = np.unravel_index(rows[line], shape) if shape else ()
        across = [z[i] for z, i in zip(others, index, strict=True)]
        if survey.jitter:
            for z, spacing, i, step in zip(
                across, spacings, index, _IRRATIONAL_STEPS, strict=False
            ):
                z += spacing[i] * ((place * step + rng.random(rows.size)[line]) % 1 - 0.5)

        k = np.flatnonzero((np.diff(place) == 1) & (np.diff(line) == 0))  # where segments start
        values, left, right = value(path[place], across), path[place[k]], path[place[k + 1]]
        across = [z[k] for z in across]
        last = value(right, across) if survey.jitter else values[k + 1]
        segments = Segments(values[k], last, np.exp((log_mass[k] + log_mass[k + 1]) / 2))

        known = ~(np.isnan(segments.first) | np.isnan(segments.last))
        at_an_end = survey.is_point_mass(segments.first) | survey.is_point_mass(segments.last)
        mixed = known & at_an_end & (segments.first != segments.last)
        yield segments.where(known & ~mixed)
        if mixed.any():
            across, left, length = [z[mixed] for z in across], left[mixed], (right - left)[mixed]
            yield from _split(
                segments.where(mixed),
                lambda share, z=left, dz=length, at=across: value(z + share * dz, at),
                survey,
            )


def _split(
    segments: Segments, value_at: Callable[..., np.ndarray], survey: Survey
) -> Iterator[Segments]:
    """Cut segments in two where a point mass at one end gives way, which is found by bisection."""
    first, last, mass = segments
    starts_on_it, ends_on_it = survey.is_point_mass(first), survey.is_point_mass(last)
    share, before, after = np.full(mass.size, 0.5), first, last
    for halving in range(2, 2 + _HALVINGS):
        values = value_at(share)
        early = np.where(starts_on_it, values == first, values != last)
        before, after = np.where(early, values, before), np.where(early, after, values)
        share += np.where(early, 1, -1) * 0.5**halving
    yield Segments(first, before, mass * share)
    yield Segments(np.where(ends_on_it, last, after), last, mass * (1 - share))
