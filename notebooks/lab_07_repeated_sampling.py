# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Lab 7: Repeated sampling
#
# **If you used the same method all your life, how often would its "95%" interval contain the truth?**
#
# One data set cannot tell you, since a good method can be unlucky and a bad one lucky. But on a computer
# we can choose the truth, run the same study a thousand times, and keep score. In this lab the three
# intervals of Lab 1 take that test, and then a stubborn prior does.
#
# By the end you will be able to:
#
# - measure a method's coverage by simulation, and put an error bar on the result;
# - say how slice, marginal and bootstrap intervals behave as the sample grows;
# - predict how fast a prior fades, and what a wrong one costs until it does;
# - run a notebook over many seeds and sizes with one command.
#
# **Before you start:** [Lab 1](lab_01_grid_approximation.ipynb), the normal models of
# [Lab 2](lab_02_conjugate_priors.ipynb), the coverage of [Lab 3](lab_03_credible_intervals.ipynb), and the
# Jacobian of [Lab 4](lab_04_bayes_factors.ipynb). **Time:** about 105 minutes.

# %% tags=["parameters"]
seed = 1  # fixes every random draw
n = None  # players in a study: None uses the ten of Lab 1; a number simulates that many
studies = 1000  # simulated studies at each sample size
resamples = 399  # for the bootstrap, in each study

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from ipywidgets import SelectionSlider, interact
from matplotlib.ticker import PercentFormatter
from scipy import stats

import bayeslab as bl
from bayeslab.course import Checker, dataset, record, whole_number
from bayeslab.plots import COLOURS

bl.plots.use_theme()
seed = whole_number("seed", seed)
studies = whole_number("studies", studies, least=100, most=100_000)
resamples = whole_number("resamples", resamples, least=39, most=10_000)

# %% tags=["data"]
heights = dataset("lab_07_repeated_sampling", seed=seed, n=n)

# %% [markdown]
# Questions come as you go. Write each answer in its cell, to at least three significant figures,
# and run the `check` below it. If you are stuck, `check.hint("1")` gives a hint for question 1, and
# `check.hint("A")` for quick check A.

# %%
check = Checker("lab_07_repeated_sampling", heights)

# %% [markdown]
# ## One study
#
# As in Lab 1, basketball players' heights are normal, with a true mean $\mu$ of 6.5 feet and a true
# standard deviation $\sigma$ of 1. A **study** measures $n$ players and reports an interval for each
# parameter. We had three ways to make one: from a *slice* through the posterior's peak, from the
# *marginal* posterior, and from the *bootstrap*.
#
# We are about to need thousands of posteriors, so a little algebra will pay for itself. Lab 1's
# priors were all but flat. Make them exactly flat, which also stops the prior for $\mu$ from
# peeking at the data. Such a prior is *improper*: its area is infinite. That ruled it out for Lab 4's
# evidences, but it does no harm here, so long as the posterior's area is finite. With $\bar x$ the
# sample mean and $S = \sum_i (x_i - \bar x)^2$, the posterior is then just Lab 1's likelihood:
#
# $$
# p(\mu, \sigma \mid x) \propto \sigma^{-n} \exp\left(-\frac{S + n(\mu - \bar x)^2}{2\sigma^2}\right).
# $$
#
# We need two marginals and two slices from this. Each comes from Lab 2's trick: throw away the factors
# that do not involve the variable, and recognise what is left. Every derivation is a chance to slip,
# so first we solve the model on a mesh, to check them against. An exponential prior with a tiny rate
# stands in for the flat one on $\sigma$.


# %%
def height_model(mu_prior):
    return bl.Model(
        prior={"mu": mu_prior, "sigma": bl.Exponential(rate=1e-9)},
        likelihood=lambda mu, sigma: bl.Normal(mu=mu, sigma=sigma),
    )


def assert_same_interval(ends, distribution):
    width = ends[1] - ends[0]
    np.testing.assert_allclose(ends, distribution.interval(), atol=width / 1000)


post = bl.grid(height_model(bl.Flat()), heights)
size, sample_mean = len(heights), heights.mean()
squares = np.sum((heights - sample_mean) ** 2)

# %% [markdown]
# ### The marginal for σ
#
# We integrate over $\mu$. The only factor with $\mu$ in it is $e^{-n(\mu - \bar x)^2/2\sigma^2}$, a normal
# kernel with standard deviation $\sigma/\sqrt n$. Its area is $\sqrt{2\pi}\,\sigma/\sqrt n$, which brings one
# power of $\sigma$:
#
# $$
# p(\sigma \mid x) \propto \sigma^{-(n-1)}\, e^{-S/2\sigma^2}.
# $$
#
# To recognise this, change variable to $v = S/\sigma^2$. Then $\sigma = \sqrt S\,v^{-1/2}$, so the power of
# $\sigma$ becomes $v^{(n-1)/2}$, and the Jacobian $|d\sigma/dv|$ is proportional to $v^{-3/2}$. Together,
#
# $$
# \begin{aligned}
# p(v \mid x) &\propto v^{(n-1)/2}\, e^{-v/2} \times v^{-3/2} \\
# &= v^{(n-2)/2 - 1}\, e^{-v/2}.
# \end{aligned}
# $$
#
# This is the kernel of Lab 2's gamma distribution, with shape $(n-2)/2$ and rate $1/2$. A gamma with shape
# $d/2$ and rate $1/2$ is so common that it has its own name: **chi-squared** with $d$ **degrees of freedom**,
# or $\chi^2_d$. So $S/\sigma^2 \sim \chi^2_{n-2}$. The shape must be positive, so we need at least three players.
#
# Since $\sigma = \sqrt{S/v}$ falls as $v$ rises, the 2.5% point of $\sigma$ comes from the 97.5% point of $v$.

