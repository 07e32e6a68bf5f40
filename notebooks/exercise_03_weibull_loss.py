# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Exercise 3: Which estimate costs least?
#
# You have timed some components until they failed, and you have a whole posterior distribution to
# show for it. Your colleague wants one number. Should you give the posterior's mean, its median or
# its mode? That depends on what an error costs, and in this exercise you will price all three.
#
# By the end you will be able to
#
# - simulate lifetimes, update a conjugate prior on them, and draw from the posterior;
# - find the expected loss of an estimate, both by simulation and exactly;
# - tell when ten thousand draws are not enough to trust.
#
# **Before this:** [conjugate priors](lab_02_conjugate_priors.ipynb) and
# [decision theory](lab_05_decision_theory.ipynb).
# **Time:** about 120 minutes, in two sittings: 45 minutes for the posterior, and 75 for the losses.
#
# Run the `check` cell after each answer. If you are stuck, `check.hint("3a")` gives a hint.

# %% tags=["parameters"]
seed = 1  # of the simulated lifetimes and of every draw
n = 20  # how many lifetimes to simulate; None uses the fixed three of part 3k
repeats = 200  # how often part 3k repeats its simulation

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import integrate, special, stats

import bayeslab as bl
from bayeslab.course import Checker, dataset, record, whole_number

bl.plots.use_theme()
seed = whole_number("seed", seed)
repeats = whole_number("repeats", repeats, least=40, most=100_000)

# %% [markdown]
# ## The model
#
# A lifetime $y$ has a *Weibull* distribution with scale $\lambda$ and shape $k$ if
#
# $$\Pr(Y \le y) = 1 - \exp\left[-(y/\lambda)^k\right], \qquad y > 0.$$
#
# We take the shape as known, $k = 0.4$. A shape below 1 describes components that mostly fail
# young, while the survivors last a very long time. The algebra is simplest in terms of
# $\beta = \lambda^k$, for then the density, which is the derivative of the line above, is
#
# $$p(y \mid \beta) = \frac{k\,y^{k-1}}{\beta} \exp\left(-\frac{y^k}{\beta}\right).$$
#
# So $\beta$ is our unknown. Its prior is *inverse gamma*, which means that $1/\beta$ has a gamma
# distribution with shape $a$ and rate $b$. The InverseGamma$(a, b)$ density is
#
# $$p(\beta) = \frac{b^a}{\Gamma(a)}\,\beta^{-a-1} e^{-b/\beta}.$$
#
# SciPy calls it `stats.invgamma(a, scale=b)`. You will also need its *moments*, the means of the
# powers of $\beta$:
#
# $$\mathrm{E}[\beta^r] = b^r\,\frac{\Gamma(a - r)}{\Gamma(a)} \quad\text{if } r < a.$$
#
# If $r \ge a$, the density's tail is too heavy, and the moment is infinite. We start from
# $a_0 = 0.1$ and $b_0 = 2$, a prior so vague that even its mean is infinite.
#
# Here are your lifetimes, in days. Simulated ones have $\lambda = 1$.

# %% tags=["data"]
lifetimes = dataset("exercise_03_weibull_loss", seed=seed, n=n)

# %%
check = Checker("exercise_03_weibull_loss", lifetimes)
k, a0, b0 = 0.4, 0.1, 2
print(f"{len(lifetimes)} lifetimes, from {lifetimes.min():.2g} to {lifetimes.max():.3g} days")

# %% [markdown]
# ## From lifetimes to a posterior
#
# ### 3a. Simulate lifetimes
#
# The *quantile function* takes a probability $u$ to the lifetime $y$ with $\Pr(Y \le y) = u$. Feed
# it uniform random numbers and it returns random lifetimes. Derive it, and write it so that `u`
# may be an array.
#
# <!-- BEGIN SOLUTION -->
# From $u = 1 - \exp[-(y/\lambda)^k]$ we get $(y/\lambda)^k = -\log(1 - u)$, and so
#
# $$y = \lambda\,[-\log(1 - u)]^{1/k}.$$
# <!-- END SOLUTION -->


# %%
def weibull_quantile(u, scale, k):
    """The lifetime that has probability u below it."""
    # BEGIN SOLUTION
    return scale * (-np.log(1 - u)) ** (1 / k)
    # END SOLUTION


