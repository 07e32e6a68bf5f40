# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Lab 4: Bayes factors
#
# A tossed coin is very nearly fair. Spin it on a table instead, and a slightly bevelled edge might
# favour one face. You spin a coin many times and count the heads. Is it fair?
#
# This asks for a verdict between hypotheses, where earlier labs asked for an estimate. By the end you
# will be able to:
#
# - find the posterior probability of a hypothesis, and say why an exact value needs more care;
# - compute marginal likelihoods and a Bayes factor, and turn prior odds into posterior odds;
# - put a Bayes factor into words, on two well-known scales;
# - read a Bayes factor off a plot of prior and posterior;
# - explain how the same data can be "significant" and yet support the null hypothesis.
#
# **Before you start:** [Lab 2](lab_02_conjugate_priors.ipynb) and
# [Lab 3](lab_03_credible_intervals.ipynb). **Time:** about 105 minutes.

# %% tags=["parameters"]
seed = 1  # for simulated data
n = None  # None uses the fixed data; a number simulates that many spins

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from ipywidgets import SelectionSlider, interact
from scipy import special, stats

import bayeslab as bl
from bayeslab.course import Checker, dataset, record
from bayeslab.plots import COLOURS

bl.plots.use_theme()

# %% tags=["data"]
data = dataset("lab_04_bayes_factors", seed=seed, n=n)

# %% [markdown]
# Questions come as you go. Write each answer in its cell, to at least three significant figures,
# and run the `check` below it. If you are stuck, `check.hint("1")` gives a hint for question 1, and
# `check.hint("A")` for quick check A.

# %%
check = Checker("lab_04_bayes_factors", data)

# %% [markdown]
# ## The probability of a hypothesis
#
# The data are made up for this lab. Let $\theta$ be the chance of heads, so that the number of heads
# $s$ in $n$ spins is binomial. With a flat prior, Lab 2 gives the posterior
# $\mathrm{Beta}(1+s,\ 1+n-s)$.

# %%
heads, spins = data["heads"], data["spins"]
tails = spins - heads
posterior = stats.beta(1 + heads, 1 + tails)
any_chance = bl.exact(bl.BinomialBeta(n=spins, a=1, b=1), [heads])
print(f"{heads} heads in {spins} spins, so the posterior is {any_chance['p']}")

# %% [markdown]
# A **hypothesis** says that $\theta$ lies in some set. Call the set $\Theta_0$, the hypothesis $H_0$
# (the *null*), and its opposite $H_1$ (the *alternative*). No new machinery is needed to weigh them,
# since the posterior gives every set a probability:
#
# $$
# \begin{aligned}
# \Pr(H_0 \mid x) &= \int_{\Theta_0} p(\theta \mid x)\,d\theta, \\
# \Pr(H_1 \mid x) &= 1 - \Pr(H_0 \mid x).
# \end{aligned}
# $$
#
# Does the coin favour heads? Take $H_0: \theta \le 0.5$ against $H_1: \theta > 0.5$. The first is a
# lower tail, which is SciPy's `cdf`, and the second an upper tail, `sf`.

# %%
favours_heads = posterior.sf(0.5)
np.testing.assert_allclose(favours_heads, any_chance["p"].probability(above=0.5))
print(f"Pr(θ ≤ 0.5 | x) = {posterior.cdf(0.5):.4f}, Pr(θ > 0.5 | x) = {favours_heads:.4f}")

# %% [markdown]
# These are the probabilities that the hypotheses are *true*, given the model and the data.
# **Classical** statistics, which uses no priors, has nothing of the kind. Its tests report a
# **p-value**: the probability, if $H_0$ were true, of data at least as extreme as ours. That is a
# statement about data, given a hypothesis. By custom, a p-value under 0.05 is called
# **significant**, and the test is said to *reject* $H_0$ at the 5% level.

# %% [markdown]
# **Question 1.** For a friendly game, a coin is fair enough if $0.45 < \theta < 0.55$. Under the flat prior,
# set `fair_enough` to the posterior probability of this hypothesis for our coin (`heads` in
# `spins`).

# %%
# Your answer to question 1
# BEGIN SOLUTION
fair_enough = posterior.cdf(0.55) - posterior.cdf(0.45)
# END SOLUTION

# %%
check("1", fair_enough)

# %% [markdown]
# ## Why an exact value needs more
#
# Our real question was whether the coin is *fair*. That is a **point null**, $H_0: \theta = 0.5$,
# against $H_1: \theta \ne 0.5$. Let us creep up on it with ever narrower intervals.

