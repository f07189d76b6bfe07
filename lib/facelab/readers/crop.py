"""Find the face in a photo, with the detector whose model ships in scikit-image."""

from functools import cache
from typing import Any

import numpy as np
from PIL import Image

from ..data.resize import resize

WINDOW, SEARCH_SIDE = 24, 240  # in pixels: so a face must fill a tenth of the shorter side
FEWEST_HITS = 5  # a face sets the detector off many times, and a chance pattern once or twice
MARGIN = 1.25  # the detector's box ends at the brows and lips; the outline helps too


class NoFace(ValueError):
    """The detector found no face."""


@cache
def detector() -> Any:
    from skimage.data import lbp_frontal_face_cascade_filename
    from skimage.feature import Cascade

    return Cascade(lbp_frontal_face_cascade_filename())


def _hits(grey: np.ndarray, least: float, most: float, stride: int = 1) -> np.ndarray:
    """The centre and side of each window that sets the detector off: (n, 3)."""
    sizes = [(max(WINDOW, int(side)),) * 2 for side in (least, min(most, *grey.shape))]
    unmerged = {"min_neighbor_number": 1, "intersection_score_threshold": 1}
    found = detector().detect_multi_scale(grey, 1.1**stride, stride, *sizes, **unmerged)
    hits = np.array([(hit["r"], hit["c"], hit["width"]) for hit in found], float).reshape(-1, 3)
    hits[:, :2] += hits[:, 2:] / 2
    return hits


def _agreeing(hits: np.ndarray) -> np.ndarray:
    """The largest group of hits at about one place and size."""
    agree = (abs(hits[:, None] - hits) < hits[:, 2, None, None] * [0.2, 0.2, 0.35]).all(axis=2)
    return hits[agree[agree.sum(axis=1).argmax()]] if len(hits) else hits


def _closer(grey: np.ndarray, hits: np.ndarray, mirror: bool = False) -> np.ndarray:
    """The hits of a thorough search around these, perhaps in a mirror."""
    *centre, side = hits.mean(axis=0)
    top, left = (max(0, round(at - side)) for at in centre)
    near = grey[top : top + round(2 * side), left : left + round(2 * side)]
    hits = _agreeing(_hits(near[:, :: -1 if mirror else 1].copy(), 0.65 * side, 1.5 * side))
    hits[:, 1] = near.shape[1] - hits[:, 1] if mirror else hits[:, 1]
    return hits + [top, left, 0]


def _face(grey: np.ndarray) -> np.ndarray:
    """Glance over the picture, and look closely where that finds most; failing that, everywhere."""
    glance = _agreeing(_hits(grey, WINDOW, SEARCH_SIDE, stride=2))
    if len(glance) and len(hits := _closer(grey, glance)) >= 2 * FEWEST_HITS:
        return hits
    hits = _agreeing(_hits(grey, WINDOW, SEARCH_SIDE))
    doubtful = 1 < len(hits) < FEWEST_HITS  # the detector is not symmetric: a mirror may settle it
    return _closer(grey, hits, mirror=True) if doubtful else hits


def cropped(grey: np.ndarray, shape: tuple[int, int], name: str) -> np.ndarray:
    """The clearest face in a grey picture, at `shape`, with its histogram equalised."""
    from skimage.exposure import equalize_hist

    scale = min(grey.shape) / SEARCH_SIDE
    size = round(grey.shape[0] / scale), round(grey.shape[1] / scale)
    image = Image.fromarray(grey.astype(np.float32))
    hits = _face(
        np.array(image.resize(size[::-1], Image.Resampling.BOX))
        if scale > 2
        else resize(grey, size)
    )
    if len(hits) < FEWEST_HITS:
        raise NoFace(f"{name} shows no face that can be found: use a closer, frontal picture.")
    # The mean of the hits that agree frames a face far more steadily than any one of them.
    *centre, side = scale * hits.mean(axis=0)
    span = np.arange(-round(MARGIN * side / 2), round(MARGIN * side / 2))
    rows, columns = ((round(at) + span).clip(0, n - 1) for at, n in zip(centre, grey.shape))
    return equalize_hist(resize(grey[np.ix_(rows, columns)], shape))