# %%
check("3a", weibull_quantile)

# %% [markdown]
# Try it out: simulate 20 lifetimes with scale 1 and shape 0.4, and print them in order. How much
# longer is the longest than the shortest? Take your random numbers from a seeded generator, as
# below, so that running a cell again gives the same answer.

# %%
rng = np.random.default_rng([seed, 1])
# BEGIN SOLUTION
trial = np.sort(weibull_quantile(rng.uniform(size=20), 1, k))
print(" ".join(f"{y:.2g}" for y in trial))
print(f"They span {np.log10(trial[-1] / trial[0]):.1f} powers of ten.")
# END SOLUTION

# %% [markdown]
# ### 3b. Update the prior
#
# Show that after independent lifetimes $y_1, \dots, y_n$ the posterior of $\beta$ is again inverse
# gamma, and write a function that returns its parameters $(a_n, b_n)$.
#
# <!-- BEGIN SOLUTION -->
# Multiply the prior by the $n$ densities, and keep only the factors that contain $\beta$:
#
# $$
# \begin{aligned}
# p(\beta \mid y) &\propto \beta^{-a_0-1} e^{-b_0/\beta} \prod_{i=1}^n
#   \frac{1}{\beta} e^{-y_i^k/\beta} \\
# &= \beta^{-(a_0+n)-1} \exp\left(-\frac{b_0 + \sum_i y_i^k}{\beta}\right).
# \end{aligned}
# $$
#
# This has the form of the inverse gamma density, with $a_n = a_0 + n$ and
# $b_n = b_0 + \sum_i y_i^k$. Two densities that are proportional are equal, as both integrate to 1.
# <!-- END SOLUTION -->


# %%
def update(y, k, a0, b0):
    """The posterior's (a, b) after the array of lifetimes y."""
    # BEGIN SOLUTION
    return a0 + len(y), b0 + np.sum(np.power(y, k))
    # END SOLUTION


# %%
check("3b", update)

# %% [markdown]
# ### 3c. Three estimates
#
# Write a function that returns the mean, the median and the mode of InverseGamma$(a, b)$, in that
# order, for $a > 1$. Two of them have simple formulas, and SciPy can find the third.
#
# <!-- BEGIN SOLUTION -->
# The mean is the moment with $r = 1$. Since $\Gamma(a) = (a - 1)\,\Gamma(a - 1)$, it is
# $b/(a - 1)$. For the mode, the log density is $-(a + 1)\log\beta - b/\beta$ plus a constant. Its
# derivative, $-(a + 1)/\beta + b/\beta^2$, is zero at $b/(a + 1)$. The median is the quantile at
# one half, which has no closed form.
# <!-- END SOLUTION -->


# %%
def estimates(a, b):
    """The (mean, median, mode) of InverseGamma(a, b)."""
    # BEGIN SOLUTION
    return b / (a - 1), stats.invgamma.ppf(0.5, a, scale=b), b / (a + 1)
    # END SOLUTION


# %%
check("3c", estimates)

# %% [markdown]
# Find the posterior for your `lifetimes`, and print its three estimates. In which order do they
# come?

# %%
# BEGIN SOLUTION
a, b = update(lifetimes, k, a0, b0)
mean, median, mode = estimates(a, b)
print(f"The posterior is InverseGamma({a:.1f}, {b:.4f}).")
print(f"mean {mean:.4f}, median {median:.4f}, mode {mode:.4f}")
# END SOLUTION

# %% [markdown] tags=["solution"]
# The posterior has a long right tail, so the three always come in the same order: the mode is
# lowest and the mean highest. The package's exact solver finds the same posterior.

# %% tags=["solution"]
model = bl.WeibullInverseGamma(k=k, shape=a0, scale=b0)
beta = bl.exact(model, lifetimes)["beta"]
np.testing.assert_allclose((a, b), (beta.shape, beta.scale))
assert mode < median < mean

# %% [markdown]
# ### 3d. Draw from the posterior
#
# Write `draw_posterior` with the help of `rng.gamma`. Take 10,000 draws from the posterior of your
# `lifetimes`, and put their 25%, 50% and 75% quantiles in `quartiles`. The check allows for the
# luck of the draw.


