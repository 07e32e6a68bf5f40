# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Exercise 11: Is the new page better? Comparing two groups
#
# An online bookshop has a checkout page, A, and a new design, B. It has tried both on a few
# visitors, chosen at random: an *A/B test*. It has also timed some volunteers as they filled in each
# page. Should it switch?
#
# "Is there a difference?" is seldom the useful question, since two designs are never exactly alike.
# You will ask two better ones. What do we stand to lose by choosing wrongly? And is the difference
# large enough to matter?
#
# **You will practise** comparing two groups by their draws, choosing by expected loss, taming an
# outlier with a Student-$t$ likelihood, and using a region of practical equivalence.
#
# **Before this:** the labs on [conjugate priors](lab_02_conjugate_priors.ipynb),
# [decision theory](lab_05_decision_theory.ipynb) and [MCMC](lab_06_mcmc.ipynb).
# **Time:** about 90 minutes.
#
# The shop and all its data are invented. If you set `n` below, or were given a personal copy, your
# data differ from the usual ones. Either way, work from the data that are printed below.

# %% tags=["parameters"]
seed = 1  # for the draws, and for simulated data
n = None  # None uses the usual data; a number simulates that many visitors and volunteers a page

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import bayeslab as bl
from bayeslab.course import Checker, dataset, record, whole_number

bl.plots.use_theme()
seed = whole_number("seed", seed)

# %% tags=["data"]
trial = dataset("exercise_11_two_groups", seed=seed, n=n)

# %% [markdown]
# Work each part, then run the `check` below it. If you are stuck, `check.hint("1a")` gives a hint.
# Answers that come from draws carry Monte Carlo error, and the checks allow for it.

# %%
check = Checker("exercise_11_two_groups", trial)
visitors, orders_a, orders_b = trial["visitors"], trial["orders_a"], trial["orders_b"]
print(f"Page A: {orders_a} of {visitors} visitors placed an order.")
print(f"Page B: {orders_b} of {visitors} visitors placed an order.")

# %% [markdown]
# ## 1. Which page sells more?
#
# Let $p_A$ and $p_B$ be the chances that a visitor to each page places an order. Each count is
# binomial, and we give the two chances independent flat priors, Beta(1, 1). Neither page's visitors
# then tell us anything about the other page, so the two posteriors are independent as well.
#
# **1a.** Each posterior is a Beta($a$, $b$) distribution. Find the two pairs $(a, b)$, as `beta_a`
# for page A and `beta_b` for page B.

# %%
# BEGIN SOLUTION
beta_a = (1 + orders_a, 1 + visitors - orders_a)
beta_b = (1 + orders_b, 1 + visitors - orders_b)
print(f"A: Beta{beta_a}   B: Beta{beta_b}")
# END SOLUTION

# %%
check("1a", (beta_a, beta_b))

# %% [markdown]
# Our question is about the **lift**, $p_B - p_A$. Its posterior has no handy formula, but it is easy
# to draw from. Take one draw of $p_A$ and one of $p_B$. That pair is one plausible state of the
# world, and its difference is one draw of the lift.
#
# **1b.** Make 100,000 such pairs with `rng.beta`. Find `b_sells_more`, the posterior probability that
# $p_B > p_A$.

# %%
rng = np.random.default_rng(seed)
# BEGIN SOLUTION
p_a = rng.beta(beta_a[0], beta_a[1], size=100_000)
p_b = rng.beta(beta_b[0], beta_b[1], size=100_000)
b_sells_more = np.mean(p_b > p_a)
print(f"{b_sells_more:.3f}")
# END SOLUTION

# %%
check("1b", b_sells_more)

# %% [markdown]
# **1c.** From the same draws, find `lift_interval`, the 95% equal-tail interval for the lift, lower
# end first.

# %%
# BEGIN SOLUTION
lifts = p_b - p_a
lift_interval = np.quantile(lifts, [0.025, 0.975])
print(lift_interval.round(3))
# END SOLUTION

