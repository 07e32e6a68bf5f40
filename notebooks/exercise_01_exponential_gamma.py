# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Exercise 1: Waiting times and the gamma prior
#
# Calls reach a quiet help desk at random, and you have timed the waits between a few of them. How
# fast do calls arrive, and how long will you wait for the next? For this model both questions can
# be answered with pencil and paper, and a single integral does all the work.
#
# By the end you will be able to
#
# - prove that a prior is conjugate;
# - derive a marginal likelihood and a predictive distribution, with every constant in place;
# - test your own algebra, by numerical integration and by simulation.
#
# **Before this:** [conjugate priors](lab_02_conjugate_priors.ipynb), and a first course in
# calculus. **Time:** about 105 minutes.
#
# Each proof ends in a formula. Write the formula as a Python function, and the `check` cell after
# it will try it on several inputs. If you are stuck, `check.hint("1a")` gives a hint.

# %% tags=["parameters"]
seed = 1  # of any simulated waits, and of the draws in part 1i
n = None  # None uses the four fixed waits; a number simulates that many

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import integrate, special, stats

import bayeslab as bl
from bayeslab.course import Checker, dataset, record, whole_number

bl.plots.use_theme()
seed = whole_number("seed", seed)

# %% [markdown]
# ## The model, and one integral
#
# Given the rate $\lambda$, in calls per hour, the waits $x_1, \dots, x_n$ are independent and
# *exponential*. A rate can be any positive number, so we give it a *gamma prior*: a gamma
# distribution, with shape $\alpha$ and rate $\beta$, as in lab 2. The two densities are
#
# $$
# p(x_i \mid \lambda) = \lambda e^{-\lambda x_i}, \qquad
# p(\lambda) = \frac{\beta^\alpha}{\Gamma(\alpha)}\,\lambda^{\alpha-1} e^{-\beta\lambda},
# $$
#
# for positive $x_i$ and $\lambda$. This gamma distribution has mean $\alpha/\beta$ and variance
# $\alpha/\beta^2$. Beware that NumPy and SciPy take its *scale*, which is $1/\beta$.
#
# The gamma function is defined by $\Gamma(a) = \int_0^\infty u^{a-1} e^{-u}\,du$, and it obeys
# $\Gamma(a + 1) = a\,\Gamma(a)$. Substituting $u = b\lambda$ in the definition gives what we will
# call the **gamma integral**. For any positive $a$ and $b$,
#
# $$\int_0^\infty \lambda^{a-1} e^{-b\lambda}\,d\lambda = \frac{\Gamma(a)}{b^a}.$$
#
# It says that a gamma density has area 1. The factor $b^a/\Gamma(a)$ that makes it so is the
# density's *normalising constant*.
#
# Your proofs should hold for any data and any $\alpha$ and $\beta$. When we need numbers, we use
# these waits, in hours, and the prior Gamma(3, 2).

# %% tags=["data"]
waits = dataset("exercise_01_exponential_gamma", seed=seed, n=n)

# %%
check = Checker("exercise_01_exponential_gamma", waits)
alpha, beta = 3, 2
print(f"{len(waits)} waits:", np.array2string(waits, precision=2, threshold=12))

# %% [markdown]
# ## The posterior
#
# ### 1a. The likelihood
#
# The *likelihood* is the joint density of all the waits, read as a function of $\lambda$. Show that
# it depends on the waits only through their number and their total, and write its logarithm.
#
# <!-- BEGIN SOLUTION -->
# The waits are independent, so their densities multiply. With $T = \sum_i x_i$ for the total,
#
# $$
# \begin{aligned}
# p(x \mid \lambda) &= \prod_{i=1}^n \lambda e^{-\lambda x_i} \\
# &= \lambda^n e^{-\lambda x_1 - \dots - \lambda x_n} = \lambda^n e^{-\lambda T}.
# \end{aligned}
# $$
#
# Only $n$ and $T$ appear, so they hold all that the data say about $\lambda$: they are *sufficient*.
# The logarithm is $n\log\lambda - \lambda T$.
# <!-- END SOLUTION -->


# %%
def log_likelihood(rate, x):
    """The log of the joint density of the array of waits x."""
    # BEGIN SOLUTION
    return len(x) * np.log(rate) - rate * np.sum(x)
    # END SOLUTION


# %%
check("1a", log_likelihood)