# %%
for margin in [0.1, 0.01, 0.001, 0.0001]:
    inside = any_chance["p"].probability(above=0.5 - margin, below=0.5 + margin)
    print(f"Pr(θ is within {margin} of 0.5 | x) = {inside:.2g}")

# %% [markdown]
# The probability drains away to zero, and it would do so for *any* data, even a million heads in two
# million spins. A density gives each single point probability zero. Our prior ruled out exact
# fairness from the start, and no likelihood can multiply zero into anything else.
#
# The trouble would not arise if $\theta$ had only a list of possible values, each with a probability
# of its own. That suggests the cure. If you take exact fairness seriously, give it a lump of prior
# probability, and spread the rest over the other values. In effect we then have two **models**:
#
# - $M_0$: the coin is fair, $\theta = 0.5$;
# - $M_1$: $\theta$ could be anything, with a $\mathrm{Beta}(1, 1)$ prior.
#
# ## The marginal likelihood
#
# Ask each model how probable it found the data that turned up. A model with unknown parameters must
# average its likelihood over its *prior*:
#
# $$p(x \mid M) = \int p(x \mid \theta, M)\,p(\theta \mid M)\,d\theta.$$
#
# This is the **marginal likelihood**, or **evidence**. It is the denominator of Bayes' theorem,
# which we are usually glad to ignore. If $\theta$ has only a list of possible values, the integral
# is a sum of likelihood times prior probability. $M_0$ has just one value on its list, so
#
# $$p(s \mid M_0) = \binom{n}{s}\,0.5^n.$$

# %% [markdown]
# **Quick check A.** A trick-coin maker says that $\theta$ is either 0.55 or 0.7, with prior
# probabilities 0.75 and 0.25. Set `maker_evidence` to the evidence for this model (not its
# logarithm), from our count of `heads` in `spins`. SciPy's binomial probability is
# `stats.binom.pmf(s, n, theta)`.

# %%
# Your answer to quick check A
# BEGIN SOLUTION
maker_likelihoods = stats.binom.pmf(heads, spins, [0.55, 0.7])
maker_evidence = 0.75 * maker_likelihoods[0] + 0.25 * maker_likelihoods[1]
# END SOLUTION

# %%
check("A", maker_evidence)

# %% [markdown]
# For $M_1$ we must integrate. Let us do it for any $\mathrm{Beta}(a, b)$ prior. Take the constants
# outside and collect the powers, and what is left is the beta integral of Lab 2:
#
# $$
# \begin{aligned}
# &p(s \mid M_1) \\
# &\quad = \int_0^1
#   \binom{n}{s}\theta^s(1-\theta)^{n-s}\,\frac{\theta^{a-1}(1-\theta)^{b-1}}{B(a, b)}\,d\theta \\
# &\quad = \binom{n}{s}\frac{1}{B(a, b)} \int_0^1 \theta^{a+s-1}(1-\theta)^{b+n-s-1}\,d\theta \\
# &\quad = \binom{n}{s}\frac{B(a+s,\ b+n-s)}{B(a, b)}.
# \end{aligned}
# $$
#
# For our flat prior, $B(1, 1) = 1$ and $B(1+s,\ 1+n-s)$ is $s!\,(n-s)!/(n+1)!$, so this is
#
# $$\frac{n!}{s!\,(n-s)!}\cdot\frac{s!\,(n-s)!}{(n+1)!} = \frac{1}{n+1}.$$
#
# Under the flat prior, every count from 0 to $n$ is equally likely. (Lab 2's evidence had no
# $\binom{n}{s}$, because its data were the shots in order, and ours are only a count. Either will
# do, provided that both models use the same.) We compute logarithms, as evidences soon become too
# small for a computer to hold. `special.gammaln(n + 1)` is $\log n!$, and `special.betaln` is $\log B$.


# %%
def log_evidence_fair(s, n):
    return stats.binom.logpmf(s, n, 0.5)


def log_evidence_beta(s, n, a=1, b=1):
    log_choose = special.gammaln(n + 1) - special.gammaln(s + 1) - special.gammaln(n - s + 1)
    return log_choose + special.betaln(a + s, b + n - s) - special.betaln(a, b)


# %% [markdown]
# In the package, a point hypothesis is a model whose prior is empty: nothing about it is unknown.
# We check both of our evidences against the package's, and the second against $1/(n+1)$ too.

