# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Exercise 10: How much is too much? A sampler and a decision
#
# To measure the toxicity of a compound, a laboratory gave it to five animals at each of several
# doses, and counted the deaths. Such an experiment is a *bioassay*. It is kept small for good
# reason, so we owe it to the animals to learn all that we can from it, and to claim no more.
#
# You must recommend a dose for the next study. No formula gives this posterior, so you will write a
# sampler of your own, test it, and trust it with the decision.
#
# **You will practise** logistic regression, the Laplace approximation, the Metropolis algorithm,
# and choosing an action by its expected loss.
#
# **Before this:** the labs on [decision theory](lab_05_decision_theory.ipynb),
# [MCMC](lab_06_mcmc.ipynb) and [regression](lab_09_regression.ipynb). **Time:** about 90 minutes.
#
# The data are from Racine and others (1986). The next study and its losses are invented.
#
# The real experiment had four doses, and so twenty animals. If you set `n` below, or were given a
# personal copy, you have a simulated experiment instead. Either way, work from the data that are
# printed below.

# %% tags=["parameters"]
seed = 1  # for the chain, and for simulated data
n = None  # None uses the real experiment; a number simulates that many doses, of five animals each

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import optimize
from scipy.special import expit, log_expit

import bayeslab as bl
from bayeslab.course import Checker, dataset, record, whole_number

bl.plots.use_theme()
seed = whole_number("seed", seed)

# %% tags=["data"]
assay = dataset("exercise_10_bioassay", seed=seed, n=n)

# %% [markdown]
# Work each part with NumPy and SciPy, then run the `check` below it. If you are stuck,
# `check.hint("1a")` gives a hint. Some cells draw a figure once the parts that they need are right.

# %%
check = Checker("exercise_10_bioassay", assay)
log_dose, deaths = assay["log_dose"], assay["deaths"]
print("log dose:", np.array2string(log_dose, threshold=20))
print("deaths out of 5:", np.array2string(deaths, threshold=20))

# %% [markdown]
# ## 1. The curve and its peak
#
# At the log dose $x_i$, each of the five animals dies with probability $p_i$, independently of the
# others. The log odds of death are a straight line in the log dose:
#
# $$
# \begin{aligned}
# y_i &\sim \text{Binomial}(5, p_i), \\
# p_i &= \text{expit}(\alpha + \beta x_i), \\
# \text{expit}(z) &= \frac{1}{1 + e^{-z}}.
# \end{aligned}
# $$
#
# We give $\alpha$ and $\beta$ flat priors over the whole line. These are *improper*: their area is
# infinite. So we must make sure that the area under prior times likelihood is finite.
#
# It would not be if every animal below some dose had lived, and every animal above it had died. Ever
# steeper curves would then fit ever better, and there would be no posterior to sample. Here at least
# two different doses had both a death and a survivor, which rules that out.
#
# **1a.** Write the log posterior, up to a constant. `theta` is the pair $(\alpha, \beta)$, and the
# other two arguments are arrays. A sampler will try some wild values, so use `log_expit(z)`, which is
# accurate where `np.log(expit(z))` is not. Note that $1 - \text{expit}(z) = \text{expit}(-z)$.


# %%
def log_posterior(theta, log_dose, deaths):
    """The log posterior of theta = (alpha, beta), up to a constant, with five animals a dose."""
    # BEGIN SOLUTION
    z = theta[0] + theta[1] * log_dose
    survivors = 5 - deaths
    return np.sum(deaths * log_expit(z) + survivors * log_expit(-z))
    # END SOLUTION


# %%
check("1a", log_posterior)

# %% [markdown] tags=["solution"]
# Flat priors add only a constant, and so do the binomial coefficients. What remains is $\log p_i$
# for each death, and $\log(1 - p_i)$ for each survivor.

# %% [markdown]
# **1b.** Find the posterior `mode`, the pair $(\alpha, \beta)$ at the peak.
# `optimize.minimize(f, start).x` is the point at which a function `f` is *least*.

# %%
# BEGIN SOLUTION
mode = optimize.minimize(lambda theta: -log_posterior(theta, log_dose, deaths), [0, 1]).x
print(mode.round(2))
# END SOLUTION

# %%
check("1b", mode)

