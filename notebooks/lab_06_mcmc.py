# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Lab 6: Markov chain Monte Carlo
#
# **How can we find a posterior when there is no formula for it, and too many parameters for a mesh?**
#
# We let a random walk wander over the parameters, under a rule that makes it linger in each place in
# proportion to the posterior there. The record of its visits is then a sample from the posterior.
# The rule is short enough to learn by heart. The skill lies in knowing when to believe the result.
#
# By the end you will be able to:
#
# - write the Metropolis algorithm, and explain why it works;
# - choose a step size, and read a trace plot;
# - use $\hat R$, the effective sample size and the Monte Carlo error;
# - recognise two failures that none of those will report;
# - solve one model by algebra, on a mesh and by sampling, and know which to reach for.
#
# **Before you start:** [Lab 1](lab_01_grid_approximation.ipynb), the normal models of
# [Lab 2](lab_02_conjugate_priors.ipynb), and the Jacobian of [Lab 4](lab_04_bayes_factors.ipynb).
# **Time:** about 120 minutes, in two sittings of 60 each.

# %% tags=["parameters"]
seed = 1  # fixes every random draw
n = None  # None uses the ten players of Lab 1; a number simulates that many
draws = 5000  # steps kept from each of our own chains

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from arviz_stats.base import array_stats
from ipywidgets import SelectionSlider, interact
from scipy import stats

import bayeslab as bl
from bayeslab.course import Checker, dataset, record, whole_number
from bayeslab.plots import COLOURS

bl.plots.use_theme()
seed = whole_number("seed", seed)
draws = whole_number("draws", draws, least=4000, most=1_000_000)

# %% tags=["data"]
heights = dataset("lab_06_mcmc", seed=seed, n=n)

# %% [markdown]
# Questions come as you go. Write each answer in its cell, to at least three significant figures,
# and run the `check` below it. If you are stuck, `check.hint("1")` gives a hint for question 1, and
# `check.hint("A")` for quick check A.

# %%
check = Checker("lab_06_mcmc", heights)

# %% [markdown]
# ## A sample is as good as a formula
#
# Try a new method on a problem whose answer you know. We return to the basketball players, and for
# now suppose that their standard deviation is known to be 1 foot. We take the prior
# $\mu \sim \text{Normal}(6, 1)$, written as always with its mean and *standard deviation*.
#
# This is Lab 2's normal update, in which precisions (one over the variance) add. The prior has
# precision 1, and each player brings 1 more. So the posterior is normal, with standard deviation
# $1/\sqrt{1 + n}$ and mean $(6 + n\bar x)/(1 + n)$. The package calls this model `NormalNormal`.
#
# Suppose that we had lost the formula, and had only a large sample from it. We would hardly miss it.
# The posterior mean becomes an average, a probability becomes a proportion, and a credible interval
# becomes a pair of percentiles. Answering by simulation in this way is called **Monte Carlo**.

# %%
exact_mu = bl.exact(bl.NormalNormal(mu=6, sd=1, sigma=1), heights)["mu"]
exact_mean, exact_sd = exact_mu.mean(), exact_mu.sd()


def against_exact(sample):
    """The exact posterior's summaries, above those of a sample."""
    exact_low, exact_high = exact_mu.interval()
    low, high = np.quantile(sample, [0.025, 0.975])
    rows = [[exact_mean, exact_sd, exact_low, exact_high], [sample.mean(), sample.std(), low, high]]
    table = pd.DataFrame(rows, ["exact", "from the sample"], ["mean", "sd", "2.5%", "97.5%"])
    return table.round(2)


against_exact(exact_mu.sample(10_000, seed))

# %% [markdown]
# The two rows differ only by a little noise.

# %% [markdown]
# **Quick check A.** Complete the function, which estimates a posterior probability from an array of
# draws.


# %%
# Your answer to quick check A
def chance_between(sample, low, high):
    """An estimate of the probability that the parameter lies between low and high."""
    # BEGIN SOLUTION
    return np.mean((low < sample) & (sample < high))
    # END SOLUTION


# %%
check("A", chance_between)

# %% [markdown]
# So a sample will do. But we used the formula to draw that one. What we usually have is only prior
# times likelihood, which we will call $f$. It is the posterior multiplied by an unknown constant, the
# evidence. Here, using Lab 1's identity for the sum of squares and dropping every term without $\mu$,
#
# $$
# \log f(\mu) = -\tfrac12 (\mu - 6)^2 - \tfrac{n}{2} (\bar x - \mu)^2 .
# $$

# %%
size, sample_mean = len(heights), heights.mean()


def log_f(mu):
    return -((mu - 6) ** 2) / 2 - size * (sample_mean - mu) ** 2 / 2


