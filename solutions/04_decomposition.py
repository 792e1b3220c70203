# %% [markdown]
# # Exercises 4: bias, variance and noise
#
# These go with [lesson 4](../lessons/04_decomposition.ipynb).

# %%
import numpy as np

import bvlab as bv
from bvlab.teach import key

# %% [markdown]
# ## Four fits by hand
#
# At one test point the truth is {{truth: 5}}, and the noise has standard deviation {{noise_sd: 0.5}}. Suppose that there are only four possible training sets, all equally likely, and that their fits predict {{predictions: 2, 3, 3 and 4}} there.
#
# What is the expected test MSE at this point? These four are all the cases, not a sample of them, so divide by 4 when you average.

# %% tags=["answer"]
four_fits_mse = (3 - 5) ** 2 + np.var([2, 3, 3, 4]) + 0.5**2

# %%
def four_fits(truth, noise_sd, predictions):
    predictions = np.array(predictions)
    average, variance, noise = predictions.mean(), predictions.var(), noise_sd**2
    bias = average - truth
    total = bias**2 + variance + noise
    mistakes = {
        "That is the MSE against f. A new observation brings one more term.": bias**2 + variance,
        "You added the noise's standard deviation. The term is its variance.": bias**2 + variance + noise_sd,
        "You added the size of the bias. It enters squared.": abs(bias) + variance + noise,
        "You divided by 3 for the variance. These four are all the cases, so divide by 4.": total + variance / 3,
        "You left out how much the four predictions differ from each other.": bias**2 + noise,
        "You left out how far the average prediction is from the truth.": variance + noise,
        "That is the bias² alone. There are two more terms.": bias**2,
        "The mean squared miss already holds the variance, so you counted it twice.": total + variance,
    }
    if bias < 0:
        mistakes["You added the bias with its sign. It enters squared."] = bias + variance + noise
    return key.Variant(
        total, mistakes, truth=truth, noise_sd=noise_sd, predictions=predictions, average=average, bias=bias, bias2=bias**2,
        deviations=predictions - average, squares=4 * variance, variance=variance, noise=noise, total=total,
        squared_misses=(predictions - truth) ** 2, against_f=bias**2 + variance,
    )


def any_four_fits(rng):
    average, deviations = rng.integers(6, 16), rng.integers(-4, 5, size=3)
    deviations = np.sort([*deviations, -deviations.sum()])  # The average is a whole number.
    if not 0 < abs(deviations).max() <= 5:
        return None
    return four_fits(average + rng.choice([-1, 1]) * rng.integers(2, 6), rng.choice([0.5, 1.5, 2, 2.5, 3]), average + deviations)


key.number(
    "four_fits_mse", four_fits_mse, points=1, reteach="Why the three parts add up",
    hints=["Find the average prediction first.", "You need three terms: the bias squared, the variance of the four predictions, and the variance of the noise."],
    mistakes=four_fits(5, 0.5, [2, 3, 3, 4]).mistakes, variant=any_four_fits,
)

# %% [markdown]
# The average prediction is {{average: 3}}, so the bias is {{bias: −2}} and bias² is {{bias2: 4}}. The predictions lie {{deviations: −1, 0, 0 and 1}} from their average, so the variance is {{squares: 2}}/4 = {{variance: 0.5}}. The noise adds {{noise_sd: 0.5}}² = {{noise: 0.25}}, for a total of {{total: 4.75}}. As a check, the squared misses {{squared_misses: 9, 4, 4 and 1}} average {{against_f: 4.5}}, which is bias² + variance.

# %% [markdown]
# ## Bias² from a table
#
# `predictions` has a row for each training set and a column for each test point. `truth` holds $f(x)$ at those test points. Write `mean_bias2`, which finds bias² at each test point and returns the average over the points.

# %% tags=["answer"]
def mean_bias2(predictions, truth):
    """Bias² averaged over test points. predictions: (n_repeats, m). truth: (m,)."""
    average_fit = predictions.mean(axis=0)
    return np.mean((average_fit - truth) ** 2)

