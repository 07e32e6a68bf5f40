# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Lab 12: Hamiltonian Monte Carlo and multilevel models
#
# **How much radon should you expect in a house, in a county where nobody has measured any?**
#
# A good answer takes a model with ninety parameters, and there a random walk is hopelessly slow. So
# first we build a better sampler, one that can feel which way the ground slopes. It is the method
# inside Stan, PyMC and NumPyro, and it fits in about fifteen lines.
#
# By the end you will be able to:
#
# - explain why a random walk fails in many dimensions;
# - write Hamiltonian Monte Carlo, and say what each line is for;
# - recognise a divergence, and remove its cause;
# - fit a regression with predictors at two levels, and forecast for a new group;
# - take the draws to ArviZ.
#
# **Before you start:** Metropolis and its diagnostics from [Lab 6](lab_06_mcmc.ipynb), regression
# with matrices from [Lab 9](lab_09_regression.ipynb), and partial pooling and the funnel from
# [Lab 10](lab_10_hierarchical_models.ipynb).
#
# **Time:** about 120 minutes, in two sittings of about 75 and 45.
#
# One cell in the second sitting uses NumPyro, which bayeslab does not need otherwise. To get it, run
# `%pip install numpyro "jax>=0.8"` in a cell, and restart the kernel. Without it the lab still runs,
# and you can answer every question.

# %% tags=["parameters"]
seed = 1  # fixes every random draw
n = None  # None uses the 919 real houses; a number simulates that many, but at least 3 a county

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from arviz_stats.base import array_stats
from ipywidgets import SelectionSlider, interact
from scipy import stats
from scipy.special import softmax

import bayeslab as bl
from bayeslab.course import Checker, dataset, record, whole_number
from bayeslab.plots import COLOURS

bl.plots.use_theme()
seed = whole_number("seed", seed)

# %% tags=["data"]
houses = dataset("lab_12_multilevel_models", seed=seed, n=n)

# %%
check = Checker("lab_12_multilevel_models", houses)

# %% [markdown]
# ## Lost in many dimensions
#
# The houses can wait until we have a sampler for them. Begin with the kindest posterior there is:
# $d$ independent standard normal parameters. Write $\theta$ for the whole list of them. Up to a
# constant, the log density is
#
# $$
# \log f(\theta) = -\tfrac12 \sum_{i=1}^d \theta_i^2 .
# $$
#
# Metropolis proposes $\theta + sz$, where $s$ is the step size and $z$ is a list of standard normal
# noise. Since $(\theta_i + sz_i)^2 = \theta_i^2 + 2s\theta_i z_i + s^2z_i^2$, the log density changes
# by
#
# $$
# -s \sum_i \theta_i z_i - \frac{s^2}{2} \sum_i z_i^2 .
# $$
#
# The first sum averages zero, since each $z_i$ is as likely to be negative as positive. But each
# $z_i^2$ averages 1. So on average a proposal *lowers* $\log f$ by $s^2d/2$. With many parameters,
# nearly every direction leads downhill.
#
# A fall of more than 2 or 3 is seldom accepted, so $s$ must shrink like $1/\sqrt d$. That is where
# Lab 6's rule of $2.4/\sqrt d$ comes from. And small random steps mostly cancel. Their variances
# add, so after $N$ moves a coordinate has strayed only about $s\sqrt N$.
#
# **Quick check A.** Take 900 parameters. What step size makes the average fall in $\log f$ equal to
# 2? And about how many moves of that size does a coordinate need to stray a distance of 3? Call them
# `small_step` and `moves_needed`. (If you are stuck, `check.hint("A")` gives a hint.)

# %%
# Your answer to quick check A
# BEGIN SOLUTION
small_step = 2 / np.sqrt(900)
moves_needed = 3**2 / small_step**2
print(f"{moves_needed:.0f} moves of size {small_step:.4f}")
# END SOLUTION

# %%
check("A", (small_step, moves_needed))

# %% [markdown]
# So the work for one fresh draw should grow in proportion to $d$. Let us see. Here is Lab 6's
# sampler, with 20,000 steps in each of three sizes of problem. We start it at a draw from the
# target, so that it needs no warm-up.


# %%
def log_normal(position):
    return -(position @ position) / 2  # v @ v is the sum of the squares of v


def metropolis(log_f, here, step, draws, rng):
    chain = []
    for _ in range(draws):
        there = here + step * rng.normal(size=len(here))
        if np.log(rng.random()) < log_f(there) - log_f(here):
            here = there
        chain.append(here)
    return np.array(chain)


def typical_ess(chain):
    """The effective sample size of one chain, averaged over its first ten parameters or fewer."""
    return np.mean([array_stats.ess(column[None, :]) for column in chain.T[:10]])


rng = np.random.default_rng([seed, 1])
for d in (1, 10, 100):
    walk = metropolis(log_normal, rng.normal(size=d), 2.4 / np.sqrt(d), 20_000, rng)
    print(f"With d = {d}, 20,000 steps are worth about {typical_ess(walk):,.0f} draws.")

# %% [markdown]
# Ten times the parameters leaves roughly a tenth of the draws, and that is on the easiest target in
# the world. The walker has two handicaps. It cannot tell which way the hill slopes, and it forgets
# which way it was going. We shall remove them one at a time.
#
# ## The gradient
#
# Recall from Lab 9 that the **gradient**, $\nabla\log f$, is the list of the slopes of $\log f$,
# with one for each parameter. To find each, differentiate by that parameter and treat the others as
# constants. For our normal target the slope along $\theta_i$ is $-\theta_i$, so the gradient is
# $-\theta$. It points back towards the peak.
#
# A gradient is easy to get wrong, and easy to test. Nudge one parameter a little each way, and
# divide the change in $\log f$ by the distance.


# %%
def normal_gradient(position):
    return -position


def by_nudging(log_f, position):
    """The gradient, roughly, from the function alone."""
    nudges = 1e-5 * np.eye(len(position))  # each row moves one parameter
    return [(log_f(position + nudge) - log_f(position - nudge)) / 2e-5 for nudge in nudges]


