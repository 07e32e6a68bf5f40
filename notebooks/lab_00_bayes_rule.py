# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Lab 0: Bayes' rule
#
# **A test for a disease catches nine cases in ten. Yours has come back positive. How worried should
# you be?**
#
# Most people answer "about 90%", and they can be out by a factor of ten. You will get it right by
# counting, and then find that the same few steps tell you which die was rolled and how good a
# basketball player is. Those steps are the whole of Bayesian inference.
#
# By the end you will be able to:
#
# - find a conditional probability by counting, and tell it from its reverse;
# - fill in a *Bayes table* for any list of hypotheses;
# - update with odds, and update again when more data come;
# - learn an unknown proportion from data.
#
# **Before you start:** you need fractions and a little Python. If you have not tried a `check`
# yet, [Start here](00_start_here.ipynb) shows how. **Time:** about 90 minutes. Run each cell as you
# reach it, with Shift+Enter. The first three hold the settings, load the libraries and fetch some
# data for later. You can leave them as they are.

# %% tags=["parameters"]
seed = 1  # fixes every random draw
n = None  # None uses our player's ten throws; a number simulates that many

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from ipywidgets import SelectionSlider, interact

import bayeslab as bl
from bayeslab.course import Checker, dataset, record
from bayeslab.plots import COLOURS

bl.plots.use_theme()

# %% tags=["data"]
throws = dataset("lab_00_bayes_rule", seed=seed, n=n)

# %%
check = Checker("lab_00_bayes_rule", throws)

# %% [markdown]
# ## Probability by counting
#
# An invented school has 200 pupils in its final year. Some are on the basketball team, and some are
# tall.
#
# | | Tall | Not tall | All |
# |---|--:|--:|--:|
# | **On the team** | 8 | 2 | 10 |
# | **Not on the team** | 24 | 166 | 190 |
# | **All** | 32 | 168 | 200 |
#
# Pick a pupil at random. Ten of the 200 are on the team, so the probability that yours is one of
# them is $10/200 = 0.05$. We write $\Pr(\text{team}) = 0.05$.
#
# Now you see that your pupil is tall. That rules out everyone in the second column, and leaves 32
# pupils, of whom 8 are on the team. The probability has risen to $8/32 = 0.25$. This is a
# **conditional probability**. We write it with a bar, which is read as "given":
#
# $$
# \begin{aligned}
# \Pr(\text{team} \mid \text{tall}) &= \frac{\text{tall and on the team}}{\text{tall}} \\
# &= \frac{8}{32} = 0.25 .
# \end{aligned}
# $$
#
# Whatever stands after the bar is what you know, and it decides whom you count among. So the order
# matters. Among the 10 on the team, 8 are tall, and $\Pr(\text{tall} \mid \text{team}) = 0.8$. Most
# players are tall, and yet most tall pupils are not players.
#
# **Question 1.** Suppose instead that your pupil is *not* tall. What is the probability that they
# are on the team? Call it `team_if_short`.

# %%
# Your answer to question 1
# BEGIN SOLUTION
team_if_short = 2 / 168
print(f"{team_if_short:.4f}")
# END SOLUTION

# %%
check("1", team_if_short)

# %% [markdown]
# ## A screening test
#
# Now for the test, which is invented too. We know three things.
#
# - 1% of the people who are screened have the disease. This is its **base rate**.
# - If you have it, the test is positive with probability 0.9. This is the test's *sensitivity*.
# - If you do not, the test is still positive with probability 0.09. This is its *false positive rate*.
#
# We are told $\Pr(\text{positive} \mid \text{ill})$, and we want the reverse,
# $\Pr(\text{ill} \mid \text{positive})$. We have no table this time, so let us make one. Imagine
# 10,000 people, and work out how many of each kind would test positive.

# %%
ill = 10_000 * 0.01
healthy = 10_000 - ill

ill_and_positive = ill * 0.9
healthy_and_positive = healthy * 0.09
print(f"Of {ill:.0f} ill people, {ill_and_positive:.0f} test positive.")
print(f"Of {healthy:.0f} healthy people, {healthy_and_positive:.0f} test positive.")

