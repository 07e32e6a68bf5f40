# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Exercise 13: What do the other rats tell us? A hierarchy of proportions
#
# To learn whether a drug causes tumours, a laboratory compares rats that were given it with a
# *control group* that were not. Some rats get tumours anyway, and a control group is small, so its
# own count says little about how many. But many earlier experiments had control groups too, of the
# same strain of rat. How much should they count?
#
# Lab 10 answered that for normal measurements. You will do it for counts, by the same three steps:
# solve one group, integrate the groups out, and put what is left on a mesh.
#
# **You will practise** partial pooling, integrating out parameters, laying a mesh on a log scale,
# and forecasting for a group that you have not seen.
#
# **Before this:** the labs on [conjugate priors](lab_02_conjugate_priors.ipynb),
# [Bayes factors](lab_04_bayes_factors.ipynb) and
# [hierarchical models](lab_10_hierarchical_models.ipynb). **Time:** about 90 minutes.
#
# The data are from Tarone (1982), *Biometrics* 38, 215–220, as given by Gelman and others, *Bayesian
# Data Analysis*. There are 70 earlier groups, and in the current one 4 of 14 rats had tumours. If you
# set `n` below, or were given a personal copy, you have simulated groups instead. Either way, work
# from the data that are printed below.

# %% tags=["parameters"]
seed = 1  # for simulated data
n = None  # None uses the real groups; a number simulates that many, the last being the current one

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import special, stats

import bayeslab as bl
from bayeslab.course import Checker, dataset, record

bl.plots.use_theme()

# %% tags=["data"]
controls = dataset("exercise_13_rat_tumours", seed=seed, n=n)

# %% [markdown]
# Work each part with NumPy and SciPy, then run the `check` below it. If you are stuck,
# `check.hint("1a")` gives a hint. Some cells draw a figure once the parts that they need are right.
# Logs are natural.

# %%
check = Checker("exercise_13_rat_tumours", controls)
tumours, rats = controls["tumours"], controls["rats"]
print("tumours:", np.array2string(tumours, threshold=8, edgeitems=4))
print("rats:   ", np.array2string(rats, threshold=8, edgeitems=4))
print(f"{len(rats)} groups. In the last, the current one, {tumours[-1]} of {rats[-1]} had tumours.")

# %% [markdown]
# ## 1. Three ways to pool
#
# In group $j$, $y_j$ of the $n_j$ rats had tumours. Each of them ran the same *risk*, $p_j$, so
# $y_j \sim \text{Binomial}(n_j, p_j)$. We want the risk in the current group, which is the last.
#
# **1a.** Find its posterior mean in the two simple ways, each with the flat prior, Beta(1, 1). With
# no pooling, only its own rats count: call that `alone`. With complete pooling, every group shares
# one risk, the current group included: call that `pooled`.

# %%
# BEGIN SOLUTION
alone = (1 + tumours[-1]) / (2 + rats[-1])
pooled = (1 + tumours.sum()) / (2 + rats.sum())
print(f"no pooling {alone:.4f}; complete pooling {pooled:.4f}")
# END SOLUTION

# %%
check("1a", (alone, pooled))

# %% [markdown]
# The first ignores all the earlier work. The second denies that diet, housing or the pathologist
# could make any difference. For partial pooling, we let the risks be draws from one population:
#
# $$
# p_j \sim \text{Beta}\big(mk,\ (1 - m)k\big).
# $$
#
# This beta has mean $m$, the average risk over all such groups. Its two parameters add up to $k$, so
# as a prior it is worth $k$ rats. Its variance is $m(1 - m)/(k + 1)$: a *large* $k$ means that the
# groups are alike, as a small $\tau$ did in lab 10.
#
# **1b.** Suppose that we knew $m$ and $k$. Write the posterior mean of one group's risk. Each
# argument is one number.


# %%
def shrunk_mean(m, k, y, size):
    """The posterior mean risk in a group in which y of `size` rats had tumours, given m and k."""
    # BEGIN SOLUTION
    return (m * k + y) / (k + size)
    # END SOLUTION


# %%
check("1b", shrunk_mean)

# %% [markdown] tags=["solution"]
# The posterior is Beta($mk + y_j$, $(1 - m)k + n_j - y_j$), and its mean can be written
#
# $$
# \begin{aligned}
# \frac{mk + y_j}{k + n_j} &= B_j\,m + (1 - B_j)\,\frac{y_j}{n_j}, \\
# B_j &= \frac{k}{k + n_j}.
# \end{aligned}
# $$
#
# That is lab 10's shrinkage again. A group of $k$ rats moves half way from its own share to $m$, and
# a smaller group moves further.

