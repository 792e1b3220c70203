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
# Two models were fitted to disjoint halves of a table. At one test row they predict {{predictions: 4 and 10}}, and the observed $y$ is {{y: 12}}. Estimate both terms from this row, as the lesson does. Give the pair `(variance, bias2_plus_noise)`.

# %% tags=["answer"]
two_fits_terms = (18, 16)

# %%
def two_fits(first, second, y):
    average, half_gap = (first + second) / 2, abs(first - second) / 2
    variance, miss = 2 * half_gap**2, abs(y - average)
    rest = miss**2 - variance / 2
    mistakes = {
        "You treated the two fits as all the fits that there could be. They are a sample, so use ddof=1, and allow for the wobble of their average.": (variance / 2, miss**2),
        "Your variance is right. But an average of two fits still wobbles, and that is not bias: take it off.": (variance, miss**2),
        "You divided the variance by 2. With a sample of two fits, divide by 1.": (variance / 2, miss**2 - variance / 4),
        "Your second number is the test MSE of the single fits, which still holds the variance.": (variance, rest + variance),
        "You took off the whole variance. An average of two fits has only half of it.": (variance, miss**2 - variance),
        "Your two terms are the wrong way round.": (rest, variance),
    }
    errors = [y - first, y - second]
    return key.Variant(
        (variance, rest), mistakes, predictions=[first, second], y=y, half_gap=half_gap, average=average, square=half_gap**2, variance=variance,
        miss=miss, miss2=miss**2, rest=rest, squared_errors=[error**2 for error in errors], mse=variance + rest,
        product=" × ".join(str(error) if error > 0 else f"(−{-error})" for error in errors),
    )


def any_two_fits(rng):
    average, half_gap = rng.integers(12, 31), rng.choice([-1, 1]) * rng.integers(2, 11)
    y = average + rng.choice([-1, 1]) * (abs(half_gap) + rng.integers(1, 7))  # beyond both fits, so that neither term is negative
    return two_fits(average - half_gap, average + half_gap, y) if y > 0 else None


key.number(
    "two_fits_terms", two_fits_terms, points=2, reteach="Several training sets from one table", partial=True,
    hints=["The two fits are a sample of all possible fits, so their variance divides by 2 − 1.", "Square the average fit's error. Then take off the part that is only the wobble of an average of two."],
    mistakes=two_fits(4, 10, 12).mistakes, variant=any_two_fits,
)

# %% [markdown]
# The fits lie {{half_gap: 3}} either side of their average, {{average: 7}}, so the variance is ({{square: 9}} + {{square: 9}}) / 1 = {{variance: 18}}. The average misses by {{miss: 5}}, and {{miss2: 25}} − {{variance: 18}}/2 = {{rest: 16}}. As a check, the single fits' squared errors, {{squared_errors: 64 and 4}}, average {{mse: 34}}, which is {{variance: 18}} + {{rest: 16}}. With two fits the second term is simply the product of the two errors, {{product: 8 × 2}}: it is the part of the error that they share.

# %% [markdown]
# ## Which model does the answer describe?
#
# You call `bv.decompose_data(model, X, y, n_parts={{n_parts: 3}})` on a table of {{rows: 3,000}} rows. It works as in the lesson, but deals {{parts: three}} parts in place of two. On how many rows is each fit trained?

# %% tags=["answer"]
rows_per_fit = 3000 * 4 // 5 // 3

