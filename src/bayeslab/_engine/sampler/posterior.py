"""What `mcmc` returns, and the part of it that `nuts` shares."""

from functools import cached_property
from typing import Any

import numpy as np

from ..._numerics.integrals import Estimate
from ...distribution import Distribution
from ...functions import Batch, OfBatch, batch_size
from .. import refusals
from ..averages import Referee, of_points
from ..draws import DiscreteDraws, Draws
from ..importance import WeightedSample
from ..joint import Joint
from ..numerical import NumericalPosterior
from ..peaks.mode import joint_mode
from ..peaks.search import Found
from ..proposal import Proposal
from .chains import Chains, arviz

_FEW_VALUES = 500  # draws with fewer distinct values than this are of a discrete quantity
# An average may have this many times the standard error of an ordinary mean: 5.5% at ESS 4,000.
_TOLERANCE = 3.5
_LEEWAY = 0.2  # of the Monte Carlo error, to which so much adds 2%
_UNSEEN_WEIGHTS = 3  # the evidence's error allows for this many top weights that never came up


class ChainsJoint(Joint):
    """The draws of some chains."""

    sampled = True
    reach = 14.0  # a millionth: the likelihood's own tails carry a prediction beyond the draws

    def __init__(self, found: Found, chains: Chains) -> None:
        self._found, self._draws, self._ess = found, chains.batch, chains.least_ess
        self._tolerance = _TOLERANCE / np.sqrt(self._ess)

    def weighted(self) -> tuple[Batch, np.ndarray]:
        return self._draws, np.full(batch_size(self._draws), 1 / batch_size(self._draws))

    def leeway(self, p: float, spread: np.ndarray) -> np.ndarray:
        return _LEEWAY * spread / np.sqrt(self._ess)

    def tabulate(self, function: OfBatch) -> Distribution:
        values = refusals.unless_nan(function(self._draws))
        # Past 2**52, every float is a whole number.
        counts = (values == np.floor(values)).all() and np.abs(values).max() < 2**52
        draws = Draws(values, self._ess)
        return DiscreteDraws(values, self._ess) if counts or draws.distinct < _FEW_VALUES else draws


class SampledJoint(ChainsJoint):
    """The chains' draws, and the weighted proposals from which they were taken.

    Averages use the proposals, which are more in number and reach much further into the tails.
    """

    referee: Referee

    def __init__(
        self, found: Found, proposal: Proposal, sample: WeightedSample, chains: Chains
    ) -> None:
        super().__init__(found, chains)
        self._layout, self._proposal, self._sample = found.target.layout, proposal, sample
        self.referee = Referee(found, sample.log_mean_weight, self._tolerance)

    @cached_property
    def _proposals(self) -> tuple[Batch, np.ndarray, np.ndarray]:
        shares = self._sample.shares
        # Whatever the proposal, the chains have visited any region that holds a draw's share.
        reach = self.referee.far_field.reach_of(self._proposal, shares.size)
        reach = np.fmax(reach, np.log(self._ess))
        return self._layout.parameters(self._sample.points[shares > 0]), shares[shares > 0], reach

    def average(self, function: OfBatch) -> Estimate:
        batch, shares, reach = self._proposals
        return of_points(function(batch), shares, reach)


class ChainsPosterior(NumericalPosterior):
    """What the posteriors from `mcmc` and `nuts` share."""

    def __init__(self, found: Found, joint: Joint, chains: Chains, log_total: float) -> None:
        super().__init__(found.target, joint, log_total)
        self._peaks = found.peaks
        self.draws: dict[str, np.ndarray] = chains.draws
        self.ess: dict[str, Any] = chains.ess
        self.r_hat: dict[str, Any] = chains.r_hat

    @cached_property
    def mcse(self) -> dict[str, Any]:
        result = {}
        for name, x in self.draws.items():
            # ArviZ takes values within 1e-15 of each other as equal, whatever their units.
            spread = np.ptp(x, axis=(0, 1)) + 1e-300
            result[name] = (arviz().mcse((x - x[0, 0]) / spread, 0, 1) * spread)[()]
        return result

    def _tabulate_marginal(self, name: str, k: int) -> Distribution:
        slot, ess = self._target.layout.slots.get(name), np.atleast_1d(self.ess[name])[k]
        values = self._joint.weighted()[0][name][:, k]
        if slot is None:
            return DiscreteDraws(values, ess)
        support = (slot.scale.low[k], slot.scale.high[k]) if slot.scale else (-np.inf, np.inf)
        return Draws(values, ess, support)

    @cached_property
    def _mode(self) -> dict[str, Any]:
        return joint_mode(self._target, self._peaks)

    def _diagnostics(self) -> dict[str, np.ndarray]:
        columns = {"ess": self.ess, "r_hat": self.r_hat}
        return {
            k: np.hstack([by_name[name] for name in self.names]) for k, by_name in columns.items()
        }


class SampledPosterior(ChainsPosterior):
    """`draws` maps each name to an array of chain × draw (× part), as ArviZ takes it.

    `ess` (bulk), `r_hat` and `mcse` (the Monte Carlo error of the draws' mean) are by name too.
    `log_evidence_error` is the standard error of `log_evidence`.
    """

    def __init__(
        self, found: Found, proposal: Proposal, sample: WeightedSample, chains: Chains
    ) -> None:
        joint = SampledJoint(found, proposal, sample, chains)
        super().__init__(found, joint, chains, sample.log_mean_weight)
        if self.data.size or not found.target.layout.has_evidence:
            scatter = sample.shares.std() * np.sqrt(sample.size)
            unseen = _UNSEEN_WEIGHTS * sample.shares.max()
            self.log_evidence_error = float(np.hypot(scatter, unseen))