somewhere = np.array([0.5, -1.2, 2.0])
np.testing.assert_allclose(normal_gradient(somewhere), by_nudging(log_normal, somewhere))

# %% [markdown]
# **Question 1.** A posterior shaped like a banana has $\log f(x, y) = -x^2/2 - 2(y - x^2)^2$. Write
# its gradient.


# %%
# Your answer to question 1
def banana_gradient(position):
    """The slopes along x and along y, as an array, at position = (x, y)."""
    # BEGIN SOLUTION
    x, y = position
    gap = y - x**2
    return np.array([-x + 8 * x * gap, -4 * gap])
    # END SOLUTION


# %%
check("1", banana_gradient)

# %% [markdown]
# ## Momentum
#
# If we simply followed the gradient, we would climb to the peak and stop. We want to tour the whole
# posterior. So turn the hill upside down, to make a bowl of height $-\log f(\theta)$, and flick a
# puck across it, with no friction. The puck gathers speed on the way down, and that carries it up
# the other side.
#
# Its **momentum** $p$ is a list of velocities, one for each parameter. Two rules say how things
# change with time $t$. The momentum moves the puck, and the slope changes the momentum:
#
# $$
# \frac{d\theta}{dt} = p, \qquad \frac{dp}{dt} = \nabla\log f(\theta).
# $$
#
# The puck's **energy** is its height (the *potential* energy) plus a term for its speed (the
# *kinetic* energy). Physicists call the total the Hamiltonian, which gives the method its name:
#
# $$
# H(\theta, p) = -\log f(\theta) + \tfrac12 \sum_i p_i^2 .
# $$

# %% [markdown]
# The energy never changes along the path. To see why, take one parameter, and write $\ell'$ for the
# slope of $\log f$. Differentiate $H$ by the chain rule, and put in the two rules:
#
# $$
# \frac{dH}{dt} = -\ell'\,\frac{d\theta}{dt} + p\,\frac{dp}{dt} = -\ell'\,p + p\,\ell' = 0 .
# $$
#
# With many parameters, the same cancelling happens for each. Whatever the puck loses in height it
# gains in speed, however far it goes.


# %%
def energy(log_f, position, momentum):
    return -log_f(position) + (momentum @ momentum) / 2


# %% [markdown]
# **Quick check B.** The posterior of one parameter is $\text{Normal}(0, 2)$, where 2 is the standard
# deviation. The puck starts at $\theta = 1$ with momentum 1.5. What is the largest $\theta$ that it
# reaches? Call it `furthest`.

# %%
# Your answer to quick check B
# BEGIN SOLUTION
starting_energy = 1**2 / 8 + 1.5**2 / 2
furthest = np.sqrt(8 * starting_energy)  # where it has no momentum left
print(f"{furthest:.2f}")
# END SOLUTION

# %%
check("B", furthest)

# %% [markdown]
# ## The leapfrog
#
# A computer must follow the path in short steps of time, of length $\varepsilon$. In one step the
# position changes by about $\varepsilon p$, and the momentum by about $\varepsilon\nabla\log f$. But
# should we use the slope at the start of the step, or at its end? The **leapfrog** takes half of
# each. One *leap* has three parts:
#
# 1. **Half a push:** add $\frac{\varepsilon}{2}\nabla\log f(\theta)$ to $p$.
# 2. **A glide:** add $\varepsilon p$ to $\theta$.
# 3. **Half a push** again, with the gradient at the new $\theta$.


# %%
def leapfrog(gradient, position, momentum, step, leaps):
    for _ in range(leaps):
        momentum = momentum + step / 2 * gradient(position)
        position = position + step * momentum
        momentum = momentum + step / 2 * gradient(position)
    return position, momentum


# %% [markdown]
# We can test it, because in a standard normal bowl the true path is known. A puck that starts at
# $\theta_0$ with momentum $p_0$ swings like a pendulum:
#
# $$
# \theta(t) = \theta_0\cos t + p_0\sin t .
# $$
#
# (Differentiate once to get $p$, and again to see that $dp/dt = -\theta$, as the rule demands.) We
# follow it for two units of time, with shorter and shorter steps.

# %%
start, push = np.array([1.0]), np.array([0.5])
true_end = start * np.cos(2) + push * np.sin(2)
for leaps in (4, 40, 400):
    end, _ = leapfrog(normal_gradient, start, push, 2 / leaps, leaps)
    print(f"With steps of {2 / leaps}, the leapfrog misses by {abs(end - true_end)[0]:.7f}.")
np.testing.assert_allclose(end, true_end, atol=1e-5)

# %% [markdown]
# A step ten times shorter is a hundred times more accurate.
#
# **Quick check C.** Let $\log f(\theta) = -\theta^4/4$. From $\theta = 1$ with $p = 1$, take one leap
# with $\varepsilon = 0.2$. Call the results `new_position` and `new_momentum`.

# %%
# Your answer to quick check C
# BEGIN SOLUTION
halfway_momentum = 1 - 0.1 * 1**3
new_position = 1 + 0.2 * halfway_momentum
new_momentum = halfway_momentum - 0.1 * new_position**3
print(f"θ = {new_position:.3f}, p = {new_momentum:.3f}")
# END SOLUTION

# %%
check("C", (new_position, new_momentum))

# %% [markdown]
# ### How long can a step be?
#
# Long steps are cheap, but there is a limit. In a normal bowl with standard deviation $\text{sd}$,
# the gradient is $-\theta/\text{sd}^2$. Release the puck from rest. Half a push gives it momentum
# $-\varepsilon\theta/(2\,\text{sd}^2)$, and the glide takes it to
#
# $$
# \theta\,\Bigl(1 - \frac{\varepsilon^2}{2\,\text{sd}^2}\Bigr).
# $$
#
# If $\varepsilon > 2\,\text{sd}$, the bracket is below $-1$. The puck lands higher up the far side
# than it began, where the slope is steeper still, and each leap overshoots more than the last. So
# **the step must be less than twice the standard deviation in the narrowest direction.**
#
# Here are twenty leaps in a bowl whose two standard deviations are 1 and 0.25.


