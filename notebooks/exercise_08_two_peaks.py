# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Exercise 8: Where to search? A posterior with two peaks
#
# An undersea cable has a fault. Instruments have taken several readings of its position, in
# kilometres east of a junction box, and the readings disagree: they fall into two camps, with a gap
# in between. A repair ship will lift and inspect the cable, at a high price for each kilometre.
# Where do you send it?
#
# The usual report, an estimate with an interval around it, would send the ship to places where the
# fault is unlikely to be. You will work out something better.
#
# **You will practise** computing a posterior on a mesh, and finding a highest-density set when it
# is not an interval.
#
# **Before this:** the labs on [grid approximation](lab_01_grid_approximation.ipynb),
# [conjugate priors](lab_02_conjugate_priors.ipynb) and
# [credible intervals](lab_03_credible_intervals.ipynb). **Time:** about 90 minutes.
#
# The eight readings were constructed by J. Albert, as an example for the Cauchy model. The cable is
# our invention.
#
# If you set `n` below, or were given a personal copy, you have simulated readings instead. Either
# way, work from the data that are printed below.

# %% tags=["parameters"]
seed = 1  # for simulated data
n = None  # None uses Albert's readings; a number simulates that many, in two balanced camps

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import bayeslab as bl
from bayeslab.course import Checker, dataset, record

bl.plots.use_theme()

# %% tags=["data"]
readings = dataset("exercise_08_two_peaks", seed=seed, n=n)

# %% [markdown]
# Work each part with NumPy and SciPy, then run the `check` below it. If you are stuck,
# `check.hint("1a")` gives a hint. Some cells draw a figure once the parts that they need are right.

# %%
check = Checker("exercise_08_two_peaks", readings)
print(np.array2string(np.sort(readings), threshold=40))
halfway = (readings.min() + readings.max()) / 2
print(f"{len(readings)} readings; halfway between the extremes is {halfway:.2f} km")

# %% [markdown]
# ## 1. The posterior
#
# Let $\theta$ be the position of the fault. A reading is usually within a kilometre or two of it,
# but now and then an echo sends one far astray. The *Cauchy* distribution describes such errors.
# It is a bell with *heavy tails*: far from the centre, its density fades much more slowly than a
# normal's. Faults are commonest near the junction but can occur anywhere, so the prior is Cauchy too:
#
# $$
# \begin{aligned}
# p(x_i \mid \theta) &= \frac{1}{\pi\,\big(1 + (x_i - \theta)^2\big)}, \\
# p(\theta) &= \frac{1}{\pi\,(1 + \theta^2)}.
# \end{aligned}
# $$
#
# The readings are independent, given $\theta$.
#
# **1a.** Write the natural log of prior times likelihood, with every constant, for one number `theta`
# and an array of readings.


# %%
def log_joint(theta, readings):
    """log p(theta) + log p(readings | theta)."""
    # BEGIN SOLUTION
    log_prior = -np.log(np.pi * (1 + theta**2))
    log_likelihoods = -np.log(np.pi * (1 + (readings - theta) ** 2))
    return log_prior + log_likelihoods.sum()
    # END SOLUTION


# %%
check("1a", log_joint)

# %% [markdown]
# No named family has this posterior, so we lay a mesh, with a node every two metres. It reaches well
# beyond the readings, because heavy tails fade slowly.

# %%
step = 0.002
thetas = np.arange(-15, 25, step)

# %% [markdown]
# **1b.** Evaluate your function at every node. The area under prior times likelihood is the
# *evidence*, the constant by which Bayes' rule divides. Find `log_evidence`, its natural log, to five
# significant figures or more. As in lab 1, subtract the greatest log height before you exponentiate,
# and allow for that afterwards.

# %%
# BEGIN SOLUTION
log_heights = np.array([log_joint(theta, readings) for theta in thetas])
greatest = log_heights.max()
scaled_area = np.exp(log_heights - greatest).sum() * step
log_evidence = np.log(scaled_area) + greatest
print(f"log evidence {log_evidence:.4f}")
# END SOLUTION

# %%
check("1b", log_evidence)

# %% [markdown]
# **1b2.** Now make `density`, the array of posterior densities at the nodes. All that follows rests
# on it, so have it checked: put its greatest value in `peak_density`.

# %%
# BEGIN SOLUTION
density = np.exp(log_heights - log_evidence)
peak_density = density.max()
print(f"greatest density {peak_density:.4f} per km; area {density.sum() * step:.4f}")
# END SOLUTION

# %%
check("1b2", peak_density)

# %% [markdown]
# **1c.** The point `halfway` lies between the two camps. Find `east`, the posterior probability
# that the fault is east of it, at a larger $\theta$.

# %%
# BEGIN SOLUTION
is_east = thetas > halfway
east = density[is_east].sum() * step
print(f"{east:.3g}")
# END SOLUTION

# %%
check("1c", east)

