# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Exercise 9: When did the mines get safer? A change point
#
# From 1851 on, there is a record of every explosion in a British coal mine that killed ten or more
# people. These disasters were not spread evenly: the early years were far worse than what followed.
# A historian who wants to know *why* must first know *when*. Which year was it, how sure can we be,
# and how much safer did the mines become?
#
# The model has three unknowns, two rates and a year. You will average over the rates with a conjugate
# formula, which is called *integrating them out*. That leaves a list of years, on which the answer is
# exact.
#
# **You will practise** integrating out parameters, working with a discrete unknown, and carrying
# its uncertainty into everything else.
#
# **Before this:** the labs on [conjugate priors](lab_02_conjugate_priors.ipynb),
# [credible intervals](lab_03_credible_intervals.ipynb), [Bayes factors](lab_04_bayes_factors.ipynb)
# and [MCMC](lab_06_mcmc.ipynb). **Time:** about 105 minutes.
#
# The data are from Jarrett (1979), *Biometrika* 66, 191–193, by way of the R package `boot`. The
# real record has 191 disasters, from March 1851 to March 1962; for simplicity we treat its first
# and last years as whole.
#
# If you set `n` below, or were given a personal copy, you have a simulated record instead, with its
# own total and its own year of change. Either way, work from the data that are shown below.

# %% tags=["parameters"]
seed = 1  # for the draws, and for simulated data
n = None  # None uses the real record; a number simulates that many years

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import special, stats

import bayeslab as bl
from bayeslab.course import Checker, dataset, record, whole_number

bl.plots.use_theme()
seed = whole_number("seed", seed)

# %% tags=["data"]
counts = dataset("exercise_09_change_point", seed=seed, n=n)

# %% [markdown]
# Work each part with NumPy and SciPy, then run the `check` below it. If you are stuck,
# `check.hint("1a")` gives a hint. Some cells draw a figure once the parts that they need are right.
#
# The figure has a bar for each year's disasters. Before you compute anything, write down the year in
# which you think the rate fell, and how far out you might be.

# %%
check = Checker("exercise_09_change_point", counts)
years = 1851 + np.arange(len(counts))
print(f"{counts.sum()} disasters from {years[0]} to {years[-1]}")


# %% alt="Bar chart of coal-mining disasters in each year from 1851 to 1962. The early decades often have three or more a year, and the later ones mostly none or one."
def draw_record():
    _, ax = plt.subplots()
    ax.stairs(counts, np.append(years, years[-1] + 1) - 0.5, fill=True, color="0.7")
    ax.set(xlabel="year", ylabel="disasters in the year")
    ax.locator_params(integer=True)
    return ax


draw_record()
plt.show()

# %% [markdown]
# ## 1. If nothing had changed
#
# Start with one rate for the whole record. The yearly counts are independent, and
#
# $$
# \begin{aligned}
# x_i \mid \lambda &\sim \text{Poisson}(\lambda), \\
# \lambda &\sim \text{Exponential}(\text{rate } 1).
# \end{aligned}
# $$
#
# This prior is also a gamma distribution, with shape 1 and rate 1, so lab 2's Poisson–gamma update
# applies.
#
# **1a.** Find the 95% equal-tail credible interval for $\lambda$, as the pair `steady_interval`.

# %%
# BEGIN SOLUTION
shape, rate = 1 + counts.sum(), 1 + len(counts)
steady_interval = stats.gamma(shape, scale=1 / rate).ppf([0.025, 0.975])
print(f"from {steady_interval[0]:.2f} to {steady_interval[1]:.2f} disasters a year")
# END SOLUTION

# %%
check("1a", steady_interval)

# %% [markdown]
# Hold that interval against the figure. Does it describe either end of the record? An interval can
# be narrow and still be of no use, if the model is wrong.
#
# To do better we need a score for how well one rate explains a stretch of years. That is the
# stretch's *evidence*, the probability of its counts with the unknown rate averaged out:
#
# $$
# p(x_1, \dots, x_k) = \int_0^\infty e^{-\lambda} \prod_{i=1}^k \frac{\lambda^{x_i} e^{-\lambda}}{x_i!}\,d\lambda.
# $$
#
# You will need the *gamma integral*, which holds for any positive $a$ and $b$:
#
# $$
# \int_0^\infty \lambda^{a-1} e^{-b\lambda}\,d\lambda = \frac{\Gamma(a)}{b^a}.
# $$
#
# **1b.** Do the integral, and write the natural log of the result as a function of an array of
# counts. Keep every constant. An empty array should give 0, and the right formula does so unaided.


