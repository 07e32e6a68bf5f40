# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Lab 8: Checking models
#
# **Bayes' theorem gives an answer for any model, however bad. How would we know if ours were
# wrong?**
#
# A Bayesian model is a recipe for making data: draw the parameters, then draw the observations. So
# we can make it show us the data that it believes in, and see whether they look like the real
# thing. That one idea tests the prior, the likelihood, and even the program that does the sums.
#
# By the end you will be able to:
#
# - judge a prior by the data that it predicts;
# - find where a fitted model fails, with a posterior predictive check;
# - mend a model that outliers have broken, without deleting any data;
# - report how much a conclusion depends on the prior;
# - test a solver by simulation-based calibration.
#
# **Before you start:** predictive distributions and the gamma distribution from
# [Lab 2](lab_02_conjugate_priors.ipynb), and the evidence from [Lab 4](lab_04_bayes_factors.ipynb).
#
# **Time:** about 135 minutes, in two sittings of about 80 and 55.

# %% tags=["parameters"]
seed = 1  # fixes every random draw
n = None  # None uses Newcomb's 66 readings; a number simulates that many, with heavy-tailed errors
draws = 1000  # data sets simulated for each check

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from ipywidgets import IntSlider, interact
from scipy import stats

import bayeslab as bl
from bayeslab.course import Checker, dataset, record, whole_number
from bayeslab.plots import COLOURS

bl.plots.use_theme()
seed = whole_number("seed", seed)
draws = whole_number("draws", draws, least=200, most=10_000)

# %% tags=["data"]
times = dataset("lab_08_checking_models", seed=seed, n=n)

# %%
check = Checker("lab_08_checking_models", times)

# %% [markdown]
# ## Timing a beam of light
#
# In 1882 Simon Newcomb timed light over a path of about 7.4 km in Washington, 66 times. The journey
# takes about 24,800 nanoseconds (ns), and each reading in `times` is recorded as its excess over
# that: 28 means 24,828 ns. (The readings are as given by Stigler, 1977, *Annals of Statistics* 5,
# by way of R's `MASS` package.)
#
# The obvious model says that each reading is the true time $\mu$ plus a normal error, with standard
# deviation $\sigma$:
#
# $$
# y_i \sim \text{Normal}(\mu, \sigma), \qquad i = 1, \dots, n .
# $$
#
# Three things could now be wrong: the prior that we are about to choose, this likelihood, and the
# program that combines them. Each has its own check, and we shall take them in that order. We do
# not look at the readings yet, because the first check needs none.
#
# (If you set `n`, your readings are simulated. Remarks about *Newcomb's* readings then describe the
# real ones, and you can see whether yours behave alike.)


# %%
def normal_readings(mu, sigma):
    return bl.Normal(mu=mu, sigma=sigma)


size = len(times)

# %% [markdown]
# ## Before the data: is the prior sensible?
#
# Let us audition two priors. The **considered** one supposes that earlier experiments had fixed the
# time to within about 100 ns, and that an instrument built to improve on them has errors of about
# 10 ns, give or take a factor of seven. The **vague** one tries to assume nothing, by making every
# scale enormous.
#
# A belief about *factors* calls for a **log-normal** prior, which says that $\log\sigma$ is normal.
# We centre that normal on $\log 10$, with standard deviation 1. Two standard deviations either way
# add or subtract 2 from $\log\sigma$, and so multiply or divide $\sigma$ by $e^2 \approx 7$. The
# two numbers that `bl.LogNormal` takes are the mean and standard deviation *of the logarithm*.

# %%
prior = {"mu": bl.Normal(mu=0, sigma=50), "sigma": bl.LogNormal(mu=np.log(10), sigma=1)}
vague = {"mu": bl.Normal(mu=0, sigma=1e5), "sigma": bl.Uniform(low=0, high=1e5)}

# %% [markdown]
# **Quick check A.** A colleague expects errors of about 6 ns, give or take a factor of five. As
# above, let that range be two standard deviations either way. Which two numbers should she give to
# `bl.LogNormal`? Call them `log_centre` and `log_spread`. (Here and below, if you cannot see how to
# start, `check.hint("A")` gives a hint.)

# %%
# Your answer to quick check A
# BEGIN SOLUTION
log_centre = np.log(6)
log_spread = (np.log(6 * 5) - np.log(6 / 5)) / 4  # the range is four standard deviations long
# END SOLUTION

# %%
check("A", (log_centre, log_spread))

# %% [markdown]
# ### What does the prior predict?
#
# It is hard to have opinions about parameters, and much easier to have them about readings. The
# **prior predictive** distribution turns one into the other. It averages the distribution of a
# reading over the prior:
#
# $$
# p(y) = \int p(y \mid \theta)\, p(\theta)\, d\theta, \qquad \theta = (\mu, \sigma).
# $$
#
# To sample it we need no integral. Draw $\theta$ from the prior, then $y$ given $\theta$, and
# forget $\theta$. Each draw of $(\mu, \sigma)$ is one possible world, with its own speed of light
# and its own instrument, and we take a single reading in each. The readings then vary for two
# reasons, as they should: we do not know which world we are in, and the instrument is noisy in all
# of them.


# %%
def prior_readings(prior, rng):
    """One reading from each of 20,000 worlds that the prior believes in."""
    mus = prior["mu"].sample(20_000, rng)
    sigmas = prior["sigma"].sample(20_000, rng)
    return rng.normal(mus, sigmas)


rng = np.random.default_rng([seed, 1])
imagined = {"considered": prior_readings(prior, rng), "vague": prior_readings(vague, rng)}

