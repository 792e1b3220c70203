# %% [markdown]
# # Exercises 9: classification
#
# These go with [lesson 9](../lessons/09_classification.ipynb). Unless a question says otherwise, the classes are 0 and 1, and $\pi$ is the true probability of class 1.

# %%
import numpy as np
from scipy import stats

from bvlab.teach import key

# %% [markdown]
# ## The floor for a spam filter
#
# A filter sees only who sent each message.
#
# | Sender | Share of all messages | Probability of spam |
# |---|---|---|
# | a contact | {{contacts: 0.5}} | {{from_contact: 0.1}} |
# | a shop | {{shops: 0.3}} | {{from_shop: 0.6}} |
# | a stranger | {{strangers: 0.2}} | {{from_stranger: 0.95}} |
#
# What is the Bayes error, as a number between 0 and 1?

# %% tags=["answer"]
spam_bayes_error = 0.5 * 0.1 + 0.3 * 0.4 + 0.2 * 0.05

# %%
def three_senders(shares, spam):
    shares, spam = np.array(shares), np.array(spam)
    rates = np.minimum(spam, 1 - spam)
    floor = shares @ rates
    mistakes = {
        "That is the share of all messages that are spam. The filter can vote differently for each sender.": shares @ spam,
        "You gave the three senders equal weight. Weight them by their shares of the messages.": rates.mean(),
        "You added the three error rates. Weight each by the sender's share of the messages.": rates.sum(),
        "That is how often the Bayes rule is right.": 1 - floor,
        "π(1 − π) is the noise in the Brier score. Here you need how often the best vote is wrong.": shares @ (spam * (1 - spam)),
        "Look again at the shops. Which vote is wrong less often there?": floor + shares[1] * (1 - 2 * rates[1]),
        "That is a percentage. Give a number between 0 and 1.": 100 * floor,
    }
    return key.Variant(
        floor, mistakes, contacts=shares[0], shops=shares[1], strangers=shares[2], from_contact=spam[0], from_shop=spam[1], from_stranger=spam[2],
        passed="contacts" if spam[1] > 0.5 else "contacts and shops", rates=[f"{rate:.0%}" for rate in rates],
        terms=" + ".join(f"{term:g}" for term in shares * rates), floor=floor,
    )


def has_two_decimals(drawn):  # Nobody then has to guess how far to round.
    return np.isclose(drawn.answer, round(drawn.answer, 2))


def any_senders(rng):
    shares = (1 + rng.multinomial(7, rng.dirichlet([2, 2, 2]))) / 10
    drawn = three_senders(shares, np.array([rng.integers(1, 7), rng.choice([4, 5, 6, 7, 8, 9, 11, 12, 13, 14, 15, 16]), rng.integers(14, 20)]) / 20)
    return drawn if has_two_decimals(drawn) else None


key.number(
    "spam_bayes_error", spam_bayes_error, points=1, reteach="The truth is a probability",
    hints=["Decide on the best vote for each kind of sender.", "Find how often that vote is wrong, and weight it by the sender's share of the messages."],
    mistakes=three_senders([0.5, 0.3, 0.2], [0.1, 0.6, 0.95]).mistakes, variant=any_senders,
)

# %% [markdown]
# The Bayes rule lets {{passed: contacts}} through and blocks the rest. It is wrong for {{rates: 10%, 40% and 5%}} of the three senders' messages, so its error rate is {{terms: 0.05 + 0.12 + 0.01}} = {{floor: 0.18}}. No model can do better from the sender alone. A filter that also read the text would have a different, lower floor.

# %% [markdown]
# ## The three parts of the Brier score
#
# `estimates` has a row per training set and a column per test point, and holds each fit's $\hat\pi$. `pi` holds the true probabilities at those points. Write `brier_terms`, which returns `(bias2, variance, noise)`, each averaged over the test points. Either `ddof` is fine.

# %% tags=["answer"]
def brier_terms(estimates, pi):
    """(bias2, variance, noise). estimates: (n_repeats, m). pi: (m,)."""
    bias2 = np.mean((estimates.mean(axis=0) - pi) ** 2)
    return bias2, estimates.var(axis=0).mean(), np.mean(pi * (1 - pi))

