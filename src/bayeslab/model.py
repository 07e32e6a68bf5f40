"""A prior and a likelihood."""

from collections.abc import Callable, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np

from .distribution import Seed
from .families.base import Family
from .families.custom import Custom
from .families.from_scipy import as_family
from .families.rules import exploring
from .freezing import Portable, freeze
from .functions import TRIAL_LEVELS, Batch, OfParameters, batch_size, check_rows, rows_of


class Conditional(OfParameters):
    """A distribution given the parameters: the likelihood, or a prior that depends on others."""

    def at(self, batch: Batch) -> Family:
        """The distribution, with a row of parameters for each row of the batch."""
        return self._as_family(self(batch))

    def check(self, batch: Batch, data: np.ndarray | None = None) -> None:
        """Refuse the function unless it treats each row of this batch on its own."""

        def numbers(result: Any) -> dict[str, np.ndarray]:
            if isinstance(result, Custom) and data is not None and data.size:
                return {"log density": result.formula(data)}
            return self._as_family(result).parameters

        with exploring():
            size = batch_size(batch)
            check_rows(lambda rows: self.trial(rows_of(batch, rows), numbers), size, self.role)

    def _as_family(self, result: Any) -> Family:
        return as_family(result, f"What {self.role[0].lower()}{self.role[1:]} returns")


class Model(Portable):
    """A prior for each parameter, and the distribution of one observation given them.

    A prior is a distribution, or a function of earlier parameters that returns one. Parameters
    reach these functions, and the likelihood, as arrays of shape (batch, k), with k = 1 for a
    scalar, so that they broadcast against the data.

    >>> import bayeslab as bl
    >>> model = bl.Model(prior={"p": bl.Beta(a=1, b=1)}, likelihood=lambda p: bl.Binomial(n=6, p=p))
    >>> round(bl.grid(model, [2])["p"].mean(), 4)
    0.375
    """

    prior: Mapping[str, Any]
    likelihood: Callable[..., Any]

    def __init__(self, prior: Mapping[str, Any], likelihood: Callable[..., Any]) -> None:
        if not isinstance(prior, Mapping):
            raise ValueError(f"prior must be a dict from names to distributions; got {prior!r}.")
        self.prior, self.likelihood = MappingProxyType(dict(prior)), likelihood
        self._priors, self.data_model  # noqa: B018  (a faulty model is refused now, not later)

    @cached_property
    def _priors(self) -> dict[str, Family | Conditional]:
        priors: dict[str, Family | Conditional] = {}
        for name, entry in self.prior.items():
            role = f"The prior of {name}"
            if callable(entry) and not isinstance(entry, type) and not hasattr(entry, "ppf"):
                priors[name] = Conditional(entry, list(priors), role)
            else:
                priors[name] = as_family(entry, role)
        return priors

    @cached_property
    def data_model(self) -> Conditional:
        """The likelihood, ready to be called on a batch of parameters."""
        return Conditional(self.likelihood, list(self.prior), "The likelihood")

    def prior_at(self, name: str, batch: Batch, check: bool = False) -> Family:
        """One parameter's prior, given a batch of the earlier ones."""
        prior = self._priors[name]
        if isinstance(prior, Family):
            return prior
        if check:
            prior.check(batch)
        return prior.at(batch)

    def is_conditional(self, name: str) -> bool:
        """Whether a parameter's prior depends on other parameters."""
        return isinstance(self._priors[name], Conditional)

    def check(self, batch: Batch, data: np.ndarray | None = None) -> None:
        """Refuse a prior or a likelihood that does not treat each row of this batch on its own."""
        for part in (*self._priors.values(), self.data_model):
            if isinstance(part, Conditional):
                part.check(batch, data)

    def frozen(self) -> "Model":
        """The model as it stands, safe from later changes to what its functions use."""
        # A family with rules already holds copies of its parameters.
        others = {k: x for k, x in self.prior.items() if not (isinstance(x, Family) and x.rules)}
        others, likelihood = freeze((others, self.likelihood))
        return Model({**self.prior, **others}, likelihood)

    @property
    def unused(self) -> set[str]:
        """The parameters on which the data have no bearing."""
        used = self.data_model.used
        for name, prior in reversed(self._priors.items()):
            if name in used and isinstance(prior, Conditional):
                used |= prior.used
        return set(self.prior) - used

    def sample_prior(self, size: int, seed: Seed = None) -> dict[str, np.ndarray]:
        """Draws from the prior, by name."""
        self._draw_prior(TRIAL_LEVELS.size, seed=0, check=True)
        return unbatch(self._draw_prior(size, seed))

    def _draw_prior(self, size: int, seed: Seed, check: bool = False) -> Batch:
        rng, batch = np.random.default_rng(seed), Batch()
        with exploring():
            for name in self.prior:
                batch[name] = draw(self.prior_at(name, batch, check), size, None, rng)
        return batch

    def simulate(self, truth: Mapping[str, Any], n: int | None = None, seed: Seed = None) -> Any:
        """One data set of n observations, given a value for each parameter.

        With covariates, n is their number of rows and may be left out.
        """
        if missing := set(self.prior) ^ set(truth):
            raise ValueError(f"truth needs just the model's parameters; check {sorted(missing)}.")
        batch = {name: np.asarray(value, float).reshape(1, -1) for name, value in truth.items()}
        self.data_model.trial(batch)
        return draw(self.data_model.at(batch), 1, n, seed)[0]

    def __repr__(self) -> str:
        priors = [f"{k} ~ {v if isinstance(v, Family) else '...'}" for k, v in self._priors.items()]
        return f"{type(self).__name__}({'; '.join(priors)})"


def draw(family: Family, size: int, width: int | None, seed: Seed) -> np.ndarray:
    """A (size, width) array of draws from a family whose parameters come in a batch."""
    if width is not None and family.width not in (1, width):
        raise ValueError(f"The likelihood describes {family.width} rows, not {width}.")
    shape = (size, family.width if width is None else width)
    return family.raw_sample(shape, np.random.default_rng(seed))


def unbatch(batch: Batch) -> dict[str, np.ndarray]:
    """Drop the second axis of each scalar parameter."""
    return {name: x[:, 0] if x.shape[1] == 1 else x for name, x in batch.items()}


def rebatch(draws: Mapping[str, np.ndarray]) -> Batch:
    """The inverse of `unbatch`."""
    return {name: np.asarray(x, float).reshape(len(x), -1) for name, x in draws.items()}


def python_value(value: np.ndarray, count: bool = False) -> Any:
    """One parameter's value: an array for a vector, and otherwise a Python number."""
    if value.size > 1:
        return value
    return int(value.item()) if count and value.item() % 1 == 0 else value.item()
