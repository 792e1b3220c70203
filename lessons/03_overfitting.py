# %% [markdown]
# # 3. Overfitting
#
# A straight line was too stiff for our data, and a memoriser followed every accident in it. How flexible should a model be?
#
# By the end you will be able to draw training and test error against flexibility, tell underfitting from overfitting, and say which way the best model moves when the data changes. Allow about 60 minutes.

# %% tags=["skip"]
import numpy as np
import pandas as pd

import bvlab as bv
from bvlab import plots
from bvlab.plots import turns

seed = 0  # change it, and everything below is drawn afresh
noise_sd = 0.4  # σ, the size of the noise
n_train = 25  # the number of training points; later examples scale with it
rng = np.random.default_rng(seed)


def mse(y, predictions):
    return np.mean((y - predictions) ** 2)

# %% [markdown] slide="The degree of a polynomial sets its flexibility"
# ## Three fits to one training set
#
# A model's **flexibility** is how wide a range of shapes it can take. Polynomials let us turn it up one step at a time. A polynomial of **degree** $d$ adds up the powers of $x$ as far as $x^d$:

# %% [markdown] tags=["show"]
# $$\hat f(x) = \beta_0 + \beta_1 x + \beta_2 x^2 + \dots + \beta_d x^d$$
#
# Degree 1 is a line. Each further degree adds one coefficient, and allows one more bend.

# %% [markdown]
# The $d + 1$ numbers $\beta$ (beta) are its **coefficients**, and least squares chooses them. Degree 2 can change between rising and falling once, degree 3 twice, and degree 15 up to fourteen times. With as many coefficients as there are different $x$, a polynomial can pass through a point at each one, as the memoriser did.
#
# `bv.Polynomial(degree)` is such a model, with the usual `fit` and `predict`. We give three of them the same 25 points from lesson 1's cubic.

# %% tags=["show"]
x = np.linspace(-10, 30, n_train)
problem = bv.problems.cubic().replace(inputs=x, noise_sd=noise_sd)
X, y = problem.sample(rng=rng)
fits = {d: bv.Polynomial(d).fit(X, y) for d in [1, 3, 15]}

# %% slide="A more flexible fit gets closer to the training points"
look = {"problem": problem, "ylim": plots.limits([y, problem.truth(x)], margin=0.25)}
panels = []
for d, fit in fits.items():
    title = f"Degree {d}\ntraining MSE {mse(y, fit.predict(X)):.3f}"
    panels.append(plots.fit(fit, train=(X, y), title=title, **look))
bv.show(
    *panels,
    alt="A line misses the bends of the truth, degree 3 follows them, and degree 15 wiggles from "
    "point to point. Training MSE falls from left to right.",
)

# %% [markdown]
# The line cannot follow the bends in the black truth. Degree 3 can. Degree 15 adds bends that the truth does not have, in order to pass nearer to the points, and is rewarded with the lowest training MSE.
#
# Lesson 2 taught us to ask for a test set. In a simulation we need not give up any rows. We simply take new readings at the same 25 $x$, forty at each, which makes 1,000 test points.

# %% slide="Predict: which fit will do best on the test set?"
bv.checkin("03-which-wins")

# %% slide="On the test set, the middle degree wins"
forty_each = np.tile(x, 40)
X_test, y_test = problem.replace(inputs=forty_each).sample(rng=rng)
test_mse = {d: mse(y_test, fit.predict(X_test)) for d, fit in fits.items()}

some = (X_test[: 3 * n_train], y_test[: 3 * n_train])  # drawing them all would hide the curves
panels = []
for d, fit in fits.items():
    title = f"Degree {d}\ntest MSE {test_mse[d]:.3f}"
    panels.append(plots.fit(fit, test=some, title=title, **look))
bv.show(
    *panels,
    alt="The same three fits among new points, which do not match the wiggles of degree 15. "
    f"Degree {min(test_mse, key=test_mse.get)} has the lowest test MSE.",
)

# %% [markdown]
# Only the points are new. They still scatter around the truth, but they do not repeat the training set's accidents. The extra wiggles of degree 15 now lead away from the points, and degree 3 wins. (As in lesson 2, the line's test MSE may be above or below its training MSE.)
#
# This test is a kind one, because it asks only about the $x$ that were in the training set. Between those $x$, degree 15 can swing further still, especially near the ends.

