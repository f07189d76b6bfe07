"""What the pictures say of a field: whether an image's nearest neighbour shares its value."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc

from ..data.resize import fit, resize


def edge_maps(images: np.ndarray) -> np.ndarray:
    """How strongly each part of an image brightens in each of four directions: (n, 400 or so)."""
    grey = np.cbrt(resize(images, 32 * 32))  # like the eye, make much of detail in shadow
    down, across = np.gradient(grey, axis=(1, 2))
    edges = np.stack([down, -down, across, -across], axis=1).clip(0)
    maps = resize(edges, fit(grey.shape[1:], 10 * 10))
    contrast = maps.sum(axis=1, keepdims=True)
    maps /= contrast + contrast.mean(axis=(2, 3), keepdims=True) / 2 + 1e-6
    return np.sqrt(maps).reshape(len(images), -1)


class Support(NamedTuple):
    kappa: float  # 0 at chance, and 1 if every neighbour agrees
    bits: float  # the logarithm of the agreement over chance
    real: bool  # too much to be luck

    @property
    def weight(self) -> float:
        return max(self.kappa, 0) * self.bits


class Pictures:
    """Up to 1,000 of the images, each compared with all the others on their edge maps."""

    def __init__(self, images: np.ndarray) -> None:
        self.images, n = images, len(images)
        self.asked = np.random.default_rng(0).permutation(n)[: min(1000, 10**7 // n)]

    @cached_property
    def distances(self) -> np.ndarray:
        if min(self.images.shape[1:]) < 4:
            return np.full((len(self.asked), len(self.images)), np.inf)
        maps = np.vstack(
            [edge_maps(self.images[i : i + 64]) for i in range(0, len(self.images), 64)]
        )
        lengths = np.einsum("ij,ij->i", maps, maps)
        squares = lengths[self.asked, None] + lengths - 2 * maps[self.asked] @ maps.T
        return np.where(squares > 1e-6, squares, np.inf)  # an image's twin tells nothing

    def support(self, groups: np.ndarray, across: np.ndarray | None = None) -> Support:
        """With `across`, a neighbour is sought only outside the image's own group of those."""
        distances = self.distances
        if across is not None:
            distances = np.where(across[self.asked, None] == across, np.inf, distances)
        allowed, same = np.isfinite(distances), groups[self.asked, None] == groups
        partners = (same & allowed).sum(axis=1)
        able = np.flatnonzero(partners)
        hits = same[able, distances.argmin(axis=1)[able]].sum()
        if not hits:
            return Support(0, 0, False)
        rate, chance = hits / len(able), np.mean(partners[able] / allowed.sum(axis=1)[able])
        kappa = (rate - chance) / max(1 - chance, 1e-9)
        return Support(kappa, np.log2(rate / chance), bdtrc(hits - 1, len(able), chance) < 0.002)
