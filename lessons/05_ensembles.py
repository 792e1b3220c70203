# %% [markdown]
# # 5. Ensembles: many fits in one
#
# In lesson 4, a hundred wild fits averaged to something very close to the truth. But that took a hundred training sets, and you have one. Can you get any of the benefit from a single training set?
#
# By the end you will be able to build a regression tree, bagging and boosting, predict how much variance an average removes, and say which term each method reduces. Allow about 70 minutes.

# %% tags=["skip"]
import numpy as np
from sklearn.ensemble import BaggingRegressor, GradientBoostingRegressor, RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

import bvlab as bv
from bvlab import plots
from bvlab.plots.tree_diagram import tree_diagram

seed = 0  # change it, and everything below is drawn afresh
noise_sd = 0.3  # σ, the standard deviation of the noise
n_train = 50  # the number of points in a training set

rng = np.random.default_rng(seed)
problem = bv.problems.two_bumps().replace(noise_sd=noise_sd, n_train=n_train)
X, y = problem.sample(rng=rng)
grid = np.linspace(-5, 5, 201)[:, None]  # one column, as scikit-learn wants
truth = problem.truth_at(grid)

# %% [markdown] slide="A tree starts with the one cut that leaves the least error"
# ## Regression trees
#
# Our truth has two bumps, and comes from scikit-learn's example on bagging. Each training set has 50 random $x$, and noise with $\sigma = 0.30$.
#
# To fit it, cut the $x$ axis in two, and on each side predict the mean of the training $y$ on that side. To choose the cut, try every gap between neighbouring points, and keep the one with the smallest training MSE.

# %%
def mse_after(cut):
    left = X[:, 0] <= cut
    return np.mean((y - np.where(left, y[left].mean(), y[~left].mean())) ** 2)


in_order = np.sort(X[:, 0])
cuts = (in_order[:-1] + in_order[1:]) / 2  # halfway between neighbours
cut_mse = [mse_after(cut) for cut in cuts]
best_cut = cuts[np.argmin(cut_mse)]
stump = DecisionTreeRegressor(max_depth=1).fit(X, y)  # scikit-learn makes the same search

# %%
search = plots.curves(cuts, {("train", "training MSE"): cut_mse}, xlabel="cut", ylabel="training MSE")
step = plots.fit(stump, train=(X, y), problem=problem, title="One mean on each side")
marker = plots.vline(best_cut, label="best cut")
bv.show(
    search.but(title="Every possible cut").add(marker),
    step.add(marker),
    alt="Training MSE is lowest at one cut. The fit is a single step at that cut, with one level "
    "on each side.",
)

# %% [markdown] slide="A tree is a branching series of questions"
# The fit steps exactly where the curve on the left is lowest. Such a cut is called a **split** (no relation of lesson 2's train-test split). Now split each side in the same way, then each of those pieces, and so on. The result is a **regression tree**: to predict, you follow a branching series of questions such as "is $x \le 1.3$?" until you reach a final piece, called a **leaf**, and answer with its mean. The **depth** is the greatest number of questions on the way. With several features, each split searches all of them and uses the best.

# %%
trees = {depth: DecisionTreeRegressor(max_depth=depth).fit(X, y) for depth in [2, 3, None]}
bv.show(
    tree_diagram(trees[2]),
    alt=f"A tree of depth 2. It first asks whether x is at most {best_cut:.2f}. Yes leads left "
    "and no leads right, until a leaf gives the prediction.",
)

# %% [markdown] slide="Cutting again and again, a tree can follow anything"
# That is the tree of depth 2. Follow it from the top for $x = 2$, and find your answer in the left panel below.

# %%
panels = []
for depth, tree in trees.items():
    title = f"Depth {depth or 'unlimited'}: {tree.get_n_leaves()} leaves"
    panels.append(plots.fit(tree, train=(X, y), problem=problem, title=title))
bv.show(
    *panels,
    alt="Deeper trees have more steps. With no limit on depth, the fit has a step for each "
    "training point and passes through them all.",
)

# %% [markdown]
# Depth does for a tree what degree does for a polynomial. With no limit, splitting goes on until each point has a leaf to itself, and the training MSE is zero. We will call that a **deep tree**.

# %% slide="Predict: what is wrong with a deep tree?"
bv.checkin("05-deep-tree")

