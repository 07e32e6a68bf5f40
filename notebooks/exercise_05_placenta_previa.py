# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Exercise 5: Fewer girls? A proportion and its prior
#
# In *placenta previa* the placenta lies low in the womb and obstructs the birth. Among births in
# general, 48.5% are girls. A study has counted the girls among births with this condition. Are
# girls really rarer in this condition, or is that the sort of gap that chance leaves?
#
# You will put the question in two ways, as an estimate and as a test, and on the real data the two
# will seem to contradict each other. Your job is to find out why, and which to believe.
#
# **You will practise** updating a beta prior, measuring how far a prior matters, and computing a
# Bayes factor for a point hypothesis.
#
# **Before this:** the labs on [conjugate priors](lab_02_conjugate_priors.ipynb),
# [credible intervals](lab_03_credible_intervals.ipynb) and
# [Bayes factors](lab_04_bayes_factors.ipynb). **Time:** about 90 minutes.
#
# The real study was German, and its figures are from Gelman and others, *Bayesian Data Analysis*.
# It found 437 girls in 980 births. If you set `n` below, or were given a personal copy, you have a
# simulated study instead. Either way, work from the data that are printed below.

# %% tags=["parameters"]
seed = 1  # for simulated data
n = None  # None uses the real study; a number simulates that many births

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import special, stats

import bayeslab as bl
from bayeslab.course import Checker, dataset, record

bl.plots.use_theme()

# %% tags=["data"]
study = dataset("exercise_05_placenta_previa", seed=seed, n=n)

# %% [markdown]
# Work each part with NumPy and SciPy, then run the `check` below it. If you are stuck,
# `check.hint("1a")` gives a hint. Some cells draw a figure once the parts that they need are right.

# %%
check = Checker("exercise_05_placenta_previa", study)
girls, births = study["girls"], study["births"]
print(f"{girls} girls in {births} births: a share of {girls / births:.3f}")

# %% [markdown]
# ## 1. An open mind
#
# Let $p$ be the chance that a placenta previa birth is a girl. If births are independent, the
# number of girls $y$ in $n$ births is binomial:
#
# $$
# \Pr(y \mid p) = \binom{n}{y} p^y (1-p)^{n-y}.
# $$
#
# Begin with the flat prior, Beta(1, 1), under which every value of $p$ is as plausible as any other.
#
# **1a.** The posterior is Beta($a$, $b$). Find `a` and `b`.

# %%
# BEGIN SOLUTION
boys = births - girls
a, b = 1 + girls, 1 + boys
# END SOLUTION

# %%
check("1a", (a, b))

# %% [markdown] tags=["solution"]
# The prior density is 1, so the posterior is proportional to $p^y (1-p)^{n-y}$. A Beta($a$, $b$)
# density is proportional to $p^{a-1}(1-p)^{b-1}$. Matching the powers gives $a = y + 1$ and
# $b = n - y + 1$.

# %% [markdown]
# **1b.** Find the posterior mean of $p$ and its posterior standard deviation, as `mean` and `sd`.

# %%
# BEGIN SOLUTION
mean = a / (a + b)
sd = np.sqrt(mean * (1 - mean) / (a + b + 1))
print(f"mean {mean:.4f}, standard deviation {sd:.4f}")
# END SOLUTION

# %%
check("1b", (mean, sd))

# %% [markdown] tags=["solution"]
# A Beta($a$, $b$) distribution has mean $m = a/(a+b)$ and variance $m(1-m)/(a+b+1)$. With many
# births that is close to the familiar $\hat p(1-\hat p)/n$, where $\hat p$ is the observed share.

# %% [markdown]
# **1c.** Find the 95% equal-tail credible interval for $p$, as the pair `interval`, lower end first.

# %%
# BEGIN SOLUTION
interval = stats.beta(a, b).ppf([0.025, 0.975])
print(interval.round(4))
# END SOLUTION

# %%
check("1c", interval)

# %% [markdown]
# **1d.** Now the question that we came with. Find `fewer_girls`, the posterior probability that
# $p < 0.485$.

# %%
# BEGIN SOLUTION
fewer_girls = stats.beta(a, b).cdf(0.485)
print(f"{fewer_girls:.4f}")
# END SOLUTION

