"""`derive` and `predict` for many rows at once, against formulas and against each row alone."""

import pickle
import tracemalloc

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit
from support.problems import HEIGHTS, SOLVERS, normal
from support.solving import PLANE

import bayeslab as bl
from bayeslab.functions import OfParameters, batch_size

SPREAD, COUNTS = bl.NormalGamma(mu=6, kappa=1, shape=2, rate=2), bl.PoissonGamma(shape=2, rate=1)
AFTER = bl.exact(SPREAD, HEIGHTS).updated
X, P = np.linspace(-2, 2, 21), np.array([0.005, 0.3, 0.975])
SCALE = np.sqrt(AFTER.rate / AFTER.shape)


def close(got, truth, solver):
    """To the promised 0.001 standard deviations, or to four Monte Carlo errors at 0.5%."""
    return (
        np.abs(got - truth.ppf(P[:, None])) < (0.5 if solver == "mcmc" else 1e-3) * truth.std()
    ).all()


@pytest.mark.parametrize("solver", SOLVERS)
def test_derived_quantiles_and_moments_are_those_of_a_noncentral_t(solver):
    fitted = SOLVERS[solver](SPREAD, HEIGHTS).derive(lambda mu, tau: mu + X / np.sqrt(tau))
    root = np.sqrt(AFTER.kappa)
    truth = stats.nct(2 * AFTER.shape, X * root, AFTER.mu, SCALE / root)
    assert close(fitted.quantile(P), truth, solver)
    tolerance = 0.03 if solver == "mcmc" else 1e-5
    np.testing.assert_allclose(fitted.mean(), truth.mean(), atol=tolerance)
    np.testing.assert_allclose(fitted.sd(), truth.std(), atol=tolerance)


@pytest.mark.parametrize("solver", SOLVERS)
def test_predictive_quantiles_are_those_of_a_t(solver):
    post = SOLVERS[solver](SPREAD, HEIGHTS)
    new = post.predict(lambda mu, tau: normal(X * mu, 1 / np.sqrt(tau)))
    truth = stats.t(2 * AFTER.shape, X * AFTER.mu, SCALE * np.sqrt(1 + X**2 / AFTER.kappa))
    assert close(new.quantile(P), truth, solver)
    np.testing.assert_allclose(new.interval()[:, 3], new[3].interval(), atol=5e-3)


@pytest.mark.parametrize("solve", [bl.exact, bl.grid])
def test_predicted_counts_are_those_of_a_negative_binomial(solve):
    exposure = np.geomspace(0.01, 30, 20)
    new = solve(COUNTS, [3, 0, 4, 1]).predict(lambda rate: bl.Poisson(rate=rate * exposure))
    interval = new.interval(0.9)
    assert interval.dtype.kind == "i"
    np.testing.assert_array_equal(interval, stats.nbinom(10, 5 / (5 + exposure)).interval(0.9))


def test_a_likelihood_too_narrow_for_a_few_points_is_still_right():
    sigma = np.geomspace(0.02, 5, 10)
    new = bl.grid(bl.NormalNormal(mu=0, sd=1, sigma=1)).predict(lambda mu: normal(mu, sigma))
    assert close(new.quantile(P), stats.norm(0, np.hypot(1, sigma)), "grid")


@pytest.mark.parametrize(
    "rising",
    [
        lambda z: np.exp(3 * z),
        lambda z: expit(4 * z),
        lambda z: np.maximum(z, 0),
        lambda z: z + 0.3 * (z > 0.5),
        lambda z: 1.0 * (z > 0),
        lambda z: z * (X > 0),
        lambda z: np.round(z, 1),
    ],
)
def test_skewed_kinked_and_constant_columns_keep_their_quantiles(rising):
    post = bl.exact(bl.NormalNormal(mu=0, sd=1, sigma=1))
    got, z = post.derive(lambda mu: rising(mu + X)).quantile(P), stats.norm.ppf(P)[:, None] + X
    assert ((rising(z - 1e-3) <= got) & (got <= rising(z + 1e-3))).all()


@pytest.mark.slow
def test_a_ripple_too_fine_for_the_series_is_not_smoothed_over():
    def rippled(z):
        return z + 0.02 * np.sin(40 * z)

    fitted = bl.grid(PLANE).derive(lambda a, b: rippled(np.cos(0.7) * a + np.sin(0.7) * b) + X[:8])
    expected = rippled(stats.norm.ppf(0.3)) + X[:8]  # which smoothing misses by 0.016
    np.testing.assert_allclose(fitted.quantile(P)[1], expected, atol=1e-3)


@pytest.mark.slow
def test_a_comb_of_narrow_peaks_is_not_smoothed_over():
    prior = {"k": bl.Binomial(n=30, p=0.5), "z": normal(0, 0.05)}
    comb = bl.grid(bl.Model(prior, lambda z: normal(z, 1))).derive(lambda k, z: k + z + X[:8])
    k = stats.binom(30, 0.5)
    expected = 14 + 0.05 * stats.norm.ppf((0.3 - k.cdf(13)) / k.pmf(14)) + X[:8]
    np.testing.assert_allclose(comb.quantile(0.3), expected, atol=3e-3)


def test_rows_can_be_indexed_saved_and_asked_badly():
    post = bl.grid(COUNTS, [3, 0, 4, 1])
    fitted = pickle.loads(pickle.dumps(post.derive(lambda rate: rate + X)))
    assert fitted[-1].mean() == pytest.approx(4) and len(fitted[2:5]) == 3
    assert fitted.median().shape == X.shape and fitted.quantile(0)[0] == -2
    with pytest.raises(IndexError):
        fitted[21]
    with pytest.raises(ValueError, match="level must lie"):
        fitted.interval(95)
    with pytest.raises(ValueError, match="p must lie"):
        fitted.quantile([0.5, 2])
    with pytest.raises(bl.ConvergenceError, match="does not settle"):
        post.derive(lambda rate: (3 + X) / (rate - 0.2)).mean()


@pytest.mark.slow
@pytest.mark.parametrize("solver", SOLVERS)
def test_five_thousand_rows_take_few_evaluations_and_little_memory(solver, monkeypatch):
    post, x, sizes = SOLVERS[solver](SPREAD, HEIGHTS), np.linspace(1, 2, 5000), []
    call = OfParameters.__call__

    def counted(function, batch):
        sizes.append(batch_size(batch))
        return call(function, batch)

    monkeypatch.setattr(OfParameters, "__call__", counted)
    tracemalloc.start()
    fitted = post.derive(lambda mu: mu * x).interval()
    new = post.predict(lambda mu, tau: normal(mu * x, x / np.sqrt(tau))).interval()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_allclose(fitted, np.outer(post["mu"].interval(), x), rtol=1e-4)
    np.testing.assert_allclose(new, np.outer(post.predictive.interval(), x), rtol=1e-3)
    assert 0 < sum(sizes) < 100_000 and peak < 150e6
