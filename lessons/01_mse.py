# %% [markdown]
# # 1. Mean squared error
#
# Every model gets things wrong. How wrong, in one number? And how small could that number ever be?
#
# By the end you will be able to fit a line with scikit-learn, score it by MSE, RMSE and R², and say why even a perfect model makes errors. Allow about 60 minutes.

# %% [markdown] tags=["skip"]
# Click on a code cell and press **Shift+Enter** to run it. Go from top to bottom, since each cell uses what the earlier ones made. The first two cells load NumPy, pandas (for tables) and `bvlab`, the course's own small library.
#
# The second also makes `rng`, a source of random numbers. Its starting value is called the **seed**. The same seed gives the same numbers. If you run a cell twice, `rng` moves on to new numbers. To get the old ones back, run again from the top.

# %% tags=["skip"]
import numpy as np
import pandas as pd
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression

import bvlab as bv
from bvlab import plots
from bvlab.plots.residuals import groups, observed_against_predicted

seed = 0  # change it, and everything below is drawn afresh
noise_sd = 0.4  # σ, the size of the noise, in millimetres
n_train = 25  # the number of readings
rng = np.random.default_rng(seed)

# %% [markdown] slide="Data is a pattern plus noise"
# ## Truth and noise

# %% [markdown] tags=["show"]
# Imagine a gauge on a bridge. On 25 days you write down the air temperature $x$, in °C, and how far the bridge has shifted, $y$, in millimetres.

# %% [markdown]
# You would like to predict $y$ from $x$. What we predict is called the **target**, and what we predict it from is a **feature**.
#
# Two days with the same temperature will not give quite the same reading. So each reading has two parts:

# %% [markdown] tags=["step"]
# $$y = f(x) + \varepsilon$$
#
# The **truth** $f(x)$ is the average of $y$ over all days with that $x$.
#
# The **noise** $\varepsilon$ (epsilon) is whatever is left over. It averages zero, and its standard deviation is $\sigma$ (sigma).

# %% [markdown] slide="In a simulation we choose the truth"
# In real life nobody tells you $f$. So for most of this course we make the data up, which lets us compare any answer with the right one.

# %% [markdown] tags=["show"]
# A `bv.Problem` holds the recipe: a truth, the $x$ to measure at, and $\sigma$.

# %% [markdown]
# Its `sample` method works out the truth at each $x$ and adds random noise. Our truth is a cubic, taken from Evan L. Ray's 2019 lecture notes.

# %% tags=["show"]
def truth(x):
    return 0.001 + 0.005 * x - 0.005 * x**2 + 0.0002 * x**3


x = np.linspace(-10, 30, n_train)
problem = bv.Problem(truth, x, noise_sd)
X, y = problem.sample(rng=rng)

# %% [markdown] slide="We see the points, and never the curve"
# `bv.show`, and everything that comes from `plots`, only draws. Run that code, but you need not study it. (`alt` describes a figure for anyone who cannot see it.)

# %%
units = {"xlabel": "temperature x (°C)", "ylabel": "shift y (mm)"}
bv.show(
    plots.fit(train=(X, y), title="What you see", **units),
    plots.fit(train=(X, y), problem=problem, title="What made it", **units),
    share_y=True,
    alt=f"The {n_train} points, shown alone and then with the true curve that they scatter around.",
)

# %% [markdown]
# The points lie above and below the black curve, and the vertical distances are the noise. From the left panel alone, you could only guess at that curve. These 25 points are our **training set**: the data that a model learns from.

# %% [markdown] slide="There are two reasons to estimate the truth"
# Why estimate $f$ at all?

# %% [markdown] tags=["show"]
# - **Prediction** asks what $y$ will be. *How far will the bridge shift tomorrow, at 12 °C?*
# - **Inference** asks how $y$ is related to $x$. *Does it shift more on warm days, and how sure are we?*

# %% [markdown]
# For inference you need a model that you can read. For prediction any model will do, provided that its answers are close. This course is about prediction, so we need a way to measure "close".

# %% [markdown] slide="A model learns with fit, and answers with predict"
# ## A line and its residuals
#
# A **model** is a family of curves to choose from, such as all straight lines. Using the training set to choose one is called fitting, and the chosen curve is the **fit**, $\hat f$. A hat marks an estimate, so a prediction is $\hat y = \hat f(x)$, read "y hat".
#
# Models in the scikit-learn library are all used in the same three steps: make it, `fit` it, and ask it to `predict`.

