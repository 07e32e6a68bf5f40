"""What `exact` returns."""

from functools import cached_property
from typing import Any

import numpy as np

from . import _engine
from .conjugate import Conjugate
from .distribution import Distribution, Seed
from .functions import Batch, OfBatch
from .model import Conditional
from .observations import Observations
from .posterior import Posterior


class ExactPosterior(Posterior):
    """A posterior in closed form. `updated` is the model with this posterior as its prior."""

    model: Conjugate

    def __init__(
        self,
        model: Conjugate,
        data: np.ndarray,
        updated: Conjugate,
        log_evidence: float | None = None,
    ) -> None:
        super().__init__(model, data, tuple(model.prior))
        self.updated = updated
        if log_evidence is not None:
            self._log_evidence = log_evidence

    def _marginal(self, name: str) -> Distribution:
        return self.updated.marginal(name)

    @property
    def mode(self) -> dict[str, Any]:
        return self.updated.mode()

    @cached_property
    def predictive(self) -> Distribution:
        return self.updated.predictive()

    @property
    def observes_counts(self) -> bool:
        return self.predictive.discrete

    def sample(self, size: int, seed: Seed = None) -> dict[str, np.ndarray]:
        return self.updated.sample_prior(size, seed)

    @cached_property
    def _log_evidence(self) -> float:  # type: ignore[override]
        return _log_evidence(self.model, self.data, self.updated)

    def extended_to(self, data: np.ndarray) -> "ExactPosterior":
        """The posterior for data that begin with these. The cost is that of the new ones alone."""
        new = Observations(data[self.data.size :])
        self.model.check_data(new)
        updated = self.updated.update(new)
        log_evidence = self.log_evidence + _log_evidence(self.updated, new.values, updated)
        return ExactPosterior(self.model, data, updated, log_evidence)

    # A derived quantity or another prediction has no formula, so it is worked out on a mesh.

    @cached_property
    def _joint(self) -> "_engine.Joint":
        return _engine.mesh_of_quantiles(self.updated)

    def _trial(self) -> Batch:
        return self._joint.trial

    def _derive(self, function: OfBatch) -> Distribution:
        return _engine.derived(self._joint, function)

    def _predict(self, likelihood: Conditional) -> Distribution:
        return _engine.predictives(self._joint, likelihood)


def _log_evidence(before: Conjugate, data: np.ndarray, after: Conjugate) -> float:
    """Bayes' theorem turned round: prior × likelihood / posterior, at any one point."""
    if not data.size:
        return 0.0
    point: dict[str, Any] = {name: _well_inside(after.marginal(name)) for name in after.prior}
    total = before.likelihood(**point).log_density(data).sum()
    for name, value in point.items():
        total += before.prior_at(name, point).log_density(value)
        total -= after.prior_at(name, point).log_density(value)
    return float(total)


def _well_inside(marginal: Distribution) -> float:
    """The median, moved off a bound if it has rounded onto one."""
    low, high = marginal.support
    return min(max(marginal.median(), low + 1e-30), high - 1e-12)
