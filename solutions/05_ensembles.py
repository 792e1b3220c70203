# %% [markdown]
# # Exercises 5: ensembles
#
# These go with [lesson 5](../lessons/05_ensembles.ipynb).

# %%
import numpy as np
from sklearn.tree import DecisionTreeRegressor

from bvlab.teach import key

# %% [markdown]
# ## One split by hand
#
# Five training points have $x$ = 1, 2, 3, 4, 5 and $y$ = {{y: 1, 2, 6, 7, 11}}. You fit a regression tree of depth 1. What does it predict at $x = {{x0: 2.8}}$? Each candidate cut lies halfway between two neighbouring $x$.

# %% tags=["answer"]
stump_prediction = np.mean([6, 7, 11])

# %%
def one_split(y, x0):
    x, y, cuts = np.arange(1, 6), np.array(y), [1.5, 2.5, 3.5, 4.5]
    sums = [sum(np.sum((side - side.mean()) ** 2) for side in (y[x < cut], y[x > cut])) for cut in cuts]
    with_x0 = {cut: (x < cut) == (x0 < cut) for cut in cuts}
    best = cuts[np.argmin(sums)]
    leaf = y[with_x0[best]]
    mistakes = {
        f"That is the mean of the other leaf. Check which side of the cut {x0} falls on.": y[~with_x0[best]].mean(),
        "That is the y of the nearest point, which a deep tree would give. This tree has only two leaves.": y[abs(x - x0).argmin()],
        "That is the mean of all five, before any split.": y.mean(),
        **{f"You cut at {cut}. Another cut leaves a smaller sum of squared residuals.": y[with_x0[cut]].mean() for cut in cuts if cut != best},
        "That is the cut. The question asks for the prediction.": best,
    }
    if len(leaf) > 2:
        mistakes["That is the median of a leaf. A leaf predicts its mean."] = np.median(leaf)
    # A wrong value that two mistakes give is proof of neither.
    mistakes = {message: value for message, value in mistakes.items() if value == leaf.mean() or list(mistakes.values()).count(value) == 1}
    side = "left" if x0 < best else "right"
    return key.Variant(leaf.mean(), mistakes, y=", ".join(map(str, y)), x0=x0, sums=sums, cut=best, side=side, leaf=leaf, mean=leaf.mean())


def any_split(rng):
    y = rng.integers(1, 13, size=5) + rng.integers(0, 9)
    y[0] += -y[:3].sum() % 3  # Every mean of three is a whole number.
    y[4] += -y[2:].sum() % 3
    drawn = one_split(y, (10 * rng.integers(2, 5) + rng.choice([-3, -2, -1, 1, 2, 3])) / 10)
    lowest, second, _, highest = sorted(drawn.values["sums"])
    return drawn if len(set(y)) == 5 and second - lowest >= 2 and highest < 100 else None


key.number(
    "stump_prediction", stump_prediction, points=1, reteach="Regression trees",
    hints=["There are four possible cuts. For each, find the mean on both sides.", "Add up the squared residuals on both sides, and keep the cut with the smallest total.", "Which side of that cut is the new x on? The tree predicts that side's mean."],
    mistakes=one_split([1, 2, 6, 7, 11], 2.8).mistakes, variant=any_split,
)

# %% [markdown]
# The cuts at 1.5, 2.5, 3.5 and 4.5 leave sums of squared residuals of {{sums: 41, 14.5, 22 and 26}}. So the tree cuts at {{cut: 2.5}}. The point {{x0: 2.8}} falls on the {{side: right}}, where the mean of {{leaf: 6, 7 and 11}} is {{mean: 8}}.

# %% [markdown]
# ## The variance of ten trees
#
# At some test point, a tree grown on a bootstrap sample has variance {{v: 4}}. Two such trees from the same training set have correlation {{rho: 0.3}}. What is the variance of the average of ten? Give two decimals.

# %% tags=["answer"]
ten_trees_variance = 0.3 * 4 + (1 - 0.3) * 4 / 10

# %%
def ten_trees(v, rho):
    shared, own = rho * v, (1 - rho) * v
    total = shared + own / 10
    mistakes = {
        "That would hold for independent trees. These are correlated.": v / 10,
        "That is the floor, which only endlessly many trees reach.": shared,
        "That is the part that fades. Add the part that stays.": own / 10,
        "That is the formula for two trees.": shared + own / 2,
        "You divided the whole variance by B and added the floor, so the shared part is counted twice.": shared + v / 10,
        "You swapped the parts. The share ρ stays, and the rest fades.": own + shared / 10,
        f"The {v} is already a variance, so do not square it.": v * total,
    }
    return key.Variant(total, mistakes, v=v, rho=rho, shared=shared, own=own, total=total)


