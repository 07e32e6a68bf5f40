# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Exercise 4: How much will Coco eat?
#
# Coco is an old dog whose appetite is not what it was. Her owner wants to know how much to put in
# her bowl, and has two statistical models in mind. Each evening he tells you how much she ate. Each
# evening you owe him two things: a forecast for tomorrow, and advice on which model to believe.
#
# By the end you will be able to
#
# - forecast from two different models, and update the forecasts as data arrive;
# - compare the models by a Bayes factor, even when one is written in terms of logarithms;
# - score forecasts fairly, and say when the evidence is strong enough to act on.
#
# **Before this:** [exercise 1](exercise_01_exponential_gamma.ipynb) and
# [Bayes factors](lab_04_bayes_factors.ipynb). **Time:** about 105 minutes.
#
# Run the `check` cell after each answer. If you are stuck, `check.hint("4a")` gives a hint.

# %% tags=["parameters"]
seed = 1  # of any simulated meals
n = None  # None uses Coco's seven meals; a number simulates that many

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import special, stats

import bayeslab as bl
from bayeslab.course import Checker, dataset, record, whole_number

bl.plots.use_theme()
seed = whole_number("seed", seed)

# %% [markdown]
# Here are the meals $x_1, \dots, x_n$, in kilograms, in the order in which you hear of them.

# %% tags=["data"]
meals = dataset("exercise_04_model_choice", seed=seed, n=n)

# %%
check = Checker("exercise_04_model_choice", meals)
print(f"{len(meals)} meals:", np.array2string(meals, precision=2, threshold=14))

# %% [markdown]
# ## Two models
#
# **The first model, $M_1$,** says that meals are exponential, with a gamma prior on the rate:
#
# $$
# \begin{aligned}
# x_i \mid \lambda &\sim \text{Exponential}(\lambda), \\
# \lambda &\sim \text{Gamma}(\alpha = 4,\ \beta = 1).
# \end{aligned}
# $$
#
# Every gamma distribution here is given by its shape and its rate. You solved this model in
# exercise 1. With $c = \alpha + n$ and $s = \beta + \sum_i x_i$, the next meal has a Lomax
# distribution, and the *evidence* (or marginal likelihood) has a closed form:
#
# $$
# \begin{aligned}
# \Pr(\text{next meal} > t \mid x) &= \left(1 + \frac{t}{s}\right)^{-c}, \\
# p(x \mid M_1) &= \frac{\beta^\alpha\,\Gamma(c)}{\Gamma(\alpha)\,s^c}.
# \end{aligned}
# $$
#
# **The second model, $M_2$,** says that meals are *log-normal*: their logarithms $y_i = \log x_i$
# are normal, with mean $\mu$ and *precision* $\tau$ (one over the variance). As always, the second
# number of a Normal is the standard deviation, which is $1/\sqrt{\tau}$:
#
# $$
# \begin{aligned}
# y_i \mid \mu, \tau &\sim \text{Normal}(\mu,\ 1/\sqrt{\tau}), \\
# \mu \mid \tau &\sim \text{Normal}(\mu_0 = -1,\ 1/\sqrt{\tau}), \\
# \tau &\sim \text{Gamma}(\alpha = 10,\ \beta = 1).
# \end{aligned}
# $$
#
# Its $\alpha$ and $\beta$ have nothing to do with those of $M_1$. You met this *normal-gamma* prior
# in the [lab on conjugate priors](lab_02_conjugate_priors.ipynb). Here the prior for $\mu$ is worth
# one meal, so that lab's $\kappa$ is 1.
#
# You may take the following three results as given. In them, $\bar{y}$ is the mean of the $y_i$, and
# $v = \frac{1}{n}\sum_i (y_i - \bar{y})^2$ is their variance.
#
# *The posterior* has $\tau \sim \text{Gamma}(\alpha', \beta')$, and given $\tau$ it has
# $\mu \sim \text{Normal}(\mu',\ 1/\sqrt{(n + 1)\tau})$, where
#
# $$
# \begin{aligned}
# \mu' &= \frac{\mu_0 + n\bar{y}}{n + 1}, \\
# \alpha' &= \alpha + \frac{n}{2}, \\
# \beta' &= \beta + \frac{n}{2}\left[v + \frac{(\bar{y} - \mu_0)^2}{n + 1}\right].
# \end{aligned}
# $$
#
# *The next $y$* is $\mu' + \sigma T$, where $T$ has Student's $t$ distribution with $2\alpha'$
# degrees of freedom: a bell with heavier tails than the normal's. Its scale $\sigma$ is given by
#
# $$\sigma^2 = \frac{\beta'\,(n + 2)}{\alpha'\,(n + 1)}.$$
#
# *The marginal density* of $y_1, \dots, y_n$, with $\mu$ and $\tau$ averaged over their prior, is
#
# $$
# p(y \mid M_2) = \frac{1}{(2\pi)^{n/2}\,\sqrt{n + 1}} \cdot
# \frac{\beta^\alpha\,\Gamma(\alpha')}{\Gamma(\alpha)\,\beta'^{\,\alpha'}}.
# $$
#
# The models picture quite different dogs. Under $M_1$ the likeliest meal is next to nothing, and
# now and then there is a feast. Under $M_2$ meals cluster around a usual size.
#
# Each function that you write below takes an array of meals, `x`, and uses the priors above. Make
# sure that it also works when `x` is empty, as it will be before the first evening. Count the meals
# with `len(x)`, since the `n` at the top of the notebook is only a setting.