# %% [markdown]
# To judge them, put them in terms that you know something about. Adding back the 24,800 ns gives
# the whole journey time, which we draw in microseconds. Before you look, decide what would count as
# an absurd value.

# %% alt="Two histograms of journey times simulated from a prior. Under the considered prior they lie within about 0.2 microseconds of 24.8. Under the vague prior they spread over hundreds, and nearly half are below zero."
fig, panels = plt.subplots(1, 2, figsize=(8, 3))
for ax, name in zip(panels, imagined, strict=True):
    journeys = (24_800 + imagined[name]) / 1000
    shown = np.quantile(journeys, [0.002, 0.998])  # leave out the wildest few
    ax.hist(journeys, bins=50, range=shown, color=COLOURS["prior"], linewidth=0)
    ax.set(title=f"The {name} prior", xlabel="journey time (microseconds)", ylabel="readings")
    print(f"The {name} prior makes {np.mean(journeys < 0):.0%} of journey times negative.")
panels[1].axvline(0, color=COLOURS["data"])
plt.show()

# %% [markdown]
# Look at the horizontal scales. The considered prior allows a generous range of believable
# readings, and we shall keep it. Under the vague prior, everything to the left of the line is light
# that arrives before it sets out. Far from assuming nothing, that prior is confident that the
# experiment is absurd.
#
# A prior passes this check if it covers everything that could plausibly happen, and spends little
# on what could not. It need not be centred on the truth. Notice that we judged it by our knowledge
# of the world, and *not* by the real readings. A prior that is tuned to match the data counts those
# data twice.
#
# The package gets the same distribution by solving the model with no data. Our draws should agree
# with it, for instance on the chance of a reading below −50. A share of $S$ draws has a standard
# error of at most $\sqrt{0.25/S}$, and the assertion allows five of those.

# %%
normal_model = bl.Model(prior, normal_readings)
far_below = bl.grid(normal_model).predictive.probability(below=-50)
share_far_below = np.mean(imagined["considered"] < -50)
assert abs(share_far_below - far_below) < 5 * np.sqrt(0.25 / 20_000)

# %% [markdown]
# **Question 1.** Some prior checks need no simulation. Let $\mu$ have a normal prior with standard
# deviation `prior_sd`, and let the readings have normal errors with a known standard deviation
# `sigma`. Before any data are seen, what is the standard deviation of the *average* of `count`
# readings?


# %%
# Your answer to question 1
def sd_of_average(prior_sd, sigma, count):
    """The prior predictive standard deviation of the average reading."""
    # BEGIN SOLUTION
    return np.sqrt(prior_sd**2 + sigma**2 / count)
    # END SOLUTION


# %%
check("1", sd_of_average)

# %% [markdown] tags=["solution"]
# The average is $\mu$ plus the average error. Those are independent, so their variances add.
# Averaging divides the errors' variance by `count`, but does nothing to the doubt about $\mu$,
# which all the readings share.

# %% [markdown]
# ## After the data: does the model fit?
#
# Now we let the readings in. The table has a row for each parameter, with its posterior mean,
# standard deviation and median, and the ends of a 95% interval.

# %%
normal = bl.grid(normal_model, times)
normal

# %% [markdown]
# Nothing in that table hints at trouble, and nothing ever would. A posterior says which normal
# distribution fits best. It does not say whether any of them fits well.
#
# So we ask the fitted model to run the experiment again. A **replicate** $y^{\text{rep}}$ is a new
# data set, of the same size as the real one, drawn from the **posterior predictive** distribution:
#
# $$
# p(y^{\text{rep}} \mid y) = \int p(y^{\text{rep}} \mid \theta)\, p(\theta \mid y)\, d\theta .
# $$
#
# It is the same recipe as before, with the posterior in place of the prior. Each replicate is one
# world, with one draw of $(\mu, \sigma)$ and a whole set of readings. In the code, `sample` returns
# an array of draws for each parameter. Then `[:, None]` stands those draws in a column, so that
# each fills one row of `replicates`.

# %%
rng = np.random.default_rng([seed, 2])
worlds = normal.sample(draws, rng)
replicates = rng.normal(worlds["mu"][:, None], worlds["sigma"][:, None], size=(draws, size))

# %% [markdown]
# The simplest check is an identity parade. Draw the real readings in one row and some replicates in
# the rows beneath, all on the same scale, and see whether the real ones stand out. Darker dots are
# several readings on top of each other.


# %% alt="Rows of dots: the real readings above eight replicates from the normal model. The real row is packed more tightly than any replicate, and has two outliers to the left, one far beyond every replicated reading."
def line_up(replicates):
    """The real readings above eight replicates, a dot for each reading."""
    _, ax = plt.subplots(figsize=(8, 3.2))
    dots = {"alpha": 0.5, "linewidths": 0}
    ax.scatter(times, ["real"] * size, color=COLOURS["data"], **dots)
    for number, row in enumerate(replicates[:8], start=1):
        ax.scatter(row, [f"replicate {number}"] * size, color=COLOURS["predictive"], **dots)
    ax.invert_yaxis()
    ax.set_xlabel("reading (ns above 24,800)")
    plt.show()


line_up(replicates)
print("The lowest real readings:", np.sort(times)[:5].round(1))