# %%
tails = np.array([0.025, 0.975])


def sigma_marginal(n, squares):
    return np.sqrt(squares / stats.chi2.ppf(1 - tails, n - 2))


assert_same_interval(sigma_marginal(size, squares), post["sigma"])

# %% [markdown]
# **Quick check A.** Another study has 6 players and $S = 4.5$. Under the same flat priors, find the
# value that $\sigma$ lies *below* with posterior probability 0.9. Call it `sigma_90`.

# %%
# Your answer to quick check A
# BEGIN SOLUTION
sigma_90 = np.sqrt(4.5 / stats.chi2.ppf(0.1, 6 - 2))
# END SOLUTION

# %%
check("A", sigma_90)

# %% [markdown]
# ### The marginal for μ
#
# This time we integrate over $\sigma$. Write $A = S + n(\mu - \bar x)^2$, and substitute $\sigma = u\sqrt A$,
# so that $d\sigma = \sqrt A\,du$:
#
# $$
# \begin{aligned}
# p(\mu \mid x) &\propto \int_0^\infty \sigma^{-n} e^{-A/2\sigma^2}\, d\sigma \\
# &= A^{-n/2}\, A^{1/2} \int_0^\infty u^{-n} e^{-1/2u^2}\, du .
# \end{aligned}
# $$
#
# The integral that remains has no $\mu$ in it, so we may drop it. Take a factor of $S$ out of $A$, and drop
# that too:
#
# $$
# p(\mu \mid x) \propto A^{-(n-1)/2} \propto \left[1 + \frac{n(\mu - \bar x)^2}{S}\right]^{-(n-1)/2}.
# $$
#
# Lab 2's **Student-$t$**, with $d$ degrees of freedom, has the kernel
#
# $$
# \left[1 + \frac{(\mu - \text{centre})^2}{d \times \text{scale}^2}\right]^{-(d+1)/2}.
# $$
#
# The powers match if $d = n - 2$. The brackets then match if the centre is $\bar x$ and
# $d \times \text{scale}^2 = S/n$, which makes the scale $\sqrt{S/(n(n-2))}$.


# %%
def mu_marginal(n, mean, squares):
    return mean + stats.t.ppf(tails, n - 2) * np.sqrt(squares / (n * (n - 2)))


assert_same_interval(mu_marginal(size, sample_mean, squares), post["mu"])

# %% [markdown]
# ### The slice for σ
#
# A slice needs no integral. Hold $\mu$ at $\bar x$, and the posterior becomes $\sigma^{-n} e^{-S/2\sigma^2}$.
# That is the marginal for $\sigma$ with $n$ in place of $n - 1$, so it has one more degree of freedom:
# $S/\sigma^2 \sim \chi^2_{n-1}$. On the mesh, `conditional` takes the slice.


# %%
def sigma_slice(n, squares):
    return np.sqrt(squares / stats.chi2.ppf(1 - tails, n - 1))


assert_same_interval(sigma_slice(size, squares), post.conditional(mu=sample_mean)["sigma"])

# %% [markdown]
# ### The slice for μ
#
# Hold $\sigma$ at the peak, where it is $\sqrt{S/n}$. What is left is the normal kernel that we met above,
# $e^{-n(\mu - \bar x)^2/2\sigma^2}$. Its mean is $\bar x$, and its standard deviation is
# $\sigma/\sqrt n = \sqrt S / n$.


# %%
def mu_slice(n, mean, squares):
    return mean + stats.norm.ppf(tails) * np.sqrt(squares) / n


at_peak = post.conditional(sigma=np.sqrt(squares / size))
assert_same_interval(mu_slice(size, sample_mean, squares), at_peak["mu"])

# %% [markdown]
# **Quick check B.** In a study of 5 players, how wide is the slice's 95% interval for $\mu$, as a
# fraction of the width of the marginal's? Call it `width_ratio`. (Does it depend on the heights?)

# %%
# Your answer to quick check B
# BEGIN SOLUTION
# The mean and S cancel, so any will do. With a mean of 0, the upper end is half the width.
width_ratio = mu_slice(5, 0, 1)[1] / mu_marginal(5, 0, 1)[1]
# END SOLUTION

# %%
check("B", width_ratio)

# %% [markdown]
# ### Six intervals
#
# The next function takes a table with **one study in each row**, and returns all their intervals at once.
# `keepdims=True` keeps each summary as a column, which broadcasts against the two `tails`.


