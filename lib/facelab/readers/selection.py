"""The part of a set that a report uses, and the one reason for each image that it does not."""

import numpy as np
import pandas as pd

from ..data.faces import Faces, originals

MOST_IMAGES, MOST_PEOPLE = 2500, 200  # unless lab.toml chooses, so that a report takes minutes
Omission = tuple[str, int, str]  # a person or a file, how many images, and why


def select(
    faces: Faces, people: int | None, shots: int | tuple | None, given: bool, exact: bool
) -> tuple[Faces, list[Omission]]:
    """`given` keeps twins, as the data's own split does; `exact` keeps all that it names."""
    omitted = [(name, faces.unused.get(name, 0), why) for name, why in faces.left_out]
    rows = np.arange(len(faces))

    def keep(kept: np.ndarray, why: str) -> np.ndarray:
        lost = pd.Series(faces.labels[np.setdiff1d(rows, kept)]).value_counts(sort=False)
        omitted.extend((str(p) if faces.labelled else faces.name, n, why) for p, n in lost.items())
        return kept

    rows = keep(faces.places(people), f"not among the first {people} people, as lab.toml asks")
    rows = keep(faces.places(people, shots), "not among the shots that lab.toml asks for")
    trains = np.zeros(len(faces), bool)
    if given and faces.given_split:
        trains[faces.given_split[0]] = True
        rows = keep(rows[np.isin(rows, np.hstack(faces.given_split))], "not in the data's split")
    first = rows[originals(faces.X if np.array_equal(rows, range(len(faces))) else faces.X[rows])]
    distinct = pd.Series(faces.labels[rows[first == rows]]).value_counts()
    if not given:
        names = faces.files or [f"{p}, image {i + 1}" for p, i in zip(faces.labels, faces.shots)]
        omitted += [(names[i], 1, f"a copy of {names[j]}") for i, j in zip(rows, first) if i != j]
        rows = rows[first == rows]
    if not exact and (distinct > 1).sum() > 1:
        testable = np.isin(faces.labels[rows], distinct.index[distinct > 1].tolist())
        rows = keep(rows[testable], "only one distinct image, so none to test")
    if not (exact or people or shots):
        most = MOST_PEOPLE if distinct.max() > 1 else MOST_IMAGES
        early = pd.factorize(faces.labels[rows])[0] < most
        rows = keep(rows[early], f"past the {most:,} people of a report; set people to overrule")
        place = pd.Series(rows).groupby([faces.labels[rows], trains[rows]]).cumcount().to_numpy()
        each = (np.bincount(place).cumsum() <= MOST_IMAGES).sum()  # as many as the limit allows
        why = f"past the {MOST_IMAGES:,} images of a report; set shots to overrule"
        rows = keep(rows[place < each], why)
    return faces if np.array_equal(rows, range(len(faces))) else faces[rows], omitted
