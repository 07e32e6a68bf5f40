# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Exercise 0: Bayes tables
#
# **An email has the word "free" in it. Is it spam? A fibre matches the suspect's coat. Was he there?**
#
# Four short problems, all invented, give you practice in turning a story into hypotheses, a prior
# and a likelihood. Two slips lie in wait all through, and they catch doctors and lawyers as well as
# students:
#
# - **The condition reversed:** giving $\Pr(D \mid H)$ when you were asked for $\Pr(H \mid D)$.
# - **The base rate ignored:** comparing the likelihoods, and forgetting the prior.
#
# **Before this:** the lab on [Bayes' rule](lab_00_bayes_rule.ipynb). **Time:** about 75 minutes.

# %% tags=["parameters"]
seed = 1  # for simulated data
n = None  # None uses our 200 emails; a number simulates that many

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import bayeslab as bl
from bayeslab.course import Checker, dataset, record
from bayeslab.plots import COLOURS

bl.plots.use_theme()

# %% tags=["data"]
emails = dataset("exercise_00_bayes_tables", seed=seed, n=n)

# %% [markdown]
# Work each part, then run the `check` below it. If you are stuck, `check.hint("1a")` gives a hint.

# %%
check = Checker("exercise_00_bayes_tables", emails)

# %% [markdown]
# ## 1. A spam filter
#
# You have sorted the emails in your inbox, and noted which of them use the word "free". The next cell
# counts the four kinds. `&` means "and", `~` means "not", and adding up `True`s counts them.

# %%
spam, free = emails["spam"] == 1, emails["free"] == 1
spam_with, spam_without = np.sum(spam & free), np.sum(spam & ~free)
genuine_with, genuine_without = np.sum(~spam & free), np.sum(~spam & ~free)

counts = [[spam_with, spam_without], [genuine_with, genuine_without]]
pd.DataFrame(counts, index=["spam", "genuine"], columns=['with "free"', "without"])

# %% [markdown]
# **1a.** Pick one of these emails at random. Find the probability that it uses the word if it is
# spam, as `free_if_spam`, and if it is genuine, as `free_if_genuine`.

# %%
# BEGIN SOLUTION
free_if_spam = spam_with / (spam_with + spam_without)
free_if_genuine = genuine_with / (genuine_with + genuine_without)
print(f"{free_if_spam:.3f} for spam, {free_if_genuine:.3f} for genuine email")
# END SOLUTION

# %%
check("1a", (free_if_spam, free_if_genuine))

# %% [markdown]
# **1b.** The email that you picked uses the word. Find the probability that it is spam, as
# `spam_if_free`.

# %%
# BEGIN SOLUTION
spam_if_free = spam_with / (spam_with + genuine_with)
print(f"{spam_if_free:.3f}")
# END SOLUTION

# %%
check("1b", spam_if_free)

# %% [markdown] tags=["solution"]
# This has the same count on top as `free_if_spam`. The two differ in whom they count among: a row of
# the table in 1a, and a column here.

# %% [markdown]
# **1c.** You lend your filter to a colleague. Spammers and friends write to her just as they do to
# you, so the two probabilities of 1a still hold. But only 2% of her email is spam. One of her emails
# uses the word. Find the probability that it is spam, as `hers_is_spam`.

# %%
# BEGIN SOLUTION
caught = 0.02 * free_if_spam
false_alarms = 0.98 * free_if_genuine
hers_is_spam = caught / (caught + false_alarms)
print(f"{hers_is_spam:.3f}")
# END SOLUTION

# %%
check("1c", hers_is_spam)

# %% [markdown]
# Once 1a is right, the figure shows what the word means in any inbox. Each point of the curve is a
# calculation like that of 1c, with another base rate.


