# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Lab 3: Credible intervals
#
# **A pottery opens its new kiln and inspects a batch of mugs. A few are cracked. What share of all its
# mugs will crack, and how sure can we be?**
#
# The full answer is a posterior distribution, but the potter would like a range. There is more than
# one sensible way to choose it, and none of them means what a confidence interval means. By the end
# you will be able to:
#
# - say exactly what a credible interval claims;
# - compute the equal-tail interval and the shortest one, and choose between them;
# - cope with a peak on a boundary, with two peaks, and with counts;
# - explain how a confidence interval differs, and measure how often each catches the truth;
# - show how much an interval owes to its prior.
#
# **Before you start:** [Lab 2](lab_02_conjugate_priors.ipynb), and the chain rule. **Time:** about 105
# minutes.

# %% tags=["parameters"]
seed = 1  # for simulated data and the coverage study
n = None  # None uses the fixed data; a number simulates that many mugs
runs = 20000  # imaginary batches in the coverage study

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from ipywidgets import FloatSlider, interact
from scipy import optimize, stats

import bayeslab as bl
from bayeslab.course import Checker, dataset, record, whole_number
from bayeslab.plots import COLOURS

bl.plots.use_theme()
seed = whole_number("seed", seed)
runs = whole_number("runs", runs, least=1000, most=1_000_000)

# %% tags=["data"]
mugs = dataset("lab_03_credible_intervals", seed=seed, n=n)

# %% [markdown]
# ## Credible sets
#
# The data, made up for this lab, hold a 1 for each cracked mug and a 0 for each sound one. Let
# $\theta$ be the chance that a mug cracks, with a flat $\mathrm{Beta}(1, 1)$ prior. From Lab 2, the
# posterior adds the cracked mugs to the first parameter and the sound ones to the second. We keep
# two copies of it: SciPy's, to work with by hand, and the package's, to check against.

# %%
check = Checker("lab_03_credible_intervals", mugs)
cracked = int(mugs.sum())
sound = len(mugs) - cracked
posterior = stats.beta(1 + cracked, 1 + sound)
chance = bl.exact(bl.BinomialBeta(n=1, a=1, b=1), mugs)["p"]
print(f"{cracked} cracked and {sound} sound, so the posterior is {chance}")

# %% [markdown]
# Because our uncertainty about $\theta$ is a probability distribution, we can ask directly for the
# probability that $\theta$ lies in any set $C$. We call $C$ a **credible set** of **level**
# $1-\alpha$ if
#
# $$\Pr(\theta \in C \mid x) = \int_C p(\theta \mid x)\,d\theta = 1 - \alpha.$$
#
# So $\alpha$ is the probability, or *mass*, that is left out: 0.05 for a 95% set. When $C$ is one
# unbroken range, from a lower end $l$ to an upper end $u$, it is a **credible interval**. A 95% credible
# interval means what it seems to mean: given the model, the prior and these data, there is a
# probability of 0.95 that $\theta$ is inside.
#
# Two functions do the work. The **cumulative distribution function** $F(t) = \Pr(\theta \le t \mid x)$
# turns a value into a probability. Its inverse, the **quantile function** $Q$, turns a probability
# into a value. SciPy calls them `cdf` and `ppf`.
#
# The condition $F(u) - F(l) = 1-\alpha$ is one equation in two unknowns, so it has many solutions.
# We may leave out any mass $q$ from 0 to $\alpha$ on the left, and the rest on the right:
#
# $$l = Q(q), \qquad u = Q(q + 1 - \alpha).$$
#
# Let us try five values of $q$, from leaving out nothing on the left to leaving out the whole 5%
# there.


# %%
def interval_from(distribution, level, left):
    """The interval that holds `level`, and leaves the mass `left` below it."""
    right = min(left + level, 1)  # rounding could take the sum just past 1
    return distribution.ppf([left, right])


table = pd.DataFrame(columns=["low", "high", "mass inside", "width"], dtype=float)
for left in [0, 0.005, 0.025, 0.045, 0.05]:
    low, high = interval_from(posterior, 0.95, left)
    table.loc[left] = [low, high, posterior.cdf(high) - posterior.cdf(low), high - low]