# %% [markdown]
# If the model were right, you could not pick the real row out of the line-up without its label.
# With Newcomb's readings you can, at a glance. Most are packed more tightly than in any replicate,
# and two lie far out to the left. Such stragglers are called **outliers**. To reach towards them,
# the model has had to inflate $\sigma$, and it ends up describing neither the cluster nor the
# outliers.
#
# ### Putting a number on it
#
# The eye is good at noticing that something is odd, and poor at saying how odd. So choose a **test
# statistic** $T$: one number that captures a feature you care about, such as the smallest reading.
# The **posterior predictive p-value** is the chance that a replicate has a larger $T$ than the real
# data do:
#
# $$
# p = \Pr\bigl(T(y^{\text{rep}}) > T(y) \mid y\bigr).
# $$
#
# To estimate it, work out $T$ for every replicate (`axis=1` does so row by row), and count the
# share that exceed the real value. A share near 0 *or* near 1 means that the model rarely makes
# data like ours. Near 0, its replicates' values are too low, and near 1 too high.


# %%
def p_value(statistic, replicates):
    replicated = statistic(replicates, axis=1)
    return np.mean(replicated > statistic(times))


print(f"For the smallest reading, p = {p_value(np.min, replicates):.2f}.")

# %% [markdown]
# **Question 2.** When the statistic is a count, such as the number of negative readings, many
# replicates tie with the real data. A perfect model could then get a p-value of 0. The usual cure
# is to count each tie as half a replicate above. Write that p-value, for a number `observed` and an
# array `replicated`.


# %%
# Your answer to question 2
def p_value_with_ties(observed, replicated):
    """The share of replicated values above the observed one, with ties counting half."""
    # BEGIN SOLUTION
    return np.mean(replicated > observed) + np.mean(replicated == observed) / 2
    # END SOLUTION


# %%
check("2", p_value_with_ties)

# %% [markdown]
# ### Which statistics?
#
# We try four: the mean for the centre, the standard deviation for the overall spread, the minimum
# for the lower tail, and the **interquartile range** (IQR) for the core. The IQR is the width of
# the middle half of the readings, so a few wild ones hardly affect it.
#
# `bl.predictive_check` does what we have just done, with replicates of its own, so the two should
# agree to within Monte Carlo error. We wrap the four checks in a function, because a second model
# will face them soon.

# %%
statistics = {"mean": np.mean, "sd": np.std, "minimum": np.min, "IQR": stats.iqr}


def run_checks(post):
    return {name: bl.predictive_check(post, statistics[name], draws, seed) for name in statistics}


normal_checks = run_checks(normal)
for name, result in normal_checks.items():
    by_hand = p_value(statistics[name], replicates)
    assert abs(result.p_value - by_hand) < 5 * np.sqrt(2 * 0.25 / draws)

# %% [markdown]
# Each histogram shows one statistic over the replicates, and the dark line is its real value. The
# p-value is the share of the histogram to the right of the line. Look at how *far* outside a line
# falls, too: a p-value of 1.00 cannot tell a near miss from a hopeless one.

# %% alt="Histograms of four statistics over replicated data sets, each with a line at the real value. For the mean and the standard deviation the line is central. For the minimum and the IQR it lies to the left of the whole histogram."
fig, panels = plt.subplots(2, 2, figsize=(8, 4.6))
for ax, name in zip(panels.flat, statistics, strict=True):
    bl.plots.replicates(normal_checks[name], ax, xlabel=f"{name} (ns)")
    ax.get_legend().remove()
    ax.set_title(f"The {name}: p = {normal_checks[name].p_value:.2f}")
plt.show()

# %% [markdown]
# There is no magic threshold. To have a verdict in words, we call it a failure when fewer than 1%
# of the replicates lie on one side of the real value.


# %%
def failures(checks):
    """The names of the statistics whose p-values are extreme."""
    failed = [name for name in checks if not 0.01 < checks[name].p_value < 0.99]
    return ", ".join(failed) if failed else "none"


print("Checks that the normal model fails:", failures(normal_checks))

# %% [markdown]
# For Newcomb's readings the two failures tell one story. The replicates' minima are too high, so
# the model's tail is too short. Their IQRs are too large, so its core is too wide. No single normal
# curve can be both narrower and wider, and we need another shape.
#
# The mean and the standard deviation pass, and that is worth nothing. The model has a parameter for
# each, so it will match them whatever the data look like. **A useful statistic measures something
# that the model was not fitted to.**
#
# Nor is this p-value the probability that the model is true. The data are used twice, once to fit
# and once to check, so it leans towards one half and is slow to complain. Treat an extreme value as
# a pointer to *what* is wrong, and a middling one as no more than the absence of a complaint.
#
# **Quick check B.** You fit a Poisson model, with one unknown rate, to the number of emails that
# you got on each of 100 days. Which statistic of those counts could show that the model is wrong?
# Set `telling` to `"mean"`, `"total"`, `"variance"` or `"none"`.

# %%
# Your answer to quick check B
# BEGIN SOLUTION
telling = "variance"
# END SOLUTION

# %%
check("B", telling)

# %% [markdown] tags=["solution"]
# The rate is fitted to the mean, and the total is just 100 times that. A Poisson's variance must
# equal its mean, so the model has no freedom left to match the variance of your counts.

# %% [markdown]
# ## A robust model
#
# The check has told us what to believe instead: some readings are much noisier than others. A model
# that allows for that, and so is not thrown by a few wild values, is called **robust**.
#
# It is tempting just to delete the awkward readings. But which ones? Remove the worst, and the next
# looks extreme. And the interval that follows would pretend that this instrument never has a bad
# day.
#
# So we give each reading a precision of its own. (Recall that a precision is one over a variance.)
# Let it be $g/\sigma^2$, where the multiplier $g$ is near 1 on an ordinary day, and near 0 on a bad
# one. We draw $g$ from a gamma distribution whose shape and rate are both $\nu/2$. ($\nu$ is the
# Greek letter *nu*.) That has mean 1, and the smaller $\nu$ is, the more the days differ.

