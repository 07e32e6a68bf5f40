# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Lab 11: Cross-validation
#
# **Which model will best predict the data that we have not seen yet?**
#
# We could wait and see. Or we could hide some of the data that we already have, and make each model
# guess them. That is **cross-validation**. It gives us a second way to compare models, which does
# not always agree with the Bayes factor.
#
# By the end you will be able to:
#
# - score a forecast, and explain why a good fit is no promise of a good score;
# - compute a leave-one-out score, by refitting and from one set of posterior draws;
# - recognise when that short cut has failed;
# - compare two models, with a standard error for the difference;
# - say why this comparison and the Bayes factor can disagree, and which one you need.
#
# **Before you start:** predictive distributions from [Lab 2](lab_02_conjugate_priors.ipynb), the
# evidence from [Lab 4](lab_04_bayes_factors.ipynb), posterior draws from [Lab 6](lab_06_mcmc.ipynb),
# and least squares from [Lab 9](lab_09_regression.ipynb).
#
# **Time:** about 105 minutes, or two sittings of about 60 and 45.

# %% tags=["parameters"]
seed = 1  # fixes every random draw
n = None  # None uses the ten heights and seven meals; a number simulates that many of each

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from ipywidgets import SelectionSlider, interact
from scipy import special, stats

import bayeslab as bl
from bayeslab.course import Checker, dataset, record, whole_number
from bayeslab.plots import COLOURS

bl.plots.use_theme()
seed = whole_number("seed", seed)

# %% tags=["data"]
data = dataset("lab_11_cross_validation", seed=seed, n=n)

# %% [markdown]
# Questions come as you go. Write each answer in its cell, to at least three significant figures,
# and run the `check` below it. If you are stuck, `check.hint("1")` gives a hint for question 1, and
# `check.hint("A")` for quick check A.

# %%
check = Checker("lab_11_cross_validation", data)
heights, meals = data["heights"], data["meals"]

# %% [markdown]
# ## Scoring a forecast
#
# A Bayesian forecast is a whole distribution, $q(y)$. As in Lab 4, think of it as a stake of 1,
# spread over everything that might happen. When the value $y$ arrives, the forecast's **log score**
# is the natural logarithm of its density there, $\log q(y)$. (For a count, use its probability.)
# **Higher is better**, and the scores of several forecasts are added.
#
# Here three forecasters predict a player's height, in feet. All say "about 6", but with different
# standard deviations. The table scores them on three players who might walk in.

# %%
players = pd.Index([6.0, 6.8, 8.0], name="height")
forecasts = {"bold, sd 0.3": 0.3, "moderate, sd 1": 1, "timid, sd 5": 5}
columns = {name: stats.norm.logpdf(players, 6, sd) for name, sd in forecasts.items()}
pd.DataFrame(columns, index=players).round(2)

# %% [markdown]
# The bold forecaster wins a little when she is right, and loses a fortune when she is wrong. The
# timid one is never surprised, and never scores well. To do well in the long run you need the right
# centre *and* the right spread: no forecast has a higher expected log score than the true
# distribution.
#
# **Quick check A.** A scout forecasts every player's height as normal, with mean 6.5 and standard
# deviation 1.2. Set `scout_score` to her total log score on Lab 1's players, who are in `heights`.

# %%
# Your answer to quick check A
# BEGIN SOLUTION
scout_score = stats.norm.logpdf(heights, 6.5, 1.2).sum()
# END SOLUTION

# %%
check("A", scout_score)

# %% [markdown]
# ## Fitting is not predicting
#
# A forecast must be scored on data that it has not seen. To find out why, return to the stopping
# distances of Lab 9's fifty cars. We let our models learn from every fourth car, the **training
# set**, and hide the rest as a **test set**.

# %%
cars = bl.data.load("cars")
speed, distance = cars["speed"].to_numpy(), cars["distance"].to_numpy()
training = np.arange(len(cars)) % 4 == 0
test = ~training  # ~ swaps True and False
print(f"{training.sum()} cars to learn from, and {test.sum()} hidden")

# %% [markdown]
# Each model is a polynomial in the speed: degree 1 is a straight line, degree 2 a parabola, and each
# further degree allows one more bend. NumPy's `Polynomial.fit` finds the least squares curve, and
# returns it as a function. Our forecast for a car is normal, centred on that curve, with the
# standard deviation of the training cars' misses. These are the maximum likelihood estimates.


# %%
def fit_curve(degree):
    """The best-fitting polynomial for the training cars, and the sd of its misses."""
    curve = np.polynomial.Polynomial.fit(speed[training], distance[training], degree)
    misses = distance[training] - curve(speed[training])
    return curve, misses.std()