# %% [markdown]
# ### 1b. The prior is conjugate
#
# A family of priors is *conjugate* to a likelihood if the posterior always belongs to the same
# family. Prove that the gamma family is conjugate here, and return the posterior's shape $\alpha'$
# and rate $\beta'$.
#
# <!-- BEGIN SOLUTION -->
# Multiply the likelihood by the prior, and collect the powers of $\lambda$ and the exponentials:
#
# $$
# \begin{aligned}
# p(x \mid \lambda)\,p(\lambda) &= \lambda^n e^{-\lambda T} \cdot
#   \frac{\beta^\alpha}{\Gamma(\alpha)}\,\lambda^{\alpha-1} e^{-\beta\lambda} \\
# &= \frac{\beta^\alpha}{\Gamma(\alpha)}\,\lambda^{(\alpha+n)-1} e^{-(\beta+T)\lambda}.
# \end{aligned}
# $$
#
# Put $\alpha' = \alpha + n$ and $\beta' = \beta + T$, which are both positive. Bayes' theorem
# divides this product by its integral over $\lambda$. The constant in front cancels, and the gamma
# integral supplies the denominator:
#
# $$
# p(\lambda \mid x)
# = \frac{\lambda^{\alpha'-1} e^{-\beta'\lambda}}{\int_0^\infty u^{\alpha'-1} e^{-\beta' u}\,du}
# = \frac{\beta'^{\,\alpha'}}{\Gamma(\alpha')}\,\lambda^{\alpha'-1} e^{-\beta'\lambda}.
# $$
#
# That is the density of Gamma$(\alpha + n,\ \beta + T)$, so the family is conjugate. ∎
#
# The prior acts like $\alpha$ earlier calls that took $\beta$ hours to arrive.
# <!-- END SOLUTION -->


# %%
def update(x, alpha, beta):
    """The posterior's (shape, rate) after the array of waits x."""
    # BEGIN SOLUTION
    return alpha + len(x), beta + np.sum(x)
    # END SOLUTION


# %%
check("1b", update)

# %% [markdown]
# ### 1c. How fast do calls arrive?
#
# For your `waits`, find the posterior mean and standard deviation of $\lambda$. Put them in
# `rate_mean` and `rate_sd`.

# %%
# BEGIN SOLUTION
shape, rate = update(waits, alpha, beta)
rate_mean, rate_sd = shape / rate, np.sqrt(shape) / rate
print(f"Gamma({shape}, {rate:.5g}): mean {rate_mean:.4f}, sd {rate_sd:.4f} calls per hour")
# END SOLUTION

# %%
check("1c", (rate_mean, rate_sd))

# %% [markdown]
# ## The marginal likelihood
#
# ### 1d. Derive it
#
# The *marginal likelihood*, or *evidence*, is the density of the data when $\lambda$ is averaged
# over its prior:
#
# $$p(x) = \int_0^\infty p(x \mid \lambda)\,p(\lambda)\,d\lambda.$$
#
# It says how well the model as a whole predicted what happened. Find it in closed form, and return
# its natural logarithm. Work in logarithms throughout, using `special.gammaln` for $\log\Gamma$,
# because $\Gamma(172)$ is already too large for a floating-point number.
#
# <!-- BEGIN SOLUTION -->
# The integrand is the product that we found in part 1b. This time there is nothing for the constant
# to cancel with, so it stays:
#
# $$
# \begin{aligned}
# p(x) &= \frac{\beta^\alpha}{\Gamma(\alpha)} \int_0^\infty \lambda^{\alpha'-1}
#   e^{-\beta'\lambda}\,d\lambda \\
# &= \frac{\beta^\alpha}{\Gamma(\alpha)} \cdot \frac{\Gamma(\alpha + n)}{(\beta + T)^{\alpha+n}},
# \end{aligned}
# $$
#
# by the gamma integral with $a = \alpha'$ and $b = \beta'$. ∎
#
# It is the prior's normalising constant divided by the posterior's. With no data the two are the
# same and the evidence is 1, as it must be. Its logarithm is
#
# $$
# \begin{aligned}
# \log p(x) &= \alpha\log\beta - \log\Gamma(\alpha) \\
# &\quad {} + \log\Gamma(\alpha') - \alpha'\log\beta'.
# \end{aligned}
# $$
# <!-- END SOLUTION -->


