"""Find the face in a photo, with the detector whose model ships in scikit-image."""

from functools import cache
from typing import Any

import numpy as np

from ..data.resize import resize

SEARCH_SIDE = 240  # the detector's window is 24 pixels, so a face must fill a tenth of this
FEWEST_HITS = 5  # a face sets the detector off many times, and a chance pattern once or twice
MARGIN = 1.25  # the detector's box ends at the brows and lips; the outline helps too


class NoFace(ValueError):
    """The detector found no face."""


@cache
def detector() -> Any:
    from skimage.data import lbp_frontal_face_cascade_filename
    from skimage.feature import Cascade

    return Cascade(lbp_frontal_face_cascade_filename())


def cropped(grey: np.ndarray, shape: tuple[int, int], name: str) -> np.ndarray:
    """The clearest face in a grey picture, at `shape`, with its histogram equalised."""
    from skimage.exposure import equalize_hist

    scale = min(grey.shape) / SEARCH_SIDE
    small = resize(grey, (round(grey.shape[0] / scale), round(grey.shape[1] / scale)))
    unmerged = {"min_neighbor_number": 1, "intersection_score_threshold": 1}
    found = detector().detect_multi_scale(small, 1.1, 1, (24, 24), small.shape, **unmerged)
    hits = np.array([(hit["r"], hit["c"], hit["width"]) for hit in found], float).reshape(-1, 3)
    hits[:, :2] += hits[:, 2:] / 2
    # The mean of the hits that agree frames a face far more steadily than any one of them.
    agree = (abs(hits[:, None] - hits) < hits[:, 2, None, None] * [0.2, 0.2, 0.35]).all(axis=2)
    if agree.sum(axis=1).max(initial=0) < FEWEST_HITS:
        raise NoFace(f"{name} shows no face that can be found: use a closer, frontal picture.")
    *centre, side = scale * hits[agree[agree.sum(axis=1).argmax()]].mean(axis=0)
    span = np.arange(-round(MARGIN * side / 2), round(MARGIN * side / 2))
    rows, columns = ((round(at) + span).clip(0, n - 1) for at, n in zip(centre, grey.shape))
    return equalize_hist(resize(grey[np.ix_(rows, columns)], shape))