# %% alt="Line chart of the probability that an email is spam against the share of the inbox that is spam. Before looking it is the diagonal; after seeing the word free it arches above the diagonal, meeting it at both ends."
def draw_base_rates(if_spam, if_genuine):
    before = np.linspace(0, 1, 201)
    after = before * if_spam / (before * if_spam + (1 - before) * if_genuine)
    ax = plt.figure(figsize=(6, 3.4)).add_subplot()
    ax.plot(before, after, color=COLOURS["posterior"], label='after seeing "free"')
    ax.plot(before, before, "--", color=COLOURS["prior"], label="before looking")
    ax.set(xlabel="share of the inbox that is spam", ylabel="probability that the email is spam")
    ax.legend(loc="lower right")
    plt.show()


if check.passed("1a"):
    draw_base_rates(*check.answer("1a"))

# %% [markdown]
# Your filter bins every email that uses the word. Which of your answers to 1a and 1b could your
# colleague rely on, and what should she expect to find in her bin?
#
# <!-- BEGIN SOLUTION -->
# The likelihoods of 1a carry over, because they describe how spam and genuine email are written. The
# posterior of 1b does not, because it has your inbox's base rate built into it. She is at the far
# left of the curve. Unless genuine emails almost never use the word, most of what is in her bin will
# be email that she wanted.
# <!-- END SOLUTION -->

# %% [markdown]
# ## 2. Three machines
#
# A factory makes bolts on three machines.
#
# | Machine | Share of the bolts | Share of its bolts that are faulty |
# |---|--:|--:|
# | A | 60% | 1% |
# | B | 30% | 3% |
# | C | 10% | 8% |
#
# **2a.** You pick a bolt at random from the day's output. Find the probability that it is faulty, as
# `faulty`.

# %%
# BEGIN SOLUTION
shares = np.array([0.6, 0.3, 0.1])
fault_rates = np.array([0.01, 0.03, 0.08])
faulty = np.sum(shares * fault_rates)
print(f"{faulty:.3f}")
# END SOLUTION

# %%
check("2a", faulty)

# %% [markdown]
# **2b.** It is faulty. Guess which machine most probably made it. Then find the posterior
# probabilities of A, B and C, as the array `made_by`.

# %%
# BEGIN SOLUTION
made_by = shares * fault_rates / faulty
print(made_by.round(3))
# END SOLUTION

# %%
check("2b", made_by)

# %% [markdown] tags=["solution"]
# C is the worst machine and A is the busiest, but the most probable is B. Neither the likelihood nor
# the prior decides alone. Notice too that the answer to 2a was the evidence: the total by which we
# divide.

# %% [markdown]
# **2c.** Each crate holds bolts from just one machine, but the labels have fallen off. You test bolts
# from one crate, and find `bad` faulty ones and `good` sound ones. Given the machine, the bolts are
# independent. Write a function that returns the posterior probabilities of the machines. `prior` and
# `fault_rates` are arrays with an entry for each machine, and there may be more than three.


# %%
def which_machine(prior, fault_rates, bad, good):
    """The posterior probability of each machine."""
    # BEGIN SOLUTION
    likelihood = fault_rates**bad * (1 - fault_rates) ** good
    product = prior * likelihood
    return product / product.sum()
    # END SOLUTION


# %%
check("2c", which_machine)

# %% [markdown] tags=["solution"]
# Sound bolts are data too. Each of them counts a little against C, as you can see by adding more and
# more of them to our one faulty bolt.

# %% tags=["solution"]
for good in [0, 20, 100]:
    print(f"1 faulty, {good:3} sound:", np.round(which_machine(shares, fault_rates, 1, good), 3))

# %% [markdown]
# ## 3. A day in court
#
# A burglar left a fibre from his coat. It is certain to match the burglar's own coat, and it matches
# the coat of one innocent person in 1,000. The burglar is one of the 5,001 adults in the town, and at
# first none is more suspect than another. The police stop one at random, and his coat matches.
#
# The prosecutor says: "The chance of a match is one in a thousand if he is innocent. So the chance
# that he is innocent is one in a thousand."
#
# **3a.** Find the prior odds that he is guilty, as `prior_odds`, and the likelihood ratio of the
# match in favour of guilt, as `ratio`. Each is a single number.

