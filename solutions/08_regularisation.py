# %% [markdown]
# # Exercises 8: regularisation
#
# These go with [lesson 8](../lessons/08_regularisation.ipynb).

# %%
import numpy as np
from sklearn.linear_model import Ridge

import bvlab as bv
from bvlab.teach import key

# %% [markdown]
# ## A shrunken mean by hand
#
# The truth is {{truth: $\mu = 3$}}. You take {{n: 4}} independent readings, each with noise of standard deviation {{sd: 4}}, and report {{share: three quarters}} of their mean. What is the MSE of your report against the truth?

# %% tags=["answer"]
shrunken_mse = (0.75 * 3 - 3) ** 2 + 0.75**2 * 4**2 / 4

# %%
share_words = {0.4: "two fifths", 0.6: "three fifths", 0.75: "three quarters", 0.8: "four fifths", 0.9: "nine tenths"}


def shrunken(mu, n, sd, c):
    plain, miss = sd**2 / n, (1 - c) * mu
    bias2, variance = miss**2, c**2 * plain
    mistakes = {
        "That is the MSE of the plain mean. Now shrink it.": plain,
        "That is the variance alone. The shrunken mean is also off centre.": variance,
        "That is bias² alone. The shrunken mean still varies.": bias2,
        "Multiplying by c multiplies a variance by c², not by c.": bias2 + c * plain,
        "You added the size of the bias. It enters squared.": miss + variance,
        f"You used the variance of one reading. A mean of {n} varies less.": bias2 + c**2 * sd**2,
        f"You divided the noise's standard deviation by {n}. Start from its variance.": bias2 + c**2 * sd / n,
        "You added the noise of a new reading. The question compares your report with the truth.": bias2 + variance + sd**2,
    }
    total = bias2 + variance
    return key.Variant(
        total, mistakes, truth=rf"$\mu = {mu}$", n=n, sd=sd, share=share_words[c], plain=plain, c=c, average=c * mu, miss=miss,
        bias2=f"{bias2:g}", variance=f"{variance:g}", total=f"{total:g}",
        side="below" if total < plain else "above", verdict="pays" if total < plain else "goes too far",
    )


def any_shrinking(rng):
    n, sd = [(4, 4), (4, 6), (4, 8), (5, 5), (5, 10), (8, 4), (8, 8), (9, 6), (9, 9), (10, 10), (12, 6), (16, 8), (16, 12), (20, 10), (25, 10)][rng.integers(15)]
    mu, c = rng.integers(2, 13), rng.choice(list(share_words))
    both_terms_matter = 0.3 < (1 - c) * mu / (c * sd / np.sqrt(n)) < 2
    drawn = shrunken(mu, n, sd, c)
    return drawn if both_terms_matter and drawn.answer > 1 else None  # above 1, two decimals are enough


key.number(
    "shrunken_mse", shrunken_mse, points=1, reteach="Shrinking a mean",
    hints=["Start with the plain mean. What are its average and its variance?", "Multiplying by c multiplies the average by c, and the variance by c². Then add bias² and variance."],
    mistakes=shrunken(3, 4, 4, 0.75).mistakes, variant=any_shrinking,
)

# %% [markdown]
# The mean has variance {{sd: 4}}² / {{n: 4}} = {{plain: 4}}. Your report averages {{average: 2.25}}, so bias² is {{miss: 0.75}}² = {{bias2: 0.5625}}, and its variance is {{c: 0.75}}² × {{plain: 4}} = {{variance: 2.25}}. The total, {{total: 2.8125}}, is {{side: well below}} the plain mean's {{plain: 4}}, so here this much shrinking {{verdict: pays}}.

# %% [markdown]
# ## Turning up the penalty
#
# You fit ridge regression to one training set, and then fit it again with a larger $\lambda$. Which of these *must* happen? Choose all that apply, as a list of letters.
#
# **a.** Test MSE falls.
#
# **b.** Training MSE rises.
#
# **c.** Some coefficients become exactly zero.
#
# **d.** The effective degrees of freedom fall.
#
# **e.** The noise term falls.

# %% tags=["answer"]
larger_penalty = ["b", "d"]

