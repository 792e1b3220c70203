# %% [markdown]
# # 6. Cross-validation
#
# So far we have found the best degree, depth or number of stages by consulting the truth. With real data you have one table, and no truth. How do you choose, and how far can you trust the score of the model that you chose?
#
# By the end you will be able to write cross-validation, say what its score does and does not estimate, and read a learning curve. Allow about 70 minutes.

# %% tags=["skip"]
import numpy as np
import pandas as pd
from numpy.polynomial.polynomial import polyvander
from scipy import stats
from sklearn.model_selection import KFold, RepeatedKFold, cross_val_score

import bvlab as bv
from bvlab import plots
from bvlab.plots.folds import against_true, attempts, ranges, rounds

seed = 0  # change it, and everything below is drawn afresh
noise_sd = 0.4  # σ, the standard deviation of the noise
n_train = 50  # rows in a table; degree 10 needs about 25 or more
rng = np.random.default_rng(seed)

# %% [markdown] slide="Which degree? We must choose without seeing the truth"
# ## Choosing by test error
#
# A setting that you fix before fitting, such as the degree, is a **hyperparameter**. Choosing it from data is **tuning**. We will tune a polynomial on lesson 3's moderate truth, with 50 random points and $\sigma^2 = 0.16$. The $x$ fall a little more thickly near the ends, which keeps high degrees from shooting off there.
#
# Because we know $f$, we can work out any fit's **true test MSE**: the score that it would get on endlessly many new points. No method below may use it. It is our answer sheet.

# %% tags=["skip"]
inputs = stats.arcsine(-1, 2)  # random x from -1 to 1, more of them near the ends
problem = bv.problems.three_truths()["moderate"].replace(inputs=inputs, noise_sd=noise_sd, n_train=n_train)
typical_x = inputs.ppf(np.linspace(0.005, 0.995, 100))  # percentiles: they stand in for all new x
degrees = np.arange(1, 11)
n_sets = 800  # how many tables a study draws
n_held_out = round(0.3 * n_train)  # rows in a test set or a validation set


def draw(n):  # x and y, with a row for each of n_sets tables
    tables = [problem.sample(n, rng=rng) for _ in range(n_sets)]
    return np.array([X[:, 0] for X, _ in tables]), np.array([y for _, y in tables])

# %% tags=["skip"]
def fit(x, y, degree):  # least squares, like np.polyfit, for one table or for many at once
    powers = polyvander(x, degree)  # a column per power of x
    coefficients = np.linalg.solve(powers.mT @ powers, powers.mT @ y[..., None])
    return lambda new_x: (polyvander(new_x, degree) @ coefficients)[..., 0]  # a function of x


def mse(model, x, y):  # one number per table
    return np.mean((y - model(x)) ** 2, axis=-1)


def true_mse(model):  # the error against f, plus the noise
    return mse(model, typical_x, problem.truth(typical_x)) + noise_sd**2

# %%
X_one, y_one = problem.sample(rng=seed)
candidates = {f"degree {degree}": fit(X_one[:, 0], y_one, degree) for degree in [2, 5, 10]}
bv.show(
    plots.fit(candidates, train=(X_one, y_one)),
    alt=f"{n_train} noisy points, with fits of degree 2, 5 and 10. The truth is not drawn, so the "
    "picture does not say which fit is best.",
)

# %% [markdown]
# A real table would show you only this: some points, and several plausible curves.

# %% [markdown] slide="Predict: can we trust the best of ten test scores?"
# Here is the obvious plan. Fit all ten degrees, score each on a test set of 15 new points, and report the winner with its score. We will try that plan on 800 training sets.

# %%
bv.checkin("06-best-test-score")

# %% slide="The test set flatters the model that it chose"
all_x, all_y = draw(n_train)
x_test, y_test = draw(n_held_out)
models = [fit(all_x, all_y, degree) for degree in degrees]
true = np.column_stack([true_mse(model) for model in models])  # a row per repeat, a column per degree
test = np.column_stack([mse(model, x_test, y_test) for model in models])

