"""InvariantPCA against its own eigenproblem, and its promised gain."""

import tracemalloc

import numpy as np
import pytest
from scipy.linalg import eigh
from scipy.stats import gmean

import facelab as fl
from facelab.methods.edges import edge_maps
from facelab.methods.nuisance import variants


def test_on_pixels_with_no_nuisance_it_is_pca(small):
    ours = fl.InvariantPCA(small.shape, 30, features="pixels", nuisance=0).fit(small.X[:100])
    assert np.allclose(ours.transform(small.X), fl.PCA(30).fit(small.X[:100]).transform(small.X))


@pytest.mark.parametrize("features", ["pixels", "edges"])
@pytest.mark.parametrize("supervised", [False, True])
@pytest.mark.parametrize("size", [(7, 6), (28, 23)])  # more images than pixels, and fewer
def test_it_solves_the_stated_eigenproblem(small, features, supervised, size):
    faces = small.subset(6).resized(size)

    def describe(images):
        return (edge_maps(images) if features == "edges" else images).reshape(len(images), -1)

    F = describe(faces.images)
    D = np.vstack([describe(changed) - F for changed in variants(faces.images).values()])
    R = F - F.reshape(6, 10, -1).mean(axis=1).repeat(10, axis=0)
    N, W, d = D.T @ D, R.T @ R, F.shape[1]
    B = np.eye(d) + d * (N / np.trace(N) + 4 * supervised * W / np.trace(W))
    lam, U = eigh(np.cov(F.T), B, subset_by_index=(d - 4, d - 1))
    model = fl.InvariantPCA(size, 4, supervised, features).fit(faces.X, faces.labels)
    assert np.allclose(model.explained_variance_, lam[::-1])
    assert np.allclose(abs(model.components_), abs(U.T[::-1]))


def test_without_supervision_it_ignores_labels_and_row_order(small):
    X, model = small.X[:130], fl.InvariantPCA(small.shape, 5)
    U = model.fit(X, small.labels[:130]).components_
    assert np.allclose(U, model.fit(X[::-1]).components_)


def test_it_more_than_halves_the_error_on_orl(small):
    def errors(method, counts, metric="cosine"):
        splits = [fl.RandomSplits(count, repeats=5) for count in counts]
        table = fl.evaluate(small, {"": method}, {"": fl.KNN(metric=metric)}, splits)
        return 1 - table.groupby("n_train").accuracy.mean()

    pca, lda = errors(fl.PCA(), (1, 2, 3, 5), "euclidean"), errors(fl.LDA(), (2, 3, 5))
    labelled = errors(fl.InvariantPCA(small.shape, supervised=True), (2, 3, 5))
    assert gmean(errors(fl.InvariantPCA(small.shape), (1, 2, 3, 5)) / pca) <= 0.45
    assert gmean(labelled / pca[lda.index]) <= 0.3 and gmean(labelled / lda) <= 0.5


def test_edge_maps_point_towards_the_light_and_ignore_contrast():
    ramp = np.tile(np.linspace(0.1, 1, 30), (30, 1))
    maps = edge_maps([ramp, ramp.T, ramp / 3, np.ones((30, 30))])
    assert maps[:2].sum(axis=(2, 3)).argmax(axis=1).tolist() == [0, 2]
    assert np.allclose(maps[0], maps[2], atol=1e-6) and not maps[3].any()


@pytest.mark.parametrize("features", ["pixels", "edges"])
def test_memory_grows_with_the_pixels_not_their_square(features):
    X = np.random.default_rng(0).random((6, 300 * 200))
    tracemalloc.start()
    fl.InvariantPCA((300, 200), features=features).fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30 * X.nbytes


@pytest.mark.parametrize(
    ("options", "message"),
    [({}, "image_shape="), ({"image_shape": (5, 5)}, "64 pixels"), ({"nuisance": -1}, "nuisance")],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        fl.InvariantPCA(**options).fit(np.eye(4, 64))