# %% [markdown]
# This function is all that the sampler will be told. It can compare any two values of $\mu$, but it
# does not know where the peak is, how wide it is, or what area lies under it.
#
# ## Metropolis in ten lines
#
# Imagine walking on the posterior's hill in thick fog, with only an altimeter. Standing at $\theta$:
#
# 1. **Propose** a nearby point $\theta'$, by adding normal noise. Its standard deviation is the **step size**.
# 2. **Accept** the move with probability $\min\{1, f(\theta')/f(\theta)\}$. So always go uphill, and
#    sometimes go down.
# 3. **Write down** where you are, *even if you did not move*. Then repeat.
#
# Why go downhill at all? A walker who only climbed would end up at the mode and stay there, and we want
# the whole hill. And why write down a refusal? Because staying put is how the walk spends extra time in
# the plausible places. Throw away the repeats, and you have a sample from some other distribution.
#
# Only a ratio of $f$ appears, so the evidence cancels, and we never need the integral. Each position
# depends on the past only through the one before, which makes the sequence a **Markov chain**. Hence
# the name: Markov chain Monte Carlo, or MCMC.
#
# To accept with probability $r$, draw $u$ uniformly from 0 to 1 and ask whether $u < r$. As always,
# we do it with logarithms. The test becomes $\log u < \log f(\theta') - \log f(\theta)$. An uphill
# move makes the right-hand side positive, and $\log u$ is always negative, so one comparison covers
# both cases. Find the three steps in the code, and notice that `append` stands outside the `if`.


# %%
def metropolis(log_f, start, step, draws, rng):
    """A chain of draws from the density that is proportional to exp(log_f)."""
    here, log_here = start, log_f(start)
    chain = []
    shape = (draws,) + np.shape(start)  # a number for each draw, or a row if start is a pair
    for noise in rng.normal(size=shape):
        there = here + step * noise
        log_there = log_f(there)
        if np.log(rng.random()) < log_there - log_here:
            here, log_here = there, log_there
        chain.append(here)
    return np.array(chain)


# %% [markdown]
# Let us start it in a silly place, twelve posterior standard deviations too high. A plot of position
# against time is called a **trace**.

# %% alt="Left, a trace of mu over the first 500 steps, which drops quickly from its start and then jitters about one level. Right, a histogram of the later steps, which matches the exact bell-shaped posterior."
rng = np.random.default_rng([seed, 1])
first = metropolis(log_f, exact_mean + 12 * exact_sd, exact_sd, 500 + draws, rng)

fig, (left, right) = plt.subplots(1, 2, figsize=(8, 3.2), width_ratios=[3, 2])
bl.plots.traces(first[:500], left, ylabel="μ (feet)").set_title("The first 500 steps")
right.hist(first[500:], bins=40, density=True, alpha=0.4, label="chain")
bl.plots.density(exact_mu, right, label="exact", xlabel="μ (feet)", color=COLOURS["data"])
right.set_title("All the later steps")
plt.show()

against_exact(first[500:])

# %% [markdown]
# On the left, the trace falls from its start to the plausible values of $\mu$: that is the walker
# climbing the hill. Then it forgets where it began, and mills about. The early steps reflect our
# choice of start and not the posterior, so we discard them as **warm-up**. The histogram of the
# rest follows the exact curve, which the algorithm was never told.

# %% [markdown]
# **Question 1.** Write `chance_of_moving(log_here, log_there)`, the probability that Metropolis accepts
# a proposal. Its arguments are two numbers: $\log f$ at the present point and at the proposed one. They
# may be as low as $-1000$.


# %%
# Your answer to question 1
def chance_of_moving(log_here, log_there):
    """The probability of accepting the proposal."""
    # BEGIN SOLUTION
    return np.exp(min(0, log_there - log_here))
    # END SOLUTION


# %%
check("1", chance_of_moving)

# %% [markdown]
# ### Why it works
#
# Picture a great crowd of walkers, already spread out according to the posterior $p$. Take two points,
# $a$ and $b$, and let $q(b \mid a)$ be the density of proposing $b$ from $a$. The flow of walkers from $a$
# to $b$ is the share who are at $a$, times the chance of proposing $b$, times the chance of accepting:
#
# $$
# \begin{aligned}
# &p(a)\; q(b \mid a)\; \min\left\{1, \frac{p(b)}{p(a)}\right\} \\
# &\quad = q(b \mid a)\, \min\{p(a),\, p(b)\}.
# \end{aligned}
# $$
#
# Our noise is symmetrical, so $q(b \mid a) = q(a \mid b)$, and the right-hand side is unchanged if we swap
# $a$ and $b$. The flow back equals the flow out, for every pair. This is **detailed balance**, and it
# means that a crowd distributed as the posterior stays that way.
#
# A theorem, which we take on trust, supplies the rest: if the walk can get from anywhere to anywhere,
# then one walker's long-run averages are the crowd's. It does not say how long the long run is, and
# the rest of this lab is about that.
#
# (Some proposals are lopsided, with $q(a \mid b) \ne q(b \mid a)$. Multiply the ratio $p(b)/p(a)$ by
# $q(a \mid b)/q(b \mid a)$, and the flows balance again. That version is called **Metropolis–Hastings**.)

# %% [markdown]
# **Quick check B.** A tiny world has just two places, with $f(a) = 2$ and $f(b) = 5$. Its 1,400
# walkers are spread between them according to the posterior. Each one proposes the other place, and
# follows the Metropolis rule. How many do you expect to move from $b$ to $a$? Call the number
# `movers`.

# %%
# Your answer to quick check B
# BEGIN SOLUTION
at_b = 1400 * 5 / (2 + 5)
movers = at_b * 2 / 5  # as many as stand at a, all of whom move uphill to b
# END SOLUTION

# %%
check("B", movers)

