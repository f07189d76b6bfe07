"""Whether one method really beats another on the same splits."""

from enum import Enum

import numpy as np
import pandas as pd
from scipy.special import bdtr, stdtr

SPLIT = ["splitter", "n_train", "split"]


def completed(results: pd.DataFrame) -> pd.DataFrame:
    """A table of accuracies from elsewhere counts as one splitter, that halves a small set."""
    usual = {"splitter": "", "train_size": 1, "test_size": 1}
    return results.assign(**{name: usual[name] for name in usual if name not in results})


class Verdict(Enum):
    BEATS = "beats"
    TRAILS = "trails"
    TIES = "ties"
    UNCLEAR = "unclear"
    NOT_RUN = "not run"

    def __str__(self) -> str:
        return self.value


class Comparison:
    """Two selections of `evaluate`'s table, each with a row per split, paired by split.

    `gain` and `sd` are in points of accuracy, first less second; `ahead` and `behind` count
    `splits`. The `verdict` is BEATS or TRAILS only if `p`, two-sided, is under 0.05.
    """

    def __init__(self, first: pd.DataFrame, second: pd.DataFrame) -> None:
        first, second = completed(first), completed(second)
        if first.duplicated(SPLIT).any() or second.duplicated(SPLIT).any():
            raise ValueError(
                "Each side needs a row per split: select one method, classifier and K."
            )
        pairs = first.merge(second, on=SPLIT, suffixes=("", "_2"))
        if pairs.empty and len(first) and len(second):
            raise ValueError("The two sides share no split: evaluate both with the same splitter.")
        pairs = pairs.dropna(subset=["accuracy", "accuracy_2"])
        gains = (100 * (pairs.accuracy - pairs.accuracy_2)).round(9)
        self.gain, self.sd, self.splits = float(gains.mean()), float(gains.std()), len(gains)
        self.ahead, self.behind = int((gains > 0).sum()), int((gains < 0).sum())
        self.p, self.verdict = np.nan, Verdict.TIES if self.splits else Verdict.NOT_RUN
        if not gains.any():
            return
        tested, both = pairs.test_size.mean(), pairs.accuracy.mean() + pairs.accuracy_2.mean()
        differ = tested * min(both, 2 - both)  # the most test images on which they can disagree
        if self.sd > 1e-6:
            # All splits share the luck of one set of images. Nadeau and Bengio's term for it (2003)
            # overshoots when few images train, so it stops at twice what counting allows.
            luck = min(self.sd**2 * tested / pairs.train_size.mean(), 2e4 * differ / tested**2)
            t = abs(self.gain) / np.sqrt(self.sd**2 / self.splits + luck)
            self.p = 2 * stdtr(self.splits - 1, -t)
        else:  # no spread to go by: McNemar's test, as if they disagreed all that they could
            differ, lead = round(differ), round(tested * abs(self.gain) / 100)
            self.p = min(1.0, 2 * bdtr((differ - lead) // 2, differ, 0.5))
        clear = Verdict.BEATS if self.gain > 0 else Verdict.TRAILS
        self.verdict = clear if self.p < 0.05 else Verdict.UNCLEAR

    def words(self, first: str, second: str) -> str:
        """The verdict and its evidence, as a clause."""
        gap, one = f"{abs(self.gain):.1f} points", self.splits == 1
        tally = {"ahead": self.ahead, "behind": self.behind}
        record = " and ".join(f"{word} on {n}" for word, n in tally.items() if n)
        where = "on this one split" if one else f"({record} of {self.splits} splits)"
        side = (
            f"{gap} {'above' if self.gain > 0 else 'below'}"
            if gap != "0.0 points"
            else "level with"
        )
        return {
            Verdict.BEATS: f"{first} beats {second} by {gap} {where}",
            Verdict.TRAILS: f"{first} trails {second} by {gap} {where}",
            Verdict.TIES: f"{first} ties with {second} {where if one else 'on every split'}",
            Verdict.UNCLEAR: f"{first} is {side} {second} {where}"
            + ", which is too close to call on so few images" * (side != "level with"),
            Verdict.NOT_RUN: f"{first} could not be compared with {second} on these data",
        }[self.verdict]

    def __repr__(self) -> str:
        return f"<Comparison: {self.words('the first', 'the second')}>"