# %%
def draw_posterior(a, b, size, rng):
    """An array of `size` draws from InverseGamma(a, b)."""
    # BEGIN SOLUTION
    return 1 / rng.gamma(a, scale=1 / b, size=size)
    # END SOLUTION


# %%
rng = np.random.default_rng([seed, 2])
# BEGIN SOLUTION
draws = draw_posterior(a, b, 10_000, rng)
quartiles = np.quantile(draws, [0.25, 0.5, 0.75])
print("simulated", quartiles.round(2), " exact", beta.quantile([0.25, 0.5, 0.75]).round(2))
# END SOLUTION

# %%
check("3d", quartiles)

# %% [markdown]
# ## Second sitting
#
# This is a good place for a break. When you come back, run all the cells above again, so that your
# answers so far are in memory.

# %% [markdown]
# ## The price of an estimate
#
# A *loss function* says what it costs to report $d$ when the truth is $\beta$. We compare the
# *absolute* and the *quadratic* loss,
#
# $$L_1(\beta, d) = |\beta - d|, \qquad L_2(\beta, d) = (\beta - d)^2.$$
#
# We do not know $\beta$, so we average the loss over its posterior. The result,
# $\mathrm{E}[L(\beta, d) \mid y]$, is the *posterior expected loss* of $d$, also called its
# *posterior risk*. You may hear it called the Bayes risk too. As in lab 5, we keep that name for
# the loss of a whole rule, averaged over the prior and over all the data that might arise.
#
# ### 3e. Expected loss by simulation
#
# An average over the posterior can be estimated by an average over draws from it. Write a function
# that does so for both losses. The check supplies draws of its own; part 3k shows why.


# %%
def simulated_losses(estimate, draws):
    """The average (absolute, quadratic) loss of one estimate over an array of draws."""
    # BEGIN SOLUTION
    errors = draws - estimate
    return np.mean(np.abs(errors)), np.mean(errors**2)
    # END SOLUTION


# %%
check("3e", simulated_losses)

# %% [markdown]
# ### 3f. Expected loss exactly
#
# Now find the same two quantities without simulation, for $\beta \sim$ InverseGamma$(a, b)$ with
# $a > 2$. The quadratic loss needs only the mean and the variance. The absolute loss can be written
# with inverse gamma CDFs. Or you may integrate it numerically, once on each side of $d$:
# `integrate.quad(f, low, high)[0]` is the integral of a function `f`, and `high` may be `np.inf`.
#
# <!-- BEGIN SOLUTION -->
# **Quadratic loss.** Let $m = b/(a - 1)$ be the mean. The moment with $r = 2$ is
# $b^2/[(a - 1)(a - 2)]$, and subtracting $m^2$ leaves the variance, $m^2/(a - 2)$. Now square
# $\beta - d = (\beta - m) + (m - d)$. The cross term has mean zero, so
#
# $$\mathrm{E}[(\beta - d)^2] = \frac{m^2}{a - 2} + (m - d)^2.$$
#
# **Absolute loss.** $|\beta - d|$ equals $\beta - d$, except that where $\beta < d$ we must add
# $2(d - \beta)$. Write $p_a$ and $F_a$ for the density and the CDF of InverseGamma$(a, b)$. Then
#
# $$\mathrm{E}|\beta - d| = m - d + 2d\,F_a(d) - 2\int_0^d \beta\,p_a(\beta)\,d\beta.$$
#
# Multiplying the density by $\beta$ lowers its shape by one:
#
# $$
# \begin{aligned}
# \beta\,p_a(\beta) &= \frac{b}{a - 1} \cdot
#   \frac{b^{a-1}}{\Gamma(a - 1)}\,\beta^{-(a-1)-1} e^{-b/\beta} \\
# &= m\,p_{a-1}(\beta).
# \end{aligned}
# $$
#
# So the last integral is $m\,F_{a-1}(d)$, and
#
# $$\mathrm{E}|\beta - d| = m - d + 2\,[d\,F_a(d) - m\,F_{a-1}(d)].$$
# <!-- END SOLUTION -->


# %%
def exact_losses(estimate, a, b):
    """The expected (absolute, quadratic) loss of one estimate under InverseGamma(a, b)."""
    # BEGIN SOLUTION
    m, d = b / (a - 1), estimate
    overshoot = d * stats.invgamma.cdf(d, a, scale=b) - m * stats.invgamma.cdf(d, a - 1, scale=b)
    return m - d + 2 * overshoot, m**2 / (a - 2) + (m - d) ** 2
    # END SOLUTION


