# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Exercise 6: Death by horse kick. Counts and overdispersion
#
# In 1898 Ladislaus von Bortkiewicz published the number of soldiers kicked to death by horses in
# each of 14 Prussian army corps, in each of the 20 years from 1875 to 1894. His table became the
# standard example of pure bad luck: many men, each at a tiny risk, and so Poisson counts.
#
# But was it only luck? If some corps or some years were more dangerous than others, the counts
# would vary more than a Poisson distribution allows. That is called *overdispersion*. You will
# build a rival model that has it, let the two compete, and then decide whether the commander of the
# deadliest corps has a case to answer.
#
# **You will practise** conjugate updates for counts, comparing models by their evidence, and
# posterior predictive checks.
#
# **Before this:** the labs on [conjugate priors](lab_02_conjugate_priors.ipynb),
# [Bayes factors](lab_04_bayes_factors.ipynb) and [checking models](lab_08_checking_models.ipynb).
# **Time:** about 90 minutes.
#
# The data are from von Bortkiewicz (1898), *Das Gesetz der kleinen Zahlen*, by way of the R package
# `vcd`.
#
# If you set `n` below, or were given a personal copy, you have a simulated table instead. Either
# way, work from the data that are printed below.

# %% tags=["parameters"]
seed = 1  # for the replicates, and for simulated data
n = None  # None uses the real table; a number simulates that many corps-years

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import special, stats

import bayeslab as bl
from bayeslab.course import Checker, dataset, record, whole_number

bl.plots.use_theme()
seed = whole_number("seed", seed)

# %% tags=["data"]
army = dataset("exercise_06_horse_kicks", seed=seed, n=n)

# %% [markdown]
# One observation is a *corps-year*: one corps, watched for one year. `deaths` holds the counts, and
# `corps` says whose each one is, numbered from 0.
#
# Work each part with NumPy and SciPy, then run the `check` below it. If you are stuck,
# `check.hint("1a")` gives a hint. Some cells draw a figure once the parts that they need are right.

# %%
check = Checker("exercise_06_horse_kicks", army)
deaths, corps = army["deaths"], army["corps"]
print(f"{deaths.sum()} deaths in {len(deaths)} corps-years")
print("corps-years with 0, 1, 2, ... deaths:", np.bincount(deaths))

# %% [markdown]
# ## 1. Pure bad luck
#
# A Poisson distribution's variance equals its mean. So a first look at overdispersion is the
# *dispersion index*, the variance of the counts divided by their mean, which should be near 1.
#
# **1a.** Find `dispersion`. Use the sample variance, whose divisor is $n - 1$.

# %%
# BEGIN SOLUTION
dispersion = deaths.var(ddof=1) / deaths.mean()
print(f"{dispersion:.3f}")
# END SOLUTION

# %%
check("1a", dispersion)

# %% [markdown]
# How near is near? The index cannot say, but a model can. In the first one, every corps-year shares
# a single rate $\lambda$:
#
# $$
# \begin{aligned}
# x_i \mid \lambda &\sim \text{Poisson}(\lambda), \\
# \lambda &\sim \text{Gamma}(\text{shape } 1, \text{rate } 1).
# \end{aligned}
# $$
#
# **1b.** The posterior of $\lambda$ is a gamma distribution. Find its `shape` and `rate`.

# %%
# BEGIN SOLUTION
shape, rate = 1 + deaths.sum(), 1 + len(deaths)
print(f"Gamma({shape}, {rate}), with mean {shape / rate:.3f} deaths a corps-year")
# END SOLUTION

# %%
check("1b", (shape, rate))

# %% [markdown]
# **1c.** Find `forecast`: the five posterior predictive probabilities of 0, 1, 2, 3 and 4 deaths in
# a new corps-year. Allow for your uncertainty about $\lambda$: average each Poisson probability over
# the posterior. You can do that on a mesh, or on paper with the *gamma integral*, which holds for any
# positive $s$ and $r$:
#
# $$
# \int_0^\infty \lambda^{s-1} e^{-r\lambda}\,d\lambda = \frac{\Gamma(s)}{r^s}.
# $$

# %%
# BEGIN SOLUTION
forecast = stats.nbinom(shape, rate / (rate + 1)).pmf(np.arange(5))
print(forecast.round(4))
# END SOLUTION

# %%
check("1c", forecast)