# %%
key.choice(
    "larger_penalty", larger_penalty, points=1, reteach="Bias and variance along λ", partial=True,
    hints=["Look at the lesson's figures along λ. Which curves never change direction?", "Test each option at both ends: a tiny λ, and a huge one."],
    wrong={
        "a": "Test MSE falls only up to the best λ. Beyond it, bias² grows faster than variance falls.",
        "c": "Exact zeros come from the lasso. Ridge's coefficients only fade.",
        "e": "The noise belongs to the new observation, so no model changes it.",
    },
)

# %% [markdown]
# A larger penalty gives up RSS in exchange for smaller coefficients, so training MSE rises, and the fit follows each $y$ less closely. Whether that is a good bargain on new data depends on where you started.

# %% [markdown]
# ## Ridge's bias and variance, exactly
#
# There is one feature, at fixed values `x`, and no intercept. The truth is $f(x) = \beta x$, and the noise has standard deviation `noise_sd`. Ridge estimates the slope as $\sum x_i y_i \,/\, (\sum x_i^2 + \lambda)$.
#
# Write `slope_terms`, which returns the bias (with its sign) and the variance of that estimated *slope*, as a pair. Use a formula, not a simulation.

# %% tags=["answer"]
def slope_terms(x, beta, noise_sd, lam):
    """The pair (bias, variance) of ridge's estimate of the slope. x: (n,)."""
    weights = x / (np.sum(x**2) + lam)
    return np.sum(weights * beta * x) - beta, noise_sd**2 * np.sum(weights**2)

# %%
def from_multiplier(terms):
    """A wrong answer, written in terms of c, beta, the noise's sd and the sum of x²."""
    return lambda x, beta, sd, lam: terms(np.sum(x**2) / (np.sum(x**2) + lam), beta, sd, np.sum(x**2))


key.code(
    "slope_terms", slope_terms, points=3, reteach="Ridge regression",
    forbid=["np.random"], partial=True,
    inputs=lambda rng: (rng.normal(0.5, 1, size=rng.integers(3, 9)), rng.uniform(-3, 3), rng.uniform(0.3, 3), rng.uniform(0.5, 9)),
    example=lambda rng: (np.array([1.0, 2]), rng.choice([4.0, -4]), 2.0, rng.choice([5.0, 15])),
    parts=["The bias is the estimate that you would get with no noise, minus β.", "The variance is σ² times the sum of the squared weights on the y."],
    hints=["The estimate is a weighted sum of the y. What is the weight on each?", "For its average, put the truth βx in place of y.", "As in lesson 7, a weighted sum of independent readings has variance σ² times the sum of the squared weights."],
    mistakes={
        "Your bias has the wrong sign. It is the average estimate minus the truth.": from_multiplier(lambda c, b, sd, xx: (b - c * b, c**2 * sd**2 / xx)),
        "The first value is bias². Return the bias itself, with its sign.": from_multiplier(lambda c, b, sd, xx: ((b - c * b) ** 2, c**2 * sd**2 / xx)),
        "The first value is the average estimate. Subtract the truth.": from_multiplier(lambda c, b, sd, xx: (c * b, c**2 * sd**2 / xx)),
        "That is the variance of least squares. Shrinking lowers it.": from_multiplier(lambda c, b, sd, xx: (c * b - b, sd**2 / xx)),
        "Shrinking by c multiplies the variance by c², not by c.": from_multiplier(lambda c, b, sd, xx: (c * b - b, c * sd**2 / xx)),
        "The variance needs the noise's variance, and you used its standard deviation.": from_multiplier(lambda c, b, sd, xx: (c * b - b, c**2 * sd / xx)),
        "σ²/n is the variance of a mean. A slope's variance depends on the x as well.": lambda x, b, sd, lam: from_multiplier(lambda c, b, sd, xx: (c * b - b, c**2 * sd**2 / len(x)))(x, b, sd, lam),
        "You shrank the variance of one reading. Shrink the variance of the least-squares slope.": from_multiplier(lambda c, b, sd, xx: (c * b - b, c**2 * sd**2)),
    },
)

