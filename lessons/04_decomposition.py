# %% [markdown]
# # 4. Bias, variance and noise
#
# A straight line and a degree-15 polynomial can both predict badly, and for opposite reasons. Where exactly does a model's error come from?
#
# By the end you will be able to split a test MSE into three parts, measure each part with a loop of your own, and say which part a remedy would reduce. Allow about 70 minutes.

# %% tags=["skip"]
import numpy as np
import pandas as pd
from scipy import stats

import bvlab as bv
from bvlab import plots
from bvlab.plots.residuals import three_gaps_at

seed = 0  # change it, and everything below is drawn afresh
noise_sd = 0.4  # σ, the standard deviation of the noise
n_train = 25  # the number of points in a training set

rng = np.random.default_rng(seed)
highest = min(15, n_train - 3)  # our most flexible degree: it needs enough points

# %% [markdown] slide="We choose the truth, so we can measure every error"
# ## One fit, two, a hundred
#
# With real data you get one training set. In a simulation you can draw as many as you like. Our truth is lesson 1's cubic, written out so that you can change it. We take 25 evenly spaced $x$, and noise with $\sigma = 0.40$. The experiment follows Evan L. Ray's 2019 lecture notes, *Expected Test Set MSE, Bias/Variance Trade-Off*.

# %% tags=["show"]
def truth(x):
    return 0.001 + 0.005 * x - 0.005 * x**2 + 0.0002 * x**3

# %%
x = np.linspace(-10, 30, n_train)
problem = bv.Problem(truth, x, noise_sd)
train = problem.sample(rng=seed)
bv.show(
    plots.fit(train=train, problem=problem, title=f"{n_train} points, σ = {noise_sd:g}"),
    alt=f"One training set: {n_train} evenly spaced points, scattered around the true curve.",
)

# %% [markdown] slide="Each training set gives a different fit"
# Every training set has these same $x$, and its own noise. The next function draws one, and returns its least-squares polynomial, the same curve that `bv.Polynomial` fits. So `new_fit(1)(20)` is a new line's prediction at $x = 20$.

# %%
def new_fit(degree):
    y = truth(x) + rng.normal(0, noise_sd, size=n_train)
    return np.polynomial.Polynomial.fit(x, y, degree)


grid = np.linspace(x.min(), x.max(), 201)
lines = np.array([new_fit(1)(grid) for _ in range(100)])  # a row per fit
bv.show(
    plots.fits(grid, lines[:1], truth(grid), mean=False, title="One line"),
    plots.fits(grid, lines[:2], truth(grid), mean=False, title="Two"),
    plots.fits(grid, lines, truth(grid), title="A hundred, and their average"),
    share_y=True,
    alt="A hundred fitted lines form a narrow bundle. Their average is straight, and misses the "
    "curved truth.",
)

# %% [markdown]
# The lines differ a little, because each saw different noise. But all of them pass above the dip in the truth. The dashed **average fit** is the mean of the hundred predictions at each $x$.
#
# Now picture a hundred degree-15 polynomials in place of the lines.

# %% slide="Predict: what do a hundred flexible fits average to?"
bv.checkin("04-average-of-wild-fits")

# %% slide="Stiff fits miss together; flexible fits scatter"
degrees = [1, 3, highest]
curves, panels = {}, []
for degree in degrees:
    curves[degree] = np.array([new_fit(degree)(grid) for _ in range(100)])
    panels.append(plots.fits(grid, curves[degree], truth(grid), title=f"Degree {degree}"))
bv.show(
    *panels,
    share_y=True,
    alt=f"Degree 1 fits agree with each other but miss the truth. Degree {highest} fits scatter "
    "widely, yet average to the truth. Degree 3 fits stay close to it.",
)

# %% [markdown]
# Compare the dashed average with the black truth, and then look at the width of each bundle. The lines are *consistently wrong*. The degree-15 fits are *right on average, but unreliable*, and in practice you only ever get one of them. The first failing is called **bias** and the second **variance**.
#
# Why do flexible fits scatter? Predict how far each fit below will follow a point that you lift. Then drag a middle point, and an end one.

# %% slide="Predict, then try: how far does each fit follow one point?"
stiff_and_flexible = {"line": bv.Polynomial(1), f"degree {highest}": bv.Polynomial(highest)}
bv.explorers.drag(stiff_and_flexible, *train, problem=problem)

# %% [markdown]
# In the middle, the line follows 4% of the way, and degree 15 follows 43%. At an end, the flexible fit follows almost all the way. Noise drags every point like this. For least squares, the variance at a training $x$ is exactly that share of $\sigma^2$.