# %%
count_words = dict(enumerate(["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], start=2))


def dealt_into(rows, n_parts):
    training, parts = rows * 4 // 5, count_words[n_parts]
    each = training // n_parts
    mistakes = {
        "You dealt all the rows into parts, which leaves none for testing.": rows / n_parts,
        "That is all the training rows. Each fit gets only one part of them.": training,
        "That would be right for two parts.": training / 2,
        "That is the whole table. No fit sees all of it.": rows,
        "In cross-validation a fit gets all the parts but one. Here it gets one part.": training - each,
        f"That is {count_words[n_parts - 1]} of {parts} parts, as in {n_parts}-fold cross-validation. Here a fifth is held out, and each fit gets one part of the rest.": rows - rows / n_parts,
        "That is the number of test rows.": rows - training,
    }
    return key.Variant(each, mistakes, n_parts=n_parts, parts=parts, rows=f"{rows:,}", training=f"{training:,}", each=f"{each:,}")


def any_deal(rng):
    n_parts = int(rng.choice([3, 6, 7, 8, 9, 10]))  # with four or five, a wrong count matches another count
    return dealt_into(50 * n_parts * int(rng.integers(3, 41)), n_parts)


key.number(
    "rows_per_fit", rows_per_fit, points=1, reteach="Diagnose: diabetes",
    hints=["Some of the rows are held out for testing first.", "The rest are dealt into parts that share no row."],
    mistakes=dealt_into(3000, 3).mistakes, variant=any_deal,
)

# %% [markdown]
# A fifth is held out, and the other {{training: 2,400}} rows make {{parts: three}} parts of {{each: 800}}. A model trained on all {{rows: 3,000}} rows will usually have less variance than this result shows. That is why the default is two parts, the fewest that give a variance.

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
    partial=True,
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
# | line | {{variance_1: 1}} | {{rest_1: 50}} |
# | small tree | {{variance_2: 6}} | {{rest_2: 41}} |
# | forest | {{variance_3: 4}} | {{rest_3: 30}} |
# | full tree | {{variance_4: 35}} | {{rest_4: 29}} |
#
# Which of these *must* be true? Choose all that apply, as a list such as `["a", "b"]`.
#
# **a.** The noise is {{lowest: 29}}.
#
# **b.** The noise is at most {{at_most: 29}}.
#
# **c.** The line's bias² is at least {{at_least: 21}}.
#
# **d.** No model can reach a test MSE below {{lowest: 29}} with these columns.
#
# **e.** The {{named: full tree}} predicts best.

# %% tags=["answer"]
what_is_proved = ["b", "c"]

# %%
four_models = ["line", "small tree", "forest", "full tree"]


def four_results(variances, rests, at_most, at_least, named):
    totals, lowest = np.add(variances, rests), min(rests)
    best = four_models[np.argmin(totals)]
    wrong = {
        "a": f"That would need the {four_models[np.argmin(rests)]} to have no bias at all, which the table cannot show.",
        "d": "All four models might be missing the same pattern, as with the lesson's ripple.",
    }
    if at_most < lowest:
        wrong["b"] = f"If one of the models has no bias, the noise is more than {at_most}. The table cannot rule that out."
    if at_least > rests[0] - lowest:
        wrong["c"] = f"The noise could be as large as {lowest}. How much of the line's {rests[0]} would that leave?"
    if named != best:
        wrong["e"] = "A model's test MSE is the sum of both columns."
    table = {f"{column}_{row}": value for column, values in [("variance", variances), ("rest", rests)] for row, value in enumerate(values, start=1)}
    return key.Variant(
        [option for option in "bce" if option not in wrong], wrong, **table, lowest=lowest, at_most=at_most, at_least=at_least, named=named,
        least_bias2=rests[0] - lowest, best=best, best_mse=totals.min(),
    )


def any_four_results(rng):
    lowest = rng.integers(15, 61)
    rests = lowest + np.array([rng.integers(14, 31), rng.integers(2, 11), *rng.permutation([0, rng.integers(1, 5)])])
    variances = [rng.integers(1, 3), rng.integers(4, 10), rng.integers(3, 10), lowest + rng.integers(2, 10)]
    first, second = np.argsort(np.add(variances, rests))[:2]
    at_most = rng.choice([lowest, rests[1], lowest - rng.integers(2, 9)], p=[0.4, 0.2, 0.4])
    at_least = rests[0] - rng.choice([lowest, rests[1], lowest - rng.integers(2, 9)], p=[0.4, 0.2, 0.4])
    drawn = four_results(variances, rests, at_most, at_least, four_models[rng.choice([first, first, second, 3])])
    one_is_best = variances[first] + rests[first] < variances[second] + rests[second]
    return drawn if drawn.answer and one_is_best else None


key.choice(
    "what_is_proved", what_is_proved, points=2, reteach="What one table cannot tell you", partial=True,
    hints=["The noise is the same in every row of the table, and no bias² is negative.", "Try supposing that the noise is as large as the table allows, and then that it is 0. Which statements survive both?"],
    wrong=four_results([1, 6, 4, 35], [50, 41, 30, 29], 29, 21, "full tree").mistakes, variant=any_four_results,
)

# %% [markdown]
# The noise lies somewhere between 0 and {{lowest: 29}}, so the line's bias² lies between {{least_bias2: 21}} and {{rest_1: 50}}. Comparing models gives a ceiling on the noise, and a floor under each model's bias². The {{best: forest}} predicts best, with a test MSE of {{best_mse: 34}}.

# %% [markdown]
# ## Is it worth collecting more?
#
# For a linear model, `decompose_data` reports a variance of {{variance: 12}} and a bias² + noise of {{rest: 40}}, with `n_train` = {{n_train: 200}}. The table has {{rows: 500}} rows. Suppose that the variance is inversely proportional to the number of training rows, and that the other term does not change.
#
# You plan to train the final model on the whole table. By how much would its expected test MSE fall if you first {{grew: trebled}} the table, to {{more_rows: 1,500}} rows?

# %% tags=["answer"]
gain_from_more_rows = 12 * 200 / 500 - 12 * 200 / 1500

# %%
def growing_table(variance, rest, rows, times):
    n_train, more_rows = rows * 2 // 5, rows * times
    now, later = variance * n_train / rows, variance * n_train / more_rows
    mistakes = {
        f"You divided the {variance} by {count_words[times]}. But that is the variance with {n_train:,} training rows, and you already have {rows:,}.": variance - variance / times,
        f"That is the fall from {n_train:,} rows to {more_rows:,}. You already have {rows:,}.": variance - later,
        f"That is the test MSE with {more_rows:,} rows. The question asks how much it falls.": rest + later,
        f"That is the variance with {more_rows:,} rows. The question asks how much it falls.": later,
        f"That is the fall from {n_train:,} rows to the {rows:,} that you already have.": variance - now,
        f"That is the variance with {rows:,} rows. More rows do not remove all of it.": now,
        "You shrank both terms. More rows do not lower this model's bias² + noise.": (now - later) * (variance + rest) / variance,
    }
    return key.Variant(
        now - later, mistakes, variance=variance, rest=rest, n_train=n_train, rows=f"{rows:,}", more_rows=f"{more_rows:,}",
        grew={3: "trebled", 4: "quadrupled", 5: "quintupled"}[times], times=count_words[times].capitalize(),
        now=now, later=later, gain=now - later, before=rest + now, after=rest + later, share=f"{(now - later) / (rest + now):.0%}",
    )


def any_growth(rng):
    times = int(rng.integers(3, 6))
    variance = times * rng.integers(2, 60 // times + 1)  # so that every variance has at most one decimal
    return growing_table(variance, 10 * (variance // 10 + rng.integers(2, 12)), 250 * rng.integers(1, 9), times)


key.number(
    "gain_from_more_rows", gain_from_more_rows, points=2, reteach="Diagnose: diabetes",
    hints=["The reported variance describes a model trained on `n_train` rows, and not on the whole table.", "Find the variance for the table that you have and for the larger one, and subtract."],
    mistakes=growing_table(12, 40, 500, 3).mistakes, variant=any_growth,
)

# %% [markdown]
# The variance is {{now: 4.8}} with {{rows: 500}} rows and {{later: 1.6}} with {{more_rows: 1,500}}, so the test MSE falls by {{gain: 3.2}}, from {{before: 44.8}} to {{after: 41.6}}. {{times: Three}} times the data buys about {{share: 7%}}. Reading the {{variance: 12}} as if it described the final model would have promised two and a half times as much.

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
    forbid=["sklearn", "statsmodels"],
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

# %% [markdown]
# ## Is the rest just noise?
#
# The cell below makes a table of 400 rows, and diagnoses a straight line and a polynomial of degree 5 on it. Treat it as a real table: argue from the printed numbers alone, and not from the code that made the rows.
#
# A colleague sees only the line's result, and says: "There is hardly any variance, so the rest is noise. Our only hope is more rows." Reply in three or four sentences, with your own numbers. How much could more rows do for the line? What does the second result show about the line's bias²? What can you say about the size of the noise, and what can you not?

# %%
survey_seed = 11

# %%
import bvlab as bv

survey_rng = np.random.default_rng(survey_seed)
survey_x = survey_rng.uniform(-3, 3, 400)
survey_y = survey_x + survey_rng.uniform(4, 7) * np.cos(survey_x) + 2 * np.sin(900 * survey_x) + survey_rng.normal(0, survey_rng.uniform(1, 2), 400)

survey_models = {"line": bv.Polynomial(1), "degree 5": bv.Polynomial(5)}
survey_results = bv.compare_data(survey_models, survey_x.reshape(-1, 1), survey_y, n_rounds=4, rng=survey_seed)
for survey_name in survey_models:
    print(f"{survey_name:8}  variance {survey_results[survey_name].variance:.2f}, bias² + noise {survey_results[survey_name].bias2_plus_noise:5.2f}")

# %% [markdown] tags=["answer"]
# More rows could remove at most the line's variance, which is only a few per cent of its error or less, so they would hardly help. The noise is the same for both models, so the large fall in bias² + noise from the line to the polynomial was bias²: the line's bias² is at least about that difference, and the remedy is the more flexible model. The polynomial's bias² + noise is a ceiling on the noise, since bias² cannot be negative. These results cannot show how much of it really is noise, because both models may be missing the same pattern.

# %%
key.written(
    "is_the_rest_noise", reteach="What one table cannot tell you",
    hints=["Which of the two terms do more rows shrink? Which part of the second term is the same for both models?", "Suppose first that the polynomial has no bias, and then that there is no noise. Do the printed numbers rule out either?"],
    rubric={
        "Says how much more rows could do for the line, with a number from the output": 1,
        "Compares the two values of bias² + noise, and draws a conclusion about the line's bias²": 1,
        "Says what the results do and do not show about the size of the noise": 1,
    },
    variant=lambda rng: key.Variant(data={"survey_seed": int(rng.integers(10_000))}),
)