# %%
def estimates_and_truth(rng):
    m = rng.integers(3, 7)
    return rng.beta(*rng.uniform(0.6, 3, size=(2, m)), size=(rng.integers(4, 9), m)).round(3), rng.uniform(0.05, 0.95, m).round(3)


def brier_but(bias2=None, variance=None, noise=None):
    def changed(e, pi):
        usual = np.mean((e.mean(axis=0) - pi) ** 2), e.var(axis=0).mean(), np.mean(pi * (1 - pi))
        return tuple(term if change is None else change(e, pi) for term, change in zip(usual, [bias2, variance, noise]))
    return changed


def sample_variance(e, pi):
    return e.var(axis=0, ddof=1).mean()


key.code(
    "brier_terms", brier_terms, points=2, reteach="Scoring the probability", inputs=estimates_and_truth,
    partial=True,
    example=lambda rng: (3 * rng.integers(0, 4, size=(3, 2)) / 10, rng.choice([0.1, 0.5, 0.8], size=2, replace=False)),
    parts=["Bias² compares the average estimate at each point with π.", "The variance is taken down each column, and then averaged.", "The noise at a point is the variance of a label that is 1 with probability π."],
    hints=["Bias² and variance are as in lesson 4, with π as the truth.", "The noise at a point is the variance of a coin that lands on 1 with probability π."],
    also=[brier_but(variance=sample_variance), brier_but(lambda e, pi: np.mean((e.mean(axis=0) - pi) ** 2) - sample_variance(e, pi) / len(e), sample_variance)],
    mistakes={
        "Your noise is the Bayes error, which is the floor for the error rate. The Brier score's floor is the variance of the label.": brier_but(noise=lambda e, pi: np.minimum(pi, 1 - pi).mean()),
        "You averaged π over the test points first. Each point has its own coin: find its variance, and then average.": brier_but(noise=lambda e, pi: pi.mean() * (1 - pi.mean())),
        "Your noise is how much π varies from point to point. It should be how much the label varies at one point.": brier_but(noise=lambda e, pi: pi.var()),
        "You squared each fit's miss and then averaged, which gives bias² + variance. Average the fits first.": brier_but(bias2=lambda e, pi: np.mean((e - pi) ** 2)),
        "You took the variance of the whole table, which mixes the test points. Take it down each column, and then average.": brier_but(variance=lambda e, pi: e.var()),
        "You took the variance along each row. Training sets run down the columns.": brier_but(variance=lambda e, pi: e.var(axis=1).mean()),
    },
)

# %% [markdown]
# Only the noise is new. It is largest, 0.25, where the coin is fair, and zero where the label is certain. Unlike $\sigma^2$ in our earlier examples, it changes from point to point.

# %% [markdown]
# ## One point, by hand
#
# At one test point {{pi: $\pi = 0.25$}}. Over many training sets, {{ones: 80%}} of the fits vote 1 there, and the rest vote 0. What is the error rate at this point, averaged over training sets? Give a number between 0 and 1.

# %% tags=["answer"]
one_point_error_rate = 0.8 * 0.75 + 0.2 * 0.25

# %%
def at_one_point(pi, ones):
    rate = ones * (1 - pi) + (1 - ones) * pi
    floor, gap, strays = min(pi, 1 - pi), abs(2 * pi - 1), min(ones, 1 - ones)
    misled = (ones > 0.5) != (pi > 0.5)
    mistakes = {
        "That is how often a fit disagrees with the Bayes rule. The less likely class still turns up sometimes.": ones if pi < 0.5 else 1 - ones,
        "That is how often the fits are right. Remember that π is the probability of class 1.": 1 - rate,
        "That is the Bayes error. Not all of these fits follow the Bayes rule.": floor,
        "You counted the wrong votes for 1. A vote for 0 can be wrong too.": ones * (1 - pi),
    }
    if misled:
        mistakes[f"That is the error rate of the usual vote. But {strays:.0%} of the fits stray from it."] = floor + gap
        mistakes["You counted the strays as a cost. Which class do they vote for?"] = floor + gap + gap * strays
    return key.Variant(
        rate, mistakes, pi=rf"$\pi = {pi:g}$", ones=f"{ones:.0%}", one_wrong=f"{1 - pi:.0%}", zero_wrong=f"{pi:.0%}",
        terms=f"{ones * (1 - pi):g} + {(1 - ones) * pi:g}", rate=rate, floor=floor, bias_effect=gap if misled else 0,
        sign="less" if misled else "plus", strays=strays, gap=gap, change=gap * strays, effect="helps" if misled else "hurts",
    )


