# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Lab 1: Grid approximation
#
# **We have measured a handful of basketball players. How tall are such players on average, how much
# do they vary, and how sure can we be of either answer?**
#
# [Lab 0](lab_00_bayes_rule.ipynb) ended with a recipe: list the possible values, multiply prior by
# likelihood at each, and divide by the sum. The same recipe answers all three questions, and most of
# this course is about quicker ways to carry it out. By the end you will be able to:
#
# - find the posterior of two unknowns at once, working safely with logarithms;
# - read estimates, intervals and predictions from it;
# - set the result beside maximum likelihood and the bootstrap, and say which to trust;
# - spot four ways in which the calculation goes wrong without any error message.
#
# **Before you start:** Lab 0, the normal distribution, and a little NumPy. **Time:** about 165
# minutes, in two sittings of 90 and 75. The first builds the posterior and uses it; the second puts it on
# trial. Leave the settings in the next cell as they are for now. Afterwards, set `n` to 3 or to 300
# and run everything again, to see which effects belong to small samples.

# %% tags=["parameters"]
seed = 1  # fixes every random draw
n = None  # None uses our ten players; a number simulates that many
resamples = 10_000  # for the bootstrap

# %%
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from ipywidgets import SelectionSlider, interact
from scipy import stats

import bayeslab as bl
from bayeslab.course import Checker, dataset, record, whole_number
from bayeslab.plots import COLOURS

bl.plots.use_theme()
seed = whole_number("seed", seed)
resamples = whole_number("resamples", resamples, least=1000, most=1_000_000)
MU, SIGMA = "mean height μ (feet)", "standard deviation σ (feet)"  # axis labels

# %% [markdown]
# ## The players
#
# Here are the heights, in feet. They are simulated, from a normal distribution with mean 6.5 and
# standard deviation 1, which makes for a stranger team than any you will meet. It also gives us a
# luxury that real data never do: we can compare our answers with the truth.

# %% tags=["data"]
heights = dataset("lab_01_grid_approximation", seed=seed, n=n)

# %%
check = Checker("lab_01_grid_approximation", heights)
true_mu, true_sigma = 6.5, 1.0
print(len(heights), "heights:", np.array2string(heights, threshold=20))

# %% [markdown]
# From here on we pretend not to know the truth. We assume only that the heights $x_1, \dots, x_n$
# are independent draws from a normal distribution. Its mean $\mu$ and its standard deviation
# $\sigma$ are the **parameters**: the unknowns that we want to learn about. There is one true $\mu$,
# and it does not wobble. Its distribution describes our doubt about it.
#
# ## One player, one unknown
#
# Start small: suppose that we know $\sigma = 1$, and have measured just one player.
#
# - **The values.** Cut the range from 3 to 10 feet into equal **cells**, and let the centre of each,
#   its **node**, stand for the whole cell. The nodes make a grid, also called a **mesh**, and the
#   distance between them is its **step**.
# - **The prior.** Before meeting anyone we are sure that $\mu$ is in that range, and we favour no
#   part of it. This is a *uniform* prior.
# - **The likelihood.** Lab 0 used the probability of the data. A height is continuous, so any exact
#   value has probability zero, and we use its *density* instead: how high the normal curve is there.
#   SciPy calls that `stats.norm.pdf(x, mu, sigma)`.
#
# The rest is Lab 0's recipe. It gives each node a **weight**, the posterior probability of its cell.


# %%
def after_one_player(height, step):
    """The nodes of a mesh for mu, and the posterior weight of each."""
    nodes = np.arange(3 + step / 2, 10, step)
    prior = np.ones(len(nodes)) / len(nodes)
    likelihood = stats.norm.pdf(height, nodes, 1)
    product = prior * likelihood
    return nodes, product / product.sum()


# %% [markdown]
# The step was our choice, and has nothing to do with basketball. Yet the weights depend on it, since
# a narrower cell holds less probability. To get something that does not, divide each weight by the
# width of its cell. The result is probability *per foot*, the posterior **density**:
#
# $$\text{density} = \frac{\text{weight}}{\text{step}}, \qquad \text{weight} = \text{density} \times \text{step}.$$
#
# Here are both, on a coarse mesh and on a fine one, after a player of 6.62 feet.

# %% alt="Two dot plots against the mean height mu, for meshes with steps of 0.5 and 0.1. On the left, the coarse mesh's weights are five times the fine one's. On the right, as densities, both lie on the same bell curve."
fig, (left, right) = plt.subplots(1, 2, figsize=(8, 3))
for width, marker, colour in [(0.5, "o", "data"), (0.1, ".", "posterior")]:
    nodes, node_weights = after_one_player(6.62, width)
    left.plot(nodes, node_weights, marker, color=COLOURS[colour], label=f"step {width}")
    right.plot(nodes, node_weights / width, marker, color=COLOURS[colour])
left.set(xlabel=MU, ylabel="weight")
right.set(xlabel=MU, ylabel="density (per foot)")
left.legend(loc="upper left")
plt.show()

# %% [markdown]
# The two meshes disagree about the weights, but their densities lie on one curve. Weights add up
# to 1. For a density it is the *area* that is 1, so a narrow one can be higher than 1. **Add up
# weights, and plot densities.**
#
# **Quick check A.** On a mesh with a step of 0.25, one node has a weight of 0.08. Set `node_density`
# to the density there. Then set `finer_weight` to the weight that you would expect at the same place
# on a mesh with a step of 0.05. (If you are stuck, try `check.hint("A")`.)

# %%
# Your answer to quick check A
# BEGIN SOLUTION
node_density = 0.08 / 0.25
finer_weight = node_density * 0.05
# END SOLUTION

# %%
check("A", (node_density, finer_weight))

# %% [markdown]
# ## All the players, and why we take logarithms
#
# The heights are independent, so the likelihood of them all is the product of their densities. Each
# factor is 0.4 at most, and a product of many small numbers soon becomes too small for a computer to
# hold. So we keep its **logarithm**. In this course $\log$ is the natural logarithm, `np.log`, and
# `np.exp` undoes it. We need just two of its rules:
#
# $$
# \begin{aligned}
# \log(ab) &= \log a + \log b, \\
# \log(a/b) &= \log a - \log b.
# \end{aligned}
# $$
#
# By the first, multiplying turns into adding. We start from the log of the prior density, which is
# $1/7$ across our 7 feet, and add each player's log density, which SciPy calls `logpdf`.

# %%
step = 0.01
nodes = np.arange(3 + step / 2, 10, step)

log_product = np.log(1 / 7)
for height in heights:
    log_product = log_product + stats.norm.logpdf(height, nodes, 1)
print(f"The logs run from {log_product.min():.1f} to {log_product.max():.1f}.")

# %% [markdown]
# The logs are numbers of a comfortable size. But to divide by the sum we have to leave the log scale,
# and the tiny numbers would come straight back. The cure is to **subtract the largest log first**. By
# the second rule, that divides every product by the largest one. The peak becomes $e^0 = 1$, and the
# common factor cancels when we divide by the sum.

# %%
relative = np.exp(log_product - log_product.max())
team_weights = relative / relative.sum()
print(f"With σ known, the posterior mean of μ is {np.sum(team_weights * nodes):.3f}.")