# %% [markdown]
# ## The step size
#
# Every step size is right in the end, but they are not equally quick about it. From now on we run four
# chains from scattered starts, each with 500 steps of warm-up. We try three step sizes, measured in
# posterior standard deviations.


# %%
def run_chains(log_f, starts, step, rng):
    """An array with a row for each chain, without the warm-up."""
    chains = [metropolis(log_f, start, step, 500 + draws, rng) for start in starts]
    return np.array(chains)[:, 500:]


rng = np.random.default_rng([seed, 2])
starts = exact_mean + exact_sd * np.array([-4, -2, 2, 4])
steps = {"timid": 0.05, "well tuned": 2.4, "reckless": 60}
runs = {name: run_chains(log_f, starts, step * exact_sd, rng) for name, step in steps.items()}

# %% [markdown]
# Each panel below shows the first 600 kept steps of the four chains, one colour to a chain. Before
# you read on, decide which run you would trust.

# %% alt="Traces of mu against the step for four chains at each of three step sizes. The timid chains drift slowly, the well tuned ones overlap in a dense fuzz, and the reckless ones stand still for long stretches between jumps."
fig, panels = plt.subplots(1, 3, figsize=(9, 3), sharey=True)
for ax, (name, chains) in zip(panels, runs.items(), strict=True):
    bl.plots.traces(chains[:, :600], ax).set_title(f"{name.capitalize()}: step size {steps[name]}")
panels[0].set_ylabel("μ (feet)")
plt.show()

# %% [markdown]
# The **timid** chains accept nearly everything and get nowhere. The **reckless** ones keep proposing to
# leap off the hill, are refused, and stand still for long stretches. The **well tuned** ones are an
# indistinguishable fuzz, and that is what you hope to see. We say that they *mix* well.

# %% [markdown]
# **Quick check C.** A trial run on another problem accepts 3% of its proposals, and its trace is a
# row of long flat stretches. Should the next run's step be `"smaller"`, `"larger"` or `"the same"`?
# Set `next_step` to your choice.

# %%
# Your answer to quick check C
# BEGIN SOLUTION
next_step = "smaller"  # Nearly every proposal leaps off the hill.
# END SOLUTION

# %%
check("C", next_step)

# %% [markdown]
# ## Three numbers to check
#
# With hundreds of parameters you cannot look at every trace, so we need to put numbers on mixing.
#
# ### R-hat: do the chains agree?
#
# Chains that have forgotten their starts should look alike, and so should the two halves of each. So
# cut every chain in two, leaving pieces of length $m$. Let $W$ be the average variance *within* a piece,
# and $B$ the variance *between* the pieces' means. A draw's distance from the overall mean has two parts:
# from the draw to its piece's mean, and from there to the overall mean. Their variances add, so the
# variance of all the draws together is about $\frac{m-1}{m}W + B$. (The fraction is there because $W$ is
# worked out by dividing by $m - 1$, which is NumPy's `ddof=1`.) We compare that with $W$ alone:
#
# $$
# \hat R = \sqrt{\frac{\frac{m-1}{m}\,W + B}{W}} .
# $$
#
# If every piece has seen the whole posterior, $B$ is tiny and $\hat R$ is close to 1. If the pieces
# have kept to different regions, pooling them adds spread that none has alone, and $\hat R$ rises.
# The cutting is there to catch chains that are all still drifting the same way. Ask for less than
# 1.01.


# %%
def r_hat(chains):
    m = chains.shape[1] // 2
    pieces = np.vstack([chains[:, :m], chains[:, -m:]])
    within = pieces.var(axis=1, ddof=1).mean()
    between = pieces.mean(axis=1).var(ddof=1)
    return np.sqrt(((m - 1) / m * within + between) / within)


for chains in runs.values():
    np.testing.assert_allclose(r_hat(chains), array_stats.rhat(chains, method="split"))

# %% [markdown]
# The assertion checks us against ArviZ, the diagnostics library that bayeslab uses. (By default ArviZ
# first replaces the draws by scores based on their ranks, so that a few wild draws do no harm.)

# %% [markdown]
# **Quick check D.** Some chains are cut into pieces of 50 draws. Within each piece the *standard
# deviation* is 0.5, and the pieces' means have a standard deviation of 0.3. Set `short_r_hat` to
# $\hat R$.

# %%
# Your answer to quick check D
# BEGIN SOLUTION
short_r_hat = np.sqrt((49 / 50 * 0.5**2 + 0.3**2) / 0.5**2)
# END SOLUTION

# %%
check("D", short_r_hat)