def any_point(rng):
    pi, ones = (0.5 + rng.choice([-1, 1], 2) * rng.integers(2, 10, 2) / 20).round(2)
    return drawn if has_two_decimals(drawn := at_one_point(pi, ones)) else None


key.number(
    "one_point_error_rate", one_point_error_rate, points=1, reteach="Scoring the vote",
    hints=["How often is a vote for 1 wrong here? And a vote for 0?", "Weight those two rates by how often each vote is given."],
    mistakes=at_one_point(0.25, 0.8).mistakes, variant=any_point,
)

# %% [markdown]
# A vote for 1 is wrong {{one_wrong: 75%}} of the time, and a vote for 0 is wrong {{zero_wrong: 25%}} of the time, so the error rate is {{terms: 0.6 + 0.05}} = {{rate: 0.65}}. In the lesson's terms: Bayes error {{floor: 0.25}}, plus a bias effect of {{bias_effect: 0.5}}, {{sign: less}} {{strays: 0.2}} × {{gap: 0.5}} = {{change: 0.1}} of variance that {{effect: helps}}.

# %% [markdown]
# ## The usual vote
#
# `usual_vote` should return, for each test point, the class that most fits vote for. On some tables it names a class that only a minority of the fits chose. Find the fault and repair it. The number of fits is odd.

# %% tags=["answer"]
def usual_vote(estimates):
    """The usual vote, 0 or 1, at each test point. estimates: (n_repeats, m) probabilities of class 1."""
    votes = estimates > 0.5
    return (votes.mean(axis=0) > 0.5).astype(int)

# %%
def broken(estimates):
    """The usual vote, 0 or 1, at each test point. estimates: (n_repeats, m) probabilities of class 1."""
    average = estimates.mean(axis=0)
    return (average > 0.5).astype(int)


def hesitant_and_sure(rng):
    size = (rng.choice([3, 5, 7, 9]), rng.integers(10, 15))
    return ((0.5 + rng.choice([-1, 1], size) * rng.choice([0.01, 0.04, 0.2, 0.35, 0.49], size)).round(2),)


key.repair(
    "usual_vote", usual_vote, points=2, reteach="Many training sets, many boundaries",
    inputs=hesitant_and_sure, example=lambda rng: (rng.choice([0.1, 0.4, 0.6, 0.9], size=(3, rng.choice([2, 7]))),),
    broken=broken, nudge="Try three fits whose estimates at one point are 0.45, 0.45 and 0.9.",
    hints=["Each fit has one vote, however sure it is.", "Turn each estimate into a vote first, and then count."],
    mistakes={
        "That is the share of fits that vote 1. Return the class that wins.": lambda e: (e > 0.5).mean(axis=0),
        "You return 1 wherever at least one fit votes 1. It takes more than half of them.": lambda e: (e > 0.5).any(axis=0),
        "That is the median estimate at each point. Return a class, 0 or 1.": lambda e: np.median(e, axis=0),
    },
)

# %% [markdown]
# The code averaged the probabilities and then voted, which lets one confident fit outweigh two hesitant ones. That is often a good way to *combine* classifiers, and scikit-learn's forests do it. But the four terms need the majority, so that fewer than half of the fits are strays.

# %% [markdown]
# ## Variance that hurts, and variance that helps
#
# `votes` has a row per training set and a column per test point, and holds 0s and 1s. The number of rows is odd. Write `hurts_and_helps`, which returns the two variance terms of the error rate, each averaged over *all* the test points. Return both as positive numbers, or zero.