# %% alt="Left, a path of twenty leaps weaves from one end of a set of oval contours to the other. Right, its energy error against the leap, which wobbles close to zero and does not build up."
@bl.freeze  # keeps a copy of the variables that it uses, so that you can reuse their names
def show_path(step):
    sds = np.array([1, 0.25])
    position, momentum = np.array([-1.5, 0.2]), np.array([0.8, 1.0])
    path, energies = [], []
    for _ in range(21):
        path.append(position)
        energies.append(energy(lambda x: log_normal(x / sds), position, momentum))
        position, momentum = leapfrog(lambda x: -x / sds**2, position, momentum, step, 1)
    path = np.array(path)

    fig, (left, right) = plt.subplots(1, 2, figsize=(8.5, 3.2), width_ratios=[3, 2])
    angles = np.linspace(0, 2 * np.pi, 100)
    for ring in (1, 2, 3):
        left.plot(ring * sds[0] * np.cos(angles), ring * sds[1] * np.sin(angles), color="0.8")
    left.plot(path[:, 0], path[:, 1], "o-", markersize=4, linewidth=1)
    left.plot(path[0, 0], path[0, 1], "s", color=COLOURS["data"])
    left.set(xlim=(-3.2, 3.2), ylim=(-1.2, 1.2), xlabel="θ₁", ylabel="θ₂")
    left.set_title(f"Twenty leaps of {step}, from the square")
    right.plot(np.array(energies) - energies[0], "o-", markersize=4, linewidth=1)
    right.set(xlabel="leap", ylabel="change in H", title="The energy error", xticks=[0, 10, 20])
    plt.show()


show_path(0.15)

# %% [markdown]
# The grey rings are contours of the posterior. The puck sweeps from one end to the other, weaving
# across the narrow direction as it goes. Its **energy error**, the change in $H$ that ought to be
# zero, wobbles but does not build up. Predict the step at which that will stop being true, and then
# slide up to it, watching the scale on the right. (The slider needs a running notebook.)

# %% alt="Left, a path of twenty leaps of the chosen size over oval contours. Right, its energy error against the leap. Small steps give a smooth path and a small error; larger ones zigzag, and past a limit the path flies off and the error explodes." tags=["explorer", "nbval-ignore-output"]
slider = SelectionSlider(
    options=[0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.48, 0.51, 0.6], value=0.15
)
explorer = interact(show_path, step=slider)

# %% [markdown]
# ## The accept step
#
# Now to turn paths into draws. Treat the momentum as $d$ extra parameters, each standard normal and
# independent of $\theta$. The joint density of the two is proportional to
#
# $$
# f(\theta)\,\exp\Bigl(-\tfrac12\sum_i p_i^2\Bigr) = e^{-H(\theta,\,p)} .
# $$
#
# If we can sample from that, we need only ignore $p$ to have draws from the posterior. Two moves
# will do it. The first is to draw a fresh $p$ from its normal distribution, which plainly leaves
# the joint distribution as it was. The second is a Metropolis move, which proposes the end of a
# leapfrog path. It is accepted by the usual ratio of densities, with probability
#
# $$
# \min\bigl\{1,\; e^{H(\text{start}) - H(\text{end})}\bigr\}.
# $$
#
# This is the whole trick. The energy hardly changes, so a proposal is nearly always accepted,
# *however far away it is*. The few rejections correct exactly for the leapfrog's small errors.

# %% [markdown]
# Lab 6's argument for that rule needed the way back to be proposed as readily as the way out. The
# leapfrog has two properties that see to it.
#
# - It is **reversible**. A leap reads the same backwards: half a push, a glide, half a push. So turn
#   the momentum round at the end, and the puck retraces its path exactly. (Strictly, the proposal
#   includes that turn. It does not alter $H$, and we are about to discard $p$, so the code omits it.)
# - It **preserves volume**. A push shifts $p$ by an amount that depends only on $\theta$, and a glide
#   shifts $\theta$ by an amount that depends only on $p$. Each is like sliding a pack of cards
#   sideways, which squeezes nothing. So there is no Jacobian to allow for.

# %%
end, last_push = leapfrog(normal_gradient, start, push, 0.5, 7)
back, _ = leapfrog(normal_gradient, end, -last_push, 0.5, 7)
np.testing.assert_allclose(back, start)

# %% [markdown]
# **Question 2.** Write the probability of accepting a path. You are given $\log f$ at its two ends,
# which may be as low as $-1000$, and the momentum at each, as an array.


# %%
# Your answer to question 2
def chance_of_accepting(log_here, first_momentum, log_there, last_momentum):
    """The probability of moving to the end of the path."""
    # BEGIN SOLUTION
    energy_here = -log_here + np.sum(first_momentum**2) / 2
    energy_there = -log_there + np.sum(last_momentum**2) / 2
    return np.exp(min(0, energy_here - energy_there))
    # END SOLUTION


# %%
check("2", chance_of_accepting)

# %% [markdown]
# ## All together
#
# Flick the puck, follow it, accept or reject, and write down where you are. With `leapfrog`, this is
# all of **Hamiltonian Monte Carlo** (HMC). We keep the energy errors too, for they will be useful.


# %%
def hmc(log_f, gradient, here, step, leaps, draws, rng):
    chain, errors = [], []
    for _ in range(draws):
        push = rng.normal(size=len(here))
        there, last_push = leapfrog(gradient, here, push, step, leaps)
        error = energy(log_f, there, last_push) - energy(log_f, here, push)
        if np.log(rng.random()) < -error:
            here = there
        chain.append(here)
        errors.append(error)
    return np.array(chain), np.array(errors)


# %% [markdown]
# Test a sampler on a problem whose answer you know, and preferably a lopsided one. In Lab 6 a
# player's rate of fouls had a gamma posterior, with shape 10 and rate 7. For $u = \log\lambda$, with
# the Jacobian, $\log f(u) = 10u - 7e^u$, and its slope is $10 - 7e^u$.


# %%
def log_fouls(u):
    return np.sum(10 * u - 7 * np.exp(u))