repeats = np.arange(n_sets)
winner = test.argmin(axis=1)  # test[repeats, winner] takes the winner's column from each row
reported = [test[:, degrees == 5].mean(), test[repeats, winner].mean()]
actual = [true[:, degrees == 5].mean(), true[repeats, winner].mean()]

# %%
heights = {("estimate", "score on the test set"): reported, ("test", "true test MSE"): actual}
bv.show(
    plots.bars(["degree 5, fixed beforehand", "the winner on the test set"], heights, ylabel="average MSE"),
    alt="For a degree fixed beforehand, the test score matches the true test MSE. For the winner, "
    "the score is lower and the true test MSE is higher.",
)

# %% [markdown]
# For a degree fixed beforehand, the test score is right on average. The winner reports about 0.16, while its true test MSE is about 0.20. It looks as good as $f$ itself. Each score is the true error plus some luck, and taking the smallest selects for good luck as well as for a good model.
#
# Choosing is a kind of fitting. Rows that helped to choose a model are no longer unseen by it: the test set has been spent.

# %% [markdown] slide="Three jobs need three sets of rows"
# ## A validation set
#
# So keep the test set locked away, and hold out some of the training rows to choose with. Those are the **validation set**.

# %% [markdown] tags=["show"]
# | Rows | Job | How often |
# |---|---|---|
# | training | fit each candidate | freely |
# | validation | choose among the candidates | freely |
# | test | report the error of the final choice | once |

# %% [markdown] slide="One validation split is a noisy judge"
# We take one table of 50 rows, and hold out 15. Then we split the *same table* again, nine more times.

# %%
def held_out_mse(x, y, degree, rows):  # fit without these rows, and score on them
    model = fit(np.delete(x, rows, axis=-1), np.delete(y, rows, axis=-1), degree)
    return mse(model, x[..., rows], y[..., rows])


x, y = all_x[0], all_y[0]
splits = [rng.permutation(n_train)[:n_held_out] for _ in range(10)]
by_split = np.array([[held_out_mse(x, y, degree, rows) for degree in degrees] for rows in splits])
bv.show(
    attempts(degrees, by_split, true[0], "validation MSE, one split each"),
    alt="Ten validation splits of one table give ten curves at very different heights, with "
    "their lowest points at different degrees.",
)

# %% [markdown]
# The solid curve is the true test MSE of each degree, fitted to all 50 rows. Each thin curve is one split's attempt to estimate it. The data never changed, yet those curves lie at very different heights and disagree about the best degree. The 15 rows are too few to judge by. Holding out more would leave too few to fit to.

# %% [markdown] slide="In K-fold cross-validation, every row is held out once"
# ## K-fold cross-validation
#
# The way out is to take turns. Shuffle the rows, and deal them into $K$ groups of nearly equal size, called **folds**. In each of $K$ rounds, hold out one fold, fit to the rest, and score on that fold. This is **$K$-fold cross-validation**, and the average of the $K$ scores is the **CV score**.

# %%
def make_folds(n, K):
    return np.array_split(rng.permutation(n), K)


bv.show(
    rounds(make_folds(20, 5)),  # a diagram, with few enough rows to count
    alt="Twenty rows and five rounds. Each round holds out four rows, and each row is held out in "
    "exactly one round.",
)

# %% [markdown] slide="Cross-validation is a short loop"
# Each column of the picture is one row of the table. It is held out once, and trained on in every other round. So every row gets to judge, and no fit is judged by a row that it saw.
#
# Here it is by hand, and then from scikit-learn on the same folds. scikit-learn's scores are always "higher is better", so it returns minus the MSE.

# %% tags=["show"]
def cv_score(x, y, degree, folds):
    errors = [held_out_mse(x, y, degree, one) for one in folds]
    return np.mean(errors, axis=0)


