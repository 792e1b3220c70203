# %% [markdown]
# # Exercises 10: double descent
#
# These go with [lesson 10](../lessons/10_double_descent.ipynb).

# %%
import numpy as np
from numpy.polynomial.chebyshev import chebvander
from sklearn.linear_model import LinearRegression

from bvlab.teach import key

# %% [markdown]
# ## Find the threshold
#
# You have 200 rows, and hold out a quarter of them as a test set. You fit least squares, *with* an intercept, to more and more random features. At how many features do you first expect a training MSE of zero?

# %% tags=["answer"]
threshold_features = 200 * 3 // 4 - 1

# %%
key.number(
    "threshold_features", threshold_features, points=1, reteach="The end of the road?", rtol=0, atol=0.01,
    hints=["Each training row is one equation. How many are there?", "You need as many coefficients as equations. Count all the coefficients."],
    mistakes={
        "The intercept is a coefficient too.": 150,
        "The intercept gives you one coefficient for free, so you need fewer features, not more.": 151,
        "The test rows give no equations, and the intercept is a coefficient too.": 200,
        "The model never sees the test rows. Count only those that it must fit.": 199,
    },
)

# %% [markdown]
# There are 150 training rows, and 149 features with an intercept make 150 coefficients. The threshold moves with the training size, so cross-validation, which trains on fewer rows, puts the peak in a different place from the final fit.

# %% [markdown]
# ## The smallest perfect fit to one row
#
# A training set is a single row: an array of features `x` and a target `y`. There is no intercept. Write `one_row_fit`, which returns the coefficients with the smallest norm among all that fit this row perfectly.
#
# Find a formula, and use no fitting function. The lesson's example, where `x = [1, 2]` and `y = 5` gave `[1, 2]`, is a clue.

# %% tags=["answer"]
def one_row_fit(x, y):
    """The minimum-norm beta, shape (p,), for which x @ beta equals the number y."""
    return x * y / np.sum(x**2)

# %%
key.code(
    "one_row_fit", one_row_fit, points=2, reteach="Choosing among perfect fits",
    inputs=lambda rng: (rng.normal(0.5, 2, rng.integers(2, 7)), rng.uniform(-6, 6)),
    example=lambda rng: (rng.choice([1.0, -1]) * rng.permutation([1.0, 3]), rng.choice([20.0, -5])),
    hints=["A larger feature does more for each unit of coefficient, so it should get more of the work.", "Try coefficients in proportion to the features: beta = c * x.", "Choose c so that x @ beta equals y."],
    mistakes={
        "Equal coefficients do fit the row, but a smaller norm is possible. Give larger features more.": lambda x, y: np.full(len(x), y / x.sum()),
        "Each feature contributes equally in your fit, which gives the smallest features the largest coefficients. Turn that round.": lambda x, y: y / x / len(x),
        "Each of your coefficients would reach y on its own, so together they overshoot.": lambda x, y: y / x,
        "The direction is right, but x itself fits only the lesson's example. Scale it so that x @ beta equals y.": lambda x, y: x,
        "The direction is right, but you divided by the sum of x. Check whether x @ beta equals y.": lambda x, y: x * y / x.sum(),
        "The direction is right, but you divided by the norm of x. Check whether x @ beta equals y.": lambda x, y: x * y / np.linalg.norm(x),
        "One coefficient does all the work in your fit. Sharing it lowers the sum of squares.": lambda x, y: np.where(abs(x) == abs(x).max(), y / x, 0),
    },
)

# %% [markdown]
# With $\beta = c\,x$, a perfect fit needs $c \sum x_j^2 = y$. Any other perfect fit is $\beta + d$, with $\sum x_j d_j = 0$. Its sum of squares is $\sum \beta_j^2 + 2c \sum x_j d_j + \sum d_j^2$. The middle term is zero, so $d$ can only add to it. The rule puts nothing into combinations that the data cannot see.

# %% [markdown]
# ## Choose your own tie-break
#
# `X` has more columns than rows, and there is no intercept. The array `prices` holds a positive price for each column. Write `cheapest_fit`, which returns the coefficients for `X` that fit `y` perfectly with the smallest value of
#
# $$\sum_j (\text{price}_j \times \beta_j)^2$$
#
# You may use `LinearRegression(fit_intercept=False)`, which finds the minimum-norm fit.