# %% [markdown]
# ### The effective sample size: what are the draws worth?
#
# Each draw is close to the last, so it brings less news than a fresh one would. Let $\rho_k$ be the
# **autocorrelation**: the correlation between draws $k$ steps apart. If the posterior's standard
# deviation is $\text{sd}$, two such draws have covariance $\rho_k\,\text{sd}^2$.
#
# The variance of a sum of $N$ draws is the total of the covariances of all $N^2$ pairs. Of those pairs,
# $N$ match a draw with itself, and give $\text{sd}^2$ each. About $2N$ are $k$ steps apart, since each draw
# has one such partner before it and one after. For the average, $\bar\theta$, we divide by $N^2$:
#
# $$
# \begin{aligned}
# \operatorname{Var}(\bar\theta) &\approx
#   \frac{N\,\text{sd}^2 + 2N\sum_{k \ge 1} \rho_k\,\text{sd}^2}{N^2} \\
# &= \frac{\text{sd}^2}{N}\Bigl(1 + 2\sum_{k \ge 1} \rho_k\Bigr).
# \end{aligned}
# $$
#
# Independent draws would give just $\text{sd}^2/N$. So ours has the same form, $\text{sd}^2/\text{ESS}$, if
#
# $$
# \text{ESS} = \frac{N}{1 + 2\sum_{k \ge 1} \rho_k} .
# $$
#
# The **effective sample size** (ESS) is the number of independent draws that would be as precise as
# ours, where $N$ counts the draws of all the chains. Distant correlations are mostly noise, so we stop
# adding just before the first negative one. For a feel of it, suppose that $\rho_k = 0.9^k$. The sum is
# then 9, and 19 draws from the chain are worth one independent draw.


# %%
def ess(chains):
    centred = chains - chains.mean()
    total = 0
    for k in range(1, chains.shape[1]):
        # Pair each draw with the one k steps before it.
        rho = np.mean(centred[:, k:] * centred[:, :-k]) / np.mean(centred**2)
        if rho < 0:
            break
        total += rho
    return chains.size / (1 + 2 * total)


# ArviZ has a more refined rule for when to stop, so the match is close but not exact.
tuned = runs["well tuned"]
np.testing.assert_allclose(ess(tuned), array_stats.ess(tuned, method="mean"), rtol=0.2)

# %% [markdown]
# **Quick check E.** Four chains have 3,000 draws each. Their autocorrelations, from $\rho_1$ on,
# are 0.7, 0.5, 0.3, 0.15, $-0.08$ and 0.03. Set `worth` to the ESS of the whole run.

# %%
# Your answer to quick check E
# BEGIN SOLUTION
worth = 4 * 3000 / (1 + 2 * (0.7 + 0.5 + 0.3 + 0.15))
# END SOLUTION

# %%
check("E", worth)

# %% [markdown]
# ### The Monte Carlo error: how many digits can we quote?
#
# Recall from Lab 1 that an estimate's *standard error* is its standard deviation over repeats: here, over
# fresh runs of the sampler. For the mean it is the square root of the variance that we have just found,
# $\text{sd}/\sqrt{\text{ESS}}$, and is called the **Monte Carlo standard error** (MCSE), or just the Monte
# Carlo error. Do not confuse it with the posterior's standard deviation. That is our doubt about the
# players, and only more data will shrink it. The MCSE is our doubt about the *calculation*, and more
# steps will shrink it: four times as many to halve it.
#
# We also measure the **acceptance rate**, the share of steps on which a chain moved, and gather
# everything in one table.


# %%
def mcse(chains):
    return chains.std() / np.sqrt(ess(chains))


def acceptance(chains):
    return np.mean(np.diff(chains) != 0)


def diagnose(runs):
    rows = {}
    for name, chains in runs.items():
        rows[name] = {
            "accepted": acceptance(chains),
            "R-hat": r_hat(chains),
            "ESS": ess(chains),
            "mean": chains.mean(),
            "MCSE": mcse(chains),
        }
    return pd.DataFrame(rows).T.round(3).astype({"ESS": int})


# %% [markdown]
# Here is that table for the three step sizes. We know the exact mean, so you can also see whether
# each run's MCSE is a fair guide to its real error.

# %%
assert abs(tuned.mean() - exact_mean) < 5 * mcse(tuned)
print(f"Each run has {tuned.size:,} draws. The exact mean is {exact_mean:.3f}.")
diagnose(runs)

# %% [markdown]
# All three runs cost the same, and their worth differs enormously. Notice that the highest acceptance
# rate belongs to the worst run. For one parameter the best rate is about 44%, and for many it falls to
# about 23%. As a rule of thumb, believe nothing from a run with an ESS under 400: the diagnostics are
# then as unreliable as the estimates.

# %% [markdown]
# **Question 2.** A pilot run of `pilot_draws` steps had an effective sample size of `pilot_ess`, and its
# draws had standard deviation `sd`. How many steps in all will bring the MCSE of the mean down to
# `wanted_mcse`? There is no need to round.


# %%
# Your answer to question 2
def steps_needed(sd, pilot_draws, pilot_ess, wanted_mcse):
    """The length of run that gives this Monte Carlo error."""
    # BEGIN SOLUTION
    wanted_ess = (sd / wanted_mcse) ** 2
    return wanted_ess * pilot_draws / pilot_ess
    # END SOLUTION


# %%
check("2", steps_needed)

# %% [markdown]
# ### Tune it yourself
#
# This draws one short chain, over a band that marks the exact 95% interval. The step size is again in
# posterior standard deviations. In a real problem you would not know those, and would tune by trial runs
# like these, before the run that you keep.


