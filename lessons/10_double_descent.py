# %% [markdown]
# # 10. Double descent
#
# Everything so far says that a model which passes through every noisy training point will predict badly. Yet large neural networks can fit their training data perfectly, and often get better as they grow. Is the bias-variance trade-off wrong?
#
# By the end you will be able to fit a model with more coefficients than data points, explain why its test error peaks and then falls again, and remove the peak. Allow about 60 minutes.

# %% tags=["skip"]
import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import bvlab as bv
from bvlab import plots

seed = 0  # change it, and everything below is drawn afresh
noise_sd = 0.4  # the standard deviation of the noise
n_train = 15  # points in a training set; past about 40, rounding error spoils the peak
rng = np.random.default_rng(seed)

# %% [markdown] slide="With as many coefficients as points, the fit hits them all"
# ## The end of the road?
#
# Take lesson 3's moderate truth, at only $n = 15$ fixed points. We count a model's size by its number of coefficients, $p$. A polynomial of degree 4 has $p = 5$.

# %%
problem = bv.problems.three_truths(n_train, noise_sd)["moderate"]
X, y = problem.sample(rng=rng)
n = len(y)
view = plots.limits([y, problem.truth_at(X)], margin=0.6)


def picture(model, p):
    return plots.fit(model, train=(X, y), problem=problem, title=f"p = {p}", ylim=view)


first_fits = {p: bv.Polynomial(p - 1).fit(X, y) for p in [2, 5, n]}
bv.show(
    *[picture(model, p) for p, model in first_fits.items()],
    alt="Two coefficients underfit. Five follow the truth. "
    f"With {n}, the fit passes through every point and swings wildly near the ends.",
)

# %% [markdown]
# The last fit **interpolates**: it passes through every training point, so its training MSE is zero, like that of lesson 2's memoriser. The size at which a model can first do this is the **interpolation threshold**. Here it is $p = n$. Our earlier curves all stopped at or before it. What lies beyond?

# %% [markdown] slide="Past the threshold many fits are perfect, so we take the smallest"
# ## Choosing among perfect fits
#
# Each training point gives one equation for the coefficients. With more coefficients than equations, there are endlessly many exact solutions, and least squares likes them all equally.
#
# Take one training row, with features 1 and 2 and target 5. Any coefficients with $\beta_1 + 2\beta_2 = 5$ fit it perfectly. Here are three:

# %% [markdown] tags=["show"]
# | Solution of $\beta_1 + 2\beta_2 = 5$ | $\beta_1^2 + \beta_2^2$ |
# |---|---|
# | $(5, 0)$ | 25 |
# | $(1, 2)$ | 5 |
# | $(-3, 4)$ | 25 |

# %% [markdown]
# We need a rule to break the tie.

# %% [markdown] tags=["step"]
# The **norm** of the coefficients is the square root of their sum of squares. **Minimum-norm least squares** takes, of all the best fits, the one with the smallest norm.

# %% [markdown]
# That is also what lesson 8's ridge gives as $\lambda$ shrinks towards zero: fit first, and use the penalty only to break ties. Scikit-learn's `LinearRegression` follows this rule without being asked. Here it picks $(1, 2)$. Our helper leaves out the intercept, so that each feature has one coefficient and $p$ counts both.

# %% tags=["skip"]
def least_squares(lam=0):
    if lam == 0:
        return LinearRegression(fit_intercept=False)
    return Ridge(lam, fit_intercept=False)


print(least_squares().fit([[1, 2]], [5]).coef_)

# %% [markdown] slide="We build polynomials from waves, and damp the fast ones"
# To use the rule on polynomials, we must say what the coefficients multiply. Plain powers of $x$ look too much alike to compute with. We use the **Chebyshev polynomials**, or *waves* for short. Wave 0 is a constant. Wave $j$ has degree $j$, and swings between $-1$ and $1$, faster as $j$ grows. Adding up multiples of the first $p$ waves gives any polynomial of degree $p - 1$.
#
# We also *damp* them, by dividing wave $j$ by $j + 1$. A fast wiggle then needs a large coefficient, so the minimum-norm rule will avoid it if it can. Up to the threshold this changes nothing, because there is no tie to break. Keep this choice in mind: we will come back to it.
#
# `polynomial` is a pipeline, as in lesson 8. Its first step turns each $x$ into a row of $p$ features, and its second fits them.

