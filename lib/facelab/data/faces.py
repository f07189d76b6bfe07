"""A set of faces: grey images of one size, and whose they are."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from hashlib import sha256
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .resize import Size, resize

Shots = int | Sequence[int] | None


def natural(name: str) -> tuple[list[Any], str]:
    """A sort key that reads numbers as numbers, so that s2 comes before s10."""
    parts = re.split(r"(\d+)", name.casefold())
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], name


def originals(X: ArrayLike) -> np.ndarray:
    """For each row of X (n, d), the index of the first row identical to it: (n,)."""
    X = np.asarray(X)
    _, group, counts = np.unique(X.sum(axis=1), return_inverse=True, return_counts=True)
    first = np.arange(len(X))
    seen: dict[bytes, int] = {}
    for i in np.flatnonzero(counts[group] > 1).tolist():  # only rows with equal sums can be twins
        first[i] = seen.setdefault(sha256(X[i] + 0).digest(), i)  # + 0 turns -0.0 into 0.0
    return first


class Faces:
    """Images (n, h, w) in [0, 1] and labels (n,), ordered by person and otherwise as given.

    uint8 images are divided by 255. Without labels, all images share the label 1.
    `files` names each image, and `given_split` is the (train, test) indices that came with the
    data. A reader also sets `left_out`, pairs of (file, reason); `unused`, how many images each of
    those holds; `person_from`, the field that names the person; and `notes` for the user.
    """

    def __init__(
        self,
        images: ArrayLike,
        labels: ArrayLike | None = None,
        *,
        name: str = "faces",
        files: Sequence[str] | None = None,
        left_out: Sequence[tuple[str, str]] = (),
        given_split: Sequence[ArrayLike] | None = None,
        credit: str = "",
        unused: Mapping[str, int] | None = None,
        person_from: str = "",
        notes: Sequence[str] = (),
    ) -> None:
        images = _checked_images(images)
        self.labelled = labels is not None
        labels = _checked_labels(np.ones(len(images)) if labels is None else labels, len(images))
        people, person = np.unique(labels, return_inverse=True)
        if people.dtype.kind == "U":
            person = np.argsort(sorted(range(len(people)), key=lambda i: natural(people[i])))[
                person
            ]
        order = np.argsort(person, kind="stable")
        starts, counts = np.unique(person[order], return_index=True, return_counts=True)[1:]
        in_order = (np.diff(person) >= 0).all()  # then a large set need not be copied

        self.images: np.ndarray = np.ascontiguousarray(images if in_order else images[order])
        self.labels: np.ndarray = labels[order]
        self.people: np.ndarray = self.labels[starts]
        self.counts: np.ndarray = counts
        self.name, self.credit, self.left_out = name, credit, list(left_out)
        self.unused, self.person_from, self.notes = dict(unused or {}), person_from, list(notes)
        self.files = None if files is None else [files[i] for i in order]
        self.given_split = _follow(given_split, order)

    @property
    def X(self) -> np.ndarray:
        """The images as rows: (n, h * w)."""
        return self.images.reshape(len(self), -1)

    @property
    def shape(self) -> tuple[int, int]:
        """(height, width) of one image."""
        return self.images.shape[1], self.images.shape[2]

    @property
    def shots(self) -> np.ndarray:
        """Each image's place among its person's, from 0: (n,)."""
        return np.concatenate([np.arange(count) for count in self.counts])

    @cached_property
    def duplicates(self) -> list[tuple[int, ...]]:
        """The indices of each group of pixel-identical images."""
        groups: dict[int, list[int]] = {}
        for i, first in enumerate(originals(self.X)):
            groups.setdefault(first, []).append(i)
        return [tuple(group) for group in groups.values() if len(group) > 1]

    def __len__(self) -> int:
        return len(self.images)

    def __repr__(self) -> str:
        who = f"{len(self.people)} labels" if self.labelled else "no labels"
        line = f"<{self.name}: {len(self)} images of {self.shape[0]} x {self.shape[1]}, {who}>"
        return " ".join([line, *self.notes])

    def __getitem__(self, which: Any) -> "Faces":
        """The images picked by indices, a slice or a mask, again ordered by person."""
        keep = np.atleast_1d(np.arange(len(self))[which])
        return self._with(self.images[keep], keep)

    def resized(self, size: Size) -> "Faces":
        """The same faces at (height, width), or shrunk to at most `size` pixels each."""
        return self._with(resize(self.images, size), np.arange(len(self)))

    def subset(self, people: int | None = None, shots: Shots = None) -> "Faces":
        """The first `people`, and of each the first `shots` or those at the listed 1-based places.

        Listed shots come in the list's order. A person with fewer images keeps what there is.
        """
        return self[self.places(people, shots)]

    def places(self, people: int | None = None, shots: Shots = None) -> np.ndarray:
        """The indices of `subset(people, shots)`."""
        if people is not None and not 1 <= people <= len(self.people):
            raise ValueError(f"people = {people}, but {self.name} allows 1 to {len(self.people)}.")
        most = self.counts.max()
        listed = np.asarray(most if shots is None else shots)
        asked = listed.ravel()
        if not 0 < len(asked) == len(set(asked) & set(range(1, most + 1))):
            raise ValueError(f"shots = {shots}, but {self.name} allows 1 to {most}, once each.")
        asked = asked.astype(int) - 1 if listed.ndim else np.arange(int(asked[0]))
        own = zip(np.cumsum(self.counts) - self.counts, self.counts[:people])
        return np.concatenate([start + asked[asked < count] for start, count in own])

    def _with(self, images: np.ndarray, keep: np.ndarray) -> "Faces":
        same = "name", "left_out", "credit", "unused", "person_from", "notes"
        return Faces(
            images,
            self.labels[keep] if self.labelled else None,
            files=None if self.files is None else [self.files[i] for i in keep],
            given_split=_follow(self.given_split, keep),
            **{key: getattr(self, key) for key in same},
        )


def _follow(split: Sequence[ArrayLike] | None, keep: np.ndarray) -> tuple[np.ndarray, ...] | None:
    """Where the images of a split are once the set is reordered or cut to `keep`."""
    return None if split is None else tuple(np.flatnonzero(np.isin(keep, side)) for side in split)


def _checked_images(images: ArrayLike) -> np.ndarray:
    if isinstance(images, list | tuple) and len({np.shape(image) for image in images}) > 1:
        raise ValueError("The images differ in size: load them with load_faces(path, size=...).")
    images = np.asarray(images)
    if images.ndim != 3 or not images.size:
        raise ValueError(
            f"Images must have shape (n, height, width) with n >= 1, not {images.shape}."
        )
    images = images / 255 if images.dtype == np.uint8 else images.astype(float, copy=False)
    low, high = images.min(), images.max()
    if np.isnan(low):
        bad = np.isnan(images).any(axis=(1, 2)).argmax()
        raise ValueError(f"The image at index {bad} has NaN pixels: fill them in or remove it.")
    if low < 0 or high > 1:
        raise ValueError(
            f"Pixels run from {low:g} to {high:g}: scale them to [0, 1], or pass them as uint8."
        )
    return images


def _checked_labels(labels: ArrayLike, n: int) -> np.ndarray:
    labels = np.asarray(labels)
    if labels.shape not in [(n,), (n, 1)]:
        raise ValueError(f"{n} images need {n} labels, but the labels have shape {labels.shape}.")
    labels = labels.ravel()
    if labels.dtype == object:
        labels = np.array(labels.tolist())
    if labels.dtype.kind not in "iuf":
        return labels.astype(str)
    if not np.isfinite(labels).all() or (labels % 1).any():
        raise ValueError("Labels must be whole numbers or names, and none may be missing.")
    return labels.astype(int)
