# %% [markdown]
# # Exercises 1: mean squared error
#
# These go with [lesson 1](../lessons/01_mse.ipynb). You can run a check as often as you like, and it never shows the answer. Where a question asks for a function, end it with `return`, because the check calls your function on data of its own.

# %%
import numpy as np
from sklearn.linear_model import LinearRegression

from bvlab.teach import key

# %% [markdown]
# ## A typical miss
#
# Four observed values are {{y: 3, 5, 4 and 10}}. A fit predicts {{predictions: 4, 5, 1 and 6}} for them, in that order.
#
# What is the RMSE? Give two decimals, or write the calculation in Python.

# %% tags=["answer"]
four_point_rmse = np.sqrt((1 + 0 + 9 + 16) / 4)

# %%
def four_points(y, predictions):
    residuals = np.subtract(y, predictions)
    rss, size = np.sum(residuals**2), np.mean(abs(residuals))
    mistakes = {
        "That is the MSE. One more step brings it back to the units of y.": rss / 4,
        "That is the RSS. Turn it into an average, and then take the root.": rss,
        "You took the root of the RSS. Average the squares first.": np.sqrt(rss),
        "That is the average size of the residuals. RMSE squares them, averages, and only then takes the root.": size,
        "That is the average residual, in which opposite signs cancel. Square each one first.": residuals.mean(),
        "You divided by 3. The MSE is a plain average over all four points.": np.sqrt(rss / 3),
        "You took the root and then divided by 4. Divide first.": np.sqrt(rss) / 4,
    }
    rmse = np.sqrt(rss / 4)
    return key.Variant(rmse, mistakes, y=y, predictions=predictions, residuals=residuals, rss=rss, mse=rss / 4, rmse=rmse, size=size)


key.number(
    "four_point_rmse", four_point_rmse, points=1, reteach="One number for all the residuals",
    hints=["Start with the four residuals: observed minus predicted.", "Read the name backwards: square, then take the mean, then take the root."],
    mistakes=four_points([3, 5, 4, 10], [4, 5, 1, 6]).mistakes,
    variant=lambda rng: drawn if (drawn := four_points(*rng.integers(1, 16, size=(2, 4)))).answer > 2 else None,
)

# %% [markdown]
# The residuals are {{residuals: −1, 0, 3 and 4}}. Their squares add up to an RSS of {{rss: 26}}, so the MSE is {{mse: 6.5}} and the RMSE is {{rmse: 2.55}}. That is more than the average size of a residual, {{size: 2}}, because squaring gives the large misses extra weight.

# %% [markdown]
# ## MSE from memory
#
# Without looking back at the lesson, write `mse`. Both of its arguments are flat NumPy arrays of the same length.

# %% tags=["answer"]
def mse(y, predictions):
    """The mean squared error of predictions, shape (n,), against y, shape (n,)."""
    residuals = y - predictions
    return np.mean(residuals**2)

# %%
def observed_and_predicted(rng):
    n, units = rng.integers(5, 12), 10 ** rng.uniform(-1, 2)
    y = rng.normal(rng.uniform(-4, 8), 3, size=n)
    return units * y, units * (rng.uniform(-0.3, 1.3) * y + rng.normal(1, 1.5, size=n))


def few_values(rng):
    return tuple(1.0 * rng.integers(0, 7, size=(2, rng.integers(2, 5))))


key.code(
    "mse", mse, points=1, reteach="One number for all the residuals", inputs=observed_and_predicted, example=few_values,
    hints=["Subtracting one array from another gives all the residuals at once.", "`**2` squares each value, and `np.mean` averages them. Mind the order."],
    mistakes={
        "You added the squares up, which gives the RSS. Average them.": lambda y, p: np.sum((y - p) ** 2),
        "You averaged before squaring, so opposite misses cancelled. Check your brackets.": lambda y, p: np.mean(y - p) ** 2,
        "That is the RMSE. Leave out the square root.": lambda y, p: np.sqrt(np.mean((y - p) ** 2)),
        "You averaged the sizes of the residuals. Square them.": lambda y, p: np.mean(np.abs(y - p)),
        "That is the average residual. Square each one first.": lambda y, p: np.mean(y - p),
        "You squared only the predictions. Put brackets around the difference.": lambda y, p: np.mean(y - p**2),
        "You squared y and the predictions separately. Subtract first.": lambda y, p: np.mean(y**2 - p**2),
        "That is the variance of the residuals, which forgives a fit for being too high or too low everywhere.": lambda y, p: np.var(y - p),
        "You returned a square for each point. Average them to get one number.": lambda y, p: (y - p) ** 2,
    },
)