# %% tags=["answer"]
def cheapest_fit(X, y, prices):
    """The perfect fit, shape (p,), with the least sum of (prices * beta)². X: (n, p)."""
    spent = LinearRegression(fit_intercept=False).fit(X / prices, y).coef_
    return spent / prices

# %%
def smallest(X, y):
    return np.linalg.pinv(X) @ y


def wide_table(rng):
    n, p = rng.integers(2, 5), rng.integers(5, 8)
    return rng.normal(size=(n, p)).round(2), rng.normal(size=n), rng.uniform(0.3, 4, p)


key.code(
    "cheapest_fit", cheapest_fit, points=3, reteach="Is a large model enough?",
    inputs=wide_table, n_cases=8, rtol=0.001, atol=0.001,  # room for a numerical optimiser
    example=lambda rng: (np.array([[1.0, 1]]), np.array([10.0]), np.array([1.0, rng.choice([2, 3])])),
    hints=["The lesson made fast waves costly without changing the fitter. How?", "Write g = prices * beta. Which table, multiplied by g, gives the same predictions as X @ beta?", "Find the minimum-norm g for that table, and turn it back into beta."],
    mistakes={
        "That is the plain minimum-norm fit. The prices have to change which fit wins.": lambda X, y, prices: smallest(X, y),
        "Those are coefficients for the rescaled columns. Convert them back, so that X @ beta equals y.": lambda X, y, prices: smallest(X / prices, y),
        "You made the dear features cheap. A larger column needs a smaller coefficient.": lambda X, y, prices: smallest(X * prices, y) * prices,
        "Enlarging a column makes it cheaper to use, not dearer. Afterwards, convert back so that X @ beta equals y.": lambda X, y, prices: smallest(X * prices, y),
        "Your last step is right, but the columns were rescaled the wrong way. Check whether X @ beta equals y.": lambda X, y, prices: smallest(X * prices, y) / prices,
        "You converted back in the wrong direction. Check whether X @ beta equals y.": lambda X, y, prices: smallest(X / prices, y) * prices,
        "You rescaled after fitting, so the fit is no longer perfect. Rescale the columns first.": lambda X, y, prices: smallest(X, y) / prices,
        "Your fit minimises the sum of price × β². The price belongs inside the square too.": lambda X, y, prices: smallest(X / prices**0.5, y) / prices**0.5,
        "Your fit had an intercept. Turn it off.": lambda X, y, prices: LinearRegression().fit(X / prices, y).coef_ / prices,
    },
)

# %% [markdown]
# Dividing a column by its price multiplies the coefficient that it needs by that price. The lesson's damping was this, with prices 1, 2, 3 and so on. Past the threshold, the scale of each feature is a modelling decision.

# %% [markdown]
# ## Use the exact answer
#
# In the lesson's problem with independent normal features, take $n = 21$ rows, $p = 42$ features, a signal of $s = 8$, and noise of standard deviation 2. What is the expected test MSE of minimum-norm least squares?

# %% tags=["answer"]
wide_test_mse = 8 * (1 - 21 / 42) ** 2 + (2**2 * 21 / (42 - 21 - 1) + 8 * 21 / 42 * (1 - 21 / 42)) + 2**2

# %%
key.number(
    "wide_test_mse", wide_test_mse, points=1, reteach="A case with an exact answer",
    hints=["Is p before the threshold, or past it? The lesson has formulas for each.", "The variance has two parts. Test MSE has three terms."],
    mistakes={
        "That is the MSE against f. A new observation brings one more term.": 8.2,
        "You used the noise's standard deviation where its variance belongs.": 8.1,
        "The lesson's `theory` function assumes a noise variance of 1. Here it is different.": 6.05,
        "Your variance has the wrong noise level. The factor σ² stands in it too.": 9.05,
        "One term in s is missing. There is one in bias², and one in the variance.": 10.2,
        "The bracket in bias² is squared.": 14.2,
    },
)

# %% [markdown]
# Bias² is $8 \times \frac14 = 2$. The variance is $4 \times 21/20 = 4.2$ from the noise, plus $8 \times \frac12 \times \frac12 = 2$ from which rows were drawn. The noise adds 4, for 12.2. Always predicting zero would score $s + \sigma^2 = 12$. Being past the peak does not make a fit good.