# %% [markdown]
# ## Forecasts
#
# ### 4a. The forecast of $M_1$
#
# Our forecast will be the median of the predictive distribution: the amount that Coco is as likely
# to exceed as not. Write a function that returns it under $M_1$.
#
# <!-- BEGIN SOLUTION -->
# The median $t$ solves $(1 + t/s)^{-c} = 1/2$, so $t = s\,(2^{1/c} - 1)$.
# <!-- END SOLUTION -->


# %%
def m1_median(x):
    """The median of the next meal under M1, in kilograms."""
    # BEGIN SOLUTION
    c, s = 4 + len(x), 1 + np.sum(x)
    return s * (2 ** (1 / c) - 1)
    # END SOLUTION


# %%
check("4a", m1_median)

# %% [markdown] tags=["solution"]
# The tempting route hands 0.5 to the CDF instead of to the quantile function. It is hard to spot,
# because the result, a probability, is also a believable size for a meal. To catch it, put your
# median back into the CDF, which must return one half.

# %% tags=["solution"]
m1_next = stats.lomax(4 + len(meals), scale=1 + meals.sum())
np.testing.assert_allclose(m1_next.cdf(m1_median(meals)), 0.5)
print(f"median {m1_median(meals):.4f} kg; the CDF at 0.5 is {m1_next.cdf(0.5):.4f}")

# %% [markdown]
# ### 4b. The posterior of $M_2$
#
# Write a function that returns $(\mu', \alpha', \beta')$. With no meals there is no $\bar{y}$, and
# it should return the prior's three values.


# %%
def m2_update(x):
    """The posterior's (mu', alpha', beta') under M2."""
    # BEGIN SOLUTION
    mu0, alpha, beta = -1, 10, 1
    if len(x) == 0:
        return mu0, alpha, beta
    y, n = np.log(x), len(x)
    spread = y.var() + (y.mean() - mu0) ** 2 / (n + 1)
    return (mu0 + y.sum()) / (n + 1), alpha + n / 2, beta + n / 2 * spread
    # END SOLUTION


# %%
check("4b", m2_update)

# %% [markdown]
# ### 4c. The forecast of $M_2$
#
# Now return the median of the next meal under $M_2$.
#
# <!-- BEGIN SOLUTION -->
# A $t$ distribution is symmetric, so the next $y$ has median $\mu'$. The meal is $e^y$, and an
# increasing function keeps half of the probability on each side. So the median is $e^{\mu'}$.
#
# We could not have forecast with the mean. A $t$ density falls only like a power of $y$, and $e^y$
# grows faster than any power, so the predictive mean of a meal is infinite.
# <!-- END SOLUTION -->


# %%
def m2_median(x):
    """The median of the next meal under M2, in kilograms."""
    # BEGIN SOLUTION
    return np.exp(m2_update(x)[0])
    # END SOLUTION


# %%
check("4c", m2_median)

# %% [markdown]
# ### 4d. How far out might it be?
#
# After all the `meals`, find the equal-tail 95% interval for the next meal under $M_2$. Put it in
# `m2_interval`, as a pair in kilograms.

# %%
# BEGIN SOLUTION
mu, shape, rate = m2_update(meals)
squared_scale = rate * (len(meals) + 2) / (shape * (len(meals) + 1))
log_next = stats.t(2 * shape, loc=mu, scale=np.sqrt(squared_scale))
m2_interval = np.exp(log_next.interval(0.95))
print(m2_interval.round(4), "kg")
# END SOLUTION