# %%
def log_evidence_stretch(counts):
    """The log evidence of counts that share one Poisson rate, whose prior is Exponential(1)."""
    # BEGIN SOLUTION
    shape, rate = 1 + counts.sum(), 1 + len(counts)
    return special.gammaln(shape) - shape * np.log(rate) - special.gammaln(counts + 1).sum()
    # END SOLUTION


# %%
check("1b", log_evidence_stretch)

# %% [markdown] tags=["solution"]
# With $S = \sum x_i$, collect the powers, and use the gamma integral with $a = S + 1$ and $b = k + 1$:
#
# $$
# \frac{1}{\prod x_i!} \int_0^\infty \lambda^S e^{-(k+1)\lambda}\,d\lambda
# = \frac{\Gamma(S+1)}{(k+1)^{S+1} \prod x_i!}.
# $$
#
# With no years, $S = k = 0$ and this is 1: having observed nothing, we cannot be surprised.

# %% [markdown]
# ## 2. The year of the change
#
# Now let the first $m$ years have an early rate $\lambda_1$, and the rest a late rate $\lambda_2$.
# The two rates have independent Exponential(1) priors. Call $m$ the *split*, and let
# $T = 1851 + m$ be the **first year of the late rate**.
#
# With $n$ years in the record, the prior gives probability $1/n$ to each of $m = 0, 1, \dots, n-1$.
# So $T$ may be any entry of `years`, and $m = 0$ means that the change came before the record began.
#
# **2a.** Write $\log p(\text{counts} \mid m)$, with both rates integrated out.


# %%
def log_evidence_split(counts, m):
    """The log evidence, given that the first m counts have one rate and the rest another."""
    # BEGIN SOLUTION
    return log_evidence_stretch(counts[:m]) + log_evidence_stretch(counts[m:])
    # END SOLUTION


# %%
check("2a", log_evidence_split)

# %% [markdown] tags=["solution"]
# Given $m$, the early counts involve only $\lambda_1$ and the late ones only $\lambda_2$, and the
# priors are independent. So the double integral is a product of two integrals of the kind in 1b.

# %% [markdown]
# That function is a likelihood for $m$ alone. A mesh of 200 values for each rate would have needed
# 40,000 nodes for every year, and you need one.
#
# **2b.** Find `probabilities`, the array of posterior probabilities of $T$, one for each entry of
# `years`. From it find `best_year`, the most probable year, and its probability, `best_chance`.

# %%
# BEGIN SOLUTION
log_splits = np.array([log_evidence_split(counts, m) for m in range(len(counts))])
probabilities = np.exp(log_splits - log_splits.max())
probabilities /= probabilities.sum()
best_year, best_chance = years[probabilities.argmax()], probabilities.max()
print(f"{best_year}, with probability {best_chance:.3f}")
# END SOLUTION

# %%
check("2b", (best_year, best_chance))

# %% [markdown] tags=["solution"]
# Every split has the same prior probability, so its posterior probability is its evidence divided
# by the sum of them all. Subtracting the greatest log first prevents underflow.

# %% [markdown]
# **2c.** Find `mean_year`, the posterior mean of $T$, to at least two decimal places.

# %%
# BEGIN SOLUTION
mean_year = np.sum(probabilities * years)
print(f"{mean_year:.2f}")
# END SOLUTION

# %%
check("2c", mean_year)

# %% [markdown]
# **2d.** The historian wants a shortlist. Find the 95% highest-probability set: the fewest years that
# together hold at least 95%, taking the likeliest first. Give `shortlist` as a list of years. They
# need not be consecutive.

# %%
# BEGIN SOLUTION
order = np.argsort(probabilities)[::-1]  # the positions of the years, from the likeliest down
held = np.cumsum(probabilities[order])
needed = np.sum(held < 0.95) + 1  # those that fall short, and one more
shortlist = np.sort(years[order[:needed]]).tolist()
print(f"{shortlist}, holding {held[needed - 1]:.1%}")
# END SOLUTION

# %%
check("2d", shortlist)

# %% [markdown]
# The figure shows the posterior near your shortlist, whose years are the dark bars. Was your guess
# among them? Expect a ragged outline: moving the split past a bad year, or a quiet one, changes the
# fit at a stroke.