splitter = KFold(10, shuffle=True, random_state=seed)
folds = [held_out for kept, held_out in splitter.split(x)]
ours = cv_score(x, y, 5, folds)
theirs = -cross_val_score(
    bv.Polynomial(5), x[:, None], y,
    cv=splitter, scoring="neg_mean_squared_error",
).mean()
print(f"by hand {ours:.4f}, scikit-learn {theirs:.4f}")

# %% [markdown] slide="Cross-validation depends far less on the shuffle"
# To tune, find the CV score of each candidate on the same folds, and take the lowest. Then *refit that candidate to all the rows*: the $K$ fits were only for scoring. (scikit-learn's `GridSearchCV` does both steps.) Here are ten different shuffles of our table.

# %%
shuffles = [make_folds(n_train, 10) for _ in range(10)]
by_shuffle = np.array([[cv_score(x, y, degree, folds) for degree in degrees] for folds in shuffles])
bv.show(
    attempts(degrees, by_shuffle, true[0], "10-fold CV score, one shuffle each"),
    alt="Ten shuffles of ten-fold cross-validation give curves that lie much closer together than "
    "the validation curves did.",
)

# %% [markdown]
# These curves agree with each other far better. They may still sit above or below the true curve *together*, because they all use the same 50 rows, with the same noise.
#
# Everything that learns from the data belongs inside the loop, including scaling and the choice of features. Otherwise the held-out rows leak in, as in lesson 2. And shuffling assumes that rows are independent. If several come from one patient, keep them in one fold. If they are ordered in time, train on the past and score on the future.

# %% [markdown] slide="For least squares, leave-one-out needs only one fit"
# ## Leave-one-out, and a shortcut
#
# With $K = n$, each fold is a single row, and no shuffle is left to chance. This is **leave-one-out** cross-validation. It seems to need $n$ fits, but least squares has a shortcut.
#
# Each fitted value $\hat y_i$ is a weighted sum of all the training $y$. The weights depend only on the $x$. The weight that $y_i$ gets in its *own* fitted value is that point's **leverage**, $h_i$. If the fit is just the mean, for example, every weight is $1/n$.
#
# A point pulls the fit towards itself, and so shrinks its own residual by exactly the factor $1 - h_i$. Divide by that, and you have the residual that it would have had if left out:

# %% [markdown] tags=["show"]
# $$\text{leave-one-out score} = \frac{1}{n} \sum_{i=1}^{n} \left(\frac{y_i - \hat y_i}{1 - h_i}\right)^2$$

# %% tags=["show"]
def loo_errors(x, y, degree):
    powers = np.vander(x, degree + 1)  # a column per power of x
    S = powers @ np.linalg.solve(powers.T @ powers, powers.T)
    return ((y - S @ y) / (1 - S.diagonal())) ** 2


shortcut = loo_errors(x, y, 5).mean()
long_way = cv_score(x, y, 5, make_folds(n_train, n_train))
print(f"one fit {shortcut:.6f}, {n_train} fits {long_way:.6f}")

# %% [markdown]
# You can take the line that makes `S` on trust. It is the table of weights, with a row for each fitted value, so the leverages lie on its diagonal. `S @ y` multiplies each row by `y` and adds it up, which gives the fitted values.
#
# The two scores agree to every digit. The shortcut also holds for the splines of lesson 7 and the ridge regression of lesson 8, but not for trees.
#
# In the explorer, each stroke joins a point to the fit that did not see it. Raise the degree with 2 folds, and then with 10. Then draw new samples, and watch how far the CV curve moves compared with the true one.

# %% slide="Try it: the CV curve has the right shape, at a wobbly height"
bv.explorers.cross_validation(bv.Polynomial, degrees, problem, rng=seed)

# %% [markdown] slide="Predict: is the CV score right on average?"
# ## Each estimate against the truth
#
# Now fix the degree at 5, so that nothing is being chosen. We will hold each estimate against the true test MSE of the fit to all 50 rows, over our 800 training sets.

# %%
bv.checkin("06-fewer-rows")