# %%
check("4d", m2_interval)

# %% [markdown] tags=["solution"]
# Books often write this distribution as $t_{2\alpha'}(\mu', \sigma^2)$, while software asks for
# $\sigma$. The tempting route passes $\sigma^2$ as the scale. The median does not depend on the
# scale, so part 4c would never reveal it. The interval does.

# %% tags=["solution"]
mistaken = np.exp(stats.t.interval(0.95, 2 * shape, loc=mu, scale=squared_scale))
for route, (low, high) in {"right": m2_interval, "σ² as the scale": mistaken}.items():
    held = log_next.cdf(np.log(high)) - log_next.cdf(np.log(low))
    inside = np.sum((low < meals) & (meals < high))
    print(f"{route}: ({low:.3f}, {high:.3f}) holds {held:.0%}, and {inside} of the meals so far")

# %% [markdown]
# ## Evidence
#
# ### 4e. The evidence for $M_1$
#
# Return the natural logarithm of $p(x \mid M_1)$. Work in logarithms throughout, with
# `special.gammaln` for $\log\Gamma$, so that a long record of meals cannot overflow.


# %%
def m1_log_evidence(x):
    """The log marginal likelihood of the meals under M1."""
    # BEGIN SOLUTION
    alpha, beta = 4, 1
    c, s = alpha + len(x), beta + np.sum(x)
    return alpha * np.log(beta) - special.gammaln(alpha) + special.gammaln(c) - c * np.log(s)
    # END SOLUTION


# %%
check("4e", m1_log_evidence)

# %% [markdown]
# ### 4f. The evidence for $M_2$
#
# Return the logarithm of $p(x \mid M_2)$, the marginal density of the *meals*. We are about to
# compare it with $p(x \mid M_1)$, so read the formula that you were given with care.
#
# <!-- BEGIN SOLUTION -->
# The formula is a density of the logarithms $y$, and $M_1$'s is a density of the meals $x$. A small
# range of meals has the same probability however we label it, so $p(x)\,dx = p(y)\,dy$. Since
# $dy_i/dx_i = 1/x_i$ for each meal,
#
# $$
# \begin{aligned}
# p(x \mid M_2) &= p(y \mid M_2) \prod_{i=1}^n \frac{1}{x_i}, \\
# \log p(x \mid M_2) &= \log p(y \mid M_2) - \sum_{i=1}^n \log x_i.
# \end{aligned}
# $$
#
# The extra factor is the *Jacobian* of the change of variable. It contains no parameter, so it
# cancels from the posterior, and it is easy to forget. It does not cancel between two models.
# <!-- END SOLUTION -->


# %%
def m2_log_evidence(x):
    """The log marginal likelihood of the meals under M2."""
    # BEGIN SOLUTION
    alpha, beta, n = 10, 1, len(x)
    _, shape, rate = m2_update(x)
    log_density_of_y = -n / 2 * np.log(2 * np.pi) - np.log(n + 1) / 2
    log_density_of_y += alpha * np.log(beta) - special.gammaln(alpha)
    log_density_of_y += special.gammaln(shape) - shape * np.log(rate)
    return log_density_of_y - np.sum(np.log(x))
    # END SOLUTION


# %%
check("4f", m2_log_evidence)

# %% [markdown]
# ### 4g. The Bayes factor
#
# The *Bayes factor* says how many times better the first model predicted the data than the second:
#
# $$\mathrm{BF}_{12} = \frac{p(x \mid M_1)}{p(x \mid M_2)}.$$
#
# Write it as a function that returns the ratio itself, unrounded.


# %%
def bayes_factor(x):
    """BF12: the evidence for M1 over the evidence for M2."""
    # BEGIN SOLUTION
    return np.exp(m1_log_evidence(x) - m2_log_evidence(x))
    # END SOLUTION


# %%
check("4g", bayes_factor)

# %% [markdown]
# Print its value for all the `meals`, to four significant figures. Which model does it favour?


# %%
# BEGIN SOLUTION
def as_text(log_factor):
    """A Bayes factor from its logarithm, even one too large or too small for a float."""
    if abs(log_factor) > 700:
        return f"exp({log_factor:.0f})"
    return f"{np.exp(log_factor):.4g}"


print(f"log evidence: M1 {m1_log_evidence(meals):.4f}, M2 {m2_log_evidence(meals):.4f}")
print("BF12 =", as_text(m1_log_evidence(meals) - m2_log_evidence(meals)))
# END SOLUTION

