"""lab.toml as one frozen object: the faces, and the splits, K and train counts that they allow."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .data.faces import Faces
from .experiment.splits import FirstSplit, GivenSplit, OddEvenSplit, RandomSplits, by_person
from .methods.pca import PCA
from .phrases import phrase
from .readers.load import load_faces
from .readers.selection import select
from .settings import Mistake, Settings, briefly, read
from .skipping import Unsupported

FULL, SMALL, TINY = 112 * 92, 56 * 46, 28 * 23  # pixels an image, at most


@dataclass(frozen=True)
class Lab:
    """The first data set that the settings name, and the protocol for it."""

    settings: Settings = field(default_factory=read)
    chosen: Faces | None = None  # faces to use in place of those that the settings name

    @cached_property
    @briefly()
    def loaded(self) -> Faces:
        """The whole set, as it was read."""
        entry = self.settings.data[0]
        options = {k: v for k, v in entry.items() if k not in ("name", "people", "shots")}
        faces = load_faces(size=options.pop("size", FULL), **options)
        faces.name = entry.get("name", faces.name)
        return faces

    @cached_property
    @briefly()
    def _selection(self) -> tuple[Faces, list]:
        if self.chosen is not None:
            return self.chosen, []
        people, shots = map(self.settings.data[0].get, ("people", "shots"))
        exact = self.settings.split == "given"
        return select(self.loaded, people, shots, self.kind == "given", exact)

    @cached_property
    def faces(self) -> Faces:
        """Exactly the images that the splits use."""
        faces = self._selection[0]
        if self.chosen is None and (len(faces) < 6 or min(faces.shape) < 8):
            raise Mistake(f"A report needs 6 distinct images of 8 x 8 pixels or more, not {faces}.")
        return faces

    @property
    def left_out(self) -> pd.DataFrame:
        """Each file and person on disk that is not wholly in `faces`, and why."""
        return pd.DataFrame(self._selection[1], columns=["What", "Images", "Reason"])

    @cached_property
    def small(self) -> Faces:
        return self.faces.resized(SMALL)

    @cached_property
    def tiny(self) -> Faces:
        return self.faces.resized(TINY)

    @cached_property
    def modest(self) -> "Lab":
        """For slow comparisons: small copies of up to 50 people and 600 images, evenly picked."""
        own = list(by_person(self.faces.X, self.faces.labels).values())
        testable = [rows for rows in own if len(rows) > 1]
        own = (testable if len(testable) > 1 else own)[:50]
        each = min(20, 600 // len(own))
        picks = [rows[np.linspace(0, len(rows) - 1, each).round().astype(int)] for rows in own]
        settings = replace(self.settings, split="random", train=None, ks=None, k=None)
        return Lab(settings, self.small[np.unique(picks)])

    @cached_property
    def labs(self) -> dict[str, "Lab"]:
        """A Lab for each data set that the settings name, this one first."""
        labs = {self.faces.name: self}
        for number, entry in enumerate(self.settings.data[1:], 2):
            lab = Lab(replace(self.settings, data=(entry,), k=None))
            labs[lab.faces.name + f" ({number})" * (lab.faces.name in labs)] = lab
        return labs

    @property
    def sets(self) -> dict[str, Faces]:
        """Every named set. Raises if one cannot be read, or cannot follow the protocol."""
        return {name: lab.faces for name, lab in self.labs.items() if lab.k}

    @property
    def seed(self) -> int:
        return self.settings.seed

    @cached_property
    def fewest(self) -> int:
        """The number of distinct images of the person who has fewest."""
        return min(map(len, by_person(self.faces.X, self.faces.labels).values()))

    @property
    def can_recognise(self) -> bool:
        return len(self.faces.people) > 1 and (self.fewest > 1 or self.kind == "given")

    def need(self, people: int = 2, images: int = 2, training: int = 1) -> None:
        """End this section with one line, unless the data has so many people and images each."""

        def say(template: str, *values: Any) -> str:
            return phrase(template, self.settings.language).format(*values)

        faces, has = self.faces, len(self.faces.people)
        if has < people or self.fewest < images:
            lack = say("only {}", has) if has < people else say("someone with only {}", self.fewest)
            lack = lack if faces.labelled else say("no labels")
            who = "{} or more people with " * (people > 1)
            line = "This part needs " + who + "{} or more distinct images each, but {} has {}."
            raise Unsupported(say(line, *[people] * (people > 1), images, faces.name, lack))
        if (most := pd.Series(faces.labels[self.example[0]]).value_counts().max()) < training:
            line = "This part needs {} or more training images of someone, but the split gives {}."
            raise Unsupported(say(line, training, most))

    @cached_property
    @briefly()
    def kind(self) -> str:
        """The kind of split: as set, else the data's own if it tests anyone, else random."""
        if self.settings.split or self.settings.train:
            return self.settings.split or "random"
        faces = self.loaded if self.chosen is None else self.chosen
        rows = faces.places(*map(self.settings.data[0].get, ("people", "shots")))
        sides = [set(faces.labels[np.intersect1d(side, rows)]) for side in faces.given_split or ()]
        return "given" if sides and sides[0] & sides[1] else "random"

    @property
    def repeats(self) -> int:
        """How many random splits: 20, or fewer on a large set, where each is a larger sample."""
        return self.settings.repeats or int(np.clip(8000 // len(self.faces), 3, 20))

    @property
    def train(self) -> Any:
        """Training images per person: as set, or from a half to 70 % of them, up to 5 to 7."""
        low, high = np.clip([self.fewest // 2, self.fewest * 7 // 10], 1, [5, 7]).tolist()
        train = self.settings.train or (low if self.kind == "first" else (low, high))
        return train[0] if isinstance(train, tuple) and train[0] == train[1] else train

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
        with briefly(f"Check split and train in lab.toml for {self.faces.name}: "):
            next(self.splits.split(X, y))
        return next(self.fixed.split(X, y))

    @cached_property
    def n_train(self) -> int:
        """The train count nearest to the fixed split's."""
        usual = round(len(self.example[0]) / len(self.faces.people))
        return max(1, min(usual, self.fewest - 1, 9))

    @cached_property
    def rank(self) -> int:
        """The most components that the fixed split's training images give."""
        images, n = self.faces[self.example[0]], len(self.example[0])
        few = images.resized(max(TINY, 2 * n))  # quicker, but shrinking may lower the rank
        rank = PCA().fit(few.X).n_components_
        sure = rank == n - 1 or few.shape == images.shape
        return rank if sure else PCA().fit(images.X).n_components_

    @cached_property
    def ks(self) -> list[int]:
        """The values of K: as set, or up to 16 even steps, and `k`. None exceeds the rank."""
        step = next((step for step in (1, 2, 5) if self.rank // step <= 16), 10)
        ks = {k for k in self.settings.ks or range(step, 161, step) if k <= self.rank}
        if not ks or (self.settings.k or 0) > self.rank:
            key = f"k = {self.settings.k}" if ks else "ks"
            raise Mistake(f"{key} in lab.toml: {self.faces.name} allows no K above {self.rank}.")
        return sorted(ks | {self.settings.k or min(ks)})

    @property
    def k(self) -> int:
        """The K of the examples: as set, or the one nearest to 40 or to two thirds of the rank."""
        aim = self.settings.k or min(40, np.ceil(2 * self.rank / 3))
        return min(self.ks, key=lambda k: abs(np.log(k / aim)))

    @property
    def protocol(self) -> str:
        """The headline split, as a clause that can follow "when"."""
        if not self.can_recognise:
            return "the first three quarters of the images train"
        train = self.train
        amount = "{} to {}".format(*train) if isinstance(train, tuple) else train
        amount = f"{train:.0%} of the" if isinstance(train, float) else amount
        who = "image per person trains" if train == 1 else "images per person train"
        times = f" {self.repeats} times" * (self.repeats > 1)
        return {
            "random": f"{amount} {who}, drawn at random{times}",
            "first": f"the first {who}" if train == 1 else f"the first {amount} {who}",
            "odd-even": "each person's odd-numbered images train",
            "given": "the data's own split is used",
        }[self.kind]
