# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Lab 2: Conjugate priors
#
# **A basketball player takes some free throws while you watch. How good is she, and how many of her
# next ten will go in?**
#
# In [Lab 1](lab_01_grid_approximation.ipynb) we reached a posterior by brute force, multiplying
# prior by likelihood at every node of a mesh. For some models a few lines of algebra do the whole
# job, exactly, and show *why* the answer is what it is. By the end you will be able to:
#
# - derive a posterior by recognising the form of a density;
# - read a prior as a number of earlier observations, and update it one observation at a time;
# - derive the evidence, and a predictive distribution for new data;
# - update a rate from counts, and a mean from measurements;
# - solve Lab 1's heights without a mesh.
#
# **Before you start:** Lab 1, and the laws of exponents. **Time:** about 120 minutes, in two sittings
# of 60. The first is about free throws; the second carries the same ideas to counts and heights.

# %% tags=["parameters"]
seed = 1  # for simulated data
n = None  # None uses the fixed data; a number simulates that many shots and heights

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
data = dataset("lab_02_conjugate_priors", seed=seed, n=n)

# %% [markdown]
# Here is the record of the session, made up for this lab: 1 for a hit and 0 for a miss.

# %%
check = Checker("lab_02_conjugate_priors", data)
shots = data["shots"]
hits = int(shots.sum())
misses = len(shots) - hits
print(f"{hits} hits and {misses} misses, beginning {shots[:20]}")

# %% [markdown]
# ## A likelihood, and a prior that fits it
#
# Suppose that each shot goes in with the same unknown chance $\theta$ (theta), independently of the
# others once $\theta$ is given. Every hit contributes a factor $\theta$ to the probability of the record,
# and every miss a factor $1-\theta$. With $s$ hits in $n$ shots, the likelihood is
#
# $$p(x \mid \theta) = \theta^{s}(1-\theta)^{n-s}.$$
#
# We are about to multiply this by a prior. The product will be simplest if the prior is also a
# power of $\theta$ times a power of $1-\theta$. That describes the **beta distribution**,
# $\mathrm{Beta}(a, b)$, whose density on $0 < \theta < 1$ is
#
# $$p(\theta) = \frac{\theta^{a-1}(1-\theta)^{b-1}}{B(a, b)}, \qquad a > 0,\ b > 0.$$
#
# The numerator, which holds everything that depends on $\theta$, is called the **kernel**. The
# denominator is the area under the kernel, so dividing by it makes the area 1. It is known as the
# *beta function*, and a computer can look it up:
#
# $$B(a, b) = \int_0^1 \theta^{a-1}(1-\theta)^{b-1}\,d\theta.$$
#
# The mean of $\mathrm{Beta}(a, b)$ is $a/(a+b)$, and larger numbers make it narrower.
# $\mathrm{Beta}(1, 1)$ is flat. Before the session we think that a club player scores about 60% of the
# time, though 40% or 80% would not astonish us. $\mathrm{Beta}(6, 4)$ says just that. The package always
# takes a distribution's parameters by name, so that nobody has to remember their order.

# %%
a, b = 6, 4
prior = bl.Beta(a=a, b=b)
print(f"prior mean {prior.mean():.2f}, standard deviation {prior.sd():.2f}")

# %% [markdown]
# Two densities with the same kernel are the same density, since only one constant can make the area 1.
# So if you **recognise a kernel**, you know the whole distribution. This is the first of the lab's two tricks.
#
# **Quick check A.** A density on $0 < \theta < 1$ is proportional to $\theta^4(1-\theta)^2$. Which beta
# distribution is it? Set `kernel_mean` to its mean. (If you are stuck, try `check.hint("A")`.)

# %%
# Your answer to quick check A
# BEGIN SOLUTION
# The powers are a - 1 and b - 1, so this is Beta(5, 3).
kernel_mean = 5 / (5 + 3)
# END SOLUTION

# %%
check("A", kernel_mean)

# %% [markdown]
# ## The update
#
# Bayes' theorem says that the posterior is proportional to likelihood times prior. Drop every
# factor that does not involve $\theta$, and collect the powers:
#
# $$
# \begin{aligned}
# p(\theta \mid x) &\propto \theta^{s}(1-\theta)^{n-s} \times \theta^{a-1}(1-\theta)^{b-1} \\
#   &= \theta^{(a+s)-1}(1-\theta)^{(b+n-s)-1}.
# \end{aligned}
# $$
#
# This is the kernel of a beta distribution again. So, without doing any integral,
#
# $$
# \begin{gathered}
# \theta \mid x \sim \mathrm{Beta}(a_n, b_n), \\
# a_n = a + s, \qquad b_n = b + n - s.
# \end{gathered}
# $$
#
# The sign $\sim$ is read "has the distribution", and a subscript $n$ means "after $n$ observations".
#
# A family of priors is **conjugate** to a likelihood when the posterior always stays in the family.
# Learning then comes down to changing a few numbers. Here, add the hits to $a$ and the misses to $b$.


# %%
def update(a, b, shots):
    """The parameters of the beta posterior, from those of the prior."""
    return a + shots.sum(), b + (1 - shots).sum()


a_n, b_n = update(a, b, shots)

# %% [markdown]
# The package knows this pair as `BinomialBeta`, and calls the chance `p`. Its `n=1` says that each
# observation is a single trial. `bl.exact` solves a conjugate model by its formulas, and had better
# agree with us.

# %%
model = bl.BinomialBeta(n=1, a=a, b=b)
post = bl.exact(model, shots)
assert (post["p"].a, post["p"].b) == (a_n, b_n)
post["p"]