# %%
check("1c", lift_interval)

# %% [markdown] tags=["solution"]
# Subtract first, and summarise afterwards. The tempting route finds an interval for each page and
# subtracts their ends. But that sets A at its best against B at its worst, and two such pieces of
# luck seldom come together, so the result is too wide.

# %% [markdown]
# Once those parts are right, the next cell draws the two posteriors, and beside them the lift's,
# with your interval shaded. The probability in 1b is the area to the right of the dashed line. It
# would be hard to guess from the overlap on the left.


# %% alt="Left, posterior densities of the chance of an order under A and B, which overlap, with B further right. Right, the density of the lift, B minus A: mostly above zero, though its shaded interval includes zero."
def draw_lift(trial, interval):
    orders, on_b = [trial["orders_a"], trial["orders_b"]], [False, True]
    model = bl.Model(
        prior={"p_a": bl.Beta(a=1, b=1), "p_b": bl.Beta(a=1, b=1)},
        likelihood=lambda p_a, p_b: bl.Binomial(n=trial["visitors"], p=np.where(on_b, p_b, p_a)),
    )
    post = bl.grid(model, orders)
    lift = post.derive(lambda p_a, p_b: p_b - p_a)

    _, (left, right) = plt.subplots(1, 2, figsize=(8, 3.2))
    pages = {"posterior, A": post["p_a"], "posterior, B": post["p_b"]}
    bl.plots.densities(pages, left, xlabel="chance of an order")
    left.set_ylim(top=1.25 * left.get_ylim()[1])  # room for the legend
    bl.plots.density(lift, right, xlabel="lift, $p_B - p_A$", shade=interval)
    right.axvline(0, color=bl.plots.COLOURS["data"], linestyle="--")
    plt.show()


if check.passed("1a", "1b", "1c"):
    draw_lift(check.data, interval=check.answer("1c"))

# %% [markdown]
# ## 2. The price of being wrong
#
# A probability says how often we would be wrong, but not how badly. So let the loss be the orders
# that we miss, per visitor, by not having the better page. If we choose the better page, we lose
# nothing. If we choose the worse one, we lose the difference:
#
# $$
# \begin{aligned}
# L(\text{choose A}) &= \max(p_B - p_A,\ 0), \\
# L(\text{choose B}) &= \max(p_A - p_B,\ 0).
# \end{aligned}
# $$
#
# **2a.** Write a function that estimates the posterior expected loss of each choice. Its arguments
# are two arrays of draws, of the same length.


# %%
def expected_losses(p_a, p_b):
    """The expected loss of choosing A, and that of choosing B, as a pair."""
    # BEGIN SOLUTION
    return np.maximum(p_b - p_a, 0).mean(), np.maximum(p_a - p_b, 0).mean()
    # END SOLUTION


# %%
check("2a", expected_losses)

# %% [markdown]
# **2b.** Apply it to your 100,000 draws, and call the pair `losses`.

# %%
# BEGIN SOLUTION
losses = expected_losses(p_a, p_b)
print(f"In 1,000 visitors, A would miss {1000 * losses[0]:.1f} orders on average,", end=" ")
print(f"and B {1000 * losses[1]:.1f}.")
# END SOLUTION

# %%
check("2b", losses)

# %% [markdown] tags=["solution"]
# In every draw, A's loss minus B's is just the lift. So the two expected losses differ by the mean
# lift, and the Bayes action is the page with the higher posterior mean. What the expected loss adds
# is the size of the stake. It is the most that any further testing could save us, on average, since
# even perfect knowledge would only bring the loss down to zero.

# %% tags=["solution"]
np.testing.assert_allclose(losses[0] - losses[1], lifts.mean())