# %% alt="Polynomials of degree 1, 2 and 7 for stopping distance against speed, with bands, training cars and test cars. The first two are smooth, with wide bands. The last twists through the training cars, and its narrow band misses many test cars."
speeds = np.linspace(4, 25, 200)
fig, panels = plt.subplots(1, 3, figsize=(9.5, 3.3), sharey=True)
for ax, degree in zip(panels, [1, 2, 7], strict=True):
    curve, sd = fit_curve(degree)
    low, high = curve(speeds) - 2 * sd, curve(speeds) + 2 * sd
    ax.fill_between(speeds, low, high, color=COLOURS["predictive"], alpha=0.3, lw=0, label="± 2 sd")
    ax.plot(speeds, curve(speeds), color=COLOURS["likelihood"])
    ax.plot(speed[training], distance[training], "o", color=COLOURS["data"], label="training")
    ax.plot(speed[test], distance[test], "x", color=COLOURS["wrong"], ms=4, label="test")
    ax.set(title=f"Degree {degree}", xlabel="speed (mph)", ylim=(-20, 130))
panels[0].set_ylabel("stopping distance (feet)")
panels[0].legend(loc="upper left")
plt.show()

# %% [markdown]
# The last curve twists to pass near the training cars, and its band is the narrowest, but many
# test cars fall outside it. Let us score every degree on both sets. The sets differ in size, so we give
# the average score for a car.

# %%
rows = {}
for degree in range(8):
    curve, sd = fit_curve(degree)
    car_scores = stats.norm.logpdf(distance, curve(speed), sd)
    rows[degree] = [car_scores[training].mean(), car_scores[test].mean()]
by_degree = pd.DataFrame(rows, index=["training cars", "test cars"])
by_degree.rename_axis(columns="degree").round(2)

# %% [markdown]
# The training score never falls, and it cannot: each model contains the one before it. The test
# score rises while the model is learning about cars, and falls once it is learning the accidents of
# these thirteen. That is **overfitting**.
#
# **Quick check B.** A colleague fits 200 different models to the training cars. He picks the one
# with the best test score, and quotes that score as what to expect on new cars. Is his figure likely
# to be `"too high"`, `"too low"` or `"fair"`? Call your answer `winners_figure`.

# %%
# Your answer to quick check B
# BEGIN SOLUTION
winners_figure = "too high"
# END SOLUTION

# %%
check("B", winners_figure)

# %% [markdown] tags=["solution"]
# Each test score is part merit and part luck, and the best of 200 has probably had more than its
# share of luck. Choosing is a kind of fitting, so the test cars are no longer unseen.

# %% [markdown]
# ## Leave one out
#
# A test set is expensive. Our curves learnt from only a quarter of the cars, and another quarter
# might have told another story. It is better to let *every* observation take a turn as the test set.
#
# Write $y_{-i}$ for all the data except $y_i$. Find the posterior from $y_{-i}$, and score its
# predictive distribution on the value that was left out. Then add over $i$:
#
# $$
# \begin{aligned}
# \text{LOO} &= \sum_{i=1}^n \log p(y_i \mid y_{-i}), \\
# p(y_i \mid y_{-i}) &= \int p(y_i \mid \theta)\,p(\theta \mid y_{-i})\,d\theta.
# \end{aligned}
# $$
#
# This is the **leave-one-out score**, and its $n$ terms are the **pointwise** scores. No forecast has
# seen its own target, and yet each has learnt from nearly all the data.
#
# The code is the definition. `np.delete(y, i)` is a copy of `y` without entry `i`.


# %%
def left_out_score(model, y, i):
    """log p(y[i] | the others), by solving a conjugate model without y[i]."""
    others = np.delete(y, i)
    return bl.exact(model, others).predictive.log_density(y[i])


def refitted_scores(model, y):
    return np.array([left_out_score(model, y, i) for i in range(len(y))])


# %% [markdown]
# We try it on the heights. The model is Lab 2's: normal, with mean $\mu$ and precision
# $\tau = 1/\sigma^2$, under a normal-gamma prior, here a slightly weaker one. For comparison, we also
# let the posterior from *all* the heights "forecast" each of them.

# %%
height_model = bl.NormalGamma(mu=6, kappa=1, shape=2, rate=2)
height_post = bl.exact(height_model, heights)
left_out = refitted_scores(height_model, heights)
peeking = height_post.predictive.log_density(heights)
print(f"Left out: {left_out.sum():.2f}. Having seen the answers: {peeking.sum():.2f}.")

# %% alt="Log score against each player's height: a cross for having seen that height, and a dot for leaving it out. Both form an arch. Every cross is above its dot, and the gap is widest for the shortest and tallest players."
_, ax = plt.subplots()
ax.vlines(heights, left_out, peeking, color="0.7")
ax.plot(heights, peeking, "x", color=COLOURS["wrong"], label="having seen this height")
ax.plot(heights, left_out, "o", color=COLOURS["predictive"], label="with this height left out")
ax.set(xlabel="height (feet)", ylabel="log score")
ax.legend(loc="lower center")
plt.show()

