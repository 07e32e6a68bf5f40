# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Reference: one distribution, four spellings
#
# Keep this page for when you need it. Books and programs give the same distribution
# different parameters, and mixing them up gives a wrong answer with no error message. The commonest
# trap is a **rate** against a **scale**, which is one over the rate. Here is a gamma distribution
# with shape 10 and rate 5, whose mean is $10/5 = 2$, and three attempts at it in SciPy.

# %% tags=["parameters"]
seed = 1  # fixes the random draws at the end

# %%
from scipy import stats

import bayeslab as bl
from bayeslab.course import whole_number

seed = whole_number("seed", seed)

# %%
attempts = {
    "bl.Gamma(shape=10, rate=5)": bl.Gamma(shape=10, rate=5),
    "stats.gamma(10, scale=1 / 5)": stats.gamma(10, scale=1 / 5),
    "stats.gamma(10, scale=5)": stats.gamma(10, scale=5),
    "stats.gamma(10, 5)": stats.gamma(10, 5),
}
for spelling, distribution in attempts.items():
    print(f"{spelling:<28}  mean {distribution.mean():g}")

# %% [markdown]
# Of the three SciPy attempts, only the first is right. The second takes the rate for a scale, and
# in the third SciPy reads the 5 as a shift along the axis. This is why bayeslab makes you name
# every parameter.
#
# In the tables, a letter means the same all along its row. The textbook column gives the density,
# up to a constant. SciPy's names are in `scipy.stats`, and ours in `bl`. The R column gives the
# density function, and a dagger † marks one from the package `extraDistr`.
#
# ## Continuous distributions
#
# | Textbook | R | SciPy | Here |
# |---|---|---|---|
# | **Normal** $e^{-(x-m)^2/(2s^2)}$ | `dnorm(x, m, s)` | `norm(m, s)` | `Normal(mu=m, sigma=s)` |
# | **Log-normal** $x^{-1} e^{-(\log x-m)^2/(2s^2)}$ | `dlnorm(x, m, s)` | `lognorm(s, scale=exp(m))` | `LogNormal(mu=m, sigma=s)` |
# | **Student's t** $\bigl(1+\frac{(x-m)^2}{k s^2}\bigr)^{-(k+1)/2}$ | `dt((x-m)/s, k)/s` | `t(k, m, s)` | `StudentT(df=k, mu=m, sigma=s)` |
# | **Cauchy** $\bigl(1+\frac{(x-m)^2}{s^2}\bigr)^{-1}$ | `dcauchy(x, m, s)` | `cauchy(m, s)` | `Cauchy(loc=m, scale=s)` |
# | **Half-normal** $e^{-x^2/(2s^2)}$, $x \ge 0$ | `2*dnorm(x, 0, s)` | `halfnorm(scale=s)` | `HalfNormal(sigma=s)` |
# | **Half-Cauchy** $(1+x^2/s^2)^{-1}$, $x \ge 0$ | `2*dcauchy(x, 0, s)` | `halfcauchy(scale=s)` | `HalfCauchy(scale=s)` |
# | **Exponential** $e^{-bx}$ | `dexp(x, rate=b)` | `expon(scale=1/b)` | `Exponential(rate=b)` |
# | **Gamma** $x^{a-1} e^{-bx}$ | `dgamma(x, a, rate=b)` | `gamma(a, scale=1/b)` | `Gamma(shape=a, rate=b)` |
# | **Inverse gamma** $x^{-a-1} e^{-s/x}$ | `dinvgamma(x, a, s)` † | `invgamma(a, scale=s)` | `InverseGamma(shape=a, scale=s)` |
# | **Weibull** $x^{k-1} e^{-(x/s)^k}$ | `dweibull(x, k, s)` | `weibull_min(k, scale=s)` | `Weibull(shape=k, scale=s)` |
# | **Lomax** $(1+x/s)^{-a-1}$ | `dlomax(x, 1/s, a)` † | `lomax(a, scale=s)` | `Lomax(shape=a, scale=s)` |
# | **Uniform** constant from $a$ to $b$ | `dunif(x, a, b)` | `uniform(a, b-a)` | `Uniform(low=a, high=b)` |
# | **Beta** $x^{a-1} (1-x)^{b-1}$ | `dbeta(x, a, b)` | `beta(a, b)` | `Beta(a=a, b=b)` |
#
# Many books write a normal distribution with its variance, as $N(m, s^2)$, but all three programs
# take the standard deviation. Some write the Weibull with $\beta = s^k$ in place of $s$, as
# exercise 3 does. And the second argument of SciPy's `uniform` is the width, not the upper end.
#
# ## Distributions of counts
#
# | Textbook | R | SciPy | Here |
# |---|---|---|---|
# | **Bernoulli** $p^x (1-p)^{1-x}$, $x$ = 0 or 1 | `dbinom(x, 1, p)` | `bernoulli(p)` | `Bernoulli(p=p)` |
# | **Poisson** $m^x/x!$ | `dpois(x, m)` | `poisson(m)` | `Poisson(rate=m)` |
# | **Binomial** $\binom{n}{x} p^x (1-p)^{n-x}$ | `dbinom(x, n, p)` | `binom(n, p)` | `Binomial(n=n, p=p)` |
# | **Geometric** $(1-p)^x$, $x \ge 0$ | `dgeom(x, p)` | `geom(p, loc=-1)` | `Geometric(p=p)` |
# | **Negative binomial** $\binom{x+r-1}{x} (1-p)^x$ | `dnbinom(x, r, p)` | `nbinom(r, p)` | `NegativeBinomial(r=r, p=p)` |
# | **Beta-binomial** $\binom{n}{x} B(x+a, n-x+b)$ | `dbbinom(x, n, a, b)` † | `betabinom(n, a, b)` | `BetaBinomial(n=n, a=a, b=b)` |
# | **Discrete uniform** constant on $a, \dots, b$ | `(x %in% a:b)/(b-a+1)` | `randint(a, b+1)` | `DiscreteUniform(low=a, high=b)` |
#
# Here and in R, a geometric variable counts the failures before the first success, from 0. SciPy's
# counts the trials, from 1, unless you shift it.
#
# ## Asking a distribution a question
#
# | You want | R, for a normal | SciPy | Here |
# |---|---|---|---|
# | the density at $x$ | `dnorm(x)` | `.pdf(x)`, or `.pmf(x)` for counts | `.density(x)` |
# | $\Pr(X > x)$ | `pnorm(x, lower.tail=FALSE)` | `.sf(x)` | `.probability(above=x)` |
# | the point with probability $p$ below it | `qnorm(p)` | `.ppf(p)` | `.quantile(p)` |
# | 100 random draws | `rnorm(100)` | `.rvs(100)` | `.sample(100, seed)` |
#
# One difference matters for counts. R's `p` functions and SciPy's `.cdf(x)` give $\Pr(X \le x)$,
# while our `.probability(below=x)` leaves out $x$ itself.
#
# Here are those four questions, put to the gamma distribution from the top of the page.

# %%
gamma = bl.Gamma(shape=10, rate=5)
print(f"density at 2:     {gamma.density(2):.3f}")
print(f"Pr(X > 3):        {gamma.probability(above=3):.3f}")
print(f"90% lies below:   {gamma.quantile(0.9):.3f}")
print("three draws:     ", gamma.sample(3, seed).round(2))

# %% [markdown]
# ## Distributions that you put together
#
# | Here | It is |
# |---|---|
# | `Categorical(p=[0.2, 0.8], values=[4, 6])` | one of a few values, each with its probability |
# | `Mixture(weights=[0.2, 0.8], components=[first, second])` | a draw from one of several distributions, picked at random |
# | `Censored(lifetime, high=30)` | a value that is recorded as 30 whenever it is 30 or more |
# | `Custom(log_density=f)` | a likelihood for which you write the log density yourself |