def any_ten_trees(rng):
    v, percent = rng.integers(2, 25), 5 * rng.integers(3, 16)
    return ten_trees(v, percent / 100) if v * percent % 10 == 0 else None  # Two decimals are then exact.


key.number(
    "ten_trees_variance", ten_trees_variance, points=1, reteach="What averaging can do",
    hints=["Split one tree's variance into a shared part and a part that is each tree's own.", "Only the part that is not shared is divided by B."],
    mistakes=ten_trees(4, 0.3).mistakes, variant=any_ten_trees,
)

# %% [markdown]
# The shared part, $\rho v$ = {{shared: 1.2}}, stays. The other {{own: 2.8}} is divided by ten, for a total of {{total: 1.48}}. Ten trees have already removed nine tenths of what can be removed.

# %% [markdown]
# ## Measure the correlation
#
# `predictions` holds predictions at one test point. It has a row for each of many training sets, and two columns: one for each of two trees grown on that training set. Write `tree_correlation`, which returns the correlation $\rho$ between the two trees. Any of the usual estimates is accepted.

# %% tags=["answer"]
def tree_correlation(predictions):
    """The correlation between two trees' predictions. predictions: (n_repeats, 2)."""
    deviations = predictions - predictions.mean(axis=0)
    return np.mean(deviations[:, 0] * deviations[:, 1]) / np.mean(deviations**2)

# %%
def two_trees(rho):
    def draw(rng):
        raw = rng.multivariate_normal([0, 0], [[1, rho], [rho, 1]], size=rng.integers(70, 90)) ** 3
        # Equal means and spreads, so that every usual estimate of ρ agrees.
        return (((raw - raw.mean(axis=0)) / raw.std(axis=0) * rng.uniform(0.5, 4) + rng.uniform(3, 9)).round(3),)

    return draw


key.code(
    "tree_correlation", tree_correlation, points=2, reteach="Bagging", inputs=[two_trees(rho) for rho in (0.6, 0.9, -0.7, 0.75)], rtol=0.008, n_cases=4,
    also=[lambda p: 1 - 2 / (1 + 2 * p.mean(axis=1).var(ddof=1) / p.var(axis=1, ddof=1).mean())],  # the intraclass correlation
    example=lambda rng: (np.column_stack([[1.0, 1, 3, 7], rng.permutation([1.0, 1, 3, 7])]),),
    hints=["Start from each prediction's deviation from the mean over training sets.", "The covariance is the average product of the two columns' deviations. Divide it by the variance of one tree."],
    mistakes={
        "That is the covariance. Divide it by the variance of one tree.": lambda p: np.cov(p.T)[0, 1],
        "You multiplied the predictions themselves. Subtract their means first.": lambda p: np.mean(p[:, 0] * p[:, 1]) / np.mean(p**2),
        "Your covariance multiplies the predictions themselves. Multiply their deviations from the mean.": lambda p: np.mean(p[:, 0] * p[:, 1]) / p.var(),
        "You divided by a standard deviation. The covariance is in squared units, so divide by a variance.": lambda p: np.cov(p.T)[0, 1] / p.std(),
        "You worked along the rows. Means and correlations here are over training sets, down the columns.": lambda p: np.corrcoef(p)[0, 1],
        "Your covariance divides by n − 1, as `np.cov` does, and your variance by n. Use the same for both.": lambda p: np.cov(p.T)[0, 1] / p.var(),
        "That is the whole matrix of correlations. Return the one entry for the two different trees.": lambda p: np.corrcoef(p.T),
    },
)

# %% [markdown]
# `np.corrcoef(predictions.T)[0, 1]` gives the same number. The correlation is over *training sets*, at one $x$. It does not ask whether two fitted curves look alike along $x$: any two good fits do.

# %% [markdown]
# ## Bagging that does nothing
#
# `bagged_mean_of` should bag any `fit_and_predict`, a function that fits a model to `X, y` and returns one prediction. But whatever `n_fits` is, it gives the same answer as a single fit to all the rows. Find the fault and repair it.

# %% tags=["answer"]
def bagged_mean_of(fit_and_predict, X, y, n_fits, rng):
    """The average of fit_and_predict over n_fits bootstrap samples."""
    predictions = []
    for _ in range(n_fits):
        rows = rng.choice(len(y), size=len(y), replace=True)
        predictions.append(fit_and_predict(X[rows], y[rows]))
    return np.mean(predictions)

