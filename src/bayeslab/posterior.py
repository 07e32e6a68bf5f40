"""The one result type: what every solver returns."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from .distribution import Distribution, Seed, Vector
from .errors import ConvergenceError
from .families.rules import exploring
from .freezing import Portable, freeze
from .functions import (
    TRIAL_LEVELS,
    Batch,
    OfBatch,
    OfParameters,
    batch_size,
    check_rows,
    no_broadcast,
    rows_of,
)
from .model import Conditional, Model, draw, rebatch

if TYPE_CHECKING:  # pandas is slow to import, and only a summary needs it
    import pandas as pd

_UNUSED = "unused by the likelihood, so this is its prior"


class Posterior(Portable):
    """What is known about the parameters after the data. `post[name]` is a marginal.

    `names` lists the parameters, and `model` and `data` are what was solved. `pickle` can save it.
    """

    #: The Monte Carlo standard error of `log_evidence`, which is zero unless it came from draws.
    log_evidence_error = 0.0
    _log_evidence: float | None  # None under an improper prior

    def __init__(self, model: Model, data: np.ndarray, names: tuple[str, ...]) -> None:
        self.model, self.data, self.names = model, data, names
        self._marginals: dict[str, Distribution] = {}

    # Each solver supplies these six.

    def _marginal(self, name: str) -> Distribution:
        raise NotImplementedError

    def _derive(self, function: OfBatch) -> Distribution:
        """The distribution of each column of the table that a function makes from a batch."""
        raise NotImplementedError

    def _predict(self, likelihood: Conditional) -> Distribution:
        """The predictive for each row of covariates that the likelihood describes."""
        raise NotImplementedError

    def _trial(self) -> Batch:
        """A few differing rows from across the posterior, on which to check a user's function."""
        return rebatch(self.sample(TRIAL_LEVELS.size, seed=0))

    def sample(self, size: int, seed: Seed = None) -> dict[str, np.ndarray]:
        """Joint draws of all the parameters, by name."""
        raise NotImplementedError

    @property
    def mode(self) -> dict[str, Any]:
        """The joint mode, by name. A marginal's own mode may lie elsewhere."""
        raise NotImplementedError

    def __getitem__(self, name: str) -> Distribution:
        if name not in self.names:
            raise KeyError(f"There is no parameter {name!r}, only: {', '.join(self.names)}.")
        if name not in self._marginals:
            self._marginals[name] = self._marginal(name)
        return self._marginals[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    @property
    def log_evidence(self) -> float:
        """The natural log of the marginal likelihood, p(data | model), with every constant."""
        if self._log_evidence is None:
            raise ValueError(
                "There is no evidence under an improper prior, whose constant is arbitrary, or "
                "for a slice of a posterior. Solve the whole model with proper priors."
            )
        return float(self._log_evidence)

    @cached_property
    def predictive(self) -> Distribution:
        """The distribution of the next observation; with covariates, one for each observed row."""
        return self._checked_prediction(self.model.likelihood)

    def predict(self, likelihood: Callable[..., Any]) -> Distribution:
        """The predictive under another likelihood, such as the same one at new covariates."""
        return self._checked_prediction(freeze(likelihood))

    def _checked_prediction(self, likelihood: Callable[..., Any]) -> Distribution:
        conditional = Conditional(likelihood, list(self.model.prior), "The likelihood")
        conditional.check(self._trial())
        return self._predict(conditional)

    def derive(self, function: Callable[..., Any]) -> Distribution:
        """The distribution of a function of the parameters, such as `lambda a, b: -a / b`."""
        named = OfParameters(freeze(function), list(self.model.prior), "The function")
        trial = self._trial()

        def on_trial(rows: np.ndarray) -> dict[str, np.ndarray]:
            return {"result": _as_table(named.trial, rows_of(trial, rows))}

        check_rows(on_trial, batch_size(trial), named.role)
        return self._derive(partial(_as_table, named))

    def replicate(self, size: int, seed: Seed = None) -> np.ndarray:
        """`size` simulated data sets like the observed one, a row each, from the posterior."""
        rng = np.random.default_rng(seed)
        with exploring():
            family = self.model.data_model.at(rebatch(self.sample(size, rng)))
            return draw(family, size, self.data.size, rng)

    @property
    def observes_counts(self) -> Any:
        """Whether the likelihood gives the data a probability, as against a density.

        With `Censored` there is an answer for each observation, and with `Custom` it is None.
        """
        with exploring():
            return self.model.data_model.at(self._trial()).has_mass_at(self.data)

    def summary(self, level: float = 0.95) -> "pd.DataFrame":
        """A table of means, standard deviations, medians and equal-tail intervals.

        A moment that may not exist is left as NaN. A parameter that the likelihood never uses gets
        a `note`.
        """
        import pandas as pd

        rows, notes, unused = {}, {}, self.model.unused
        for name in self.names:
            for label, part in labelled_parts(name, self[name]).items():
                moments = _or_nan(part.mean), _or_nan(part.sd)
                rows[label] = [*moments, part.median(), *part.interval(level)]
                notes[label] = _UNUSED if name in unused else ""
        ends = [f"{50 * (1 + side * level):.6g}%" for side in (-1, 1)]
        columns = ["mean", "sd", "median", *ends]
        table = pd.DataFrame.from_dict(rows, orient="index", columns=columns, dtype=float)
        table = table.assign(**self._diagnostics())
        return table.assign(note=pd.Series(notes)) if any(notes.values()) else table

    def _diagnostics(self) -> dict[str, np.ndarray]:
        """Any more columns for the summary."""
        return {}

    def _shown(self) -> "pd.DataFrame":
        """The summary as text, each row rounded to about a hundredth of its interval's width."""
        table = self.summary()
        shown = table.astype(object)
        for name, row in table.select_dtypes("number").iterrows():
            width = row["97.5%"] - row["2.5%"]
            places = int(np.clip(2 - np.floor(np.log10(width)), 0, 12)) if width > 0 else 3
            for column, value in row.items():
                own = {"ess": 0, "r_hat": 3}.get(column, places)
                shown.loc[name, column] = (
                    f"{value:z.{own}f}" if abs(value) < 1e15 else f"{value:.3g}"
                )
        return shown

    def __repr__(self) -> str:
        return self._shown().to_string() if self.names else "<a point hypothesis>"

    def _repr_html_(self) -> str | None:
        return self._shown().to_html() if self.names else None


def one_or_vector(parts: Vector) -> Distribution:
    """A vector of length one is a scalar."""
    return parts[0] if len(parts) == 1 else parts


def labelled_parts(name: str, marginal: Distribution) -> dict[str, Distribution]:
    """A marginal under its name, or each part of a vector as name[0], name[1] and so on."""
    if isinstance(marginal, Vector):
        return {f"{name}[{i}]": part for i, part in enumerate(marginal)}
    return {name: marginal}


def _or_nan(moment: Callable[[], float]) -> float:
    try:
        return moment()
    except ConvergenceError:
        return np.nan


def _as_table(function: Callable[[Batch], Any], batch: Batch) -> np.ndarray:
    """What a function gives, with a row for each row of the batch."""
    size = batch_size(batch)
    with np.errstate(all="ignore"):
        result = np.asarray(function(batch), dtype=float)
    if result.ndim not in (1, 2) or len(result) != size:
        raise no_broadcast("The function", f"given {size} rows, it has the shape {result.shape}")
    return result.reshape(size, -1)