# %% [markdown] tags=["solution"]
# The prior has the same form as the likelihood of one reading at 0, so it acts as one more member
# of the western camp. It tilts the balance towards the west. The rest depends on how many readings
# each camp has, and on how closely they agree.

# %% [markdown]
# Once 1b and 1c are right, the next cell draws the posterior, with the readings as ticks along the
# bottom. It has a peak for each camp. The model does not split the difference. It says that one
# camp is right and the other is echoes, and that it cannot be sure which.


# %% alt="Posterior density of the fault's position in km, with a tick for each reading. There are two peaks, one over each cluster of readings. The western is the taller, and a deep valley lies between them."
def draw_posterior(readings, ax, shade=None):
    """Draw the package's version of your posterior, and return it."""
    model = bl.Model(
        prior={"theta": bl.Cauchy(loc=0, scale=1)},
        likelihood=lambda theta: bl.Cauchy(loc=theta, scale=1),
    )
    theta = bl.grid(model, readings)["theta"]
    bl.plots.density(theta, ax, label="posterior", span=(-1, 15), shade=shade)
    ax.use_sticky_edges = False  # leave room below zero
    ticks = {"color": bl.plots.COLOURS["data"], "markersize": 14}
    ax.plot(readings, 0 * readings, "|", label="readings", **ticks)
    ax.set(xlabel="position of the fault (km east)", xlim=(-1, 15))
    ax.legend()
    return theta


if check.passed("1b", "1c"):
    draw_posterior(check.data, plt.gca())
    plt.show()

# %% [markdown]
# ## 2. The usual report
#
# **2a.** The captain asks for one number. Find the posterior `mean`, `median` and `mode`.

# %%
# BEGIN SOLUTION
cumulative = np.cumsum(density) * step
mean = (thetas * density).sum() * step
median = thetas[np.searchsorted(cumulative, 0.5)]  # the first node to reach a half
mode = thetas[density.argmax()]
for name, place in {"mean": mean, "median": median, "mode": mode}.items():
    height = np.interp(place, thetas, density) / density.max()
    print(f"{name} {place:.2f} km, where the density is {100 * height:.3g}% of its peak")
# END SOLUTION

# %%
check("2a", (mean, median, mode))

# %% [markdown] tags=["solution"]
# The mean is the point on which the density would balance, and nothing says that there is much
# probability there. It is the best guess if a miss costs its square. For a ship that must be right
# above the fault, a near miss is as bad as a far one, and the mode is the place to start.

# %% [markdown]
# **2b.** The captain would like to be 95% sure of finding the fault. Find the 95% equal-tail
# interval, as the pair `interval`, lower end first.

# %%
# BEGIN SOLUTION
interval = thetas[np.searchsorted(cumulative, [0.025, 0.975])]
print(f"from {interval[0]:.2f} to {interval[1]:.2f} km")
# END SOLUTION

# %%
check("2b", interval)

# %% [markdown]
# ## 3. The shortest search
#
# That interval takes in the valley between the peaks, where the fault is unlikely to be. To collect
# 95% of the probability in the fewest kilometres, the ship should take the densest places first,
# wherever they are. The result is the *highest posterior density* (HPD) set.
#
# Picture the density as a landscape under water, and let the water fall until the land that shows
# has 95% of the probability beneath it. The HPD set is the islands.
#
# **3a.** Write a function that finds the water level. It takes an array of densities at nodes `step`
# apart, so that a node's mass is its density times `step`. It returns the greatest height such that
# the nodes *at or above* that height have a mass of at least `level`. That height will be one of the
# densities.


# %%
def water_level(density, step, level):
    """The greatest height such that the nodes at or above it hold at least `level`."""
    # BEGIN SOLUTION
    heights = np.sort(density)[::-1]
    mass_so_far = np.cumsum(heights) * step
    return heights[np.searchsorted(mass_so_far, level)]
    # END SOLUTION


# %%
check("3a", water_level)

# %% [markdown] tags=["solution"]
# Sort the nodes from the highest down, which is the order in which they come out of the water. Keep
# a running total of their masses. The level is the height of the node that first carries the total
# to `level` or more, and `searchsorted` finds that node.

# %% [markdown]
# **3b.** Find the 95% HPD set. Give `pieces`, a list with a `(low, high)` pair for each island.

# %%
# BEGIN SOLUTION
dry = density >= water_level(density, step, 0.95)
changes = dry[:-1] != dry[1:]  # true where the next node is on the other side of the water's edge
shores = thetas[:-1][changes] + step / 2
pieces = shores.reshape(-1, 2)  # the shores come in pairs, one pair for each island
print(" and ".join(f"{low:.2f} to {high:.2f} km" for low, high in pieces))
# END SOLUTION

# %%
check("3b", pieces)

# %% [markdown]
# In the figure the HPD set is shaded, and its ends all meet the water at the same height. The bar
# beneath is the equal-tail interval. Each holds 95%.