# %% tags=["show"]
line = LinearRegression()
line.fit(X, y)
predictions = line.predict(X)

print("shapes:", X.shape, y.shape, predictions.shape)
print("at 12 °C:", line.predict([[12]]).round(2))

# %% [markdown]
# Look at the shapes. `y` is a flat array, but `X` is a table, with a row for each day and a column for each feature. Scikit-learn wants a table even when there is only one column. That is why a single temperature is written `[[12]]`. If you ever see the error "Expected 2D array", turn your flat `x` into a column with `x.reshape(-1, 1)`.
#
# A **residual** is what was observed minus what was predicted, $y - \hat y$. There is one for each point.

# %% slide="A residual is observed minus predicted"
residuals = y - predictions
bv.show(
    plots.fit(line, train=(X, y), residuals=True, **units),
    alt="A straight line runs through the points, and a vertical stroke joins each point to the "
    "line.",
)

# %% [markdown]
# Each stroke is a residual: positive for a point above the line, and negative for a point below. The strokes are vertical because we know $x$, and can only be wrong about $y$.

# %% [markdown] slide="Predict: would the average residual make a good score?"
# ## One number for all the residuals
#
# A list of residuals is hard to judge, so we want one score. Run the next cell to get a check-in. Commit to a choice, and it will tell you why that choice is right or wrong. Check-ins carry no marks.

# %%
bv.checkin("01-average-residual")

# %% slide="Misses in opposite directions cancel"
centre, slope = x.mean(), -4 * y.std() / x.std()  # far too steep for these points


def steep(x):
    return y.mean() + slope * (x - centre)  # through the centre of the data


look = {"train": (X, y), "residuals": True, "ylim": plots.limits([y, steep(x)]), **units}
bv.show(
    plots.fit(line, title=f"Average residual: {np.mean(residuals):z.3f}", **look),
    plots.fit(steep, title=f"Average residual: {np.mean(y - steep(x)):z.3f}", **look),
    alt="A sensible line and an absurdly steep one both have an average residual of zero.",
)

# %% [markdown] slide="Square first, and then average"
# Both lines score a perfect zero, although the steep one is absurd. Its misses above cancel its misses below. The cure is to square each residual first, so that every miss counts against the fit. With $n$ points, numbered by $i$, and $\sum$ meaning "add up over all of them":

# %% [markdown] tags=["show"]
# $$\text{residual sum of squares:}\quad \text{RSS} = \sum_{i=1}^{n} (y_i - \hat y_i)^2$$

# %% [markdown] tags=["step"]
# $$\text{mean squared error:}\quad \text{MSE} = \text{RSS} \,/\, n$$

# %% [markdown] tags=["step"]
# $$\text{root mean squared error:}\quad \text{RMSE} = \sqrt{\text{MSE}}$$

# %% slide="MSE is one line of NumPy" tags=["show"]
def mse(y, predictions):
    return np.mean((y - predictions) ** 2)


line_mse = mse(y, predictions)
line_rss, line_rmse = np.sum(residuals**2), np.sqrt(line_mse)

# %%
line_scores = {"RSS (mm²)": line_rss, "MSE (mm²)": line_mse, "RMSE (mm)": line_rmse}
pd.DataFrame(line_scores, index=["line"]).round(3).rename_axis(columns="fit")

# %% [markdown]
# The **RSS** grows as you add points, even if the fit is no worse. The **MSE** is an average, so it can be compared between data sets of different sizes, but its units are squared. The **RMSE** is back in millimetres. It is the one to quote, as the size of a typical miss.
#
# On the same data, all three put models in the same order. We will mostly use MSE, because it splits neatly into parts in lesson 4. When it is measured on the training set, as here, we call it the **training MSE**.

# %% slide="What do the units do to the scores?"
bv.checkin("01-units")

# %% [markdown] slide="Try it: can you beat scikit-learn's line?"
# ## Least squares
#
# How did `fit` choose its line? See whether you can do better. The next cell makes an explorer, a figure with controls. On the left is your line. On the right are its squared residuals, with a level line at their average, your MSE.
#
# Drag the sliders, or use the arrow keys, to set your line's height and slope. Make your MSE as small as you can. Then show the least-squares line, which scikit-learn found.

# %%
bv.explorers.line_by_hand(X, y)