# %%
def table_and_truth(rng):
    n_repeats, m = rng.integers(5, 10), rng.integers(2, 7)
    truth = rng.normal(size=m)
    return truth + rng.normal(size=m) + rng.normal(size=(n_repeats, m)) * rng.uniform(0.5, 2, m), truth


def small_table(rng):
    return 3.0 * rng.integers(0, 4, size=(3, 2)), 1.0 * rng.integers(0, 7, size=2)


key.code(
    "mean_bias2", mean_bias2, points=2, reteach="At every x", inputs=table_and_truth, example=small_table,
    hints=["Bias compares the average fit with the truth.", "Average down the rows (axis=0), subtract the truth, square, and only then average over the points."],
    also=[lambda p, t: np.mean((p.mean(axis=0) - t) ** 2 - p.var(axis=0, ddof=1) / len(p))],
    mistakes={
        "You squared each fit's miss and then averaged, which gives bias² + variance. Average the fits first.": lambda p, t: np.mean((p - t) ** 2),
        "You averaged over test points before squaring, so a bias that is high here and low there cancelled.": lambda p, t: np.mean(p - t) ** 2,
        "That is the average bias, with its sign. Square it at each point.": lambda p, t: np.mean(p - t),
        "You added over the test points. Average over them.": lambda p, t: np.sum((p.mean(axis=0) - t) ** 2),
        "You averaged the whole table into one number. Each test point has an average prediction of its own.": lambda p, t: np.mean((p.mean() - t) ** 2),
        "You averaged each fit along its row. Bias averages over training sets, down each column.": lambda p, t: np.mean((p - t).mean(axis=1) ** 2),
    },
)

# %% [markdown]
# The order is everything: average over training sets, subtract the truth, square, and then average over points. With few repeats this overstates bias² by variance / n_repeats, because the average fit itself still wobbles. `bv.decompose` subtracts that, and the check accepts either version.

# %% [markdown]
# ## Variance from a table
#
# Write `mean_variance`, which returns the variance term from the same kind of table, averaged over the test points. You may divide by the number of training sets, as NumPy's `var` does, or by one fewer.

# %% tags=["answer"]
def mean_variance(predictions):
    """The variance term averaged over test points. predictions: (n_repeats, m)."""
    return predictions.var(axis=0).mean()

# %%
key.code(
    "mean_variance", mean_variance, points=2, reteach="At every x", inputs=lambda rng: table_and_truth(rng)[:1], example=lambda rng: small_table(rng)[:1],
    hints=["Variance is about one test point and many training sets.", "Take the variance of each column, and average the results."],
    also=[lambda p: p.var(axis=0, ddof=1).mean()],
    mistakes={
        "You measured how much each fit varies along x. The term is about how fits differ from each other at one x.": lambda p: p.var(axis=1).mean(),
        "You took the variance along each row. Training sets run down the columns.": lambda p: p.var(axis=1, ddof=1).mean(),
        "You pooled the whole table, which mixes in how the curve rises and falls along x. Work column by column.": lambda p: p.var(),
        "You averaged the fits first, and measured how that one curve varies along x. Take the variance of each column first.": lambda p: p.mean(axis=0).var(),
        "You averaged each fit over x first, so fits that differ in shape look alike. Take the variance of each column first.": lambda p: p.mean(axis=1).var(),
        "That is a standard deviation. The term is in squared units.": lambda p: p.std(axis=0).mean(),
        "You added over the test points. Average over them.": lambda p: p.var(axis=0).sum(),
    },
)

# %% [markdown]
# Notice that the truth is not an argument. Variance compares fits with each other, which is why lesson 11 can measure it on real data, where $f$ is unknown.

# %% [markdown]
# ## Write the loop
#
# Write `simulate_at`, which returns the pair (bias, variance) of a polynomial's prediction at `x0`. Give the bias with its sign, and do not use `bv.decompose`.
#
# Make `n_repeats` training sets, each with `X, y = problem.sample(rng=rng)`. Fit as in the lesson, with `np.polynomial.Polynomial.fit(X[:, 0], y, degree)`. The truth at `x0` is `problem.truth(x0)`.

