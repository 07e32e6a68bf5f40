# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # A report on your own data
#
# This report is about one column of a CSV, TSV or xlsx file. It tells you what the long-run average
# is, what the next value may be, and how far to trust that. Given the costs of planning too high
# and too low, it also says what to plan for. It takes about ten minutes to read.
#
# It assumes that each row is one independent observation of the same thing. If your values depend
# on another column, see the lab on regression; if they come in groups, the lab on hierarchical models.

# %% tags=["parameters"]
# Name your file and its column, and run all cells. The rest is optional.
# For a page to send, run: bayeslab report mine.csv --column kg --out report.html
path: str = None  # your file; None uses the example
column: str = None  # the name in its header
unit: str = None  # written after each value, such as "kg"
drop_empty = False  # True leaves out the rows whose cell is empty, and counts them
decimal: str = None  # "." or ",", if the file does not show what 1,234 means
sheet: str = None  # the sheet of a workbook, if several have the column
encoding: str = None  # such as "cp1252", if the column has accents and the file is not UTF-8

kind: str = None  # "counts", "yes/no", "amounts" or "measurements"; None judges by the values
models: str = None  # such as "gamma,log-normal"; None tries all that suit the kind
prior_low: float = None  # before the data, you were 95% sure that the average is above this...
prior_high: float = None  # ...and below this, in the column's own units
prior_sd: float = None  # and your guess at the standard deviation, to within a factor of 3

level = 0.95  # the probability that each interval holds
threshold: float = None  # a value, if you want the probability of exceeding it
cost_over: float = None  # for a plan, the cost of each unit by which it is too high...
cost_under: float = None  # ...and too low; give one, and the other is 1

seed = 1  # for the figure of fit, and for simulated data
n = None  # with no file, a number simulates that many rows in place of the example

# %%
import matplotlib.pyplot as plt

import bayeslab as bl
from bayeslab.course import whole_number
from bayeslab.report import Analysis, Question, column_for, figures, sections

bl.plots.use_theme()
seed = whole_number("seed", seed)
question = Question(
    kind=kind,
    models=models,
    prior_low=prior_low,
    prior_high=prior_high,
    prior_sd=prior_sd,
    level=level,
    threshold=threshold,
    cost_over=cost_over,
    cost_under=cost_under,
    unit=unit,
)
source, data = column_for(
    path,
    column,
    seed=seed,
    n=n,
    drop_empty=drop_empty,
    decimal=decimal,
    sheet=sheet,
    encoding=encoding,
)
analysis = Analysis(source, data, question)

# %% [markdown]
# ## In brief

# %%
sections.show_and_record(analysis)
sections.advice(analysis)

# %% [markdown]
# ## 1. What was read
#
# Check this against what you know of the file, for everything else rests on it. The figure shows
# how the values are spread, and then the same values in the order of their rows, where a drift, a
# jump or a slip of the keyboard stands out.

# %% alt="A histogram of the column's values, and below it the same values against their row numbers."
figures.data(analysis)
plt.show()
sections.what_was_read(analysis)

# %% [markdown]
# ## 2. The models and their priors
#
# A **model** is an account of how the values vary about their long-run average. A **prior** says
# which averages, and how much variation, were believable before the data came. All the models
# share the same priors, so none has a head start.
#
# Unless you set your own, the priors borrow their centre and scale from the data. That is a small
# cheat, since the data are used twice, and the priors are made very wide so that it costs little.
# In return, they change with the units just as the data do: kilograms and grams give the same
# conclusions. Section 6 measures how much they matter.

# %%
sections.models_and_priors(analysis)

# %% [markdown]
# ## 3. Which model does best?
#
# Each model is scored by its **evidence**: how probable it made your data, averaged over its prior.
# A flexible model spreads its bets, and so wins only if the data need its flexibility. The
# probabilities below start from equal odds, and suppose that one of these models is right.
#
# Models of counts are never set against models of amounts or measurements. The first give
# probabilities and the others densities, so their ratio would change with the units.

# %%
sections.comparison(analysis)

# %% [markdown]
# ## 4. Estimates
#
# The **posterior** is what is believable once the prior has met the data. Each estimate is its
# median, and each interval leaves equal probability on either side. In the figure the interval is
# shaded. A prior that lies low and flat beneath the posterior has had little say. (If section 7
# sets the model aside, the estimate is the plain mean of your values, and has no figure.)

# %% alt="The posterior of the long-run average as a peaked curve with its interval shaded, and the prior for comparison."
figures.average(analysis)
plt.show()
sections.estimates(analysis)

# %% [markdown]
# ## 5. The next observation
#
# A forecast allows both for the doubt about the average and for the way that single values scatter
# around it. More rows would shrink the first, but never the second. The figure lays the forecast
# over your data.

# %% alt="The forecast of the next value laid over a histogram of the data, with its interval shaded."
figures.forecast(analysis)
plt.show()
sections.next_value(analysis)

# %% [markdown]
# ## 6. How far do the priors matter?
#
# Here the whole analysis, with the choice of model, is done again under other priors: twice as
# wide, and then moved down and up by one of their own standard deviations. (For a positive
# quantity that is on the log scale, and for a chance on the scale of log odds.) Where the lines in
# the figure agree, the conclusion comes from the data.

# %% alt="The estimate of the average as a dot, and its interval as a line, under each prior in the table below."
figures.sensitivity(analysis)
plt.show()
sections.sensitivity(analysis)

# %% [markdown]
# ## 7. Does even the best model fit?
#
# The best of several models can still be a bad one. So we ask whether it could have produced your
# data. At up to nine points, from the smallest value to the largest, we count how many of your
# values lie on each side. We object if the model would put that many there less than 0.5% of the
# time. We also ask whether each row resembles the next, which no model here allows.
#
# If the model fails, the report sets it aside, and takes the average, the forecast and the action
# from the values themselves. It does the same for amounts that include zeros, for whole numbers
# that vary less than counts can, and when the model's average is far from the plain mean. A model
# or a prior that you set is always kept.
#
# The figure sets your sorted values against what the model expects of them. If it fits, nearly all
# the points lie in the band. (Yes/no data have no shape to check, and so no figure.)

# %% alt="The sorted values as dots, against the line and the band in which the best model expects them."
figures.fit(analysis, seed)
plt.show()
sections.fit(analysis)

# %% [markdown]
# ## 8. The best action
#
# Suppose that you must commit to a number before you see the next value: stock to order, time to
# allow. Raising your plan by one unit saves the cost of a unit too few if the value turns out higher,
# and wastes the cost of a unit too many if it does not. So raise it until the two balance. With
# equal costs, that is at the median. If too few costs three times as much as too many, it is where
# the plan falls short one time in four.

# %%
sections.best_action(analysis)

# %% [markdown]
# The reasoning behind this report is taught in the labs: intervals in lab 3, evidence in lab 4,
# actions in lab 5 and checks of fit in lab 8. To go on with a model of your own, start as lab 1 does
# with ten heights.