# %% [markdown]
# Every cross lies above its dot. So a Bayesian model flatters itself too, although averaging over
# the posterior protects it from the worst of what happened to our curves. The gap is widest for the
# most unusual players, who pull the posterior furthest towards themselves.
#
# **Question 1.** A spun coin has an unknown chance of heads, with a $\mathrm{Beta}(a, b)$ prior.
# Recall that under any beta distribution, the probability that the next spin is a head is that
# distribution's mean. Write the leave-one-out score of a sequence of spins with `heads` heads and
# `tails` tails, at least one of each. You need no loop: what is the forecast when a head is left
# out, and what when a tail is?


# %%
# Your answer to question 1
def coin_loo(heads, tails, a, b):
    """The leave-one-out score of the spins, under a Beta(a, b) prior."""
    # BEGIN SOLUTION
    total = a + b + heads + tails - 1
    missing_head, missing_tail = (a + heads - 1) / total, (b + tails - 1) / total
    return heads * np.log(missing_head) + tails * np.log(missing_tail)
    # END SOLUTION


# %%
check("1", coin_loo)

# %% [markdown]
# ## One fit in place of many
#
# Refitting is painless when there is a formula. But if one run of MCMC takes a minute, then leaving
# out each of 1,000 observations takes most of a day. Could the draws that we already have be made to
# *forget* an observation?
#
# Suppose that the observations are independent given $\theta$, and imagine that $y_i$ arrived last.
# The posterior from the others is then its prior, and Bayes' theorem says
#
# $$p(\theta \mid y) = \frac{p(y_i \mid \theta)\,p(\theta \mid y_{-i})}{p(y_i \mid y_{-i})}.$$
#
# Learning $y_i$ multiplied the density by its likelihood. To forget it, divide:
#
# $$p(\theta \mid y_{-i}) = p(y_i \mid y_{-i}) \times \frac{1}{p(y_i \mid \theta)} \times p(\theta \mid y).$$
#
# The first factor is a constant. So take draws $\theta_1, \dots, \theta_S$ from the full posterior,
# and give draw $s$ the **weight** $r_s = 1/p(y_i \mid \theta_s)$. The weighted draws stand for the
# posterior that never saw $y_i$. Those that explain $y_i$ badly count for most, because they are the
# ones that $y_i$ made rare. Weighting draws from one distribution to imitate another is called
# **importance sampling**.

# %% [markdown]
# The score that we want is the constant in that last equation. To get at it, integrate both sides
# over $\theta$. The left side is a density, so it gives 1:
#
# $$1 = p(y_i \mid y_{-i}) \int \frac{1}{p(y_i \mid \theta)}\,p(\theta \mid y)\,d\theta.$$
#
# The integral is the posterior mean of the weight, and as in Lab 6 we estimate a mean by an average
# over draws. Dividing by it,
#
# $$p(y_i \mid y_{-i}) \approx \frac{1}{\frac1S \sum_{s=1}^S r_s}.$$
#
# **Quick check C.** Four posterior draws give an observation the likelihoods 0.4, 0.25, 0.1 and 0.02.
# From these alone, estimate its pointwise score, $\log p(y_i \mid y_{-i})$. Call it `four_draw_score`.

# %%
# Your answer to quick check C
# BEGIN SOLUTION
four_weights = 1 / np.array([0.4, 0.25, 0.1, 0.02])
four_draw_score = np.log(1 / four_weights.mean())
# END SOLUTION

# %%
check("C", four_draw_score)

# %% [markdown]
# Now for the heights, with 4,000 draws. Weights can be enormous, so we keep their logarithms, which
# are just the log likelihoods with the sign changed. As in Lab 10, `logsumexp` adds numbers without
# leaving the log scale.


# %%
def log_weights(height, draws):
    """For each draw of (μ, τ), the log of the weight that makes it forget this height."""
    return -stats.norm.logpdf(height, draws["mu"], 1 / np.sqrt(draws["tau"]))


def reweighted_score(log_r):
    """The log of one over the average weight."""
    return np.log(len(log_r)) - special.logsumexp(log_r)


draws = height_post.sample(4000, seed)
reweighted = np.array([reweighted_score(log_weights(height, draws)) for height in heights])
print(f"From {len(heights)} fits: {left_out.sum():.2f}. From one fit: {reweighted.sum():.2f}.")

# %% [markdown]
# The two differ only by Monte Carlo error. How large that is depends on how even the weights are. If
# one draw has nearly all the weight, then we have in effect a sample of one. The usual measure is the
# **effective number of draws**, a cousin of Lab 6's effective sample size:
#
# $$S_{\text{eff}} = \frac{\left(\sum_s r_s\right)^2}{\sum_s r_s^2}.$$
#
# Equal weights make it $S^2/S = S$, and one overwhelming weight makes it 1.
#
# **Question 2.** Write a function for $S_{\text{eff}}$. It is given an array of the *log likelihoods*,
# $\log p(y_i \mid \theta_s)$, with one entry for each draw. They are moderate enough for `np.exp`.