# %% [markdown] slide="Predict: what can one point do to a flexible fit?"
# Where do the wiggles come from? Change a single reading, and see.

# %%
bv.checkin("03-drag")

# %% [markdown] slide="Try it: drag one point, and watch both fits"
# Drag a point near the middle up and down, and watch the whole of each curve. Then try a point at one end.

# %%
bv.explorers.drag({f"Degree {d}": bv.Polynomial(d) for d in [1, 15]}, X, y, problem=problem)

# %% [markdown] slide="There are two ways to fit badly"
# At the middle point, the line moves by 4% of your drag, and degree 15 by 43%. Degree 15 also ripples far from your hand. It follows an end point almost exactly.

# %% [markdown] tags=["show"]
# Noise is a random drag on every point at once, and the wiggles are the response.

# %% [markdown]
# The line is steadier, but no drag can make it bend. These two failures have names.

# %% [markdown] tags=["show"]
# **Underfitting:** the model is too stiff to follow the truth. A more flexible one would have a lower test error.

# %% [markdown] tags=["step"]
# **Overfitting:** the model follows the noise in its training set. A less flexible one would have a lower test error.

# %% [markdown] slide="Predict: can one more degree make training MSE worse?"
# ## Test error turns
#
# So far we have tried three degrees. Now we will try every degree from 1 to 15.

# %%
bv.checkin("03-training-curve")

# %% [markdown] slide="Average over many training sets to see the pattern"
# One training set can be lucky, just as one split could. So we run the whole experiment 2,000 times, and average the scores.

# %% [markdown] tags=["show"]
# Each run is called a **repeat**: it has its own training set, and its own new readings at the same $x$.

# %% [markdown]
# To save time, we put the readings in a table `Y`, with a column for each repeat. Given such a table, `bv.Polynomial` fits a separate curve to each column, and `mse` averages over all of them.

# %%
def readings(problem):
    """A table of y, with a row for each x and a column for each repeat."""
    noise = rng.normal(0, problem.noise_sd, size=(problem.n_train, 2000))
    return problem.truth(problem.inputs).reshape(-1, 1) + noise


degrees = np.arange(1, 16)

# %% tags=["show"]
def error_curves(problem):
    x = problem.inputs
    Y, Y_new = readings(problem), readings(problem)
    train, test = [], []
    for degree in degrees:
        predictions = bv.Polynomial(degree).fit(x, Y).predict(x)
        train.append(mse(Y, predictions))
        test.append(mse(Y_new, predictions))
    return np.array(train), np.array(test)

# %% slide="Training error keeps falling, but test error turns"
def best(curves):
    train, test = curves
    return degrees[np.argmin(test)]


curves = error_curves(problem)
bv.show(
    turns.with_sides(turns.turn(degrees, *curves, noise_sd**2, "Average errors")),
    alt="Training MSE falls at every degree, and goes below the noise. "
    f"Test MSE is lowest at degree {best(curves)}, and is always above the noise.",
)

# %% [markdown]
# Follow the training curve first. It falls at every step, and it must. A polynomial of degree 4 can copy any polynomial of degree 3, by setting its last coefficient to zero. So least squares can always do at least as well with one more degree. Training error would choose the most flexible model, whatever the truth.
#
# Now follow the test curve. It falls until degree 3, and then it **turns**. To the left of the turn we are underfitting, and to the right we are overfitting. Degree 1 and degree 15 have nearly the same test MSE, for opposite reasons. So one test score does not tell you which side you are on. You need the scores of its neighbours.
#
# Last, look at the dotted level, $\sigma^2 = 0.16$. The average test MSE never gets down to it. Training MSE goes well below it, and the only way to do better than the truth is to fit the noise.
#
# This figure is not only about polynomials. Most models have a setting that controls their flexibility, and you can put that setting along the bottom. With a real table you would split once, fit each candidate to the training rows, and score it on the test rows. The test curve will be bumpier than ours, but you read it in the same way.