# %% [markdown]
# You tested positive, so you are in one of those two groups. As before, count only among the people
# who are like you.

# %%
ill_if_positive = ill_and_positive / (ill_and_positive + healthy_and_positive)
print(f"Pr(ill | positive) = {ill_if_positive:.3f}")

# %% [markdown]
# The answer is about 9%, not 90%. A picture shows why. Here is a crowd a tenth of that size, with a
# dot for each person. (You never need to follow the code that draws a figure.)

# %% alt="A grid of 1,000 symbols, one for each person tested: 9 are ill and positive, 1 ill and negative, 89 healthy and positive, and 901 healthy and negative. The false alarms far outnumber the true ones."
across, down = np.divmod(np.arange(1000), 20)
ax = plt.figure(figsize=(7, 3.2)).add_subplot()
for label, people, style in [
    ("ill, positive (9)", slice(0, 9), {"color": COLOURS["posterior"], "marker": "s"}),
    ("ill, negative (1)", slice(9, 10), {"color": COLOURS["posterior"], "marker": "x"}),
    ("healthy, positive (89)", slice(10, 99), {"color": COLOURS["wrong"]}),
    ("healthy, negative (901)", slice(99, 1000), {"color": "0.85"}),
]:
    ax.scatter(across[people], -down[people], s=22, label=label, **style)
ax.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2)
ax.set_axis_off()
plt.show()

# %% [markdown]
# The nine squares are the true alarms, and the 89 coloured dots beside them are the false ones. The
# test seldom errs on a healthy person, but there are so many healthy people that those errors
# outnumber the real cases ten to one.
#
# **Question 2.** The same test is used in a clinic for people who have symptoms, where 20% have the
# disease. A patient there tests positive. Find the probability that they are ill, as `in_clinic`.

# %%
# Your answer to question 2
# BEGIN SOLUTION
true_alarms = 2000 * 0.9
false_alarms = 8000 * 0.09
in_clinic = true_alarms / (true_alarms + false_alarms)
print(f"{in_clinic:.3f}")
# END SOLUTION

# %%
check("2", in_clinic)

# %% [markdown]
# The same result from the same test means something quite different there. Data do not tell
# you what to believe. They tell you how to *change* what you believed already.
#
# ## The rule
#
# The 10,000 people were only scaffolding, since that number cancels when we divide. Without it, our
# calculation was
#
# $$
# \Pr(\text{ill} \mid \text{positive}) = \frac{0.01 \times 0.9}{0.01 \times 0.9 + 0.99 \times 0.09} .
# $$
#
# The same steps work for any **hypothesis** $H$, such as "I am ill", and any **data** $D$, such as
# "the test was positive". Written in letters, they are **Bayes' rule**, also called Bayes' theorem:
#
# $$
# \Pr(H \mid D) = \frac{\Pr(H) \times \Pr(D \mid H)}{\Pr(D)} .
# $$
#
# Each piece has a name, which we will use all through the course.
#
# | Name | Symbol | It answers | For the test |
# |---|---|---|--:|
# | **prior** | $\Pr(H)$ | How probable was the hypothesis beforehand? | 0.01 |
# | **likelihood** | $\Pr(D \mid H)$ | If it were true, how probable would these data be? | 0.9 |
# | **evidence** | $\Pr(D)$ | How probable were these data, all hypotheses considered? | 0.0981 |
# | **posterior** | $\Pr(H \mid D)$ | How probable is the hypothesis now? | 0.0917 |
#
# The evidence is the bottom line of our fraction: prior times likelihood, added up over every
# hypothesis. To answer "90%" is to give the likelihood when you were asked for the posterior.
#
# **Question 3.** Good news is data too. Complete this function, so that it gives the probability of
# being ill after a **negative** result, for any disease and any test. Replace the dots with your
# working, and end with `return`. The check will try it on numbers of its own.