# %%
def log_evidence(x, alpha, beta):
    """The log marginal likelihood of the array of waits x."""
    # BEGIN SOLUTION
    shape, rate = update(x, alpha, beta)
    log_prior_constant = alpha * np.log(beta) - special.gammaln(alpha)
    log_posterior_constant = shape * np.log(rate) - special.gammaln(shape)
    return log_prior_constant - log_posterior_constant
    # END SOLUTION


# %%
check("1d", log_evidence)

# %% [markdown]
# ### 1e. Confirm it by numerical integration
#
# A computer can test both results without knowing any of your algebra. Evaluate likelihood times
# prior at each of the `rates` below, and put the logarithm of the area under that curve in
# `log_area`. The rates are unevenly spaced, so use `integrate.trapezoid(heights, rates)`, which
# joins the points by straight lines and adds up the areas beneath them.
#
# A product of many densities can underflow to zero. So, as in lab 1, work with its logarithm, and
# subtract the greatest value before you exponentiate. Then compare `log_area` with your formula.

# %%
rates = np.geomspace(1e-6, 100, 50_001)
# BEGIN SOLUTION
log_product = log_likelihood(rates, waits) + stats.gamma.logpdf(rates, alpha, scale=1 / beta)
curve = np.exp(log_product - log_product.max())
area = integrate.trapezoid(curve, rates)
log_area = np.log(area) + log_product.max()
print(f"by integration {log_area:.5f}, by formula {log_evidence(waits, alpha, beta):.5f}")
# END SOLUTION

# %%
check("1e", log_area)

# %% [markdown]
# Now divide the curve by its area, and plot it over the posterior density from part 1b.

# %% alt="Prior and posterior densities of the rate of calls per hour. The posterior is taller and narrower than the prior, and dots found by numerical integration lie on the curve given by the formula."
# BEGIN SOLUTION
posterior = stats.gamma(shape, scale=1 / rate)
ax = bl.plots.densities(
    {"prior": bl.Gamma(shape=alpha, rate=beta), "posterior, by formula": posterior},
    xlabel=r"rate $\lambda$ (calls per hour)",
    span=(0, max(4, posterior.ppf(0.999))),
)
low, high = posterior.interval(0.998)
dots = np.searchsorted(rates, np.linspace(low, high, 20))  # the positions of 20 of the rates
ax.plot(rates[dots], curve[dots] / area, "o", color="0.25", ms=4, label="posterior, by integration")
ax.legend()
plt.show()
# END SOLUTION

# %% [markdown] tags=["solution"]
# The dots, which owe nothing to the proof, lie on the gamma curve. Eyes are forgiving, so we also
# insist on agreement to about six figures, with the integral and with the package's exact solver.

# %% tags=["solution"]
exact = bl.exact(bl.ExponentialGamma(shape=alpha, rate=beta), waits)
np.testing.assert_allclose(curve / area, posterior.pdf(rates), rtol=1e-6, atol=1e-12)
np.testing.assert_allclose(log_area, log_evidence(waits, alpha, beta), rtol=0, atol=1e-6)
np.testing.assert_allclose(exact.log_evidence, log_evidence(waits, alpha, beta))

# %% [markdown]
# ## The next wait
#
# ### 1f. The predictive is a Lomax distribution
#
# Let $t$ be the next wait. If we knew $\lambda$, its density would be $\lambda e^{-\lambda t}$.
# Since we do not, we average that over the posterior, and get the *posterior predictive* density:
#
# $$p(t \mid x) = \int_0^\infty \lambda e^{-\lambda t}\,p(\lambda \mid x)\,d\lambda.$$
#
# The *Lomax* distribution with shape $c$ and scale $s$ has density
#
# $$\frac{c}{s}\left(1 + \frac{t}{s}\right)^{-(c+1)}, \qquad t \ge 0.$$
#
# Prove that the predictive is a Lomax distribution, find its $c$ and $s$, and write its density.
#
# <!-- BEGIN SOLUTION -->
# Put in the posterior from part 1b, and take its constant outside the integral:
#
# $$
# p(t \mid x) = \frac{\beta'^{\,\alpha'}}{\Gamma(\alpha')}
# \int_0^\infty \lambda^{(\alpha'+1)-1} e^{-(\beta'+t)\lambda}\,d\lambda.
# $$
#
# This is the gamma integral once more, with $a = \alpha' + 1$ and $b = \beta' + t$. Since
# $\Gamma(\alpha' + 1) = \alpha'\,\Gamma(\alpha')$,
#
# $$
# p(t \mid x) = \frac{\beta'^{\,\alpha'}}{\Gamma(\alpha')} \cdot
# \frac{\Gamma(\alpha' + 1)}{(\beta' + t)^{\alpha'+1}}
# = \frac{\alpha'\,\beta'^{\,\alpha'}}{(\beta' + t)^{\alpha'+1}}.
# $$
#
# Divide the top and the bottom by $\beta'^{\,\alpha'+1}$:
#
# $$p(t \mid x) = \frac{\alpha'}{\beta'}\left(1 + \frac{t}{\beta'}\right)^{-(\alpha'+1)}.$$
#
# This is the Lomax density with shape $c = \alpha + n$ and scale $s = \beta + T$. ∎
#
# Notice that the gamma's *rate* has become the Lomax *scale*. The units confirm it: $\beta'$ is a
# number of hours, and so is $t$.
# <!-- END SOLUTION -->