# %% [markdown]
# ## A curve with no peak
#
# `curve_error` should return one fit's MSE against $f$ over the whole range from −1 to 1. A classmate plots it against `p`. From the threshold onwards they get a perfectly flat line, and announce that double descent is a myth. Find the fault and repair it. An answer within 10% counts.

# %% tags=["answer"]
def curve_error(truth, x, y, p):
    """The MSE against f, over -1 to 1, of the minimum-norm fit with p undamped waves."""
    model = LinearRegression(fit_intercept=False).fit(chebvander(x, p - 1), y)
    grid = np.linspace(-1, 1, 1000)
    predictions = model.predict(chebvander(grid, p - 1))
    return np.mean((predictions - truth(grid)) ** 2)

# %%
def broken(truth, x, y, p):
    """The MSE against f, over -1 to 1, of the minimum-norm fit with p undamped waves."""
    model = LinearRegression(fit_intercept=False).fit(chebvander(x, p - 1), y)
    predictions = model.predict(chebvander(x, p - 1))
    return np.mean((predictions - truth(x)) ** 2)


def few_points(extra_waves):
    def draw(rng):
        height, speed, n = rng.uniform(2, 8), rng.uniform(2, 6), int(rng.integers(4, 8))
        x = np.sort(rng.uniform(-1, 1, n)).round(2)
        case = lambda x: height * np.sin(speed * x + 1), x, (height * np.sin(speed * x + 1) + rng.normal(0, 1.5, n)).round(2), n + extra_waves
        # The error must be spread widely over x, so that any fair grid finds nearly the same MSE.
        coarse, fine = (squared_errors(*case, np.linspace(-1, 1, size)) for size in (50, 2000))
        return case if fine.std() < 1.1 * fine.mean() and abs(coarse.mean() / fine.mean() - 1) < 0.04 else draw(rng)

    return draw


def squared_errors(truth, x, y, p, at):
    return (chebvander(at, p - 1) @ smallest(chebvander(x, p - 1), y) - truth(at)) ** 2


key.repair(
    "curve_error", curve_error, points=2, reteach="Look between the training points", rtol=0.1, n_cases=8,
    inputs=[few_points(extra) for extra in (-2, 2, 4, 20)], example=lambda rng: (lambda x: x, np.array([0.0, 1]), 1.0 * rng.integers(1, 5, size=2), int(rng.integers(1, 3))),
    broken=broken, nudge="What does every perfect fit predict at the points where this code looks?",
    hints=["From the threshold onwards, `predictions` is the same array whatever p is. Which array?", "Score the fit on a fine grid, of several hundred points from −1 to 1."],
    mistakes={
        "That is the training MSE, which is zero for every perfect fit. Compare with the truth, and at other places.": lambda truth, x, y, p: np.mean((chebvander(x, p - 1) @ smallest(chebvander(x, p - 1), y) - y) ** 2),
        "Your grid runs only from the smallest x to the largest. Cover the whole range from −1 to 1.": lambda truth, x, y, p: squared_errors(truth, x, y, p, np.linspace(x.min(), x.max(), 1000)).mean(),
    },
)

# %% [markdown]
# At the training points, every perfect fit predicts exactly $y$. So the broken code measured the training noise, whatever the model. Perfect fits differ only between the points.

# %% [markdown]
# ## Standing on the peak
#
# You have 100 rows and 100 independent features of equal scale, and least squares predicts terribly. Which of these would you expect to lower the test MSE a great deal? Choose all that apply, as a list of letters.
#
# **a.** Add a ridge penalty, chosen by cross-validation.
#
# **b.** Solve the equations more precisely, so that the training MSE is even nearer to zero.
#
# **c.** Throw away 40 rows at random, and take the minimum-norm fit.
#
# **d.** Collect 200 more rows.
#
# **e.** Multiply every feature by 10, so that the coefficients are smaller.

# %% tags=["answer"]
off_the_peak = ["a", "c", "d"]

# %%
key.choice(
    "off_the_peak", off_the_peak, points=2, reteach="Adding rows",
    hints=["The peak is at n = p. Which options move you off it, or flatten it?", "The question asks what would help, and not what would be wise. Look at the figure of test MSE against rows."],
    wrong={
        "b": "The fit is already perfect on the training rows. That is the trouble.",
        "e": "The coefficients become a tenth as large and the features ten times as large, so every prediction stays the same.",
    },
)

