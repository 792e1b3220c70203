# %% [markdown]
# # 8. Regularisation
#
# Suppose that your model has exactly the right form, and that least squares fits it with no bias at all. Could you predict better by making every coefficient wrong on purpose?
#
# By the end you will be able to say why shrinking helps, read ridge regression's bias and variance along its penalty, and choose between ridge and the lasso. Allow about 60 minutes.

# %% tags=["skip"]
import numpy as np
import pandas as pd
from sklearn.linear_model import Lasso, LinearRegression, Ridge, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import bvlab as bv
from bvlab import plots
from bvlab.plots import coefficients

seed = 0  # change it, and everything below is drawn afresh
noise_sd = 1  # the standard deviation of the noise
n_train = 50  # rows in each training set; least squares needs more than its 31 coefficients
rng = np.random.default_rng(seed)

# %% [markdown] slide="Predict: can anything beat the sample mean?"
# ## Shrinking a mean
#
# Start with the smallest problem there is. A fertiliser raises a crop's yield by an unknown amount $\mu$ ("mu"), which is really 1. You measure the gain in $n = 8$ fields. The noise has standard deviation $\sigma = 2.0$. The mean reading has no bias, and its variance is $v = \sigma^2 / n = 0.5$.
#
# A cautious colleague always reports two thirds of the mean. Pulling an estimate towards zero like this is called **shrinking** it.

# %%
bv.checkin("08-shrunken-mean")

# %% slide="The shrunken mean is off centre, and closer"
mu, n_fields, field_sd = 1, n_train // 6, 2 * noise_sd
means = rng.normal(mu, field_sd, size=(20_000, n_fields)).mean(axis=1)  # a mean for each repeat

panels, xlim = [], plots.limits([means], tame=True)
for name, estimates in {"The mean": means, "Two thirds of it": 2 / 3 * means}.items():
    title = f"{name}: MSE {np.mean((estimates - mu) ** 2):.2f}"
    panel = plots.histogram({("fit", ""): estimates}, xlabel="estimate", title=title, xlim=xlim)
    average = plots.vline(estimates.mean(), "mean", "average estimate")
    panels.append(panel.add(plots.vline(mu, "truth", "truth μ"), average))
bv.show(
    *panels,
    share_y=True,
    alt="The sample mean is centred on the truth but wide. "
    "Two thirds of it is centred too low, but is narrower and has the smaller MSE.",
)

# %% [markdown] slide="A multiplier c trades variance for bias²"
# The colleague's estimates are too low on average, but fewer of them are far out. Their MSE against the truth is 33% smaller.
#
# You may have found the reason in lesson 4's exercise "Biased on purpose".

# %% [markdown] tags=["show"]
# Multiply the mean by a number $c$. Its average goes from $\mu$ to $c\mu$, and its variance from $v$ to $c^2 v$.
#
# $$\text{MSE against the truth} = \underbrace{(1 - c)^2 \mu^2}_{\text{bias}^2} + \underbrace{c^2 v}_{\text{variance}}$$

# %% [markdown]
# The derivative of this sum with respect to $c$ is $-2(1 - c)\mu^2 + 2cv$. Set that to zero:

# %% [markdown] tags=["step"]
# $$\text{best } c = \frac{\mu^2}{\mu^2 + v}$$

# %% [markdown] slide="Some shrinking always pays; how much depends on the truth"
# With $\mu = 1$ and $v = 0.5$, that is the colleague's two thirds. Here is the whole curve, for this truth and for a larger one.

# %%
v = field_sd**2 / n_fields
c = np.linspace(0, 1, 301)
panels, best_c, ylim = [], [], (0, 1.3 * max(mu**2, v))
for size in [mu, 3 * mu]:
    bias2, variance = (1 - c) ** 2 * size**2, c**2 * v
    terms = {"bias2": bias2, "variance": variance, ("reducible", "their sum"): bias2 + variance}
    best_c.append(c[np.argmin(bias2 + variance)])
    title = f"μ = {size:g}: best c = {best_c[-1]:.2f}"
    panel = plots.curves(c, terms, xlabel="multiplier c", ylabel="squared error", title=title, ylim=ylim)
    panels.append(panel.add(plots.vline(best_c[-1])))
