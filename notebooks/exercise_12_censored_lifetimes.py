# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Exercise 12: How long does remission last? Censored lifetimes
#
# In an early trial of chemotherapy, young patients whose leukaemia was in *remission*, with no sign
# of the disease, were given either the drug 6-MP or a placebo. The doctors counted the weeks until
# each one *relapsed*. But when the records closed, many of those on 6-MP were still well.
#
# For such a patient we know only that remission lasted *longer* than the time recorded. That time is
# **censored**. The same thing happens with machines that have not yet failed, and customers who have
# not yet left. You will give such times their proper likelihood, and see what two shortcuts cost.
#
# **You will practise** writing a likelihood from what was actually seen, forecasting with it, and
# using `bl.Censored` where there is no formula for the posterior.
#
# **Before this:** the labs on [conjugate priors](lab_02_conjugate_priors.ipynb),
# [Bayes factors](lab_04_bayes_factors.ipynb) and [MCMC](lab_06_mcmc.ipynb).
# **Time:** about 90 minutes.
#
# The data are from Freireich and others (1963), *Blood* 21, 699–716, with 21 patients in each group.
# If you set `n` below, or were given a personal copy, you have a simulated trial instead. Either way,
# work from the data that are printed below.

# %% tags=["parameters"]
seed = 1  # for the draws, and for simulated data
n = None  # None uses the real trial; a number simulates that many patients in each group

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import special, stats

import bayeslab as bl
from bayeslab.course import Checker, dataset, record, whole_number

bl.plots.use_theme()
seed = whole_number("seed", seed)

# %% tags=["data"]
trial = dataset("exercise_12_censored_lifetimes", seed=seed, n=n)

# %% [markdown]
# We begin with the patients on 6-MP. `weeks` holds their times. `relapsed` is `True` where the time
# ended in a relapse, and `False` where it is censored, which is usually printed as a `+`.
#
# Work each part, then run the `check` below it. If you are stuck, `check.hint("1a")` gives a hint.
# Logs are natural.

# %%
check = Checker("exercise_12_censored_lifetimes", trial)
weeks, relapsed = trial["weeks"], trial["relapsed"]
labels = [f"{time}" if seen else f"{time}+" for time, seen in zip(weeks, relapsed, strict=True)]
print(" ".join(labels[:42]), "..." if len(labels) > 42 else "")
print(f"Relapses: {relapsed.sum()}. Censored: {len(weeks) - relapsed.sum()}.")

# %% [markdown]
# ## 1. The likelihood of what was seen
#
# The *hazard* is the rate of relapse among patients who are still in remission. Suppose for now that
# it is a constant, $\lambda$ per week. Then the length $T$ of a remission is exponential, with
#
# $$
# \begin{aligned}
# \text{density } f(t) &= \lambda e^{-\lambda t}, \\
# \text{survival function } S(t) &= \Pr(T > t) = e^{-\lambda t}.
# \end{aligned}
# $$
#
# A likelihood is the probability of what we saw. For a relapse at week $t$, that is the density
# $f(t)$, as usual. For a time censored at week $t$, what we saw is that $T > t$, so it is $S(t)$.
#
# This assumes that the reason for the censoring says nothing about the patient's prospects. The end
# of a trial is such a reason. Leaving it because you feel worse is not.
#
# **1a.** Write the log likelihood of independent patients. `rate` is one number, $\lambda$, and the
# other two arguments are arrays like ours. (`~relapsed` swaps `True` and `False`.)


# %%
def log_likelihood(rate, weeks, relapsed):
    """The exponential log likelihood of times that are censored where `relapsed` is False."""
    # BEGIN SOLUTION
    log_densities = np.log(rate) - rate * weeks[relapsed]
    log_survivals = -rate * weeks[~relapsed]
    return log_densities.sum() + log_survivals.sum()
    # END SOLUTION


# %%
check("1a", log_likelihood)