# %%
# Your answer to question 2
def effective_draws(log_likelihoods):
    """How many equally weighted draws the leave-one-out weights are worth."""
    # BEGIN SOLUTION
    r = np.exp(-log_likelihoods)
    return r.sum() ** 2 / np.sum(r**2)
    # END SOLUTION


# %%
check("2", effective_draws)

# %% [markdown]
# ## When the short cut fails
#
# One more player joins the list. He is six feet tall, but somebody enters his height in inches: 72.
# We fit the model again, and score him both ways.

# %%
spoilt = np.append(heights, 72)
spoilt_draws = bl.exact(height_model, spoilt).sample(4000, seed)
slip_exact = left_out_score(height_model, spoilt, len(heights))
slip_reweighted = reweighted_score(log_weights(72, spoilt_draws))
print(f"By refitting: {slip_exact:.2f}. By reweighting: {slip_reweighted:.2f}.")

# %% [markdown]
# That is no small error, for these are logarithms. And it is in the dangerous direction: the short
# cut is far too kind to the model. To see why, compare the values of $\sigma$ that we drew with those
# that we are trying to imitate, which come from the heights without the slip.

# %% alt="Two histograms of draws of sigma, on a log scale. The draws that we want, without the 72, lie near 1 foot. Those that we have, with the 72, are more than ten times as large, and the two do not overlap."
sigmas = {"wanted": 1 / np.sqrt(draws["tau"]), "drawn": 1 / np.sqrt(spoilt_draws["tau"])}
_, ax = plt.subplots(figsize=(7, 3))
ax.hist(
    np.log10(sigmas["wanted"]), 40, color=COLOURS["prior"], lw=0, label="wanted: without the 72"
)
ax.hist(np.log10(sigmas["drawn"]), 40, color=COLOURS["posterior"], lw=0, label="drawn: with the 72")
ax.set_xticks(np.log10([0.5, 1, 2, 5, 10, 20, 50]), [0.5, 1, 2, 5, 10, 20, 50])
ax.set(xlabel="σ (feet, on a logarithmic scale)", ylabel="draws")
ax.figure.legend(loc="outside upper center", ncols=2)
plt.show()

# %% [markdown]
# The slip has dragged the whole posterior away. Weights can make a draw count for more, but they
# cannot put a draw where there is none. The few draws with the smallest $\sigma$ take nearly all the
# weight, and the truly huge weights, which should dominate the average, never turn up at all.
#
# ### The Pareto $k$
#
# In practice we have no exact answer to warn us, so the weights must raise the alarm themselves. The
# largest of them usually follow a **Pareto** tail, in which the chance of exceeding $r$ falls like a
# power, $r^{-1/k}$. The number $k$ says how heavy that tail is.
#
# Here is what it means. The largest of $S$ weights lies about where that chance is $1/S$, so it grows
# like $S^k$. The total of the weights grows like $S$. So **the largest weight's share of the total
# shrinks like $S^k/S$**. If $k$ is small, more draws soon drown any single one. If $k$ is near 1 or
# more, a single draw goes on ruling the estimate, however many you take.
#
# | Pareto $k$ | The estimate |
# |---|---|
# | under 0.5 | settles quickly |
# | 0.5 to 0.7 | settles more slowly, but is usable |
# | over 0.7 | needs more draws than you can afford: do not trust it |
#
# **Quick check D.** The largest weight is 0.2 of the total, and $k = 0.6$. You take 100 times as many
# draws. By the rule in bold, what share should the largest weight now have? Call it `largest_share`.

# %%
# Your answer to quick check D
# BEGIN SOLUTION
largest_share = 0.2 * 100**0.6 / 100
# END SOLUTION

# %%
check("D", largest_share)

# %% [markdown]
# To estimate $k$, we take the largest 200 weights, and measure how far each exceeds the next one
# down. SciPy fits a Pareto tail to those excesses by maximum likelihood. We try it on an ordinary
# player among the clean heights, and on the slip.


# %%
def pareto_k(log_r):
    """The shape of the tail of the largest 200 weights."""
    in_order = np.sort(log_r)
    excesses = np.exp(in_order[-200:] - in_order[-201]) - 1  # in units of the next weight down
    shape, _, _ = stats.genpareto.fit(excesses / excesses.mean(), floc=0)
    return shape


