import matplotlib.pyplot as plt
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from scipy.special import softmax
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

import bvlab as bv
from bvlab.classification import bump, sweep_classifier, three_classes, wave

KNN = KNeighborsClassifier
losses = pytest.mark.parametrize("loss", ["brier", "0-1"])


def coin(chances, n_train, labels=None):
    """The same class probabilities at every x."""
    return bv.ClassificationProblem(
        lambda x: np.tile(chances, (len(x), 1)), stats.uniform(), n_train=n_train, labels=labels
    )


def test_brier_terms_of_a_share_of_coin_tosses():
    result = bv.decompose_classifier(
        KNN(5), coin([0.3, 0.7], 5), loss="brier", n_repeats=5000, at=[0.5], rng=0
    )
    assert result.terms == approx({"noise": 0.21, "bias2": 0, "variance": 0.21 / 5}, abs=0.003)


def test_one_neighbour_copies_the_coin():
    problem = coin([0.2, 0.5, 0.3], 4, ["c", "a", "b"])
    result = bv.decompose_classifier(KNN(1), problem, loss="0-1", n_repeats=4000, at=[0.5], rng=0)
    hurts = 0.2 * 0.3 + 0.3 * 0.2
    assert list(result.terms.values()) == approx([0.5, 0, hurts, 0], abs=0.007)


class Stubborn:
    """Votes "b" 60% of the time, and otherwise "a" or "c", whatever the data."""

    random_state = None

    def fit(self, X, y):
        self.vote = np.random.default_rng(self.random_state).choice(list("abbbc"))

    def predict(self, X):
        return [self.vote] * len(X)


def test_variance_can_hurt_and_help_at_one_point():
    problem = coin([0.6, 0.3, 0.1], 40, list("abc"))
    result = bv.decompose_classifier(Stubborn(), problem, loss="0-1", n_repeats=3000, at=[0], rng=0)
    assert list(result.terms.values()) == approx([0.4, 0.3, 0.2 * 0.2, -0.2 * 0.3], abs=0.007)


@losses
@pytest.mark.parametrize("problem", [bump(), wave(), three_classes(), three_classes(2)], ids=repr)
def test_terms_add_up_to_the_measured_loss(problem, loss):
    """Two rows always lack a class, and often hold only one, which LogisticRegression refuses."""
    result = bv.decompose_classifier(LogisticRegression(), problem, loss=loss, n_repeats=100, rng=0)
    assert sum(result.terms.values()) == approx(result.test_loss)
    assert result.test_loss == approx(result.measured_test_loss, abs=0.01)
    assert result.pointwise.test_loss.mean() == approx(result.test_loss)
    assert result.predictions.sum(axis=2) == approx(1)


@losses
@pytest.mark.parametrize("labels", [[-1, 1], ["yes", "no"], [True, False], [7.0, 2.0]])
def test_labels_do_not_matter(labels, loss):
    plain = wave(30)
    named = bv.ClassificationProblem(plain.probability, plain.inputs, n_train=30, labels=labels)
    first, second = (
        bv.decompose_classifier(KNN(3), p, loss=loss, n_repeats=10, rng=0, engine="loop")
        for p in (plain, named)
    )
    assert first.terms == approx(second.terms)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.sampled_from(["brier", "0-1"]),
    st.integers(2, 5),
    st.integers(1, 3),
    st.integers(1, 25),
    st.booleans(),
    st.integers(0, 99),
)
def test_the_neighbours_route_gives_the_loops_answer(loss, n_classes, d, n, ties, seed):
    rng = np.random.default_rng(seed)
    slopes, ks = rng.normal(size=(d, n_classes)), rng.integers(1, n + 1, size=3)
    problem = bv.ClassificationProblem(
        lambda X: softmax(X.reshape(len(X), d) @ slopes, axis=1),
        lambda n, rng: rng.normal(size=(n, d)).round(0 if ties else 12),
        n_train=n,
        labels=rng.permutation(list("abcde")[:n_classes]),
    )
    options = {"loss": loss, "n_repeats": 4, "rng": seed, "at": problem.sample(15, rng=rng)[0]}
    fast, slow = (sweep_classifier(KNN, ks, problem, engine=e, **options) for e in ("auto", "loop"))
    for k in fast:
        assert (fast[k].engine, slow[k].engine) == ("neighbours", "loop")
        assert fast[k].predictions == approx(slow[k].predictions)


