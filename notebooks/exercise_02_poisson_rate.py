# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Exercise 2: A Poisson rate, before and after
#
# A detector clicks at random, and you have counted the clicks in each of several minutes. Is the
# underlying rate more than one click a minute? How sure were you before you counted, how sure are
# you now, and would someone with a different prior agree?
#
# By the end you will be able to
#
# - recognise a gamma prior in disguise, and update it on counts;
# - find equal-tail and highest-density credible intervals, and the probability of a hypothesis;
# - say how much of a conclusion comes from the data, and how much from the prior.
#
# **Before this:** [conjugate priors](lab_02_conjugate_priors.ipynb) and
# [credible intervals](lab_03_credible_intervals.ipynb). **Time:** about 105 minutes.
#
# Run the `check` cell after each answer. If you are stuck, `check.hint("2a")` gives a hint.

# %% tags=["parameters"]
seed = 1  # of any simulated counts
n = None  # None uses the ten fixed counts; a number simulates that many

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import stats

import bayeslab as bl
from bayeslab.course import Checker, dataset, record, whole_number

bl.plots.use_theme()
seed = whole_number("seed", seed)

# %% [markdown]
# ## The model
#
# Given the rate $\lambda$, the counts $x_1, \dots, x_n$ are independent and *Poisson*:
#
# $$\Pr(X = x \mid \lambda) = \frac{\lambda^x e^{-\lambda}}{x!}, \qquad x = 0, 1, 2, \dots$$
#
# Your prior density for the rate is
#
# $$p(\lambda) = 4\lambda e^{-2\lambda}, \qquad \lambda > 0.$$
#
# Here are the counts.

# %% tags=["data"]
counts = dataset("exercise_02_poisson_rate", seed=seed, n=n)

# %%
check = Checker("exercise_02_poisson_rate", counts)
print(f"{counts.sum()} clicks in {len(counts)} minutes:", np.array2string(counts, threshold=20))

# %% [markdown]
# ## From prior to posterior
#
# ### 2a. Recognise the prior
#
# The gamma distribution with shape $\alpha$ and rate $\beta$ has mean $\alpha/\beta$ and density
#
# $$\frac{\beta^\alpha}{\Gamma(\alpha)}\,\lambda^{\alpha-1} e^{-\beta\lambda}.$$
#
# Your prior is one of these. Which? Set `prior_shape` and `prior_rate`.
#
# <!-- BEGIN SOLUTION -->
# The power of $\lambda$ gives $\alpha - 1 = 1$, and the exponent gives $\beta = 2$. The constant
# agrees too, since $2^2/\Gamma(2) = 4$. So the prior is Gamma(2, 2), whose mean is 1.
# <!-- END SOLUTION -->

# %%
# BEGIN SOLUTION
prior_shape, prior_rate = 2, 2
# END SOLUTION

# %%
check("2a", (prior_shape, prior_rate))

# %% [markdown]
# ### 2b. Find the posterior
#
# Show that any Gamma$(\alpha, \beta)$ prior leads to a gamma posterior, and write a function that
# returns its shape and rate.
#
# <!-- BEGIN SOLUTION -->
# The counts are independent, so their probabilities multiply. With $S = \sum_i x_i$ for the total,
#
# $$
# \Pr(x \mid \lambda) = \prod_{i=1}^n \frac{\lambda^{x_i} e^{-\lambda}}{x_i!}
# = \frac{\lambda^{S} e^{-n\lambda}}{\prod_i x_i!}.
# $$
#
# Multiply by the prior, and drop the factors that do not contain $\lambda$:
#
# $$
# p(\lambda \mid x) \propto \lambda^{S} e^{-n\lambda} \cdot \lambda^{\alpha-1} e^{-\beta\lambda}
# = \lambda^{(\alpha+S)-1} e^{-(\beta+n)\lambda}.
# $$
#
# The only density of this form is Gamma$(\alpha + S,\ \beta + n)$. The shape adds up the events and
# the rate adds up the time spent watching, so the prior is worth $\alpha$ clicks in $\beta$ minutes.
# <!-- END SOLUTION -->


# %%
def update(x, shape, rate):
    """The posterior's (shape, rate) after the array of counts x, from a Gamma(shape, rate) prior."""
    # BEGIN SOLUTION
    return shape + np.sum(x), rate + len(x)
    # END SOLUTION


# %%
check("2b", update)

# %% [markdown]
# SciPy's gamma distribution takes a *scale*, which is one over the rate. This helper does the
# conversion once, so that you cannot forget it. What it returns has the methods `pdf` (the density),
# `cdf` (the area to the left of a point), `sf` (the area to the right) and `ppf` (the quantile).