# %% [markdown]
# ## 2. Integrating the groups out
#
# We do not know $m$ and $k$, so the groups must tell us. With a risk for every group there are far
# too many unknowns for a mesh. But we can average one group's binomial probability over its risk,
# and the risk drops out. Write $a = mk$ and $b = (1 - m)k$. Then
#
# $$
# \begin{aligned}
# \Pr(y_j \mid m, k) &= \int_0^1 \binom{n_j}{y_j} p^{y_j}(1 - p)^{n_j - y_j} \\
# &\qquad {} \times \frac{p^{a-1}(1 - p)^{b-1}}{B(a, b)}\,dp .
# \end{aligned}
# $$
#
# The *beta function*, $B(a, b)$, is the area under $p^{a-1}(1 - p)^{b-1}$, and its log is
# `special.betaln(a, b)`. Given $m$ and $k$, the groups are independent.
#
# **2a.** Do the integral, and write the log likelihood of all the groups, with every constant. `m`
# and `k` are numbers, and the other two arguments are arrays. You have met this distribution before,
# and may use SciPy's.


# %%
def log_likelihood(m, k, tumours, rats):
    """log Pr(tumours | m, k), with each group's own risk integrated out."""
    # BEGIN SOLUTION
    a, b, healthy = m * k, (1 - m) * k, rats - tumours
    log_orders = np.log(special.comb(rats, tumours))
    log_chances = log_orders + special.betaln(a + tumours, b + healthy) - special.betaln(a, b)
    return log_chances.sum(axis=-1)  # over the groups, even if m is a column of values
    # END SOLUTION


# %%
check("2a", log_likelihood)

# %% [markdown] tags=["solution"]
# Collect the powers, and the integrand is $p^{a + y_j - 1}(1 - p)^{b + n_j - y_j - 1}$ times a
# constant. The area under that is another beta function, so
#
# $$
# \Pr(y_j \mid m, k) = \binom{n_j}{y_j}\,\frac{B(a + y_j,\ b + n_j - y_j)}{B(a, b)}.
# $$
#
# This is the beta-binomial distribution, which was lab 2's forecast. Only two unknowns are left.

# %% tags=["solution"]
by_scipy = stats.betabinom.logpmf(tumours, rats, 0.2 * 15, 0.8 * 15).sum()
np.testing.assert_allclose(log_likelihood(0.2, 15, tumours, rats), by_scipy)

# %% [markdown]
# ## 3. The population
#
# The hyperparameters need priors, which we take to be independent. That of $m$ is flat from 0 to 1.
# That of $k$ is a *Lomax* distribution, with the density
#
# $$
# p(k) = \frac{10}{(10 + k)^2}, \qquad k > 0.
# $$
#
# It puts half its mass below 10, and has a very long tail in case the groups are all alike.
#
# Here is a mesh. The nodes for $m$ are evenly spaced, over a range that is narrower when there are
# more groups. Those for $k$ are evenly spaced in $\log k$, from about 0.02 to 22,000.

# %%
overall_share = check.data["tumours"].sum() / check.data["rats"].sum()
reach = 1.5 / np.sqrt(len(check.data["rats"]))  # a dozen or so standard errors of that share
edges = np.linspace(np.maximum(overall_share - reach, 0), np.minimum(overall_share + reach, 1), 61)
m_step = edges[1] - edges[0]
ms = edges[:-1] + m_step / 2

log_k_step = 0.05
ks = np.exp(np.arange(-4, 10, log_k_step))

# %% [markdown]
# **3a.** Fill a table with the log of each node's mass, which is prior times likelihood times the
# area that the node stands for, in units of $m$ and $k$. Give it a row for each $m$ and a column
# for each $k$. (Two loops will do, and may take a few seconds.) From it find `log_evidence`, to two decimals or more.

# %%
# BEGIN SOLUTION
log_fits = np.empty((len(ms), len(ks)))
for column, k in enumerate(ks):
    log_fits[:, column] = log_likelihood(ms[:, None], k, tumours, rats)

log_priors = np.log(10 / (10 + ks) ** 2)
log_areas = np.log(m_step * ks * log_k_step)
log_masses = log_fits + log_priors + log_areas
log_evidence = special.logsumexp(log_masses)
print(f"{log_evidence:.3f}")
# END SOLUTION

# %%
check("3a", log_evidence)

# %% [markdown] tags=["solution"]
# As in lab 10, a node at $k$ stands for a stretch of width $k \times$ `log_k_step`, so the nodes at
# large $k$ stand for much more. That factor of $k$ is the Jacobian. Leave it out, and you have
# quietly changed the prior to one that favours a small $k$.

