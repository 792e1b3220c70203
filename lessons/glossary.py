# %% [markdown]
# # Glossary and notation
#
# ## Notation
#
# | Symbol | In code | Meaning | Lesson |
# |---|---|---|---|
# | $x$, $y$ | `x` or `X`, `y` | An input and its observed target. `X` is a table with a row per point. | [1](01_mse.ipynb) |
# | $f$ | `truth` | The true function: $y = f(x) + \varepsilon$. | [1](01_mse.ipynb) |
# | $\varepsilon$, $\sigma$, $\sigma^2$ | `noise_sd` is $\sigma$ | The noise, its standard deviation and its variance. | [1](01_mse.ipynb) |
# | $\hat f$, $\hat y$ | `model`, `predictions` | A fit, and its prediction $\hat y = \hat f(x)$. | [1](01_mse.ipynb) |
# | $\bar f$ | `mean_prediction` | The average fit, over training sets. | [4](04_decomposition.ipynb) |
# | $\bar y$ | `y.mean()` | The mean of the observed targets. | [1](01_mse.ipynb) |
# | $x_0$, $y_0$, $\hat y_0$, $f_0$ | `x0`, `at` | A test point, a new observation there, the prediction there and the truth there. | [4](04_decomposition.ipynb) |
# | $n$, $p$ | `n_train`, `n_features` | The number of training points, and of features. | [1](01_mse.ipynb) |
# | $\mathbb{E}[\cdot]$, $\operatorname{Var}(\cdot)$ | `.mean(axis=0)`, `.var(axis=0)` | The mean and the variance over endlessly many repeats. | [4](04_decomposition.ipynb) |
# | $B$, $\rho$, $v$ | `n_estimators`, `rho` | The number of fits in an ensemble, the correlation between two of them, and the variance of one. | [5](05_ensembles.ipynb) |
# | $k$ | `n_neighbors` | The number of neighbours. | [7](07_smoothers.ipynb) |
# | $K$ | `n_splits` | The number of folds in cross-validation. | [6](06_cross_validation.ipynb) |
# | $\lambda$ | `lam`, `alpha` | The weight of a penalty. | [7](07_smoothers.ipynb) |
# | $\beta$, $\hat\beta$ | `coef_` | The true and the fitted coefficients of a linear model. | [3](03_overfitting.ipynb) |
# | $h_i$ | `S.diagonal()` | The leverage of training point $i$. | [6](06_cross_validation.ipynb) |
# | $S$, $\mathrm{df}$ | `S`, `df` | A smoother matrix, and its effective degrees of freedom. | [7](07_smoothers.ipynb) |
# | $\pi(x)$, $\hat\pi(x)$ | `probability` | The true probability of a class at $x$, and a fit's estimate of it. | [9](09_classification.ipynb) |

