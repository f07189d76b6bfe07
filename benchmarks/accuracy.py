"""InvariantPCA's error beside PCA's and LDA's, on ORL and on any sets that are named."""

import sys

import pandas as pd
from scipy.stats import gmean

import facelab as fl


def errors(faces, counts):
    """Mean error in % over 20 random splits. LDA gets the better of the two metrics."""
    splits = [fl.RandomSplits(count) for count in counts]
    new = {
        "No labels": fl.InvariantPCA(faces.shape),
        "Labels": fl.InvariantPCA(faces.shape, supervised=True),
    }
    euclidean = fl.evaluate(faces, {"PCA": fl.PCA(), "LDA": fl.LDA()}, {"e": fl.KNN()}, splits)
    cosine = fl.evaluate(faces, {"LDA": fl.LDA()} | new, {"c": fl.KNN(metric="cosine")}, splits)
    mean = (
        pd.concat([euclidean, cosine]).groupby(["n_train", "method", "classifier"]).accuracy.mean()
    )
    return 100 * (1 - mean.groupby(["n_train", "method"]).max().unstack())


if __name__ == "__main__":
    orl = fl.load_faces(size=(56, 46))
    sets = {"ORL": orl, "ORL, people 1-20": orl[:200], "ORL, people 21-40": orl[200:]}
    sets |= {
        faces.name: faces for faces in (fl.load_faces(path, 112 * 92) for path in sys.argv[1:])
    }
    print("| Set | Train | PCA | LDA | No labels | Labels | Ratios |\n" + "|---" * 7 + "|")
    for name, faces in sets.items():
        table = errors(faces, [1, 2, 3, 5] if faces.name == "ORL" else [5])
        two = table.loc[2:]
        ratios = table["No labels"] / table.PCA, two.Labels / two.PCA, two.Labels / two.LDA
        columns = [" / ".join(map(str, table.index))]
        columns += [" / ".join(f"{e:.1f}" for e in table[m].dropna()) for m in ("PCA", "LDA")]
        columns += [" / ".join(f"{e:.2f}" for e in table[m]) for m in ("No labels", "Labels")]
        columns += [", ".join(f"{gmean(ratio):.2f}" for ratio in ratios)]
        print(f"| {name} | {' | '.join(columns)} |", flush=True)
