# %% [markdown]
# # Exercises 7: smoothers
#
# These go with [lesson 7](../lessons/07_smoothers.ipynb).

# %%
import numpy as np

from bvlab.teach import key

# %% [markdown]
# ## Three neighbours by hand
#
# The truth is {{truth: $f(x) = x^2$}}, and the noise has standard deviation {{sd: 0.6}}. Every training set has {{x: $x = -2, -1, 0, 1, 2$}}. What is the MSE against $f$ of kNN with $k = 3$, at $x_0 = 0$? Give three decimals.

# %% tags=["answer"]
three_neighbours_mse = np.mean([1, 0, 1]) ** 2 + 0.6**2 / 3

# %%
def on_a_parabola(c, spacing, sd):
    height = c * spacing**2
    bias, variance = 2 * height / 3, sd**2 / 3
    mistakes = {
        "That is the expected test MSE. Against f there is no noise term.": bias**2 + variance + sd**2,
        "That is bias² alone. The three noises add some variance.": bias**2,
        "That is the variance alone. The truth is not the same at all three neighbours.": variance,
        "You added the bias itself. It enters squared.": bias + variance,
        "You used the variance of one noise. The prediction averages three.": bias**2 + sd**2,
        "You divided the standard deviation by k. Divide the variance.": bias**2 + sd / 3,
        "The variance of a mean of k noises is σ² / k, not σ² / k².": bias**2 + sd**2 / 9,
    }
    factor = {1: "", -1: "-"}.get(c, f"{c:g}")
    x = ", ".join(f"{spacing * step:g}" for step in range(-2, 3))
    return key.Variant(
        bias**2 + variance, mistakes, truth=f"$f(x) = {factor}x^2$", sd=sd, x=f"$x = {x}$",
        neighbours=[-spacing, 0, spacing], heights=[height, 0, height], bias=f"${2 * height:+g}/3$",
        effect="a trough gets filled in" if c > 0 else "a peak gets trimmed",
        bias2=f"{bias**2:.4f}", noise=sd**2, variance=f"{variance:.4f}", total=f"{bias**2 + variance:.3f}",
    )


def any_parabola(rng):
    c, spacing = [(0.5, 1), (1, 1), (2, 1), (2.5, 1), (3, 1), (2, 0.5), (4, 0.5), (8, 0.5), (0.25, 2), (0.5, 2), (0.2, 3)][rng.integers(11)]
    sd = rng.integers(3, 25) / 10
    both_terms_matter = 0.5 < sd / (c * spacing**2) < 2.5
    return on_a_parabola(rng.choice([-1, 1]) * c, spacing, sd) if both_terms_matter else None


key.number(
    "three_neighbours_mse", three_neighbours_mse, points=1, reteach="Nearest neighbours", atol=0.003,
    hints=["Which three points are nearest to 0, and what is the truth at each?", "The average prediction is the mean of those three true values. The variance is that of a mean of three noises."],
    mistakes=on_a_parabola(1, 1, 0.6).mistakes, variant=any_parabola,
)

# %% [markdown]
# The neighbours are at {{neighbours: −1, 0 and 1}}, where the truth is {{heights: 1, 0 and 1}}. So the bias is {{bias: $+2/3$}}: {{effect: a trough gets filled in}}. Bias² is {{bias2: 0.444}} and the variance is {{noise: 0.36}} / 3 = {{variance: 0.12}}, for a total of {{total: 0.564}}.

# %% [markdown]
# ## Write kNN
#
# Write `knn_predictions`, which returns kNN's prediction at each point of `at`. The training `x` are in no particular order, and there are no ties. Use NumPy only.

# %% tags=["answer"]
def knn_predictions(x, y, at, k):
    """kNN's predictions, shape (m,). x and y: (n,). at: (m,)."""
    return np.array([y[np.argsort(np.abs(x - x0))[:k]].mean() for x0 in at])

# %%
def each_point(predict):
    return lambda x, y, at, k: np.array([predict(x, y, np.argsort(np.abs(x - x0)), x0, k) for x0 in at])


def points_and_k(rng):
    x = rng.uniform(-3, 6, rng.integers(8, 14)) * rng.choice([1, 1, 1e7])
    at = np.append(rng.uniform(-1.2, 1.2, rng.integers(2, 6)) * abs(x).max(), rng.choice(x))
    return x, rng.normal(size=len(x)), at, int(rng.integers(1, 7))


def all_of_them(rng):
    x, y, at, _ = points_and_k(rng)
    return x, y, at, len(x)


