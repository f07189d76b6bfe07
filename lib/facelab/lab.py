"""lab.toml as one frozen object: the faces, and the splits, K and train counts that they allow."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from .data.faces import Faces
from .experiment.splits import FirstSplit, GivenSplit, OddEvenSplit, RandomSplits, by_person
from .methods.pca import PCA
from .readers.load import load_faces
from .settings import Settings, read
from .skipping import Unsupported

FULL, SMALL, TINY = 112 * 92, 56 * 46, 28 * 23  # pixels an image, at most
MOST_IMAGES, MOST_PEOPLE = 2500, 200  # unless lab.toml chooses, so that a report takes minutes


def distinct(faces: Faces) -> dict[Any, int]:
    return {person: len(rows) for person, rows in by_person(faces.X, faces.labels).items()}


@dataclass(frozen=True)
class Lab:
    """The first data set that the settings name, and the protocol for it."""

    settings: Settings = field(default_factory=read)
    chosen: Faces | None = None  # faces to use in place of those that the settings name

    @cached_property
    def loaded(self) -> Faces:
        """The whole set, as it was read."""
        entry = self.settings.data[0]
        options = {k: v for k, v in entry.items() if k not in ("name", "people", "shots")}
        faces = load_faces(size=options.pop("size", FULL), **options)
        faces.name = entry.get("name", faces.name)
        return faces

    @cached_property
    def faces(self) -> Faces:
        """The part that the experiments use. Notebook 01 says what is not in it."""
        if self.chosen is not None:
            return self.chosen
        faces, entry = self.loaded, self.settings.data[0]
        if "people" in entry or "shots" in entry:
            faces = faces.subset(entry.get("people"), entry.get("shots"))
        if self.kind != "given":
            testable = [person for person, n in distinct(faces).items() if n > 1]
            if 2 <= len(testable) < len(faces.people):
                faces = faces[np.isin(faces.labels, testable)]
            if "people" not in entry and "shots" not in entry:
                faces = manageable(faces)
        if len(faces) < 6 or min(faces.shape) < 8:
            raise ValueError(f"The report needs at least 6 images of 8 x 8 pixels, not {faces}.")
        return faces

    @cached_property
    def small(self) -> Faces:
        return self.faces.resized(SMALL)

    @cached_property
    def tiny(self) -> Faces:
        return self.faces.resized(TINY)

    @cached_property
    def modest(self) -> "Lab":
        """For slow comparisons: small copies of up to 50 people and 600 images, evenly picked."""
        own = list(by_person(self.faces.X, self.faces.labels).values())[:50]
        each = min(20, 600 // len(own))
        picks = [rows[np.linspace(0, len(rows) - 1, each).round().astype(int)] for rows in own]
        settings = replace(self.settings, split=None, train=None, ks=None)
        return Lab(settings, self.small[np.unique(picks)])

    @cached_property
    def labs(self) -> dict[str, "Lab"]:
        """A Lab for each data set that the settings name, this one first."""
        labs = {self.faces.name: self}
        for number, entry in enumerate(self.settings.data[1:], 2):
            lab = Lab(replace(self.settings, data=(entry,)))
            labs[lab.faces.name + f" ({number})" * (lab.faces.name in labs)] = lab
        return labs

    @property
    def sets(self) -> dict[str, Faces]:
        """Every named set. Raises if one cannot be read, or cannot follow the protocol."""
        return {name: lab.faces for name, lab in self.labs.items() if lab.ks}

    @property
    def seed(self) -> int:
        return self.settings.seed

    @cached_property
    def fewest(self) -> int:
        """The number of distinct images of the person who has fewest."""
        return min(distinct(self.faces).values())

    @property
    def can_recognise(self) -> bool:
        return len(self.faces.people) > 1 and (self.fewest > 1 or self.kind == "given")

    def need(self, people: int = 2, images: int = 2) -> None:
        """End this section with one line, unless there are so many people with so many images."""
        has = len(self.faces.people)
        if has < people or self.fewest < images:
            lack = f"only {has}" if has < people else f"someone with only {self.fewest}"
            who = f"at least {people} people with " * (people > 1)
            raise Unsupported(
                f"This part needs {who}{images} or more distinct images each, but "
                f"{self.faces.name} has {lack if self.faces.labelled else 'no labels'}."
            )

    @property
    def kind(self) -> str:
        return self.settings.split or "random"

    @property
    def repeats(self) -> int:
        """How many random splits: 20, or fewer on a large set, where each is a larger sample."""
        return self.settings.repeats or int(np.clip(8000 // len(self.faces), 3, 20))

    @property
    def train(self) -> Any:
        """Training images per person: as set, or from a half to 70 % of them, up to 5 to 7."""
        low, high = np.clip([self.fewest // 2, self.fewest * 7 // 10], 1, [5, 7]).tolist()
        return self.settings.train or (low if low == high or self.kind == "first" else (low, high))

    @property
    def train_counts(self) -> list[int]:
        """The train counts that sliders offer."""
        return list(range(1, min(self.fewest, 10)))

    def random(self, n_train: Any, most: int | None = None) -> RandomSplits:
        """The lab's random splits at another train count; only the first `most`, if given."""
        return RandomSplits(n_train, min(self.repeats, most or self.repeats), self.seed)

    @property
    def splits(self) -> Any:
        """The splitter of the headline results."""
        return self.random(self.train) if self.kind == "random" else self.fixed

    @property
    def fixed(self) -> Any:
        """The splitter of the worked examples: one split, with no chance in it."""
        if self.kind in ("given", "odd-even"):
            return GivenSplit(self.faces) if self.kind == "given" else OddEvenSplit()
        return FirstSplit(self.train[0] if isinstance(self.train, tuple) else self.train)

    @cached_property
    def example(self) -> tuple[np.ndarray, np.ndarray]:
        """The fixed split's training and test rows. Without people, the last quarter tests."""
        X, y = self.faces.X, self.faces.labels
        if not self.can_recognise:
            return next(FirstSplit(0.75).split(X, np.zeros(len(X))))
        try:
            next(self.splits.split(X, y))
        except ValueError as error:
            raise ValueError(
                f"Check split and train in lab.toml for {self.faces.name}: {error}"
            ) from None
        return next(self.fixed.split(X, y))

    @cached_property
    def n_train(self) -> int:
        """The train count nearest to the fixed split's."""
        usual = round(len(self.example[0]) / len(self.faces.people))
        return max(1, min(usual, self.fewest - 1, 9))

    @cached_property
    def ks(self) -> list[int]:
        """The values of K: as set, or up to 16 even steps. None exceeds the training rank."""
        rank = PCA().fit(self.tiny.X[self.example[0]]).n_components_
        if rank < len(self.example[0]) - 1:  # shrinking may be what lowered it
            rank = PCA().fit(self.faces.X[self.example[0]]).n_components_
        step = next((step for step in (1, 2, 5) if rank // step <= 16), 10)
        ks = sorted({k for k in self.settings.ks or range(step, 161, step) if k <= rank})
        if not ks:
            raise ValueError(f"ks in lab.toml: {self.faces.name} allows no K above {rank}.")
        return ks

    @property
    def k(self) -> int:
        """A typical K, for examples that need just one."""
        return self.ks[min(3, len(self.ks) - 1) if self.ks[-1] > 80 else len(self.ks) * 2 // 3]

    @property
    def protocol(self) -> str:
        """The headline split in words."""
        if not self.can_recognise:
            return "the first three quarters of the images train"
        train = self.train
        amount = "{} to {}".format(*train) if isinstance(train, tuple) else train
        amount = f"{train:.0%} of the" if isinstance(train, float) else amount
        return {
            "random": f"{amount} images per person train, drawn at random {self.repeats} times",
            "first": f"the first {amount} images per person train",
            "odd-even": "each person's odd-numbered images train",
            "given": "the split that came with the data",
        }[self.kind]


def manageable(faces: Faces) -> Faces:
    """A large set, cut to its first people and their first images."""
    if len(faces) <= MOST_IMAGES and (len(faces.people) <= MOST_PEOPLE or faces.counts.max() == 1):
        return faces
    if faces.counts.max() == 1:
        return faces.subset(people=MOST_IMAGES)
    people = min(len(faces.people), MOST_PEOPLE)
    return faces.subset(people, min(MOST_IMAGES // people, int(faces.counts.max())))
