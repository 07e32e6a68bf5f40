"""Forty models after the BUGS examples, Bayesian Data Analysis (BDA) and Statistical Rethinking.

Each is (model, data, a quantity to derive). Data are the shipped data sets, a few typed counts, or
simulated: where a model is given to `simulated`, they have only the shape of the book's.
"""

import numpy as np
from scipy.special import expit, ndtr
from support.problems import DEATHS, EFFECTS, HEIGHTS, bioassay_model, normal, schools_model

import bayeslab as bl

rng = np.random.RandomState(0)
FLAT, WIDE, UNIT, SPREAD = bl.Beta(a=1, b=1), normal(0, 10), normal(0, 1.5), bl.Exponential(rate=1)
LINE, LINK = {"a": WIDE, "b": WIDE, "s": SPREAD}, {"a": UNIT, "b": UNIT}
GAMMA = bl.Gamma(shape=2, rate=0.5)

cars, shuttle, coal, rats = map(bl.data.load, ["cars", "challenger", "coal_mines", "rat_tumours"])
speed, cold = cars.speed.to_numpy() - 15, shuttle.temperature.to_numpy() - 70
year, litter = coal.year.to_numpy(), rats.rats.to_numpy()
hours, light = bl.data.load("air_conditioners").hours, bl.data.load("newcomb").time
x, z = rng.randn(2, 50)
age, dose, ramp = np.linspace(1, 30, 27), np.linspace(-1.5, 1.5, 8), np.linspace(0, 10, 40)
batch, arm = np.repeat(np.arange(6), 5), np.arange(42) % 2
exposure, sizes = rng.uniform(1, 100, 10), rng.randint(50, 400, 12)
design = rng.randn(100, 5)


def given(prior, likelihood, data, derived):
    return bl.Model(prior, likelihood), data, derived


def simulated(prior, likelihood, truth, derived, n=None):
    model = bl.Model(prior, likelihood)
    return model, model.simulate(dict(zip(prior, truth, strict=True)), n, seed=1), derived


def groups(count):
    return {"m": WIDE, "t": SPREAD, "u": lambda m, t: normal(m * np.ones(count), t)}


def ordered(c, gap):
    below = expit(c - 0.5 * x), expit(c + gap - 0.5 * x)
    return bl.Categorical(p=[below[0], below[1] - below[0], 1 - below[1]])