# %% alt="Trace of mu over 2,000 steps of size 0.2, which wanders slowly up and down a grey band of plausible values. The title shows that most moves are accepted, but that the effective sample size is small."
@bl.freeze  # keeps a copy of the variables that it uses, so that you can reuse their names
def show_chain(step):
    chain = metropolis(log_f, exact_mean, step * exact_sd, 2000, np.random.default_rng([seed, 3]))
    ax = plt.figure(figsize=(7, 3), layout="none").add_subplot()
    ax.axhspan(*exact_mu.interval(), color=COLOURS["data"], alpha=0.12, linewidth=0)
    bl.plots.traces(chain, ax, ylabel="μ (feet)")
    ax.set_ylim(exact_mean - 4 * exact_sd, exact_mean + 4 * exact_sd)
    ax.set_title(f"Step size {step}: {acceptance(chain):.0%} accepted, ESS {ess(chain[None]):.0f}")
    plt.show()


show_chain(0.2)

# %% [markdown]
# Nearly every move is accepted, yet the trace wanders slowly across the band, and the title shows
# how few independent draws its 2,000 steps are worth.
#
# Move the slider to find the step with the highest ESS. How far can you stray from it before you
# lose half? (The slider needs a running notebook.)

# %% alt="Trace of mu over 2,000 steps of the chosen size, on a grey band of plausible values. Small steps drift slowly, middling ones fill the band, and large ones stick. The title gives the share accepted and the effective sample size." tags=["explorer", "nbval-ignore-output"]
slider = SelectionSlider(options=[0.02, 0.05, 0.1, 0.2, 0.5, 1, 2.4, 5, 10, 25, 60], value=0.2)
explorer = interact(show_chain, step=slider)

# %% [markdown]
# ## Second sitting
#
# This is a good place for a break. If you have closed the notebook since, run the cells above again
# before you go on.
#
# ## A chain that looks fine and is wrong
#
# Let $\theta$ be a player's position along the court, in metres from the halfway line, with the attacking
# half positive. Our prior is $\text{Normal}(1, 3)$. A tracking sensor on the line reports the *square* of
# the distance, with a normal error of standard deviation 0.5, and it reads 9. So
#
# $$
# \log f(\theta) = -\frac{(\theta - 1)^2}{2 \times 3^2} - \frac{(9 - \theta^2)^2}{2 \times 0.5^2}.
# $$
#
# We do everything by the book: four chains from different starts, a warm-up and a well tuned step.


# %%
def log_court(theta):
    return -((theta - 1) ** 2) / 18 - (9 - theta**2) ** 2 / 0.5


rng = np.random.default_rng([seed, 4])
one_sided = run_chains(log_court, [0.8, 1.0, 2.0, 4.0], 0.2, rng)
diagnose({"starts from 0.8 to 4": one_sided})

# %% [markdown]
# It passes every test: the acceptance rate is near the ideal, $\hat R$ is 1, and the ESS is ample.
# Now let us ask the mesh, which looks everywhere.

# %% alt="Left, traces that overlap in a healthy fuzz around 3 metres. Right, the mesh's posterior has two narrow peaks, at minus 3 and 3, but the chains' histogram covers only the one at 3."
court = bl.Model(
    prior={"theta": bl.Normal(mu=1, sigma=3)},
    likelihood=lambda theta: bl.Normal(mu=theta**2, sigma=0.5),
)
theta = bl.grid(court, [9])["theta"]

fig, (left, right) = plt.subplots(1, 2, figsize=(8, 3.2))
bl.plots.traces(one_sided[:, :600], left, ylabel="θ (metres)").set_title("Healthy traces")
right.hist(one_sided.ravel(), bins=15, density=True, alpha=0.5, linewidth=0, label="chains")
bl.plots.density(
    theta, right, label="mesh", xlabel="θ (metres)", span=(-4, 4), color=COLOURS["data"]
)
right.set_title("A missing peak")
plt.show()

print(f"The mesh says Pr(θ < 0) = {theta.probability(below=0):.2f}.")
print(f"The chains say {np.mean(one_sided < 0):.2f}.")

# %% [markdown]
# The traces on the left look perfect. On the right, the mesh finds a second peak that no chain has
# visited. Of course: $(-3)^2$ is 9 as well, and the player could be in either half. Between the two
# peaks lies a valley where the density falls by a factor of about $e^{162}$, so "the long run" is
# longer than any computer will last. The chains agree because they are all making the same mistake.
# **Diagnostics can only judge the places that a chain has been.**

# %% [markdown]
# **Quick check F.** The two peaks, at $-3$ and $3$, are equally wide, so their probabilities are in
# proportion to their heights. Suppose that the prior had been $\text{Normal}(2, 3)$. Without
# running a chain, set `own_half` to the posterior probability that $\theta < 0$.

# %%
# Your answer to quick check F
# BEGIN SOLUTION
# The likelihood is the same at both peaks, so only the prior's heights matter.
left_height, right_height = stats.norm.pdf([-3, 3], 2, 3)
own_half = left_height / (left_height + right_height)
# END SOLUTION

# %%
check("F", own_half)

# %% [markdown]
# The first defence against a missed peak is to scatter the starts much more widely, over the whole of the prior.

# %%
scattered = run_chains(log_court, [-5.0, -2.0, 4.0, 7.0], 0.2, np.random.default_rng([seed, 5]))
assert r_hat(scattered) > 2
print(f"R-hat is now {r_hat(scattered):.0f}.")
print(f"The chains say Pr(θ < 0) = {np.mean(scattered < 0):.2f}.")

