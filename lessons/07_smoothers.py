# %% [markdown]
# # 7. Four smoothers: a full study
#
# Nearest neighbours, splines, forests and boosting can all follow a curve without being told its shape. Such methods are called **smoothers**. Which is best, and does the answer depend on where the data lies?
#
# By the end you will be able to explain and tune all four, run a fair simulation study, and say how far its ranking can be trusted. Allow about 80 minutes.

# %% tags=["skip"]
from itertools import product

import numpy as np
import pandas as pd
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.neighbors import KNeighborsRegressor

import bvlab as bv
from bvlab import plots

seed = 0  # change it, and everything below is drawn afresh
noise_sd = 0.2  # σ, the standard deviation of the noise
n_train = 101  # points in a training set; the largest k needs about 30 or more
rng = np.random.default_rng(seed)

# %% [markdown] slide="One truth, and two ways to place 101 points"
# ## The plan
#
# The truth is the *Mexican hat*, $f(x) = (1 - x^2)\,e^{-x^2/2}$, on $[-2\pi, 2\pi]$, with $\sigma = 0.20$. It bends sharply in the **centre**, $|x| \le 2$, and soon flattens in the **tails** beyond.
#
# A training set has 101 points, in one of two designs. The *equidistant* design is fixed, with evenly spaced $x$. The *clustered* design is random: 70% of its points are drawn from a standard normal, and the rest from the whole range.

# %%
def hat(x):
    return (1 - x**2) * np.exp(-(x**2) / 2)


grid = np.linspace(-2 * np.pi, 2 * np.pi, n_train)
near_zero = bv.problems.mexican_hat(clustered=True).inputs  # draws the clustered x
designs = {
    "equidistant": bv.Problem(hat, grid, noise_sd),
    "clustered": bv.Problem(hat, near_zero, noise_sd, n_train=n_train),
}

# %%
data = {design: designs[design].sample(rng=rng) for design in designs}  # one (X, y) each
whole_range = plots.limits([grid], margin=0.01)
bv.show(
    *[plots.fit(train=data[d], problem=designs[d], title=d, xlim=whole_range) for d in designs],
    share_y=True,
    alt="The Mexican hat has a peak at zero, a trough on each side, and flat tails. The clustered "
    "design crowds the peak and leaves gaps in the tails.",
)

# %% [markdown]
# We will tune each method on the two training sets above, one for each design. Then we will freeze its settings, refit it to 1,000 new training sets, and take its error apart.
#
# `bv.cv_sweep` is lesson 6's five-fold cross-validation, made fast. It returns a table with a row per fold and a column per setting.

# %% tags=["skip"]
methods, scores = {}, {}  # each method's settings, and their CV scores on each design


def cv_scores(make_model, values, design):
    return bv.cv_sweep(make_model, values, *data[design], rng=seed).mean()


def tune(name, make_model, values):
    methods[name] = make_model, values
    scores[name] = {design: cv_scores(make_model, values, design) for design in designs}

# %% tags=["skip"]
def best(name, design):  # the setting with the lowest CV score
    return scores[name][design].idxmin()


def tuned(name, design):  # a new model with that setting
    make_model, _ = methods[name]
    return make_model(best(name, design))

# %% tags=["skip"]
def cv_curves(values, series, xlabel, **look):  # a picture of CV scores
    top = 1.15 * plots.ceiling(list(series.values()))
    return plots.curves(values, series, xlabel=xlabel, ylabel="CV score", ylim=(0, top), **look)


def tuned_fit(name, label):  # a picture of the chosen model, on the equidistant design
    X, y = data["equidistant"]
    model, title = tuned(name, "equidistant").fit(X, y), f"{label} = {best(name, 'equidistant')}"
    return plots.fit(model, train=(X, y), problem=designs["equidistant"], title=title)

# %% [markdown] slide="kNN averages the k nearest points"
# ## Nearest neighbours
#
# Lesson 2's memoriser copied the $y$ of the nearest training point. **$k$-nearest neighbours** (kNN) averages the $y$ of the nearest $k$.