# %% [markdown]
# The peak is narrow, and a step in either direction leaves it, even the absurd step of discarding data. The penalty is the sensible cure, because it keeps all the information and costs nothing to collect.

# %% [markdown]
# ## One truth, and a model that sees more and more of it
#
# In the lesson's exact case, the truth changed with $p$. Now fix one truth, with `n_all` independent standard normal features that share the signal $s$ equally. Your model is given only the first $p$ of them. It is fitted to $n$ rows by minimum-norm least squares.
#
# The function below gives the expected test MSE when the model sees *every* feature that matters. Use it to write `partial_view`, which returns the expected test MSE for each $p$ in `sizes`, as a list or an array. No $p$ is within 1 of $n$. You need no simulation, and no new theory: think about what the unseen features look like to the model.

# %%
def full_view(p, n, signal, noise_variance):
    """The lesson's bias² + variance + noise, for a truth with exactly these p features."""
    if p < n:
        return noise_variance * (1 + p / (n - p - 1))
    return signal * (1 - n / p) + noise_variance * (1 + n / (p - n - 1))

# %% tags=["answer"]
def partial_view(sizes, n, n_all, signal, noise_variance):
    """The expected test MSE with the first p of n_all features, for each p in sizes."""
    errors = []
    for p in sizes:
        seen = signal * p / n_all
        errors.append(full_view(p, n, seen, noise_variance + signal - seen))
    return np.array(errors)

# %%
def with_parts(error):
    """A wrong answer, written in terms of the seen and the unseen signal."""
    return lambda sizes, n, n_all, s, noise: np.array([error(p, n, s * p / n_all, s * (1 - p / n_all), noise) for p in sizes])


def sizes_and_truth(rng):
    n, n_all = int(rng.integers(15, 35)), int(rng.integers(60, 120))
    sizes = [*rng.integers(1, n - 1, rng.integers(1, 4)).tolist(), *rng.integers(n + 2, n_all, rng.integers(1, 4)).tolist()]
    return rng.permutation(sizes).tolist(), n, n_all, rng.uniform(2, 20), rng.uniform(0.3, 4)


key.code(
    "partial_view", partial_view, points=3, reteach="A case with an exact answer",
    inputs=sizes_and_truth, example=lambda rng: ([2, 8], 5, 10, rng.choice([5.0, 20]), 2.0),
    hints=["Split the truth into the part made of the seen features and the rest. What is the variance of each part?", "The rest is random, averages zero, and is independent of all that the model sees. Lesson 1 had a name for such a thing.", "Call `full_view` with a smaller signal and a larger noise variance."],
    mistakes={
        "You used the whole signal, as if the model saw every feature.": with_parts(lambda p, n, seen, unseen, noise: full_view(p, n, seen + unseen, noise)),
        "The unseen features have vanished from your answer. They still move y.": with_parts(lambda p, n, seen, unseen, noise: full_view(p, n, seen, noise)),
        "You added the unseen part to the test error only. It is in the training y as well, where it disturbs the fit.": with_parts(lambda p, n, seen, unseen, noise: full_view(p, n, seen, noise) + unseen),
        "You counted the unseen part twice. Once it has moved to the noise, take it out of the signal.": with_parts(lambda p, n, seen, unseen, noise: full_view(p, n, seen + unseen, noise + unseen)),
        "The unseen part comes on top of the original noise, and does not replace it.": with_parts(lambda p, n, seen, unseen, noise: full_view(p, n, seen, unseen)),
    },
)

# %% [markdown] tags=["student"]
# When yours passes, this cell compares a few sizes for one truth with 100 features and 40 rows. Which size wins?

# %% tags=["student"]
partial_view([1, 10, 20, 35, 45, 60, 80, 100], n=40, n_all=100, signal=20, noise_variance=1)

# %% [markdown]
# To the model, the unseen features are noise: things that move $y$ and were not measured. So the problem is the lesson's, with signal $s\,p / n_\text{all}$, and the rest of $s$ added to the noise variance. In the example, the best model below the threshold scores about 21, and the model with all 100 features scores about 14. Here the largest model wins, because each new feature turns some noise into signal.