def at_whole_numbers(rng):
    x, y, x_new, k = points_and_k(rng)
    return x, y, x_new.astype(int), k


key.code(
    "knn_predictions", knn_predictions, points=2, reteach="Nearest neighbours", inputs=[points_and_k, at_whole_numbers] * 3 + [all_of_them],
    forbid=["sklearn", "scipy", "statsmodels"],
    example=lambda rng: (rng.permutation([0.0, 1, 4, 9]), 6.0 * rng.permutation([1, 2, 4, 8]), 1.0 * rng.choice(10, size=2, replace=False), int(rng.integers(2, 4))),
    hints=["Handle one test point at a time, and collect the results in an array.", "`np.argsort` of the distances lists the rows from nearest to furthest."],
    mistakes={
        "You always averaged the k points furthest to the left. Sort the distances, and not the signed differences.": each_point(lambda x, y, order, x0, k: y[np.argsort(x - x0)[:k]].mean()),
        "You always averaged the k points furthest to the right. Sort the distances, and not the signed differences.": each_point(lambda x, y, order, x0, k: y[np.argsort(x0 - x)[:k]].mean()),
        "You averaged the k furthest points.": each_point(lambda x, y, order, x0, k: y[order[-k:]].mean()),
        "You averaged the neighbours' x. The prediction averages their y.": each_point(lambda x, y, order, x0, k: x[order[:k]].mean()),
        "You used only the kth nearest point. Average all of the nearest k.": each_point(lambda x, y, order, x0, k: y[order[k - 1]]),
        "You added the neighbours' y. Average them.": each_point(lambda x, y, order, x0, k: y[order[:k]].sum()),
    },
)

# %% [markdown]
# There is no fitting step: the model is the training set itself. Notice that `y` plays no part in choosing the neighbours. That is what makes kNN a linear smoother.

# %% [markdown]
# ## Exact terms from the weights
#
# A linear smoother predicts `S @ y` at some test points. `f_train` holds the truth at the training points, and `f_test` the truth at the test points. Write `exact_terms`, which returns the pair (bias², variance), each averaged over the test points. Do not simulate.

# %% tags=["answer"]
def exact_terms(S, f_train, f_test, noise_sd):
    """The pair (bias², variance). S: (m, n). f_train: (n,). f_test: (m,)."""
    bias = S @ f_train - f_test
    return np.mean(bias**2), np.mean(noise_sd**2 * np.sum(S**2, axis=1))

# %%
def some_weights(rng):
    x, at = rng.uniform(0, 6, rng.integers(5, 8)), rng.uniform(0, 6, rng.integers(2, 5))
    weights = np.sinc(at[:, None] - x) + rng.uniform(0, 0.2)  # some are negative, as a spline's are
    return weights.round(3), np.sin(x), np.sin(at), rng.uniform(0.2, 2)


def with_variance(variance):
    return lambda S, f, g, sd: (np.mean((S @ f - g) ** 2), variance(S, sd))


def with_bias2(bias2):
    return lambda S, f, g, sd: (bias2(S @ f - g), sd**2 * np.sum(S**2) / len(S))


key.code(
    "exact_terms", exact_terms, points=3, reteach="Exact answers for linear smoothers", inputs=some_weights,
    forbid=["np.random"], partial=True,
    example=lambda rng: (np.array([[0.5, 0.25, 0.25], [0, -1, 2]]), 4.0 * rng.integers(0, 3, size=3), 1.0 * rng.integers(0, 6, size=2), 2.0),
    parts=["The average fit is `S @ f_train`. Compare it with `f_test`, square, and then average.", "Each test point's variance is σ² times the sum of the squared weights in its row."],
    hints=["The average fit is what the smoother makes of a training set with no noise.", "A test point's variance is σ² times the sum of the squared weights in its row."],
    mistakes={
        "You averaged the bias before squaring, so peaks and troughs cancelled.": with_bias2(lambda bias: bias.mean() ** 2),
        "Your first value is the average bias. Square it at each point.": with_bias2(np.mean),
        "You added up the weights themselves. Variances add with the squares of the weights.": with_variance(lambda S, sd: sd**2 * S.sum(axis=1).mean()),
        "You multiplied by σ. The noise's variance is σ².": with_variance(lambda S, sd: sd * np.sum(S**2, axis=1).mean()),
        "You summed down the columns. A test point's weights are in its row.": with_variance(lambda S, sd: sd**2 * np.sum(S**2, axis=0).mean()),
        "You averaged the squared weights along each row. Add them, and average only over the test points.": with_variance(lambda S, sd: sd**2 * np.mean(S**2)),
        "You returned a value for each test point. Average over them.": lambda S, f, g, sd: ((S @ f - g) ** 2, sd**2 * np.sum(S**2, axis=1)),
    },
)