bv.show(
    *panels,
    alt="Moving left from c = 1, variance falls at once while bias² starts flat. "
    f"The best c is {best_c[0]:.2f} for the small truth, and {best_c[1]:.2f} for the large one.",
)

# %% [markdown]
# Read each panel from its right edge, where $c = 1$. The variance starts to fall at once. Bias² starts flat, because the square of a small number is tiny. So *some* shrinking always pays.
#
# How much depends on $\mu$, which is the very thing we do not know. In the right panel, the colleague's two thirds would more than double the error. Shrinking is a bet that the truth is small compared with the noise. Any change to a fitting method that holds the fit back in such a way, to lower its variance, is called **regularisation**.

# %% [markdown] slide="We must learn 30 coefficients from 50 rows"
# ## Ridge regression
#
# The bet pays best when there are many things to estimate from little data. Here is a truth with $p = 30$ features, each with a small coefficient $\beta_j$ ("beta"):

# %% [markdown] tags=["show"]
# $$f(x) = \beta_1 x_1 + \beta_2 x_2 + \dots + \beta_p x_p$$

# %% [markdown]
# In NumPy, `X @ beta` works out this sum for every row of the table `X`. We draw 50 rows once and keep them, so the design is fixed. We test on 500 other rows.

# %% tags=["show"]
p = 30
X = rng.normal(size=(n_train, p))
X_test = rng.normal(size=(500, p))
beta = np.linspace(-0.4, 0.4, p)
problem = bv.Problem(lambda X: X @ beta, X, noise_sd=noise_sd)

# %% [markdown] slide="Ridge charges for large coefficients"
# Least squares has the right form here, so it has no bias. But it has only 1.7 rows for each coefficient. To hold it back, we add a penalty, as we did for the spline in lesson 7. **Ridge regression** chooses the coefficients by this rule:

# %% [markdown] tags=["show"]
# $$\text{minimise} \quad \text{RSS} + \lambda \sum_{j=1}^{p} \beta_j^2$$

# %% [markdown]
# A coefficient may now be large only if it lowers the RSS by enough to pay for itself. The model also has an intercept, which goes free, so that adding 100 to every $y$ just adds 100 to every prediction.
#
# To see that this is shrinking, take one feature and no intercept. The derivative of $\sum (y_i - \beta x_i)^2 + \lambda \beta^2$ is $-2 \sum x_i y_i + 2 \beta \sum x_i^2 + 2 \lambda \beta$. Set it to zero, and write $\hat\beta$ for the solution:

# %% [markdown] tags=["step"]
# $$\text{one feature:} \quad \hat\beta = \frac{\sum x_i y_i}{\sum x_i^2 + \lambda} = \underbrace{\frac{\sum x_i^2}{\sum x_i^2 + \lambda}}_{c} \times \underbrace{\frac{\sum x_i y_i}{\sum x_i^2}}_{\text{least squares}}$$

# %% [markdown] tags=["step"]
# $\lambda = 0$ is least squares. A huge $\lambda$ sends every coefficient to zero.

# %% [markdown] slide="The penalty calms the coefficients, and pulls them towards zero"
# It is our multiplier $c$ again. Notice that more data makes $\sum x_i^2$ larger, so the same $\lambda$ shrinks less. Ridge's bias depends on the sample size.
#
# Now fit all 30 features, to 200 training sets. Scikit-learn's name for $\lambda$ is `alpha`. Given a table `Y` in place of one `y`, it makes a separate fit to each column, which saves us a loop.

# %%
Y = np.column_stack([problem.sample(rng=rng)[1] for _ in range(200)])  # a column per training set
penalised = {0: LinearRegression(), 20: Ridge(alpha=20), 500: Ridge(alpha=500)}
estimated = {lam: model.fit(X, Y).coef_ for lam, model in penalised.items()}  # a row per fit

panels, ylim = [], plots.limits(estimated.values(), tame=True, margin=0.15)
for lam, b in estimated.items():
    panels.append(coefficients.scatter(b[:15], b.mean(axis=0), beta, title=f"λ = {lam}", ylim=ylim))