# %% [markdown]
# What distribution does one reading then have? Write $z = (y - \mu)/\sigma$ for its distance from
# the centre, in units of $\sigma$. Given $g$, the reading is normal, with a density proportional to
# $g^{1/2} e^{-g z^2/2}$. We never see $g$, so we average over it, and collect the powers:
#
# $$
# \begin{aligned}
# p(y) &\propto \int_0^\infty \underbrace{g^{1/2} e^{-g z^2/2}}_{\text{normal}}\;
# \underbrace{g^{\nu/2 - 1} e^{-g\nu/2}}_{\text{gamma}}\, dg \\
# &= \int_0^\infty g^{(\nu + 1)/2 - 1}\, e^{-g(\nu + z^2)/2}\, dg .
# \end{aligned}
# $$
#
# Inside the integral is the kernel of another gamma distribution, with shape $\alpha = (\nu + 1)/2$
# and rate $\beta = (\nu + z^2)/2$. As in Lab 2, its integral is $\Gamma(\alpha)/\beta^\alpha$. Only
# $\beta$ involves the reading, and we can write it as $\frac{\nu}{2}(1 + z^2/\nu)$. Dropping the
# factors that have no $z$ in them leaves
#
# $$
# p(y) \propto \beta^{-\alpha} \propto \Bigl(1 + \frac{z^2}{\nu}\Bigr)^{-(\nu + 1)/2}.
# $$
#
# This is **Student's $t$** distribution with $\nu$ **degrees of freedom**. Far from the centre it
# falls like a power of $z$, where the normal falls like $e^{-z^2/2}$. That is what **heavy tails**
# means: a wild reading is rare, but no longer all but impossible. A small $\nu$ gives the heaviest
# tails, and by $\nu = 30$ the curve is close to normal.

# %% [markdown]
# **Quick check C.** Take $\mu = 27$ and $\sigma = 4$. Under a normal model, the density at the
# centre is about 66 million times the density at a reading of 3. What is that ratio under Student's
# $t$ with $\nu = 4$? Call it `times_rarer`.

# %%
# Your answer to quick check C
# BEGIN SOLUTION
times_rarer = (1 + ((3 - 27) / 4) ** 2 / 4) ** ((4 + 1) / 2)
print(f"{times_rarer:.0f}")
# END SOLUTION

# %%
check("C", times_rarer)

# %% [markdown]
# ### Fitting it, and checking again
#
# We let the data choose $\nu$, with a prior that has mean 20 and leaves room for both heavy and
# nearly normal tails. Note that $\sigma$ is now the width of the central cluster, and no longer the
# standard deviation. (Between two dictionaries, `|` makes a new one with the entries of both. If
# they share a name, the second wins.)


# %%
def robust_readings(mu, sigma, nu):
    return bl.StudentT(df=nu, mu=mu, sigma=sigma)


robust_prior = prior | {"nu": bl.Gamma(shape=2, rate=0.1)}
robust = bl.grid(bl.Model(robust_prior, robust_readings), times)
robust

# %% [markdown]
# Set this table beside the normal model's. For Newcomb's readings $\nu$ is small, though its prior
# expected about 20, so the data insist on heavy tails. With the tails taking care of the
# stragglers, $\sigma$ can shrink to fit the cluster, and $\mu$ is known more precisely. Allowing
# for bad readings has made us *more* sure, since the good ones now count for what they are worth.
#
# A new model must face the same checks as the old one. Here is its line-up. The method `replicate`
# does what we did by hand above.

# %% alt="Rows of dots: the real readings above eight replicates from the Student-t model. Like the real row, the replicates now have a tight cluster with a few stragglers."
line_up(robust.replicate(8, seed))

# %% [markdown]
# Could you still pick out the real row? Here are the four p-values under each model.

# %%
robust_checks = run_checks(robust)
print("Checks that the robust model fails:", failures(robust_checks))
p_values = {
    "p, normal model": [normal_checks[name].p_value for name in statistics],
    "p, robust model": [robust_checks[name].p_value for name in statistics],
}
pd.DataFrame(p_values, index=list(statistics)).round(2)

# %% [markdown]
# For Newcomb's readings, the replicates now have a tight cluster and the occasional straggler, as
# the real row does.
#
# Lab 4's Bayes factor gives a second opinion. It answers a different question: it says which of two
# models is *better*, and would pick a winner even if both were dreadful. We show its natural log. A
# positive value favours the robust model, and 5 already means about 150 to 1.

# %%
factor = bl.bayes_factor(robust, normal, names=("robust", "normal"))
print(f"The log Bayes factor is {factor.log:.1f}, which favours the {factor.favours} model.")

# %% [markdown]
# **Question 3.** We gave the robust model heavy tails on both sides. Does it now overdo the upper
# one? From 2,000 replicates under `robust`, estimate the posterior predictive p-value of the
# *largest* reading, and call it `p_maximum`.

# %%
# Your answer to question 3
# BEGIN SOLUTION
joint = robust.sample(2000, seed)
t_errors = np.random.default_rng([seed, 4]).standard_t(joint["nu"][:, None], size=(2000, size))
heavy_replicates = joint["mu"][:, None] + joint["sigma"][:, None] * t_errors
p_maximum = np.mean(heavy_replicates.max(axis=1) > times.max())
print(f"{p_maximum:.2f}")
# END SOLUTION