# %% [markdown]
# The *Laplace approximation* is the normal distribution with the same peak and the same curvature
# there. Its covariance is the inverse of $H$, the matrix of second derivatives of minus the log
# posterior. We can find $H$ in three steps. Write $z_i = \alpha + \beta x_i$.
#
# 1. The derivative of $p = \text{expit}(z)$ is $p(1-p)$. So $\log p$ has the derivative $1 - p$, and
#    $\log(1 - p)$ has the derivative $-p$.
# 2. One dose's log likelihood therefore has the derivative $y_i(1 - p_i) - (5 - y_i)p_i = y_i - 5p_i$
#    in $z_i$. Its second derivative is $-5p_i(1-p_i)$.
# 3. By the chain rule, each derivative in $\beta$ brings a factor $x_i$, and each in $\alpha$ a
#    factor 1.
#
# Adding over the doses, and changing the sign,
#
# $$
# H = \sum_i 5\,p_i\,(1 - p_i) \begin{pmatrix} 1 & x_i \\ x_i & x_i^2 \end{pmatrix},
# $$
#
# with each $p_i$ taken at the mode.
#
# **1c.** Find that 2 × 2 `covariance`, and from it `laplace_sds`, the approximate posterior
# standard deviations of $\alpha$ and $\beta$.

# %%
# BEGIN SOLUTION
curvature = np.zeros((2, 2))
for x in log_dose:
    p = expit(mode[0] + mode[1] * x)
    curvature += 5 * p * (1 - p) * np.array([[1, x], [x, x**2]])
covariance = np.linalg.inv(curvature)
laplace_sds = np.sqrt(np.diag(covariance))
correlation = covariance[0, 1] / laplace_sds.prod()
print(f"standard deviations {laplace_sds.round(2)}; correlation {correlation:.2f}")
# END SOLUTION

# %%
check("1c", laplace_sds)

# %% [markdown]
# ## 2. Your own sampler
#
# With few animals the posterior need not look normal. But the approximation tells a sampler where to
# start, and how far and in which directions to jump. One step of the *Metropolis* algorithm goes:
#
# 1. Propose the current point plus a random jump.
# 2. Take a uniform number $u$ between 0 and 1. Move to the proposal if $u$ is less than the density
#    there divided by the density at the current point. Otherwise stay.
# 3. Record where you now are, whether or not you moved.
#
# **2a.** Write it. The random numbers are handed in, so the check can follow your chain step for
# step. `log_density` gives the *log* of the density at one point.
# `jumps` has a row for each step, and `uniforms` a number for
# each. Return an array of the same shape as `jumps`, holding the position *after* each step.


# %%
def metropolis(log_density, start, jumps, uniforms):
    """The chain's position after each step: an array of the same shape as `jumps`."""
    # BEGIN SOLUTION
    chain = np.empty(jumps.shape)
    point, height = start, log_density(start)
    for i in range(len(jumps)):
        proposal = point + jumps[i]
        proposed_height = log_density(proposal)
        if np.log(uniforms[i]) < proposed_height - height:
            point, height = proposal, proposed_height
        chain[i] = point
    return chain
    # END SOLUTION


# %%
check("2a", metropolis)

# %% [markdown] tags=["solution"]
# On the log scale the ratio of densities becomes a difference, in which the unknown constant
# cancels. Keeping the current point's `height` saves half of the work. The line that records the
# position stands outside the `if`: staying put is how the chain gives extra weight to a good place.

# %% [markdown]
# **2b.** Run it on your posterior for 40,000 steps, and call the result `chain`. Start at the mode,
# so that no steps need be thrown away. Draw the jumps from a normal distribution with mean zero and
# covariance `3 * covariance`, a good size in two dimensions: `rng.multivariate_normal` makes them.
# Find `slope_mean`, the posterior mean of $\beta$.
#
# From here on your answers carry Monte Carlo error, and the checks allow for it.

# %%
rng = np.random.default_rng(seed)
# BEGIN SOLUTION
jumps = rng.multivariate_normal([0, 0], 3 * covariance, size=40_000, method="cholesky")
uniforms = rng.random(40_000)
chain = metropolis(lambda theta: log_posterior(theta, log_dose, deaths), mode, jumps, uniforms)
alpha, beta = np.transpose(chain)  # the chain's two columns
slope_mean = beta.mean()
print(f"The slope has mean {slope_mean:.1f} and sd {beta.std():.1f}.")
print(f"Laplace gave {mode[1]:.1f} and {laplace_sds[1]:.1f}.")
# END SOLUTION