# %%
def posterior_intervals(x):
    """For each parameter and method, an array with a (low, high) row for each study."""
    n = x.shape[1]
    mean = x.mean(axis=1, keepdims=True)
    squares = np.sum((x - mean) ** 2, axis=1, keepdims=True)
    return {
        ("μ", "marginal"): mu_marginal(n, mean, squares),
        ("μ", "slice"): mu_slice(n, mean, squares),
        ("σ", "marginal"): sigma_marginal(n, squares),
        ("σ", "slice"): sigma_slice(n, squares),
    }


# %% [markdown]
# The bootstrap has no such short cut, so we resample each study in turn. To save time we take only a few
# hundred resamples. With 399, the sorted results cut the line into 400 equally likely pieces, so the 10th
# from each end leaves out just 2.5%. NumPy's `"weibull"` rule for quantiles picks those two.


# %%
def bootstrap_intervals(x, rng):
    mus, sigmas = np.empty((len(x), resamples)), np.empty((len(x), resamples))
    for i, study in enumerate(x):
        resampled = rng.choice(study, size=(resamples, len(study)))
        mus[i], sigmas[i] = resampled.mean(axis=1), resampled.std(axis=1)
    return {
        ("μ", "bootstrap"): np.quantile(mus, tails, axis=1, method="weibull").T,
        ("σ", "bootstrap"): np.quantile(sigmas, tails, axis=1, method="weibull").T,
    }


def all_intervals(x, rng):
    both = posterior_intervals(x) | bootstrap_intervals(x, rng)  # | joins two dictionaries
    return {name: both[name] for name in sorted(both)}


# %% [markdown]
# That makes six intervals: three methods for each of two parameters. Here they are for our own
# players, with a note of whether each contains the truth. With so few resamples, the bootstrap's
# ends are rougher than they were in Lab 1. Writing `heights[None]` makes a table with a single row.

# %%
truth = {"μ": 6.5, "σ": 1.0}
ours = all_intervals(heights[None], np.random.default_rng([seed, 1]))

rows = []
for (parameter, method), ends in ours.items():
    low, high = ends[0]
    rows.append([parameter, method, low, high, low <= truth[parameter] <= high])
pd.DataFrame(rows, columns=["parameter", "method", "low", "high", "covers"]).round(2)

# %% [markdown]
# An interval **covers** if the truth is inside it. Whatever the last column says, it is a single throw of
# the dice, and tells us almost nothing about the methods.
#
# ## A thousand studies
#
# So let us repeat the study, with new players each time. The seed and the sample size together fix the
# random numbers, so that any run can be reproduced and different runs are independent.


# %%
def simulate(size):
    """The intervals from many studies of this size."""
    rng = np.random.default_rng([seed, size])
    return all_intervals(rng.normal(truth["μ"], truth["σ"], size=(studies, size)), rng)


repeated = simulate(size)

# %% [markdown]
# Here are the intervals for $\sigma$ from the first 60 studies, one above another. The vertical line is the
# truth, and the intervals that miss it are drawn in bold.


# %% alt="Three stacks of 60 intervals for sigma, from the marginal, the slice and the bootstrap, with a line at the truth. The first two seldom miss. The bootstrap's are shorter and often miss, falling below the truth."
def ladder(ends, true_value, ax):
    lows, highs = ends[:, 0], ends[:, 1]
    missed = (lows > true_value) | (highs < true_value)
    colours = np.where(missed, COLOURS["wrong"], COLOURS["posterior"])
    thicknesses = np.where(missed, 2.2, 0.9)
    ax.hlines(np.arange(len(ends)), lows, highs, colors=colours, linewidths=thicknesses)
    ax.axvline(true_value, color=COLOURS["data"], linewidth=1)
    ax.set_yticks([])
    return missed.sum()


fig, panels = plt.subplots(1, 3, figsize=(9, 3.6), sharex=True)
for ax, method in zip(panels, ["marginal", "slice", "bootstrap"], strict=True):
    misses = ladder(repeated["σ", method][:60], truth["σ"], ax)
    ax.set(title=f"{method.capitalize()}: {misses} of 60 miss", xlabel="σ (feet)")
panels[0].set_ylabel("study")
plt.show()

# %% [markdown]
# The truth stays put, and the intervals dance around it. A method that keeps its promise should
# miss about 3 times in 60. Notice on which side each method's misses fall. The long-run share of
# intervals that catch the truth is the method's **coverage**.
#
# ### How far can we trust a simulated coverage?
#
# Each study is a hit or a miss, like the toss of a bent coin. If the coverage is $c$, one toss has variance
# $c(1-c)$, and the average of $R$ independent tosses has standard deviation
#
# $$
# \text{Monte Carlo error} = \sqrt{\frac{c(1-c)}{R}} .
# $$
#
# This is the standard error of our estimate, like Lab 6's MCSE but with independent draws.
# Near 95%, it is 2.2 percentage points for 100 studies and 0.7 for 1,000. An estimate falls
# within two such errors of the real coverage about 19 times in 20. So from 100 studies, a score of
# 92% is no evidence against a method. Never report a simulation without its error. (If nearly every
# study hits, the formula is too hopeful: a hundred hits out of a hundred do not prove a coverage of
# 100%.)