# %% [markdown] slide="At one test point there are three gaps"
# ## Three gaps at one point
#
# Stand at a single test point, $x_0 = 20$. Three values live there: the truth $f(x_0)$, a fit's prediction $\hat y_0$, and a new observation $y_0 = f(x_0) + \varepsilon_0$ that no fit has seen. Between them lie three gaps. (None is lesson 3's train-test gap.)

# %%
x0 = 20
y0 = max(truth(x0), np.interp(x0, grid, lines[0])) + noise_sd  # high, to keep the three apart
bv.show(
    three_gaps_at(x0, y0, grid, truth(grid), lines[0]),
    alt=f"At x = {x0} the line lies above the truth, and a new observation lies above both. The "
    "noise spans the fit's miss and the test residual together.",
)

# %% [markdown] tags=["show"]
# $$\underbrace{y_0 - \hat y_0}_{\text{test residual}} \;=\; \underbrace{\big(y_0 - f(x_0)\big)}_{\text{noise}} \;-\; \underbrace{\big(\hat y_0 - f(x_0)\big)}_{\text{the fit's miss}}$$

# %% [markdown]
# Check the formula against the figure: take the orange stroke off the grey one, and the purple one is left. Any of the three can be negative. With real data we see only the test residual, but in a simulation we can record them all.

# %% slide="Which quantities change when we repeat the experiment?"
bv.checkin("04-what-is-random")

# %% [markdown] slide="One loop records the three gaps, 4,000 times"
# Write the loop yourself before you read ours. One repeat draws a training set, fits it, predicts at $x_0$, draws a new $y_0$, and records the three gaps.

# %% tags=["skip"]
# Your loop: 4,000 repeats with new_fit(1), at x0. What is the average of each gap?

# %% tags=["show"]
def three_gaps(degree, x0, n_repeats=4000):
    f, f0 = truth(x), truth(x0)
    residuals, misses, noises = [], [], []
    for _ in range(n_repeats):
        y = f + rng.normal(0, noise_sd, size=n_train)
        fit = np.polyfit(x, y, degree)  # a quicker new_fit
        prediction = np.polyval(fit, x0)
        y0 = f0 + rng.normal(0, noise_sd)
        residuals.append(y0 - prediction)
        misses.append(prediction - f0)
        noises.append(y0 - f0)
    return np.array([residuals, misses, noises])

# %% slide="The centre of the misses is bias, and their spread is variance"
gaps = {degree: three_gaps(degree, x0) for degree in degrees}
residuals, misses, noises = gaps[1]
span = plots.limits([gaps[1], -gaps[1]], margin=0)

panels = []
for values, role, title, formula in [
    (residuals, "test", "Test residual", "y₀ − ŷ₀"),
    (misses, "fit", "The fit's miss", "ŷ₀ − f(x₀)"),
    (noises, "noise", "Noise", "y₀ − f(x₀)"),
]:
    look = {"title": title, "xlabel": formula, "xlim": span}
    panels.append(plots.histogram({(role, ""): values}, **look).add(plots.vline(0)))
bv.show(
    *panels,
    share_y=True,
    alt=f"For a line at x = {x0}, the miss is narrow and centred above zero. The noise is wide and "
    "centred on zero. The test residual is wide and centred below zero.",
)

# %% [markdown]
# Read the line's three gaps from the right. The noise is centred on zero, and has nothing to do with the model. The line's miss is narrow, but centred about 0.36 above zero. The test residual inherits both: the width of the noise, and the line's offset with its sign reversed.
#
# The centre of the middle histogram is the **bias** at $x_0$. It has a sign: positive means that the fits are too high on average. The spread of that histogram, measured as a variance, is the **variance** at $x_0$.

# %% [markdown] slide="Measured test MSE matches bias² + variance + noise"
# Here are those numbers for all three degrees.

# %%
rows = {}
for degree, (residuals, misses, noises) in gaps.items():
    terms = {"bias²": misses.mean() ** 2, "variance": misses.var(), "noise": noises.var()}
    totals = {"sum": sum(terms.values()), "test MSE": np.mean(residuals**2)}
    rows[degree] = {"bias": misses.mean()} | terms | totals
at_x0 = pd.DataFrame(rows).T.rename_axis(columns="degree")
at_x0.round(3)

# %% [markdown] tags=["show"]
# The last column comes from the test residuals alone: it is their average square. Compare it with the sum.