# %%
check("3", p_maximum)

# %% [markdown] tags=["solution"]
# For Newcomb's readings it is on the high side: most replicates have a larger maximum than his. A
# $t$ distribution strays in both directions, and he strayed only downwards.

# %% [markdown]
# No model passes every check. Ask whether what it gets wrong matters to your question.
#
# ### Why an outlier loses its grip
#
# Think of each reading as pulling $\mu$ towards itself, with a force equal to the slope of its log
# likelihood. The whole likelihood peaks where the pulls balance.
#
# To find that slope, differentiate with respect to $z$, and then multiply by $dz/d\mu = -1/\sigma$.
# Apart from constants, one reading gives:
#
# | Model | Log likelihood | Slope in $z$ | Pull on $\mu$ |
# |---|---|---|---|
# | normal | $-\dfrac{z^2}{2}$ | $-z$ | $\dfrac{z}{\sigma}$ |
# | Student's $t$ | $-\dfrac{\nu + 1}{2}\log\Bigl(1 + \dfrac{z^2}{\nu}\Bigr)$ | $-z\,\dfrac{\nu + 1}{\nu + z^2}$ | $\dfrac{z}{\sigma}\cdot\dfrac{\nu + 1}{\nu + z^2}$ |
#
# The normal's pull is a spring: the further out the reading, the harder it tugs. The $t$'s pull
# peaks at $|z| = \sqrt\nu$ and then *fades away*. Beyond that, the model would sooner believe in a
# bad reading than move.
#
# The two pulls differ by the factor $(\nu + 1)/(\nu + z^2)$, and we have met it before. It is
# $\alpha/\beta$, the mean of the gamma distribution in our integral. That gamma was the prior of
# $g$ times the reading's likelihood, so it is the posterior of $g$. In other words, the model
# weights each reading by how far it trusts it. Nothing is deleted, and no one has to draw a line
# between good and bad.
#
# **Quick check D.** Take $\mu = 27$, $\sigma = 4$ and $\nu = 3$. What weight, $(\nu + 1)/(\nu + z^2)$,
# does the $t$ model give to the lowest reading in `times`? Call it `trust`.

# %%
# Your answer to quick check D
# BEGIN SOLUTION
lowest_z = (times.min() - 27) / 4
trust = (3 + 1) / (3 + lowest_z**2)
print(f"{trust:.4f}")
# END SOLUTION

# %%
check("D", trust)

# %% [markdown]
# To watch this happen, we take the lowest reading and put it somewhere else. The function below
# puts it wherever we say, solves both models, and draws their posteriors for $\mu$. For speed,
# $\nu$ is held at 3, and `widest` is a range that will hold every curve.

# %%
t3_model = bl.Model(prior, lambda mu, sigma: bl.StudentT(df=3, mu=mu, sigma=sigma))
others = np.sort(times)[1:]
widest = bl.grid(normal_model, np.append(others, -150))["mu"].interval(0.999)


# %% alt="Two posterior densities of mu when one reading is moved to minus 100. The normal model's is low, wide and dragged to the left. The Student-t model's stays tall and narrow."
@bl.freeze  # keeps a copy of the variables that it uses, so that you can reuse their names
def move_one_reading(reading):
    moved = np.append(others, reading)
    ax = plt.figure(figsize=(7, 3), layout="none").add_subplot()
    for name, model, dash in [("normal", normal_model, "--"), ("Student's t", t3_model, "-")]:
        mu = bl.grid(model, moved)["mu"]
        label = f"{name}: {mu.mean():.1f} ± {mu.sd():.1f}"
        colour = COLOURS["posterior"]
        bl.plots.density(mu, ax, label=label, span=widest, color=colour, linestyle=dash)
    ax.set(title=f"The posterior of μ with one reading at {reading}", xlabel="μ (ns above 24,800)")
    plt.show()


move_one_reading(-100)

# %% [markdown]
# The legend gives each posterior's mean and standard deviation. Drag the reading from 30 down to
# −150. The dashed curve slides after it and spreads out. Where does the solid one stop caring? (The
# slider needs a running notebook.)

# %% alt="Two posterior densities of mu with one reading at the chosen value. As that reading moves away from the rest, the normal model's curve follows it and spreads out, while the Student-t model's barely changes." tags=["explorer", "nbval-ignore-output"]
slider = IntSlider(-100, min=-150, max=30, step=5, continuous_update=False)
explorer = interact(move_one_reading, reading=slider)

# %% [markdown]
# ## Second sitting
#
# This is a good place for a break. If you come back to a fresh notebook, run all the cells above
# again first.
#
# ## How much does the prior matter?
#
# Our prior was a judgement, and a reasonable colleague might have made another. A **sensitivity
# analysis** refits the model under the priors that such colleagues might hold, and reports whether
# the conclusion survives. Here are four colleagues, each of whom changes one thing:
#
# - the first is far vaguer about $\mu$;
# - the second is fairly sure that $\mu$ is near zero;
# - the third expects a much noisier instrument (a **half-normal** distribution is the positive half
#   of a normal curve centred on zero);
# - the fourth expects heavy tails, with a prior mean of 4 for $\nu$.