# %%
def gamma(shape, rate):
    """SciPy's gamma distribution with this shape and rate."""
    return stats.gamma(shape, scale=1 / rate)


# %% [markdown]
# Use it to make two distributions for the parts that follow: your prior, and your posterior after
# the `counts`. Print the posterior's mean. Is it believable, beside the counts?

# %%
# BEGIN SOLUTION
shape, rate = update(counts, prior_shape, prior_rate)
prior, posterior = gamma(prior_shape, prior_rate), gamma(shape, rate)
print(f"The posterior is Gamma({shape}, {rate}), with mean {posterior.mean():.3f}.")
# END SOLUTION

# %% [markdown]
# ## What can we say about the rate?
#
# ### 2c. Equal-tail intervals
#
# A 95% *credible interval* holds 95% of a distribution's probability. The *equal-tail* one leaves
# out the same amount at each end. Find it for the prior and for the posterior, and put each as a
# pair `(low, high)` in `prior_interval` and `posterior_interval`.

# %%
# BEGIN SOLUTION
prior_interval, posterior_interval = prior.ppf([0.025, 0.975]), posterior.ppf([0.025, 0.975])
print("prior", prior_interval.round(4), " posterior", posterior_interval.round(4))
# END SOLUTION

# %%
check("2c", (prior_interval, posterior_interval))

# %% [markdown]
# ### 2d and 2e. The shortest intervals
#
# Many intervals hold 95%. The shortest is the *highest posterior density* (HPD) interval, and we
# use that name for a prior too. Write a function that finds it for a distribution with one peak.
# Use it to set `prior_hpd` and `posterior_hpd`, each to a pair `(low, high)` with ends correct to
# three decimals or better. Lab 3 used an optimiser, but a fine enough list of candidates will do.
#
# <!-- BEGIN SOLUTION -->
# Write $Q$ for the quantile function. If an interval leaves out a share $p$ on the left, it runs
# from $Q(p)$ to $Q(p + 0.95)$. So we need only search over $p$, from 0 to 0.05, for the least width.
#
# There is a test of the result. Sliding the interval to the right trades a sliver of probability at
# its left end for an equal sliver at its right, and a sliver's width is its probability over the
# density there. So unless the density is the same at both ends, sliding one way shortens it.
# <!-- END SOLUTION -->


# %%
# BEGIN SOLUTION
def shortest(distribution, level=0.95):
    left_out = np.linspace(0, 1 - level, 20_000, endpoint=False)
    lows, highs = distribution.ppf(left_out), distribution.ppf(left_out + level)
    best = np.argmin(highs - lows)
    return np.array([lows[best], highs[best]])


prior_hpd, posterior_hpd = shortest(prior), shortest(posterior)
print("prior", prior_hpd.round(3), "where the density is", prior.pdf(prior_hpd).round(3))
heights = posterior.pdf(posterior_hpd)
print("posterior", posterior_hpd.round(3), "where the density is", heights.round(3))
# END SOLUTION

# %%
check("2d", prior_hpd)
check("2e", posterior_hpd)

# %% [markdown] tags=["solution"]
# Each interval has the same density at both ends. Each also lies to the left of the equal-tail
# one: it gives up a long, thin piece of the right tail for a short, tall piece on the left. The
# package's `hpd` finds the same ends, and we can use it from now on.

# %% tags=["solution"]
exact = bl.exact(bl.PoissonGamma(shape=2, rate=2), counts)["rate"]
np.testing.assert_allclose([posterior_hpd], exact.hpd(0.95), atol=2e-4)

# %% [markdown]
# ### 2f. Is the rate more than 1?
#
# To a Bayesian, a hypothesis such as $\lambda > 1$ simply has a probability. Put $\Pr(\lambda > 1)$
# in `prior_chance`, and $\Pr(\lambda > 1 \mid x)$ in `posterior_chance`.

# %%
# BEGIN SOLUTION
prior_chance, posterior_chance = prior.sf(1), posterior.sf(1)
print(f"before {prior_chance:.4f}, after {posterior_chance:.4f}")
# END SOLUTION

# %%
check("2f", (prior_chance, posterior_chance))

# %% [markdown] tags=["solution"]
# The prior's value can be confirmed by hand. Integrating by parts,
#
# $$
# \int_1^\infty 4\lambda e^{-2\lambda}\,d\lambda
# = \left[-(2\lambda + 1)e^{-2\lambda}\right]_1^\infty = 3e^{-2}.
# $$
#
# The tempting route is to call the CDF, which answers the opposite question. Forget to tell
# `round` how many decimals to keep, and you would claim certainty as well. Always hold a
# probability up against the interval that you have just found.

