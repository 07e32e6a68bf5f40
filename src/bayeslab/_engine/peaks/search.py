"""Finding every peak of a posterior that matters, by multi-start optimisation.

A *climb* is one run of Newton's method, from a starting point to a local peak. The search climbs
from many points, scans along lines through the best peak for signs of more, and asks at the end
whether climbs are still finding new ones, by the Good-Turing estimate.
"""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ...families.rules import exploring
from .. import diagnosis, refusals
from ..discrete import DiscreteValues, discrete_values
from ..layout import LOG_LIMIT, Layout, trial_levels
from ..target import COMPRESSION_ERROR, Target
from ..terms import prior_terms
from . import scan, starts
from .climb import LONG_STRIDES, SHORT_STRIDES, climb, measure
from .peaks import NEGLIGIBLE, Peaks, shifted
from .plateaus import check_for_plateau

MOST_SEARCHED = 30  # parameters; a step of a climb costs the square of their number
MAX_PEAKS = 200  # that matter, for each value of the discrete parameter
MAX_VALUES = 2000  # of a discrete parameter beside continuous ones

# How hard to look. A costly likelihood gets the lower figure of each pair.
_QUICK_WORK = 1e8  # densities that can be evaluated in about a second
_CLOUD_SIZES = 128, 1024  # twice as many with one parameter, where they are most use
_CLOUD_FOR_MANY_VALUES = 256  # if a discrete parameter has more than a few
_PRIOR_POINTS_IF_COSTLY, _PRIOR_POINTS = 32, 128
_CLIMBS_IN_A_ROUND = {1: 32, 2: 12, 3: 12}  # by dimension; past three, the next figure
_FEWEST_CLIMBS, _CLIMBS_IN_MANY_DIMENSIONS = 3, 8
_CLIMBS_OVER_ALL_VALUES = 200  # in a round; but each value of a discrete parameter gets two
_STEPS_IN_A_CLIMB = 20  # typically
_QUIET_ROUNDS = 1, 5  # with no new peak that matters, after which climbing stops
_MORE_PRIOR_POINTS, _MORE_AT_ONCE = 2048, 128  # for several peaks among many parameters
_MORE_WORK = 1.5e6  # points that those may evaluate after the last find

_FAINT_PRIOR = 0.003  # the power on the prior when the data are climbed almost alone
_BETTER_FIT = 3.0  # the gain in log likelihood that makes that worth following up

_LINE_NODES, _LINE_NODES_IF_SEVERAL = 48, 512  # before refinement; more if there are several peaks
_NEW_BEST = 1.0  # the rise in log mass that is too great to be the same peak, measured again
_MOST_SCANS = 12
_SUMMITS_AT_ONCE = 256
_NOTHING_NEW = 1e-7  # the share of the mass that a batch of summits may add, and be the last
_MOST_UNSEEN = 0.5  # the chance that one more climb finds a new peak, in a complete search

_NEAR_THE_LIMIT = LOG_LIMIT - 30  # within one long stride of it
_FEW_PEAKS = 32  # past this many, the slightest are dropped while they hold under the next figure
_DROPPED_SHARE = 1e-6
_SLIGHT = 12.0  # a peak this far down in log mass, 6e-6, cannot spoil an answer by being wrong


class Found(NamedTuple):
    """What a search found."""

    target: Target  # with its data compressed, if that was seen to be safe
    peaks: Peaks  # heaviest first
    values: DiscreteValues
    neck: np.ndarray | None = None  # of a funnel that rises above the peaks but holds little mass
    terms: tuple[tuple[Layout, Peaks], ...] = ()  # the same peaks, by the term of the prior


def find_peaks(whole: Target) -> Found:
    """Every peak that matters, or a refusal. The model must have a continuous parameter."""
    values = discrete_values(whole, MAX_VALUES)
    with np.errstate(all="ignore"):
        found = _found(whole.with_next_compression(), values)
        if found.target.likelihood.is_compressed and not _matches(found, whole):
            found = _found(whole, values)  # something lies unseen between the nodes of the rules
        _check_model(whole, found.peaks)
        return found._replace(target=_fine_enough(found.target, found.peaks[:_FEW_PEAKS]))