# %%
check("2b", slope_mean)

# %% [markdown]
# Look at a chain before you use it. On the left are the first 2,000 slopes, which should cross their
# range many times, with no drift and no long flat stretch. On the right is every tenth draw, with a
# cross at the mode. A normal posterior would make an ellipse centred on that cross. Does yours?


# %% alt="Left, the chain's slope against the step: a dense fuzz with upward spikes. Right, a scatter of slope against intercept: a cloud that leans and fans out to the upper right, with a cross at the mode near its narrow end."
def draw_chain(chain, mode):
    _, (left, right) = plt.subplots(1, 2, figsize=(8, 3.4))
    bl.plots.traces(chain[:2000, 1], left, ylabel=r"slope, $\beta$")
    right.scatter(chain[::10, 0], chain[::10, 1], s=6, alpha=0.25, linewidths=0)
    right.plot(mode[0], mode[1], "X", color="black", markeredgecolor="white", markersize=10)
    right.set(xlabel=r"intercept, $\alpha$", ylabel=r"slope, $\beta$")
    plt.show()
    print(f"The chain moved at {np.mean(np.diff(chain[:, 1]) != 0):.0%} of its steps.")


if check.passed("1b", "2b"):
    if "chain" in globals() and np.shape(chain)[1:] == (2,):
        draw_chain(np.array(chain), mode=check.answer("1b"))
    else:
        print("To see the figure, give `chain` a row for each step, and two columns.")

# %% [markdown] tags=["solution"]
# With the real data the cloud has a long tail towards steep slopes. The experiment can rule out a
# shallow curve, but can hardly tell a steep one from a cliff. So the mean slope lies well above the
# mode, and the Laplace approximation, being symmetric, misses this.

# %% [markdown]
# ## 3. Questions for the draws
#
# Each draw is a whole dose-response curve. To learn about any feature of the curve, work it out for
# every draw.
#
# Toxicologists quote the *LD50*, the dose at which half of the animals die. It makes sense only if
# the compound is harmful, so leave out any draws in which $\beta \le 0$.
#
# **3a.** Express the LD50, as a log dose, in terms of $\alpha$ and $\beta$. Find `ld50_quantiles`,
# its posterior quantiles at 2.5%, 50% and 97.5%.

# %%
# BEGIN SOLUTION
ld50 = -alpha[beta > 0] / beta[beta > 0]
ld50_quantiles = np.quantile(ld50, [0.025, 0.5, 0.975])
print(ld50_quantiles.round(2))
# END SOLUTION

# %%
check("3a", ld50_quantiles)

# %% [markdown] tags=["solution"]
# The chance of death is one half where $\alpha + \beta x = 0$, so the LD50 is $-\alpha/\beta$. We
# report quantiles because this ratio has no mean: the posterior density is not quite zero at
# $\beta = 0$, where the ratio is unbounded. The average of the draws would look innocent, and would
# never settle.

# %% [markdown]
# The next study will give the compound as a treatment, and there are five plans for it. A low dose
# is safer, but forgoes some of the benefit.
#
# | Plan | A | B | C | D | E |
# |---|---|---|---|---|---|
# | log dose | −1.2 | −1.0 | −0.8 | −0.6 | −0.4 |
# | benefit forgone | 16 | 12 | 8 | 4 | 0 |

# %%
plans = ["A", "B", "C", "D", "E"]
doses = np.array([-1.2, -1.0, -0.8, -0.6, -0.4])
forgone = np.array([16, 12, 8, 4, 0])

# %% [markdown]
# **3b.** Find `risks`: for each of the five doses, the posterior predictive probability that a new
# animal given that dose dies. Use all your draws.

# %%
# BEGIN SOLUTION
risks = np.array([expit(alpha + beta * dose).mean() for dose in doses])
print(", ".join(f"{risk:.3g}" for risk in risks))
# END SOLUTION

# %%
check("3b", risks)

# %% [markdown]
# The figure shows 100 curves from the posterior, with the observed shares as dots. The heavy line is
# the average of the curves, which is the predictive probability. The dashed line is the single curve
# at the mode. They may look alike, but the decision will turn on the far left, where both are small.