# %% slide="Cross-validation is slightly pessimistic, and rather noisy"
estimates = {
    "training": mse(fit(all_x, all_y, 5), all_x, all_y),
    "validation": held_out_mse(all_x, all_y, 5, np.arange(n_held_out)),
    "5-fold": cv_score(all_x, all_y, 5, make_folds(n_train, 5)),
    "10-fold": cv_score(all_x, all_y, 5, make_folds(n_train, 10)),
    "leave-one-out": [loo_errors(x, y, 5).mean() for x, y in zip(all_x, all_y)],
    "true": true[:, degrees == 5].ravel(),
}
bv.show(
    ranges(estimates, title="Average, and the middle 80% of training sets"),
    alt="Training MSE is too low. One validation split varies the most. The three kinds of "
    "cross-validation average close to the true test MSE, and vary much more than it does.",
)

# %% [markdown]
# Each marker is an average, and its stroke covers the middle 80% of the training sets. Training MSE is too low, as ever. The held-out estimates lean a little high, because their fits had fewer rows: 35 for validation, then 40 and 45. With 49, leave-one-out is about right. One validation split has the longest stroke. The three kinds of cross-validation differ little, which is why 5 or 10 folds is the usual choice: it saves time and loses almost nothing.
#
# Even so, their strokes are about 3 times as long as that of the true test MSE. Does a high CV score at least warn you that your own fit is a bad one?

# %% slide="The CV score judges the method, and not your particular fit"
correlation = np.corrcoef(estimates["true"], estimates["10-fold"])[0, 1]
bv.show(
    against_true(estimates["true"], estimates["10-fold"]).but(
        ylabel="its 10-fold CV score", title=f"Correlation {correlation:z.2f}"
    ),
    alt="The CV scores form an upright cloud that does not follow the diagonal. Their correlation "
    "with the true test MSE of the same fit is near zero.",
)

# %% [markdown]
# Here it does not. If it did, the cloud would lie along the dashed line. The CV score mostly reflects how noisy these 50 points happen to be, and cannot see whether their noise has led the fit astray. Read it as an estimate of the *expected* test MSE of the method, on training sets like yours. It is still good for choosing, because a noisy table raises the scores of all the candidates together.

# %% [markdown] slide="Bagging gets a held-out score for free"
# ## Out-of-bag error
#
# A bootstrap sample misses about 37% of the rows. Those rows are **out of bag** for that tree. So predict each row with only the trees that never saw it, and score those predictions. This **out-of-bag error** needs no extra fits.

# %% tags=["skip"]
def fit_tree(x, y):  # on one feature, a full-depth tree copies the y of the nearest x
    order = np.argsort(x)
    cuts = (x[order][:-1] + x[order][1:]) / 2  # halfway between neighbours
    return lambda new_x: y[order][np.searchsorted(cuts, new_x)]

# %% tags=["skip"]
def bagging_errors(x, y, B=50):
    at_x, at_typical, unseen = [], [], []  # each gets a row per tree
    for rows in rng.integers(len(y), size=(B, len(y))):  # B bootstrap samples
        tree = fit_tree(x[rows], y[rows])
        at_x.append(tree(x))
        at_typical.append(tree(typical_x))
        unseen.append(np.bincount(rows, minlength=len(y)) == 0)  # True for the rows that it missed
    by_all_trees = np.mean(at_x, axis=0)
    by_unseen = np.mean(at_x, axis=0, where=unseen)
    miss = np.mean(at_typical, axis=0) - problem.truth(typical_x)
    return {
        "training": np.mean((y - by_all_trees) ** 2),
        "out of bag": np.mean((y - by_unseen) ** 2),
        "true": np.mean(miss**2) + noise_sd**2,
    }

# %%
bagging = pd.DataFrame([bagging_errors(x, y) for x, y in zip(all_x[:40], all_y[:40])])
bv.show(
    ranges(dict(bagging), title="Bagged trees: average, and the middle 80%"),
    alt="For bagged trees, training MSE is a small fraction of the true test MSE, while out-of-bag "
    "error is close to it on average.",
)

