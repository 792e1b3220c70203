# %% [markdown]
# # 9. Bias and variance in classification
#
# So far $y$ has been a number, and variance has always been bad for you. Now $y$ is a class: spam or not, ill or well. Can a classifier be right more often *because* it is unreliable?
#
# By the end you will be able to find the lowest error rate that a problem allows, split the error of a predicted probability into the three familiar parts, and explain why the error rate needs four. Allow about 60 minutes.

# %% tags=["skip"]
import numpy as np
import pandas as pd
from scipy import stats
from sklearn.neighbors import KNeighborsClassifier

import bvlab as bv
from bvlab import plots
from bvlab.classification import sweep_classifier
from bvlab.plots import stacks
from bvlab.plots.classes import Plane

seed = 0  # change it, and everything below is drawn afresh
n_train = 100  # points in each training set
rng = np.random.default_rng(seed)

# %% [markdown] slide="In classification, the truth is a probability"
# ## The truth is a probability
#
# Call the two classes 0 and 1. Two patients with the same test results need not both be ill, so $x$ does not fix $y$. It fixes only a chance.

# %% [markdown] tags=["show"]
# $$\pi(x) = \text{the probability that } y = 1 \text{ at } x$$
#
# Each case's class, or *label*, is the toss of a coin. $\pi(x)$ says how the coin at $x$ is weighted.

# %% [markdown]
# This $\pi$ is a function, and has nothing to do with 3.14.
#
# Our example has two features, scattered evenly over a square. Class 1 is likelier above a wave, and class 0 below it. Each training set has 100 new points.

# %% tags=["show"]
def probability(X):
    height = X[:, 1] - 0.6 * np.sin(5 * X[:, 0])  # above the wave
    return 1 / (1 + np.exp(-5 * height))  # between 0 and 1


# %%
def square(n, rng):
    return rng.uniform(-1, 1, size=(n, 2))


problem = bv.ClassificationProblem(probability, square, n_train=n_train)

# %% slide="Near the boundary, the classes mix"
X, y = problem.sample(rng=rng)
plane = Plane(problem, size=61)  # a grid of points to draw on
bv.show(
    plane.shaded(probability(plane.points), title="The truth, π(x)"),
    plane.shaded(probability(plane.points), title="One training set").add(*plane.rows(X, y)),
    alt="Class 1 is likely above a wave and class 0 below it. "
    "In a training set, some points near the wave have the less likely label.",
)

# %% [markdown]
# Yellow means that class 1 is likely, purple that class 0 is, and white that the coin is fair. Some points sit on the other class's colour. They are not errors in the data. They are what noise looks like when $y$ is a class.
#
# A **classifier** is a model that names a class for each $x$. We call its answer a **vote**. The plainest score is the **0-1 loss**: 0 for a right vote, and 1 for a wrong one. Its average over new cases is the **error rate**.

# %% slide="Predict: you know the coin. How should you vote?"
bv.checkin("09-known-coin")

# %% [markdown] slide="Even the true probabilities leave an error: the Bayes error"
# The best that anyone can do is to vote for the likelier class, every time. This is the **Bayes rule** (not to be confused with Bayes' theorem). It changes its vote at the **Bayes boundary**, where $\pi(x) = \tfrac12$: the black wave in the figure. It is wrong whenever the coin lands on its less likely side. The error rate that it leaves is the **Bayes error**:

# %% [markdown] tags=["show"]
# $$\text{Bayes error at } x = \min\big(\pi(x),\, 1 - \pi(x)\big)$$

# %% tags=["show"]
X_test = square(2000, rng)
pi = probability(X_test)
bayes_error = np.minimum(pi, 1 - pi).mean()
print(f"Bayes error: {bayes_error:.3f}")

# %% [markdown]
# About 13% of new cases will be misclassified, even by someone who knows the truth. This floor plays the part that $\sigma^2$ played in lesson 4.