# %% [markdown]
# Testing takes time, and the owner does not care about less than one order in a hundred visitors.
# So she set this rule before the test began: take the page with the smaller expected loss, provided
# that this loss is below 0.01. Otherwise wait for more visitors.
#
# **2c.** What does her rule say? Set `action` to `"A"`, `"B"` or `"wait"`.

# %%
# BEGIN SOLUTION
if min(losses) >= 0.01:
    action = "wait"
elif losses[0] < losses[1]:
    action = "A"
else:
    action = "B"
print(action)
# END SOLUTION

# %%
check("2c", action)

# %% [markdown]
# **In words.** A colleague would wait until one page has a 95% chance of being the better. Suppose
# that the two pages are in truth almost equally good. What happens under each rule as visitors keep
# coming? Which rule would you use?
#
# <!-- BEGIN SOLUTION -->
# The lift's posterior closes in on a point very near zero, and keeps some mass on each side. So the
# probability wanders about. The colleague may wait a very long time, and if he stops it will probably
# be by luck. Both expected losses, though, shrink with the posterior's width, so the owner is sure to
# stop. She may well take the worse page, but only when it hardly matters. Her rule is the one to use
# if orders are what we care about, because it weighs each error by its size.
# <!-- END SOLUTION -->

# %% [markdown]
# ## 3. Which page is quicker?
#
# In a second study, each volunteer filled in one of the two pages against the clock. One of them was
# called away half way through, and the clock ran on. Here are the times in seconds, sorted.

# %%
seconds_a, seconds_b = check.data["seconds_a"], check.data["seconds_b"]
print("A:", np.array2string(seconds_a, threshold=50, max_line_width=95))
print("B:", np.array2string(seconds_b, threshold=50, max_line_width=95))

# %% [markdown]
# **3a.** Find B's mean time minus A's, as `gap_all`. Then find it again without the one longest time
# in the study, as `gap_without`.

# %%
# BEGIN SOLUTION
longest = max(seconds_a.max(), seconds_b.max())
gap_all = seconds_b.mean() - seconds_a.mean()
gap_without = seconds_b[seconds_b < longest].mean() - seconds_a[seconds_a < longest].mean()
print(f"With everyone: {gap_all:.2f} seconds. Without the longest: {gap_without:.2f}.")
# END SOLUTION

# %%
check("3a", (gap_all, gap_without))

# %% [markdown]
# That is the work of one volunteer. We could delete the time, but the next outlier may be less
# obvious, and then the result would depend on where we chose to draw the line. It is better to use a
# model that expects the odd wild value. A method that such values cannot upset is called **robust**.
#
# As in lab 6, we take a Student-$t$ distribution with 4 degrees of freedom, but now its scale
# $\sigma$ is unknown as well as its centre $\mu$. One time $x$ has the density
#
# $$
# p(x \mid \mu, \sigma) \propto \frac{1}{\sigma}\left(1 + \frac{z^2}{4}\right)^{-5/2},
# \qquad z = \frac{x - \mu}{\sigma}.
# $$
#
# **3b.** Write the log likelihood of one group's times. `mu` and `sigma` are numbers, and `seconds`
# is an array. You may drop any term that has neither parameter in it.


# %%
def log_likelihood(mu, sigma, seconds):
    """The Student-t log likelihood of one group, with 4 degrees of freedom, up to a constant."""
    # BEGIN SOLUTION
    z = (seconds - mu) / sigma
    return np.sum(-np.log(sigma) - 2.5 * np.log(1 + z**2 / 4))
    # END SOLUTION


# %%
check("3b", log_likelihood)

# %% [markdown] tags=["solution"]
# See what a time with $z = 20$ costs. A normal log likelihood falls by $z^2/2 = 200$, so a normal
# model will move $\mu$ and stretch $\sigma$ a long way to be rid of it. Ours falls by
# $2.5 \log 101$, or about 11.5, which it can afford to pay while it fits everyone else.