# %% [markdown]
# With $c = \sum x_i^2 / (\sum x_i^2 + \lambda)$, the bias is $(c - 1)\beta$ and the variance is $c^2 \sigma^2 / \sum x_i^2$. This is the shrunken mean again, with $v = \sigma^2 / \sum x_i^2$. Putting that into the best $c$ gives $\lambda = \sigma^2 / \beta^2$: shrink more when the noise is large, or the truth is small.

# %% [markdown]
# ## Degrees of freedom, by nudging
#
# Write `ridge_df`, which returns the effective degrees of freedom of `Ridge(alpha=lam)`, with its usual intercept, on the table `X`. Do not use `bv.smoother_matrix`. Measure it: find how far the fit at each row moves when that row's $y$ goes up by 1.

# %% tags=["answer"]
def ridge_df(X, lam):
    """The effective degrees of freedom of Ridge(alpha=lam) on X, shape (n, p)."""
    total = 0
    for i in range(len(X)):
        y = np.zeros(len(X))  # the fit to all zeros is zero, so any fit here is the change
        y[i] = 1
        total += Ridge(alpha=lam).fit(X, y).predict(X)[i]
    return total

# %%
def weights(X, lam, intercept=True):
    return Ridge(alpha=lam, fit_intercept=intercept).fit(X, np.eye(len(X))).predict(X)  # the smoother matrix


key.code(
    "ridge_df", ridge_df, points=2, reteach="Effective degrees of freedom", rtol=1e-4,
    forbid=["bv.smoother_matrix"],
    inputs=lambda rng: (rng.normal(1, 2, size=(rng.integers(6, 10), rng.integers(1, 5))).round(2), rng.uniform(1, 30)), n_cases=6,
    example=lambda rng: (np.array([[0.0], [1], [2]]), rng.choice([2.0, 6])),
    hints=["The answer does not depend on y, so you may start from a y of all zeros.", "For each row i, set y[i] = 1, fit, and read the prediction at row i.", "Add up those n predictions."],
    mistakes={
        "That counts the coefficients, as for least squares. A penalty makes each count for less than 1.": lambda X, lam: X.shape[1] + 1,
        "You added up the movement at every row. After nudging row i, look only at row i.": lambda X, lam: weights(X, lam).sum(),
        "That is what you get if the earlier nudges are still in y. Put each one back before you make the next.": lambda X, lam: np.tril(weights(X, lam)).sum(),
        "That is the average leverage. Degrees of freedom are the sum.": lambda X, lam: weights(X, lam).diagonal().mean(),
        "You fitted with no intercept. Keep Ridge's default.": lambda X, lam: weights(X, lam, False).trace(),
        "Your answer is exactly 1 too low, which is the intercept's degree of freedom.": lambda X, lam: weights(X, lam).trace() - 1,
        "You squared the weights, as for a variance. Add the leverages as they are.": lambda X, lam: np.sum(weights(X, lam) ** 2),
    },
)

# %% [markdown]
# Each nudge gives one column of the smoother matrix, and we keep its diagonal entry. Nothing in the loop is special to ridge, so the same code measures any linear smoother.

# %% [markdown]
# ## A prediction that depends on its company
#
# `standardised_ridge` should fit ridge to standardised features, and predict for new rows. But the prediction for a new row changes when *other* new rows are passed along with it. Find the fault and repair it.

# %% tags=["answer"]
def standardised_ridge(X, y, X_new, lam):
    """Predictions for X_new, from ridge fitted to the standardised columns of X."""
    centre, scale = X.mean(axis=0), X.std(axis=0)
    model = Ridge(alpha=lam).fit((X - centre) / scale, y)
    return model.predict((X_new - centre) / scale)

# %%
def broken(X, y, X_new, lam):
    """Predictions for X_new, from ridge fitted to the standardised columns of X."""
    def standardise(table):
        return (table - table.mean(axis=0)) / table.std(axis=0)

    model = Ridge(alpha=lam).fit(standardise(X), y)
    return model.predict(standardise(X_new))


def scaled_by(find):
    def predict(X, y, X_new, lam):
        centre, scale = find(X, X_new)
        return Ridge(alpha=lam).fit((X - centre) / scale, y).predict((X_new - centre) / scale)

    return predict