# %% [markdown]
# **Question 1.** Write `coverage_and_error(lows, highs, true_value)`. It is given two arrays, with the ends of
# one interval for each study. It should return a pair: the coverage $c$, and its Monte Carlo error by this lab's
# formula. Give both as proportions, not percentages.


# %%
# Your answer to question 1
def coverage_and_error(lows, highs, true_value):
    """The share of intervals that cover, and its Monte Carlo error."""
    # BEGIN SOLUTION
    c = np.mean((lows <= true_value) & (true_value <= highs))
    return c, np.sqrt(c * (1 - c) / len(lows))
    # END SOLUTION


# %%
check("1", coverage_and_error)

# %% [markdown]
# **Question 2.** You expect a coverage near 0.95, and want a Monte Carlo error of 0.002. How many studies must
# you simulate? Call the number `studies_needed`.

# %%
# Your answer to question 2
# BEGIN SOLUTION
studies_needed = round(0.95 * (1 - 0.95) / 0.002**2)
print(studies_needed)
# END SOLUTION

# %%
check("2", studies_needed)

# %% [markdown]
# Now we score all the studies. Besides the coverage and its error, we count the intervals that lie
# wholly below the truth and wholly above it, and take their median width.


# %%
def score(intervals):
    """Percentages of studies, and the typical width in feet."""
    rows = {}
    for (parameter, method), ends in intervals.items():
        lows, highs = ends[:, 0], ends[:, 1]
        too_low = np.mean(highs < truth[parameter])
        too_high = np.mean(lows > truth[parameter])
        coverage = np.mean((lows <= truth[parameter]) & (truth[parameter] <= highs))
        error = np.sqrt(coverage * (1 - coverage) / len(ends))
        width = np.median(highs - lows)
        rows[parameter, method] = [
            100 * coverage,
            100 * error,
            100 * too_low,
            100 * too_high,
            width,
        ]
    return pd.DataFrame(rows, index=["coverage", "error", "too low", "too high", "width"]).T


scores = score(repeated)
print(f"{studies:,} studies of {size:,} players")
scores.round(1).assign(width=scores["width"].round(2))

# %% [markdown]
# Read coverage and width together. Anyone can cover the truth with a huge interval, and a narrow one is no
# virtue if it misses. The middle columns show *how* a method fails. Ideally 2.5% of intervals lie wholly
# below the truth and 2.5% above, but in a small sample the bootstrap's misses for $\sigma$ are nearly all
# too low, as Lab 1 led us to expect.
#
# ### Check the simulation against theory
#
# A simulation is a program, and can have bugs. Luckily, four of these coverages are known exactly. Over
# repeated normal samples, with the parameters *fixed*, two classical results hold, which we take on trust:
#
# $$
# \frac{S}{\sigma^2} \sim \chi^2_{n-1}, \qquad T = \frac{\bar x - \mu}{\sqrt{S/(n(n-1))}} \sim t_{n-1}.
# $$
#
# These are statements about the *data*: here $\bar x$ and $S$ vary from study to study, and $\mu$
# and $\sigma$ do not. In the posteriors above it was the other way round. Neither distribution
# involves the true values, so the coverages that we find hold for any $\mu$ and $\sigma$.

# %% [markdown]
# **For $\mu$.** The slice covers when $|\bar x - \mu| < 1.96\sqrt S/n$. Divide both sides by the denominator
# of $T$, and $S$ cancels:
#
# $$
# |T| < 1.96\,\frac{\sqrt S/n}{\sqrt{S/(n(n-1))}} = 1.96\sqrt{\frac{n-1}{n}} .
# $$
#
# The coverage is the area under the $t_{n-1}$ density between minus and plus that limit. The marginal goes
# the same way, with its own quantile in place of 1.96 and its own scale in place of $\sqrt S/n$. Its limit
# is that quantile times $\sqrt{(n-1)/(n-2)}$.

# %% [markdown]
# **For $\sigma$.** An interval runs from $\sqrt{S/v_{\text{high}}}$ to $\sqrt{S/v_{\text{low}}}$, where the two
# $v$'s are chi-squared quantiles. It covers when $v_{\text{low}} < S/\sigma^2 < v_{\text{high}}$, and the chance
# of that is an area under the $\chi^2_{n-1}$ density.
#
# Each of the four coverages is therefore a difference of two values of a CDF, which we can set beside the
# simulation.


# %%
def exact_coverage(n):
    t, chi2 = stats.t(n - 1), stats.chi2(n - 1)
    limits = {
        ("μ", "marginal"): t.cdf(stats.t.ppf(tails, n - 2) * np.sqrt((n - 1) / (n - 2))),
        ("μ", "slice"): t.cdf(stats.norm.ppf(tails) * np.sqrt((n - 1) / n)),
        ("σ", "marginal"): chi2.cdf(stats.chi2.ppf(tails, n - 2)),
        ("σ", "slice"): chi2.cdf(stats.chi2.ppf(tails, n - 1)),
    }
    return pd.Series({name: 100 * (high - low) for name, (low, high) in limits.items()})


exact = exact_coverage(size)
scores.loc[exact.index, ["coverage", "error"]].assign(exact=exact).round(1)