def fouls_gradient(u):
    return 10 - 7 * np.exp(u)


rng = np.random.default_rng([seed, 2])
log_rates, _ = hmc(log_fouls, fouls_gradient, np.array([0.3]), 0.2, 3, 4000, rng)
rates = np.exp(log_rates.T)  # one row, since there is one chain
fouls = bl.Gamma(shape=10, rate=7)
assert abs(rates.mean() - fouls.mean()) < 5 * array_stats.mcse(rates)
assert abs(rates.std() - fouls.sd()) < 5 * array_stats.mcse(rates, method="sd")
print(f"The draws agree with the exact mean, {fouls.mean():.3f}, and sd, {fouls.sd():.3f}.")

# %% [markdown]
# Now for the rematch in 100 dimensions. To be fair, we must count the work. A path of five leaps
# calls the gradient ten times and $\log f$ twice, so 1,600 paths cost about as much as the random
# walk's 20,000 steps.

# %% alt="Two traces of the first parameter, for the same work. The random walk creeps up and down only a few times in 2,400 steps. HMC crosses the whole range again and again in 200 paths."
rng = np.random.default_rng([seed, 3])
glide, _ = hmc(log_normal, normal_gradient, rng.normal(size=100), 0.3, 5, 1600, rng)

fig, (left, right) = plt.subplots(1, 2, figsize=(8.5, 3), sharey=True)
bl.plots.traces(walk[:2400, 0], left, ylabel="θ₁").set_title("Random walk: 2,400 steps")
bl.plots.traces(glide[:200, 0], right).set(title="HMC: 200 paths, for the same work", xlabel="path")
plt.show()

for name, chain in {"The random walk": walk, "HMC": glide}.items():
    accepted = np.mean(np.diff(chain[:, 0]) != 0)
    print(f"{name} accepts {accepted:.0%}, and its ESS is about {typical_ess(chain):,.0f}.")

# %% [markdown]
# The walk creeps, while each path of HMC lands somewhere quite new. Its lead widens as parameters
# are added.
#
# We did have to choose the number of leaps. Too few, and we are back to a random walk. Too many, and
# the puck turns round and comes home. Our pendulum takes a time $\pi$ to swing from one side to the
# other, and in a bowl of standard deviation $\text{sd}$ it takes $\pi \times \text{sd}$.
#
# **Quick check D.** Two independent normal parameters have standard deviations 0.02 and 5. To be
# safe, you set the step equal to the smaller one. How many leaps does it take until *both* have had
# time to swing from one side to the other? Call it `leaps_needed`.

# %%
# Your answer to quick check D
# BEGIN SOLUTION
time_needed = np.pi * 5
leaps_needed = time_needed / 0.02
print(f"{leaps_needed:.0f}")
# END SOLUTION

# %%
check("D", leaps_needed)

# %% [markdown]
# The **No-U-Turn sampler**, or NUTS (Hoffman and Gelman, 2014), is HMC that makes such choices for
# you. It extends each path until it starts to double back, and picks a point along it in a way that
# keeps the flows in balance. During warm-up it tunes the step, and rescales the parameters to have
# similar spreads. Nor need you differentiate: **automatic differentiation** applies the chain rule
# to your code, one operation at a time. But there is one thing that no tuning can mend.
#
# ## Divergences
#
# Here is Lab 10's funnel, stripped of its data so that we know the answer. With $v = \log\tau$,
#
# $$
# \begin{aligned}
# v &\sim \text{Normal}(0, 1.5), \\
# \theta_j &\sim \text{Normal}(0, e^v) \quad\text{for } j = 1, \dots, 8 .
# \end{aligned}
# $$
#
# Each $\theta_j$ adds $-v - \theta_j^2e^{-2v}/2$ to the log density, so
#
# $$
# \log f = -\frac{v^2}{2 \times 1.5^2} - 8v - \frac{e^{-2v}}{2}\sum_j\theta_j^2 .
# $$
#
# The slope along $\theta_j$ is $-\theta_je^{-2v}$. Along $v$ it is
# $-v/1.5^2 - 8 + e^{-2v}\sum_j\theta_j^2$.


# %%
def log_funnel(position):
    v, theta = position[0], position[1:]
    return -((v / 1.5) ** 2) / 2 - 8 * v - np.exp(-2 * v) * (theta @ theta) / 2


def funnel_gradient(position):
    v, theta = position[0], position[1:]
    along_v = -v / 1.5**2 - 8 + np.exp(-2 * v) * (theta @ theta)
    return np.append(along_v, -theta * np.exp(-2 * v))


mouth = np.full(9, 0.5)
np.testing.assert_allclose(funnel_gradient(mouth), by_nudging(log_funnel, mouth), rtol=1e-6)

# %% [markdown]
# The bowl's width in each $\theta_j$ is $\tau$, which changes from place to place. Whatever step we
# choose, far enough down the neck it is too long, and the puck is flung out with an enormous energy
# error. That is a **divergence**. The usual test is an error above 1,000.
#
# **Quick check E.** Suppose that the step is 0.2. What is the probability, under this distribution,
# of the part of the funnel in which that step is past the leapfrog's limit? Call it `out_of_reach`.

# %%
# Your answer to quick check E
# BEGIN SOLUTION
narrowest_tau = 0.2 / 2
out_of_reach = stats.norm.cdf(np.log(narrowest_tau), loc=0, scale=1.5)
print(f"{out_of_reach:.4f}")
# END SOLUTION

# %%
check("E", out_of_reach)

# %% [markdown]
# Lab 10's cure was the non-centred form. To **uncentre**, we move in $z_j = \theta_j/\tau$, and
# multiply by $\tau$ afterwards. Then $v$ and the $z_j$ are independent normals, and the bowl has the
# same width everywhere. We run both forms, with the same step of 0.3.
#
# A diverging path can overflow, and leave an error of `nan`. Every comparison with `nan` is false,
# so `hmc` rejects such a path, and we count as divergent whatever is *not* below 1,000.


# %%
def log_uncentred(position):
    v, z = position[0], position[1:]
    return -((v / 1.5) ** 2) / 2 - (z @ z) / 2


