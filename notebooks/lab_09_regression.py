# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Lab 9: Regression
#
# **How does one quantity depend on another, and what will happen in a case that we have not seen?**
#
# So far, all our observations have shared one distribution. In a **regression** each has its own,
# which depends on something that we know about it, called a **predictor**. Nothing else changes: it
# is still prior times likelihood. We shall ask how far a car takes to stop, and whether it was too
# cold to launch a space shuttle.
#
# By the end you will be able to:
#
# - fit a linear and a logistic regression, and say what their coefficients mean;
# - find the posterior of any quantity that is derived from the coefficients;
# - predict at a new point, and tell the doubt about an average from the doubt about one case;
# - write the Laplace approximation, and see where it fails;
# - choose among predictors by their evidence.
#
# **Before you start:** the normal update from [Lab 2](lab_02_conjugate_priors.ipynb), the evidence
# from [Lab 4](lab_04_bayes_factors.ipynb), and the log-normal distribution from
# [Lab 8](lab_08_checking_models.ipynb). We use matrices, and explain them as we go.
#
# **Time:** about 150 minutes, in two sittings of about 95 and 55.

# %% tags=["parameters"]
seed = 1  # fixes every random draw
n = None  # None uses the 50 real cars and 23 real flights; a number simulates that many of each

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from ipywidgets import SelectionSlider, interact
from scipy import stats
from scipy.special import expit

import bayeslab as bl
from bayeslab.course import Checker, dataset, record, whole_number
from bayeslab.plots import COLOURS

bl.plots.use_theme()
seed = whole_number("seed", seed)

# %% tags=["data"]
columns = dataset("lab_09_regression", seed=seed, n=n)

# %%
check = Checker("lab_09_regression", columns)

# %% [markdown]
# ## A straight line
#
# The first data are the speeds, in miles per hour, and stopping distances, in feet, of cars in the
# 1920s (Ezekiel, 1930, *Methods of Correlation Analysis*, by way of R's `datasets` package). If you
# set `n`, the cars and flights are simulated, and remarks about the *real* ones may not hold for
# yours.

# %%
speed, distance = columns["speed"], columns["distance"]
print(f"{len(speed)} cars, at speeds from {speed.min():.0f} to {speed.max():.0f} mph")

# %% [markdown]
# In a **linear regression** the average distance follows a straight line, and each car's distance
# $y_i$ scatters normally about it:
#
# $$
# y_i \sim \text{Normal}(a + b\,x_i,\ \sigma), \qquad x_i = \text{speed}_i - 15 .
# $$
#
# The **slope** $b$ is the extra distance for each extra mile per hour. The **intercept** $a$ is the
# average distance where $x = 0$. Together they are the **coefficients**.
#
# Subtracting 15 is called **centring**. It makes $a$ the distance at an ordinary speed, about which
# we can have an opinion. Without it, $a$ would be the stopping distance of a car that is standing
# still, which no one has measured. It would also be tangled up with $b$, since tilting a line
# through the cars swings its far end up and down.
#
# **Quick check A.** Suppose that $a = 40$ and $b = 4$. What is the average stopping distance at 21
# mph? Call it `average_at_21`. (Here and below, if you cannot see how to start, `check.hint("A")`
# gives a hint.)

# %%
# Your answer to quick check A
# BEGIN SOLUTION
average_at_21 = 40 + 4 * (21 - 15)
# END SOLUTION

# %%
check("A", average_at_21)

# %% [markdown]
# ### The prior
#
# At 15 mph we expect a few car lengths, so we take $a \sim \text{Normal}(50, 30)$. We leave even
# the sign of the slope to the data, with $b \sim \text{Normal}(0, 5)$.
#
# As in Lab 8, we look at what the prior believes. Each of its draws is a pair $(a, b)$, and so a
# whole line. These two helpers draw the cars, and any number of lines behind them.

# %%
line_prior = {"a": bl.Normal(mu=50, sigma=30), "b": bl.Normal(mu=0, sigma=5)}
speeds = np.linspace(3, 27, 49)  # where to draw the lines


def show_cars(ax):
    ax.plot(speed, distance, "o", color=COLOURS["data"], markersize=4, alpha=0.7, markeredgewidth=0)
    ax.set(xlabel="speed (mph)", ylabel="stopping distance (ft)")


def show_lines(intercepts, slopes, role):
    _, ax = plt.subplots()
    for a, b in zip(intercepts, slopes, strict=True):
        ax.plot(speeds, a + b * (speeds - 15), color=COLOURS[role], linewidth=0.8, alpha=0.5)
    ax.set_title(f"{len(slopes)} lines from the {role}")
    show_cars(ax)
    plt.show()


# %% [markdown]
# We draw forty. If nearly all of them missed any believable stopping distance, or if they all
# looked alike, we would go back and think again.

# %% alt="Stopping distance against speed, with a dot for each car and 40 straight lines drawn from the prior. The lines run in all directions, some rising and some falling."
rng = np.random.default_rng([seed, 1])
show_lines(line_prior["a"].sample(40, rng), line_prior["b"].sample(40, rng), "prior")

# %% [markdown]
# The prior's lines go in all directions, and some are silly, but they are on the scale of a street.
# The dots are the cars, which will now pick among them.
#
# ### All the cars at once
#
# A **matrix**, which is a table of numbers, lets us handle every car in one formula. Stack the
# coefficients in a column $\beta$, and make a **design matrix** $X$ with a row $(1, x_i)$ for each
# car. To multiply $X$ by $\beta$, take each row in turn, multiply its entries by those of $\beta$,
# and add:
#
# $$
# X\beta = \begin{pmatrix} 1 & x_1 \\ 1 & x_2 \\ \vdots & \vdots \end{pmatrix} \begin{pmatrix} a \\ b \end{pmatrix}
# = \begin{pmatrix} a + b\,x_1 \\ a + b\,x_2 \\ \vdots \end{pmatrix}.
# $$
#
# So $X\beta$ lists the heights of the line, and $y - X\beta$ lists how far it misses each car. We
# need three more pieces of notation:
#
# - To multiply by a matrix with several columns, multiply by each column in turn. NumPy writes any
#   such product with `@`.
# - The **transpose** $X^\top$, or `X.T`, turns columns into rows. For a column $v$, the product
#   $v^\top v$ is therefore the sum of the squares of its entries.
# - The **inverse** $P^{-1}$ of a square matrix $P$ undoes multiplication by $P$, as $1/p$ does for
#   a number.

