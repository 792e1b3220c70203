# %% [markdown]
# # Exercises 11: your own data
#
# These go with [lesson 11](../lessons/11_your_data.ipynb).

# %%
import numpy as np
from sklearn.base import clone
from sklearn.linear_model import Ridge

from bvlab.teach import key

# %% [markdown]
# ## Two fits by hand
#
# Two models were fitted to disjoint halves of a table. At one test row they predict 4 and 10, and the observed $y$ is 12. Estimate both terms from this row, as the lesson does. Give the pair `(variance, bias2_plus_noise)`.

# %% tags=["answer"]
two_fits_terms = (18, 16)

# %%
key.number(
    "two_fits_terms", two_fits_terms, points=2, reteach="Several training sets from one table",
    hints=["The two fits are a sample of all possible fits, so their variance divides by 2 − 1.", "Square the average fit's error. Then take off the part that is only the wobble of an average of two."],
    mistakes={
        "You treated the two fits as all the fits that there could be. They are a sample, so use ddof=1, and allow for the wobble of their average.": (9, 25),
        "Your variance is right. But an average of two fits still wobbles, and that is not bias: take it off.": (18, 25),
        "You divided the variance by 2. With a sample of two fits, divide by 1.": (9, 20.5),
        "Your second number is the test MSE of the single fits, which still holds the variance.": (18, 34),
        "You took off the whole variance. An average of two fits has only half of it.": (18, 7),
        "Your two terms are the wrong way round.": (16, 18),
    },
)

# %% [markdown]
# The fits lie 3 either side of their average, 7, so the variance is (9 + 9) / 1 = 18. The average misses by 5, and 25 − 18/2 = 16. As a check, the single fits' squared errors, 64 and 4, average 34, which is 18 + 16. With two fits the second term is simply the product of the two errors, 8 × 2: it is the part of the error that they share.

# %% [markdown]
# ## Which model does the answer describe?
#
# You call `bv.decompose_data(model, X, y, n_parts=3)` on a table of 3,000 rows. It works as in the lesson, but deals three parts in place of two. On how many rows is each fit trained?

# %% tags=["answer"]
rows_per_fit = 3000 * 4 // 5 // 3

# %%
key.number(
    "rows_per_fit", rows_per_fit, points=1, reteach="Diagnose: diabetes",
    hints=["Some of the rows are held out for testing first.", "The rest are dealt into parts that share no row."],
    mistakes={
        "You dealt all the rows into parts, which leaves none for testing.": 1000,
        "That is all the training rows. Each fit gets only one part of them.": 2400,
        "That would be right for two parts.": 1200,
        "That is the whole table. No fit sees all of it.": 3000,
        "In cross-validation a fit gets all the parts but one. Here it gets one part.": 1600,
        "That is two of three parts, as in 3-fold cross-validation. Here a fifth is held out, and each fit gets one part of the rest.": 2000,
        "That is the number of test rows.": 600,
    },
)

# %% [markdown]
# A fifth is held out, and the other 2,400 rows make three parts of 800. A model trained on all 3,000 rows will usually have less variance than this result shows. That is why the default is two parts, the fewest that give a variance.

# %% [markdown]
# ## One deal, from start to finish
#
# `test` holds the row numbers of the test rows. `parts` has a row of row numbers for each disjoint part, and there may be more than two. Write `one_deal`. It fits a fresh copy of the model, `clone(model)`, to each part, and returns `(variance, bias2_plus_noise)`, averaged over the test rows. `X` and `y` are NumPy arrays.

# %% tags=["answer"]
def one_deal(model, X, y, test, parts):
    """(variance, bias2_plus_noise) from one deal. test: (m,). parts: (n_parts, n_train)."""
    predictions = np.array([clone(model).fit(X[rows], y[rows]).predict(X[test]) for rows in parts])
    variance = predictions.var(axis=0, ddof=1).mean()
    return variance, np.mean((y[test] - predictions.mean(axis=0)) ** 2) - variance / len(parts)