# %% [markdown]
# You will normalise from logs so often that it deserves a function.
#
# **Question 1.** Write `normalise(log_values, step)`. It is given an array of the log of prior times
# likelihood for one parameter, at nodes whose cells are all `step` wide. It should return the array of
# posterior **densities**, even when the logs are as low as $-2000$.


# %%
# Your answer to question 1
def normalise(log_values, step):
    """The posterior density at each node."""
    # BEGIN SOLUTION
    relative = np.exp(log_values - log_values.max())
    return relative / (relative.sum() * step)
    # END SOLUTION


# %%
check("1", normalise)

# %% [markdown]
# ## Two unknowns
#
# Nobody has really told us $\sigma$. So a possibility is now a *pair* $(\mu, \sigma)$, and Bayes'
# theorem reads
#
# $$
# \underbrace{p(\mu, \sigma \mid x)}_{\text{posterior}} \;\propto\;
# \underbrace{p(x \mid \mu, \sigma)}_{\text{likelihood}} \times \underbrace{p(\mu, \sigma)}_{\text{prior}} .
# $$
#
# Here $p$ is a density, $x$ stands for all the heights together, and the bar is read as "given". The
# sign $\propto$ means "is proportional to": the two sides are equal once we normalise. We take the
# same four steps as before: prior, likelihood, multiply, normalise.
#
# ### Step 1: choose the priors
#
# We would like the data to do the talking, so we choose priors that say very little. For $\sigma$,
# which is positive but has no obvious ceiling, we take an *exponential* distribution with a tiny
# rate, $\lambda = 10^{-4}$. Its mean is $1/\lambda$, or 10,000 feet, so across any sensible values it
# is as good as flat.
#
# For $\mu$, our range of 3 to 10 feet was an honest prior: we could write it down before seeing any
# data. That is the kind to use in your own work. But you will often see a shortcut, which lets $\mu$
# range only from the shortest player to the tallest. It *peeks* at the data. We take it here on
# purpose, so that the second sitting can measure the harm, which for ten players is slight.
#
# $$
# \begin{aligned}
# p(\mu) &= \frac{1}{x_{\max} - x_{\min}} && (x_{\min} \le \mu \le x_{\max}), \\
# p(\sigma) &= \lambda e^{-\lambda\sigma} && (\sigma > 0).
# \end{aligned}
# $$
#
# We take the two to be independent, so the prior of the pair is their product, and its log is a sum.
# Outside the range the prior is zero, whose log is $-\infty$, or `-np.inf`. `np.where(test, a, b)`
# picks `a` where the test holds and `b` elsewhere.

# %%
shortest, tallest = heights.min(), heights.max()
rate = 1e-4


def log_prior(mu, sigma):
    inside = (shortest <= mu) & (mu <= tallest)
    for_mu = np.where(inside, -np.log(tallest - shortest), -np.inf)
    for_sigma = np.log(rate) - rate * sigma
    return for_mu + for_sigma


# %% [markdown]
# ### Step 2: write the likelihood
#
# As before, it is the product of the players' normal densities:
#
# $$
# p(x \mid \mu, \sigma) = \prod_{i=1}^n \frac{1}{\sigma\sqrt{2\pi}} \exp\left(-\frac{(x_i - \mu)^2}{2\sigma^2}\right).
# $$
#
# The log of one factor is $-\log(\sigma\sqrt{2\pi}) - (x_i - \mu)^2/(2\sigma^2)$. Adding all $n$ gives
#
# $$
# \begin{aligned}
# \log p(x \mid \mu, \sigma) &= -n \log\left(\sigma\sqrt{2\pi}\right) \\
# &\quad {} - \frac{1}{2\sigma^2}\sum_i (x_i - \mu)^2 .
# \end{aligned}
# $$

# %% [markdown]
# A little algebra spares us the loop over players. Let $\bar x$ be the sample mean, write
# $x_i - \mu = (x_i - \bar x) + (\bar x - \mu)$, square it, and add over $i$:
#
# $$
# \begin{aligned}
# \sum_i (x_i - \mu)^2 &= \sum_i (x_i - \bar x)^2 \\
# &\quad {} + 2(\bar x - \mu)\sum_i (x_i - \bar x) \\
# &\quad {} + n(\bar x - \mu)^2 .
# \end{aligned}
# $$
#
# The middle term vanishes, because deviations from $\bar x$ add up to zero. Call the first term $S$,
# the **sum of squares**. Then
#
# $$\sum_i (x_i - \mu)^2 = S + n(\bar x - \mu)^2 .$$
#
# So the data matter only through $n$, $\bar x$ and $S$, and a thousand players cost hardly more than ten.


# %%
def log_likelihood(mu, sigma, x):
    sum_of_squares = np.sum((x - x.mean()) ** 2)
    squares = sum_of_squares + len(x) * (x.mean() - mu) ** 2
    return -len(x) * np.log(sigma * np.sqrt(2 * np.pi)) - squares / (2 * sigma**2)


np.testing.assert_allclose(log_likelihood(6, 2, heights), stats.norm.logpdf(heights, 6, 2).sum())

# %% [markdown]
# The last line is an `assert` that forgives rounding errors. It compares our algebra with SciPy's,
# and silence means that they agree.
#
# One likelihood means little alone; what matters is how one candidate pair's compares with another's.
# A pair can lose in two ways. One that is centred in the wrong place is surprised by the data. One
# with a large $\sigma$ is surprised by nothing, but has spread its probability so thinly that little
# of it falls on what happened.
#
# **Quick check B.** Take $\sigma = 1$. How many times greater is the likelihood of `heights` at
# $\mu = 6.5$ than at $\mu = 6.2$? Use `log_likelihood`, and call the ratio `times_likelier`.

# %%
# Your answer to quick check B
# BEGIN SOLUTION
times_likelier = np.exp(log_likelihood(6.5, 1, heights) - log_likelihood(6.2, 1, heights))
# END SOLUTION

# %%
check("B", times_likelier)

# %% [markdown]
# ### Step 3: multiply, for every pair
#
# Every $\mu$ must now meet every $\sigma$, so our list of scores becomes a table. NumPy can fill a
# table without a loop. Writing `[:, None]` after an array stands it on end, as a column. When a
# column meets a row in any arithmetic, NumPy pairs each entry of one with each entry of the other.
# This is called **broadcasting**.

# %%
tens, ones = np.array([10, 20, 30]), np.array([1, 2, 3, 4])
tens[:, None] + ones

# %% [markdown]
# There is a row for each of the `tens` and a column for each of the `ones`. Our two functions are
# only arithmetic, so they broadcast as well.
#
# **Quick check C.** With one call of `log_likelihood`, make `small_table`: the log likelihood of
# `heights`, with a row for each $\mu$ in 6 and 7, and a column for each $\sigma$ in 1 and 2.

# %%
# Your answer to quick check C
# BEGIN SOLUTION
two_mus, two_sigmas = np.array([6, 7]), np.array([1, 2])
small_table = log_likelihood(two_mus[:, None], two_sigmas, heights)
# END SOLUTION

# %%
check("C", small_table)

# %% [markdown]
# Now for the real thing. Our mesh has a step of 0.01 feet each way. It covers the whole of the prior
# for $\mu$, from end to end, and takes $\sigma$ up to 5. Prior times likelihood is called the **joint**
# density of parameters and data, so we call its log `log_joint`.