# %%
check("3f", exact_losses)

# %% [markdown] tags=["solution"]
# Numerical integration agrees with the formula for the absolute loss, here at the posterior median.

# %% tags=["solution"]
below = integrate.quad(lambda value: (median - value) * beta.density(value), 0, median)[0]
above = integrate.quad(lambda value: (value - median) * beta.density(value), median, np.inf)[0]
np.testing.assert_allclose(below + above, exact_losses(median, a, b)[0], rtol=1e-5)

# %% [markdown]
# ### 3g. Price the three estimates
#
# For your `lifetimes`, put the exact expected losses in `losses`: an array with three rows (mean,
# median, mode) and two columns (absolute, quadratic). Show the simulated ones beside them.

# %%
# BEGIN SOLUTION
names = ["mean", "median", "mode"]
columns = ["absolute", "quadratic", "absolute, simulated", "quadratic, simulated"]
losses = np.array([exact_losses(d, a, b) for d in estimates(a, b)])
simulated = np.array([simulated_losses(d, draws) for d in estimates(a, b)])
table = pd.DataFrame(np.hstack([losses, simulated]), index=names, columns=columns)
table.map("{:.5g}".format)
# END SOLUTION

# %%
check("3g", losses)

# %% [markdown]
# ### 3h and 3i. Name the winners
#
# Which estimate is best under each loss? Set `best_absolute` and `best_quadratic` to `"mean"`,
# `"median"` or `"mode"`. Then show that no other number at all could do better.
#
# <!-- BEGIN SOLUTION -->
# The expected quadratic loss is the variance plus $(m - d)^2$. The first term does not involve $d$
# and the second is never negative, so the best $d$ is the **mean** $m$.
#
# For the absolute loss, raise $d$ a little. The loss rises at rate 1 if $\beta < d$, which has
# probability $F(d)$, and falls at rate 1 otherwise. So the expected loss has slope
# $F(d) - [1 - F(d)] = 2F(d) - 1$. That is negative below the **median** and positive above it.
#
# The mode wins neither contest. It is best when only a very near miss counts, and all other errors
# cost the same.
# <!-- END SOLUTION -->

# %%
# BEGIN SOLUTION
best_rows = np.argmin(losses, axis=0)  # the row with the least loss, in each column
best_absolute, best_quadratic = names[best_rows[0]], names[best_rows[1]]
print(f"Absolute loss: the {best_absolute}. Quadratic loss: the {best_quadratic}.")
# END SOLUTION

# %%
check("3h", best_absolute)
check("3i", best_quadratic)

# %% [markdown] tags=["solution"]
# The figure prices every estimate in the neighbourhood, and marks the three from the table. The
# median sits at the bottom of the left curve, and the mean at the bottom of the right one.

# %% alt="Two U-shaped curves of expected loss against the estimate of beta, with the posterior mean, median and mode marked. Absolute loss is lowest at the median, and quadratic loss at the mean." tags=["solution"]
candidates = np.linspace(mode - (mean - mode) / 3, mean + (mean - mode) / 2, 100)
_, axes = plt.subplots(1, 2, figsize=(7, 3), gridspec_kw={"wspace": 0.08})
for column, (ax, loss) in enumerate(zip(axes, ["absolute", "quadratic"], strict=True)):
    ax.plot(candidates, [exact_losses(d, a, b)[column] for d in candidates])
    for name, d, row, marker in zip(names, estimates(a, b), losses, "osD", strict=True):
        ax.plot(d, row[column], marker, color=bl.plots.COLOURS["data"], label=name)
    ax.set(xlabel=r"estimate of $\beta$", ylabel=f"expected {loss} loss")
axes[1].legend(frameon=True)
plt.show()

# %% [markdown]
# ## Less data, and more
#
# ### 3j. Three sample sizes
#
# Simulate 100 fresh lifetimes with scale 1. Make the table of part 3g, exact and simulated, from
# the first 3 of them, from the first 20 and from all 100.