# %%
def table_and_deal(rng):
    from sklearn.neighbors import KNeighborsRegressor

    n_parts, m = rng.integers(2, 5), rng.integers(3, 7)
    n = m + n_parts * rng.integers(5, 8)
    X, order = rng.normal(size=(n, 2)).round(3), rng.permutation(n)
    y = (X[:, 0] + X[:, 1] ** 2 + rng.normal(size=n)).round(2)
    model = Ridge(rng.uniform(0.1, 5)) if rng.random() < 0.7 else KNeighborsRegressor(2)
    return model, X, y, order[:m], order[m:].reshape(n_parts, -1)


def lucky_deal(rng):  # The average fit is nearly perfect, so the second term is negative.
    model, X, y, test, parts = table_and_deal(rng)
    y[test] = np.mean([clone(model).fit(X[rows], y[rows]).predict(X[test]) for rows in parts], axis=0).round(1)
    return model, X, y, test, parts


def keeps_its_trees(rng):  # Only a fresh copy of this model learns anything from a second part.
    from sklearn.ensemble import GradientBoostingRegressor

    return GradientBoostingRegressor(n_estimators=2, max_depth=1, warm_start=True, random_state=0), *table_and_deal(rng)[1:]


def one_row_each(rng):
    from sklearn.dummy import DummyRegressor  # predicts the mean of its training y

    return DummyRegressor(), np.zeros((5, 1)), 3.0 * rng.integers(0, 4, size=5), np.array([0, 1]), np.array([[2], [3], [4]])


def summarised(variance_of, rest_of):
    def wrong(model, X, y, test, parts):
        p = np.array([clone(model).fit(X[rows], y[rows]).predict(X[test]) for rows in parts])
        return variance_of(p), rest_of(np.mean((y[test] - p.mean(axis=0)) ** 2), variance_of(p), len(p))
    return wrong


def one_object(model, X, y, test, parts):
    model = clone(model)
    for rows in parts:
        model.fit(X[rows], y[rows])
    return 0.0, np.mean((y[test] - model.predict(X[test])) ** 2)


def between_fits(p):
    return p.var(axis=0, ddof=1).mean()


key.code(
    "one_deal", one_deal, points=3, reteach="Several training sets from one table", inputs=[table_and_deal, table_and_deal, lucky_deal, keeps_its_trees], n_cases=8, example=one_row_each,
    parts=["The variance compares the parts' fits at each test row, with ddof=1.", "The second term is the average fit's mean squared error, less the variance divided by the number of parts."],
    hints=["Make a table of predictions, with a row per part and a column per test row.", "The variance runs down the columns, with ddof=1.", "The average of the fits wobbles by the variance divided by the number of parts."],
    mistakes={
        "With so few fits, ddof=0 understates the variance badly. Use ddof=1.": summarised(lambda p: p.var(axis=0).mean(), lambda mse, v, n: mse - v / n),
        "The average of a few fits still wobbles. Take that off your second term.": summarised(between_fits, lambda mse, v, n: mse),
        "With so few fits you need ddof=1, and must allow for the wobble of their average.": summarised(lambda p: p.var(axis=0).mean(), lambda mse, v, n: mse),
        "You took off half of the variance, which is right only for two parts.": summarised(between_fits, lambda mse, v, n: mse - v / 2),
        "You took off the whole variance. The average of several fits wobbles less than one fit does.": summarised(between_fits, lambda mse, v, n: mse - v),
        "Your second term is the test MSE of the single fits, which still holds the variance.": summarised(between_fits, lambda mse, v, n: mse + v * (n - 1) / n),
        "Your variance is 0, as it is when every fit that you keep is one and the same object. Make a new `clone(model)` for each part.": one_object,
        "You measured how each fit varies from row to row. Variance compares fits at the same row.": summarised(lambda p: p.var(axis=1, ddof=1).mean(), lambda mse, v, n: mse - v / n),
    },
)

# %% [markdown]
# This is all that `bv.decompose_data` does, many times over. One deal is right on average but very noisy, and its second term can even be negative.

# %% [markdown]
# ## A variance that is too small
#
# A classmate shuffles the same training rows many times, cuts them in half each time, and stores every fit's predictions. On simulated tables, where the answer is known, their `variance_over_deals` comes out too small. Find the fault and repair it.