bv.show(
    *panels,
    alt="With no penalty the coefficients scatter widely around the truth. "
    "At λ = 20 they scatter less and lean towards zero. At λ = 500 all are nearly zero.",
)

# %% [markdown]
# Each column of dots is one feature's coefficient, in the first 15 fits. With $\lambda = 0$ the averages lie on the truth, but single fits often get even the sign wrong. With $\lambda = 20$ the columns are about half as tall, and the averages have slid towards zero. With $\lambda = 500$ the fits agree, and have learned almost nothing.

# %% [markdown] slide="Predict: which λ fits the training set best?"
# ## Bias and variance along λ

# %%
bv.checkin("08-training-error")

# %% [markdown] slide="Ridge buys a large fall in variance with a little bias²"
# Ridge is a linear smoother: each prediction is a weighted sum of the training $y$. So, as in lesson 7, its bias and variance have exact formulas. `bv.exact_sweep` applies them at each $\lambda$, with no simulation.

# %%
lams = np.geomspace(0.05, 5000, 21)
along = bv.exact_sweep(Ridge, lams, problem, at=X_test, name="λ (log scale)")
shown = ["bias2", "variance", "noise", "test_mse", "train_mse"]
bv.show(
    plots.tradeoff(along, shown, title=f"The best λ is {along.best:.3g}").add(plots.vline(along.best)),
    alt="As λ grows, variance falls and bias² rises, so test MSE dips in between. Training MSE only rises.",
)

# %% tags=["skip"]
least_squares, best_ridge = bv.exact(LinearRegression(), problem, at=X_test), along[along.best]
pd.DataFrame(
    [[r.bias2, r.variance, r.noise, r.test_mse] for r in (least_squares, best_ridge)],
    index=["least squares", "ridge, best λ"],
    columns=["bias²", "variance", "noise", "test MSE"],
).round(2)

# %% [markdown]
# This is lesson 4's trade-off in a mirror, with the flexible fits on the *left*. The left edge is almost least squares: no bias, and much variance. As $\lambda$ grows, the variance falls well before bias² wakes up. At the best $\lambda$, most of the variance has gone, at a smaller cost in bias². At the right edge, the model predicts about the mean of $y$ for every row. Training MSE only ever rises, so it cannot choose $\lambda$. (It can end above test MSE, because our 50 fixed rows need not be as easy as the 500 test rows.)
#
# In the explorer, slide to the best $\lambda$, and see how far the average coefficients then are from the truth. Then double the noise. Which way will the best $\lambda$ move? (The next section explains the degrees of freedom in the caption.)

# %% slide="Try it: turn up the penalty, then the noise"
bv.explorers.ridge(problem, lams, at=X_test, rng=seed)

# %% [markdown]
# More noise raises the variance and leaves bias² alone, so the best $\lambda$ moves up.

# %% [markdown] slide="Degrees of freedom count how closely a fit follows its own y"
# ## Effective degrees of freedom
#
# Every one of these fits has 31 coefficients, counting the intercept. Yet some are flexible and some are stiff, so counting coefficients no longer measures flexibility. Nor does $\lambda$, whose meaning changes with the data and the method.
#
# Ask instead: if I raise one training $y_i$ by 1, how far does the fit at that row follow? That is the leverage $h_i$ of lesson 6, on the diagonal of the smoother matrix. The sum over all rows is the **effective degrees of freedom**:

# %% [markdown] tags=["show"]
# $$\mathrm{df} = h_1 + h_2 + \dots + h_n = \text{the sum of the leverages}$$

# %%
df = np.array([bv.smoother_matrix(Ridge(lam), X).diagonal().sum() for lam in lams])
table = along.table
errors = {"bias2": table.bias2, "variance": table.variance, ("test", "test MSE"): table.test_mse}
bv.show(
    plots.from_zero(plots.curves(lams, {("a", ""): df}, xlabel="λ (log scale)", ylabel="df", xlog=True)),
    plots.curves(df, errors, xlabel="df", ylabel="squared error", ylim=(0, plots.ceiling(table.test_mse))),
    alt=f"Degrees of freedom slide from {df[0]:.0f} to {df[-1]:.0f} as λ grows. "
    "Against them, bias² falls, variance rises, and test MSE is the familiar U.",
)