# %% slide="A deep tree has little bias and much variance"
deep = bv.decompose(DecisionTreeRegressor(), problem, at=grid, rng=seed)
bv.show(
    plots.fits(grid, deep.predictions, truth, most=15, title="Deep trees from many training sets"),
    alt="Single deep trees jump about, but their average lies on the truth.",
)

# %% [markdown]
# The average of a thousand deep trees lies on the truth. Any one of them is poor: its variance is about as large as the noise, because each prediction copies one noisy $y$.

# %% slide="A limit on depth trades that variance for bias"
def tree_of(depth):  # bv.sweep calls this to make the model for each value
    return DecisionTreeRegressor(max_depth=depth)


by_depth = bv.sweep(tree_of, range(1, 11), problem, n_repeats=400, at=grid, rng=seed)
bv.show(
    plots.tradeoff(by_depth),
    alt="With depth, bias² falls to zero. Variance rises to the level of the noise.",
)

# %% [markdown]
# Lesson 4's remedy is to stop near depth 3 and accept some bias. This lesson tries another: keep the deep trees, and average them. A model that combines many fits is called an **ensemble**.

# %% [markdown] slide="Averaging two fits helps as far as they disagree"
# ## What averaging can do
#
# Take two predictions at the same $x$, made by the same method, each with variance $v$. Averaging them leaves the bias as it was, since both have the same mean. What happens to the variance?
#
# Let $d_1$ and $d_2$ be their deviations from that mean. The average product $\mathbb{E}[d_1 d_2]$ is their **covariance**: it is positive if they tend to be too high together. Divided by $v$ it is their **correlation** $\rho$ ("rho"). This is lesson 2's correlation, but taken over training sets and not over rows. It is 1 for identical predictions and 0 for independent ones.

# %% [markdown] tags=["show"]
# Two deviations from the average fit, with variance $v$ and correlation $\rho$:
#
# $$\mathbb{E}[d_1^2] = \mathbb{E}[d_2^2] = v, \qquad \mathbb{E}[d_1 d_2] = \rho v$$

# %% [markdown]
# The average deviates by $(d_1 + d_2)/2$. Square that, and take the expectation:

# %% [markdown] tags=["step"]
# $$\operatorname{Var}(\text{average of 2}) = \frac{\mathbb{E}[d_1^2] + \mathbb{E}[d_2^2] + 2\,\mathbb{E}[d_1 d_2]}{4} = \frac{1 + \rho}{2}\,v$$

# %% [markdown] tags=["step"]
# Independent fits halve the variance. Identical fits gain nothing.

# %% slide="Predict: what if we average a thousand?"
bv.checkin("05-average-of-a-thousand")

# %% [markdown] slide="More fits remove only the variance that they do not share"
# The average of $B$ predictions deviates by $(d_1 + \dots + d_B)/B$. Multiply out its square, and the top has $B^2$ terms. Of these, $B$ are squares, each worth $v$ on average. The other $B(B - 1)$ are products of two different deviations, each worth $\rho v$:

# %% [markdown] tags=["show"]
# $$\operatorname{Var}(\text{average of } B) = \frac{B\,v + B(B - 1)\,\rho v}{B^2}$$

# %% [markdown] tags=["step"]
# $$= \underbrace{\rho v}_{\text{shared: stays}} + \underbrace{\frac{(1 - \rho)\,v}{B}}_{\text{not shared: fades}}$$

# %% [markdown]
# In the explorer, each column holds the $B$ predictions made from one training set. The dark dot is their average. Raise $B$ with $\rho = 0$, and watch the dark dots line up. Then raise $\rho$: whole columns move together, and no $B$ brings them back.

# %% slide="Try it: correlation sets a floor under the variance"
bv.explorers.average_of_many(rng=seed)

# %% [markdown] slide="A bootstrap sample holds about 63% of the rows"
# ## Bagging
#
# So we want many fits that disagree. Refitting a tree to the same rows gives the same tree, with $\rho = 1$. Instead, draw $n$ rows at random from the $n$ that we have, *with replacement*, so that some come up twice or more and others not at all. That is a **bootstrap sample**.

# %% tags=["show"]
def bootstrap_rows(n):
    return rng.integers(n, size=n)


print("rows 0-9, resampled:", np.sort(bootstrap_rows(10)))
samples = [bootstrap_rows(n_train) for _ in range(1000)]
share = np.mean([len(set(s)) / n_train for s in samples])
print(f"{share:.1%} of {n_train} rows appear, on average")

# %% [markdown] tags=["step"]
# A row is missed by all $n$ draws with probability $(1 - 1/n)^n$, which approaches $1/e \approx 0.37$.

