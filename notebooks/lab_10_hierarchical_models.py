# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Lab 10: Hierarchical models
#
# **Eight schools ran the same experiment and got different results. What should each learn from the
# others?**
#
# Data often come in groups: pupils in schools, patients in hospitals, players in teams. We could
# treat the groups as unrelated, or as identical. A hierarchical model treats them as *similar*, and
# lets the data say how similar.
#
# By the end you will be able to:
#
# - explain no pooling, complete pooling and partial pooling;
# - derive how far each group's estimate shrinks towards the rest;
# - solve a model with ten parameters, using algebra and a mesh with one axis;
# - recognise the funnel that traps samplers, and remove it;
# - read the same model in PyMC.
#
# **Before you start:** the normal update from [Lab 2](lab_02_conjugate_priors.ipynb), the evidence
# from [Lab 4](lab_04_bayes_factors.ipynb), and Metropolis and its diagnostics from
# [Lab 6](lab_06_mcmc.ipynb).
#
# **Time:** about 120 minutes, in two sittings of about 75 and 45.

# %% tags=["parameters"]
seed = 1  # fixes every random draw
n = None  # None uses the eight real schools; a number simulates that many (and shows up to eight)

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from arviz_stats.base import array_stats
from ipywidgets import SelectionSlider, interact
from scipy import stats
from scipy.special import logsumexp, softmax

import bayeslab as bl
from bayeslab.course import Checker, dataset, record, whole_number
from bayeslab.plots import COLOURS

bl.plots.use_theme()
seed = whole_number("seed", seed)

# %% tags=["data"]
schools = dataset("lab_10_hierarchical_models", seed=seed, n=n)

# %%
check = Checker("lab_10_hierarchical_models", schools)

# %% [markdown]
# ## Eight experiments
#
# Does coaching raise scores in the SAT, an American college entrance test? Eight schools each ran
# an experiment on their own coaching programme (Rubin, 1981, *Journal of Educational Statistics*
# 6). School $j$ reports an estimated effect $y_j$, in points, with a standard error $\sigma_j$ that
# we take as known. Its *true* effect, $\theta_j$, is what we want:
#
# $$
# y_j \sim \text{Normal}(\theta_j, \sigma_j).
# $$
#
# Recall that a standard error is the standard deviation of an estimate: how far it would typically
# stray from the truth if the experiment were run again. Small experiments have large ones.
#
# (If you set `n`, the schools are simulated. All of them inform the model, but tables and figures
# show at most eight, and remarks about the *real* schools may not hold for yours.)

# %%
effect, error = schools["effect"], schools["error"]
names = list("ABCDEFGH")[: len(effect)]
y, sigma = effect[:8], error[:8]  # the schools that we show
pd.DataFrame({"effect": y, "standard error": sigma}, index=names).T

# %% [markdown]
# There are two simple ways to read this table. To *pool* groups is to combine their data.
#
# With **no pooling**, each school stands alone under a flat prior, and $\theta_j$ is
# $y_j \pm \sigma_j$. But the errors are as large as the differences. The best of eight noisy
# results was probably lucky as well as good, yet this view says that its true effect is as likely
# as not to be higher still.
#
# With **complete pooling**, all the schools share one effect. We estimate it by averaging the
# results, weighting each by its precision, which is one over its variance. But then a school's own
# result tells us no more about it than about any other, and we are *certain* that eight different
# programmes work equally well.
#
# **Quick check A.** Find that weighted average from `effect` and `error`, and call it
# `shared_effect`. (Here and below, if you cannot see how to start, `check.hint("A")` gives a hint.)

# %%
# Your answer to quick check A
# BEGIN SOLUTION
precisions = 1 / error**2
shared_effect = np.sum(precisions * effect) / np.sum(precisions)
print(f"{shared_effect:.2f}")
# END SOLUTION

# %%
check("A", shared_effect)

# %% [markdown]
# ## A prior that is learned
#
# Between the two lies **partial pooling**. Before seeing the results we had no reason to rank the
# schools. They were **exchangeable**, which means that shuffling their labels would not change our
# prior. That does not say that they are equal, only that we cannot tell in advance which is which.
#
# So we treat their true effects as draws from one population. Its mean $\mu$ and standard deviation
# $\tau$ are unknown, and have priors of their own. (Here $\tau$ is a standard deviation, and not
# the precision of earlier labs.)
#
# $$
# \begin{aligned}
# \mu &\sim \text{Normal}(0, 5) && \text{the population} \\
# \tau &\sim \text{HalfCauchy}(5) \\
# \theta_j &\sim \text{Normal}(\mu, \tau) && \text{the schools} \\
# y_j &\sim \text{Normal}(\theta_j, \sigma_j) && \text{the experiments}
# \end{aligned}
# $$
#
# Read it from the top, as a recipe for making data. Nature picks how well coaching works on
# average, and how much programmes vary. Each school draws its true effect from that population, and
# each experiment adds its noise. Inference runs the other way. Every result says a little about
# $\mu$ and $\tau$, and they in turn are the prior for every other school. That is how news about
# one school reaches the rest.
#
# These levels make the model **hierarchical**, and $\mu$ and $\tau$ are called **hyperparameters**:
# parameters of the prior of other parameters. Both simple views are special cases: $\tau = 0$ is
# complete pooling, and $\tau \to \infty$ is no pooling.
#
# The prior for $\mu$ expects an effect of a few points either way. The **half-Cauchy** prior for
# $\tau$ has a density proportional to $1/\bigl(1 + (\tau/5)^2\bigr)$, for $\tau > 0$. It puts half
# its mass below 5, and has a long tail in case the schools differ greatly.
#
# **Quick check B.** Suppose that $\mu = 4$ and $\tau = 5$. A great many schools are drawn from this
# population, and each runs an experiment with a standard error of 12. What is the standard
# deviation of the results that they *report*? Call it `sd_of_results`.