# %% tags=["solution"]
ours = log_likelihood(60, 5, seconds_a) - log_likelihood(55, 8, seconds_a)
scipys = stats.t.logpdf(seconds_a, 4, 60, 5) - stats.t.logpdf(seconds_a, 4, 55, 8)
np.testing.assert_allclose(ours, scipys.sum())

# %% [markdown]
# Now give each page its own centre, and let them share the scale. The priors are independent, and
# say only that a checkout takes a minute or so:
#
# $$
# \begin{aligned}
# \mu_A,\ \mu_B &\sim \text{Normal}(60, 30), \\
# \sigma &\sim \text{Exponential}(\text{rate } 0.1).
# \end{aligned}
# $$
#
# The package wants the data in one array, so we join the groups end to end, and note which times
# belong to B. In a likelihood, `np.where(on_b, mu_b, mu_a)` then gives each time its own centre.

# %%
seconds = np.concatenate([check.data["seconds_a"], check.data["seconds_b"]])
on_b = np.arange(len(seconds)) >= len(check.data["seconds_a"])

# %% [markdown]
# **3c.** Write this as a `bl.Model`, whose likelihood is a `bl.StudentT(df=..., mu=..., sigma=...)`.
# Sample it with `bl.mcmc(model, seconds, seed=seed)`; the result's `.draws` holds each parameter's
# draws by name. Find `gap_interval`, the 95% equal-tail interval for the *gap*, $\mu_B - \mu_A$.

# %%
# BEGIN SOLUTION
model = bl.Model(
    prior={
        "mu_a": bl.Normal(mu=60, sigma=30),
        "mu_b": bl.Normal(mu=60, sigma=30),
        "sigma": bl.Exponential(rate=0.1),
    },
    likelihood=lambda mu_a, mu_b, sigma: bl.StudentT(
        df=4, mu=np.where(on_b, mu_b, mu_a), sigma=sigma
    ),
)
post = bl.mcmc(model, seconds, seed=seed)
gaps = post.draws["mu_b"] - post.draws["mu_a"]
gap_interval = np.quantile(gaps, [0.025, 0.975])
print(f"From {gap_interval[0]:.1f} to {gap_interval[1]:.1f} seconds.")
# END SOLUTION

# %%
check("3c", gap_interval)

# %% [markdown]
# ## 4. Does it matter?
#
# With enough volunteers we could detect a gap of a tenth of a second, and nobody would care. The
# owner says that any gap of less than 10 seconds, either way, is as good as none. That range, from
# $-10$ to $10$, is her **region of practical equivalence**, or ROPE. It comes from knowing the shop,
# and not from the data.
#
# **4a.** Write a function that shares out the posterior probability in three. `gaps` is an array of
# draws, and the ROPE runs from `-margin` to `margin`.


# %%
def three_chances(gaps, margin):
    """The probabilities that the gap is below the ROPE, inside it, and above it."""
    # BEGIN SOLUTION
    return np.mean(gaps < -margin), np.mean(np.abs(gaps) <= margin), np.mean(gaps > margin)
    # END SOLUTION


# %%
check("4a", three_chances)

# %% tags=["solution"]
quicker, alike, slower = three_chances(gaps, 10)
print(f"B is much quicker: {quicker:.2f}. Much the same: {alike:.2f}. Much slower: {slower:.2f}.")
print(f"B is quicker by any amount at all: {np.mean(gaps < 0):.3f}.")

# %% [markdown]
# Those three numbers are the full answer. When one word is wanted, a common rule sets the 95%
# interval against the ROPE. (It is often used with the HPD interval. We keep our equal tails, which
# are much the same when a posterior is nearly symmetrical.)
#
# | The interval lies | Verdict |
# |---|---|
# | wholly inside the ROPE | `"equivalent"` |
# | wholly outside it | `"different"` |
# | partly in and partly out | `"undecided"` |
#
# **4b.** Give the `verdict` on the two pages' times, under the robust model.

