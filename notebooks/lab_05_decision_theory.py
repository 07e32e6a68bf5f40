# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Lab 5: Decision theory
#
# A seed merchant has a sack of seed, and has sown a few to see how many sprout. She must print a
# germination rate on the packets, and decide what grade to sell them as. What should she do?
#
# A posterior says what to believe. To get from there to an action we must also say what mistakes
# cost. By the end you will be able to:
#
# - write down a loss, and compute the risk function of a rule;
# - choose a rule by its worst case (minimax), or by its average (Bayes risk);
# - tell Bayes risk from posterior expected loss, and prove how they are linked;
# - say when the posterior mean, median or mode is the best estimate;
# - act well when errors in one direction cost more, or when there are only a few options.
#
# **Before you start:** [Lab 2](lab_02_conjugate_priors.ipynb), the quantiles of
# [Lab 3](lab_03_credible_intervals.ipynb), and the evidence of
# [Lab 4](lab_04_bayes_factors.ipynb). **Time:** about 105 minutes.
#
# Questions come as you go. Write each answer in its cell, to at least three significant figures,
# and run the `check` below it. If you are stuck, `check.hint("1")` gives a hint for question 1, and
# `check.hint("A")` for quick check A.

# %% tags=["parameters"]
seed = 1  # for simulated data and posterior draws
n = None  # None uses the fixed data; a number simulates sowing that many
draws = 10000  # from the posterior

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from ipywidgets import SelectionSlider, interact
from scipy import integrate, stats

import bayeslab as bl
from bayeslab.course import Checker, dataset, record, whole_number
from bayeslab.plots import COLOURS

bl.plots.use_theme()
seed = whole_number("seed", seed)
draws = whole_number("draws", draws, least=1000, most=10_000_000)

# %% tags=["data"]
data = dataset("lab_05_decision_theory", seed=seed, n=n)

# %%
check = Checker("lab_05_decision_theory", data)

# %% [markdown]
# ## Losses and rules
#
# A decision problem has four parts.
#
# - The unknown **state** $\theta$: here, the chance that a seed from this sack sprouts.
# - The **data** $x$: here, the number $s$ that sprout out of $n$ sown, which is binomial.
# - The possible **actions** $a$: for now, the number to print on the packet.
# - The **loss** $L(\theta, a)$: the cost of taking action $a$ when the truth is $\theta$.
#
# The loss comes from the situation, and no amount of data can supply it. Two common choices for an
# estimate are **quadratic loss**, $(\theta - a)^2$, which punishes large errors severely, and
# **absolute loss**, $|\theta - a|$, which charges in proportion. The data are made up for this lab.


# %%
def quadratic(truth, action):
    return (truth - action) ** 2


def absolute(truth, action):
    return np.abs(truth - action)


sprouted, sown = data["sprouted"], data["sown"]
print(f"{sprouted} of {sown} seeds sprouted")

# %% [markdown]
# Put that result aside for a while, and imagine the merchant writing a policy before she sows. A
# **decision rule** $d$ gives an action $d(x)$ for every result that she might see. Here are four.
# The first reports the observed share. The next two pull it towards one half, by adding $c$
# imaginary successes and $c$ imaginary failures, with $c = 1$ and $c = \sqrt n/2$. That second
# choice looks odd, but will earn its place. The last rule pays the data no attention at all.

# %%
rules = {
    "share": lambda s: s / sown,
    "add one": lambda s: (s + 1) / (sown + 2),
    "add √n/2": lambda s: (s + np.sqrt(sown) / 2) / (sown + np.sqrt(sown)),
    "always half": lambda s: np.full(np.shape(s), 0.5),  # one answer for each count given
}

# %% [markdown]
# ## Risk
#
# How good is a rule? Its loss depends on the luck of the sample, so we average that luck away. The
# **risk** is the expected loss over repeated data, with the truth held fixed:
#
# $$
# \begin{aligned}
# R(\theta, d) &= \mathrm{E}\big[L(\theta, d(X)) \mid \theta\big] \\
# &= \sum_x L(\theta, d(x))\,p(x \mid \theta).
# \end{aligned}
# $$
#
# For continuous data the sum is an integral. No prior has appeared yet: risk is a classical idea.
# Our merchant has only $n + 1$ possible results, so we can list them, find the rule's loss on each,
# and weight those losses by their binomial probabilities.