# %%
car_matrix = np.column_stack([np.ones(len(speed)), speed - 15])
car_matrix[:3].round(1)

# %% [markdown]
# Those are the rows for the first three cars.
#
# **Quick check B.** For the line with $a = 40$ and $b = 4$, use `car_matrix` and `distance` to find
# the sum of the squared misses, $(y - X\beta)^\top (y - X\beta)$. Call it `squared_misses`.

# %%
# Your answer to quick check B
# BEGIN SOLUTION
misses = distance - car_matrix @ np.array([40, 4])
squared_misses = misses @ misses
print(f"{squared_misses:,.0f}")
# END SOLUTION

# %%
check("B", squared_misses)

# %% [markdown]
# ### The posterior, by algebra
#
# Suppose for a moment that $\sigma$ is known. Recall the normal update from
# [Lab 2](lab_02_conjugate_priors.ipynb), for one unknown mean: precisions add, and the posterior
# mean is weighted by them. We shall find the same rule for two unknowns.
#
# Let the column $m_0$ hold the prior means. Let the matrix $P_0$ hold the prior precisions on its
# diagonal, and zeros elsewhere:
#
# $$
# m_0 = \begin{pmatrix} 50 \\ 0 \end{pmatrix}, \qquad P_0 = \begin{pmatrix} 1/30^2 & 0 \\ 0 & 1/5^2 \end{pmatrix}.
# $$
#
# The log of a normal density is minus half a squared distance, times the precision. Add those up
# for the two priors and for all the cars. Up to a constant, the log posterior is
#
# $$
# \begin{aligned}
# &{-\tfrac12} (\beta - m_0)^\top P_0 (\beta - m_0) \\
# &\qquad {} - \frac{1}{2\sigma^2} (y - X\beta)^\top (y - X\beta).
# \end{aligned}
# $$
#
# The first term is $-\frac12\bigl[(a - 50)^2/30^2 + b^2/5^2\bigr]$, and charges for straying from
# the prior. The second charges for missing the cars.

# %% [markdown]
# Now we sort the terms by their powers of $\beta$. Multiply out each product, just as you would
# $(u - v)^2 = u^2 - 2uv + v^2$, using the rule that $(X\beta)^\top = \beta^\top X^\top$:
#
# $$
# \begin{aligned}
# &(\beta - m_0)^\top P_0 (\beta - m_0) \\
# &\quad = \beta^\top P_0 \beta - 2\beta^\top P_0 m_0 + m_0^\top P_0 m_0, \\
# &(y - X\beta)^\top (y - X\beta) \\
# &\quad = \beta^\top X^\top X \beta - 2\beta^\top X^\top y + y^\top y .
# \end{aligned}
# $$
#
# The last term of each has no $\beta$ in it, so it joins the constant. Collect the rest, and
# the log posterior is
#
# $$
# -\tfrac12\, \beta^\top \Bigl(P_0 + \frac{X^\top X}{\sigma^2}\Bigr) \beta + \beta^\top \Bigl(P_0 m_0 + \frac{X^\top y}{\sigma^2}\Bigr).
# $$

# %% [markdown]
# It remains to recognise this. A normal distribution in several dimensions has a column of means,
# $m$, and a **precision matrix** $P$ in place of one precision. Its log density multiplies out in
# the same way:
#
# $$
# \begin{aligned}
# &{-\tfrac12} (\beta - m)^\top P (\beta - m) \\
# &\quad = -\tfrac12\, \beta^\top P \beta + \beta^\top P m + \text{constant}.
# \end{aligned}
# $$
#
# Ours has that form, so the posterior is normal. Our first bracket must be $P$, and our second
# $Pm$:
#
# $$
# \begin{aligned}
# P &= P_0 + \frac{X^\top X}{\sigma^2}, \\
# m &= P^{-1}\Bigl(P_0 m_0 + \frac{X^\top y}{\sigma^2}\Bigr).
# \end{aligned}
# $$
#
# Precisions add, and the mean is weighted by them. The inverse $P^{-1}$ is the **covariance
# matrix**. It has the variances of $a$ and $b$ on its diagonal, and their **covariance** off it.
# That is the average of $(a - m_a)(b - m_b)$, so a negative one would mean that when $a$ is higher
# than we think, $b$ is probably lower.
#
# The code reads much like the formulas. We try it on the cars, pretending that we know $\sigma$ to
# be 15 feet.


# %%
def linear_posterior(matrix, y, sigma, prior_means, prior_sds):
    """The posterior means of the coefficients, and their covariance matrix."""
    prior_precision = np.diag(1 / np.square(prior_sds))  # puts these on a diagonal
    precision = prior_precision + matrix.T @ matrix / sigma**2
    covariance = np.linalg.inv(precision)
    means = covariance @ (prior_precision @ prior_means + matrix.T @ y / sigma**2)
    return means, covariance


means, covariance = linear_posterior(car_matrix, distance, 15, [50, 0], [30, 5])
sds = np.sqrt(covariance.diagonal())
print(f"a = {means[0]:.1f} ± {sds[0]:.1f} feet")
print(f"b = {means[1]:.2f} ± {sds[1]:.2f} feet per mph")

# %% [markdown]
# Those are posterior means and standard deviations. Compare them with the prior's $50 \pm 30$ and
# $0 \pm 5$ to see how much the cars have taught us.
#
# **Quick check C.** A sceptic doubts that speed matters much, and gives $b$ a normal prior with
# mean 0 and standard deviation 0.5. He agrees with us about $a$, and that $\sigma = 15$. Find his
# posterior mean and standard deviation for $b$, as `sceptic_mean` and `sceptic_sd`.

# %%
# Your answer to quick check C
# BEGIN SOLUTION
his_means, his_covariance = linear_posterior(car_matrix, distance, 15, [50, 0], [30, 0.5])
sceptic_mean = his_means[1]
sceptic_sd = np.sqrt(his_covariance[1, 1])
print(f"b = {sceptic_mean:.2f} ± {sceptic_sd:.2f}")
# END SOLUTION

# %%
check("C", (sceptic_mean, sceptic_sd))

# %% [markdown]
# ### The posterior, on the mesh
#
# In the package, a regression is just a likelihood that mentions the predictor. It gives one
# distribution for each car. With $\sigma$ fixed at 15 feet, the mesh should agree with our algebra.