# %%
# Your answer to question 3
def ill_if_negative(base_rate, sensitivity, false_positive_rate):
    """Pr(ill | negative)."""
    # BEGIN SOLUTION
    missed = base_rate * (1 - sensitivity)
    rightly_cleared = (1 - base_rate) * (1 - false_positive_rate)
    return missed / (missed + rightly_cleared)
    # END SOLUTION


# %%
check("3", ill_if_negative)

# %% [markdown]
# ## More than two hypotheses: the Bayes table
#
# A friend has five dice, with 4, 6, 8, 12 and 20 sides. She picks one at random, rolls it where you
# cannot see, and tells you that it shows a 6. Which die was it?
#
# There are five hypotheses, and each has the prior probability $1/5$. For the likelihoods, take each
# die in turn and ask how probable a 6 would be. The four-sided die cannot roll one. The six-sided
# die does so one time in 6, the next one time in 8, and so on.

# %%
sides = np.array([4, 6, 8, 12, 20])
prior = np.array([1 / 5, 1 / 5, 1 / 5, 1 / 5, 1 / 5])
likelihood = np.array([0, 1 / 6, 1 / 8, 1 / 12, 1 / 20])

# %% [markdown]
# Bayes' rule is now two steps: **multiply, then divide by the total**. NumPy multiplies two arrays
# entry by entry, so one line serves for all five dice. Set side by side, the results make a
# **Bayes table**, with a row for each hypothesis.

# %%
product = prior * likelihood
evidence = product.sum()
posterior = product / evidence

columns = {"prior": prior, "likelihood": likelihood, "product": product, "posterior": posterior}
pd.DataFrame(columns, index=sides).rename_axis("sides").round(3)

# %% [markdown]
# Read across each row. The four-sided die is out, because it could not have given these data. Of
# the rest, the six-sided die leads, because it was the least surprised by them.
#
# Now read down. The priors add up to 1, and so do the posteriors: dividing by the total saw to that,
# a step which is called **normalising**. The likelihoods do not add up to 1, and need not, as each
# belongs to a different die.
#
# We will take those two steps so often that they deserve a function.


# %%
def update(prior, likelihood):
    """The posterior probability of each hypothesis."""
    product = prior * likelihood
    return product / product.sum()


# %% [markdown]
# **Question 4.** Your friend starts afresh with a bag of ten dice: four with 4 sides, two with 6, two
# with 8, one with 12 and one with 20. She draws one at random, and rolls a 3. Find the posterior
# probabilities of the five kinds of die, in the order of `sides`, as the array `from_bag`.

# %%
# Your answer to question 4
# BEGIN SOLUTION
bag_prior = np.array([4, 2, 2, 1, 1]) / 10
from_bag = update(bag_prior, 1 / sides)
print(from_bag.round(3))
# END SOLUTION

# %%
check("4", from_bag)

# %% [markdown]
# ## Odds
#
# With only two hypotheses there is a quicker way, which you can often do in your head. The **odds**
# on something are the probability that it is true, divided by the probability that it is not. A
# probability of 0.2 is odds of $0.2/0.8 = 1/4$, or "1 to 4". To go back,
#
# $$
# \text{probability} = \frac{\text{odds}}{1 + \text{odds}} .
# $$
#
# Write Bayes' rule once for "ill" and once for "healthy", and divide the first by the second. The
# evidence is the same in both, so it cancels:
#
# $$
# \begin{aligned}
# \frac{\Pr(\text{ill} \mid D)}{\Pr(\text{healthy} \mid D)} &=
#   \frac{\Pr(\text{ill})}{\Pr(\text{healthy})} \\
# &\quad {} \times \frac{\Pr(D \mid \text{ill})}{\Pr(D \mid \text{healthy})} .
# \end{aligned}
# $$
#
# In words, **posterior odds = prior odds × likelihood ratio**. The **likelihood ratio** is all that
# the data have to say. For a positive test it is $0.9/0.09 = 10$, so odds of 1 to 99 become 10 to 99.

