"""A small course that uses every slide mark and kind of output, for testing the publisher."""

from PIL import Image
from pypdf import PdfReader

from bvlab.course import Course

MARKED = r"""# %% [markdown]
# # 1. Errors, squared
#
# OPENING prose, with a link to [the glossary](glossary.ipynb#Mean-squared-error).

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import bvlab as bv
from bvlab import plots
from bvlab.widgets.controls import slider
from bvlab.widgets.explorer import Explorer, Scene

x = np.linspace(0, 1, 20)

# %% [markdown] slide="A line misses a curve by $y - \\hat y$"
# ## Lines and curves
#
# SPOKEN prose, in which $\hat{f}(x_0)^2$ appears, and a price of \$5.

# %%
curve = plots.curves(x, {"truth": x**2, "fit": x}, xlabel="x", ylabel="y")
bv.show(curve, alt="The line runs above the curve.")

# %% [markdown] slide="The error splits in two" tags=["show"]
# Start from the **mean squared error**, with $\bar{y} = \frac{1}{n}\sum_i y_i$:
#
# $$E[(y_0 - \hat y_0)^2]$$

# %% [markdown] tags=["step"]
# $$
# \begin{aligned}
# &= \underbrace{\left(\mathbb{E}[\hat f(x)] - f(x)\right)^2}_{\text{bias}^2} \\
# &\quad
# + \operatorname{Var}(\hat f(x)) + \sigma^2
# \end{aligned}
# $$

# %% [markdown] tags=["step"]
# - STEPPED point about $|x|$
#   - and one beneath it

# %% slide="Code stands where it is the point" tags=["show"]
shown_total = (x**2).sum()  # <b> & co
print(f"total {shown_total:.2f} <b>")

# %%
pd.DataFrame({"degree": [1, 3], "test MSE": [0.25, 0.125]}, index=["line", "cubic"])

# %% tags=["skip"]
print("SKIPPED output")

# %% slide="The slope tilts the line"
def draw(slope):
    panel = plots.curves(x, {"fit": slope * x}, xlabel="x", ylabel="y", ylim=(0, 3))
    return Scene([panel], f"The line rises by {slope}.")


Explorer(draw, {"slope": slider("slope", [1, 2, 3])}, alt="A line, tilting.")

# %% slide="Check-in: units"
bv.checkin("01-units")

# %% slide="Plain figures work too"
plt.figure(figsize=(4, 4))
plt.plot(x, x**3)
plt.xlabel("input")
plt.ylabel("cube")

# %% [markdown] tags=["show"]
# 1. The cube stays low for a long time, and then rises steeply towards the end.
# 2. No line can follow both parts of it, however well that line is fitted.
# 3. So it has *bias*.

# %% [markdown] slide="So do images and tables" tags=["show"]
# ![A blue card](card.png)
#
# | Term | Size |
# |---|---|
# | bias | $|E[\hat f] - f|$ |

# %% [markdown] slide="Squares punish large misses"
# Go on to [lesson 2](02_plain.ipynb#First-part) or [practise](../exercises/01_marked.ipynb).
"""

PLAIN = """\
# %% [markdown]
# # 2. No marks
#
# An introduction.
#
# ## First part
#
# A short lead.
#
# A second paragraph, for the NOTES alone.
#
# $$a^2 + b^2$$

# %%
print("level", 0.4)

# %% [markdown]
# ## Second part
#
# - one
# - two
"""

CHECKINS = """\
[01-units]
question = "What are the units of MSE, if y < 1?"
choices = [
  { text = "Those of y", why = "WRONGWHY: that is the RMSE." },
  { text = "Those of y²", why = "RIGHTWHY: each error is squared.", right = true },
]
"""

FILES = {
    "lessons/01_marked.py": MARKED,
    "lessons/02_plain.py": PLAIN,
    "lessons/checkins/01_marked.toml": CHECKINS,
    "lessons/welcome.py": "# %% [markdown]\n# # Welcome\n#\n# Start [here](01_marked.ipynb).\n",
    "lessons/glossary.py": "# %% [md]\n# # Glossary\n#\n# ## Mean squared error\n#\n# $e^2$\n",
    "exercises/01_marked.ipynb": '{"cells": [], "metadata": {}, "nbformat": 4,"nbformat_minor":5}',
    "solutions/01_marked.py": "# %%\nSECRET = 1\n",
}


def write_course(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return Course.at(root)


def full_course(root):
    course = write_course(root, FILES)
    Image.new("RGB", (600, 200), "steelblue").save(root / "lessons" / "card.png")
    return course


def pdf_text(path):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())