# %% tags=["answer"]
def simulate_at(problem, degree, x0, n_repeats, rng):
    """The pair (bias, variance) of a polynomial's prediction at x0. Every training set has the same x."""
    predictions = np.empty(n_repeats)
    for i in range(n_repeats):
        X, y = problem.sample(rng=rng)
        predictions[i] = np.polynomial.Polynomial.fit(X[:, 0], y, degree)(x0)
    return predictions.mean() - problem.truth(x0), predictions.var()

# %%
def weights_at(problem, degree, x0):
    return np.vander(np.atleast_1d(x0), degree + 1) @ np.linalg.pinv(np.vander(problem.inputs, degree + 1))


def summarised(summary, everywhere=False):
    """An answer, in terms of the predictions and the truth at x0, or else at the training x."""

    def answer(problem, degree, x0, n_repeats, rng):
        Y, at = np.array([problem.sample(rng=rng)[1] for _ in range(n_repeats)]), problem.inputs if everywhere else x0
        return summary(np.squeeze(Y @ weights_at(problem, degree, at).T), problem.truth(at))

    return answer


def from_one_set(problem, degree, x0, n_repeats, rng):
    return weights_at(problem, degree, x0)[0] @ problem.sample(rng=rng)[1] - problem.truth(x0), 0.0


def endless_run(problem, degree, x0, n_repeats, rng):
    [weights] = weights_at(problem, degree, x0)
    return weights @ problem.truth(problem.inputs) - problem.truth(x0), problem.noise_sd**2 * weights @ weights


def three_points(rng):
    problem = bv.Problem(lambda x: x**2, np.array([0.0, 1, 2]), 1.0)
    return key.dealt(problem, 3 * rng.integers(0, 3, size=(5, 3))), int(rng.integers(0, 2)), rng.choice([2.0, 3]), 5, rng


def few_sets(rng):
    height, x = rng.normal(0, 3), np.sort(rng.uniform(-1, 3, rng.integers(7, 11)))
    problem, n_repeats = bv.Problem(lambda x: height * np.cos(2 * x), x, rng.uniform(0.2, 2)), int(rng.choice([7, 11]))
    ys = np.round([problem.sample(rng=rng)[1] for _ in range(n_repeats)], 2)
    return key.dealt(problem, ys), int(rng.integers(1, 5)), rng.uniform(-1, 3), n_repeats, rng


def many_sets(degree, sign):
    def draw(rng):  # The bias is far larger than its Monte Carlo error.
        height = sign * rng.uniform(10, 30)
        problem = bv.Problem(lambda x: height * x ** (degree + 1) + 3, np.linspace(-1, 1, rng.integers(8, 16)), rng.uniform(0.2, 0.6))
        return problem, degree, rng.uniform(1, 1.2), int(rng.integers(2300, 2500)), rng

    return draw


