# %% [markdown]
# # 2. Training error and test error
#
# Here is a way to get an MSE of exactly zero on almost any table, without learning anything from it. What is wrong with it, and what should we measure in its place?
#
# By the end you will be able to split a table and score a model fairly, say how far one split can be trusted, and spot a test set that has leaked. Allow about 60 minutes.

# %% tags=["skip"]
import numpy as np
import pandas as pd
from sklearn.datasets import load_diabetes
from sklearn.feature_selection import r_regression
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsRegressor

import bvlab as bv
from bvlab import plots

seed = 0  # change it, and everything below is drawn afresh
noise_sd = 0.4  # σ, the size of the noise in the simulated tables
n_train = 60  # their rows for training; a third as many again are for testing
rng = np.random.default_rng(seed)


def mse(y, predictions):
    return np.mean((y - predictions) ** 2)

# %% [markdown] slide="A memoriser repeats the nearest answer that it has seen"
# ## A model that memorises
#
# We return to the bridge of lesson 1, which `bv.problems.cubic()` has ready-made. This time we have readings from 80 days, at random temperatures.
#
# The straight line gets a rival, which scikit-learn calls a nearest-neighbour model. We will use a plainer name.

# %% [markdown] tags=["show"]
# The **memoriser** stores the training set.
#
# Asked about any $x$, it finds the stored point with the nearest $x$, and repeats that point's $y$.

# %%
n_test = n_train // 3
n_rows = n_train + n_test
temperatures = rng.uniform(-10, 30, size=n_rows)
problem = bv.problems.cubic().replace(inputs=temperatures, noise_sd=noise_sd)
X, y = problem.sample(rng=rng)

# %% tags=["show"]
models = {
    "line": LinearRegression(),
    "memoriser": KNeighborsRegressor(n_neighbors=1),
}
for model in models.values():
    model.fit(X, y)

# %% slide="The memoriser has a perfect training MSE"
panels = []
for name, model in models.items():
    title = f"{name}: training MSE {mse(y, model.predict(X)):.2f}"
    panels.append(plots.fit(model, train=(X, y), title=title))
bv.show(
    *panels,
    alt="The line passes between the points. The memoriser jumps up and down to pass through "
    "every one, for a training MSE of zero.",
)

# %% [markdown]
# The nearest stored point to a training point is that point itself. So the memoriser gets every one exactly right, and its training MSE is zero. That is better than the truth, which scores about $\sigma^2 = 0.16$.

# %% slide="Predict: how will the memoriser do on new days?"
bv.checkin("02-memoriser")

# %% [markdown] slide="To measure error on new data, hide some rows"
# ## Splitting a table
#
# We already know the readings in our table. A model is only useful for the days that we have *not* seen, so that is where its error matters. Doing well there is called **generalising**.
#
# We need not wait for new days. Before fitting, we can hide some rows, and later pretend that they are new. A teacher does the same, by keeping the exam questions out of the homework.

# %% [markdown] tags=["show"]
# The hidden rows are the **test set**, and the rest are the training set. The MSE on the test set is the **test MSE**.

# %% [markdown]
# To **split** the table, shuffle the row numbers and cut the list in two. Here 20 of the 80 rows go to the test set.

# %% tags=["show"]
rows = rng.permutation(n_rows)  # the row numbers, shuffled
test, train = rows[:n_test], rows[n_test:]

for model in models.values():
    model.fit(X[train], y[train])  # forgets the earlier fit

# %% [markdown]
# We shuffle because tables often come sorted, and then the last rows are unlike the others. We pick from `X` and `y` with the same row numbers, so that each $x$ stays with its own $y$.
#
# Each model is fitted once, to the training rows only. Now we draw that one fit against both sets of points.

# %% slide="The line misses test points much as it misses training points"
def both_sets(model):
    look = {"residuals": True, "xlim": plots.limits([X], margin=0.03), "ylim": plots.limits([y])}
    return [
        plots.fit(model, train=(X[train], y[train]), title="Training residuals", **look),
        plots.fit(model, test=(X[test], y[test]), title="Test residuals", **look),
    ]


bv.show(
    *both_sets(models["line"]),
    alt="The line's residuals are of a similar size on the training points and on the test points.",
)