def uncentred_gradient(position):
    v, z = position[0], position[1:]
    return np.append(-v / 1.5**2, -z)


rng = np.random.default_rng([seed, 4])
with np.errstate(all="ignore"):  # we expect overflows here, and need no warning of each
    centred, centred_errors = hmc(log_funnel, funnel_gradient, mouth, 0.3, 8, 4000, rng)
rng = np.random.default_rng([seed, 5])
uncentred, uncentred_errors = hmc(log_uncentred, uncentred_gradient, mouth, 0.3, 8, 4000, rng)
uncentred[:, 1:] *= np.exp(uncentred[:, :1])  # from each z back to θ

runs = {"Centred": centred, "Non-centred": uncentred}
diverged = {"Centred": ~(centred_errors < 1000), "Non-centred": ~(uncentred_errors < 1000)}

# %% alt="Two scatter plots of draws from the funnel, log tau against the first theta. The centred draws stop at about a dotted line across the neck, and crosses mark divergences. The non-centred draws carry on far down the neck."
fig, panels = plt.subplots(1, 2, figsize=(8.5, 3.6), sharex=True, sharey=True)
for ax, (name, chain) in zip(panels, runs.items(), strict=True):
    trouble = chain[diverged[name]]
    ax.scatter(chain[:, 1], chain[:, 0], s=5, alpha=0.3, linewidths=0, color=COLOURS["posterior"])
    ax.scatter(trouble[:, 1], trouble[:, 0], s=20, marker="x", linewidths=1, color=COLOURS["wrong"])
    ax.axhline(np.log(0.3 / 2), color=COLOURS["data"], linestyle=":", linewidth=1.2)
    ax.set(xlabel="θ₁", xlim=(-12, 12), title=f"{name}: {len(trouble)} divergences")
panels[0].set_ylabel("v = log τ")
plt.show()

neck = stats.norm.cdf(np.log(0.3 / 2), loc=0, scale=1.5)
in_neck = (uncentred[None, :, 0] < np.log(0.3 / 2)).astype(float)
assert not diverged["Non-centred"].any()
assert abs(in_neck.mean() - neck) < 5 * array_stats.mcse(in_neck, method="mean")
print(f"{neck:.0%} of the probability is below the dotted line. The non-centred chain agrees.")

# %% [markdown]
# Crosses mark where the diverging paths began, and below the dotted line our step is past its limit.
# The centred chain is turned back at about that line, and can stick there for a long time. It never
# sees the depths of the neck, so its draws are biased. The non-centred chain goes all the way down.
#
# A random walk missed the neck too, in Lab 10, and its rejections looked like any others. HMC *tells*
# you, and the crosses show where to look. They bunch at the lowest point that the chain reached,
# though a path from higher up can run into trouble too. A shorter step reaches further down, and
# may clear up a few stray divergences. In a real funnel, change the coordinates.
#
# **Question 3.** A colleague's hierarchical model gives 40 divergences in 4,000 draws, all at small
# values of $\tau$. Its $\hat R$ is 1.00. Set `remedy` to the best advice: `"run longer"`,
# `"drop them"`, `"uncentre"` or `"lengthen the step"`.

# %%
# Your answer to question 3
# BEGIN SOLUTION
remedy = "uncentre"  # Chains that are all shut out of the same neck agree with each other.
# END SOLUTION

# %%
check("3", remedy)

# %% [markdown]
# ## Second sitting
#
# If you have restarted the notebook, run the cells above again first.
#
# ## Radon in Minnesota
#
# Radon is a radioactive gas that seeps from the ground into houses, and causes lung cancer. The US
# Environmental Protection Agency measured it in 919 houses, in 85 counties of Minnesota. We follow
# the analysis of Gelman and Hill (2006).
#
# For each house we have its county, numbered from 0, and the logarithm of its reading in picocuries
# per litre (pCi/L). `floor` is 0 if the reading was taken in a basement, and 1 if on the ground
# floor. We also have the logarithm of the uranium in each *county's* soil. Uranium is what radon
# comes from. (If you set `n`, the houses are simulated.)

# %%
county, floor, log_radon = houses["county"], houses["floor"], houses["log_radon"]
by_county = pd.DataFrame(houses).groupby("county")
uranium = by_county["log_uranium"].first().to_numpy()  # one number for each county
sizes = by_county.size().to_numpy()
print(
    f"A county has from {sizes.min()} to {sizes.max()} houses, and the median is {np.median(sizes):.0f}."
)

# %% [markdown]
# Many counties have too few houses to stand alone, so we join Lab 9's regression to Lab 10's
# hierarchy. That makes a **multilevel model**. Each county $j$ has its own intercept $a_j$, which we
# call its *level*: the average log reading in its basements. For house $i$, in county $j[i]$,
#
# $$
# \begin{aligned}
# y_i &\sim \text{Normal}\bigl(a_{j[i]} + b \cdot \text{floor}_i,\ \sigma\bigr), \\
# a_j &\sim \text{Normal}(\mu, \tau).
# \end{aligned}
# $$
#
# There are two spreads: $\sigma$ among the houses of one county, and $\tau$ among the counties. A
# county is like one of Lab 10's schools. With $n_j$ basements, their average measures its level with
# a standard error of $\sigma/\sqrt{n_j}$.
#
# **Quick check F.** Suppose that we knew $\mu$, and that $\sigma = 0.8$ and $\tau = 0.3$. In the
# posterior mean of a county's level, what weight $w$ does its own average get, if it has 2
# basements? And if it has 50? Call them `weight_of_2` and `weight_of_50`.

# %%
# Your answer to quick check F
# BEGIN SOLUTION
weight_of_2 = 0.3**2 / (0.3**2 + 0.8**2 / 2)
weight_of_50 = 0.3**2 / (0.3**2 + 0.8**2 / 50)
print(f"{weight_of_2:.2f} and {weight_of_50:.2f}")
# END SOLUTION

# %%
check("F", (weight_of_2, weight_of_50))

