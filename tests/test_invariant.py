"""InvariantPCA against its own eigenproblem, the maps against their definition, and the gain."""

import tracemalloc

import numpy as np
import pytest
from scipy.linalg import eigh
from scipy.ndimage import gaussian_filter
from scipy.stats import gmean
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline

import facelab as fl

COSINE = fl.KNN(metric="cosine")


def describe(images, features="edges"):
    X = images.reshape(len(images), -1)
    return np.float64(fl.EdgeMaps(images.shape[1:]).transform(X)) if features == "edges" else X


@pytest.mark.parametrize("features", ["pixels", "edges"])
def test_with_no_nuisance_it_is_pca(small, features):
    ours = fl.InvariantPCA(small.shape, 10, features=features, nuisance=0).fit(small.X[:50])
    F = describe(small.images[:70], features)
    theirs = PCA(10, svd_solver="full").fit(F[:50])
    close = 1e-9 if features == "pixels" else 1e-3
    assert np.allclose(ours.components_, theirs.components_, atol=close / 10)
    assert np.allclose(ours.transform(small.X[:70]), theirs.transform(F), atol=close)


@pytest.mark.parametrize("supervised", [False, True])
@pytest.mark.parametrize(
    ("features", "size"),  # more images than features, and fewer
    [("pixels", (7, 6)), ("pixels", (28, 23)), ("edges", (7, 6))],
)
def test_it_solves_the_stated_eigenproblem(small, features, supervised, size):
    def scatter(D):
        return D.T @ D / np.mean(np.sum(D**2, axis=1))

    faces = small.subset(6).resized(size)
    F = describe(faces.images, features)
    D = np.vstack([describe(each, features) - F for each in fl.variants(faces.images).values()])
    R, d = F - F.reshape(6, 10, -1).mean(axis=1).repeat(10, axis=0), F.shape[1]
    B = np.eye(d) + 0.5 * (scatter(D) + 10 * scatter(F) + 100 * supervised * scatter(R))
    lam, U = eigh(np.cov(F.T), B, subset_by_index=(d - 4, d - 1))
    model = fl.InvariantPCA(size, 4, supervised, features, 0.5).fit(faces.X, faces.labels)
    close = 1e-8 if features == "pixels" else 1e-3
    assert np.allclose(model.explained_variance_, lam[::-1], rtol=close)
    assert np.allclose(abs(model.components_), abs(U.T[::-1]), atol=close * abs(U).max())


def test_without_supervision_it_ignores_labels_and_row_order(small):
    X, model = small.X[:30], fl.InvariantPCA(small.shape, 5)
    U = model.fit(X, small.labels[:30]).components_
    assert np.allclose(U, model.fit(X[::-1]).components_, atol=1e-5)


def test_labels_that_say_nothing_change_nothing(small):
    X, y = small.X[:200:10].repeat(2, axis=0), np.arange(40) // 2  # each picture is there twice
    plain, labelled = (fl.InvariantPCA(small.shape, supervised=s).fit(X, y) for s in (False, True))
    assert plain.n_components_ == 19
    assert np.allclose(plain.components_, labelled.components_)


@pytest.mark.parametrize("features", ["pixels", "edges"])
@pytest.mark.parametrize("image", [np.zeros(120), np.ones(120), np.linspace(0, 1, 120) % 0.3])
def test_copies_of_one_picture_are_refused(features, image):
    with pytest.raises(fl.CannotFit, match="all the same"):
        fl.InvariantPCA((12, 10), features=features).fit(np.tile(image, (5, 1)))