# %% [markdown] tags=["solution"]
# The package agrees. It also names the favoured model, which guards against reading the ratio
# upside down.

# %% tags=["solution"]
m1 = bl.exact(bl.ExponentialGamma(shape=4, rate=1), meals)
m2 = bl.exact(bl.LogNormalGamma(mu=-1, kappa=1, shape=10, rate=1), meals)
verdict = bl.bayes_factor(m1, m2, names=("M1", "M2"))
np.testing.assert_allclose(verdict.log, m1_log_evidence(meals) - m2_log_evidence(meals))
verdict

# %% [markdown] tags=["solution"]
# The tempting route uses $p(y \mid M_2)$ as it stands, without the Jacobian. There is a simple
# test of which route is right: weigh the meals in grams. With the priors converted to match
# ($\beta = 1000$ in $M_1$, and $\mu_0 = -1 + \log 1000$ in $M_2$), nothing real has changed, so the
# Bayes factor must not change either.

# %% tags=["solution"]
rows = {}
for unit, per_kg in {"kilograms": 1, "grams": 1000}.items():
    x = per_kg * meals
    first = bl.exact(bl.ExponentialGamma(shape=4, rate=per_kg), x)
    second = bl.exact(bl.LogNormalGamma(mu=np.log(per_kg) - 1, kappa=1, shape=10, rate=1), x)
    right = first.log_evidence - second.log_evidence
    np.testing.assert_allclose(right, verdict.log, atol=1e-8)
    no_jacobian = right - np.log(x).sum()
    for route, log in {"right": right, "no Jacobian": no_jacobian}.items():
        rows[route, unit] = [as_text(log), f"{log:.3f}", "M1" if log > 0 else "M2"]
table = pd.DataFrame(rows, index=["BF12", "log BF12", "favours"]).T
table.sort_index(ascending=False)

# %% [markdown] tags=["solution"]
# Without the Jacobian, the answer changes by a factor of 1000 for every meal. You could make either
# model win by your choice of kitchen scales.

# %% [markdown]
# ## Evening by evening
#
# Now replay the record as it arrived. After evening $i$ you know the first $i$ meals. Evening 0 is
# the start, when you have only the priors.
#
# ### 4h. The forecasts
#
# Put each model's predictive median after evenings $0, 1, \dots, n$ in `m1_medians` and
# `m2_medians`, which will hold $n + 1$ numbers each.

# %%
# BEGIN SOLUTION
evenings = np.arange(len(meals) + 1)
m1_medians = np.array([m1_median(meals[:i]) for i in evenings])
m2_medians = np.array([m2_median(meals[:i]) for i in evenings])
# END SOLUTION

# %%
check("4h", (m1_medians, m2_medians))

# %% [markdown]
# Plot both sets of forecasts with the meals, placing each forecast at the day that it is *for*.

# %% alt="Each day's meal in kg, as a dot, with a line for each model's forecasts. The exponential model's forecasts run below the log-normal model's, and below most of the meals."
# BEGIN SOLUTION
few = len(meals) <= 30
m1_style = {"color": "C2", "marker": "s" if few else "", "ls": "--", "label": "$M_1$, exponential"}
m2_style = {"color": "C0", "marker": "D" if few else "", "label": "$M_2$, log-normal"}
_, ax = plt.subplots()
ax.plot(
    evenings[1:],
    meals,
    "o",
    color=bl.plots.COLOURS["data"],
    ms=7 if few else 1,
    zorder=3,
    label="eaten",
)
ax.plot(evenings + 1, m1_medians, **m1_style)
ax.plot(evenings + 1, m2_medians, **m2_style)
ax.set(xlabel="day", ylabel="meal, and its forecast (kg)", ylim=(0, None))
ax.locator_params(axis="x", integer=True)
ax.figure.legend(loc="outside upper center", ncols=3)
plt.show()
# END SOLUTION

# %% [markdown] tags=["solution"]
# Each line starts from its prior's guess, and is nudged by every meal, less and less as the days
# pass. They are not heading for the same place. An exponential's median is only $\log 2 = 69\%$ of
# its mean, so for a dog with regular habits $M_1$ will go on forecasting too little. The numbers are
# in the report of part 4k.

