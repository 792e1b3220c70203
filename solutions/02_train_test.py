# %% [markdown]
# # Exercises 2: training error and test error
#
# These go with [lesson 2](../lessons/02_train_test.ipynb). The cell below gives you `mse` from lesson 1.

# %%
import numpy as np
from sklearn.feature_selection import r_regression
from sklearn.linear_model import LinearRegression

from bvlab.teach import key


def mse(y, predictions):
    return np.mean((y - predictions) ** 2)

# %% [markdown]
# ## A memoriser by hand
#
# A memoriser is trained on three points $(x, y)$: {{train: (1, 2), (4, 7) and (9, 3)}}. The test set has three more: {{test: (2, 3), (5, 4) and (7, 5)}}.
#
# What is its test MSE? Give two decimals, or write the calculation in Python.

# %% tags=["answer"]
memoriser_test_mse = ((3 - 2) ** 2 + (4 - 7) ** 2 + (5 - 3) ** 2) / 3

# %%
def six_points(x, y, x_test, y_test):
    x, y, x_test, y_test = np.array([x, y, x_test, y_test])
    nearest = abs(x - x_test[:, None]).argmin(axis=1)
    residuals = y_test - y[nearest]
    rss, size, along_x = np.sum(residuals**2), np.mean(abs(residuals)), mse(x_test, x[nearest])
    mistakes = {
        "That is its training MSE. The test points are not among those that it stored.": 0,
        "That is the RSS. Average over the three test points.": rss,
        "That is the RMSE. Leave out the square root.": np.sqrt(rss / 3),
        "You averaged over all six points. Test MSE uses only the test points.": rss / 6,
    }
    if size == along_x:
        mistakes["Square the residuals, and use y for them. The distance in x only picks the neighbour."] = size
    else:
        mistakes["That is the average size of the residuals. Square each one."] = size
        mistakes["You squared the distances in x. Those only pick the neighbour: a residual is a difference in y."] = along_x
    train, test = ([f"({a}, {b})" for a, b in zip(*points)] for points in [(x, y), (x_test, y_test)])
    return key.Variant(rss / 3, mistakes, train=train, test=test, nearest=x[nearest], predictions=y[nearest], residuals=residuals, rss=rss, mse=round(rss / 3, 2))


def any_six_points(rng):
    x, x_test = np.sort(rng.choice(np.arange(1, 16), size=(2, 3), replace=False))
    distances = abs(x - x_test[:, None])
    closest, second, _ = np.sort(distances).T
    if any(closest == second) or len(set(distances.argmin(axis=1))) == 1:
        return None
    drawn = six_points(x, rng.choice(np.arange(1, 13), size=3, replace=False), x_test, rng.integers(1, 13, size=3))
    return drawn if drawn.answer > 2 else None  # Above 2, two decimals are well within the tolerance.


key.number(
    "memoriser_test_mse", memoriser_test_mse, points=1, reteach="A model that memorises",
    hints=["For each test point, find the training point with the nearest x.", "That training point's y is the prediction. Square the three residuals, and average."],
    mistakes=six_points([1, 4, 9], [2, 7, 3], [2, 5, 7], [3, 4, 5]).mistakes, variant=any_six_points,
)

# %% [markdown]
# The nearest training $x$ are {{nearest: 1, 4 and 9}}, so the predictions are {{predictions: 2, 7 and 3}}. The residuals are {{residuals: 1, −3 and 2}}, and the test MSE is {{rss: 14}}/3 = {{mse: 4.67}}. The training MSE of zero gave no hint of that.

# %% [markdown]
# ## Split and score
#
# `rows` holds the row numbers of a table, already shuffled. Write `holdout_scores`. It takes the **first** `n_test` entries of `rows` as the test set and the rest as the training set. It fits a `LinearRegression`, and returns the pair (training MSE, test MSE).

# %% tags=["answer"]
def holdout_scores(X, y, rows, n_test):
    """The pair (training MSE, test MSE). X: (n, p). y: (n,). rows: (n,)."""
    test, train = rows[:n_test], rows[n_test:]
    model = LinearRegression().fit(X[train], y[train])
    return mse(y[train], model.predict(X[train])), mse(y[test], model.predict(X[test]))