# %%
# Your answer to quick check B
# BEGIN SOLUTION
sd_of_results = np.sqrt(5**2 + 12**2)
# END SOLUTION

# %%
check("B", sd_of_results)

# %% [markdown]
# With eight schools there are ten unknowns, far too many for a mesh. But if we knew $\tau$,
# everything else would be normal, and algebra would do. So we solve the model from the bottom up,
# in three steps, and leave only $\tau$ to the mesh.
#
# ### Step 1: each school, given the population
#
# If we knew $\mu$ and $\tau$, each school would have a normal prior and one normal observation.
# Recall the normal update from [Lab 2](lab_02_conjugate_priors.ipynb): precisions add, and the
# posterior mean is weighted by them. So $\theta_j$ is normal, with
#
# $$
# \begin{aligned}
# \text{mean} &= \frac{\mu/\tau^2 + y_j/\sigma_j^2}{1/\tau^2 + 1/\sigma_j^2}, \\
# \text{variance} &= \frac{1}{1/\tau^2 + 1/\sigma_j^2}.
# \end{aligned}
# $$
#
# Multiply the top and bottom of each by $\sigma_j^2\tau^2$. Both bottoms become
# $\sigma_j^2 + \tau^2$, and we can write
#
# $$
# \begin{aligned}
# \text{mean} &= B_j\,\mu + (1 - B_j)\,y_j, \\
# \text{variance} &= B_j\,\tau^2, \\
# \text{where}\quad B_j &= \frac{\sigma_j^2}{\sigma_j^2 + \tau^2}.
# \end{aligned}
# $$
#
# The estimate moves from the school's own result towards the population's mean. This is
# **shrinkage**, and the **shrinkage factor** $B_j$ is the share of the way that it goes. It is the
# prior's weight, which was $1 - w$ in Lab 2.
#
# The noisier the experiment, the further the estimate moves. Suppose that $\mu = 4$ and
# $\tau = 10$, and that a school reports 28 with a standard error of 15. Then $B = 225/325 = 0.69$,
# and its estimate falls to $0.69 \times 4 + 0.31 \times 28 \approx 11.4$. With a standard error of
# 5, $B$ would be only 0.2, and the estimate 23.2.
#
# Here is the rule for all the schools at once, checked for the first against Lab 2's conjugate
# model.


# %%
def shrink(mu, tau, results):
    """The mean and sd of each shown school's true effect, given the population."""
    factor = sigma**2 / (sigma**2 + tau**2)
    return factor * mu + (1 - factor) * results, np.sqrt(factor) * tau


means, sds = shrink(4, 10, y)
school_a = bl.exact(bl.NormalNormal(mu=4, sd=10, sigma=sigma[0]), [y[0]])["mu"]
np.testing.assert_allclose([means[0], sds[0]], [school_a.mean(), school_a.sd()])

# %% [markdown]
# **Question 1.** Suppose that we knew $\mu = 4$ and $\tau = 3$. Another school reports an effect of
# 20, with a standard error of 6. Find the posterior mean and standard deviation of its true effect,
# as `shrunk_mean` and `shrunk_sd`.

# %%
# Your answer to question 1
# BEGIN SOLUTION
shrinkage = 6**2 / (6**2 + 3**2)
shrunk_mean = shrinkage * 4 + (1 - shrinkage) * 20
shrunk_sd = np.sqrt(shrinkage * 3**2)
# END SOLUTION

# %%
check("1", (shrunk_mean, shrunk_sd))

# %% [markdown]
# ### Step 2: the population's mean, given its spread
#
# A result is $\mu$, plus the school's departure from it, plus the experiment's error. Those two are
# independent normals, so their variances add, and the $\theta_j$ drop out:
#
# $$
# y_j \mid \mu, \tau \sim \text{Normal}\bigl(\mu, \sqrt{v_j}\bigr), \qquad v_j = \sigma_j^2 + \tau^2 .
# $$
#
# For a fixed $\tau$ this is the normal update once more. Each result is a noisy measurement of
# $\mu$, with precision $1/v_j$. Add those to the prior's precision, $1/5^2$, and weight the results
# by them. The prior's mean is zero, so it adds nothing to the weighted sum. The posterior of $\mu$
# is normal, with variance and mean
#
# $$
# V = \frac{1}{1/5^2 + \sum_j 1/v_j}, \qquad m = V \sum_j \frac{y_j}{v_j} .
# $$
#
# Notice that no result's precision can exceed $1/\tau^2$. Even a perfect experiment measures only
# its own school, which is one draw from the population.
#
# **Quick check C.** Suppose that $\tau = 3$, and that there are just two schools. One reports 12
# with a standard error of 4, and the other reports 3 with a standard error of 8. Under our prior,
# what is the posterior mean of $\mu$? Call it `two_school_mean`.

# %%
# Your answer to quick check C
# BEGIN SOLUTION
first_v, second_v = 4**2 + 3**2, 8**2 + 3**2
two_school_mean = (12 / first_v + 3 / second_v) / (1 / 5**2 + 1 / first_v + 1 / second_v)
print(f"{two_school_mean:.2f}")
# END SOLUTION