# %% [markdown]
# Now $\hat R$ sounds the alarm. It is tempting to pool the chains anyway, but that one half only says that
# we started two of the four on the left. To weigh the peaks, a chain must travel between them.
#
# The package's sampler, `bl.mcmc`, is Metropolis–Hastings built to do so. It searches widely for peaks,
# fits a proposal that covers all that it finds, and runs until the ESS is at least 4,000 and $\hat R$ is
# under 1.01. If it cannot get there, it raises an error. No search can promise to find every peak of
# every model, so it is still worth asking yourself whether two quite different explanations might fit.

# %%
sampled_court = bl.mcmc(court, [9], seed=seed)
on_the_left = sampled_court.draws["theta"] < 0
assert abs(on_the_left.mean() - theta.probability(below=0)) < 5 * mcse(on_the_left)
print(f"bl.mcmc says Pr(θ < 0) = {on_the_left.mean():.2f}. Its MCSE is {mcse(on_the_left):.2f}.")

# %% [markdown]
# This time the share of draws on the left agrees with the mesh, to within its Monte Carlo error.
# The left peak is the smaller only because the prior leans to the right; the sensor cannot tell
# them apart.
#
# ## The heights, all three ways
#
# Now let $\sigma$ be unknown too. To keep an exact answer in reach we use a normal-gamma prior,
# like Lab 2's but a little weaker. It is written for the **precision** $\tau = 1/\sigma^2$:
#
# $$
# \begin{aligned}
# \tau &\sim \text{Gamma}(\text{shape } 2, \text{rate } 2), \\
# \mu \mid \tau &\sim \text{Normal}\bigl(6,\ 1/\sqrt{\tau}\bigr).
# \end{aligned}
# $$
#
# With $S = \sum_i (x_i - \bar x)^2$, and without their constants, the three factors of $f$ are
#
# $$
# \underbrace{\tau\, e^{-2\tau}}_{\text{gamma prior}} \times
# \underbrace{\tau^{1/2} e^{-\tau(\mu - 6)^2/2}}_{\text{normal prior}} \times
# \underbrace{\tau^{n/2} e^{-\tau[S + n(\bar x - \mu)^2]/2}}_{\text{likelihood}} .
# $$
#
# The powers of $\tau$ add up to $(n + 3)/2$, and every exponent has a factor of $-\tau/2$. So
#
# $$
# \begin{aligned}
# &\log f(\mu, \tau) = \frac{n + 3}{2}\log\tau \\
# &\qquad {} - \frac{\tau}{2}\Bigl[4 + (\mu - 6)^2 + S + n(\bar x - \mu)^2\Bigr].
# \end{aligned}
# $$

# %% [markdown]
# A precision must be positive, so it is easier to walk on $u = \log\tau$, which can be any number.
# But a density is probability *per unit length*, and the logarithm stretches lengths. Since
# $\tau = e^u$, a short interval $du$ covers $d\tau = e^u\,du$. So the density of $u$ is that of $\tau$
# times $e^u$. This factor is the **Jacobian** of [Lab 4](lab_04_bayes_factors.ipynb), and it adds $u$
# to $\log f$.

# %%
squares = np.sum((heights - sample_mean) ** 2)


def with_jacobian(point):
    """The log posterior density of the pair (mu, u), up to a constant."""
    mu, u = point
    tau = np.exp(u)
    bracket = 4 + (mu - 6) ** 2 + squares + size * (sample_mean - mu) ** 2
    log_jacobian = u
    return (size + 3) / 2 * np.log(tau) - tau / 2 * bracket + log_jacobian


# %% [markdown]
# **Question 3.** A player commits 3, 0, 4 and 1 fouls in four games. The counts are Poisson with rate
# $\lambda$, so a count $y$ has probability proportional to $\lambda^y e^{-\lambda}$. The prior is a
# gamma distribution, with shape 2 and rate 3, so its density is proportional to
# $\lambda e^{-3\lambda}$. You want a chain that walks on $u = \log\lambda$. Write the function of $u$ to
# give to `metropolis`. You may drop constants.


# %%
# Your answer to question 3
def log_fouls(u):
    """The log posterior density of u, up to a constant."""
    # BEGIN SOLUTION
    rate = np.exp(u)
    log_prior = u - 3 * rate
    log_likelihood = 8 * u - 4 * rate  # 8 fouls in 4 games
    log_jacobian = u
    return log_prior + log_likelihood + log_jacobian
    # END SOLUTION


# %%
check("3", log_fouls)

# %% [markdown]
# Back to the heights. Our ten lines need no change: the position is now a pair, and so is the step. We size
# the steps from rough guesses at each parameter's posterior standard deviation. Trial runs would do, but ours
# are borrowed from Lab 2's formulas. With $d$ parameters a good multiple is about $2.4/\sqrt d$, so
# here we use 1.7. The four chains start from the corners of a box around our guess at the peak.

# %%
rough_sigma = np.sqrt((4 + squares) / (4 + size))
rough_peak = np.array([sample_mean, -2 * np.log(rough_sigma)])
rough_sds = np.array([rough_sigma / np.sqrt(size + 1), np.sqrt(2 / (size + 4))])
corners = np.array([[-3, -3], [-3, 3], [3, -3], [3, 3]])
pair_starts = rough_peak + corners * rough_sds