def mixed_units(rng):
    n, p = rng.integers(8, 13), rng.integers(2, 4)
    Z, units = rng.normal(1, 1, size=(n + rng.integers(2, 5), p)).round(2), 10.0 ** rng.choice([-2, 0, 1, 2], p, replace=False)
    return Z[:n] * units, (Z[:n].sum(axis=1) + rng.normal(-2, 1, size=n)).round(2), Z[n:] * units, rng.uniform(0.5, 9)


key.repair(
    "standardised_ridge", standardised_ridge, points=2, reteach="Ridge in practice", inputs=mixed_units, n_cases=8,
    example=lambda rng: (np.array([[0.0], [4]]), 4.0 * rng.choice(4, size=2, replace=False), np.array([[4.0], [6]]), 2.0),
    broken=broken, nudge="Which mean and standard deviation does each table get?",
    hints=["The coefficients were learned on one particular scale.", "Work out the means and standard deviations once, from the training rows, and use them for both tables."],
    also=[scaled_by(lambda X, new: (X.mean(axis=0), X.std(axis=0, ddof=1)))],
    mistakes={
        "The columns are no longer divided by their standard deviations, so the penalty depends on the units.": scaled_by(lambda X, new: (0, 1)),
        "The new rows still help to set the scale. Take it from the training rows alone.": scaled_by(lambda X, new: (0, np.vstack([X, new]).std(axis=0))),
        "The centre is now right, but the new rows are still divided by their own standard deviation.": lambda X, y, new, lam: Ridge(alpha=lam).fit((X - X.mean(axis=0)) / X.std(axis=0), y).predict((new - X.mean(axis=0)) / new.std(axis=0)),
        "You used one mean and one standard deviation for the whole table. Each column needs its own.": scaled_by(lambda X, new: (X.mean(), X.std())),
        "The model learned on standardised rows, but the new rows reach it with their raw values. Use the mean and standard deviation of the original `X`.": lambda X, y, new, lam: Ridge(alpha=lam).fit((X - X.mean(axis=0)) / X.std(axis=0), y).predict(new),
    },
)

# %% [markdown]
# The scale is part of the fitted model. The broken code measured the new rows against each other, so that a tall person among tall people counted as average. `make_pipeline(StandardScaler(), Ridge(lam))` gets this right for you.

# %% [markdown]
# ## Two coefficients with opposite signs
#
# A classmate predicts height from the lengths of the left leg and the right leg. Least squares gives coefficients of 9 and −7, and a good test MSE. They conclude that a longer right leg makes people shorter. What is the best reply?
#
# **a.** Agreed: least squares has no bias, so its coefficients can be trusted.
#
# **b.** Agreed: the good test MSE confirms both coefficients.
#
# **c.** The good test MSE must be luck, since such coefficients cannot predict well.
#
# **d.** Another sample might give −5 and 7, and predict just as well.
#
# **e.** Run the lasso. Whichever leg it keeps is the one that really matters.

# %% tags=["answer"]
two_legs = "d"

# %%
key.choice(
    "two_legs", two_legs, points=1, reteach="Collinearity",
    hints=["How different are a person's two legs?", "Compare the predictions of (9, −7) and (1, 1) for someone whose legs are equal."],
    wrong={
        "a": "No bias means right on average over training sets. Your classmate has one training set.",
        "b": "The test rows have nearly equal legs too, so many other pairs would score as well.",
        "c": "Work out 9x − 7x. On rows like the training rows, the two errors cancel.",
        "e": "Between near copies, the lasso's choice is made by the noise.",
    },
)

# %% [markdown]
# The data fix the sum, 2, and say little about the split. Collinear features can give good predictions and meaningless single coefficients at the same time. A test set cannot settle the split, because it has the same collinearity.

# %% [markdown]
# ## A column pasted twice
#
# A feature has {{squares: $\sum x_i^2 = 10$}} and {{products: $\sum x_i y_i = 30$}}. With {{penalty: $\lambda = 10$}} and no intercept, ridge gives it the slope {{slope: $30 / (10 + 10) = 1.5$}}.
#
# By mistake, the column is pasted into the table a second time, and ridge is fitted to both copies with the same $\lambda$. What does it now predict for a row with $x = 1$ in both columns?