# %%
outcomes = np.arange(sown + 1)


def risk(rule, loss, truth):
    """The loss, averaged over every result that this truth could produce."""
    return np.sum(loss(truth, rule(outcomes)) * stats.binom.pmf(outcomes, sown, truth))


# %% [markdown]
# **Question 1.** Set `share_risk` to the risk of the rule "share" under **absolute** loss, when the truth is
# $\theta = 0.3$ and `sown` seeds are sown.

# %%
# Your answer to question 1
# BEGIN SOLUTION
share_risk = risk(rules["share"], absolute, 0.3)
# END SOLUTION

# %%
check("1", share_risk)

# %% [markdown]
# The package's `bl.risk` also needs to be told how the data arise from the truth. We use it to find
# each rule's risk at 101 values of $\theta$, and check every tenth against our own sum.


# %%
def sampling(truth):
    return bl.Binomial(n=sown, p=truth)


truths = np.linspace(0, 1, 101)
risks = {name: bl.risk(rule, quadratic, sampling, truths) for name, rule in rules.items()}
for name, rule in rules.items():
    np.testing.assert_allclose(risks[name][::10], [risk(rule, quadratic, t) for t in truths[::10]])

# %% [markdown]
# We do not know $\theta$, so a rule's risk is a whole curve, called its **risk function**. Lower is
# better.

# %% alt="Risk of four rules against the true chance of sprouting. The share is a high arch, add one a lower arch, add half of root n a flat line, and always half a steep U that touches zero at 0.5. No curve is lowest everywhere."
for (name, curve), style in zip(risks.items(), ["C2-", "C0-", "C7--", "k:"], strict=True):
    plt.plot(truths, curve, style, label=name)
plt.gca().set(xlabel=r"true chance of sprouting, $\theta$", ylabel="risk under quadratic loss")
plt.ylim(0, 1.3 * risks["share"].max())
plt.legend(loc="upper left", bbox_to_anchor=(1, 1))
plt.show()

# %% [markdown]
# No curve is lowest everywhere. The share is perfect at 0 and 1, and at its worst in the middle.
# Even "always half", which soars off the chart, is unbeatable if the truth happens to be one half.
#
# ### Variance and bias
#
# We can explain the shapes. Let $\bar d$ be the rule's average answer over repeated data, and split
# the error into two parts: $d - \theta = (d - \bar d) + (\bar d - \theta)$. Square this and average.
# The cross term vanishes, because $d - \bar d$ averages to zero. So under quadratic loss,
#
# $$
# R(\theta, d) = \underbrace{\mathrm{E}\big[(d - \bar d)^2\big]}_{\text{variance}} +
#   \underbrace{(\bar d - \theta)^2}_{\text{bias}^2}.
# $$
#
# The variance measures how much the rule's answers scatter. The **bias** is the amount by which
# their average misses the truth.

# %% [markdown]
# Three of our rules have the form $d_c(s) = (s+c)/(n+2c)$. The count $s$ has mean $n\theta$ and
# variance $n\theta(1-\theta)$. Adding a constant leaves a variance alone, and dividing by a constant
# divides it by the square. So
#
# $$
# \begin{aligned}
# \text{variance} &= \frac{n\theta(1-\theta)}{(n+2c)^2}, \\
# \text{bias} &= \frac{n\theta + c}{n+2c} - \theta = \frac{c(1-2\theta)}{n+2c}.
# \end{aligned}
# $$
#
# Add the variance to the squared bias, and use $(1-2\theta)^2 = 1 - 4\theta(1-\theta)$:
#
# $$
# \begin{aligned}
# R(\theta, d_c) &= \frac{n\theta(1-\theta) + c^2(1-2\theta)^2}{(n+2c)^2} \\
# &= \frac{c^2 + (n - 4c^2)\,\theta(1-\theta)}{(n+2c)^2}.
# \end{aligned}
# $$
#
# A larger $c$ buys less variance with more bias. At $c = \sqrt n/2$ the term in $\theta$ vanishes,
# which is why that curve is flat. Let us hold the formula against the three curves that it
# describes.