# %%
check("C", two_school_mean)

# %% [markdown]
# We shall also want to know how well this $\tau$ predicted the data. That is $p(y \mid \tau)$, the
# evidence in the problem that we have just solved, and there is a way to get it with no integral.
# Bayes' theorem says that posterior = prior × likelihood / evidence. We know the other three, so
# swap the posterior and the evidence:
#
# $$
# p(y \mid \tau) = \frac{p(\mu)\; p(y \mid \mu, \tau)}{p(\mu \mid y, \tau)} .
# $$
#
# The left side has no $\mu$ in it, so the right must come out the same at every $\mu$. We choose
# $\mu = 0$. All three factors are normal densities, and on the log scale we add two and subtract
# the third.
#
# In the code, `axis=-1` adds along the last axis, which is the schools. So the function also works
# on a table of cases, with a row for each.


# %%
def given_tau(tau, results=effect, errors=error):
    """The posterior mean and sd of μ, and log p(y | τ), for a number τ or a column of them."""
    variances = errors**2 + tau**2
    mu_variance = 1 / (1 / 5**2 + np.sum(1 / variances, axis=-1))
    mu_mean = mu_variance * np.sum(results / variances, axis=-1)
    mu_sd = np.sqrt(mu_variance)

    log_prior = stats.norm.logpdf(0, loc=0, scale=5)
    log_likelihood = stats.norm.logpdf(results, loc=0, scale=np.sqrt(variances)).sum(axis=-1)
    log_posterior = stats.norm.logpdf(0, loc=mu_mean, scale=mu_sd)
    return mu_mean, mu_sd, log_prior + log_likelihood - log_posterior


# %% [markdown]
# Before the last step, see what $\tau$ does. The figure joins each school's own result, at the top,
# to its posterior mean for one value of $\tau$, at the bottom. A school's mean is a straight-line
# function of $\mu$, so to average over $\mu$ we need only put $m$ in its place.


# %% alt="A line for each of eight schools joins its own estimate, above, to its shrunk estimate, below, for tau = 10. Every line leans towards a dotted line at mu, so the shrunk estimates lie much closer together."
@bl.freeze  # keeps a copy of the variables that it uses, so that you can reuse their names
def show_shrinkage(tau):
    mu, _, _ = given_tau(tau)
    means, _ = shrink(mu, tau, y)
    ax = plt.figure(figsize=(7, 3), layout="none").add_subplot()
    for name, own, shrunk in zip(names, y, means, strict=True):
        ax.plot([own, shrunk], [1, 0], "o-", color=COLOURS["posterior"], linewidth=1.2)
        ax.text(own, 1.07, name, ha="center")
    ax.axvline(mu, color=COLOURS["data"], linestyle=":", linewidth=1.2)
    ax.set_yticks([0, 1], ["shrunk", "own"])
    moved = np.mean(sigma**2 / (sigma**2 + tau**2))
    title = f"With τ = {tau}, schools move {moved:.0%} of the way to μ (dotted), on average"
    ax.set(title=title, xlabel="effect (points)", ylim=(-0.1, 1.25))
    plt.show()


show_shrinkage(10)

# %% [markdown]
# Every line leans towards the dotted one, and the further out a school starts, the more points it
# stands to lose or gain. Slide from complete pooling at $\tau = 0$ to almost none at 100. Lines
# that cross mean that two schools have changed places. Look up their standard errors to see why.
# (The slider needs a running notebook.)

# %% alt="A line for each of eight schools joins its own estimate, above, to its shrunk estimate, below, for the chosen tau. At tau = 0 all meet at the dotted line for mu; the larger tau is, the more nearly upright they stand." tags=["explorer", "nbval-ignore-output"]
slider = SelectionSlider(options=[0, 1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 100], value=10)
explorer = interact(show_shrinkage, tau=slider)

# %% [markdown]
# ### Step 3: the spread
#
# We need not choose a position for that slider. The posterior of $\tau$ is proportional to
# $p(\tau)\,p(y \mid \tau)$, and one parameter is easy work for a mesh. We space its nodes evenly in
# $\log\tau$, to cover both tiny and huge values, from about 0.0001 to 8,000. A step in $\log\tau$
# multiplies $\tau$ by $e^{\text{step}} \approx 1 + \text{step}$, so each node stands for a stretch
# of width $\tau \times \text{step}$.
#
# From here it is Lab 1's recipe. A node's mass is prior times likelihood times width. The masses
# add up to the evidence, and dividing by that total gives `weights`, the posterior probability of
# each node. (`logsumexp` does the adding without leaving the log scale.)

# %%
log_taus, step = np.linspace(-9, 9, 901, retstep=True)
taus = np.exp(log_taus)
mu_means, mu_sds, log_fits = given_tau(taus[:, None])

log_masses = stats.halfcauchy.logpdf(taus, scale=5) + log_fits + np.log(taus * step)
log_evidence = logsumexp(log_masses)
weights = np.exp(log_masses - log_evidence)

# %% [markdown]
# **Quick check D.** Use `taus` and `weights` to find the posterior probability that $\tau$ is more
# than 8 points. Call it `chance_of_wide`.

# %%
# Your answer to quick check D
# BEGIN SOLUTION
chance_of_wide = weights[taus > 8].sum()
print(f"{chance_of_wide:.3f}")
# END SOLUTION

# %%
check("D", chance_of_wide)

