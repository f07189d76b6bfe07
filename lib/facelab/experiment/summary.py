"""Summaries of the table that `evaluate` returns."""

import pandas as pd


def error_table(results: pd.DataFrame) -> pd.DataFrame:
    """Error in % as text: a row per method and classifier, a column per train count.

    Several splits give mean ± sd. K is the dimension really used. A cell that could not run
    on every split has a star, and the reason is in a last column.
    """
    keys = ["method", "classifier"]
    if results.duplicated([*keys, "n_train", "split"]).any():
        raise ValueError("error_table takes one K and one kind of split: select those rows first.")
    rows = []
    for (method, classifier), group in results.groupby(keys, sort=False):
        ks = group.dropna(subset="accuracy").k
        used = "–".join(str(k) for k in sorted({ks.min(), ks.max()})) if len(ks) else ""
        row = {"Method": method, "Classifier": classifier, "K": used}
        for n, cell in group.groupby("n_train", sort=False):
            error = 100 * (1 - cell.accuracy.dropna()) + 1e-9  # a half rounds up everywhere
            text = f"{error.mean():.1f}" if len(error) else "n/a"
            text += f" ± {error.std():.1f}" if len(error) > 1 else ""
            row[str(n)] = text + "*" * (len(error) < len(cell))
        row["* Why not"] = " ".join(group.note[group.note != ""].unique())
        rows.append(row)
    table = pd.DataFrame(rows).set_index(["Method", "Classifier"])
    why = table.pop("* Why not")
    return table.assign(**{"* Why not": why}) if (why != "").any() else table


def compare(results: pd.DataFrame, first: str, second: str, by: str = "method") -> pd.DataFrame:
    """Paired differences in accuracy, first less second, in percentage points.

    `by` is "method" or "classifier". Gives the mean gain, its sd over the splits, and on how
    many splits the first was ahead and behind.
    """
    keys = ["classifier" if by == "method" else "method", "n_train"]
    sides = [results[results[by] == name].dropna(subset="accuracy") for name in (first, second)]
    for name, side in zip((first, second), sides):
        if side.empty:
            raise ValueError(f"There are no results for the {by} {name!r}.")
    swept = [side.duplicated([*keys, "split"]).any() for side in sides]
    pairs = sides[0].merge(sides[1], on=[*keys, "split", *["k"] * all(swept)])
    if any(swept):
        pairs["k"] = pairs["k" if all(swept) else "k_x" if swept[0] else "k_y"]
        keys.append("k")
    gain = 100 * (pairs.accuracy_x - pairs.accuracy_y)
    groups = pairs.assign(gain=gain, ahead=gain > 0, behind=gain < 0).groupby(keys, sort=False)
    return groups.agg(
        gain=("gain", "mean"),
        sd=("gain", "std"),
        ahead=("ahead", "sum"),
        behind=("behind", "sum"),
        splits=("gain", "size"),
    )