# %% [markdown]
# ### A predictor for the counties
#
# A small county is pulled most of the way to $\mu$. But we can do better than the average of the
# whole state, because we know each county's uranium, $u_j$. It is a **group-level predictor**, and it
# goes into a second regression, whose "data" are the unknown levels:
#
# $$
# a_j \sim \text{Normal}(\mu + g\,u_j,\ \tau).
# $$
#
# Now each county is pulled towards what is usual *for its soil*, and $\tau$ measures only what
# uranium leaves unexplained. We give $\mu$, $g$ and $b$ wide priors, $\text{Normal}(0, 10)$. Each
# spread gets a **half-normal** prior, the positive half of $\text{Normal}(0, 1)$. That is generous,
# since one unit on this scale multiplies the radon by $e$. With the 85 levels, we have 90 parameters.
#
# ### First, an answer that we can trust
#
# Everything here is normal, so Lab 10's plan will give us an exact answer to test the sampler
# against: fix the spreads, use algebra for the rest, and put the spreads on a mesh.
#
# Write each level as $a_j = \mu + g\,u_j + c_j$, where the county's *departure* $c_j$ has the prior
# $\text{Normal}(0, \tau)$. Then the model is just one of Lab 9's regressions, with 88 coefficients.
# Its matrix has columns for $\mu$, $g$ and $b$, and then a column for each county, with a 1 for each
# house that stands there.


# %%
def survey_matrix(uranium):
    in_county = np.eye(85)[county]  # a row for each house, with a single 1
    return np.column_stack([np.ones(len(county)), uranium[county], floor, in_county])


# %% [markdown]
# Given $\tau$ and $\sigma$, Lab 9 says that the coefficients $\beta$ are normal, with precision
# matrix $P = P_0 + X^\top X/\sigma^2$ and means $m = P^{-1}X^\top y/\sigma^2$.
#
# We also need to know how well those spreads predicted the data. As in Lab 10, that evidence is
# prior times likelihood over posterior, at any $\beta$ that we like, and we choose zero. Each factor
# is a normal density. Without the powers of $2\pi$, which are the same at every node, their logs are
#
# $$
# \begin{gathered}
# \underbrace{-\sum_k \log(\text{prior sd}_k)}_{\text{prior}}, \qquad
#   \underbrace{-n\log\sigma - \frac{y^\top y}{2\sigma^2}}_{\text{likelihood}}, \\
# \underbrace{\tfrac12\log\det P - \tfrac12\, m^\top P m}_{\text{posterior}} .
# \end{gathered}
# $$


# %%
def given_spreads(tau, sigma, matrix):
    """The coefficients' means and precision matrix, and log p(y | τ, σ) up to a constant."""
    prior_sds = np.append([10, 10, 10], np.full(85, tau))
    precision = np.diag(1 / prior_sds**2) + matrix.T @ matrix / sigma**2
    means = np.linalg.solve(precision, matrix.T @ log_radon / sigma**2)

    log_prior = -np.sum(np.log(prior_sds))
    log_likelihood = -len(log_radon) * np.log(sigma) - log_radon @ log_radon / (2 * sigma**2)
    log_posterior = np.linalg.slogdet(precision).logabsdet / 2 - means @ precision @ means / 2
    return means, precision, log_prior + log_likelihood - log_posterior


# %% [markdown]
# The mesh does the rest. Each node is a pair $(\tau, \sigma)$, whose half-normal priors add
# $-(\tau^2 + \sigma^2)/2$ to the log. `softmax` exponentiates the totals and scales them to add up to
# 1. We solve the model twice, and the first time we hide the uranium by setting it all to zero.

# %%
taus, sigmas = np.linspace(0.01, 0.69, 35), np.linspace(0.46, 1.06, 31)
nodes = np.array([(tau, sigma) for tau in taus for sigma in sigmas])


def solve_exactly(uranium):
    """The probability of each node, and the posterior mean of each parameter."""
    matrix = survey_matrix(uranium)
    node_means, log_masses = [], []
    for tau, sigma in nodes:
        means, _, log_fit = given_spreads(tau, sigma, matrix)
        node_means.append(means)
        log_masses.append(log_fit - (tau**2 + sigma**2) / 2)
    weights = softmax(log_masses)
    means = weights @ np.array(node_means)
    mu, g, b = means[:3]
    tau, sigma = weights @ nodes
    return weights, dict(mu=mu, g=g, b=b, tau=tau, sigma=sigma, a=mu + g * uranium + means[3:])


_, without_uranium = solve_exactly(np.zeros(85))
weights, exact = solve_exactly(uranium)
scalars = ["mu", "g", "b", "tau", "sigma"]
both = {"without uranium": without_uranium, "with uranium": exact}
pd.DataFrame.from_dict(both, orient="index")[scalars].astype(float).round(3)

# %% [markdown]
# These are posterior means. Since $b$ is negative, there is less radon upstairs: the reading is
# multiplied by $e^b$, which is about a half. Since $g$ is positive, more uranium means more radon.
# And see which spread has changed. Uranium is the same for all the houses of a county, so it can
# explain nothing of $\sigma$.
#
# **Quick check G.** What share of the *variance* among counties does uranium explain? Use the two
# posterior means of $\tau$, and call it `share_explained`.

# %%
# Your answer to quick check G
# BEGIN SOLUTION
share_explained = 1 - exact["tau"] ** 2 / without_uranium["tau"] ** 2
print(f"{share_explained:.2f}")
# END SOLUTION

# %%
check("G", share_explained)

# %% [markdown]
# ### The same model, with `bl.nuts`
#
# That algebra was a piece of luck. Give the readings a Student-$t$ distribution, or record only
# whether each was over a limit, and it is gone. A sampler needs no such luck, but only the model,
# written as you have written them since Lab 1. The prior of `a` is a function of the parameters
# above it, and `a[:, county]` picks out each house's level, as it did for Lab 6's teams.