key.code(
    "simulate_at", simulate_at, points=3, reteach="Three gaps at one point", must_use=["n_repeats"], forbid=["bv.decompose"], partial=True,
    replay=[three_points, few_sets], inputs=[many_sets(1, 1), many_sets(2, -1), many_sets(3, 1)], exact=endless_run, rtol=0.2,
    also=[summarised(lambda p, f: (p.mean() - f, p.var(ddof=1)))],
    parts=[
        "The bias is the average of all the predictions at x0, minus `problem.truth(x0)`. Neither a single fit nor a noisy y can stand in for those.",
        "The variance is that of the n_repeats predictions at x0 itself, around their own average.",
    ],
    hints=["Draw X, y inside the loop, so that each fit has a training set of its own.", "Collect the n_repeats predictions at x0 in an array. The fit is a function, so `fit(x0)` is its prediction.", "Compare the array's mean with the truth. The variance needs only the array."],
    mistakes={
        "Your bias has the wrong sign. It is the average prediction minus the truth.": summarised(lambda p, f: (f - p.mean(), p.var())),
        "You measured the spread around the truth, which adds bias² to it. Variance is around the average prediction.": summarised(lambda p, f: (p.mean() - f, np.mean((p - f) ** 2))),
        "You squared the bias. Return it with its sign.": summarised(lambda p, f: ((p.mean() - f) ** 2, p.var())),
        "The first value is the average prediction. Bias compares that with the truth.": summarised(lambda p, f: (p.mean(), p.var())),
        "The values are right, but in the wrong order. Bias comes first.": summarised(lambda p, f: (p.var(), p.mean() - f)),
        "The second value is a standard deviation. Return the variance.": summarised(lambda p, f: (p.mean() - f, p.std())),
        "Your bias is the miss of the last fit alone. Bias compares the average of all the fits with the truth.": summarised(lambda p, f: (p[-1] - f, p.var())),
        "Your variance is 0, and your bias is the first fit's miss: only one training set was drawn, or only one fit was recorded. Each round needs a new set from the `rng` that you were given.": from_one_set,
        "Your variance is 0, and your bias is the last fit's miss: only one fit was recorded. Keep the prediction of every round.": summarised(lambda p, f: (p[-1] - f, 0.0)),
        "You averaged both terms over the training x. They are wanted at x0 alone.": summarised(lambda p, f: (np.mean(p - f), p.var(axis=0).mean()), everywhere=True),
    },
)

# %% [markdown]
# This is the whole method. Every other number and figure about bias and variance in the course comes from this loop, run at more test points or for more models.

# %% [markdown]
# ## A test MSE that is too good
#
# `measured_mse` should estimate a polynomial's expected test MSE at the inputs `x`. For high degrees it returns less than the noise variance, which the decomposition says is impossible. Find the fault and repair it, so that each repeat is a whole new experiment.

# %% tags=["answer"]
def measured_mse(truth, x, noise_sd, degree, n_repeats, rng):
    """The expected test MSE at the points x, estimated by simulation."""
    scores = []
    for _ in range(n_repeats):
        y = truth(x) + rng.normal(0, noise_sd, len(x))
        fit = np.polynomial.Polynomial.fit(x, y, degree)
        new_y = truth(x) + rng.normal(0, noise_sd, len(x))
        scores.append(np.mean((new_y - fit(x)) ** 2))
    return np.mean(scores)

# %%
def broken(truth, x, noise_sd, degree, n_repeats, rng):
    """The expected test MSE at the points x, estimated by simulation."""
    scores = []
    for _ in range(n_repeats):
        y = truth(x) + rng.normal(0, noise_sd, len(x))
        fit = np.polynomial.Polynomial.fit(x, y, degree)
        scores.append(np.mean((y - fit(x)) ** 2))
    return np.mean(scores)


def scored(score, draw=lambda normal, repeats, n: normal((repeats, 2, n)).transpose(1, 0, 2), combine=np.mean):
    """An answer, in terms of the truth, the training y, the fits and the test noise: a row per repeat."""

    def answer(truth, x, noise_sd, degree, n_repeats, rng):
        noise, test_noise = draw(lambda shape: rng.normal(0, noise_sd, shape), n_repeats, len(x))
        Y = truth(x) + noise
        return combine(np.mean(score(truth(x), Y, Y @ hat(x, degree), test_noise) ** 2, axis=1))

    return answer


def hat(x, degree):
    powers = np.vander(x - x.mean(), degree + 1)
    return powers @ np.linalg.pinv(powers)


def fairly(f, Y, fits, test_noise):
    return f + test_noise - fits


def experiment(n, degrees, noise, n_repeats):
    def draw(rng):
        height, x = rng.uniform(0.5, 1.5), np.sort(rng.choice(n + 3, size=n, replace=False)) * 4 / n
        return lambda x: height * np.sin(x), x, noise * rng.uniform(0.5, 1.5), int(rng.choice(degrees)), int(n_repeats * rng.uniform(1, 1.2)), rng

    return draw


