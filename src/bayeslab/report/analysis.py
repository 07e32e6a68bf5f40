"""From the analyst's settings to posteriors: what is asked, and the answer under each prior."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import bayeslab as bl

from ..course.parameters import whole_number
from ..data import FOLDER
from ..data.columns import Column, open_column
from ..families.tally import Tally
from . import misfit, models, plain
from .models import AMOUNTS, COUNTS, LIKELIHOODS, MEASUREMENTS, YES_NO, Prior

MAX_SIMULATED = 10_000_000
SMALLEST, LARGEST = 1e-100, 1e100  # so that squares and wide priors stay within a float's range
MATTERS = 0.1  # the share of an interval's width by which another prior must move it, to matter
ALLOWED = {
    **dict.fromkeys(["prior_low", "prior_high", "threshold"], ("a number", -np.inf, np.inf)),
    **dict.fromkeys(["prior_sd", "cost_over", "cost_under"], ("a positive number", 0, np.inf)),
    "level": ("between 0 and 1, such as 0.95", 0, 1),
}


def column_for(path: Any, column: Any, *, seed: Any, n: Any, **options: Any) -> tuple[str, Column]:
    """Where the data come from, and the data: the user's file, a simulation or the example."""
    seed = whole_number("seed", seed)
    n = n if n is None else whole_number("n", n, least=1, most=MAX_SIMULATED)
    if (path is None) != (column is None):
        raise ValueError("Give both path and column, or neither for the example.")
    if path is not None:
        return Path(str(path)).name, open_column(str(path), column, **options)
    if n is None:
        example = open_column(FOLDER / "air_conditioners.csv", "hours")
        credit = "These are hours between air-conditioner failures in a Boeing 720 (Proschan 1963)."
        return "air_conditioners.csv", Column(example.name, example.values, [credit])
    hours = pd.Series(bl.Gamma(shape=3, rate=0.03).sample(n, seed), index=np.arange(1, n + 1))
    return "simulation", Column("hours", hours, ["They were drawn from a gamma with mean 100."])


@dataclass(frozen=True, kw_only=True)
class Question:
    """What the analyst sets, apart from the data. The notebook says what each one means."""

    kind: str | None = None
    models: str | list[str] | None = None
    prior_low: float | None = None
    prior_high: float | None = None
    prior_sd: float | None = None
    level: float = 0.95
    threshold: float | None = None
    cost_over: float | None = None
    cost_under: float | None = None
    unit: str | None = None

    def __post_init__(self) -> None:
        for name, (words, least, most) in ALLOWED.items():
            value = getattr(self, name)
            is_number = isinstance(value, Real) and not isinstance(value, bool)
            if not ((is_number and least < value < most) or (value is None and name != "level")):
                raise ValueError(f"The parameter {name} must be {words}; got {value!r}.")
        low, high = self.prior_low, self.prior_high
        if (low is None) != (high is None):
            raise ValueError("Give both prior_low and prior_high, or neither.")
        if low is not None and high is not None and low >= high:
            raise ValueError(f"prior_low must be below prior_high; got {low} and {high}.")
        if not 1e-15 < self.costs[0] / self.costs[1] < 1e15:  # or the plan would be infinite
            raise ValueError("cost_over and cost_under must be within a factor of 1e15.")
        if self.kind not in (None, *LIKELIHOODS):
            kinds = ", ".join(LIKELIHOODS)
            raise ValueError(f"The parameter kind must be one of {kinds}; got {self.kind!r}.")

    @property
    def model_names(self) -> list[str]:
        """The models asked for, however their names were spaced or capitalised."""
        known = {n.replace("-", "").lower(): n for names in LIKELIHOODS.values() for n in names}
        # papermill's -p passes a list as text, so a list is read as text too.
        parts = str(self.models or "").lower().split(",")
        typed = [letters for part in parts if (letters := re.sub(r"[\W_]", "", part))]
        if unknown := [name for name in typed if name not in known]:
            choices = ", ".join(known.values())
            raise ValueError(f"There is no model {unknown[0]!r}. Choose from: {choices}.")
        return list(dict.fromkeys(known[name] for name in typed))

    @property
    def has_prior(self) -> bool:
        return self.prior_low is not None or self.prior_sd is not None

    @property
    def has_costs(self) -> bool:
        return bool(self.cost_over or self.cost_under)

    @property
    def costs(self) -> tuple[float, float]:
        """Of a unit too many, and of a unit too few."""
        return self.cost_over or 1, self.cost_under or 1


