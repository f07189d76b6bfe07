"""Summaries of the table that `evaluate` returns."""

import pandas as pd

from .comparison import SPLIT, Comparison, completed


def protocol(results: pd.DataFrame) -> list[str]:
    """The fewest columns that tell the splitters apart."""
    return ["n_train"] + ["splitter"] * bool(
        results.groupby("n_train").splitter.nunique().max() > 1
    )


def error_table(results: pd.DataFrame) -> pd.DataFrame:
    """Error in % as text: a row per method, classifier and swept K, a column per train count.

    Several splits give mean ± sd. K is the dimension really used. A cell that could not run
    on every split has a star, and the reason is in a last column.
    """
    results = completed(results)
    keys, columns, rows = ["method", "classifier"], protocol(results), []
    if results.duplicated([*keys, *SPLIT, "k"]).any():
        raise ValueError("The table holds some results twice: select one experiment's rows first.")
    for (method, classifier), whole in results.groupby(keys, sort=False):
        swept = whole.duplicated(SPLIT).any()
        for _, group in whole.groupby("k") if swept else [(None, whole)]:
            ks = (group if swept else group.dropna(subset="accuracy")).k
            used = "–".join(str(k) for k in sorted({ks.min(), ks.max()})) if len(ks) else ""
            row = {"Method": method, "Classifier": classifier, "K": used}
            for heading, cell in group.groupby(columns, sort=False):
                error = 100 * (1 - cell.accuracy.dropna()) + 1e-9  # a half rounds up everywhere
                text = f"{error.mean():.1f}" if len(error) else "n/a"
                text += f" ± {error.std():.1f}" if len(error) > 1 else ""
                row[str(heading[-1])] = text + "*" * (len(error) < len(cell))
            notes = filter(None, group.note.dropna().unique())  # a CSV file turns "" into NaN
            rows.append(row | {"* Why not": " ".join(notes)})
    table = pd.DataFrame(rows).set_index(["Method", "Classifier"])
    why = table.pop("* Why not")
    return table.assign(**{"* Why not": why}) if (why != "").any() else table


def compare(results: pd.DataFrame, first: str, second: str, by: str = "method") -> pd.DataFrame:
    """A `Comparison` of two methods, or two classifiers, in each setting that both were run in."""
    sides = [completed(results[results[by] == name]) for name in (first, second)]
    for name, side in zip((first, second), sides):
        if side.empty:
            raise ValueError(f"There are no results for the {by} {name!r}.")
    other = "classifier" if by == "method" else "method"
    swept = [side.duplicated([other, *SPLIT]).any() for side in sides]
    keys = [other, *protocol(pd.concat(sides)), *["k"] * any(swept)]
    if any(swept):  # what has one K stands at every K of the other
        ks = sides[swept.index(True)].k.drop_duplicates()
        sides = [
            s if own else s.drop(columns="k").merge(ks, "cross") for s, own in zip(sides, swept)
        ]
    a, b = (dict(list(side.groupby(keys, sort=False))) for side in sides)
    found = {key: vars(Comparison(a[key], b[key])) for key in a if key in b}
    if not found:
        raise ValueError(f"{first} and {second} share no {other}, splitter and K.")
    index = pd.MultiIndex.from_tuples(found, names=keys)
    return pd.DataFrame(
        found.values(), index, ["gain", "sd", "ahead", "behind", "splits", "verdict"]
    )