# %%
def waves(X, p, damped=True):
    columns = np.polynomial.chebyshev.chebvander(X[:, 0], p - 1)  # a column per wave
    return columns / np.arange(1, p + 1) if damped else columns


def polynomial(p, lam=0, damped=True):
    features = FunctionTransformer(lambda X: waves(X, p, damped))
    fitter = least_squares(lam)
    fitter.tol = 1e-14  # keep even nearly collinear waves
    return make_pipeline(features, fitter)


grid = np.linspace(-1, 1, 400)
columns = waves(grid[:, None], 13)
bv.show(
    plots.curves(grid, {f"wave {j}": columns[:, j] for j in [1, 4, 12]}, xlabel="x", ylabel="feature"),
    alt="Three of the damped Chebyshev polynomials. The faster a wave wiggles, the smaller it is.",
)

# %% [markdown]
# Each curve is one feature, and a fit is a weighted sum of $p$ of them. Now we can give 15 points as many coefficients as we like.

# %% slide="Predict: what will 300 coefficients do with 15 points?"
bv.checkin("10-far-past")

# %% [markdown] slide="All three fits hit every point; the largest is the calmest"
# ## Look between the training points

# %%
huge = 20 * n
perfect = {p: polynomial(p).fit(X, y) for p in [n, n + 3, huge]}
bv.show(
    *[picture(model, p) for p, model in perfect.items()],
    alt=f"With {n} coefficients the fit swings off the picture. With {n + 3} the swings are smaller. "
    f"With {huge} it nearly joins the points with straight lines.",
)

# %% [markdown]
# At the training points these three fits are identical, so training MSE cannot tell them apart. All the difference lies *between* the points. With $p = 15$ the curve swings far out near the ends. With $p = 300$ it does little more than join the dots. It still follows the noise, but each point's noise now stays near that point.
#
# Each of these models is a linear smoother on a fixed design, so we can have the exact error at every size. We test on a fine grid. Testing at the 15 training $x$ would hide everything.