# %%
known_sigma = bl.Model(line_prior, lambda a, b: bl.Normal(mu=a + b * (speed - 15), sigma=15))
summary = bl.grid(known_sigma, distance).summary()
np.testing.assert_allclose(summary["mean"], means, atol=1e-3)
np.testing.assert_allclose(summary["sd"], sds, rtol=1e-3)

# %% [markdown]
# We do not really know $\sigma$, and the mesh does not need us to. We give it a broad prior around
# 15 feet, and solve for all three parameters.


# %%
def straight_line(a, b, sigma):
    return bl.Normal(mu=a + b * (speed - 15), sigma=sigma)


scatter_prior = {"sigma": bl.LogNormal(mu=np.log(15), sigma=1)}
line = bl.grid(bl.Model(line_prior | scatter_prior, straight_line), distance)
line

# %% [markdown]
# Read each row in its own units. The first is the average stopping distance at 15 mph, in feet. The
# second is the extra feet for each extra mile per hour. The third is how far a typical car falls
# from the line. Do not confuse that $\sigma$ with the `sd` column, which is our doubt about each
# parameter.
#
# Now we take 10,000 draws from the posterior, and repeat the picture with the first forty. We also
# print the classical answer, the **least squares** line, which has the smallest possible sum of
# squared misses.

# %% alt="Stopping distance against speed, with a dot for each car and 40 straight lines drawn from the posterior. The lines form a rising bundle, tightest in the middle of the data and fanning out at the ends."
joint = line.sample(10_000, seed)
a, b, sigma = joint["a"], joint["b"], joint["sigma"]
show_lines(a[:40], b[:40], "posterior")

least_squares = np.linalg.inv(car_matrix.T @ car_matrix) @ car_matrix.T @ distance
print(f"Least squares gives a = {least_squares[0]:.2f} and b = {least_squares[1]:.2f}.")

# %% [markdown]
# The surviving lines form a bundle, tightest among the data and fanning out at the ends.
#
# Under a flat prior only the misses would count, so the posterior would peak at the least squares
# line. That is how we found it: set $P_0 = 0$ in our formula, and $\sigma^2$ cancels to leave
# $m = (X^\top X)^{-1} X^\top y$. Our line is close to it whenever the data outweigh the prior.
#
# **Quick check D.** A town raises its speed limit by 10 mph. Under `line`, what is the 95%
# equal-tail interval for the *extra* distance that the average car then needs? You need no draws.
# Call the pair `extra_distance`. (Use `quantile`, which gives an array. Multiplying the tuple from
# `interval` by 10 would make ten copies of it.)

# %%
# Your answer to quick check D
# BEGIN SOLUTION
extra_distance = 10 * line["b"].quantile([0.025, 0.975])
print(extra_distance.round(1))
# END SOLUTION

# %%
check("D", extra_distance)

# %% [markdown]
# ## Derived quantities
#
# As you have just seen, the question that matters is often about a **derived quantity**: some
# function of the parameters. It may involve several. Suppose that we are setting a speed limit, and
# want the average car to stop within 60 feet. Solving $a + b\,(\text{speed} - 15) = 60$ gives
#
# $$
# \text{limit} = 15 + \frac{60 - a}{b}.
# $$
#
# Its posterior needs no new theory: **work out the quantity for every draw.** Take $a$ and $b$ from
# the *same* draw, so that any dependence between them carries through.


# %%
def speed_limit(a, b):
    return 15 + (60 - a) / b


limits = speed_limit(a, b)
shares = np.array([0.025, 0.5, 0.975])
low, middle, high = np.quantile(limits, shares)
print(f"The limit has median {middle:.1f} mph, and a 95% interval from {low:.1f} to {high:.1f}.")

# %% [markdown]
# The tempting route puts the ends of the intervals for $a$ and $b$ into the formula. That pairs one
# extreme with another, however unlikely they are together, and what comes out is not a 95%
# interval.
#
# We report quantiles on purpose. The posterior gives some weight to slopes near zero, where the
# ratio explodes, and so this quantity has no mean at all. The average of the draws would still
# print a number, but one slope close enough to zero could move it anywhere. Quantiles always exist,
# and a few wild draws do not disturb them.
#
# The package's `derive` takes the same function, matches its arguments to the parameters by name,
# and works on the mesh, without Monte Carlo noise. It returns a distribution, which answers all the
# usual questions. About 2.5%, 50% and 97.5% of our draws should lie below its three quantiles.

# %%
on_mesh = line.derive(speed_limit).quantile(shares)
for share, quantile in zip(shares, on_mesh, strict=True):
    standard_error = np.sqrt(share * (1 - share) / len(limits))
    assert abs(np.mean(limits < quantile) - share) < 5 * standard_error
print("The same quantiles on the mesh:", on_mesh.round(1))

# %% [markdown]
# **Quick check E.** Given arrays of joint draws of $a$ and $b$, estimate the probability that the
# *average* stopping distance at 20 mph is more than 65 feet.


# %%
# Your answer to quick check E
def chance_too_far(a, b):
    """The share of draws in which the average distance at 20 mph exceeds 65 feet."""
    # BEGIN SOLUTION
    return np.mean(a + b * (20 - 15) > 65)
    # END SOLUTION


# %%
check("E", chance_too_far)

# %% [markdown]
# ## Yes or no: logistic regression
#
# On 28 January 1986 the space shuttle *Challenger* broke up shortly after launch, and its crew of
# seven died. Rubber seals in a booster, called O-rings, had failed. The temperature was 31 °F. For
# 23 earlier flights we know the launch temperature, and whether any O-ring suffered a failure,
# though all those flights survived (Dalal, Fowlkes and Hoadley, 1989, *Journal of the American
# Statistical Association* 84, by way of R's `vcd` package). What could these have told us?
#
# Each outcome $y_i$ is 1 for a failure and 0 otherwise, with some probability $p_i$ of being 1. A
# straight line will not do for $p$, as it would run below 0 and above 1. But the odds, $p/(1 - p)$,
# can be any positive number, and the **log odds** any number at all. So a **logistic regression**
# puts the line there:
#
# $$
# \begin{aligned}
# \log\frac{p_i}{1 - p_i} &= a + b\,x_i, \\
# x_i &= \frac{\text{temperature}_i - 70}{10} .
# \end{aligned}
# $$
#
# With this $x$, the intercept $a$ is the log odds at 70 °F, and the slope $b$ is their change for
# ten degrees of warmth.

