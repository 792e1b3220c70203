"""A small course with one question of each kind, for testing the exercise tools."""

from bvlab.course import Course

WELCOME = """\
# %% [markdown]
# # Welcome
#
# Read [lesson 1](01_tiny.ipynb#Squared-error), then [practise](../exercises/01_tiny.ipynb).
# See [NumPy](https://numpy.org/) and [below](#More).
"""

LESSON = """\
# %% [markdown]
# # 1. Tiny
#
# Back to the [welcome page](welcome.ipynb).

# %% [markdown] slide="Errors are squared" tags=["show"]
# ## Squared error
#
# Bias² is a square.

# %%
import bvlab as bv

total = 1 + 1

# %%
bv.checkin("01-tiny-units")
"""

CHECKINS = """\
[01-tiny-units]
question = "What are the units of MSE?"
choices = [
  { text = "Those of y", why = "That is the RMSE." },
  { text = "Those of y²", why = "Each error is squared.", right = true },
]
"""

SOLUTION = '''\
# %% [markdown]
# # Exercises 1: tiny

# %%
import numpy as np

from bvlab.teach import key

# %% [markdown]
# ## Mean squared error
#
# Write `tiny_mse`.


# %% tags=["answer"]
def tiny_mse(y, predictions):
    """The mean squared error."""
    # SECRET comment
    secret_residuals = y - predictions
    return np.mean(secret_residuals**2)


# %%
key.code(
    "tiny_mse", tiny_mse, points=2, reteach="Squared error",
    hints=["Start from the residuals.", "Square, then average."],
    inputs=lambda rng: (rng.normal(size=8), rng.normal(size=8)),
    mistakes={
        "That is the RSS.": lambda y, secret: np.sum((y - secret) ** 2),
        "You did not average.": lambda y, secret: (y - secret) ** 2,
    },
)

# %% [markdown]
# SECRET explanation.

# %% [markdown]
# ## Variance by simulation
#
# Repair `tiny_spread`.


# %% tags=["answer"]
def tiny_spread(truth, sd, rng):
    secret = truth(1.0) + rng.normal(0, sd, size=(20_000, 4))
    return {"mean": secret.mean(), "variance": secret.mean(axis=1).var()}


# %%
def broken(truth, sd, rng):
    """The mean and variance of an average of four noisy values."""
    draws = truth(1.0) + rng.normal(0, sd, size=(20_000, 4))
    return {"mean": draws.mean(), "variance": draws.var()}


def spread_inputs(rng):
    height = rng.uniform(5, 50)
    return lambda x: height * np.sin(x), rng.uniform(0.5, 4), rng


key.repair(
    "tiny_spread", tiny_spread, points=3, reteach="Squared error", hints=["Whose variance?"],
    broken=broken, nudge="What is averaged?", inputs=spread_inputs, rtol=0.12, n_cases=4,
)

# %% [markdown]
# SECRET explanation.

# %% [markdown]
# ## RMSE by hand
#
# The MSE is 6.25. What is the RMSE?

# %% tags=["answer"]
tiny_rmse = 6.25**0.5  # SECRET

# %%
key.number(
    "tiny_rmse", tiny_rmse, points=1, reteach="Squared error", hints=["Take a root."],
    mistakes={"That is the MSE.": 6.25},
)

# %% [markdown]
# SECRET explanation.

# %% [markdown]
# ## Signs
#
# Which cannot be negative? **a.** MSE **b.** Bias **c.** Variance

# %% tags=["answer"]
tiny_signs = ["a", "c"]

# %%
key.choice(
    "tiny_signs", tiny_signs, points=1, reteach="Squared error", hints=["Which are squares?"],
    wrong={"b": "A fit can miss on either side."},
)

# %% [markdown]
# SECRET explanation.
'''


def make_course(root):
    """Write the sources under ``root``."""
    for name, text in {
        "lessons/welcome.py": WELCOME,
        "lessons/01_tiny.py": LESSON,
        "lessons/checkins/01_tiny.toml": CHECKINS,
        "solutions/01_tiny.py": SOLUTION,
    }.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return Course.at(root)


def edit(path, old, new):
    """Replace text that must be there."""
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")