# %% [markdown] tags=["show"]
# Predict each row with only the trees that never saw it.

# %% [markdown]
# The training MSE of bagged trees is useless as an estimate. The out-of-bag error is about right on average, and noisy, much like a CV score. In scikit-learn, pass `oob_score=True` to a forest, and find the predictions in `oob_prediction_`.

# %% [markdown] slide="Predict: is the winner's CV score honest?"
# ## The winner's score
#
# Now let cross-validation choose the degree on each training set. We use leave-one-out, since it is so cheap here.

# %% tags=["skip"]
# loo[i, j] holds the squared held-out residuals of training set i, at degrees[j].
loo = np.array([[loo_errors(x, y, degree) for degree in degrees] for x, y in zip(all_x, all_y)])

# %%
bv.checkin("06-winning-cv-score")

# %% slide="The lowest CV score is too low"
scores = loo.mean(axis=2)  # a row per repeat, a column per degree
lowest = scores.argmin(axis=1)
pd.DataFrame({
    "CV score": [scores[:, degrees == 5].mean(), scores[repeats, lowest].mean()],
    "true test MSE": [true[:, degrees == 5].mean(), true[repeats, lowest].mean()],
}, index=["degree 5, fixed beforehand", "the winner"]).rename_axis(columns="average").round(3)

# %% [markdown] tags=["step"]
# Choose by cross-validation. Report from rows that took no part in the choice.

# %% [markdown]
# It is the same trap as before, though shallower: the winner's score is some 5 to 10% too low. With hundreds of candidates it can be much worse. If you cannot spare a test set, treat "tune, then refit" as one method and cross-validate all of it, tuning afresh inside each round. That is **nested cross-validation**.

# %% [markdown] slide="Among near equals, the one-SE rule takes the simplest"
# ## The one-standard-error rule
#
# Near its lowest point a CV curve is almost level, and luck picks the winner. A CV score is a mean of $K$ fold scores, so it has a rough standard error (SE): their standard deviation divided by $\sqrt{K}$. (For leave-one-out, $K = n$.) The **one-standard-error rule** takes the *simplest* candidate whose score is within one standard error of the lowest.

# %%
se = loo.std(axis=2, ddof=1) / np.sqrt(n_train)
limit = (scores + se)[repeats, lowest]
simplest = (scores <= limit[:, None]).argmax(axis=1)  # the first degree under the limit
picks = {"lowest score": lowest, "one-SE rule": simplest}

# %%
shares = {}
for name, pick in picks.items():
    label = f"{name}: true test MSE {true[repeats, pick].mean():.3f}"
    shares[label] = np.bincount(pick, minlength=len(degrees)) / n_sets

top = 1.2 * plots.ceiling([*scores[0], limit[0]])
title = f"Our table: lowest at {degrees[lowest[0]]}, rule takes {degrees[simplest[0]]}"
curve = plots.curves(degrees, {("estimate", "CV score"): scores[0]}, xlabel="degree", ylabel="MSE")
bv.show(
    curve.add(plots.hline(limit[0], label="lowest + 1 SE")).but(ylim=(0, top), title=title),
    plots.bars(degrees, shares, xlabel="degree chosen", ylabel="share", title=f"All {n_sets} training sets"),
    alt="The rule takes the first degree whose score is under the line. Over many training sets "
    "it picks lower degrees, and seldom a high one.",
)

# %% [markdown]
# On the left, the rule takes the first degree under the line. On the right, the lowest score picks degree 7 or more on about 12% of training sets. The rule seldom does. That has a price: its fits have a slightly *higher* true test MSE here, because it often stops at degree 2 or 3, with some bias left. Use the rule when you value a simple model, and not in the hope of a lower error.

# %% [markdown] slide="A learning curve plots error against rows used"
# ## Learning curves: will more data help?
#
# Data costs money. To see what more of it might buy, pretend to have less: cross-validate with only some of the training rows in each round. A **learning curve** plots training MSE and the CV score against the number of rows used. Here are two, from one table of 100 rows.