# %% [markdown]
# To draw the likelihood beside the two densities we scale it to have area 1. By the same trick of
# recognising a kernel, that makes it $\mathrm{Beta}(s+1,\ n-s+1)$.

# %% alt="Prior, scaled likelihood and posterior against the chance of a hit. The prior is a broad hill and the likelihood a narrower one, and the posterior peaks between the two."
scaled_likelihood = bl.Beta(a=hits + 1, b=misses + 1)
curves = {"prior": prior, "likelihood (scaled)": scaled_likelihood, "posterior": post["p"]}
bl.plots.densities(curves, xlabel=r"chance of a hit, $\theta$", span=(0, 1))
plt.show()
for name, curve in curves.items():
    print(f"The {name} peaks at {curve.mode():.3f}")

# %% [markdown]
# The posterior's peak lies between the other two: it is a compromise between what we thought and
# what we saw. Notice also that the update used the data only through $s$ and $n$. The order of the
# shots is irrelevant, and we say that the number of hits is a **sufficient statistic**.
#
# ## A prior is earlier data
#
# In the update, $a$ is treated exactly like hits and $b$ exactly like misses. So the prior acts as
# though we had already watched $a + b$ shots and seen $a$ go in. Call $a + b$ the prior's
# **strength**. Splitting the posterior mean, $\mathrm{E}[\theta \mid x]$, into two fractions shows the
# terms of the compromise:
#
# $$
# \begin{aligned}
# \mathrm{E}[\theta \mid x] &= \frac{s+a}{a+b+n} \\
# &= \underbrace{\frac{n}{a+b+n}}_{w}\cdot\frac{s}{n} +
#   \underbrace{\frac{a+b}{a+b+n}}_{1-w}\cdot\frac{a}{a+b}.
# \end{aligned}
# $$
#
# It is a weighted average of the observed share of hits and the prior mean. Each is weighted by the
# number of shots behind it, real or imagined. Throughout the course, $w$ is **the data's weight**, and
# the prior has the rest.

# %%
w = len(shots) / (a + b + len(shots))
blend = w * shots.mean() + (1 - w) * prior.mean()
np.testing.assert_allclose(blend, post["p"].mean())
print(f"{w:.3f} × {shots.mean():.3f} + {1 - w:.3f} × {prior.mean():.3f} = {blend:.3f}")

# %% [markdown]
# As $n$ grows, $w$ rises to 1, and people who began with different beta priors come to agree.
# This also gives you a way to choose a prior. Ask for a best guess, and for the number of shots that
# the guess is worth. Ours was 0.6, worth ten shots: six imagined hits and four imagined misses.
#
# **Question 1.** Her coach guesses that her chance is 0.75, and reckons that guess to be worth 40 shots. Turn
# this into a beta prior and update it with `shots`. Set `coach_a` and `coach_b` to the two
# parameters of the coach's posterior.

# %%
# Your answer to question 1
# BEGIN SOLUTION
coach_a, coach_b = update(40 * 0.75, 40 * 0.25, shots)
# END SOLUTION

# %%
check("1", (coach_a, coach_b))

# %% [markdown]
# Let us hold our own guess at 0.6 and vary the strength. Here is a stubborn prior, worth 100 shots.


# %% alt="Prior, likelihood and posterior against the chance of a hit, for a prior worth 100 shots. The prior is narrow, and the posterior stays close to it, moving only a little towards the likelihood."
@bl.freeze  # keeps a copy of the variables that it uses, so that you can reuse their names
def show_strength(strength):
    """Draw the update from a prior with mean 0.6 that is worth this many shots."""
    a, b = 0.6 * strength, 0.4 * strength
    a_n, b_n = update(a, b, shots)
    thetas = np.linspace(0.001, 0.999, 500)
    shapes = {"prior": (a, b), "likelihood": (hits + 1, misses + 1), "posterior": (a_n, b_n)}
    _, ax = plt.subplots(layout="none")
    for name, (first, second) in shapes.items():
        ax.plot(thetas, stats.beta.pdf(thetas, first, second), color=COLOURS[name], label=name)
    w = len(shots) / (strength + len(shots))
    title = f"Data's weight {w:.0%}, posterior mean {a_n / (a_n + b_n):.3f}"
    ax.set(title=title, xlabel="chance of a hit, θ", ylabel="density", xlim=(0, 1), ylim=0)
    ax.legend(loc="upper left")
    plt.show()


show_strength(100)

# %% [markdown]
# The title gives the data's weight $w$. Until the real shots rival the 100 imagined ones, the
# posterior stays close to the prior.
#
# **Explore.** Slide the strength down until the posterior all but covers the likelihood, then up
# until it clings to the prior. Before you move it, predict the strength at which the posterior mean
# lies exactly half-way between 0.6 and the share of hits. (The slider needs a running notebook.)

# %% alt="Prior, likelihood and posterior against the chance of a hit, for a prior of the chosen strength. A weak prior leaves the posterior near the likelihood, and a strong one holds it near the prior. The title gives the data's weight." tags=["explorer", "nbval-ignore-output"]
strengths = [3, 5, 10, 15, 20, 30, 50, 100, 200, 500, 1000]
explorer = interact(show_strength, strength=SelectionSlider(options=strengths, value=10))