# fmt: off
MODELS = {
    # Bayesian Data Analysis
    "placenta previa": (bl.BinomialBeta(n=980, a=1, b=1), [437], lambda p: (1 - p) / p),
    "horse kicks": (
        bl.PoissonGamma(shape=1, rate=1), bl.data.load("horse_kicks").deaths,
        lambda rate: np.exp(-rate)),
    "air conditioners": (bl.ExponentialGamma(shape=1, rate=50), hours, lambda rate: 1 / rate),
    "football spreads": (
        bl.NormalNormal(mu=0, sd=10, sigma=14), 14 * rng.randn(672), lambda mu: ndtr(mu / 14)),
    "speed of light": (
        bl.NormalGamma(mu=0, kappa=0.01, shape=1, rate=1), light, lambda mu, tau: mu * tau**0.5),
    "incomes": (
        bl.LogNormalGamma(mu=0, kappa=0.1, shape=2, rate=1), np.exp(rng.randn(40)),
        lambda mu, tau: mu + 0.5 / tau),
    "robust light": given(
        {"m": normal(0, 100), "s": bl.LogFlat(), "df": bl.Uniform(low=1, high=30)},
        lambda m, s, df: bl.StudentT(df=df, mu=m, sigma=s), light, lambda m, s: m + 2 * s),
    "bioassay": (bioassay_model(), DEATHS, lambda a, b: -a / b),
    "eight schools": (schools_model(centred=True), EFFECTS, lambda theta: theta.max(axis=1)),
    "rat tumours": given(
        {"m": FLAT, "k": bl.Lomax(shape=1, scale=10)},
        lambda m, k: bl.BetaBinomial(n=litter, a=m * k, b=(1 - m) * k), rats.tumours,
        lambda m, k: m * k),
    "cable cars": given(
        {"n": bl.DiscreteUniform(low=1, high=1000)}, lambda n: bl.DiscreteUniform(low=1, high=n),
        [60, 30, 90], lambda n: n > 200),
    "Cauchy centre": given(
        {"m": WIDE, "s": SPREAD}, lambda m, s: bl.Cauchy(loc=m, scale=s), HEIGHTS,
        lambda m, s: m + s),
    "airline accidents": simulated(
        LINK, lambda a, b: bl.Poisson(rate=exposure * np.exp(a + b * x[:10])), (-1, 0.3),
        lambda b: np.exp(b)),
    "two proportions": given(
        {"p": bl.Beta(a=np.ones(2), b=1)}, lambda p: bl.Binomial(n=np.array([674, 680]), p=p),
        [39, 22], lambda p: p[:, 1] / p[:, 0]),
    "prevalence": given(
        {"p": FLAT, "hit": bl.Beta(a=104, b=20), "slip": bl.Beta(a=3, b=400)},
        lambda p, hit, slip: bl.Binomial(n=3330, p=p * hit + (1 - p) * slip), [50],
        lambda p, hit: p * hit),
    # BUGS
    "pumps": simulated(
        {"a": SPREAD, "b": GAMMA, "r": lambda a, b: bl.Gamma(shape=a * np.ones(10), rate=b)},
        lambda r: bl.Poisson(rate=r * exposure), (1, 1, rng.gamma(1, 0.5, 10)), lambda a, b: a / b),
    "surgical": simulated(
        groups(12), lambda u: bl.Binomial(n=sizes, p=expit(u)), (0, 1, rng.normal(-2.5, 0.4, 12)),
        lambda m: expit(m)),
    "dyes": simulated(
        groups(6) | {"s": SPREAD}, lambda u, s: normal(u[:, batch], s), (0, 1, rng.randn(6), 1),
        lambda t, s: t**2 / (t**2 + s**2)),
    "dugongs": simulated(
        {"a": GAMMA, "b": GAMMA, "g": FLAT, "s": SPREAD},
        lambda a, b, g, s: normal(a - b * g**age, s), (2.6, 1, 0.87, 0.1), lambda a, b: a - b),
    "beetles": simulated(
        LINK, lambda a, b: bl.Binomial(n=60, p=expit(a + b * dose)), (0.7, 2),
        lambda a, b: expit(a + b * dose)),
    "stacks": simulated(
        {"b": normal(0, 10 * np.ones(4)), "s": SPREAD},
        lambda b, s: bl.StudentT(df=4, mu=b @ design[:21, :4].T, sigma=s), ([1, 2, 0, -1], 1),
        lambda b: (b**2).sum(axis=1)),
    "mice": simulated(
        {"k": GAMMA, "s": bl.LogNormal(mu=3, sigma=1)},
        lambda k, s: bl.Censored(bl.Weibull(shape=k, scale=s), high=30), (3, 25),
        lambda k, s: s * np.log(2) ** (1 / k), n=80),
    "leukaemia": simulated(
        LINK, lambda a, b: bl.Exponential(rate=np.exp(a + b * arm)), (-2, 1), lambda b: np.exp(b)),
    "eyes": simulated(
        {"w": FLAT, "m": WIDE, "gap": GAMMA, "s": SPREAD},
        lambda w, m, gap, s: bl.Mixture(
            weights=[w, 1 - w], components=[normal(m, s), normal(m + gap, s)]),
        (0.6, 0, 4, 1), lambda m, gap: m + gap, n=48),
    "stagnant": simulated(
        {"a": WIDE, "b": WIDE, "c": bl.Uniform(low=0, high=10)},
        lambda a, b, c: normal(a + b * np.maximum(ramp - c, 0), 0.5), (1, 0.8, 4),
        lambda a, b, c: a + b * (10 - c)),
    "coal mines": given(
        {"early": GAMMA, "late": GAMMA, "k": bl.DiscreteUniform(low=1852, high=1961)},
        lambda early, late, k: bl.Poisson(rate=np.where(year < k, early, late)), coal.disasters,
        lambda early, late: early / late),
    "salmonella": simulated(
        LINK | {"r": GAMMA},
        lambda a, b, r: bl.NegativeBinomial(r=r, p=r / (r + np.exp(a + b * x[:18]))), (3, 0.3, 8),
        lambda a, b: np.exp(a + b)),
    "rainfall": simulated(
        {"k": GAMMA, "r": GAMMA}, lambda k, r: bl.Gamma(shape=k, rate=r), (3, 2),
        lambda k, r: k / r, n=60),
    # Statistical Rethinking
    "globe": (bl.BinomialBeta(n=9, a=1, b=1), [6], lambda p: p > 0.5),
    "heights": simulated(
        {"m": normal(178, 20), "s": bl.Uniform(low=0, high=50)}, lambda m, s: normal(m, s),
        (154, 8), lambda m, s: s / m, n=352),
    "cars": given(
        {"a": normal(40, 20), "b": WIDE, "s": bl.HalfNormal(sigma=20)},
        lambda a, b, s: normal(a + b * speed, s), cars.distance, lambda a, b: a + 6 * b),
    "divorce": simulated(
        LINE | {"c": UNIT}, lambda a, b, s, c: normal(a + b * x + c * z, s), (0, -0.6, 0.8, 0.1),
        lambda b, c: b - c),
    "milk": simulated(
        {"b": normal(0, np.ones(5)), "s": SPREAD}, lambda b, s: normal(b @ design.T, s),
        ([1, 0, -1, 0.5, 0], 1), lambda b, s: 1 - s**2 / (s**2 + (b**2).sum(1, keepdims=True))),
    "plant growth": simulated(
        LINE, lambda a, b, s: bl.LogNormal(mu=a + b * arm, sigma=s), (0.4, -0.2, 0.3),
        lambda a, b: a**2 + b**2),
    "Challenger": given(
        {"a": WIDE, "b": UNIT}, lambda a, b: bl.Bernoulli(p=expit(a + b * cold)), shuttle.failure,
        lambda a, b: expit(a - 39 * b)),
    "chimpanzees": simulated(
        {"a": normal(0, 1.5 * np.ones(6)), "b": UNIT},
        lambda a, b: bl.Binomial(n=18, p=expit(a[:, batch] + b * arm[:30])), (rng.randn(6), 0.5),
        lambda b: b > 0),
    "tools": simulated(
        {"a": SPREAD, "b": SPREAD}, lambda a, b: bl.Poisson(rate=a * (100 * exposure) ** b),
        (2, 0.3), lambda a, b: a * 5000**b),
    "monks": simulated(
        {"p": FLAT, "r": GAMMA},
        lambda p, r: bl.Mixture(
            weights=[p, 1 - p], components=[bl.Bernoulli(p=0), bl.Poisson(rate=r)]),
        (0.2, 1), lambda p, r: (1 - p) * r, n=365),
    "trolley": simulated({"c": UNIT, "gap": SPREAD}, ordered, (-0.5, 1.5), lambda c, gap: c + gap),
    "tadpoles": simulated(
        groups(16), lambda u: bl.Binomial(n=25, p=expit(u)), (0, 1, rng.normal(1, 1.5, 16)),
        lambda u: expit(u).mean(axis=1)),
}
# fmt: on