def _found(target: Target, values: DiscreteValues) -> Found:
    terms, neck = [], None
    for search in _searches(target, values.rows):
        check_for_plateau(search.target, search.peaks[:1])
        own, own_neck = _without_funnels(search.target, search.peaks)
        search.check_complete()
        terms.append((search.target.layout, _those_that_matter(target, own, len(values.rows))))
        neck = own_neck if neck is None else neck
    peaks = Peaks.together([own for _, own in terms]).heaviest_first()
    values.check_cut(target, peaks.points, peaks.log_masses)
    return Found(replace(target, top=peaks.heights[0]), peaks, values, neck, tuple(terms))


def _searches(target: Target, values: np.ndarray) -> list["_Search"]:
    """A finished search for each term of the prior that matters. Most priors have only one."""
    searches = []
    for layout in prior_terms(target.layout):
        search = _Search(replace(target, layout=layout), values)
        search.climb_from_cloud()
        if len(search.peaks):  # the data may rule a term out
            search.climb_from_more_of_prior()
            search.climb_likelihood_alone()
            search.scan_lines()
            searches.append(search)
    if not searches:
        points = search.first_points()
        raise diagnosis.explain_zero(target, points.reshape(-1, points.shape[2]))
    best = max(search.peaks.log_masses[0] for search in searches)
    return [each for each in searches if not each.peaks.log_masses[0] < best - NEGLIGIBLE]


