# %% [markdown]
# # Exercises 6: cross-validation
#
# These go with [lesson 6](../lessons/06_cross_validation.ipynb).

# %%
import numpy as np

from bvlab.teach import key

# %% [markdown]
# ## Leave one out by hand
#
# A model ignores $x$ and predicts the mean of its training $y$. The table has three rows, with $y$ = {{y: 1, 2 and 6}}. What is the leave-one-out score, as an MSE?

# %% tags=["answer"]
loo_of_the_mean = np.mean([(1 - 4) ** 2, (2 - 3.5) ** 2, (6 - 1.5) ** 2])

# %%
def three_rows(y):
    y = np.array(y)
    predictions = (y.sum() - y) / 2
    residuals = y - predictions
    score = np.mean(residuals**2)
    mistakes = {
        "That is the training MSE. Each row must be predicted by the mean of the other two.": y.var(),
        "You added the three squared residuals. Average them.": 3 * score,
        "That is the mean absolute residual. Square each one.": np.mean(abs(residuals)),
        "That is the square root of the score. Give the MSE.": np.sqrt(score),
        "That is the sample variance of y. If you used the shortcut, the factor 1 − h goes inside the square.": y.var(ddof=1),
    }
    return key.Variant(score, mistakes, y=y, predictions=predictions, residuals=residuals, score=score, ordinary=y - y.mean())


def any_three_rows(rng):
    y = np.sort(rng.choice(np.arange(1, 21), size=3, replace=False))
    return three_rows(y) if np.ptp(y) <= 15 else None  # The score is always a multiple of 0.5.


key.number(
    "loo_of_the_mean", loo_of_the_mean, points=1, reteach="Leave-one-out, and a shortcut",
    hints=["There are three rounds. In each, the prediction is the mean of the other two rows.", "Square the three held-out residuals, and average them."],
    mistakes=three_rows([1, 2, 6]).mistakes, variant=any_three_rows,
)

# %% [markdown]
# The predictions are {{predictions: 4, 3.5 and 1.5}}, so the residuals are {{residuals: −3, −1.5 and 4.5}}, and their squares average {{score: 10.5}}. The shortcut agrees. The mean gives each row the weight $h = 1/3$, so the ordinary residuals {{ordinary: −2, −1 and 3}} are each divided by 2/3.

# %% [markdown]
# ## Write cross-validation
#
# `fold_of` gives each row's fold, as a number from 0 to $K - 1$. The folds have equal sizes. Write `kfold_mse`, which returns the CV score of a polynomial of the given degree. `np.polyfit(x, y, degree)` gives coefficients, and `np.polyval(coefficients, x)` gives predictions.

# %% tags=["answer"]
def kfold_mse(x, y, degree, fold_of):
    """The CV score. x, y and fold_of all have shape (n,)."""
    scores = []
    for fold in np.unique(fold_of):
        held = fold_of == fold
        coefficients = np.polyfit(x[~held], y[~held], degree)
        scores.append(np.mean((y[held] - np.polyval(coefficients, x[held])) ** 2))
    return np.mean(scores)

# %%
def rounds_with(train, score, combine=np.mean):
    def wrong(x, y, degree, fold_of):
        scores = []
        for fold in np.unique(fold_of):
            a, b = train(fold_of == fold), score(fold_of == fold)
            scores.append(np.mean((y[b] - np.polyval(np.polyfit(x[a], y[a], degree), x[b])) ** 2))
        return combine(scores)

    return wrong


def folded_data(rng):
    K = rng.choice([2, 3, 4, 5, 7, 12])
    x = rng.uniform(-1, 1, K * rng.integers(5, 7)).round(3)
    return x, (np.sin(3 * x) + rng.normal(0, 0.4, len(x))).round(3), int(rng.integers(0, 4)), rng.permutation(len(x)) % K