# %% tags=["show"]
def knn_at(x0, x, y, k):
    nearest = np.argsort(np.abs(x - x0))[:k]  # their row numbers
    return y[nearest].mean()


X, y = data["equidistant"]
print(f"at x = 1, with k = 5: {knn_at(1, X[:, 0], y, 5):.2f}")

# %% [markdown] tags=["step"]
# An average of $k$ independent noises has variance $\sigma^2 / k$. But a larger $k$ reaches further, to points where $f$ is different, and that is bias.

# %% slide="Cross-validation chooses k"
def knn(k):
    return KNeighborsRegressor(n_neighbors=k)


tune("kNN", knn, [1, 3, 5, 7, 9, 11, 15, 21])
bv.show(
    cv_curves(methods["kNN"][1], scores["kNN"], "k"),
    tuned_fit("kNN", "k"),
    alt="The CV score is high for one neighbour and for many, and lowest for a handful. The "
    "chosen fit follows the hat in small steps.",
)

# %% [markdown]
# The left panel has a CV curve for each design. The right one shows the winner on the equidistant design. A handful of neighbours is best. The fit is ragged, since it jumps whenever one point leaves the neighbourhood and another enters. Most of a CV score here is the noise, $\sigma^2 = 0.04$, which is why the valley is shallow.

# %% [markdown] slide="A smoothing spline pays a penalty for bending"
# ## Smoothing splines
#
# Ask for a curve $g$ that is close to the points, and charge it for bending. The second derivative $g''(x)$ says how sharply the curve bends at $x$, and the integral adds up its square along the curve. The **smoothing spline** is the curve that minimises

# %% [markdown] tags=["show"]
# $$\underbrace{\sum_{i=1}^{n} \big(y_i - g(x_i)\big)^2}_{\text{RSS}} \;+\; \lambda \underbrace{\int g''(x)^2 \, dx}_{\text{bending}}$$

# %% [markdown] tags=["step"]
# As $\lambda$ shrinks to 0, the spline passes through every point. With a huge $\lambda$ it is the least-squares line.

# %% [markdown] slide="Cross-validation chooses λ"
# A charge like this, added to the RSS, is called a **penalty**, and $\lambda$ ("lambda") is its weight. The best curve turns out to be made of cubic pieces, joined smoothly at the training $x$. Beyond the outermost points it carries straight on, since a straight line costs nothing.

# %%
def spline(lam):
    return bv.SmoothingSpline(lam=lam)


tune("spline", spline, [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3])
bv.show(
    cv_curves(methods["spline"][1], scores["spline"], "λ (log scale)", xlog=True),
    tuned_fit("spline", "λ"),
    alt="On the equidistant design the CV score has a shallow valley at a moderate penalty. "
    "The chosen spline follows the hat smoothly, and ripples in the flat tails.",
)

# %% [markdown]
# The fit is smooth, but ripples in the tails. One $\lambda$ has to serve everywhere, and a curve that is supple enough for the peak is too supple for the flat parts.

# %% [markdown] slide="A forest is tuned by the size of its leaves"
# ## Forests
#
# With one feature, a random forest is bagging (lesson 5). The number of trees needs no tuning, only to be large enough, and we use 50. What matters is the **leaf size**: the fewest points that a leaf may hold. It acts much like $k$. A forest can also be tuned by its out-of-bag error, so we show that beside the CV scores. (In the code, `lambda trees: ...` is Python's way to write a small function without naming it. It has nothing to do with the spline's $\lambda$.)

# %%
def forest(leaf, trees=50, **options):
    return RandomForestRegressor(trees, min_samples_leaf=leaf, random_state=seed, **options)


leaves = [1, 2, 3, 5, 8, 12]
tune("forest", forest, leaves)