# %%
steps_across = round((tallest - shortest) / step)
mus = np.linspace(shortest, tallest, steps_across + 1)
sigmas = step * np.arange(1, 501)

log_joint = log_prior(mus[:, None], sigmas) + log_likelihood(mus[:, None], sigmas, heights)
print(f"{len(mus)} values of μ × {len(sigmas)} values of σ = {log_joint.size:,} nodes")

# %% [markdown]
# The table has **a row for each $\mu$ and a column for each $\sigma$**. Keep that picture in mind.
#
# ### Step 4: normalise
#
# A cell is now a small rectangle, so its probability is density times *area*. One detail deserves
# care: the first and last values of $\mu$ sit on the prior's edges, so their cells are only half as wide.

# %%
mu_widths = np.full(len(mus), step)
mu_widths[0] = mu_widths[-1] = step / 2
areas = mu_widths[:, None] * step

masses = np.exp(log_joint - log_joint.max()) * areas  # in proportion to the probabilities
weights = masses / masses.sum()
density = weights / areas

# %% [markdown]
# That is the whole calculation. As in Lab 0, the total that we divided by is the **evidence**, $p(x)$.
# It is a sum of height times area, and as the cells shrink such a sum becomes an integral, here with
# one $\int$ for each parameter:
#
# $$
# \begin{aligned}
# p(x) &= \iint p(x \mid \mu, \sigma)\, p(\mu, \sigma)\, d\mu\, d\sigma \\
# &\approx \sum_{\text{cells}} \text{likelihood} \times \text{prior} \times \text{area} .
# \end{aligned}
# $$
#
# Whenever you meet an integral in this course, you may read it as a sum over a fine mesh. To get this
# one's log, we only have to add back the maximum that we subtracted.

# %%
log_evidence = log_joint.max() + np.log(masses.sum())
print(f"The weights add up to {weights.sum():.4f}. The log evidence is {log_evidence:.3f}.")

# %% [markdown]
# **Quick check D.** A posterior mean is still a weighted sum, now over every cell of the table. Use
# `weights` to find the posterior mean of $\sigma$, as `sigma_mean`.

# %%
# Your answer to quick check D
# BEGIN SOLUTION
sigma_mean = np.sum(weights * sigmas)  # the row of sigmas is broadcast down the table
# END SOLUTION

# %%
check("D", sigma_mean)

# %% [markdown]
# ## Look at the posterior
#
# Another summary is the **mode**, the most plausible pair. It is the node with the highest density.
# `argmax` finds that node as if the table were one long list, and `unravel_index` turns its place in
# the list back into a row and a column.

# %%
row, column = np.unravel_index(density.argmax(), density.shape)
mu_mode, sigma_mode = mus[row], sigmas[column]
print(f"The mode is μ = {mu_mode:.2f}, σ = {sigma_mode:.2f}, with density {density.max():.2f}.")

# %% [markdown]
# One pair says nothing of how well its neighbours did, so let us look at the whole table. Here it
# is as a *heat map*, seen from above, with darker meaning more plausible. We crop away the rows and
# columns where next to nothing happens. (You never need to follow the code that draws a figure.)

# %% alt="Heat map of the joint posterior, with the mean height mu across and the standard deviation sigma upwards. One dark patch surrounds the mode, and fades slowly and widens towards large sigma. A star marks the truth."
visible = density > density.max() / 2000
rows, columns = visible.any(axis=1), visible.any(axis=0)
mu_span = mus[rows].min(), mus[rows].max()
sigma_span = sigmas[columns].min(), sigmas[columns].max()
cropped = density[rows][:, columns]

ax = bl.plots.heat_map(mus[rows], sigmas[columns], cropped, xlabel=MU, ylabel=SIGMA)
ax.plot(mu_mode, sigma_mode, "o", color="white", markeredgecolor="black", label="mode")
ax.plot(true_mu, true_sigma, "*", color=COLOURS["prior"], markersize=13, label="truth")
ax.legend(loc="upper right", frameon=True)
plt.show()

# %% [markdown]
# The dot is the mode and the star is the truth. Do not expect them to coincide: the posterior knows
# only the players that we happened to measure. What we can fairly hope is that the truth lies
# somewhere in the dark region. Now here is the same table as a landscape, with the density as its
# height.

# %% alt="Surface plot of the posterior density over the mean height mu and the standard deviation sigma. A single hill rises from a flat plain, steep on the side of small sigma and gentler towards large sigma."
ax = plt.figure(figsize=(7, 4.6)).add_subplot(projection="3d")
ax.plot_surface(mus[rows, None], sigmas[columns], cropped, cmap="mako_r", edgecolor="0.4", lw=0.15)
ax.set(xlabel=MU, ylabel=SIGMA, zlabel="posterior density")
ax.view_init(elev=25, azim=-35)
ax.set_box_aspect((4, 4, 2.4))
ax.locator_params(nbins=5)
plt.show()

# %% [markdown]
# There is a single hill. With a small sample it is lopsided, in two ways that will matter later.
#
# - It has a cliff towards small $\sigma$ and a long slope towards large $\sigma$. The spread that we
#   saw rules out a narrow population far more firmly than a wide one.
# - It fans out as $\sigma$ grows. If players vary a lot, a few of them say less about their mean.
#
# With hundreds of players, both effects fade and the hill becomes nearly symmetrical.
#
# ### The peak, without a prior
#
# The best-known method that uses no prior is to report the parameters with the highest likelihood.
# These are the **maximum likelihood estimates** (MLEs), written with hats. In Step 2's log likelihood,
# $\mu$ appears only in $-n(\bar x - \mu)^2/(2\sigma^2)$, which is highest at $\hat\mu = \bar x$. That leaves
# $-n\log\sigma - S/(2\sigma^2)$ and a constant. Set its derivative to zero:
#
# $$-\frac{n}{\sigma} + \frac{S}{\sigma^3} = 0 \quad\Rightarrow\quad \hat\sigma = \sqrt{S/n}.$$
#
# Our priors are all but flat, so the posterior's peak ought to be the likelihood's.

# %%
mu_mle, sigma_mle = heights.mean(), heights.std()  # NumPy divides by n, as the MLE does
np.testing.assert_allclose([mu_mode, sigma_mode], [mu_mle, sigma_mle], atol=2 * step)
print(f"The MLE is μ = {mu_mle:.4f}, σ = {sigma_mle:.4f}.")

# %% [markdown]
# It is the mode that we found on the mesh, to within a step or two. But the posterior can also say how
# far off that point may be. The probability of any statement is the total weight of the cells where
# it is true. For instance, `weights[mus > 7, :]` keeps the rows where $\mu > 7$, and all their columns.
#
# **Question 2.** How probable is it that the MLE understates the spread? Use `weights` to find the
# posterior probability that $\sigma$ exceeds `sigma_mle`, and call it `understated`.

# %%
# Your answer to question 2
# BEGIN SOLUTION
understated = weights[:, sigmas > sigma_mle].sum()
print(f"{understated:.3f}")
# END SOLUTION

# %%
check("2", understated)