# %%
check("1d", fewer_girls)

# %% [markdown]
# The figure shows your posterior with its interval shaded, and a dashed line at the usual share.
# The probability in 1d is the area to the left of that line.


# %% alt="Posterior density of the chance of a girl, a symmetrical bell with the credible interval shaded. A dashed line at the share of girls among all births stands in the right tail, outside the shading."
def draw_posterior(a, b, interval):
    ax = bl.plots.density(bl.Beta(a=a, b=b), label="posterior", shade=interval)
    ax.axvline(0.485, color=bl.plots.COLOURS["data"], linestyle="--", label="all births")
    ax.set_xlabel("chance of a girl, $p$")
    ax.legend()
    plt.show()


if check.passed("1a", "1c"):
    draw_posterior(*check.answer("1a"), interval=check.answer("1c"))

# %% [markdown]
# **1e.** Demographers quote the *sex ratio*, the number of boys per girl, $(1-p)/p$. Among births in
# general it is about 1.06. Find its 95% equal-tail interval, as `ratio_interval`, lower end first.
# You need neither a new distribution nor a simulation.

# %%
# BEGIN SOLUTION
low, high = interval
ratio_interval = np.array([(1 - high) / high, (1 - low) / low])
print(ratio_interval.round(3))
# END SOLUTION

# %%
check("1e", ratio_interval)

# %% [markdown] tags=["solution"]
# The ratio falls steadily as $p$ rises. So it exceeds its value at the lower end of the interval
# exactly when $p$ is below that end, which has probability 2.5%, and likewise at the other end.
# Quantiles pass through any transformation that only rises or only falls, though a falling one
# swaps the ends. Means and highest-density intervals do not.

# %% [markdown]
# ## 2. Three sceptics
#
# A colleague objects. "Your prior thinks that 5% girls is as plausible as 48%. No human population
# is like that. Start from what we know."
#
# Fair enough. The prior Beta($0.485k$, $0.515k$) has its mean at 0.485, and acts like $k$ earlier
# births of which 48.5% were girls. Call $k$ its *worth*: the larger it is, the more stubborn the
# sceptic.
#
# **2a.** Write the posterior mean of $p$ under this prior as a function. Each argument is one number.


# %%
def posterior_mean(girls, births, worth):
    """The posterior mean of p under the prior Beta(0.485 worth, 0.515 worth)."""
    # BEGIN SOLUTION
    return (0.485 * worth + girls) / (worth + births)
    # END SOLUTION


# %%
check("2a", posterior_mean)

# %% [markdown] tags=["solution"]
# The posterior is Beta($0.485k + y$, $0.515k + n - y$), and its mean can be written
#
# $$
# \frac{0.485k + y}{k + n} = \frac{k}{k+n} \times 0.485 + \frac{n}{k+n} \times \frac{y}{n}.
# $$
#
# It is an average of the prior mean and the observed share, each weighted by its number of births.
# The data's weight is $w = n/(k + n)$, so a sceptic meets them half way when $k = n$.

# %% [markdown]
# **2b.** Three sceptics have priors worth 20, 200 and 2,000 births. For each, in that order, find
# the posterior probability that $p < 0.485$. Put the three numbers in `sceptics`.

# %%
# BEGIN SOLUTION
worths = np.array([20, 200, 2000])
sceptics = stats.beta(0.485 * worths + girls, 0.515 * worths + boys).cdf(0.485)
print(sceptics.round(4))
# END SOLUTION

# %%
check("2b", sceptics)

# %% [markdown]
# ## 3. Is there any difference at all?
#
# Your colleague is still not satisfied. "Every one of those priors is certain that $p$ differs from
# 0.485, since a density gives no probability to a single point. I think that the condition may have
# nothing to do with the baby's sex." That is a different question, and it needs two hypotheses:
#
# - $H_0$: $p$ is exactly 0.485.
# - $H_1$: $p$ is unknown, with the flat prior.
#
# The *evidence* for a hypothesis is the probability that it gave to the observed $y$, before seeing it.
#
# **3a.** Find the natural logs of the two evidences, as `log_evidence_0` and `log_evidence_1`. Keep
# the binomial coefficient, $\binom{n}{y}$.