# %% [markdown]
# To get back to a probability, write $\eta$ (*eta*) for the log odds. Exponentiating gives
# $p = (1 - p)\,e^\eta$. Collect the terms in $p$, and then divide top and bottom by $e^\eta$:
#
# $$
# p = \frac{e^\eta}{1 + e^\eta} = \frac{1}{1 + e^{-\eta}} .
# $$
#
# SciPy calls this S-shaped function `expit`. A few values give the feel of it:
#
# | log odds | −4 | −2 | 0 | 2 | 4 |
# |---|---|---|---|---|---|
# | odds | 1 to 55 | 1 to 7.4 | evens | 7.4 to 1 | 55 to 1 |
# | probability | 0.02 | 0.12 | 0.5 | 0.88 | 0.98 |
#
# Equal steps in the log odds matter most in the middle, and less and less towards either end.
#
# **Quick check F.** Suppose that $a = -1$ and $b = -2$. What is the probability of a failure at 58
# °F? Call it `chance_at_58`.

# %%
# Your answer to quick check F
# BEGIN SOLUTION
odds_at_58 = np.exp(-1 - 2 * (58 - 70) / 10)
chance_at_58 = odds_at_58 / (1 + odds_at_58)
print(f"{chance_at_58:.3f}")
# END SOLUTION

# %%
check("F", chance_at_58)

# %% [markdown]
# Both coefficients get a $\text{Normal}(0, 2.5)$ prior. That is broader than it looks: two standard
# deviations in $a$ span probabilities from 0.7% to 99.3%. A much wider prior would claim that
# failure is either all but impossible or all but certain.

# %%
temperature, failure = columns["temperature"], columns["failure"]
warmth = (temperature - 70) / 10
coefficient = bl.Normal(mu=0, sigma=2.5)

# %% [markdown]
# Each flight is one binomial trial, with a probability of its own. There is no $\sigma$ this time,
# since $p$ alone fixes how much a yes-or-no outcome varies. There is no conjugate prior to help us
# either, so we go straight to the mesh.


# %%
def logistic(x):
    return bl.Model(
        prior={"a": coefficient, "b": coefficient},
        likelihood=lambda a, b: bl.Binomial(n=1, p=expit(a + b * x)),
    )


shuttle = bl.grid(logistic(warmth), failure)
cold_is_worse = shuttle["b"].probability(below=0)
print(f"The probability that cold raises the risk, Pr(b < 0), is {cold_is_worse:.3f}.")
shuttle

# %% [markdown]
# A negative $b$ means that warmth lowers the odds of a failure, and so that cold raises them. By
# how much?
#
# **Question 1.** In our shuttle model, with slope `b`, the temperature *falls* by `fall` degrees
# Fahrenheit. By what factor are the odds of a failure multiplied?


# %%
# Your answer to question 1
def odds_multiplier(b, fall):
    """The odds on the colder day, divided by the odds on the warmer one."""
    # BEGIN SOLUTION
    return np.exp(b * -fall / 10)
    # END SOLUTION


# %%
check("1", odds_multiplier)

# %% [markdown] tags=["solution"]
# The fall changes $x$ by $-\text{fall}/10$, which adds $b$ times that to the log odds, and so
# multiplies the odds by its exponential. The factor is the same from any starting temperature. The
# change in the *probability* is not.

# %% [markdown]
# ## Prediction at new points
#
# We now have two fitted models, and can ask each about a case that is not in the data. Take the
# cars first. At any speed there are two different questions:
#
# - **Where is the line?** That is the derived quantity $a + bx$, and enough data would pin it down.
# - **Where will one new car stop?** That is the line plus the car's own scatter, which no amount of
#   data removes.
#
# Our doubt about the line comes from both coefficients, and they need not be independent. For any
# two uncertain quantities $U$ and $V$, squaring their sum's distance from its mean and averaging
# gives
#
# $$
# \operatorname{Var}(U + V) = \operatorname{Var}(U) + \operatorname{Var}(V) + 2\operatorname{Cov}(U, V).
# $$
#
# **Question 2.** `linear_posterior` returns a 2 × 2 covariance matrix for $(a, b)$. From such a
# matrix, find the posterior standard deviation of $a + bx$ at a number `x`.


# %%
# Your answer to question 2
def sd_of_line(covariance, x):
    """The standard deviation of a + b x."""
    # BEGIN SOLUTION
    return np.sqrt(covariance[0, 0] + 2 * x * covariance[0, 1] + x**2 * covariance[1, 1])
    # END SOLUTION


# %%
check("2", sd_of_line)

# %% [markdown] tags=["solution"]
# The variance of a sum is
# $\operatorname{Var}(a) + 2x\operatorname{Cov}(a, b) + x^2\operatorname{Var}(b)$. That is a
# parabola in $x$, which is why the band for the line has a waist, and flares at both ends.

# %% [markdown]
# ### One new car
#
# To simulate a new car, take each posterior draw, find the height of its line, and add a normal
# error with that draw's $\sigma$. That is the posterior predictive, at speeds of our choosing. Both
# arrays below have a row for each draw, and a column for each speed.
#
# The 2.5% and 97.5% points of each column give an interval at that speed. Joining them up makes a
# band. Each column is read by itself, so a draw's one error can serve at every speed, which keeps
# the band's edges smooth.


# %% alt="Stopping distance against speed, with two rising 95% bands: a narrow one for the line, and a wide one for a new car. The wide band holds nearly all the cars, but dips below zero at low speeds."
def show_band(ax, x, values, role, label):
    """Shade between the 2.5% and 97.5% points of each column of values."""
    low, high = np.quantile(values, [0.025, 0.975], axis=0)
    ax.fill_between(x, low, high, color=COLOURS[role], alpha=0.4, linewidth=0, label=label)


rng = np.random.default_rng([seed, 2])
averages = a[:, None] + b[:, None] * (speeds - 15)
new_cars = averages + rng.normal(0, sigma)[:, None]

_, ax = plt.subplots()
show_band(ax, speeds, new_cars, "predictive", "95% for one new car")
show_band(ax, speeds, averages, "posterior", "95% for the line")
show_cars(ax)
ax.axhline(0, color=COLOURS["data"], linewidth=0.8)
ax.legend()
plt.show()

# %% [markdown]
# It is the wide band that should hold about 19 cars in 20. They may well fall outside the narrow
# band, since it is not about them. Quoting the narrow one when someone asks about the next case is
# among the commonest mistakes in regression.
#
# The package gives both without simulation. For the line, `derive` takes the formula. For a new
# car, `predict` takes the likelihood at the new speed. Here they are for a slow car, at 5 mph.

