"""The mesh and the closed forms against their peers, with each side's error."""

import logging
import time
import warnings
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import integrate, optimize, special, stats
from support.problems import HEIGHTS, heights_model
from timing import show, table, timed

import bayeslab as bl

REAL, POSITIVE, CHANCE = stats.norm(0, 10), stats.expon(scale=10), stats.uniform()
BELOW, ABOVE = stats.uniform(-10, 14), stats.uniform(4, 16)
OUR_PRIORS = {
    REAL: bl.Normal(mu=0, sigma=10),
    POSITIVE: bl.Exponential(rate=0.1),
    CHANCE: bl.Uniform(low=0, high=1),
    BELOW: bl.Uniform(low=-10, high=4),
    ABOVE: bl.Uniform(low=4, high=20),
}


class Case(NamedTuple):
    """A family with the parameters a and b. Without `ours`, the model is given SciPy's too."""

    scipys: Any
    ours: Any = None
    priors: tuple = (POSITIVE, POSITIVE)
    truth: tuple = (3, 2)

    def data(self, n):
        return self.scipys(*self.truth).rvs(n, random_state=1)

    def solve(self, data):
        prior = {name: OUR_PRIORS[each] for name, each in zip("ab", self.priors, strict=True)}
        return bl.grid(bl.Model(prior, self.ours or self.scipys), data)

    def intervals(self, data):
        post = self.solve(data)
        return [*post["a"].interval(), *post["b"].interval()]

    def axes(self, data, tail):
        """The usual mesh is told for free where the posterior lies."""
        post, sizes = self.solve(data), {"a": 401, "b": 500}
        return [np.linspace(*post[name].interval(1 - 2 * tail), n) for name, n in sizes.items()]

    def log_masses(self, data, a, b):
        """The usual mesh, one datum at a time."""
        log = self.priors[0].logpdf(a)[:, None] + self.priors[1].logpdf(b)
        family = self.scipys(a[:, None], b)
        log_density = family.logpmf if hasattr(family.dist, "pmf") else family.logpdf
        for x in data:
            log += log_density(x)
        return log + np.log((a[1] - a[0]) * (b[1] - b[0]))


LOCATION = REAL, POSITIVE
FAMILIES = {
    "Normal": Case(stats.norm, lambda a, b: bl.Normal(mu=a, sigma=b), LOCATION),
    "LogNormal": Case(
        lambda a, b: stats.lognorm(b, scale=np.exp(a)),
        lambda a, b: bl.LogNormal(mu=a, sigma=b),
        LOCATION,
    ),
    "StudentT": Case(partial(stats.t, 4), lambda a, b: bl.StudentT(df=4, mu=a, sigma=b), LOCATION),
    "Cauchy": Case(stats.cauchy, lambda a, b: bl.Cauchy(loc=a, scale=b), LOCATION),
    "Lomax": Case(lambda a, b: stats.lomax(a, 0, b), lambda a, b: bl.Lomax(shape=a, scale=b)),
    "Gamma": Case(lambda a, b: stats.gamma(a, 0, 1 / b), lambda a, b: bl.Gamma(shape=a, rate=b)),
    "InverseGamma": Case(
        lambda a, b: stats.invgamma(a, 0, b), lambda a, b: bl.InverseGamma(shape=a, scale=b)
    ),
    "Weibull": Case(
        lambda a, b: stats.weibull_min(a, 0, b), lambda a, b: bl.Weibull(shape=a, scale=b)
    ),
    "Beta": Case(stats.beta, lambda a, b: bl.Beta(a=a, b=b)),
    "Uniform": Case(
        lambda a, b: stats.uniform(a, b - a),
        lambda a, b: bl.Uniform(low=a, high=b),
        (BELOW, ABOVE),
        (2, 7),
    ),
    "NegativeBinomial": Case(
        stats.nbinom, lambda a, b: bl.NegativeBinomial(r=a, p=b), (POSITIVE, CHANCE), (3, 0.2)
    ),
    "BetaBinomial": Case(
        partial(stats.betabinom, 40), lambda a, b: bl.BetaBinomial(n=40, a=a, b=b)
    ),
    "stats.norm": Case(lambda a, b: stats.norm(a, b), priors=LOCATION),
    "stats.logistic": Case(lambda a, b: stats.logistic(a, b), priors=LOCATION),
    "stats.gumbel_r": Case(lambda a, b: stats.gumbel_r(a, b), priors=LOCATION),
    "stats.laplace": Case(lambda a, b: stats.laplace(a, b), priors=LOCATION),
    "stats.weibull_min": Case(lambda a, b: stats.weibull_min(a, 0, b)),
    "stats.fisk": Case(lambda a, b: stats.fisk(a, 0, b)),
    "stats.invgauss": Case(lambda a, b: stats.invgauss(a, 0, b)),
}