# %%
rng = np.random.default_rng([seed, 3])
# BEGIN SOLUTION
fresh = weibull_quantile(rng.uniform(size=100), 1, k)
rows = {}
for size in (3, 20, 100):
    a_n, b_n = update(fresh[:size], k, a0, b0)
    sample = draw_posterior(a_n, b_n, 10_000, rng)
    for name, d in zip(names, estimates(a_n, b_n), strict=True):
        rows[size, name] = np.append(exact_losses(d, a_n, b_n), simulated_losses(d, sample))
study = pd.DataFrame(rows, index=columns).T
study.index.names = ["n", "estimate"]
study.map("{:.3g}".format)
# END SOLUTION

# %% [markdown]
# Now measure how much the choice of estimate matters. For each of the three sizes, in order, divide
# the mode's exact quadratic loss by the mean's, and put the three ratios in `penalties`.

# %%
# BEGIN SOLUTION
quadratic = study["quadratic"]
penalties = np.array([quadratic[size, "mode"] / quadratic[size, "mean"] for size in (3, 20, 100)])
print(penalties.round(3))
# END SOLUTION

# %%
check("3j", penalties)

# %% [markdown]
# Comment on your table. What changes as $n$ grows, and what does not? Where do the simulated
# losses stray furthest from the exact ones?
#
# <!-- BEGIN SOLUTION -->
# **The winners never change.** In the exact columns the median has the least absolute loss and the
# mean the least quadratic loss at every size, as parts 3h and 3i proved they must.
#
# **Losses shrink as data arrive.** The posterior's standard deviation is $m/\sqrt{a_n - 2}$. Once
# its mean $m$ has settled near the truth, the absolute loss falls like $1/\sqrt{n}$ and the
# quadratic loss like $1/n$.
#
# **The choice matters less and less.** Putting $d = b/(a + 1)$ in the formula of part 3f gives the
# ratio $1 + 4(a_n - 2)/(a_n + 1)^2$, in which the lifetimes have cancelled. The mode costs 26% more
# than the mean at $n = 3$, 16% more at $n = 20$ and 4% more at $n = 100$. The posterior is becoming
# symmetric, and its three centres are merging.
#
# **Simulation is least reliable for the quadratic loss at $n = 3$.** Elsewhere, 10,000 draws are
# usually right to a few per cent. There, they can miss by a quarter or more.
# <!-- END SOLUTION -->

# %% [markdown]
# ### 3k. When simulation lets you down
#
# Run a simulation again with another seed, and its average comes out a little different. The
# standard deviation of such averages is their *standard error*. For an average of $S$ independent
# values it is $s/\sqrt{S}$, where $s$ is the standard deviation of one value.
#
# A simulation's standard error is called its *Monte Carlo error*. It shrinks as $S$ grows, and that
# is the reason to trust a simulation. But the argument needs $s$ to be finite.
#
# With our prior, what is the least number of lifetimes for which the simulated *quadratic* loss
# has a finite Monte Carlo error? Put it in `least_n`.
#
# <!-- BEGIN SOLUTION -->
# The values being averaged are $(\beta - d)^2$. Their variance involves the mean of their square,
# and so $\mathrm{E}[\beta^4]$. That is finite only if $a_n = 0.1 + n > 4$, which first holds at
# $n = 4$. At $n = 3$ the expected loss is finite, since $3.1 > 2$, and the average does converge to
# it in the end. But it has no standard error, and it converges very slowly.
# <!-- END SOLUTION -->

# %%
# BEGIN SOLUTION
least_n = 1
while a0 + least_n <= 4:
    least_n += 1
# END SOLUTION

# %%
check("3k", least_n)

# %% [markdown]
# See it happen. Take the three lifetimes below and estimate the posterior mean's quadratic loss
# from 10,000 draws. Do that `repeats` times, and divide each result by the exact loss. How widely
# do the ratios spread? Do the same for the absolute loss.

# %%
three = np.array([0.05, 1.7, 0.4])
rng = np.random.default_rng([seed, 4])
# BEGIN SOLUTION
a3, b3 = update(three, k, a0, b0)
mean3 = estimates(a3, b3)[0]
exact3 = np.array(exact_losses(mean3, a3, b3))
print(f"Exact losses of the mean: absolute {exact3[0]:.4f}, quadratic {exact3[1]:.4f}")

ratios = []
for _ in range(repeats):
    sample = draw_posterior(a3, b3, 10_000, rng)
    ratios.append(simulated_losses(mean3, sample) / exact3)