# %% [markdown]
# ## One parameter at a time: marginals
#
# A hill is hard to put in a report, so we want a curve for each parameter. To see how to get one,
# here is a made-up table of weights that is small enough to read.
#
# | | $\sigma = 1$ | $\sigma = 2$ | $\sigma = 3$ | any $\sigma$ |
# |---|---|---|---|---|
# | $\mu = 6$ | 0.05 | 0.10 | 0.05 | **0.20** |
# | $\mu = 7$ | 0.40 | 0.15 | 0.05 | **0.60** |
# | $\mu = 8$ | 0.05 | 0.10 | 0.05 | **0.20** |
# | any $\mu$ | **0.50** | **0.35** | **0.15** | 1 |
#
# How probable is $\mu = 6$? It can happen with a small $\sigma$, a middling one or a large one. These
# cases do not overlap, so their probabilities add, and the answer is the total of the row, 0.20.
#
# The totals in the right-hand margin are thus the distribution of $\mu$ alone, and those along the bottom
# are that of $\sigma$. Each is called a **marginal** distribution, after the place where it is written. As
# the cells shrink, the sum becomes an integral:
#
# $$p(\mu \mid x) = \int p(\mu, \sigma \mid x)\, d\sigma .$$
#
# In NumPy, `axis` names the direction that disappears: 0 for the rows and 1 for the columns. So
# `axis=1` removes $\sigma$, and leaves one total for each $\mu$. Dividing by the cells' widths turns
# those totals into densities.

# %%
mu_weights = weights.sum(axis=1)
sigma_weights = weights.sum(axis=0)
mu_marginal, sigma_marginal = mu_weights / mu_widths, sigma_weights / step

# %% [markdown]
# Let us draw each marginal over its prior, to see what the data have taught us.


# %% alt="Marginal posterior densities of the mean height mu and the standard deviation sigma, each rising from a flat prior. That of mu is a symmetrical bell, and that of sigma has a long right tail."
def draw_marginals():
    _, (left, right) = plt.subplots(1, 2, figsize=(8, 3.2))
    left.plot(mus, np.full(len(mus), 1 / (tallest - shortest)), color=COLOURS["prior"])
    right.plot(sigmas, rate * np.exp(-rate * sigmas), color=COLOURS["prior"], label="prior")
    left.plot(mus, mu_marginal, color=COLOURS["posterior"])
    right.plot(sigmas, sigma_marginal, color=COLOURS["posterior"], label="marginal")
    left.set(xlabel=MU, ylabel="density", xlim=mu_span)
    right.set(xlabel=SIGMA, xlim=sigma_span)
    return left, right


left, right = draw_marginals()
right.legend()
plt.show()

# %% [markdown]
# This is what learning looks like: two flat priors have become two peaks. (The prior for $\sigma$ is
# the line along the floor, at a height of 0.0001.)
#
# ### Credible intervals
#
# A 95% **credible interval** is a range that holds 95% of the posterior probability. The usual one
# has **equal tails**: it leaves out 2.5% on each side. For $\mu$, its ends $a$ and $b$ therefore solve
#
# $$
# \begin{aligned}
# \int_{-\infty}^{a} p(\mu \mid x)\, d\mu &= 0.025, \\
# \int_{-\infty}^{b} p(\mu \mid x)\, d\mu &= 0.975.
# \end{aligned}
# $$
#
# They are called the 2.5% and 97.5% **quantiles**, and the 50% quantile is the **median**. On a mesh the
# integral is a running total, `np.cumsum`, and we look for the nodes where it comes closest to those
# two values. The answer is good to about one step.


# %%
def mesh_interval(nodes, masses, level=0.95):
    """The equal-tail interval, given masses that are proportional to each node's probability."""
    running_total = np.cumsum(masses) / np.sum(masses)
    tail = (1 - level) / 2
    low = np.abs(running_total - tail).argmin()  # the position of the smallest gap
    high = np.abs(running_total - (1 - tail)).argmin()
    return np.array([nodes[low], nodes[high]])


mu_interval = mesh_interval(mus, mu_weights)
sigma_interval = mesh_interval(sigmas, sigma_weights)
print("From the marginals: μ in", mu_interval.round(2), "and σ in", sigma_interval.round(2))

# %% [markdown]
# These answer the question that we began with. Given the model and the data, each parameter lies in
# its range with probability 0.95.
#
# **Question 3.** From our mesh, find the **80%** equal-tail credible interval for $\sigma$. Give it as
# a pair, low then high, called `sigma_80`.

# %%
# Your answer to question 3
# BEGIN SOLUTION
sigma_80 = mesh_interval(sigmas, sigma_weights, level=0.8)
print(sigma_80.round(2))
# END SOLUTION

# %%
check("3", sigma_80)

# %% [markdown]
# ## Predicting the next player
#
# A new player is about to walk in. Will this one be between 6 and 7 feet tall? If we knew the
# parameters, the normal distribution would tell us: `stats.norm.cdf(h, mu, sigma)` is the probability
# of a height below `h`. We do not know them, and each cell of the table gives a different answer.
#
# So, as in Lab 0, we let every cell vote, in proportion to its weight. If there were only two cells, with weights
# 0.75 and 0.25, and they gave chances of 0.4 and 0.2, we would say
# $0.75 \times 0.4 + 0.25 \times 0.2 = 0.35$. In general,
#
# $$\Pr(\text{event} \mid x) = \sum_{\text{cells}} \text{weight} \times \Pr(\text{event} \mid \mu, \sigma).$$
#
# This is called a **posterior predictive** probability. Broadcasting gives all the cells' answers at once.

# %%
below_seven = stats.norm.cdf(7, mus[:, None], sigmas)
below_six = stats.norm.cdf(6, mus[:, None], sigmas)
chance_in_cell = below_seven - below_six
print(f"Pr(the next player is between 6 and 7 feet) = {np.sum(weights * chance_in_cell):.3f}")

# %% [markdown]
# That allows for two kinds of doubt: players differ from one another, and we are unsure of the
# parameters. Here are two numbers that are easily mistaken for it. Each forgets one kind.

# %%
mu_between = (mus > 6) & (mus < 7)
print(f"The mode's cell alone says {chance_in_cell[row, column]:.3f}")
print(f"Pr(μ is between 6 and 7 feet) = {mu_weights[mu_between].sum():.3f}")

# %% [markdown]
# The first *plugs in* the best estimate as if it were certain. The second is about the *average* of
# all players, not about any one of them. With enough data we could pin the average down exactly, and
# the next player would still be a surprise.
#
# **Question 4.** If we knew the parameters, the probability that the new player is taller than 7.5 feet
# would be `stats.norm.sf(7.5, mu, sigma)`, where `sf` is one minus `cdf`. Use the mesh to find the
# probability that allows for our doubt about both, and call it `very_tall`.

# %%
# Your answer to question 4
# BEGIN SOLUTION
very_tall = np.sum(weights * stats.norm.sf(7.5, mus[:, None], sigmas))
print(f"{very_tall:.3f}; the MLE alone gives {stats.norm.sf(7.5, mu_mle, sigma_mle):.3f}")
# END SOLUTION

# %%
check("4", very_tall)