# %% [markdown]
# The simulated coverages should lie within two or three errors of the exact ones.

# %% [markdown]
# **Question 3.** Someone reports an **80%** interval for $\mu$ from the slice, in a study of `size` players. What
# is its exact coverage? Give it as a proportion, called `slice_coverage`.

# %%
# Your answer to question 3
# BEGIN SOLUTION
limit = stats.norm.ppf(0.9) * np.sqrt((size - 1) / size)
slice_coverage = 1 - 2 * stats.t.sf(limit, size - 1)
print(f"{slice_coverage:.3f}")
# END SOLUTION

# %%
check("3", slice_coverage)

# %% [markdown]
# ## A prior that covers exactly
#
# There is a surprise in the last table. The slice for $\sigma$ covers *exactly* 95% of the time, for every
# $n$, and the marginal does not. Was Lab 1 wrong to scold the slice?
#
# No: the slice makes two errors that happen to cancel. A flat prior is not as neutral as it looks,
# since it gives a hundred times as much weight to $\sigma$ between 100 and 1,000 as to $\sigma$
# between 1 and 10. The prior $p(\sigma) \propto 1/\sigma$ gives those two ranges the same weight: it is flat in
# $\log\sigma$. Multiply our marginal by it, and $\sigma^{-(n-1)}$ becomes $\sigma^{-n}$, which is just what the
# slice had. So slicing takes away the very power of $\sigma$ that the flat prior put in.
#
# Under the prior $1/\sigma$, *both* marginals have $n - 1$ degrees of freedom, as the two classical results
# do, and both cover exactly 95% of the time. The slice for $\mu$ has no such luck.
#
# The package calls that prior `LogFlat`. We confirm that it turns the marginal for $\sigma$ into our old
# slice. And it turns the marginal for $\mu$ into the classical $t$ interval: $\bar x$, give or take a $t_{n-1}$
# quantile times the mean's estimated standard error, $\sqrt{S/(n(n-1))}$.

# %%
log_flat = bl.Model(
    prior={"mu": bl.Flat(), "sigma": bl.LogFlat()}, likelihood=post.model.likelihood
)
matching = bl.grid(log_flat, heights)
standard_error = np.sqrt(squares / (size * (size - 1)))
classical = sample_mean + stats.t.ppf(tails, size - 1) * standard_error
assert_same_interval(classical, matching["mu"])
assert_same_interval(sigma_slice(size, squares), matching["sigma"])

# %% [markdown]
# The lesson is that "holds 95% of the posterior" and "covers 95% of the time at this one truth" are
# different promises. They coincide for special priors, and nearly coincide in large samples.

# %% [markdown]
# **Quick check C.** Someone who distrusts large spreads takes $p(\sigma) \propto 1/\sigma^3$, with
# the flat prior for $\mu$, and measures 12 players. In their marginal posterior, $S/\sigma^2$ is
# chi-squared. Set `freedom` to its degrees of freedom.

# %%
# Your answer to quick check C
# BEGIN SOLUTION
# The flat prior gives n - 2, and each further power of 1/σ adds one.
freedom = (12 - 2) + 3
# END SOLUTION

# %%
check("C", freedom)

# %% [markdown]
# ## A sweep over sample sizes
#
# How large is large? Repeating an experiment over a range of settings is called a **sweep**. Ours takes five
# sample sizes. At each we assert that the hits are believable, given the exact coverage: a right simulation
# would land outside these limits less than once in ten million times.

# %%
sizes = [3, 5, 10, 30, 100]
tables = {each: score(simulate(each)) for each in sizes}


def assert_believable(table, n):
    theory = exact_coverage(n)
    hits = np.round(table["coverage"][theory.index] / 100 * studies)
    fewest, most = stats.binom.interval(1 - 1e-7, studies, theory / 100)
    assert np.all((fewest <= hits) & (hits <= most))


assert_believable(scores, size)
cells = {}
for each, table in tables.items():
    assert_believable(table, each)
    cells[each] = [f"{row.coverage:.1f} ± {row.error:.1f}" for row in table.itertuples()]
pd.DataFrame(cells, index=scores.index).rename_axis(columns="players")

# %% [markdown]
# The table gives each coverage as a percentage, with one Monte Carlo error. In the figure, the bars reach
# two errors each way, and the dotted line is the promised 95%.

# %% alt="Coverage against the players in a study, for three methods. For mu, the slice and bootstrap start well below 95% and the marginal above it. For sigma, only the bootstrap starts far below. All approach 95% as studies grow."
styles = {
    "marginal": ("posterior", "o-"),
    "slice": ("wrong", "s--"),
    "bootstrap": ("bootstrap", "^-"),
}
fig, panels = plt.subplots(1, 2, figsize=(8, 3.5), sharey=True)
for ax, parameter in zip(panels, truth, strict=True):
    for method, (colour, line) in styles.items():
        part = pd.DataFrame([tables[each].loc[parameter, method] for each in sizes])
        style = {"fmt": line, "color": COLOURS[colour], "label": method, "markersize": 4}
        ax.errorbar(sizes, part["coverage"], 2 * part["error"], linewidth=1.4, **style)
    ax.axhline(95, color=COLOURS["data"], linestyle=":", linewidth=1)
    ax.set(title=f"Intervals for {parameter}", xlabel="players in a study", xscale="log")
    ax.set_xticks(sizes, sizes)