# %% [markdown]
# For least squares, df is exactly the number of coefficients. The penalty turns that count into a dial, which runs from 31 down towards 1, the intercept. Plotted against df, the trade-off faces the usual way again. The best fit is about as flexible as least squares with 20 coefficients.
#
# The same ruler measures any linear smoother. kNN gives a point's own $y$ the weight $1/k$, so it has $n/k$ degrees of freedom. And `bv.SmoothingSpline(df=8)` asks for a spline as flexible as a polynomial with eight coefficients.

# %% [markdown] slide="Cross-validation finds most of the gain without knowing the truth"
# ## Ridge in practice
#
# We found the best $\lambda$ by looking at the truth. With real data, use cross-validation. `RidgeCV` tries each $\lambda$ by lesson 6's leave-one-out shortcut, and keeps the winner. Here it chooses afresh on every training set, so it pays for its own bad choices.

# %%
rivals = {
    "least squares": LinearRegression(),
    "ridge, λ by CV": RidgeCV(lams),
    "ridge, best λ": Ridge(along.best),
}
tuned = bv.compare(rivals, problem, at=X_test, n_repeats=100, rng=seed, n_jobs=1)
bv.show(
    plots.tradeoff(tuned, xlabel=""),
    alt="Ridge with λ chosen by cross-validation has a much lower test MSE than least squares, "
    "and only a little above that of the best λ.",
)

# %% [markdown]
# Cross-validation collects most of the gain. The choice of $\lambda$ wobbles from one training set to the next, and that costs a little.
#
# There is one trap. Suppose that the first feature is a length in metres, and that someone rewrites it in kilometres.

# %% slide="Predict: does a change of units change the predictions?"
bv.checkin("08-units")

# %% slide="Ridge depends on the units, so standardise first"
y = Y[:, 0]
X_km = X.copy()
X_km[:, 0] /= 1000

models = {
    "least squares": LinearRegression(),
    "ridge": Ridge(20),
    "standardised ridge": make_pipeline(StandardScaler(), Ridge(20)),
}
moved = {}
for name, model in models.items():
    in_metres = model.fit(X, y).predict(X)
    in_km = model.fit(X_km, y).predict(X_km)
    moved[name] = np.abs(in_km - in_metres).max()
pd.DataFrame({"largest change in a prediction": moved}).round(3)

# %% [markdown] tags=["show"]
# To **standardise** a feature, subtract its mean and divide by its standard deviation.

# %% [markdown]
# In kilometres, the feature needs a coefficient a thousand times as large, whose penalty is a million times as large. Ridge all but drops it. Standardising puts every feature on one scale, whatever its units were. (Our simulated features were on one scale already.)
#
# `StandardScaler` does the standardising, and `make_pipeline` joins it to ridge. A **pipeline** is a chain of steps that is fitted as one model. Each fit then learns the means and standard deviations from its own training rows, so nothing leaks from the test rows.

# %% [markdown] slide="With two thermometers, the data fix the sum of their coefficients, but not the split"
# ## Collinearity
#
# With several features, ridge does not shrink everything by one factor $c$. It shrinks hardest where the data say least. The clearest case is **collinearity**: one feature is nearly a copy of another, or nearly a weighted sum of several others.
#
# Think of two thermometers on one wall. Their readings $x_1$ and $x_2$ differ only slightly, and the truth is $x_1 + x_2$. Each dot below is the pair of coefficients from one training set.

# %%
temperature, offset = rng.normal(size=n_train), 0.05 * rng.normal(size=n_train)
X_twins = np.column_stack([temperature + offset, temperature - offset])
true_split = np.array([1, 1])
twins = bv.Problem(lambda X: X @ true_split, X_twins, noise_sd=noise_sd)
Y_twins = np.column_stack([twins.sample(rng=rng)[1] for _ in range(200)])