key.repair(
    "measured_mse", measured_mse, points=2, reteach="Why the three parts add up", must_use=["n_repeats"], rtol=0.08,
    replay=[experiment(6, [1, 2, 3], 1, 5), experiment(9, [2, 4, 5], 0.4, 8)],
    inputs=[experiment(4, [0, 1], 0, 3), experiment(8, [2, 3], 0, 5), experiment(9, [1, 2], 0.1, 300), experiment(30, [5, 7], 0.5, 500), experiment(6, [2, 3], 2, 2300), experiment(4, [1], 3, 3200)],
    exact=lambda truth, x, sd, degree, n_repeats, rng: np.mean((hat(x, degree) @ truth(x) - truth(x)) ** 2) + sd**2 * (1 + (degree + 1) / len(x)),
    broken=broken, nudge="Which of the derivation's two assumptions about the noise does this code break?",
    hints=["Look at what each fit is scored against.", "A test observation needs noise that the fit has never seen."],
    mistakes={
        "That is the MSE against the truth, which leaves the noise out. Test MSE is against new noisy observations.": scored(lambda f, Y, fits, _: f - fits, lambda normal, repeats, n: (normal((repeats, n)), 0)),
        "That is the training MSE with more noise on top. It still holds the training noise that the fit has followed, so start a new observation from the truth.": scored(lambda f, Y, fits, test_noise: Y + test_noise - fits),
        "Every fit is scored on one and the same test set, whose luck never averages out. Draw a new one in each repeat.": scored(fairly, lambda normal, repeats, n: (normal(n), normal((repeats, n)))[::-1]),
        "Every repeat has the same training set, whose luck never averages out. Draw a new one in each repeat.": scored(fairly, lambda normal, repeats, n: (normal((1, n)), normal((repeats, n)))),
        "That is the median of the scores. An expected MSE is their mean.": scored(fairly, combine=np.median),
    },
)

# %% [markdown]
# The code scored each fit on the `y` that it was trained on, which gives the training MSE. That noise is not independent of the fit, so the cross term in the derivation does not vanish. Drawing new noise at the same `x` restores the identity.

# %% [markdown]
# ## What one fit can tell you
#
# A classmate fits one model to one training set, and writes: "Its predictions vary a lot from one test row to the next, so this model has high variance." What is the best reply?
#
# **a.** Right: variance is the spread of a model's predictions over the test rows.
#
# **b.** No: the spread of one fit's predictions over the test rows measures its bias.
#
# **c.** Not shown: you would have to fit the model again on other training sets.
#
# **d.** Right, provided that the training MSE is low too, as it is when a model overfits.

# %% tags=["answer"]
one_fit_variance = "c"

# %%
key.choice(
    "one_fit_variance", one_fit_variance, points=1, reteach="One fit, two, a hundred",
    hints=["In the figures, was variance the steepness of a curve or the width of the bundle?", "Imagine a model that ignores its data and always returns the same steep curve. What is its variance?"],
    wrong={
        "a": "That spread runs along x. The variance term is measured at one x.",
        "b": "Bias compares the average of many fits with the truth. Neither appears in your classmate's evidence.",
        "d": "A model that has learned a steep truth exactly, from nearly noiseless data, would also have a low training MSE.",
    },
)

# %% [markdown]
# Bias and variance are both statements about many training sets at one $x$. A single fit shows neither. A perfect fit to a steep truth would vary a lot from row to row, and have no variance at all.

# %% [markdown]
# ## Biased on purpose
#
# At some test point the truth is $f_0$. A model has no bias there, and its variance is $v$. You multiply each of its predictions by a fixed number $c$.
#
# Work out the new bias and the new variance. Then write `best_multiplier`, which returns the $c$ with the smallest MSE against $f$. Use calculus, or search a fine grid: an answer within 0.005 counts.

# %% tags=["answer"]
def best_multiplier(f0, v):
    """The c that minimises the MSE against f of c times an unbiased prediction."""
    return f0**2 / (f0**2 + v)