# %%
# BEGIN SOLUTION
prior_odds = 1 / 5000  # one burglar to 5,000 others
ratio = 1 / 0.001
# END SOLUTION

# %%
check("3a", (prior_odds, ratio))

# %% [markdown]
# **3b.** Find the probability that he is **innocent**, given the match, as `innocent`.

# %%
# BEGIN SOLUTION
odds_on_guilt = prior_odds * ratio
innocent = 1 / (1 + odds_on_guilt)
print(f"{innocent:.3f}")
# END SOLUTION

# %%
check("3b", innocent)

# %% [markdown]
# Explain to the jury, with no formula, what is wrong with the prosecutor's argument.
#
# <!-- BEGIN SOLUTION -->
# Suppose that the police had tried every coat in town. They would expect about five innocent people
# to match, and the burglar as well. That makes six matching coats, and so far we have no reason to
# think that this one is the burglar's rather than one of the other five.
#
# The prosecutor has reversed the condition, a slip so common in court that it is called the
# *prosecutor's fallacy*. The match is still strong evidence: it has taken the man from 1 in 5,001 to
# 1 in 6.
# <!-- END SOLUTION -->

# %% [markdown]
# **3c.** A footprint is then found to fit his shoe. It would certainly fit the burglar's, and it fits
# 2% of other people's, whatever coat they wear. Find the probability that he is **guilty**, given both
# clues, as `guilty`.

# %%
# BEGIN SOLUTION
odds_after_both = odds_on_guilt * (1 / 0.02)
guilty = odds_after_both / (1 + odds_after_both)
print(f"{guilty:.3f}")
# END SOLUTION

# %%
check("3c", guilty)

# %% [markdown]
# ## 4. Three doors
#
# In a game show, a prize is behind one of three doors, each equally probable. You point to door 1.
# The host knows where the prize is. He always opens one of the other two doors, and never the one
# with the prize. When he has a choice, he takes door 3 three times in four, because it is nearer.
#
# He opens door 3.
#
# **4a.** The hypotheses are that the prize is behind door 1, 2 or 3. The data are *that he opened door
# 3*. Give the three likelihoods, as the array `opens_three`.

# %%
# BEGIN SOLUTION
opens_three = np.array([3 / 4, 1, 0])
# END SOLUTION

# %%
check("4a", opens_three)

# %% [markdown] tags=["solution"]
# If the prize is behind door 1 he has a choice, and takes door 3 with probability $3/4$. If it is
# behind door 2, he must open door 3. If it is behind door 3, he cannot.

# %% [markdown]
# **4b.** You may now switch to door 2. Find the probability that switching wins, as `switch_wins`.

# %%
# BEGIN SOLUTION
door_products = np.array([1 / 3, 1 / 3, 1 / 3]) * opens_three
switch_wins = door_products[1] / door_products.sum()
print(f"{switch_wins:.3f}")
# END SOLUTION

# %%
check("4b", switch_wins)

# %% [markdown] tags=["solution"]
# Two doors are left, but they are not equally probable. Nor is the answer the famous $2/3$, which is
# for a host who tosses a coin when he has a choice. A likelihood depends on *how the data came to
# you*, and here that is through the habits of the host.

# %% tags=["solution"]
check.assert_all_right()
record(spam_if_free=spam_if_free, hers_is_spam=hers_is_spam, innocent=innocent, guilty=guilty)

# %% [markdown]
# ## Recap
#
# - Name the hypotheses and the data first. Then ask of each hypothesis how probable it makes those data.
# - Likelihoods can travel from one setting to another. A posterior cannot, as it holds a base rate.
# - Strong evidence for something very improbable may leave it improbable.
# - With independent clues, multiply the likelihoods, and use the prior once.
#
# Next, [Lab 1](lab_01_grid_approximation.ipynb) takes the Bayes table to two unknowns at once.

# %%
check.progress()