# %% [markdown]
# ## One shot at a time
#
# We need not wait for the end of the session. Split the data into an earlier part $x$ and a later
# part $y$. They are independent given $\theta$, so their likelihoods multiply, and
#
# $$
# \begin{aligned}
# p(\theta \mid x, y) &\propto
#   p(y \mid \theta)\,\underbrace{p(x \mid \theta)\,p(\theta)}_{\propto\; p(\theta \mid x)} \\
# &\propto p(y \mid \theta)\,p(\theta \mid x).
# \end{aligned}
# $$
#
# That is Bayes' theorem for $y$ alone, with the posterior after $x$ in the place of the prior. As in
# Lab 0, *the last posterior is the next prior.* What conjugacy adds is that two numbers are all we
# have to remember overnight. Here we feed `update` one shot at a time, always starting from its last answer.

# %%
all_a, all_b = [a], [b]
for shot in shots:
    next_a, next_b = update(all_a[-1], all_b[-1], shot)
    all_a.append(next_a)
    all_b.append(next_b)
assert (all_a[-1], all_b[-1]) == (a_n, b_n)

# %% [markdown]
# Step by step or all at once, we end in the same place. The figure follows the posterior mean, with a
# band for each posterior's 95% equal-tail interval.

# %% alt="Line chart of the posterior mean chance of a hit against the number of shots seen, inside a 95% band. The line rises with each hit and drops with each miss, and the band slowly narrows."
seen = np.arange(len(shots) + 1)
running = stats.beta(all_a, all_b)  # all the posteriors at once
low, high = running.interval(0.95)
plt.plot(seen, running.mean(), color=COLOURS["posterior"], label="posterior mean")
plt.fill_between(seen, low, high, color=COLOURS["posterior"], alpha=0.2, label="95% interval")
plt.gca().set(xlabel="shots seen", ylabel=r"chance of a hit, $\theta$", ylim=(0, 1))
plt.locator_params(axis="x", integer=True)
plt.legend(loc="lower right")
plt.show()
print(f"width of the band: {high[0] - low[0]:.3f} at first, {high[-1] - low[-1]:.3f} at the end")

# %% [markdown]
# Every hit nudges the mean up and every miss knocks it down. The nudges tend to shrink, since each
# new shot is a smaller share of all that we know.
#
# **Quick check B.** A team-mate's prior was flat, and after yesterday's session her posterior is
# $\mathrm{Beta}(9, 5)$. This morning she misses twice and then scores once. Set `morning_mean` to the
# posterior mean of her chance now.

# %%
# Your answer to quick check B
# BEGIN SOLUTION
morning_a, morning_b = update(9, 5, np.array([0, 0, 1]))
morning_mean = morning_a / (morning_a + morning_b)
# END SOLUTION

# %%
check("B", morning_mean)

# %% [markdown]
# ## The constant we dropped
#
# The evidence is the probability of the data, averaged over the prior. It is also called the
# **marginal likelihood**, since $\theta$ has been added over. This time we must keep every constant:
#
# $$
# \begin{aligned}
# p(x) &= \int_0^1
#   \theta^{s}(1-\theta)^{n-s}\,\frac{\theta^{a-1}(1-\theta)^{b-1}}{B(a, b)}\,d\theta \\
# &= \frac{1}{B(a, b)} \int_0^1 \theta^{a_n-1}(1-\theta)^{b_n-1}\,d\theta \\
# &= \frac{B(a_n, b_n)}{B(a, b)}.
# \end{aligned}
# $$
#
# The last step is the second trick: **the integral of a kernel is that family's constant**, which we
# can look up. Probabilities of whole data sets are tiny, so we work with logarithms; `special.betaln`
# is $\log B$.

# %%
log_evidence = special.betaln(a_n, b_n) - special.betaln(a, b)
np.testing.assert_allclose(log_evidence, post.log_evidence)
print(f"log evidence {log_evidence:.4f}")

# %% [markdown]
# This is the log probability of this very sequence of hits and misses. Alone it means little. In
# [Lab 4](lab_04_bayes_factors.ipynb) it becomes the score by which models are compared.
#
# **Quick check C.** Before the session, under our $\mathrm{Beta}(6, 4)$ prior, how probable was it that
# she would begin with hit, hit, miss, in that order? Call that probability `opening`.

# %%
# Your answer to quick check C
# BEGIN SOLUTION
opening = np.exp(special.betaln(a + 2, b + 1) - special.betaln(a, b))
# END SOLUTION

# %%
check("C", opening)

# %% [markdown]
# ## Predicting the next shots
#
# Let $y$ be the number of hits in her next $m$ shots. If we knew $\theta$, then $y$ would be
# *binomial*: each order of $y$ hits has probability $\theta^y(1-\theta)^{m-y}$, and there are
# $\binom{m}{y}$ such orders. We do not know $\theta$, so, as in Lab 1, we average over the posterior. The
# result is the **posterior predictive distribution**, and the second trick does the integral:
#
# $$
# \begin{aligned}
# p(y \mid x) &= \int_0^1 \binom{m}{y}\theta^{y}(1-\theta)^{m-y} \\
# &\qquad {} \times \frac{\theta^{a_n-1}(1-\theta)^{b_n-1}}{B(a_n, b_n)}\,d\theta \\
# &= \binom{m}{y}\frac{1}{B(a_n, b_n)} \\
# &\qquad {} \times \int_0^1 \theta^{(a_n+y)-1}(1-\theta)^{(b_n+m-y)-1}\,d\theta \\
# &= \binom{m}{y}\frac{B(a_n+y,\ b_n+m-y)}{B(a_n, b_n)}.
# \end{aligned}
# $$
#
# This is the **beta-binomial** distribution. With the prior's $a$ and $b$ in it, the same formula
# gives the **prior predictive**: what we expected before seeing any data. We work out the chance of
# every score from 0 to 10, and check it against the package, where the `density` of a count is its
# probability.