# %% [markdown]
# The bias does not involve the noise, and the variance does not involve the truth. For weights that add up to 1, the sum of squares is smallest when they are spread evenly over many points, and that same spreading causes the bias.

# %% [markdown]
# ## An error bar that hides a clear lead
#
# Two methods were fitted to the *same* training sets. `errors_a` and `errors_b` hold their errors, one for each training set. `lead_with_se` should return the average of A's error minus B's, and the standard error of that average. But it reports a standard error far larger than the lead, even when B wins on every single training set. Repair it.

# %% tags=["answer"]
def lead_with_se(errors_a, errors_b):
    """The pair (mean of A minus B, its standard error)."""
    differences = errors_a - errors_b
    return differences.mean(), differences.std(ddof=1) / np.sqrt(len(differences))

# %%
def broken(errors_a, errors_b):
    """The pair (mean of A minus B, its standard error)."""
    n = len(errors_a)
    se_a, se_b = errors_a.std(ddof=1) / np.sqrt(n), errors_b.std(ddof=1) / np.sqrt(n)
    return errors_a.mean() - errors_b.mean(), np.sqrt(se_a**2 + se_b**2)


def shared_luck(rng):
    luck = rng.gamma(4, 1, rng.integers(5, 13))
    return luck + rng.normal(rng.uniform(-0.3, 0.3), 0.2, len(luck)), luck


key.repair(
    "lead_with_se", lead_with_se, points=2, reteach="A ranking", inputs=shared_luck,
    example=lambda rng: (np.array([10.0, 20, 30, 40]) + rng.integers(-4, 4, size=4), np.array([10.0, 20, 30, 40])),
    also=[lambda a, b: (np.mean(a - b), np.std(a - b) / np.sqrt(len(a)))],
    parts=["The lead is the mean of A's errors minus B's, with its sign.", "The standard error is the standard deviation of the differences, A minus B, divided by √n."],
    broken=broken, nudge="Adding two variances assumes independence. Are A's errors independent of B's?",
    hints=["A hard training set is hard for both methods.", "Subtract first, to get one difference per training set. Then find the standard error of their mean."],
    mistakes={
        "That is the standard deviation of the differences. The standard error of their mean divides it by √n.": lambda a, b: (np.mean(a - b), np.std(a - b, ddof=1)),
        "You divided by n. A standard error divides by √n.": lambda a, b: (np.mean(a - b), np.std(a - b, ddof=1) / len(a)),
        "You subtracted the standard errors. Subtract the errors themselves, training set by training set.": lambda a, b: (np.mean(a - b), abs(a.std(ddof=1) - b.std(ddof=1)) / np.sqrt(len(a))),
    },
)

# %% [markdown]
# The two errors rise and fall together, so most of their spread cancels in the difference. This *paired* standard error is the reward for giving every method the same training sets, and it is what `difference` reports.

# %% [markdown]
# ## A much heavier penalty
#
# You have a well-tuned smoothing spline on the equidistant Mexican hat, and you multiply $\lambda$ by a million. Which of these happen? Choose all that apply, as a list such as `["a", "b"]`.
#
# **a.** The variance, averaged over $x$, falls.
#
# **b.** The training MSE falls.
#
# **c.** The bias at the peak becomes more negative.
#
# **d.** The fit comes close to the least-squares line.
#
# **e.** The fit is forced to zero everywhere, whatever the data.

# %% tags=["answer"]
heavier_penalty = ["a", "c", "d"]

# %%
key.choice(
    "heavier_penalty", heavier_penalty, points=1, reteach="Smoothing splines", partial=True,
    hints=["What exactly does the penalty charge for? Which curves pay nothing?", "Among the curves that pay nothing, which has the smallest RSS?"],
    wrong={
        "b": "A heavier penalty gives up closeness to the points in return for less bending.",
        "e": "The penalty is on bending, and not on height. Many curves do not bend.",
    },
)

# %% [markdown]
# Straight lines pay no penalty, so the fit tends to the best of them. A line has little variance, and misses the peak by a long way.