# %%
# BEGIN SOLUTION
low, high = gap_interval
if low > -10 and high < 10:
    verdict = "equivalent"
elif high < -10 or low > 10:
    verdict = "different"
else:
    verdict = "undecided"
print(verdict)
# END SOLUTION

# %%
check("4b", verdict)

# %% [markdown]
# The figure shows the gap's posterior, with the ROPE as a grey band. The second curve is what we
# would have believed with the same priors and a normal likelihood.


# %% alt="Two posterior densities of the gap in checkout time, B minus A, over a grey band for the ROPE. The Student-t model's is narrow, below zero and almost all inside the band. The normal model's is wide, and spills out on both sides."
def draw_gaps(seconds_a, seconds_b):
    seconds = np.concatenate([seconds_a, seconds_b])
    on_b = np.arange(len(seconds)) >= len(seconds_a)
    centre = bl.Normal(mu=60, sigma=30)
    prior = {"mu_a": centre, "mu_b": centre, "sigma": bl.Exponential(rate=0.1)}

    def student(mu_a, mu_b, sigma):
        return bl.StudentT(df=4, mu=np.where(on_b, mu_b, mu_a), sigma=sigma)

    def normal(mu_a, mu_b, sigma):
        return bl.Normal(mu=np.where(on_b, mu_b, mu_a), sigma=sigma)

    curves = {}
    for name, likelihood in [("Student-t", student), ("normal", normal)]:
        post = bl.grid(bl.Model(prior, likelihood), seconds)
        gap = curves[f"posterior, {name}"] = post.derive(lambda mu_a, mu_b: mu_b - mu_a)
        low, high = gap.interval(0.95)
        print(f"{name}: gap from {low:.1f} to {high:.1f}; median σ {post['sigma'].median():.1f}")

    ax = bl.plots.densities(curves, xlabel=r"gap, $\mu_B - \mu_A$ (seconds)")
    ax.axvspan(-10, 10, color=bl.plots.COLOURS["data"], alpha=0.12, linewidth=0, label="ROPE")
    ax.legend()
    plt.show()


if check.passed("3c", "4b"):
    draw_gaps(check.data["seconds_a"], check.data["seconds_b"])

# %% [markdown]
# **In words.** What has the one long time done to the normal model's answer, and why? Can you think
# of a question about these pages for which it would be wrong to play that time down?
#
# <!-- BEGIN SOLUTION -->
# It has done two things. It drags its own group's centre upwards, as in 3a. And since a normal
# distribution can explain it only by a large $\sigma$, it makes every other time look imprecise, so
# the posterior spreads out. With the usual data the normal model can conclude nothing. The robust one
# is almost sure that B is quicker, and also that the gain is too small to matter. Those two findings
# do not conflict.
#
# But the robust model compares *typical* times. If the long time had been the page's own fault,
# because it freezes for one customer in twenty, then that time would be the most important thing in
# the study. We should then model how often it happens. Find out what caused an outlier, if you can.
# <!-- END SOLUTION -->

# %% tags=["solution"]
check.assert_all_right()
record(
    b_sells_more=b_sells_more,
    loss_of_a=losses[0],
    loss_of_b=losses[1],
    action=action,
    gap_low=round(gap_interval[0], 1),
    gap_high=round(gap_interval[1], 1),
    verdict=verdict,
)

# %% [markdown]
# ## Recap
#
# - To compare two groups, subtract their draws, and summarise the differences.
# - An expected loss counts both how likely an error is and how large. It can tell you to stop testing
#   while you are still unsure which is better.
# - A Student-$t$ likelihood keeps an outlier in the data without letting it run the analysis.
# - "Not zero" does not mean "matters". Say beforehand what is too small to matter, and the data can
#   then show that two things are alike, as well as that they differ.
#
# **Next:** [lab 7](lab_07_repeated_sampling.ipynb) asks how often Bayesian intervals contain the
# truth.

# %%
check.progress()