# %% tags=["answer"]
def hurts_and_helps(votes, pi):
    """(variance that hurts, variance that helps). votes: (n_repeats, m). pi: (m,)."""
    usual = votes.mean(axis=0) > 0.5
    cost = np.abs(2 * pi - 1) * (votes != usual).mean(axis=0)
    misled = usual != (pi > 0.5)
    return np.mean(cost * ~misled), np.mean(cost * misled)

# %%
def votes_and_truth(rng):
    m = rng.integers(10, 16)
    return (rng.random((rng.choice([3, 5, 7, 9]), m)) < rng.uniform(0.1, 0.9, m)).astype(int), rng.uniform(0, 1, m)


def from_pieces(combine):
    def wrong(votes, pi):
        usual = votes.mean(axis=0) > 0.5
        return combine(np.abs(2 * pi - 1), (votes != usual).mean(axis=0), usual != (pi > 0.5))
    return wrong


key.code(
    "hurts_and_helps", hurts_and_helps, points=3, reteach="Four terms that do add up", inputs=votes_and_truth,
    partial=True,
    example=lambda rng: (rng.integers(0, 2, size=(3, 3)), rng.permutation([0.2, 0.6, 0.95])),
    parts=["Strays hurt at the points where the usual vote is the likelier class.", "Strays help at the points where the usual vote is the less likely class."],
    hints=["At each point, find the usual vote and the share of fits that stray from it.", "A stray changes the error rate by the gap between the two classes' probabilities.", "It helps where the usual vote is the less likely class, and hurts elsewhere."],
    mistakes={
        "You counted each stray as one whole error. Where the coin is nearly fair, a stray changes almost nothing.": from_pieces(lambda gap, s, m: (np.mean(s * ~m), np.mean(s * m))),
        "You averaged each term over its own points only. Average over all points, with zero for the others.": from_pieces(lambda gap, s, m: ((gap * s)[~m].mean(), (gap * s)[m].mean())),
        "Your two terms are the wrong way round. Strays hurt where the usual vote is the likelier class.": from_pieces(lambda gap, s, m: (np.mean(gap * s * m), np.mean(gap * s * ~m))),
        "Return the variance that helps as a positive number.": from_pieces(lambda gap, s, m: (np.mean(gap * s * ~m), -np.mean(gap * s * m))),
        "You used the distance from π to ½. The gap between the two classes' probabilities is twice that.": from_pieces(lambda gap, s, m: (np.mean(gap * s * ~m) / 2, np.mean(gap * s * m) / 2)),
        "You counted strays from the Bayes rule. A stray is a vote that differs from the usual vote.": from_pieces(lambda gap, s, m: (np.mean(gap * s * ~m), np.mean(gap * (1 - s) * m))),
    },
)

# %% [markdown]
# The size of a stray's effect depends only on the truth. Its sign depends on whether the usual vote is the likelier class, which is a matter of bias. That is why the two cannot be separated as they are for squared error.

# %% [markdown]
# ## A large bias that costs nothing
#
# At one test point {{pi: $\pi = 0.95$}}. Over training sets, a method's estimates there {{lie: always lie}} between {{ends: 0.55 and 0.65}}. Which of these is true at this point?
#
# **a.** Its error rate and its Brier score are both the lowest possible.
#
# **b.** Its error rate is about {{doubt: 0.4}}, since it gives class {{rarer: 0}} a probability of about {{doubt: 0.4}}.
#
# **c.** Averaging many of its fits would lower its error rate.
#
# **d.** Its error rate is the lowest possible, but its Brier score is not.
#
# **e.** Its Brier score is the lowest possible, but its error rate is not.

# %% tags=["answer"]
harmless_bias = "d"