rng = np.random.default_rng([seed, 6])
walk = run_chains(with_jacobian, pair_starts, 1.7 * rough_sds, rng)
our_mus, our_taus = walk[:, :, 0], np.exp(walk[:, :, 1])
our_sigmas = 1 / np.sqrt(our_taus)
diagnose({"μ": our_mus, "σ": our_sigmas})

# %% [markdown]
# The array `walk` has three axes: the chain, the step and the parameter. See how little it took to get
# $\sigma$: we just transformed each draw. Marginals are as easy. Where the mesh had to add over $\sigma$
# to learn about $\mu$, here we simply ignore the other parameter.
#
# Time to bring in the other methods. One model goes to all three of the package's solvers. We ask
# each for the median and the ends of the 95% interval, and add a row for our own sampler.

# %%
model = bl.NormalGamma(mu=6, kappa=1, shape=2, rate=2)
exact = bl.exact(model, heights)
meshed = bl.grid(model, heights)
sampled = bl.mcmc(model, heights, seed=seed)
solved = {"algebra: bl.exact": exact, "mesh: bl.grid": meshed, "sampling: bl.mcmc": sampled}

shares = np.array([0.025, 0.5, 0.975])
rows = {}
for name, post in solved.items():
    # A high precision is a low sigma, so the quantiles come in the opposite order.
    sigma_points = 1 / np.sqrt(post["tau"].quantile(1 - shares))
    rows[name] = np.append(post["mu"].quantile(shares), sigma_points)
rows["our ten lines"] = np.append(np.quantile(our_mus, shares), np.quantile(our_sigmas, shares))

columns = ["μ 2.5%", "μ median", "μ 97.5%", "σ 2.5%", "σ median", "σ 97.5%"]
pd.DataFrame(rows, index=columns).T.round(2)

# %% [markdown]
# Algebra and the mesh are all but identical, and the two samplers differ from them only by Monte
# Carlo noise. Always **test a sampler on a problem whose answer you know**, as we do here. A fair test
# allows for noise: each sampler's means must lie within five Monte Carlo errors of the exact ones.

# %%
np.testing.assert_allclose(rows["mesh: bl.grid"], rows["algebra: bl.exact"], rtol=1e-3)
for name, ours in [("mu", our_mus), ("tau", our_taus)]:
    assert abs(ours.mean() - exact[name].mean()) < 5 * mcse(ours)
    assert abs(sampled[name].mean() - exact[name].mean()) < 5 * sampled.mcse[name]

# %% [markdown]
# Our sampler has passed, so we can take it where algebra cannot follow. Here is a model with no conjugate
# prior. To allow for the odd giant, let the heights follow a Student-$t$ distribution with centre $\mu$,
# scale 1 and 4 degrees of freedom. Each height $x$ then adds $-\tfrac52 \log\bigl(1 + (x - \mu)^2/4\bigr)$
# to the log likelihood. The prior is $\text{Normal}(6, 1)$ again.

# %% [markdown]
# **Quick check G.** Write this model's $\log f$ for our `heights`. You may drop constants.


# %%
# Your answer to quick check G
def log_robust(mu):
    """The log posterior density at the number mu, up to a constant."""
    # BEGIN SOLUTION
    log_prior = -((mu - 6) ** 2) / 2
    log_likelihood = np.sum(-2.5 * np.log(1 + (heights - mu) ** 2 / 4))
    return log_prior + log_likelihood
    # END SOLUTION


# %%
check("G", log_robust)

# %% [markdown]
# **Question 4.** Run `metropolis` on that function, from `sample_mean`, with a step of `2.5 * exact_sd`, and
# keep 20,000 draws after 500 of warm-up. (For `rng`, pass `np.random.default_rng(seed)`.) Estimate the value
# that $\mu$ lies below with probability 0.9, and call it `mu_90`.

# %%
# Your answer to question 4
# BEGIN SOLUTION
robust = metropolis(log_robust, sample_mean, 2.5 * exact_sd, 20_500, np.random.default_rng(seed))
mu_90 = np.quantile(robust[500:], 0.9)
print(f"{mu_90:.2f}")
# END SOLUTION

# %%
check("4", mu_90)

# %% [markdown]
# ### A healthy chain with the wrong target
#
# The Jacobian is easy to forget. Let us take it out again, and see whether anything warns us.


# %%
def without_jacobian(point):
    mu, u = point
    return with_jacobian(point) - u


careless = run_chains(without_jacobian, pair_starts, 1.7 * rough_sds, rng)
careless_taus = np.exp(careless[:, :, 1])
errors = (careless_taus.mean() - exact["tau"].mean()) / mcse(careless_taus)
print(f"The exact mean of τ is {exact['tau'].mean():.3f}.")
print(f"Without the Jacobian, the chains are out by {abs(errors):.0f} times their MCSE.")
diagnose({"τ": our_taus, "τ without the Jacobian": careless_taus})

# %% [markdown]
# Both versions mix well. But the second is a faithful sample from the wrong distribution, with $\tau$
# too small and so $\sigma$ too large. The error shrinks as the data grow, but no number of steps would
# cure it. It shows only beside a known answer.

# %% [markdown]
# **Question 5.** A colleague's eight chains have $\hat R = 1.000$ and an ESS of 50,000. Does that prove
# that the draws come from the posterior of the intended model? Set `proved` to `"yes"` or `"no"`.

