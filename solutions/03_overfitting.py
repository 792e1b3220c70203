# %% [markdown]
# # Exercises 3: overfitting
#
# These go with [lesson 3](../lessons/03_overfitting.ipynb). The cell below gives you `mse` from lesson 1. `bv.Polynomial` accepts `x` as a flat array, so you need not reshape it.

# %%
import numpy as np

import bvlab as bv
from bvlab.teach import key


def mse(y, predictions):
    return np.mean((y - predictions) ** 2)

# %% [markdown]
# ## Read the table
#
# Five polynomials were fitted to one training set, and scored on a very large test set.
#
# | | degree | training MSE | test MSE |
# |---|---|---|---|
# | **a.** | {{a: 1 | 9.0 | 9.4}} |
# | **b.** | {{b: 3 | 4.1 | 5.6}} |
# | **c.** | {{c: 5 | 2.2 | 3.9}} |
# | **d.** | {{d: 8 | 1.7 | 4.4}} |
# | **e.** | {{e: 12 | 0.6 | 9.4}} |
#
# Which of them does the table show to be overfitting? Choose all that apply, as a list such as `["a", "b"]`.

# %% tags=["answer"]
shown_to_overfit = ["d", "e"]

# %%
def table_of(degrees, train, test):
    rows = dict(zip("abcde", zip(degrees, train, test)))
    best, lowest, highest = degrees[np.argmin(test)], min(degrees), max(degrees)
    wrong = {}
    for letter, degree in zip(rows, degrees):
        if degree == lowest:
            wrong[letter] = f"Degree {degree} has a high test MSE, but more flexibility lowers it. That is the other kind of failure."
        elif degree < best:
            wrong[letter] = f"Degree {degree} has a gap, but does any simpler model in the table beat it on test data?"
        elif degree == best:
            wrong[letter] = f"Degree {degree} has a gap, as even the best model does. Does any simpler model in the table beat it on test data?"
    return key.Variant(
        [letter for letter in rows if letter not in wrong], wrong, best=best, ends=[lowest, highest],
        above=sorted(d for d in degrees if d > best), below=sorted(d for d in degrees if d < best),
        **{letter: "{} | {:.1f} | {:.1f}".format(*row) for letter, row in rows.items()},
    )


