"""Functions of the parameters, and predictions at new covariates."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, stats
from scipy.special import expit, logit, ndtr
from support.problems import normal
from support.solving import PLANE, SHARES, numerical, regression, standard

import bayeslab as bl
from bayeslab import Model


def test_a_prediction_far_beyond_the_data_refines_the_mesh():
    x, y = np.array([-1.0, 0, 1]), np.array([0.5, 1, 2])
    model, mean, covariance, _ = regression(np.c_[np.ones(3), x], y, 1, 10)
    far = np.array([1, 30])
    ahead = bl.grid(model, y).predict(lambda b: normal(b @ far[:, None], 1))
    truth = stats.norm(far @ mean, np.sqrt(1 + far @ covariance @ far))
    assert_allclose(truth.cdf(ahead.quantile(SHARES)), SHARES, atol=1e-4)


@pytest.mark.parametrize("size", [1, 2, pytest.param(3, marks=pytest.mark.slow)])
def test_derived_quantities(size):
    post = standard(bl.grid, size)
    for function, truth in [
        (lambda z: (z**2).sum(axis=1), stats.chi2(size)),
        (lambda z: np.exp(z.sum(axis=1)), stats.lognorm(np.sqrt(size))),
        (lambda z: z[:, -1] - 1e8, stats.norm(-1e8)),
    ]:
        found = post.derive(function)
        assert_allclose(found.quantile(SHARES), truth.ppf(SHARES), atol=1e-3 * truth.std(), rtol=0)
        assert found.mean() == pytest.approx(truth.mean(), abs=1e-3 * truth.std())
        assert found.density(truth.median()) == pytest.approx(truth.pdf(truth.median()), rel=0.01)
        assert len(found.hpd()) == 1
    event = post.derive(lambda z: z.sum(axis=1) > 0.7)
    assert event.mean() == pytest.approx(stats.norm.sf(0.7 / np.sqrt(size)), abs=1e-3 * event.sd())
    with pytest.raises(ValueError, match="NaN"):
        post.derive(lambda z: np.sqrt(z[:, 0]))
    with pytest.raises(ValueError, match="row by row"):
        post.derive(lambda z: z[0])


def test_a_probability_that_rounds_to_zero_and_one():
    chance = standard(bl.grid, 2).derive(lambda z: stats.norm.cdf(9 * z[:, 0] + z[:, 1] + 1))
    assert chance.mean() == pytest.approx(stats.norm.cdf(1 / np.sqrt(83)), abs=1e-3 * chance.sd())
    assert chance.hpd()[0][0] >= 0 and chance.hpd()[-1][1] <= 1 + 1e-12


@numerical
def test_bounds_that_move_with_another_parameter(solve):
    model = bl.Model(
        {"top": bl.Gamma(shape=2, rate=1), "x": lambda top: bl.Uniform(low=0, high=top)},
        lambda x: normal(x, 1),
    )
    x = solve(model)["x"]  # which is exactly Exponential(1)
    assert_allclose(
        x.quantile(SHARES), stats.expon.ppf(SHARES), atol=1e-3 if solve is bl.grid else 0.4
    )


def test_a_summary_does_not_commute_with_a_transform(solve, close):
    post = solve(bl.WeibullInverseGamma(k=0.4, shape=0.1, scale=2), [1, 32, 243])
    scale = post.derive(lambda beta: beta**2.5)
    close((post["beta"].median(), scale.median()), (5.768267, 79.91225), sampled=0.1)
    assert scale.mean() == pytest.approx(693.9019, rel=0.15 if solve is bl.mcmc else 1e-4)


def test_a_ratio_whose_denominator_is_only_just_positive():
    post = bl.grid(Model({"a": normal(0.3, 1), "b": normal(3, 1)}, lambda a: normal(a, 1)))
    x = post.derive(lambda a, b: a / b).quantile([0.025, 0.5, 0.975])
    below = [
        integrate.quad(
            lambda b, x=x: ndtr(np.sign(b) * (x * b - 0.3)) * stats.norm.pdf(b, 3),
            -6,
            12,
            points=[0],
        )[0]
        for x in x
    ]
    assert_allclose(below, [0.025, 0.5, 0.975], atol=5e-5)
    with pytest.raises(bl.ConvergenceError, match="does not settle"):
        post["b"].expect(lambda b: 1 / b)


def test_everyday_functions_of_two_parameters():
    post = bl.grid(PLANE)
    assert post.derive(lambda a, b: np.hypot(a, b) < 0.1).mean() == pytest.approx(
        -np.expm1(-0.005), abs=1e-4
    )
    both = post.derive(lambda a, b: (a > 0.3) & (b > -0.2)).mean()
    assert both == pytest.approx(ndtr(-0.3) * ndtr(0.2), abs=2e-4)
    larger = post.derive(lambda a, b: np.maximum(a, b))
    assert_allclose(larger.interval(), stats.norm.ppf(np.sqrt([0.025, 0.975])), atol=8e-4)


def test_a_chance_that_rounds_to_one_keeps_its_quantiles():
    risk = bl.grid(PLANE).derive(lambda a, b: expit(10 + 6 * a + 5 * b))
    scores = (logit(risk.quantile([0.025, 0.25])) - 10) / np.hypot(6, 5)
    assert_allclose(scores, stats.norm.ppf([0.025, 0.25]), atol=1e-3)


@pytest.mark.parametrize("n", [40, 3330])
def test_a_predictive_of_many_trials_is_beta_binomial(n):
    new = bl.grid(bl.BinomialBeta(n=n, a=1, b=1), [n // 20]).predictive
    truth = stats.betabinom(n, 1 + n // 20, 1 + n - n // 20)
    shares = np.array([1e-4, 0.1, 0.3, 0.5, 0.9, 0.9999])
    assert_allclose(new.quantile(shares), truth.ppf(shares))
    assert new.interval() == truth.interval(0.95)
    assert new.probability(above=n // 15) == pytest.approx(truth.sf(n // 15), rel=1e-5)
    assert new.expect(np.square) == pytest.approx(truth.moment(2), rel=1e-6)
    assert new.hpd() == bl.BetaBinomial(n=n, a=1 + n // 20, b=1 + n - n // 20).hpd()