# %% [markdown]
# The two agree, but for a little luck. The line has the least variance, but pays about 0.13 in bias². Degree 15 has no bias to speak of. Its variance is about 4 times that of degree 3. Everyone pays the same 0.16 for noise. Degree 3 wins.
#
# In the explorer, move $x_0$ until the line's histogram is centred on the truth. Then choose degree 15, and step $x_0$ all the way to an edge.

# %% slide="Try it: bias and variance depend on where you stand"
bv.explorers.one_point(bv.Polynomial, problem, degrees, rng=seed)

# %% [markdown]
# A line has no bias where its average crosses the truth, and plenty elsewhere. The flexible fit's variance has a spike just inside each edge. Bias and variance describe a model *at one point*, over many training sets.

# %% [markdown] slide="Against the truth, the error is bias² plus variance"
# ## Why the three parts add up
#
# The agreement in the table is no accident.

# %% [markdown] tags=["show"]
# The **expectation** $\mathbb{E}[\cdot]$ is the average over endlessly many repeats. Write $f_0$ for $f(x_0)$, and $\bar f_0 = \mathbb{E}[\hat y_0]$ for the average fit there. Both are fixed numbers.

# %% [markdown]
# First compare the prediction with the truth. Go from one to the other by way of the average fit:

# %% [markdown] tags=["step"]
# $$\hat y_0 - f_0 = (\hat y_0 - \bar f_0) + (\bar f_0 - f_0)$$

# %% [markdown]
# Square both sides, using $(a + b)^2 = a^2 + 2ab + b^2$, and average. The average of a sum is the sum of the averages. The second bracket is a fixed number, so it comes out of the average:

# %% [markdown] tags=["step"]
# $$\mathbb{E}\big[(\hat y_0 - f_0)^2\big] = \mathbb{E}\big[(\hat y_0 - \bar f_0)^2\big] + 2\,(\bar f_0 - f_0)\,\mathbb{E}\big[\hat y_0 - \bar f_0\big] + (\bar f_0 - f_0)^2$$

# %% [markdown]
# The middle term is zero, because $\mathbb{E}[\hat y_0 - \bar f_0] = \bar f_0 - \bar f_0 = 0$. What remains is the **MSE against $f$**:

# %% [markdown] tags=["step"]
# $$\mathbb{E}\big[(\hat y_0 - f_0)^2\big] = \underbrace{(\bar f_0 - f_0)^2}_{\text{bias}^2} + \underbrace{\mathbb{E}\big[(\hat y_0 - \bar f_0)^2\big]}_{\text{variance}}$$

# %% [markdown] slide="Against a new observation, the noise is added"
# Now compare the prediction with a new observation, $y_0 = f_0 + \varepsilon_0$. The test residual is the noise minus the miss. Square and average again:

# %% [markdown] tags=["show"]
# $$\mathbb{E}\big[(y_0 - \hat y_0)^2\big] = \mathbb{E}\big[\varepsilon_0^2\big] - 2\,\mathbb{E}\big[\varepsilon_0\,(\hat y_0 - f_0)\big] + \mathbb{E}\big[(\hat y_0 - f_0)^2\big]$$

# %% [markdown] tags=["step"]
# If the new noise **averages zero** and is **independent of the training set**, the middle term is zero.

# %% [markdown]
# That is because the average of a product of independent things is the product of their averages, and one of those averages is zero. The first term is the variance of the noise, $\sigma^2$. We found the last term a moment ago. This is the **bias-variance decomposition**:

# %% [markdown] tags=["step"]
# $$\text{expected test MSE} = \text{bias}^2 + \text{variance} + \sigma^2$$

# %% [markdown]
# We assumed nothing about the model, and did not need the noise to be normal. We did need squared error. Bias² and variance weigh the same, and neither can be negative, so no model has an *expected* test MSE below $\sigma^2$. One lucky test set can still score below it.
#
# When you read other texts, check which "MSE" they mean. Against $f$ it has two terms, and against a new $y$ it has three.

# %% slide="Where does the argument break?"
bv.checkin("04-training-rows")

# %% [markdown] slide="Predict, then try: which bar will end up taller?"
# ## At every x
#
# To score a whole curve, find bias² and variance at each training $x$, and average them. Predict which will be larger for a line, and for degree 15. Then draw training sets one by one, or press Play.

# %%
bv.explorers.one_at_a_time(bv.Polynomial, problem, [1, highest], rng=seed)

# %% [markdown]
# One fit cannot tell the two apart. As fits are added, their average settles, and the bars close in on their long-run heights. The line is left with mostly bias². The flexible fit's bias² drains away, and leaves variance.