# %% [markdown]
# You can come very close, but you cannot win. `LinearRegression` uses **least squares**: of all straight lines, it calculates the one with the smallest training MSE. Notice too how uneven the bars are. A few large misses make up much of the total.
#
# Now take away the slope. The simplest model of all ignores $x$, and predicts the same number $c$ every day. Which $c$ is best? We can try a few hundred.

# %% slide="The best constant is the mean"
constants = np.linspace(y.min(), y.max(), 501)
scores = [mse(y, c) for c in constants]

title = f"The lowest MSE is {min(scores):.3f}, and the variance of y is {y.var():.3f}"
series = {("train", "training MSE"): scores}
bowl = plots.curves(constants, series, xlabel="constant c (mm)", ylabel="MSE (mm²)", title=title)
bv.show(
    plots.from_zero(bowl).add(plots.vline(y.mean(), label="mean of y")),
    alt="The MSE of a constant is a bowl, whose lowest point is at the mean of y and is above "
    "zero.",
)

# %% [markdown] slide="R² compares a fit with predicting the mean"
# The bottom of the bowl is at the mean, $\bar y$. Its height there is the average of $(y - \bar y)^2$, which you already know as the variance of $y$.
#
# That gives us a **baseline**: the score you get without using any feature. **R²** (R squared) is the share of the baseline's MSE that a fit removes.

# %% [markdown] tags=["show"]
# $$R^2 = 1 - \frac{\text{MSE of the fit}}{\text{MSE of predicting } \bar y}$$
#
# 1 is perfect, 0 is no better than the mean, and below 0 is worse.

# %% tags=["step"]
both = pd.DataFrame({"MSE": {"fitted line": line_mse, "steep line": mse(y, steep(x))}})
both["R²"] = 1 - both["MSE"] / y.var()
both.round(2).rename_axis(columns="fit")

# %% [markdown]
# R² has no units, since they cancel in the ratio. Our line removes only part of the baseline's error. The absurd line from earlier scores far below zero: despite its name, R² can be negative. Scikit-learn will work it out for you as `line.score(X, y)`.

# %% [markdown] slide="Predict: how much does one bad reading count?"
# ## What one outlier does
#
# An **outlier** is a point that lies far from the rest. Squaring gives it a lot of weight.

# %%
bv.checkin("01-outlier")

# %% [markdown] slide="Predict: where does a bad reading pull hardest?"
# Least squares accepts many small misses to shrink one large one. So an outlier moves the fit. Does its position matter?

# %%
bv.checkin("01-drag")

# %% [markdown] slide="Try it: make an outlier, and watch two fits follow"
# The constant can only rise or fall, but the line can also tilt. Drag the leftmost point far up, and put it back. Then try a middle point.

# %%
constant = bv.Polynomial(0)  # a model that fits the best constant
bv.explorers.drag({"constant": constant, "line": line}, X, y, first=0, **units)

# %% [markdown]
# The constant moves by 4% of your drag, whichever point you choose, since every point has an equal share in a mean. For a middle point, the line does much the same. For an end point it tilts, and that end moves by 15% of your drag. The model with more freedom is easier for one point to pull.
#
# Push a point far enough, and both fits suit the other points worse. That is right if large misses are costly, but not if they are typing errors. So look at the residuals before you trust an MSE.

# %% [markdown] slide="Predict: what would the perfect model score?"
# ## Even the truth makes errors
#
# A line cannot bend, so it cannot match our cubic. What if we found the perfect model? In a simulation we can try it, by predicting with $f$ itself.

# %%
bv.checkin("01-perfect-model")

# %% slide="The truth's MSE is the variance of the noise" tags=["show"]
x_many = np.linspace(-10, 30, 10_000)
many_days = problem.replace(inputs=x_many)
X_many, y_many = many_days.sample(rng=rng)
truth_mse = mse(y_many, truth(x_many))

# %%
print(f"The truth's MSE is {truth_mse:.3f}, and σ² is {noise_sd**2:.3f}.")

# %% [markdown]
# `replace` copies the problem with one part changed, here to give 10,000 days. The MSE is about 0.16.

# %% [markdown] tags=["step"]
# The truth's residuals are $y - f(x) = \varepsilon$, the noise itself, and their average square is $\sigma^2$.

# %% [markdown]
# On new readings, no model that uses only $x$ can do better on average. That is why $\sigma^2$ is also called the **irreducible error**.
#
# But what *is* noise? Often it is something that we did not measure. Suppose that sunshine moves the bridge too: up by 0.35 mm on sunny days, and down by 0.35 mm on cloudy ones. Other causes add a smaller scatter.