# %% [markdown]
# The package can check all this. Step 2 left a model with only two parameters, which its mesh
# solves without any of our algebra for $\mu$. The two routes should agree on the evidence, and on
# the means of both hyperparameters. On our side, `weights @ values` multiplies each node's value by
# its probability and adds up, which gives a posterior mean.

# %%
hyperprior = {"mu": bl.Normal(mu=0, sigma=5), "tau": bl.HalfCauchy(scale=5)}


def population_model(errors):
    return bl.Model(hyperprior, lambda mu, tau: bl.Normal(mu=mu, sigma=np.sqrt(errors**2 + tau**2)))


population = bl.grid(population_model(error), effect)
np.testing.assert_allclose(log_evidence, population.log_evidence, atol=1e-3)
np.testing.assert_allclose(weights @ mu_means, population["mu"].mean(), atol=2e-3)
np.testing.assert_allclose(weights @ taus, population["tau"].mean(), atol=5e-3)
population

# %% [markdown]
# The first row is the average effect of coaching across the whole population of schools. The second
# is how far a typical school's true effect lies from that average. Its mean and median differ,
# which warns of a lopsided posterior, so we had better draw it. Beside it goes each school's
# estimate at every position of the slider.

# %% alt="Left, prior and posterior densities of tau: both are highest at zero, and the posterior falls away faster. Right, each school's mean effect against tau: eight lines that start from one point and fan out."
paths, _ = shrink(mu_means[:, None], taus[:, None], y)  # a row for each τ, a column for each school
near = taus < 30
curves = {"prior": hyperprior["tau"], "posterior": population["tau"]}

fig, (left, right) = plt.subplots(1, 2, figsize=(8.5, 3.3))
bl.plots.densities(curves, left, xlabel="τ (points)", span=(0, 30))
left.set_title("How much do schools differ?")
right.plot(taus[near], paths[near], color=COLOURS["posterior"], linewidth=1.2)
right.set(xlabel="τ (points)", ylabel="mean effect, given τ", title="One line for each school")
plt.show()

for name, distribution in curves.items():
    print(f"Under the {name}, Pr(τ < 10) is {distribution.probability(below=10):.2f}.")

# %% [markdown]
# Read the two panels together. The right shows the schools fanning out as $\tau$ grows, and the
# left says how much weight each $\tau$ gets. The real schools differ no more than their errors
# would explain, so the data count against a large $\tau$. But eight noisy results can hardly tell 0
# from 5, and there the posterior has much the same shape as the prior. With few groups, the prior
# for $\tau$ always deserves the sensitivity analysis of Lab 8.
#
# The tempting route is to find the best $\tau$ and carry on as if it were known. For the real
# schools that is $\tau = 0$, which would declare them identical. Averaging over $\tau$ keeps the
# doubt.
#
# ## What we learn about each school
#
# To draw from the whole posterior, go back down the three steps: a $\tau$ from the mesh, a $\mu$
# given that, and the schools given both. That works because any joint distribution can be split
# into such a chain:
#
# $$
# p(\tau, \mu, \theta \mid y) = p(\tau \mid y)\; p(\mu \mid \tau, y)\; p(\theta \mid \mu, \tau, y).
# $$
#
# The three factors are steps 3, 2 and 1. Unlike a Markov chain's, these draws are independent, so
# they need no warm-up and no diagnostics.


# %%
def draw_posterior(size, rng):
    """Joint draws of μ, τ and the schools' effects, which have a column for each school."""
    nodes = rng.choice(len(taus), size, p=weights)  # positions on the mesh
    tau = taus[nodes]
    mu = rng.normal(mu_means[nodes], mu_sds[nodes])
    means, sds = shrink(mu[:, None], tau[:, None], y)
    return mu, tau, rng.normal(means, sds)


# %% [markdown]
# We take 20,000. Each school's posterior mean can also be had without simulation, by averaging its
# line in the last figure with `weights`. The draws must agree with that.

# %%
mus, spreads, thetas = draw_posterior(20_000, np.random.default_rng([seed, 1]))
theta_means = weights @ paths
standard_errors = thetas.std(axis=0) / np.sqrt(20_000)
assert np.all(np.abs(thetas.mean(axis=0) - theta_means) < 5 * standard_errors)

# %% [markdown]
# **Question 2.** A new school, from the same population, is about to start coaching. Under our
# posterior, what is the probability that its *true* effect is negative? Use 20,000 draws from
# `draw_posterior`, and call the answer `chance_of_harm`. (Without pooling, we could say nothing at
# all about this school.)

# %%
# Your answer to question 2
# BEGIN SOLUTION
school_rng = np.random.default_rng([seed, 5])
mu_draws, tau_draws, _old_schools = draw_posterior(20_000, school_rng)
new_effects = school_rng.normal(mu_draws, tau_draws)
chance_of_harm = np.mean(new_effects < 0)
print(f"{chance_of_harm:.2f}")
# END SOLUTION

# %%
check("2", chance_of_harm)

# %% [markdown] tags=["solution"]
# A new school has no result of its own, so it is one more draw from the population. Two doubts
# enter: where the population's mean lies, and how far this school falls from it. The tempting
# route, $\Pr(\mu < 0)$, keeps only the first.

# %% [markdown]
# ### The three views, side by side
#
# Under no pooling and complete pooling the posteriors are normal, so a 95% interval reaches 1.96
# standard deviations either side of the mean. Under partial pooling we read it from the draws.
# Complete pooling now has our prior for $\mu$, which draws it nearer to zero than your average in
# quick check A.

