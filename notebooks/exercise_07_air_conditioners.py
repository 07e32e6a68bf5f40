# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Exercise 7: When will it fail again? Three lifetime models
#
# The air conditioning of one Boeing 720 kept breaking down, and the engineers logged the hours of
# service between failures. It has just been repaired again, and you must say when to have a spare
# unit standing by.
#
# Three engineers have three theories of how such things fail. You will turn each into a model,
# weigh them against each other, and make the decision without having to pick a winner.
#
# **You will practise** finding an evidence by formula and on a mesh, averaging over models, and
# acting under a lopsided loss.
#
# **Before this:** the labs on [grid approximation](lab_01_grid_approximation.ipynb),
# [conjugate priors](lab_02_conjugate_priors.ipynb), [Bayes factors](lab_04_bayes_factors.ipynb) and
# [decision theory](lab_05_decision_theory.ipynb). **Time:** about 105 minutes.
#
# The data are from Proschan (1963), *Technometrics* 5, 375–383, by way of the R package `boot`. The
# engineers and the costs are invented.
#
# The real log has twelve intervals, from 3 hours to 487. If you set `n` below, or were given a
# personal copy, you have a simulated log instead. Either way, work from the data that are printed
# below.

# %% tags=["parameters"]
seed = 1  # for simulated data
n = None  # None uses the real log; a number simulates that many intervals

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import optimize, special, stats

import bayeslab as bl
from bayeslab.course import Checker, dataset, record

bl.plots.use_theme()

# %% tags=["data"]
hours = dataset("exercise_07_air_conditioners", seed=seed, n=n)

# %% [markdown]
# The times are sorted by length. All three models treat them as independent, as if each repair made
# the unit as good as new.
#
# Work each part with NumPy and SciPy, then run the `check` below it. If you are stuck,
# `check.hint("1a")` gives a hint. Some cells draw a figure once the parts that they need are right.
# Logs are natural, and log evidences need five significant figures: it is easiest not to round.

# %%
check = Checker("exercise_07_air_conditioners", hours)
print(np.array2string(hours, threshold=40))
print(f"{len(hours)} intervals: mean {hours.mean():.1f} hours, median {np.median(hours):.1f}")

# %% [markdown]
# ## 1. "Failures strike at random"
#
# The first engineer says that a unit does not age. Its *hazard*, the rate of failure among units
# that are still running, is a constant $\lambda$ per hour. That makes the times exponential:
#
# $$
# \begin{aligned}
# M_1: \quad p(t \mid \lambda) &= \lambda e^{-\lambda t}, \\
# \lambda &\sim \text{Gamma}(\text{shape } 1, \text{rate } 100).
# \end{aligned}
# $$
#
# The prior is worth one failure in 100 hours.
#
# **1a.** The posterior of $\lambda$ is a gamma distribution. Find its `shape` and `rate`.

# %%
# BEGIN SOLUTION
shape, rate = 1 + len(hours), 100 + hours.sum()
print(f"Gamma({shape}, {rate})")
# END SOLUTION

# %%
check("1a", (shape, rate))

# %% [markdown]
# **1b.** Find `log_evidence_1`, the log of this model's evidence: the likelihood of all the times,
# averaged over the prior. The *gamma integral* will do it. For any positive $a$ and $b$,
#
# $$
# \int_0^\infty \lambda^{a-1} e^{-b\lambda}\,d\lambda = \frac{\Gamma(a)}{b^a},
# $$
#
# and `special.gammaln` is $\log\Gamma$.

# %%
# BEGIN SOLUTION
log_evidence_1 = np.log(100) + special.gammaln(shape) - shape * np.log(rate)
print(f"{log_evidence_1:.4f}")
# END SOLUTION

# %%
check("1b", log_evidence_1)