# %%
def predictive_density(t, x, alpha, beta):
    """The density of the next wait at t, given the array of waits x and the prior."""
    # BEGIN SOLUTION
    c, s = update(x, alpha, beta)
    return c / s * (1 + t / s) ** -(c + 1)
    # END SOLUTION


# %%
check("1f", predictive_density)

# %% [markdown]
# ### 1g. The chance of a long wait
#
# Derive the predictive probability that the next wait is longer than $t$.
#
# <!-- BEGIN SOLUTION -->
# Integrate the density from $t$ upwards. With $v = 1 + u/s$ we have $du = s\,dv$, and so
#
# $$
# \begin{aligned}
# &\int_t^\infty \frac{c}{s}\left(1 + \frac{u}{s}\right)^{-(c+1)} du \\
# &\quad = \int_{1+t/s}^\infty c\,v^{-(c+1)}\,dv \\
# &\quad = \left(1 + \frac{t}{s}\right)^{-c}.
# \end{aligned}
# $$
#
# At $t = 0$ this is 1, which shows that the density in part 1f has the right constant. ∎
# <!-- END SOLUTION -->


# %%
def chance_of_longer(t, x, alpha, beta):
    """The probability that the next wait exceeds t, given the array of waits x and the prior."""
    # BEGIN SOLUTION
    c, s = update(x, alpha, beta)
    return (1 + t / s) ** -c
    # END SOLUTION


# %%
check("1g", chance_of_longer)

# %% [markdown]
# ### 1h. A typical wait
#
# Find a formula for the median of the next wait. Put its value for your `waits` in `median_wait`.
#
# <!-- BEGIN SOLUTION -->
# The median is exceeded with probability one half. So $(1 + t/s)^{-c} = 1/2$, which gives
# $1 + t/s = 2^{1/c}$ and $t = s\,(2^{1/c} - 1)$.
# <!-- END SOLUTION -->

# %%
# BEGIN SOLUTION
median_wait = rate * (2 ** (1 / shape) - 1)
print(f"The next wait is Lomax({shape}, {rate:.5g}), with median {median_wait:.4f} hours.")
# END SOLUTION

# %%
check("1h", median_wait)

# %% [markdown]
# ### 1i. Confirm it by simulation
#
# The integral in part 1f is also a recipe: draw a rate from the posterior, then draw a wait with
# that rate. Follow it 100,000 times, and put the share of waits longer than 3 hours in
# `share_long`. Does it agree with part 1g?

# %%
rng = np.random.default_rng([seed, 1])
# BEGIN SOLUTION
drawn_rates = rng.gamma(shape, scale=1 / rate, size=100_000)
next_waits = rng.exponential(scale=1 / drawn_rates)
share_long = np.mean(next_waits > 3)
print(f"simulated {share_long:.3f}, by formula {chance_of_longer(3, waits, alpha, beta):.3f}")
# END SOLUTION

# %%
check("1i", share_long)

# %% [markdown] tags=["solution"]
# The tempting route skips the first draw. It plugs the posterior mean of $\lambda$ into the
# exponential distribution, as if the rate were known. Here are all three answers for several waits.

# %% tags=["solution"]
hours = np.arange(1, 7)
tails = {
    "Lomax": chance_of_longer(hours, waits, alpha, beta),
    "simulated": np.array([np.mean(next_waits > t) for t in hours]),
    "plug-in": np.exp(-rate_mean * hours),
}
assert np.all(tails["plug-in"] < tails["Lomax"])
table = pd.DataFrame(tails, index=pd.Index(hours, name="longer than (hours)"))
table.T.map("{:.3g}".format)