table.rename_axis("mass on the left").round(3)

# %% [markdown]
# Every row is a true 95% credible interval, yet their widths differ. The first and last are
# one-sided: they run right to the edge of what is possible, and so give only an upper or a lower
# limit. We need a rule for choosing.
#
# ## Equal tails
#
# The simplest rule is to be even-handed, with $q = \alpha/2$. This is Lab 1's **equal-tail interval**:
# $\theta$ is as likely to be below it as above it. In the package it is `interval`.

# %%
equal_tails = interval_from(posterior, 0.95, 0.025)
np.testing.assert_allclose(equal_tails, chance.interval(0.95))
print(f"interval {equal_tails.round(4)}, density at its ends {posterior.pdf(equal_tails).round(3)}")

# %% [markdown]
# **Question 1.** The potter's old kiln cracked about one mug in twenty, so her own prior is
# $\mathrm{Beta}(2, 38)$. Update it with `mugs`, and set `potter_interval` to the **90%** equal-tail interval
# for $\theta$, as `(low, high)`. (If you are stuck, try `check.hint("1")`.)

# %%
# Your answer to question 1
# BEGIN SOLUTION
potter_interval = stats.beta(2 + cracked, 38 + sound).ppf([0.05, 0.95])
# END SOLUTION

# %%
check("1", potter_interval)

# %% [markdown]
# ## The shortest interval
#
# Look back at the density at the two ends of our equal-tail interval. Whenever they differ, something is
# a little odd: values just outside the interval at one end are more plausible than values just inside it
# at the other. We could swap them, and get a shorter interval.
#
# So a second rule is to be as precise as we can, by minimising the width
#
# $$W(q) = Q(q + 1 - \alpha) - Q(q), \qquad 0 \le q \le \alpha.$$
#
# To differentiate this we need the slope of $Q$. The slope of $F$ is the posterior density, which we
# write as $f$. Since $F$ undoes $Q$, we have $F(Q(q)) = q$. Differentiating both sides by the chain rule
# gives $f(Q(q))\,Q'(q) = 1$, so $Q'(q) = 1/f(Q(q))$. The two values of $Q$ in $W$ are $u$ and $l$, and therefore
#
# $$W'(q) = \frac{1}{f(u)} - \frac{1}{f(l)}.$$
#
# If $f(l) < f(u)$ the slope is negative, and sliding the interval to the right shortens it. If
# $f(l) > f(u)$, sliding it to the left does. At a minimum strictly between $q = 0$ and $q = \alpha$,
#
# $$f(l) = f(u).$$

# %% [markdown]
# *The shortest interval has the same density at both ends.* If the density has a single peak, this
# really is the minimum: to the left of that position $f(l) < f(u)$, and to the right $f(l) > f(u)$,
# so $W$ falls and then rises. Every value inside is then more plausible than every value outside,
# which gives the interval its name: the **highest posterior density** interval, or **HPD**.
#
# The equation can seldom be solved on paper, but minimising a function of one variable is easy for
# a computer. `optimize.minimize_scalar` searches between two bounds, and returns the best place as `.x`.
# We also try the bounds themselves, where a minimum need not have zero slope.


# %%
def shortest(distribution, level):
    """The HPD interval of a SciPy distribution that has one peak."""

    def width(left):
        low, high = interval_from(distribution, level, left)
        return high - low

    precisely = {"xatol": 1e-12}  # the error that we allow in `left`
    found = optimize.minimize_scalar(width, bounds=(0, 1 - level), options=precisely)
    best = min([0, 1 - level, found.x], key=width)  # whichever has the least width
    return interval_from(distribution, level, best)


# %% [markdown]
# The package's `hpd` returns a *list* of intervals, for a reason that we shall meet shortly. `np.ptp`,
# for "peak to peak", is the largest value less the smallest, and so gives an interval's width.

# %%
hpd = shortest(posterior, 0.95)
np.testing.assert_allclose([hpd], chance.hpd(0.95), atol=1e-6)
print(f"interval {hpd.round(4)}, density at its ends {posterior.pdf(hpd).round(3)}")
print(f"width {np.ptp(hpd):.4f}, against {np.ptp(equal_tails):.4f} for equal tails")