# %% tags=["answer"]
pasted_twice = 30 / (10 + 10 / 2)

# %%
def two_copies(xx, xy, lam):
    slope, both = xy / (xx + lam), xy / (xx + lam / 2)
    mistakes = {
        "That would hold if the penalty were unchanged. Compare the charge for (b, 0) with that for an even split.": slope,
        "That halves the old slope. Sharing makes the penalty smaller, so the sum changes too.": slope / 2,
        "Each half costs a quarter as much, but there are two halves to pay for.": xy / (xx + lam / 4),
    }
    if xx == lam:  # the four mistakes below then give only two values
        mistakes["Each copy does not get the old slope, and the penalty has not gone. The copies share the work."] = 2 * slope
        mistakes["That is one copy's coefficient, or the result of doubling λ. The prediction uses both copies, and splitting is cheaper."] = both / 2
    else:
        mistakes["That gives each copy the old slope. The copies share the work."] = 2 * slope
        mistakes["That is the least-squares slope. The penalty has not gone."] = xy / xx
        mistakes["That is one copy's coefficient. The prediction uses both copies."] = both / 2
        mistakes["That is the result of doubling λ. Splitting a slope between two copies makes it cheaper."] = xy / (xx + 2 * lam)
    return key.Variant(
        both, mistakes, squares=rf"$\sum x_i^2 = {xx}$", products=rf"$\sum x_i y_i = {xy}$", penalty=rf"$\lambda = {lam}$",
        slope=f"${xy} / ({xx} + {lam}) = {slope:g}$", both=f"$b = {xy}/({xx} + {lam // 2}) = {both:g}$",
    )