# %%
alternatives = {
    "our prior": {},
    "μ ~ Normal(0, 5000)": {"mu": bl.Normal(mu=0, sigma=5000)},
    "μ ~ Normal(0, 10)": {"mu": bl.Normal(mu=0, sigma=10)},
    "σ ~ HalfNormal(100)": {"sigma": bl.HalfNormal(sigma=100)},
    "ν ~ Gamma(2, 0.5)": {"nu": bl.Gamma(shape=2, rate=0.5)},
}

# %% [markdown]
# How much they disagree will depend on how much data they have seen. So we fit each model twice: to
# the first five readings, and to all of them.

# %%
from_few, from_all = {}, {}
for name, change in alternatives.items():
    model = bl.Model(robust_prior | change, robust_readings)
    from_few[name] = bl.grid(model, times[:5])
    from_all[name] = bl.grid(model, times)

# %% [markdown]
# In the figure each dot is a posterior median of $\mu$, and each bar a 95% interval. Mind the two
# horizontal scales.


# %% alt="Intervals for mu under five priors. From 5 readings they are wide, and differ in both place and length. From all the readings they are narrow, and almost identical."
def mu_quantiles(posts):
    return {name: post["mu"].quantile([0.025, 0.5, 0.975]) for name, post in posts.items()}


fig, (left, right) = plt.subplots(1, 2, figsize=(8, 2.8), sharey=True)
bl.plots.intervals(mu_quantiles(from_few), left, xlabel="μ (ns above 24,800)")
bl.plots.intervals(mu_quantiles(from_all), right, xlabel="μ (ns above 24,800)")
left.set_title(f"From {min(5, size)} readings")
right.set_title(f"From {size} readings")
plt.show()

# %% [markdown]
# With a handful of readings the prior can be a large part of the answer, and an honest report would
# show several. With dozens, these priors hardly matter to $\mu$. A firm enough prior still can, as
# you will now find.
#
# **Question 4.** A rival is sure that the time is very close to 24,800 ns, and gives $\mu$ a normal
# prior with mean 0 and standard deviation 4. With the *normal* likelihood, and our log-normal prior
# for $\sigma$, what is the rival's posterior mean for $\mu$? Call it `rival_mean`. You may use the
# package.

# %%
# Your answer to question 4
# BEGIN SOLUTION
# By hand, on a mesh in μ (rows) and log σ (columns). The log-normal prior is normal in log σ.
mu_nodes = np.linspace(-30, 50, 1001)[:, None]
log_sigmas = np.linspace(-3, 8, 801)
log_prior = stats.norm.logpdf(mu_nodes, 0, 4) + stats.norm.logpdf(log_sigmas, np.log(10), 1)
squares = size * (times.var() + (times.mean() - mu_nodes) ** 2)  # the sum of (y - μ)²
log_likelihood = -size * log_sigmas - squares / (2 * np.exp(log_sigmas) ** 2)
log_posterior = log_prior + log_likelihood
weights = np.exp(log_posterior - log_posterior.max())
rival_mean = np.sum(mu_nodes * weights) / weights.sum()
print(f"{rival_mean:.2f}")
# END SOLUTION

# %%
check("4", rival_mean)

# %% [markdown] tags=["solution"]
# Compare this with the mean of `normal`. When the prior and the readings disagree, the model has
# two ways out: move $\mu$ to the readings, or raise $\sigma$ and call them noise. A few readings
# can be explained away like that, and many cannot. A posterior that lies far out in the tail of its
# own prior is one more failed check, and should be reported.

# %% [markdown]
# ### The evidence is more sensitive
#
# Here are the numbers behind the right-hand panel, with each colleague's log evidence beside them.


# %%
def mu_table(posts):
    """The quantiles of μ, with a row for each posterior."""
    return pd.DataFrame(mu_quantiles(posts), index=["2.5%", "median", "97.5%"]).T


table = mu_table(from_all)
table["log evidence"] = [post.log_evidence for post in from_all.values()]
table.round(1)

# %% [markdown]
# Compare the first two rows. Making the prior for $\mu$ a hundred times wider leaves the interval
# almost alone, but it costs roughly $\log 100 = 4.6$ in log evidence. The wider prior is a hundred
# times *lower* where the likelihood is high. That factor cancels when we normalise the posterior,
# but it stays in the evidence, and more data will never win it back.
#
# **Estimates outgrow the prior; evidences do not.** Our Bayes factor escapes this particular charge
# only because both models share one prior for $\mu$, and pay alike. Test the sensitivity of the
# number that you will report.
#
# **Quick check E.** The first colleague widens the prior for $\mu$ again, from a standard deviation
# of 5,000 to one of 200,000. Without refitting, predict the change in log evidence, new minus old.
# Call it `evidence_change`.

# %%
# Your answer to quick check E
# BEGIN SOLUTION
evidence_change = -np.log(200_000 / 5000)
# END SOLUTION

# %%
check("E", evidence_change)

# %% [markdown]
# ### The likelihood is an assumption too
#
# People argue about priors and wave the likelihood through. To see which matters more here, we go
# back to the normal likelihood and give it a very different prior. The textbook's choice is flat in
# $\mu$ and flat in $\log\sigma$. It is improper, which means that its area is infinite, but its
# posterior is still a true distribution.
#
# That posterior's 95% interval for $\mu$ is known to equal the classical confidence interval, which
# gives us a check. The classical one comes from a Student's $t$ with $n - 1$ degrees of freedom,
# centred on the sample mean. Its scale is the standard error $s/\sqrt n$, where $s$ is the sample
# standard deviation.

# %%
textbook_prior = {"mu": bl.Flat(), "sigma": bl.LogFlat()}
textbook = bl.grid(bl.Model(textbook_prior, normal_readings), times)