# %% [markdown] tags=["solution"]
# With $T = \sum t_i$, the likelihood is $\lambda^n e^{-\lambda T}$, and so
#
# $$
# \begin{aligned}
# p(t \mid M_1) &= \int_0^\infty \lambda^n e^{-\lambda T} \times 100\,e^{-100\lambda}\,d\lambda \\
# &= \frac{100\;\Gamma(n+1)}{(100 + T)^{n+1}}.
# \end{aligned}
# $$

# %% [markdown]
# ## 2. "Many small things multiply"
#
# The second engineer says that a lifetime is the product of many small factors, so that its log,
# $y = \log t$, is normal. With $\tau$ for the precision, which is 1 over the variance:
#
# $$
# \begin{aligned}
# M_2: \quad y &\sim \text{Normal}(\mu, 1/\sqrt{\tau}), \\
# \mu \mid \tau &\sim \text{Normal}\big(m_0, 1/\sqrt{\kappa_0\tau}\big), \\
# \tau &\sim \text{Gamma}(a_0, \text{rate } b_0).
# \end{aligned}
# $$
#
# Take $m_0 = 4$ (about 55 hours), $\kappa_0 = 1$ and $a_0 = b_0 = 2$. This is the normal-gamma
# prior of lab 2. With $\bar y$ for the mean of the $n$ logs, its posterior has the same form, with
#
# $$
# \begin{aligned}
# m_n &= \frac{\kappa_0 m_0 + n\bar y}{\kappa_n}, \\
# \kappa_n &= \kappa_0 + n, \\
# a_n &= a_0 + \frac{n}{2}, \\
# b_n &= b_0 + \frac12 \sum (y_i - \bar y)^2 + \frac{\kappa_0\,n\,(\bar y - m_0)^2}{2\kappa_n}.
# \end{aligned}
# $$
#
# **2a.** Find `m_n`, `kappa_n`, `a_n` and `b_n`.

# %%
# BEGIN SOLUTION
y, count = np.log(hours), len(hours)
kappa_n, a_n = 1 + count, 2 + count / 2
m_n = (4 + y.sum()) / kappa_n
b_n = 2 + count * y.var() / 2 + count * (y.mean() - 4) ** 2 / (2 * kappa_n)
print(f"m {m_n:.3f}, kappa {kappa_n}, a {a_n}, b {b_n:.2f}")
# END SOLUTION

# %%
check("2a", (m_n, kappa_n, a_n, b_n))

# %% [markdown]
# The evidence of a normal-gamma model for its data $y_1, \dots, y_n$ is
#
# $$
# p(y) = \frac{\Gamma(a_n)}{\Gamma(a_0)}\;\frac{b_0^{a_0}}{b_n^{a_n}}\;
# \sqrt{\frac{\kappa_0}{\kappa_n}}\;(2\pi)^{-n/2}.
# $$
#
# **2b.** Find `log_evidence_2`, in a form that can fairly be compared with 1b. Think first about
# which data each number describes.

# %%
# BEGIN SOLUTION
log_evidence_of_logs = special.gammaln(a_n) - special.gammaln(2)
log_evidence_of_logs += 2 * np.log(2) - a_n * np.log(b_n)
log_evidence_of_logs -= np.log(kappa_n) / 2 + count / 2 * np.log(2 * np.pi)
log_evidence_2 = log_evidence_of_logs - y.sum()
print(f"for the logs: {log_evidence_of_logs:.4f}; for the hours: {log_evidence_2:.4f}")
# END SOLUTION

# %%
check("2b", log_evidence_2)

# %% [markdown] tags=["solution"]
# The formula gives a density per unit of $\log t$, while 1b is a density per hour. A small range has
# the same probability however we label it, so $p(t)\,dt = p(y)\,dy$. Each observation therefore needs
# the factor $dy/dt = 1/t$, called the *Jacobian*, which on the log scale subtracts $\sum \log t_i$.
#
# The tempting route leaves it out. The gap between the two numbers above would then be handed to
# $M_2$ as a gift, however well or badly it fitted.