# %% slide="Test MSE falls, peaks at the threshold, and falls again"
sizes = sorted({*range(1, n + 6), 3 * n // 2, 2 * n, 4 * n, 8 * n, huge})
growing = bv.exact_sweep(polynomial, sizes, problem, at=grid, name="coefficients p (log scale)")
top = 1.4 * max(growing[1].test_mse, growing[huge].test_mse)  # room for both ends of the curve

threshold = plots.vline(n, label="threshold, p = n")
curve = plots.tradeoff(growing, ["noise", "test_mse"], xlog=True).add(threshold)
bv.show(
    curve.but(ylim=None, ylog=True, ylabel="squared error (log scale)", title="The whole curve"),
    curve.but(ylim=(0, top), title="Its foot, enlarged"),
    alt="Test MSE first makes a U. "
    f"It climbs to a sharp peak at {n} coefficients, and then descends.",
)

# %% [markdown]
# Start with the enlargement. Before the threshold is the U that you know, with its lowest point at $p = 5$. The other panel needs a log scale. At the threshold, test MSE is about 690 times the noise. Then it comes down again. This shape is called **double descent**, a name given to it by Belkin, Hsu, Ma and Mandal in 2019.

# %% [markdown] slide="Predict: what is the peak made of?"
# ## What the peak is made of

# %%
bv.checkin("10-peak")

# %% slide="The peak is variance, and it comes with huge coefficients"
Y = np.column_stack([problem.sample(rng=rng)[1] for _ in range(200)])  # a column per training set
norms = np.array([np.linalg.norm(polynomial(p).fit(X, Y)[-1].coef_, axis=1) for p in sizes])

terms = plots.tradeoff(growing, ["bias2", "variance"], xlog=True, ylim=(-top / 30, top))
typical = plots.line(sizes, np.median(norms, axis=1), "a", "")
bv.show(
    terms.add(threshold),
    plots.Panel([typical, threshold], growing.name, "median norm (log scale)", xlog=True, ylog=True),
    alt="Variance shoots off the top at the threshold. Bias² there is too small to see. "
    "The norm of the coefficients peaks at the threshold too.",
)

# %% [markdown]
# At the threshold, bias² is almost zero: the average fit is excellent. Single fits are wild.
#
# The right panel shows why. It gives the norm of the coefficients, as a median over 200 training sets. At $p = n$ exactly one curve passes through the points, and we must take it, however large its coefficients. They are large because of collinearity, as in lesson 8. Some weighted sum of the waves is nearly zero at all 15 points, though not between them. To match the last scrap of noise, the fit needs a huge multiple of that sum.
#
# Past the threshold we have a choice. The old solution is still there, with the new coefficient set to zero, so the smallest norm can only fall or stay as $p$ grows. More coefficients give the rule more room to find a calm fit. Beyond the threshold, $p$ no longer measures how wild a fit is.

# %% [markdown] slide="Predict: what if we take the damping away?"
# ## Is a large model enough?
#
# We chose to damp the fast waves. Let us take that away, and keep the rest: the same polynomials of degree 299, the same points, and the smallest norm.

# %%
bv.checkin("10-undamped")

# %% slide="The same model with another tie-break learns almost nothing"
rules = {"fast wiggles costly": polynomial(huge), "all wiggles cheap": polynomial(huge, damped=False)}
fine = np.union1d(np.linspace(-1, 1, 1401), X)[:, None]  # with the training x, so no spike is missed
by_rule, panels = {}, []
for name, model in rules.items():
    r = by_rule[name] = bv.exact(model, problem, at=grid)
    marks = [
        plots.line(fine, problem.truth_at(fine), "truth"),
        plots.line(fine, model.fit(X, y).predict(fine), "fit"),
        plots.dots(X, y, "train", "training data"),
    ]
    panels.append(plots.Panel(marks, "x", "y", f"{name}\nbias² {r.bias2:.3f}, variance {r.variance:.3f}"))
bv.show(
    *panels,
    share_y=True,
    alt="The damped fit joins the dots. "
    "The undamped fit stays near zero, and reaches each training point with a narrow spike.",
)

# %% [markdown]
# Without damping, the cheapest way to hit a point is a narrow spike, made from a tiny amount of every wave. Between the points the fit stays near zero. Its variance is low and its bias² is high: it interpolates, and yet it *underfits*. It predicts about as badly as always saying zero.
#
# So size alone does not make a good fit. The rule that picks one perfect fit is a bet about the truth, just as a penalty is. Because no penalty appears in the score, this is called **implicit regularisation**.
#
# The explorer starts on the peak. Draw new samples there, and step $p$ slowly down and up. Then return to $p = n$, and turn on a ridge penalty.

# %% slide="Try it: walk through the threshold, then add a penalty"
bv.explorers.double_descent(polynomial, problem, sizes, rng=seed)

# %% [markdown]
# With costly wiggles and $\lambda = 0.1$, the fit no longer hits the points, and the peak is gone. We will see that again.

# %% [markdown] slide="A second example has many independent features"
# ## A case with an exact answer
#
# Is this a quirk of polynomials? Here is a very different setting, for which the curve is known exactly.

# %% [markdown] tags=["show"]
# - Each training set has $n = 40$ new rows, of $p$ independent standard normal features.
# - The truth is a weighted sum of all $p$, and $\sigma^2 = 1.0$.
# - The truth's variance over rows is the **signal**, $s = 5$.

# %% [markdown] tags=["step"]
# *Here the truth changes with $p$:* the same signal is spread over more and more features.

# %% [markdown]
# That was not so for the polynomials. Each $p$ is now a new problem, and the model always has the right form. So this curve says how hard each problem is, and not which model to choose for one problem.

# %% [markdown] slide="Theory gives the error on both sides of the threshold"
# We quote the result, since the proof needs the theory of random matrices. Papers call an expected error like this the **risk**.

# %% [markdown] tags=["show"]
# Before the threshold, for $p < n - 1$:
#
# $$\text{bias}^2 = 0, \qquad \text{variance} = \sigma^2 \frac{p}{n - p - 1}$$

# %% [markdown] tags=["step"]
# Past it, for $p > n + 1$:
#
# $$\text{bias}^2 = s \left(1 - \frac{n}{p}\right)^2, \qquad \text{variance} = \sigma^2 \frac{n}{p - n - 1} + s\,\frac{n}{p} \left(1 - \frac{n}{p}\right)$$

# %% [markdown]
# Look first at the two fractions that multiply $\sigma^2$. Both denominators head for zero as $p$ nears $n$, which makes the peak.
#
# The terms in $s$ are new. Our $n$ rows can reveal only $n$ independent combinations of the $p$ coefficients, and the minimum-norm rule sets the rest to zero. On average it recovers the share $n/p$ of each coefficient. That is lesson 8's shrinking with $c = n/p$, and it gives the bias². *Which* combinations are revealed depends on the rows drawn, and that adds variance even with no noise. (Many papers hold the rows fixed, and so count that part as bias.)

# %% tags=["skip"]
n_rows, sigma, signal = n_train + 25, 2.5 * noise_sd, 5


def theory(p, n):
    """The exact (bias², variance) of minimum-norm least squares."""
    if p < n - 1:
        return 0, sigma**2 * p / (n - p - 1)
    if p > n + 1:
        return signal * (1 - n / p) ** 2, sigma**2 * n / (p - n - 1) + signal * n / p * (1 - n / p)
    return np.nan, np.inf  # the variance is infinite, and we quote no bias²

# %% [markdown] slide="The simulation lands on the exact curves"
# Now simulate it, with 300 training sets at each $p$. We fit ridge to them too, for later.

# %%
def simulate(models, p, n_repeats):
    plane = bv.problems.many_features(p, n_rows, signal).replace(noise_sd=sigma)
    at = np.sqrt(p) * np.eye(p)  # a plane scores the same on these p rows as on endless random ones
    return bv.compare(models, plane, at=at, n_repeats=n_repeats, rng=seed)


widths = [round(share * n_rows) for share in [0.125, 0.25, 0.5, 0.75, 0.85, 1, 1.15, 1.25, 1.5, 2, 3, 4]]
runs = {}
for p in widths:
    penalties = {"no penalty": 0, "small λ": 0.3 * sigma**2, "best λ": p * sigma**2 / signal}
    runs[p] = simulate({name: least_squares(lam) for name, lam in penalties.items()}, p, 300)

# %%
off_peak = [p for p in widths if p != n_rows]
every_p = np.arange(1, widths[-1] + 6)
exact_terms = np.array([theory(p, n_rows) for p in every_p])
simulated = [runs[p]["no penalty"] for p in off_peak]
marks = [
    plots.line(every_p, exact_terms[:, 0], "bias2", "bias², exact"),
    plots.dots(off_peak, [r.bias2 for r in simulated], "bias2", "bias², simulated"),
    plots.line(every_p, exact_terms[:, 1], "variance", "variance, exact"),
    plots.dots(off_peak, [r.variance for r in simulated], "variance", "variance, simulated"),
    plots.vline(n_rows, label="threshold, p = n"),
]
guess = signal + sigma**2  # the test MSE of always saying zero, which sets the scale
bv.show(
    plots.Panel(marks, "features p", "squared error", ylim=(-guess / 20, 1.7 * guess)),
    alt="Simulated bias² and variance lie on the exact curves. "
    f"Variance shoots up on both sides of {n_rows} features. Bias² is zero before that and climbs after it.",
)

# %% [markdown]
# The markers follow the curves. Well past the threshold the trade-off runs *backwards*: more features bring less variance and more bias. We left out $p = 40$, which needs a figure of its own.

# %% [markdown] slide="At the threshold, the average never settles"
# ## At the threshold itself
#
# For $p$ within 1 of $n$, the variance is infinite. Every single fit has a finite error, so what can that mean? Let us run five simulations of 500 repeats, and watch each one's average as the repeats come in.

# %%
scores, panels = {}, []
repeats = np.arange(1, 501)
for p in [n_rows // 2, n_rows]:
    result = simulate({"no penalty": least_squares()}, p, 5 * len(repeats))["no penalty"]
    each_fit = np.mean((result.predictions - result.points.truth) ** 2, axis=1)  # its MSE against f
    scores[p] = each_fit.reshape(5, -1)  # a row per simulation
    so_far = scores[p].cumsum(axis=1) / repeats
    marks = [plots.lines(repeats, so_far, "a", "one simulation")]
    panels.append(plots.Panel(marks, "repeats so far", "average MSE against f", f"p = {p}", ylog=p == n_rows))
bv.show(
    *panels,
    alt=f"With {n_rows // 2} features, five running averages settle on one value. "
    f"With {n_rows} they keep jumping upwards, and end far apart.",
)

# %% [markdown]
# With 20 features, all five settle near the exact value, 1.05. The right panel needs a log scale. With 40, an average drifts down until a nearly collinear training set arrives and throws it up again. The worst 1% of the training sets supply most of the total. Run for longer and you meet still worse ones, so the average grows without limit. Errors like these are said to have a **heavy tail**.
#
# So the height of this peak in a simulation is an accident, and its standard error means nothing. `bv.decompose` adds a note to its table when a few training sets dominate. Run `result` in a new cell to see it.

# %% [markdown] slide="Predict: what will more rows do?"
# ## Adding rows
#
# Now keep one truth and one model, with 40 features, and change only the number of rows, $n$. The same formulas apply.

# %%
bv.checkin("10-more-rows")

# %% slide="More rows can carry a model onto the peak"
n_features = n_rows
rows = np.arange(1, 2.5 * n_features, dtype=int)
by_rows = {m: sum(theory(n_features, m)) + sigma**2 for m in rows}  # bias² + variance + noise
series = {("test", "test MSE, exact"): list(by_rows.values()), "noise": sigma**2}
panel = plots.curves(rows, series, xlabel="training rows n", ylabel="squared error", ylim=(0, 2.5 * guess))
bv.show(
    panel.add(plots.vline(n_features, label="threshold, n = p")),
    alt="The first rows lower the test MSE. "
    f"It rises to a peak at {n_features} rows, and only then falls towards the noise.",
)

# %% [markdown]
# Going from 20 rows to 35 raises the test MSE from 4.6 to 10.4. The extra rows hold real information. A method that gets worse when it is told more must be using that information badly, so we should be able to repair it.

# %% [markdown] slide="A well-chosen ridge penalty removes the peak"
# ## Ridge removes the peak
#
# The peak comes from insisting on a perfect fit at any price in coefficients. Ridge declines to pay. For this problem the best penalty is known: it is $\lambda = p\,\sigma^2 / s$. With real data you would cross-validate it.

# %%
by_penalty = {name: [runs[p][name].test_mse for p in widths] for name in ["small λ", "best λ"]}
marks = [
    plots.line(every_p, exact_terms.sum(axis=1) + sigma**2, "test", "no penalty, exact"),
    plots.line(widths, by_penalty["small λ"], "b", f"λ = {penalties['small λ']:.2g}", markers=True),
    plots.line(widths, by_penalty["best λ"], "a", "best λ", markers=True),
    plots.hline(sigma**2, "noise"),
]
bv.show(
    plots.Panel(marks, "features p", "test MSE", ylim=(0, 2 * guess)),
    alt="A small penalty cuts the peak to a bump. "
    "With the best penalty, test MSE rises smoothly with the number of features, and has no peak.",
)

# %% [markdown]
# Even a small penalty cuts the infinite peak down to a bump. With the best one, nothing at all happens at the threshold. The error just rises steadily, as it should when the same 40 rows must teach more and more coefficients. Far to the right the curves nearly meet, because the minimum-norm rule already shrinks by about the right amount.

# %% [markdown] slide="The identity holds on both sides of the threshold"
# ## What still holds
#
# Has any of this broken lesson 4? The last column below is scored directly, on new noisy observations.

# %%
columns = {"bias2": "bias²", "variance": "variance", "noise": "noise", "test_mse": "sum"}
columns["measured_test_mse"] = "measured test MSE"
identity = pd.DataFrame({p: runs[p].table.loc["no penalty", list(columns)] for p in off_peak[1::3]}).T
identity.rename(columns=columns).rename_axis("p").clip(lower=0).round(2)

# %% [markdown] tags=["show"]
# The last two columns agree, but for luck. The derivation assumed nothing about the model, so it could not fail.

# %% [markdown]
# What it never said is that variance must rise with the number of coefficients. That was a tendency of the models that we had tried, and so was the U.
#
# Nor is the second descent a promise. For our polynomials, $p = 5$ still beats $p = 300$. In the exercises you will meet a problem where the largest model wins. Neural networks are harder to analyse, but one part of the story carries over: among their many perfect fits, the training method favours some over others.

# %% [markdown] slide="Recap: the identity is a law, and the U is a tendency"
# ## Recap

# %% [markdown] tags=["show"]
# | Size | Perfect fits | What decides the test error |
# |---|---|---|
# | $p < n$ | none | the usual trade-off |
# | $p = n$ | exactly one | variance, which can be enormous |
# | $p > n$ | endlessly many | the rule that chooses among them |
#
# A training MSE of zero says nothing about what happens between the points. A tuned penalty removes the peak.

# %% [markdown]
# Now do [the exercises](../exercises/10_double_descent.ipynb). In all of these simulations we knew the truth. [Lesson 11](11_your_data.ipynb) asks what you can still measure when you do not.