# %%
def timid_estimates(likelier, chance, low, high):
    """`chance` is the true probability of the likelier class, and `low` to `high` are the estimates of it."""
    centre, strays = (low + high) / 2, max(0.5 - low, 0) / (high - low)
    reasons = {
        "a": f"The Brier score counts the distance between the estimate and π, which is about {chance - centre:.2f} here.",
        "b": "A classifier does not toss a coin with its estimate. It votes for the class that it finds likelier.",
        "c": "Averaging helps by removing strays. Does any fit stray here?",
        "d": "The lowest error rate needs every fit to vote as the Bayes rule does. Are all the estimates on one side of ½?",
        "e": "Which of the two scores sees how far the estimate is from π, and which sees only its side of ½?",
    }
    if strays:
        right, votes = "c", f"The average estimate is on the same side of ½ as π, but about {strays:.0%} of the fits stray to the other side. Averaging removes them, and brings the error rate down to"
        reasons["e"] = "The Brier score is lowest when every estimate equals π. How near do these come?"
    else:
        right, votes = "d", f"Every fit votes {likelier}, as the Bayes rule does, so the error rate is"
    del reasons[right]
    pi, *ends = (value if likelier else 1 - value for value in (chance, low, high))
    return key.Variant(
        right, reasons, pi=rf"$\pi = {pi:g}$", lie="are spread evenly", ends=sorted(ends), doubt=1 - centre, rarer=1 - likelier,
        votes=votes, floor=1 - chance, bias2=f"{(chance - centre) ** 2:.2f}", noise=chance * (1 - chance),
    )


def any_timid_estimates(rng):
    one_side = [(0.55, 0.65), (0.52, 0.68), (0.55, 0.75), (0.53, 0.77), (0.6, 0.7)]
    both_sides = [(0.45, 0.75), (0.46, 0.64), (0.47, 0.63), (0.46, 0.74), (0.48, 0.62)]
    return timid_estimates(int(rng.integers(2)), rng.choice([0.9, 0.92, 0.95, 0.98]), *rng.choice(one_side + both_sides))


key.choice(
    "harmless_bias", harmless_bias, points=1, reteach="Which score should you use?",
    hints=["What does each fit vote?", "Then compare the average estimate with π, and square the difference."],
    wrong=timid_estimates(1, 0.95, 0.55, 0.65).mistakes, variant=any_timid_estimates,
)

# %% [markdown]
# {{votes: Every fit votes 1, as the Bayes rule does, so the error rate is}} the Bayes error of {{floor: 0.05}}. The Brier score pays a bias² of about {{bias2: 0.12}}, on top of a noise of {{noise: 0.0475}}. Crude models can be good classifiers and poor judges of risk.

# %% [markdown]
# ## A committee
#
# At one test point, a single fit votes 1 with probability `q`. (The lesson's $q$ counted votes for 0.) A committee of `B` fits, each with its own independent training set, gives the vote of its majority. `B` is odd. Write `committee_error`, which returns the committee's error rate there.
#
# Work it out exactly, and do not simulate. `stats.binom(B, q)` is the distribution of the number of votes for 1, with methods `pmf` and `cdf`. When it passes, try `B` = 1, 11 and 101 with `pi = 0.8`, first for `q = 0.6` and then for `q = 0.4`.