# %%
# BEGIN SOLUTION
log_evidence_0 = stats.binom(births, 0.485).logpmf(girls)
log_evidence_1 = -np.log(births + 1)
print(f"H0: {log_evidence_0:.4f}   H1: {log_evidence_1:.4f}")
# END SOLUTION

# %%
check("3a", (log_evidence_0, log_evidence_1))

# %% [markdown] tags=["solution"]
# Under $H_1$ we average the binomial probability over the prior, and almost everything cancels:
#
# $$
# \begin{aligned}
# &\int_0^1 \binom{n}{y} p^y (1-p)^{n-y}\,dp \\
# &\quad = \frac{n!}{y!\,(n-y)!} \times \frac{y!\,(n-y)!}{(n+1)!} \\
# &\quad = \frac{1}{n+1}.
# \end{aligned}
# $$
#
# The flat prior bets equally on every count, from no girls at all to nothing but girls.

# %% tags=["solution"]
log_orders = special.gammaln(births + 1) - special.gammaln(girls + 1) - special.gammaln(boys + 1)
np.testing.assert_allclose(log_orders + special.betaln(a, b), log_evidence_1)

# %% [markdown]
# **3b.** Find `bf01`, the Bayes factor of $H_0$ against $H_1$, which is the ratio of their evidences.
# Before you run it, guess from 1d which hypothesis it will favour.

# %%
# BEGIN SOLUTION
bf01 = np.exp(log_evidence_0 - log_evidence_1)
print(f"{bf01:.4g}")
# END SOLUTION

# %%
check("3b", bf01)

# %% [markdown]
# Was your guess right? To see what is going on, give $H_1$ a sceptic's prior instead of the flat
# one.
#
# **3c.** Write the Bayes factor of $H_0$ against $H_1$ as a function, when $H_1$ has the prior
# Beta($0.485k$, $0.515k$). Lab 4 has a route that needs no integral.


# %%
def bayes_factor_01(girls, births, worth):
    """The Bayes factor of p = 0.485 against p ~ Beta(0.485 worth, 0.515 worth)."""
    # BEGIN SOLUTION
    a, b = 0.485 * worth, 0.515 * worth
    return stats.beta.pdf(0.485, a + girls, b + births - girls) / stats.beta.pdf(0.485, a, b)
    # END SOLUTION


# %%
check("3c", bayes_factor_01)

# %% [markdown] tags=["solution"]
# This is the Savage–Dickey ratio. Under $H_1$, Bayes' theorem at $p = 0.485$ reads
#
# $$
# \frac{\text{posterior density at } 0.485}{\text{prior density at } 0.485}
# = \frac{\Pr(y \mid p = 0.485)}{\Pr(y \mid H_1)},
# $$
#
# and the numerator on the right is the evidence for $H_0$. The flat prior has density 1, so 3b must
# be just the height of the posterior at the dashed line in the first figure.

# %% tags=["solution"]
np.testing.assert_allclose(bf01, stats.beta(a, b).pdf(0.485))

# %% [markdown]
# The next figure follows that Bayes factor over priors from the very vague, on the left, to the very
# stubborn. Where the curve is above the dashed line the data favour $H_0$, and below it $H_1$.


# %% alt="Bayes factor for the null hypothesis against the worth of the rival's prior in births, both on log scales. The curve starts above 1 for vague priors, dips below 1 for moderate ones, and returns to 1 for very firm ones."
def draw_factors(girls, births):
    worths = np.geomspace(0.2, 200_000, 121)
    no_unknowns = bl.Model(prior={}, likelihood=lambda: bl.Binomial(n=births, p=0.485))
    usual = bl.exact(no_unknowns, [girls])
    rivals = [bl.BinomialBeta(n=births, a=0.485 * worth, b=0.515 * worth) for worth in worths]
    posteriors = [bl.exact(rival, [girls]) for rival in rivals]
    factors = np.array([bl.bayes_factor(usual, each).value for each in posteriors])

    _, ax = plt.subplots()
    ax.loglog(worths, factors)
    ax.yaxis.set(major_formatter="{x:g}", minor_formatter="")
    ax.set_ylim(np.minimum(0.1, factors.min() / 2), np.maximum(10, 2 * factors.max()))
    ax.axhline(1, color=bl.plots.COLOURS["data"], linestyle="--")
    ax.set(xlabel="worth of the prior under $H_1$ (births)", ylabel="Bayes factor, $BF_{01}$")
    plt.show()
    print(f"From {factors[0]:.3g} on the left to {factors[-1]:.3g} on the right.")
    print(f"Lowest: {factors.min():.3g}, at a worth of {worths[factors.argmin()]:,.1f}.")