# %% [markdown]
# **3b.** Turn the masses into posterior probabilities. Find `m_mean`, the posterior mean of $m$, and
# `k_median`, the posterior median of $k$. The nearest node will do for the median.

# %%
# BEGIN SOLUTION
weights = np.exp(log_masses - log_evidence)
m_mean = weights.sum(axis=1) @ ms
k_below = np.cumsum(weights.sum(axis=0))
k_median = ks[k_below >= 0.5][0]
print(f"The mean of m is {m_mean:.4f}, and the median of k is about {k_median:.0f}.")
# END SOLUTION

# %%
check("3b", (m_mean, k_median))

# %% [markdown] tags=["solution"]
# So however many rats the earlier groups held, as a prior for the next group they are worth only
# about $k$. More groups would tell us $m$ and $k$ more exactly, but would not make the groups any
# more alike.
#
# Why the median? As $k$ grows, the likelihood levels off at that of complete pooling, and never
# reaches zero. So the posterior keeps the prior's long tail, and like the prior it has no finite mean.

# %% [markdown]
# **3c.** Do the groups differ at all? Find `log_factor`, the log of the Bayes factor of the
# hierarchical model against complete pooling, in which one risk with a flat prior serves every group.
# Both evidences must be for the same data: the list of all the groups' counts.

# %%
# BEGIN SOLUTION
log_orders = np.log(special.comb(rats, tumours)).sum()
log_evidence_pooled = log_orders + special.betaln(1 + tumours.sum(), 1 + (rats - tumours).sum())
log_factor = log_evidence - log_evidence_pooled
print(f"{log_factor:.2f}, in favour of {'partial' if log_factor > 0 else 'complete'} pooling")
# END SOLUTION

# %%
check("3c", log_factor)

# %% [markdown] tags=["solution"]
# With one risk $p$, the likelihood is the product of the binomial coefficients, times $p$ to the
# power of all the tumours, times $1 - p$ to the power of all the healthy rats. Its area is a beta
# function once more. The real groups differ far more than chance would make them, which is more than
# we could say of lab 10's schools.

# %% [markdown]
# ## 4. Back to the groups
#
# Each node of the mesh is a possible population, and at each we know how to solve a group. So to
# answer any question about a group, answer it at every node, and average with the nodes' posterior
# probabilities.
#
# **4a.** Find `current_mean`, the posterior mean of the current group's risk. Compare it with 1a.

# %%
# BEGIN SOLUTION
m_column = ms[:, None]  # with the row `ks`, this broadcasts to the whole mesh
means_at_nodes = shrunk_mean(m_column, ks, tumours[-1], rats[-1])
current_mean = np.sum(weights * means_at_nodes)
print(f"no pooling {alone:.3f}; partial {current_mean:.3f}; complete {pooled:.3f}")
# END SOLUTION

# %%
check("4a", current_mean)

# %% [markdown]
# The figure does the same for every group, by way of the package. On the left are posterior draws
# of $m$ and $k$. On the right, each group's posterior mean is set against its own share. With no
# pooling the dots would lie near the diagonal, and with complete pooling along a level line. Larger
# dots are larger groups. Which stay closest to the diagonal?


# %% alt="Left, a round cloud of posterior draws of the population's log worth against its mean risk. Right, each group's posterior mean risk against its own share with tumours: the dots lie flatter than the diagonal, pulled towards the overall mean."
def draw_pooling(tumours, rats):
    model = bl.Model(
        prior={"m": bl.Beta(a=1, b=1), "k": bl.Lomax(shape=1, scale=10)},
        likelihood=lambda m, k: bl.BetaBinomial(n=rats, a=m * k, b=(1 - m) * k),
    )
    post = bl.grid(model, tumours)
    draws = post.sample(2000, seed=1)
    m, k = draws["m"][:, None], draws["k"][:, None]
    shares, means = tumours / rats, np.mean((m * k + tumours) / (k + rats), axis=0)

    _, (left, right) = plt.subplots(1, 2, figsize=(8.5, 3.6))
    blue, grey = bl.plots.COLOURS["posterior"], bl.plots.COLOURS["data"]
    left.scatter(m, np.log(k), s=6, alpha=0.3, linewidths=0, color=blue)
    left.set(xlabel="mean risk, $m$", ylabel=r"log of the worth, $\log k$")
    left.set_title("2,000 plausible populations")
    right.axline((0, 0), slope=1, color=grey, linestyle="--", linewidth=1)
    right.axhline(m.mean(), color=grey, linestyle=":", linewidth=1)
    right.scatter(shares[:-1], means[:-1], s=1.5 * rats[:-1], alpha=0.5, linewidths=0, color=blue)
    right.plot(shares[-1], means[-1], "X", color="black", markersize=8, label="current group")
    right.set(xlabel="own share with tumours", ylabel="posterior mean risk", title="Shrinkage")
    right.legend(loc="lower right", frameon=True)
    plt.show()
    low, high = post["k"].interval(0.95)
    print(f"The package finds a log evidence of {post.log_evidence:.3f}.")
    print(f"Its 95% interval for k runs from {low:.3g} to {high:.3g}.")