# %% tags=["answer"]
def variance_over_deals(predictions):
    """The variance term. predictions: (n_deals, n_parts, n_test_rows)."""
    return predictions.var(axis=1, ddof=1).mean()

# %%
def broken(predictions):
    """The variance term. predictions: (n_deals, n_parts, n_test_rows)."""
    all_fits = predictions.reshape(-1, predictions.shape[-1])
    return all_fits.var(axis=0, ddof=1).mean()


def dealt_fits(rng):
    n_deals, n_parts, m = rng.integers(3, 6), rng.integers(2, 5), rng.integers(2, 5)
    return ((rng.normal(size=m) + rng.normal(0, rng.uniform(0.5, 3), size=(n_deals, n_parts, m))).round(2),)


key.repair(
    "variance_over_deals", variance_over_deals, points=2, reteach="Diagnose: diabetes", inputs=dealt_fits,
    example=lambda rng: (2.0 * rng.integers(0, 5, size=(2, rng.integers(2, 4), 1)),),
    broken=broken, nudge="Which pairs of fits were trained on rows that do not overlap?",
    hints=["Two halves from different deals share about half of their rows.", "Take the variance within each deal, and then average over deals and test rows."],
    mistakes={
        "You compare the right fits now, but with so few parts ddof=0 understates their variance.": lambda p: p.var(axis=1).mean(),
        "The fits of all the deals are still pooled, and ddof=0 only makes their variance smaller still.": lambda p: p.reshape(-1, p.shape[-1]).var(axis=0).mean(),
        "You compared fits from different deals, which share rows.": lambda p: p.var(axis=0, ddof=1).mean(),
        "You measured how each fit varies from row to row. Compare fits at the same row.": lambda p: p.var(axis=2, ddof=1).mean(),
        "That uses only the first deal. Average over all of them.": lambda p: p[0].var(axis=0, ddof=1).mean(),
    },
)

# %% [markdown]
# Pooling treats every fit as if it had a new training set. But halves from different deals overlap, so their fits agree too well, just as the bootstrap's do. Only the parts of one deal are independent.

# %% [markdown]
# ## What four results prove
#
# Four models were compared on the same columns of a very large table, so the standard errors are negligible.
#
# | Model | variance | bias² + noise |
# |---|---|---|
# | line | 1 | 50 |
# | small tree | 6 | 41 |
# | forest | 4 | 30 |
# | full tree | 35 | 29 |
#
# Which of these *must* be true? Choose all that apply, as a list such as `["a", "b"]`.
#
# **a.** The noise is 29.
#
# **b.** The noise is at most 29.
#
# **c.** The line's bias² is at least 21.
#
# **d.** No model can reach a test MSE below 29 with these columns.
#
# **e.** The full tree predicts best.

# %% tags=["answer"]
what_is_proved = ["b", "c"]

# %%
key.choice(
    "what_is_proved", what_is_proved, points=2, reteach="What one table cannot tell you",
    hints=["The noise is the same in every row of the table, and no bias² is negative.", "Try supposing that the noise is 29, and then that it is 0. Which statements survive both?"],
    wrong={
        "a": "That would need the full tree to have no bias at all, which the table cannot show.",
        "d": "All four models might be missing the same pattern, as with the lesson's ripple.",
        "e": "A model's test MSE is the sum of both columns.",
    },
)

# %% [markdown]
# The noise lies somewhere between 0 and 29, so the line's bias² lies between 21 and 50. Comparing models gives a ceiling on the noise, and a floor under each model's bias². The forest predicts best, with a test MSE of 34.

# %% [markdown]
# ## Is it worth collecting more?
#
# For a linear model, `decompose_data` reports a variance of 12 and a bias² + noise of 40, with `n_train` = 200. The table has 500 rows. Suppose that the variance is inversely proportional to the number of training rows, and that the other term does not change.
#
# You plan to train the final model on the whole table. By how much would its expected test MSE fall if you first trebled the table, to 1,500 rows?

# %% tags=["answer"]
gain_from_more_rows = 12 * 200 / 500 - 12 * 200 / 1500

