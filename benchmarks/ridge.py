"""The default ridge of LDA, LPP and NPE beside the best fixed one, as a Markdown table."""

import argparse
from pathlib import Path

import numpy as np
from sklearn.base import clone

import facelab as fl

RIDGES = [0.000001, 0.0001, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10]
METHODS = {
    "LDA": fl.LDA(),
    "LPP, labels": fl.LPP(supervised=True),
    "NPE, labels": fl.NPE(supervised=True),
    "LPP": fl.LPP(),
    "NPE": fl.NPE(),
}


def disguised(faces, seed):
    """As in the AR set: of 13 images, 7 have lamps, 3 sunglasses and 3 a scarf."""
    rng, images, (h, w) = np.random.default_rng(seed), faces.images.copy(), faces.shape
    for image in images:
        kind = rng.integers(13)
        if kind in (4, 5, 6, 8, 9, 11, 12):
            image *= 1.2 + 0.8 * rng.integers(-1, 2) * np.linspace(-1, 1, w)
        if kind in (7, 8, 9):
            image[int(0.35 * h) : int(0.55 * h), int(0.1 * w) : int(0.9 * w)] = 0.05
        if kind >= 10:
            image[int(0.62 * h) :] = 0.15 + 0.03 * rng.random((h - int(0.62 * h), w))
    return fl.Faces(images.clip(0, 1), faces.labels)


def cell(faces, method, splits, unit_length):
    """Error in % by default and at the best fixed ridge; bold if over a point and 15 % apart."""
    methods = {str(r): clone(method).set_params(ridge=r) for r in [None, *RIDGES]}
    table = fl.evaluate(faces, methods, splits=splits, unit_length=unit_length, n_jobs=1)
    default, *fixed = 100 * (1 - table.groupby("method", sort=False).accuracy.mean())
    text = f"{default:.1f} / {min(fixed):.1f}"
    return text if default <= max(min(fixed) + 1, 1.15 * min(fixed)) + 1e-9 else f"**{text}**"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", type=Path, help="face sets to try after ORL")
    parser.add_argument("--seed", type=int, default=2, help="the rule was fitted on 0 and 1")
    parser.add_argument("--as-is", action="store_true", help="do not scale to unit length")
    given = parser.parse_args()
    orl = fl.load_faces(size=56 * 46)
    sets = {"ORL": orl, "ORL, disguised": disguised(orl, given.seed)}
    sets |= {path.stem: fl.load_faces(path, size=56 * 46) for path in given.sets}
    print("| Set | Train |", " | ".join(METHODS), "|\n|---|" + "--:|" * (1 + len(METHODS)))
    for name, faces in sets.items():
        for n in (2, 4, 7) if faces.counts.min() < 50 else (5, 20, 50):
            repeats = int(np.clip(2400 // (n * len(faces.people)), 2, 20))
            splits = fl.RandomSplits(n, repeats, given.seed)
            cells = [cell(faces, method, splits, not given.as_is) for method in METHODS.values()]
            print(f"| {name} | {n} |", " | ".join(cells), "|", flush=True)