# %%
def shuffled_table(rng):
    n, p = rng.integers(14, 20), rng.integers(1, 4)
    X = rng.normal(size=(n, p)).round(2)
    return X, (X @ rng.normal(size=p) + rng.normal(3, 2, size=n)).round(2), rng.permutation(n), int(rng.integers(5, 9))


def fit_and_score(X, y, fitted_on, scored_on):
    return mse(y[scored_on], LinearRegression().fit(X[fitted_on], y[fitted_on]).predict(X[scored_on]))


def with_parts(X, y, train, test):
    return fit_and_score(X, y, train, train), fit_and_score(X, y, train, test)


key.code(
    "holdout_scores", holdout_scores, points=2, reteach="Splitting a table", inputs=shuffled_table, partial=True,
    example=lambda rng: (np.arange(5.0)[:, None], 1.0 * rng.integers(0, 7, size=5), rng.permutation(5), 2),
    parts=["The training MSE scores the one fit on the rows that it was fitted to.", "The test MSE scores that same fit on the rows `rows[:n_test]`."],
    hints=["Cut `rows` in two with slices: `rows[:n_test]`, and the rest.", "`X[train]` and `y[train]` pick the training rows. Fit once, on those.", "Use that one fit to predict both parts."],
    mistakes={
        "You fitted on all the rows, so the model has seen the test set. Fit on the training rows only.": lambda X, y, r, m: (fit_and_score(X, y, r, r[m:]), fit_and_score(X, y, r, r[:m])),
        "You fitted again on the test rows, which makes that a second training MSE. Fit once.": lambda X, y, r, m: (fit_and_score(X, y, r[m:], r[m:]), fit_and_score(X, y, r[:m], r[:m])),
        "The scores are right, but in the wrong order. Training MSE comes first.": lambda X, y, r, m: with_parts(X, y, r[m:], r[:m])[::-1],
        "You trained on the first `n_test` entries. Those are the test set.": lambda X, y, r, m: with_parts(X, y, r[:m], r[m:]),
        "You tested on the last `n_test` entries of `rows`. Use the first.": lambda X, y, r, m: with_parts(X, y, r[:-m], r[-m:]),
        "You cut the table in its original order. Pick the rows by the numbers in `rows`.": lambda X, y, r, m: with_parts(X, y, np.sort(r)[m:], np.sort(r)[:m]),
        "Those are R² values, which is what `score` returns. Use `mse`.": lambda X, y, r, m: 1 - np.array(with_parts(X, y, r[m:], r[:m])) / [y[r[m:]].var(), y[r[:m]].var()],
    },
)

# %% [markdown]
# There is one call to `fit` and there are two to `predict`. The test rows' targets appear only in the very last step, where they are compared with the predictions.

# %% [markdown]
# ## Build a memoriser
#
# Write `memorise` with NumPy. For each value in `x_new`, it finds the nearest value in `x_train`, and predicts that point's $y$. There will be no ties. A loop is fine.

# %% tags=["answer"]
def memorise(x_train, y_train, x_new):
    """A prediction for each of x_new, shape (m,). x_train and y_train: (n,), in any order."""
    nearest = [np.argmin(np.abs(x_train - x0)) for x0 in x_new]
    return y_train[nearest]

# %%
def points_and_new_x(rng):
    n, units = rng.integers(6, 11), rng.choice([0.01, 1, 1, 1e7])
    x = units * rng.uniform(-5, 10, size=n)
    return x, rng.normal(2, 5, size=n), np.append(units * rng.uniform(-8, 13, size=rng.integers(3, 8)), x[rng.integers(n)])


def at_whole_numbers(rng):
    x, y, x_new = points_and_new_x(rng)
    return x, y, x_new.astype(int)