panels[0].set_ylabel("coverage")
panels[0].yaxis.set_major_formatter(PercentFormatter(decimals=0))
panels[0].legend(loc="lower right")
plt.show()

# %% [markdown]
# - **For $\mu$,** the slice and the bootstrap fall short together. Both ignore the doubt about $\sigma$. The
#   marginal errs on the safe side, because its flat prior takes large values of $\sigma$ seriously.
# - **For $\sigma$,** the bootstrap is hopeless in the smallest samples, and is the last to recover. The
#   marginal falls somewhat short there too, as that same prior pushes its intervals upwards.
# - **As $n$ grows,** every curve heads for 95%. The choice of method matters most when data are scarce.
#
# Remember what the contest assumed. The heights really were normal, which the posterior relies on and the
# bootstrap does not. [Lab 8](lab_08_checking_models.ipynb) shows how to check such an assumption.

# %% [markdown]
# **Quick check D.** Make a sweep of your own, with theory in place of simulation. What is the
# smallest number of players for which the slice for $\mu$ covers at least 94% of the time? Call it
# `enough_players`. The percentage for 10 players is `exact_coverage(10)["μ", "slice"]`; you can
# copy the μ from here.

# %%
# Your answer to quick check D
# BEGIN SOLUTION
enough_players = 3
while exact_coverage(enough_players)["μ", "slice"] < 94:
    enough_players += 1
# END SOLUTION

# %%
check("D", enough_players)

# %% [markdown]
# ## How the prior fades
#
# Three people have different priors for $\mu$. A *newcomer* has a flat one. A *fan* thinks 7 feet, give or
# take 0.5. A *sceptic* is sure that it is 5.5, give or take 0.25, and so is wrong by four of their own
# standard deviations. We show them all the same growing list of players, and solve each case on the mesh.

# %%
priors = {
    "newcomer": bl.Flat(),
    "fan": bl.Normal(mu=7, sigma=0.5),
    "sceptic": bl.Normal(mu=5.5, sigma=0.25),
}
players = np.random.default_rng([seed, 2]).normal(truth["μ"], truth["σ"], size=3000)
seen = [5, 20, 100, 500, 3000]


def belief(prior, count):
    return bl.grid(height_model(prior), players[:count])["mu"].quantile([0.025, 0.5, 0.975])


beliefs = {who: np.array([belief(prior, k) for k in seen]) for who, prior in priors.items()}

# %% [markdown]
# For each person and each number of players we now have a posterior median and a 95% interval. The
# figure draws them side by side, on a logarithmic axis, and the table lists the medians.

# %% alt="Medians and 95% intervals for mu, for the newcomer, the fan and the sceptic, as the players seen rise from 5 to 3,000. They start wide and apart, and close in on the true value, the sceptic's last."
fig, ax = plt.subplots()
for shift, marker, (who, quantiles) in zip([0.88, 1, 1.14], "os^", beliefs.items(), strict=True):
    low, median, high = quantiles.T
    ax.errorbar(
        shift * np.array(seen), median, [median - low, high - median], fmt=marker, label=who
    )
ax.axhline(truth["μ"], color=COLOURS["data"], linewidth=1, label="truth")
ax.set(xscale="log", xlabel="players seen", ylabel="μ (feet): median and 95% interval")
ax.set_xticks(seen, seen)
ax.legend(ncols=4, loc="upper right")
plt.show()

medians = pd.DataFrame({who: quantiles[:, 1] for who, quantiles in beliefs.items()}, index=seen)
medians.rename_axis("players seen").round(2)

# %% [markdown]
# Each bar is one person's 95% interval. They start apart and end together, the sceptic last of all.
#
# To see how fast, suppose that $\sigma$ is known, so that Lab 2's normal update applies. A normal prior with
# mean $m$ and standard deviation $s$ has precision $1/s^2$, and each player adds a precision of $1/\sigma^2$. So
# the prior is worth $k = \sigma^2/s^2$ players. The posterior is normal, and its mean gives the data the
# weight $w$:
#
# $$
# \begin{aligned}
# \text{mean} &= w\,\bar x + (1 - w)\,m, \\
# \text{sd} &= \frac{\sigma}{\sqrt{k + n}}, \\
# w &= \frac{n}{k + n}.
# \end{aligned}
# $$
#
# The fan's prior is worth 4 players, and the sceptic's 16. On average $\bar x$ is $\mu$, so the prior pulls the
# posterior mean off the truth by $(1 - w)(m - \mu)$. That pull shrinks like $1/n$, while the interval's width
# shrinks only like $1/\sqrt n$. So in the end the pull is small *even compared with the width*. That is the
# sense in which data swamp a prior, provided that it did not rule out the truth.

# %% [markdown]
# **Quick check E.** Players' arm spans have a known $\sigma$ of 3 inches, and a scout's prior for
# their mean has a standard deviation of 0.5 inches. How many players must be measured to bring the
# data's weight $w$ up to 0.8? Call it `to_measure`.