if check.passed("3a", "3b", "4a"):
    draw_pooling(check.data["tumours"], check.data["rats"])

# %% [markdown]
# **4b.** The laboratory will review how it keeps its animals if the current group's risk seems to be
# above 0.2. Find `high_risk`, the posterior probability that it is.

# %%
# BEGIN SOLUTION
a, b = m_column * ks, (1 - m_column) * ks
chances_at_nodes = stats.beta.sf(0.2, a + tumours[-1], b + rats[-1] - tumours[-1])
high_risk = np.sum(weights * chances_at_nodes)
print(f"{high_risk:.3f}")
# END SOLUTION

# %%
check("4b", high_risk)

# %% [markdown]
# **In words.** The current group's count helped to make the weights, and then you used it again at
# each node. Has it been counted twice?
#
# <!-- BEGIN SOLUTION -->
# No. Write $y$ for all the counts. The product rule splits the joint posterior exactly:
#
# $$
# p(p_j, m, k \mid y) = p(m, k \mid y)\; p(p_j \mid m, k, y_j).
# $$
#
# The first factor has $\Pr(y_j \mid m, k)$ in it, from 2a. The second has that same number as its
# denominator, since it is the evidence in one group's update. They cancel, and the group's binomial
# likelihood is left in the product just once.
# <!-- END SOLUTION -->

# %% [markdown]
# ## 5. The next experiment
#
# Here is an invented sequel. In a new experiment, 20 rats are given a drug, and 7 of them get
# tumours. There was no money for a control group. Would so many be surprising if the drug did
# nothing, so that these rats were just one more group from our population?
#
# **5a.** Find `seven_or_more`, the predictive probability that *at least* 7 rats have tumours in a new
# control group of 20.

# %%
# BEGIN SOLUTION
seven_or_more = 0
for count in range(7, 21):
    seven_or_more += np.sum(weights * stats.betabinom.pmf(count, 20, a, b))
print(f"{seven_or_more:.4f}")
# END SOLUTION

# %%
check("5a", seven_or_more)

# %% [markdown]
# **5b.** A colleague pools all the control groups completely, as in 1a. Find `seven_if_pooled`, his
# predictive probability of the same event.

# %%
# BEGIN SOLUTION
shared_risk = stats.betabinom(20, 1 + tumours.sum(), 1 + (rats - tumours).sum())
seven_if_pooled = shared_risk.sf(6)
print(f"{seven_if_pooled:.4f}, against {seven_or_more:.4f} with partial pooling")
# END SOLUTION

# %%
check("5b", seven_if_pooled)

# %% [markdown]
# **In words.** Which forecast makes the drug look guiltier, and which doubt does it leave out?
# What must be true of the new experiment for even your own forecast to apply?
#
# <!-- BEGIN SOLUTION -->
# A new count is uncertain for three reasons. We do not know the population exactly. The new group
# has a risk of its own. And its rats have their own luck. Complete pooling leaves out the second, so
# its forecast is too narrow, and an ordinary high count looks like a discovery. With the real data
# the colleague finds 7 or more tumours about three times as rare as we do.
#
# Our own forecast takes the new group to be exchangeable with the old. If the strain has drifted, or
# tumours are now looked for more carefully, it is not, and no arithmetic will repair that. Earlier
# controls can strengthen a control group, but they are a poor substitute for one.
# <!-- END SOLUTION -->

# %% tags=["solution"]
check.assert_all_right()
record(
    log_evidence=log_evidence,
    m_mean=m_mean,
    k_median=k_median,
    log_factor=log_factor,
    current_mean=current_mean,
    high_risk=high_risk,
    seven_or_more=seven_or_more,
    seven_if_pooled=seven_if_pooled,
)

# %% [markdown]
# ## Recap
#
# - A beta population does for proportions what a normal one did for the schools. Each group shrinks
#   towards $m$ by $k/(k + n_j)$, so small groups shrink most.
# - When each group has a conjugate update, integrate the groups out. A mesh for the population then
#   solves the whole model, however many groups there are.
# - To ask about a group, answer at each node and average.
# - A new group has a risk of its own. A forecast that forgets this is too easily surprised.
#
# **Next:** [lab 11](lab_11_cross_validation.ipynb) asks which model will best predict new data.

# %%
check.progress()