# %% slide="The memoriser misses only the test points"
bv.show(
    *both_sets(models["memoriser"]),
    alt="The memoriser has no residuals on the training points, and large ones on the test points.",
)

# %% [markdown] slide="On new data, the memoriser loses"
# The line's strokes are of a similar length in both panels. The memoriser has no strokes on the left, and plenty on the right. Its jumps follow the noise of particular days, and other days have other noise.
#
# Our 20 test points give only a rough score. Since this is a simulation, we can also make 10,000 new days, to see what the test set is trying to estimate.

# %%
X_new, y_new = problem.replace(inputs=rng.uniform(-10, 30, size=10_000)).sample(rng=rng)

parts = {
    f"{n_train} training rows": (X[train], y[train]),
    f"{n_test} test rows": (X[test], y[test]),
    "10,000 new days": (X_new, y_new),
}
table = pd.DataFrame(index=list(models)).rename_axis(columns="MSE on")
for part, (X_part, y_part) in parts.items():
    table[part] = [mse(y_part, model.predict(X_part)) for model in models.values()]
table.round(3)

# %% [markdown] tags=["step"]
# A low training MSE does not promise a low test MSE.

# %% [markdown]
# The first column picks the memoriser, and the last column picks the line. On new days the memoriser scores roughly $2\sigma^2 = 0.32$. It pays for noise twice: once in the new reading, and once in the old reading that it copies. The two noises are **independent**, meaning that one tells you nothing about the other, and the variances of independent things add up.
#
# The middle column is the only fair score that we would have in real life. It is not exact, and with so few rows it can even put the two models in the wrong order. We will come back to that.

# %% [markdown] slide="Split, fit on one part, and score on both"
# ## Training error is optimistic
#
# The memoriser is an extreme case. Does an ordinary least-squares fit flatter itself too? Let us go back to the 442 diabetes patients.

# %% [markdown] tags=["show"]
# Scikit-learn's `train_test_split` shuffles and cuts just as we did. Its `random_state` is a seed for the shuffle, so each value gives a different split.

# %% tags=["show"]
def split_and_score(model, X, y, random_state):
    X_train, X_test, y_train, y_test = train_test_split(
        X, y, test_size=0.25, random_state=random_state
    )
    model.fit(X_train, y_train)
    train_mse = mse(y_train, model.predict(X_train))
    test_mse = mse(y_test, model.predict(X_test))
    return train_mse, test_mse

# %% slide="Predict: is test MSE always above training MSE?"
bv.checkin("02-always-higher")

# %% slide="Test MSE is higher on average, but not on every split"
patients, progress = load_diabetes(return_X_y=True, scaled=False)
states = rng.integers(1_000_000, size=300)
scores = [split_and_score(LinearRegression(), patients, progress, state) for state in states]
train_mses, test_mses = np.transpose(scores)  # a list of pairs becomes two arrays

title = (
    f"Average MSE: training {train_mses.mean():,.0f}, test {test_mses.mean():,.0f}\n"
    f"Test is below training in {np.mean(test_mses < train_mses):.0%} of the splits"
)
series = {("train", "training MSE"): train_mses, ("test", "test MSE"): test_mses}
both = plots.histogram(series, bins=25, xlabel="MSE", ylabel="share of splits", title=title)
bv.show(
    both.add(plots.vline(train_mses.mean(), label="their averages"), plots.vline(test_mses.mean())),
    alt="Over many splits, training MSE forms a narrow peak. Test MSE is spread much more "
    "widely, and its centre is a little higher.",
)

# %% [markdown]
# Each bar shows the share of the 300 splits whose MSE fell in that range. Look first at the two dashed lines. Training MSE averages about 2,840, and test MSE about 3,030. So training error, which is another name for training MSE, is **optimistic**: on average it is lower than the error on new data.
#
# The reason is that the training rows are used twice. Least squares picks the slopes that suit those rows best, including their noise. Then we score it on the same rows, and it gets credit for following that noise. On new rows the credit is gone.
#
# Now look at how the two overlap. In about a third of the splits, test MSE is the *lower* of the two. Some patients are hard to predict, and when most of them happen to land in the training set, the test is an easy one. So a test MSE below the training MSE is not a bug. Nor does it show that the model is unusually good.