# %%
X_large, y_large = problem.sample(2 * n_train, rng=rng)
four_shuffles = RepeatedKFold(n_splits=5, n_repeats=4, random_state=seed)  # steadier than one


def learning_errors(x, y, degree, n_rows):  # as scikit-learn's learning_curve finds them
    errors = []
    for kept, held_out in four_shuffles.split(x):
        used = rng.permutation(kept)[:n_rows]
        model = fit(x[used], y[used], degree)
        errors.append([mse(model, x[used], y[used]), mse(model, x[held_out], y[held_out])])
    return np.mean(errors, axis=0)

# %%
rows_used = n_train * np.array([5, 7, 10, 13, 16]) // 10  # up to four fifths of the table
learning = {}
for degree in [2, 10]:
    errors = np.array([learning_errors(X_large[:, 0], y_large, degree, n) for n in rows_used])
    learning[degree] = {("train", "training MSE"): errors[:, 0], ("estimate", "CV score"): errors[:, 1]}

top = 2.5 * max(pair["estimate", "CV score"][-1] for pair in learning.values())  # wild fits run off
look = {"xlabel": "rows used", "ylabel": "MSE", "ylim": (0, top)}
bv.show(
    *[plots.curves(rows_used, learning[d], title=f"Degree {d}", **look) for d in learning],
    alt="For degree 2 the two curves are close together, and nearly level. For degree 10 they "
    "start far apart, and are still closing.",
)

# %% [markdown]
# For degree 2 the curves run close together. For degree 10 they start far apart, and are still closing. Trust the gaps more than the heights: a table of 100 rows can be noisier or quieter than average, and that moves all four curves together.

# %% slide="Predict: which model gains more from ten times the data?"
bv.checkin("06-learning-curve")

# %% slide="More data closes the gap, and leaves a polynomial's bias"
gains = {}
for degree in [2, 10]:
    for n in [rows_used[-1], 10 * rows_used[-1]]:
        sized = problem.replace(n_train=n)
        gains[degree, n] = bv.decompose(bv.Polynomial(degree), sized, n_repeats=300, rng=seed)

terms = {
    "noise": [result.noise for result in gains.values()],
    "bias2": [max(result.bias2, 0) for result in gains.values()],  # an estimate can dip below 0
    "variance": [result.variance for result in gains.values()],
}
labels = [f"degree {degree}\n{n} rows" for degree, n in gains]
bv.show(
    plots.bars(labels, terms, stacked=True, ylabel="expected test MSE"),
    alt="Ten times the data removes most of the variance of both models. Degree 2 had little to "
    "lose and keeps its bias², while degree 10 falls almost to the noise.",
)

# %% [markdown]
# These bars average over many tables, so their heights need not match our one table's. Degree 10 gains more. The gap between a model's two learning curves reflects variance, and more data closes it. The level at which they meet is bias² plus noise. Degree 2 is already near that level, and only a more flexible model will lower it. Degree 10 has a gap left to close, and ends almost at the noise.
#
# From the curves alone you cannot tell how much of the level is bias² and how much is noise. Lesson 11 returns to that. And for methods that grow more flexible as rows are added, such as trees, the level itself can keep falling.

# %% [markdown] slide="Recap: choose by CV, report from untouched rows"
# ## Recap

# %% [markdown] tags=["show"]
# | Estimate | Fits needed | On average |
# |---|---|---|
# | training MSE | 1 | too low |
# | validation set | 1 | high, and noisy |
# | $K$-fold | $K$ | slightly high |
# | leave-one-out | $n$, or 1 for least squares | about right |
# | out of bag | no extra ones | about right |
# | the winner's score | no extra ones | too low |

# %% [markdown]
# Now do [the exercises](../exercises/06_cross_validation.ipynb). Then [lesson 7](07_smoothers.ipynb) tunes four methods by cross-validation, and takes their errors apart.