rest, fold_only, everything = np.logical_not, np.asarray, np.ones_like
key.code(
    "kfold_mse", kfold_mse, points=3, reteach="K-fold cross-validation", inputs=folded_data,
    example=lambda rng: (np.arange(4.0), 2.0 * rng.integers(0, 5, size=4), int(rng.integers(0, 2)), rng.permutation([0, 0, 1, 1])),
    hints=["Loop over the fold numbers. `fold_of == fold` marks the rows to hold out.", "Fit to `x[~held], y[~held]`, and score on `x[held], y[held]`.", "Return the mean of the K scores."],
    mistakes={
        "Your fits saw all the rows, including the fold that they are scored on.": rounds_with(everything, fold_only),
        "You scored each fit on the rows that it was trained on.": rounds_with(rest, rest),
        "You scored each fit on all the rows. Use only the fold that it did not see.": rounds_with(rest, everything),
        "You trained on one fold and scored on the rest. It is the other way round.": rounds_with(fold_only, rest),
        "You added the folds' scores. Average them.": rounds_with(rest, fold_only, np.sum),
        "That is the first fold's score alone. Keep them all, and average.": rounds_with(rest, fold_only, lambda s: s[0]),
        "That is the last fold's score alone. Keep every round's score, and average.": rounds_with(rest, fold_only, lambda s: s[-1]),
        "You missed the last fold. The numbers run from 0 to K − 1, so there are `fold_of.max() + 1`.": rounds_with(rest, fold_only, lambda s: np.mean(s[:-1])),
        "You returned a score for each fold. Return their mean.": rounds_with(rest, fold_only, np.array),
    },
)

# %% [markdown]
# With folds of equal size, the mean of the fold scores is also the mean of all $n$ squared held-out residuals.

# %% [markdown]
# ## The shortcut
#
# A least-squares fit to all the rows has fitted values `S @ y`. Write `loo_from_weights`, which returns the leave-one-out score without fitting anything.

# %% tags=["answer"]
def loo_from_weights(S, y):
    """The leave-one-out MSE. S: (n, n). y: (n,)."""
    return np.mean(((y - S @ y) / (1 - np.diag(S))) ** 2)

# %%
def weights_and_y(rng):
    n = rng.integers(6, 9)
    powers = np.vander(np.linspace(-1, 1, n) + rng.uniform(-0.08, 0.08, n), rng.integers(2, 5))[:, : rng.choice([-1, 5])]  # some have no intercept
    return powers @ np.linalg.pinv(powers), rng.normal(size=n)


def line_through_four(rng):
    powers = np.vander(np.arange(4.0), 2)
    return (powers @ np.linalg.pinv(powers)).round(1), 10.0 * rng.integers(0, 3, size=4)


key.code(
    "loo_from_weights", loo_from_weights, points=2, reteach="Leave-one-out, and a shortcut", inputs=weights_and_y, example=line_through_four, n_cases=8,
    hints=["A point's leverage is the weight that its own y gets in its own fitted value.", "The leverages are on the diagonal of S. Divide each residual by 1 minus its leverage, and then square."],
    mistakes={
        "That is the training MSE. Each residual still has to be enlarged.": lambda S, y: np.mean((y - S @ y) ** 2),
        "You divided after squaring. The factor 1 − h belongs inside the square.": lambda S, y: np.mean((y - S @ y) ** 2 / (1 - np.diag(S))),
        "You multiplied by 1 − h. A held-out residual is larger than the ordinary one.": lambda S, y: np.mean(((y - S @ y) * (1 - np.diag(S))) ** 2),
        "You used the average leverage for every point. Each has its own.": lambda S, y: np.mean(((y - S @ y) / (1 - np.diag(S).mean())) ** 2),
        "You divided by h. The factor is 1 − h.": lambda S, y: np.mean(((y - S @ y) / np.diag(S)) ** 2),
        "You used the whole of S. The leverages are only its diagonal.": lambda S, y: np.mean(((y - S @ y) / (1 - S)) ** 2),
        "You added the squares. Average them.": lambda S, y: np.sum(((y - S @ y) / (1 - np.diag(S))) ** 2),
    },
)

# %% [markdown]
# Points near the ends have the highest leverage, so their training residuals are the most misleading. Using the average leverage for all points gives an approximation called *generalised cross-validation*.