# %% [markdown] slide="bv.decompose runs the same loop, at every x at once"
# `bv.decompose` does this with a thousand fits. It keeps a table of predictions, with a row for each training set and a column for each test point, and finds the terms down each column. Unless you choose test points with `at=`, it uses points like the training inputs: here, our 25 $x$.

# %% tags=["show"]
line = bv.decompose(bv.Polynomial(1), problem, rng=seed)
line

# %% [markdown]
# The test MSE again appears twice: as a sum, and as measured. The number after ± is a **standard error**: how much the estimate would typically move if you reran the simulation. Differences of less than about two standard errors may be luck.
#
# Averages hide where the error lies. Let us look along $x$, between the training points too. `bv.sweep` runs `bv.decompose` for each degree, on the same training sets.

# %% slide="Degree 15 is far worse at the edges"
along = bv.sweep(bv.Polynomial, degrees, problem, at=grid, rng=seed)
panels = []
for degree in degrees:
    top = max(5 * noise_sd**2, 1.1 * along[degree].points.bias2.max())
    panels.append(plots.terms(along[degree], title=f"Degree {degree}", ylim=(0, top)))
bv.show(
    *panels,
    alt="The line's bias² rises and falls along x. Degree 3 has little of either term. "
    f"Degree {highest}'s variance shoots off the top near both ends.",
)

# %% [markdown]
# Degree 15 looks tolerable in the middle. Near each end its variance runs off the top of the figure, to more than ten times its value at $x_0$. Between the last two training points, little holds a flexible curve in place.

# %% [markdown] slide="Flexibility trades bias for variance"
# ## The trade-off
#
# Now try every degree from 0, which is a constant. As in lesson 3, we test only at the training $x$, which spares the high degrees their worst swings.

# %%
by_degree = bv.sweep(bv.Polynomial, range(highest + 1), problem, rng=seed)
bv.show(
    plots.tradeoff(by_degree),
    alt="Bias² falls to zero at degree 3. Variance climbs steadily with the degree. "
    f"Test MSE is lowest at degree {by_degree.best}.",
)

# %% [markdown]
# Up to degree 3, each step removes more bias² than it adds variance. At degree 3 the model can match the cubic exactly, so no bias is left to remove, and every further step only adds variance. This is the **bias-variance trade-off**, and it explains the turn in test error that you saw in lesson 3. Underfitting is error that comes mostly from bias. Overfitting is what happens when the added variance outweighs the bias² removed. So variance is a cause, and overfitting is an outcome: degree 3 has more variance than a line, and does not overfit.
#
# Step through the degrees below, and watch the average fit settle on the truth before the bundle widens. (`bv.explore` takes any scikit-learn regressor too.)

# %% slide="Try it: the average settles, then the bundle widens"
bv.explore(bv.Polynomial, problem, range(highest + 1), n_repeats=500, rng=seed)

# %% [markdown] tags=["skip"]
# Now change the truth itself. Predict which will move: bias², variance or both. Then, in a running notebook, draw a flat truth, and one with several waves.

# %% tags=["skip"]
bv.explorers.sketch(problem)

# %% [markdown] tags=["skip"]
# A flat truth is best fitted by a constant, and waves move the best degree to the right.

# %% [markdown] slide="The truth sets the bias, and so the best degree"
# Here are lesson 3's three truths, side by side.

# %%
truths = bv.problems.three_truths(n_train + 5, noise_sd)
sweeps, panels = {}, []
for name, one in truths.items():
    sweeps[name] = bv.sweep(bv.Polynomial, range(1, highest + 1), one, rng=seed)
    panels.append(plots.tradeoff(sweeps[name], title=f"{name}: degree {sweeps[name].best} is best"))
bv.show(
    *panels,
    share_y=True,
    alt="The variance curve is the same for all three truths. Bias² lasts to higher degrees as "
    "the truth gets wigglier, which moves the best degree to the right.",
)

# %% [markdown]
# Only the bias² differs. For least squares on these fixed $x$, the variance depends on the noise and on the degree, and not on the truth at all. A wigglier truth keeps rewarding flexibility for longer.
#
# These shapes are a tendency, not a law. At one particular $x$ a higher degree can have *more* bias, and lesson 10 shows a test error that falls again after it has risen. What always holds is that the three terms add up to the expected test MSE.

# %% [markdown] slide="Predict: what will a hundred times more data do for a line?"
# ## What more data can and cannot cure
#
# Fit a line to one wave of a sine, with noise of $\sigma = 1.0$, first on 25 points and then on 2,500.

# %%
bv.checkin("04-more-data")