# %%
for name, c in {"share": 0, "add one": 1, "add √n/2": np.sqrt(sown) / 2}.items():
    formula = (c**2 + (sown - 4 * c**2) * truths * (1 - truths)) / (sown + 2 * c) ** 2
    np.testing.assert_allclose(risks[name], formula, atol=1e-12)

# %% [markdown]
# To choose among curves that cross, we must boil each down to one number. There are two classic ways.
#
# ## Minimax: guard against the worst
#
# A pessimist judges a rule by its highest risk, and picks the rule for which that is least. This is
# the **minimax** rule:
#
# $$d_{\text{minimax}} = \arg\min_d\ \max_\theta\ R(\theta, d).$$
#
# Read $\arg\min_d$ as "the $d$ that minimises". Here is each rule's worst case.

# %%
worst = pd.Series({name: curve.max() for name, curve in risks.items()}, name="worst risk")
cautious = bl.minimax(rules, quadratic, sampling, truths)
np.testing.assert_allclose([worst[cautious], worst["add √n/2"]], worst.min())
worst.map("{:.4g}".format).to_frame()

# %% [markdown]
# None of the four has a better worst case than the rule with constant risk, and we shall soon prove
# that no rule at all has. Minimax needs no prior. In return it lets the least favourable $\theta$
# dictate the choice, however far-fetched that value may be.

# %% [markdown]
# **Quick check A.** Another merchant sows 12 seeds, and uses the rule $d_c$ with $c = 3$. Set
# `worst_case` to that rule's highest risk under quadratic loss, for any $\theta$ from 0 to 1.

# %%
# Your answer to quick check A
# BEGIN SOLUTION
# Here n - 4c² is negative, so the risk is highest where θ(1 - θ) is zero: at either end.
worst_case = 3**2 / (12 + 2 * 3) ** 2
# END SOLUTION

# %%
check("A", worst_case)

# %% [markdown]
# ## Bayes risk: do well on average
#
# The other way is to average the curve, weighting each $\theta$ by the *prior*. The result is the
# rule's **Bayes risk**,
#
# $$r(d) = \int R(\theta, d)\,p(\theta)\,d\theta,$$
#
# and a rule that minimises it is called a **Bayes rule**. (Some books use the same name for Bayes'
# theorem, which is a different thing.) We take a flat prior, so the Bayes risk is the area under
# the risk function. `integrate.simpson` finds that area from our 101 points, by fitting a parabola
# through each three.

# %%
prior = bl.Beta(a=1, b=1)
areas = {name: integrate.simpson(curve, x=truths) for name, curve in risks.items()}
average = pd.Series(areas, name="Bayes risk")

by_package = bl.bayes_risk(rules["add one"], quadratic, sampling, prior)
np.testing.assert_allclose(average["add one"], by_package)
np.testing.assert_allclose(average[["share", "add one"]], [1 / (6 * sown), 1 / (6 * (sown + 2))])
pd.concat([worst, average], axis=1).map("{:.4g}".format)

# %% [markdown]
# The second assertion comes from our formula for the risk, with $c = 0$ and $c = 1$. Only its
# $\theta(1-\theta)$ needs averaging, and $\int_0^1 \theta(1-\theta)\,d\theta = 1/6$.

# %% [markdown]
# **Question 2.** An optimist has a $\mathrm{Beta}(8, 1)$ prior. Set `optimist_risk` to the Bayes risk of
# "share" under that prior and **quadratic** loss, again with `sown` seeds.

# %%
# Your answer to question 2
# BEGIN SOLUTION
optimist_risk = stats.beta(8, 1).expect(lambda truth: truth * (1 - truth) / sown)
# END SOLUTION

# %%
check("2", optimist_risk)

# %% [markdown]
# Under the flat prior, "add one" is the best of the four. But there are infinitely many rules. How
# could we ever search them all?
#
# ## Posterior expected loss
#
# Come back to the merchant as she looks at her seed tray. She has her data, and no longer cares about
# results that might have been. Only $\theta$ is uncertain, so she scores each action by its
# **posterior expected loss**:
#
# $$\rho(a \mid x) = \int L(\theta, a)\,p(\theta \mid x)\,d\theta.$$
#
# The action that minimises this is her **Bayes action**. With a flat prior her posterior is
# $\mathrm{Beta}(1+s,\ 1+n-s)$, and SciPy's `expect` averages any function over it. We tell it where
# the posterior lies, so that it cannot overlook a narrow peak.