if check.passed("3c"):
    draw_factors(check.data["girls"], check.data["births"])

# %% [markdown]
# **3d.** A worth of 200 gives $p$ a prior standard deviation of 0.035, which allows a shift of a few
# percentage points either way. Suppose that you and your colleague agree on this for $H_1$, and on
# even prior odds. Find `no_difference`, the posterior probability of $H_0$.

# %%
# BEGIN SOLUTION
odds = bayes_factor_01(girls, births, 200)
no_difference = odds / (1 + odds)
print(f"{no_difference:.3g}")
# END SOLUTION

# %%
check("3d", no_difference)

# %% [markdown] tags=["solution"]
# Posterior odds are prior odds times the Bayes factor, so with even prior odds they are just the
# Bayes factor. Odds of $o$ to 1 are a probability of $o/(1 + o)$.

# %% [markdown]
# **In words.** Compare how much the prior's worth moved your answers in 2b with how much it moves the
# Bayes factor. Why the difference? How can 1d and 3b both be right?
#
# <!-- BEGIN SOLUTION -->
# An estimate depends on the prior's *shape* where the likelihood is high. Any prior that is worth far
# fewer births than the study is nearly level there, and its height cancels when we normalise. The
# evidence depends on that *height*. A vague $H_1$ spends nearly all its probability on shares such as
# 10% or 90%, which the data rule out, and it pays for the waste. At the other extreme a very stubborn
# $H_1$ is $H_0$ in all but name, and the Bayes factor tends to 1.
#
# So 1d and 3b answer different questions. Part 1d takes a difference for granted and asks for its
# direction. Part 3b asks whether "no difference" predicted the count better than "anything can
# happen". With the real data the direction is almost certain, and yet $H_0$ narrowly beats the flat
# $H_1$: Lindley's paradox in miniature. Against a realistic $H_1$ it loses, though the curve shows
# that no choice of worth would close the case.
# <!-- END SOLUTION -->

# %% [markdown]
# ## 4. The next hundred births
#
# A hospital plans to record its next 100 placenta previa births. Your colleague says that a majority
# of girls there would sink the whole idea. Would it?
#
# **4a.** Go back to the posterior of 1a. Find `girls_ahead`, the predictive probability that
# *more than* 50 of the next 100 are girls. Allow for your uncertainty about $p$.

# %%
# BEGIN SOLUTION
girls_ahead = stats.betabinom(100, a, b).sf(50)
print(f"{girls_ahead:.4g}")
# END SOLUTION

# %%
check("4a", girls_ahead)

# %% [markdown] tags=["solution"]
# The tempting route puts the posterior mean into a binomial. That keeps the luck of the next hundred
# births but drops the doubt about $p$, so its forecast is too narrow. Compare the two, and see how
# often $H_0$ itself expects a majority of girls. With the real data neither hypothesis would be much
# surprised by one: a hundred births are too few to settle a matter of four percentage points.

# %% tags=["solution"]
print(f"predictive:      {girls_ahead:.4g}")
print(f"mean plugged in: {stats.binom(100, mean).sf(50):.4g}")
print(f"under H0:        {stats.binom(100, 0.485).sf(50):.4g}")

# %% tags=["solution"]
check.assert_all_right()
record(
    posterior_mean=mean,
    low=interval[0],
    high=interval[1],
    fewer_girls=fewer_girls,
    bf01=bf01,
    no_difference=no_difference,
)

# %% [markdown]
# ## Recap
#
# - A beta prior counts as earlier births, so you can state its strength beside the size of the study.
# - "Which way?" and "is there any difference?" are separate questions, and can get answers that
#   sound opposed.
# - An estimate soon forgets a vague prior. A Bayes factor never does, so give the alternative a prior
#   that you mean, and show what other priors would give.
#
# **Next:** [lab 5](lab_05_decision_theory.ipynb) turns a posterior into a decision.

# %%
check.progress()