# %% [markdown]
# ## 3. "Things wear out"
#
# The third engineer thinks that the hazard changes with age. In her *Weibull* model, the chance of
# surviving past $t$ hours is
#
# $$
# \begin{aligned}
# M_3: \quad S(t) &= \exp\!\bigl(-h\,(t/100)^k\bigr), \\
# h &\sim \text{Exponential}(\text{rate } 1), \\
# k &\sim \text{Gamma}(\text{shape } 2, \text{rate } 2),
# \end{aligned}
# $$
#
# with $h$ and $k$ independent in the prior. If $k > 1$ the hazard rises, and units wear out. If
# $k < 1$ it falls, as when a poor repair shows itself early. At $k = 1$ we have $M_1$ again, with
# $\lambda = h/100$. There is no conjugate update for $k$, so you will use a mesh.
#
# **3a.** Derive the density of one time from $S(t)$. Then write the log of prior times likelihood,
# with every constant, for one number `h`, one number `k` and an array of times.
#
# To make the next part quick, keep `h` outside any sum over the times. The same code will then work
# when `h` is a whole array.


# %%
def log_joint(h, k, hours):
    """log p(h) + log p(k) + log p(hours | h, k)."""
    # BEGIN SOLUTION
    u = hours / 100
    log_prior = -h + np.log(4 * k) - 2 * k
    log_hazards = len(u) * np.log(h * k / 100) + (k - 1) * np.log(u).sum()
    log_survivals = -h * (u**k).sum()
    return log_prior + log_hazards + log_survivals
    # END SOLUTION


# %%
check("3a", log_joint)

# %% [markdown] tags=["solution"]
# The distribution function is $1 - S(t)$, so the density is
#
# $$
# -S'(t) = \frac{hk}{100} \left(\frac{t}{100}\right)^{k-1} \exp\!\bigl(-h\,(t/100)^k\bigr).
# $$
#
# Dividing by $S(t)$ gives the hazard, which is proportional to $t^{k-1}$: that is why it rises when
# $k > 1$. For the likelihood, take logs of the density and add over the times. The priors have the
# densities $e^{-h}$ and $4k\,e^{-2k}$.

# %% [markdown]
# Here is a mesh of squares with side 0.01, with a node at the centre of each.

# %%
step = 0.01
hs = np.arange(step / 2, 10, step)
ks = np.arange(step / 2, 6, step)

# %% [markdown]
# **3b.** Fill a table with your function, with a row for each $h$ and a column for each $k$. From it
# find `log_evidence_3`.

# %%
# BEGIN SOLUTION
log_table = np.column_stack([log_joint(hs, k, hours) for k in ks])
log_evidence_3 = special.logsumexp(log_table) + 2 * np.log(step)
print(f"{log_evidence_3:.3f}")
# END SOLUTION

# %%
check("3b", log_evidence_3)

# %% [markdown] tags=["solution"]
# The evidence is the volume under prior times likelihood: the sum of the heights, times the area of
# one square, `step**2`. `logsumexp` adds the heights without leaving the log scale, where the area
# becomes `2 * np.log(step)`.

# %% [markdown]
# **3c.** Is the third engineer right about wear? Find `wears_out`, the posterior probability under
# $M_3$ that $k > 1$.

# %%
# BEGIN SOLUTION
weights = np.exp(log_table - log_table.max())
weights /= weights.sum()
k_weights = weights.sum(axis=0)
wears_out = k_weights[ks > 1].sum()
print(f"{wears_out:.3g}")
# END SOLUTION

# %%
check("3c", wears_out)

# %% [markdown] tags=["solution"]
# The heat map shows the joint posterior. The probability of wear is all the mass above the dashed
# line, whatever $h$ may be. The line itself is the exponential model.