# %% [markdown]
# Subtract, square, average, in that order. Squaring before averaging is what stops a miss above from cancelling a miss below.

# %% [markdown]
# ## Fit and predict
#
# Write `line_predictions`. It fits a least-squares line to `x` and `y` with `LinearRegression`, and returns the line's predictions at `x_new`. All three arguments are flat arrays, and so is the result.

# %% tags=["answer"]
def line_predictions(x, y, x_new):
    """Predictions at x_new, shape (m,), from a line fitted to x and y, both shape (n,)."""
    line = LinearRegression()
    line.fit(x.reshape(-1, 1), y)
    return line.predict(x_new.reshape(-1, 1))

# %%
def points_and_new_x(rng):
    x = rng.uniform(-3, 10, size=rng.integers(6, 11))
    return x, rng.normal(0, 6) + rng.normal(0, 2) * x + rng.normal(size=len(x)), rng.uniform(-6, 14, size=rng.integers(2, 6))


def at_whole_numbers(rng):
    x, y, x_new = points_and_new_x(rng)
    return x, y, x_new.astype(int)


key.code(
    "line_predictions", line_predictions, points=2, reteach="A line and its residuals", inputs=[points_and_new_x, points_and_new_x, at_whole_numbers],
    example=lambda rng: (np.array([0.0, 1, 2]), 3.0 * rng.integers(-1, 4, size=3), 1.0 * rng.choice(6, size=2, replace=False)),
    hints=["There are three steps: make the model, `fit` it, and `predict`.", "Scikit-learn wants the inputs as a table, in `fit` and in `predict`. The target stays flat.", "`x.reshape(-1, 1)` turns a flat array into a table of one column."],
    mistakes={
        "You predicted at the training x. Predict at `x_new`.": lambda x, y, new: np.polyval(np.polyfit(x, y, 1), x),
        "You fitted x as a function of y. `fit` takes the inputs first, and then the target.": lambda x, y, new: np.polyval(np.polyfit(y, x, 1), new),
        "Your line has the right slope, but no intercept. `predict` adds it for you.": lambda x, y, new: np.polyfit(x, y, 1)[0] * new,
    },
)

# %% [markdown]
# In `reshape(-1, 1)`, the 1 asks for one column, and the −1 means "as many rows as it takes". Every scikit-learn model in this course is used with these same three steps.

# %% [markdown]
# ## R² by hand
#
# Write `r_squared`, using only NumPy. It returns the R² of `predictions` against the observed `y`.

# %% tags=["answer"]
def r_squared(y, predictions):
    """R² of predictions, shape (n,), against y, shape (n,)."""
    baseline = np.mean((y - y.mean()) ** 2)
    return 1 - np.mean((y - predictions) ** 2) / baseline

# %%
key.code(
    "r_squared", r_squared, points=2, reteach="Least squares", inputs=observed_and_predicted, example=few_values,
    forbid=["sklearn", "scipy", "statsmodels"],
    hints=["R² compares two MSEs: that of the predictions, and that of a baseline.", "The baseline predicts the mean of y for every point.", "Their ratio is the share of the baseline's error that is left. R² is the share that is gone."],
    mistakes={
        "That is the share of the baseline's error that is left. R² is the share removed.": lambda y, p: np.mean((y - p) ** 2) / y.var(),
        "You divided by the variance of the predictions. The baseline comes from y.": lambda y, p: 1 - np.mean((y - p) ** 2) / p.var(),
        "You divided a sum by an average. Use two sums, or two averages.": lambda y, p: 1 - np.sum((y - p) ** 2) / y.var(),
        "You divided an average by a sum. Use two averages, or two sums.": lambda y, p: 1 - np.mean((y - p) ** 2) / (len(y) * y.var()),
        "You divided by the standard deviation of y. The baseline's MSE is the variance.": lambda y, p: 1 - np.mean((y - p) ** 2) / y.std(),
        "You divided by the mean of y. Divide by the MSE that you get by predicting that mean.": lambda y, p: 1 - np.mean((y - p) ** 2) / y.mean(),
        "You compared the predictions with the mean of y. The baseline compares y itself with it.": lambda y, p: 1 - np.mean((y - p) ** 2) / np.mean((p - y.mean()) ** 2),
        "You compared RMSEs. R² compares MSEs.": lambda y, p: 1 - np.sqrt(np.mean((y - p) ** 2)) / y.std(),
        "Your baseline predicts zero. It should predict the mean of y.": lambda y, p: 1 - np.mean((y - p) ** 2) / np.mean(y**2),
        "Your baseline divides by n − 1, and your MSE by n. Use n for both.": lambda y, p: 1 - np.mean((y - p) ** 2) / y.var(ddof=1),
        "That is the squared correlation. It equals R² for a least-squares line on its training set, but not for predictions in general.": lambda y, p: np.corrcoef(y, p)[0, 1] ** 2,
    },
)

