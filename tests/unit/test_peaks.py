"""Every peak that matters is found, and a plateau is refused."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import logsumexp
from support.problems import normal
from support.solving import CASE_MODEL, numerical

import bayeslab as bl
from bayeslab import Model, _engine


def search(model, data):
    """The points of the peaks that the search finds."""
    return _engine.find_peaks(_engine.Target.of(model, data)).peaks.points


@pytest.mark.parametrize("seed", range(3))
def test_unequal_far_peaks_among_ten_parameters(seed):
    y = np.array([25.0, 16, *range(8)])
    model = bl.Model(
        {"a": normal([1.0, -0.5], 3), "b": normal(np.zeros(8), 10)},
        lambda a, b: normal(np.hstack([a**2, b]), 0.2),
    )
    post = bl.mcmc(model, y, seed=seed)
    positive = 1 / (1 + np.exp(-2 * np.array([5, 4]) * [1, -0.5] / 9))
    assert_allclose(post["a"].probability(above=0), positive, atol=0.03)


@numerical
def test_a_discrete_parameter_alone(solve):
    model = bl.Model({"n": bl.Poisson(rate=30)}, lambda n: bl.Binomial(n=n, p=0.25))
    post = solve(model, [9])  # thinning leaves 9 + Poisson(22.5)
    within = 1e-9 if solve is bl.grid else 0.3
    assert post["n"].mean() == pytest.approx(31.5, abs=within) and post.mode == {"n": 31}
    assert post.log_evidence == pytest.approx(stats.poisson.logpmf(9, 7.5), abs=within / 10)
    assert post.predictive.mean() == pytest.approx(31.5 / 4, abs=within)
    with pytest.raises(bl.ConvergenceError, match="far beyond its prior"):
        solve(bl.Model({"n": bl.Poisson(rate=3)}, lambda n: normal(n / 1000, 1e-4)), [1.0])


def test_a_peak_on_the_boundary(solve, close):
    post = solve(bl.BinomialBeta(n=4, a=0.5, b=0.5), [0])
    assert post["p"].mode() == post.mode["p"] == 0
    ((low, high),) = post["p"].hpd()
    assert low == 0
    close(high, 0.362487, sampled=0.08)
    close(solve(bl.PoissonGamma(shape=1, rate=5))["rate"].hpd(), [(0, 0.599146)], sampled=0.08)


def test_data_far_out_are_followed(solve, close):
    close(solve(CASE_MODEL, [10, 12, 14])["rate"].mean(), 9.5, sampled=0.01)


@pytest.mark.parametrize(
    ("solve", "size"), [(bl.grid, 2), (bl.mcmc, 2), (bl.mcmc, 5), (bl.mcmc, 10)]
)
@pytest.mark.parametrize("length", [5, 8, 10, 14, 20])
def test_data_that_either_defy_the_prior_or_are_noise(solve, size, length):
    rng = np.random.default_rng(size)
    x = rng.normal(size=(4 * size, size))
    y = x @ np.full(size, length / np.sqrt(size)) + 0.01 * rng.normal(size=len(x))
    model = Model(
        {"b": normal(np.zeros(size), 1), "s": bl.HalfCauchy(scale=1)},
        lambda b, s: normal(b @ x.T, s),
    )
    # With b integrated out, the data are normal with covariance x x' + s² I.
    sizes, turn = np.linalg.eigh(x @ x.T)
    s = np.geomspace(1e-4, 1e3, 4000)
    variances = sizes.clip(0) + s[:, None] ** 2
    log_mass = -0.5 * ((turn.T @ y) ** 2 / variances + np.log(variances)).sum(axis=1) + np.log(
        s / (1 + s * s)
    )
    mass = np.exp(log_mass - log_mass.max())
    expected = mass[s < 0.3].sum() / mass.sum()
    assert solve(model, y)["s"].probability(below=0.3) == pytest.approx(expected, abs=0.035)


@numerical
def test_a_plateau_along_a_diagonal(solve):
    model = Model(
        {"a": bl.LogFlat(), "b": bl.LogFlat()}, lambda a, b: bl.BetaBinomial(n=20, a=a, b=b)
    )
    with pytest.raises(bl.ConvergenceError, match="improper"):
        solve(model, [1, 19, 4, 15, 10, 2, 18])


@numerical
def test_a_plateau_along_any_other_ridge(solve):
    def likelihood(r, b):
        return bl.NegativeBinomial(r=r, p=b / (1 + b))

    with pytest.raises(bl.ConvergenceError, match="improper"):
        solve(Model({"r": bl.LogFlat(), "b": bl.LogFlat()}, likelihood), [0, 9, 2, 14, 5, 1, 22])


@numerical
def test_modes_on_a_boundary(solve):
    model = Model(
        {"tau": bl.HalfCauchy(scale=5), "p": bl.Beta(a=[4, 3], b=[8, 1])},
        lambda tau: normal(0, np.hypot(1, tau)),
    )
    post = solve(model, [0.3, -0.5])
    assert post.mode["tau"] == post["tau"].mode() == 0
    assert_allclose(post.mode["p"], [0.3, 1], atol=1e-6)


@pytest.mark.parametrize("seed", [2, *(pytest.param(s, marks=pytest.mark.slow) for s in (0, 1, 3))])
def test_four_peaks_of_differing_width_among_ten_parameters(seed):
    centres, widths = (
        np.random.default_rng(seed).normal(size=(4, 10)),
        np.array([0.2, 0.3, 0.15, 0.25]),
    )
    centres *= 3 * np.sqrt(10) / np.linalg.norm(centres, axis=1, keepdims=True)

    def likelihood(x):  # of the datum 0: a constant times the mixture of the four peaks
        peaks = stats.norm.logpdf(x[:, None], centres, widths[:, None]).sum(axis=2)
        return normal(np.sqrt(2 * (25 - logsumexp(peaks, axis=1, keepdims=True))), 1)

    post = bl.mcmc(Model({"x": normal(np.zeros(10), 3)}, likelihood), [0], progress=False)
    nearest = np.linalg.norm(post.draws["x"].reshape(-1, 1, 10) - centres, axis=2).argmin(axis=1)
    assert_allclose(np.bincount(nearest) / nearest.size, 0.25, atol=0.03)


@numerical
def test_a_continuous_change_point_is_a_staircase(solve):
    t = np.arange(12.0)
    y = (t > 6) + np.random.RandomState(4).randn(12)
    model = Model({"k": bl.Uniform(low=0, high=12)}, lambda k: normal(np.where(t < k, 0, 1), 1))
    steps = np.exp(normal(1.0 * (t <= t[:, None]), 1).log_density(1 - y).sum(axis=1))
    below = solve(model, y)["k"].probability(below=t + 1)
    assert_allclose(below, np.cumsum(steps) / steps.sum(), atol=1e-4 if solve is bl.grid else 0.03)


@numerical
def test_a_count_whose_data_are_large_for_another_reason(solve):
    model = Model({"k": bl.Poisson(rate=3), "m": normal(5000, 10)}, lambda k, m: normal(m + k, 10))
    k = np.arange(40)
    weights = stats.poisson.pmf(k, 3) * stats.norm.pdf(5020, 5000 + k, np.sqrt(200))
    assert solve(model, [5020])["k"].mean() == pytest.approx(k @ weights / weights.sum(), abs=0.1)


def test_a_second_root_that_the_prior_makes_unlikely():
    model = Model(
        {"a": normal(4, 1), "b": normal(np.zeros(8), 1)},
        lambda a, b: normal(np.hstack([a**2, b]), 0.05),
    )
    a = np.linspace(-1, 1, 2000)
    mass = stats.norm.pdf(a, 4) * stats.norm.pdf(0.09, a**2, 0.05)
    found = search(model, np.r_[0.09, np.zeros(8)])[:, 0]
    assert found.min() < 0 < found.max()
    below = bl.mcmc(model, np.r_[0.09, np.zeros(8)])["a"].probability(below=0)
    assert below == pytest.approx(mass[a < 0].sum() / mass.sum(), abs=0.025)


def test_every_pairing_of_two_robust_locations():
    y = np.random.default_rng(0).uniform(-10, 10, (4, 2))
    model = Model({"m": normal(np.zeros(2), 10)}, lambda m: bl.Cauchy(loc=np.tile(m, 4), scale=0.3))
    nodes, counts = np.linspace(-12, 12, 5000)[:, None], []
    for column in y.T:
        height = stats.cauchy.logpdf(column, nodes, 0.3).sum(axis=1) - nodes[:, 0] ** 2 / 200
        counts.append(np.sum(np.diff(np.sign(np.diff(height))) < 0))
    assert len(search(model, y.ravel())) == np.prod(counts)


@numerical
def test_a_narrow_window_that_only_the_data_point_to(solve):
    model = Model({"m": bl.Flat()}, lambda m: bl.Uniform(low=m - 1, high=m + 1))
    found = solve(model, [3456.2, 3457.1, 3456.7])["m"]
    assert found.interval(0.9) == pytest.approx((3456.155, 3457.145), abs=0.03)


@numerical
def test_a_size_that_neither_prior_nor_data_hint_at(solve):
    model = Model({"b": bl.Flat()}, lambda b: bl.Uniform(low=0, high=b * 1e-6))
    assert solve(model, [1, 2, 4])["b"].median() == pytest.approx(4e6 * np.sqrt(2), rel=0.04)


def test_a_peak_at_a_cliff_beside_a_smooth_parameter():
    y = 3 + np.random.default_rng(0).exponential(1, 200)
    model = Model(
        {"start": bl.Flat(), "rate": bl.LogFlat()}, lambda start, rate: stats.expon(start, 1 / rate)
    )
    # With the rate integrated out, the start has a Pareto distribution below the least value.
    expected = y.mean() - (y.mean() - y.min()) * 2 ** (1 / 199)
    assert bl.grid(model, y)["start"].median() == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("n", [10, 1000])
def test_climbs_from_absurd_depths_leave_no_false_peak(n):
    # A Weibull's log density reaches -1e100 at likely values of these priors.
    priors = {"k": bl.Exponential(rate=0.1), "s": bl.Exponential(rate=0.1)}
    model = Model(priors, lambda k, s: bl.Weibull(shape=k, scale=s))
    target = _engine.Target.of(model, stats.weibull_min(1.5, scale=2).rvs(n, random_state=1))
    assert len(_engine.find_peaks(target).peaks) == 1
    assert target.budget.spent < 3000 * min(n, 100)  # false peaks would call for more rounds


def test_a_peak_in_the_corner_of_two_cliffs():
    y = stats.uniform(2, 3).rvs(1000, random_state=1)
    priors = {"low": bl.Uniform(low=-10, high=4), "high": bl.Uniform(low=4, high=20)}
    post = bl.grid(Model(priors, lambda low, high: bl.Uniform(low=low, high=high)), y)
    # With one end integrated out, the other has a Pareto distribution beyond the data.
    gap = np.ptp(y) * (2 ** (1 / 998) - 1)
    assert post["high"].median() == pytest.approx(y.max() + gap, abs=5e-6)
    assert post["low"].median() == pytest.approx(y.min() - gap, abs=5e-6)