# %% [markdown]
# Unless the interval has run into 0 or 1, the two densities now match, as the derivative said they
# would. And the width is never more than with equal tails.
#
# **Question 2.** The rate at which the kiln breaks down, per year, has a gamma posterior with shape 3 and
# *rate* 4. Set `breakdown_hpd` to its **80%** HPD interval, as `(low, high)`.

# %%
# Your answer to question 2
# BEGIN SOLUTION
breakdown_hpd = shortest(stats.gamma(3, scale=1 / 4), 0.8)
# END SOLUTION

# %%
check("2", breakdown_hpd)

# %% [markdown]
# Back to the mugs. The figure shades the HPD under the posterior, and draws both intervals as bars
# beneath it. The dotted line is at the lowest density inside the HPD.


# %% alt="A right-skewed posterior density of the chance of a crack, shaded where it stands above a dotted water line. Two bars beneath show the 95% intervals: the HPD is a little shorter than the equal-tail interval, and further left."
@bl.freeze  # keeps a copy of the variables that it uses, so that you can reuse their names
def show_level(level):
    """Draw the equal-tail and HPD intervals at this level."""
    low, high = chance.hpd(level)[0]
    start, end = chance.interval(0.9995)
    thetas = np.union1d(np.linspace(start, end, 400), [low, high])
    curve = chance.density(thetas)
    inside = (low <= thetas) & (thetas <= high)
    _, ax = plt.subplots(layout="none")
    ax.plot(thetas, curve, color=COLOURS["posterior"])
    ax.fill_between(thetas[inside], curve[inside], color=COLOURS["posterior"], alpha=0.2)
    ax.axhline(curve[inside].min(), color=COLOURS["data"], ls=":", lw=1)
    bars = [("HPD", (low, high), "posterior"), ("equal tails", chance.interval(level), "data")]
    for row, (name, ends, colour) in enumerate(bars, start=1):
        label = f"{name}, width {np.ptp(ends):.3f}"
        ax.plot(ends, [-0.06 * row * curve.max()] * 2, "|-", color=COLOURS[colour], label=label)
    ax.set(title=f"{level:.0%} credible intervals", xlabel="chance of a crack, θ", ylabel="density")
    ax.set_yticks([tick for tick in ax.get_yticks() if 0 <= tick <= curve.max()])
    ax.legend(loc="upper right", frameon=True, framealpha=1)
    plt.show()


show_level(0.95)

# %% [markdown]
# Think of the dotted line as a water line, and of the HPD as the land that stays dry.
#
# **Explore.** Lower the interval's level, and watch the water rise. Each interval closes in on a single
# point: which point, and is it the same for both? Then go from 90% to 99%, and see what those last nine
# points of probability cost in width. (The slider needs a running notebook.)

# %% alt="Posterior density of the chance of a crack, shaded where it stands above a dotted water line, with bars for the HPD and equal-tail intervals at the chosen level. The lower the level, the higher the water and the shorter both bars." tags=["explorer", "nbval-ignore-output"]
explorer = interact(show_level, level=FloatSlider(0.95, min=0.05, max=0.99, step=0.01))

# %% [markdown]
# The HPD closes in on the mode, and the equal-tail interval on the median. For a symmetric posterior
# with one peak, the two intervals are the same at every level.
#
# ### What the HPD gives up
#
# Suppose that the potter prefers to think in odds, $\theta/(1-\theta)$. Converting to odds keeps values
# in order, so whatever had 2.5% of the mass below it still has. To get the equal-tail interval for the
# odds, then, just convert the two ends. But the conversion stretches some parts of the axis more than
# others, and that changes densities and widths. Does the HPD survive?
#
# Take the posterior $\mathrm{Beta}(3, 19)$, from 2 cracks in 20 mugs. We convert each of its intervals to
# odds, and compare the result with the interval found directly from the posterior of the odds, which
# SciPy knows as the *beta prime* distribution.