@losses
@pytest.mark.parametrize("sampled", [False, True])
def test_intervals_cover(loss, sampled):
    problem, model = wave(40), KNN(11)
    steps = (np.arange(40) + 0.5) / 20 - 1
    whole_square = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    at = whole_square if sampled else problem.sample(60, rng=0)[0]
    true = bv.decompose_classifier(
        model, problem, loss=loss, n_repeats=2000 if sampled else 10_000, at=at, rng=0
    )
    options = {"loss": loss, "n_repeats": 100, "at": None if sampled else at}
    runs = [bv.decompose_classifier(model, problem, rng=seed, **options) for seed in range(1, 61)]
    for term in true.names:
        values = np.array([getattr(run, term) for run in runs])
        errors = np.array([getattr(run.se, term) for run in runs])
        assert np.mean(abs(values - getattr(true, term)) <= 1.96 * errors + 1e-12) >= 0.83, term
        assert errors.mean() <= 1.6 * values.std() + 1e-12, term


@losses
def test_results_show_themselves(loss):
    study = sweep_classifier(KNN, [1, 25], wave(), loss=loss, n_repeats=50, rng=0)
    assert study.name == "n_neighbors" and 0 < study.difference(1, 25).se < 0.02
    for result in (study, study[25]):
        ax = result.plot(plt.subplots()[1])
        assert ax.get_ylabel() in repr(result)
        plt.close(ax.figure)


def test_votes_need_no_probabilities():
    result = bv.decompose_classifier(SVC(), wave(), loss="0-1", n_repeats=10, rng=0)
    assert result.noise < result.test_loss < 0.3


def test_a_fixed_design():
    problem = bv.ClassificationProblem(lambda x: x, np.linspace(0, 1, 21))
    result = bv.decompose_classifier(DummyClassifier(), problem, loss="brier", rng=0)
    assert result.bias2 == approx(problem.inputs.var(), abs=0.002) and result.se.noise == 0


@pytest.mark.parametrize(
    ("model", "problem", "options", "message"),
    [
        (SVC(), wave(), {"loss": "brier"}, "no predict_proba"),
        (LinearRegression(), wave(), {}, "is a regressor"),
        (KNN(), bv.problems.cubic(), {}, "must be a bv.ClassificationProblem"),
        (KNN(), wave(), {"loss": "mse"}, 'loss must be "brier" or "0-1"'),
        (KNN(101), wave(), {}, "only 100 points"),
        (KNN(), wave(), {"n_repeats": 1}, "n_repeats must be"),
        (KNN(), wave(), {"at": [0, 1]}, "has 1 feature"),
        (KNN(), wave(), {"n_repeats": 10**12}, "GB of memory"),
        (Stubborn(), wave(), {}, "not among the labels"),
    ],
)
def test_clear_errors(model, problem, options, message):
    with pytest.raises((TypeError, ValueError, MemoryError), match=message):
        bv.decompose_classifier(model, problem, **{"loss": "0-1"} | options)


@pytest.mark.parametrize(
    ("probability", "labels", "message"),
    [
        (0.5, None, "must be a function"),
        (lambda x: 0.5, None, r"returned shape \(\)"),
        (lambda x: 2 * x, None, "between 0 and 1"),
        (lambda x: np.c_[x, x], None, "add up to 1"),
        (lambda x: x * np.nan, None, "between 0 and 1"),
        (lambda x: x, ["a", "a"], "2 different names"),
        (lambda x: x, [0.5, 1.5], "Write them as text"),
    ],
)
def test_impossible_problems(probability, labels, message):
    with pytest.raises((TypeError, ValueError), match=message):
        bv.ClassificationProblem(probability, np.linspace(0, 1, 9), labels=labels)


def test_probabilities_in_an_order_that_a_model_does_not_state_are_refused():
    class Unsorted:
        def fit(self, X, y):
            return self

        def predict(self, X):
            return np.where(X[:, 0] > 0, "ham", "spam")

        def predict_proba(self, X):
            return np.where(X > 0, [0.1, 0.9], [0.9, 0.1])

    problem = bv.ClassificationProblem(
        lambda x: 0.5 + 0 * x, np.linspace(-1, 1, 40), labels=["spam", "ham"]
    )
    with pytest.raises(ValueError, match="set `self.classes_`"):
        bv.decompose_classifier(Unsorted(), problem, loss="brier", n_repeats=10, rng=0)


def test_the_error_bar_of_a_rare_class_holds_its_bayes_error():
    def rare(x):
        return 1 / (1 + np.exp(13 - 3 * x.sum(axis=1)))

    problem = bv.ClassificationProblem(rare, lambda n, g: g.normal(size=(n, 2)), n_train=20)
    sums = np.linspace(-10, 10, 4001)
    chance, density = rare(sums[:, None]), np.exp(-(sums**2) / 4)
    bayes = np.average(np.minimum(chance, 1 - chance), weights=density)
    options = {"loss": "0-1", "n_repeats": 5}
    results = [
        bv.decompose_classifier(KNeighborsClassifier(5), problem, rng=seed, **options)
        for seed in range(40)
    ]
    assert np.mean([abs(r.noise - bayes) < 1.96 * r.se.noise for r in results]) >= 0.88