# %% [markdown] tags=["solution"]
# With $S$ deaths in $n$ corps-years, the likelihood is proportional to $\lambda^S e^{-n\lambda}$.
# Multiplying by the prior, $e^{-\lambda}$, gives the form of a gamma density with shape $s = 1 + S$
# and rate $r = 1 + n$. Now average the Poisson probability over that posterior, by the gamma integral
# with $s + x$ and $r + 1$:
#
# $$
# \begin{aligned}
# &\int_0^\infty \frac{\lambda^x e^{-\lambda}}{x!}\;
#   \frac{r^s \lambda^{s-1} e^{-r\lambda}}{\Gamma(s)}\,d\lambda \\
# &\quad = \frac{\Gamma(s+x)}{x!\;\Gamma(s)} \left(\frac{r}{r+1}\right)^s
#   \left(\frac{1}{r+1}\right)^x.
# \end{aligned}
# $$
#
# Put $x = 0, 1, 2, 3, 4$ into that.

# %% [markdown]
# A Poisson count whose mean has a Gamma($s$, $r$) distribution is said to be *negative binomial*. You
# have just found five such probabilities, and SciPy has them all: `stats.nbinom(s, r / (r + 1))`.

# %% [markdown]
# ## 2. A rival: some postings are deadlier
#
# Suppose instead that each corps-year has a rate of its own, depending on its horses, its drill and
# its weather. Let those rates have an exponential distribution, with density $c\,e^{-c\lambda}$.
# We never see a corps-year's rate, so the probability of its count is an average over all of them:
#
# $$
# \Pr(x \mid c) = \int_0^\infty \frac{\lambda^x e^{-\lambda}}{x!}\; c\,e^{-c\lambda}\,d\lambda.
# $$
#
# **2a.** Do the integral on paper, and write the result as a function of one count `x` and one
# number `c`. Remember that $\Gamma(x + 1) = x!$.


# %%
def mixed_probability(x, c):
    """The probability of x deaths, when the Poisson rate has the density c exp(-c rate)."""
    # BEGIN SOLUTION
    return c / (1 + c) ** (x + 1)
    # END SOLUTION


# %%
check("2a", mixed_probability)

# %% [markdown] tags=["solution"]
# Take the constants outside, and what remains is the gamma integral:
#
# $$
# \begin{aligned}
# \Pr(x \mid c) &= \frac{c}{x!} \int_0^\infty \lambda^x e^{-(1+c)\lambda}\,d\lambda \\
# &= \frac{c}{x!} \times \frac{x!}{(1+c)^{x+1}} \\
# &= \frac{c}{1+c} \left(\frac{1}{1+c}\right)^x.
# \end{aligned}
# $$
#
# That is a geometric distribution, with $p = c/(1+c)$.

# %% [markdown]
# Whatever $c$ is, your probabilities fall by the same factor from each count to the next. So the
# rival is a *geometric* distribution, which we shall write with a new parameter $p$:
#
# $$
# \begin{gathered}
# \Pr(x \mid p) = p\,(1-p)^x \quad \text{for } x = 0, 1, 2, \dots, \\
# p \sim \text{Beta}(1, 1).
# \end{gathered}
# $$
#
# If its mean is $m$, its variance is $m(1 + m)$. Its dispersion index is therefore $1 + m$: it is
# always overdispersed.
#
# **2b.** The posterior of $p$ is Beta($a$, $b$). Find `a` and `b`.

# %%
# BEGIN SOLUTION
a, b = 1 + len(deaths), 1 + deaths.sum()
print(f"Beta({a}, {b})")
# END SOLUTION

# %%
check("2b", (a, b))

# %% [markdown] tags=["solution"]
# Each count contributes one factor $p$, and a factor $1-p$ for each death. So the likelihood is
# $p^n (1-p)^S$, and the corps-years add to $a$ while the deaths add to $b$.

# %% [markdown]
# The figure sets the observed shares, as bars, beside each model's forecast. Both models have learnt
# much the same mean. The geometric spreads its bets: more zeros, fewer ones, and a longer tail.


# %% alt="Bars of the observed share of corps-years with 0 to 4 deaths, with a line for each model's forecast. The Poisson line follows the bars closely. The geometric line is too high at no deaths and too low at one."
def draw_forecasts(deaths, forecast, a, b):
    counts = np.arange(5)
    shares = np.bincount(deaths, minlength=5)[:5] / len(deaths)
    rival = bl.exact(bl.GeometricBeta(a=a, b=b)).predictive.density(counts)
    _, ax = plt.subplots()
    ax.bar(counts, shares, color="0.82", label="observed")
    ax.plot(counts, forecast, "o-", label="Poisson")
    ax.plot(counts, rival, "s--", label="geometric")
    ax.set(xlabel="deaths in a corps-year", ylabel="share of corps-years", xticks=counts)
    ax.legend()
    plt.show()
    print("deaths  observed  geometric")
    for count in counts:
        print(f"{count:6}  {shares[count]:8.3f}  {rival[count]:9.3f}")