# %%
# Your answer to quick check E
# BEGIN SOLUTION
scout_worth = 3**2 / 0.5**2
to_measure = 4 * scout_worth  # four parts data to one part prior
# END SOLUTION

# %%
check("E", to_measure)

# %% [markdown]
# Here is that posterior's 95% interval as a function, which the rest of the lab uses in place of the mesh.


# %%
def known_sigma_interval(means, n, prior_mean, prior_sd):
    """A (low, high) row for each sample mean, when sigma is known to be 1."""
    k = 1 / prior_sd**2
    centres = (k * prior_mean + n * np.asarray(means)) / (k + n)
    return centres[:, None] + stats.norm.ppf(tails) / np.sqrt(k + n)


by_package = bl.exact(bl.NormalNormal(mu=5.5, sd=0.25, sigma=1), heights)["mu"].interval()
np.testing.assert_allclose(known_sigma_interval([sample_mean], size, 5.5, 0.25)[0], by_package)

# %% [markdown]
# ### What a wrong prior costs
#
# Until it fades, a confident and wrong prior ruins coverage. Over repeated studies $\bar x$ is normal around
# $\mu$ with standard deviation $\sigma/\sqrt n$. The interval's centre misses $\mu$ by
#
# $$
# \begin{aligned}
# &w\,\bar x + (1 - w)\,m - \mu \\
# &\quad = w(\bar x - \mu) + (1 - w)(m - \mu).
# \end{aligned}
# $$
#
# Only the first term varies. So the miss is normal, with mean $(1 - w)(m - \mu)$ and standard deviation
# $w\sigma/\sqrt n$. The interval covers when that miss is less than 1.96 posterior standard deviations either way.
#
# We compare this with a second experiment, in which the sceptic is right about the world: *each study has
# its own true $\mu$, drawn from the sceptic's prior*.


# %%
def coverage_at_truth(n, prior_mean, prior_sd):
    k = 1 / prior_sd**2
    w = n / (k + n)
    reach = stats.norm.ppf(0.975) / np.sqrt(k + n)
    miss = stats.norm((1 - w) * (prior_mean - truth["μ"]), w / np.sqrt(n))
    return miss.cdf(reach) - miss.cdf(-reach)


def sceptic_hits(true_mus, n, rng):
    means = rng.normal(true_mus, 1 / np.sqrt(n))
    ends = known_sigma_interval(means, n, 5.5, 0.25)
    lows, highs = ends[:, 0], ends[:, 1]
    return np.sum((lows <= true_mus) & (true_mus <= highs))


# %% [markdown]
# The first function is the exact coverage that we have just derived. The second simulates one study
# for each true $\mu$ that it is given, and counts the hits. It need not simulate every player, as
# the interval depends only on their mean. We run both experiments at each sample size, and assert
# that the hits agree with the theory: `binomtest` gives the p-value of so many hits, if the theory is right.

# %%
rng = np.random.default_rng([seed, 0, 1])
rows = {}
for count in seen:
    fixed = sceptic_hits(np.full(studies, truth["μ"]), count, rng)
    drawn = sceptic_hits(rng.normal(5.5, 0.25, size=studies), count, rng)
    theory = coverage_at_truth(count, 5.5, 0.25)
    assert stats.binomtest(fixed, studies, theory).pvalue > 1e-7
    assert stats.binomtest(drawn, studies, 0.95).pvalue > 1e-7
    rows[count] = 100 * np.array([theory, fixed / studies, drawn / studies])

print(f"Coverage in per cent. No Monte Carlo error exceeds {50 / np.sqrt(studies):.1f}.")
labels = ["μ = 6.5, exact", "μ = 6.5, simulated", "μ from the prior, simulated"]
pd.DataFrame(rows, index=labels).rename_axis(columns="players").round(1)

# %% [markdown]
# The first two rows are one quantity found in two ways, and they agree to within the noise. At the
# fixed truth, the sceptic needs hundreds of players to get back to respectability. But the last row
# is 95% throughout, apart from noise, and that is no accident, as Lab 3 proved. For each possible
# data set, the interval holds 95% of the truths that could have produced it, by the very meaning of
# a posterior. Average over data sets and you still have 95%.
#
# So this is the promise that a credible interval makes: **exact coverage on average over the prior, at any
# sample size.** At one particular truth it may do better or much worse.

# %% [markdown]
# **Question 4.** A coach's prior for $\mu$ is normal, with mean 6 and standard deviation 0.2, and $\sigma$ is known
# to be 1. The truth is still 6.5. Simulate 4,000 studies of 20 players each, and estimate the coverage of the
# coach's 95% credible interval. Give it as a proportion, called `coach_coverage`.

# %%
# Your answer to question 4
# BEGIN SOLUTION
squads = np.random.default_rng([seed, 0, 3]).normal(6.5, 1, size=(4000, 20))
coach_ends = known_sigma_interval(squads.mean(axis=1), 20, prior_mean=6, prior_sd=0.2)
coach_coverage, coach_error = coverage_and_error(coach_ends[:, 0], coach_ends[:, 1], 6.5)
print(f"{coach_coverage:.3f} ± {coach_error:.3f}; exactly, {coverage_at_truth(20, 6, 0.2):.3f}")
# END SOLUTION