# %% [markdown]
# ### 4i. The Bayes factor
#
# Put $\mathrm{BF}_{12}$ after evenings $0, 1, \dots, n$ in `factors`. What decides whether a meal
# moves it up or down?
#
# <!-- BEGIN SOLUTION -->
# An evidence is a product of one-step predictive densities, as you proved in exercise 1, part 1j.
# So each evening multiplies the Bayes factor by the ratio of the two models' densities for that
# day's meal:
#
# $$
# \begin{aligned}
# \mathrm{BF}_{12}(i) &= \mathrm{BF}_{12}(i - 1) \\
# &\quad {} \times
#   \frac{p(x_i \mid x_1, \dots, x_{i-1}, M_1)}{p(x_i \mid x_1, \dots, x_{i-1}, M_2)}.
# \end{aligned}
# $$
#
# It moves towards whichever model was less surprised. A meal near the usual size rewards the bolder
# forecast of $M_2$. A very large or very small one rewards $M_1$, which spreads its bets.
# <!-- END SOLUTION -->

# %%
# BEGIN SOLUTION
# A long record would round the factor itself to zero, so we keep its logarithm too.
log_factors = np.array([m1_log_evidence(meals[:i]) - m2_log_evidence(meals[:i]) for i in evenings])
factors = np.exp(log_factors)
# END SOLUTION

# %%
check("4i", factors)

# %% [markdown]
# Plot the factors on a logarithmic scale, where 3 to 1 for one model and 3 to 1 for the other lie
# equally far from a tie.

# %% alt="Line chart of the log Bayes factor, evening by evening, with a grey band for factors between 1/3 and 3. It starts at zero, rises briefly, then falls out of the band on the side that favours the log-normal model."
# BEGIN SOLUTION
_, ax = plt.subplots()
ax.axhspan(-np.log10(3), np.log10(3), color="0.5", alpha=0.15, lw=0, label="between 1/3 and 3")
ax.plot(evenings, log_factors / np.log(10), color="0.25", marker="o" if few else "")
ax.set(xlabel="evening", ylabel=r"$\log_{10} BF_{12}$")
ax.set_title("Above zero favours $M_1$; below zero favours $M_2$")
ax.locator_params(axis="x", integer=True)
ax.legend()
plt.show()
# END SOLUTION

# %% [markdown]
# ### 4j. Keep score
#
# A more homely test is to see how close the forecasts came. Each day, a model's *error* is the meal
# minus the median that it had forecast for that meal. Its running *mean squared error* (MSE) is the
# average of its squared errors so far. Put the running MSE after evenings $1, \dots, n$ in `m1_mse`
# and `m2_mse`, which will hold $n$ numbers each.
#
# <!-- BEGIN SOLUTION -->
# The forecast of meal $i$ is the one made on evening $i - 1$. So the first meal is forecast from
# the prior alone, and the last median, which is for a day still to come, is not scored.
# <!-- END SOLUTION -->


# %%
# BEGIN SOLUTION
def running_mse(forecasts):
    return np.cumsum((meals - forecasts) ** 2) / evenings[1:]


m1_mse, m2_mse = running_mse(m1_medians[:-1]), running_mse(m2_medians[:-1])
# END SOLUTION

# %%
check("4j", (m1_mse, m2_mse))

# %% [markdown]
# Plot the two running scores. Which model has forecast better so far?

# %% alt="Line chart of each model's running mean squared error, evening by evening. Both fall over the week, and the log-normal model's stays below the exponential model's."
# BEGIN SOLUTION
_, ax = plt.subplots()
ax.plot(evenings[1:], m1_mse, **m1_style)
ax.plot(evenings[1:], m2_mse, **m2_style)
ax.set(xlabel="evening", ylabel="running MSE (kg²)", ylim=(0, None))
ax.locator_params(axis="x", integer=True)
ax.legend()
plt.show()
# END SOLUTION

# %% [markdown] tags=["solution"]
# The tempting route pairs meal $i$ with the median of evening $i$. That "forecast" has already seen
# the meal and moved in response, so it tends to flatter the model, most of all in the early days.
# Here are the final scores each way.

# %% tags=["solution"]
scores = {
    "right": [m1_mse[-1], m2_mse[-1]],
    "forecasts that peek": [running_mse(m1_medians[1:])[-1], running_mse(m2_medians[1:])[-1]],
}
pd.DataFrame(scores, index=["M1", "M2"]).T.round(4)

# %% [markdown]
# ## Your advice
#
# ### 4k. A recommendation each evening
#
# On Kass and Raftery's scale, a Bayes factor of 3 or more either way is *positive* evidence, 20 is
# *strong* and 150 is *very strong*. Anything less than 3 is "not worth more than a bare mention".
# You agree to recommend a model whenever the evidence for it is at least positive.
#
# For evenings $1, \dots, n$, put your advice in `advice`: the number 1 to recommend $M_1$, 2 to
# recommend $M_2$, or 0 if it is too early to say.