# %%
posterior = stats.beta(1 + sprouted, 1 + sown - sprouted)


def expected_loss(loss, action):
    """The loss of this action, averaged over the posterior."""
    low, high = posterior.interval(1 - 1e-12)
    return posterior.expect(lambda truth: loss(truth, action), lb=low, ub=high)


# %% [markdown]
# We check it against the package, for the action that "add one" takes.

# %%
chance = bl.exact(bl.BinomialBeta(n=sown, a=1, b=1), [sprouted])["p"]
printed = rules["add one"](sprouted)
rho = expected_loss(quadratic, printed)
np.testing.assert_allclose(rho, bl.expected_loss(chance, quadratic, printed), rtol=1e-4)
print(f"printing {printed:.3f} has posterior expected loss {rho:.4g}")

# %% [markdown]
# **Question 3.** The merchant, with her flat prior, has seen her tray. Her cautious partner insists on
# printing the number that the minimax rule, "add √n/2", gives. Set `partner_loss` to the merchant's
# posterior expected **quadratic** loss for that action.

# %%
# Your answer to question 3
# BEGIN SOLUTION
partner_loss = expected_loss(quadratic, rules["add √n/2"](sprouted))
# END SOLUTION

# %%
check("3", partner_loss)

# %% [markdown]
# ### The Bayes action gives the Bayes rule
#
# Minimising $\rho$ seems a different aim from minimising Bayes risk. But write the Bayes risk out in
# full. Then use Bayes' theorem, $p(x \mid \theta)\,p(\theta) = p(\theta \mid x)\,p(x)$, and do the
# integral before the sum:
#
# $$
# \begin{aligned}
# r(d) &= \int \sum_x L(\theta, d(x))\,p(x \mid \theta)\,p(\theta)\,d\theta \\
#   &= \sum_x \left[\int L(\theta, d(x))\,p(\theta \mid x)\,d\theta\right] p(x) \\
#   &= \sum_x \rho\big(d(x) \mid x\big)\,p(x).
# \end{aligned}
# $$
#
# The weights $p(x)$ do not depend on the rule, and a rule is free to choose its action for each $x$
# separately. So the sum is least when every term is least. **To follow the Bayes rule, take the
# action with the least posterior expected loss, for whatever data you get.** A search over all rules
# has become a search over one number.

# %% [markdown]
# Let us check that formula. For each possible $s$, "add one" prints the mean of that posterior. The
# expected squared distance from a mean is a variance, so $\rho$ is that posterior's variance. Under a
# flat prior every $s$ has the same probability, $p(s) = 1/(n+1)$, as
# [Lab 4](lab_04_bayes_factors.ipynb) showed. So the plain average of these variances should be the
# Bayes risk.

# %%
rhos = stats.beta.var(1 + outcomes, 1 + sown - outcomes)
np.testing.assert_allclose(rhos.mean(), average["add one"])
print(f"ρ runs from {rhos.min():.4g} to {rhos.max():.4g}, and averages {rhos.mean():.4g}")

# %% [markdown]
# The average is the Bayes risk in the table above. Some trays leave her more certain than others,
# so $\rho$ depends on what she sees. The Bayes risk is what she should expect $\rho$ to be, before
# she sows.
#
# ### Three averages to keep apart
#
# | | Judges | Averages the loss over | Depends on |
# |---|---|---|---|
# | Risk, $R(\theta, d)$ | a rule | the data, given $\theta$ | the true $\theta$ |
# | Bayes risk, $r(d)$ | a rule | the data and $\theta$, before seeing either | the prior |
# | Posterior expected loss, $\rho(a \mid x)$ | an action | $\theta$, given the data | the prior and the data seen |
#
# You may find the last of these called "Bayes risk" as well. The two lead to the same action, but
# they are different numbers. A tempting route from one to the other is to swap the prior for the
# posterior in $\int R(\theta, d)\,p(\theta)\,d\theta$. That gives neither. The risk has already
# averaged over fresh data, so the result is the expected loss of using the rule on a *second* tray.