# %% [markdown]
# We take the prior $\lambda \sim \text{Gamma}(\text{shape } 1, \text{rate } 10)$, whose density is
# $10e^{-10\lambda}$. It is worth one relapse in ten weeks.
#
# **1b.** Multiply it by your likelihood. The posterior is still a gamma distribution: find its shape
# and its rate, as `a` and `b`.

# %%
# BEGIN SOLUTION
a, b = 1 + relapsed.sum(), 10 + weeks.sum()
print(f"Gamma({a}, {b}), with a mean of {a / b:.4f} relapses a week")
# END SOLUTION

# %%
check("1b", (a, b))

# %% [markdown] tags=["solution"]
# Every patient brings a factor $e^{-\lambda t_i}$, and only a relapse brings a factor $\lambda$ as
# well. With $d$ relapses, prior times likelihood is
#
# $$
# 10e^{-10\lambda} \times \lambda^d e^{-\lambda \sum t_i} = 10\,\lambda^d\,e^{-(10 + \sum t_i)\lambda},
# $$
#
# which has the form of Gamma($1 + d$, $10 + \sum t_i$). So the hazard is about the number of relapses
# divided by the total *time at risk*. A censored patient adds to the time, and not to the count.

# %% [markdown]
# **1c.** Find `log_evidence`, the log of the area under prior times likelihood, to five significant
# figures. The *gamma integral* will do it. For any positive $a$ and $b$,
#
# $$
# \int_0^\infty \lambda^{a-1} e^{-b\lambda}\,d\lambda = \frac{\Gamma(a)}{b^a},
# $$
#
# and `special.gammaln` is $\log\Gamma$.

# %%
# BEGIN SOLUTION
log_evidence = np.log(10) + special.gammaln(a) - a * np.log(b)
print(f"{log_evidence:.4f}")
# END SOLUTION

# %%
check("1c", log_evidence)

# %% [markdown]
# **1d.** A new patient starts on 6-MP. Find `half_a_year`, the predictive probability that her
# remission lasts more than 26 weeks. Allow for your uncertainty about $\lambda$.

# %%
# BEGIN SOLUTION
half_a_year = (b / (b + 26)) ** a
print(f"{half_a_year:.3f}")
# END SOLUTION

# %%
check("1d", half_a_year)

# %% [markdown] tags=["solution"]
# Average $S(t) = e^{-\lambda t}$ over the posterior, by the gamma integral again:
#
# $$
# \frac{b^a}{\Gamma(a)} \int_0^\infty \lambda^{a-1} e^{-(b+t)\lambda}\,d\lambda
# = \left(\frac{b}{b+t}\right)^a.
# $$
#
# There is no censoring in this forecast. Censoring belongs to the way we watched, and not to the
# disease.

# %% [markdown]
# ## 2. Two shortcuts
#
# An analyst who has not heard of censoring has two ways to get on with the job. He can *drop* the
# censored patients, as incomplete records. Or he can *ignore* the plus signs, and treat every time as
# a relapse.
#
# **2a.** With the same prior, find the posterior mean of $\lambda$ under each shortcut, as
# `if_dropped` and `if_ignored`. First guess whether each will be too high or too low.

# %%
# BEGIN SOLUTION
if_dropped = (1 + relapsed.sum()) / (10 + weeks[relapsed].sum())
if_ignored = (1 + len(weeks)) / (10 + weeks.sum())
print(f"right {a / b:.4f}; dropped {if_dropped:.4f}; ignored {if_ignored:.4f}")
# END SOLUTION

# %%
check("2a", (if_dropped, if_ignored))

# %% [markdown]
# The figure sets the three forecasts against the data. The steps are the *Kaplan–Meier* estimate of
# $S(t)$, which assumes no family of distributions. At each relapse it is multiplied by the share of
# the patients still being watched who got through that week. A censored patient, marked by a cross,
# leaves the count without making a step.