# %%
share, odds = stats.beta(3, 19), stats.betaprime(3, 19)
for name, for_share, for_odds in [
    ("equal tails", interval_from(share, 0.95, 0.025), interval_from(odds, 0.95, 0.025)),
    ("HPD", shortest(share, 0.95), shortest(odds, 0.95)),
]:
    converted = for_share / (1 - for_share)
    print(name)
    print("  converted to odds", converted.round(4))
    print("  found in odds    ", for_odds.round(4))

# %% [markdown]
# Equal tails agree; the HPDs do not. The converted HPD still holds 95%, but is no longer the
# shortest. So equal tails are a good default when the scale is arbitrary. The HPD earns its keep
# when the scale matters and the posterior is very lopsided, or has one of the shapes that come next.
#
# **Quick check A.** Mugs are sold in boxes of six, and a box has at least one cracked mug with probability
# $1 - (1-\theta)^6$. From our flat-prior `posterior`, find the 95% equal-tail interval for that
# probability, as `box_interval`.

# %%
# Your answer to quick check A
# BEGIN SOLUTION
# The probability rises with theta, so we need only convert the ends.
box_interval = 1 - (1 - equal_tails) ** 6
# END SOLUTION

# %%
check("A", box_interval)

# %% [markdown]
# ## A peak on the boundary
#
# Imagine a batch of 20 mugs with *no* cracks. The posterior is $\mathrm{Beta}(1, 21)$, whose density
# $21(1-\theta)^{20}$ is highest at 0 and falls all the way. Now $f(l) > f(u)$ for every interval, so
# sliding to the left always helps, and the shortest has $q = 0$. No interval has equal density at its
# ends, and a program that searched for one would fail. This is why `shortest` tries the bounds.

# %% alt="Two copies of a posterior density for the chance of a crack that is highest at zero and falls steadily. The shaded equal-tail interval starts just above zero. The shaded HPD starts at zero, and ends sooner."
flawless = bl.Beta(a=1, b=21)
np.testing.assert_allclose([shortest(stats.beta(1, 21), 0.95)], flawless.hpd(0.95), atol=1e-9)

_, axes = plt.subplots(1, 2, sharey=True, figsize=(7, 2.8))
regions = {"equal tails": flawless.interval(0.95), "HPD": flawless.hpd(0.95)[0]}
for ax, (name, (low, high)) in zip(axes, regions.items(), strict=True):
    bl.plots.density(flawless, ax, shade=(low, high), xlabel=r"chance of a crack, $\theta$")
    ax.set_title(f"{name}: {low:.4f} to {high:.4f}")
plt.show()

# %% [markdown]
# Compare the lower ends in the two titles. The equal-tail interval shaves off a sliver beside zero,
# almost too thin to see: the very values that the data support best. The HPD starts at zero, and
# reads naturally as an upper limit.
#
# **Question 3.** A batch of `size` mugs has no cracks at all. Under the flat prior, the HPD interval for
# $\theta$ runs from 0 to some upper limit. Find a formula for that limit, by integrating the
# posterior density, and complete the function.


# %%
# Your answer to question 3
def upper_limit(size, level):
    """The upper end of the HPD interval that holds `level`, after no cracks in `size` mugs."""
    # BEGIN SOLUTION
    # The posterior is Beta(1, size + 1), so the mass above u is (1 - u) ** (size + 1).
    return 1 - (1 - level) ** (1 / (size + 1))
    # END SOLUTION


# %%
check("3", upper_limit)

# %% [markdown]
# ## Two peaks
#
# A microphone clamped to a straight water pipe hears a leak. From the loudness it judges the
# *distance* to be 3 metres, give or take 0.6, but it cannot tell left from right. If the leak is at
# position $\theta$, the reading is normal with mean $|\theta|$. A damp patch to the right suggests
# a normal prior with mean 1 and standard deviation 3. This model is not conjugate, so we lay a mesh
# as in Lab 1. At each position, a millimetre apart, we add the log prior to the log likelihood of
# the reading, and then normalise, to get the mass at each node.

# %%
positions = np.linspace(-8, 8, 16001)
log_prior = stats.norm.logpdf(positions, 1, 3)
log_likelihood = stats.norm.logpdf(3, np.abs(positions), 0.6)
log_joint = log_prior + log_likelihood
relative = np.exp(log_joint - log_joint.max())
masses = relative / relative.sum()