# %% [markdown] slide="Three truths, with the same x and the same noise"
# ## The truth moves the turn
#
# Degree 3 won, but our truth is a cubic, so perhaps that is no surprise. `bv.problems.three_truths()` gives three more problems. Each has 30 evenly spaced points and $\sigma = 0.4$. Look at them, and guess the best degree for each before you go on.

# %%
n_points = n_train * 6 // 5  # a few more than before
truths = bv.problems.three_truths(n_points, noise_sd)
panels = []
for name, one in truths.items():
    panels.append(plots.fit(train=one.sample(rng=rng), problem=one, title=name))
bv.show(
    *panels,
    share_y=True,
    alt="Three truths with noisy points around them: one nearly straight, one with a single wave, "
    "and one with more than two waves.",
)

# %% slide="A wigglier truth turns later"
by_truth = {name: error_curves(one) for name, one in truths.items()}
first, second, third = [best(one) for one in by_truth.values()]
bv.show(
    *turns.on_one_scale(degrees, by_truth, noise_sd**2),
    alt=f"Test MSE is lowest at degree {first} for the nearly linear truth, at degree {second} for "
    f"the moderate one, and at degree {third} for the wiggly one.",
)

# %% [markdown]
# The best degrees are 1, 4 and 8. Degree 4 overfits the first truth, suits the second and underfits the third. So no model is too flexible or too stiff in itself.
#
# The first truth is slightly curved, and yet a straight line beats degree 2. The bend is so small that 30 noisy points cannot locate it, and trying to costs more than it gains. The best model need not have the same form as the truth.

# %% [markdown] slide="Predict: what will ten times the data do?"
# ## Data and noise move the turn
#
# Keep the wiggly truth, and give it 300 training points in place of 30.

# %%
bv.checkin("03-more-data")

# %% slide="More data moves the turn to the right, and flattens the climb"
wiggly, wiggly_curves = truths["wiggly"], by_truth["wiggly"]
larger = wiggly.replace(inputs=np.linspace(-1, 1, 10 * n_points))
by_size = {f"{n_points} points": wiggly_curves, f"{10 * n_points} points": error_curves(larger)}
bv.show(
    *turns.on_one_scale(degrees, by_size, noise_sd**2),
    alt="With ten times the points, the best degree is higher, and beyond it both curves stay "
    "close to the noise level.",
)

# %% [markdown]
# The turn moves up by a degree or two, and the climb after it almost vanishes. Sixteen coefficients can chase the noise in 30 points, but not in 300. So training MSE at degree 15 goes *up*, while test MSE comes down, and they close in on $\sigma^2$ from both sides.
#
# The left end has hardly moved. More data is a cure for overfitting, and does little for a polynomial that is too stiff.
#
# Now go back to 30 points, and change the noise. Each panel has its own scale. On a log scale, equal steps up the axis multiply the error by equal factors, so large and small errors both show.

# %% slide="More noise moves the turn to the left"
by_noise = {
    noise_sd / 4: error_curves(wiggly.replace(noise_sd=noise_sd / 4)),
    noise_sd: wiggly_curves,
    3 * noise_sd: error_curves(wiggly.replace(noise_sd=3 * noise_sd)),
}
quiet, usual, loud = [best(one) for one in by_noise.values()]
bv.show(
    *[turns.turn(degrees, *one, sd**2, f"σ = {sd:.2g}") for sd, one in by_noise.items()],
    alt=f"For the wiggly truth, the best degree is {quiet} with the least noise, {usual} with more, "
    f"and {loud} with the most.",
)

# %% [markdown]
# With little noise, the points show the truth's finer detail, and degree 10 is best. With heavy noise, the best fit to this wiggly truth is a straight line. The waves are still there, but a model that is flexible enough to follow them loses more to the noise than it gains from the waves.
#
# In both experiments, the flexibility that you can afford depends on how clearly the data shows the truth.
#
# Those curves were averages. The explorer shows one training set at a time, with errors divided by $\sigma^2$. Its test is the harder one: all along the curve, between the training $x$ too. Raise the degree until the fit follows the truth, and then go on to the highest. Press **New sample** to see which wiggles stay. Then add training points.

# %% slide="Try it: degree, data, noise and luck"
bv.explorers.overfitting(truths["wiggly"], rng=seed)