# %% [markdown]
# You have now done a whole Bayesian analysis, from priors to a prediction. This is a good place to stop.
#
# ## Second sitting
#
# If you have closed the notebook since, run all the cells above again (in JupyterLab, *Run ▸ Run All
# Above Selected Cell*). We shall hand the work to the package, and then look at what can go wrong.
#
# ## The same thing with bayeslab
#
# As in Lab 0, the package needs a small function that says how one observation depends on the
# parameters. Python has a short way to write one: `lambda`, then the arguments, a colon, and the result.
# So `lambda mu, sigma: mu + sigma` means the same as
#
# ```python
# def add(mu, sigma):
#     return mu + sigma
# ```
#
# except that it has no name. (It has nothing to do with our rate $\lambda$.) A `bl.Model` is a prior for
# each parameter, and a likelihood that is such a function. Read this one as a sentence: given `mu` and
# `sigma`, one height is normal.

# %%
vague_sigma = bl.Exponential(rate=rate)
model = bl.Model(
    prior={"mu": bl.Uniform(low=shortest, high=tallest), "sigma": vague_sigma},
    likelihood=lambda mu, sigma: bl.Normal(mu=mu, sigma=sigma),
)

# %% [markdown]
# The function's arguments are the names in the prior. `bl.grid` multiplies over the players, and does
# the rest of our four steps. Given our own nodes as `axes`, it should find our weights, evidence and
# intervals. It warns if a mesh is poor, and the first three lines catch and print any such warning.

# %%
with warnings.catch_warnings(record=True) as complaints:
    on_our_mesh = bl.grid(model, heights, axes={"mu": mus, "sigma": sigmas})
print("\n".join(str(each.message) for each in complaints) or "No complaints about our mesh.")

np.testing.assert_allclose(weights, on_our_mesh.weights, atol=1e-10)
np.testing.assert_allclose(log_evidence, on_our_mesh.log_evidence, atol=1e-8)
np.testing.assert_allclose(mu_interval, on_our_mesh["mu"].interval(), atol=1.5 * step)
np.testing.assert_allclose(sigma_interval, on_our_mesh["sigma"].interval(), atol=1.5 * step)

# %% [markdown]
# Leave out `axes`, and it finds the peak and lays a mesh of its own, fine near the top and reaching
# far into the tails. This is how we will use it from now on.

# %%
post = bl.grid(model, heights)
post.summary().round(3)

# %% [markdown]
# Each row sums up one marginal. The ends may differ a little from ours, which were good only to
# about one step, and left out every $\sigma$ above 5. Notice that the mean of $\sigma$ lies above
# its median, pulled up by the long slope.
#
# `post["mu"]` is the marginal of $\mu$, and `post.predictive` is the distribution of the next height.
# Each has methods such as `mean()`, `sd()`, `interval()` and `probability()`.

# %%
print(f"Pr(μ > 6.5 feet) = {post['mu'].probability(above=6.5):.3f}")
print(f"Pr(σ > 5 feet), which our own mesh cut off, = {post['sigma'].probability(above=5):.3%}")
print(f"Pr(the next player is under 6 feet) = {post.predictive.probability(below=6):.3f}")

# %% [markdown]
# **Quick check E.** A scout is certain that $\sigma = 1$, so her model has just one parameter. Her prior
# for $\mu$ is normal, with mean 7 and standard deviation 0.5. Write her `bl.Model`, solve it for
# `heights`, and set `scout_mean` to her posterior mean of $\mu$.

# %%
# Your answer to quick check E
# BEGIN SOLUTION
scout_model = bl.Model(
    prior={"mu": bl.Normal(mu=7, sigma=0.5)},
    likelihood=lambda mu: bl.Normal(mu=mu, sigma=1),
)
scout_mean = bl.grid(scout_model, heights)["mu"].mean()
# END SOLUTION

# %%
check("E", scout_mean)

# %% [markdown]
# ## A slice is not a marginal
#
# Here is the first of four quiet ways to go wrong. To get a curve for each parameter, we added over
# the other. It is tempting instead to cut through the summit: take the mode's column for $\mu$ and its
# row for $\sigma$, and rescale each to have area 1.
#
# Such a **slice** is a *conditional* distribution. The first is
# $p(\mu \mid \sigma = \sigma_{\text{mode}}, x)$: what we would believe about $\mu$ if someone told us
# $\sigma$. `mesh_interval` rescales whatever it is given, so it will take a slice without complaint.

# %%
mu_slice = density[:, column] / np.sum(density[:, column] * mu_widths)
sigma_slice = density[row, :] / np.sum(density[row, :] * step)

mu_from_slice = mesh_interval(mus, weights[:, column])
sigma_from_slice = mesh_interval(sigmas, weights[row, :])
print("From the slices: μ in", mu_from_slice.round(2), "and σ in", sigma_from_slice.round(2))
print("From the marginals: μ in", mu_interval.round(2), "and σ in", sigma_interval.round(2))

# %% [markdown]
# The slices' intervals look reasonable, and they are wrong. Nobody did tell us $\sigma$: we used one
# column of the table and threw away the other 499. The figure adds the slices, dashed, to the priors
# and the marginals.


# %% alt="The marginal densities of mu and of sigma, each with the slice through the mode dashed over it. Both slices are taller and narrower than their marginals, and the slice for sigma lies further left."
def draw_slices():
    left, right = draw_marginals()
    left.plot(mus, mu_slice, "--", color=COLOURS["wrong"])
    right.plot(sigmas, sigma_slice, "--", color=COLOURS["wrong"], label="slice")
    return left, right


left, right = draw_slices()
right.legend()
plt.show()

# %% [markdown]
# In a small sample, the slices are the more confident curves. To see why, recall that the probability
# of two things together is that of one, times that of the other given the first. Densities obey the same
# rule, so the marginal is
#
# $$
# \begin{aligned}
# p(\mu \mid x) &= \int p(\mu, \sigma \mid x)\, d\sigma \\
# &= \int \underbrace{p(\mu \mid \sigma, x)}_{\text{a slice}}\;
#   \underbrace{p(\sigma \mid x)}_{\text{its weight}}\, d\sigma .
# \end{aligned}
# $$
#
# **The marginal is the average of all the slices**, each counting as much as the data believe in its
# $\sigma$. The long slope of the hill contributes many wide slices, and they thicken the tails.
#
# For $\sigma$, the slice holds $\mu$ at $\bar x$, which is the very value that makes
# $S + n(\bar x - \mu)^2$ smallest. Every other $\mu$ needs a larger $\sigma$ to explain the data, so the
# marginal lies further to the right.
#
# Does it matter? We can ask how much of the posterior a slice's "95%" interval really holds. `np.interp`
# reads the marginal's running total at the two ends.


# %%
def probability_between(ends, nodes, masses):
    below_node = np.cumsum(masses) - masses / 2  # half of a cell lies below its node
    low, high = np.interp(ends, nodes, below_node)
    return high - low


mu_slice_holds = probability_between(mu_from_slice, mus, mu_weights)
sigma_slice_holds = probability_between(sigma_from_slice, sigmas, sigma_weights)
print(f"The slice intervals hold {mu_slice_holds:.1%} for μ and {sigma_slice_holds:.1%} for σ.")

