"""The kinds of data, the models that suit each, and the priors that those models share.

Every model is written in terms of its long-run `mean` and, if it has one, a `spread`. Models of a
kind then share one prior, so that a comparison is of their shapes and not of their priors.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy

import bayeslab as bl

YES_NO, COUNTS, AMOUNTS, MEASUREMENTS = "yes/no", "counts", "amounts", "measurements"
LARGE_COUNT = 30  # whole numbers that are typically larger are more often rounded measurements
Z95 = 1.959963984540054


def _student(mean: Any, sd: Any) -> Any:
    return bl.StudentT(df=4, mu=mean, sigma=sd / np.sqrt(2))


def _log_normal(mean: Any, spread: Any) -> Any:
    variance = np.log1p(spread**2)
    return bl.LogNormal(mu=np.log(mean) - variance / 2, sigma=np.sqrt(variance))


# `spread` is the standard deviation of measurements, that of amounts as a share of their mean, and
# for counts that of their underlying rate as a share of its mean.
LIKELIHOODS: dict[str, dict[str, Callable[..., Any]]] = {
    YES_NO: {"Bernoulli": lambda mean: bl.Binomial(n=1, p=mean)},
    COUNTS: {
        "Poisson": lambda mean: bl.Poisson(rate=mean),
        "negative-binomial": lambda mean, spread: bl.NegativeBinomial(
            r=spread**-2, p=1 / (1 + mean * spread**2)
        ),
        "geometric": lambda mean: bl.Geometric(p=1 / (1 + mean)),
    },
    AMOUNTS: {
        "exponential": lambda mean: bl.Exponential(rate=1 / mean),
        "gamma": lambda mean, spread: bl.Gamma(shape=spread**-2, rate=spread**-2 / mean),
        "log-normal": _log_normal,
        "normal": lambda mean, spread: bl.Normal(mu=mean, sigma=mean * spread),
        "Student-t": lambda mean, spread: _student(mean, mean * spread),
    },
    MEASUREMENTS: {
        "normal": lambda mean, spread: bl.Normal(mu=mean, sigma=spread),
        "Student-t": lambda mean, spread: _student(mean, spread),
    },
}
WITHOUT_SPREAD = ("Bernoulli", "Poisson", "geometric", "exponential")


def suits(kind: str, values: np.ndarray) -> np.ndarray:
    """Which of the values this kind of data could hold."""
    return {
        YES_NO: (values == 0) | (values == 1),
        COUNTS: (values >= 0) & (values == np.floor(values)),
        AMOUNTS: values > 0,
        MEASUREMENTS: np.isfinite(values),
    }[kind]


def too_alike(values: np.ndarray) -> bool:
    """Whether whole numbers vary less than Poisson counts, the least that any count model allows.

    Without a zero they are often ratings or rounded readings, so less evidence will do.
    """
    if not values.var():
        return False
    chance = scipy.stats.chi2.cdf(values.size * values.var() / values.mean(), values.size - 1)
    return chance < (0.05 if values.min() > 0 else 0.005)


def likely_kinds(values: np.ndarray) -> list[str]:
    """The kinds that the values could be, the likeliest first."""
    kinds = [kind for kind in LIKELIHOODS if suits(kind, values).all()]
    unlikely = []
    if AMOUNTS not in kinds or YES_NO in kinds:
        # Kilograms to one or two decimals, written as grams, are no counts.
        if np.unique(values).size > 3 and (values % 10 == 0).all():
            unlikely.append(COUNTS)
    else:
        if 0 < values.std() < values.mean() / 100:  # so far from 0, the sign is beside the point
            unlikely.append(AMOUNTS)
        median = np.median(values)
        if median > LARGE_COUNT or (median >= 5 and too_alike(values)):
            unlikely.append(COUNTS)
    return [kind for kind in kinds if kind not in unlikely] + [k for k in unlikely if k in kinds]


@dataclass(frozen=True)
class Prior:
    """Beliefs about the mean and the spread, each as a centre and a width.

    They are on the scale that has no bounds: log odds for a chance, logs for anything positive.
    """

    kind: str
    centre: float
    width: float
    spread_centre: float = 0.0
    spread_width: float = 1.5

    @property
    def mean(self) -> Any:
        if self.kind == YES_NO:
            a, b = (1 + np.exp([self.centre, -self.centre])) / self.width**2
            return bl.Beta(a=a, b=b)
        family = bl.Normal if self.kind == MEASUREMENTS else bl.LogNormal
        return family(mu=self.centre, sigma=self.width)

    @property
    def spread(self) -> Any:
        return bl.LogNormal(mu=self.spread_centre, sigma=self.spread_width)

    def model(self, name: str) -> Any:
        """The model of this name, under this prior."""
        spread = {} if name in WITHOUT_SPREAD else {"spread": self.spread}
        return bl.Model(prior={"mean": self.mean} | spread, likelihood=LIKELIHOODS[self.kind][name])

    def moved(self, steps: float) -> "Prior":
        """This prior, with both centres moved up by so many of their widths."""
        return replace(
            self,
            centre=self.centre + steps * self.width,
            spread_centre=self.spread_centre + steps * self.spread_width,
        )

    def widened(self, factor: float) -> "Prior":
        """This prior, made vaguer."""
        return replace(self, width=factor * self.width, spread_width=factor * self.spread_width)


def prior_for(
    kind: str, values: np.ndarray, low: float | None, high: float | None, sd: float | None
) -> Prior:
    """The prior that puts the mean from `low` to `high` (95%), and single values about `sd` apart.

    What is not given takes its place and scale from the data, and is wide. It thus changes with
    the units exactly as the data do, which is what makes a comparison free of them.
    """
    if sd is not None and kind in (YES_NO, COUNTS):
        raise ValueError(f"prior_sd is for amounts and measurements, and these data are {kind}.")
    mean, scale = values.mean(), sd or (values.std(ddof=1) if values.size > 1 else np.nan)
    if low is not None and high is not None:
        centre, width = _centre_and_width(kind, low, high)
    elif kind == YES_NO:
        centre, width = 0.0, np.sqrt(2)  # Beta(1, 1)
    elif kind == COUNTS:
        centre, width = np.log(mean + 0.5 / values.size), 1.5
    elif kind == AMOUNTS:
        centre, width = np.log(mean), np.log1p(5 * scale / mean)
    else:
        centre, width = mean, 5 * scale
    if kind in (YES_NO, COUNTS):
        return Prior(kind, centre, width, np.log(0.5))
    if kind == AMOUNTS:
        scale /= np.exp(centre) if sd else mean
    return Prior(kind, centre, width, np.log(scale), np.log(3) / Z95 if sd else 1.5)


def _centre_and_width(kind: str, low: float, high: float) -> tuple[float, float]:
    if kind != MEASUREMENTS and (low <= 0 or (kind == YES_NO and high >= 1)):
        allowed = "between 0 and 1" if kind == YES_NO else "above 0"
        raise ValueError(
            f"For {kind}, prior_low and prior_high must lie strictly {allowed}; "
            f"got {low} and {high}."
        )
    ends = np.array([low, high], dtype=float)
    if kind != MEASUREMENTS:
        ends = scipy.special.logit(ends) if kind == YES_NO else np.log(ends)
    guess = ends.mean(), np.ptp(ends) / (2 * Z95)
    if kind != YES_NO:
        return guess

    def miss(trial: np.ndarray) -> np.ndarray:
        beta = Prior(kind, trial[0], np.exp(trial[1])).mean
        return scipy.special.logit(beta.interval(0.95)) - ends

    centre, log_width = scipy.optimize.least_squares(miss, [guess[0], np.log(guess[1] / 2)]).x
    return centre, np.exp(log_width)