@pytest.mark.parametrize("n", [700, 2100])  # room for two changes, and for none
def test_a_large_set_gets_fewer_changes_and_every_face_the_same(n):
    images = np.random.default_rng(0).random((n, 4, 5))
    F = images.reshape(n, -1)
    copies = list(fl.variants(images).values())[: 2000 // n]
    B = np.eye(20) + 10 * n * F.T @ F / np.sum(F**2)
    if copies:
        D = np.vstack([(each - images).reshape(n, -1) for each in copies])
        B += len(D) * D.T @ D / np.sum(D**2)
    model = fl.InvariantPCA((4, 5), features="pixels").fit(F)
    assert np.allclose(model.explained_variance_, eigh(np.cov(F.T), B)[0][::-1])


@pytest.mark.parametrize("supervised", [False, True])
def test_evaluate_names_the_same_people_as_a_plain_pipeline(small, supervised):
    faces, splits = small.subset(8), fl.RandomSplits(3, repeats=12)
    method = fl.InvariantPCA(faces.shape, supervised=supervised)
    table = fl.evaluate(faces, method, COSINE, splits, [2, 20], details=True)
    a, b = next(splits.split(faces.X, faces.labels))
    for row in table[table.split == 0].itertuples():
        model = make_pipeline(clone(method).set_params(n_components=row.k), COSINE)
        assert list(row.predicted) == list(
            model.fit(faces.X[a], faces.labels[a]).predict(faces.X[b])
        )


class Labelled(fl.InvariantPCA):
    def __init__(self, image_shape=None, n_components=None):
        super().__init__(image_shape, n_components, supervised=True, nuisance=5)


class Renamed(fl.InvariantPCA):
    def __init__(self, shape=None, n_components=None):
        super().__init__(shape, n_components)
        self.shape = shape


@pytest.mark.parametrize("kind", [Labelled, Renamed])
def test_evaluate_keeps_what_a_subclass_sets_in_its_constructor(small, kind):
    faces, splits = small.subset(8), fl.FirstSplit(2)
    table = fl.evaluate(faces, kind(faces.shape), COSINE, splits, 2, details=True)
    a, b = next(splits.split(faces.X, faces.labels))
    model = make_pipeline(kind(faces.shape, 2), COSINE).fit(faces.X[a], faces.labels[a])
    assert list(table.predicted[0]) == list(model.predict(faces.X[b]))


def test_it_more_than_halves_the_error_on_people_who_took_no_part_in_the_design(small):
    def errors(method, counts, metric="cosine"):
        splits = [fl.RandomSplits(count, repeats=5) for count in counts]
        table = fl.evaluate(small[200:], method, fl.KNN(metric=metric), splits)
        return 1 - table.groupby("n_train").accuracy.mean()

    pca, lda = errors(fl.PCA(), (1, 2, 3), "euclidean"), errors(fl.LDA(), (2, 3))
    labelled = errors(fl.InvariantPCA(small.shape, supervised=True), (2, 3))
    assert gmean(errors(fl.InvariantPCA(small.shape), (1, 2, 3)) / pca) <= 0.45
    assert gmean(labelled / pca[lda.index]) <= 0.3 and gmean(labelled / lda) <= 0.5


@pytest.mark.parametrize("hidden", [slice(20, 32), slice(36, None)])  # the eyes, and the mouth
def test_a_covered_face_is_still_known(small, hidden):
    faces = small[:200]
    a, b = next(fl.FirstSplit(2).split(faces.X, faces.labels))
    covered = faces.images[b].copy()
    covered[:, hidden] = 0.1
    model = make_pipeline(fl.InvariantPCA(faces.shape), COSINE).fit(faces.X[a], faces.labels[a])
    assert model.score(covered.reshape(len(b), -1), faces.labels[b]) > 0.9


def test_the_coarse_maps_follow_their_definition(small):
    image = small.images[0, 10:46, 5:41]
    z, code = gaussian_filter(np.pad(np.cbrt(image), 4, "edge"), 1.1, mode="nearest"), 0
    for order in 1, 2, 3, 4:
        z = np.gradient(z, axis=1) + 1j * np.gradient(z, axis=0)
        turned = z * (1 if order % 2 else 1 + 1j)
        code = 4 * code + 2 * (turned.real > 0) + (turned.imag > 0)
        if order == 2:
            strength = abs(z)
    near = np.exp(-(((np.arange(36) - np.c_[4:36:9]) / 3) ** 2) / 2)
    near /= near.sum(axis=1, keepdims=True)
    counts = near @ ((code == np.arange(256)[:, None, None]) * strength)[:, 4:-4, 4:-4] @ near.T
    counts /= counts.sum(axis=0) + counts.sum(axis=0).mean() / 2
    expected = 0.6 * np.sqrt(counts / counts.sum()).ravel()
    assert np.allclose(describe(image[None])[0, -4096:], expected, atol=1e-5)


def test_maps_ignore_the_scale_of_the_pixels_and_the_other_images(small):
    face = small.images[0]
    F = describe(np.array([face, 255 * face, np.ones_like(face), *small.images[1:20]]))
    assert np.allclose(F[0], F[1], atol=1e-4) and not F[2].any()
    assert np.array_equal(F[-1], describe(small.images[19:20])[0])


def test_a_turn_moves_the_middle_and_leaves_the_outline():
    ramp = np.tile(np.arange(51.0), (1, 31, 1))
    moved = ramp - fl.variants(ramp)["turn right"]
    assert moved[0, 15, 25] == pytest.approx(0.14 * 51) and abs(moved[0, :, [0, -1]]).max() < 0.3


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