# %%
m = 10
y = np.arange(m + 1)
log_ratio = special.betaln(a_n + y, b_n + m - y) - special.betaln(a_n, b_n)
chances = special.comb(m, y) * np.exp(log_ratio)
next_ten = bl.BetaBinomial(n=m, a=a_n, b=b_n)
np.testing.assert_allclose(chances, next_ten.density(y))

# %% [markdown]
# The tempting route is to skip the integral, and plug the posterior mean into the binomial as if it
# were the truth. Let us see what that costs.

# %% alt="Paired bars of the probability of 0 to 10 hits in the next ten shots, under the predictive distribution and the plug-in. The plug-in is taller in the middle, and the predictive is taller in both tails."
plug_in = bl.Binomial(n=m, p=post["p"].mean())
plt.bar(y - 0.2, chances, 0.4, color=COLOURS["predictive"], label="predictive")
plt.bar(y + 0.2, plug_in.density(y), 0.4, color=COLOURS["wrong"], label="plug-in")
plt.gca().set(xlabel="hits in the next ten shots", ylabel="probability", xticks=y)
plt.legend(loc="upper left")
plt.show()
for name, forecast in {"predictive": next_ten, "plug-in": plug_in}.items():
    print(f"{name}: mean {forecast.mean():.2f}, standard deviation {forecast.sd():.3f}")

# %% [markdown]
# The two have the same mean, but the plug-in is too narrow. It allows for luck on the day and
# forgets that we are unsure of $\theta$. The predictive allows for both. The gap closes only when
# the data have pinned $\theta$ down.
#
# **Question 2.** Under our posterior, $\mathrm{Beta}(a_n, b_n)$, set `three_misses` to the
# probability that she *misses* all of her next three shots, to three significant figures.

# %%
# Your answer to question 2
# BEGIN SOLUTION
# The formula with m = 3 and y = 0. There is only one order of three misses.
three_misses = np.exp(special.betaln(a_n, b_n + 3) - special.betaln(a_n, b_n))
# END SOLUTION

# %%
check("2", three_misses)

# %% [markdown]
# ### The evidence is a track record
#
# For a single shot, the chance of a hit given $\theta$ is $\theta$ itself, and its average is the
# posterior mean. This gives a second route to the evidence. The probability of a sequence is that of its
# first item, times that of the second given the first, and so on:
#
# $$
# \begin{aligned}
# &p(x_1, \dots, x_n) \\
# &\quad = p(x_1)\,p(x_2 \mid x_1) \cdots p(x_n \mid x_1, \dots, x_{n-1}).
# \end{aligned}
# $$
#
# Each factor is a forecast made just *before* its shot. `bl.sequential` returns all $n + 1$ posteriors in
# a list. Entry 0 is the prior, and entry `i` has seen only `shots[:i]`, so it forecasts `shots[i]`.

# %%
journey = bl.sequential(model, shots)
log_score = 0
for i, shot in enumerate(shots):
    chance_of_hit = journey[i]["p"].mean()
    log_score += np.log(chance_of_hit if shot == 1 else 1 - chance_of_hit)
np.testing.assert_allclose(log_score, log_evidence)

# %% [markdown]
# So the evidence is a model's track record as an honest forecaster. This is a good place to stop.
#
# ## Second sitting
#
# If you have closed the notebook since, run all the cells above again. We now use the same two tricks
# on three more models.
#
# ## A rate, and the gamma distribution
#
# How many fouls does our player commit in a game, on average? Call that rate $\lambda$. It can be any
# positive number, so a beta prior will not do. The usual choice is the **gamma distribution**,
# $\mathrm{Gamma}(\alpha, \beta)$, whose kernel is a power times an exponential:
#
# $$p(\lambda) = \frac{\beta^\alpha}{\Gamma(\alpha)}\,\lambda^{\alpha-1}e^{-\beta\lambda}, \qquad \lambda > 0.$$
#
# We call $\alpha$ the **shape** and $\beta$ the **rate** of the distribution. Its mean is $\alpha/\beta$,
# and its standard deviation is $\sqrt\alpha/\beta$. The *gamma function* $\Gamma$ extends the factorial:
# $\Gamma(k) = (k-1)!$ for a whole number $k$, and $\Gamma(z+1) = z\,\Gamma(z)$ for every $z > 0$. In SciPy,
# `special.gammaln` is its log. Since the density has area 1, the integral of the kernel is
#
# $$\int_0^\infty \lambda^{\alpha-1}e^{-\beta\lambda}\,d\lambda = \frac{\Gamma(\alpha)}{\beta^\alpha}.$$
#
# Keep this **gamma integral** to hand; the exercises lean on it. Here are three gammas with mean 3.

# %% alt="Three gamma densities for fouls a game, each with mean 3. Shape 1 falls steadily from zero, shape 6 is a lopsided hump, and shape 30 is a narrow, nearly symmetrical bell."
gammas = {
    "shape 1, rate 1/3": bl.Gamma(shape=1, rate=1 / 3),
    "shape 6, rate 2": bl.Gamma(shape=6, rate=2),
    "shape 30, rate 10": bl.Gamma(shape=30, rate=10),
}
bl.plots.densities(gammas, xlabel=r"fouls a game, $\lambda$", span=(0, 9))
plt.show()

# %% [markdown]
# Shape 1 is the exponential distribution of Lab 1, highest at zero. A larger shape gives a hump, which
# grows narrower and more symmetrical. We take the middle one, $\mathrm{Gamma}(6, 2)$, as our prior.
#
# Take care in code. The package wants the rate, but SciPy and NumPy want the **scale**, which is
# $1/\beta$, and SciPy must be given it by name. Checking the mean will catch a mix-up.