# %% [markdown]
# ## A score that is too good
#
# `selected_feature_mse` cross-validates this method: pick the one column of `X` that is most correlated with `y`, and fit a line to it. Given hundreds of columns of pure noise, it claims to predict better than the mean of `y` does. Find the fault and repair it. Keep the method and the folds as they are.

# %% tags=["answer"]
def selected_feature_mse(X, y, fold_of):
    """The CV score of a line on the column most correlated with y."""
    scores = []
    for fold in np.unique(fold_of):
        held = fold_of == fold
        best = np.argmax([abs(np.corrcoef(column, y[~held])[0, 1]) for column in X[~held].T])
        line = np.polyfit(X[~held, best], y[~held], 1)
        scores.append(np.mean((y[held] - np.polyval(line, X[held, best])) ** 2))
    return np.mean(scores)

# %%
def broken(X, y, fold_of):
    """The CV score of a line on the column most correlated with y."""
    best = np.argmax([abs(np.corrcoef(column, y)[0, 1]) for column in X.T])
    scores = []
    for fold in np.unique(fold_of):
        held = fold_of == fold
        line = np.polyfit(X[~held, best], y[~held], 1)
        scores.append(np.mean((y[held] - np.polyval(line, X[held, best])) ** 2))
    return np.mean(scores)


def chosen_by(strength):
    def wrong(X, y, fold_of):
        scores = []
        for fold in np.unique(fold_of):
            held = fold_of == fold
            best = np.argmax([strength(column, y, held) for column in X.T])
            line = np.polyfit(X[~held, best], y[~held], 1)
            scores.append(np.mean((y[held] - np.polyval(line, X[held, best])) ** 2))
        return np.mean(scores)

    return wrong


def noise_table(rng):
    K, p = rng.choice([2, 3, 4, 7]), rng.integers(5, 9)
    n = K * rng.integers(4, 7)
    return (rng.normal(size=(n, p)) * rng.uniform(0.5, 3, p)).round(2), rng.normal(1, 1, size=n).round(2), rng.permutation(n) % K


key.repair(
    "selected_feature_mse", selected_feature_mse, points=2, reteach="K-fold cross-validation", inputs=noise_table, n_cases=8,
    example=lambda rng: (1.0 * rng.integers(0, 3, size=(6, 2)), 1.0 * rng.integers(0, 5, size=6), np.array([0, 0, 0, 1, 1, 1])),
    broken=broken, nudge="Which steps of the method have seen the held-out rows?",
    hints=["Fitting the line is not the only step that learns from y.", "Each round must choose its own column, from its own training rows."],
    mistakes={
        "Now the held-out rows choose the column. Only the training rows of each round may do that.": chosen_by(lambda x, y, held: abs(np.corrcoef(x[held], y[held])[0, 1])),
        "The training rows choose the column now, but only by positive correlation. Keep the `abs`.": chosen_by(lambda x, y, held: np.corrcoef(x[~held], y[~held])[0, 1]),
    },
)

# %% [markdown]
# The column was chosen with all the rows, so it was chosen partly *because* it suits the held-out ones. Among many useless columns, one always does. With the choice inside the loop, each round may pick another column, and the score shows that the method has learned nothing.

# %% [markdown]
# ## The one-standard-error rule
#
# `fold_scores` has a row for each of $K$ folds, and a column for each candidate, from the simplest to the most flexible. Write `one_se_choice`, which returns the number of the column that the one-standard-error rule picks, counting from 0. Use the standard error of the candidate with the lowest CV score. Either `ddof` is fine.

# %% tags=["answer"]
def one_se_choice(fold_scores):
    """The column that the one-standard-error rule picks. fold_scores: (K, n_candidates)."""
    scores = fold_scores.mean(axis=0)
    lowest = scores.argmin()
    se = fold_scores[:, lowest].std(ddof=1) / np.sqrt(len(fold_scores))
    return int(np.flatnonzero(scores <= scores[lowest] + se)[0])