tree_counts = [1, 2, 5, 10, 20, 50, 100, 200]
by_trees = cv_scores(lambda trees: forest(3, trees), tree_counts, "equidistant")

out_of_bag = []
for leaf in leaves:
    fitted = forest(leaf, oob_score=True).fit(X, y)
    out_of_bag.append(np.mean((y - fitted.oob_prediction_) ** 2))

# %%
by_leaf = {**scores["forest"], ("d", "out of bag, equidistant"): out_of_bag}
bv.show(
    cv_curves(tree_counts, {"equidistant": by_trees}, "trees (log scale)", xlog=True, title="Leaf size 3"),
    cv_curves(leaves, by_leaf, "leaf size", title="50 trees"),
    share_y=True,
    alt="The CV score levels off by 50 trees. Small leaves have the best CV score, and out-of-bag "
    "error has a valley too.",
)

# %% [markdown]
# By 50 trees the score has levelled off. Cross-validation favours leaves of only a few points. The out-of-bag curve has a valley too, though not always in the same place: it holds rows out in another way, and both estimates are noisy.

# %% [markdown] slide="Boosting has three settings, which must be tuned together"
# ## Boosting
#
# Boosting adds up small trees, each fitted to the residuals so far. It has three settings: the number of stages, the learning rate, and the depth of each tree. They depend on each other, so we try every combination of a few values. That is a **grid search**.

# %%
def boosting(setting):
    stages, rate, depth = setting
    return GradientBoostingRegressor(n_estimators=stages, learning_rate=rate, max_depth=depth)


stages, rates, depths = [3, 5, 7, 10, 15, 20, 30, 50, 100], [0.1, 0.3], [2, 4]
tune("boosting", boosting, list(product(stages, rates, depths)))  # every combination

# %%
on_grid = scores["boosting"]["equidistant"].to_dict()
paths = {}
for rate, depth in product(rates, depths):
    paths[f"rate {rate}, depth {depth}"] = [on_grid[n, rate, depth] for n in stages]
bv.show(
    cv_curves(stages, paths, "stages (log scale)", xlog=True, title="equidistant"),
    alt="Boosting with deeper trees or a higher rate reaches its lowest CV score in fewer stages.",
)

# %% [markdown]
# A higher rate or a deeper tree gets to its lowest score in fewer stages, and overfits sooner. Several combinations score nearly alike, so luck has a hand in which one wins. Keep that in mind.

# %% slide="Both tree methods build the hat out of steps"
bv.show(
    tuned_fit("forest", "forest: leaf size"),
    tuned_fit("boosting", "boosting: stages, rate, depth"),
    alt="The tuned forest and the tuned boosting both follow the hat in steps. "
    "Boosting's fit is a staircase with long flat steps in the tails.",
)

# %% [markdown]
# The forest takes small steps everywhere. Boosting spends its splits on the hat, and crosses the tails in long, flat steps.

# %% [markdown] slide="The study: four methods, two designs, 1,000 training sets"
# ## A thousand training sets
#
# Every method gets the same training sets, so that none is luckier than another. We test at the 101 equidistant $x$ in both designs, so that the designs can be compared point by point.

# %% tags=["show"]
study = {}
for design, problem in designs.items():
    models = {name: tuned(name, design) for name in methods}
    study[design] = bv.compare(
        models, problem, at=grid, n_repeats=1000, rng=seed
    )

# %% [markdown]
# These are the settings that were frozen.

# %%
frozen = pd.DataFrame({d: [str(best(name, d)) for name in methods] for d in designs})
frozen.index = ["kNN: k", "spline: λ", "forest: leaf size", "boosting: stages, rate, depth"]
frozen.rename_axis(columns="chosen setting")

# %% tags=["skip"]
def over_x(formula, ylabel, ylim=None):  # a panel per design, a curve per method
    panels = []
    for design in designs:
        # pointwise is a table with a row per x, and eval works out a formula in its columns.
        curves = {name: study[design][name].pointwise.eval(formula) for name in methods}
        panels.append(plots.curves(grid, curves, xlabel="x", ylabel=ylabel, ylim=ylim, title=design))
    return panels