ordinary = heights[len(heights) // 2]
print(f"A height of {ordinary}: k = {pareto_k(log_weights(ordinary, draws)):.1f}")
print(f"A height of 72: k = {pareto_k(log_weights(72, spoilt_draws)):.1f}")

# %% [markdown]
# A $k$ near zero, or below it, means that the tail is harmless. The slip's $k$ is an unmistakable
# alarm, and we needed no exact answer to hear it.
#
# ### The package does all this
#
# `bl.loo` takes a posterior from any solver, and reweights its draws. It steadies each estimate by
# replacing the largest weights with smooth values from the fitted tail, a method known as
# **Pareto-smoothed importance sampling** (PSIS). If an observation's $k$ is over 0.7, or its weights
# give other cause for doubt, it *solves the model again* without that one. So you pay for refits only
# where they are needed.
#
# We give it a posterior from the mesh, so that it has no formula to fall back on.

# %%
spoilt_loo = bl.loo(bl.grid(height_model, spoilt), seed=seed)
np.testing.assert_allclose(spoilt_loo.pointwise[-1], slip_exact, atol=0.05)
print("Heights that were refitted:", spoilt[spoilt_loo.refitted])
print(f"The score of the 72: {spoilt_loo.pointwise[-1]:.2f}")

# %% [markdown]
# It found the slip, and scored it rightly. Always look at the observations in `refitted`. Each sways
# the posterior by itself, so it may be an error, or a sign that the model needs Lab 8's heavier tails.
#
# ## Second sitting
#
# If you are coming back to a fresh notebook, run the cells above again first.
#
# ## Comparing two models
#
# Coco is an old dog whose owner weighs what she eats each day, in kilograms.
# [Exercise 4](exercise_04_model_choice.ipynb) compares two models of her meals, and here is all that
# you need of it.
#
# - $M_1$ says that meals are **exponential**, with a $\mathrm{Gamma}(4, 1)$ prior on the rate. Most
#   meals are small, and now and then there is a feast.
# - $M_2$ says that they are **log-normal**, clustering round a usual size. Their *logarithms* are
#   normal, with a normal-gamma prior: a guess of $-1$ for $\mu$, worth $\kappa = 1$ meal, and a
#   $\mathrm{Gamma}(10, 1)$ precision.
#
# Both are conjugate, so our own function can score them. (If you set `n`, your meals are simulated,
# and remarks about *Coco's seven* may not hold for them.)

# %%
m1_model = bl.ExponentialGamma(shape=4, rate=1)
model_of_logs = bl.NormalGamma(mu=-1, kappa=1, shape=10, rate=1)
m1_scores = refitted_scores(m1_model, meals)
scores_of_logs = refitted_scores(model_of_logs, np.log(meals))
print(f"{len(meals)} meals:", np.array2string(meals, precision=2, threshold=14))
print(f"M1, on the meals: {m1_scores.sum():.2f}. M2, on their logs: {scores_of_logs.sum():.2f}.")

# %% [markdown]
# Do not compare those two numbers yet! A log score is a log *density*, and one is a density of meals
# while the other is a density of their logarithms. Lab 4 met the same trap, and its cure: if a model
# describes $g(y)$, multiply its density by the Jacobian $|g'(y)|$ to get a density of $y$.
#
# **Question 3.** Starting from the pointwise `scores_of_logs`, set `m2_score` to the leave-one-out
# score of $M_2$ for the `meals` themselves. It is one number, fit to be compared with $M_1$'s.

# %%
# Your answer to question 3
# BEGIN SOLUTION
# The derivative of log y is 1/y, so each meal's score loses log y.
m2_score = np.sum(scores_of_logs - np.log(meals))
# END SOLUTION

# %%
check("3", m2_score)

# %% [markdown]
# The package's `LogNormalGamma` is $M_2$ written as a model of the meals, with the Jacobian built in.
# Now we can set the two models side by side, meal by meal.

# %% alt="Pointwise score against the size of each meal, with a pair of joined markers for the two models. The log-normal model scores higher on middling meals, and the exponential on the smallest and the largest."
m2_model = bl.LogNormalGamma(mu=-1, kappa=1, shape=10, rate=1)
m2_scores = refitted_scores(m2_model, meals)

_, ax = plt.subplots()
ax.vlines(meals, m1_scores, m2_scores, color="0.7")
ax.plot(meals, m1_scores, "s", color="C2", label="$M_1$, exponential")
ax.plot(meals, m2_scores, "D", color="C0", label="$M_2$, log-normal")
ax.set(xlabel="meal (kg)", ylabel="pointwise score")
ax.legend()
plt.show()

# %% [markdown]
# $M_2$ wins on meals of the usual size, and can lose on the extremes, where $M_1$ has kept more of its
# stake. (A density can exceed 1, so a score can be positive.)
#
# ### Is the difference more than luck?
#
# Another week would bring other meals, and other scores. Let $d_i$ be one model's pointwise score
# minus the other's, so that the difference in their totals is $\sum_i d_i$. Treat the $d_i$ as
# independent, each with variance $v$. Variances add, so the sum has variance $nv$. We estimate
# $\sqrt v$ by the standard deviation of the $d_i$, which gives
#
# $$
# \begin{aligned}
# &\text{standard error of the difference} \\
# &\quad = \sqrt n \times \operatorname{sd}(d_1, \dots, d_n).
# \end{aligned}
# $$
#
# Subtract *first*, observation by observation. Two models tend to find the same observations hard,
# and that shared luck cancels in $d_i$.
#
# **Question 4.** Write that standard error, for two arrays of pointwise scores. Use NumPy's ordinary
# `std`, which divides by $n$.


# %%
# Your answer to question 4
def difference_error(first, second):
    """The standard error of the difference between two models' total scores."""
    # BEGIN SOLUTION
    return np.sqrt(len(first)) * np.std(first - second)
    # END SOLUTION


# %%
check("4", difference_error)

# %% [markdown]
# `bl.compare` makes the whole table if you ask for `by="loo"`, with the best model first. It calls
# the score `elpd`, as other software does, because it estimates the *expected log predictive density*
# of $n$ new observations. Each `difference` is from the first row.

# %%
coco = {"M1": bl.exact(m1_model, meals), "M2": bl.exact(m2_model, meals)}
ranking = bl.compare(coco, by="loo")
by_hand = [m1_scores.sum(), m2_scores.sum()]
np.testing.assert_allclose(ranking.loc[["M1", "M2"], "elpd"], by_hand, atol=0.5)
ranking.round(1)

# %% [markdown]
# Judge `difference` by `difference_error`, and not by the two models' own errors. A difference of
# less than about two standard errors could easily be luck. For Coco's seven meals, $M_2$ is ahead,
# but not by that much. Be more cautious still with so few data, or with models that predict almost
# alike. The standard error is then rough, and tends to be too small, partly because the $d_i$ share
# their training data and are not quite independent.
#
# **Quick check E.** In another study, one model leads by 2.4 after 20 observations, with a standard
# error of 2.0. Suppose that the mean and standard deviation of the $d_i$ stay as they are. How many
# observations, in all, would make the lead three standard errors? Call it `size_needed`.

# %%
# Your answer to quick check E
# BEGIN SOLUTION
# The lead grows like n and its error like √n, so their ratio grows like √n.
size_needed = 20 * (3 / (2.4 / 2.0)) ** 2
# END SOLUTION

# %%
check("E", size_needed)

# %% [markdown]
# ## Leave-one-out and the Bayes factor
#
# We now have two judges, and they are closer relatives than they look. By the product rule,
# $p(y_1, y_2) = p(y_1)\,p(y_2 \mid y_1)$. Carry on in that way through all the data, and take
# logarithms. The log evidence turns out to be a sum of log scores too:
#
# $$
# \begin{aligned}
# \log p(y) &= \log p(y_1) + \log p(y_2 \mid y_1) \\
# &\quad {} + \dots + \log p(y_n \mid y_1, \dots, y_{n-1}), \\
# \text{LOO} &= \log p(y_1 \mid y_{-1}) + \log p(y_2 \mid y_{-2}) \\
# &\quad {} + \dots + \log p(y_n \mid y_{-n}).
# \end{aligned}
# $$
#
# Neither judge lets a forecast see its target. But the evidence scores forecasts made from
# $0, 1, \dots, n - 1$ observations, **starting from the prior alone**. Leave-one-out scores forecasts
# that are **all made from $n - 1$**. One marks the model's whole education, and the other only its
# final examination.
#
# Let us confirm the first sum. `bl.sequential` gives the posterior after $0, 1, \dots, n$
# observations, so its entry `i` has seen everything before `y[i]`.


# %%
def one_step_scores(model, y):
    """The score of each observation, forecast from those before it."""
    history = bl.sequential(model, y)
    return np.array([history[i].predictive.log_density(y[i]) for i in range(len(y))])


np.testing.assert_allclose(one_step_scores(m2_model, meals).sum(), coco["M2"].log_evidence)
bl.bayes_factor(coco["M2"], coco["M1"], names=("M2", "M1"))

# %% [markdown]
# **Quick check F.** Coco's owner finds that he has read out his diary backwards. You put the meals in
# the opposite order, and work out both totals again. Which of them changes: `"evidence"`, `"LOO"`,
# `"both"` or `"neither"`? Call your answer `changed_by_order`. Think first, then try it.

# %%
# Your answer to quick check F
# BEGIN SOLUTION
changed_by_order = "neither"
backwards = meals[::-1]
np.testing.assert_allclose(one_step_scores(m2_model, backwards).sum(), coco["M2"].log_evidence)
np.testing.assert_allclose(refitted_scores(m2_model, backwards).sum(), m2_scores.sum())
# END SOLUTION

# %%
check("F", changed_by_order)

# %% [markdown] tags=["solution"]
# The one-step forecasts change, but their product is still $p(y)$, and these models take no notice of
# order. If Coco's appetite is fading, that is a fault in both models. For data with a trend in time,
# score forecasts of the future from the past: leave-one-out would let a model see tomorrow.

# %% [markdown]
# ### A vague prior
#
# On Coco's seven meals the two judges agree. Now let her owner lose his nerve, and make $M_2$'s prior
# for $\mu$ vaguer by lowering $\kappa$. Each hundredfold fall in $\kappa$ makes it ten times wider. The
# table gives $M_2$'s lead over $M_1$ by each judge. The lead in log evidence is the log Bayes factor.


# %%
def vaguer(kappa):
    return bl.LogNormalGamma(mu=-1, kappa=kappa, shape=10, rate=1)


rows = {}
for kappa in [1, 1e-2, 1e-4, 1e-6]:
    log_factor = bl.exact(vaguer(kappa), meals).log_evidence - coco["M1"].log_evidence
    loo_lead = refitted_scores(vaguer(kappa), meals).sum() - m1_scores.sum()
    rows[f"{kappa:g}"] = [log_factor, loo_lead]
leads = pd.DataFrame(rows, index=["lead in log evidence", "lead in LOO"])
leads.rename_axis(columns="κ").round(2)

# %% [markdown]
# The leave-one-out lead settles down. The evidence ends up losing about $\log 10 = 2.3$ at each step,
# as in Lab 8, and for Coco's seven meals it changes sides. Where does that loss come from? We draw
# $M_2$'s two sets of scores, day by day, for the first week.


# %% alt="Log score of each day's forecast under a very vague prior, made from earlier days and from all other days. The two lines are close, except on day 1, where the forecast from earlier days scores far lower."
@bl.freeze  # keeps a copy of the variables that it uses, so that you can reuse their names
def show_forecasts(kappa):
    """Draw the terms of M2's log evidence and of its leave-one-out score, for one week."""
    week = meals[:7]
    days = np.arange(1, len(week) + 1)
    in_turn, from_rest = one_step_scores(vaguer(kappa), week), refitted_scores(vaguer(kappa), week)
    _, ax = plt.subplots(layout="none")
    ax.plot(days, in_turn, "s-", color=COLOURS["prior"], label="from earlier days (evidence)")
    ax.plot(days, from_rest, "o--", color=COLOURS["posterior"], label="from all other days (LOO)")
    ax.set_title(f"κ = {kappa:g}: log evidence {in_turn.sum():.1f}, LOO {from_rest.sum():.1f}")
    ax.set(xlabel="day", ylabel="log score of the forecast", xticks=days, ylim=(-11, 2))
    ax.legend(loc="lower right")
    plt.show()


show_forecasts(1e-6)

# %% [markdown]
# The damage is done on the first day. With only a vague prior to go on, $M_2$ spread its stake over
# meals from far less than a crumb to far more than the dog. One meal put it right, but the evidence
# never forgets that first forecast, and leave-one-out never asks for it. On the last day the two
# forecasts are the same one.
#
# **Explore.** Move $\kappa$, and watch which points move. Then try a large $\kappa$, which makes the
# prior firm. Why do the two lines draw together? (The slider needs a running notebook.)

# %% alt="Log score of each day's forecast for the chosen kappa, made from earlier days (the evidence) and from all other days (LOO). At large kappa the two lines nearly agree; at small kappa the evidence's plunges on day 1. The title gives both totals." tags=["explorer", "nbval-ignore-output"]
kappas = [1e-8, 1e-6, 1e-4, 0.01, 0.1, 1, 10, 100]
explorer = interact(show_forecasts, kappa=SelectionSlider(options=kappas, value=1))

# %% [markdown]
# Take vagueness to its limit, and the prior is improper. It makes no first forecast at all, so there
# is no evidence. But there is still a leave-one-out score, provided that every $n - 1$ of the
# observations give a proper posterior.

# %%
flat_model = bl.Model(
    prior={"mu": bl.Flat(), "tau": bl.Gamma(shape=10, rate=1)},
    likelihood=lambda mu, tau: bl.LogNormal(mu=mu, sigma=1 / np.sqrt(tau)),
)
with_flat = bl.compare({"M1": coco["M1"], "M2, flat prior": bl.grid(flat_model, meals)}, by="loo")
with_flat.round(1)

# %% [markdown]
# ### A null that is true
#
# It may seem that leave-one-out is simply the better judge. But it has a weakness of its own. Return
# to Lab 4's coin, with $s$ heads and $t$ tails in $n$ spins. The fair model learns nothing, so its
# score is $n \log 0.5$. For the rival with a flat prior, question 1 gives
#
# $$
# \begin{aligned}
# \text{LOO} &= s \log\frac{s}{n+1} + t \log\frac{t}{n+1} \\
# &= \underbrace{s \log\frac sn + t \log\frac tn}_{\text{best fit}} -
#   \underbrace{n \log\left(1 + \frac1n\right)}_{\text{nearly } 1}.
# \end{aligned}
# $$
#
# The second form comes from writing $n + 1$ as $n\,(1 + 1/n)$. Its first part is the log likelihood at
# the MLE, $s/n$. So leave-one-out charges about 1 for the one parameter that was fitted.
#
# How much does fitting it gain? Let the count be $z = (s - n/2)/(\sqrt n/2)$ standard deviations from
# half. In Lab 4's normal approximation, the fair model's bell has there fallen to $e^{-z^2/2}$ of its
# peak, while the best fit puts its peak right on the count. That is a gain of $z^2/2$. Set the result
# beside the logarithm of Lab 4's Bayes factor, and the rival's lead is about
#
# $$
# \begin{aligned}
# &\frac{z^2}{2} - 1 && \text{in LOO}, \\
# &\frac{z^2}{2} - \frac12 \log\frac{2n}{\pi} && \text{in log evidence}.
# \end{aligned}
# $$
#
# **Question 5.** In Lindley's paradox, 49,581 heads in 98,451 spins gave a Bayes factor of 19 to 1 for
# the fair coin. Set `lindley_lead` to the rival's leave-one-out score minus the fair model's, exactly
# or by the approximation. Its sign tells you which model leave-one-out prefers.

# %%
# Your answer to question 5
# BEGIN SOLUTION
lindley_z = (49_581 - 98_451 / 2) / (np.sqrt(98_451) / 2)
lindley_lead = lindley_z**2 / 2 - 1
print(f"{lindley_lead:.2f}")
# END SOLUTION

# %%
check("5", lindley_lead)

# %% [markdown]
# The evidence's charge grows with $n$, and leave-one-out's does not. Now suppose that the coin really
# is fair. Then $z$ is nearly standard normal, however long we spin, and the rival leads in LOO
# whenever $z^2 > 2$. That has probability 0.157. We can check this without approximating, by adding
# up the probabilities of all the counts at which the rival wins. (`special.xlogy(a, b)` is
# $a \log b$, with $0 \log 0$ taken as 0.)


# %%
def chances_of_rival(spins):
    """For a fair coin, the chance that the rival leads in LOO, and that it leads in evidence."""
    s = np.arange(spins + 1)
    t = spins - s
    chances = stats.binom.pmf(s, spins, 0.5)  # which are also the fair model's evidences
    rival_loo = special.xlogy(s, s / (spins + 1)) + special.xlogy(t, t / (spins + 1))
    wins_loo = rival_loo > spins * np.log(0.5)
    wins_evidence = 1 / (spins + 1) > chances
    return chances[wins_loo].sum(), chances[wins_evidence].sum()


rows = {f"{spins:,}": chances_of_rival(spins) for spins in [100, 1000, 10_000, 100_000]}
wrong_choice = pd.DataFrame(rows, index=["LOO picks the rival", "the evidence picks the rival"])
wrong_choice.rename_axis(columns="spins").round(3)

# %% [markdown]
# With enough spins, the evidence is all but sure to find the true model. Leave-one-out goes on picking
# the wrong one about one time in six, for ever. Yet by its own lights it has done no harm. After
# 100,000 spins the rival forecasts heads with a probability so close to 0.5 that nobody who acts on
# it will be the worse. The two judges were asked different questions:
#
# | | The Bayes factor | Leave-one-out |
# |---|---|---|
# | asks | which model, prior and all, predicted these data? | which fitted model will predict new data? |
# | a vague prior | is punished heavily | hardly matters |
# | an improper prior | gives no answer | is allowed |
# | a true null | wins in the end | cannot be told from a rival that contains it |
# | use it when | each model is a hypothesis, with a prior that you mean | the models are tools for forecasting |
#
# Both judges only *rank*. The winner may still be a poor model, so give it Lab 8's checks.

# %%
record(
    heights_loo=left_out.sum(),
    heights_reweighted=reweighted.sum(),
    slip_exact=slip_exact,
    slip_reweighted=slip_reweighted,
    m1_loo=m1_scores.sum(),
    m2_loo=m2_scores.sum(),
    difference_error=ranking["difference_error"].max(),
    vague_log_factor=leads.loc["lead in log evidence", "1e-06"],
    vague_loo_lead=leads.loc["lead in LOO", "1e-06"],
    flat_loo=with_flat.loc["M2, flat prior", "elpd"],
    loo_picks_rival=wrong_choice.loc["LOO picks the rival", "100,000"],
    evidence_picks_rival=wrong_choice.loc["the evidence picks the rival", "100,000"],
)

# %% tags=["solution"]
check.assert_all_right()

# %% [markdown]
# ## Recap
#
# - The **log score** of a forecast is the log of its density at what happened. Scored on its own
#   training data, a model flatters itself.
# - The **leave-one-out score** forecasts each observation from all the others.
# - Weights of $1/p(y_i \mid \theta)$ make posterior draws forget $y_i$. A **Pareto $k$** over 0.7 says
#   that they cannot, and `bl.loo` then refits.
# - Compare densities of the same data, subtract point by point, and quote the standard error.
# - The evidence scores forecasts from the prior onward, and leave-one-out from $n - 1$ observations.
#   They part company over vague priors and true nulls.
#
# **Next:** model data that are only partly seen in
# [exercise 12](exercise_12_censored_lifetimes.ipynb). Then [Lab 12](lab_12_multilevel_models.ipynb)
# takes on models with dozens of parameters.
#
# **Further reading:** A. Vehtari, A. Gelman and J. Gabry, "Practical Bayesian model evaluation using
# leave-one-out cross-validation and WAIC", *Statistics and Computing* 27 (2017).

# %%
check.progress()