# %% alt="Share still in remission against weeks: the Kaplan-Meier staircase and three falling curves. The curve that allows for censoring follows the staircase. Those that ignore censoring or drop the censored times fall far below it."
def draw_survival(weeks, relapsed):
    times, seen = np.arange(0, 1.3 * weeks.max(), 0.25), weeks[relapsed]
    observed = stats.ecdf(stats.CensoredData(seen, right=weeks[~relapsed])).sf
    grey, blue, red = (bl.plots.COLOURS[role] for role in ("data", "predictive", "wrong"))
    analyses = [
        ("censoring allowed for", len(seen), weeks.sum(), blue, "-"),
        ("censoring ignored", len(weeks), weeks.sum(), red, "--"),
        ("censored times dropped", len(seen), seen.sum(), red, ":"),
    ]

    _, ax = plt.subplots()
    watched = times[times <= weeks.max()]
    ax.step(watched, observed.evaluate(watched), where="post", color=grey, label="Kaplan–Meier")
    ax.plot(weeks[~relapsed], observed.evaluate(weeks[~relapsed]), "+", color=grey, markersize=9)
    for label, relapses, time_at_risk, colour, dashes in analyses:
        forecast = bl.Lomax(shape=1 + relapses, scale=10 + time_at_risk)  # the formula of 1d
        ax.plot(times, forecast.probability(above=times), dashes, color=colour, label=label)
        print(f"With {label}, the median remission is {forecast.median():.1f} weeks.")
    ax.set(xlabel="weeks", ylabel="share still in remission", ylim=(0, 1.03))
    ax.legend()
    plt.show()


if check.passed("1d", "2a"):
    draw_survival(check.data["weeks"], check.data["relapsed"])

# %% [markdown]
# Would a larger trial put the shortcuts right? Try one in which you know the truth.
#
# **2b.** Simulate 100,000 remissions with $\lambda = 0.03$, and censor all that last more than 20
# weeks. With so many patients the prior does not matter, so estimate $\lambda$ by the number of relapses
# over the *time at risk*, which is the total of the times recorded.
# Put three estimates in `long_run`: the right one, that with the censored patients dropped,
# and that with the censoring ignored. Note that `rng.exponential` takes the *mean*, $1/\lambda$.

# %%
rng = np.random.default_rng(seed)
# BEGIN SOLUTION
lengths = rng.exponential(1 / 0.03, size=100_000)
seen, recorded = lengths <= 20, np.minimum(lengths, 20)
long_run = [
    seen.sum() / recorded.sum(),
    seen.sum() / recorded[seen].sum(),
    len(recorded) / recorded.sum(),
]
print(np.round(long_run, 3))
# END SOLUTION

# %%
check("2b", long_run)

# %% [markdown]
# **In words.** Why do both shortcuts err in the same direction? Suppose that a new drug is so good
# that few patients relapse before the trial ends. What would the shortcuts make of it?
#
# <!-- BEGIN SOLUTION -->
# The hazard is relapses over time at risk. Dropping the censored patients keeps the relapses, but
# throws away weeks that passed without one. Ignoring the censoring keeps the weeks, but invents
# relapses. Either way the ratio rises, and more patients only make us surer of the wrong number.
#
# The better the drug, the more times are censored, and the worse both shortcuts get. In a trial of 20
# weeks, neither can ever report a mean remission of more than 20, even for a drug that cures nearly
# everyone. So they hide most of the benefit of the very treatments that we hope to find.
# <!-- END SOLUTION -->

# %% [markdown]
# ## 3. Does the drug work?
#
# Every patient on the placebo relapsed, so none of these times is censored.

# %%
placebo = check.data["placebo"]
print(np.array2string(placebo, threshold=42, max_line_width=95))