if check.passed("1c", "2b"):
    draw_forecasts(check.data["deaths"], check.answer("1c"), *check.answer("2b"))

# %% [markdown]
# ## 3. The contest
#
# A model's *evidence* is the probability that it gave to the whole list of counts, in the order
# observed, before seeing any: the likelihood averaged over the prior.
#
# **3a.** Find `log_evidence_poisson`, the natural log of the Poisson model's evidence. Give at least
# five significant figures, or pass it unrounded.

# %%
# BEGIN SOLUTION
log_factorials = special.gammaln(deaths + 1).sum()
log_evidence_poisson = special.gammaln(shape) - shape * np.log(rate) - log_factorials
print(f"{log_evidence_poisson:.3f}")
# END SOLUTION

# %%
check("3a", log_evidence_poisson)

# %% [markdown]
# **3b.** Find the geometric model's evidence too. Then find `log_bf`, the natural log of the
# Bayes factor of the Poisson model against the geometric.

# %%
# BEGIN SOLUTION
log_evidence_geometric = special.betaln(a, b)
log_bf = log_evidence_poisson - log_evidence_geometric
winner = "Poisson" if log_bf > 0 else "geometric"
print(f"log Bayes factor {log_bf:.3f}: {np.exp(abs(log_bf)):.4g} to 1 for the {winner} model")
# END SOLUTION

# %%
check("3b", log_bf)

# %% [markdown] tags=["solution"]
# With $S = \sum x_i$, the two integrals are
#
# $$
# \begin{aligned}
# \int_0^\infty \frac{\lambda^S e^{-n\lambda}}{\prod x_i!}\,e^{-\lambda}\,d\lambda &=
#   \frac{\Gamma(S+1)}{(n+1)^{S+1} \prod x_i!}, \\
# \int_0^1 p^n (1-p)^S\,dp &= B(n+1, S+1).
# \end{aligned}
# $$
#
# The tempting route drops $\prod x_i!$, as we happily do when finding a posterior. But only one of
# these models has that factor, so it does not cancel. Here is how far it would mislead us.

# %% tags=["solution"]
print(f"log Bayes factor: {log_bf:.2f}; without the factorials: {log_bf + log_factorials:.2f}")

# %% [markdown]
# ## 4. Does the winner fit?
#
# A Bayes factor names the better of two models, and both may be bad. A *posterior predictive check*
# asks whether a model could have produced data like ours. To make one *replicate*, draw the parameter
# from its posterior, then simulate a whole table, as long as the real one, from that one draw.
#
# Overdispersion shows as an excess of zeros, so let us count those.
#
# **4a.** Make 20,000 replicates from each model. For each model, find the share of replicates with
# *at least as many* zeros as the data have: `zeros_poisson` and `zeros_geometric`. Keep the Poisson
# replicates whole, as a table with a row for each, since 5b needs them. Take care:
# NumPy's `rng.geometric` counts from 1.

# %%
rng = np.random.default_rng(seed)
# BEGIN SOLUTION
size = len(deaths)
poisson_tables = np.empty((20_000, size), dtype=np.int16)  # small whole numbers, to save memory
geometric_tables = np.empty_like(poisson_tables)
for i in range(20_000):
    poisson_tables[i] = rng.poisson(rng.gamma(shape, scale=1 / rate), size)
    geometric_tables[i] = rng.geometric(rng.beta(a, b), size) - 1

zeros = (deaths == 0).sum()
poisson_zeros = (poisson_tables == 0).sum(axis=1)
geometric_zeros = (geometric_tables == 0).sum(axis=1)
zeros_poisson, zeros_geometric = np.mean(poisson_zeros >= zeros), np.mean(geometric_zeros >= zeros)
print(f"At least {zeros} zeros: Poisson {zeros_poisson:.3g}, geometric {zeros_geometric:.3g}")
# END SOLUTION

# %%
check("4a", (zeros_poisson, zeros_geometric))

# %% [markdown] tags=["solution"]
# A share near 0 or near 1 is a warning: the model nearly always makes too few zeros, or too many.
# In the figure, look for the model whose histogram has the observed line well inside it.

# %% alt="Histograms of the number of corps-years with no death in replicates from each model. A line at the observed number is near the middle of the Poisson histogram, and in the left tail of the geometric one." tags=["solution"]
_, ax = plt.subplots()
both = np.append(poisson_zeros, geometric_zeros)
edges = np.arange(both.min() - 0.5, both.max() + 1)
for label, each in {"Poisson": poisson_zeros, "geometric": geometric_zeros}.items():
    ax.hist(each, edges, histtype="stepfilled", alpha=0.6, linewidth=0, label=label)