class Answer:
    """The models' posteriors under one prior, the most probable model first."""

    def __init__(self, prior: Prior, names: list[str], values: np.ndarray) -> None:
        self.prior = prior
        solved = {}
        for name in names:
            with suppress(bl.ConvergenceError):
                solved[name] = bl.grid(prior.model(name), values)
        if not solved:
            raise bl.ConvergenceError("No model could be solved. Try other units or priors.")
        self.refused = [name for name in names if name not in solved]
        self.probabilities = bl.compare(solved)["probability"].to_dict()
        self.posteriors = {name: solved[name] for name in self.probabilities}
        self.best, self.posterior = next(iter(self.posteriors.items()))
        self.has_spread = not set(solved) <= set(models.WITHOUT_SPREAD)

    def as_extreme(self, values: np.ndarray) -> np.ndarray:
        """The chance of a next value as far out as each of these, averaged over the models."""
        forecasts = [(p, self.posteriors[m].predictive) for m, p in self.probabilities.items()]
        below = sum(p * forecast.probability(below=values) for p, forecast in forecasts)
        above = sum(p * forecast.probability(above=values) for p, forecast in forecasts)
        return 1 - np.maximum(below, above)


class Analysis:
    """One column and one question. `answer` is None if the data cannot show how values vary."""

    def __init__(self, source: str, column: Column, question: Question) -> None:
        self.source, self.column, self.question = source, column, question
        self.values = column.values.to_numpy()
        if (size := np.abs(self.values).max()) and not SMALLEST <= size <= LARGEST:
            where = f"Row {column.values.abs().idxmax()} holds the largest value, of size {size:g}."
            raise ValueError(f"{where} Change the units to make it {SMALLEST:g} to {LARGEST:g}.")
        self.distinct, repeats = np.unique(self.values, return_counts=True)
        self.kind, self.kind_was_chosen = self._kind()
        self.discrete = self.kind in (YES_NO, COUNTS)
        self.names = question.model_names or list(LIKELIHOODS[self.kind])
        self.order = misfit.order(self.values)
        self.answer: Answer | None = None
        is_guided = self.values.size == 1 and None not in (question.prior_low, question.prior_sd)
        if not (self.discrete or self.distinct.size > 1 or is_guided):
            return
        mostly_equal = repeats.max() > max(1, self.values.size / 2)
        self.drops_student = mostly_equal and "Student-t" in self.names and len(self.names) > 1
        if self.drops_student:
            self.names.remove("Student-t")
        beliefs = question.prior_low, question.prior_high, question.prior_sd
        prior = models.prior_for(self.kind, self.values, *beliefs)
        self.answer = Answer(prior, self.names, self.values)

    def _kind(self) -> tuple[str, bool]:
        asked, names = self.question.kind, self.question.model_names
        allowed = [kind for kind in LIKELIHOODS if set(names) <= set(LIKELIHOODS[kind])]
        if not allowed:
            raise ValueError(
                f"The models {', '.join(names)} are for different kinds of data. The probability "
                "of a count cannot be compared with a density, which changes with the units."
            )
        if asked and asked not in allowed:
            raise ValueError(f"The models for {asked} are: {', '.join(LIKELIHOODS[asked])}.")
        allowed = [asked] if asked else allowed
        for rank, kind in enumerate(models.likely_kinds(self.values)):
            if kind in allowed:
                return kind, bool(asked or rank)
        first = models.suits(allowed[0], self.values).argmin()
        needs = {YES_NO: "0 or 1", COUNTS: "whole numbers, 0 or more", AMOUNTS: "above 0"}
        raise ValueError(
            f"Row {self.column.values.index[first]} holds {self.values[first]:.15g}, "
            f"but {allowed[0]} must be {needs[allowed[0]]}."
        )

    @property
    def solved(self) -> Answer:
        if self.answer is None:
            raise ValueError("No model was fitted, as the values do not vary.")
        return self.answer

    @cached_property
    def misfits(self) -> pd.DataFrame:
        """The points beyond which there are more values than the best model can explain."""
        checks = misfit.tail_counts(self.solved.posterior, self.values, self.discrete)
        return checks[checks.chance < misfit.SURPRISING]

    @cached_property
    def outliers(self) -> pd.Series:
        """The few values, by row, that fail the fit or that a fit to the others cannot explain."""
        values, kind, few = self.column.values, self.kind, misfit.few(self.values)
        rows = []
        if values.min() == 0 < values.max() and not self.discrete:  # amounts, but for some zeros
            zeros, values, kind = values[values == 0], values[values > 0], AMOUNTS
            if self.is_plain and zeros.size <= few:
                rows += list(zeros.index)
        far = values[misfit.far_out(values.to_numpy())]
        if far.size and kind != YES_NO:
            rest = Column(self.column.name, values.drop(far.index), [])
            with suppress(bl.ConvergenceError):  # then, as if the rest are equal, distance decides
                if refit := Analysis(self.source, rest, Question(kind=kind)).answer:
                    far = far[values.size * refit.as_extreme(far.to_numpy()) < misfit.SURPRISING]
            rows += list(far.index)
        if self.misfits.seen.max() <= few:
            for side, point in zip(self.misfits.side, self.misfits.point, strict=True):
                rows += list(
                    values.index[values <= point if side == "at most" else values >= point]
                )
        return self.column.values.loc[sorted(set(rows))]

    @cached_property
    def objection(self) -> str:
        """Why the best model should not be trusted, if there is a reason."""
        if self.answer is None:
            return ""
        posterior, values = self.answer.posterior, self.values
        if not self.misfits.empty:
            return "misfit"
        if self.kind == COUNTS and models.too_alike(values):
            return "too alike"
        if self.kind == MEASUREMENTS and values.min() == 0 and not self.question.kind:
            return "zeros"
        low, high = posterior["mean"].interval(0.95)
        may_differ = self.kind == YES_NO or self.question.has_prior or self.distinct.size == 1
        if not (may_differ or low < values.mean() < high):
            return "off centre"
        return ""

    @property
    def is_plain(self) -> bool:
        """Whether the results do without a model. One that the analyst asked for is kept."""
        is_chosen = self.question.has_prior or self.question.model_names
        return bool(self.objection) and not is_chosen and self.distinct.size > 1

    @cached_property
    def average(self) -> Any:
        """The distribution of the long-run average that the report stands by."""
        if self.is_plain:
            return plain.average(self.values, self.question.level)
        return self.solved.posterior["mean"]

    @cached_property
    def forecast(self) -> Any:
        """The distribution of the next value that the report stands by."""
        if self.is_plain:  # like one of the rows, taken at random
            return Tally(self.values, np.full(self.values.size, 1 / self.values.size))
        return self.solved.posterior.predictive

    @cached_property
    def under_other_priors(self) -> dict[str, Answer | None]:
        """The whole analysis again under each of several priors; None where it was refused."""
        prior = self.solved.prior
        others = {
            "twice as wide": prior.widened(2),
            "moved down": prior.moved(-1),
            "moved up": prior.moved(1),
        }
        if self.question.has_prior and (self.discrete or self.distinct.size > 1):
            others["the default"] = models.prior_for(self.kind, self.values, None, None, None)
        # The default priors are too wide for these changes to rescue a model so far behind.
        floor = -np.inf if self.question.has_prior else self.solved.posterior.log_evidence - 500
        names = [name for name, post in self.solved.posteriors.items() if post.log_evidence > floor]
        answers = dict.fromkeys(["as used", *others]) | {"as used": self.solved}
        for label, other in others.items():
            with suppress(bl.ConvergenceError):
                answers[label] = Answer(other, names, self.values)
        return answers

    def estimate(self, distribution: Any) -> np.ndarray:
        """The interval's lower end, the median, and its upper end."""
        tail = (1 - self.question.level) / 2
        return distribution.quantile([tail, 0.5, 1 - tail])

    def shift(self, other: Any) -> float:
        """How far another posterior moves an estimate or an end, as a share of our interval."""
        used = self.solved.posterior
        pairs = [(used["mean"], other["mean"])]
        if not self.discrete:  # the forecast of a count moves in whole steps, however slightly
            pairs.append((used.predictive, other.predictive))
        ends = [(self.estimate(ours), self.estimate(theirs)) for ours, theirs in pairs]
        return max(np.abs(after - before).max() / np.ptp(before) for before, after in ends)

    @cached_property
    def largest_shift(self) -> tuple[float, str]:
        others = self.under_other_priors.items()
        return max((self.shift(other.posterior), label) for label, other in others if other)

    @property
    def priors_matter(self) -> bool:
        return not self.is_plain and self.largest_shift[0] > MATTERS

    @property
    def rivals_differ(self) -> bool:
        """Whether a model that the data leave plausible gives other results."""
        answer = self.solved
        rivals = [answer.posteriors[name] for name, p in answer.probabilities.items() if p > 0.1]
        return not self.is_plain and any(self.shift(rival) > 2 * MATTERS for rival in rivals[1:])

    @cached_property
    def sd(self) -> Any:
        """The posterior of the standard deviation, in a model that leaves it free; else None."""
        posterior = self.solved.posterior
        if self.is_plain or self.discrete or "spread" not in posterior.names:
            return None
        if self.kind == MEASUREMENTS:
            return posterior["spread"]
        return posterior.derive(lambda mean, spread: mean * spread)

    @property
    def action(self) -> float:
        """The number with the least expected cost. Under linear costs it is a quantile."""
        over, under = self.question.costs
        return self.forecast.quantile(under / (over + under))

    def headlines(self) -> dict[str, Any]:
        """The results that a batch of reports collects."""
        results = {"rows": self.values.size, "data_kind": self.kind}
        if (answer := self.answer) is None:
            return results
        results |= {
            "best_model": answer.best,
            "best_probability": answer.probabilities[answer.best],
            "results_from": "values" if self.is_plain else "model",
        }
        for name, part in {"average": self.average, "next": self.forecast}.items():
            low, median, high = self.estimate(part)
            results |= {name: median, f"{name}_low": low, f"{name}_high": high}
            if self.question.threshold is not None:
                results[f"{name}_above"] = part.probability(above=self.question.threshold)
        return results | {"action": self.action}
