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
# You have {{rows: 200}} rows, and hold out {{share: a quarter}} of them as a test set. You fit least squares, *with* an intercept, to more and more random features. At how many features do you first expect a training MSE of zero?

# %% tags=["answer"]
threshold_features = 200 * 3 // 4 - 1

# %%
def holding_out(rows, one_in):
    n = rows - rows // one_in
    mistakes = {
        "The intercept is a coefficient too.": n,
        "The intercept gives you one coefficient for free, so you need fewer features, not more.": n + 1,
        "The test rows give no equations, and the intercept is a coefficient too.": rows,
        "The model never sees the test rows. Count only those that it must fit.": rows - 1,
    }
    share = {3: "a third", 4: "a quarter", 5: "a fifth", 10: "a tenth"}[one_in]
    return key.Variant(n - 1, mistakes, rows=rows, share=share, n=n, features=n - 1)


def any_holdout(rng):
    rows, one_in = 10 * rng.integers(5, 91), rng.choice([3, 4, 5, 10])
    return None if rows % one_in else holding_out(rows, one_in)


key.number(
    "threshold_features", threshold_features, points=1, reteach="The end of the road?", rtol=0, atol=0.01,
    hints=["Each training row is one equation. How many are there?", "You need as many coefficients as equations. Count all the coefficients."],
    mistakes=holding_out(200, 4).mistakes, variant=any_holdout,
)

# %% [markdown]
# There are {{n: 150}} training rows, and {{features: 149}} features with an intercept make {{n: 150}} coefficients. The threshold moves with the training size, so cross-validation, which trains on fewer rows, puts the peak in a different place from the final fit.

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
    forbid=["sklearn", "statsmodels", "scipy.optimize", "np.linalg.lstsq", "np.linalg.pinv", "scipy.linalg.lstsq", "scipy.linalg.pinv"],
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
# In the lesson's problem with independent normal features, take {{rows: $n = 21$}} rows, {{features: $p = 42$}} features, a signal of {{signal: $s = 8$}}, and noise of standard deviation {{sd: 2}}. What is the expected test MSE of minimum-norm least squares?

# %% tags=["answer"]
wide_test_mse = 8 * (1 - 21 / 42) ** 2 + (2**2 * 21 / (42 - 21 - 1) + 8 * 21 / 42 * (1 - 21 / 42)) + 2**2

# %%
def past_the_peak(n, p, s, sd):
    seen, swell, noise = n / p, n / (p - n - 1), sd**2
    bias2, from_rows = s * (1 - seen) ** 2, s * seen * (1 - seen)
    total = bias2 + from_rows + noise * swell + noise
    mistakes = {
        "That is the MSE against f. A new observation brings one more term.": total - noise,
        "You used the noise's standard deviation where its variance belongs.": bias2 + from_rows + sd * swell + sd,
        "The lesson's `theory` function assumes a noise variance of 1. Here it is different.": bias2 + from_rows + swell + 1,
        "Your variance has the wrong noise level. The factor σ² stands in it too.": bias2 + from_rows + swell + noise,
        "One term in s is missing. There is one in bias², and one in the variance.": total - from_rows,
        "The bracket in bias² is squared.": total - bias2 + s * (1 - seen),
    }
    if p != 2 * n:  # otherwise the two terms in s are equal
        mistakes["Bias² is missing. Past the threshold it is not zero."] = total - bias2
    return key.Variant(
        total, mistakes, rows=f"$n = {n}$", features=f"$p = {p}$", signal=f"$s = {s}$", sd=sd, s=s, n=n, room=p - n - 1, noise=noise,
        seen=seen, unseen=1 - seen, bias2=bias2, from_noise=noise * swell, from_rows=from_rows, total=f"{total:g}", zero=s + noise,
        verdict="Being past the peak does not make a fit good" if total > s + noise - 1e-9 else "This fit does better, though it passes through every noisy point",
    )


def any_wide_problem(rng):
    # In these, n / p and n / (p − n − 1) are both short decimals.
    n, p = rng.choice([(6, 15), (7, 28), (9, 15), (11, 22), (14, 35), (17, 68), (18, 24), (21, 42), (26, 52), (33, 44), (34, 85), (39, 65), (51, 102)])
    return past_the_peak(n, p, 4 * rng.integers(1, 16), rng.integers(2, 5))


key.number(
    "wide_test_mse", wide_test_mse, points=1, reteach="A case with an exact answer",
    hints=["Is p before the threshold, or past it? The lesson has formulas for each.", "The variance has two parts. Test MSE has three terms."],
    mistakes=past_the_peak(21, 42, 8, 2).mistakes, variant=any_wide_problem,
)

# %% [markdown]
# Bias² is {{s: 8}} × {{unseen: 0.5}}² = {{bias2: 2}}. The variance is {{noise: 4}} × {{n: 21}}/{{room: 20}} = {{from_noise: 4.2}} from the noise, plus {{s: 8}} × {{seen: 0.5}} × {{unseen: 0.5}} = {{from_rows: 2}} from which rows were drawn. The noise adds {{noise: 4}}, for {{total: 12.2}}. Always predicting zero would score $s + \sigma^2$, which is {{zero: 12}}. {{verdict: Being past the peak does not make a fit good}}.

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
# You have {{n: 100}} rows and {{n: 100}} independent features of equal scale, and least squares predicts terribly. Which of these would you expect to lower the test MSE a great deal? Choose all that apply, as a list of letters.
#
# **a.** Add a ridge penalty, chosen by cross-validation.
#
# **b.** Solve the equations more precisely, so that the training MSE is even nearer to zero.
#
# **c.** Throw away {{fewer: 40 rows}} at random, and take the minimum-norm fit.
#
# **d.** Collect {{more: 200 more rows}}.
#
# **e.** Multiply every feature by 10, so that the coefficients are smaller.