# %%
# Your answer to question 5
# BEGIN SOLUTION
proved = "no"  # The chains may all have missed a peak, or all be sampling the wrong function.
# END SOLUTION

# %%
check("5", proved)

# %% [markdown]
# ## Where the mesh gives out
#
# So far sampling has been the least accurate of the three. Its turn comes when parameters multiply.
# Take a league of eight teams, with five players measured in each. Every team has its own mean,
# they share one precision, and the priors are as before. That makes nine parameters. We simulate
# the league, and write its model.

# %%
rng = np.random.default_rng([seed, 7])
true_means = rng.normal(6.5, 0.5, size=(8, 1))
league_heights = rng.normal(true_means, 1, size=(8, 5))  # a row for each team
team = np.repeat(np.arange(8), 5)  # each player's team

league = bl.Model(
    prior={
        "tau": bl.Gamma(shape=2, rate=2),
        "mu": lambda tau: bl.Normal(mu=np.full(8, 6), sigma=tau**-0.5),
    },
    likelihood=lambda mu, tau: bl.Normal(mu=mu[:, team], sigma=tau**-0.5),
)

# %% [markdown]
# A prior with an array in it makes `mu` a vector. The solver passes many candidates at once, one to a
# row, so `mu[:, team]` picks out each player's team mean in every candidate. A modest mesh of 50 nodes
# an axis would have $50^9$, or two million billion, nodes. The package declines.

# %%
try:
    bl.grid(league, league_heights.ravel())
except bl.ConvergenceError as error:
    print(error)

# %% [markdown]
# Nearly all of that work would be wasted. Even if the posterior filled a ball that touched every
# side of the mesh, the ball would take up 79% of a square, 52% of a cube, and just 0.6% of a
# nine-dimensional box. The rest is corners. A chain spends its time where the probability is, and
# its error is $\text{sd}/\sqrt{\text{ESS}}$ whatever the number of parameters.
#
# So we sample. Each draw is one complete, plausible league: eight team means and a precision. To
# find the probability that a team is the tallest on average, we count the draws in which it is.

# %%
league_post = bl.mcmc(league, league_heights.ravel(), seed=seed)
assert league_post.ess["mu"].min() >= 4000 and league_post.r_hat["mu"].max() < 1.01

team_draws = league_post.draws["mu"].reshape(-1, 8)  # a row for each draw, a column for each team
tallest = team_draws.argmax(axis=1)  # the winning team in each draw
teams = {
    "sample mean": league_heights.mean(axis=1),
    "posterior mean": team_draws.mean(axis=0),
    "Pr(tallest)": [np.mean(tallest == each) for each in range(8)],
}
pd.DataFrame(teams).rename_axis("team").round(2)

# %% [markdown]
# "Which team is tallest on average?" is an awkward integral in eight dimensions, and we answered it by
# counting. The posterior means give us one more check. The prior is worth one player of height 6, so
# each ought to be the average of that imaginary player and five real ones.

# %%
by_algebra = (6 + league_heights.sum(axis=1)) / 6
assert np.all(np.abs(teams["posterior mean"] - by_algebra) < 5 * league_post.mcse["mu"])

# %% [markdown]
# They all are, to within Monte Carlo error. Sampling has limits of its own, though. Effective draws
# cost more as parameters are added, and past about twenty you will want a sampler that follows the
# slope of the hill, as in [Lab 12](lab_12_multilevel_models.ipynb). Its output is read with the same traces,
# $\hat R$ and ESS.

# %% [markdown]
# **Quick check H.** Complete the function. It is given a table like `team_draws`, and should
# estimate the probability that team 0's mean exceeds team 1's by more than `margin`.


# %%
# Your answer to quick check H
def chance_ahead(mean_draws, margin):
    """From a table with a row for each draw and a column for each team."""
    # BEGIN SOLUTION
    leads = mean_draws[:, 0] - mean_draws[:, 1]
    return np.mean(leads > margin)
    # END SOLUTION


# %%
check("H", chance_ahead)

# %%
record(
    exact_mean=exact["mu"].mean(),
    mesh_mean=meshed["mu"].mean(),
    metropolis_mean=our_mus.mean(),
    metropolis_mcse=mcse(our_mus),
    tuned_acceptance=acceptance(tuned),
    left_peak=theta.probability(below=0),
    left_peak_by_stuck_chains=np.mean(one_sided < 0),
)


# %% tags=["solution"]
check.assert_all_right()

# %% [markdown]
# ## Recap
#
# - Metropolis needs only prior times likelihood. Propose, accept by the ratio, and count the repeats.
# - Steps that are too small or too large both waste effort. Judge by the ESS, not by the acceptance rate alone.
# - Run several chains from scattered starts. Check $\hat R$ and the ESS, and quote only the digits that the
#   MCSE supports.
# - Diagnostics see neither a peak that no chain found nor a mistake in $f$. Compare with a known answer.
# - Use algebra where there is some, a mesh for up to three parameters, and sampling beyond that.
#
# **Next:** compare two groups by their draws in [exercise 11](exercise_11_two_groups.ipynb). Then
# [Lab 7](lab_07_repeated_sampling.ipynb) asks how often Bayesian intervals contain the truth.

# %%
check.progress()