standard_error = times.std(ddof=1) / np.sqrt(size)
classical = stats.t(df=size - 1, loc=times.mean(), scale=standard_error).interval(0.95)
np.testing.assert_allclose(textbook["mu"].interval(), classical, atol=0.01 * standard_error)

# %% [markdown]
# Now we can compare the two kinds of assumption. From the first row to the second only the prior
# changes, and from the second to the third the likelihood does.

# %%
fits = {
    "normal, textbook prior": textbook,
    "normal, our prior": normal,
    "robust, our prior": robust,
}
mu_table(fits).round(2)

# %% [markdown]
# For Newcomb's readings, changing the prior does next to nothing, while changing the likelihood
# halves the width of the interval.
#
# ### What no check can see
#
# We have an advantage over Newcomb: we know the speed of light. On his scale the true time is now
# taken to be 33.02. (Simulated readings are centred on 33 too, and have no hidden flaw, though any
# 95% interval misses now and then.)

# %%
for name, post in fits.items():
    low, high = post["mu"].interval()
    print(f"{name}: the 95% interval {'contains' if low < 33.02 < high else 'misses'} 33.02")

# %% [markdown]
# On the real readings every model misses, and the one that fits best misses with the most
# confidence. Something shifted all the readings alike. Could one of our checks have warned us?
#
# **Quick check F.** Imagine that a faulty clock had added a further 5 ns to every reading. You fit
# the normal model to those readings, with the textbook prior, and check the minimum again. Is its
# p-value now `"higher"`, `"lower"` or `"unchanged"`? Call your answer `after_shift`.

# %%
# Your answer to quick check F
# BEGIN SOLUTION
after_shift = "unchanged"
# END SOLUTION

# %%
check("F", after_shift)

# %% [markdown] tags=["solution"]
# The posterior of $\mu$ moves up by 5, so every replicate does too, and the real minimum keeps its
# place among them.

# %% [markdown]
# An error that all the readings share looks exactly like a different $\mu$. More readings would
# only have narrowed the interval around the wrong value. Checks test a model against the data. Only
# another experiment can test the data.
#
# ## Is the computation right?
#
# One suspect remains: the program. If there is no exact answer to compare it with, we can still
# test it, by **simulation-based calibration**. Repeat these steps many times:
#
# 1. Draw a true value $\theta^*$ from the prior, and simulate data $y$ from it.
# 2. Give $y$ to the solver, and get a posterior.
# 3. Note the **rank** of the truth: the posterior probability below it,
#    $u = \Pr(\theta < \theta^* \mid y)$.
#
# Why should that tell us anything? Step 1 draws the truth first and the data second. By Bayes'
# theorem, the pair has the same distribution as if we had drawn them in the other order:
#
# $$
# p(\theta^*)\,p(y \mid \theta^*) = p(y)\,p(\theta^* \mid y).
# $$
#
# The right side says that *given the data, the truth is a draw from the posterior*. It therefore
# falls below the posterior's 10% point 10% of the time, and likewise for any other percentage. **If
# the solver is right, the ranks are uniform between 0 and 1.**
#
# This is not a promise about every fixed $\theta$, of the kind that Lab 7 tested. It is an average
# over truths *drawn from the prior*, and for that reason it is exact, with any proper prior and any
# amount of data.
#
# **Quick check G.** In one run the truth is 7, and the solver returns a normal posterior with mean
# 12 and standard deviation 4. What is the rank of the truth? Call it `one_rank`.

# %%
# Your answer to quick check G
# BEGIN SOLUTION
one_rank = stats.norm.cdf((7 - 12) / 4)
print(f"{one_rank:.3f}")
# END SOLUTION

# %%
check("G", one_rank)

# %% [markdown]
# ### Catching three bugs
#
# We try it on five readings with a known $\sigma$ of 10, and our $\text{Normal}(0, 50)$ prior for
# $\mu$. Recall the normal update from [Lab 2](lab_02_conjugate_priors.ipynb): precisions add, and
# the posterior mean is weighted by them. Here the posterior's precision is $1/50^2 + 5/10^2$. The
# prior's mean is 0, so the posterior's is $\sum y_i/10^2$ divided by that precision.


# %%
def right_solver(readings):
    """The posterior mean and sd of μ, for each row of readings."""
    count = readings.shape[1]
    precision = 1 / 50**2 + count / 10**2
    mean = readings.sum(axis=1) / 10**2 / precision
    return mean, 1 / np.sqrt(precision)


# %% [markdown]
# Beside the right solver stand three with the kind of bug that really happens. None of them
# crashes, and each returns a posterior that looks perfectly respectable. Before you go on, decide
# for each whether that posterior is too narrow, too wide or in the wrong place.


# %%
def counts_twice(readings):
    return right_solver(np.hstack([readings, readings]))


def gives_variance(readings):
    mean, sd = right_solver(readings)
    return mean, sd**2


def drops_lowest(readings):
    in_order = np.sort(readings, axis=1)
    return right_solver(in_order[:, 1:])


solvers = {
    "Right": right_solver,
    "Counts the data twice": counts_twice,
    "Gives variance for sd": gives_variance,
    "Drops the lowest reading": drops_lowest,
}

# %% [markdown]
# Now the three steps, for 2,000 experiments at once. Each posterior is normal, so the rank is its
# cumulative distribution function, `cdf`, at the truth. The last two lines confirm the first rank
# against the package.

# %%
rng = np.random.default_rng([seed, 3])
truths = rng.normal(0, 50, size=2000)
experiments = rng.normal(truths[:, None], 10, size=(2000, 5))