# %%
slow_average = line.derive(lambda a, b: a + b * (5 - 15))
slow_car = line.predict(lambda a, b, sigma: bl.Normal(mu=a + b * (5 - 15), sigma=sigma))
for name, forecast in [("the line", slow_average), ("one new car", slow_car)]:
    low, high = forecast.interval()
    print(f"At 5 mph, the 95% interval for {name} runs from {low:.1f} to {high:.1f} feet.")

# %% [markdown]
# Look at the lower ends, and at the bottom left of the figure. How much of the new car's forecast
# lies below zero? We ask the package, and check it against our draws.

# %%
backwards = slow_car.probability(below=0)
share_backwards = np.mean(new_cars[:, speeds == 5] < 0)
assert abs(share_backwards - backwards) < 5 * np.sqrt(0.25 / len(new_cars))
print(f"At 5 mph, the chance of a negative stopping distance is {backwards:.0%}.")

# %% [markdown]
# A negative stopping distance is nonsense. Prediction has exposed a flaw that the table of
# coefficients hid, and we shall mend it at the end of the lab.
#
# **Question 3.** A new car is travelling at 22 mph. Under the straight-line posterior, `line`,
# within what distance will it stop with probability 0.9? Use 20,000 draws, and call the answer
# `room`.

# %%
# Your answer to question 3
# BEGIN SOLUTION
cars = line.sample(20_000, seed)
average_stops = cars["a"] + cars["b"] * (22 - 15)
stops = np.random.default_rng([seed, 4]).normal(average_stops, cars["sigma"])
room = np.quantile(stops, 0.9)
print(f"{room:.0f} feet")
# END SOLUTION

# %%
check("3", room)

# %% [markdown]
# ### One new flight
#
# For the shuttle, each posterior draw gives a curve of probability against temperature. In the
# figure, flights with a failure are dots along the top, and the others lie along the bottom. The
# solid line is the average of the curves, and the band holds 95% of them at each temperature.
# Notice how far the dashed line is from any dot.

# %% alt="Probability of an O-ring failure against launch temperature, with a dot for each flight and a 95% band. The curve falls in an S from near 1 in the cold to near 0 in the warm. A dashed line at 31 degrees Fahrenheit lies far to the left of every flight."
degrees = np.arange(28, 86)
drawn = shuttle.sample(4000, seed)
curves = expit(drawn["a"][:, None] + drawn["b"][:, None] * (degrees - 70) / 10)

_, ax = plt.subplots()
show_band(ax, degrees, curves, "posterior", "95% interval")
ax.plot(degrees, curves.mean(axis=0), color=COLOURS["posterior"], label="posterior mean")
ax.scatter(temperature, failure, color=COLOURS["data"], alpha=0.5, linewidths=0, label="flights")
ax.axvline(31, color=COLOURS["wrong"], linestyle="--", label="31 °F")
ax.set(xlabel="launch temperature (°F)", ylabel="probability of an O-ring failure")
ax.legend(loc="lower left", bbox_to_anchor=(0.12, 0.05))
plt.show()

# %% [markdown]
# The chance that the *next* flight has a failure is the average of $p$ over the posterior. The
# tempting route is to put the best coefficients into the curve. That ignores our doubt about them,
# so we show it for comparison.

# %%
at_31 = (31 - 70) / 10
risk = shuttle.predict(lambda a, b: bl.Binomial(n=1, p=expit(a + b * at_31))).mean()
plugged_in = expit(shuttle.mode["a"] + shuttle.mode["b"] * at_31)
assert abs(curves[:, degrees == 31].mean() - risk) < 5 * np.sqrt(0.25 / len(curves))

print(f"At 31 °F, the predictive probability of a failure is {risk:.3f}.")
print(f"The best-fitting curve alone would say {plugged_in:.3f}.")
print(f"The coldest flight in the data was at {temperature.min():.0f} °F.")

# %% [markdown]
# Any gap between the first two numbers arises mainly because the curve bends. Near the top, a
# steeper slope can add almost nothing to the probability, while a shallower one can take a good
# deal away. So averaging over our doubt draws an extreme forecast back towards the middle.
#
# Mind the last line too. We are **extrapolating**, or predicting far beyond the data, and the band
# shows only our doubt about $a$ and $b$. It takes for granted that the log odds go on in a straight
# line, and no flight can confirm that. So do not trust the decimals. But for the real flights the
# message does not need them: the data pointed to danger in the cold, and none of them showed that
# 31 °F was safe.

# %% [markdown]
# **Question 4.** Under the posterior `shuttle`, what is the predictive probability of an O-ring
# failure in a launch at 55 °F? Use 20,000 draws, and call it `risk_at_55`.

# %%
# Your answer to question 4
# BEGIN SOLUTION
launches = shuttle.sample(20_000, seed)
risk_at_55 = expit(launches["a"] + launches["b"] * (55 - 70) / 10).mean()
print(f"{risk_at_55:.2f}")
# END SOLUTION

# %%
check("4", risk_at_55)

# %% [markdown]
# ## Second sitting
#
# This is a good place for a break. If you come back to a fresh notebook, run all the cells above
# again first.
#
# ## The Laplace approximation
#
# A mesh gives out at about three parameters, and regressions often have more. Here is a quick
# alternative: find the posterior's peak, and fit a normal curve to it.
#
# Start with one parameter, $\beta$. Let $\ell(\beta)$ be the log of prior times likelihood, and
# $\hat\beta$ the place where it peaks. Near there, Taylor's theorem gives
#
# $$
# \ell(\beta) \approx \ell(\hat\beta) + \ell'(\hat\beta)(\beta - \hat\beta) + \tfrac12 \ell''(\hat\beta)(\beta - \hat\beta)^2 .
# $$
#
# The middle term vanishes, because a peak is level. Call $H = -\ell''$ the **curvature**, and take
# its value at the peak, where it is positive. Exponentiating gives
#
# $$
# \text{prior} \times \text{likelihood} \approx e^{\ell(\hat\beta)}\; e^{-H(\beta - \hat\beta)^2/2} .
# $$
#
# That is a normal curve. So the **Laplace approximation** takes the posterior to be normal, with
# mean $\hat\beta$ and precision $H$. A sharp peak has a large curvature, and so a small variance.
#
# **Quick check G.** A positive parameter has $\ell(\beta) = 16\log\beta - 5\beta$. Find the mean
# and standard deviation of its Laplace approximation, as `laplace_mean` and `laplace_sd`.