# %% [markdown]
# This posterior has a peak on each side of the microphone. Any single 95% interval has to span the
# valley between them, so we let the set break into pieces. The water line gives the general
# definition. The **HPD set** is all the values whose density reaches some height $c$,
#
# $$C = \{\theta : p(\theta \mid x) \ge c\},$$
#
# with $c$ as great as it can be while $C$ still holds $1-\alpha$.
#
# No set with that much mass is shorter. To turn $C$ into a rival, we give up some of $C$, where the
# density is at least $c$, and must make good the lost mass from outside, where the density is below
# $c$. The same mass at a lower density takes up more room.
#
# On an evenly spaced mesh this is a recipe: take the nodes in order of mass, heaviest first, until
# there is enough. The mass of the last node taken is the water line. A second function then turns
# the chosen nodes into intervals, by looking for the places where we step onto dry land and off it
# again.


# %%
def highest(masses, level):
    """Which nodes belong to the HPD set, as an array of True and False."""
    descending = np.sort(masses)[::-1]
    last = np.searchsorted(descending.cumsum(), level)  # where the total first reaches `level`
    return masses >= descending[last]


def pieces(nodes, inside):
    """The first and last node of each unbroken run of True, with a row for each run."""
    left_inside = np.append(False, inside[:-1])  # whether each node's left neighbour is inside
    right_inside = np.append(inside[1:], False)
    firsts = nodes[inside & ~left_inside]  # ~ means "not"
    lasts = nodes[inside & ~right_inside]
    return np.column_stack([firsts, lasts])


# %% [markdown]
# Our answer should match the package's to within a step or two of the mesh. The package is given
# the same prior and likelihood, and the one reading of 3 metres. This is why `hpd` returns a list:
# it has a pair of ends for each piece.

# %%
leak_model = bl.Model(
    prior={"position": bl.Normal(mu=1, sigma=3)},
    likelihood=lambda position: bl.Normal(mu=np.abs(position), sigma=0.6),
)
leak = bl.grid(leak_model, [3])["position"]
leak_hpd = pieces(positions, highest(masses, 0.95))
np.testing.assert_allclose(leak_hpd, leak.hpd(0.95), atol=0.003)
print("HPD set:", leak_hpd.round(2).tolist())

# %% [markdown]
# The dark bars in the figure mark the pipe that each rule would have us dig up.

# %% alt="Two copies of a posterior density for the leak's position, with a peak on each side of zero. The equal-tail interval is one long bar across the empty valley. The HPD set is two short bars, one under each peak."
_, axes = plt.subplots(1, 2, sharey=True, figsize=(7, 2.8))
regions = {"equal tails": [leak.interval(0.95)], "HPD": leak.hpd(0.95)}
for ax, (name, region) in zip(axes, regions.items(), strict=True):
    bl.plots.density(leak, ax, shade=region, xlabel="position of the leak (m)", span=(-6, 6))
    for low, high in region:
        ax.hlines(-0.025, low, high, color=COLOURS["data"], lw=4)
    ax.set_title(f"{name}: {np.diff(region).sum():.1f} m of pipe")
plt.show()

# %% [markdown]
# Both sets hold 95%. The equal-tail interval takes in the whole stretch beside the microphone,
# where the leak almost certainly is not. The HPD set asks for two short trenches. Always look at a
# posterior before you sum it up.
#
# **Question 4.** Time is short, and the plumber will accept an **80%** chance of finding the leak. Set
# `trenches` to the shortest such set of positions, as a list of `(low, high)` pairs, each end within
# 0.01 m.

# %%
# Your answer to question 4
# BEGIN SOLUTION
trenches = pieces(positions, highest(masses, 0.8))
# END SOLUTION

# %%
check("4", trenches)

# %% [markdown]
# ### Counts
#
# The same recipe serves a *discrete* unknown, such as a count. The probability then comes in lumps,
# so we can rarely hit 95% exactly, and settle for the smallest set that holds at least that much.
# Here it is for the number of cracks among the next 30 mugs, from Lab 2's beta-binomial predictive.
# SciPy's `pmf` gives the probability of each count, and `[likeliest]` keeps the entries marked True.