# %% [markdown]
# The baseline's MSE is the variance of $y$, so `1 - mse(y, predictions) / y.var()` is the same thing. Both parts of the ratio are in squared units, which is why R² has none.

# %% [markdown]
# ## An RSS that is too large
#
# `score_line` should return the RSS of a line with a given intercept and slope. It runs without an error, but run the example below it: the line $1 + 2x$ passes through all three points, and the score is not zero.
#
# Find the fault and repair it. `X` must still be accepted as a table of one column.

# %% tags=["answer"]
def score_line(X, y, intercept, slope):
    """The RSS of the line intercept + slope * x. X: (n, 1). y: (n,)."""
    predictions = intercept + slope * X[:, 0]
    residuals = y - predictions
    return np.sum(residuals**2)

# %% tags=["student"]
print(score_line(np.array([[0], [1], [2]]), np.array([1, 3, 5]), 1, 2))

# %%
def broken(X, y, intercept, slope):
    """The RSS of the line intercept + slope * x. X: (n, 1). y: (n,)."""
    predictions = intercept + slope * X
    residuals = y - predictions
    return np.sum(residuals**2)


def table_and_line(rng):
    x, y, _ = points_and_new_x(rng)
    return x.reshape(-1, 1), y, rng.normal(0, 4), rng.normal(0, 2)


key.repair(
    "score_line", score_line, points=2, reteach="A line and its residuals", inputs=table_and_line,
    example=lambda rng: (np.array([[0.0], [1], [3]]), 1.0 * rng.integers(0, 9, size=3), *1.0 * rng.integers(1, 4, size=2)),
    broken=broken, nudge="Print `residuals.shape`. How many residuals should there be?",
    hints=["The formulas are right. Look at the shapes of `y`, `predictions` and `residuals`.", "A flat array minus a column gives a table of every y minus every prediction.", "Make the predictions flat. `X[:, 0]` is the first column of X, as a flat array."],
    mistakes={
        "The shapes are right now, but that is the MSE. The RSS adds the squares up.": lambda X, y, a, b: np.mean((y - a - b * X[:, 0]) ** 2),
        "Averaging makes the score smaller, but the fault is still there. Print `residuals.shape`.": lambda X, y, a, b: np.mean((y - a - b * X) ** 2),
        "Every point got the first point's prediction. `X[0]` is the first row, and you want the first column.": lambda X, y, a, b: np.sum((y - a - b * X[0]) ** 2),
    },
)

# %% [markdown]
# The predictions had shape (n, 1), and `y` had shape (n,). NumPy stretched both to (n, n), and compared every observation with every prediction. Flattening the column gives one residual per point. This fault gives no warning, so check the shapes whenever a score looks odd.

# %% [markdown]
# ## Lowering the floor
#
# You predict a bakery's daily sales from the day of the week. Your predictions are exactly the truth $f(x)$, yet your MSE on new days is 400. Which of these could lower it?
#
# **a.** Collecting ten more years of the same two columns.
#
# **b.** Using a more complicated model of the day of the week.
#
# **c.** Recording the weather too, and using it as a second feature.
#
# **d.** Nothing at all, since noise is pure chance.

# %% tags=["answer"]
lowering_the_floor = "c"

# %%
key.choice(
    "lowering_the_floor", lowering_the_floor, points=1, reteach="Even the truth makes errors",
    hints=["If the predictions are the truth, what are the residuals made of?", "Two Mondays have different sales. What would help you to tell them apart?"],
    wrong={
        "a": "More data helps you to find f, and you already have it. Two Mondays would still differ.",
        "b": "Any model of the day of the week gives every Monday the same prediction, and f(x) is already the best one.",
        "d": "The noise is whatever your features do not explain. Some of it may have causes.",
    },
)

# %% [markdown]
# With only the day of the week, 400 is $\sigma^2$, and no model can beat it on average. If part of that noise is the effect of the weather, then measuring the weather moves that part out of $\varepsilon$ and into $f$.