# %% [markdown] slide="More neighbours give a smoother boundary"
# ## Many training sets, many boundaries
#
# Lesson 7's kNN averaged the $y$ of the $k$ nearest training points. With labels of 0 and 1, that average is the share of neighbours in class 1. So it is an estimate of the probability, $\hat\pi(x)$. The vote is 1 if $\hat\pi(x) > \tfrac12$, and 0 otherwise. We keep $k$ odd, so that there are no ties.

# %%
def odd_k(percent):
    """An odd number of neighbours: about this percentage of a training set."""
    return 2 * (percent * n_train // 200) + 1


shown = [1, odd_k(7), odd_k(41)]
one_fit = {k: KNeighborsClassifier(k).fit(X, y).predict(plane.points) for k in shown}
bv.show(
    *[plane.shaded(one_fit[k], title=f"k = {k}").add(*plane.rows(X, y)) for k in shown],
    alt="With one neighbour the regions are ragged. "
    f"With {shown[1]} they roughly follow the wave. "
    f"With {shown[2]} the boundary is much flatter than the wave.",
)

# %% [markdown]
# The colour is now the vote. With $k = 1$, each unlucky label claims a patch of its own. With $k = 41$, a neighbourhood covers much of the square, and the bends of the wave are lost.
#
# One fit cannot show bias or variance, so we do what we always do. Refit on 200 training sets, and shade each place by the share of fits that vote 1 there. The class that most fits choose is the **usual vote**. It takes the place of the average fit.
#
# `sweep_classifier` does the refitting for each $k$, as `bv.sweep` does for regressors. With `loss="0-1"` it keeps the votes.

# %% slide="Flexible fits disagree; stiff fits agree on the wrong boundary"
coarse = Plane(problem, size=31)  # fewer points, as there are many fits
on_grid = sweep_classifier(
    KNeighborsClassifier, shown, problem, loss="0-1", n_repeats=200, at=coarse.points, rng=seed
)
shares, panels = {}, []
for k in shown:
    votes_for_1 = on_grid[k].predictions[:, :, 1]  # a row per fit, a column per grid point
    shares[k] = votes_for_1.mean(axis=0)
    usual_boundary = coarse.boundary(shares[k], "mean", "usual vote")
    panels.append(coarse.shaded(shares[k], title=f"k = {k}").add(usual_boundary))
bv.show(
    *panels,
    alt="For one neighbour, the usual vote follows the Bayes boundary inside a wide pale band of disagreement. "
    f"For {shown[2]}, the usual vote cuts straight across the bends.",
)

# %% [markdown]
# Pale means that the fits disagree. For $k = 1$ the pale band is wide, yet the dashed usual vote follows the wave: much variance, little bias. For $k = 41$ the band is narrower, but it cuts across the bends. Inside each bend, most fits agree on the less likely class.
#
# So the old picture holds. Does the old formula? That depends on what we score.

# %% [markdown] slide="The Brier score is an MSE, so it splits like one"
# ## Scoring the probability
#
# First score the probability, and not the vote.

# %% [markdown] tags=["show"]
# The **Brier score** is the mean of $(y - \hat\pi)^2$ over new cases.

# %% [markdown]
# If you say 0.9 and the label is 1, you pay 0.01. If the label is 0, you pay 0.81.
#
# This is just a test MSE. A label averages to $\pi(x)$, so we can write $y = \pi(x) + \varepsilon$, with noise that averages zero. The noise is far from normal, but lesson 4 never needed it to be. It is $1 - \pi$ when the label is 1, and $-\pi$ when it is 0. So its variance is $\pi (1 - \pi)^2 + (1 - \pi)\,\pi^2$, which comes to $\pi(1 - \pi)$.

# %% [markdown] tags=["show"]
# At one $x$, with $\bar\pi$ for the average of the estimate $\hat\pi$ over training sets:
#
# $$\underbrace{\mathbb{E}\big[(y - \hat\pi)^2\big]}_{\text{expected Brier score}} = \underbrace{(\bar\pi - \pi)^2}_{\text{bias}^2} + \underbrace{\operatorname{Var}(\hat\pi)}_{\text{variance}} + \underbrace{\pi\,(1 - \pi)}_{\text{noise}}$$

# %% [markdown] slide="The same loop fills the same table"
# To check it, fill the usual table, with a row per training set and a column per test point. From `predict_proba` we keep the column for class 1. Here is the table's corner.

# %% tags=["show"]
def new_estimates(k):
    model = KNeighborsClassifier(k).fit(*problem.sample(rng=rng))
    return model.predict_proba(X_test)[:, 1]


k_stiff = odd_k(25)
estimates = np.array([new_estimates(k_stiff) for _ in range(40)])

# %%
corner = pd.DataFrame(estimates[:3, :4]).round(2)
corner.rename(index="training set {}".format, columns="test point {}".format)

# %% slide="The three parts add up to the measured Brier score" tags=["show"]
bias2 = np.mean((estimates.mean(axis=0) - pi) ** 2)
variance = estimates.var(axis=0).mean()
noise = np.mean(pi * (1 - pi))

new_y = rng.random(estimates.shape) < pi  # toss each coin
brier = np.mean((new_y - estimates) ** 2)

# %%
parts = {"bias²": bias2, "variance": variance, "noise": noise, "sum": bias2 + variance + noise}
pd.DataFrame(parts | {"measured": brier}, index=["Brier score"]).round(3)

# %% [markdown]
# The two agree to within 0.003. With 25 neighbours, bias² is several times the variance, so a smaller $k$ should do better. Let us sweep $k$ again, now with `loss="brier"`.

# %% slide="The Brier score shows the familiar trade-off"
ks = sorted({1, 3, *map(odd_k, [3, 5, 7, 11, 15, 25, 41, 65])})
options = {"name": "k", "n_repeats": 100, "at": X_test[:1000], "rng": seed}
briers = sweep_classifier(KNeighborsClassifier, ks, problem, loss="brier", **options)
bv.show(
    plots.tradeoff(briers, xlog=True),
    alt="As k grows, variance falls and bias² rises above a constant noise. "
    f"The Brier score is lowest at k = {briers.best}.",
)

# %% [markdown]
# Flexibility *falls* from left to right here. Variance drops, bias² climbs, and their sum is lowest near $k = 7$. Nothing new has happened yet.

# %% [markdown] slide="Predict: steady or shaky?"
# ## Scoring the vote
#
# Now score the vote. Stand at one test point where $\pi = 0.8$, so that the Bayes rule votes 1.

# %%
bv.checkin("09-steady-or-shaky")

# %% [markdown] slide="Only the share of votes for the worse class matters"
# A vote for 1 is wrong 20% of the time, and a vote for 0 is wrong 80% of the time. The new label is independent of the training set, so we can weight those two rates by how often each vote is given.

# %% [markdown] tags=["show"]
# Where $\pi = 0.8$, and a share $q$ of the fits vote 0:
#
# $$\text{error rate} = 0.2\,(1 - q) + 0.8\,q = 0.2 + 0.6\,q$$

# %% [markdown] tags=["step"]
# What matters is the *side* of ½ on which $\hat\pi$ falls. Its distance from $\pi$ does not.

# %% [markdown] slide="Scatter helps when the centre is on the wrong side of ½"
# Imagine two methods at this point, where $\pi = 0.8$. One's estimates centre on 0.6, and the other's on 0.4. Both are biased low, but only the second is on the wrong side of ½. Give each a normal scatter, and turn it up. Then $q$ is the share of that normal curve below ½.

# %%
scatter = np.linspace(0.001, 0.2, 60)  # the standard deviation of the estimates
brier_at, error_at = {}, {}
for centre in [0.6, 0.4]:
    q = stats.norm(centre, scatter).cdf(0.5)
    error_at[f"centred on {centre}"] = 0.2 + 0.6 * q
    brier_at[f"centred on {centre}"] = (centre - 0.8) ** 2 + scatter**2 + 0.8 * 0.2

bv.show(
    plots.from_zero(plots.curves(scatter, brier_at, xlabel="scatter of the estimates", ylabel="Brier score")),
    plots.from_zero(plots.curves(scatter, error_at, xlabel="scatter of the estimates", ylabel="error rate")),
    alt="More scatter raises the Brier score of both methods. "
    "It raises the error rate of the method centred on 0.6, but lowers that of the method centred on 0.4.",
)

# %% [markdown]
# On the left, scatter adds the same amount to both methods, as a sum of terms must. On the right, the curves head towards each other. See two things there.
#
# First, with no scatter the method centred on 0.6 has an error rate of 0.2, which is the Bayes error. Its bias costs *nothing*.
#
# Second, the method centred on 0.4 gets *better* as it gets less reliable. When it is steady, it always votes for the worse class. When it is shaky, it sometimes stumbles on the better one.
#
# So no formula of the form "bias² + variance + noise" can give the error rate. The same variance adds in one place and subtracts in another, and the bias decides which. Jerome Friedman made this argument in 1997.

# %% [markdown] slide="The error rate splits into four terms, and one is negative"
# ## Four terms that do add up
#
# We can still keep exact accounts. Go from the best possible voter to a real fit in two steps, by way of the usual vote.
#
# Start at the Bayes error. Next, suppose that you always gave the usual vote. Where that is the likelier class, this costs nothing. Elsewhere it costs the gap between the two classes' chances, which was $0.8 - 0.2 = 0.6$ above. We call this cost the **bias effect**.
#
# Last, a real fit sometimes strays from the usual vote. Where the usual vote is the likelier class, each stray costs that same gap: this is **variance that hurts**. Where the usual vote is the less likely class, each stray wins the gap back: this is **variance that helps**.

# %% [markdown] tags=["show"]
# The *gap* is $|2\pi - 1|$. A *stray* is a fit that does not give the usual vote.
#
# | Where the usual vote is | the error rate is |
# |---|---|
# | the likelier class | Bayes error + gap × share of strays |
# | the less likely class | Bayes error + gap − gap × share of strays |

# %% [markdown] tags=["step"]
# $$\text{error rate} = \text{Bayes error} + \text{bias effect} + \text{hurts} - \text{helps}$$

# %% [markdown] slide="Count the strays, and sort them by where they fall"
# Averaged over test points, those are the four terms. Here they are for the table of estimates that we made with $k = 25$. In the arithmetic, `True` counts as 1 and `False` as 0, and `~` swaps them.

# %% tags=["show"]
votes = estimates > 0.5
usual = votes.mean(axis=0) > 0.5
strays = (votes != usual).mean(axis=0)
misled = usual != (pi > 0.5)  # usual vote is the less likely class
gap = np.abs(2 * pi - 1)

bias_effect = np.mean(gap * misled)
hurts = np.mean(gap * strays * ~misled)
helps = np.mean(gap * strays * misled)

# %%
total = bayes_error + bias_effect + hurts - helps
error_rate = np.mean(votes != new_y)
parts = {"Bayes error": bayes_error, "bias effect": bias_effect, "hurts": hurts, "− helps": -helps}
pd.DataFrame(parts | {"sum": total, "measured": error_rate}, index=["error rate"]).round(3)

# %% [markdown]
# The sum matches the error rate measured on fresh labels, to within 0.004. Other texts divide the same total in other ways, and disagree on which piece to call "bias". Ours follows Pedro Domingos (2000) in splitting the variance, and Gareth James (2003) in measuring each piece by its effect on the error.
#
# Lesson 5 removed variance by averaging many fits. A classifier can do the same, by letting many fits vote.

# %% slide="Predict: what does a vote among many fits do?"
bv.checkin("09-committee")

# %% slide="Removing variance makes good votes better, and bad votes worse"
regions = {"usual vote is likelier": ~misled, "usual vote is less likely": misled}
regions = {name: where for name, where in regions.items() if where.any()}
voters = {("truth", "Bayes rule"): pi > 0.5, ("fit", "single fit"): votes, ("mean", "usual vote"): usual}
rates = {}
for name, vote in voters.items():
    wrong = vote != new_y
    rates[name] = [wrong[:, where].mean() for where in regions.values()]
bv.show(
    plots.bars(list(regions), rates, ylabel="error rate"),
    alt="Where the usual vote is the likelier class, it matches the Bayes rule and beats a single fit. "
    "Where it is the less likely class, a single fit beats it.",
)

# %% [markdown]
# On the left, the usual vote *is* the Bayes rule, and a single fit does worse. On the right, inside the bends, a single fit beats the usual vote. The left-hand case covers most of the square, so removing the variance still pays overall. But it repairs nothing inside the bends. That takes less bias, from a smaller $k$ or from more data.
#
# `bv.decompose_classifier` finds all four terms, with standard errors. It reports the variance that helps as a negative number, so that you can simply add the column up.

# %% slide="bv.decompose_classifier reports the four terms" tags=["show"]
model = KNeighborsClassifier(k_stiff)
result = bv.decompose_classifier(model, problem, loss="0-1", rng=seed)
result

# %% slide="Variance helps only once there is bias for it to undo"
errors = sweep_classifier(KNeighborsClassifier, ks, problem, loss="0-1", **options)
bv.show(
    stacks.stacked(errors),
    alt="For small k, nearly all of the error above the Bayes error is variance that hurts. "
    "For large k the bias effect is the largest addition, and variance that helps hangs below zero.",
)

# %% [markdown]
# Each error rate is the height of the stack, less the piece that hangs below zero. With $k = 1$, nearly all of the avoidable error is variance that hurts. As $k$ grows, the bias effect takes over, and the variance that helps appears with it. It is always smaller than the bias effect: fewer than half of the fits stray from the usual vote, so they win back less than half of its cost. Adding randomness is no way to build a good classifier.
#
# At $k = 65$, the variance that hurts grows again, although the estimates are steadier than ever. Many of them now lie so near ½ that a small wobble changes the vote.
#
# In the explorer, press *New sample* a few times at $k = 1$, and again at $k = 41$. Watch which parts of the left picture change. Then find the first $k$ at which the usual vote misses the tips of the wave.

# %% slide="Try it: one fit, and the votes of many"
bv.explorers.votes(problem, ks, n_repeats=100, rng=seed)

# %% [markdown]
# The left picture changes where the right one is pale. Inside the bends, at large $k$, a new sample seldom helps.

# %% [markdown] slide="Predict: what does timidity cost?"
# ## Which score should you use?
#
# Take the estimates that we made, and pull every one of them most of the way to ½. So 0.9 becomes 0.54, and 0.2 becomes 0.47.

# %%
bv.checkin("09-timid")

# %% slide="The error rate cannot see bad probabilities" tags=["show"]
timid = 0.5 + (estimates - 0.5) / 10

scores = {}
for name, p in {"as fitted": estimates, "timid": timid}.items():
    score = np.mean((new_y - p) ** 2)
    wrong = np.mean((p > 0.5) != new_y)
    scores[name] = score, wrong

# %%
pd.DataFrame(scores, index=["Brier score", "error rate"]).round(3)

# %% [markdown]
# The timid estimates score nearly 0.25, which is what you get for saying ½ every time. Their votes have not changed at all.
#
# Use the error rate if only the vote is acted on, and both kinds of mistake cost the same. Use the Brier score if anyone will read the probability, or if one mistake costs more than the other. A doctor may treat at a risk of 10%, and then it matters whether the model says 0.05 or 0.45, although both are votes for "well".
#
# All of this carries over to more than two classes, with any labels. The Bayes rule votes for the likeliest class, and a stray helps whenever it goes to a likelier class than the usual vote. Try `bv.decompose_classifier` on `three_classes()`, from `bvlab.classification`.

# %% [markdown] slide="Recap: probabilities split in three, votes in four"
# ## Recap

# %% [markdown] tags=["show"]
# | | Brier score | Error rate |
# |---|---|---|
# | scores | the probability $\hat\pi$ | the vote |
# | floor | noise, $\pi(1 - \pi)$ | Bayes error, $\min(\pi, 1 - \pi)$ |
# | bias | always costs | costs only if it changes the usual vote |
# | variance | always costs | hurts where the usual vote is the likelier class, and helps where it is not |

# %% [markdown]
# Now do [the exercises](../exercises/09_classification.ipynb). Then [lesson 10](10_double_descent.ipynb) returns to squared error, and finds a test error that falls again after it has risen.