# %%
pooled_mean, pooled_sd, _ = given_tau(0)
unpooled, partly_pooled, pooled = {}, {}, {}
for j, name in enumerate(names):
    low, high = np.quantile(thetas[:, j], [0.025, 0.975])
    unpooled[name] = y[j] - 1.96 * sigma[j], y[j], y[j] + 1.96 * sigma[j]
    partly_pooled[name] = low, theta_means[j], high
    pooled[name] = pooled_mean - 1.96 * pooled_sd, pooled_mean, pooled_mean + 1.96 * pooled_sd

# %% [markdown]
# Each dot is a posterior mean and each bar a 95% interval, on one scale throughout.

# %% alt="Intervals for the true effects of eight schools, in three panels. With no pooling they are wide and scattered, with partial pooling shorter and nearly in line, and with complete pooling shortest and identical."
views = {"No pooling": unpooled, "Partial pooling": partly_pooled, "Complete pooling": pooled}
fig, panels = plt.subplots(1, 3, figsize=(9, 3.2), sharex=True, sharey=True)
for ax, title in zip(panels, views, strict=True):
    bl.plots.intervals(views[title], ax, xlabel="true effect (points)")
    ax.set_title(title)
plt.show()

# %% [markdown]
# Partial pooling draws the schools together. It also narrows their intervals, since each has
# *borrowed strength* from the others. Yet they stay wider than under complete pooling, which gets
# its precision by assuming away any difference.
#
# Joint draws can answer a question that separate intervals cannot: which of these schools is the
# best? In each draw one of them has the largest true effect, and we count how often each one wins.

# %%
winners = thetas.argmax(axis=1)  # the column of the best school in each draw
table = {
    "own result": y,
    "own error": sigma,
    "posterior mean": theta_means.round(1),
    "posterior sd": thetas.std(axis=0).round(1),
    "Pr(best)": [np.mean(winners == j) for j in range(len(y))],
}
pd.DataFrame(table, index=names).round(2)

# %% [markdown]
# Look at the last column before you publish a league table: for the real schools, even the apparent
# winner is probably not the best. Compare A with G there, too. A reported much the larger effect,
# but from a noisier experiment, and the two end up level.
#
# **Question 3.** What is the posterior probability that school A's true effect is greater than
# school C's? Use 20,000 draws, and call it `a_beats_c`.

# %%
# Your answer to question 3
# BEGIN SOLUTION
school_draws = draw_posterior(20_000, np.random.default_rng([seed, 6]))[2]
a_beats_c = np.mean(school_draws[:, 0] > school_draws[:, 2])
print(f"{a_beats_c:.2f}")
# END SOLUTION

# %%
check("3", a_beats_c)

# %% [markdown]
# ### Do the schools differ at all?
#
# The posterior of $\tau$ cannot tell us, since its prior gave no probability to exactly 0. As in
# Lab 4, an exact value needs a model of its own. Steps 2 and 3 have already given you all that you
# need.
#
# **Question 4.** Find the natural log of the Bayes factor of complete pooling, with the same prior
# for $\mu$, against the hierarchical model. Call it `log_factor`.

# %%
# Your answer to question 4
# BEGIN SOLUTION
pooled_log_evidence = given_tau(0)[2]
log_factor = pooled_log_evidence - log_evidence
print(f"The log is {log_factor:.3f}, and the Bayes factor {np.exp(log_factor):.3g}.")
# END SOLUTION

# %%
check("4", log_factor)

# %% [markdown] tags=["solution"]
# For the real schools the factor is close to 1. The data cannot say whether the schools differ,
# which is a good reason to use a model that does not have to decide.

# %% [markdown]
# ## Second sitting
#
# This is a good place for a break. If you come back to a fresh notebook, run all the cells above
# again first.
#
# ## Does shrinkage help?
#
# It may seem unfair to mark a school down because of results elsewhere. So let us try it where we
# know the truth. We invent 500 sets of schools whose effects have mean 5, for each of several true
# spreads, and let each method estimate them from noisy results. The hierarchical model is not told
# the spread.
#
# The function below is our three steps again, for all 500 sets at once. At each $\tau$ it finds the
# shrunken estimates, and the log of that node's mass. Then `softmax` exponentiates those logs and
# normalises them, and we average the estimates with the resulting probabilities.


# %%
def partial_pooling(results):
    """Posterior means, for a table with a row for each set and a column for each school."""
    estimates, log_masses = [], []
    for tau in taus[::10]:  # every tenth node is enough here
        mu, _, log_fit = given_tau(tau, results, sigma)
        means, _ = shrink(mu[:, None], tau, results)
        estimates.append(means)
        log_masses.append(stats.halfcauchy.logpdf(tau, scale=5) + log_fit + np.log(tau))
    chances = softmax(log_masses, axis=0)  # a row for each τ, and a column for each set
    return np.sum(chances[:, :, None] * estimates, axis=0)  # a set's schools share its chances


# %% [markdown]
# We score each method by its **root mean squared error**: square every miss, average, and take the
# square root. It is the size of a typical miss, in points, so smaller is better.


# %%
def typical_miss(estimates, truths):
    return np.sqrt(np.mean((estimates - truths) ** 2))