# %% [markdown]
# ## A free improvement
#
# A colleague's model tends to predict too low or too high. You may add one and the same number to all of its predictions.
#
# You do not have the data. You know only the model's MSE, `old_mse`, and the average of its residuals, `mean_residual`. Write `best_shifted_mse`, which returns the lowest MSE that you can reach on those same points. If you cannot see the rule, make up a few residuals and experiment.

# %% tags=["answer"]
def best_shifted_mse(old_mse, mean_residual):
    """The MSE after the best constant has been added to every prediction."""
    return old_mse - mean_residual**2

# %%
key.code(
    "best_shifted_mse", best_shifted_mse, points=3, reteach="Least squares",
    inputs=[lambda rng, units=units: (units**2 * rng.uniform(10, 30), units * rng.uniform(-3, 3)) for units in (1, 0.1, 500)],
    example=lambda rng: (float(rng.integers(10, 20)), rng.choice([-3.0, -2, 2, 3])),
    hints=["Adding c to every prediction takes c off every residual. So you are choosing the best constant for the residuals.", "The best constant is the mean, and the MSE that it leaves is the variance.", "A variance is the mean of the squares, minus the square of the mean. Which of those do you know?"],
    mistakes={
        "That is the number to add. Return the MSE after you have added it.": lambda old, mean: mean,
        "The average residual is in the units of y, and the MSE in squared units, so you cannot subtract one from the other.": lambda old, mean: old - mean,
        "You took the size of the average residual off the MSE. One is in the units of y, and the other in squared units.": lambda old, mean: old - abs(mean),
        "You took the size of the shift off the RMSE. Residuals on the other side of zero grow, so the gain is smaller than that.": lambda old, mean: (np.sqrt(old) - abs(mean)) ** 2,
        "You took the shift off the RMSE. Residuals on the other side of zero grow, so the gain is smaller than that.": lambda old, mean: (np.sqrt(old) - mean) ** 2,
        "The best shift cannot make the MSE larger, since you could always add zero.": lambda old, mean: old + mean**2,
        "A shift does change the MSE. Try it on two residuals that both equal 3.": lambda old, mean: old,
        "That is how much the MSE falls. Return what is left.": lambda old, mean: mean**2,
    },
)

# %% [markdown]
# The best number to add is the average residual, and what remains is the variance of the residuals: `old_mse - mean_residual**2`. Turned around, this says that MSE = (average miss)² + (variance of the misses). An error is part steady offset and part scatter. Lesson 4 is built on the same piece of algebra.

# %% [markdown]
# ## One wrong reading
#
# The cell below fits a line to 30 readings. It then mistypes one of them, and fits the line again.
#
# In three or four sentences, and with your own numbers: which of the two scores did the typing error change more, and why? What would you tell a colleague who saw only the second row, and concluded that the line predicts most readings badly?

# %%
typo_seed = 1

# %%
typo_rng = np.random.default_rng(typo_seed)
hours = typo_rng.uniform(0, 10, size=(30, 1))
readings = 5 + 2 * hours[:, 0] + typo_rng.normal(0, 1, 30)
mistyped = readings.copy()
mistyped[np.argsort(hours[:, 0])[15]] += typo_rng.integers(25, 45)

for label, values in [("as measured", readings), ("one mistyped", mistyped)]:
    sizes = abs(values - LinearRegression().fit(hours, values).predict(hours))
    print(f"{label}: RMSE {np.sqrt(np.mean(sizes**2)):.2f}, median size of a residual {np.median(sizes):.2f}")

# %% [markdown] tags=["answer"]
# The RMSE grows to several times its size, while the median size of a residual changes far less. RMSE squares each residual before averaging, so one miss of 30 counts as much as 900 misses of 1. The median asks only which residual is in the middle, and moves a little because the wrong reading pulls the line towards itself. So a large RMSE does not show that most predictions are bad: the colleague should look at the residuals, where one stands out.

# %%
key.written(
    "one_wrong_reading", reteach="What one outlier does",
    hints=["By what factor did each score grow?", "How much does a residual of 30 add to a sum of squares, beside a residual of 1?"],
    rubric={
        "Compares the change in the two scores, with numbers from the output": 1,
        "Explains the difference by how each score treats one large residual": 1,
        "Tells the colleague what the RMSE does and does not show about a typical reading": 1,
    },
    variant=lambda rng: key.Variant(data={"typo_seed": int(rng.integers(10_000))}),
)