# %% slide="Predict: what is the bias at the peak?"
bv.checkin("07-bias-at-the-peak")

# %% [markdown] slide="The average fits all find the hat"
# Eight figures follow: the average fit, the bias, the variance and the MSE against $f$, each for both designs.

# %%
truth = hat(grid)
panels = over_x("mean_prediction", "average fit")
bv.show(
    *[panel.add(plots.line(grid, truth, "truth")) for panel in panels],
    share_y=True,
    alt="In both designs, the average fits of all four methods lie close to the true curve.",
)

# %% [markdown]
# Averaged over training sets, even the staircases are smooth, and all four methods find the shape. To see their differences we must subtract the truth.

# %% slide="Smoothing trims the peak and fills the troughs"
bv.show(
    *[panel.add(plots.hline(0)) for panel in over_x("bias", "bias")],
    share_y=True,
    alt="On the equidistant design, bias is negative at the peak, positive in the troughs and "
    "near zero in the far tails. On the clustered design, kNN is also too low beyond the troughs.",
)

# %% [markdown]
# Start on the left. The bias has a sign, and a pattern. Every point near the peak is lower than the peak, so any local average falls short there. In the troughs, near $x = \pm 1.7$, it is the other way round. Far out, where the truth is flat, the neighbours have nearly the right height and there is little bias.
#
# On the right, look at kNN just beyond the troughs, near $x = \pm 3$. Points are scarce there, and its fits are too low. Think about why, and about what scarcity does to its variance.

# %% slide="Predict: what does sparse data do to kNN?"
bv.checkin("07-sparse-neighbours")

# %% slide="Each method has its variance in different places"
# One scale for this figure and the next. The spline's wild ends may run off the top.
heights = [result.pointwise.eval("bias2 + variance") for d in designs for result in study[d].results]
top = 1.5 * np.quantile(heights, 0.97)
bv.show(
    *over_x("variance", "variance", (0, top)),
    alt="kNN's variance is level on the equidistant design. The tree methods peak on the steep "
    "flanks. In the clustered design the spline's variance soars at both ends.",
)

# %% [markdown]
# On the left, kNN's variance is level, at $\sigma^2/k$. The tree methods have more variance on the steep flanks of the hat than in the tails, because a step that moves a little to one side changes the prediction a lot. The spline's variance turns up at the ends, where it has data on one side only.
#
# On the right, the spline's variance dips in the crowded centre, and soars at the empty ends. It carries on in a straight line from the last few noisy points, and that line can point anywhere. kNN and the trees only ever carry on level.
#
# Sparse data does not give kNN fewer neighbours. It gives it more distant ones, down in the troughs, and that was the bias that we saw. The noise contributes $\sigma^2/k$ everywhere, as before. Yet kNN's curve on the right is not level. The extra comes from the random design: which $x$ are nearest changes from one training set to the next.

# %% slide="The error against f adds the two"
bv.show(
    *over_x("bias2 + variance", "MSE against f", (0, top)),
    alt="MSE against f is the variance with extra humps where there is bias. No method has the "
    "lowest curve everywhere.",
)

# %% [markdown]
# Each curve is the method's variance, with a hump added wherever it has bias. Once the methods are tuned, variance is usually the larger term. The curves cross, so no method is best at every $x$.
#
# In the explorer, make each method stiff, then flexible. Can any setting of the spline tame the ends of the clustered design, and still follow the peak?

# %% slide="Try it: one setting must serve the whole range"
ladders = {
    "kNN": (knn, [21, 15, 11, 7, 5, 3, 1]),
    "spline": (spline, [3, 1, 0.3, 0.1, 0.03, 0.01, 0.001]),
    "forest": (forest, [16, 12, 8, 5, 3, 2, 1]),
    "boosting": (lambda stages: boosting((stages, 0.1, 2)), [5, 10, 20, 30, 50, 100, 200]),
}
bv.explorers.smoothers(ladders, designs, n_repeats=100, rng=seed)

