# %% [markdown]
# # Why models err
#
# Every model is wrong by some amount. This course is about where that error comes from, how to measure it, and what to do about it. You will mostly work in simulations, where the truth is known, so that you can check every idea for yourself.
#
# You need some Python and NumPy, means and variances, and to have seen a straight line fitted to points.
#
# ## The lessons
#
# Each takes about an hour, and has a set of exercises.
#
# | Lesson | Its question | Practice |
# |---|---|---|
# | [1. Mean squared error](01_mse.ipynb) | How wrong is a model, in one number? | [Exercises 1](../exercises/01_mse.ipynb) |
# | [2. Training error and test error](02_train_test.ipynb) | How wrong will it be on new data? | [Exercises 2](../exercises/02_train_test.ipynb) |
# | [3. Overfitting](03_overfitting.ipynb) | Why can a closer fit predict worse? | [Exercises 3](../exercises/03_overfitting.ipynb) |
# | [4. Bias, variance and noise](04_decomposition.ipynb) | Where exactly does the error come from? | [Exercises 4](../exercises/04_decomposition.ipynb) |
# | [5. Ensembles](05_ensembles.ipynb) | Why do many models beat one? | [Exercises 5](../exercises/05_ensembles.ipynb) |
# | [6. Cross-validation](06_cross_validation.ipynb) | How do you choose a model without fooling yourself? | [Exercises 6](../exercises/06_cross_validation.ipynb) |
# | [7. Four smoothers](07_smoothers.ipynb) | Which method wins, and where? | [Exercises 7](../exercises/07_smoothers.ipynb) |
# | [8. Regularisation](08_regularisation.ipynb) | When is bias worth adding on purpose? | [Exercises 8](../exercises/08_regularisation.ipynb) |
# | [9. Classification](09_classification.ipynb) | What changes when the answer is a label? | [Exercises 9](../exercises/09_classification.ipynb) |
# | [10. Double descent](10_double_descent.ipynb) | Can more parameters than data points work? | [Exercises 10](../exercises/10_double_descent.ipynb) |
# | [11. Your own data](11_your_data.ipynb) | What can you measure when the truth is unknown? | [Exercises 11](../exercises/11_your_data.ipynb) |
#
# The [glossary](glossary.ipynb) has every term and symbol.
#
# ## How to work in JupyterLab
#
# - **Run each cell** with Shift+Enter, from the top. When the text asks what you expect, decide before you run the next cell.
# - **Check-ins** are short questions. Commit to a choice, and you get the reason for it. They are not marked.
# - **Explorers** have sliders, or points to drag. Both also take the arrow keys.
# - **Change things.** Each lesson sets its seed, noise and size at the top, and the figures follow them, though the text does not. Another seed, more noise or a different truth will teach you more than rereading. If a notebook gets into a muddle, choose *Kernel → Restart Kernel and Run All Cells*.
# - **In the exercises**, replace each `...` with your answer and run the check below it. It names your mistake if it recognises it. `bv.hint("name")` gives one more hint each time.
#
# Your copies are your own: `bvlab start` never overwrites them. To get a clean notebook, rename yours and run `bvlab start` again.