# %%
def broken(fit_and_predict, X, y, n_fits, rng):
    """The average of fit_and_predict over n_fits bootstrap samples."""
    predictions = []
    for _ in range(n_fits):
        rows = rng.choice(len(y), size=len(y), replace=False)
        predictions.append(fit_and_predict(X[rows], y[rows]))
    return np.mean(predictions)


def count_rows(X, y):
    """A function that returns how many rows it is given."""
    return len(y)


def rows_are_whole(X, y):
    """A function that returns 1 if y equals x in every row, and else 0."""
    return float(np.array_equal(X[:, 0], y))


def count_different_rows(X, y):
    """A function that returns how many different rows it is given."""
    return len(set(X[:, 0].tolist()))


def largest_y(X, y):
    """A function that returns the largest y that it is given."""
    return y.max()


def counting(period):
    calls = []

    def count_calls(X, y):
        """A function that returns 1, 4, 9 and so on, call after call."""
        calls.append(None)
        return ((len(calls) - 1) % period + 1) ** 2

    return count_calls


def table(probe, n, n_fits, order=1):
    def draw(rng):
        y = np.arange(1.0, n + 1)[::order] ** 2 * rng.integers(1, 4)
        return probe, y[:, None], y, n_fits, rng

    return draw


def drawn_by(draw):
    return lambda fit, X, y, n_fits, rng: np.mean([fit(*draw(X, y, rng)) for _ in range(n_fits)])


def with_rows(choose):
    def draw(X, y, rng):
        rows = choose(len(y), rng)
        return X[rows], y[rows]

    return drawn_by(draw)