# %%
# Your answer to quick check G
# BEGIN SOLUTION
laplace_mean = 16 / 5  # where the slope, 16/β - 5, is zero
laplace_sd = 1 / np.sqrt(16 / laplace_mean**2)  # the curvature is 16/β²
# END SOLUTION

# %%
check("G", (laplace_mean, laplace_sd))

# %% [markdown]
# ### The evidence comes free
#
# The evidence is the area under prior times likelihood. A normal curve of height 1 and precision
# $H$ has area $\sqrt{2\pi/H}$, and ours has height $e^{\ell(\hat\beta)}$. Multiply them, and take
# logs:
#
# $$
# \log p(y) \approx \ell(\hat\beta) + \tfrac12\log 2\pi - \tfrac12 \log H .
# $$
#
# With $k$ coefficients, $H$ is the $k \times k$ matrix of minus the second derivatives. It is the
# precision matrix of the approximation, so the covariance matrix is $H^{-1}$. The area becomes a
# volume:
#
# $$
# \log p(y) \approx \ell(\hat\beta) + \tfrac{k}{2}\log 2\pi - \tfrac12 \log\det H .
# $$
#
# Here $\det H$, the **determinant**, is one number for the overall size of $H$. If the coefficients
# are independent, it is just the product of their precisions.

# %% [markdown]
# ### Finding the peak
#
# We can seldom solve for the peak with a pencil, but we can climb to it. From any point, a small
# move $d$ changes the slope to about $\ell' - Hd$, where $\ell'$ and $H$ are the slope and
# curvature at that point. We want a slope of zero, so we choose
#
# $$
# d = \frac{\ell'}{H}.
# $$
#
# **Newton's method** makes that move, and repeats it from where it lands. With several
# coefficients, the slope is a column of first derivatives, called the **gradient** and written
# $\nabla\ell$. The move is then $d = H^{-1}\nabla\ell$.
#
# **Quick check H.** For $\ell(\beta) = 16\log\beta - 5\beta$ again, start at $\beta = 2$. Where
# does one move of Newton's method land? Call it `after_one_move`.

# %%
# Your answer to quick check H
# BEGIN SOLUTION
after_one_move = 2 + (16 / 2 - 5) / (16 / 2**2)
# END SOLUTION

# %%
check("H", after_one_move)

# %% [markdown]
# ### Laplace for the shuttle
#
# We need the derivatives, and we start with one flight. If its log odds are $\eta$, then
# $p = e^\eta/(1 + e^\eta)$ and $1 - p = 1/(1 + e^\eta)$. Its likelihood is $p$ if $y = 1$, and
# $1 - p$ if $y = 0$. One formula covers the log of both, and we differentiate it twice in $\eta$:
#
# $$
# \begin{aligned}
# \text{log likelihood} &= y\log p + (1 - y)\log(1 - p) \\
# &= y\eta - \log(1 + e^\eta), \\
# \text{first derivative} &= y - \frac{e^\eta}{1 + e^\eta} = y - p, \\
# \text{second derivative} &= -\frac{e^\eta}{(1 + e^\eta)^2} = -p(1 - p).
# \end{aligned}
# $$

# %% [markdown]
# Now $\eta = a + bx$. By the chain rule, each derivative in $a$ brings out a factor of 1, and each
# in $b$ a factor of $x$. Adding over the flights, the log likelihood has slope $\sum (y_i - p_i)$
# in $a$, and $\sum x_i (y_i - p_i)$ in $b$. Those are the two entries of $X^\top(y - p)$.
#
# In the same way, its curvatures are the sums of $p_i(1 - p_i)$ times $1$, $x_i$ and $x_i^2$. Those
# are the entries of $X^\top D X$, where $D$ has the numbers $p_i(1 - p_i)$ on its diagonal.
#
# Last, a normal prior with mean 0 adds $-\frac12\beta^\top P_0\beta$ to $\ell$, which has gradient
# $-P_0\beta$ and curvature $P_0$. Altogether,
#
# $$
# \nabla\ell = X^\top (y - p) - P_0\beta, \qquad H = P_0 + X^\top D X .
# $$
#
# Compare $H$ with the precision $P$ of the straight line: it is the same formula, with $p(1 - p)$
# in the place of $1/\sigma^2$. A flight whose outcome was nearly certain carries little
# information.
#
# Newton's method usually settles in a handful of moves, and we allow twenty. In the code,
# `np.logaddexp(0, eta)` is $\log(1 + e^\eta)$, and `np.linalg.solve(H, v)` is $H^{-1}v$. The peak
# itself involves no approximation, so it should be the very point that the mesh found.


# %%
def laplace(matrix, y, prior_sd=2.5):
    """A logistic regression's mode, approximate covariance and approximate log evidence."""
    k = matrix.shape[1]
    prior_precision = np.diag(np.ones(k) / prior_sd**2)
    beta = np.zeros(k)
    for _ in range(20):
        p = expit(matrix @ beta)
        gradient = matrix.T @ (y - p) - prior_precision @ beta
        weighted = (p * (1 - p))[:, None] * matrix  # DX: each row times its own p(1 - p)
        curvature = prior_precision + matrix.T @ weighted
        beta = beta + np.linalg.solve(curvature, gradient)

    eta = matrix @ beta
    log_likelihood = np.sum(y * eta - np.logaddexp(0, eta))
    log_prior = stats.norm.logpdf(beta, 0, prior_sd).sum()
    log_volume = k / 2 * np.log(2 * np.pi) - np.log(np.linalg.det(curvature)) / 2
    return beta, np.linalg.inv(curvature), log_prior + log_likelihood + log_volume


ones = np.ones(len(failure))
flight_matrix = np.column_stack([ones, warmth])
mode, flight_covariance, log_evidence = laplace(flight_matrix, failure)
np.testing.assert_allclose(mode, [shuttle.mode["a"], shuttle.mode["b"]], atol=1e-3)

# %% [markdown]
# The approximation lies in the *shape* around that peak. We have the accurate answer from the mesh,
# so we can see what it costs, for the slope and for the evidence.

# %%
laplace_slope = bl.Normal(mu=mode[1], sigma=np.sqrt(flight_covariance[1, 1]))
for name, slope in [("Mesh", shuttle["b"]), ("Laplace", laplace_slope)]:
    low, high = slope.interval()
    above_zero = slope.probability(above=0)
    print(f"{name}: 95% interval for b from {low:.2f} to {high:.2f}, Pr(b > 0) = {above_zero:.3f}")