# %%
fair = bl.exact(bl.Model(prior={}, likelihood=lambda: bl.Binomial(n=spins, p=0.5)), [heads])
log_m0, log_m1 = log_evidence_fair(heads, spins), log_evidence_beta(heads, spins)
np.testing.assert_allclose([log_m0, log_m1], [fair.log_evidence, any_chance.log_evidence])
np.testing.assert_allclose(log_m1, -np.log(spins + 1))
print(f"p(s | M0) = {np.exp(log_m0):.4g}, p(s | M1) = {np.exp(log_m1):.4g}")

# %% [markdown]
# Do not be put off if both numbers are small: in a long experiment, every count is unlikely. Only
# their ratio will matter. Think of each model as having bet on the possible counts before the first
# spin, with a total stake of 1. The figure shows the two sets of bets. The evidence is the stake on
# the count that came up.

# %% alt="Probability of each number of heads under two models, with a dotted line at the number observed. The fair model is a tall, narrow bell at half heads. The any-chance model is a low, flat line, and is the higher only in the tails."
counts = np.arange(spins + 1)
fair_bets = np.exp(log_evidence_fair(counts, spins))
flexible_bets = np.exp(log_evidence_beta(counts, spins))
plt.step(counts, fair_bets, where="mid", color=COLOURS["likelihood"], label="$M_0$: fair")
plt.step(counts, flexible_bets, where="mid", color=COLOURS["prior"], label="$M_1$: any chance")
plt.axvline(heads, color=COLOURS["data"], ls=":", label="observed")
plt.gca().set(xlabel="number of heads", ylabel="probability before the data", ylim=0)
plt.legend()
plt.show()

# %% [markdown]
# The fair model piles its stake near the middle and wins handsomely there. The flexible model can
# explain anything, so has to spread its stake thinly, and wins only where the fair model's has run
# out. This is a built-in **Occam's razor**, a preference for the simpler explanation: flexibility is
# paid for, with no need to add a penalty.
# Comparing *maximised* likelihoods would miss this, since $M_1$ can always fit at least as well.
#
# ## From prior odds to posterior odds
#
# Bayes' theorem applies to models just as it does to parameters:
#
# $$
# \begin{aligned}
# \Pr(M_i \mid x) &= \frac{p(x \mid M_i)\,\Pr(M_i)}{p(x)}, \\
# p(x) &= \sum_j p(x \mid M_j)\,\Pr(M_j).
# \end{aligned}
# $$
#
# As in Lab 0, the ratio of two rivals' probabilities is their **odds**: probabilities of 0.75 and
# 0.25 are odds of 3 to 1. To find them, write the theorem for $M_0$, write it for $M_1$, and divide.
# The denominator $p(x)$ cancels:
#
# $$
# \underbrace{\frac{\Pr(M_0 \mid x)}{\Pr(M_1 \mid x)}}_{\text{posterior odds}}
#   = \underbrace{\frac{p(x \mid M_0)}{p(x \mid M_1)}}_{\text{Bayes factor } \mathrm{BF}_{01}}
#   \times \underbrace{\frac{\Pr(M_0)}{\Pr(M_1)}}_{\text{prior odds}}.
# $$
#
# So the **Bayes factor** has two readings. It is the ratio of the evidences, and it is the posterior
# odds divided by the prior odds: the factor by which the data should move anybody's opinion. When
# neither model has an unknown parameter, it is just Lab 0's likelihood ratio.
#
# Mind the subscripts. The first names the model on top, so $\mathrm{BF}_{01} > 1$ favours $M_0$, and
# $\mathrm{BF}_{10} = 1/\mathrm{BF}_{01}$. Books differ in which they quote. Always say in words which
# model is favoured, as the package does.

# %%
bf01 = np.exp(log_m0 - log_m1)
factor = bl.bayes_factor(fair, any_chance, names=("fair", "any chance"))
np.testing.assert_allclose(bf01, factor.value)
factor

# %% [markdown]
# Set this beside $\Pr(\theta > 0.5 \mid x)$ from the first section. One can be close to certainty
# while the other is lukewarm, because they answer different questions. That probability took it for
# granted that the coin is biased, and asked only which way. The Bayes factor asks whether it is
# biased at all.

# %% [markdown]
# **Question 2.** A friend's model $M_2$ expects a lean towards heads, with $\theta \sim \mathrm{Beta}(12, 8)$.
# Set `bf20` to the Bayes factor $\mathrm{BF}_{20}$ of her model against the fair one, for our coin.