# %%
in_scipy = stats.gamma(6, scale=1 / 2)
np.testing.assert_allclose(in_scipy.mean(), 6 / 2)

# %% [markdown]
# **Quick check D.** A referee's prior for $\lambda$ is gamma, with shape 10 and rate 4. Use SciPy to find
# his probability that $\lambda$ is more than 3, as `over_three`. The methods `cdf` and `sf` work as in Lab 1.

# %%
# Your answer to quick check D
# BEGIN SOLUTION
over_three = stats.gamma(10, scale=1 / 4).sf(3)
# END SOLUTION

# %%
check("D", over_three)

# %% [markdown]
# ### Updating it with a count
#
# When events come independently, at a steady rate $\lambda$, the number of them $y$ has the **Poisson
# distribution**:
#
# $$p(y \mid \lambda) = \frac{\lambda^y e^{-\lambda}}{y!}, \qquad y = 0, 1, 2, \dots$$
#
# As a function of $\lambda$ this too is a power times an exponential, so the gamma is conjugate to it.
# In the first game that we watch, she commits 5 fouls. Drop the constants, and collect the powers:
#
# $$
# p(\lambda \mid y = 5) \propto \lambda^{5}e^{-\lambda} \times \lambda^{6-1}e^{-2\lambda}
#   = \lambda^{11-1}e^{-3\lambda}.
# $$
#
# We recognise $\mathrm{Gamma}(11, 3)$. The game added its fouls to the shape, and itself, one game, to
# the rate. So our prior was worth 6 fouls in 2 games. The package calls this pair `PoissonGamma`.

# %%
fouls = bl.exact(bl.PoissonGamma(shape=6, rate=2), [5])["rate"]
assert (fouls.shape, fouls.rate) == (11, 3)
print(f"The mean has moved from 3 to {fouls.mean():.2f} fouls a game.")

# %% [markdown]
# **Quick check E.** In her next three games she commits 1, 4 and 2 fouls. Carry on from our posterior, a game
# at a time. Set `fouls_shape` and `fouls_rate` to the parameters of the posterior after all four games.

# %%
# Your answer to quick check E
# BEGIN SOLUTION
fouls_shape = 11 + 1 + 4 + 2
fouls_rate = 3 + 1 + 1 + 1
# END SOLUTION

# %%
check("E", (fouls_shape, fouls_rate))

# %% [markdown]
# ## A normal mean, when σ is known
#
# Back to Lab 1's heights, in feet, which are normal with mean $\mu$ and standard deviation $\sigma$.
# We shall need their mean $\bar x$, and their sum of squares $S = \sum_i (x_i - \bar x)^2$.

# %%
heights = data["heights"]
size, mean = len(heights), heights.mean()
squares = ((heights - mean) ** 2).sum()
print(f"{size} heights with mean {mean:.3f} and sum of squares {squares:.3f}")

# %% [markdown]
# Suppose first that $\sigma$ is known. The algebra is tidiest in terms of **precision**, which is one over
# a variance: a narrow distribution has a high precision. The kernel of a normal distribution for $\mu$ is then
#
# $$\exp\left\{-\tfrac12 \times \text{precision} \times (\mu - \text{mean})^2\right\}.$$
#
# Lab 1 showed that $\sum_i (x_i-\mu)^2 = S + n(\mu - \bar x)^2$. The part with $S$ has no $\mu$ in it, so it
# is a constant factor, and the likelihood is
#
# $$
# \begin{aligned}
# p(x \mid \mu) &\propto \exp\left\{-\frac{S + n(\mu-\bar x)^2}{2\sigma^2}\right\} \\
# &\propto \exp\left\{-\frac{v}{2}(\mu-\bar x)^2\right\}, \qquad v = \frac{n}{\sigma^2}.
# \end{aligned}
# $$
#
# That is a normal kernel. Its precision $v$ is one over the square of the standard error, $\sigma/\sqrt n$.
# So we choose a normal prior, with mean $\mu_0$, standard deviation $\sigma_0$ and precision
# $u = 1/\sigma_0^2$. Multiplying adds the exponents:
#
# $$p(\mu \mid x) \propto \exp\left\{-\tfrac12\left[u(\mu-\mu_0)^2 + v(\mu-\bar x)^2\right]\right\}.$$

# %% [markdown]
# The bracket holds two squares in $\mu$, and a normal kernel has one. To merge them we **complete the
# square**. Expand both, and write $\mu_n = (u\mu_0 + v\bar x)/(u+v)$:
#
# $$
# \begin{aligned}
# &u(\mu-\mu_0)^2 + v(\mu-\bar x)^2 \\
# &\quad = (u+v)\mu^2 - 2(u\mu_0 + v\bar x)\mu + u\mu_0^2 + v\bar x^2 \\
# &\quad = (u+v)(\mu^2 - 2\mu_n\mu) + u\mu_0^2 + v\bar x^2 \\
# &\quad = (u+v)(\mu-\mu_n)^2 \\
# &\qquad {} + \underbrace{u\mu_0^2 + v\bar x^2 - (u+v)\mu_n^2}_{\text{the leftover}}.
# \end{aligned}
# $$
#
# The leftover has no $\mu$ in it, so it is one more constant factor. What remains is a normal kernel, and
# we can read off the posterior:
#
# $$
# \begin{aligned}
# \text{precision} &= u + v = \frac{1}{\sigma_0^2} + \frac{n}{\sigma^2}, \\
# \text{mean} &= \mu_n = w\,\bar x + (1-w)\,\mu_0, \\
# w &= \frac{v}{u+v}.
# \end{aligned}
# $$
#
# **Precisions add, and each mean is weighted by its precision.** Later labs use this rule again and again.
# Let us try it with $\sigma = 1$, and a prior with mean 6 and standard deviation 0.5.