# %% alt="Chance of a wait longer than t hours against t, on a log scale. The plug-in exponential falls in a straight line. The Lomax curve bends away above it, and the simulated dots follow the Lomax." tags=["solution"]
t, colours = np.linspace(0, 6, 100), bl.plots.COLOURS
_, ax = plt.subplots()
ax.semilogy(t, chance_of_longer(t, waits, alpha, beta), color=colours["predictive"], label="Lomax")
ax.plot(t, np.exp(-rate_mean * t), "--", color=colours["wrong"], label="plug-in exponential")
ax.plot(hours, tails["simulated"], "o", color=colours["data"], label="simulated")
ax.set(xlabel="$t$ (hours)", ylabel="chance of a wait longer than $t$")
ax.legend()
plt.show()

# %% [markdown] tags=["solution"]
# On this logarithmic axis the plug-in answer is a straight line. The simulated points follow the
# Lomax curve, which bends away above it. The rate *might* be lower than its mean, and then long
# waits are far more likely. The gap closes as data accumulate, but the plug-in always understates
# the chance of a long wait.

# %% [markdown]
# ### 1j. The evidence is a record of forecasts
#
# The marginal likelihood and the predictive are closely related. Suppose that you forecast each
# wait before seeing it, from the waits that came earlier. Prove that the log predictive densities
# of what then happened add up to the log evidence. Return those $n$ log densities as an array.
#
# <!-- BEGIN SOLUTION -->
# Write $\alpha_i$ and $\beta_i$ for the posterior's parameters after $i$ waits, so that
# $\alpha_i = \alpha_{i-1} + 1$ and $\beta_i = \beta_{i-1} + x_i$. Let
# $Z_i = \Gamma(\alpha_i)/\beta_i^{\alpha_i}$. The middle step of part 1f, at $t = x_i$, then says
#
# $$
# p(x_i \mid x_1, \dots, x_{i-1})
# = \frac{\beta_{i-1}^{\alpha_{i-1}}}{\Gamma(\alpha_{i-1})} \cdot \frac{\Gamma(\alpha_i)}{\beta_i^{\alpha_i}}
# = \frac{Z_i}{Z_{i-1}}.
# $$
#
# In the product of these over $i$, everything cancels but $Z_n/Z_0$, and that is the marginal
# likelihood of part 1d. Taking logarithms turns the product into a sum. ∎
#
# The result holds for every model. It is the *chain rule* of probability,
#
# $$
# p(x_1, x_2, x_3) = p(x_1)\,p(x_2 \mid x_1)\,p(x_3 \mid x_1, x_2),
# $$
#
# and so on for more.
# <!-- END SOLUTION -->


# %%
def forecast_scores(x, alpha, beta):
    """For each wait in the array x, the log predictive density that it had just beforehand."""
    # BEGIN SOLUTION
    densities = []
    for i in range(len(x)):
        earlier = x[:i]
        densities.append(predictive_density(x[i], earlier, alpha, beta))
    return np.log(densities)
    # END SOLUTION


# %%
check("1j", forecast_scores)

# %% [markdown]
# Confirm, for your `waits`, that they add up to the log evidence.

# %%
# BEGIN SOLUTION
scores = np.array(forecast_scores(waits, alpha, beta))
np.testing.assert_allclose(scores.sum(), log_area, rtol=0, atol=1e-5)
print(np.array2string(scores, precision=4, threshold=12), f"add up to {scores.sum():.5f}")
# END SOLUTION

# %% [markdown] tags=["solution"]
# That makes three routes to the same log evidence. These are the headline results.

# %% tags=["solution"]
check.assert_all_right()
record(
    posterior_shape=shape,
    posterior_rate=rate,
    log_evidence=log_evidence(waits, alpha, beta),
    predictive_median=median_wait,
)

# %% [markdown]
# ## Recap
#
# - To find a posterior you may drop constants and recognise the shape that is left. To find an
#   evidence or a predictive you must keep every one.
# - A predictive averages over the parameter, and so allows for what you still do not know.
# - Numerical integration and simulation each take a few lines, and will catch a slip in a proof.
#
# **Next:** [lab 3](lab_03_credible_intervals.ipynb) sums up a posterior in an interval. Keep your
# formulas: after lab 4, exercise 4 puts them to work in choosing a model.

# %%
check.progress()