# %%
second_tray = bl.bayes_risk(rules["add one"], quadratic, sampling, chance)
print(f"Bayes risk of 'add one': {average['add one']:.4g}")
print(f"posterior expected loss of its action: {rho:.4g}")
print(f"its risk averaged over the posterior: {second_tray:.4g}")

# %% [markdown]
# Once she has seen her tray, it is the middle number that tells her what to expect from the packets
# that she is about to print.

# %% [markdown]
# **Quick check B.** A grower with a $\mathrm{Beta}(4, 1)$ prior will sow just one seed, and print
# his posterior mean. Before he sows, its chance of sprouting is his prior mean, $4/5$. Set
# `one_seed_risk` to the Bayes risk of his rule, under quadratic loss.

# %%
# Your answer to quick check B
# BEGIN SOLUTION
rho_if_sprouts, rho_if_not = stats.beta.var(5, 1), stats.beta.var(4, 2)
one_seed_risk = 4 / 5 * rho_if_sprouts + 1 / 5 * rho_if_not
# END SOLUTION

# %%
check("B", one_seed_risk)

# %% [markdown]
# ## Mean, median and mode
#
# Each familiar summary of a posterior is the Bayes action for a loss of its own.
#
# **Quadratic loss gives the mean.** Let $m$ be the posterior mean, and write
# $\theta - a = (\theta - m) + (m - a)$. On squaring and averaging, the cross term vanishes because
# $\mathrm{E}[\theta - m \mid x] = 0$. That leaves
#
# $$\rho(a \mid x) = \mathrm{Var}(\theta \mid x) + (m - a)^2,$$
#
# which is least at $a = m$. Our posterior mean is $(s+1)/(n+2)$, so "add one" is the Bayes rule: the
# best of *all* rules under the flat prior.

# %% [markdown]
# **Absolute loss gives the median.** Split the integral at $a$:
#
# $$
# \begin{aligned}
# \rho(a \mid x) &= \int_{-\infty}^a (a-\theta)\,p(\theta \mid x)\,d\theta \\
# &\quad {} + \int_a^\infty (\theta-a)\,p(\theta \mid x)\,d\theta.
# \end{aligned}
# $$
#
# Raise $a$ a little. Every error in the first integral grows by that much, and every error in the
# second shrinks by that much. (The moving limit adds nothing, since the error is zero at
# $\theta = a$.) So the slope is the probability below $a$, less the probability above it. With $F$
# for the posterior's cumulative distribution function,
#
# $$\rho'(a \mid x) = F(a) - \big(1 - F(a)\big).$$
#
# This slope climbs from $-1$ to $1$, and passes through zero where $F(a) = 1/2$.

# %% [markdown]
# **All-or-nothing loss gives the mode.** Let the loss be 0 if $a$ is within $\varepsilon$ of the
# truth, and 1 otherwise. For a small $\varepsilon$,
#
# $$
# \begin{aligned}
# \rho(a \mid x) &= 1 - \Pr\big(|\theta - a| \le \varepsilon \mid x\big) \\
# &\approx 1 - 2\varepsilon\,p(a \mid x),
# \end{aligned}
# $$
#
# which is least where the density is highest. `bl.bayes_action` knows none of this theory and simply
# searches, so it makes a fair test of the first two results.

# %%
estimates = {"mean": posterior.mean(), "median": posterior.median(), "mode": sprouted / sown}
np.testing.assert_allclose(bl.bayes_action(chance, quadratic), estimates["mean"], atol=1e-5)
np.testing.assert_allclose(bl.bayes_action(chance, absolute), estimates["median"], atol=1e-5)

# %% [markdown]
# The search found the mean and the median. Now let us score all three estimates under all three
# losses, with $\varepsilon = 0.01$. Under our flat prior the mode is simply the observed share.

# %%
scores = {
    "quadratic": lambda a: bl.expected_loss(chance, quadratic, a),
    "absolute": lambda a: bl.expected_loss(chance, absolute, a),
    "all or nothing": lambda a: 1 - chance.probability(above=a - 0.01, below=a + 0.01),
}
table = pd.DataFrame({"estimate": estimates})
for name, score in scores.items():
    table[name] = table["estimate"].map(score)