spread = np.quantile(ratios, [0, 0.025, 0.5, 0.975, 1], axis=0)
headings = ["least", "2.5%", "median", "97.5%", "greatest"]
pd.DataFrame(spread.T, index=["absolute", "quadratic"], columns=headings).round(2)
# END SOLUTION

# %% [markdown] tags=["solution"]
# The absolute loss behaves well: its ratios stay close to 1. The quadratic loss does not. Much of
# it comes from values of $\beta$ so large that 10,000 draws rarely include one. Most runs miss them
# and come out too low, and the odd run that catches one comes out far too high.
#
# The tempting route is to run the simulation once and report it to four figures. Nothing in a
# single run warns you that even the first figure may be wrong. When a tail is heavy, integrate.
#
# ### A note on the Bayes risk
#
# Each expected loss above is $b_n$, or its square, times a factor that depends only on $n$. The
# Bayes risk would average that over all the data the prior thinks possible. But $b_n$ has mean
# $b_0 + n\,\mathrm{E}[\beta]$, and our prior's $\mathrm{E}[\beta]$ is infinite. So every rule here
# has an infinite Bayes risk, while its posterior expected loss is finite and useful. The two
# really are different things.

# %% [markdown]
# ### 3l. Back to days
#
# Your colleague thinks in terms of the scale $\lambda$, which is in days: it is the age by which
# 63% of components have failed. A sturdier design has just given the lifetimes 1, 32 and 243 days
# on the test bench. With the same $k$ and the same prior, find the posterior median and the
# posterior mean of $\lambda$ for this design. Put them in `scale_median` and `scale_mean`. You may
# want `special.gamma`.
#
# <!-- BEGIN SOLUTION -->
# We have $\lambda = \beta^{1/k}$. This is an increasing function, so half of the posterior still
# lies below the transformed median. The mean does not carry over in that way: it is the moment
# $\mathrm{E}[\beta^r]$ with $r = 1/k = 2.5$, which is finite since $a_n = 3.1$.
# <!-- END SOLUTION -->

# %%
sturdy = np.array([1, 32, 243])
# BEGIN SOLUTION
a_sturdy, b_sturdy = update(sturdy, k, a0, b0)
beta_mean, beta_median, _ = estimates(a_sturdy, b_sturdy)
scale_median = beta_median ** (1 / k)
scale_mean = b_sturdy ** (1 / k) * special.gamma(a_sturdy - 1 / k) / special.gamma(a_sturdy)
# END SOLUTION

# %%
check("3l", (scale_median, scale_mean))

# %% [markdown] tags=["solution"]
# There are two tempting routes. One reports $\beta$ as if it were the scale. Our simulations could
# never have exposed that, because $1^k = 1$: test your code on values other than 1. The other
# raises the mean of $\beta$ to the power $1/k$, which gives the tail too little weight.

# %% tags=["solution"]
routes = {
    "right": (scale_median, scale_mean),
    "β taken for the scale": (beta_median, beta_mean),
    "summaries of β, raised to 1/k": (beta_median ** (1 / k), beta_mean ** (1 / k)),
}
pd.DataFrame(routes, index=["median (days)", "mean (days)"]).T.round(2)

# %% [markdown] tags=["solution"]
# These are the headline results.

# %% tags=["solution"]
check.assert_all_right()
record(
    posterior_mean=mean,
    posterior_median=median,
    posterior_mode=mode,
    least_absolute_loss=np.min(losses, axis=0)[0],
    least_quadratic_loss=np.min(losses, axis=0)[1],
    simulated_quadratic_loss=round(simulated[0, 1], 4),
    sturdy_scale_median=scale_median,
    sturdy_scale_mean=scale_mean,
)

# %% [markdown]
# ## Recap
#
# - No estimate is best in itself. Choose the loss first, and the posterior chooses the estimate.
# - A posterior expected loss is an integral. Draws approximate it well only if the loss has a
#   finite variance, so look at the tail before you trust them.
# - Before you report a number, ask which parameter it describes, and in which units.
#
# **Next:** [exercise 7](exercise_07_air_conditioners.ipynb) makes a decision when even the model is
# in doubt. Then [lab 6](lab_06_mcmc.ipynb) draws from posteriors that have no formula.

# %%
check.progress()