ax.axvline(zeros, color=bl.plots.COLOURS["data"], label="observed")
ax.set(xlabel="corps-years with no death", ylabel="replicates")
ax.legend()
plt.show()

# %% [markdown]
# ## 5. The deadliest corps
#
# So far we have ignored whose deaths these were. An inspector adds them up by corps, and one total
# catches his eye. He wants its commander charged with negligence.
#
# `np.bincount(corps)` counts each corps's years, and with `weights=deaths` it adds up their deaths.

# %%
army = check.data  # the table as it was given
tolls = np.bincount(army["corps"], weights=army["deaths"]).astype(int)
worst_toll = tolls.max()
years_watched = np.bincount(army["corps"])[tolls.argmax()]
print("deaths by corps:", tolls)
print(f"worst toll: {worst_toll}; years watched: {years_watched}; average toll: {tolls.mean():.1f}")

# %% [markdown]
# **5a.** First, the case for the prosecution. Under the Poisson model and your posterior from 1b,
# find `one_corps`: the predictive probability that one particular corps, watched for `years_watched`
# years, has *at least* `worst_toll` deaths. Find it exactly, without simulation.

# %%
# BEGIN SOLUTION
one_corps = stats.nbinom(shape, rate / (rate + years_watched)).sf(worst_toll - 1)
print(f"{one_corps:.3g}")
# END SOLUTION

# %%
check("5a", one_corps)

# %% [markdown] tags=["solution"]
# Over $t$ years the toll is Poisson with mean $t\lambda$. If $\lambda$ is Gamma($s$, $r$), then
# $t\lambda$ is Gamma($s$, $r/t$), so the toll is negative binomial as in 1c, with $r/t$ for $r$.
# SciPy's `sf(k)` is the probability of *more than* $k$, so for *at least* we go one lower.

# %% [markdown]
# **5b.** Now the defence. The inspector did not name this corps in advance: he picked it *because*
# it was the worst, and some corps has to be. Find `any_corps`, the share of your Poisson
# replicates in which the deadliest corps, whichever it is, has at least `worst_toll` deaths.

# %%
# BEGIN SOLUTION
replicated_tolls = np.array([np.bincount(corps, weights=table) for table in poisson_tables])
worst_tolls = replicated_tolls.max(axis=1)
any_corps = np.mean(worst_tolls >= worst_toll)
print(f"a corps named in advance: {one_corps:.2g}; the worst of them all: {any_corps:.2g}")
# END SOLUTION

# %%
check("5b", any_corps)

# %% [markdown]
# **In words.** Which of the two probabilities should the court hear? And do your results show that
# all the corps were equally safe?
#
# <!-- BEGIN SOLUTION -->
# The court should hear 5b. A check must treat each replicate just as the data were treated, and that
# includes the search for the worst corps. With the real data, the toll that looks damning in 5a turns
# up somewhere in roughly one blameless army in ten.
#
# Nothing here shows that the corps were alike. The geometric model is an extreme rival, whose rates
# have a standard deviation as large as their mean, and beating it leaves room for milder
# differences. Nor does passing one check mean passing all. The real table has *two* high totals and
# several low ones, and the last check below, on the variance of the totals, finds more spread than
# the Poisson model can comfortably explain. A small lasting difference hides in one year's count,
# but builds up over twenty.
# <!-- END SOLUTION -->

# %% tags=["solution"]
spreads = replicated_tolls.var(axis=1)
print(f"Variance of the totals: {tolls.var():.1f}; in an average replicate: {spreads.mean():.0f}")
print(f"Replicates with at least as much: {np.sum(spreads >= tolls.var())} of {len(spreads):,}")

# %% tags=["solution"]
check.assert_all_right()
record(
    dispersion=dispersion,
    log_evidence_poisson=log_evidence_poisson,
    log_evidence_geometric=log_evidence_geometric,
    one_corps=one_corps,
)

# %% [markdown]
# ## Recap
#
# - Poisson counts whose rates vary are overdispersed: more zeros, and a longer tail.
# - Between different families of model, every constant in the likelihood matters.
# - Evidence ranks models, and a predictive check tests one. A check sees only what its statistic
#   measures.
# - If you chose what to test by looking at the data, make the same choice in every replicate.
#
# Between "all corps alike" and "every posting different" lies a model that learns how much they
# differ. You will meet it in [lab 10](lab_10_hierarchical_models.ipynb).
#
# **Next:** [lab 9](lab_09_regression.ipynb) lets one quantity depend on another.

# %%
check.progress()