# %%
u, v = 1 / 0.5**2, size / 1**2
w = v / (u + v)
centre = w * mean + (1 - w) * 6
spread = 1 / np.sqrt(u + v)

known = bl.exact(bl.NormalNormal(mu=6, sd=0.5, sigma=1), heights)["mu"]
np.testing.assert_allclose([centre, spread], [known.mean(), known.sd()])
print(f"The data's weight is {w:.3f}. The posterior has mean {centre:.3f} and sd {spread:.3f}.")

# %% [markdown]
# In the package's `NormalNormal`, `sd` belongs to the prior and `sigma` to the data. Each player adds 1 to
# the precision and the prior adds 4, so this prior is worth four players. The posterior is narrower than
# either the prior or the likelihood.
#
# **Quick check F.** A scout's prior for $\mu$ has standard deviation 0.25, and she knows that $\sigma = 0.8$.
# What weight $w$ does she give to the mean of our `heights`? Call it `scout_weight`.

# %%
# Your answer to quick check F
# BEGIN SOLUTION
from_data, from_prior = len(heights) / 0.8**2, 1 / 0.25**2
scout_weight = from_data / (from_prior + from_data)
# END SOLUTION

# %%
check("F", scout_weight)

# %% [markdown]
# ## A normal mean, when σ is unknown too
#
# This is the longest derivation of the lab, but it only joins the last two. Write $\tau = 1/\sigma^2$ (tau)
# for the precision of one height. Now that it is unknown, we must keep every factor that holds it:
#
# $$
# \begin{aligned}
# &p(x \mid \mu, \tau) \\
# &\quad = \prod_{i=1}^n \sqrt{\frac{\tau}{2\pi}}\,e^{-\tau(x_i-\mu)^2/2} \\
# &\quad = (2\pi)^{-n/2}\,\tau^{n/2}
#   \exp\left\{-\frac{\tau}{2}\left[S + n(\mu-\bar x)^2\right]\right\}.
# \end{aligned}
# $$
#
# As always, we copy the likelihood's form. In $\tau$ it is a power times an exponential, so we give $\tau$ a
# $\mathrm{Gamma}(\alpha, \beta)$ prior. In $\mu$ it is a normal kernel with precision $n\tau$. So, given
# $\tau$, let $\mu$ be normal with mean $\mu_0$ and precision $\kappa\tau$, as if we had already seen
# $\kappa$ (kappa) players. The product of the two densities is the **normal-gamma** prior:
#
# $$
# \begin{aligned}
# p(\mu, \tau) &= \frac{\beta^\alpha}{\Gamma(\alpha)}\,\tau^{\alpha-1}e^{-\beta\tau}
#   \times \sqrt{\frac{\kappa\tau}{2\pi}}\;e^{-\kappa\tau(\mu-\mu_0)^2/2} \\
# &= \frac{\beta^\alpha}{\Gamma(\alpha)}\sqrt{\frac{\kappa}{2\pi}}\;\tau^{\alpha-1/2} \\
# &\qquad {} \times \exp\left\{-\beta\tau - \frac{\kappa\tau}{2}(\mu-\mu_0)^2\right\}.
# \end{aligned}
# $$

# %% [markdown]
# ### The posterior
#
# Multiply likelihood by prior, and drop the constants:
#
# $$
# \begin{aligned}
# p(\mu, \tau \mid x) &\propto \tau^{\alpha+n/2-1/2}
#   \exp\biggl\{-\tau\left(\beta + \frac{S}{2}\right) \\
# &\qquad {} - \frac{\tau}{2}\left[\kappa(\mu-\mu_0)^2 + n(\mu-\bar x)^2\right]\biggr\}.
# \end{aligned}
# $$
#
# The square bracket is the one that we have just completed, with $\kappa$ for $u$ and $n$ for $v$. Writing
# $\kappa_n = \kappa + n$ and $\mu_n = (\kappa\mu_0 + n\bar x)/\kappa_n$, it is $\kappa_n(\mu-\mu_n)^2$ plus the
# leftover. This time the leftover is multiplied by $\tau$, so we cannot drop it. Over a common denominator it is
#
# $$
# \begin{aligned}
# &\frac{(\kappa + n)(\kappa\mu_0^2 + n\bar x^2) - (\kappa\mu_0 + n\bar x)^2}{\kappa_n} \\
# &\quad = \frac{\kappa n\,(\bar x^2 - 2\bar x\mu_0 + \mu_0^2)}{\kappa_n} \\
# &\quad = \frac{\kappa n}{\kappa_n}(\bar x-\mu_0)^2.
# \end{aligned}
# $$
#
# Half of it joins $\beta + S/2$. What remains is the normal-gamma kernel, with $\mu_n$, $\kappa_n$ and
#
# $$
# \alpha_n = \alpha + \frac{n}{2}, \qquad
#   \beta_n = \beta + \frac{S}{2} + \frac{\kappa n}{2\kappa_n}(\bar x-\mu_0)^2.
# $$
#
# Once more the prior is earlier data: $\kappa$ observations' worth about the mean, and $2\alpha$
# about the spread. We take a guess of 6 feet worth two players, and a $\mathrm{Gamma}(3, 2)$
# precision, which puts $\sigma$ somewhere near 0.9 feet.

# %%
mu_0, kappa, alpha, beta = 6, 2, 3, 2