key.code(
    "memorise", memorise, points=2, reteach="A model that memorises", inputs=[points_and_new_x, points_and_new_x, at_whole_numbers],
    forbid=["sklearn", "scipy", "statsmodels"],
    example=lambda rng: (rng.permutation([1.0, 4, 9]), 10.0 * rng.permutation([1, 2, 3]), 1.0 * rng.choice(11, size=2, replace=False)),
    hints=["Start with one new value, x0. `np.abs(x_train - x0)` gives its distance to every training point.", "`np.argmin` gives the position of the smallest value. Look up that position in `y_train`."],
    mistakes={
        "You always found the smallest x. A distance has no sign, so use `np.abs`.": lambda x, y, new: np.full(len(new), y[x.argmin()]),
        "You always found the largest x. A distance has no sign, so use `np.abs`.": lambda x, y, new: np.full(len(new), y[x.argmax()]),
        "You returned the nearest x. The prediction is that point's y.": lambda x, y, new: x[np.abs(x - new[:, None]).argmin(axis=1)],
        "You returned the positions of the nearest points. Look them up in `y_train`.": lambda x, y, new: np.abs(x - new[:, None]).argmin(axis=1),
        "You measured the distance to `y_train`. The nearest point is found by its x.": lambda x, y, new: y[np.abs(y - new[:, None]).argmin(axis=1)],
        "You found the farthest point. You want the smallest distance.": lambda x, y, new: y[np.abs(x - new[:, None]).argmax(axis=1)],
    },
)

# %% [markdown]
# Call it with `x_new = x_train`, and each point finds itself at distance zero, so you get `y_train` back. That is all there is to its perfect training MSE.

# %% [markdown]
# ## A steadier score
#
# You test one fit on {{rows: 100}} new rows. From one such test set to another, its test MSE has a standard deviation of {{sd: 300}}. How many test rows do you need in all, to bring that down to {{wanted: 100}}?

# %% tags=["answer"]
rows_needed = 100 * (300 / 100) ** 2

# %%
def steadier_by(factor, rows, wanted):
    needed = rows * factor**2
    mistakes = {
        f"With {factor} times the rows, the standard deviation is divided by only √{factor}.": rows * factor,
        f"The square root goes the other way: it is √m that must be multiplied by {factor}.": rows * np.sqrt(factor),
        "That is the factor by which the test set must grow. How many rows is that?": factor**2,
        "That is the number of extra rows. Give the total.": needed - rows,
    }
    if factor not in (2, 4):
        mistakes["Four times the rows only halves the standard deviation."] = 4 * rows
    return key.Variant(needed, mistakes, rows=rows, sd=factor * wanted, wanted=wanted, factor=factor, growth=factor**2, needed=needed)


key.number(
    "rows_needed", rows_needed, points=1, reteach="How much one split varies",
    hints=["A test MSE is an average of m squared residuals.", "The standard deviation of an average shrinks like 1/√m. How many times smaller do you want it?"],
    mistakes=steadier_by(3, 100, 100).mistakes,
    variant=lambda rng: steadier_by(rng.integers(2, 7), 10 * rng.integers(3, 26), rng.choice([15, 20, 25, 30, 40, 50, 60, 80, 100])),
)

# %% [markdown]
# To divide the standard deviation by {{factor: 3}} you need {{factor: 3}}² = {{growth: 9}} times the rows, which is {{needed: 900}}. Precision is expensive, so small differences between test scores often mean nothing.

# %% [markdown]
# ## Too good to be true
#
# `selected_mse` keeps the `keep` features that are most correlated with the target, fits least squares to them, and returns the test MSE. `train` and `test` hold row numbers. On tables of pure noise it often beats the noise variance, which no fair test can do on average.
#
# Find the fault and repair it.

# %% tags=["answer"]
def selected_mse(X, y, train, test, keep):
    """The test MSE of least squares on the `keep` most promising columns of X. Each row is in train or in test."""
    strength = np.abs(r_regression(X[train], y[train]))
    chosen = X[:, np.argsort(strength)[-keep:]]
    model = LinearRegression().fit(chosen[train], y[train])
    return mse(y[test], model.predict(chosen[test]))

# %%
def broken(X, y, train, test, keep):
    """The test MSE of least squares on the `keep` most promising columns of X. Each row is in train or in test."""
    strength = np.abs(r_regression(X, y))
    chosen = X[:, np.argsort(strength)[-keep:]]
    model = LinearRegression().fit(chosen[train], y[train])
    return mse(y[test], model.predict(chosen[test]))