# %% tags=["answer"]
def committee_error(pi, q, B):
    """The error rate of the majority vote of B independent fits."""
    votes_one = 1 - stats.binom(B, q).cdf(B // 2)
    return votes_one * (1 - pi) + (1 - votes_one) * pi

# %%
def error_of(votes_one, pi):
    return votes_one * (1 - pi) + (1 - votes_one) * pi


key.code(
    "committee_error", committee_error, points=3, reteach="Four terms that do add up",
    forbid=["np.random"],
    inputs=lambda rng: (rng.uniform(0.05, 0.95), rng.uniform(0.15, 0.85), int(rng.choice([1, 3, 5, 7, 9, 11, 25]))),
    example=lambda rng: (rng.choice([0.2, 0.9]), rng.choice([0.2, 0.6]), 3),
    hints=["First find the probability that the committee votes 1.", "That takes more than B/2 votes. `cdf(j)` is the probability of j or fewer.", "A vote for 1 is wrong when the label is 0, and a vote for 0 when it is 1."],
    mistakes={
        "That is the error rate of a single fit. The majority votes 1 with a different probability.": lambda pi, q, B: error_of(q, pi),
        "That is the error rate of an endless committee. A committee of B can still stray from the usual vote.": lambda pi, q, B: error_of(float(q > 0.5), pi),
        "That is how often the committee is right.": lambda pi, q, B: 1 - error_of(stats.binom(B, q).sf(B // 2), pi),
        "That is how often the committee votes for the less likely class. The label is random too.": lambda pi, q, B: stats.binom(B, q if pi < 0.5 else 1 - q).sf(B // 2),
        "You counted only the narrowest majority. Any larger one wins too.": lambda pi, q, B: error_of(stats.binom(B, q).pmf(B // 2 + 1), pi),
        "Your majority needs one vote too many. Check it with B = 3, where two votes win.": lambda pi, q, B: error_of(stats.binom(B, q).sf(B // 2 + 1), pi),
        "Your majority needs one vote too few. Check it with B = 3, where one vote loses.": lambda pi, q, B: error_of(stats.binom(B, q).sf(B // 2 - 1), pi),
    },
)

# %% [markdown]
# With $q = 0.6$ the error rate falls from 0.44 towards the Bayes error, 0.2, as the committee grows. With $q = 0.4$ it *rises* from 0.56 towards 0.8. A majority amplifies whatever its members lean towards. Voting among many fits makes a good classifier better, and a bad one worse.

# %% [markdown]
# ## Steadier, and better?
#
# Here class 1 is the likelier class in two places: a wide stretch, x > 0.5, and a narrow island around x = 0.2. The cell below fits kNN, with k = 5, to 501 training sets of 40 points. At one test point in each place, it compares a single fit with the majority vote of all the fits, which has almost no variance.
#
# A colleague says that removing variance can never raise an error. Reply in three or four sentences, with your own numbers. What did it do to the error rate at each point? Why do the two differ, when π is the same at both? What change would help at the point where the majority does worst?

# %%
island_seed = 9

# %%
island_rng = np.random.default_rng(island_seed)
island_pi = island_rng.integers(70, 86) / 100
island_x = island_rng.uniform(0, 1, size=(501, 40))  # a row per training set
island_likely = (island_x > 0.5) | (abs(island_x - 0.2) < 0.015)
island_y = island_rng.random(island_x.shape) < np.where(island_likely, island_pi, 1 - island_pi)

for island_place, island_x0 in {"wide stretch": 0.75, "narrow island": 0.2}.items():
    island_nearest = np.argsort(abs(island_x - island_x0), axis=1)[:, :5]
    island_votes = np.take_along_axis(island_y, island_nearest, axis=1).mean(axis=1) > 0.5
    island_single = np.where(island_votes, 1 - island_pi, island_pi).mean()
    island_majority = 1 - island_pi if island_votes.mean() > 0.5 else island_pi
    print(f"{island_place}: π = {island_pi}, and {island_votes.mean():.0%} of the fits vote 1")
    print(f"    error rate of a single fit {island_single:.3f}, of the majority {island_majority:.3f}")

# %% [markdown] tags=["answer"]
# Removing the variance lowers the error rate in the wide stretch, to the Bayes error, but raises it on the island, so the colleague is wrong about the error rate. In the wide stretch the usual vote is the likelier class, so the strays were costly, and the majority gets rid of them. On the island most of the five neighbours usually lie outside it, so the usual vote is the less likely class, and the strays that the majority silences were the fits that voted well. That is a fault of bias, which no amount of voting repairs: it takes a narrower neighbourhood, from a smaller k or more training points.

# %%
key.written(
    "steadier_and_better", reteach="Four terms that do add up",
    hints=["At each point, what does the Bayes rule vote, and what is the usual vote?", "The majority silences the strays. At each point, were they voting for the likelier class or for the other?"],
    rubric={
        "Compares a single fit with the majority at both points, with numbers from the output": 1,
        "Explains the difference by comparing the usual vote with the likelier class at each point": 1,
        "Proposes a change that would help where the majority does worst, and says why it would": 1,
    },
    variant=lambda rng: key.Variant(data={"island_seed": int(rng.integers(10_000))}),
)
