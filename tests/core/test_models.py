"""Each model is taken as it was made, untrained, and with its own randomness counted."""

import random

import numpy as np
import pytest
from scipy import stats
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor as Tree

import bvlab as bv

SINE = bv.problems.sine()
DEPTHS = [1, 3, 8]
STUDIES = {
    "sweep": lambda make: bv.sweep(make, DEPTHS, SINE, n_repeats=20, rng=0).table,
    "cv_sweep": lambda make: bv.cv_sweep(make, DEPTHS, *SINE.sample(rng=0), rng=0),
    "retune": lambda make: bv.retune(make, DEPTHS, SINE, n_repeats=10, rng=0).table,
    "explore": lambda make: bv.explore(make, SINE, DEPTHS, n_repeats=20).move(value=1).caption,
    "diagnose": lambda make: (
        bv.explorers.diagnose({"tree": make}, DEPTHS, *SINE.sample(rng=0)).move(value=1).caption
    ),
}


@pytest.mark.parametrize("study", STUDIES)
def test_a_sweep_that_changes_one_model_gets_each_values_own(study):
    tree, run = Tree(), STUDIES[study]
    assert str(run(lambda d: tree.set_params(max_depth=d))) == str(run(lambda d: Tree(max_depth=d)))


@pytest.mark.parametrize("wrap", [lambda m: m, lambda m: make_pipeline(StandardScaler(), m)])
def test_one_model_under_two_names_is_refused(wrap):
    tree = Tree()
    with pytest.raises(ValueError, match="one and the same model"):
        bv.compare({d: wrap(tree.set_params(max_depth=d)) for d in DEPTHS}, SINE)


def test_values_that_python_cannot_tell_apart_are_refused():
    with pytest.raises(ValueError, match="1 and 1.0"):
        bv.sweep(lambda share: Tree(max_features=share), [1, 1.0], SINE)


class Guess:
    """Predicts one standard normal draw, from a source that `draw` finds in its settings."""

    def __init__(self, draw, **settings):
        vars(self).update(settings, draw=draw)

    def fit(self, X, y):
        self.level = self.draw(self)

    def predict(self, X):
        return np.full(len(X), self.level)


class Boosted(RegressorMixin, BaseEstimator):
    """Keeps its extra settings in a dict, as XGBoost and LightGBM do."""

    def __init__(self, random_state=None, **kwargs):
        self.random_state, self.kwargs = random_state, kwargs

    def get_params(self, deep=True):
        return super().get_params(deep) | self.kwargs

    def fit(self, X, y):
        self.level_ = normal(self.kwargs["bagging_seed"])
        return self

    def predict(self, X):
        return np.full(len(X), self.level_)


class RandomStart:
    def __init__(self, seed=0):
        self.start = np.random.default_rng(seed).normal(size=1)

    def fit(self, X, y):
        pass

    def predict(self, X):
        return self.start.repeat(len(X))


class OneRandomWeight(RandomStart):
    def __init__(self, seed=0):
        self.weight = normal(seed)

    def predict(self, X):
        return np.full(len(X), self.weight)


class WithParams(RandomStart):
    def __init__(self):
        self.params = {"seed": 0}

    def fit(self, X, y):
        self.start = np.array([normal(self.params["seed"])])


class CopiesItself(Boosted):
    """As CatBoost's models do."""

    def __deepcopy__(self, memo):
        return CopiesItself(**self.get_params())


def normal(seed):
    return np.random.default_rng(seed).normal()


@pytest.mark.parametrize(
    "model",
    [
        Guess(lambda self: normal(self.seed), seed=1),
        Guess(lambda self: normal(self.random_seed), random_seed=np.int64(1)),
        Guess(lambda self: normal(self._seed), _seed=1),
        Guess(lambda self: normal(self.rng), rng=1),
        Guess(lambda self: self.dice.gauss(0, 1), dice=random.Random(1)),
        Guess(lambda self: normal(self.config["seed"]), config={"seed": 1}),
        Guess(lambda self: normal(self.inner[0].random_state), inner=[Tree(random_state=1)]),
        lambda: Guess(lambda self: normal(self.seed), seed=1),
        Boosted(bagging_seed=1),
        RandomStart(),
        OneRandomWeight(),
        WithParams(),
        CopiesItself(bagging_seed=1),
        Guess(lambda self: self.prior.rvs(), prior=stats.norm()),
    ],
)
def test_a_seed_under_any_usual_name_is_drawn_afresh(model):
    first, again = (bv.decompose(model, SINE, n_repeats=150, rng=0, n_jobs=1) for _ in range(2))
    assert first.variance == again.variance == pytest.approx(1, abs=0.4)


class Creeping:
    """Goes half of the way from where it is to the mean."""

    def __init__(self, rate=0.5):
        self.rate, self.level, self.seen = rate, 0.0, []

    def fit(self, X, y):
        self.seen.append(y.mean())
        self.level += self.rate * (np.mean(self.seen) - self.level)

    def predict(self, X):
        return np.full(len(X), self.level)


class Forgetful(Creeping):
    def __init__(self, percent):
        super().__init__(percent / 100)


def trained(model):
    model.fit(None, np.full(3, 50.0))
    return model


@pytest.mark.parametrize(
    "wrap", [lambda m: m, lambda m: make_pipeline(StandardScaler(), Fitted(m))]
)
def test_a_trained_home_made_model_starts_afresh_and_is_left_alone(wrap):
    model = trained(Creeping(0.3))
    used, new = (bv.decompose(wrap(m), SINE, n_repeats=9, rng=0) for m in (model, Creeping(0.3)))
    assert np.array_equal(used.predictions, new.predictions) and model.seen == [50]