# %% tags=["solution"]
np.testing.assert_allclose(prior_chance, 3 * np.exp(-2))
lower_tails = np.array([prior.cdf(1), posterior.cdf(1)])
routes = {
    "right: the area above 1": [prior_chance, posterior_chance],
    "the CDF at 1": lower_tails,
    "the CDF, rounded to no decimals": lower_tails.round(),
}
pd.DataFrame(routes, index=["prior", "posterior"]).T.map("{:.4g}".format)

# %% [markdown]
# ### See the change
#
# Plot the prior and the posterior densities on the same axes. You can use Matplotlib directly, or
# pass a dictionary of labels and distributions to `bl.plots.densities`.

# %% alt="Prior and posterior densities of the rate of clicks per minute, each with its HPD interval shaded. The posterior is narrower, and has moved from the prior towards a dotted line at the average count."
# BEGIN SOLUTION
axis = {
    "xlabel": r"rate $\lambda$ (clicks per minute)",
    "span": (0, max(4.5, posterior.ppf(0.999))),
}
ax = bl.plots.density(prior, label="prior, with its HPD", shade=prior_hpd, **axis)
bl.plots.density(posterior, ax, label="posterior, with its HPD", shade=posterior_hpd, **axis)
ax.axvline(counts.mean(), color=bl.plots.COLOURS["data"], ls=":", label="average count")
ax.legend()
plt.show()
print(
    f"mean {prior.mean():.3f} → {posterior.mean():.3f} (the average count is {counts.mean():.3f})"
)
print(f"sd {prior.std():.3f} → {posterior.std():.3f}")
# END SOLUTION

# %% [markdown]
# What have the data done to the distribution's position, to its width and to its shape?
#
# <!-- BEGIN SOLUTION -->
# **Position.** The mean has moved from the prior's towards the average count, but not all the way.
# Part 2l says exactly how far.
#
# **Width.** A gamma's standard deviation is its mean divided by $\sqrt{\alpha}$, and every click
# adds one to $\alpha$. So each click makes the rate better known in relative terms, and as the
# minutes add up the curve grows narrow and tall.
#
# **Shape.** A gamma's *skewness*, a measure of how lopsided it is, is $2/\sqrt{\alpha}$, which also
# falls with every click. The posterior is on its way to being a symmetric bell. That is why its
# equal-tail and HPD intervals draw together.
# <!-- END SOLUTION -->

# %% [markdown]
# ## A second opinion
#
# A colleague starts from a different prior,
#
# $$p(\lambda) = e^{-\lambda}, \qquad \lambda > 0,$$
#
# and sees the same counts. Repeat the analysis for them.
#
# ### 2g. Their posterior
#
# Put the shape and the rate of their *posterior* in `second_shape` and `second_rate`.
#
# <!-- BEGIN SOLUTION -->
# Since $e^{-\lambda} = \lambda^{1-1} e^{-\lambda}$, their prior is Gamma(1, 1). It has the same mean
# as yours, but twice the variance. By part 2b their posterior is Gamma$(1 + S,\ 1 + n)$.
# <!-- END SOLUTION -->

# %%
# BEGIN SOLUTION
second_shape, second_rate = update(counts, 1, 1)
second_prior, second_posterior = gamma(1, 1), gamma(second_shape, second_rate)
print(f"Their posterior is Gamma({second_shape}, {second_rate}).")
# END SOLUTION

# %%
check("2g", (second_shape, second_rate))

# %% [markdown]
# ### 2h. Their equal-tail intervals
#
# Set `second_prior_interval` and `second_posterior_interval`, again at 95%.

# %%
# BEGIN SOLUTION
second_prior_interval = second_prior.ppf([0.025, 0.975])
second_posterior_interval = second_posterior.ppf([0.025, 0.975])
print("prior", second_prior_interval.round(4), " posterior", second_posterior_interval.round(4))
# END SOLUTION

# %%
check("2h", (second_prior_interval, second_posterior_interval))

# %% [markdown]
# ### 2i and 2j. Their shortest intervals
#
# Set `second_prior_hpd` and `second_posterior_hpd`. Sketch the prior before you compute: you can
# find its interval with no search at all.
#
# <!-- BEGIN SOLUTION -->
# This prior is highest at zero and falls from there, so its HPD interval starts at 0 and leaves all
# 5% on the right. The upper end solves $e^{-h} = 0.05$, so $h = \log 20$. The rule of equal density
# at the two ends does not apply, as one end has met the boundary. The equal-tail interval, oddly,
# leaves out the most plausible values of all.
# <!-- END SOLUTION -->

# %%
# BEGIN SOLUTION
second_prior_hpd, second_posterior_hpd = shortest(second_prior), shortest(second_posterior)
np.testing.assert_allclose(second_prior_hpd, [0, np.log(20)])
print("prior", second_prior_hpd.round(3), " posterior", second_posterior_hpd.round(3))
# END SOLUTION