# %%
counts = np.arange(31)
chances = stats.betabinom.pmf(counts, 30, 1 + cracked, 1 + sound)
likeliest = highest(chances, 0.95)
print(f"the set {counts[likeliest].tolist()} holds {chances[likeliest].sum():.3f}")

# %% [markdown]
# The set holds at least 95%, and would fall short without any one of its counts. When you report
# such a set, give the probability that it really holds.
#
# **Quick check B.** Tomorrow the shop will sell 0, 1, 2, 3, 4 or 5 boxes, with probabilities 0.22, 0.35,
# 0.08, 0.25, 0.06 and 0.04. By hand, find the 80% HPD set. Give `likely_sales` as a list of numbers of boxes.

# %%
# Your answer to quick check B
# BEGIN SOLUTION
# Likeliest first, the running total is 0.35, 0.60 and then 0.82.
likely_sales = [1, 3, 0]
# END SOLUTION

# %%
check("B", likely_sales)

# %% [markdown]
# ## Credible is not confident
#
# A 95% **confidence interval** makes a different promise. It treats $\theta$ as fixed and the data as
# random, and describes the *recipe*: whatever $\theta$ may be, the intervals from 95% of repeated
# batches should contain it. The share that really do is the recipe's **coverage** at that $\theta$.
#
# | | Credible interval | Confidence interval |
# |---|---|---|
# | Held fixed | the data you saw | the parameter |
# | Averaged over | values of the parameter | data you might have seen |
# | The 95% belongs to | this interval | the recipe |
# | Needs | a prior and a likelihood | a likelihood |
#
# We shall try three recipes on batches of 20 mugs, of which $s$ are cracked.
#
# - Our equal-tail **credible** interval, from the flat prior.
# - The textbook **Wald** confidence interval. The estimate $\hat\theta = s/20$ has a standard error of
#   about $\sqrt{\hat\theta(1-\hat\theta)/20}$. Wald goes 1.96 standard errors each way, since that holds
#   95% of a normal distribution.
# - The **Clopper–Pearson** confidence interval. It rules out a $\theta$ as too high if it gives "$s$ or fewer
#   cracks" a probability below 2.5%, and as too low if it does the same to "$s$ or more". It keeps the rest.
#
# There are only 21 possible values of $s$, so we can list every interval in advance. Each recipe is a table
# with a row for each $s$, which holds the low end and the high end.

# %%
batch = 20
s = np.arange(batch + 1)
estimate = s / batch
margin = 1.96 * np.sqrt(estimate * (1 - estimate) / batch)
lows, highs = stats.beta(1 + s, 1 + batch - s).interval(0.95)
recipes = {
    "credible": np.column_stack([lows, highs]),
    "Wald": np.column_stack([estimate - margin, estimate + margin]),
    "Clopper–Pearson": np.array([stats.binomtest(k, batch).proportion_ci() for k in s]),
}
for name, ends in recipes.items():
    print(name)
    print("  0 cracked:", ends[0].round(3))
    print("  2 cracked:", ends[2].round(3))

# %% [markdown]
# Wald is already in trouble. With two cracks it admits negative chances, and with none it claims to
# know $\theta$ exactly.
#
# **Quick check C.** Suppose that the truth is $\theta = 0.1$. Look at the table `recipes["Wald"]`. For which
# numbers of cracks does Wald's interval contain the truth? Give them as a list, `wald_catches`.

# %%
# Your answer to quick check C
# BEGIN SOLUTION
wald = recipes["Wald"]
wald_catches = s[(wald[:, 0] <= 0.1) & (wald[:, 1] >= 0.1)]
# END SOLUTION

# %%
check("C", wald_catches)

# %% [markdown]
# ### Measuring coverage
#
# You have done half of the work. The coverage at $\theta$ is the probability of getting one of the counts
# whose interval contains $\theta$, so it is a sum of binomial probabilities. No data of ours come into it,
# since coverage is a property of the recipe.


# %%
def coverage(ends, theta):
    """The exact probability that a recipe's interval contains theta."""
    caught = (ends[:, 0] <= theta) & (theta <= ends[:, 1])
    return stats.binom.pmf(s[caught], batch, theta).sum()