# Both slopes have at most one decimal.
tidy_sums = [
    (xx, xy, lam) for xx in range(2, 31) for lam in range(4, 41, 2) for xy in range(10, 151)
    if 10 * xy % (xx + lam) == 10 * xy % (xx + lam // 2) == 0 and 1 < xy / (xx + lam // 2) < 10 and xx <= 2 * lam
]

key.number(
    "pasted_twice", pasted_twice, points=2, reteach="Collinearity",
    hints=["The RSS depends only on the sum of the two coefficients. Call it b.", "For a given sum b, which split has the smallest penalty? How large is that penalty?", "You now have a one-feature ridge problem in b, with a different λ."],
    mistakes=two_copies(10, 30, 10).mistakes, variant=lambda rng: two_copies(*rng.choice(tidy_sums)),
)

# %% [markdown]
# For a sum $b$, the cheapest split is even, and costs $\lambda (b^2/4 + b^2/4) = (\lambda/2)\, b^2$. So the copy halves the penalty, and {{both: $b = 30/(10 + 5) = 2$}}. Ridge shrinks a feature less when others say the same thing.

# %% [markdown]
# ## Where the lasso's zeros come from
#
# Take one feature with $\sum x_i^2 = 1$, and let $b$ be its least-squares slope. The RSS of any slope $\beta$ is then $(\beta - b)^2$ plus a constant. So the lasso chooses the $\beta$ that minimises
#
# $$(\beta - b)^2 + \lambda\,|\beta|$$
#
# Write `lasso_slopes`, which returns that $\beta$ for each value in the array `b`. The values may have either sign. Use calculus, or search a grid from −5 to 5 in steps of 0.001. Answers within 0.01 count.

# %% tags=["answer"]
def lasso_slopes(b, lam):
    """The lasso's slope for each least-squares slope in b, shape (m,)."""
    return np.sign(b) * np.maximum(np.abs(b) - lam / 2, 0)

# %%
def slopes_and_penalty(rng):
    lam = rng.uniform(0.4, 2.4)
    sizes = rng.uniform([0.05, 0.3, 0.52, 0.7, 1.1], [0.25, 0.48, 0.7, 0.95, 2], size=(2, 5))
    return rng.permutation(np.ravel(lam * sizes * [[1], [-1]]))[: rng.integers(6, 11)], lam


key.code(
    "lasso_slopes", lasso_slopes, points=3, reteach="The lasso", atol=0.01, inputs=slopes_and_penalty, n_cases=6,
    example=lambda rng: (np.array([-3, -1.5, -0.5, 0.5, 1.5, 3]), 2.0),
    hints=["Suppose first that the best β is positive, so that |β| = β. Set the derivative to zero.", "For which b does that really give a positive β? Repeat for a negative β.", "If neither case works, only one candidate is left."],
    mistakes={
        "That is ridge, which multiplies. The lasso's penalty has the same slope at every size.": lambda b, lam: b / (1 + lam),
        "You shrink by λ, which is a factor of 2 out. Differentiate (β − b)² again.": lambda b, lam: np.sign(b) * np.maximum(np.abs(b) - lam, 0),
        "Your small slopes shoot past zero and change sign. The derivative that you used holds on one side of zero only.": lambda b, lam: b - np.sign(b) * lam / 2,
        "You treated every β as positive. For a negative β, |β| is −β.": lambda b, lam: b - lam / 2,
        "A large negative slope should survive too.": lambda b, lam: np.maximum(b - lam / 2, 0),
        "The sizes are right, but negative slopes have lost their sign.": lambda b, lam: np.maximum(np.abs(b) - lam / 2, 0),
        "Your zeros are right. The survivors pay the penalty too, so they cannot stay as they were.": lambda b, lam: np.where(np.abs(b) > lam / 2, b, 0),
    },
)

# %% [markdown]
# For positive $\beta$ the derivative is $2(\beta - b) + \lambda$, which is zero at $\beta = b - \lambda/2$. That is positive only if $b > \lambda/2$. The negative side is its mirror image, and in between the minimum sits in the corner at zero. So the lasso *subtracts* a fixed amount and stops at zero, where ridge *multiplies* by $1/(1 + \lambda)$. This rule is called soft thresholding.

# %% [markdown]
# ## Wrong on purpose
#
# The cell below draws a linear truth with 25 features, and a fixed design of 40 rows. It works out ridge's exact errors at three values of λ, of which the first is least squares.
#
# One colleague chooses λ = 0, "because it has no bias, and fits the data best". Another chooses λ = 1000, "because it has the least variance". Reply in three or four sentences, with your own numbers. Which λ would you choose, and by what measure? Use the changes in bias² and variance to show each colleague what they have missed.

# %%
penalty_seed = 8

# %%
penalty_rng = np.random.default_rng(penalty_seed)
penalty_beta = penalty_rng.choice([-1, 1], 25) * penalty_rng.uniform(0.2, 0.4, 25)
penalty_problem = bv.Problem(lambda X: X @ penalty_beta, penalty_rng.normal(size=(40, 25)), noise_sd=1.5)
penalty_rows = penalty_rng.normal(size=(500, 25))

for penalty_lam in [0, 25, 1000]:
    penalty_terms = bv.exact(Ridge(alpha=penalty_lam), penalty_problem, at=penalty_rows)
    print(f"λ = {penalty_lam:4}: training MSE {penalty_terms.train_mse:.2f}, bias² {penalty_terms.bias2:.2f}, variance {penalty_terms.variance:.2f}, test MSE {penalty_terms.test_mse:.2f}")

# %% [markdown] tags=["answer"]
# I would choose λ = 25, because it has the lowest test MSE, which is what counts for new rows. Going from λ = 0 to 25 adds some bias² but removes more variance, so having no bias does not make least squares the most accurate. Its low training MSE is no evidence either: training MSE always rises with λ, since a penalty stops the fit from following the noise. Going on to λ = 1000 shrinks the coefficients nearly to zero, and adds more bias² than there was variance left to remove, so it is the sum of the two terms that must be small, and not either one.

# %%
key.written(
    "wrong_on_purpose", reteach="Bias and variance along λ",
    hints=["Which of the four columns says how well a fit predicts new rows?", "From each row to the next, work out how much bias² is gained and how much variance is lost."],
    rubric={
        "Chooses a λ by the measure that matters for new rows, with numbers from the output": 1,
        "Answers the first colleague by weighing the change in bias² against the change in variance, from λ = 0 to 25": 1,
        "Answers the second colleague by weighing the same two changes, from λ = 25 to 1000": 1,
    },
    variant=lambda rng: key.Variant(data={"penalty_seed": int(rng.integers(10_000))}),
)