# %%
def scores_by_fold(rng):
    # Heights above the lowest score, in standard errors. None is from 0.86 to 1, where ddof would matter.
    def some(low, high, most):
        return rng.uniform(low, high, rng.integers(most + 1))

    above = np.array([*some(2, 9, 2), *some(1.02, 1.1, 1), *some(0.7, 0.85, 1), *some(1.1, 2, 1), *some(0.1, 0.85, 2), 0, *some(0.1, 1.5, 2), 4])
    K = rng.integers(4, 9)
    wobble = rng.normal(size=(K, len(above)))
    wobble = (wobble - wobble.mean(axis=0)) / wobble.std(axis=0, ddof=1) * np.sqrt(K)
    wobble *= np.where(above == 0, 1, 2 ** rng.uniform(-1.5, 1.5, len(above)))
    return ((rng.uniform(0.2, 0.5) * (25 + above + wobble)).round(3),)


def four_folds(rng):
    above = [*rng.choice([0.5, 0.9, 1.2, 3], size=rng.integers(1, 3)), 0, *[2.5] * rng.choice([0, 1, 4])]
    return (5 + np.array([[-2.0], [-2], [2], [2]]) + above,)


def under(limit, which=0):
    return lambda s: int(np.flatnonzero(s.mean(axis=0) <= s.mean(axis=0).min() + limit(s, s.mean(axis=0).argmin()))[which])


key.code(
    "one_se_choice", one_se_choice, points=2, reteach="The one-standard-error rule", inputs=scores_by_fold, example=four_folds, n_cases=24,
    hints=["Average down the columns to get the CV scores, and find the lowest.", "Its standard error is the standard deviation of its column, divided by √K.", "Return the first column whose CV score is no more than the lowest plus that."],
    mistakes={
        "That is the column with the lowest score. The rule looks for a simpler one that is nearly as good.": lambda s: int(s.mean(axis=0).argmin()),
        "You used the standard deviation of the fold scores. Divide it by √K.": under(lambda s, j: s[:, j].std(ddof=1)),
        "You took the most flexible candidate under the limit. Take the simplest.": under(lambda s, j: s[:, j].std(ddof=1) / np.sqrt(len(s)), -1),
        "Your column number is always one too high. Count from 0.": lambda s: under(lambda s, j: s[:, j].std(ddof=1) / np.sqrt(len(s)))(s) + 1,
        "You gave each candidate its own standard error. Use the winner's standard error.": under(lambda s, j: s.std(axis=0, ddof=1) / np.sqrt(len(s))),
        "You divided by K. A standard error divides by √K.": under(lambda s, j: s[:, j].std(ddof=1) / len(s)),
    },
)

# %% [markdown]
# The standard error is only rough, because the rounds share most of their training rows and so are not independent. The rule is a convention for breaking near ties, and not a test.

# %% [markdown]
# ## Read a learning curve
#
# You are fitting {{model: a polynomial of fixed degree}}. With {{few: 500}} rows, training MSE is {{train: 4.0}} and the CV score is {{cv: 4.3}}. With {{more: 2,000}} rows they are {{later: 4.1 and 4.2}}. You need an MSE of {{goal: 3}}. What do these numbers show?
#
# **a.** With {{most: 20,000}} rows, the CV score should reach {{goal: 3}}.
#
# **b.** The model overfits, so a lower degree should reach {{goal: 3}}.
#
# **c.** More rows will not reach {{goal: 3}}, but a higher degree might.
#
# **d.** The noise variance is about {{noise: 4.15}}, so no model can reach {{goal: 3}}.

# %% tags=["answer"]
curve_reading = "c"

# %%
def two_sizes(rows, train, cv, goal, model="a polynomial of fixed degree"):
    level = (train[1] + cv[1]) / 2
    if goal < level:
        right, noise = "c", level
        wrong = {
            "a": "The CV score comes down to meet the training MSE, which is rising. Where will they meet?",
            "b": f"Even the training MSE is above {goal:g}, and a lower degree can only raise it.",
            "d": "The curves meet at bias² plus noise. Nothing here says how that level divides between the two.",
        }
        verdict = "More rows cannot take you below that. If much of it is bias², a more flexible model will help. The only way to find out is to try one."
    else:
        right, noise = "a", cv[1]
        wrong = {
            "b": "A gap does not show that a lower degree would do better. It might add more bias² than it removes variance.",
            "c": "The gap is still closing, and the CV score is still falling. Where will the curves meet?",
            "d": "That CV score holds variance as well as noise, and more rows will lower it.",
        }
        verdict = "That is below what you need. Twice the rows halved the gap, so ten times as many again should close nearly all of it."
    return key.Variant(
        right, wrong, model=model, few=f"{rows[0]:,}", more=f"{rows[1]:,}", most=10 * rows[1], train=f"{train[0]:.1f}", cv=f"{cv[0]:.1f}",
        later=f"{train[1]:.1f} and {cv[1]:.1f}", goal=goal, noise=noise, level=level, verdict=verdict,
    )