for name, ends in recipes.items():
    print(f"{name:<15}  {coverage(ends, 0.1):.4f}")

# %% [markdown]
# All three are labelled 95%, and at $\theta = 0.1$ none is exactly that. The sum is cheap enough to repeat
# for every $\theta$, and as the picture is symmetric about one half, we draw only its left side.

# %% alt="Three jagged lines of coverage against the true chance of a crack. Clopper-Pearson stays above 95%, the credible interval wanders to either side of it, and Wald lies below it, plunging off the chart near zero."
truths = np.linspace(0.001, 0.5, 500)
for (name, ends), colour in zip(recipes.items(), ["posterior", "wrong", "likelihood"], strict=True):
    plt.plot(truths, [coverage(ends, t) for t in truths], color=COLOURS[colour], lw=1.3, label=name)
plt.axhline(0.95, color=COLOURS["data"], ls=":", lw=1.3, label="95%")
plt.gca().set(xlabel=r"true chance of a crack, $\theta$", ylabel="coverage", ylim=(0.75, 1.005))
plt.legend(loc="lower right")
plt.show()

# %% [markdown]
# The curves are jagged because $s$ is a whole number. Clopper–Pearson keeps its promise everywhere,
# by being wider than it usually needs to be. Wald falls short almost everywhere, and plunges off the
# chart near zero. The credible interval wanders to either side of 95%, and it too fails very close
# to zero, where equal tails always cut off a sliver. It never promised 95% at each $\theta$.
#
# What it does promise is 95% *on average over the prior*. Let nature draw $\theta$ from the prior, and
# then fire a batch. Write $C(s)$ for the interval that we report after $s$ cracks. Whichever $s$ turns up,
# $\theta$ then follows our posterior, and so lies in $C(s)$ with probability 0.95. Adding over the cases,
#
# $$
# \begin{aligned}
# \Pr\big(\theta \in C(s)\big) &= \sum_s p(s)\,\Pr\big(\theta \in C(s) \mid s\big) \\
# &= \sum_s p(s) \times 0.95 \\
# &= 0.95.
# \end{aligned}
# $$
#
# This is exact for any size of batch. Let us play nature and see. Given a true $\theta$ for each run, we
# fire a batch, look up its interval, and note whether the interval caught the truth. We do this twice: with
# $\theta$ always 0.1, and with a fresh $\theta$ drawn from the flat prior every time.


# %%
def simulated_coverage(truths, rng):
    """The share of batches, one for each true chance, whose interval contains that chance."""
    # A column for each batch. A mug cracks if its uniform draw is below the true chance.
    is_cracked = rng.uniform(size=(batch, len(truths))) < truths
    cracks = is_cracked.sum(axis=0)
    shares = {}
    for name, ends in recipes.items():
        low, high = ends[cracks, 0], ends[cracks, 1]
        shares[name] = np.mean((low <= truths) & (truths <= high))
    return shares


rng = np.random.default_rng(seed)
at_one_truth = simulated_coverage(np.full(runs, 0.1), rng)
over_the_prior = simulated_coverage(rng.uniform(size=runs), rng)
pd.DataFrame({"θ = 0.1": at_one_truth, "θ from the prior": over_the_prior}).round(3)

# %% [markdown]
# The first column should repeat our exact sums, and the credible interval should score 0.95 in the second.
# A simulated share $c$ has a standard error of $\sqrt{c(1-c)/\text{runs}}$, so the last digit is noise, and
# we allow for that.

# %%
for name, ends in recipes.items():
    c = coverage(ends, 0.1)
    assert abs(at_one_truth[name] - c) < 6 * np.sqrt(c * (1 - c) / runs)
assert abs(over_the_prior["credible"] - 0.95) < 6 * np.sqrt(0.95 * 0.05 / runs)

# %% [markdown]
# **Question 5.** The potter uses her $\mathrm{Beta}(2, 38)$ prior, and a 95% equal-tail interval, for every
# batch of 20. Unknown to her, the new kiln is poor, with $\theta = 0.2$. Set `potter_coverage` to the
# exact probability that her interval from one batch contains 0.2.