# %% [markdown]
# For $\mu$ the slice's interval is too narrow, so it holds less than it claims. For $\sigma$ the
# total may look respectable, but the interval sits too far to the left, and its two tails are no
# longer equal. Both faults fade only when the sample is large enough to leave little doubt to
# ignore. The rule to take away is short: **to get rid of a parameter, add over it. Never fix it at
# its best value.** In the package you cannot get a slice by accident: you have to ask for it, as in
# `post.conditional(sigma=2)["mu"]`.
#
# **Quick check F.** A slice is the right answer when you really are told the other parameter. Suppose
# that we learn that $\sigma$ is exactly 1, which is `sigmas[99]`. Set `mu_if_told` to the 95% equal-tail
# interval for $\mu$ that we should then report.

# %%
# Your answer to quick check F
# BEGIN SOLUTION
mu_if_told = mesh_interval(mus, weights[:, 99])
# END SOLUTION

# %%
check("F", mu_if_told)

# %% [markdown]
# ## A second opinion: the bootstrap
#
# How would someone with no prior say how far off the MLE may be? They would ask how much it varies from
# one team to the next. The standard deviation of an estimate, over repeated samples, is called its
# **standard error**.
#
# For a sample mean there is a formula. Variances of independent values add, so the total of $n$ heights
# has variance $n\sigma^2$ and standard deviation $\sigma\sqrt n$. The mean is that total over $n$, so
#
# $$\text{standard error of } \bar x = \frac{\sigma}{\sqrt n}.$$
#
# Where there is no formula we would like to measure many more teams, and the **bootstrap** fakes that
# by letting our sample stand in for the population. Draw $n$ players from it *with replacement*, so that
# some appear twice and some not at all, and find the MLE of that **resample**. Repeat thousands of times.


# %%
def bootstrap(x, resamples, rng):
    """The MLEs of mu, and those of sigma, in each resample."""
    resampled = rng.choice(x, size=(resamples, len(x)))  # a row for each resample
    return resampled.mean(axis=1), resampled.std(axis=1)


rng = np.random.default_rng([seed, 1])
boot_mus, boot_sigmas = bootstrap(heights, resamples, rng)
print(f"Standard error of the mean, by the bootstrap: {boot_mus.std():.3f}")
print(f"By the formula, with the MLE for σ: {sigma_mle / np.sqrt(len(heights)):.3f}")

# %% [markdown]
# The two agree. `rng` is a random number generator. Starting it from `seed` makes the results repeatable,
# and the second number in `[seed, 1]` gives this job a stream of its own.
#
# **Quick check G.** How many players would we need in all for the standard error of their mean to be
# 0.1 feet? Take $\sigma$ to be `sigma_mle`, and call the number `players_needed`. You need not round it.

# %%
# Your answer to quick check G
# BEGIN SOLUTION
players_needed = np.ceil((sigma_mle / 0.1) ** 2)
# END SOLUTION

# %%
check("G", players_needed)

# %% [markdown]
# The middle 95% of the resampled estimates is the *percentile bootstrap* **confidence interval**. A
# confidence interval makes a different promise from a credible one: that the recipe, used on sample
# after sample, catches the truth 95% of the time. People read the two in much the same way, though, so
# it is fair to compare them. Here are all three methods side by side.

# %%
mu_boot = np.quantile(boot_mus, [0.025, 0.975])
sigma_boot = np.quantile(boot_sigmas, [0.025, 0.975])
intervals = {
    ("μ", "posterior marginal"): post["mu"].interval(),
    ("μ", "slice (tempting)"): mu_from_slice,
    ("μ", "MLE and bootstrap"): mu_boot,
    ("σ", "posterior marginal"): post["sigma"].interval(),
    ("σ", "slice (tempting)"): sigma_from_slice,
    ("σ", "MLE and bootstrap"): sigma_boot,
}
table = pd.DataFrame(intervals, index=["2.5%", "97.5%"]).T  # .T swaps rows and columns
table["width"] = table["97.5%"] - table["2.5%"]
table["joint mode or MLE"] = [mu_mode, mu_mode, mu_mle, sigma_mode, sigma_mode, sigma_mle]
table.round(2)

# %% [markdown]
# The point estimates agree. Look down the widths, which say how much doubt each method admits to. The
# intervals are easier to understand beside the distributions that they came from, so here are the
# bootstrap's histograms under our curves.

# %% alt="Bootstrap histograms laid over the marginals and slices of mu and sigma. For mu the histogram matches the slice. For sigma it is narrower than both curves, lies to their left, and lacks their long right tail."
left, right = draw_slices()
bars = {"bins": 45, "density": True, "histtype": "stepfilled", "alpha": 0.5}
left.hist(boot_mus, color=COLOURS["bootstrap"], **bars)
right.hist(boot_sigmas, color=COLOURS["bootstrap"], label="bootstrap", **bars)
right.set_xlim(left=min(boot_sigmas.min(), sigma_span[0]))
right.legend()
plt.show()

# %% [markdown]
# For $\mu$ the bootstrap's spread matches the *slice*, which could easily pass for confirmation of it. In
# fact the two share a blind spot: both treat the population's spread as known, and equal to $\hat\sigma$.
#
# For $\sigma$, in a small sample, the histogram and the posterior lean in opposite directions. Before
# you read on, which would you trust, and why?
#
# ### Why the bootstrap misleads about σ
#
# 1. **It starts too low.** $\hat\sigma$ measures spread around the sample's own mean, which is closer to
#    the sample than $\mu$ is. On average $\hat\sigma^2$ is only $(n-1)/n$ of $\sigma^2$.
# 2. **It repeats the error.** A resample stands to the sample as the sample does to the population,
#    so its variance shrinks by $(n-1)/n$ again. The interval moves down when it ought to move up.
# 3. **It cannot imagine anyone new.** No resample holds a player taller than our tallest or shorter
#    than our shortest, so its standard deviation is at most half of their difference. The posterior
#    allows that we may just have drawn an unusually similar group.
#
# With few players, a lot also hangs on whether a resample happens to include the extreme ones, which
# can make the histogram lumpy. We can confirm the second and third points on our own resamples. An
# average of random numbers is never exact, so we allow it six standard errors; `stats.sem` computes one.

# %%
shrinkage = (boot_sigmas / sigma_mle) ** 2
expected = (len(heights) - 1) / len(heights)
assert abs(shrinkage.mean() - expected) < 6 * stats.sem(shrinkage)
print(f"Resampling multiplies the variance by {shrinkage.mean():.2f}; theory says {expected:.2f}.")

ceiling = (tallest - shortest) / 2
assert boot_sigmas.max() <= ceiling + 1e-12
beyond = post["sigma"].probability(above=ceiling)
print(f"No resample's σ can pass {ceiling:.2f}. The posterior puts {beyond:.1%} beyond that.")

# %% [markdown]
# Since we know the truth, we can also put the bootstrap on trial. Simulate a thousand new teams of
# ten, and count how often its "95%" interval contains the true $\sigma$.

# %%
rng = np.random.default_rng([seed, 2])
caught = []
for team in rng.normal(true_mu, true_sigma, size=(1000, 10)):
    _, team_sigmas = bootstrap(team, 1000, rng)
    low, high = np.quantile(team_sigmas, [0.025, 0.975])
    caught.append(low <= true_sigma <= high)
print(f"It caught σ in {np.mean(caught):.0%} of teams (standard error {stats.sem(caught):.1%}).")