pair = {"least squares": LinearRegression(), "ridge, λ = 2": Ridge(2)}
splits = {name: model.fit(X_twins, Y_twins).coef_ for name, model in pair.items()}
bv.show(
    coefficients.pairs(splits, true_split),
    alt=f"Least-squares coefficients spread along a long thin line on which their sum is {true_split.sum():g}. "
    "Ridge's form a small cluster at the truth.",
)

# %% [markdown]
# Least squares is sure that the coefficients add up to about 2, and has little idea how to split that sum. The pairs $(1, 1)$ and $(4, -2)$ fit almost equally well, so the noise decides. The penalty can tell them apart: it charges $1 + 1 = 2$ for the first and $16 + 4 = 20$ for the second. Ridge shares the sum out evenly, and barely shrinks the sum itself.

# %% slide="Predict: do wild coefficients make wild predictions?"
bv.checkin("08-wild-coefficients")

# %% slide="Collinearity hurts where the features stop agreeing"
days = {"both read 1": [1, 1], "they read 1 and −1": [1, -1]}
spread = {}
for day, readings in days.items():
    spread[day] = {name: bv.exact(model, twins, at=[readings]).variance for name, model in pair.items()}
pd.DataFrame(spread).rename_axis(columns="variance of the prediction when").round(3)

# %% [markdown] tags=["show"]
# Where the thermometers agree, the errors in the two coefficients cancel. Where they disagree, the errors add up.

# %% [markdown]
# On rows like the training rows, least squares is nearly as steady as ridge. On a day when the sun falls on one thermometer, its variance is dozens of times ridge's. So collinearity harms predictions at unusual rows, and any reading of a single coefficient.
#
# Ridge has not discovered the split. It has *assumed* an even one, which happened to be right. Had the truth been $2 x_1$, ridge would have given nearly the same answer, and been biased on that sunny day.

# %% [markdown] slide="The lasso charges for sizes, and bets on a sparse truth"
# ## The lasso
#
# Ridge bets that all the coefficients are small. Another bet is that the truth is **sparse**: a few features matter, and the rest have coefficients of zero. The **lasso** makes that bet, by charging for the size of each coefficient, its absolute value, in place of its square:

# %% [markdown] tags=["show"]
# $$\text{minimise} \quad \text{RSS} + \lambda \sum_{j=1}^{p} |\beta_j|$$

# %%
b = np.linspace(-1.2, 1.2, 121)
charges = {"ridge, β²": b**2, "lasso, |β|": np.abs(b)}
bv.show(
    plots.curves(b, charges, xlabel="coefficient β", ylabel="penalty / λ"),
    alt="Ridge's penalty is a bowl that is flat at zero. The lasso's is a V, as steep beside zero as anywhere.",
)

# %% [markdown]
# Look near zero. Moving a coefficient from 0 to 0.01 costs ridge only $0.0001\lambda$. It costs the lasso $0.01\lambda$.

# %% [markdown] slide="The lasso sets coefficients to exactly zero"
# So under ridge, any feature that helps at all gets in. The lasso charges as much for that first step as for a move from 5 to 5.01, and a feature that cannot pay this rate stays at exactly zero.
#
# Here is a truth in which 3 of our 30 features matter. We follow the coefficients for one training set as $\lambda$ grows. (Scikit-learn's `Lasso` divides the RSS by $2n$, so its `alpha` is our $\lambda / 2n$.)

# %%
def lasso(lam):
    return Lasso(alpha=lam / (2 * n_train), max_iter=100_000)


few = np.zeros(p)
few[:3] = np.array([1, -1, 1]) * np.sqrt(np.sum(beta**2) / 3)  # the same sum of squares as beta
matters = few != 0
sparse = problem.replace(truth=lambda X: X @ few)
_, y_sparse = sparse.sample(rng=rng)

# %%
path_lams = np.geomspace(1, 1000, 30)
paths = {}
for name, make in {"Ridge": Ridge, "Lasso": lasso}.items():
    paths[name] = np.array([make(lam).fit(X, y_sparse).coef_ for lam in path_lams])  # a row per λ