def any_table(rng):
    def rising(low, high, size, step=1):
        return np.sort(rng.choice(np.arange(low, high, step), size=size, replace=False))

    # In tenths. Test MSE turns once and ends where it began, training MSE falls, and the gap widens.
    turn, best = rng.integers(1, 4), rng.integers(25, 70)
    ends = best + rng.integers(20, 60)
    test = np.r_[ends, rising(best + 4, ends - 3, turn - 1, 4)[::-1], best, rising(best + 4, ends - 3, 3 - turn, 4), ends]
    train = test[: turn + 1] - rising(2, best // 2, turn + 1)
    train = np.r_[train, rising(3, train[-1] - 1, 4 - turn, 2)[::-1]]
    order = rng.choice([1, -1])  # Or the last row would always be right.
    degrees = np.cumsum([rng.integers(1, 3), *rng.integers(2, 5, size=4)])
    return table_of(degrees[::order], train[::order] / 10, test[::order] / 10)


key.choice(
    "shown_to_overfit", shown_to_overfit, points=1, reteach="Reading the gap", partial=True,
    hints=["Find the turn in the test column first.", "A model is shown to overfit when a less flexible one has a lower test MSE."],
    wrong=table_of([1, 3, 5, 8, 12], [9.0, 4.1, 2.2, 1.7, 0.6], [9.4, 5.6, 3.9, 4.4, 9.4]).mistakes, variant=any_table, shuffle=False,
)

# %% [markdown]
# Degree {{best: 5}} has the lowest test MSE. It beats every higher degree in the table ({{above: 8 and 12}}) with less flexibility, which shows overfitting. Every lower degree ({{below: 1 and 3}}) underfits. Degrees {{ends: 1 and 12}} have the same test MSE for opposite reasons, and need opposite remedies.

# %% [markdown]
# ## A perfect training score
#
# A training set has {{n: 12}} noisy points, all at different $x$. What is the lowest degree of polynomial that is sure to reach a training MSE of zero?

# %% tags=["answer"]
degree_through_all = 12 - 1

# %%
def through_all(n):
    mistakes = {
        "That works, but it is not the lowest. A line has degree 1, and passes through any two points.": n,
        "A polynomial has one more coefficient than its degree, and not one fewer.": n + 1,
        "Count the coefficients of that degree. You need one for each point.": n - 2,
    }
    return key.Variant(n - 1, mistakes, n=n, degree=n - 1)


key.number(
    "degree_through_all", degree_through_all, points=1, reteach="Three fits to one training set", rtol=0,
    hints=["What degree do you need to pass through any two points? Any three?", "You need as many coefficients as points. Remember the constant term."],
    mistakes=through_all(12).mistakes, variant=lambda rng: through_all(rng.integers(6, 121)),
)

# %% [markdown]
# Degree {{degree: 11}} has {{n: 12}} coefficients, one for each point. It reaches zero whatever the $y$ are, even pure noise, so that score says nothing about how well it predicts.

# %% [markdown]
# ## The training curve
#
# Write `training_curve`. For each degree from 1 up to and including `max_degree`, it fits `bv.Polynomial` to `x` and `y`. It returns the training MSEs in that order, as a list or an array.

# %% tags=["answer"]
def training_curve(x, y, max_degree):
    """The training MSE at degrees 1, 2, ..., max_degree. x and y: (n,)."""
    fits = [bv.Polynomial(degree).fit(x, y) for degree in range(1, max_degree + 1)]
    return [mse(y, fit.predict(x)) for fit in fits]

# %%
def wavy_points(rng, n):
    x = rng.uniform(-1, 1, size=n)
    return x, 3 * np.sin(4 * x + 1) + rng.normal(0, 0.6, size=n)


def scores_at(degrees, x, y, x_scored, y_scored):
    return np.array([mse(y_scored, np.polyval(np.polyfit(x, y, d), x_scored)) for d in degrees])


key.code(
    "training_curve", training_curve, points=2, reteach="Test error turns",
    inputs=lambda rng: (*wavy_points(rng, rng.integers(12, 18)), int(rng.integers(2, 8))),
    example=lambda rng: (np.array([-1.0, 0, 1]), 3.0 * rng.integers(0, 4, size=3), int(rng.integers(1, 3))),
    hints=["Loop over the degrees, and append one score to a list each time.", "`bv.Polynomial(degree).fit(x, y).predict(x)` gives the predictions at the training points.", "`range(a, b)` stops just before b."],
    mistakes={
        "The last degree is missing. `range` stops just before its end.": lambda x, y, top: scores_at(range(1, top), x, y, x, y),
        "Your degrees start at 0 and end one too soon. Go from 1 to `max_degree`.": lambda x, y, top: scores_at(range(top), x, y, x, y),
        "You included degree 0. Start at 1.": lambda x, y, top: scores_at(range(top + 1), x, y, x, y),
        "Every score is the one for `max_degree`. Fit and score inside the loop, with the loop's own variable.": lambda x, y, top: scores_at([top] * top, x, y, x, y),
        "You returned only the last score. Collect them all in a list.": lambda x, y, top: scores_at([top], x, y, x, y)[0],
        "You returned only the score for degree 1. Collect one for every degree.": lambda x, y, top: scores_at([1], x, y, x, y),
        "Those are R² values, which is what `score` returns. Use `mse`.": lambda x, y, top: 1 - scores_at(range(1, top + 1), x, y, x, y) / y.var(),
    },
)

# %% [markdown]
# Try it on any data you like, even random numbers. The list never rises, because each degree can copy the one before it. That is why it cannot be used to choose a degree.

# %% [markdown]
# ## A curve that never turns
#
# `choose_degree` should return the degree, out of `degrees`, that predicts the test set best. Whatever data it is given, it returns the highest. Find the fault and repair it.

# %% tags=["answer"]
def choose_degree(x, y, x_test, y_test, degrees):
    """The degree with the lowest test MSE. x and y are the training set."""
    scores = []
    for degree in degrees:
        fit = bv.Polynomial(degree).fit(x, y)
        scores.append(mse(y_test, fit.predict(x_test)))
    return degrees[np.argmin(scores)]

# %%
def broken(x, y, x_test, y_test, degrees):
    """The degree with the lowest test MSE. x and y are the training set."""
    scores = []
    for degree in degrees:
        fit = bv.Polynomial(degree).fit(x_test, y_test)
        scores.append(mse(y_test, fit.predict(x_test)))
    return degrees[np.argmin(scores)]


def two_sets_and_degrees(rng):
    x = np.linspace(-1, 1, rng.integers(12, 17))
    x, x_test = (x + rng.uniform(-0.03, 0.03, len(x))).round(2), rng.uniform(-1, 1, size=rng.integers(17, 22)).round(2)
    waves, noise_sd = rng.uniform(0.5, 7), rng.uniform(0.1, 0.6)
    y, y_test = ((np.sin(waves * at + 1) + rng.normal(0, noise_sd, size=len(at))).round(2) for at in (x, x_test))
    return x, y, x_test, y_test, sorted(rng.choice(11, size=rng.integers(5, 10), replace=False).tolist())


def three_points(rng):
    x = np.array([-1.0, 0, 1])
    y, y_test = [[[0, 3, 6], [3, 6, 6]], [[0, 9, 3], [2, 8, 1]], [[0, 0, 9], [0, 7, 9]], 3 * rng.integers(0, 3, size=(2, 3))][rng.integers(4)]
    return x, np.array(y, float), x, np.array(y_test, float), [[0, 1, 2], [0, 1, 2], [1, 2]][rng.integers(3)]


key.repair(
    "choose_degree", choose_degree, points=2, reteach="Test error turns", inputs=two_sets_and_degrees, n_cases=24,
    example=three_points,
    broken=broken, nudge="Is each fit scored on points that it has not seen?",
    hints=["Which kind of error always falls as the degree rises?", "Look at which points are passed to `fit`, and which are used for the score."],
    mistakes={
        "You fitted on the test set and scored on the training set. Swap their parts.": lambda x, y, xt, yt, degrees: degrees[np.argmin(scores_at(degrees, xt, yt, x, y))],
        "You chose the degree with the highest test MSE. Take the lowest.": lambda x, y, xt, yt, degrees: degrees[np.argmax(scores_at(degrees, x, y, xt, yt))],
        "You fitted on both sets together, so each fit has still seen the test points. Fit on `x` and `y` alone.": lambda x, y, xt, yt, degrees: degrees[np.argmin(scores_at(degrees, np.r_[x, xt], np.r_[y, yt], xt, yt))],
        "You returned the lowest test MSE. Return the degree that has it.": lambda x, y, xt, yt, degrees: scores_at(degrees, x, y, xt, yt).min(),
        "You returned a position in the list of scores. Return the degree at that position.": lambda x, y, xt, yt, degrees: np.argmin(scores_at(degrees, x, y, xt, yt)),
    },
)

# %% [markdown]
# Each polynomial was fitted to the test set and then scored on it. Whatever the variables are called, that is a training MSE, and training MSE always favours the highest degree. Fit on `x` and `y`, and score on the test set.

# %% [markdown]
# ## Which way does the turn move?
#
# On some problem, the best degree is 5. Which of these changes would tend to make the best degree **higher**? Choose all that apply.
#
# **a.** Ten times as many training points.
#
# **b.** Ten times as many test points.
#
# **c.** A noisier measuring instrument.
#
# **d.** A truth with more wiggles in the same range.
#
# **e.** A more precise measuring instrument.

# %% tags=["answer"]
raises_best_degree = ["a", "d", "e"]

# %%
key.choice(
    "raises_best_degree", raises_best_degree, points=2, reteach="Data and noise move the turn", partial=True,
    hints=["A higher degree pays when there is more shape to find, or when the training set shows that shape more clearly.", "Which of the changes leaves every fit exactly as it was?"],
    wrong={
        "b": "More test points measure each fit's error more precisely. They do not change the fits.",
        "c": "More noise hides the truth's detail, and gives a flexible fit more accidents to follow.",
    },
)

# %% [markdown]
# More training points and less noise both show the truth more clearly, so finer detail becomes worth fitting. A wigglier truth has more detail to fit. The test set only measures, and has no effect on the fits.

# %% [markdown]
# ## Inside and beyond
#
# A test set may mix points inside the training range with points beyond it. Write `inside_and_beyond`. It fits a polynomial of the given degree to `x` and `y`, and returns a pair: the MSE on the test points that lie between the smallest and the largest training $x$, and the MSE on all the other test points. Neither `x` nor `x_test` is sorted.

# %% tags=["answer"]
def inside_and_beyond(x, y, x_test, y_test, degree):
    """The pair (test MSE inside the range of x, test MSE outside it). All arrays are flat."""
    predictions = bv.Polynomial(degree).fit(x, y).predict(x_test)
    inside = (x_test >= x.min()) & (x_test <= x.max())
    return mse(y_test[inside], predictions[inside]), mse(y_test[~inside], predictions[~inside])

# %%
def wider_test_set(rng):
    m, centre, width = rng.integers(12, 17), rng.uniform(-2, 2), rng.uniform(0.5, 2)
    x, y = wavy_points(rng, rng.integers(10, 15))
    x_test = rng.permutation(np.linspace(-1.5, 1.5, m) + rng.uniform(-0.05, 0.05, size=m))
    x_test[np.abs(x_test - x.max()).argmin()] = x.max()  # It may count as inside or as beyond, but not as both.
    return centre + width * x, y, centre + width * x_test, 3 * np.sin(4 * x_test + 1) + rng.normal(0, 0.6, size=m), int(rng.integers(1, 5))


def parted_by(rule, summary=np.mean):
    def answer(x, y, x_test, y_test, degree):
        squares = (y_test - np.polyval(np.polyfit(x, y, degree), x_test)) ** 2
        return summary(squares[rule(x, x_test)]), summary(squares[~rule(x, x_test)])

    return answer


key.code(
    "inside_and_beyond", inside_and_beyond, points=2, reteach="Stay inside the training range", inputs=wider_test_set, n_cases=8, partial=True,
    example=lambda rng: (np.array([4.0, 1]), np.array([4.0, 1]), rng.permutation([0.0, 2, rng.integers(3, 5), 5, 6]), 1.0 * rng.integers(0, 7, size=5), 1),
    also=[parted_by(lambda x, t: (t > x.min()) & (t < x.max()))],
    parts=["Inside means at or above `x.min()`, and also at or below `x.max()`.", "Beyond means all the other test points, on both sides together. No point is in both groups."],
    hints=["Fit once, and predict all the test points. Then sort them into two groups.", "A comparison such as `x_test >= x.min()` gives True or False for each point. Join two with `&`, each in its own brackets.", "`y_test[inside]` keeps the True ones, and `y_test[~inside]` keeps the others."],
    mistakes={
        "You checked only the upper end. Points below the smallest training x are outside too.": parted_by(lambda x, t: t <= x.max()),
        "You checked only the lower end. Points above the largest training x are outside too.": parted_by(lambda x, t: t >= x.min()),
        "The values are right, but in the wrong order. Inside comes first.": parted_by(lambda x, t: (t < x.min()) | (t > x.max())),
        "The second value is the MSE on every test point. Leave out those that are inside.": lambda x, y, xt, yt, d: (parted_by(lambda x, t: (t >= x.min()) & (t <= x.max()))(x, y, xt, yt, d)[0], scores_at([d], x, y, xt, yt)[0]),
        "You added the squares in each group. Average them.": parted_by(lambda x, t: (t >= x.min()) & (t <= x.max()), np.sum),
    },
)

# %% [markdown]
# The second number is usually far larger. Averaged together, a few points beyond the range would decide the whole score, and you would be judging extrapolation without knowing it.

# %% [markdown]
# ## A test score without a test set
#
# Look again at the lesson's figure for the cubic. Once the degree is high enough to match the truth, the two average curves follow three rules:
#
# - Each is a straight line.
# - They are mirror images of each other in the level $\sigma^2$, and would meet there for a model with no coefficients at all.
# - The training line reaches zero when the polynomial can pass through all $n$ training points.
#
# You are told the average training MSE at one such degree, but not $\sigma$. Write `predicted_test_mse`, which returns the average test MSE at that degree.

# %% tags=["answer"]
def predicted_test_mse(train_mse, degree, n):
    """The average test MSE, from the average training MSE on n points."""
    share = (degree + 1) / n
    noise = train_mse / (1 - share)
    return noise * (1 + share)

# %%
key.code(
    "predicted_test_mse", predicted_test_mse, points=3, reteach="Test error turns",
    inputs=lambda rng: (rng.uniform(0.05, 3), int(rng.integers(1, 12)), int(rng.integers(14, 40))),
    example=lambda rng: (rng.choice([3.0, 6]), *rng.choice([[1, 4], [1, 8], [2, 6]]).tolist()),
    hints=["Sketch the two lines against the number of coefficients, which is the degree plus one.", "The training line falls from σ² with no coefficients to 0 with n of them. Write its equation, and solve it for σ².", "Test MSE is as far above σ² as training MSE is below it. The lesson's cubic makes a good check: n = 25 and degree 15 should turn 0.058 into about 0.26."],
    mistakes={
        "You counted as many coefficients as the degree. The constant term is one more.": lambda t, d, n: t * (n + d) / (n - d),
        "That is σ², the mirror itself. Test MSE lies above it.": lambda t, d, n: t * n / (n - d - 1),
        "You treated the training MSE as σ². It lies below σ², so find σ² first.": lambda t, d, n: t * (1 + (d + 1) / n),
        "You added the gap, but worked it out with the training MSE in place of σ². Find σ² first.": lambda t, d, n: t * (1 + 2 * (d + 1) / n),
        "That is the gap between the two curves. Return the test MSE itself.": lambda t, d, n: 2 * t * (d + 1) / (n - d - 1),
    },
)

# %% [markdown]
# With $c = d + 1$ coefficients, training MSE averages $\sigma^2(1 - c/n)$ and test MSE $\sigma^2(1 + c/n)$. So the answer is the training MSE times $(n + c)/(n - c)$. Each coefficient makes the fit look better by $\sigma^2/n$, and makes it worse by the same amount. The gap is $2\sigma^2 c/n$, which is never zero, even for the best model. This holds for least squares, tested at the training $x$. Lesson 6 gives methods that work for any model.

# %% [markdown]
# ## The smallest gap
#
# The cell below fits five polynomials to 25 noisy points on a wave, and tests them on new readings at the same x. Each score is an average over 2,000 training sets.
#
# In three or four sentences, and with your own numbers: which degree would you use, and which degrees does your table show to be overfitting? What would you tell a colleague who says, "A gap means overfitting, so I always take the model with the smallest gap"?

# %%
gap_seed = 1

# %%
gap_rng = np.random.default_rng(gap_seed)
gap_x = np.linspace(-1, 1, 25)
gap_truth = np.sin(gap_rng.choice([3, 6, 9]) * gap_x + 1)
gap_Y, gap_Y_new = gap_truth[:, None] + gap_rng.normal(0, gap_rng.uniform(0.3, 0.5), size=(2, 25, 2000))

print("degree   training MSE   test MSE    gap")
for gap_degree in [1, 4, 7, 10, 13]:
    gap_fits = bv.Polynomial(gap_degree).fit(gap_x, gap_Y).predict(gap_x)  # a column per training set
    on_training, on_test = mse(gap_Y, gap_fits), mse(gap_Y_new, gap_fits)
    print(f"{gap_degree:6} {on_training:14.3f} {on_test:10.3f} {on_test - on_training:6.3f}")

# %% [markdown] tags=["answer"]
# I would use the degree with the lowest test MSE, which is 4, 7 or 10, depending on the wave. Every higher degree in the table overfits, because that less flexible model beats it on test data. The colleague's rule picks degree 1, which has the smallest gap but a far higher test MSE: it underfits, and so does badly on both sets. Training MSE is optimistic even for the best model, so a gap alone does not show overfitting.

# %%
key.written(
    "the_smallest_gap", reteach="Reading the gap",
    hints=["Which column says how well a model predicts new readings?", "Find the degree that the colleague's rule picks, and compare its test MSE with that of your own choice. Does your choice have a gap?"],
    rubric={
        "Chooses a degree, and quotes the score that decides it": 1,
        "Names the degrees that overfit, and the comparison that shows it": 1,
        "Judges the colleague's rule by the degree that it picks in this table": 1,
    },
    variant=lambda rng: key.Variant(data={"gap_seed": int(rng.integers(10_000))}),
)