print(f"Log evidence: {shuttle.log_evidence:.2f} on the mesh, {log_evidence:.2f} by Laplace")

# %% [markdown]
# A normal curve is symmetrical, and with few flights the posterior need not be. A few yes-or-no
# outcomes can rule out a flat curve much more firmly than a very steep one, so one tail is longer
# than the other. Such a distribution is called **skewed**. Laplace is at its best on the evidence
# and the bulk, and at its worst in the tails. For the real flights, see how far apart the two
# values of $\Pr(b > 0)$ are, as a ratio.
#
# It improves as the data grow, because the posterior shrinks into the region where the quadratic is
# accurate. To see that, pretend that every flight was flown several times with the same result.


# %% alt="Posterior density of the slope b from the mesh, with Laplace's normal approximation dashed over it. They are close, but the mesh's curve has a longer left tail, and Laplace's lies a little to its right."
@bl.freeze  # keeps a copy of the variables that it uses, so that you can reuse their names
def compare_with_laplace(copies):
    x, y = np.tile(warmth, copies), np.tile(failure, copies)
    exact = bl.grid(logistic(x), y)["b"]
    mode, covariance, _ = laplace(np.column_stack([np.ones(len(x)), x]), y)
    approximate = bl.Normal(mu=mode[1], sigma=np.sqrt(covariance[1, 1]))
    error = (approximate.mean() - exact.mean()) / exact.sd()

    ax = plt.figure(figsize=(7, 3), layout="none").add_subplot()
    bl.plots.density(exact, ax, label="posterior, on the mesh", xlabel="b (log odds per 10 °F)")
    bl.plots.density(approximate, ax, label="Laplace", color=COLOURS["data"], linestyle="--")
    ax.set_title(f"{len(y):,} flights: Laplace's mean is out by {abs(error):.2f} sd")
    plt.show()


compare_with_laplace(1)

# %% [markdown]
# How many flights does it take before you cannot tell the curves apart? Watch the error in the
# title when you multiply the data by four. (The slider needs a running notebook.)

# %% alt="Posterior density of the slope b from the mesh, with Laplace's normal approximation dashed over it. The more copies of the flights there are, the narrower and closer the curves become. The title gives the error in Laplace's mean." tags=["explorer", "nbval-ignore-output"]
explorer = interact(compare_with_laplace, copies=SelectionSlider(options=[1, 2, 4, 8, 16, 32]))

# %% [markdown]
# **Quick check I.** Use `laplace` and `flight_matrix` with a firmer prior, whose standard deviation
# is 1. Under that approximation, what is $\Pr(b > 0)$? Call it `warmth_harms`.

# %%
# Your answer to quick check I
# BEGIN SOLUTION
firm_mode, firm_covariance, _firm_evidence = laplace(flight_matrix, failure, prior_sd=1)
warmth_harms = stats.norm.sf(0, loc=firm_mode[1], scale=np.sqrt(firm_covariance[1, 1]))
print(f"{warmth_harms:.3f}")
# END SOLUTION

# %%
check("I", warmth_harms)

# %% [markdown]
# ## Choosing predictors by evidence
#
# The records hold a second predictor: the pressure at which the seals were tested before the
# flight. Does it belong in the model? We cannot ask which model fits best, since an extra
# coefficient can always be set to zero, and so never makes the best fit worse. The evidence asks
# instead how well a model predicted the data *on average over its prior*.
#
# Laplace's formula shows what that costs. For one coefficient, write the height of the peak as
# likelihood times prior:
#
# $$
# p(y) \approx \underbrace{p(y \mid \hat\beta)}_{\text{fit at the peak}} \times \underbrace{p(\hat\beta)\,\sqrt{2\pi/H}}_{\text{Occam factor}} .
# $$
#
# The prior's height $p(\hat\beta)$ is about one over its width, and $\sqrt{2\pi/H}$ is the
# posterior's width. So their product, the **Occam factor**, is roughly the share of the prior that
# survives the data. Every coefficient that the data pin down brings another such fraction, and must
# earn its place by improving the fit.
#
# We put pressure on a scale like that of $x$, so that the same prior is fair to it, and give it a
# coefficient $c$. With two predictors, each coefficient is the effect of its own predictor *while
# the other is held fixed*. Each predictor may be in or out, which makes four models.

# %%
pressure = (columns["pressure"] - 150) / 100
models = {
    "neither": bl.Model({"a": coefficient}, lambda a: bl.Binomial(n=1, p=expit(a))),
    "temperature": logistic(warmth),
    "pressure": logistic(pressure),
    "both": bl.Model(
        prior={"a": coefficient, "b": coefficient, "c": coefficient},
        likelihood=lambda a, b, c: bl.Binomial(n=1, p=expit(a + b * warmth + c * pressure)),
    ),
}

# %% [markdown]
# We solve them all on the mesh, and `bl.compare` ranks them by their evidence. Our `laplace` takes
# a design matrix with any number of columns, so it can give a second opinion on each. It would
# carry on working with twenty predictors, where no mesh could follow.

# %%
matrices = {
    "neither": np.column_stack([ones]),
    "temperature": np.column_stack([ones, warmth]),
    "pressure": np.column_stack([ones, pressure]),
    "both": np.column_stack([ones, warmth, pressure]),
}


def log_evidences(prior_sd):
    """Each model's log evidence, which is the last thing that `laplace` returns."""
    return pd.Series({name: laplace(matrices[name], failure, prior_sd)[-1] for name in matrices})


ranking = bl.compare({name: bl.grid(model, failure) for name, model in models.items()})
ranking["by Laplace"] = log_evidences(2.5)
np.testing.assert_allclose(ranking["by Laplace"], ranking["log_evidence"], atol=0.3)
ranking[["log_evidence", "by Laplace", "log_bayes_factor", "probability"]].round(2)

# %% [markdown]
# The table puts the best model first, and each log Bayes factor is against that one. The
# probabilities suppose that the four models were equally likely beforehand.
#
# To ask about a *predictor*, add the probabilities of the two models that include it. Each
# predictor started at one half. For the real flights, temperature clearly earns its place, while
# the case of pressure stays open. There is no need to force a choice: you can average the models'
# predictions, with these probabilities as the weights.
#
# The Occam factor depends on the width of the prior, so Lab 8's sensitivity analysis is essential.
# Here are the probabilities again, by Laplace, under four prior standard deviations.