# %% [markdown]
# ## Twice as many points
#
# You double the number of equidistant points on the Mexican hat, and {{change: keep $k = 9$}}. What happens to kNN at the peak?
#
# **a.** The variance halves, and the bias stays {{same: the same}}.
#
# **b.** The bias shrinks, and the variance stays the same.
#
# **c.** Both shrink.
#
# **d.** Neither changes, since {{excuse: $k$ has not}}.

# %% tags=["answer"]
denser_knn = "b"

# %%
def twice_as_dense(k, new_k):
    if new_k == k:
        right, span, bias = "b", "half the distance", "falls to about a quarter"
        wrong = {
            "a": "That is what happens to a straight line, which uses all the points. How many does kNN use?",
            "c": "One of the two terms depends only on σ and k.",
            "d": "The number of neighbours is the same, but they are not the same points.",
        }
    elif new_k == 2 * k:
        right, span, bias = "a", "about the same distance", "hardly changes"
        wrong = {
            "b": "The variance depends only on σ and k, and k has changed.",
            "c": "The points are twice as dense, but kNN takes twice as many. How far does it reach?",
            "d": "The two changes cancel in how far kNN reaches, but not in how many noises it averages.",
        }
    else:
        right, span, bias = "c", "about 70% of the distance", "falls to about half"
        wrong = {
            "a": "That would take twice as many neighbours, and k has grown by less.",
            "b": "The variance depends only on σ and k, and k has changed.",
            "d": "The density has doubled and k has not, so they do not cancel. And the variance depends only on σ and k.",
        }
    kept = new_k == k
    return key.Variant(
        right, wrong, change=f"keep $k = {k}$" if kept else f"raise $k$ from {k} to {new_k}", same="about the same",
        excuse="$k$ has not" if kept else "the extra neighbours cancel the extra points", span=span, bias=bias,
        variance=rf"is still $\sigma^2/{k}$" if kept else rf"falls from $\sigma^2/{k}$ to $\sigma^2/{new_k}$",
    )


def any_new_k(rng):
    k, between = [(7, 10), (9, 13), (11, 15), (13, 18)][rng.integers(4)]
    return twice_as_dense(k, rng.choice([k, between, 2 * k]))


key.choice(
    "denser_knn", denser_knn, points=1, reteach="A thousand training sets",
    hints=["How many noises does one prediction average, before and after?", "How far away is the furthest neighbour, before and after?"],
    wrong=twice_as_dense(9, 9).mistakes, variant=any_new_k,
)

# %% [markdown]
# The variance {{variance: is still $\sigma^2/9$}}. The neighbours now span {{span: half the distance}}, so the bias {{bias: falls to about a quarter}}. For kNN with a fixed $k$, more data lowers *bias*. Raising $k$ spends that gain on variance.

# %% [markdown]
# ## The best k for a parabola
#
# The truth is $f(x) = c\,x^2$. The training points lie at every whole multiple of `spacing`: at 0, ±`spacing`, ±2 `spacing` and so on, without end. The noise has standard deviation `noise_sd`.
#
# Write `best_odd_k`, which returns the odd $k$ from 1 to 199 with the lowest MSE against $f$ at $x_0 = 0$. Do not simulate. Then use it to find out: if the points become ten times as dense, does the best $k$ grow by more or by less than ten times?