def any_two_sizes(rng):
    level, few = rng.integers(30, 96), rng.choice([500, 800, 1000, 1500, 2000])  # Errors are in tenths.
    wide = round(level * rng.uniform(0.15, 0.2))
    half_gap = rng.choice([wide, wide, wide, rng.integers(1, 3)])
    # The goal is either halfway from the level up to the CV score, or well below the training MSE.
    in_reach = half_gap == wide and rng.random() < 2 / 3
    goal = level + half_gap // 2 if in_reach else round((level - 2 * half_gap) * rng.uniform(0.7, 0.85))
    gaps = half_gap * np.array([2, 1])
    # With one feature, a polynomial would not have so wide a gap on so many rows.
    return two_sizes([few, 2 * few], (level - gaps) / 10, (level + gaps) / 10, goal / 10, "a polynomial of fixed degree in several features")


key.choice(
    "curve_reading", curve_reading, points=1, reteach="Learning curves: will more data help?",
    hints=["Where will the two curves meet?", "Which two of the three terms make up the level at which they meet?"],
    wrong=two_sizes([500, 2000], [4.0, 4.1], [4.3, 4.2], 3).mistakes, variant=any_two_sizes,
)

# %% [markdown]
# The curves will meet near {{level: 4.15}}, which is bias² plus noise. {{verdict: More rows cannot take you below that. If much of it is bias², a more flexible model will help. The only way to find out is to try one.}}

# %% [markdown]
# ## How lucky is the winner?
#
# Suppose that `n_candidates` models are all equally good: each has a true test MSE of `true_error`. A model's validation score is the mean of `n_rows` squared residuals, and the residuals are normal with mean zero, independent between rows and between models.
#
# Write `winners_score`, which simulates this `n_repeats` times and returns the average score of the winner. Before you run it, guess the answer for 100 candidates, 10 rows and a true error of 1.

# %% tags=["answer"]
def winners_score(true_error, n_candidates, n_rows, n_repeats, rng):
    """The lowest validation score among equally good models, averaged over repeats."""
    residuals = rng.normal(0, np.sqrt(true_error), (n_repeats, n_candidates, n_rows))
    return np.mean(residuals**2, axis=2).min(axis=1).mean()

# %%
def summarised(summary, sd=np.sqrt):
    return lambda error, m, n, repeats, rng: summary(rng.normal(0, sd(error), (repeats, m, n)) ** 2)


def endless_run(true_error, n_candidates, n_rows, n_repeats, rng):
    from scipy import integrate, stats

    return true_error * integrate.quad(lambda t: stats.chi2.sf(n_rows * t, n_rows) ** n_candidates, 0, np.inf)[0]


def contest(n_candidates, n_rows, n_repeats):
    return lambda rng: (rng.integers(1, 20) / 2, n_candidates, n_rows, n_repeats, rng)