# %% alt="The two-peaked posterior of the fault's position, cut by a dashed water level. The HPD set is shaded in two pieces, one under each peak, while the bar of the equal-tail interval runs straight across the valley."
def draw_search(readings, pieces, interval):
    _, ax = plt.subplots()
    theta = draw_posterior(readings, ax, shade=pieces)
    water, peak = theta.density([pieces[0, 0], theta.mode()])
    ax.axhline(water, color="0.5", linestyle="--", linewidth=1, label="water level")
    bar = {"color": bl.plots.COLOURS["wrong"], "linewidth": 4}
    ax.hlines(-0.08 * peak, *interval, label="equal tails", **bar)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    plt.show()


if check.passed("2b", "3b"):
    draw_search(check.data, pieces=check.answer("3b"), interval=check.answer("2b"))

# %% [markdown]
# **3c.** Find `saved`, the kilometres of cable that the ship is spared by searching the HPD set
# instead of the equal-tail interval.

# %%
# BEGIN SOLUTION
interval_length = interval[1] - interval[0]
hpd_length = sum(high - low for low, high in pieces)
saved = interval_length - hpd_length
print(f"{saved:.2f} km of {interval_length:.2f}")
# END SOLUTION

# %%
check("3c", saved)

# %% [markdown] tags=["solution"]
# No other set can do better. Any rival with the same probability must give up some dry land and make
# up the loss under water. The density is lower there, so it takes more kilometres to replace the
# probability that was given up.

# %% [markdown]
# ## 4. Two second opinions
#
# A colleague has no patience with Cauchy distributions. He takes each reading to be Normal($\theta$, 1),
# and the prior to be Normal(0, 1).
#
# **4a.** Find his 95% equal-tail interval for $\theta$, as the pair `normal_interval`. You can use
# lab 2's normal update, or the same mesh with a new function.

# %%
# BEGIN SOLUTION
precision = len(readings) + 1
his_posterior = stats.norm(readings.sum() / precision, 1 / np.sqrt(precision))
normal_interval = his_posterior.ppf([0.025, 0.975])
inside = (thetas > normal_interval[0]) & (thetas < normal_interval[1])
print(f"from {normal_interval[0]:.2f} to {normal_interval[1]:.2f} km")
print(f"The Cauchy model gives that stretch a probability of {density[inside].sum() * step:.2g}.")
# END SOLUTION

# %%
check("4a", normal_interval)

# %% [markdown] tags=["solution"]
# The prior and each of the $n$ readings have precision 1, and precisions add. So his posterior is
# normal, with precision $n + 1$ and mean $\sum x_i/(n + 1)$.

# %% [markdown]
# **In words.** His interval is a single stretch, and the ship could search it quickly. Should the
# captain prefer it?
#
# <!-- BEGIN SOLUTION -->
# No. A normal model cannot believe in echoes. It charges each miss by its square, so it settles on a
# compromise, even one that suits none of the readings. Its width depends only on how many readings
# there are, and would be the same if they all agreed. The readings here are several kilometres apart,
# which errors with a standard deviation of 1 could hardly produce. The interval is short because the
# model is wrong.
# <!-- END SOLUTION -->

# %% [markdown]
# The better second opinion is another measurement. Just before the ship sails, one more reading
# comes in, at 10 km.
#
# **4b.** Return to the Cauchy model. Find `east_now`, the probability that the fault is east of
# `halfway`, given the new reading as well as the old ones.

# %%
# BEGIN SOLUTION
updated = density * stats.cauchy(loc=thetas).pdf(10)
east_now = updated[is_east].sum() / updated.sum()
print(f"The chance of the east goes from {east:.3g} to {east_now:.3g}.")
# END SOLUTION

# %%
check("4b", east_now)

# %% [markdown] tags=["solution"]
# The old posterior is the prior for the new reading, so we multiply it by that reading's
# likelihood, and normalise again. When two explanations are finely balanced, one reading can tip
# the scales. It acts as a vote between the peaks: it changes their heights a great deal, and their
# places hardly at all.

# %% alt="Posterior density of the fault's position before and after the new reading. The western peak, which was the taller, almost vanishes, and the eastern peak grows to hold most of the probability." tags=["solution"]
_, ax = plt.subplots()
draw_posterior(readings, ax)
ax.plot(
    thetas,
    updated / (updated.sum() * step),
    "--",
    color=bl.plots.COLOURS["posterior"],
    label="with the new reading",
)
ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
plt.show()

# %% tags=["solution"]
check.assert_all_right()
record(
    log_evidence=log_evidence,
    east=east,
    west_low=pieces[0][0],
    west_high=pieces[0][1],
    east_low=pieces[1][0],
    east_high=pieces[1][1],
)

# %% [markdown]
# ## Recap
#
# - Heavy-tailed errors let a model doubt some of the data, and that can give it several peaks.
# - Draw a posterior before you summarise it. Its mean may lie where there is little probability.
# - An equal-tail interval is always one piece. The HPD set is the shortest, and may be several.
#
# **Next:** [lab 4](lab_04_bayes_factors.ipynb) finds a use for the evidence that you computed in 1b.

# %%
check.progress()