# %%
key.number(
    "gain_from_more_rows", gain_from_more_rows, points=2, reteach="Diagnose: diabetes",
    hints=["The 12 describes a model trained on 200 rows, and not on 500.", "Find the variance at 500 rows and at 1,500, and subtract."],
    mistakes={
        "You divided the 12 by three. But that is the variance with 200 training rows, and you already have 500.": 8,
        "That is the fall from 200 rows to 1,500. You already have 500.": 10.4,
        "That is the test MSE with 1,500 rows. The question asks how much it falls.": 41.6,
        "That is the variance with 1,500 rows. The question asks how much it falls.": 1.6,
        "That is the fall from 200 rows to the 500 that you already have.": 7.2,
        "That is the variance with 500 rows. More rows do not remove all of it.": 4.8,
        "You shrank both terms. More rows do not lower this model's bias² + noise.": 52 * 200 / 500 - 52 * 200 / 1500,
    },
)

# %% [markdown]
# The variance is 4.8 with 500 rows and 1.6 with 1,500, so the test MSE falls by 3.2, from 44.8 to 41.6. Three times the data buys about 7%. Reading the 12 as if it described the final model would have promised two and a half times as much.

# %% [markdown]
# ## The one way to see the noise
#
# The lesson said that noise cannot be told from bias² without repeated measurements at the very same $x$. Suppose that you have some. In a laboratory's table, each value of `x` appears exactly twice, with independent noise of the same variance $\sigma^2$ every time. The rows are in no particular order, and $f$ may be as wild as you like.
#
# Write `noise_from_pairs`, which fits no model. It finds from each pair an estimate of $\sigma^2$ that is right on average, and returns the mean of those estimates.

# %% tags=["answer"]
def noise_from_pairs(x, y):
    """An unbiased estimate of the noise variance. x, y: (n,). Each x appears twice."""
    pairs = y[np.argsort(x)].reshape(-1, 2)
    return np.mean((pairs[:, 0] - pairs[:, 1]) ** 2) / 2

# %%
def paired_rows(rng):
    x = rng.permutation(np.repeat(rng.choice(400, rng.integers(5, 11), replace=False) / 100 - 1, 2))
    return x, 5 * np.sin(70 * x) + rng.normal(0, rng.uniform(0.3, 2), len(x))


def pair_gaps(x, y):
    return np.diff(y[np.argsort(x)])[::2]


key.code(
    "noise_from_pairs", noise_from_pairs, points=3, reteach="What one table cannot tell you", inputs=paired_rows,
    example=lambda rng: (np.array([1.0, 2, 1, 2]), 1.0 * rng.choice(9, size=4, replace=False)),
    hints=["Subtract one y of a pair from the other. What happens to f(x)?", "`np.argsort(x)` puts the two rows of each pair side by side.", "The difference of two independent noises has mean zero. What is its variance?"],
    mistakes={
        "That is twice the answer. A difference holds the noise of both measurements, so its mean square is more than σ².": lambda x, y: np.mean(pair_gaps(x, y) ** 2),
        "That is half of the answer. The spread of two values around their own mean is too small, unless you use ddof=1.": lambda x, y: np.mean(pair_gaps(x, y) ** 2) / 4,
        "The variance of all the y also holds the rise and fall of f. Compare rows with the same x.": lambda x, y: y.var(),
        "That is the variance of the whole column, which holds the rise and fall of f. Work within pairs.": lambda x, y: y.var(ddof=1),
        "You paired neighbouring rows, but the rows are shuffled. Pair them by x.": lambda x, y: np.mean(np.diff(y)[::2] ** 2) / 2,
        "That estimates σ. Return the variance.": lambda x, y: np.sqrt(np.mean(pair_gaps(x, y) ** 2) / 2),
    },
)

# %% [markdown]
# Within a pair $f(x)$ cancels, ripple and all. What is left is the difference of two noises, whose mean square is $2\sigma^2$. Subtract this estimate from `bias2_plus_noise`, and you have bias² after all. If you can influence how a table is collected, ask for some repeats.