# %%
# Your answer to question 2
# BEGIN SOLUTION
bf20 = np.exp(log_evidence_beta(heads, spins, 12, 8) - log_evidence_fair(heads, spins))
# END SOLUTION

# %%
check("2", bf20)

# %% [markdown]
# A Bayes factor is not yet a probability. For that you need prior odds. A probability $P$ makes
# odds of $P/(1-P)$, and odds $O$ make a probability of $O/(1+O)$.

# %% [markdown]
# **Question 3.** Complete the function, for the case where $M_0$ and $M_1$ are the only two models.


# %%
# Your answer to question 3
def probability_of_null(bf01, prior_probability):
    """Pr(M0 | x), from the Bayes factor of M0 against M1 and from Pr(M0)."""
    # BEGIN SOLUTION
    odds = bf01 * prior_probability / (1 - prior_probability)
    return odds / (1 + odds)
    # END SOLUTION


# %%
check("3", probability_of_null)

# %% [markdown]
# Here are three people who agree on the Bayes factor, but began with different faith in the coin.

# %%
people = pd.DataFrame({"Pr(fair)": [0.1, 0.5, 0.9]}, index=["suspicious", "undecided", "trusting"])
people["prior odds"] = people["Pr(fair)"] / (1 - people["Pr(fair)"])
people["posterior odds"] = bf01 * people["prior odds"]
people["Pr(fair | x)"] = people["posterior odds"] / (1 + people["posterior odds"])
people.round(3)

# %% [markdown]
# All three multiplied their odds by the same number, yet they end in different places. That is why
# it is useful to publish a Bayes factor: readers can bring their own prior odds.
#
# With more than two models, go back to Bayes' theorem itself: multiply each evidence by its model's
# prior probability, and divide by the total. Let us add a third model, in which the coin is only
# slightly off, with a $\mathrm{Beta}(50, 50)$ prior. `bl.compare` takes the models to be equally
# probable at the start, unless told otherwise. Equal prior probabilities cancel, so by hand we need
# only divide each evidence by the total. As in Lab 1, we subtract the largest logarithm first.

# %%
nearly_fair = bl.exact(bl.BinomialBeta(n=spins, a=50, b=50), [heads])
models = {"fair": fair, "any chance": any_chance, "nearly fair": nearly_fair}
table = bl.compare(models)

logs = np.array([log_m0, log_m1, log_evidence_beta(heads, spins, 50, 50)])
relative_evidences = np.exp(logs - logs.max())
by_hand = relative_evidences / relative_evidences.sum()
np.testing.assert_allclose(by_hand, table.loc[list(models), "probability"])
table.round(3)

# %% [markdown]
# The best model comes first, and `log_bayes_factor` compares each with it. These probabilities are
# shared among the models on the list. They cannot warn you that all of them are bad; that is the
# job of [Lab 8](lab_08_checking_models.ipynb).

# %% [markdown]
# **Quick check B.** A coin dealer gives "fair", "any chance" and "nearly fair" prior probabilities
# of 0.6, 0.1 and 0.3. Set `dealer_fair` to the dealer's posterior probability that our coin is
# fair. The three log evidences are in `logs`, in that order.

# %%
# Your answer to quick check B
# BEGIN SOLUTION
dealer_scores = np.array([0.6, 0.1, 0.3]) * np.exp(logs - logs.max())
dealer_fair = dealer_scores[0] / dealer_scores.sum()
# END SOLUTION

# %%
check("B", dealer_fair)

# %% [markdown]
# ## Putting it into words
#
# Two scales are in common use. Jeffreys (1961) took half-steps in $\log_{10}\mathrm{BF}$. Kass and
# Raftery (1995) used $2\ln\mathrm{BF}$, where $\ln$ is the natural logarithm, `np.log`, and they
# rounded the matching Bayes factors. (Why double it? Classical tests compare two models by twice the
# logarithm of the ratio of their maximised likelihoods, the *likelihood-ratio statistic*, so their
# readers had a feel for numbers on that scale.)
#
# For either scale, first turn the Bayes factor the way up that makes it at least 1. The words then
# describe the evidence for the model on top. Here "evidence" has its everyday meaning, of support.
#
# | Jeffreys: $\log_{10}\mathrm{BF}$ | BF | Evidence | Kass–Raftery: $2\ln\mathrm{BF}$ | BF | Evidence |
# |---|---|---|---|---|---|
# | 0 to 0.5 | 1 to 3.2 | not worth more than a bare mention | 0 to 2 | 1 to 3 | not worth more than a bare mention |
# | 0.5 to 1 | 3.2 to 10 | substantial | 2 to 6 | 3 to 20 | positive |
# | 1 to 1.5 | 10 to 32 | strong | 6 to 10 | 20 to 150 | strong |
# | 1.5 to 2 | 32 to 100 | very strong | over 10 | over 150 | very strong |
# | over 2 | over 100 | decisive | | | |
#
# We keep each scale as a dictionary, from the Bayes factor at which a band begins to its words. The
# function takes the highest band reached. We try it on our coin and on two other Bayes factors.