# %% [markdown] slide="Bagging averages fits to many bootstrap samples"
# So a bootstrap sample holds about 63% of the rows. Fit a deep tree to each of $B$ such samples, and average the predictions. This is **bagging**, short for *bootstrap aggregating*.

# %% tags=["skip"]
def bootstrap_tree(X, y):
    rows = bootstrap_rows(len(y))
    return DecisionTreeRegressor().fit(X[rows], y[rows]).predict(grid)


members = np.array([bootstrap_tree(X, y) for _ in range(100)])  # a row per tree
by_hand = members.mean(axis=0)
bagged = BaggingRegressor(DecisionTreeRegressor(), n_estimators=100, random_state=seed).fit(X, y)

# %%
data = plots.fit(train=(X, y), problem=problem)
some = data.add(plots.lines(grid, members[:8], label="tree on a bootstrap sample"))
averages = data.add(
    plots.line(grid, by_hand, "a", "bagged by hand"),
    plots.line(grid, bagged.predict(grid), "d", "BaggingRegressor"),
)
bv.show(
    some.but(title="8 of the 100 trees"),
    averages.but(title="The average of all 100"),
    alt="Trees on bootstrap samples jump to different points. Their average has smaller jumps, "
    "and scikit-learn's bagging gives nearly the same curve.",
)

# %% [markdown]
# The average has smaller jumps than any one tree. scikit-learn's `BaggingRegressor` does the same thing with bootstrap samples of its own.
#
# Below are one deep tree and a forest of bagged ones, on a few points. Predict how far each will follow a point that you lift. Then drag one.