# %% [markdown]
# The best degree can change from sample to sample, but the training curve never rises. With 30 points, the highest degree swings differently at each press, most of all near the ends. With 300, the fit lies close to the truth every time. To explore another truth, change `"wiggly"` to `"moderate"` and run the cell again.

# %% [markdown] slide="Predict: does a wide gap show overfitting?"
# ## Reading the gap
#
# The **train-test gap** is test MSE minus training MSE. What can it tell you?

# %%
bv.checkin("03-gap")

# %% slide="The best model has a gap too"
train_curve, test_curve = wiggly_curves
gaps = pd.DataFrame({"training MSE": train_curve, "test MSE": test_curve}, index=degrees)
gaps["gap"] = gaps["test MSE"] - gaps["training MSE"]
gaps.loc[sorted({1, best(wiggly_curves), 15})].round(3).rename_axis(columns="degree")

# %% [markdown] tags=["step"]
# To show overfitting, find a less flexible model with a lower **test** error.

# %% [markdown]
# These scores are for the wiggly truth. Degree 8 has a test MSE that is 1.8 times its training MSE, and it is still the best of all fifteen. Degree 1 has the smallest gap, and the worst predictions.
#
# You will often hear that a gap means overfitting. But training error is optimistic for good models too. A wide gap is a reason to try something simpler, but only the comparison can settle it. Degree 15 is overfitting because degree 8 beats it on test data.

# %% [markdown] slide="Beyond the training range, even the right model is lost"
# ## Stay inside the training range
#
# All our test points have been inside the range of the training $x$. Predicting outside that range is called **extrapolation**. To see why we avoided it, go back to the cubic, and train only on the points up to $x = 20$. We use degree 3, which has exactly the right form.

# %%
Y, Y_new = readings(problem), readings(problem)
inside = x.round(6) <= 20  # True for the points that we train on
fitted = {d: bv.Polynomial(d).fit(x[inside], Y[inside]).predict(x) for d in [1, 3]}

title = "Degree 3, fitted to 30 different training sets"
thirty = fitted[3].T[:30]
fan = plots.fits(x, thirty, problem.truth(x), mean=False, ylim=plots.limits([thirty]), title=title)
bv.show(
    fan.add(plots.vline(20, label="end of the training range")),
    alt="Thirty fits of degree 3 stay close to the truth inside the training range, and fan out "
    "widely beyond its end.",
)

# %% [markdown] slide="A test outside the range answers a different question"
# Inside the range, the points hold every fit near the truth. Beyond it nothing does, and a small error in a coefficient grows quickly.

# %% [markdown] tags=["show"]
# Here is what each part would report as a test set.

# %%
reported = pd.DataFrame(index=["degree 1", "degree 3"]).rename_axis(columns="test MSE")
for part, rows in {"inside": inside, "beyond": ~inside}.items():  # ~ swaps True and False
    reported[part] = [mse(Y_new[rows], predictions[rows]) for predictions in fitted.values()]
reported.round(2)

# %% [markdown] tags=["step"]
# Test where you mean to predict.

# %% [markdown]
# Inside, degree 3 beats the line. Beyond, its error is several times as large, and the line beats it. If you had only that column, you would say that degree 3 overfits, and throw away the best model for the range that you measured. The real trouble is that we asked about temperatures for which there was no data.
#
# This happens by accident when a table is sorted by $x$ and split without shuffling. If you really must extrapolate, a good test score from inside the range promises nothing.

# %% [markdown] slide="Recap: choose flexibility by test error"
# ## Recap

# %% [markdown] tags=["show"]
# - With more flexibility, training error falls. Test error usually falls and then turns.
# - Before the turn is underfitting, and after it is overfitting.
# - A wigglier truth, more data or less noise tends to move the turn to the right.
# - A gap alone does not prove overfitting, and nor does a failed extrapolation.

# %% [markdown]
# One caution: once a test set has chosen your degree, it has helped to shape the model, and the winner's score is a little optimistic. Lesson 6 deals with that.
#
# Now do [the exercises](../exercises/03_overfitting.ipynb). The [glossary](glossary.ipynb) has the terms and the notation. Then [lesson 4](04_decomposition.ipynb) explains *why* test error turns, by splitting it into three parts.