# %% alt="Bar chart of the posterior probability that each year is the first of the late rate, with the shortlist coloured. Nearly all the probability lies in about a dozen years, and the shortlist has a gap in it."
def draw_shortlist(counts, shortlist):
    # The package's route to your `probabilities`: it updates year by year, from each end.
    steady = bl.PoissonGamma(shape=1, rate=1)
    forwards = np.array([post.log_evidence for post in bl.sequential(steady, counts)])
    backwards = np.array([post.log_evidence for post in bl.sequential(steady, counts[::-1])])
    log_splits = (forwards + backwards[::-1])[:-1]  # the first m years, plus all the rest
    probabilities = special.softmax(log_splits)  # exponentiates, and divides by the sum

    years = 1851 + np.arange(len(counts))
    near = (years >= shortlist.min() - 5) & (years <= shortlist.max() + 5)
    colours = np.where(np.isin(years, shortlist), bl.plots.COLOURS["posterior"], "0.75")
    _, ax = plt.subplots()
    ax.bar(years[near], probabilities[near], color=colours[near])
    ax.set(xlabel="first year of the late rate, $T$", ylabel="posterior probability")
    ax.locator_params(axis="x", integer=True)
    plt.show()


if check.passed("2b", "2d"):
    draw_shortlist(check.data, check.answer("2d"))

# %% [markdown]
# ## 3. Was there a change at all?
#
# A model that looks for a change will name a likeliest year even in pure noise. So it must earn its
# place against the steady model of section 1.
#
# **3a.** Find `log_evidence`, the natural log of the change-point model's evidence, with $m$ averaged
# out over its prior too. Give at least five significant figures.

# %%
# BEGIN SOLUTION
log_evidence = special.logsumexp(log_splits) - np.log(len(counts))
print(f"{log_evidence:.4f}")
# END SOLUTION

# %%
check("3a", log_evidence)

# %% [markdown]
# **3b.** The *Bayes factor* is the ratio of two evidences. Find `log10_bf`, the log **to base 10** of
# the Bayes factor of a change against no change. A value of 3 would mean 1,000 to 1 for a change.

# %%
# BEGIN SOLUTION
log10_bf = (log_evidence - log_evidence_stretch(counts)) / np.log(10)
print(f"{log10_bf:.2f}")
# END SOLUTION

# %%
check("3b", log10_bf)

# %% [markdown] tags=["solution"]
# The tempting route scores the model by its best split alone. That gives it the benefit of hindsight,
# as though it had named the year in advance. Averaging over the prior charges it for every year that
# it might have named.

# %% [markdown]
# ## 4. How much safer?
#
# If we knew the split, each rate would have a gamma posterior from its own stretch of years. We do
# not, so each rate's posterior is a *mixture*: the average of those gamma densities, weighted by your
# probabilities from 2b.
#
# **4a.** Find the posterior means of $\lambda_1$ and $\lambda_2$, as `early_mean` and `late_mean`,
# allowing for every split. Arrays of the gammas' shapes and rates, with an entry for each $m$, will
# serve for the rest of the exercise.

# %%
# BEGIN SOLUTION
splits = np.arange(len(counts))
before = np.cumsum(counts) - counts  # the disasters in the first m years
early_shape, early_rate = 1 + before, 1 + splits
late_shape, late_rate = 1 + counts.sum() - before, 1 + len(counts) - splits

early_mean = np.sum(probabilities * early_shape / early_rate)
late_mean = np.sum(probabilities * late_shape / late_rate)
print(f"from {early_mean:.3f} to {late_mean:.3f} disasters a year")
# END SOLUTION

# %%
check("4a", (early_mean, late_mean))

# %% [markdown] tags=["solution"]
# We can now draw the posterior mean of the rate in each year. Every split has a sharp step, but the
# average of those steps is a slope, as wide as our doubt about the year.

# %% alt="Bars of disasters in each year, with a line for the posterior mean rate. The line is high and level in the early decades, slides down over about ten years, and then stays low and level." tags=["solution"]
late_part = np.cumsum(probabilities * late_shape / late_rate)  # splits at or before each year
early_part = early_mean - np.cumsum(probabilities * early_shape / early_rate)  # splits after it
ax = draw_record()
ax.plot(
    years, early_part + late_part, color=bl.plots.COLOURS["posterior"], label="posterior mean rate"
)
ax.legend()
plt.show()