bv.show(
    *[coefficients.paths(path_lams, path, matters, title=name) for name, path in paths.items()],
    share_y=True,
    alt="Ridge's coefficients all fade together, and none is switched off. "
    "The lasso's hit zero one by one, most of the useless ones early.",
)

# %% [markdown]
# Ridge fades all 30 together, and switches none off. To quieten the 27 useless features, it has to shrink the 3 good ones too. The lasso switches features off one at a time, and most of the useless ones go early.

# %% slide="Predict: is the lasso simply the better method?"
bv.checkin("08-lasso-everywhere")

# %% [markdown] slide="Each penalty wins when its bet about the truth is right"
# Which features the lasso keeps depends on $y$, so it is not a linear smoother, and we have to simulate it. Here are both methods on both truths.

# %%
lasso_lams = noise_sd * np.geomspace(1, 200, 9)
lasso_sparse = bv.sweep(lasso, lasso_lams, sparse, at=X_test, n_repeats=80, rng=seed, n_jobs=1)
lasso_dense = bv.sweep(lasso, lasso_lams, problem, at=X_test, n_repeats=80, rng=seed, n_jobs=1)
ridge_sparse = bv.exact_sweep(Ridge, lams, sparse, at=X_test)
bv.show(
    coefficients.contest(ridge_sparse, lasso_sparse, title=f"{matters.sum()} features matter"),
    coefficients.contest(along, lasso_dense, title=f"All {p} matter a little"),
    share_y=True,
    alt="When few features matter, the lasso's lowest test MSE is well below ridge's. "
    "When all matter a little, ridge's is the lower.",
)

# %% [markdown]
# Compare the lowest points, since the same $\lambda$ means different things to the two penalties. The lasso wins clearly when few features matter. Ridge wins when all matter a little. With real data you do not know which world you are in, so cross-validate both.
#
# Are the lasso's survivors the features that matter? Check on the sparse truth, at the $\lambda$ that predicts best and at a larger one.

# %% slide="The lasso's list of features has variance too"
Y_sparse = np.column_stack([sparse.sample(rng=rng)[1] for _ in range(100)])
fits, survivors = {}, {}
for name, lam in {"best λ": lasso_sparse.best, "3 × best λ": 3 * lasso_sparse.best}.items():
    fits[name] = lasso(lam).fit(X, Y_sparse)
    kept = fits[name].coef_ != 0  # a row per fit
    survivors[name] = {
        f"real features kept, of {matters.sum()}": kept[:, matters].sum(axis=1).mean(),
        f"useless features kept, of {p - matters.sum()}": kept[:, ~matters].sum(axis=1).mean(),
        "share of lists exactly right": np.all(kept == matters, axis=1).mean(),
        "test MSE": np.mean((fits[name].predict(X_test).T - X_test @ few) ** 2) + noise_sd**2,
    }
pd.DataFrame(survivors).rename_axis(columns="average over fits").round(2)

# %% [markdown]
# At the best $\lambda$, the real features nearly always survive. But several useless ones come along, different ones each time, and the list is seldom exactly right. The larger $\lambda$ keeps more of them out, but it shrinks the real ones further, and predicts worse.

# %% [markdown] tags=["show"]
# Predicting well and finding the true features are different jobs.

# %% [markdown] slide="Recap: regularisation accepts some bias to lose more variance"
# ## Recap

# %% [markdown] tags=["show"]
# | Method | Penalty | Its bet | What it does |
# |---|---|---|---|
# | least squares | none | none | no bias if the form is right; much variance if rows are few |
# | ridge | $\lambda \sum \beta_j^2$ | many small effects | shrinks most where the data say least |
# | lasso | $\lambda \sum \lvert\beta_j\rvert$ | a few large effects | shrinks, and sets some coefficients to zero |
#
# Standardise the features, choose $\lambda$ by cross-validation, and measure flexibility in degrees of freedom.

# %% [markdown]
# Now do [the exercises](../exercises/08_regularisation.ipynb). [Lesson 9](09_classification.ipynb) turns from predicting numbers to predicting classes. Ridge returns in [lesson 10](10_double_descent.ipynb), where there are more features than rows.