rng = np.random.default_rng([seed, 2])
scores = {}
for spread in (0, 5, 15, 40):
    truths = rng.normal(5, spread, size=(500, len(y)))
    results = rng.normal(truths, sigma)
    shared, _, _ = given_tau(0, results, sigma)
    scores[f"true spread {spread}"] = {
        "no pooling": typical_miss(results, truths),
        "partial pooling": typical_miss(partial_pooling(results), truths),
        "complete pooling": typical_miss(shared[:, None], truths),
    }
pd.DataFrame(scores).round(1)

# %% [markdown]
# No pooling misses by a standard error, whatever the spread. Complete pooling does best when the
# schools really are identical, and is disastrous when they are far apart. Partial pooling is best,
# or close to it, in every column, because it learns which end it is at.
#
# The gain is *on average over the schools*. A truly exceptional school is pulled in too far, and
# that is the price of not being fooled by the many that were merely lucky.
#
# **Quick check E.** How high is that price? Suppose that we know $\mu = 5$ and $\tau = 5$. One
# school's true effect is 25, and it runs an experiment with a standard error of 10. If it did so
# many times, what would its shrunken estimates average? Call that `average_estimate`.

# %%
# Your answer to quick check E
# BEGIN SOLUTION
share_moved = 10**2 / (10**2 + 5**2)
average_estimate = share_moved * 5 + (1 - share_moved) * 25  # its results average 25
# END SOLUTION

# %%
check("E", average_estimate)

# %% [markdown]
# ## The funnel
#
# Our algebra worked because everything was normal. Change the likelihood to counts, or add a level,
# and you will need a sampler for all the parameters at once. Hierarchical models set a trap for
# samplers, and it is best to meet it here, where we know the answer.
#
# Here are 3,000 of our exact draws of one school's departure from the mean, against $\log\tau$. On
# the right are the same draws with that departure divided by $\tau$.

# %% alt="Two scatter plots of posterior draws, with log tau upwards. Against school A's distance from mu they form a funnel, wide at the top with a long, thin neck. Against the non-centred z they form a cloud with no neck."
departures = thetas[:3000, 0] - mus[:3000]
some_taus = spreads[:3000]

fig, (left, right) = plt.subplots(1, 2, figsize=(8, 3.4), sharey=True)
for ax, x in [(left, departures), (right, departures / some_taus)]:
    ax.scatter(x, np.log(some_taus), s=6, alpha=0.3, linewidths=0, color=COLOURS["posterior"])
left.set(xlabel="θ − μ for school A (points)", ylabel="log τ", title="Centred")
right.set(xlabel="z = (θ − μ) / τ for school A", title="Non-centred")
plt.show()

# %% [markdown]
# The left shape is the **funnel**. When $\tau$ is small, every $\theta_j$ must lie very close to
# $\mu$, so the posterior narrows to a neck, in eight directions at once. A Metropolis step that
# suits the mouth is nearly always rejected in the neck, and a step that suits the neck takes an age
# to cross the mouth. No one step size will do.
#
# The right panel is the cure. To say that $\theta_j \sim \text{Normal}(\mu, \tau)$ is exactly the
# same as to say
#
# $$
# \theta_j = \mu + \tau z_j, \qquad z_j \sim \text{Normal}(0, 1).
# $$
#
# Walking on the $z_j$ is called the **non-centred** form, and walking on the $\theta_j$ the
# **centred** form. The model has not changed, only its coordinates. But the prior of $z_j$ does not
# involve $\tau$, and the neck is gone.
#
# **Quick check F.** A centred chain is down in the neck, at $\log\tau = -2$. It proposes to raise
# one $\theta_j$ by a modest 1.5 points, and to leave all else alone. By how much would that raise
# $z_j$? Call it `jump_in_z`.

# %%
# Your answer to quick check F
# BEGIN SOLUTION
jump_in_z = 1.5 / np.exp(-2)
print(f"{jump_in_z:.1f} standard deviations")
# END SOLUTION

# %%
check("F", jump_in_z)

# %% [markdown]
# ### Two log posteriors
#
# Let us race the two forms. (If you have simulated more than eight schools, the samplers use only
# the first eight.) A position is $\mu$, then $\log\tau$, then a number for each school. Each form
# needs its log posterior, up to a constant, and we build that level by level.
#
# **The top level** is the same for both. The normal prior gives $-\frac12(\mu/5)^2$, and the
# half-Cauchy gives $-\log\bigl(1 + (\tau/5)^2\bigr)$. As in Lab 6, walking on $\log\tau$ adds
# $\log\tau$, as a Jacobian. It is the same factor of $\tau$ that gave our mesh its widths.
#
# **The bottom level** is the same too. Each experiment adds minus half its squared *misfit*,
# $(y_j - \theta_j)/\sigma_j$.


# %%
def log_top(mu, log_tau):
    tau = np.exp(log_tau)
    return -((mu / 5) ** 2) / 2 - np.log(1 + (tau / 5) ** 2) + log_tau


def log_bottom(theta):
    misfit = (y - theta) / sigma
    return -(misfit @ misfit) / 2  # v @ v is the sum of the squares of v


# %% [markdown]
# **The middle level** is where they differ. In the non-centred form, each $z_j$ is a standard
# normal, and adds $-z_j^2/2$. In the centred form, $\theta_j$ has the density of
# $\text{Normal}(\mu, \tau)$, whose log is $-\log\tau - z_j^2/2$. We cannot drop that $-\log\tau$ as
# a constant, because $\tau$ is now one of the unknowns.