# %%
check("2i", second_prior_hpd)
check("2j", second_posterior_hpd)

# %% [markdown]
# ### 2k. Their probability that the rate is more than 1
#
# Set `second_prior_chance` and `second_posterior_chance`.

# %%
# BEGIN SOLUTION
second_prior_chance, second_posterior_chance = second_prior.sf(1), second_posterior.sf(1)
print(f"before {second_prior_chance:.4f}, after {second_posterior_chance:.4f}")
# END SOLUTION

# %%
check("2k", (second_prior_chance, second_posterior_chance))

# %% [markdown]
# ## How much did the prior matter?
#
# Plot both priors and both posteriors together.

# %% alt="Two priors and their two posteriors for the rate of clicks per minute. Your prior has a hump and your colleague's falls steadily from zero, yet the two posteriors nearly coincide."
# BEGIN SOLUTION
opinions = {
    "prior, yours": prior,
    "posterior, yours": posterior,
    "prior, theirs": second_prior,
    "posterior, theirs": second_posterior,
}
bl.plots.densities(opinions, **axis)
plt.show()
# END SOLUTION

# %% [markdown]
# Now gather the results in one table, with a row for each of the four distributions: its mean, its
# two intervals and $\Pr(\lambda > 1)$. Which differ more, the priors or the posteriors?

# %%
# BEGIN SOLUTION
rows = {}
for name, each in opinions.items():
    low, high = each.interval(0.95)
    hpd_low, hpd_high = shortest(each)
    rows[name] = [each.mean(), low, high, hpd_low, hpd_high, each.sf(1)]
headings = ["mean", "2.5%", "97.5%", "HPD from", "HPD to", "Pr(λ > 1)"]
pd.DataFrame(rows, index=headings).T.round(3)
# END SOLUTION

# %% [markdown]
# ### 2l. Weigh the data against the prior
#
# Show that the posterior mean is a weighted average of the average count $\bar{x}$ and the prior
# mean,
#
# $$\mathrm{E}[\lambda \mid x] = w\,\bar{x} + (1 - w)\,\frac{\alpha}{\beta}.$$
#
# Put the data's weight $w$ under your prior in `weight`, and under your colleague's in
# `second_weight`. Use them to explain the figure.
#
# <!-- BEGIN SOLUTION -->
# The total count is $S = n\bar{x}$, so
#
# $$
# \begin{aligned}
# \frac{\alpha + S}{\beta + n} &= \frac{n}{\beta + n}\,\bar{x} + \frac{\beta}{\beta + n} \cdot
#   \frac{\alpha}{\beta}, \\
# w &= \frac{n}{\beta + n}.
# \end{aligned}
# $$
#
# Both priors pull towards a mean of 1. Yours is worth two minutes of watching and your colleague's
# only one, so theirs pulls less, and their posterior mean ends up nearer to the average count.
#
# The priors disagree most about very low rates: yours vanishes at zero, just where theirs peaks. A
# few clicks rule such rates out, and the disagreement goes with them. Once $n$ is well above both
# values of $\beta$, the two posteriors nearly coincide. When a conclusion survives a change of prior,
# you can tell a sceptic that it came from the data.
# <!-- END SOLUTION -->

# %%
# BEGIN SOLUTION
weight, second_weight = len(counts) / rate, len(counts) / second_rate
np.testing.assert_allclose(weight * counts.mean() + (1 - weight) * prior.mean(), posterior.mean())
gap = abs(posterior.mean() - second_posterior.mean()) / posterior.std()
print(f"The data carry {weight:.1%} of the weight for you, and {second_weight:.1%} for them.")
print(f"The two posterior means are {gap:.2g} standard deviations apart.")
# END SOLUTION

# %%
check("2l", (weight, second_weight))

# %% [markdown] tags=["solution"]
# These are the headline results.

# %% tags=["solution"]
check.assert_all_right()
record(
    posterior_mean=posterior.mean(),
    low=posterior_interval[0],
    high=posterior_interval[1],
    prior_above_1=prior_chance,
    posterior_above_1=posterior_chance,
    second_posterior_above_1=second_posterior_chance,
)

# %% [markdown]
# ## Recap
#
# - A gamma prior and Poisson counts give a gamma posterior, and every question about the rate is
#   then an area under it.
# - Equal-tail and HPD intervals hold the same probability. They differ most when the density is
#   skewed, so say which you are reporting.
# - To learn whether the prior matters, try another.
#
# **Next:** [exercise 8](exercise_08_two_peaks.ipynb) meets a posterior that no single interval can
# describe. Then [lab 4](lab_04_bayes_factors.ipynb) weighs one hypothesis against another.

# %%
check.progress()
