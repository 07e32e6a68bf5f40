# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Start here
#
# **You have some data, and a question that they cannot quite settle. What should you believe, and
# what should you do?**
#
# Bayesian inference answers with one rule, which turns what you thought before into what you should
# think now. This course teaches you to use that rule, to question its answers and to act on them.
# The **labs** teach, and ask as they go. In the **exercises** you do the work. Every numerical answer
# is checked at once, and if it is wrong you will usually be told why.
#
# You need no Bayesian statistics at all, and lab 0 needs only fractions and a little Python. After
# that you will want a first course in probability, logarithms, derivatives and simple integrals, and
# NumPy arrays. Lab 9 multiplies matrices.
#
# ## Try a check
#
# This takes five minutes. Click on a cell of code and press **Shift+Enter** to run it, from the top
# down. You need not follow the code yet.

# %% tags=["parameters"]
seed = 1  # fixes every random draw
n = None  # None uses the ten throws below; a number simulates that many

# %%
import matplotlib.pyplot as plt

import bayeslab as bl
from bayeslab.course import Checker, dataset, record

bl.plots.use_theme()

# %% tags=["data"]
throws = dataset("00_start_here", seed=seed, n=n)

# %%
check = Checker("00_start_here", throws)
print(throws[:30])

# %% [markdown]
# Those are a basketball player's free throws, with 1 for a score and 0 for a miss.
#
# **Question 1.** What share of her throws did she score? Put a number from 0 to 1 in place of the
# dots, and run that cell and the `check` below it. (If you see no dots, this is the solved copy.)
#
# Get it wrong first, on purpose: try `share = throws.sum()`, and read what the check says.

# %%
# Your answer to question 1
# BEGIN SOLUTION
share = throws.mean()
# END SOLUTION

# %%
check("1", share)

# %% [markdown]
# A few throws cannot settle how good she really is. The curve below shows how plausible they make
# each value of $p$, her chance of scoring. By the end of the first lab you will have built it yourself.

# %% alt="Posterior density of her chance of scoring, from 0 to 1. It is one broad hill, highest at the share of throws that she scored."
post = bl.exact(bl.BinomialBeta(n=1, a=1, b=1), throws)
bl.plots.density(post["p"], xlabel="p, her chance of scoring", span=(0, 1))
plt.show()

# %% [markdown]
# **Question 2.** `post["p"].probability(above=0.5)` is the probability that her chance is above one
# half. The coach wants players whose chance is above 0.8. How probable is it that she is one? Call it
# `good_enough`. If you are ever stuck, `check.hint("2")` gives a hint.

# %%
# Your answer to question 2
# BEGIN SOLUTION
good_enough = post["p"].probability(above=0.8)
# END SOLUTION

# %%
check("2", good_enough)

# %% tags=["solution"]
check.assert_all_right()
record(share=share, good_enough=good_enough)

# %% [markdown]
# Do not round your answers, or keep at least three significant figures. You may skip any question.
# If things seem muddled, choose *Kernel → Restart Kernel and Run All Cells*. For the worked solutions,
# run `bayeslab init solved --solutions` in a terminal.
#
# ## The map
#
# Go down the table, and each notebook will need only what came before it. The minutes are for someone
# who meets the ideas for the first time and answers every question.
#
# | Notebook | It asks, or practises | Minutes |
# |---|---|--:|
# | **[Lab 0: Bayes' rule](lab_00_bayes_rule.ipynb)** | How should data change what we believe? | 90 |
# | [Exercise 0: Bayes tables](exercise_00_bayes_tables.ipynb) | A spam filter, a faulty bolt and a day in court | 75 |
# | **[Lab 1: Grid approximation](lab_01_grid_approximation.ipynb)** | How do we compute a posterior, and read it? | 165 |
# | **[Lab 2: Conjugate priors](lab_02_conjugate_priors.ipynb)** | When will algebra do the job? | 120 |
# | [Exercise 1: Waiting times](exercise_01_exponential_gamma.ipynb) | Three proofs, each confirmed numerically | 105 |
# | **[Lab 3: Credible intervals](lab_03_credible_intervals.ipynb)** | Which range should we report, and what does it mean? | 105 |
# | [Exercise 2: A Poisson rate](exercise_02_poisson_rate.ipynb) | Intervals and probabilities, under two priors | 105 |
# | [Exercise 8: Two peaks](exercise_08_two_peaks.ipynb) | A credible set in two pieces | 90 |
# | **[Lab 4: Bayes factors](lab_04_bayes_factors.ipynb)** | Which hypothesis do the data favour? | 105 |
# | [Exercise 4: Coco's meals](exercise_04_model_choice.ipynb) | Forecasts, and a choice of model | 105 |
# | [Exercise 5: Placenta previa](exercise_05_placenta_previa.ipynb) | A proportion and its prior | 90 |
# | **[Lab 5: Decision theory](lab_05_decision_theory.ipynb)** | What should we do, when mistakes have costs? | 105 |
# | [Exercise 3: Which estimate costs least?](exercise_03_weibull_loss.ipynb) | Mean, median and mode, under two losses | 120 |
# | [Exercise 7: Air conditioners](exercise_07_air_conditioners.ipynb) | Three models of a lifetime | 105 |
# | **[Lab 6: Markov chain Monte Carlo](lab_06_mcmc.ipynb)** | What if there are many parameters? | 120 |
# | [Exercise 11: Two groups](exercise_11_two_groups.ipynb) | An A/B test, and a difference that may not matter | 90 |
# | **[Lab 7: Repeated sampling](lab_07_repeated_sampling.ipynb)** | How often does an interval catch the truth? | 105 |
# | [Exercise 9: Coal mines](exercise_09_change_point.ipynb) | The year in which a rate changed | 105 |
# | **[Lab 8: Checking models](lab_08_checking_models.ipynb)** | How would we know if the model were wrong? | 135 |
# | [Exercise 6: Horse kicks](exercise_06_horse_kicks.ipynb) | Counts, and whether they vary too much | 90 |
# | **[Lab 9: Regression](lab_09_regression.ipynb)** | How does one thing depend on another? | 150 |
# | [Exercise 10: A bioassay](exercise_10_bioassay.ipynb) | Your own sampler, and a decision | 90 |
# | **[Lab 10: Hierarchical models](lab_10_hierarchical_models.ipynb)** | What can groups learn from each other? | 120 |
# | [Exercise 13: Rat tumours](exercise_13_rat_tumours.ipynb) | A hierarchy of proportions | 90 |
# | **[Lab 11: Cross-validation](lab_11_cross_validation.ipynb)** | Which model will predict best? | 105 |
# | [Exercise 12: Censored lifetimes](exercise_12_censored_lifetimes.ipynb) | Times that are only partly seen | 90 |
# | **[Lab 12: Multilevel models](lab_12_multilevel_models.ipynb)** | How do we sample ninety parameters? | 120 |
#
# That is about 48 hours in all. For a shorter course, stop after exercise 7.
#
# Two more notebooks are there when you want them. [The reference](reference_distributions.ipynb) spells
# each distribution for a textbook, R, SciPy and bayeslab, and
# [a report on your own data](your_own_data.ipynb) analyses a column of your spreadsheet.
#
# The cell below shows how you did here. Then open [Lab 0](lab_00_bayes_rule.ipynb).

# %%
check.progress()