# %%
prior_odds = 0.01 / 0.99
likelihood_ratio = 0.9 / 0.09
posterior_odds = prior_odds * likelihood_ratio

assert np.isclose(posterior_odds / (1 + posterior_odds), ill_if_positive)

# %% [markdown]
# That last line is an **assertion**. It claims that the odds give the same answer as the counting
# did, and it would stop the notebook if they did not. You will meet many of these. Silence means
# that the claim held.
#
# **Question 5.** A better test has the same sensitivity, 0.9, but a false positive rate of only
# 0.005. Someone in the screening, where the base rate is 1%, tests positive on it. Find the posterior
# **odds** that they are ill, as one number, `better_odds`.

# %%
# Your answer to question 5
# BEGIN SOLUTION
better_odds = (1 / 99) * (0.9 / 0.005)
print(f"{better_odds:.2f} to 1")
# END SOLUTION

# %%
check("5", better_odds)

# %% [markdown]
# ## Updating twice
#
# Go back to the friend who picked one of five dice and rolled a 6. She rolls the same die again, and
# gets a 7. There is no need to start over: **the last posterior is the next prior**.

# %%
likelihood_of_7 = np.array([0, 0, 1 / 8, 1 / 12, 1 / 20])
after_both = update(posterior, likelihood_of_7)
print(after_both.round(3))

# %% [markdown]
# The six-sided die was the favourite, and one roll has ruled it out. Would you have reached the same
# beliefs if she had told you the 7 first, or both rolls at once? You would, because each way you
# multiply the same three numbers in every row.

# %%
seven_first = update(update(prior, likelihood_of_7), likelihood)
both_at_once = update(prior, likelihood * likelihood_of_7)

assert np.allclose(seven_first, after_both)
assert np.allclose(both_at_once, after_both)

# %% [markdown]
# We could multiply the two likelihoods because the rolls are **independent**, given the die: once
# you know which die it is, one roll says nothing about the next. That is an assumption, and worth a
# thought each time. If a test is fooled by some quirk in your blood, it will be fooled again.
#
# **Question 6.** After your positive result in the screening, you take the original test once more,
# and it is positive again. Assume that the two results are independent, given your health. Find the
# probability that you are ill, as `after_two_tests`.

# %%
# Your answer to question 6
# BEGIN SOLUTION
odds_after_two = posterior_odds * likelihood_ratio
after_two_tests = odds_after_two / (1 + odds_after_two)
print(f"{after_two_tests:.3f}")
# END SOLUTION

# %%
check("6", after_two_tests)

# %% [markdown]
# ## An unknown proportion
#
# A basketball player takes some free throws. In this invented record, 1 is a score and 0 is a miss.
# How good is she?

# %%
print(throws[:30])
print(f"She scored {throws.sum()} of {len(throws)}.")

# %% [markdown]
# Call her chance of scoring $p$. An unknown number like this is a **parameter**. It may not look
# like a list of hypotheses, but we can make it one. Pretend for now that $p$ has one of five values,
# 0, 0.25, 0.5, 0.75 or 1, all equally probable. Such a row of trial values is a **grid**, and each
# value is a **node**.
#
# Each throw is then like a roll of the die. If she scores, the likelihood of each hypothesis is its
# own $p$. If she misses, it is $1 - p$. So we go through the throws, and update after each one.


# %%
def learn(nodes, throws):
    """The posterior probability of each node, if all were equally probable at first."""
    belief = np.ones(len(nodes)) / len(nodes)
    for throw in throws:
        likelihood = nodes if throw == 1 else 1 - nodes
        belief = update(belief, likelihood)
    return belief


# %%
five_nodes = np.linspace(0, 1, 5)  # five evenly spaced values from 0 to 1
on_five = learn(five_nodes, throws)
pd.DataFrame({"posterior": on_five}, index=five_nodes).rename_axis("p").round(3)

# %% [markdown]
# One score is enough to rule out $p = 0$, and one miss to rule out $p = 1$. To ask anything of this
# table, add up rows. The probability that she scores at least half the time, for instance, is the
# total of the last three. In NumPy, a condition inside the square brackets picks those rows out.

