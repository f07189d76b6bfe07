"""Every estimator keeps scikit-learn's contract."""

import doctest

import numpy as np
import pytest
from sklearn.ensemble import BaggingClassifier, VotingClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import facelab as fl

METHODS = [fl.PCA(), fl.LDA(), fl.LLE(), fl.LPP(), fl.NPE(), fl.InvariantPCA()]
SUPERVISED = [kind(supervised=True) for kind in (fl.LPP, fl.NPE, fl.InvariantPCA)]
CLASSIFIERS = [fl.KNN(), fl.KNN(3, "cosine"), fl.SVM(), fl.SVM(solver="qp"), fl.SRC()]


@pytest.mark.parametrize("estimator", METHODS + SUPERVISED + CLASSIFIERS, ids=str)
def test_check_estimator(estimator):
    results = check_estimator(estimator, on_skip=None, on_fail=None)
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert len(results) > 30 and not failed


def test_grid_search_over_a_pipeline_matches_evaluate(small):
    splits, ks = fl.RandomSplits(3, repeats=2), [5, 30]
    search = GridSearchCV(make_pipeline(fl.PCA(), fl.SVM()), {"pca__n_components": ks}, cv=splits)
    scores = search.fit(small.X, small.labels).cv_results_["mean_test_score"]
    table = fl.evaluate(small, {"PCA": fl.PCA()}, {"SVM": fl.SVM()}, splits, ks)
    assert scores == pytest.approx(table.groupby("k").accuracy.mean().to_numpy(), abs=0.004)


def test_the_classifiers_serve_in_committees(small, first_five):
    train, test = first_five
    Z, y = fl.PCA(40).fit(small.X[train]).transform(small.X), small.labels
    members = [("KNN", fl.KNN()), ("SVM", fl.SVM()), ("SRC", fl.SRC())]
    bags = [BaggingClassifier(member, random_state=0) for _, member in members]
    for committee in VotingClassifier(members, voting="soft"), *bags:
        assert committee.fit(Z[train], y[train]).score(Z[test], y[test]) > 0.85


def test_lda_rebuilds_the_projection_onto_its_span(small):
    X, y = small.X[:60], small.labels[:60]
    lda = fl.LDA().fit(X, y)
    Q = np.linalg.qr(lda.components_.T).Q
    expected = lda.mean_ + (X - lda.mean_) @ Q @ Q.T
    assert np.allclose(lda.inverse_transform(lda.transform(X)), expected)


@pytest.mark.parametrize(
    "name", ["PCA", "LDA", "LPP", "NPE", "LLE", "KNN", "SVM", "SRC", "evaluate"]
)
def test_docstring_examples(name, small):
    public = getattr(fl, name)
    test = doctest.DocTestParser().get_doctest(
        public.__doc__, {"fl": fl, "faces": small}, name, None, None
    )
    assert test.examples and not doctest.DocTestRunner().run(test).failed