# %% slide="More data shrinks the variance and leaves the line's bias"
wave = np.linspace(0, 2 * np.pi, 101)
by_size = {}
for n in [n_train, 10 * n_train, 100 * n_train]:
    sine = bv.Problem(np.sin, np.linspace(0, 2 * np.pi, n), 2.5 * noise_sd)
    by_size[n] = bv.decompose(bv.Polynomial(1), sine, at=wave, rng=seed)

panels = []
for n, result in by_size.items():
    title = f"{n:,} points\nbias² {result.bias2:.2f}\nvariance {result.variance:.2g}"
    panels.append(plots.fits(wave, result.predictions, np.sin(wave), title=title))
bv.show(
    *panels,
    share_y=True,
    alt="With more points the fitted lines close up into one line, which still misses the sine by "
    "as much as before.",
)

# %% [markdown]
# Ten times the data divides the variance by about ten. The bias² stays near 0.2: the fits agree more and more on the best line, and the best line is still not a sine. That is a fact about models of fixed shape. Models that adapt to the amount of data, such as the trees of lesson 5, do lose bias as data grows.

# %% [markdown] slide="Predict: with two data points, a constant or a line?"
# Now go to the other extreme, with an example from the book *Learning From Data* by Abu-Mostafa, Magdon-Ismail and Lin. A training set is just two points on $\sin(\pi x)$, at random $x$ and with no noise at all. A line can pass through both. A constant can only take their average. `bv.compare` decomposes both on the same training sets.

# %%
bv.checkin("04-two-points")

# %% slide="With two data points, a constant beats a line"
rivals = {"constant": bv.Polynomial(0), "line": bv.Polynomial(1)}
contest = bv.compare(rivals, bv.problems.two_points(), n_repeats=10_000, rng=seed)

panels = []
for name in rivals:
    result, points = contest[name], contest[name].points
    title = f"{name}: bias² {result.bias2:.2f} + variance {result.variance:.2f}"
    ylim = plots.limits([points.truth], margin=1)
    panels.append(plots.fits(points.at, result.predictions, points.truth, title=title, ylim=ylim))
bv.show(
    *panels,
    alt="Constants stay between −1 and 1. Lines through two points fly off in all directions, "
    "although their average is nearer to the sine.",
)

# %% [markdown]
# The line has less than half the bias² and more than six times the variance, so the constant wins: its test MSE is about 0.75, and the line's about 1.9. The flexibility that you can afford depends on how much data you have, and not only on the truth.

# %% [markdown] slide="Random inputs add variance, most of all for flexible fits"
# ## Fixed and random designs
#
# That last example had variance without any noise. It came from *where the points fell*. The choice of training $x$ is called the design.

# %% [markdown] tags=["show"]
# In a **fixed design**, every training set has the same $x$. In a **random design**, each draws its own.

# %% [markdown]
# Most real data has a random design. Here is our first problem both ways.

# %%
anywhere = stats.uniform(x.min(), x.max() - x.min())  # a range, given by its start and its width
scattered = problem.replace(inputs=anywhere)  # each training set draws its own x

fixed = bv.sweep(bv.Polynomial, range(10), problem, at=grid, rng=seed)
random = bv.sweep(bv.Polynomial, range(10), scattered, at=grid, rng=seed)

variances = {
    ("variance", "fixed design"): fixed.table.variance,
    "random design": random.table.variance,
}
bv.show(
    plots.curves(range(10), variances, xlabel="degree", ylabel="variance (log scale)", ylog=True),
    alt="On a fixed design the variance grows gently with degree. On a random design it is "
    "higher, and the gap widens with the degree.",
)

# %% [markdown]
# Mind the log scale. The designs are close for low degrees. By degree 9 the random one has over a hundred times the variance. Now and then a training set has no points near an edge, and the polynomial shoots off there. A few such sets dominate the average, so the right end of that curve changes a great deal from seed to seed. A result warns you when this happens: run `random[9]` in a new cell to see.

# %% [markdown] slide="Recap: three sources of error, three different remedies"
# ## Recap

# %% [markdown] tags=["show"]
# | Term | What it measures, over training sets | What tends to lower it |
# |---|---|---|
# | bias² | how far the average fit is from the truth | a more flexible model |
# | variance | how far one fit is from the average fit | more data, or a less flexible model |
# | noise | how far a new $y$ is from the truth | new features or better measurements, never a better model |
#
# $$\text{expected test MSE} = \text{bias}^2 + \text{variance} + \sigma^2$$

# %% [markdown]
# Now do [the exercises](../exercises/04_decomposition.ipynb). The [glossary](glossary.ipynb) has the terms and the notation. Then [lesson 5](05_ensembles.ipynb) shows a way to lower variance without giving up flexibility.