def heights_truth(data):
    """The log evidence and both intervals, with mu integrated out by formula."""
    n, mean, squares = data.size, data.mean(), data.var() * data.size
    low, high, top = data.min(), data.max(), -n * np.log(data.std()) - n / 2

    def mass(mu_below=high, sigma_below=60):
        def integrand(s):
            share = np.diff(special.ndtr((np.array([low, mu_below]) - mean) * np.sqrt(n) / s))[0]
            return np.exp(-(n - 1) * np.log(s) - squares / (2 * s * s) - 1e-4 * s - top) * share

        spots = np.minimum(data.std() * np.array([0.5, 0.9, 1, 1.1, 2]), sigma_below)
        return integrate.quad(integrand, 0.01, sigma_below, points=spots, epsabs=1e-14, limit=200)[
            0
        ]

    total = mass()
    ends = [
        optimize.brentq(lambda x, k=name, p=p: mass(**{k: x}) / total - p, *limits, xtol=1e-12)
        for name, limits in (("mu_below", (low, high)), ("sigma_below", (0.1, 50)))
        for p in (0.025, 0.975)
    ]
    constant = np.log(1e-4 / (high - low)) - (n - 1) / 2 * np.log(2 * np.pi) - np.log(n) / 2
    return np.log(total) + top + constant, np.array(ends)


def our_intervals(data):
    post = bl.grid(heights_model(data), data)
    return [*post["mu"].interval(), *post["sigma"].interval()]


def usual_mesh(data, rows=1):
    """The mesh of the course's first lab, adding the data's log densities some rows at a time."""
    mus, sigmas = np.linspace(data.min(), data.max(), 401), np.linspace(0.01, 5, 500)
    log = stats.expon.logpdf(sigmas, scale=1e4) + np.zeros((401, 1))
    for x in data.reshape(-1, rows, 1, 1):
        log += stats.norm.logpdf(x, mus[:, None], sigmas).sum(axis=0)
    return mesh_intervals(log, mus, sigmas)


def mesh_intervals(log, first, second):
    weights = np.exp(log - special.logsumexp(log))
    return [
        axis[np.searchsorted(np.cumsum(weights.sum(axis=other)), p)]
        for axis, other in ((first, 1), (second, 0))
        for p in (0.025, 0.975)
    ]


def heights_in_pymc(pm):
    mu, sigma = pm.Uniform("mu", 4.8, 8.8), pm.Exponential("sigma", 1e-4)
    pm.Normal("y", mu, sigma, observed=HEIGHTS)


def family_in_pymc(name, data, pm):
    a, b = (
        pm.Normal(k, 0, 10) if prior is REAL else pm.Exponential(k, 0.1)
        for k, prior in zip("ab", FAMILIES[name].priors, strict=True)
    )
    getattr(pm, name)("y", a, b, observed=data)


def smc_evidence(write_model):
    import pymc as pm

    logging.getLogger("pymc").setLevel(logging.ERROR)
    with pm.Model():
        write_model(pm)
        trace = pm.sample_smc(
            chains=1, random_seed=1, progressbar=False, compute_convergence_checks=False
        )
    return np.nanmax(
        np.hstack(trace.sample_stats["log_marginal_likelihood"].values.ravel()).astype(float)
    )


def nested_evidence():
    import dynesty

    def log_likelihood(point):
        z = (HEIGHTS - point[0]) / point[1]
        return -0.5 * z @ z - 10 * np.log(point[1] * np.sqrt(2 * np.pi))

    def prior(u):
        return np.array([4.8 + 4 * u[0], -1e4 * np.log1p(-u[1])])

    sampler = dynesty.NestedSampler(log_likelihood, prior, 2, rstate=np.random.default_rng(1))
    sampler.run_nested(print_progress=False)
    return sampler.results.logz[-1]