class _Search:
    """The stages of a search, each of which adds to `peaks`. Those are kept heaviest first."""

    def __init__(self, target: Target, values: np.ndarray) -> None:
        self.target, self.values, d = target, values, target.dimension
        self.affordable_points = _QUICK_WORK / (target.cost * len(values))
        points_in_a_step = d * d + 2 * LONG_STRIDES.size
        self.affordable_climbs = self.affordable_points / (_STEPS_IN_A_CLIMB * points_in_a_step)
        size = self._cloud_size()
        count = _PRIOR_POINTS if size > _CLOUD_SIZES[0] else _PRIOR_POINTS_IF_COSTLY
        self.from_prior = starts.prior_points(target.layout, count)
        typical = self.from_prior[: _PRIOR_POINTS // 2]
        self.candidates = starts.candidates(target.layout, target.data, typical)
        self.cloud, self.neighbours = starts.cloud(self.candidates, size)
        self.peaks = Peaks(
            np.empty((0, d + values.shape[1])), np.empty(0), np.empty((0, d, d)), np.empty(0)
        )
        self.rugged_columns_scanned = False

    def _cloud_size(self) -> int:
        """A power of two, so that designs can be shared, that takes an eighth of the effort."""
        fewest, most = _CLOUD_SIZES
        if len(self.values) > 8:
            most = _CLOUD_FOR_MANY_VALUES
        elif self.target.dimension == 1:
            most *= 2
        return 2 ** int(np.log2(np.clip(self.affordable_points / 8, fewest, most)))

    def _round_size(self) -> int:
        """The number of climbs in a round, for each value of the discrete parameter."""
        usual = _CLIMBS_IN_A_ROUND.get(self.target.dimension, _CLIMBS_IN_MANY_DIMENSIONS)
        affordable = int(np.clip(self.affordable_climbs, _FEWEST_CLIMBS, usual))
        return max(2, min(affordable, _CLIMBS_OVER_ALL_VALUES // len(self.values)))

    @property
    def _several(self) -> bool:
        """Whether there is more than one local peak, however low."""
        return len(self.peaks) > len(self.values)

    def _climb_from(self, points: np.ndarray, bases: np.ndarray | None = None) -> bool:
        """Add the peaks that these points lead to, and return whether a new one matters.

        If the points come with bases, each is known to be on a hill and is kept to it.
        """
        height, bounded = self.target.height, self.target.layout.bounded
        strides = LONG_STRIDES if bases is None else SHORT_STRIDES
        bases = starts.first_bases(self.candidates, points) if bases is None else bases
        new = measure(height, climb(height, points, bases, bounded, strides=strides), bounded)
        before, self.peaks = self.peaks, self.peaks.joined(new).heaviest_first()
        if not len(before):
            return self._several
        new_best = self.peaks.log_masses[0] > before.log_masses[0] + _NEW_BEST
        return bool(new_best or len(self.peaks.within()) > len(before.within()))

    def first_points(self) -> np.ndarray:
        """The cloud and the prior's points, as value × point × column."""
        continuous = np.vstack([self.cloud, self.from_prior])
        return np.concatenate(
            [
                np.tile(continuous, (len(self.values), 1, 1)),
                np.repeat(self.values[:, None], len(continuous), axis=1),
            ],
            axis=2,
        )

    def climb_from_cloud(self) -> None:
        """Climb in rounds. One peak needs one round; with more, go on until rounds add nothing."""
        points = self.first_points()
        heights = self._survey(points)
        order = starts.climbing_order(heights, self.neighbours, self.target.dimension)
        usable = np.isfinite(np.take_along_axis(heights, order, axis=1))
        size = self._round_size()
        patience = int(np.clip(self.affordable_climbs / size / 4, *_QUIET_ROUNDS))
        rounds_left = 1
        for first in range(0, order.shape[1], size):
            rows, places = np.nonzero(usable[:, first : first + size])
            found_more = self._climb_from(points[rows, order[rows, first + places]])
            rounds_left = patience if found_more else rounds_left - 1
            if not rounds_left or len(self.peaks) > MAX_PEAKS * len(self.values):
                break

    def _survey(self, points: np.ndarray) -> np.ndarray:
        """The heights of the first points. A model that is NaN at them is refused."""
        heights = self.target.log_density(points)
        from_prior = np.s_[:, len(self.cloud) :]
        diagnosis.check_defined(self.target, points[from_prior][np.isnan(heights[from_prior])])
        heights = np.fmax(heights, -np.inf)
        self.target = replace(self.target, top=heights.max())
        return heights

    def climb_from_more_of_prior(self) -> None:
        """Among many parameters, a slightly narrower peak has a far smaller basin."""
        target, d = self.target, self.target.dimension
        if d in _CLIMBS_IN_A_ROUND or target.layout.discrete:
            return
        if len(self.peaks.within()) == 1 and self.peaks.unseen < _MOST_UNSEEN / 2:
            return
        allowance = min(_MORE_WORK * target.cost, 3 * _QUICK_WORK)
        limit = target.budget.spent + allowance
        unstretched = starts.prior_points(target.layout, 2 * _MORE_PRIOR_POINTS)[::2]
        for points in unstretched.reshape(-1, _MORE_AT_ONCE, d):
            points = points[np.isfinite(target.height(points))]
            if len(points) and self._climb_from(points) and len(self.peaks.within()) < _FEW_PEAKS:
                limit = target.budget.spent + allowance
            if target.budget.spent > limit or len(self.peaks) > MAX_PEAKS:
                break

    def climb_likelihood_alone(self) -> None:
        """Where prior and data disagree, one peak may explain the data and another dismiss them."""
        if not self.target.data.n:
            return
        fit, best = partial(self.target.height, prior_power=_FAINT_PRIOR), self.peaks[:1]
        bounded = self.target.layout.bounded
        top = climb(fit, best.points, best.bases, bounded, gain=_BETTER_FIT / 10)
        if top.heights[0] > fit(best.points)[0] + _BETTER_FIT:
            self._climb_from(top.points, top.bases)

    def scan_lines(self) -> None:
        """Scan along every column through the best peak, and again whenever that changes."""
        if self.target.dimension == 1 and not self._several:
            return  # the cloud was such a scan
        for _ in range(_MOST_SCANS):
            best = self.peaks[:1]
            self._scan_through(best.points[0])
            if self.peaks.log_masses[0] < best.log_masses[0] + _NEW_BEST:
                return

    def _scan_through(self, point: np.ndarray) -> None:
        levels = np.linspace(0, 1, _LINE_NODES_IF_SEVERAL if self._several else _LINE_NODES)
        summits, outlines = [np.empty((0, point.size))], {}
        for column, values in enumerate(self.candidates):
            line = scan.scan_line(self.target, point, column, starts.between(values, levels))
            if line.summits.size >= scan.RUGGED:
                outlines[column] = line.outline()
            elif line.summits.size > 1:  # one is the peak itself
                summits.append(scan.along(point, column, line.summits))
        if len(points := np.vstack(summits)):
            self._climb_from(points)
        if outlines:
            self._climb_rugged(scan.summits_of_rugged(self.target, self.peaks, outlines), outlines)

    def _climb_rugged(self, summits: np.ndarray, outlines: dict[int, np.ndarray]) -> None:
        """Climb from the summits in batches, the most promising first, while they add mass."""
        self.rugged_columns_scanned = True
        columns = [outlines.get(j, values) for j, values in enumerate(self.candidates)]
        size = int(np.clip(self.affordable_climbs, 2 * scan.RUGGED, _SUMMITS_AT_ONCE))
        for first in range(0, len(summits), size):
            before = np.logaddexp.reduce(self.peaks.log_masses)
            points = summits[first : first + size]
            self._climb_from(points, starts.first_bases(columns, points))
            added = np.logaddexp.reduce(self.peaks.log_masses) - before
            too_many = len(self.peaks.within(_SLIGHT)) > MAX_PEAKS * len(self.values)
            if added < _NOTHING_NEW or first and too_many:
                return

    def check_complete(self) -> None:
        """Refuse if climbs still land on new peaks, however low, and no scan accounts for them."""
        many = len(self.peaks) >= scan.RUGGED * len(self.values)
        if many and not self.rugged_columns_scanned and self.peaks.unseen > _MOST_UNSEEN:
            raise refusals.rugged(self.target.layout.name_of(self.peaks.most_scattered))


def _without_funnels(target: Target, peaks: Peaks) -> tuple[Peaks, np.ndarray | None]:
    """A climb into a funnel goes on until floats cannot hold its position. That is no peak."""
    points = peaks.points[:, : target.dimension]
    narrowest = 1 / np.linalg.norm(np.linalg.pinv(peaks.bases, rcond=1e-300), axis=2)
    too_narrow = (narrowest < 100 * np.spacing(np.abs(points))).any(axis=1)
    at_the_limit = (np.abs(points * target.layout.bounded) > _NEAR_THE_LIMIT).any(axis=1)
    spurious, real = peaks[too_narrow | at_the_limit], peaks[~(too_narrow | at_the_limit)]
    if not len(spurious):
        return real, None
    if not len(real) or spurious.log_masses[0] > real.log_masses[0] - _SLIGHT:
        raise refusals.funnel(target.layout.describe(spurious.points[0]))
    rises_above = spurious.heights.max() > real.heights.max()
    return real, spurious.points[0] if rises_above else None


def _those_that_matter(target: Target, peaks: Peaks, values: int) -> Peaks:
    peaks = peaks.within()
    masses = np.exp(peaks.log_masses - peaks.log_masses[0])
    from_here_down = np.cumsum(masses[::-1])[::-1] / masses.sum()
    if len(peaks) > _FEW_PEAKS * values:
        peaks = peaks[from_here_down > _DROPPED_SHARE]
    if len(peaks) > MAX_PEAKS * values:
        raise refusals.rugged(target.layout.name_of(peaks.most_scattered))
    return peaks


def _around(peaks: Peaks) -> np.ndarray:
    """Each peak, and the points one and three standard deviations from it, as rows."""
    unit = np.eye(peaks.bases.shape[1])
    offsets = np.vstack([np.zeros(len(unit)), -3 * unit, -unit, unit, 3 * unit])
    return shifted(peaks.points, offsets @ peaks.bases).reshape(-1, peaks.points.shape[1])


def _matches(found: Found, whole: Target) -> bool:
    """Whether the compressed data give what all the data do, around every peak."""
    points = _around(found.peaks)
    return np.allclose(found.target.height(points), whole.height(points), 0, 2 * COMPRESSION_ERROR)


def _fine_enough(target: Target, peaks: Peaks) -> Target:
    """Pass over any compression that fails around these peaks, since it would only waste time."""
    with exploring():
        while target.likelihood.is_compressed:
            _, errors = target.likelihood.log_density(target.layout.parameters(_around(peaks)))
            if (errors < COMPRESSION_ERROR).all():
                break
            target = target.with_next_compression()
    return target


def _check_model(target: Target, peaks: Peaks) -> None:
    """Check the model again, now where the posterior has mass."""
    if target.data.n:
        levels = trial_levels(np.arange(target.dimension))
        trial = shifted(peaks.points[:1], (6 * levels - 3) @ peaks.bases[:1])[0]
        target.model.check(target.layout.parameters(trial), target.data.values)
    diagnosis.check_digits(target, _around(peaks.within(_SLIGHT)))