key.repair(
    "bagged_mean_of", bagged_mean_of, points=2, reteach="Bagging", rtol=0.08,
    inputs=[table(count_rows, 4, 3), table(counting(3), 2, 3), table(counting(6), 2, 6), table(rows_are_whole, 9, 5), table(count_different_rows, 12, 200), table(count_different_rows, 4, 500), table(largest_y, 4, 1200), table(largest_y, 4, 1200, order=-1)],
    broken=broken, nudge="Print `np.sort(rows)` a few times. How do the samples differ?",
    hints=["Which rows does each fit get?", "A bootstrap sample repeats some rows and leaves others out."],
    mistakes={
        "Your samples are too small. A bootstrap sample has as many rows as the training set, some of them repeats.": with_rows(lambda n, rng: rng.choice(n, n // 2)),
        "Your samples differ now, but only because they are smaller. A bootstrap sample is as large as the training set.": with_rows(lambda n, rng: rng.choice(n, n // 2, replace=False)),
        "Your samples never hold the last row. `rng.integers(0, n)` already stops just before n.": with_rows(lambda n, rng: rng.integers(0, n - 1, n)),
        "Your samples never hold the first row. Row numbers start at 0.": with_rows(lambda n, rng: rng.integers(1, n, n)),
        "In your samples, X and y no longer belong together. Draw the row numbers once, and use them for both.": drawn_by(lambda X, y, rng: (rng.choice(X, len(y)), rng.choice(y, len(y)))),
    },
)

# %% [markdown]
# Drawing $n$ rows from $n$ without replacement only shuffles them. Every fit was the same, so $\rho = 1$ and averaging gained nothing.

# %% [markdown]
# ## Boosting from scratch
#
# Write `boosted_predictions`. Start from the mean of `y`. At each of `n_stages` stages, fit a `DecisionTreeRegressor(max_depth=1)` to the current residuals, and add `rate` times its predictions. Return the final predictions at `X_new`. Do not use `sklearn.ensemble`.

# %% tags=["answer"]
def boosted_predictions(X, y, X_new, n_stages, rate):
    """Predictions at X_new, shape (m,), from boosted trees of depth 1."""
    fitted, predictions = np.full(len(y), y.mean()), np.full(len(X_new), y.mean())
    for _ in range(n_stages):
        tree = DecisionTreeRegressor(max_depth=1).fit(X, y - fitted)
        fitted += rate * tree.predict(X)
        predictions += rate * tree.predict(X_new)
    return predictions

# %%
def boosting_with(start=np.mean, target=lambda y, fitted: y - fitted, inner=None, outer=None, depth=1):
    def wrong(X, y, X_new, n_stages, rate):
        fitted, predictions = np.full(len(y), start(y)), np.full(len(X_new), start(y))
        for _ in range(n_stages):
            tree = DecisionTreeRegressor(max_depth=depth).fit(X, target(y, fitted))
            fitted += (rate if inner is None else inner) * tree.predict(X)
            predictions += (rate if outer is None else outer) * tree.predict(X_new)
        return predictions

    return wrong


def wavy_data(rng):
    X = rng.uniform(0, 6, (rng.integers(12, 20), 1))
    y = rng.uniform(-2, 2) + np.sin(X[:, 0]) + rng.normal(0, 0.3, len(X))
    return X, y, rng.uniform(0, 6, (rng.integers(3, 7), 1)), int(rng.integers(2, 9)), rng.uniform(0.1, 0.8)


def at_whole_numbers(rng):
    X, y, X_new, *settings = wavy_data(rng)
    return X, y, X_new.astype(int), *settings


key.code(
    "boosted_predictions", boosted_predictions, points=3, reteach="Boosting", inputs=[wavy_data, at_whole_numbers], n_cases=6,
    forbid=["sklearn.ensemble", "xgboost", "lightgbm"],
    example=lambda rng: (np.array([[1.0], [2], [3]]), 6.0 * rng.integers(0, 5, size=3), np.array([[0.0], [4]]), int(rng.integers(1, 4)), 0.5),
    hints=["Keep two running totals: the fit at X, and the fit at X_new.", "The residuals are y minus the running fit at X, so they change at every stage.", "Add rate times the new tree's predictions to both totals."],
    mistakes={
        "You started from zero. Start from the mean of y.": boosting_with(start=lambda y: 0.0),
        "Every tree was fitted to y itself. Fit it to what the current fit gets wrong.": boosting_with(target=lambda y, fitted: y),
        "Your residuals have the wrong sign. They are y minus the fit.": boosting_with(target=lambda y, fitted: fitted - y),
        "Your residuals never change, so every stage adds the same tree. Update the fit at X as well.": boosting_with(inner=0),
        "You added each tree whole. Multiply it by the learning rate.": boosting_with(inner=1, outer=1),
        "The fit at X needs the learning rate too, or the residuals belong to another model.": boosting_with(inner=1),
        "Your trees have depth 2, as in the lesson. This question asks for depth 1.": boosting_with(depth=2),
        "Your trees have no limit on their depth. Give them max_depth=1.": boosting_with(depth=None),
    },
)

# %% [markdown]
# This is `GradientBoostingRegressor(max_depth=1)` with squared error. Unlike bagged trees, these cannot be grown side by side: each depends on all those before it.

# %% [markdown]
# ## Which change could do harm?
#
# You have a random forest of {{size: 200}} trees and a boosted model of {{size: 200}} stages, both fitted to a table with 30 features. Which of these changes could *raise* the expected test MSE? Choose all that apply, as a list such as `["a", "b"]`.
#
# **a.** {{change: Growing}} the forest to {{trees: 2,000}} trees.
#
# **b.** Running the boosting for {{stages: 2,000}} stages.
#
# **c.** Lowering the forest's features per split from 10 to 1.
#
# **d.** Averaging the forest with a second one that has the same settings and another random seed.

# %% tags=["answer"]
harmful_changes = ["b", "c"]

# %%
def resized(size, trees, stages):
    wrong = {"d": f"Two forests of {size} trees, averaged, are one forest of {2 * size:,}."}
    if trees > size:
        wrong["a"] = "More trees leave the bias alone, and shrink the part of the variance that they do not share."
        change, rest = "Growing", "The other two changes only raise $B$."
    else:
        change, rest = "Shrinking", "Fewer trees leave more of the variance that they do not share. A second forest only raises $B$."
    right = [letter for letter in "abcd" if letter not in wrong]
    return key.Variant(right, wrong, size=size, change=change, trees=f"{trees:,}", stages=f"{stages:,}", rest=rest)


key.choice(
    "harmful_changes", harmful_changes, points=2, reteach="Random forests", partial=True,
    hints=["For each change, ask what happens to bias² and what happens to variance.", "A change is safe if it leaves the average fit alone and can only lower the variance."],
    wrong=resized(200, 2000, 2000).mistakes,
    variant=lambda rng: resized(100 * rng.integers(1, 5), rng.choice([3, 5, 10, 1000, 2000, 5000]), rng.choice([1000, 2000, 5000])),
)

# %% [markdown]
# More stages can add more variance than they remove bias². Fewer features per split can add more bias² than they remove variance. {{rest: The other two changes only raise $B$.}}

# %% [markdown]
# ## Is a bigger forest worth it?
#
# You cannot see $v$ or $\rho$, but a simulation has given you the variance of a forest at two sizes: `small_variance` with `small_B` trees, and `large_variance` with `large_B` trees. Write `variance_floor`, which returns the variance that the forest would have with endlessly many trees.

# %% tags=["answer"]
def variance_floor(small_B, small_variance, large_B, large_variance):
    """The variance of an endless forest, from the variances of two finite ones."""
    return (large_B * large_variance - small_B * small_variance) / (large_B - small_B)

# %%
def two_forests(rng):
    v, rho, small, large = rng.uniform(0.5, 9), rng.uniform(0.05, 0.7), int(rng.integers(1, 7)), int(rng.integers(8, 40))
    return small, rho * v + (1 - rho) * v / small, large, rho * v + (1 - rho) * v / large


def own_part(b, small, B, large):
    return (small - large) / (1 / b - 1 / B)


key.code(
    "variance_floor", variance_floor, points=3, reteach="What averaging can do", inputs=two_forests,
    example=lambda rng: (2, float(rng.integers(8, 11)), int(rng.choice([4, 6])), float(rng.integers(6, 8))),
    hints=["Write the formula as variance = floor + c / B. What are the two unknowns?", "Two sizes give two equations. Multiply each by its B.", "Subtract one equation from the other, and c drops out."],
    mistakes={
        "That is the larger forest's variance, which is still above the floor. Use both sizes to find by how much.": lambda b, small, B, large: large,
        "You always return 0. The variance falls to zero only if the trees are independent.": lambda b, small, B, large: 0.0,
        "You took the smaller forest's variance for v. That holds only if it has a single tree.": lambda b, small, B, large: (B * large - small) / (B - 1),
        "That is (1 − ρ)v, the part that fades. Return the part that stays.": own_part,
        "That is ρ. The floor is ρ times v.": lambda b, small, B, large: 1 / (1 + own_part(b, small, B, large) / (large - own_part(b, small, B, large) / B)),
    },
)

# %% [markdown]
# With $V_B = \rho v + (1 - \rho)v/B$, the product $B\,V_B$ is a straight line in $B$ whose slope is the floor $\rho v$. Two points fix a line. If the floor is close to what you already have, more trees are wasted: to do better you need more data, or trees that disagree more.

# %% [markdown]
# ## Ten times the trees
#
# The cell below fits bagged deep trees and boosted shallow trees to the same 200 noisy points, each with 1, 10 and 100 trees. It tests them on 2,000 new points.
#
# In three or four sentences, and with your own numbers: what happens to each method's test MSE from 10 trees to 100? Explain both results in terms of bias and variance. What would you tell a colleague who says, "More trees make a more complex model, so any ensemble overfits if you add enough of them"?

# %%
grove_seed = 1

# %%
from sklearn.ensemble import BaggingRegressor, GradientBoostingRegressor

grove_rng = np.random.default_rng(grove_seed)
grove_X = grove_rng.uniform(0, 6, size=(2200, 1))
grove_y = 5 * np.sin(grove_X[:, 0]) + grove_rng.normal(0, 3, size=2200)

for n_trees in [1, 10, 100]:
    ensembles = {
        "bagging": BaggingRegressor(n_estimators=n_trees, random_state=grove_seed),
        "boosting": GradientBoostingRegressor(n_estimators=n_trees, max_depth=3, learning_rate=0.25),
    }
    grove_misses = {name: grove_y[200:] - one.fit(grove_X[:200], grove_y[:200]).predict(grove_X[200:]) for name, one in ensembles.items()}
    print(f"test MSE with n_estimators={n_trees}:", ", ".join(f"{name} {np.mean(misses**2):.1f}" for name, misses in grove_misses.items()))

# %% [markdown] tags=["answer"]
# From 10 trees to 100, bagging's test MSE stays about level or falls a little, while boosting's clearly rises. Bagging averages trees that are all grown in the same way, so more of them leave the bias alone and remove only the variance that they do not share, most of which has gone by 10. Each boosted tree is fitted to the residuals of those before it, which lowers the bias at first, but later trees mostly follow the noise and add variance. So the colleague is right about boosting, which must be stopped in time, and wrong about bagging, whose error levels off at a floor.

# %%
key.written(
    "ten_times_the_trees", reteach="Boosting",
    hints=["For each method, compare the step from 1 tree to 10 with the step from 10 to 100.", "What is a new tree fitted to in bagging, and what in boosting? Is it averaged with the others, or added to them?"],
    rubric={
        "Compares the two methods from 10 trees to 100, with numbers from the output": 1,
        "Explains both results by what an extra tree does to bias or variance": 1,
        "Judges the colleague's claim for each of the two methods": 1,
    },
    variant=lambda rng: key.Variant(data={"grove_seed": int(rng.integers(10_000))}),
)