table.round(5)

# %% [markdown]
# Read down each column of losses, not across, as they are in different units. The figure shows the
# same thing for every action nearby: a curve of expected loss, with the three estimates marked.

# %% alt="Three curves of posterior expected loss against the number printed. Quadratic loss is lowest at the posterior mean, absolute loss at the median, and all-or-nothing loss at about the mode."
actions = np.linspace(posterior.ppf(0.15), posterior.ppf(0.85), 41)
actions = np.union1d(actions, table["estimate"])  # add the three estimates, in order
_, axes = plt.subplots(1, 3, figsize=(8, 2.9))
for ax, (name, score) in zip(axes, scores.items(), strict=True):
    ax.plot(actions, [score(a) for a in actions], color=COLOURS["posterior"])
    for (label, row), marker in zip(table.iterrows(), "os^", strict=True):
        ax.plot(row["estimate"], row[name], marker, color=COLOURS["data"], label=label)
    ax.set(title=name, xlabel="number printed, $a$")
axes[0].set_ylabel("posterior expected loss")
axes[0].legend(frameon=True)
plt.show()

# %% [markdown]
# The mean sits at the bottom of the first curve and the median at the bottom of the second. The mode
# is within $\varepsilon$ of the bottom of the third. For a symmetric posterior with one peak
# all three coincide, so with plenty of data the choice usually matters little.

# %% [markdown]
# **Quick check C.** The number of days until her next delivery has a gamma posterior with shape 3
# and *rate* 0.5. She must name a time, and will pay £20 for each day by which she is out, early or
# late, with fractions of a day in proportion. Set `best_guess` to her Bayes action, in days.

# %%
# Your answer to quick check C
# BEGIN SOLUTION
# The loss is 20 times the absolute error, and the 20 does not move the minimum.
best_guess = stats.gamma(3, scale=1 / 0.5).median()
# END SOLUTION

# %%
check("C", best_guess)

# %% [markdown]
# ### When you have only draws
#
# An expected loss is an average over the posterior, so you can also estimate it by averaging the loss
# over random draws. Other draws would give a slightly different average. Its **standard error**, as
# in Lab 1, is the standard deviation of the estimate over such repeats. For an average, that is the
# standard deviation of the losses, divided by the square root of their number.

# %%
theta_draws = posterior.rvs(draws, random_state=np.random.default_rng(seed))
losses = absolute(theta_draws, printed)
error = losses.std() / np.sqrt(draws)
assert abs(losses.mean() - scores["absolute"](printed)) < 6 * error
print(f"simulated {losses.mean():.4f} ± {error:.4f}, integrated {scores['absolute'](printed):.4f}")

# %% [markdown]
# The simulation lands within a few standard errors of the integral. That standard error is
# trustworthy here because the loss is bounded. If a posterior allows rare but enormous losses, their
# variance may be infinite, and the average then settles very slowly.

# %% [markdown]
# **Quick check D.** To see the method in miniature, suppose that you have just five posterior
# draws: 0.55, 0.7, 0.8, 0.85 and 0.95. From them, estimate the expected **quadratic** loss of
# printing 0.7, and call it `five_draw_loss`.

# %%
# Your answer to quick check D
# BEGIN SOLUTION
five_draw_loss = quadratic(np.array([0.55, 0.7, 0.8, 0.85, 0.95]), 0.7).mean()
# END SOLUTION

# %%
check("D", five_draw_loss)