# %% [markdown] slide="One split gives one draw from a wide range"
# ## How much one split varies
#
# In practice you often make just one split, and so get one value from that wide histogram. How far off might it be?

# %%
low, high = np.quantile(test_mses, [0.05, 0.95])
title = f"Nine splits in ten score from {low:,.0f} to {high:,.0f}"
series = {("test", ""): test_mses}
spread = plots.histogram(series, bins=25, xlabel="test MSE", ylabel="share of splits", title=title)
bv.show(
    spread.add(plots.vline(low, label="the middle nine splits in ten"), plots.vline(high)),
    alt=f"The test MSE of one split is usually somewhere from {low:,.0f} to {high:,.0f}.",
)

# %% [markdown] tags=["step"]
# Same table, same model. Only the shuffle changed.

# %% [markdown]
# The range is about 1,100 wide, which is several times the difference between the two averages. If you score 2,900 and a classmate scores 3,200 on another split, you have learned nothing about whose model is better. Compare models on the *same* split, and do not try splits until you like the score.
#
# We held out a quarter of the rows. That fraction is the **test share**. Would another share be better?

# %% slide="Predict: what does a larger test share do?"
bv.checkin("02-test-share")

# %% [markdown] slide="Try it: resplit, and change the test share"
# In the explorer, the left panel shows every patient's residual in one split. The right panel shows the two scores for 16 splits. Press **New split** a few times, and look for a split where test is below training. Then move the test share to 5%, and to 90%.

# %%
bv.explorers.resplit(patients, progress, rng=seed)

# %% [markdown] slide="A row can train the model or test it, but not both"
# At 5% the test scores jump about, because each rests on 23 patients. At 90% the model has only 44 patients to learn from. It follows them closely, so its training MSE falls, while its test MSE rises.

# %% [markdown] tags=["show"]
# - **Few test rows:** a good fit, and an unreliable score.
# - **Few training rows:** a poor fit, and training MSE is more optimistic than ever.
# - A test share of 20% to 30% is a common compromise.

# %% [markdown]
# What steadies the score is the *number* of test rows. A test MSE is an average, and the standard deviation of an average of $m$ independent values shrinks like $1/\sqrt{m}$. To halve the wobble, you need four times as many new rows. Lesson 6 shows how to get more out of a small table.
#
# The test rows are not lost for ever. Once you have your score, you can fit the model again on the whole table, and use that fit. It has had more data, so it will usually be slightly better than the one that you tested.

# %% [markdown] slide="Leakage: the model has seen the test set after all"
# ## Leakage
#
# A test score is fair only if the test rows are as new to the model as tomorrow's rows will be.

# %% [markdown] tags=["show"]
# **Leakage** is when information about the test rows reaches the model, although it would not be there in real use.
#
# It causes no error message. It only makes the score look good.

# %% [markdown] tags=["step"]
# Suppose that two copies of the hospital's file were joined by accident, so that every patient appears twice.

# %% [markdown]
# This is the simplest kind of leak. We split at random, as before, and average the test MSE over 20 splits.

# %%
n_averaged = 20
twice = np.tile(np.arange(len(progress)), 2)  # each row number, twice
tables = {
    "each patient once": (patients, progress),
    "each patient twice": (patients[twice], progress[twice]),
}

# %% slide="With every patient entered twice, the memoriser seems to win"
def average_test_mse(model, X, y):
    return np.mean([split_and_score(model, X, y, state)[1] for state in states[:n_averaged]])


rivals = {"least squares": LinearRegression(), "memoriser": KNeighborsRegressor(n_neighbors=1)}
results = {}
for name, model in rivals.items():
    results[name] = [average_test_mse(model, X, y) for X, y in tables.values()]

series = {("a", "least squares"): results["least squares"], ("c", "memoriser"): results["memoriser"]}
bv.show(
    plots.bars(list(tables), series, ylabel="test MSE"),
    alt="With each patient once, the memoriser has over twice the test MSE of least squares. With "
    "each patient twice, it seems to be the better model.",
)

# %% [markdown]
# On the honest table, the memoriser has more than twice the error of least squares. On the doubled table it seems to win. Three test rows in four have a twin in the training set, and the memoriser simply looks them up. It would do no better than before on a new patient.
#
# Exact copies are easy to remove. Near copies, such as two visits by one patient, leak in the same way. Keep all of a patient's rows on one side of the split.