# %%
def log_non_centred(position):
    mu, log_tau, z = position[0], position[1], position[2:]
    theta = mu + np.exp(log_tau) * z
    log_middle = -(z @ z) / 2
    return log_top(mu, log_tau) + log_middle + log_bottom(theta)


def log_centred(position):
    mu, log_tau, theta = position[0], position[1], position[2:]
    z = (theta - mu) / np.exp(log_tau)
    log_middle = -len(theta) * log_tau - (z @ z) / 2
    return log_top(mu, log_tau) + log_middle + log_bottom(theta)


# %% [markdown]
# **Quick check G.** Take eight schools in the centred form, with every $\theta_j$ exactly at $\mu$.
# Now divide $\tau$ by 3. By what factor is the middle level's density (not its log) multiplied?
# Call it `times_higher`.

# %%
# Your answer to quick check G
# BEGIN SOLUTION
times_higher = np.exp(-8 * np.log(1 / 3))
print(f"{times_higher:.0f}")
# END SOLUTION

# %%
check("G", times_higher)

# %% [markdown]
# So the centred density grows very high in the neck, just as the neck grows very thin. It is hard
# to get in, and hard to get out.
#
# ### The race
#
# The sampler is Lab 6's. It starts at a random point, proposes a normal step in every coordinate,
# and accepts with the usual probability. We throw away 1,000 steps as warm-up and keep the next
# 10,000, recording only $\log\tau$, since that is where the trouble shows.


# %%
def log_tau_chain(log_f, step_sizes, rng):
    here = 2 * step_sizes * rng.normal(size=len(step_sizes))
    jumps = step_sizes * rng.normal(size=(11_000, len(step_sizes)))
    log_uniforms = np.log(rng.random(11_000))
    log_here = log_f(here)
    chain = []
    for jump, log_uniform in zip(jumps, log_uniforms, strict=True):
        there = here + jump
        log_there = log_f(there)
        if log_uniform < log_there - log_here:
            here, log_here = there, log_there
        chain.append(here[1])
    return chain[1000:]


# %% [markdown]
# Each form gets four chains. To keep the race fair, each has step sizes that suit its own
# coordinates, and accept a reasonable share of proposals: one for $\mu$, one for $\log\tau$, and
# one for every school. We draw two traces of each. Remember from the funnel how far down $\log\tau$
# ought to go.

# %% alt="Traces of log tau against the step. Two centred chains drift slowly and keep to high values. Two non-centred chains form a dense fuzz, with frequent deep dives to low values."
rng = np.random.default_rng([seed, 4])
centred_steps = np.array([1.2, 0.3] + [1.5] * len(y))  # [1.5] * 8 is a list of eight 1.5s
z_steps = np.array([2.3, 0.8] + [0.7] * len(y))
chains = {
    "centred": np.array([log_tau_chain(log_centred, centred_steps, rng) for _ in range(4)]),
    "non-centred": np.array([log_tau_chain(log_non_centred, z_steps, rng) for _ in range(4)]),
}

fig, panels = plt.subplots(1, 2, figsize=(9, 3.2), sharey=True)
for ax, name in zip(panels, chains, strict=True):
    bl.plots.traces(chains[name], ax, most=2)
    ax.set_title(f"Two {name} chains")
panels[0].set_ylabel("log τ")
plt.show()

# %% [markdown]
# The centred chains drift slowly. They seldom get into the neck, and if they do they stick there,
# since nearly every proposal is rejected. The non-centred chains dive deep and come straight back.
#
# We can put numbers on that with Lab 6's diagnostics. R-hat compares the chains with each other,
# and should be below 1.01. The effective sample size (ESS) says how many independent draws the
# 40,000 steps are worth. And since we have the mesh, we can also check the share of time spent in
# the neck, which we take to be $\tau < 0.5$. Only the non-centred chains are held to that by an
# assertion. We could not promise it of the others.


# %%
def diagnose(log_tau):
    return {
        "accepted": np.mean(np.diff(log_tau) != 0),  # the share of steps that moved
        "R-hat": float(array_stats.rhat(log_tau)),
        "ESS": round(float(array_stats.ess(log_tau))),
        "Pr(τ < 0.5)": np.mean(log_tau < np.log(0.5)),
    }


exact = bl.grid(population_model(sigma), y)
neck = exact["tau"].probability(below=0.5)
print(f"On the mesh, Pr(τ < 0.5) = {neck:.2f}.")

race = {name: diagnose(chains[name]) for name in chains}
cured = race["non-centred"]
assert abs(cured["Pr(τ < 0.5)"] - neck) < 5 * np.sqrt(0.25 / cured["ESS"])
pd.DataFrame.from_dict(race, orient="index").round(2)

# %% [markdown]
# The same posterior and the same effort give very different effective sample sizes. Worse, a chain
# that keeps out of the neck overstates how much the schools differ, and its acceptance rate can
# look healthy while it does so. A trace cannot show you a place that the chain has never been. So
# take a poor R-hat or ESS seriously, even when the estimates look sensible.

# %% [markdown]
# **Question 5.** Imagine that the schools had reported the same effects from enormous experiments,
# with standard errors a hundred times smaller. Which form would a sampler now find easier? Set
# `easier` to `"centred"` or `"non-centred"`.

# %%
# Your answer to question 5
# BEGIN SOLUTION
easier = "centred"
# END SOLUTION

# %%
check("5", easier)