# %% [markdown]
# **4b.** The ratio $\lambda_2/\lambda_1$ says what fraction of the danger remained. Make 100,000
# draws from the joint posterior: for each, draw a split, and then both rates given that split.
# `rng.choice(len(counts), size=100_000, p=probabilities)` draws all the splits at once. Find
# `ratio_interval`, the 95% equal-tail interval of the ratio. Keep the drawn splits and rates
# for the next part.

# %%
rng = np.random.default_rng(seed)
# BEGIN SOLUTION
m = rng.choice(len(counts), size=100_000, p=probabilities)
early = rng.gamma(early_shape[m], scale=1 / early_rate[m])
late = rng.gamma(late_shape[m], scale=1 / late_rate[m])
ratio_interval = np.quantile(late / early, [0.025, 0.975])
print(f"from {ratio_interval[0]:.3g} to {ratio_interval[1]:.3g}")
# END SOLUTION

# %%
check("4b", ratio_interval)

# %% [markdown]
# **4c.** How dangerous was `best_year` itself? In each of your draws, the rate in that year is
# $\lambda_1$ if the year comes before that draw's $T$, and $\lambda_2$ otherwise. Find `rate_then`,
# the mean of this rate over your draws.

# %%
# BEGIN SOLUTION
still_early = best_year < years[m]
rate_then = np.where(still_early, early, late).mean()
at_best_split = (late_shape / late_rate)[probabilities.argmax()]
print(f"{rate_then:.1f} a year; with the split fixed at its likeliest, {at_best_split:.1f}")
# END SOLUTION

# %%
check("4c", rate_then)

# %% [markdown] tags=["solution"]
# The tempting route fixes the split at its likeliest value, and draws only the rates. In a long
# record that shifts the interval in 4b only slightly, since moving the split by a year or two
# hardly changes either stretch. Here it can matter a great deal. It makes `best_year` certain to
# have the late rate, when the change may well have been still to come. Your answer is the height of
# the curve in the last figure, at that year.

# %% [markdown]
# **4d.** Suppose that the late rate holds for one more year. Find `quiet_year`, the predictive
# probability of no disaster in that year. Find it exactly, allowing for your uncertainty about both
# the rate and the split.

# %%
# BEGIN SOLUTION
quiet_given_split = (late_rate / (late_rate + 1)) ** late_shape
quiet_year = np.sum(probabilities * quiet_given_split)
steady = ((len(counts) + 1) / (len(counts) + 2)) ** (1 + counts.sum())
print(f"{quiet_year:.3f}; the steady model would have said {steady:.3f}")
# END SOLUTION

# %%
check("4d", quiet_year)

# %% [markdown] tags=["solution"]
# Given the late rate, a year is quiet with probability $e^{-\lambda_2}$. Given only the split,
# $\lambda_2$ is Gamma($a$, $b$), and the gamma integral of 1b makes the average of $e^{-\lambda_2}$
# equal to $(b/(b+1))^a$. Last, average that over the splits.

# %% [markdown]
# **In words.** The historian finds a safety law that was passed in one of your shortlisted years, and
# wants to write that your analysis proves that it worked. What do you tell her?
#
# <!-- BEGIN SOLUTION -->
# The analysis dates a change, and is silent on its cause. It also *assumes* one sudden step. A gradual
# improvement would beat the steady model too, and we would then report a year near the middle of the
# decline. We have compared neither that nor a second change. Finally, these are disasters per year,
# not per miner or per ton of coal, and the size of the industry did not stand still. The date is
# consistent with her idea, and tells her which years to read about.
# <!-- END SOLUTION -->

# %% tags=["solution"]
check.assert_all_right()
record(
    best_year=best_year,
    mean_year=mean_year,
    shortlist=" ".join(map(str, shortlist)),
    log_evidence=log_evidence,
    early_mean=early_mean,
    late_mean=late_mean,
)

# %% [markdown]
# ## Recap
#
# - Integrate out whatever is conjugate, and lay a mesh over only what is left.
# - A discrete unknown has a posterior like any other, and its best 95% set may have gaps.
# - Average over that unknown. Fixing it at its likeliest value misleads most near the change.
# - A model can only find the kind of change that it was built to look for.
#
# **Next:** [lab 8](lab_08_checking_models.ipynb) asks whether a model fits its data at all.

# %%
check.progress()