class Fitted(RegressorMixin, BaseEstimator):
    def __init__(self, inner):
        self.inner = inner

    def fit(self, X, y):
        self.done_ = self.inner.fit(X, y)
        return self

    def predict(self, X):
        return self.inner.predict(X)


def test_a_trained_model_that_cannot_be_made_again_is_refused():
    assert bv.decompose(Forgetful(50), SINE, n_repeats=9, rng=0).test_mse < 1
    with pytest.raises(ValueError, match="may have been trained.*lambda"):
        bv.decompose(trained(Forgetful(50)), SINE)


def test_a_classifier_that_needs_its_classes_numbered_copes_with_a_rare_one():
    from sklearn.naive_bayes import GaussianNB

    class Strict(GaussianNB):  # as XGBoost is
        def fit(self, X, y):
            if set(y) != set(range(len(set(y)))):
                raise ValueError("Invalid classes")
            return super().fit(X, y)

    X = np.random.default_rng(0).normal(size=(90, 2))
    y = np.r_[1, 1, 2 * (X[2:, 0] > 0)]
    strict, usual = (bv.decompose_data(m(), X, y, n_rounds=2, rng=0) for m in (Strict, GaussianNB))
    assert strict.test_mse == pytest.approx(usual.test_mse)


def test_a_numpy_seed_retunes_on_the_sweeps_draws():
    study = bv.retune(bv.Polynomial, DEPTHS, SINE, n_repeats=10, rng=np.int64(0))
    assert (
        study[3].test_mse == bv.sweep(bv.Polynomial, DEPTHS, SINE, n_repeats=10, rng=0)[3].test_mse
    )


def test_explore_takes_sweeps_order_and_says_what_to_write():
    assert "variance" in bv.explore(bv.Polynomial, range(1, 4), SINE).frame["caption"]
    with pytest.raises(TypeError, match="lambda depth"):
        bv.explore(Tree, SINE, range(1, 9))


def test_a_caption_describes_what_is_drawn():
    problem = bv.Problem(np.sin, np.linspace(0, 6, 12), 0.3)
    scene = bv.explore(bv.Polynomial(11), problem).move()
    [variance] = [mark.y for mark in scene.panels[1].marks if mark.style.label == "variance"]
    assert f"variance {variance.mean():.3g}" in scene.caption.split(". ")[0]


class Hinge:
    def __init__(self):
        self.knots = np.array([3.0])

    def columns(self, X):
        return np.c_[np.ones(len(X)), X, np.maximum(0, X - self.knots)]

    def fit(self, X, y):
        self.slopes = np.linalg.lstsq(self.columns(X), y)[0]

    def predict(self, X):
        return self.columns(X) @ self.slopes


class WritingHinge(Hinge):
    def fit(self, X, y):
        self.slopes = np.zeros(2 + len(self.knots))
        self.slopes[:] = np.linalg.lstsq(self.columns(X), y)[0]


@pytest.mark.parametrize("kind", [Hinge, WritingHinge])
@pytest.mark.parametrize("trained", [False, True])
def test_an_array_that_was_set_by_hand_is_kept_or_refused(kind, trained):
    model = kind()
    plain = bv.decompose(model, SINE, n_repeats=30, rng=0).bias2
    model.knots = np.array([1.5, 4.7])
    if trained:
        model.fit(*SINE.sample(rng=0))
    if trained and kind is WritingHinge:
        with pytest.raises(ValueError, match="`knots`. Pass a function"):
            bv.decompose(model, SINE, n_repeats=30, rng=0)
    else:
        for given in (model, lambda: model):
            assert bv.decompose(given, SINE, n_repeats=30, rng=0).bias2 < plain / 5


@pytest.mark.parametrize(
    ("name", "value"),
    [("seed", 3), ("seed_value", 1), ("seed0", 1), ("rand_state", 1), ("seeds", (1, 2))],
)
@pytest.mark.parametrize("where", ["class", "instance"])
def test_more_names_for_a_seed(name, value, where):
    class Lucky:
        def __init__(self):
            vars(self).update({name: value} if where == "instance" else {})

        def fit(self, X, y):
            self.guess = np.random.default_rng(getattr(self, name)).normal()

        def predict(self, X):
            return np.full(len(X), self.guess)

    setattr(Lucky, name, value)
    assert 0.6 < bv.decompose(Lucky(), SINE, n_repeats=200, rng=0).variance < 1.5


class Descent:
    def __init__(self, rate=0.01):
        self.rate, self.weights = rate, np.zeros(1)

    def fit(self, X, y):
        self.weights += self.rate * (y.mean() - self.weights)
        self.rate *= 0.9

    def predict(self, X):
        return self.weights.repeat(len(X))


def test_a_function_that_makes_a_model_may_set_its_start():
    def make():
        model = Descent()
        model.weights = np.array([5.0])
        return model

    assert np.allclose(bv.decompose(make, SINE, n_repeats=5, rng=0).predictions, 4.95, atol=0.01)


@pytest.mark.parametrize("wrap", [lambda model: model, lambda model: lambda: model])
def test_a_setting_that_training_has_changed_is_refused(wrap):
    model = Descent()
    assert bv.decompose(wrap(model), SINE, n_repeats=5, rng=0).variance > 0
    model.fit(*SINE.sample(rng=0))
    with pytest.raises(ValueError, match="`rate`"):
        bv.decompose(wrap(model), SINE, n_repeats=5, rng=0)