# %% [markdown] tags=["solution"]
# Precise data fix each $\theta_j$ whatever $\mu$ and $\tau$ may be, and they rule out the neck. It
# is now the $z_j$ that are squeezed, onto the thin curved ridge where $\mu + \tau z_j = y_j$.
# Non-centring is the cure for *weak* data in each group.

# %% [markdown]
# ### The same thing with bayeslab
#
# Here is the non-centred form in the package. A prior with an array of means makes `z` a vector,
# with an entry for each school. We ask for 20,000 effective draws, five times the default, to
# sharpen the comparison below. (You may write the centred form too, since a prior may be a
# function of earlier parameters: `lambda mu, tau: bl.Normal(mu=mu + np.zeros(8), sigma=tau)`.
# `bl.mcmc` then changes the coordinates for you, when that is needed.)
#
# The schools' effects are then derived quantities, which we rebuild from each draw. The draws of
# `z` have an axis for the chains, one for the steps and one for the schools, so `[:, :, 0]` picks
# out school A's.

# %%
non_centred = bl.Model(
    prior=hyperprior | {"z": bl.Normal(mu=np.zeros(len(y)), sigma=1)},
    likelihood=lambda mu, tau, z: bl.Normal(mu=mu + tau * z, sigma=sigma),
)
draws = bl.mcmc(non_centred, y, seed=seed, ess=20_000, progress=False).draws
sampled = {
    "μ": draws["mu"],
    "τ": draws["tau"],
    "θ for A": draws["mu"] + draws["tau"] * draws["z"][:, :, 0],
}

# %% [markdown]
# The sampler has walked in all the dimensions at once, knowing none of our algebra. The mesh had
# only $\mu$ and $\tau$, and gets school A's mean through step 1. If both are right, they will agree
# to within the sampler's Monte Carlo standard error, `mcse`, or a small multiple of it.


# %%
def mean_of_a(mu, tau):
    factor = sigma[0] ** 2 / (sigma[0] ** 2 + tau**2)
    return factor * mu + (1 - factor) * y[0]


on_mesh = {"μ": exact["mu"], "τ": exact["tau"], "θ for A": exact.derive(mean_of_a)}
for name in sampled:
    by_mesh, by_sampling = on_mesh[name].mean(), sampled[name].mean()
    assert abs(by_sampling - by_mesh) < 5 * array_stats.mcse(sampled[name])
    print(f"Posterior mean of {name}: {by_mesh:.1f} on the mesh, {by_sampling:.1f} by bl.mcmc")

# %% [markdown]
# ## The same model in PyMC
#
# Real hierarchies can have hundreds of groups and several levels, which is too much for a random
# walk. PyMC and Stan use **Hamiltonian Monte Carlo**, which follows the slope of the log posterior
# to make long moves that are still accepted; you will build it in
# [Lab 12](lab_12_multilevel_models.ipynb). You already know how to write their models. Here is
# ours, for the real schools. PyMC is not part of this course, so to run it, install `pymc` in an
# environment of its own and paste this into a notebook there.
#
# ```python
# import arviz as az
# import numpy as np
# import pymc as pm
#
# effect = np.array([28, 8, -3, 7, -1, 1, 18, 12])
# error = np.array([15, 10, 16, 11, 9, 11, 10, 18])
#
# with pm.Model():
#     mu = pm.Normal("mu", mu=0, sigma=5)
#     tau = pm.HalfCauchy("tau", beta=5)
#     z = pm.Normal("z", mu=0, sigma=1, shape=8)
#     theta = pm.Deterministic("theta", mu + tau * z)
#     pm.Normal("y", mu=theta, sigma=error, observed=effect)
#     trace = pm.sample(draws=2000, chains=4, target_accept=0.95, random_seed=1)
#
# print(az.summary(trace, var_names=["mu", "tau", "theta"]))
# ```
#
# | Here | In PyMC |
# |---|---|
# | an entry of `prior` | a named distribution inside `with pm.Model()` |
# | `likelihood`, and the data | a distribution with `observed=` |
# | `post.derive(...)` | `pm.Deterministic` |
# | `bl.mcmc` | `pm.sample` |
# | `post.summary()` | `az.summary`, with the same ESS and R-hat |
#
# Its means should match ours for the real schools, to within Monte Carlo error. One habit must
# change: when its diagnostics are poor, PyMC warns and hands you the draws anyway. Its warning of
# **divergences**, moves that went astray where the posterior curves sharply, is often the sign of a
# funnel. Never ignore it.

# %%
record(
    mu_mean=population["mu"].mean(),
    tau_mean=population["tau"].mean(),
    first_school_mean=theta_means[0],
    log_evidence=population.log_evidence,
    centred_ess=race["centred"]["ESS"],
    non_centred_ess=race["non-centred"]["ESS"],
)

# %% tags=["solution"]
check.assert_all_right()

# %% [markdown]
# ## Recap
#
# - A hierarchical model gives similar groups one prior, and learns that prior from all of them.
# - Each estimate shrinks towards the population's mean by $\sigma_j^2/(\sigma_j^2 + \tau^2)$. Noisy
#   groups shrink most, and errors fall overall.
# - Average over $\tau$. With few groups it is poorly known, and its prior matters.
# - Weak data make a funnel. Write $\theta_j = \mu + \tau z_j$, or remove the $\theta_j$ by algebra,
#   as step 2 did.
#
# **Next:** take the same three steps with proportions in
# [exercise 13](exercise_13_rat_tumours.ipynb). Then [Lab 11](lab_11_cross_validation.ipynb) asks
# which model will best predict new data.

# %%
check.progress()