# %% [markdown]
# Give the placebo a constant hazard of its own, with the same prior, independent of the drug's. The
# *hazard ratio* is the hazard on 6-MP divided by that on the placebo. Below 1, the drug helps. (The
# real trial matched its patients in pairs, which we leave aside.)
#
# **3a.** Make 100,000 draws of each hazard, and find `ratio_interval`, the 95% equal-tail interval for
# their ratio. `rng.gamma(shape, scale, size)` takes a *scale*, which is 1 over the rate.

# %%
rng = np.random.default_rng(seed)
# BEGIN SOLUTION
on_drug = rng.gamma(a, 1 / b, size=100_000)
on_placebo = rng.gamma(1 + len(placebo), 1 / (10 + placebo.sum()), size=100_000)
ratio_interval = np.quantile(on_drug / on_placebo, [0.025, 0.975])
print(ratio_interval.round(2))
# END SOLUTION

# %%
check("3a", ratio_interval)

# %% [markdown] tags=["solution"]
# In the real trial the drug very probably cuts the hazard by half or more. Only the patients on 6-MP
# were censored, so either shortcut would have counted against the drug alone.

# %% [markdown]
# ## 4. Is the hazard constant?
#
# Return to the patients on 6-MP. Perhaps the drug wears off, so that the hazard rises. The *Weibull*
# distribution allows for that. With a shape $k$ and a scale $s$, in weeks,
#
# $$
# \begin{aligned}
# S(t) &= \exp\!\bigl(-(t/s)^k\bigr), \\
# f(t) &= -S'(t) = \underbrace{\frac{k}{s}\left(\frac{t}{s}\right)^{k-1}}_{\text{the hazard}} S(t).
# \end{aligned}
# $$
#
# The hazard rises with time if $k > 1$, and falls if $k < 1$. At $k = 1$ we have the exponential
# again, with $\lambda = 1/s$.
#
# **4a.** Write the Weibull log likelihood, with every constant. `shape` and `scale` are numbers.


# %%
def weibull_log_likelihood(shape, scale, weeks, relapsed):
    """The Weibull log likelihood of times that are censored where `relapsed` is False."""
    # BEGIN SOLUTION
    log_hazards = np.log(shape / scale) + (shape - 1) * np.log(weeks / scale)
    log_survivals = -((weeks / scale) ** shape)
    return log_hazards[relapsed].sum() + log_survivals.sum()
    # END SOLUTION


# %%
check("4a", weibull_log_likelihood)

# %% [markdown] tags=["solution"]
# The pattern is the same for any family. Every patient survived until the time recorded, and brings
# $S(t)$. Those who then relapsed bring the hazard too.

# %% [markdown]
# There is no conjugate prior for the shape, so we turn to the package, which does to any family what
# you have now done to two. In `bl.Censored(distribution, high=limits)`, a time that equals its limit
# means "at least this long", and gets $S(t)$. A time below its limit gets the density. So a censored
# patient's limit is the time recorded, and for a relapse we can use infinity.
#
# Here is the exponential model written in that way. The mesh knows none of your algebra, so compare
# its results with 1b and 1c.


# %%
def solve_exponential(weeks, relapsed):
    limits = np.where(relapsed, np.inf, weeks)
    model = bl.Model(
        prior={"rate": bl.Gamma(shape=1, rate=10)},
        likelihood=lambda rate: bl.Censored(bl.Exponential(rate=rate), high=limits),
    )
    post = bl.grid(model, weeks)
    print(f"Posterior mean {post['rate'].mean():.4f}; log evidence {post.log_evidence:.4f}")


if check.passed("1b", "1c"):
    solve_exponential(check.data["weeks"], check.data["relapsed"])

# %% [markdown]
# **4b.** Do the same for `bl.Weibull(shape=..., scale=...)`. Give the shape the prior
# `bl.Gamma(shape=2, rate=2)`, whose mean is 1. Give the scale `bl.LogNormal(mu=3, sigma=1)`, whose
# median is about 20 weeks. Solve it with `bl.grid`, and find `shape_quantiles`, the posterior
# quantiles of the shape at 2.5%, 50% and 97.5%.