def noise_table(rng):
    n, n_test = rng.integers(16, 21), rng.integers(5, 8)
    rows = rng.permutation(n)
    X = rng.normal(size=(n, rng.integers(8, 12)))
    return (X * rng.uniform(0.5, 3, X.shape[1])).round(2), rng.normal(1, 1, size=n).round(2), rows[n_test:], rows[:n_test], int(rng.integers(1, 5))


def chosen_on(X, y, rows, keep):
    return X[:, np.argsort(np.abs(r_regression(X[rows], y[rows])))[-keep:]]


key.repair(
    "selected_mse", selected_mse, points=2, reteach="Choosing features", inputs=noise_table, n_cases=8,
    example=lambda rng: (1.0 * rng.integers(0, 4, size=(5, 2)), 1.0 * rng.integers(0, 7, size=5), *np.split(rng.permutation(5), [3]), 1),
    broken=broken, nudge="Go through it line by line. Where are the test rows' targets first used?",
    hints=["The call to `fit` is fine. It is not the only step that learns from y.", "Work out the correlations from the training rows alone. Then keep those same columns for both parts."],
    mistakes={
        "Now the test rows alone choose the features, which leaks even more. They must have no say.": lambda X, y, train, test, keep: fit_and_score(chosen_on(X, y, test, keep), y, train, test),
        "The training rows choose the features now, but only by positive correlation. Keep the `np.abs`.": lambda X, y, train, test, keep: fit_and_score(X[:, np.argsort(r_regression(X[train], y[train]))[-keep:]], y, train, test),
        "You no longer choose features. Keep that step, and change which rows it sees.": lambda X, y, train, test, keep: fit_and_score(X, y, train, test),
    },
)

# %% [markdown]
# The correlations were worked out on all the rows, so the test targets helped to choose the columns. Choosing is part of fitting, and may use only `X[train]` and `y[train]`.

# %% [markdown]
# ## Spot the leaks
#
# You are predicting the sale prices of houses that have just come on the market. Which of these would make the test MSE misleadingly low? Choose all that apply, as a list such as `["a", "b"]`.
#
# **a.** Many houses were listed by two agents, so they have two rows. You split the rows at random.
#
# **b.** Before splitting, you convert every floor area from square feet to square metres.
#
# **c.** One feature is the agent's fee, which is 2% of the final sale price.
#
# **d.** You try 200 sets of features, and report the lowest of their 200 test MSEs.
#
# **e.** You try 200 sets of features, choose one using only the training rows, and then test it once.

# %% tags=["answer"]
house_leaks = ["a", "c", "d"]

# %%
key.choice(
    "house_leaks", house_leaks, points=2, reteach="Leakage", partial=True,
    hints=["For each one, ask whether the model gets information that it would not have for a house listed tomorrow.", "Information can come through a row, through a column, or through a choice that you make."],
    wrong={
        "b": "A fixed change of units learns nothing from any row, so it cannot carry information from the test set.",
        "e": "The choice may suit the training rows too well, but the test rows had no say, so they will report that fairly.",
    },
)

# %% [markdown]
# In (a), test houses have twins in the training set. In (c), the fee gives the price away, and is not known until after the sale. In (d), the test set chose the winner, so part of the winning score is luck that will not be repeated.

# %% [markdown]
# ## Exactly how optimistic?
#
# Take the simplest case. The truth is a constant, so each $y$ is that constant plus noise with standard deviation `noise_sd`. The model predicts the mean of its `n` training values.
#
# Write `errors_of_the_mean`. It returns the pair (training MSE, test MSE), each averaged over very many training sets. Find a formula, by algebra or by simulating a few small `n` and spotting the pattern. An answer within 4% counts.

# %% tags=["answer"]
def errors_of_the_mean(n, noise_sd):
    """The pair (average training MSE, average test MSE) of predicting the training mean."""
    return noise_sd**2 * (1 - 1 / n), noise_sd**2 * (1 + 1 / n)