# %% [markdown]
# ### The minimax rule, revisited
#
# We can now keep our promise. The rule with constant risk, $d^*$, is the posterior mean under a
# $\mathrm{Beta}(\sqrt n/2, \sqrt n/2)$ prior, so it is the Bayes rule for that prior. Write $r$ for
# Bayes risk under that prior. For any other rule $d$,
#
# $$\max_\theta R(\theta, d) \ \ge\ r(d) \ \ge\ r(d^*) \ =\ \max_\theta R(\theta, d^*).$$
#
# The first step holds because a maximum is at least an average, the second because $d^*$ is the Bayes
# rule, and the third because its risk is constant. *A Bayes rule with constant risk is minimax.* The
# pessimist was acting on a prior all along.
#
# ## When one mistake costs more
#
# For the merchant, the two directions are not alike. Printing too low a rate loses a few sales.
# Printing too high a rate brings complaints and refunds. Let each unit of overstatement cost
# $k_{\text{over}}$, and each unit of understatement $k_{\text{under}}$:
#
# $$
# L(\theta, a) = \begin{cases} k_{\text{over}}\,(a - \theta) & \text{if } a \ge \theta, \\
#   k_{\text{under}}\,(\theta - a) & \text{if } a < \theta. \end{cases}
# $$
#
# The derivation for the median goes through with these weights on its two integrals:
#
# $$\rho'(a \mid x) = k_{\text{over}}\,F(a) - k_{\text{under}}\,\big(1 - F(a)\big).$$
#
# This is zero when $(k_{\text{over}} + k_{\text{under}})\,F(a) = k_{\text{under}}$, that is, when
#
# $$F(a) = \frac{k_{\text{under}}}{k_{\text{under}} + k_{\text{over}}}.$$
#
# The Bayes action is a **quantile**, and only the ratio of the costs matters. If overstating is
# four times as costly, she should print the 20% point of her posterior. We confirm that by a
# search, and see how much more she would expect to lose by printing the mean.


# %%
def lopsided(truth, action):
    return np.where(action >= truth, 4 * (action - truth), truth - action)


careful = posterior.ppf(1 / (1 + 4))
np.testing.assert_allclose(careful, bl.bayes_action(chance, lopsided), atol=1e-5)
for name, a in {"20% point": careful, "mean": posterior.mean()}.items():
    print(f"{name}: print {a:.3f}, expected loss {bl.expected_loss(chance, lopsided, a):.4f}")

# %% [markdown]
# She deliberately prints a rate that she thinks is probably too low. In the figure, the shaded area
# is the probability that she has overstated it.


# %% alt="Posterior density of the chance of sprouting, with a line at the Bayes action when overstating costs 4 times as much. The line is well left of the peak, and cuts off a shaded lower tail of 20%."
@bl.freeze  # keeps a copy of the variables that it uses, so that you can reuse their names
def show_asymmetry(ratio):
    """Draw the Bayes action when overstating costs `ratio` times as much as understating."""
    action = posterior.ppf(1 / (1 + ratio))
    low, high = posterior.interval(0.9995)
    thetas = np.union1d(np.linspace(low, high, 400), action)
    curve, over = posterior.pdf(thetas), thetas <= action
    _, ax = plt.subplots(layout="none")
    ax.plot(thetas, curve, color=COLOURS["posterior"], label="posterior")
    label = f"she has overstated: {1 / (1 + ratio):.0%}"
    ax.fill_between(thetas[over], curve[over], color=COLOURS["wrong"], alpha=0.3, label=label)
    ax.axvline(action, color=COLOURS["data"], label="Bayes action")
    ax.set_title(f"Overstating costs {ratio:g} times as much, so print {action:.3f}")
    ax.set(xlabel="chance of sprouting, θ", ylabel="density", ylim=0)
    ax.legend(loc="upper left", frameon=True, framealpha=1)
    plt.show()


show_asymmetry(4)

# %% [markdown]
# **Explore.** Change the ratio of the costs. Her beliefs stay exactly as they were, and only the
# action moves. Which ratio gives the median? Which makes her print the lower end of a 90% equal-tail
# interval? (The slider needs a running notebook.)

# %% alt="Posterior density of the chance of sprouting, with a line at the Bayes action and the area to its left shaded. The more that overstating costs, the further left the line stands. The curve itself never changes." tags=["explorer", "nbval-ignore-output"]
ratios = [0.02, 0.05, 0.1, 0.25, 0.5, 1, 2, 4, 9, 19, 49]
explorer = interact(show_asymmetry, ratio=SelectionSlider(options=ratios, value=4))

# %% [markdown]
# **Question 4.** Under a new contract, each unit of overstatement costs her £900 and each unit of
# understatement £200. Set `contract_rate` to the germination rate that she should print, as a number
# between 0 and 1.

# %%
# Your answer to question 4
# BEGIN SOLUTION
contract_rate = posterior.ppf(200 / (200 + 900))
# END SOLUTION

# %%
check("4", contract_rate)