# %% alt="Chance of death against log dose: many faint S-shaped curves from the posterior, with the observed shares as dots. The average curve and the curve at the mode lie close together, and pass near the dots."
def draw_curves(log_dose, deaths, mode):
    model = bl.Model(
        prior={"alpha": bl.Flat(), "beta": bl.Flat()},
        likelihood=lambda alpha, beta: bl.Binomial(n=5, p=expit(alpha + beta * log_dose)),
    )
    draws, x = bl.grid(model, deaths).sample(4000, seed=1), np.linspace(-1.2, 0.9, 101)
    curves = expit(draws["alpha"][:, None] + draws["beta"][:, None] * x)

    _, ax = plt.subplots()
    blue, red = bl.plots.COLOURS["posterior"], bl.plots.COLOURS["wrong"]
    ax.plot(x, curves[:100].T, color=blue, alpha=0.12, linewidth=1)
    ax.plot(x, curves.mean(axis=0), color=blue, linewidth=3, label="average")
    ax.plot(x, expit(mode[0] + mode[1] * x), "--", color=red, label="at the mode")
    ax.plot(log_dose, deaths / 5, "o", color=bl.plots.COLOURS["data"], label="observed")
    ax.set(xlabel="log dose", ylabel="chance of death")
    ax.legend()
    plt.show()


if check.passed("1b", "3b"):
    draw_curves(check.data["log_dose"], check.data["deaths"], mode=check.answer("1b"))

# %% [markdown]
# ## 4. The decision
#
# For each animal in the next study, the loss is the benefit forgone, plus 1,000 if the animal dies.
#
# **4a.** Find `losses`, the posterior expected loss of each of the five plans.

# %%
# BEGIN SOLUTION
losses = forgone + 1000 * np.array(risks)
print(losses.round(1))
# END SOLUTION

# %%
check("4a", losses)

# %% [markdown]
# **4b.** Which plan do you recommend? Give its letter as `plan`.

# %%
# BEGIN SOLUTION
plan = plans[np.argmin(losses)]
print(f"Plan {plan}")
# END SOLUTION

# %%
check("4b", plan)

# %% [markdown]
# **In words.** A colleague would skip the sampler, and read the risks from the curve at the mode.
# Work out his five risks. Would he choose your plan? Where do they differ most from yours, as a
# ratio, and why? Would you trust either set at a dose far below any that was tested?
#
# <!-- BEGIN SOLUTION -->
# With few animals they differ most at the lowest dose. There nearly every curve gives a tiny risk,
# and the average comes mostly from the few shallow curves that the data have not ruled out. The
# mode's curve knows nothing of those, so it makes a low dose look safer than we have reason to
# believe. With the real data that is enough to lead him to a higher dose. The dearer a death, the
# more those curves matter.
#
# Far below the tested doses, both sets rest on the assumption that the log odds go on in a straight
# line. The posterior allows for doubt about $\alpha$ and $\beta$, but not for doubt about that.
# <!-- END SOLUTION -->

# %% tags=["solution"]
plug_in = expit(mode[0] + mode[1] * doses)
print("plan  predictive  at the mode  ratio")
for letter, risk, guess in zip(plans, risks, plug_in, strict=True):
    print(f"{letter:4}  {risk:10.3g}  {guess:11.3g}  {risk / guess:5.1f}")
print(f"The mode's curve would choose plan {plans[np.argmin(forgone + 1000 * plug_in)]}.")

# %% tags=["solution"]
check.assert_all_right()
record(
    slope_mean=round(slope_mean, 1),
    ld50_low=round(ld50_quantiles[0], 3),
    ld50_median=round(ld50_quantiles[1], 3),
    ld50_high=round(ld50_quantiles[2], 3),
    plan=plan,
)

# %% [markdown]
# ## Recap
#
# - With an improper prior, make sure that a posterior exists before you sample it.
# - The Laplace approximation is a rough answer, and a good guide for a sampler's jumps.
# - Metropolis needs only a log density, and a rejected step still counts as a draw.
# - Draws answer any question: compute the quantity for each, and summarise last.
# - Decide by the average over all the curves. A small risk comes mostly from the unlikely ones.
#
# **Next:** [lab 10](lab_10_hierarchical_models.ipynb) lets several small experiments learn from one
# another.

# %%
check.progress()