# %%
check("4", coach_coverage)

# %% [markdown]
# ### Try it yourself
#
# Here are 60 studies by a sceptic whose prior is centred on 5.5. You choose the number of players, and how sure
# the sceptic is.


# %% alt="A stack of 60 of the sceptic's intervals for mu, with a solid line at the truth and a dashed one at the prior's mean. About half miss the truth, all on the side of the prior's mean."
@bl.freeze  # keeps a copy of the variables that it uses, so that you can reuse their names
def show_studies(players, prior_sd):
    means = np.random.default_rng([seed, 0, 2]).normal(truth["μ"], players**-0.5, size=60)
    ax = plt.figure(figsize=(7, 3.2), layout="none").add_subplot()
    misses = ladder(known_sigma_interval(means, players, 5.5, prior_sd), truth["μ"], ax)
    long_run = coverage_at_truth(players, 5.5, prior_sd)
    ax.axvline(5.5, color=COLOURS["prior"], linestyle="--")
    ax.set(xlim=(4.8, 8.2), xlabel="μ (feet); the dashed line is the prior's mean", ylabel="study")
    ax.set_title(f"{misses} of 60 miss. Long-run coverage: {long_run:.0%}")
    plt.show()


show_studies(players=50, prior_sd=0.25)

# %% [markdown]
# The intervals are dragged from the truth towards the dashed line, so the bold misses fall on that
# side. They are narrow, too: nothing in any one of them would warn the sceptic.
#
# How many players restore the coverage to 90%? Now halve the prior's standard deviation, and find
# out again. Is it cheaper to collect more data or to be a little humbler? (The sliders need a
# running notebook.)

# %% alt="A stack of 60 intervals for mu, with a solid line at the truth, a dashed one at the prior's mean, and misses in bold. A firm prior drags them towards its mean; more players or a wider prior bring them back. The title gives the coverage." tags=["explorer", "nbval-ignore-output"]
counts = SelectionSlider(options=[3, 10, 20, 50, 100, 300, 1000, 3000, 10_000], value=50)
prior_sds = SelectionSlider(options=[0.125, 0.25, 0.5, 1, 2, 4], value=0.25)
explorer = interact(show_studies, players=counts, prior_sd=prior_sds)

# %% [markdown]
# ## Scaling up
#
# Our sweep was small enough to wait for. A serious one has more settings and more studies, and should survive
# an interruption. The cell below **records** this run's coverages, at its own sample size, where a batch run
# can collect them.

# %%
spelt = {"μ": "mu", "σ": "sigma"}
coverages = {}
for (parameter, method), percentage in scores["coverage"].items():
    coverages[f"{spelt[parameter]}_{method}"] = percentage / 100
record(studies_run=studies, **coverages)  # ** passes each entry as a named argument

# %% [markdown]
# Every setting at the top of this lab is a parameter that you can set from outside. In a terminal, this command
# runs the whole notebook for five seeds at each of two sample sizes, two runs at a time:
#
# ```console
# bayeslab run lab_07_repeated_sampling -p seed=1..5 -p n=5,20 --jobs 2 --out sweep
# ```
#
# The folder `sweep` then holds ten executed notebooks, and `results.csv` with a row for each. Different seeds
# give independent studies, so we can pool them, and five runs cut the Monte Carlo error by $\sqrt5$:
#
# ```python
# import numpy as np
# import pandas as pd
#
# runs = pd.read_csv("sweep/results.csv")
# assert (runs["status"] == "ok").all()  # dropping failed runs could bias the answer
#
# by_size = runs.groupby("n")
# coverage = by_size["sigma_bootstrap"].mean()
# error = np.sqrt(coverage * (1 - coverage) / by_size["studies_run"].sum())
# print(pd.DataFrame({"coverage": coverage, "error": error}).round(3))
# ```
#
# If you want more precision, change `1..5` to `1..8` and run the command again: it does only the
# runs that are missing. To use your own edited copy of the notebook, give its path in place of the
# name. `bayeslab run --help` lists the other options, among them one that spreads a sweep over
# several machines.

# %% tags=["solution"]
check.assert_all_right()

# %% [markdown]
# ## Recap
#
# - Coverage belongs to a method, not to one interval. Measure it by simulating from a known truth.
# - A simulated coverage has the error $\sqrt{c(1-c)/R}$. Report it, and check against theory where there is any.
# - In small samples, the slice for $\mu$ and the percentile bootstrap promise more than they deliver.
# - A credible interval covers exactly on average over its prior. At one fixed truth, it depends on the prior.
# - A prior worth $k$ observations leaves the data the weight $w = n/(k + n)$. It fades, but a confident mistake fades slowly.
#
# **Next:** find out when the coal mines got safer in [exercise 9](exercise_09_change_point.ipynb). Then
# [Lab 8](lab_08_checking_models.ipynb) turns "draw the truth from the prior" into a test of any Bayesian
# calculation, and asks what to do when the model itself is wrong.

# %%
check.progress()