# %%
key.code(
    "errors_of_the_mean", errors_of_the_mean, points=3, reteach="Training error is optimistic", rtol=0.04, n_cases=6, partial=True,
    inputs=[lambda rng, n=n: (n, rng.uniform(0.3, 4)) for n in (2, 3, 4, 6, 10, 25)],
    example=lambda rng: (int(rng.choice([2, 4])), rng.choice([1.0, 2])),
    parts=["The training MSE is the average squared distance of the n values from their own mean.", "The test MSE is the average squared distance of a new value from that mean."],
    hints=["With n = 1 this model is a memoriser. What were its two errors in the lesson?", "Simulate with σ = 1: `rng.normal(size=(100_000, n))` has a training set in each row. Try n = 2, 4 and 10, and compare both errors with 1.", "A test residual is new noise minus the error in the mean. They are independent, and a mean of n values has variance σ²/n. Training MSE is as far below σ² as test MSE is above it."],
    mistakes={
        "That is what the truth would score. The training mean is not the truth: it has followed its own noise.": lambda n, sd: (sd**2, sd**2),
        "The training MSE is right. On new data, the error in the mean adds to the noise.": lambda n, sd: (sd**2 * (1 - 1 / n), sd**2),
        "The test MSE is right. But the mean lies closer to its own training values than the truth does.": lambda n, sd: (sd**2, sd**2 * (1 + 1 / n)),
        "The values are right, but in the wrong order. Training MSE comes first.": lambda n, sd: (sd**2 * (1 + 1 / n), sd**2 * (1 - 1 / n)),
        "You used the noise's standard deviation. An MSE is in squared units.": lambda n, sd: (sd * (1 - 1 / n), sd * (1 + 1 / n)),
        "You scored the mean against the truth. A test value has noise of its own as well.": lambda n, sd: (sd**2 * (1 - 1 / n), sd**2 / n),
    },
)

# %% [markdown]
# The training mean misses the truth by an amount whose average square is $\sigma^2/n$. On new data that adds to the noise, giving $\sigma^2(1 + 1/n)$. On the training set the very same miss is a move *towards* the points, and is taken off, giving $\sigma^2(1 - 1/n)$. So training MSE is optimistic by $2\sigma^2/n$. With $n = 1$ you get the memoriser's 0 and $2\sigma^2$.

# %% [markdown]
# ## Marks from dice
#
# The cell below predicts students' exam marks from 40 features, each of which is the roll of a die. It fits least squares to 60 students, and tests it on 2,000 others. The baseline ignores the dice, and predicts the mean of the 60 training marks.
#
# In three or four sentences, and with your own numbers: how do the two models compare on each set of students, and why? What would you tell a colleague who saw only the training MSEs, and concluded that the dice help to predict marks?

# %%
dice_seed = 1

# %%
dice_rng = np.random.default_rng(dice_seed)
dice, marks = dice_rng.integers(1, 7, size=(2060, 40)), dice_rng.normal(60, 10, size=2060)
guessed_marks = {
    "baseline": np.full(2060, marks[:60].mean()),
    "least squares": LinearRegression().fit(dice[:60], marks[:60]).predict(dice),
}

for model_name, guessed in guessed_marks.items():
    print(f"{model_name}: training MSE {mse(marks[:60], guessed[:60]):.0f}, test MSE {mse(marks[60:], guessed[60:]):.0f}")

# %% [markdown] tags=["answer"]
# Least squares has a much lower training MSE than the baseline, and a higher test MSE. Its 40 slopes were chosen to suit the 60 training marks, so scoring it on those same marks gives it credit for following their noise. The chance patterns that it found do not hold for new students, for whom they only add error. The colleague should judge by the test MSE, which gives no sign that the dice help: training MSE can be low even when there is nothing to learn.

# %%
key.written(
    "marks_from_dice", reteach="Training error is optimistic",
    hints=["Which model would you pick by training MSE, and which by test MSE?", "Which marks did least squares see when it chose its slopes? Will what it found there hold for other students?"],
    rubric={
        "Compares the two models on both training and test MSE, with numbers from the output": 1,
        "Explains the two scores of least squares by what it learned from the training rows": 1,
        "Tells the colleague which score to judge by, and what it says about the dice": 1,
    },
    variant=lambda rng: key.Variant(data={"dice_seed": int(rng.integers(10_000))}),
)