# %%
key.code(
    "best_multiplier", best_multiplier, points=3, reteach="The trade-off", atol=0.005,
    inputs=lambda rng: (rng.choice([-1, 1]) * rng.uniform(0.8, 4), rng.uniform(0.2, 5)),
    example=lambda rng: (rng.choice([2.0, -2, 3]), rng.choice([1.0, 4, 6])),
    hints=["The average prediction was f0. What is it now, and how far is that from f0?", "Multiplying by c multiplies a variance by c².", "Minimise bias² + variance, which is (c·f0 − f0)² + c²·v."],
    mistakes={
        "You always return 1. That keeps the bias at zero, but the aim is the smallest sum. Try c = 0.9 by hand.": lambda f0, v: 1.0,
        "Multiplying predictions by c multiplies their variance by c², not by c.": lambda f0, v: 1 - v / (2 * f0**2),
        "v is a variance already, so do not square it.": lambda f0, v: f0**2 / (f0**2 + v**2),
        "The bias enters squared, and so does the f0 inside it.": lambda f0, v: f0 / (f0 + v),
        "That is how much to take off, 1 − c. Return c itself.": lambda f0, v: v / (f0**2 + v),
    },
)

# %% [markdown]
# The bias becomes $(c - 1) f_0$ and the variance $c^2 v$. Setting the derivative of $(c - 1)^2 f_0^2 + c^2 v$ to zero gives $c = f_0^2 / (f_0^2 + v)$, which is below 1 whenever there is any variance. Near $c = 1$, bias² grows slowly from zero while the variance falls at once, so a little bias always pays. The catch is that the best $c$ depends on the unknown $f_0$. Lesson 8 takes this up.

# %% [markdown]
# ## Right on average
#
# The cell below fits a line and a polynomial of degree 12 to 1,000 training sets, and sums up their predictions at one test point. It does so with 15 points in each training set, and again with 600.
#
# In three or four sentences, and with your own numbers: with 15 points, does each model's error come mostly from bias² or from variance? What does more data do to those two terms? What would you tell a colleague who says, "A model that is right on average is always the better choice"?

# %%
crest_seed = 1

# %%
crest_rng = np.random.default_rng(crest_seed)
crest = crest_rng.integers(20, 90) / 10  # the height of a sine wave, and also the noise's standard deviation

print(f"The truth at the test point is {crest}.")
print("points   degree   average prediction   sd of predictions   MSE against f")
for crest_n in [15, 600]:
    crest_x = np.linspace(0, 2 * np.pi, crest_n)
    crest_Y = crest * np.sin(crest_x)[:, None] + crest_rng.normal(0, crest, size=(crest_n, 1000))  # a column per training set
    for crest_degree in [1, 12]:
        at_crest = bv.Polynomial(crest_degree).fit(crest_x, crest_Y).predict([np.pi / 2])
        print(f"{crest_n:6} {crest_degree:8} {at_crest.mean():20.2f} {at_crest.std():19.2f} {np.mean((at_crest - crest) ** 2):15.2f}")

# %% [markdown] tags=["answer"]
# With 15 points, the line's average prediction is less than half the truth and that miss is larger than its spread, so its error is mostly bias², while degree 12 averages close to the truth and its error is nearly all variance. With 600 points both variances are far smaller, but the line's average still misses by about half the truth: more data has not cured its bias. The colleague is wrong, because with 15 points the biased line has the lower MSE, and degree 12 wins only with 600. You get one fit and not the average of many, so what counts is the sum of bias² and variance.

# %%
key.written(
    "right_on_average", reteach="What more data can and cannot cure",
    hints=["Bias is the average prediction minus the truth, and variance is the square of the sd. Work out both for each row.", "Which model is nearer to the truth on average? Does it have the lower MSE at both sizes?"],
    rubric={
        "Names the larger term for each model at 15 points, with numbers from the output": 1,
        "Says what more data does to the bias, and what it does to the variance": 1,
        "Judges the colleague's claim by comparing the two models' MSEs": 1,
    },
    variant=lambda rng: key.Variant(data={"crest_seed": int(rng.integers(10_000))}),
)