# %% tags=["answer"]
off_the_peak = ["a", "c", "d"]

# %%
def leaving_the_peak(n, fewer_rows, fewer_features, more_rows, more_features):
    wrong = {
        "b": "The fit is already perfect on the training rows. That is the trouble.",
        "e": "The coefficients become a tenth as large and the features ten times as large, so every prediction stays the same.",
    }
    if fewer_rows == fewer_features:
        wrong["c"] = f"That leaves {n - fewer_rows} rows and {n - fewer_features} features, so you are still on the peak."
    if more_rows == more_features:
        wrong["d"] = f"That makes {n + more_rows} rows and {n + more_features} features, so you are still on the peak."
    fewer = [f"{count} {what}" for count, what in [(fewer_rows, "rows"), (fewer_features, "features")] if count]
    more = [f"{count} more {what}" for count, what in [(more_rows, "rows"), (more_features, "features")] if count]
    return key.Variant([option for option in "acd" if option not in wrong], wrong, n=n, fewer=fewer, more=more)


def any_way_off(rng):
    n = 20 * int(rng.integers(4, 11))
    fewer, more = n * int(rng.integers(4, 6)) // 10, n * int(rng.integers(2, 4))
    changes = [(fewer, 0, more, 0), (0, fewer, more, n // 4), (fewer, fewer, more, 0), (fewer, fewer, more, n // 4), (fewer, 0, more, more), (0, fewer, more, more)]
    return leaving_the_peak(n, *changes[rng.integers(6)])


key.choice(
    "off_the_peak", off_the_peak, points=2, reteach="Adding rows", partial=True,
    hints=["The peak is at n = p. Which options move you off it, or flatten it?", "The question asks what would help, and not what would be wise. Look at the figure of test MSE against rows."],
    wrong=leaving_the_peak(100, 40, 0, 200, 0).mistakes, variant=any_way_off,
)

# %% [markdown]
# The peak lies wherever there are as many rows as features. It is narrow, and a step that makes the two clearly unequal leaves it, even the absurd step of discarding data. The penalty is the sensible cure, because it keeps all the information and costs nothing to collect.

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

# %% [markdown]
# ## Three perfect fits
#
# The cell below turns five inputs into many random features, as one layer of a neural network would. It fits minimum-norm least squares to 30 noisy rows, with the first 30, 60 or 600 of those features. Each number that it prints is a median over 41 training sets.
#
# A colleague says: "All three have memorised the noise, so all three are useless, and the largest must be the worst." Reply in three or four sentences, with your own numbers. What happens to the training MSE and the test MSE as the model grows? Use the norms to explain why. What does a training MSE of zero tell you about a model?

# %%
network_seed = 10

# %%
network_rng = np.random.default_rng(network_seed)
network_layer = network_rng.normal(size=(5, 600))
network_scores = {30: [], 60: [], 600: []}

for _ in range(41):
    network_x = network_rng.normal(size=(230, 5))  # 30 rows to train on, and 200 to test on
    network_y = network_x.sum(axis=1) + network_rng.normal(0, 0.5, 230)
    network_features = np.maximum(network_x @ network_layer, 0)
    for network_p, network_runs in network_scores.items():
        network_train = network_features[:30, :network_p]
        network_beta = network_train.T @ np.linalg.solve(network_train @ network_train.T, network_y[:30])  # the minimum-norm fit
        network_errors = (network_y - network_features[:, :network_p] @ network_beta) ** 2
        network_runs.append([network_errors[:30].mean(), network_errors[30:].mean(), np.linalg.norm(network_beta)])

for network_p, network_runs in network_scores.items():
    print("p = {:3}: training MSE {:.3f}, test MSE {:6.2f}, norm of the coefficients {:5.2f}".format(network_p, *np.median(network_runs, axis=0)))
print("Always predicting zero has an expected test MSE of 5.25.")

# %% [markdown] tags=["answer"]
# All three have a training MSE of zero, but the test MSE falls as the model grows: with 30 features it is worse than predicting zero, and with 600 it is the lowest, and far better than predicting zero. With 30 features for 30 rows there is exactly one perfect fit, and we must take it however large its coefficients are, so the noise is magnified into variance. With more features there are endlessly many perfect fits, and the minimum-norm rule can pick a calmer one, as the falling norms show. So a training MSE of zero says only that a fit passes through the training points, and not whether it predicts well or badly between them.

# %%
key.written(
    "three_perfect_fits", reteach="What the peak is made of",
    hints=["Which of the three sizes is at the interpolation threshold?", "How many perfect fits are there at each size? Where there are several, which one do we get?"],
    rubric={
        "Compares the training MSE and the test MSE across the three sizes, with numbers from the output": 1,
        "Explains the test MSEs by the norms, and by how much choice among perfect fits each size has": 1,
        "Tells the colleague what a training MSE of zero does and does not show": 1,
    },
    variant=lambda rng: key.Variant(data={"network_seed": int(rng.integers(10_000))}),
)