# %% slide="Noise is often something that we did not measure"
sun_effect = 7 / 8 * noise_sd  # with the smaller scatter, this makes up about σ
sun = rng.choice([-sun_effect, sun_effect], size=len(x_many))
shift = truth(x_many) + sun + rng.normal(0, noise_sd / 2, size=len(x_many))
without_sun = mse(shift, truth(x_many))
with_sun = mse(shift, truth(x_many) + sun)

# %%
all_days, by_weather = {"any weather": sun != 0}, {"sunny": sun > 0, "cloudy": sun < 0}
left = groups(x_many, shift, truth(x_many), all_days, **units)
right = groups(x_many, shift, truth(x_many) + sun, by_weather, **units)
bv.show(
    left.but(title=f"Temperature only: MSE {without_sun:.2g}"),
    right.but(title=f"Temperature and weather: MSE {with_sun:.2g}"),
    share_y=True,
    alt="What looks like wide noise around one curve turns out to be two tighter bands, one of "
    "sunny days and one of cloudy days.",
)

# %% [markdown]
# Both panels show the same 200 of those days. Without a record of the weather, its effect looks like noise, and the best possible MSE is 0.16. With that record, the best is 0.04. So "irreducible" means *with these features*. A cleverer model cannot lower it, but a new measurement can.

# %% [markdown] slide="A real table: 442 patients and ten features"
# ## A real table
#
# Scikit-learn comes with a table of 442 diabetes patients, from a 2004 paper by Efron, Hastie, Johnstone and Tibshirani.

# %% [markdown] tags=["show"]
# There are ten features: age, sex, body mass index (`bmi`), blood pressure (`bp`) and six blood tests. The target is a score for how far the disease had progressed a year later.

# %%
patients, progress = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
patients.assign(target=progress).head(4)

# %% [markdown] slide="Ten features remove about half of the baseline's error"
# The three steps are the same as before. (`patients[["bmi"]]` picks a table of one column.)

# %% [markdown] tags=["show"]
# With several features, `LinearRegression` gives each one a slope of its own, and adds up their effects.

# %%
bmi = patients[["bmi"]]
guesses = {
    "the mean": np.full(len(progress), progress.mean()),
    "bmi only": LinearRegression().fit(bmi, progress).predict(bmi),
    "all ten": LinearRegression().fit(patients, progress).predict(patients),
}
table = pd.DataFrame({"MSE": {name: mse(progress, guess) for name, guess in guesses.items()}})
table["RMSE"] = np.sqrt(table["MSE"])
table["R²"] = 1 - table["MSE"] / np.var(progress)
table.round({"MSE": 0, "RMSE": 1, "R²": 2}).astype({"MSE": int}).rename_axis(columns="model")

# %% slide="Better predictions lie closer to the diagonal"
panels = []
for name, guess in guesses.items():
    panels.append(observed_against_predicted(progress, guess, name, "patient"))
bv.show(
    *panels,
    alt="The mean predicts one value for everyone. With more features the cloud of patients leans "
    "along the diagonal, but stays wide.",
)

# %% [markdown]
# Each point is a patient, and its height above or below the diagonal is the residual. Guessing the mean typically misses by 77. Body mass index alone brings that down to 62, and all ten features to 53.5, for an R² of 0.52.
#
# Is the other half noise, or a pattern that our model is too stiff to follow? Here there is no $f$ to look at, so we cannot tell. There is a second worry, too. We scored each fit on the very patients that it learned from. The next lesson asks whether that is fair.

# %% [markdown] slide="Recap: four scores from the same residuals"
# ## Recap

# %% [markdown] tags=["show"]
# | Score | What it is | Units |
# |---|---|---|
# | RSS | the sum of the squared residuals | those of $y$, squared |
# | MSE | RSS / $n$ | those of $y$, squared |
# | RMSE | the square root of MSE: a typical miss | those of $y$ |
# | R² | the share of the baseline's MSE removed | none |
#
# Least squares minimises the training MSE. Even the truth has an MSE of $\sigma^2$.

# %% [markdown]
# Now do [the exercises](../exercises/01_mse.ipynb). Under each question, `bv.check` tries your answer, and names the mistake if it recognises one. The [glossary](glossary.ipynb) has the terms and the notation. Then go on to [lesson 2](02_train_test.ipynb).