# %% [markdown]
# None can. A heavy penalty calms the ends, but cuts the top off the hat.

# %% [markdown] slide="A linear smoother's bias and variance need no simulation"
# ## Exact answers for linear smoothers
#
# Before we rank the methods, how do we know that the simulation is right? For two of our methods there is a check. Once the $x$ and the settings are fixed, each prediction of kNN or a spline is a weighted sum of the training $y$, with weights that do not depend on $y$. Such a method is a **linear smoother**. The weights form the **smoother matrix** $S$, with a row per test point, like `S` in lesson 6.

# %% [markdown] tags=["show"]
# The prediction at test point $x_j$ gives training point $i$ the weight $S_{ji}$:
#
# $$\hat y_j = \sum_i S_{ji}\,y_i = \sum_i S_{ji}\,f(x_i) + \sum_i S_{ji}\,\varepsilon_i$$

# %% [markdown]
# The sum over $f(x_i)$ is the same for every training set, and the sum over the noises averages zero. Multiplying a noise by a weight multiplies its variance by the weight squared. The noises are independent, so those variances add:

# %% [markdown] tags=["step"]
# $$\text{bias}_j = \sum_i S_{ji}\,f(x_i) - f(x_j), \qquad \text{variance}_j = \sigma^2 \sum_i S_{ji}^2$$

# %% [markdown] slide="The simulation lands on the exact curves"
# For kNN, a row holds $k$ weights of $1/k$, which gives $\sigma^2/k$ again. Trees have no such matrix, because their splits depend on $y$. Here are both formulas for the equidistant design. `bv.exact(model, problem)` does the same in one line.

# %%
exact = {}
for name in ["kNN", "spline"]:
    S = bv.smoother_matrix(tuned(name, "equidistant"), grid)  # the test x are the training x
    exact[name] = {"bias": S @ truth - truth, "variance": noise_sd**2 * np.sum(S**2, axis=1)}