kappa_n = kappa + size
mu_n = (kappa * mu_0 + size * mean) / kappa_n
alpha_n = alpha + size / 2
beta_n = beta + squares / 2 + kappa * size / (2 * kappa_n) * (mean - mu_0) ** 2

# %% [markdown]
# Those four lines are the whole analysis. In the package, `.updated` is the model with the
# posterior as its new prior, ready for more data.

# %%
height_model = bl.NormalGamma(mu=mu_0, kappa=kappa, shape=alpha, rate=beta)
exact = bl.exact(height_model, heights)
new = exact.updated
np.testing.assert_allclose(
    [new.mu, new.kappa, new.shape, new.rate], [mu_n, kappa_n, alpha_n, beta_n]
)
new

# %% [markdown]
# Compare these numbers with the prior's. The centre has moved from 6 towards the sample mean,
# $\kappa$ has gained one for each player, and the shape has gained a half.
#
# **Quick check G.** The posterior has the prior's form, so the marginal of $\tau$ is
# $\mathrm{Gamma}(\alpha_n, \beta_n)$. Use it to find `sigma_limit`, the value that $\sigma$ lies below with
# posterior probability 0.95. A SciPy distribution's `ppf(q)` is its quantile, with `q` of the probability below it.

# %%
# Your answer to quick check G
# BEGIN SOLUTION
# A large sigma is a small precision, so sigma's top 5% is tau's bottom 5%.
sigma_limit = 1 / np.sqrt(stats.gamma(alpha_n, scale=1 / beta_n).ppf(0.05))
# END SOLUTION

# %%
check("G", sigma_limit)

# %% [markdown]
# ### The evidence
#
# Restore the constants. Likelihood times prior is the posterior's kernel, times $(2\pi)^{-n/2}$ and the
# constant in front of the prior. By the second trick, the kernel integrates to one over the constant in
# front of the posterior. The two factors of $\sqrt{2\pi}$ in those constants cancel, so
#
# $$
# p(x) = (2\pi)^{-n/2} \times \frac{\sqrt\kappa\,\beta^\alpha}{\Gamma(\alpha)}
#   \div \frac{\sqrt{\kappa_n}\,\beta_n^{\alpha_n}}{\Gamma(\alpha_n)}.
# $$

# %%
before = np.log(kappa) / 2 + alpha * np.log(beta) - special.gammaln(alpha)
after = np.log(kappa_n) / 2 + alpha_n * np.log(beta_n) - special.gammaln(alpha_n)
np.testing.assert_allclose(before - after - size / 2 * np.log(2 * np.pi), exact.log_evidence)

# %% [markdown]
# ### The mean alone
#
# In Lab 1 we found the marginal of $\mu$ by adding over $\sigma$. Now we can integrate over $\tau$. Write
# $R = \beta_n + \kappa_n(\mu-\mu_n)^2/2$. For a fixed $\mu$ the posterior is a gamma kernel in $\tau$, with
# shape $\alpha_n + 1/2$ and rate $R$, so the gamma integral gives
#
# $$
# \begin{aligned}
# p(\mu \mid x) &\propto \int_0^\infty \tau^{(\alpha_n+1/2)-1} e^{-R\tau}\,d\tau \\
# &= \frac{\Gamma(\alpha_n + 1/2)}{R^{\alpha_n+1/2}} \\
# &\propto \left[1 + \frac{\kappa_n(\mu-\mu_n)^2}{2\beta_n}\right]^{-(2\alpha_n+1)/2}.
# \end{aligned}
# $$
#
# In the last step we divided $R$ by the constant $\beta_n$. This kernel has a name. **Student's $t$**
# distribution is a bell with heavier tails than a normal's. It has a centre, a scale $c$, and a number $\nu$
# (nu) of **degrees of freedom**; the larger $\nu$ is, the closer it comes to a normal. Its kernel is
#
# $$\left[1 + \frac{(\mu - \text{centre})^2}{\nu c^2}\right]^{-(\nu+1)/2}.$$
#
# Matching the two, $\mu$ has a $t$ distribution with $\nu = 2\alpha_n$, centre $\mu_n$ and scale
# $c = \sqrt{\beta_n/(\alpha_n\kappa_n)}$. The heavy tails are the price of not knowing $\sigma$.

# %%
mu_marginal = stats.t(df=2 * alpha_n, loc=mu_n, scale=np.sqrt(beta_n / (alpha_n * kappa_n)))
np.testing.assert_allclose(mu_marginal.interval(0.95), exact["mu"].interval(0.95))
exact["mu"]

# %% [markdown]
# SciPy calls the centre `loc`, and the package calls the scale `sigma`. That scale measures our doubt
# about the mean, and is not the players' standard deviation.
#
# ### The next player
#
# The next player's height is $\mu$ plus fresh noise. Given $\tau$, these are independent normals, with
# variances $1/(\kappa_n\tau)$ and $1/\tau$. Variances add, so the height is normal with variance
# $(1/\kappa_n + 1)/\tau$. The integral over $\tau$ is then the one we have just done, with $1/\kappa_n + 1$ in
# the place of $1/\kappa_n$. So the predictive is a $t$ with the same centre and degrees of freedom, and
# the wider scale
#
# $$\sqrt{\frac{\beta_n}{\alpha_n}\left(1 + \frac{1}{\kappa_n}\right)}.$$
#
# **Question 3.** Set `next_height` to the pair `(low, high)` that holds the central **90%** of the predictive
# distribution of the next player's height, under the normal-gamma prior.

# %%
# Your answer to question 3
# BEGIN SOLUTION
scale = np.sqrt(beta_n / alpha_n * (1 + 1 / kappa_n))
next_height = stats.t(df=2 * alpha_n, loc=mu_n, scale=scale).interval(0.9)
# END SOLUTION