# %% [markdown]
# That is far short of its promise. The bootstrap is a fine tool for larger samples, and it has the
# merit of not assuming normal heights. But ten values are a poor stand-in for a population, and here,
# where the normal model is true, the posterior deserves your trust.
# [Lab 7](lab_07_repeated_sampling.ipynb) puts the posterior through the same trial.
#
# **Quick check H.** Suppose that we had only three players, all of different heights. What is the
# exact probability that a resample of them has $\hat\sigma = 0$? Call it `no_spread`.

# %%
# Your answer to quick check H
# BEGIN SOLUTION
# Whoever is drawn first, the second and third draws must be that same player.
no_spread = (1 / 3) ** 2
# END SOLUTION

# %%
check("H", no_spread)

# %% [markdown]
# ## Three more ways to go wrong
#
# ### A prior that peeks at the data
#
# A prior is meant to hold what we knew *before* the data, as our first one did: uniform from 3 to 10
# feet. The shortcut let $\mu$ range from the shortest player to the tallest, as though the mean had to
# lie between them. The *sample's* mean does. The *population's* need not: each player falls below $\mu$
# with probability $\tfrac12$, so all $n$ land on the same side of it with probability
# $2 \times (\tfrac12)^n$. That is 1 in 512 for ten players, but 1 in 4 for three.
#
# We try both priors on our whole sample, and on three players who all happen to be short.


# %%
def height_model(mu_prior, sigma_prior):
    return bl.Model(
        prior={"mu": mu_prior, "sigma": sigma_prior},
        likelihood=lambda mu, sigma: bl.Normal(mu=mu, sigma=sigma),
    )


three = np.array([5.42, 5.50, 6.32])
honest = height_model(bl.Uniform(low=3, high=10), vague_sigma)
peeking = height_model(bl.Uniform(low=three.min(), high=three.max()), vague_sigma)

# %% [markdown]
# The table gives each posterior's 95% interval for $\mu$, and its probability that $\mu$ exceeds the
# true value of 6.5.

# %%
mu_under = {
    ("whole sample", "honest"): bl.grid(honest, heights)["mu"],
    ("whole sample", "peeking"): post["mu"],
    ("three players", "honest"): bl.grid(honest, three)["mu"],
    ("three players", "peeking"): bl.grid(peeking, three)["mu"],
}
summaries = {}
for case, marginal in mu_under.items():
    low, high = marginal.interval()
    summaries[case] = [low, high, marginal.probability(above=6.5)]
pd.DataFrame(summaries, index=["2.5%", "97.5%", "Pr(μ > 6.5)"]).T.round(3)

# %% [markdown]
# In the figure the honest posterior is solid and the peeking one dashed. The peeking prior chops the
# curve off at the shortest and the tallest player.

# %% alt="Posterior densities of the mean height under an honest prior and a peeking one. For the whole sample they coincide. For three players the peeking posterior is a narrow spike with sheer sides, and the truth lies outside it."
fig, panels = plt.subplots(1, 2, figsize=(8, 3.2))
for ax, sample in zip(panels, ["whole sample", "three players"], strict=True):
    for prior, colour, dash in [("honest", "posterior", "-"), ("peeking", "wrong", "--")]:
        style = {"label": f"{prior} prior", "color": COLOURS[colour], "linestyle": dash}
        bl.plots.density(mu_under[sample, prior], ax, xlabel=MU, span=(3.5, 9.5), **style)
    ax.axvline(true_mu, color=COLOURS["data"], linewidth=1, label="truth")
    ax.set_title(sample.capitalize())
panels[0].get_legend().remove()
panels[1].legend(loc="upper right")
plt.show()

# %% [markdown]
# With ten players or more, peeking only trims the tails. With these three it is a disaster: the
# posterior is narrow, sure of itself, and gives the truth no probability at all. Where a prior is zero,
# so is the posterior, however loudly the likelihood objects. With a single player the prior has no
# width, and is not a density at all:

# %%
try:
    bl.Uniform(low=heights[0], high=heights[0])
except ValueError as error:
    print(error)

# %% [markdown]
# Peeking spoils the evidence too, so ours is only a normalising constant, and no use for the model
# comparisons of [Lab 4](lab_04_bayes_factors.ipynb).
#
# The cure costs nothing, because a mesh does not care which prior you choose. We can simply try some
# that a basketball fan might hold, and see whether the 95% intervals move. Each row names the prior for
# $\mu$ and then the prior for $\sigma$. Throughout the course we write a normal distribution with its
# mean and *standard deviation*. A *half-normal* is the positive half of a normal centred on zero.

# %%
models = {
    "Uniform(3, 10), Exponential(0.0001)": honest,
    "Normal(6, 2), Exponential(1)": height_model(bl.Normal(mu=6, sigma=2), bl.Exponential(rate=1)),
    "Normal(7, 1), HalfNormal(1)": height_model(bl.Normal(mu=7, sigma=1), bl.HalfNormal(sigma=1)),
}
table = pd.DataFrame(columns=["μ from", "μ to", "σ from", "σ to"], dtype=float)
for priors, fans_model in models.items():
    fit = bl.grid(fans_model, heights)
    table.loc[priors] = np.concatenate([fit["mu"].interval(), fit["sigma"].interval()])
table.round(2)

# %% [markdown]
# Reasonable priors agree where the data speak clearly, and differ where they do not. In a small sample,
# that means above all the upper end for $\sigma$. It is always worth a table like this one to find out.
#
# **Quick check I.** How much did peeking throw away? For the players in `three`, under the model
# `honest`, find the posterior probability that $\mu$ lies *outside* the range of their heights. Call
# it `thrown_away`.

# %%
# Your answer to quick check I
# BEGIN SOLUTION
honest_mu = bl.grid(honest, three)["mu"]
thrown_away = honest_mu.probability(below=three.min()) + honest_mu.probability(above=three.max())
# END SOLUTION

# %%
check("I", thrown_away)

# %% [markdown]
# ### Underflow
#
# We always subtracted the largest log before leaving the log scale. Here is what that saved us from. A
# computer's smallest positive number is about $5 \times 10^{-324}$, or $e^{-744}$. Anything much smaller
# becomes exactly zero, which is called **underflow**, and a product of many densities soon gets there.
#
# It is tempting to think that adding the logs is cure enough, and to exponentiate the total as it
# stands. Let us try both ways on ever larger teams, and look at the *highest* value in each table.

# %%
crowd = np.random.default_rng([seed, 3]).normal(true_mu, true_sigma, size=600)
table = pd.DataFrame(columns=["highest log", "exp(log - highest log)", "exp(log)"])
for size in [10, 100, 400, 600]:
    logs = log_likelihood(mus[:, None], sigmas, crowd[:size])
    safe, tempting = np.exp(logs - logs.max()), np.exp(logs)
    table.loc[f"{size} players"] = f"{logs.max():.1f}", f"{safe.max():g}", f"{tempting.max():.2g}"

assert tempting.max() == 0
table

# %% [markdown]
# By 600 players the tempting table is all zeros, and normalising would divide zero by zero. The logs were
# fine; the damage was done on the way back. Our way puts the peak at 1 for any amount of data, and then
# the only entries that underflow are those too small to matter.
#
# ### A mesh that is too coarse
#
# Was a step of 0.01 needed? To find out, we do steps 3 and 4 again with any step that we like, and a
# node at the centre of each cell.