ranks = {}
for name, solver in solvers.items():
    means, sd = solver(experiments)
    ranks[name] = stats.norm.cdf(truths, loc=means, scale=sd)

first = bl.exact(bl.NormalNormal(mu=0, sd=50, sigma=10), experiments[0])["mu"]
np.testing.assert_allclose(ranks["Right"][0], first.probability(below=truths[0]))

# %% [markdown]
# We sort each solver's ranks into ten bins, so a right solver should put about 200 in each. A rank
# between 0.1 and 0.9 means that the 80% equal-tail interval caught the truth, and we print how
# often that happened too.

# %% alt="Four histograms of the rank of the truth, over a grey band for chance variation. The right solver's is flat. Counting the data twice gives a valley, giving the variance for the sd a hump, and dropping the lowest reading a slope."
fewest, most = stats.binom(2000, 0.1).interval(0.99)
fig, panels = plt.subplots(1, 4, figsize=(9.5, 2.8), sharey=True)
for ax, name in zip(panels, ranks, strict=True):
    colour = COLOURS["posterior"] if name == "Right" else COLOURS["wrong"]
    ax.hist(ranks[name], bins=10, range=(0, 1), color=colour)
    ax.axhspan(fewest, most, color=COLOURS["data"], alpha=0.25, linewidth=0)
    ax.set(title=name, xlabel="rank of the truth")
    caught = (ranks[name] > 0.1) & (ranks[name] < 0.9)
    print(f"{name}: {caught.mean():.0%} of its 80% intervals hold the truth.")
panels[0].set_ylabel("experiments")
plt.show()

# %% [markdown]
# A right solver's bars are **flat**: each has a 99% chance of ending in the grey band. The other
# shapes name their faults:
#
# | Shape | The truth is too often | So the posterior is |
# |---|---|---|
# | a **valley** | in the tails | too narrow |
# | a **hump** | in the middle | too wide |
# | a **slope** | on one side | biased towards the other side |
#
# Counting the data twice makes a solver too sure of itself, so the truth keeps surprising it. The
# variance here is larger than the standard deviation, so that bug makes it too cautious. Dropping
# the lowest reading pushes the posterior upwards, and leaves the truth in its lower tail. That last
# solver's intervals cover nearly as often as they should, which is why the whole histogram is worth
# drawing.

# %% [markdown]
# **Question 5.** A lazy solver ignores the data and returns the prior. What shape is its histogram
# of ranks? Set `shape` to `"flat"`, `"valley"`, `"hump"` or `"slope"`. Think first, then try it.

# %%
# Your answer to question 5
# BEGIN SOLUTION
shape = "flat"
lazy_ranks = stats.norm.cdf(truths, loc=0, scale=50)
print("Ranks in each bin:", np.histogram(lazy_ranks, bins=10, range=(0, 1))[0])
# END SOLUTION

# %%
check("5", shape)

# %% [markdown] tags=["solution"]
# The truths were drawn from the prior, so their ranks within it are uniform, and a useless solver
# passes. Flat ranks are necessary, but not sufficient. Check too that the posterior narrows as the
# data grow.

# %% [markdown]
# ### Testing the mesh
#
# `bl.calibrate` runs this loop for any model and solver. It then makes a classical test of the
# ranks, whose p-value is tiny if they are too uneven to have come from a uniform distribution. Let
# us turn it on the mesh that we have been trusting, with the $t$ model, which has no formula. A
# test that cannot fail proves little, so we also give it a mesh that is fed every reading three
# times.


# %%
def broken_mesh(model, readings):
    return bl.grid(model, np.tile(readings, 3))


honest = bl.calibrate(t3_model, bl.grid, n=10, runs=100, seed=seed)
broken = bl.calibrate(t3_model, broken_mesh, n=10, runs=100, seed=seed)
assert honest.p_value > 1e-7
for name, result in [("The mesh", honest), ("The broken mesh", broken)]:
    verdict = "fails" if result.p_value < 0.001 else "passes"
    print(f"{name} {verdict} the test for uniform ranks, at the 0.1% level.")

# %% [markdown]
# Calibration uses only data that the model itself made, so it says nothing on whether the model
# suits Newcomb. It tests the arithmetic, as the predictive checks test the assumptions. You need
# both.

# %%
record(
    textbook_low=textbook["mu"].interval()[0],
    textbook_high=textbook["mu"].interval()[1],
    normal_minimum_p=normal_checks["minimum"].p_value,
    robust_minimum_p=robust_checks["minimum"].p_value,
    robust_mean=robust["mu"].mean(),
    robust_sd=robust["mu"].sd(),
    log_bayes_factor=factor.log,
)

# %% tags=["solution"]
check.assert_all_right()

# %% [markdown]
# ## Recap
#
# | To test | Simulate from | And compare with |
# |---|---|---|
# | the prior | the prior predictive | what you know of the world |
# | the fitted model | the posterior predictive | the data, on features that were not fitted |
# | the solver | the prior predictive, then solve | uniform ranks |
#
# - A failed check says how to improve the model. For outliers, try heavier tails before you try
#   deletion.
# - Refit under other reasonable priors *and likelihoods*, and report what changes.
# - No check on the data can find an error that all the data share.
#
# **Next:** check a model for counts in the exercise on
# [horse kicks](exercise_06_horse_kicks.ipynb). Then [Lab 9](lab_09_regression.ipynb) lets one
# quantity depend on another.

# %%
check.progress()
