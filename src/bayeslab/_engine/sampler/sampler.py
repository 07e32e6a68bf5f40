"""An independence Metropolis-Hastings sampler, whose proposal is tuned by importance sampling.

Its proposals do not depend on where a chain stands, so they can all be evaluated at once, and can
jump between peaks. Each has a weight, posterior over proposal density. The chains mix well if the
weights are even, so the proposal is refitted until they are. The mean weight is the evidence.

Such chains can look perfect while missing a region that is never proposed. So before they are
believed, random walks go looking for points with weights higher than any that was drawn.
"""

from typing import Any, NamedTuple

import numpy as np

from ...errors import ConvergenceError
from .. import diagnosis, refusals
from ..importance import WeightedSample, fitted
from ..peaks.search import MOST_SEARCHED, Found
from ..proposal import Proposal
from ..target import Target
from .chains import CHAINS, WARM_UP, Chains, autocorrelation_time, independence_chains, random_walk
from .progress import Progress

MAX_PROPOSALS = 2_000_000  # in all, tuning included; one sample may have half of them
MAX_ROUNDS = 40  # of tuning
MIN_ESS, MAX_ESS = 400, 100_000
R_HAT = 1.01
_UNSEEN_PEAK = 18  # a peak this far down in log mass, 1.5e-8, would never be visited

# Tuning
_TRIAL_BASE, _TRIAL_PER_COLUMN = 600, 80  # the size of a trial sample, for one component
_TRIAL_GROWTH, _TRIAL_COMPONENTS = 0.7, 25  # it grows as this power of the components, up to these
_FIRST_GOAL = 0.45  # of efficiency. It falls each round, so that a hard posterior is still tried
_GOAL_DECAY, _LAST_GOAL = 0.9, 0.03
_PROGRESS = 1.15  # a round that raises the efficiency by less calls for new components
_NEW_COMPONENTS, _SPARE_COMPONENTS = 2, 20  # in one round; and in all, beyond one for each peak
_EVEN = 4  # weights that all stay within this many times their mean hide nothing
_ROUNDS_TO_EVEN_OUT = 2  # after the goal is met, since a round costs less than the random walks

# The length of the chains
_THINNING, _MOST_THINNING = 0.85, 20  # times the autocorrelation time; repeats only slow questions
_FEWEST_DRAWS = 6000
# The ESS that is aimed at, over that wanted: more for the least of many, and after thinning.
_MARGIN, _MARGIN_PER_COLUMN, _MARGIN_IF_THINNED = 1.15, 0.015, 0.2
_LEAST_EXTENSION = 1.25
_MOST_EXTENSION = 2  # past which it is cheaper to mend the proposal than to draw more from it
_MOST_EXTENSION_IF_FULL = 10  # once the proposal has no room for more components
# A chain sticks at a point for as long as its share of the weight, so no share may pass 6 / ESS.
# A longer run need do no better than the usual one.
_GREATEST, USUAL_ESS = 6, 4000

# The random walks
_WALKERS = 160
_WALK_BASE, _WALK_PER_COLUMN = 10, 4  # steps
_UNNOTICED = 2e-5  # the share of the posterior that they may find out of the proposal's reach
_WORTH_WALKING = 10 * _UNNOTICED  # with less mass, a tenth of the walkers would be excused
_CLONES = 4  # of each leading walker, when they go on
_RANKS = np.array([8, 3, 0])  # of the walkers, by weight, at which to add components: not just one

# Failed arithmetic
_FAILURES_TRACED, _HALVINGS, _LOG_RANGE = 32, 10, 16.0  # which finds an edge to 2% of its distance
_FAILED_MASS = 1e-4  # the share of the posterior that it may hide, which is below sampling error


def check_ess(ess: Any) -> None:
    """Refuse an effective sample size that is too small to judge, or too large to hold."""
    if not (isinstance(ess, int | float | np.number) and MIN_ESS <= ess <= MAX_ESS):
        raise ValueError(f"ess must be a number from {MIN_ESS} to {MAX_ESS:,}; got {ess!r}.")


def check_sampler_size(target: Target, ess: Any) -> None:
    """Refuse, before any work, a problem that is too large for this sampler."""
    check_ess(ess)
    if target.dimension > MOST_SEARCHED:
        raise ConvergenceError(
            f"{target.dimension} parameters are too many for this sampler, whose limit is "
            f"{MOST_SEARCHED}. Use bl.nuts."
        )
    target.budget.check(2 * ess, target.likelihood.next_compression.cost)


class ThinSpots(NamedTuple):
    """Where the proposal is thinnest beside the posterior."""

    points: np.ndarray
    share: float  # of the posterior, that a draw there would stand for