def jobs():
    """Each job's name, its true answer, how near a peer must come, our way and the peers' ways."""
    import preliz
    from conjugate.distributions import Gamma
    from conjugate.models import poisson_gamma

    for data in (HEIGHTS, np.random.default_rng(1).normal(6.5, 1, 1000)):
        peers = {
            "401 × 500 mesh, ten data at a time": lambda data=data: usual_mesh(data, rows=10),
            "the same, one datum at a time": lambda data=data: usual_mesh(data),
        }
        name = f"Heights posterior and intervals, n = {data.size:,}"
        yield name, heights_truth(data)[1], 0.03, lambda data=data: our_intervals(data), peers

    yield (
        "Log evidence, heights",
        heights_truth(HEIGHTS)[0],
        0.7,
        lambda: bl.grid(heights_model(), HEIGHTS).log_evidence,
        {
            "PyMC's SMC, one chain": partial(smc_evidence, heights_in_pymc),
            "dynesty": nested_evidence,
        },
    )
    for name in ("Cauchy", "Gamma", "Weibull", "Beta"):
        case, data = FAMILIES[name], FAMILIES[name].data(100)
        yield (
            f"Log evidence, {name}, n = 100",
            special.logsumexp(case.log_masses(data, *case.axes(data, tail=1e-9))),
            0.7,
            lambda case=case, data=data: case.solve(data).log_evidence,
            {"PyMC's SMC, one chain": partial(smc_evidence, partial(family_in_pymc, name, data))},
        )

    gamma = stats.gamma(21, scale=1 / 12)
    ends = optimize.fsolve(
        lambda x: [np.diff(gamma.cdf(x))[0] - 0.95, np.diff(gamma.logpdf(x))[0]],
        [1, 2.5],
        xtol=1e-13,
    )
    peers = {"PreliZ": lambda: preliz.Gamma(21, 12).hdi(0.95, fmt="none")}
    yield "95% HPD of a gamma", ends, 1e-3, lambda: bl.Gamma(shape=21, rate=12).hpd()[0], peers

    counts = np.array([2, 1, 4, 3, 4, 2, 1, 2, 0, 0])

    def peer_update():
        return poisson_gamma(x_total=counts.sum(), n=counts.size, prior=Gamma(2, 2)).dist.interval(
            0.95
        )

    yield (
        "Conjugate update and interval",
        gamma.interval(0.95),
        1e-9,
        lambda: bl.exact(bl.PoissonGamma(shape=2, rate=2), counts)["rate"].interval(),
        {"conjugate-models": peer_update},
    )


def rows():
    for name, truth, allowed, ours, peers in jobs():
        answer, our_time = timed(ours)
        our_error = np.abs(np.subtract(answer, truth)).max()
        assert our_error < 1e-4, (name, answer, truth)
        for peer, theirs in peers.items():
            answer, seconds = timed(theirs, budget=3)
            error = np.abs(np.subtract(answer, truth)).max()
            assert error < allowed, (peer, answer, truth)
            ratio = f"{seconds / our_time:.3g}×"
            yield (
                name,
                peer,
                show(seconds),
                f"{error:.0e}",
                show(our_time),
                f"{our_error:.0e}",
                ratio,
            )


def against_usual_mesh(case, n):
    """Its time, ours and the ratio. The intervals must agree to within its step."""
    data = case.data(n)
    answer, our_time = timed(lambda: case.intervals(data), budget=0.5)
    a, b = case.axes(data, tail=1e-5)
    start = time.perf_counter()
    theirs = mesh_intervals(case.log_masses(data, a, b), a, b)
    seconds = time.perf_counter() - start
    steps = np.repeat([a[1] - a[0], b[1] - b[0]], 2)
    assert (np.abs(np.subtract(answer, theirs)) < 2 * steps).all(), (answer, theirs)
    return show(seconds), show(our_time), f"{seconds / our_time:,.1f}×"


def family_rows():
    for name, case in FAMILIES.items():
        yield name, *against_usual_mesh(case, 10), *against_usual_mesh(case, 1000)


def main():
    with warnings.catch_warnings(action="ignore"):
        table(["Job", "Peer", "Its time", "Its error", "Our time", "Our error", "Ratio"], rows())
        columns = [f"{k}, n = {n}" for n in ("10", "1,000") for k in ("Mesh", "Ours", "Ratio")]
        table(["Posterior and intervals", *columns], family_rows())