# %%
JEFFREYS = {
    1: "not worth more than a bare mention",
    10**0.5: "substantial",
    10: "strong",
    10**1.5: "very strong",
    100: "decisive",
}
KASS_RAFTERY = {
    1: "not worth more than a bare mention",
    3: "positive",
    20: "strong",
    150: "very strong",
}


def grade(bf, scale):
    """The words for the evidence in favour of whichever model won."""
    for_winner = max(bf, 1 / bf)
    reached = [start for start in scale if for_winner >= start]
    return scale[max(reached)]


ours = f"{max(bf01, 1 / bf01):.3g} to 1 for {factor.favours} (our coin)"
examples = {ours: bf01, "15 to 1": 15, "120 to 1": 120}
grades = {name: [grade(bf, JEFFREYS), grade(bf, KASS_RAFTERY)] for name, bf in examples.items()}
pd.DataFrame(grades, index=["Jeffreys", "Kass–Raftery"]).T

# %% [markdown]
# The scales disagree: 15 is "strong" on one and merely "positive" on the other. They are
# conventions, and nothing special happens at a threshold. Report the number and its direction, and
# name the scale if you add a word.

# %% [markdown]
# **Question 4.** A paper reports natural-log evidences of $-41.2$ and $-44.7$ for two models. How good is the
# evidence for the better one, on the Kass–Raftery scale? Set `verdict` to
# `"not worth more than a bare mention"`, `"positive"`, `"strong"` or `"very strong"`.

# %%
# Your answer to question 4
# BEGIN SOLUTION
verdict = grade(np.exp(-41.2 + 44.7), KASS_RAFTERY)
# END SOLUTION

# %%
check("4", verdict)

# %% [markdown]
# ## A short cut: the Savage–Dickey ratio
#
# Our $M_0$ is **nested** in $M_1$: it is $M_1$ with $\theta$ pinned at $\theta_0 = 0.5$. Write down
# Bayes' theorem within $M_1$, at that one value:
#
# $$p(\theta_0 \mid x, M_1) = \frac{p(x \mid \theta_0)\,p(\theta_0 \mid M_1)}{p(x \mid M_1)}.$$
#
# The likelihood $p(x \mid \theta_0)$ is exactly the evidence for $M_0$. Divide both sides by the
# prior density, and the Bayes factor appears:
#
# $$
# \mathrm{BF}_{01} = \frac{p(x \mid M_0)}{p(x \mid M_1)}
#   = \frac{p(\theta_0 \mid x, M_1)}{p(\theta_0 \mid M_1)}.
# $$
#
# This is the **Savage–Dickey ratio**: the height of the posterior at the null value, over the height
# of the prior. If the data raise the density there, they favour the null.

# %% alt="The flat prior and the bell-shaped posterior for the chance of heads, each with a dot at 0.5. The title gives the heights of the two dots, whose ratio is the Bayes factor."
at_half = [stats.beta.pdf(0.5, 1, 1), posterior.pdf(0.5)]
np.testing.assert_allclose(at_half[1] / at_half[0], bf01)

curves = {"prior": bl.Beta(a=1, b=1), "posterior": any_chance["p"]}
ax = bl.plots.densities(curves, xlabel=r"chance of heads, $\theta$", span=(0, 1))
ax.scatter([0.5, 0.5], at_half, c=[COLOURS["prior"], COLOURS["posterior"]], zorder=3, clip_on=False)
ax.set_title(f"At 0.5 the posterior density is {at_half[1]:.3g}, and the prior density is 1")
plt.show()

# %% [markdown]
# The ratio of the two dots' heights is the Bayes factor that we found before. Two cautions go with
# the short cut. It needs an accurate density, which a histogram of random draws cannot give far out
# in a tail. And if the models share other parameters, they must agree about them: pinning $\theta$
# at $\theta_0$ in the prior of $M_1$ must leave exactly the prior of $M_0$.