# %%
def coarse_marginal(step):
    """The edges of the cells for mu, and the probability of each cell."""
    cells = max(round((tallest - shortest) / step), 1)
    edges = np.linspace(shortest, tallest, cells + 1)
    mus = (edges[:-1] + edges[1:]) / 2
    sigmas = np.arange(step / 2, 5, step)
    logs = log_prior(mus[:, None], sigmas) + log_likelihood(mus[:, None], sigmas, heights)
    masses = np.exp(logs - logs.max()).sum(axis=1)
    return edges, masses / masses.sum()


# %% [markdown]
# The next function only draws. It shows that marginal as a staircase over the package's accurate curve,
# and reports how far the ends of its interval lie from the accurate ones.

# %% alt="Posterior density of the mean height on a mesh with a step of 0.5, as a few wide bars under the accurate bell curve. The bars follow the curve only roughly, and the title gives the error in the 95% interval."
smooth_mus = np.linspace(mu_span[0], mu_span[1], 300)
smooth_density = post["mu"].density(smooth_mus)
accurate = np.array(post["mu"].interval())


@bl.freeze  # keeps a copy of the variables that it uses, so that you can reuse their names
def show_mesh(step):
    edges, masses = coarse_marginal(step)
    below_edge = np.append(0, masses.cumsum())
    ends = np.interp([0.025, 0.975], below_edge, edges)
    error = np.abs(ends - accurate).max()
    ax = plt.figure(figsize=(7, 3), layout="none").add_subplot()
    ax.stairs(masses / np.diff(edges), edges, fill=True, alpha=0.4, label=f"step {step}")
    ax.plot(smooth_mus, smooth_density, color=COLOURS["posterior"], label="accurate")
    ax.set_title(f"95% interval {ends[0]:.3f} to {ends[1]:.3f}, out by up to {error:.3f}")
    ax.set(xlabel=MU, ylabel="density", xlim=mu_span)
    ax.legend(loc="upper right")
    plt.show()


show_mesh(0.5)

# %% [markdown]
# Now move the slider. How coarse can the mesh be before the interval is out by more than 0.01 feet?
# Compare that step with the width of the hill. (The slider needs a running notebook.)

# %% alt="Posterior density of the mean height as bars on a mesh of the chosen step, with the accurate curve. The smaller the step, the more closely the bars follow the curve. The title gives the error in the 95% interval." tags=["explorer", "nbval-ignore-output"]
steps = SelectionSlider(options=[1, 0.5, 0.25, 0.1, 0.05, 0.02, 0.01], value=0.5)
explorer = interact(show_mesh, step=steps)

# %% [markdown]
# What counts is the step *compared with the posterior's width*: you want several nodes to each
# standard deviation. Like a standard error, that width shrinks as $1/\sqrt n$, so a mesh that suits ten
# players can miss the hill altogether for a million. A mesh can also be too *short*, and no step will
# recover what lies beyond its edge. When you lay your own, halve the step, widen the range, and see that
# the answer stays put.
#
# **Question 5.** Now a mesh of your own. A player scores each free throw with probability $p$. Your
# prior density on $0 \le p \le 1$ is proportional to `stats.norm.pdf(p, 0.75, 0.1)`. You then watch 2
# throws out of 10 go in, so the likelihood is proportional to $p^2(1-p)^8$. Lay a mesh with a step of
# 0.001, and find the posterior mean of $p$, as `p_mean`.

# %%
# Your answer to question 5
# BEGIN SOLUTION
ps = np.linspace(0, 1, 1001)
p_masses = stats.norm.pdf(ps, 0.75, 0.1) * ps**2 * (1 - ps) ** 8
p_mean = np.sum(ps * p_masses) / p_masses.sum()
print(f"{p_mean:.3f}")
# END SOLUTION

# %%
check("5", p_mean)

# %% [markdown]
# ## Where the mesh gives out
#
# Two parameters took a blink. But each new one multiplies the work, since every one of its values must
# meet every combination of the others: $k$ nodes on each of $d$ axes make $k^d$ in all. Suppose that we
# keep 400 nodes an axis, store each in 8 bytes, and get through 100 million of them a second.

# %%
units = {"seconds": 1, "minutes": 60, "hours": 3600, "years": 31_557_600}
table = pd.DataFrame(columns=["nodes", "gigabytes", "time"])
for d, unit in [(2, "seconds"), (3, "seconds"), (4, "minutes"), (5, "hours"), (10, "years")]:
    count = 400.0**d
    duration = f"{count / 1e8 / units[unit]:.2g} {unit}"
    table.loc[f"{d} parameters"] = f"{count:.1e}", f"{count * 8 / 1e9:.3g}", duration
table

# %% [markdown]
# Four parameters overflow a laptop's memory, five take more than a day, and ten take longer than the
# universe has existed. A model with a mean for each team in a league has dozens. This is the **curse of
# dimensionality**, and it is why `bl.grid` stops at three continuous parameters.
#
# Multiplying prior by likelihood is always easy. The hard part is the adding up, and the mesh is one of
# three ways to deal with it.
#
# | Way | Idea | Its limit | Where |
# |---|---|---|---|
# | A mesh | Replace the integral by a sum over closely spaced values | Only a few parameters | This lab |
# | Algebra | Choose a prior for which the integral is known. For the heights, that ties us to a normal prior for $\mu$ and one from the *gamma* family for $1/\sigma^2$ | Only a few models have such a prior | [Lab 2](lab_02_conjugate_priors.ipynb) explains both |
# | Markov chain Monte Carlo | Draw a sample from the posterior, and so visit only the values that matter | Answers are noisy, and need checking | [Lab 6](lab_06_mcmc.ipynb) |
#
# As ever, we close by passing our headline results to `record`.

# %%
mu_low, mu_high = post["mu"].interval()
sigma_low, sigma_high = post["sigma"].interval()
record(
    mu_mode=mu_mode,
    mu_low=mu_low,
    mu_high=mu_high,
    mu_slice_holds=mu_slice_holds,
    sigma_mode=sigma_mode,
    sigma_low=sigma_low,
    sigma_high=sigma_high,
    sigma_mle=sigma_mle,
    log_evidence=post.log_evidence,
    bootstrap_catches_sigma=np.mean(caught),
)

# %% tags=["solution"]
check.assert_all_right()

# %% [markdown]
# ## Recap
#
# - The posterior is prior times likelihood, normalised. On a mesh that is a table, and every question
#   about it is a sum. Add up weights, and plot densities.
# - Stay on the log scale, and subtract the maximum before you leave it.
# - To learn about one parameter, add over the others. A slice pretends that they are known.
# - To predict, average every cell's prediction by its weight.
# - Under flat priors the mode is the MLE, but the posterior also says how far off it may be. In a small
#   sample, the percentile bootstrap admits to too little doubt.
# - Choose the prior without looking at the data, and try more than one.
# - A mesh takes any prior and any likelihood, but only a few parameters.
#
# **Next:** [Lab 2](lab_02_conjugate_priors.ipynb) finds posteriors by algebra alone, and meets
# these players again.

# %%
check.progress()