# %% slide="Predict, then try: how far does a forest follow one point?"
n_few = np.clip(n_train // 4, 5, 15)  # few enough to take hold of
few = problem.replace(inputs=np.linspace(grid.min(), grid.max(), n_few))
rivals = {"one tree": DecisionTreeRegressor(), "forest": BaggingRegressor(n_estimators=200)}
bv.explorers.drag(rivals, *few.sample(rng=seed), problem=few, rng=seed)

# %% [markdown]
# The tree follows all the way. The forest follows about two thirds of the way, because a third of its trees never saw that point. So less of each point's noise gets into the fit.
#
# But bootstrap samples reuse the same rows, with the same noise, so the trees are correlated. To measure by how much, draw many training sets, and grow *two* bootstrap trees on each.

# %% slide="Two trees from one training set are correlated" tags=["show"]
sets = [problem.sample(rng=rng) for _ in range(300)]
first = np.array([bootstrap_tree(X, y) for X, y in sets])
second = np.array([bootstrap_tree(X, y) for X, y in sets])

d1, d2 = first - first.mean(axis=0), second - second.mean(axis=0)
v = np.mean(d1**2)  # averaged over training sets and over x
rho = np.mean(d1 * d2) / v
print(f"v = {v:.3f}, ρ = {rho:.2f}, floor ρv = {rho * v:.3f}")

# %% [markdown] slide="Two measured numbers predict the variance for every B"
# We find $v$ near 0.10 and $\rho$ near 0.43. If the formula is right, those two numbers predict the variance of scikit-learn's bagging for every $B$.

# %%
def bagging(B):
    return BaggingRegressor(n_estimators=B)  # it bags deep trees by default


sizes = np.array([1, 2, 3, 5, 10, 20, 50, 100])
by_size = bv.sweep(bagging, sizes, problem, n_repeats=400, at=grid, rng=seed)
formula = rho * v + (1 - rho) * v / sizes

# %%
look = {"xlabel": "trees, B (log scale)", "xlog": True, "ylabel": "squared error", "markers": False}
panel = plots.curves(sizes, {"formula": formula, "bias2": by_size.table.bias2}, **look)
measured = plots.dots(sizes, by_size.table.variance, "variance", "measured variance", size=1.2)
bv.show(
    panel.add(measured, plots.hline(rho * v, label="floor ρv")).but(ylim=(-0.04 * v, 1.15 * v)),
    alt="The measured variance of bagging follows the formula. It falls to a floor at "
    f"{rho:.0%} of one tree's variance. Bias² stays near zero.",
)

# %% [markdown]
# The measurements follow the formula. Bagging halves the deep tree's variance. It adds almost no bias². Nearly all of the gain has come by 20 trees. More trees do not cause overfitting: the curve only levels off, and all that they cost is time.
#
# Keep two averages apart. The *average fit* of lesson 4 runs over training sets, and exists only in a simulation. Bagging averages over bootstrap samples of *one* training set. Its result is a single fit, which has a bias and a variance like any other.
#
# Now try the same trick on a least-squares line.

# %% slide="Predict: how much does bagging help a straight line?"
bv.checkin("05-bagging-a-line")

# %% slide="Bagging a line gives the same line back"
def line(X, y):
    slope, intercept = np.polyfit(X[:, 0], y, 1)
    return intercept + slope * grid[:, 0]


def bootstrap_lines(X, y, B):
    samples = [bootstrap_rows(len(y)) for _ in range(B)]
    return np.array([line(X[rows], y[rows]) for rows in samples])


plain_lines = [line(X, y) for X, y in sets[:100]]
bagged_lines = [bootstrap_lines(X, y, 30).mean(axis=0) for X, y in sets[:100]]
plain_variance = np.var(plain_lines, axis=0).mean()
bagged_variance = np.var(bagged_lines, axis=0).mean()

# %%
lines = bootstrap_lines(X, y, 100)
fan = data.add(
    plots.lines(grid, lines, label="bootstrap line"),
    plots.line(grid, line(X, y), "a", "least squares"),
    plots.line(grid, lines.mean(axis=0), "d", "bagged"),
)
title = f"Variance over training sets: {plain_variance:.2g} plain, {bagged_variance:.2g} bagged"
bv.show(
    fan.but(title=title),
    alt="Lines fitted to bootstrap samples fan out around the least-squares line, and their "
    "average lies almost on top of it.",
)

# %% [markdown]
# The bootstrap lines scatter around the least-squares line, and averaging only undoes that scatter. The formula still holds, but its $v$ is the variance of a *bootstrap* fit, which resampling has inflated. Here the floor $\rho v$ is just the variance of the plain line. A line already averages over all its points. Bagging pays for methods like deep trees, whose fit jumps when a few rows change.

# %% [markdown] slide="A random forest lowers the floor by making trees disagree"
# ## Random forests
#
# Once $B$ is large, only $\rho v$ is left. With many features, bagged trees tend to split on the same strong features, which keeps them alike.

# %% [markdown] tags=["show"]
# A **random forest** is bagging with one change: each split may choose only among a few features, drawn at random for that split.

# %%
bv.checkin("05-forest-on-one-feature")

# %% [markdown] slide="Fewer features per split: less correlation, more bias"
# With one feature there is nothing to choose among, so we need more. A test problem due to Jerome Friedman has ten, of which five matter. We take 100 rows, with $\sigma = 3.0$. The features offered to a split are its *candidates*, and `max_features` sets their number. Offering all ten is plain bagging.
#
# We measure the variance of one tree and of fifty. By the formula their ratio is $\rho + (1 - \rho)/50$, which we solve for $\rho$.

# %%
friedman = bv.problems.friedman(n_train=2 * n_train).replace(noise_sd=10 * noise_sd)
X_test, _ = friedman.sample(300, rng=rng)
candidates = [1, 2, 3, 5, 10]


def forests(B, n_repeats):
    def forest(m):
        return RandomForestRegressor(n_estimators=B, max_features=m)

    return bv.sweep(forest, candidates, friedman, n_repeats=n_repeats, at=X_test, rng=seed).table


one, fifty = forests(1, n_repeats=200), forests(50, n_repeats=50)
rhos = (fifty.variance / one.variance - 1 / 50) / (1 - 1 / 50)

# %%
terms = {"bias2": fifty.bias2, "variance": fifty.variance, "reducible": fifty.bias2 + fifty.variance}
look = {"xlabel": "features per split"}
left = plots.curves(candidates, {"ρ": rhos}, ylabel="correlation ρ", title="Two trees", **look)
right = plots.curves(candidates, terms, ylabel="squared error", title="A forest of 50", **look)
bv.show(
    plots.from_zero(left),
    plots.from_zero(right),
    alt="With fewer features per split, the trees' correlation and the forest's variance fall, "
    "while bias² rises. The total is nearly level from five features to ten.",
)

# %% [markdown]
# Read both panels leftwards. Fewer candidates lower $\rho$, and the forest's variance falls with it. But a split is now often forced onto a useless feature, so bias² rises. Here the two changes roughly cancel down to five candidates, and below that the bias wins. A forest is another trade-off, and the best setting depends on the problem. scikit-learn's default for regression is all the features, so you have to ask for fewer.
#
# Notice too that bias² is now the larger term, although the trees are deep. Our 100 points are spread thinly over ten features, so even a leaf with one point in it covers a large region. No amount of averaging will remove that bias.

# %% [markdown] slide="Boosting fits each new tree to what is still wrong"
# ## Boosting
#
# Bagging starts with low bias and removes variance. **Boosting** works from the other end. It starts with a constant, and improves it in **stages**. Each stage fits a shallow tree to the current residuals, and adds a fraction of that tree to the fit. The fraction is the **learning rate**. A small one takes more stages, but no single rough tree gets much say, and later trees can correct it.

# %% tags=["show"]
def boost(X, y, n_stages, rate=0.1):
    fitted = np.full(len(y), y.mean())  # the fit at the training x
    curve = np.full(len(grid), y.mean())  # the same fit, to draw
    for _ in range(n_stages):
        residuals = y - fitted
        tree = DecisionTreeRegressor(max_depth=2).fit(X, residuals)
        fitted += rate * tree.predict(X)
        curve += rate * tree.predict(grid)
    return curve

# %% [markdown] tags=["show"]
# Each **stage** adds one small tree, scaled down by the **learning rate**.

# %% slide="Stage by stage, the fit finds the bumps and then the noise"
boosted = {n: boost(X, y, n) for n in [3, 30, 300]}
bv.show(
    *[data.add(plots.line(grid, boosted[n], "fit")).but(title=f"{n} stages") for n in boosted],
    alt="After 3 stages the fit is nearly flat. After 30 it follows the bumps. After 300 it "
    "passes through almost every noisy point.",
)

# %% [markdown]
# After 3 stages the fit has barely left the mean. After 30 it has the shape of the truth. By 300 the residuals have long held nothing but noise, and the trees have fitted that too. scikit-learn's name for this method is `GradientBoostingRegressor`.

# %% slide="Predict: which term grows when boosting runs too long?"
bv.checkin("05-boosting-too-long")

# %% slide="Boosting lowers bias until variance takes over"
def boosting(stages):
    return GradientBoostingRegressor(n_estimators=stages, max_depth=2)


stages = [1, 2, 5, 10, 20, 30, 50, 100, 300]
by_stage = bv.sweep(boosting, stages, problem, n_repeats=400, at=grid, rng=seed)
bv.show(
    plots.tradeoff(by_stage, xlabel="stages (log scale)"),
    alt="Bias² falls as stages are added, while variance rises. "
    f"Test MSE is lowest at {by_stage.best} stages.",
)

# %% [markdown]
# The trade-off is back, with stages in place of degree. Test MSE is lowest near 30 stages, at about 0.12. That beats bagging (0.14) and the best single tree (0.15), but only if we stop in time. Both ensembles call their size `n_estimators`. More is safe for a forest, and not for boosting.
#
# The explorer sets the two side by side on Friedman's problem. It plots prediction against truth, with a marker for each test point. A marker's height above the diagonal is the bias there, and its stroke shows the spread of single fits. Add trees, then stages: which shortens the strokes, and which moves the markers? Then find the lowest bar for each method.

# %% slide="Try it: a forest removes variance, boosting removes bias"
bv.explorers.forest_and_boosting(friedman, rng=seed)

# %% [markdown]
# Trees shorten the strokes, and stages move the markers towards the diagonal.

# %% [markdown] slide="Recap: each ensemble attacks one term"
# ## Recap

# %% [markdown] tags=["show"]
# | Method | Built from | Lowers | Price |
# |---|---|---|---|
# | bagging | deep bootstrap trees | variance, to *ρv* | time |
# | random forest | the same, with fewer features | the floor *ρv* | bias |
# | boosting | shallow trees on residuals | bias | variance |
#
# $$\operatorname{Var}(\text{average of } B) = \rho v + \frac{(1 - \rho)\,v}{B}$$

# %% [markdown] slide="The short course in four sentences"
# That completes the short course.

# %% [markdown] tags=["show"]
# 1. Measure error with MSE, on data that the fit has not seen.
# 2. Flexibility lowers training MSE, but test MSE usually turns.
# 3. Expected test MSE is bias² + variance + noise.
# 4. Find out which term is large before you choose a remedy.

# %% [markdown]
# Now do [the exercises](../exercises/05_ensembles.ipynb). One question is still open. We found the best depth and the best number of stages by consulting the truth, and real data comes without it. [Lesson 6](06_cross_validation.ipynb) chooses them from the training set alone.