# %%
at_least_half = on_five[five_nodes >= 0.5].sum()
print(f"Pr(p ≥ 0.5) = {at_least_half:.3f}")

# %% [markdown]
# **Question 7.** Try a finer grid, with the 11 nodes 0, 0.1, 0.2, …, 1. Find the posterior
# probability that $p$ is above 0.75, and call it `sharp_shooter`.

# %%
# Your answer to question 7
# BEGIN SOLUTION
eleven_nodes = np.linspace(0, 1, 11)
on_eleven = learn(eleven_nodes, throws)
sharp_shooter = on_eleven[eleven_nodes > 0.75].sum()
print(f"{sharp_shooter:.3f}")
# END SOLUTION

# %%
check("7", sharp_shooter)

# %% [markdown]
# ## From a few nodes to many
#
# Nobody believes that her chance must be a multiple of 0.25, or of 0.1. But more nodes cost us
# nothing. Here is the posterior on grids of 5, 11 and 101.

# %% alt="Three bar charts of posterior probability against her chance of scoring, with 5, 11 and 101 nodes. As nodes are added, the bars get shorter and settle into one smooth hill."
fig, panels = plt.subplots(1, 3, figsize=(8, 2.8))
for ax, count in zip(panels, [5, 11, 101], strict=True):
    grid = np.linspace(0, 1, count)
    ax.bar(grid, learn(grid, throws), width=0.7 / count, color=COLOURS["posterior"], linewidth=0)
    ax.set(title=f"{count} nodes", xlabel="p, her chance of scoring")
panels[0].set_ylabel("posterior probability")
plt.show()

# %% [markdown]
# The bars settle into a smooth hill, whose top is at the share that she scored. Look at the vertical
# scales too. The more nodes there are, the less probability each one gets, since the total is always 1.
#
# If you must give a single estimate, a good one is the **posterior mean**: multiply each node by its
# probability, and add. It is the point at which the bars would balance.

# %%
nodes = np.linspace(0, 1, 101)
weights = learn(nodes, throws)
posterior_mean = np.sum(nodes * weights)
print(f"The posterior mean is {posterior_mean:.3f}. She scored a share of {throws.mean():.3f}.")

# %% [markdown]
# After a few throws the mean lies nearer to one half than her share does. We began by thinking low
# values as plausible as high ones, and a few throws cannot wholly undo that.
#
# The same sum is also a forecast. If we knew $p$, the chance of her scoring next time would be $p$.
# We do not, so we let every node make its own forecast, and we average them with the posterior
# probabilities as weights.
#
# **Question 8.** She is about to take two more throws. What is the probability that she scores with
# **both**? Use `nodes` and `weights`, and call it `scores_both`.

# %%
# Your answer to question 8
# BEGIN SOLUTION
scores_both = np.sum(nodes**2 * weights)
print(f"{scores_both:.3f}; the posterior mean squared is {posterior_mean**2:.3f}")
# END SOLUTION

# %%
check("8", scores_both)

# %% [markdown]
# ## Watch it learn
#
# What would more throws do? The next figure follows another player, who scores exactly seven times
# in every ten. It shows the prior as a flat line, and the posterior as bars.


# %% alt="Bar chart of posterior probability against the chance of scoring, after 20 throws. The bars form a hill that rises above the flat line of the prior, and peaks at the share scored."
@bl.freeze  # lets the slider go on working, whatever you do to the notebook's variables
def show_learning(throws_seen):
    record_so_far = np.resize([1, 1, 0, 1, 1, 0, 1, 1, 0, 1], throws_seen)
    belief = learn(nodes, record_so_far)
    ax = plt.figure(figsize=(7, 3), layout="none").add_subplot()
    ax.bar(nodes, belief, width=0.007, color=COLOURS["posterior"], linewidth=0, label="posterior")
    ax.axhline(1 / len(nodes), color=COLOURS["prior"], label="prior")
    ax.set(xlabel="p, the chance of scoring", ylabel="probability", ylim=(0, 0.13))
    ax.set_title(f"{record_so_far.sum()} scored out of {throws_seen}")
    ax.legend(loc="upper left")
    plt.show()