# %% alt="Heat map of the Weibull model's joint posterior, with h across and the shape k upwards. Its one oval peak lies below the dashed line at k = 1, but its upper part crosses that line." tags=["solution"]
h_weights = weights.sum(axis=1)
rows = h_weights > h_weights.max() / 1000  # leave out the parts of the mesh that are nearly empty
columns = k_weights > k_weights.max() / 1000
density = weights[rows][:, columns] / step**2
ax = bl.plots.heat_map(hs[rows], ks[columns], density, xlabel="$h$", ylabel="shape, $k$")
ax.axhline(1, color=bl.plots.COLOURS["data"], linestyle="--")
plt.show()

# %% [markdown]
# ## 4. Who is right?
#
# **4a.** Give the three models equal prior probabilities. Find `chances`, their three posterior
# probabilities, in the order $M_1$, $M_2$, $M_3$.

# %%
# BEGIN SOLUTION
log_evidences = np.array([log_evidence_1, log_evidence_2, log_evidence_3])
chances = np.exp(log_evidences - log_evidences.max())
chances /= chances.sum()
print(", ".join(f"{chance:.3g}" for chance in chances))
# END SOLUTION

# %%
check("4a", chances)

# %% [markdown] tags=["solution"]
# By Bayes' theorem, each model's probability is proportional to its prior probability times its
# evidence. The priors are equal, so we exponentiate the log evidences and divide by their sum.
# Subtracting the greatest first changes no ratio, and prevents underflow.

# %% [markdown]
# **In words.** $M_3$ contains $M_1$, so its best curve fits at least as well. How could $M_1$ ever
# have the greater evidence?
#
# <!-- BEGIN SOLUTION -->
# The evidence is the *average* fit over the prior, not the best fit. $M_3$ spreads its prior over
# many values of $k$, most of which fit worse than $k = 1$. It wins only if the gain at the good
# values repays that. With the real data it does not quite, and no model is ruled out: twelve times
# say little about the shape of a distribution.
# <!-- END SOLUTION -->

# %% [markdown]
# ## 5. When to have the spare ready
#
# You choose a time $d$, in hours of service from now, at which the spare will be ready. The unit
# fails at time $t$. Each hour that the spare sits idle costs 1, and each hour that the aircraft waits
# for it costs 9:
#
# $$
# L(t, d) = \begin{cases} t - d & \text{if } t \ge d, \\ 9\,(d - t) & \text{if } t < d. \end{cases}
# $$
#
# **5a.** Take $M_1$ alone for now. Find `ready_1`, the $d$ with the least posterior expected loss.
# Remember that the loss depends on the next time $t$, and not on $\lambda$.

# %%
# BEGIN SOLUTION
ready_1 = rate * (0.9 ** (-1 / shape) - 1)
print(f"{ready_1:.2f} hours")
# END SOLUTION

# %%
check("5a", ready_1)

# %% [markdown] tags=["solution"]
# Let $F$ be the predictive distribution function of $t$. Raising $d$ a little costs 9 an hour with
# probability $F(d)$, and saves 1 an hour with probability $1 - F(d)$. The expected loss is least
# where $9F(d) = 1 - F(d)$, that is, where $F(d) = 0.1$.
#
# Under $M_1$ the chance of surviving past $d$ is $e^{-\lambda d}$. By the gamma integral, its average
# over the Gamma($a$, $b$) posterior is
#
# $$
# \frac{b^a}{\Gamma(a)} \int_0^\infty \lambda^{a-1} e^{-(b+d)\lambda}\,d\lambda
# = \left(\frac{b}{b+d}\right)^a.
# $$
#
# Setting that to 0.9 gives $d = b\,(0.9^{-1/a} - 1)$.

# %% [markdown]
# The decision turns on early failures, so let us hear all three models on those. Under $M_2$ the
# next $\log t$ has a Student-$t$ distribution, with $2a_n$ degrees of freedom, location $m_n$ and
# scale $\sqrt{b_n(\kappa_n + 1)/(a_n\kappa_n)}$.
#
# **5b.** Find `early`, the three predictive probabilities that the unit fails within 10 hours, in the
# order $M_1$, $M_2$, $M_3$. A function of the time will serve for the next part too.

