"""Newton's method with a line search, for many starting points at once.

Derivatives are finite differences along each climber's own basis, which every step rescales to the
curvature. So no choice of units is too awkward. Where the surface curves upwards the curvature's
sign is dropped, and the step still goes uphill (Nocedal and Wright, Numerical Optimization, 3.4).
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ...errors import ConvergenceError
from .peaks import Peaks, shifted

Height = Callable[[np.ndarray], np.ndarray]

#: The multiples of Newton's step that the line search tries. The long ones cross a flat stretch.
LONG_STRIDES = np.array([16, 4, 2, 1, 0.5, 0.2, 0.03, 0.003])
SHORT_STRIDES = LONG_STRIDES[LONG_STRIDES <= 1]  # for a climb that should stay on its own hill
_MOST_STEPS, _MOST_COLUMNS = 150, 200
_PROFILE_STEPS, _PROFILE_GAIN = 20, 1e-4  # for a crest, that is a ten-thousandth of its depth
_PATIENCE = 3  # steps in a row that gain nothing, after which a climber stops
_DIFFERENCE = 0.05  # the step of a finite difference, in standard deviations, at most
_CURVATURES = 1e-3, 1e12  # in one step a basis grows at most 30 times, or shrinks a million
_CLIFF_CURVATURE = 16  # beside zero density, a climber looks four times closer and does not step
_CLIFF_MEMORY = 4  # steps for which a climber remembers a cliff
# On a log or logit scale, a flat stretch is no reason to go far.
_WIDEST_LOG_BASIS, _LONGEST_LOG_STEP, _WIDEST_LOG_PEAK = 3, 2, 10
# The distances, in units of a basis, at which a peak's width is looked for.
_LADDER = 2.0 ** np.array([-24, -18, -13, -9, -6, -4, -2, -1, 0, 1, 2, 3, 5, 8, 12, 17, 23, 30, 40])


class _Step(NamedTuple):
    """Where one step has taken some climbers."""

    points: np.ndarray
    heights: np.ndarray
    bases: np.ndarray
    idle: np.ndarray  # it gained next to nothing
    arrived: np.ndarray  # and the curvature was as expected, so this is the top
    at_a_cliff: np.ndarray


def climb(
    height: Height,
    points: np.ndarray,
    bases: np.ndarray,
    bounded: np.ndarray,
    *,
    gain: float = 1e-3,
    strides: np.ndarray = LONG_STRIDES,
    merge: bool = True,
    steps: int = _MOST_STEPS,
) -> Peaks:
    """Climb until a step gains less than `gain`. With `merge`, climbers that meet go on as one.

    Only as many columns move as the bases have. `bounded` marks those on a log or logit scale.
    """
    if bounded.size > _MOST_COLUMNS:
        raise ConvergenceError(
            f"This needs a search for a maximum, which takes at most {_MOST_COLUMNS} parameters. "
            "Report the median and an interval instead."
        )
    climbers = Peaks(points.copy(), height(points), bases.copy(), np.ones(len(points)))
    idle_steps, cliff_memory = np.zeros((2, len(points)), int)
    for count in range(steps):
        going = np.flatnonzero(idle_steps < _PATIENCE)
        if not going.size:
            break
        step = _newton_step(height, climbers[going], bounded, gain, strides)
        climbers.points[going], climbers.heights[going], climbers.bases[going] = step[:3]
        idle_steps[going] = np.where(step.idle, idle_steps[going] + 1, 0)
        idle_steps[going[step.arrived]] = _PATIENCE
        cliff_memory[going] = np.where(step.at_a_cliff, _CLIFF_MEMORY, cliff_memory[going] - 1)
        _square_up(climbers, going[step.at_a_cliff])
        if merge and count >= 2 and len(climbers) > 1:  # before that, the bases are only guesses
            climbers, kept = climbers.merged()
            idle_steps, cliff_memory = idle_steps[kept], cliff_memory[kept]
    _square_up(climbers, np.flatnonzero(cliff_memory > 0))
    return climbers


def _square_up(climbers: Peaks, which: np.ndarray) -> None:
    """Turn bases to the axes. Curvature means nothing at a cliff, which most often follows one."""
    if which.size:
        climbers.bases[which] = climbers.spreads[which, None] * np.eye(climbers.bases.shape[1])


def _newton_step(
    height: Height, here: Peaks, bounded: np.ndarray, gain: float, strides: np.ndarray
) -> _Step:
    # 1. Look around. Where the density is very low, look wider, lest rounding swamp the change.
    spacing = np.maximum(min(_DIFFERENCE, gain**0.25), 1e-5 * np.sqrt(np.abs(here.heights)))
    spacing /= _excess(spacing[:, None, None] * here.bases, bounded, _WIDEST_LOG_BASIS).max((1, 2))
    around = shifted(here.points, spacing[:, None, None] * (_stencil(bounded.size) @ here.bases))
    level, heights_around = here.heights[:, None], height(around)
    rises = heights_around - level
    slope, curvature, cliffs = _derivatives(rises, spacing[:, None], bounded.size, gain)

    # 2. Turn and stretch the basis so that the curvature is one along each of its rows.
    curvatures, directions = np.linalg.eigh(curvature)
    curvatures = np.abs(curvatures).clip(*_CURVATURES)
    change = directions.transpose(0, 2, 1) / np.sqrt(curvatures)[..., None]
    change /= _excess(change @ here.bases, bounded, _WIDEST_LOG_BASIS)
    bases = change @ here.bases

    # 3. In that basis Newton's step is the slope itself. Try several multiples of it.
    step = (change @ slope[..., None]).transpose(0, 2, 1) @ bases
    step /= _excess(step, bounded, _LONGEST_LOG_STEP)
    ahead = shifted(here.points, strides[:, None] * step)

    # 4. Move to the highest point seen, which may be where the climber already stands.
    seen = np.hstack([ahead, around, here.points[:, None]])
    seen_heights = np.hstack([height(ahead), heights_around, level])
    best = np.arange(len(here)), seen_heights.argmax(axis=1)
    gained = seen_heights[best] - here.heights

    # 5. A small gain shows a top only if the climber looked at a fitting scale.
    at_a_cliff = np.any(cliffs, axis=1)
    level_around = np.abs(np.where(np.isfinite(rises), rises, 0)).max(axis=1) < gain
    in_focus = ~at_a_cliff & (curvatures.max(axis=1) < 1 / _CURVATURES[0])
    idle = (gained < gain + 1e-14 * np.abs(here.heights)) & (level_around | in_focus)
    # Near a top each step squares the error, so a gain of 30 times the goal leaves less than it.
    arrived = ((curvatures > 0.5) & (curvatures < 2)).all(axis=1) & (idle | (gained < 30 * gain))
    return _Step(seen[best], seen_heights[best], bases, idle, arrived, at_a_cliff)


@cache
def _pairs(d: int) -> tuple[np.ndarray, ...]:
    return np.triu_indices(d, 1)


@cache
def _stencil(d: int) -> np.ndarray:
    """A step forwards along each direction, a step back, and one along each pair."""
    unit, (i, j) = np.eye(d), _pairs(d)
    return np.vstack([unit, -unit, unit[i] + unit[j]])


def _derivatives(
    rises: np.ndarray, spacing: np.ndarray, d: int, gain: float
) -> tuple[np.ndarray, ...]:
    """The gradient, minus the Hessian, and which directions meet zero density."""
    (i, j), diagonal = _pairs(d), np.arange(d)
    forwards, back, paired = rises[:, :d], rises[:, d : 2 * d], rises[:, 2 * d :]
    slope = (forwards - back) / (2 * spacing)
    own = -(forwards + back) / spacing**2
    mixed = (forwards[:, i] + forwards[:, j] - paired) / spacing**2
    cliffs = ~(np.abs(own) < 1e200)  # infinite, NaN, or about to overflow
    mixed[~(np.abs(mixed) < 1e200) | cliffs[:, i] | cliffs[:, j]] = 0
    if cliffs.any():  # look closer, but only while there is something to gain before the edge
        at_the_edge = np.fmin(np.abs(forwards), np.abs(back)) < gain / 10
        slope[cliffs], own[cliffs] = 0, np.where(at_the_edge, 1, _CLIFF_CURVATURE)[cliffs]
    curvature = np.empty((len(rises), d, d))
    curvature[:, diagonal, diagonal] = own
    curvature[:, i, j] = curvature[:, j, i] = mixed
    return slope, curvature, cliffs


def _excess(rows: np.ndarray, bounded: np.ndarray, longest: float) -> np.ndarray:
    """The factor by which each row must shrink to keep its bounded columns within `longest`."""
    return np.maximum(np.abs(rows * bounded).max(axis=2, keepdims=True) / longest, 1)


def measure(height: Height, peaks: Peaks, bounded: np.ndarray) -> Peaks:
    """Rescale each direction to where the log density has fallen by a half, as it has at one sd.

    Unlike curvature, that holds on a flat top, at a kink and beside a cliff.
    """
    size, d = peaks.bases.shape[:2]
    offsets = np.concatenate([peaks.bases, -peaks.bases], axis=1)[:, :, None] * _LADDER[:, None]
    falls = peaks.heights[:, None] - height(shifted(peaks.points, offsets.reshape(size, -1, d)))
    falls = falls.reshape(size, 2, d, -1)
    falls[..., -1] = np.inf
    rung = np.argmax(falls > 0.5, axis=3)
    fall = np.take_along_axis(falls, rung[..., None], axis=3)[..., 0]
    # Between rungs, take the fall to be a parabola.
    widths = np.maximum(_LADDER[rung] * np.sqrt(0.5 / fall), _LADDER[np.maximum(rung - 1, 0)])
    bases = peaks.bases * widths.mean(axis=1)[..., None]
    return replace(peaks, bases=bases / _excess(bases, bounded, _WIDEST_LOG_PEAK))


def profile(
    height: Height, points: np.ndarray, columns: list[int], peak: Peaks, bounded: np.ndarray
) -> Peaks:
    """From points far below a peak, climb to the crest with all but these columns held still.

    The bases that result span just these columns.
    """
    order = [*columns, *(j for j in range(points.shape[1]) if j not in columns)]
    back = np.argsort(order)

    def reordered(points: np.ndarray) -> np.ndarray:
        return height(points[..., back])

    def log_depth(points: np.ndarray) -> np.ndarray:
        """It has the same crest, and stays a modest number however far down a climb starts."""
        return np.arcsinh(reordered(points) - peak.heights[0])

    bases = np.tile(np.diag(peak.spreads[0, columns]), (len(points), 1, 1))
    options: dict[str, Any] = {"gain": _PROFILE_GAIN, "steps": _PROFILE_STEPS, "merge": False}
    tops = climb(log_depth, points[:, order], bases, bounded[columns], **options)
    tops = measure(reordered, replace(tops, heights=reordered(tops.points)), bounded[columns])
    return replace(tops, points=tops.points[:, back])