# %%
# Your answer to question 5
# BEGIN SOLUTION
potter_lows, potter_highs = stats.beta(2 + s, 38 + batch - s).interval(0.95)
potter_coverage = coverage(np.column_stack([potter_lows, potter_highs]), 0.2)
print(f"Her 95% interval catches the truth in {potter_coverage:.0%} of batches.")
# END SOLUTION

# %%
check("5", potter_coverage)

# %% [markdown] tags=["solution"]
# Her prior gave a kiln this bad almost no probability, and 20 mugs cannot outvote 40 imagined ones.
# Coverage averaged over the prior is little comfort when the truth lies far out in its tail.

# %% [markdown]
# ## The prior's influence
#
# A promise that is averaged over the prior is only as good as the prior, so a careful report tries several.
# Here are three people: one with no opinion, our potter, and a pessimist who expects two mugs in five to
# crack. We show each of them our data, and then ten and a hundred times as many mugs with the same share
# cracked.

# %% alt="Medians and 95% intervals for the chance of a crack under the flat, potter's and pessimist's priors, after 20, 200 and 2,000 mugs. The three differ widely at 20 mugs, and are short and nearly the same at 2,000."
priors = {"flat": (1, 1), "potter": (2, 38), "pessimist": (8, 12)}
rows = {}
for times in [1, 10, 100]:
    for name, (a, b) in priors.items():
        belief = stats.beta(a + times * cracked, b + times * sound)
        rows[f"{name}, {times * len(mugs):,} mugs"] = belief.ppf([0.025, 0.5, 0.975])
bl.plots.intervals(rows, xlabel=r"chance of a crack, $\theta$: median and 95% interval")
plt.show()
pd.DataFrame(rows, index=["low", "median", "high"]).T.round(3)

# %% [markdown]
# Each bar is an equal-tail interval, with a dot at the median. Read the figure in groups of three.
# The potter's prior is worth 40 mugs and the pessimist's 20. While the data are no more numerous
# than that, the three intervals can differ a good deal, and a reader needs to be told which prior
# you used. Once the data far outnumber the priors, the intervals all but coincide. In a smooth
# model like this one, with the truth away from the ends of its range, they then approach the usual
# confidence interval too, though the meanings stay apart.
#
# **Quick check D.** The kiln goes back to its maker if more than one mug in ten will crack. After seeing
# `mugs`, how probable is $\theta > 0.1$ to the potter, and to the pessimist? Their priors are
# Beta(2, 38) and Beta(8, 12). Set `potter_worry` and `pessimist_worry`.

# %%
# Your answer to quick check D
# BEGIN SOLUTION
potter_worry = stats.beta(2 + cracked, 38 + sound).sf(0.1)
pessimist_worry = stats.beta(8 + cracked, 12 + sound).sf(0.1)
print(f"potter {potter_worry:.3f}, pessimist {pessimist_worry:.3f}")
# END SOLUTION

# %%
check("D", (potter_worry, pessimist_worry))

# %%
record(
    equal_low=equal_tails[0],
    equal_high=equal_tails[1],
    hpd_low=hpd[0],
    hpd_high=hpd[1],
    credible_coverage=coverage(recipes["credible"], 0.1),
    wald_coverage=coverage(recipes["Wald"], 0.1),
)

# %% tags=["solution"]
check.assert_all_right()

# %% [markdown]
# ## Recap
#
# - A **credible set** holds a stated posterior probability. There are many at each level.
# - The **equal-tail** interval is two quantiles, and survives a change of scale.
# - The **HPD** set is the shortest. Its ends have equal density unless one is on a boundary, and it
#   may come in pieces.
# - A confidence interval promises coverage at every $\theta$. A credible interval is a statement
#   about these data, and covers at its level on average over the prior.
# - With few data, try several priors and report what changes.
#
# **Next:** practise on counts in [exercise 2](exercise_02_poisson_rate.ipynb), and on a posterior
# with two peaks in [exercise 8](exercise_08_two_peaks.ipynb). Then
# [Lab 4](lab_04_bayes_factors.ipynb) turns from estimating to testing.

# %%
check.progress()
