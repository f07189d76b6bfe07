"""The face sets that the benchmarks use: ORL, and larger ones blended from it."""

import numpy as np
from scipy.ndimage import gaussian_filter

import facelab as fl

# People, images each, size, training images each, and splits in a sweep.
SIZES = {
    "ORL": (40, 10, (112, 92), 5, 20),
    "38x64": (38, 64, (32, 32), 50, 2),
    "60x45": (60, 45, (40, 40), 30, 2),
    "200x15": (200, 15, (40, 40), 9, 2),
    "200x7": (200, 7, (80, 80), 4, 2),
    "400x10": (400, 10, (112, 92), 5, 1),
    "70,000": (10, 7000, (28, 28), 6000, 1),
}


def load(name, yale_b=None):
    """Each made-up person is a blend of two ORL people, with a smooth pattern of their own."""
    people, each, size, *_ = SIZES[name]
    if name == "ORL" or name == "38x64" and yale_b:
        return fl.load_faces(None if name == "ORL" else yale_b)
    rng, orl = np.random.default_rng(0), fl.load_faces(size=size).images.reshape(40, 10, *size)
    images = np.empty((people, each, *size))
    for own in images:
        a, b = orl[rng.choice(40, (2, 1), replace=False), rng.integers(10, size=(2, each))]
        pattern = 0.3 * gaussian_filter(rng.normal(size=size), 4)
        own[:] = 0.6 * a + 0.4 * b + pattern + 0.02 * rng.normal(size=own.shape)
    return fl.Faces(images.clip(0, 1).reshape(-1, *size), np.repeat(range(people), each))