# %% [markdown]
# **Quick check C.** A drug changes blood pressure by an unknown amount $\delta$. Under $M_1$ the
# prior for $\delta$ is normal with mean 0 and standard deviation 2. After a trial, the posterior is
# normal with mean 1.2 and standard deviation 0.5. Set `no_effect_bf` to $\mathrm{BF}_{01}$, where
# $M_0$ says that $\delta = 0$.

# %%
# Your answer to quick check C
# BEGIN SOLUTION
no_effect_bf = stats.norm.pdf(0, 1.2, 0.5) / stats.norm.pdf(0, 0, 2)
# END SOLUTION

# %%
check("C", no_effect_bf)

# %% [markdown]
# ## Lindley's paradox
#
# Here is a much longer experiment, constructed to make a point: 49,581 heads in 98,451 spins. For a
# fair coin the count has mean $n/2$ and standard deviation $\sqrt n/2$. A classical test measures how
# many standard deviations the count is from that mean, $z = (s - n/2)/(\sqrt n/2)$. Its p-value is
# the chance that a fair coin strays so far either way.

# %%
many_heads, many_spins = 49_581, 98_451
z = (many_heads - many_spins / 2) / (np.sqrt(many_spins) / 2)
p_value = stats.binomtest(many_heads, many_spins).pvalue
log_lindley = log_evidence_fair(many_heads, many_spins) - log_evidence_beta(many_heads, many_spins)
lindley = np.exp(log_lindley)
print(f"share of heads {many_heads / many_spins:.4f}, z = {z:.2f}, p-value {p_value:.4f}")
print(f"BF01 = {lindley:.2f}")

# %% [markdown]
# The test rejects fairness at the 5% level. The Bayes factor, from the same data, is about 19 to 1
# *in favour of* fairness. This is **Lindley's paradox**, and neither side has slipped.
#
# To see why, approximate the binomial by the normal density with the same mean and standard
# deviation. The two evidences are then
#
# $$
# \begin{aligned}
# p(s \mid M_0) &\approx \frac{1}{\sqrt{2\pi}\,\sqrt n/2}\,e^{-z^2/2}
#   = \sqrt{\frac{2}{\pi n}}\;e^{-z^2/2}, \\
# p(s \mid M_1) &= \frac{1}{n+1} \approx \frac1n.
# \end{aligned}
# $$
#
# Dividing the first by the second multiplies it by $n$:
#
# $$\mathrm{BF}_{01} \approx \sqrt{\frac{2n}{\pi}}\;e^{-z^2/2}.$$
#
# The p-value depends on $z$ alone. The Bayes factor also has $\sqrt n$ in it. Hold $z$ still while
# $n$ grows, and the p-value stays put as the support for the null grows without limit. In each row
# below, the count is the whole number that comes closest to the same $z$.


# %%
def same_surprise(n):
    """The count in n spins that is about z standard deviations high, its p-value and BF01."""
    s = round(n / 2 + z * np.sqrt(n) / 2)
    two_tails = 2 * stats.binom.sf(s - 1, n, 0.5)  # s or more heads, or as many tails
    bf = np.exp(log_evidence_fair(s, n) - log_evidence_beta(s, n))
    return s, two_tails, bf


sizes = pd.Index([100, 1_000, 10_000, 100_000, 1_000_000], name="spins")
rows = [same_surprise(size) for size in sizes]
table = pd.DataFrame(rows, index=sizes, columns=["heads", "p-value", "BF01"])
table["approximation"] = np.sqrt(2 * sizes / np.pi) * np.exp(-(z**2) / 2)
np.testing.assert_allclose(table["approximation"], table["BF01"], rtol=0.2)
table.round(3)

# %% [markdown]
# Read down the table. The p-value hardly changes, while the Bayes factor grows about threefold with
# each tenfold rise in $n$, as the square root says it should.

# %% [markdown]
# **Quick check D.** Another experiment has $z = 2.5$, for a p-value of about 0.01. By the
# approximation, at what number of spins would that result favour neither model? Call it
# `break_even`. There is no need to round.

# %%
# Your answer to quick check D
# BEGIN SOLUTION
# Set the approximation equal to 1 and square it: 2n / π = exp(z²).
break_even = np.pi / 2 * np.exp(2.5**2)
# END SOLUTION

# %%
check("D", break_even)