# %% tags=["answer"]
def best_odd_k(c, spacing, noise_sd):
    """The odd k that minimises kNN's MSE against f(x) = c x² at 0."""

    def mse(k):
        neighbours = spacing * np.arange(-(k // 2), k // 2 + 1)
        return np.mean(c * neighbours**2) ** 2 + noise_sd**2 / k

    return min(range(1, 200, 2), key=mse)

# %%
def minimising(mse):
    return lambda c, h, sd: min(range(1, 200, 2), key=lambda k: mse(c * h**2 * (k**2 - 1) / 12, sd, k))


def close_call(rng):  # The noise is 2% to one side of the level at which k gives way to k + 2.
    c, spacing, k = rng.uniform(0.5, 3), rng.uniform(0.1, 2), rng.choice([1, 3, 5, 7])
    biases = c * spacing**2 * (np.array([k, k + 2]) ** 2 - 1) / 12
    return c, spacing, rng.choice([0.98, 1.02]) * np.sqrt(np.diff(biases**2)[0] * k * (k + 2) / 2)


key.code(
    "best_odd_k", best_odd_k, points=3, reteach="Exact answers for linear smoothers", n_cases=40,
    forbid=["np.random"],
    inputs=[lambda rng, h=h: (rng.choice([-1, 1]) * rng.uniform(0.5, 3), h * rng.uniform(1, 2), rng.uniform(0.1, 0.6)) for h in (0.0002, 0.002, 0.005, 0.01, 0.03, 0.2, 2)] + [close_call] * 3,
    example=lambda rng: (rng.choice([1.0, 2]), 1.0, rng.choice([0.5, 0.85, 2, 3, 4, 5.25, 6])),
    hints=["For odd k, the neighbours of 0 are 0 itself and (k − 1) / 2 points on each side.", "The bias is the mean of the truth over the neighbours, since the truth at 0 is 0.", "Work out bias² + σ² / k for each odd k, and return the k with the smallest."],
    mistakes={
        "You added the bias itself. It enters squared.": minimising(lambda bias, sd, k: bias + sd**2 / k),
        "You divided σ by k. The variance is σ² / k.": minimising(lambda bias, sd, k: bias**2 + sd / k),
        "That is the best k if all the neighbours lie on one side of 0. They lie on both sides.": minimising(lambda bias, sd, k: (bias * (4 * k - 2) / (k + 1)) ** 2 + sd**2 / k),
        "That is a position in the list of odd numbers, or the number of neighbours on one side. Return k itself.": lambda *given: minimising(lambda bias, sd, k: bias**2 + sd**2 / k)(*given) // 2,
        "You always return 1, which would minimise the bias alone. Compare bias² + variance for every odd k.": lambda c, h, sd: 1,
        "You always return 199, which would minimise the variance alone. Compare bias² + variance for every odd k.": lambda c, h, sd: 199,
    },
)

# %% [markdown]
# With spacing $h$, the bias is $c\,h^2 (k^2 - 1)/12$, so bias² grows like $h^4 k^4$ while the variance falls like $1/k$. The best $k$ is proportional to $h^{-4/5}$. Ten times the points call for about six times the neighbours. So the neighbourhood holds more points *and* becomes narrower, and both terms fall. That is how a smoother, unlike a straight line, can approach any smooth truth as data grows.

# %% [markdown]
# ## Which smoother is better?
#
# The cell below fits kNN and a smoothing spline to the same 1,000 training sets, from the clustered design of the Mexican hat. It scores them in the crowded centre, |x| ≤ 2, and in the sparse tails.
#
# A colleague sees only the rows for the centre, and concludes that their winner is simply the better method. Reply in three or four sentences, with your own numbers. Which method wins in each region? Which term makes up most of the loser's error in the tails, and why? What would you need to know before you recommended either?

# %%
contest_seed = 7

# %%
from sklearn.neighbors import KNeighborsRegressor

import bvlab as bv

hat_noise_sd = np.random.default_rng(contest_seed).uniform(0.2, 0.4)
hat_problem = bv.problems.mexican_hat(clustered=True).replace(noise_sd=hat_noise_sd)
hat_x = np.linspace(-2 * np.pi, 2 * np.pi, 101)
hat_rivals = {"kNN": KNeighborsRegressor(7), "spline": bv.SmoothingSpline(lam=0.05)}
hat_contest = bv.compare(hat_rivals, hat_problem, at=hat_x, n_repeats=1000, rng=contest_seed)

for hat_region, hat_where in {"centre": abs(hat_x) <= 2, "tails": abs(hat_x) > 2}.items():
    for hat_method, hat_row in hat_contest.restrict(hat_where).table.iterrows():
        print(f"{hat_region:6}  {hat_method:6}  bias² {hat_row.bias2:z.4f} + variance {hat_row.variance:.4f} = MSE against f {hat_row.bias2 + hat_row.variance:.4f}")

# %% [markdown] tags=["answer"]
# The spline has the lower MSE against f in the centre, and kNN has the lower one in the tails. Nearly all of the spline's error in the tails is variance: it follows the few noisy points there, and beyond the last of them it carries on along a straight line that can point anywhere, while kNN still averages seven readings and carries on level. So neither method is simply better, and the colleague's ranking holds only for the region that was scored. Before recommending one, I would need to know at which x the predictions will be wanted.

# %%
key.written(
    "which_smoother_is_better", reteach="A ranking",
    hints=["Compare the last column within each region. Then look at the two terms of the largest error.", "What does each method predict beyond the outermost training point, and how many readings does that prediction rest on?"],
    rubric={
        "Compares the two methods in both regions, with numbers from the output": 1,
        "Names the loser's larger term in the tails, and explains it by how that method predicts where points are scarce": 1,
        "Says what the choice of a method must depend on, in reply to the colleague": 1,
    },
    variant=lambda rng: key.Variant(data={"contest_seed": int(rng.integers(10_000))}),
)