# %%
radon = bl.Model(
    prior={
        "mu": bl.Normal(mu=0, sigma=10),
        "g": bl.Normal(mu=0, sigma=10),
        "b": bl.Normal(mu=0, sigma=10),
        "tau": bl.HalfNormal(sigma=1),
        "sigma": bl.HalfNormal(sigma=1),
        "a": lambda mu, g, tau: bl.Normal(mu=mu + g * uranium, sigma=tau),
    },
    likelihood=lambda a, b, sigma: bl.Normal(mu=a[:, county] + b * floor, sigma=sigma),
)

# %% [markdown]
# `bl.nuts` hands this to NumPyro's No-U-Turn sampler, with gradients from a library called JAX. It
# uncentres a hierarchy for you when that is needed. It runs four chains until every parameter has an
# ESS of at least 1,000 and $\hat R < 1.01$, with no divergences, and raises an error if it cannot.
# Its `draws` are a dictionary of arrays, with an axis for the chains, one for the steps and, for `a`,
# one for the counties.
#
# In case you do not have the extra, here is a stand-in. It makes independent draws from our exact
# answer, as Lab 10 did: first a node, and then the coefficients given that node. It lays them out
# as if they were four chains.


# %%
def exact_draws(rng):
    matrix = survey_matrix(uranium)
    chosen = rng.choice(len(nodes), size=(4, 1000), p=weights)
    beta = np.empty((4, 1000, 88))
    for node in np.unique(chosen):
        tau, sigma = nodes[node]
        means, precision, _ = given_spreads(tau, sigma, matrix)
        here = chosen == node
        beta[here] = rng.multivariate_normal(means, np.linalg.inv(precision), here.sum())
    mu, g, b = beta[:, :, 0], beta[:, :, 1], beta[:, :, 2]
    a = mu[:, :, None] + g[:, :, None] * uranium + beta[:, :, 3:]
    return dict(mu=mu, g=g, b=b, tau=nodes[chosen, 0], sigma=nodes[chosen, 1], a=a)


# %% [markdown]
# The next cell takes some seconds, since JAX must first compile the model. Then we hold all 90
# posterior means to the exact ones, within five Monte Carlo errors.

# %%
try:
    draws = bl.nuts(radon, log_radon, seed=seed, progress=False).draws
    source = "NUTS"
except ImportError:
    draws = exact_draws(np.random.default_rng([seed, 6]))
    source = "the stand-in"
    print('For bl.nuts, run %pip install numpyro "jax>=0.8" in a cell, and restart the kernel.')

for name in exact:
    miss = draws[name].mean(axis=(0, 1)) - exact[name]
    mcse = array_stats.mcse(draws[name], chain_axis=0, draw_axis=1)
    assert np.all(np.abs(miss) < 5 * mcse + 0.0005)  # and a little for the mesh's own error
print(f"The draws are from {source}, and all 90 means agree with the exact ones.")

# %% [markdown]
# The last digits of JAX's arithmetic differ between computers, and the paths magnify that, so your
# draws may not be your neighbour's even with the same seed. The conclusions will be.
#
# Here is what the model makes of the counties. On the left is each county's own estimate: the
# average of its readings, corrected for their floors. (`np.bincount` adds them up by county.) On the right is its posterior mean, with a 50%
# interval. Larger dots have more houses, and the line is $\mu + gu$.

# %% alt="Each county's radon level against its log uranium, with a rising line, and larger dots for more houses. Fitted alone, the small counties scatter widely. Partially pooled, nearly all lie close to the line."
own = np.bincount(county, weights=log_radon - exact["b"] * floor) / sizes
low, high = np.quantile(draws["a"], [0.25, 0.75], axis=(0, 1))
ends = np.array([uranium.min(), uranium.max()])

fig, (left, right) = plt.subplots(1, 2, figsize=(9, 3.8), sharey=True)
left.scatter(uranium, own, s=6 + sizes, alpha=0.6, linewidths=0, color=COLOURS["data"])
right.vlines(uranium, low, high, linewidth=0.8, color=COLOURS["posterior"])
right.scatter(uranium, draws["a"].mean(axis=(0, 1)), s=6 + sizes, alpha=0.6, linewidths=0)
for ax, title in [(left, "Each county alone"), (right, "Partially pooled")]:
    ax.plot(ends, exact["mu"] + exact["g"] * ends, color=COLOURS["prior"], linewidth=1.5)
    ax.set(xlabel="log uranium", title=title)
left.set_ylabel("level (log pCi/L)")
plt.show()

# %% [markdown]
# The wildest estimates on the left belong to small dots, and are mostly noise. The model draws those
# almost onto the line, while a county with many houses keeps more of its own character.
#
# ## A county that nobody has measured
#
# Had we fitted each county alone, we could say nothing about a new one. But our model says where
# counties come from. To forecast, run it forwards from each draw: that draw's $\mu$ and $g$ give the
# height of the line at the new county's uranium, and the county departs from the line by a fresh
# normal amount, with that draw's $\tau$. Using every draw carries along our doubt about all three.
#
# **Question 4.** The Agency advises action above 4 pCi/L. A county outside the survey has a log
# uranium of $-0.2$. Using all of `draws`, estimate the probability that its *level* is above
# $\log 4$, and call it `chance_high_county`.

# %%
# Your answer to question 4
# BEGIN SOLUTION
on_the_line = draws["mu"] + draws["g"] * -0.2
new_levels = np.random.default_rng([seed, 7]).normal(on_the_line, draws["tau"])
chance_high_county = np.mean(new_levels > np.log(4))
# END SOLUTION

# %%
check("4", chance_high_county)

# %% [markdown]
# But nobody lives in an average. A *house* departs from its county's level in turn, by $\sigma$.
# Here are the three stages of the forecast, for a basement in a county that is rich in uranium.

# %% alt="Medians and 90% intervals for radon: for the line, a new county, and one basement there. The medians agree, but each interval is wider than the last. Only the basement's reaches below the dotted limit of 4 pCi/L."
rng = np.random.default_rng([seed, 8])
line = draws["mu"] + draws["g"] * 0.5
level = rng.normal(line, draws["tau"])
reading = rng.normal(level, draws["sigma"])
stages = {"the line": line, "a new county": level, "a basement there": reading}
rows = {name: np.quantile(np.exp(stage), [0.05, 0.5, 0.95]) for name, stage in stages.items()}