show_learning(20)

# %% [markdown]
# Move the slider, beginning at 0. What does the very first score do, and the first miss? How many
# throws does it take to halve the width of the hill that you have at 50? (The slider needs a running
# notebook.)

# %% alt="Bar chart of posterior probability against the chance of scoring, with a flat line for the prior. With no throws the bars are level with the prior; as more are seen they gather into an ever taller, narrower hill." tags=["explorer", "nbval-ignore-output"]
seen = SelectionSlider(options=[0, 1, 2, 3, 5, 10, 20, 50, 100, 200], value=20)
explorer = interact(show_learning, throws_seen=seen)

# %% [markdown]
# The first score tilts the flat prior into a ramp, and the first miss pulls its right-hand end down
# to zero. After that the hill narrows, but slowly: it takes four times the throws to halve its width.
#
# ## The same thing with bayeslab
#
# Now that you have built it, you may let the package do it. It needs the same two ingredients as you
# did. The prior is `Categorical`, which is a list of values with a probability for each. The
# likelihood is a function that says how one throw behaves if $p$ is known: it is `Bernoulli`, which
# is 1 with probability $p$ and otherwise 0. Together they make a **model**.


# %%
def one_throw(p):
    return bl.Bernoulli(p=p)


equally_probable = bl.Categorical(values=nodes, p=np.ones(101) / 101)
model = bl.Model(prior={"p": equally_probable}, likelihood=one_throw)
post = bl.grid(model, throws)

assert np.isclose(post["p"].mean(), posterior_mean)

# %% [markdown]
# `bl.grid` multiplied and normalised, and `post["p"]` is the posterior of $p$. Its mean is ours.
#
# But why stop at 101 values? The prior `Uniform` allows *every* value from 0 to 1. Given that, the
# package chooses nodes of its own, as many as it needs.

# %%
any_value = bl.Model(prior={"p": bl.Uniform(low=0, high=1)}, likelihood=one_throw)
smooth = bl.grid(any_value, throws)
print(f"Posterior mean on 101 nodes: {posterior_mean:.4f}")
print(f"Allowing every value:        {smooth['p'].mean():.4f}")

# %% [markdown]
# Our 101 nodes were already close. That is the idea on which the next lab is built: a parameter that
# can take any value is handled as a long list of hypotheses.
#
# **Question 9.** The package will answer questions directly. For example,
# `smooth["p"].probability(above=0.9)` is the posterior probability that $p$ is above 0.9, and
# `below=` works in the same way. Find the posterior probability that $p$ lies between 0.6 and 0.8,
# as `in_between`.

# %%
# Your answer to question 9
# BEGIN SOLUTION
in_between = smooth["p"].probability(above=0.6) - smooth["p"].probability(above=0.8)
print(f"{in_between:.3f}")
# END SOLUTION

# %%
check("9", in_between)

# %% tags=["solution"]
check.assert_all_right()

# %% [markdown]
# Every lab ends by passing its headline results to `record`, which shows them and keeps them with
# the notebook.

# %%
record(ill_if_positive=ill_if_positive, six_sided=posterior[1], posterior_mean=posterior_mean)

# %% [markdown]
# ## Recap
#
# - $\Pr(H \mid D)$ is not $\Pr(D \mid H)$. To get from the second to the first you need the prior.
# - To update, multiply each hypothesis's prior by its likelihood, and divide by the total.
# - With two hypotheses, posterior odds are prior odds times the likelihood ratio.
# - The last posterior is the next prior, and the order of the data makes no difference.
# - An unknown number is a long list of hypotheses. Probabilities, means and forecasts are all sums
#   over that list.
#
# **Next:** practise in [exercise 0](exercise_00_bayes_tables.ipynb). Then
# [Lab 1](lab_01_grid_approximation.ipynb) lays a grid over two unknowns at once.

# %%
check.progress()