# %% [markdown]
# Let us draw the two models' bets again, with the count measured as $z$ and a logarithmic vertical
# axis. The fair model's curve is then almost the same for every $n$. The two dots are the models'
# bets on what happened, and their ratio is the Bayes factor.


# %% alt="Each model's density, on a log scale, against z, the standard deviations from half heads. The fair model is an arch and the any-chance model a low, flat line. The observed z is out on the arch's flank, yet well above the line."
@bl.freeze  # keeps a copy of the variables that it uses, so that you can reuse their names
def show_paradox(n):
    """Draw what each model predicts for z in n spins."""
    s, p_value, bf = same_surprise(n)
    sd = np.sqrt(n) / 2
    counts = np.unique(np.round(n / 2 + sd * np.linspace(-4, 4, 200)))
    zs, seen = (counts - n / 2) / sd, (s - n / 2) / sd
    flat = sd / (n + 1)  # one unit of z spans sd counts, so a probability times sd is a density
    _, ax = plt.subplots(layout="none")
    ax.semilogy(zs, sd * stats.binom.pmf(counts, n, 0.5), color=COLOURS["likelihood"], label="fair")
    ax.axhline(flat, color=COLOURS["prior"], label="any chance")
    ax.plot([seen, seen], [flat, flat * bf], "o:", color=COLOURS["data"], label="observed")
    ax.set_yticks([0.0001, 0.001, 0.01, 0.1, 1], ["0.0001", "0.001", "0.01", "0.1", "1"])
    ax.minorticks_off()
    ax.set_title(f"{s:,} heads in {n:,} spins: p-value {p_value:.3f}, BF01 = {bf:.3g}")
    ax.set(xlabel="z, standard deviations from half heads", ylabel="density", ylim=(1e-4, 1))
    ax.legend(loc="upper left")
    plt.show()


show_paradox(many_spins)

# %% [markdown]
# The upper dot is out on the fair model's flank, which is all that the p-value notices. But the
# rival did worse still. It spread its stake over every $\theta$ from 0 to 1, and hardly any was left
# for a share of heads so close to one half.
#
# **Explore.** Move $n$, and watch the rival's line sink as the experiment grows. At about what $n$ do
# the same "significant" data stop counting against the fair coin and start counting for it? (The
# slider needs a running notebook.)

# %% alt="Each model's density, on a log scale, against z, the standard deviations from half heads. With more spins the fair model's arch stays put while the any-chance model's flat line sinks. The title gives the p-value and Bayes factor." tags=["explorer", "nbval-ignore-output"]
lengths = [30, 100, 300, 1_000, 3_000, 10_000, 30_000, 100_000, 300_000, 1_000_000]
explorer = interact(show_paradox, n=SelectionSlider(options=lengths, value=100))

# %% [markdown]
# ## Two ways to go wrong
#
# ### A careless prior
#
# The paradox has a practical moral. In Lab 3, plenty of data washed the prior out of an interval.
# They do not wash it out of a Bayes factor, because the prior is part of what the model predicts.
# Here is the long experiment again, under $\mathrm{Beta}(k, k)$ priors from the very wide (a small $k$
# pushes the mass out towards 0 and 1) to the very narrow.

# %%
ks = pd.Index([0.01, 1, 100, 10_000], name="k")
a, b = ks + many_heads, ks + many_spins - many_heads
log_rivals = log_evidence_beta(many_heads, many_spins, ks, ks)
columns = {
    "prior sd": stats.beta.std(ks, ks),
    "posterior 2.5%": stats.beta.ppf(0.025, a, b),
    "posterior 97.5%": stats.beta.ppf(0.975, a, b),
    "BF01": np.exp(log_evidence_fair(many_heads, many_spins) - log_rivals),
}
pd.DataFrame(columns, index=ks).round(4)

# %% [markdown]
# The interval scarcely moves, while the Bayes factor runs from overwhelming support for the fair coin
# to a modest preference against it. Notice too that every interval excludes 0.5. An interval is no
# test of a point null: it is computed within $M_1$, where that point never had a chance.
#
# A vague prior is no safe choice here, since it handicaps its own model. Spread a flat prior over
# twice the range, where the likelihood is next to nothing, and you halve its height where it counts.
#
# An **improper** prior, one with infinite area, is worse. A prior that is flat over the whole line
# is an example. No constant can make its area 1, so its height is arbitrary. That height would pass
# straight into the evidence, and so the package refuses to give one. Choose priors that say what each
# hypothesis really predicts, and show how the verdict depends on them.