# %%
# BEGIN SOLUTION
next_log = stats.t(2 * a_n, loc=m_n, scale=np.sqrt(b_n * (kappa_n + 1) / (a_n * kappa_n)))


def fails_by(time):
    """Each model's predictive probability of a failure before this time."""
    survival_1 = (rate / (rate + time)) ** shape
    survival_2 = next_log.sf(np.log(time))
    survival_at_nodes = np.exp(-hs[:, None] * (time / 100) ** ks)
    survival_3 = (weights * survival_at_nodes).sum()
    return 1 - np.array([survival_1, survival_2, survival_3])


early = fails_by(10)
print(early.round(4))
# END SOLUTION

# %%
check("5b", early)

# %% [markdown] tags=["solution"]
# Each is a chance of failure averaged over that model's posterior. For $M_1$ we found the average
# in 5a. For $M_2$, failing within 10 hours means that $\log t < \log 10$, and a probability needs
# no Jacobian. For $M_3$, work out $1 - S(10)$ at every node, and weight it by the node's posterior
# probability.

# %% [markdown]
# You do not know which model is right, and need not pretend to. The model is one more unknown, to be
# averaged over like any other:
#
# $$
# \begin{aligned}
# &\Pr(t < d \mid \text{data}) \\
# &\quad = \sum_{j=1}^3 \Pr(M_j \mid \text{data})\,\Pr(t < d \mid M_j, \text{data}).
# \end{aligned}
# $$
#
# **5c.** Find `ready`, the best $d$ under this averaged forecast, to within 0.01 hours.
# `optimize.brentq(f, low, high)` finds where a function `f` crosses zero, between two points at which
# it has opposite signs.


# %%
# BEGIN SOLUTION
def excess(time):
    """How far the averaged chance of a failure by this time is above 0.1."""
    return np.sum(chances * fails_by(time)) - 0.1


ready = optimize.brentq(excess, 0.01, 1000, xtol=1e-4)
print(f"Have the spare ready after {ready:.2f} hours.")
# END SOLUTION

# %%
check("5c", ready)

# %% [markdown] tags=["solution"]
# The figure shows the start of each forecast. Each model would have the spare ready where its curve
# crosses 0.1, and the dot is our decision. Models of similar evidence can still give quite different
# advice, because the evidence scores the whole distribution and this decision uses just one tail.

# %% alt="Chance of a failure against hours of service, as rising curves for the exponential, log-normal and Weibull models and their average. A dot marks where the average crosses a chance of 0.1, after the Weibull and before the exponential." tags=["solution"]
times = np.linspace(0.01, 2.5 * ready, 40)
curves = np.array([fails_by(time) for time in times])
_, ax = plt.subplots()
for curve, label, dash in zip(
    curves.T, ["exponential", "log-normal", "Weibull"], ["--", ":", "-."], strict=True
):
    ax.plot(times, curve, dash, label=label)
ax.plot(times, curves @ chances, color=bl.plots.COLOURS["data"], label="averaged")
ax.plot(ready, 0.1, "o", color=bl.plots.COLOURS["data"])
ax.axhline(0.1, color="0.6", linewidth=1)
ax.set(xlabel="hours of service", ylabel="chance of a failure by then")
ax.legend()
plt.show()

# %% tags=["solution"]
check.assert_all_right()
record(
    log_evidence_exponential=log_evidence_1,
    log_evidence_log_normal=log_evidence_2,
    log_evidence_weibull=log_evidence_3,
    wears_out=wears_out,
    ready=ready,
)

# %% [markdown]
# ## Recap
#
# - Evidences can be compared only when they describe the same data in the same units. A
#   transformation brings a Jacobian.
# - Without a formula, an evidence is a sum over a mesh, times the size of a cell.
# - A loss that is linear on each side makes the best action a quantile of the predictive.
# - When no model wins, average their forecasts, and then decide.
#
# **Next:** [lab 6](lab_06_mcmc.ipynb) goes on where a mesh would need too many nodes.

# %%
check.progress()