# %%
probabilities = {}
for prior_sd in (1, 2.5, 10, 100):
    logs = log_evidences(prior_sd)
    relative = np.exp(logs - logs.max())
    probabilities[f"prior sd {prior_sd}"] = relative / relative.sum()
pd.DataFrame(probabilities).round(2)

# %% [markdown]
# For the real flights, read along the first row: in the end the model with no predictor wins. A
# wide enough prior makes a useful predictor look useless, because it stakes nearly everything on
# absurdly large effects. That is Lindley's paradox from Lab 4. (It spares only a sample so small
# that some cliff-like curve fits it perfectly.) Compare models only under priors that you mean.

# %% [markdown]
# **Question 5.** Perhaps the rubber changes abruptly. Try a *step* model, whose one predictor is 1
# below 65 °F and 0 otherwise, with the same $\text{Normal}(0, 2.5)$ priors. Find the natural log of
# its Bayes factor against the model with neither predictor, and call it `log_factor`. Use Laplace
# or the mesh.

# %%
# Your answer to question 5
# BEGIN SOLUTION
step_matrix = np.column_stack([ones, temperature < 65])
log_factor = laplace(step_matrix, failure)[-1] - laplace(matrices["neither"], failure)[-1]
print(f"{log_factor:.2f}")
# END SOLUTION

# %%
check("5", log_factor)

# %% [markdown] tags=["solution"]
# For the real flights this beats even the smooth curve. Be suspicious: 65 °F was chosen after
# looking at the data, and the evidence charges only for the choices that are written into the
# prior. A fair step model would give the threshold a prior too, and pay its Occam factor.

# %% [markdown]
# ### Back to the cars
#
# The best predictors come from thinking about the subject. We have two ideas, and shall try them
# one after the other, to see what each is worth.
#
# **The first is a curve.** While the driver reacts, a car covers a distance proportional to its
# speed $v$. The brakes must then remove an energy proportional to $v^2$. That suggests a distance
# of $r v + q v^2$, with $r$ and $q$ positive, and no intercept. For the priors, a reaction time of
# about a second makes $r$ about 1.5 feet for each mph, and braking at a third of gravity makes $q$
# about 0.1.

# %%
physics = {"r": bl.LogNormal(mu=np.log(1.5), sigma=1), "q": bl.LogNormal(mu=np.log(0.1), sigma=1)}
curve = bl.Model(
    prior=physics | scatter_prior,
    likelihood=lambda r, q, sigma: bl.Normal(mu=r * speed + q * speed**2, sigma=sigma),
)

# %% [markdown]
# **The second is errors in proportion.** A long stop is likely to vary by more feet than a short
# one. A log-normal likelihood says so, and never gives a negative distance. The curve is then its
# median, and $\sigma$ is a relative error. We expect that to be about 30%, and very probably
# between 10% and 80%. All three models now enter one contest.

# %%
proportional = bl.Model(
    prior=physics | {"sigma": bl.LogNormal(mu=np.log(0.3), sigma=0.5)},
    likelihood=lambda r, q, sigma: bl.LogNormal(mu=np.log(r * speed + q * speed**2), sigma=sigma),
)
mended = bl.grid(proportional, distance)
car_ranking = bl.compare(
    {"straight line": line, "curve": bl.grid(curve, distance), "curve, proportional errors": mended}
)
car_ranking.round(2)

# %% [markdown]
# For the real cars each idea gains 3 or 4 in log evidence, a factor of 20 or more. But winning a
# contest is not the same as fitting, so we draw the forecast again. For each posterior draw, we
# take its curve and multiply by a log-normal error. Compare this band with the straight line's,
# above all at low speeds.

# %% alt="Stopping distance against speed, with a dot for each car, a median curve that bends upwards, and a 95% band for a new car. The band starts narrow, widens with speed, and stays above zero."
worlds = mended.sample(10_000, seed)
medians = worlds["r"][:, None] * speeds + worlds["q"][:, None] * speeds**2
errors = np.random.default_rng([seed, 3]).lognormal(0, worlds["sigma"])
mended_cars = medians * errors[:, None]

_, ax = plt.subplots()
show_band(ax, speeds, mended_cars, "predictive", "95% for one new car")
ax.plot(speeds, np.median(mended_cars, axis=0), color=COLOURS["posterior"], label="median")
show_cars(ax)
ax.legend(loc="upper left")
plt.show()

# %% [markdown]
# The band now starts narrow, widens with speed, and stays above zero. For the real cars it looks
# too generous at the highest speeds, so the errors may grow a little less than in proportion. That
# would be the next model to try.
#
# All three models describe the same distances in the same units, which is what lets us compare
# their evidences. Had we fitted a normal model to the *logarithms* of the distances, its evidence
# would have been a density per unit of $\log y$. To turn that into a density per foot, each car
# needs Lab 4's Jacobian, which here is the factor $d\log y/dy = 1/y$. The log-normal density has it
# built in.
#
# **Quick check J.** A friend does fit a normal model to `np.log(distance)`. What number must she
# add to her log evidence before she compares it with ours? Call it `correction`.

# %%
# Your answer to quick check J
# BEGIN SOLUTION
correction = np.sum(np.log(1 / distance))
print(f"{correction:.1f}")
# END SOLUTION

# %%
check("J", correction)

# %%
record(
    slope_mean=line["b"].mean(),
    least_squares_slope=least_squares[1],
    line_log_evidence=line.log_evidence,
    best_car_model=car_ranking.index[0],
    risk_at_31=risk,
    shuttle_log_evidence=shuttle.log_evidence,
    laplace_log_evidence=log_evidence,
    best_predictors=ranking.index[0],
)

# %% tags=["solution"]
check.assert_all_right()

# %% [markdown]
# ## Recap
#
# - A regression is a likelihood that depends on predictors. Centre and scale them, so that the
#   priors mean something.
# - For a derived quantity, apply the formula to every joint draw. Summarise last.
# - One new case is less certain than the line. Beyond the data, the model's form matters more than
#   its intervals show.
# - Laplace replaces the posterior by a normal curve at its peak. It is quick, and it misses
#   skewness.
# - The evidence rewards fit and charges for flexibility, at a price that the prior sets.
#
# **Next:** fit a dose–response curve in the exercise on the [bioassay](exercise_10_bioassay.ipynb).
# Then [Lab 10](lab_10_hierarchical_models.ipynb) lets the data choose the width of a prior.

# %%
check.progress()