# %% [markdown]
# **Quick check E.** In another drug trial, $M_0$ says that $\delta = 0$, and $M_1$ gives $\delta$ a
# uniform prior from $-10$ to $10$. The likelihood is negligible outside that range, and
# $\mathrm{BF}_{01} = 0.2$. "To be safe", the analyst widens the prior to run from $-400$ to $400$.
# Set `widened_bf` to the new $\mathrm{BF}_{01}$.

# %%
# Your answer to quick check E
# BEGIN SOLUTION
# The prior's height falls from 1/20 to 1/800, and the evidence for M1 falls with it.
widened_bf = 0.2 * 800 / 20
# END SOLUTION

# %%
check("E", widened_bf)

# %% [markdown]
# ### A lost constant
#
# For a posterior we could drop any factor without the parameter in it. For an evidence we must keep
# them all, unless the very same factor is in both models. And both models must describe *the same
# data on the same scale*. To see the danger, let one model for three waiting times compete against
# itself, once in minutes and once in seconds. It says that the times are exponential, with a mean
# (SciPy's `scale`) of 3 minutes. It has no unknowns, so its evidence is just its likelihood.

# %%
minutes = np.array([2.0, 5.0, 3.5])
in_minutes = stats.expon.logpdf(minutes, scale=3).sum()
in_seconds = stats.expon.logpdf(60 * minutes, scale=180).sum()
print(f"the model beats itself by {np.exp(in_minutes - in_seconds):,.0f} to 1")

# %% [markdown]
# That is $60^3$, and it is nonsense. A density is probability *per unit*, and the units differ.
# Suppose that a model describes $y = g(x)$, for a smooth function $g$ that only rises or only falls.
# A short stretch of $x$, of length $dx$, becomes a stretch of $y$ of length $|g'(x)|\,dx$. The two
# hold the same probability, and probability is density times length, so
# $p_X(x)\,dx = p_Y(y)\,|g'(x)|\,dx$. Cancel the $dx$:
#
# $$p_X(x) = p_Y\big(g(x)\big)\,\lvert g'(x)\rvert.$$
#
# The factor $|g'(x)|$ is called the **Jacobian**, and every observation brings one. Here $g(x) = 60x$,
# so it is 60 each time, and it restores the tie.

# %%
np.testing.assert_allclose(in_seconds + len(minutes) * np.log(60), in_minutes)

# %% [markdown]
# So before you compare two evidences, ask what each is the density *of*. The commonest trap is a
# model for the logarithms of the data, set against a model for the data themselves.

# %% [markdown]
# **Question 5.** A rival model for the waiting times in `minutes` says that their *reciprocals*, $y = 1/x$,
# are independent and gamma, with shape 2 and rate 5. It has no unknown parameters. Set `log_rival`
# to its log evidence for the times $x$ themselves, fit to be compared with `in_minutes`.

# %%
# Your answer to question 5
# BEGIN SOLUTION
# The derivative of 1/x is -1/x², so each time brings a Jacobian of 1/x².
log_rival = np.sum(stats.gamma.logpdf(1 / minutes, 2, scale=1 / 5) - 2 * np.log(minutes))
# END SOLUTION

# %%
check("5", log_rival)

# %%
record(favours_heads=favours_heads, bf01=bf01, lindley_bf01=lindley, lindley_p_value=p_value)


# %% tags=["solution"]
check.assert_all_right()

# %% [markdown]
# ## Recap
#
# - A hypothesis that covers a range has a posterior probability: just integrate.
# - A point null needs prior probability of its own, which makes it a model to be compared.
# - The **evidence** is the likelihood averaged over the prior, with every constant kept.
# - Posterior odds are the **Bayes factor** times the prior odds. Say which model is favoured.
# - For a nested null, the Bayes factor is posterior height over prior height.
# - A p-value asks whether the data are surprising under one model. A Bayes factor asks which of two
#   models was surprised less, and it depends on their priors however many data there are.
#
# **Next:** choose between two models of a dog's appetite in
# [exercise 4](exercise_04_model_choice.ipynb), and test a proportion in
# [exercise 5](exercise_05_placenta_previa.ipynb). Evidence alone does not tell you what to *do*;
# for that, see [Lab 5](lab_05_decision_theory.ipynb).
#
# **Sources of the two scales:** H. Jeffreys, *Theory of Probability* (1961); R. E. Kass and A. E.
# Raftery, "Bayes factors", *Journal of the American Statistical Association* (1995).

# %%
check.progress()