key.code(
    "winners_score", winners_score, points=3, reteach="The winner's score", must_use=["n_repeats"], exact=endless_run, rtol=0.07,
    example=lambda rng: (4.0, int(rng.integers(1, 3)), 2, 10_000, rng),
    replay=[contest(3, 4, 5), contest(6, 2, 7)], inputs=[contest(1, 5, 4000), contest(2, 2, 10_000), contest(4, 3, 6000), contest(3, 8, 2000), contest(25, 10, 800)],
    hints=["What standard deviation makes the mean squared residual equal true_error?", "In one repeat, draw a table of residuals with a row per candidate. Find each candidate's MSE, and keep the lowest.", "Average those lowest scores over the repeats."],
    mistakes={
        "That is about the average score of any candidate. Pick the winner within each repeat, and average afterwards.": summarised(np.mean),
        "You used true_error as the residuals' standard deviation. It is their variance.": summarised(lambda s: s.mean(axis=2).min(axis=1).mean(), sd=float),
        "You picked a winner for each row. Each repeat has one winner, with the lowest mean.": summarised(lambda s: s.min(axis=1).mean()),
        "Your residuals have variance 1, whatever true_error is.": summarised(lambda s: s.mean(axis=2).min(axis=1).mean(), sd=lambda error: 1),
        "You kept the highest score. The winner has the lowest.": summarised(lambda s: s.mean(axis=2).max(axis=1).mean()),
        "You added the squared residuals. A score is their mean.": summarised(lambda s: s.sum(axis=2).min(axis=1).mean()),
    },
)

# %% [markdown]
# With 100 candidates and 10 rows, the winner scores about 0.23, though its true error is 1 like all the rest. More rows shrink the optimism, and more candidates enlarge it. Real candidates make similar errors on the same rows, so they behave like a smaller number of independent ones. That is why the lesson's ten degrees did far less harm.

# %% [markdown]
# ## The best of a hundred sensors
#
# Several sensors measure the same signal, each with noise of its own. The cell below uses 20 rows to fit a line from each sensor to a target, and keeps the sensor with the lowest leave-one-out score. It then tests that line on 200 new rows. Each number is an average over 200 such tables.
#
# In three or four sentences, and with your own numbers: what happens to the winner's two scores as more sensors are tried, and why? A colleague tries 100 sensors and reports the winner's CV score, "because every row was held out". How should they estimate the winner's error?

# %%
sensor_seed = 1

# %%
def sensor_contest(n_sensors, rng):
    """The winner's CV score and its test MSE, on one new table."""
    signal = rng.normal(0, 10, size=220)
    sensors, target = signal[:, None] + rng.normal(0, 10, size=(220, n_sensors)), signal + rng.normal(0, 5, size=220)
    x, y = sensors[:20] - sensors[:20].mean(axis=0), target[:20] - target[:20].mean()
    slopes, leverages = y @ x / np.sum(x**2, axis=0), 1 / 20 + x**2 / np.sum(x**2, axis=0)
    scores = np.mean(((y[:, None] - slopes * x) / (1 - leverages)) ** 2, axis=0)  # the shortcut, for every sensor
    winner = sensors[:, scores.argmin()]
    line = np.polyfit(winner[:20], target[:20], 1)
    return scores.min(), np.mean((target[20:] - np.polyval(line, winner[20:])) ** 2)


sensor_rng = np.random.default_rng(sensor_seed)
for sensors_tried in [1, 10, 100]:
    winner_cv, winner_test = np.mean([sensor_contest(sensors_tried, sensor_rng) for _ in range(200)], axis=0)
    print(f"best of {sensors_tried}: CV score {winner_cv:.1f}, test MSE {winner_test:.1f}")

# %% [markdown] tags=["answer"]
# With one sensor the CV score is near the test MSE, but with 100 it has fallen to less than half of the test MSE, which has changed little. The sensors are equally good, so the lowest score belongs to the one that was luckiest on these 20 rows, and the more that are tried, the luckier the winner. Each row was held out from the fitting but not from the choosing, so the colleague's score is far too low. They should score the winner on rows that took no part in the choice: a test set, or the outer folds of nested cross-validation.

# %%
key.written(
    "best_of_a_hundred_sensors", reteach="The winner's score",
    hints=["Read down each column of scores. Is the winner of 100 really a better sensor?", "Each row was held out when a line was fitted. Was it held out when the sensor was chosen?"],
    rubric={
        "Compares how the two scores change as more sensors are tried, with numbers from the output": 1,
        "Explains the difference by how the winner was chosen": 1,
        "Names a fair way to estimate the winner's error": 1,
    },
    variant=lambda rng: key.Variant(data={"sensor_seed": int(rng.integers(10_000))}),
)