# %% [markdown]
# The same reasoning serves when the loss depends on a *future observation*, as when you decide how
# much stock to order for tomorrow. Just average over the predictive distribution in place of the
# posterior.
#
# ## A choice among a few actions
#
# An action need not be a number. The merchant can sell the sack as bargain, standard or premium seed.
# Call the seed poor if $\theta < 0.6$, good if $\theta > 0.8$, and fair in between. Her loss, in
# pounds, is how much worse off she is than if she had known the truth.

# %%
costs = pd.DataFrame(
    [[0, 100, 300], [1500, 0, 150], [3000, 600, 0]],
    index=["bargain", "standard", "premium"],
    columns=["poor", "fair", "good"],
)
costs

# %% [markdown]
# Each row is an action and each column a state. The zeros are the right calls, and the dearest
# mistake is to sell poor seed as premium.
#
# The principle is unchanged. Find the posterior probability of each column, average each row with
# those weights, and take the row with the least expected loss. `np.diff` turns the CDF at the four
# boundaries into three probabilities, and `@` multiplies each row by them and adds.

# %%
beliefs = pd.Series(np.diff(posterior.cdf([0, 0.6, 0.8, 1])), index=costs.columns)
expected = costs @ beliefs
print(beliefs.round(3).to_string())
expected.round().to_frame("expected loss (£)")

# %% [markdown]
# The package does the same when you give it the list of actions. Our loss function looks up the
# action's row, and `np.digitize` finds the column in which each true $\theta$ falls.


# %%
def grading_loss(truth, action):
    row = costs.loc[action].to_numpy()
    column = np.digitize(truth, [0.6, 0.8])  # 0 for poor, 1 for fair, 2 for good
    return row[column]


choice = bl.bayes_action(chance, grading_loss, actions=costs.index)
assert choice == expected.idxmin()
print(f"The seed is most probably {beliefs.idxmax()}. The Bayes action is to sell it as {choice}.")

# %% [markdown]
# The best action need not be the one that suits the most probable state. A small chance of a large
# loss can outweigh a large chance of a small one, which is why people insure their houses. A
# hypothesis test is this same problem with two states and two actions, and the losses settle how
# much evidence is enough.

# %% [markdown]
# **Question 5.** Another sack is either sound or spoilt, and she must sell it or burn it. Selling a spoilt sack
# costs `cost_sell`, burning a sound one costs `cost_burn`, and the right action costs nothing. She
# should burn it when the posterior probability that it is spoilt exceeds some threshold. Derive that
# threshold, and complete the function.


# %%
# Your answer to question 5
def threshold(cost_sell, cost_burn):
    """The probability of "spoilt" above which burning is the Bayes action."""
    # BEGIN SOLUTION
    # Selling is expected to lose P * cost_sell, and burning (1 - P) * cost_burn. Set them equal.
    return cost_burn / (cost_sell + cost_burn)
    # END SOLUTION


# %%
check("5", threshold)

# %%
record(
    minimax_risk=worst.min(),
    share_worst_risk=worst["share"],
    bayes_risk=average["add one"],
    share_bayes_risk=average["share"],
    posterior_expected_loss=rho,
    careful_rate=careful,
    choice=choice,
)


# %% tags=["solution"]
check.assert_all_right()

# %% [markdown]
# ## Recap
#
# - A **loss** prices each action in each state, and a **rule** maps data to actions.
# - **Risk** averages the loss over data, and is a function of the truth. **Minimax** judges that
#   function by its maximum, and **Bayes risk** by its average over the prior.
# - **Posterior expected loss** averages over $\theta$, given the data you have. Minimise it, and you
#   are following the rule with the least Bayes risk.
# - Quadratic loss gives the mean, absolute loss the median, all-or-nothing loss the mode, and a
#   lopsided absolute loss a quantile.
#
# **Next:** put three estimates to the test on a very skewed posterior in
# [exercise 3](exercise_03_weibull_loss.ipynb), and weigh three models of a machine's lifetime in
# [exercise 7](exercise_07_air_conditioners.ipynb). Then [Lab 6](lab_06_mcmc.ipynb) shows how to draw
# from a posterior when neither algebra nor a mesh will do.

# %%
check.progress()