class Sampler:
    """The state of one run. Use it in a `with` block; `mcmc` shows the order of the steps."""

    def __init__(self, found: Found, ess: int, seed: Any, progress: bool) -> None:
        self.found, self._peaks = found, found.peaks.within(_UNSEEN_PEAK)
        self.target, self.ess, self.rng = found.target, ess, np.random.default_rng(seed)
        self.proposal = Proposal.around(self._peaks)
        self._greatest_share = _GREATEST / min(ess, USUAL_ESS)
        self._rounds, self._proposals = 0, 0
        self._last_efficiency, self._rounds_to_even_out = 0.0, _ROUNDS_TO_EVEN_OUT
        self._progress, self._quiet = Progress(ess, progress), np.errstate(all="ignore")

    def __enter__(self) -> "Sampler":
        self._quiet.__enter__()
        return self

    def __exit__(self, *details: Any) -> None:
        self._quiet.__exit__(*details)
        self._progress.close()

    def tune(self) -> WeightedSample:
        """Refit the proposal to its own weighted draws until it is efficient, and return those."""
        while self._rounds < MAX_ROUNDS:
            components = min(len(self.proposal), _TRIAL_COMPONENTS)
            size = _TRIAL_BASE + _TRIAL_PER_COLUMN * self.target.dimension
            trial = self._draw(int(size * components**_TRIAL_GROWTH))
            if not trial.efficiency > 0 or self._proposals > MAX_PROPOSALS:
                break
            goal = max(_FIRST_GOAL * _GOAL_DECAY**self._rounds, _LAST_GOAL)
            stalled = trial.efficiency < _PROGRESS * self._last_efficiency
            self._rounds, self._last_efficiency = self._rounds + 1, trial.efficiency
            if trial.efficiency <= goal:
                self.refit(trial, trial.highest_weights(_NEW_COMPONENTS) if stalled else None)
            elif self._rounds_to_even_out and trial.shares.max() * trial.size > _EVEN:
                self._rounds_to_even_out -= 1
                self.refit(trial, trial.highest_weights(_NEW_COMPONENTS))
            else:
                self._rounds_to_even_out = 0
                return trial
        raise self._refusal()

    def refit(self, sample: WeightedSample, spots: np.ndarray | None) -> None:
        """Fit the proposal to a sample, and add a component at each spot if there is room."""
        self.proposal = fitted(self.proposal, sample, self.rng)
        if spots is not None and self._room > 0 and self.target.dimension:
            self.proposal = self.proposal.with_components_at(spots[-self._room :])

    @property
    def _room(self) -> int:
        return len(self._peaks) + _SPARE_COMPONENTS - len(self.proposal)

    def draw_for_chains(self, trial: WeightedSample) -> tuple[WeightedSample, int]:
        """As many proposals as the trial says that the chains need, and how much to thin them."""
        steps = autocorrelation_time(trial)
        thin = int(np.clip(_THINNING * steps, 1, _MOST_THINNING))
        margin = _MARGIN + _MARGIN_PER_COLUMN * self.target.dimension
        if thin > 1:
            margin += _MARGIN_IF_THINNED
        wanted = max(margin * self.ess * steps, _FEWEST_DRAWS * thin) + WARM_UP * CHAINS
        return self._draw(_whole_steps(min(wanted, MAX_PROPOSALS / 2))), thin

    def look_for_thin_spots(self, sample: WeightedSample) -> ThinSpots:
        """Send random walks out from the points with the highest weights.

        A walk keeps the posterior as it is, so if mass lies beyond those points some walkers will
        be found in it. While they keep finding higher weights the leaders are cloned and sent on,
        each standing for less mass. That is multilevel splitting (Kahn and Harris 1951).
        """
        shares, d = sample.shares, self.target.dimension
        top = np.argpartition(shares, -_WALKERS)[-_WALKERS:]
        mass = shares[top].sum()  # that the walkers stand for
        leaders = top[np.argsort(-shares[top])]
        spots = ThinSpots(sample.points[leaders[_RANKS]], shares.max())
        starts = sample.points[top[self.rng.choice(_WALKERS, _WALKERS, p=shares[top] / mass)]]
        while d and spots.share > _EVEN / sample.size and mass > _WORTH_WALKING:
            bases, steps = self.proposal.local_bases(starts), _WALK_BASE + _WALK_PER_COLUMN * d
            ends = self._weigh(random_walk(self.target, starts, bases, steps, self.rng))
            order = np.argsort(-ends.log_weights)
            # The share that each walker would have had as a draw, the highest first.
            end_shares = np.exp(ends.log_weights[order] - sample.log_weights.max()) * shares.max()
            # Excuse one as a fluke, and as many more as together stand for next to no mass.
            excused = 1 + int(_WALKERS * _UNNOTICED / mass)
            if end_shares[excused] > spots.share:
                spots = ThinSpots(ends.points[order[_RANKS]], end_shares[excused])
            # Stop if the proposal has already failed, or if no more than that fluke came near it.
            failed = spots.share > self._greatest_share
            if failed or end_shares[1] < max(shares.max(), self._greatest_share / 2):
                break
            starts = np.repeat(ends.points[order[: _WALKERS // _CLONES]], _CLONES, axis=0)
            mass /= _CLONES
        return spots

    def run_chains(
        self, sample: WeightedSample, thin: int, spots: ThinSpots
    ) -> tuple[WeightedSample, Chains | None]:
        """Run the chains, with more proposals until they pass. None if that takes too many."""
        first_size = sample.size
        while True:
            greatest = max(sample.shares.max(), spots.share * first_size / sample.size)
            shortfall = greatest / self._greatest_share  # the factor by which the sample must grow
            if shortfall <= 1:
                chains = Chains(self.target, independence_chains(sample, thin, self.rng))
                ess, r_hat = chains.least_ess, chains.greatest_r_hat
                self._progress.show(ess)
                if ess >= self.ess and r_hat < R_HAT:
                    return sample, chains
                shortfall = np.max([self.ess / ess, (r_hat - 1) / (R_HAT - 1)])
            size = sample.size * max(_MARGIN * shortfall, _LEAST_EXTENSION)
            most = _MOST_EXTENSION if self._room > 0 else _MOST_EXTENSION_IF_FULL
            if not size < min(most * first_size, MAX_PROPOSALS / 2):
                return sample, None
            sample = sample.joined(self._draw(_whole_steps(size - sample.size)))

    def _draw(self, size: int) -> WeightedSample:
        self.target.check_budget(size)
        self._proposals += size
        points = self.proposal.draw(size, self.rng)
        blocks = np.array_split(points, 1 + size * self.target.cost // 10**8)  # of about a second
        log_weights = np.concatenate([self._weigh(block).log_weights for block in blocks])
        failed = np.isnan(log_weights)
        sample = WeightedSample(points, np.fmax(log_weights, -np.inf))
        if failed.any():
            self._check_failures(sample, points[failed])
        return sample

    def _weigh(self, points: np.ndarray) -> WeightedSample:
        self._progress.show()
        return WeightedSample.at(points, self.target, self.proposal)

    def _check_failures(self, sample: WeightedSample, failed: np.ndarray) -> None:
        """Refuse if the arithmetic fails beside real mass.

        Each failed point is given the weight of the last good one on the way to it from a peak.
        """
        traced, d = failed[:_FAILURES_TRACED], self.target.dimension
        peak = np.tile(self._peaks.points[0], (len(traced), 1))
        peak[:, d:] = traced[:, d:]
        # Bisect on the log of the share of the way, as a failed point may be very far out.
        good, bad = np.full((len(traced), 1), -_LOG_RANGE), np.zeros((len(traced), 1))
        for _ in range(_HALVINGS):
            middle = (good + bad) / 2
            fails = np.isnan(self.target.log_density(peak + np.exp(middle) * (traced - peak)))
            bad[fails], good[~fails] = middle[fails], middle[~fails]
        last_good, first_bad = peak + np.exp([good, bad]) * (traced - peak)
        log_weights = np.fmax(self._weigh(last_good).log_weights, -np.inf)
        log_hidden = np.logaddexp.reduce(log_weights) + np.log(len(failed) / len(traced))
        if log_hidden > np.logaddexp.reduce(sample.log_weights) + np.log(_FAILED_MASS):
            raise diagnosis.explain_nan(self.target, first_bad[np.argmax(log_weights)])

    def _refusal(self) -> ConvergenceError:
        if self.found.neck is not None:
            return refusals.funnel(self.target.layout.describe(self.found.neck))
        return ConvergenceError(
            f"The chains did not mix within {MAX_ROUNDS} rounds of tuning and {MAX_PROPOSALS:,} "
            "proposals: the posterior may be improper, or have a funnel or a long curved ridge. "
            "Use proper priors, or try bl.nuts. A hierarchy with strong data is best "
            f"written centred, and one with weak data non-centred: {refusals.NON_CENTRED}."
        )


def _whole_steps(size: float) -> int:
    """A number of proposals, rounded up so that every chain gets as many."""
    return int(size / CHAINS + 1) * CHAINS