# %% [markdown]
# ## Terms
#
# | Term | Meaning | Lesson |
# |---|---|---|
# | **0-1 loss, error rate** | 0 for a right vote and 1 for a wrong one, and the average of that over new cases. | [9](09_classification.ipynb#The-truth-is-a-probability) |
# | **average fit** | The average of a model's fits over endlessly many training sets, $\bar f$. | [4](04_decomposition.ipynb#One-fit,-two,-a-hundred) |
# | **bagging** | Averaging fits to many bootstrap samples. It lowers the variance of unstable methods such as deep trees. | [5](05_ensembles.ipynb#Bagging) |
# | **baseline** | The score that you get with no features, by always predicting the mean. | [1](01_mse.ipynb#Least-squares) |
# | **Bayes error** | The error rate of the Bayes rule. No classifier's expected error rate is lower. | [9](09_classification.ipynb#The-truth-is-a-probability) |
# | **Bayes rule, Bayes boundary** | Voting for the class that is truly likeliest, and the place where that vote changes. | [9](09_classification.ipynb#The-truth-is-a-probability) |
# | **bias** | At one $x$, the average fit minus the truth. It has a sign, and enters the MSE squared. | [4](04_decomposition.ipynb#Three-gaps-at-one-point) |
# | **bias effect** | What always giving the usual vote would add to the Bayes error. | [9](09_classification.ipynb#Four-terms-that-do-add-up) |
# | **bias-variance decomposition** | Expected test MSE = bias² + variance + $\sigma^2$. | [4](04_decomposition.ipynb#Why-the-three-parts-add-up) |
# | **bias-variance trade-off** | The tendency of more flexibility to lower bias² and raise variance. | [4](04_decomposition.ipynb#The-trade-off) |
# | **bias² + noise** | The squared error of the average fit against new $y$. One table gives the sum, but not its two parts. | [11](11_your_data.ipynb#What-one-table-cannot-tell-you) |
# | **boosting** | Building a fit in stages, each of which adds a small tree fitted to the current residuals. | [5](05_ensembles.ipynb#Boosting) |
# | **bootstrap sample** | $n$ rows drawn with replacement from a training set of $n$ rows. It holds about 63% of them. | [5](05_ensembles.ipynb#Bagging) |
# | **Brier score** | The MSE of a predicted probability, against labels of 0 and 1. | [9](09_classification.ipynb#Scoring-the-probability) |
# | **Chebyshev polynomials** | Polynomials that wave between −1 and 1, faster with each degree. | [10](10_double_descent.ipynb#Choosing-among-perfect-fits) |
# | **classifier, vote** | A model that names a class for each $x$, and the class that it names. | [9](09_classification.ipynb#The-truth-is-a-probability) |
# | **coefficient** | One of the numbers that fitting chooses, such as a line's slope. | [3](03_overfitting.ipynb#Three-fits-to-one-training-set) |
# | **collinearity** | One feature is nearly a copy of another, or a weighted sum of others, so the data cannot tell their coefficients apart. | [8](08_regularisation.ipynb#Collinearity) |
# | **correlation (of two columns)** | How closely two columns follow a straight line, from −1 to 1. | [2](02_train_test.ipynb#Choosing-features) |
# | **covariance, correlation (of two fits)** | The average product of two quantities' deviations from their means, and the same on a scale from −1 to 1. Between two fits, both are taken over training sets, at one $x$. | [5](05_ensembles.ipynb#What-averaging-can-do) |
# | **CV score** | The average of the $K$ held-out MSEs. It estimates the method's expected test MSE. | [6](06_cross_validation.ipynb#K-fold-cross-validation) |
# | **deep tree** | A tree grown until each training point has a leaf to itself. It has little bias on one feature, and much variance. | [5](05_ensembles.ipynb#Regression-trees) |
# | **degree** | The highest power of $x$ in a polynomial. Degree $d$ has $d + 1$ coefficients. | [3](03_overfitting.ipynb#Three-fits-to-one-training-set) |
# | **disjoint parts** | Training sets cut from one table so that they share no row. Unlike bootstrap samples, they are independent. | [11](11_your_data.ipynb#Several-training-sets-from-one-table) |
# | **double descent** | Test error that falls, peaks at the interpolation threshold, and falls again. | [10](10_double_descent.ipynb#Look-between-the-training-points) |
# | **effective degrees of freedom** | The sum of the leverages: how closely a fit follows its own $y$. For least squares, it is the number of coefficients. | [8](08_regularisation.ipynb#Effective-degrees-of-freedom) |
# | **ensemble** | A model that combines many fits. | [5](05_ensembles.ipynb#Regression-trees) |
# | **expectation** | The average over endlessly many repeats, written $\mathbb{E}[\cdot]$. | [4](04_decomposition.ipynb#Why-the-three-parts-add-up) |
# | **extrapolation** | Predicting outside the range of the training $x$. | [3](03_overfitting.ipynb#Stay-inside-the-training-range) |
# | **fixed design, random design** | In a fixed design every training set has the same $x$. In a random design the $x$ are drawn afresh too. | [4](04_decomposition.ipynb#Fixed-and-random-designs) |
# | **flexibility** | How wide a range of shapes a model can take. | [3](03_overfitting.ipynb#Three-fits-to-one-training-set) |
# | **generalise** | To predict well on data that the model has not seen. | [2](02_train_test.ipynb#Splitting-a-table) |
# | **grid search** | Tuning by trying every combination of a few values of each setting. | [7](07_smoothers.ipynb#Boosting) |
# | **groups** | Rows that belong together, such as one patient's visits, and must stay on one side of every split. | [11](11_your_data.ipynb#When-rows-belong-together) |
# | **heavy tail** | Rare, huge values that dominate an average, so that it settles slowly or never. | [10](10_double_descent.ipynb#At-the-threshold-itself) |
# | **hyperparameter, tuning** | A setting fixed before fitting, such as the degree; and choosing it from data. | [6](06_cross_validation.ipynb#Choosing-by-test-error) |
# | **implicit regularisation** | A method's preference among equally good fits, which acts like a penalty though none appears in the score. | [10](10_double_descent.ipynb#Is-a-large-model-enough?) |
# | **imputing** | Filling a gap in a column, for instance with the training rows' median. | [11](11_your_data.ipynb#Diagnose:-penguins) |
# | **independent** | Two random things are independent if one tells you nothing about the other. Their variances add. | [2](02_train_test.ipynb#Splitting-a-table) |
# | **interpolate** | Pass through every training point, for a training MSE of zero. | [10](10_double_descent.ipynb#The-end-of-the-road?) |
# | **interpolation threshold** | The size at which a model can first interpolate. For least squares, as many coefficients as training points. | [10](10_double_descent.ipynb#The-end-of-the-road?) |
# | **irreducible error** | The noise variance $\sigma^2$. No model that uses the same features can average a lower MSE on new data. | [1](01_mse.ipynb#Even-the-truth-makes-errors) |
# | **K-fold cross-validation, fold** | Dealing the rows into $K$ groups (folds), and scoring each by a fit to all the others. | [6](06_cross_validation.ipynb#K-fold-cross-validation) |
# | **k-nearest neighbours (kNN)** | Predicting by the mean $y$ of the $k$ nearest training points. | [7](07_smoothers.ipynb#Nearest-neighbours) |
# | **lasso** | Least squares with a penalty of λ times the sum of the coefficients' sizes. It sets some to exactly zero. | [8](08_regularisation.ipynb#The-lasso) |
# | **leaf size** | The fewest training points that a tree's leaf may hold. | [7](07_smoothers.ipynb#Forests) |
# | **leakage** | Information about the test rows reaching the model, although it would not be there in real use. | [2](02_train_test.ipynb#Leakage) |
# | **learning curve** | Training MSE and the CV score, plotted against the number of training rows. | [6](06_cross_validation.ipynb#Learning-curves:-will-more-data-help?) |
# | **learning rate** | The fraction of each new tree that boosting adds to the fit. | [5](05_ensembles.ipynb#Boosting) |
# | **least squares** | Choosing the fit with the smallest training MSE. | [1](01_mse.ipynb#Least-squares) |
# | **leave-one-out** | Cross-validation with one row in each fold. For least squares it takes only one fit. | [6](06_cross_validation.ipynb#Leave-one-out,-and-a-shortcut) |
# | **leverage** | The weight that a point's own $y$ gets in its fitted value. | [6](06_cross_validation.ipynb#Leave-one-out,-and-a-shortcut) |
# | **linear smoother** | A method whose predictions are weighted sums of the training $y$, with weights that do not depend on $y$. | [7](07_smoothers.ipynb#Exact-answers-for-linear-smoothers) |
# | **memoriser** | A model that predicts the $y$ of the nearest training point: one nearest neighbour. Its training MSE is zero. | [2](02_train_test.ipynb#A-model-that-memorises) |
# | **minimum-norm least squares** | Of all the fits with the lowest training MSE, the one with the smallest norm. | [10](10_double_descent.ipynb#Choosing-among-perfect-fits) |
# | **model, fit** | A model is a family of curves. A fit is the one that was chosen from it using a training set. | [1](01_mse.ipynb#A-line-and-its-residuals) |
# | **MSE** | The mean squared error: the average squared residual. Its units are those of $y$, squared. | [1](01_mse.ipynb#One-number-for-all-the-residuals) |
# | **MSE against f** | The expected squared distance of a prediction from the truth: bias² + variance, with no noise term. | [4](04_decomposition.ipynb#Why-the-three-parts-add-up) |
# | **nested cross-validation** | Cross-validating the whole of "tune, then refit", with the tuning repeated inside each round. | [6](06_cross_validation.ipynb#The-winner's-score) |
# | **noise** | What is left of $y$ after the truth, $\varepsilon = y - f(x)$. It averages zero and has variance $\sigma^2$. | [1](01_mse.ipynb#Truth-and-noise) |
# | **norm** | The square root of the coefficients' sum of squares. | [10](10_double_descent.ipynb#Choosing-among-perfect-fits) |
# | **one-hot encoding** | Turning a text column into a column of 0s and 1s for each category. | [11](11_your_data.ipynb#Diagnose:-penguins) |
# | **one-standard-error rule** | Take the simplest candidate whose CV score is within one standard error of the lowest. | [6](06_cross_validation.ipynb#The-one-standard-error-rule) |
# | **optimistic** | Lower, on average, than the error on new data. | [2](02_train_test.ipynb#Training-error-is-optimistic) |
# | **out-of-bag error** | A bagged model's error when each row is predicted only by the trees that did not see it. | [6](06_cross_validation.ipynb#Out-of-bag-error) |
# | **outlier** | A point that lies far from the rest. | [1](01_mse.ipynb#What-one-outlier-does) |
# | **overfitting** | Following the noise in the training set, so that a less flexible model would have a lower test error. | [3](03_overfitting.ipynb#Three-fits-to-one-training-set) |
# | **penalty** | A charge added to the RSS for something that we want less of, such as bending. λ is its weight. | [7](07_smoothers.ipynb#Smoothing-splines) |
# | **pipeline** | A chain of steps, such as standardising and then ridge, that is fitted as one model. | [8](08_regularisation.ipynb#Ridge-in-practice) |
# | **prediction, inference** | Prediction asks what $y$ will be. Inference asks how $y$ is related to $x$. | [1](01_mse.ipynb#Truth-and-noise) |
# | **random forest** | Bagged trees in which each split may use only a few features, drawn at random. | [5](05_ensembles.ipynb#Random-forests) |
# | **regression tree** | A fit that cuts the inputs into regions by a series of yes-or-no questions, and predicts the mean of the training $y$ in each. | [5](05_ensembles.ipynb#Regression-trees) |
# | **regularisation** | Any change to a fitting method that holds the fit back, to lower its variance. | [8](08_regularisation.ipynb#Shrinking-a-mean) |
# | **repeat** | One run of a simulated experiment, with a training set of its own. | [3](03_overfitting.ipynb#Test-error-turns) |
# | **residual** | Observed minus predicted, $y - \hat y$. | [1](01_mse.ipynb#A-line-and-its-residuals) |
# | **ridge regression** | Least squares with a penalty of λ times the sum of the squared coefficients. | [8](08_regularisation.ipynb#Ridge-regression) |
# | **risk** | Another name for expected error. | [10](10_double_descent.ipynb#A-case-with-an-exact-answer) |
# | **RMSE** | The square root of the MSE: a typical miss, in the units of $y$. | [1](01_mse.ipynb#One-number-for-all-the-residuals) |
# | **RSS** | The residual sum of squares: the squared residuals, added up. | [1](01_mse.ipynb#One-number-for-all-the-residuals) |
# | **R²** | The share of the baseline's MSE that a fit removes. 1 is perfect, and it can be negative. | [1](01_mse.ipynb#Least-squares) |
# | **seed** | The starting value of a source of random numbers. The same seed gives the same numbers. | [1](01_mse.ipynb) |
# | **shrinking** | Pulling an estimate towards zero. It adds bias and removes variance. | [8](08_regularisation.ipynb#Shrinking-a-mean) |
# | **signal** | The variance of the truth over rows, $s$. | [10](10_double_descent.ipynb#A-case-with-an-exact-answer) |
# | **smoother** | A method that follows a curve without being told its shape. | [7](07_smoothers.ipynb) |
# | **smoother matrix** | A linear smoother's weights, $S$, with a row per test point. | [7](07_smoothers.ipynb#Exact-answers-for-linear-smoothers) |
# | **smoothing spline** | The curve that minimises RSS plus λ times a measure of its bending. | [7](07_smoothers.ipynb#Smoothing-splines) |
# | **sparse** | Of a truth: only a few features matter, and the rest have coefficients of zero. | [8](08_regularisation.ipynb#The-lasso) |
# | **split (in a tree), leaf, depth** | One question in a tree; one of its final regions; the greatest number of questions on the way to a leaf. | [5](05_ensembles.ipynb#Regression-trees) |
# | **split (of a table)** | A random division of a table's rows into a training set and a test set. | [2](02_train_test.ipynb#Splitting-a-table) |
# | **standard error** | How much an estimate would typically move if you ran the simulation again. | [4](04_decomposition.ipynb#At-every-x) |
# | **standardise** | Subtract a feature's mean and divide by its standard deviation, so that its units no longer matter. | [8](08_regularisation.ipynb#Ridge-in-practice) |
# | **target, feature** | The target $y$ is what we predict. A feature is something that we predict it from. | [1](01_mse.ipynb#Truth-and-noise) |
# | **test residual, miss** | At one $x$, the test residual is $y_0 - \hat y_0$. The fit's miss is $\hat y_0 - f(x_0)$, which only a simulation can see. | [4](04_decomposition.ipynb#Three-gaps-at-one-point) |
# | **test set, test MSE** | Rows that are hidden from the model while it is fitted, and the fit's MSE on them. | [2](02_train_test.ipynb#Splitting-a-table) |
# | **test share** | The fraction of the rows that go to the test set. | [2](02_train_test.ipynb#How-much-one-split-varies) |
# | **train-test gap** | Test MSE minus training MSE. Even the best model has one. | [3](03_overfitting.ipynb#Reading-the-gap) |
# | **training MSE** | A fit's MSE on the points that it was fitted to. | [1](01_mse.ipynb#One-number-for-all-the-residuals) |
# | **training set** | The data that a model learns from. | [1](01_mse.ipynb#Truth-and-noise) |
# | **true test MSE** | The score that one fit would get on endlessly many new points. Averaged over training sets, it is the expected test MSE. | [6](06_cross_validation.ipynb#Choosing-by-test-error) |
# | **truth** | The function $f$: the average of $y$ over all cases with the same $x$. | [1](01_mse.ipynb#Truth-and-noise) |
# | **turn** | The flexibility at which test error stops falling and starts to rise. | [3](03_overfitting.ipynb#Test-error-turns) |
# | **underfitting** | Being too stiff to follow the truth, so that a more flexible model would have a lower test error. | [3](03_overfitting.ipynb#Three-fits-to-one-training-set) |
# | **usual vote** | The class that most fits choose at one $x$, over training sets. | [9](09_classification.ipynb#Many-training-sets,-many-boundaries) |
# | **validation set** | Rows held out from fitting and used to choose among candidates, so that the test set stays unseen. | [6](06_cross_validation.ipynb#A-validation-set) |
# | **variance** | At one $x$, the average squared distance of a fit from the average fit. It is taken over training sets, not over test rows. | [4](04_decomposition.ipynb#Three-gaps-at-one-point) |
# | **variance that hurts, variance that helps** | The change in error rate from fits that stray from the usual vote, to a less likely class or to a likelier one. | [9](09_classification.ipynb#Four-terms-that-do-add-up) |
