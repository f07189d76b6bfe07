"""InvariantPCA's error beside its rivals', on ORL and on any sets that are named."""

import ast
import sys
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import gaussian_filter
from scipy.stats import gmean
from skimage.data import camera
from skimage.transform import rescale
from sklearn.pipeline import make_pipeline

import facelab as fl

COVERS = ["sunglasses", "scarf", "block"]
GRIDS = 2, 4, 8  # PCANet's blocks each way. Each row of the table reports the best.


def chapter_functions():
    """The functions that chapter 9 defines, for its PCANet."""
    path = Path(__file__).parents[1] / "notebooks/09_new_pca.ipynb"
    code = [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    nodes = ast.parse("\n".join(code)).body
    plain = [n for n in nodes if isinstance(n, ast.FunctionDef) and not n.decorator_list]
    names = {"np": np, "fl": fl, "sliding_window_view": sliding_window_view}
    exec(compile(ast.Module(plain, []), path, "exec"), names)
    return names


def covered(images, kinds, eyes):
    """Each image behind one of `kinds`, in turn. The eyes are a share `eyes` of the way down."""
    rng, (_, h, w), out = np.random.default_rng(0), images.shape, images.copy()
    y, x = (np.indices((h, w)) + 0.5) / [[[h]], [[w]]]
    photo = rescale(camera() / 255, 3 * max(h, w) / 512, anti_aliasing=True)
    for image, kind in zip(out, np.resize(kinds, len(images))):
        right, down = rng.normal(0, 0.015, 2)
        if kind == "sunglasses":
            hidden = np.hypot((abs(x - 0.5 - right) - 0.25) / 0.22, (y - eyes - down) / 0.15) < 1
            cover = image.max() * rng.normal(0.08, 0.015, (h, w))
        elif kind == "scarf":
            hidden = y > 0.63 + down - 0.35 * (x - 0.5) ** 2 + 4 * right * (x - 0.5)
            folds = gaussian_filter(rng.normal(size=(h, w)), rng.uniform(0.015, 0.07, 2) * h)
            cover = image.max() * (rng.uniform(0.15, 0.5) + 0.07 * folds / folds.std())
        else:  # a piece of another photograph, over 30% of the image
            top, left = rng.uniform(0.275, 0.725, 2)
            hidden = np.maximum(abs(y - top), abs(x - left)) < 0.275
            cover = np.roll(photo, -rng.integers(2 * max(h, w), size=2), (0, 1))[:h, :w]
        image += gaussian_filter(1.0 * hidden, 0.5) * (cover.clip(0, 1) - image)
    return out


def whitened_nearest(G, cross):
    """1-NN by the cosine after whitened PCA, from products: training with itself, test with it."""
    G, cross = (P - G.mean(axis=0, dtype=float) for P in (G, cross))
    G, cross = (P - P.mean(axis=1, keepdims=True) for P in (G, cross))
    mu, V = np.linalg.eigh(G)
    V, mu = V[:, mu > 1e-6 * mu[-1]], mu[mu > 1e-6 * mu[-1]]
    return (cross @ (V / mu) @ V.T / np.linalg.norm(V, axis=1)).argmax(axis=1)


def errors(faces, splitter, tests, models):
    """Error in %, a row a split. `tests` is what each image looks like when it is a test image."""
    y, splits = faces.labels, list(splitter.split(faces.X, faces.labels))
    X, table = tests.reshape(len(y), -1), {}
    for name, model in models.items():
        if splitter.n_train > 1 or not name.startswith(("LDA", "Labels")):
            table[name] = [1 - model.fit(faces.X[a], y[a]).score(X[b], y[b]) for a, b in splits]

    def whitened(F):
        F, used = np.split(F, 2), np.unique([a for a, _ in splits])
        G, cross = (side @ F[0][used].T for side in F)
        for a, b in splits:
            at = np.searchsorted(used, a)
            yield np.mean(y[a][whitened_nearest(G[a][:, at], cross[b][:, at])] != y[b])

    both = np.vstack([faces.images, tests])
    table["Maps"] = list(whitened(fl.EdgeMaps(faces.shape).transform(np.vstack([faces.X, X]))))
    # PCANet does best on about 64 x 64 pixels. Its filters come from the first split.
    both = np.float32(rescale(both, 64 / np.sqrt(X.shape[1]), order=3, channel_axis=0))
    features = chapter_functions()["pcanet_features"]
    for grid in GRIDS:
        table[f"PCANet {grid}"] = list(whitened(features(both[splits[0][0]], both, grid)))
    return 100 * pd.DataFrame(table)


def models(shape):
    cosine = fl.KNN(metric="cosine")
    return {
        "PCA": make_pipeline(fl.PCA(), fl.KNN()),
        "LDA euclidean": make_pipeline(fl.LDA(), fl.KNN()),
        "LDA cosine": make_pipeline(fl.LDA(), cosine),
        "InvariantPCA": make_pipeline(fl.InvariantPCA(shape), cosine),
        "Labels": make_pipeline(fl.InvariantPCA(shape, supervised=True), cosine),
    }


def protocols(paths):
    """Tuples of a name, faces, a splitter, and the images as they are tested."""
    orl = fl.load_faces(size=(56, 46))
    name, unseen = "ORL, people 21-40", orl[200:]
    for count in 1, 2, 3, 5:
        yield name, unseen, fl.RandomSplits(count, 20), unseen.images
    for kind in COVERS:
        yield f"{name}, {kind}", unseen, fl.RandomSplits(1, 20), covered(unseen.images, kind, 0.46)
    for count in 1, 5:
        yield "ORL, all", orl, fl.RandomSplits(count, 10), orl.images
    for faces in (fl.load_faces(path, 112 * 92) for path in paths):
        large = len(faces) > 1000  # Extended Yale B, whose first images are lit from the front
        one = fl.FirstSplit(1) if large else fl.RandomSplits(1, 10)
        yield faces.name, faces, one, faces.images
        yield f"{faces.name}, covered", faces, one, covered(faces.images, COVERS, 0.3)
        yield faces.name, faces, fl.RandomSplits(5, 3 if large else 10), faces.images


def best(table, method):
    """The errors of a method's best form, or none if it could not run."""
    forms = table.filter(regex=f"^{method}( |$)")
    return forms[forms.mean().idxmin()] if forms.size else pd.Series()


if __name__ == "__main__":
    columns, means = ["PCA", "Maps", "PCANet", "InvariantPCA", "LDA", "Labels"], []
    print(f"| Set | Train | {' | '.join(columns)} |\n|---" + "|--:" * 7 + "|")
    for name, faces, splitter, tests in protocols(sys.argv[1:]):
        table = errors(faces, splitter, tests, models(faces.shape))
        runs = [best(table, method) for method in columns]
        means.append([run.mean() for run in runs])
        cells = [fl.views.spread(run / 100) if len(run) else "" for run in runs]
        print(f"| {name} | {splitter.n_train} | {' | '.join(cells)} |", flush=True)
    means = pd.DataFrame(means, columns=columns, dtype=float)
    for a, b in [*(("InvariantPCA", b) for b in columns[:3]), ("Labels", "LDA")]:
        ratio = (means[a] / means[b]).where(lambda r: (r > 0) & (r < np.inf)).dropna()
        print(f"{a} over {b}: {gmean(ratio):.2f} ({len(ratio)} rows where both err)")