# %%
# BEGIN SOLUTION
after_meals = np.array(factors[1:])
advice = np.zeros(len(meals), dtype=int)
advice[after_meals >= 3] = 1
advice[after_meals <= 1 / 3] = 2
# END SOLUTION

# %%
check("4k", advice)

# %% [markdown]
# Gather your results in one table for Coco's owner, with a row for each evening: the meal, both
# forecasts, both scores, the Bayes factor to four significant figures, and your advice.


# %%
# BEGIN SOLUTION
def in_words(log_factor):
    model = "M1" if log_factor > 0 else "M2"
    for threshold, grade in [(150, "very strong"), (20, "strong"), (3, "positive")]:
        if abs(log_factor) >= np.log(threshold):
            return f"{model} ({grade})"
    return "too early to say"


def from_evening_1(values):
    """A column that is blank on evening 0, when there has been no meal."""
    return [""] + [f"{value:.4g}" for value in values]


report = pd.DataFrame(
    {
        "meal": from_evening_1(meals),
        "M1 next": np.round(m1_medians, 4),
        "M2 next": np.round(m2_medians, 4),
        "M1 MSE": from_evening_1(m1_mse),
        "M2 MSE": from_evening_1(m2_mse),
        "BF12": [as_text(each) for each in log_factors],
        "advice": [in_words(each) for each in log_factors],
    }
)
report.rename_axis(columns="evening")
# END SOLUTION

# %% [markdown]
# ### 4l. The final word
#
# Coco's owner thought the two models equally probable at the start. What probability should he now
# give to $M_2$? Put it in `m2_probability`. What would you tell him, and with what cautions?
#
# <!-- BEGIN SOLUTION -->
# Posterior odds are prior odds times the Bayes factor. The prior odds are 1, so the odds on $M_1$
# are now $\mathrm{BF}_{12}$ to 1, and $\Pr(M_2 \mid x) = 1/(1 + \mathrm{BF}_{12})$. The cell below
# words the advice. It comes with three cautions.
#
# - **The threshold is a convention.** Jeffreys's scale draws its first line at $\sqrt{10} = 3.16$,
#   so an evening that just passes ours may fail his. Advice can also be withdrawn after a surprise.
# - **The two scores measure different things.** The MSE judges only the centre of each forecast,
#   and the Bayes factor judges the whole distribution, priors included. They need not agree.
# - **The better of two models may still be poor.** Neither lets Coco's appetite decline with time,
#   which was her owner's worry in the first place.
# <!-- END SOLUTION -->

# %%
# BEGIN SOLUTION
m2_probability = 1 / (1 + factors[-1])
closer = "M1" if m1_mse[-1] < m2_mse[-1] else "M2"
tomorrow = {"M1": m1_medians[-1], "M2": m2_medians[-1]}[verdict.favours]
chance = "over 0.999" if m2_probability > 0.999 else f"{m2_probability:.3g}"
print(f"Advice: {in_words(log_factors[-1])}. The probability of M2 is {chance}.")
print(f"The evidence favours {verdict.favours}, and {closer} has the smaller MSE.")
print(f"Under {verdict.favours}, a bowl of {tomorrow:.2f} kg has an even chance of being enough.")
# END SOLUTION

# %%
check("4l", m2_probability)

# %% [markdown] tags=["solution"]
# These are the headline results.

# %% tags=["solution"]
check.assert_all_right()
record(
    bf12=factors[-1],
    m1_log_evidence=m1_log_evidence(meals),
    m2_log_evidence=m2_log_evidence(meals),
    m1_median=m1_medians[-1],
    m2_median=m2_medians[-1],
    m1_mse=m1_mse[-1],
    m2_mse=m2_mse[-1],
    advice=in_words(log_factors[-1]),
)

# %% [markdown]
# ## Recap
#
# - A Bayes factor compares two densities of the *same* data. It should not depend on their units.
# - Forecasts and evidence can both be updated one observation at a time.
# - A forecast can be scored only on what it has not seen.
#
# **Next:** in [exercise 5](exercise_05_placenta_previa.ipynb), a Bayes factor and an estimate seem to
# disagree. Then [lab 5](lab_05_decision_theory.ipynb) turns a posterior into a decision.

# %%
check.progress()