# %% [markdown] slide="Choose the 15 most promising of 2,000 useless features"
# ## Choosing features
#
# The next experiment has no repeated rows, and nothing to learn.

# %% [markdown] tags=["show"]
# We make a table with 80 rows and 2,000 features, in which every number is random. The target is pure noise. So on new rows, no model can average an MSE below $\sigma^2 = 0.16$.

# %% [markdown]
# With more features than rows, least squares could match the target perfectly, like the memoriser. So we do something that sounds sensible, and keep only the 15 features that are most correlated with the target. **Correlation** measures, from −1 to 1, how closely two columns follow a straight line when you plot one against the other. Zero means not at all, and the sign is that of the slope. `r_regression` works it out for every feature.

# %% tags=["show"]
n_features, keep = 2000, n_train // 4


def best_features(X, y):
    correlations = r_regression(X, y)  # one per column
    order = np.argsort(np.abs(correlations))  # weakest first
    return order[-keep:]

# %% slide="Predict: choose features, then split, then fit"
bv.checkin("02-choose-then-split")

# %% [markdown] slide="The only difference is which rows choose the features"
# We will try it both ways. The features are chosen either on all 80 rows, or on the 60 training rows alone. Least squares is always fitted to those 60, and tested on the other 20. We do this on 100 new tables, so that luck does not decide. (Random rows need no shuffle.)

# %% tags=["show"]
def score(X, y, n_choosing):
    """The first n_choosing rows choose the features."""
    chosen = X[:, best_features(X[:n_choosing], y[:n_choosing])]
    model = LinearRegression().fit(chosen[:n_train], y[:n_train])
    return mse(y[n_train:], model.predict(chosen[n_train:]))


leaky, honest = [], []
for _ in range(100):
    junk = rng.random((n_rows, n_features))
    noise = rng.normal(0, noise_sd, n_rows)
    leaky.append(score(junk, noise, n_choosing=n_rows))
    honest.append(score(junk, noise, n_choosing=n_train))

# %% slide="A leak finds a pattern in pure noise"
floor = plots.vline(noise_sd**2, "noise", "noise σ²: the best possible average")
span = (0, 1.05 * max(leaky + honest))
look = {"xlabel": "test MSE", "ylabel": "share of tables", "xlim": span, "bins": 20}
panels = []
for rows_used, mses in {"all rows": leaky, "training rows": honest}.items():
    title = f"Chosen on {rows_used}: average {np.mean(mses):.2g}"
    panels.append(plots.histogram({("test", ""): mses}, title=title, **look).add(floor))
bv.show(
    *panels,
    share_y=True,
    alt="When all rows choose the features, test MSE is nearly always below the noise variance. "
    "When only training rows choose, it is mostly above it.",
)

# %% [markdown]
# On the left, the model seems to remove about 45% of the error, from data with no pattern in it. Among 2,000 features, some match the target by luck. We kept those that were lucky on the test rows as well as on the training rows. On the right, the test rows had no say, and they report correctly that the model is worse than useless.
#
# Choosing features is part of fitting. So is anything else that learns from the data, such as filling in missing values or picking the best of several models. **Split first.** Then do all of it with the training rows alone.
#
# A feature can leak too. A column such as "dose prescribed a year later" would predict the diabetes target well, in both parts of any split. But nobody knows it on the day when the prediction is needed. One question catches all these leaks: *would I have this information when I use the model for real?*

# %% [markdown] slide="Recap: judge a model on rows that it has never seen"
# ## Recap

# %% [markdown] tags=["show"]
# - Training MSE is optimistic on average. A memoriser makes it zero.
# - Test MSE estimates the error on new data, which is the one that matters.
# - One split is a noisy estimate, and can even fall below training MSE.
# - Split first, and let nothing about the test rows shape the model.

# %% [markdown]
# Now do [the exercises](../exercises/02_train_test.ipynb). The [glossary](glossary.ipynb) has the terms and the notation. The line was too stiff for our cubic, and the memoriser too eager. [Lesson 3](03_overfitting.ipynb) looks at what lies between them.