# %%
# BEGIN SOLUTION
limits = np.where(relapsed, np.inf, weeks)
weibull_model = bl.Model(
    prior={"shape": bl.Gamma(shape=2, rate=2), "scale": bl.LogNormal(mu=3, sigma=1)},
    likelihood=lambda shape, scale: bl.Censored(bl.Weibull(shape=shape, scale=scale), high=limits),
)
weibull = bl.grid(weibull_model, weeks)
shape_quantiles = weibull["shape"].quantile([0.025, 0.5, 0.975])
print(shape_quantiles.round(3))
# END SOLUTION

# %%
check("4b", shape_quantiles)

# %% [markdown] tags=["solution"]
# The package should be using the very function that you wrote in 4a. We can test that, since
# posterior over prior is proportional to the likelihood. Hold the scale at 30, and compare two shapes.

# %% tags=["solution"]
shapes = weibull["shape"].quantile([0.25, 0.75])
log_posteriors = weibull.conditional(scale=30)["shape"].log_density(shapes)
log_priors = stats.gamma.logpdf(shapes, 2, scale=1 / 2)
by_hand = [weibull_log_likelihood(shape, 30, weeks, relapsed) for shape in shapes]
np.testing.assert_allclose(np.diff(log_posteriors - log_priors), np.diff(by_hand), atol=0.01)

# %% [markdown]
# **4c.** Find `log_factor`, the log of the Bayes factor of the exponential model against the Weibull.

# %%
# BEGIN SOLUTION
log_factor = log_evidence - weibull.log_evidence
print(f"The log is {log_factor:.3f}, and the Bayes factor {np.exp(log_factor):.3g}.")
# END SOLUTION

# %%
check("4c", log_factor)

# %% [markdown]
# **In words.** Do 4b and 4c show that the hazard is constant? A patient asks for her chance of
# staying well for two years, which is far longer than anyone was watched. What would you tell her?
#
# <!-- BEGIN SOLUTION -->
# In the real trial the Bayes factor is close to 1, and the shape's interval reaches well to each side
# of 1. That shows only that nine relapses cannot tell a rising hazard from a falling one.
#
# Within the weeks that were watched this hardly matters, since both models must follow the same data.
# Beyond them a forecast rests on the form of the model: the next cell compares the two. And both
# take it for granted that everyone relapses in the end, and censored times cannot tell a long
# remission from a cure. She should be told that the trial was too short to say.
# <!-- END SOLUTION -->

# %% tags=["solution"]
new_patient = weibull.predict(lambda shape, scale: bl.Weibull(shape=shape, scale=scale))
print("still well after  exponential  Weibull")
for time in [26, 52, 104]:
    print(
        f"{time:10} weeks  {(b / (b + time)) ** a:11.3f}  {new_patient.probability(above=time):7.3f}"
    )

# %% tags=["solution"]
check.assert_all_right()
record(
    posterior_shape=a,
    posterior_rate=b,
    log_evidence_exponential=log_evidence,
    log_evidence_weibull=weibull.log_evidence,
    half_a_year=half_a_year,
    shape_low=shape_quantiles[0],
    shape_median=shape_quantiles[1],
    shape_high=shape_quantiles[2],
)

# %% [markdown]
# ## Recap
#
# - Write the likelihood of what you saw: a density for an event, and a survival probability for a
#   time that is censored.
# - With a constant hazard, only the number of events and the total time at risk matter.
# - Dropping censored times and ignoring the censoring both make lives look too short, and more data
#   cure neither.
# - `bl.Censored` does this for any family. Leave it out again when you forecast a true lifetime.
#
# **Next:** [lab 12](lab_12_multilevel_models.ipynb) builds a sampler for dozens of parameters.

# %%
check.progress()