# %%
check("3", next_height)

# %% [markdown]
# ### Against the mesh
#
# A page of algebra deserves an independent check. `bl.grid` knows nothing of conjugacy: it
# multiplies prior by likelihood at each node and adds up. We give it the same model, and also Lab
# 1's model with its vague priors.

# %%
vague_model = bl.Model(
    prior={
        "mu": bl.Uniform(low=heights.min(), high=heights.max()),
        "sigma": bl.Exponential(rate=1e-4),
    },
    likelihood=lambda mu, sigma: bl.Normal(mu=mu, sigma=sigma),
)
mesh, vague = bl.grid(height_model, heights), bl.grid(vague_model, heights)

# %% [markdown]
# The table gives the 2.5%, 50% and 97.5% points of $\mu$ and $\sigma$. Since $\sigma = 1/\sqrt\tau$
# falls as $\tau$ rises, the 2.5% point of $\sigma$ comes from the 97.5% point of $\tau$.

# %%
shares = np.array([0.025, 0.5, 0.975])
rows = {}
for name, fit in {"normal-gamma, exact": exact, "normal-gamma, mesh": mesh}.items():
    sigma_points = 1 / np.sqrt(fit["tau"].quantile(1 - shares))
    rows[name] = np.append(fit["mu"].quantile(shares), sigma_points)
vague_points = vague["mu"].quantile(shares), vague["sigma"].quantile(shares)
rows["lab 1's prior, mesh"] = np.concatenate(vague_points)

np.testing.assert_allclose(rows["normal-gamma, mesh"], rows["normal-gamma, exact"], atol=1e-3)
np.testing.assert_allclose(mesh.log_evidence, exact.log_evidence, rtol=0, atol=1e-5)
pd.DataFrame(rows, index=["μ 2.5%", "μ 50%", "μ 97.5%", "σ 2.5%", "σ 50%", "σ 97.5%"]).T.round(3)

# %% [markdown]
# The first two rows agree. In the figure, likewise, the dots from the mesh lie on the exact curve.
# The dashed curve is Lab 1's answer.

# %% alt="Posterior densities of the mean height. Dots from the mesh lie exactly on the curve from the conjugate formula. The dashed posterior under Lab 1's prior is wider, and peaks a little further from 6 feet."
span = exact["mu"].interval(0.9996)
mus = np.linspace(span[0], span[1], 41)
ax = bl.plots.density(exact["mu"], label="posterior, exact", span=span)
ax.plot(mus, mesh["mu"].density(mus), "o", color=COLOURS["data"], ms=4, label="posterior, mesh")
bl.plots.density(vague["mu"], ax, label="posterior, lab 1's prior", span=span, ls="--")
ax.set(xlabel=r"mean height, $\mu$ (feet)")
plt.show()

# %% [markdown]
# Changing the *method* changes nothing. Changing the *prior* changes the question, and so the
# answer: the normal-gamma pulls $\mu$ towards 6 feet and has an opinion about $\sigma$.
#
# That is also the limit of algebra. Only a few likelihoods have a handy conjugate family,
# and the family may be unable to say what you believe. This one, for instance, insists that your
# doubt about $\mu$ is proportional to $\sigma$. Use a conjugate prior when it is a fair description.
# Otherwise write down the prior you mean, and use the mesh or the sampling of Lab 6.
#
# **Question 4.** Of all these updates, the one with $\sigma$ known is the one that you will need most, so
# finish by making it a function. The data `x` are normal with unknown mean $\mu$ and *known* standard
# deviation `sigma`. The prior for $\mu$ is normal, with mean `prior_mean` and standard deviation `prior_sd`.
# Try to rebuild the posterior from "precisions add" before you look back.


# %%
# Your answer to question 4
def normal_update(prior_mean, prior_sd, sigma, x):
    """The posterior's (mean, standard deviation), given an array x of observations."""
    # BEGIN SOLUTION
    from_prior, from_data = 1 / prior_sd**2, len(x) / sigma**2
    precision = from_prior + from_data
    return (from_prior * prior_mean + from_data * np.mean(x)) / precision, 1 / np.sqrt(precision)
    # END SOLUTION


# %%
check("4", normal_update)

# %%
record(
    chance_mean=post["p"].mean(),
    log_evidence=log_evidence,
    mu_low=exact["mu"].interval(0.95)[0],
    mu_high=exact["mu"].interval(0.95)[1],
    heights_log_evidence=exact.log_evidence,
)

# %% tags=["solution"]
check.assert_all_right()

# %% [markdown]
# ## Recap
#
# - A **conjugate** prior has the same form as the likelihood, so the posterior stays in its family: a beta
#   for a chance, a gamma for a rate, a normal for a mean, and a normal-gamma for a mean and a precision.
# - Two tricks do all the work. Recognise a kernel, and you have the posterior. Integrate a kernel by
#   looking up its constant, and you have the evidence and the predictive.
# - A conjugate prior acts as earlier data, and the weight $w$ of the real data grows as they arrive.
# - For a normal mean with $\sigma$ known, precisions add, and each mean is weighted by its precision.
# - Updating one observation at a time gives the same posterior as updating all at once.
# - To predict, average over the posterior. Plugging in an estimate makes you overconfident.
#
# **Next:** try both tricks on waiting times in [exercise 1](exercise_01_exponential_gamma.ipynb).
# Then [Lab 3](lab_03_credible_intervals.ipynb) asks how to sum up a posterior in an interval.

# %%
check.progress()
