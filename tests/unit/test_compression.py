"""Gauss rules stand for many data only where they give what the data would."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

import bayeslab as bl
from bayeslab import _engine
from bayeslab._engine.gauss_rule import gauss_rules
from bayeslab._numerics.scale import Scale

REAL, POSITIVE = bl.Normal(mu=0, sigma=10), bl.Exponential(rate=0.1)
NORMAL = np.random.default_rng(1).normal(size=1000)
LIFETIMES = 2 * np.random.default_rng(2).weibull(1.5, 1000)
COUNTS = np.random.default_rng(3).negative_binomial(3, 0.003, 1000)


def weibull(a, b):
    return bl.Weibull(shape=a, scale=b)


def student(a, b):
    return bl.StudentT(df=4, mu=a, sigma=b)


def cauchy(a, b):
    return bl.Cauchy(loc=a, scale=b)


def spike_and_slab(a, b):
    parts = [bl.Normal(mu=0.3, sigma=1e-4), bl.Normal(mu=a, sigma=b)]
    return bl.Mixture(weights=[0.01, 0.99], components=parts)


@pytest.mark.parametrize("blocks", [1, 4, 16])
@pytest.mark.parametrize(
    ("source", "scale"),
    [(stats.t(4), Scale()), (stats.weibull_min(0.5), Scale(0)), (stats.beta(2, 0.7), Scale(0, 1))],
)
def test_both_rules_add_up_a_smooth_log_density(source, scale, blocks):
    values = np.sort(source.rvs(5000, random_state=1))
    counts = np.random.default_rng(1).integers(1, 4, values.size).astype(float)
    nodes, weights = gauss_rules(values, counts, scale, blocks)
    assert nodes.size <= 2 + 56 * blocks
    assert_allclose(source.logpdf(nodes) @ weights, source.logpdf(values) @ counts, 0, 1e-5)


# The prior of a, the likelihood, and the data.
CASES = {
    "smooth": (POSITIVE, weibull, LIFETIMES),
    "heavy tails": (REAL, cauchy, stats.cauchy.rvs(size=1000, random_state=1)),
    "outliers": (REAL, student, np.r_[NORMAL, -1e9, 1e6, 1e12, 2e12]),
    "two far clusters": (REAL, cauchy, np.r_[NORMAL[:700], 1e4 + NORMAL[700:]]),
    "a tight cluster": (REAL, cauchy, np.r_[NORMAL[:400], 1 + 1e-6 * NORMAL[400:]]),
    "ties": (REAL, student, np.r_[NORMAL.round(2), np.zeros(300)]),
    "an offset": (bl.Flat(), student, 1e10 + NORMAL),
    "a kink": (REAL, lambda a, b: stats.laplace(a, b), NORMAL),
    "a moving bound": (REAL, lambda a, b: stats.gamma(3, a, b), 5 + LIFETIMES),
    "censoring": (POSITIVE, lambda a, b: bl.Censored(weibull(a, b), high=3), LIFETIMES.clip(0, 3)),
    "counts": (POSITIVE, lambda a, b: bl.NegativeBinomial(r=a, p=1 / (1 + b)), COUNTS),
    "SciPy's counts": (POSITIVE, lambda a, b: stats.nbinom(a, 1 / (1 + b)), COUNTS),
    "a narrow component": (REAL, spike_and_slab, np.r_[NORMAL, 0.3 + 1e-4 * NORMAL[:10]]),
}


@pytest.mark.parametrize("case", CASES)
def test_the_density_is_that_of_all_the_data_from_the_peak_to_the_far_tails(case):
    prior, likelihood, data = CASES[case]
    whole = _engine.Target.of(bl.Model({"a": prior, "b": POSITIVE}, likelihood), data)
    found = _engine.find_peaks(whole)
    z = np.geomspace(0.1, 1e4, 500)[:, None] * np.random.default_rng(0).normal(size=(500, 2))
    points = found.peaks.points[0] + z @ found.peaks.bases[0]
    points = points[np.abs(points[:, 1]) < 100]
    ours, right = found.target.height(points), whole.height(points)
    top = found.peaks.heights[0]
    shows = right > top - 700  # as a density that a float can hold
    assert shows.sum() > 100
    assert_allclose(ours[shows], right[shows], 0, 2e-6)
    assert_allclose(ours[~shows] - top, right[~shows] - top, 0.02)


def test_a_prior_that_defies_the_data_takes_the_posterior_where_the_rules_fail():
    prior = {"a": bl.Normal(mu=0, sigma=1), "b": bl.LogNormal(mu=np.log(0.02), sigma=1e-3)}
    plain = bl.Model(prior, lambda a, b: cauchy(a + np.zeros(NORMAL.size), b))  # row by row
    post, right = bl.grid(bl.Model(prior, cauchy), NORMAL), bl.grid(plain, NORMAL)
    assert post.log_evidence == pytest.approx(right.log_evidence, abs=1e-5)


class Spiked(stats.rv_continuous):
    """A mixture that does not say so."""

    def _pdf(self, x, share):
        return share * stats.norm.pdf(x, 0.3, 1e-4) + (1 - share) * stats.norm.pdf(x)


def test_a_spike_that_both_rules_miss_is_caught_by_the_full_sum():
    data, spiked = np.r_[NORMAL[:300], 0.3 + 1e-4 * NORMAL[:5]], Spiked()
    post = bl.grid(bl.Model({"share": bl.Beta(a=1, b=1)}, lambda share: spiked(share)), data)
    shares = (np.arange(2000) + 0.5) * 1e-4
    log_likelihood = spiked.logpdf(data, shares[:, None]).sum(axis=1)
    assert post.log_evidence == pytest.approx(special.logsumexp(log_likelihood, b=1e-4), abs=1e-5)


def test_an_offset_costs_neither_digits_nor_time():
    data = stats.t(4).rvs(100_000, random_state=1)
    model = bl.Model({"a": bl.Flat(), "b": POSITIVE}, student)
    far, near = bl.grid(model, 1e8 + data), bl.grid(model, 1e8 + data - 1e8)
    assert far.log_total == pytest.approx(near.log_total, abs=1e-5)
    assert _engine.find_peaks(_engine.Target.of(model, 1e8 + data)).target.cost < 500


@pytest.mark.parametrize("n", [1000, 100_000])
def test_the_work_hardly_grows_with_smooth_data(n):
    data = 2 * np.random.default_rng(4).weibull(1.5, n)
    target = _engine.Target.of(bl.Model({"a": POSITIVE, "b": POSITIVE}, weibull), data)
    _engine.converged_meshes(_engine.find_peaks(target))
    assert target.budget.spent < 4e5 + 20 * n  # densities; each of 4,000 points would take n


@pytest.mark.slow
def test_nuts_follows_the_slopes_of_a_rule():
    model = bl.Model({"a": POSITIVE, "b": POSITIVE}, CASES["censoring"][1])
    post, right = (solve(model, LIFETIMES.clip(0, 3))["a"] for solve in (bl.nuts, bl.grid))
    assert_allclose(post.interval(0.5), right.interval(0.5), atol=0.2 * right.sd())