fig, ax = plt.subplots(figsize=(7, 2.4))
bl.plots.intervals(rows, ax, xlabel="radon (pCi/L)", color=COLOURS["predictive"])
ax.axvline(4, color=COLOURS["data"], linestyle=":", linewidth=1.2)
ax.set(title="Medians and 90% intervals, at a log uranium of 0.5", xlim=(0, None))
plt.show()

# %% [markdown]
# Each stage adds its own doubt, and the last adds most. The county is very probably over the dotted
# limit, and yet a given basement may be well under it, or several times over. The survey can tell
# the state where to look first. To know about your own house, measure it.
#
# **Question 5.** We need not simulate those last two stages. Given one draw, a basement's log reading
# is normal, so the chance that it exceeds $\log 4$ is a tail area, `stats.norm.sf`. Write the
# function that finds the posterior probability that a basement in a new county is over the limit.
# Its arguments are arrays with an entry for each draw, and `centres` holds $\mu + gu$.


# %%
# Your answer to question 5
def chance_high_basement(centres, tau_draws, sigma_draws):
    """One probability, found without drawing any random numbers."""
    # BEGIN SOLUTION
    spreads = np.sqrt(tau_draws**2 + sigma_draws**2)
    return np.mean(stats.norm.sf(np.log(4), loc=centres, scale=spreads))
    # END SOLUTION


# %%
check("5", chance_high_basement)

# %% [markdown]
# ## The draws in ArviZ
#
# `bl.nuts` checks its chains for you. Other tools leave that to you, and in Python the usual way to
# do it is with ArviZ. We have used its `array_stats` since Lab 6. It expects the chains and
# the steps to be an array's last two axes. For a vector such as `a` they are the first two, and you
# must say so, with `chain_axis=0, draw_axis=1`.
#
# ArviZ has two kinds of ESS. The usual one, the **bulk** ESS, says how well the chains know the middle
# of a distribution. The **tail** ESS says how well they know its 5% and 95% points, and so the ends of
# an interval. In a hierarchy, look hardest at $\tau$.

# %% alt="Left, traces of tau from four NUTS chains, overlapping in a dense fuzz. Right, bars of bulk and tail effective sample size for five parameters. The bulk size is lowest for tau, and for the others can exceed the 2,000 draws."
bulk = [array_stats.ess(draws[name]) for name in scalars]
tail = [array_stats.ess(draws[name], method="tail", prob=(0.05, 0.95)) for name in scalars]
r_hats = array_stats.rhat(draws["a"], chain_axis=0, draw_axis=1)
assert r_hats.shape == (85,)  # one for each county

fig, (left, right) = plt.subplots(1, 2, figsize=(9, 3.2), width_ratios=[3, 2])
bl.plots.traces(draws["tau"][:, :300], left, ylabel="τ").set_title(f"Four chains from {source}")
pd.DataFrame({"bulk": bulk, "tail": tail}, index=scalars, dtype=float).plot.bar(ax=right, rot=0)
right.set(ylabel="ESS", title=f"What {draws['tau'].size:,} draws are worth")
right.margins(y=0.35)
plt.show()

# %% [markdown]
# With NUTS, $\tau$ is usually the slowest to mix. Other parameters may have an ESS *above* the number
# of draws. That is no mistake: a puck tends to end on the far side of the bowl, so successive draws
# are negatively correlated, and their errors cancel. (The stand-in's draws are independent, so all
# its bars are near 4,000.)
#
# The whole of ArviZ, with its tables and plots, is a separate install: `pip install arviz`. It takes
# our dictionary as it stands.
#
# ```python
# import arviz as az
#
# az.summary(draws, var_names=["mu", "g", "b", "tau", "sigma"])
# ```
#
# **Quick check H.** Nobody can look at 85 traces, so we look for the worst. Complete the function,
# which is given an array that is laid out like `draws["a"]`.


# %%
# Your answer to quick check H
def least_ess(levels):
    """The smallest bulk ESS of any county."""
    # BEGIN SOLUTION
    return np.min(array_stats.ess(levels, chain_axis=0, draw_axis=1))
    # END SOLUTION


# %%
check("H", least_ess)

# %%
record(
    mu_without_uranium=without_uranium["mu"],
    b_without_uranium=without_uranium["b"],
    tau_without_uranium=without_uranium["tau"],
    sigma_without_uranium=without_uranium["sigma"],
    uranium_slope=exact["g"],
    tau_mean=exact["tau"],
    first_county_level=exact["a"][0],
)

# %% tags=["solution"]
check.assert_all_right()

# %% [markdown]
# ## Recap
#
# - In many dimensions a random walk must take tiny steps, and they mostly cancel.
# - HMC draws a momentum, follows the gradient by leapfrog, and accepts by the change in energy. It
#   goes far, and is seldom refused. NUTS tunes it for you.
# - A divergence marks a place that the sampler cannot enter. Never ignore one. In a funnel, uncentre.
# - A multilevel model has a regression at each level. Small groups are pulled towards what their
#   predictors lead us to expect.
# - A forecast for a new group carries the doubt from every level.
#
# ## Where to go from here
#
# This is the last lab. You began by counting, and have just found a posterior in ninety dimensions,
# by the same rule all the way: prior times likelihood. The habits have not changed either. Say how
# the data might have arisen, test the calculation where you know the answer, and test the model
# against the data.
#
# **Next:** bring a question that you care about to [your own data](your_own_data.ipynb). After that:
#
# - **For more models,** read McElreath's *Statistical Rethinking*, or Gelman and Hill's *Data Analysis
#   Using Regression and Multilevel/Hierarchical Models*, which goes on to let the slopes vary by
#   county too.
# - **For more theory,** read *Bayesian Data Analysis*, by Gelman and others.
# - **For more on the puck,** read Neal's "MCMC using Hamiltonian dynamics", or Betancourt's "A
#   conceptual introduction to Hamiltonian Monte Carlo".
# - **For larger problems,** move to PyMC, Stan or NumPyro. You now know what they are doing, and what
#   their warnings mean.

# %%
check.progress()