# %%
panels, some = {}, slice(0, None, max(1, n_train // 25))  # about 25 dots a curve
for term in ["bias", "variance"]:
    curves = {f"{name}, exact": exact[name][term] for name in exact}
    panel = plots.curves(grid, curves, xlabel="x", ylabel=term)
    for name, role in [("kNN", "a"), ("spline", "b")]:  # a role sets the colour
        simulated = study["equidistant"][name].pointwise[term]
        panel = panel.add(plots.dots(grid[some], simulated[some], role, f"{name}, simulated", size=0.9))
    panels[term] = panel
bv.show(
    panels["bias"],
    plots.from_zero(panels["variance"]),
    alt="For kNN and the spline, the simulated bias and variance scatter closely around the exact curves.",
)

# %% [markdown]
# The dots follow the curves. What is left between them is the simulation's own noise: with 1,000 training sets, a variance at one point is uncertain by about 4.5%.

# %% [markdown] slide="A ranking needs a region, and error bars"
# ## A ranking
#
# To rank the methods we must average over $x$, and so decide which $x$ matter. We do it for the centre and for the tails. The error bars reach two standard errors each way.

# %%
regions = {"centre": np.abs(grid) <= 2, "tails": np.abs(grid) > 2}


def ranking(comparison, title):
    tables = [comparison.restrict(where).table for where in regions.values()]  # one per region
    mse = {name: [table.bias2[name] + table.variance[name] for table in tables] for name in methods}
    se = {name: [table.test_mse_se[name] for table in tables] for name in methods}
    return plots.bars(list(regions), mse, se=se, ylabel="MSE against f", title=title)


bv.show(
    *[ranking(study[design], design) for design in designs],
    share_y=True,
    alt="Bars of MSE against f for each method, in the centre and the tails. The error bars are "
    "small, and the order differs between regions and designs.",
)

# %% [markdown]
# Read off the winner in each of the four groups. The order changes with the region and with the design. Look in particular at the spline on the clustered design: its error in the tails is well above its error in the centre.
#
# To compare two methods, use `study["clustered"].difference("spline", "kNN")`. It works out the standard error of the difference itself, in which the luck of the shared training sets partly cancels.

# %% slide="Predict: do small error bars settle the ranking?"
bv.checkin("07-error-bars")

# %% [markdown] slide="Tuning is random, and that adds to the error"
# ## Re-tuning on every training set
#
# Our study froze settings that were chosen on one training set. Somebody with another training set would have tuned on theirs, and the error bars know nothing of that.
#
# The method that people really use is "cross-validate, choose, refit", so a fair study repeats all of it on every training set. `bv.retune` does so. It needs many more fits, so we use 100 training sets.

# %%
retuned = {design: {} for design in designs}
for design, problem in designs.items():
    for name, (make_model, values) in methods.items():
        retuned[design][name] = bv.retune(make_model, values, problem, at=grid, n_repeats=100, rng=seed)

# %%
ks = retuned["equidistant"]["kNN"].chosen.value_counts(normalize=True).sort_index()
errors = [retuned["equidistant"][name].table.eval("bias2 + variance") for name in methods]
costs = {  # each method's errors have a row per fixed setting, and a last row for re-tuning
    ("e", "best fixed setting"): [rows.iloc[:-1].min() for rows in errors],
    ("d", "re-tuned"): [rows.iloc[-1] for rows in errors],
}
bv.show(
    plots.bars(ks.index, {("a", ""): ks}, xlabel="k chosen", ylabel="share of training sets", title="kNN"),
    plots.bars(list(methods), costs, ylabel="MSE against f", title="The cost of choosing"),
    alt="Cross-validation picks a different k on different training sets. For every method, "
    "re-tuning gives a somewhat higher error than the best fixed setting.",
)

# %% [markdown]
# Both panels are for the equidistant design. Even the favourite $k$ is chosen only about half of the time, or less. The right panel shows the cost. The best fixed setting can only be found by knowing $f$, and having to choose from the data adds anything from a few per cent to about a third to the error. The choice follows the noise, like any other part of a fit. Here is the ranking again, now with that included.

# %% slide="The spline wins in the centre, and loses in the sparse tails"
honest = {}
for design in designs:
    results = [retuned[design][name]["re-tuned"] for name in methods]
    honest[design] = bv.Comparison(list(methods), results, "method")
bv.show(
    *[ranking(honest[design], f"{design}, re-tuned") for design in designs],
    share_y=True,
    alt="With re-tuning, the spline has the lowest error in the centre of both designs, and the "
    "highest in the tails of the clustered design.",
)

# %% [markdown]
# This ranking does not rest on one lucky choice of settings. In the centre, the spline wins in both designs: the truth is smooth, and so is the spline, while the others build it out of steps. In the tails of the clustered design it comes last. There, kNN and the forest are close, and safer.
#
# Most new points from the clustered design fall in the centre, so for predicting *those* the spline is still the best choice. And all of this is for one smooth truth, with one feature. A truth with jumps, or a table with many features, would need a study of its own.

# %% [markdown] slide="Recap: the best method depends on where you ask"
# ## Recap

# %% [markdown] tags=["show"]
# | Method | Made stiffer by | A weak spot on the hat |
# |---|---|---|
# | kNN | larger $k$ | bias where its neighbours are far away |
# | spline | larger $\lambda$ | variance beyond the data |
# | forest | larger leaves | variance on steep slopes |
# | boosting | fewer stages, lower rate, less depth | variance on steep slopes |
#
# A fair study shares its training sets, says which $x$ it averages over, and repeats the tuning too.

# %% [markdown]
# Now do [the exercises](../exercises/07_smoothers.ipynb). The spline bought lower variance with a penalty. [Lesson 8](08_regularisation.ipynb) takes that idea to models with many features.
