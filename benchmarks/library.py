"""Each of the library's jobs beside the same job done by a peer."""

import multiprocessing
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from operator import methodcaller as job

import numpy as np
import psutil
import sets
import spams
from scipy.linalg import subspace_angles
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LassoLars
from sklearn.manifold import LocallyLinearEmbedding
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import normalize
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import facelab as fl

KS = range(10, 161, 10)


class Work:
    """One set, split. Each method below is a job, and returns its answer."""

    def __init__(self, name, yale_b, threads):
        *_, count, repeats = sets.SIZES[name]
        self.faces, self.threads = sets.load(name, yale_b), threads
        X, y = self.faces.X, self.faces.labels
        self.splits = fl.RandomSplits(count, repeats)
        train, test = next(fl.FirstSplit(count).split(X, y))
        small = normalize(self.faces.resized(56 * 46).X)
        self.full, self.A, self.B, self.y = X[train], small[train], small[test], y[train]

    def sweep(self, classifier):
        judges = {"": classifier}
        table = fl.evaluate(self.faces, None, judges, self.splits, KS, n_jobs=self.threads)
        return table.accuracy.to_numpy()

    def peer_sweep(self, classifier):
        X, y, scores = self.faces.X, self.faces.labels, []
        for train, test in self.splits.split(X, y):
            solver = "covariance_eigh" if len(train) > X.shape[1] else "full"
            pca = PCA(KS[-1], svd_solver=solver)
            Z, new = pca.fit_transform(X[train]), pca.transform(X[test])
            scores += [classifier.fit(Z[:, :k], y[train]).score(new[:, :k], y[test]) for k in KS]
        return np.array(scores)

    def pca(self, model):
        return model.fit(self.full).explained_variance_

    def src(self):
        return fl.SRC().fit(self.A, self.y).predict(self.B[:200])

    def named(self, s):
        """The class residuals, from each person's own rows."""
        own = {person: self.y == person for person in np.unique(self.y)}
        left = [np.linalg.norm(self.B[:200] - s[:, i] @ self.A[i], axis=1) for i in own.values()]
        return np.array(list(own))[np.argmin(left, axis=0)]

    def spams(self):
        options = {"lambda1": 0.01, "mode": 2, "numThreads": self.threads}
        return self.named(spams.lasso(self.B[:200].T, D=self.A.T, **options).toarray().T)

    def lars(self):
        alpha = 0.01 * 100**2 / self.A.shape[1]  # scaled up by 100, or it stops short
        model = LassoLars(alpha, fit_intercept=False, precompute=True, fit_path=False)
        return self.named(model.fit(100 * self.A.T, 100 * self.B[:200].T).coef_)

    def project(self, model):
        return model.fit(self.A, self.y).transform(self.B)


def same_span(a, b):
    return subspace_angles(a, b).max() < 1e-4


def near(a, b):
    """The solvers' tolerances may move a few images."""
    return np.allclose(a, b, atol=0.0101)


def finite(a, b):
    """For peers that solve a related problem of the same size, not the same one."""
    return a.shape == b.shape and np.isfinite(a).all()


LLE = LocallyLinearEmbedding(n_components=80, n_neighbors=10, eigen_solver="dense")
# Our job, the check on the answers, and the peers, of which the quickest counts.
ROWS = {
    "PCA + SVM": (job("sweep", fl.SVM()), near, job("peer_sweep", SVC(kernel="linear", C=1000))),
    "PCA + 1-NN": (job("sweep", fl.KNN()), np.allclose, job("peer_sweep", KNeighborsClassifier(1))),
    "PCA fit": (
        job("pca", fl.PCA(160)),
        np.allclose,
        *(job("pca", PCA(160, svd_solver=s)) for s in ("full", "arpack", "covariance_eigh")),
    ),
    "SRC / SPAMS": (job("src"), np.array_equal, job("spams")),
    "SRC / LassoLars": (job("src"), np.array_equal, job("lars")),
    "LDA": (job("project", fl.LDA()), finite, job("project", LinearDiscriminantAnalysis())),
    "LLE": (job("project", fl.LLE(80, 10)), same_span, job("project", LLE)),
    "LPP / LLE": (job("project", fl.LPP(80, 10)), finite, job("project", LLE)),
    "NPE / LLE": (job("project", fl.NPE(80, 10)), finite, job("project", LLE)),
}


def peak(function, memory, every=0.01):
    """The result, the seconds and the most that memory() rose, in MB."""
    done, samples = threading.Event(), [memory()]

    def watch():
        while not done.wait(every):
            samples.append(memory())

    threading.Thread(target=watch, daemon=True).start()
    start = time.perf_counter()
    result = function()
    seconds = time.perf_counter() - start
    done.set()
    return result, seconds, (max(*samples, memory()) - samples[0]) / 1e6


def measure(function, name, yale_b, threads):
    """The answer, the first call's seconds and memory, and the best of up to five more calls."""
    work, process = Work(name, yale_b, threads), psutil.Process()
    with threadpool_limits(threads):
        answer, cold, memory = peak(lambda: function(work), lambda: process.memory_info().rss)
        times = [cold]
        while len(times) < 6 and sum(times) < 10:
            start = time.perf_counter()
            function(work)
            times.append(time.perf_counter() - start)
    return answer, cold, memory, min(times)


def fresh(*arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, *arguments).result()


def run(sizes, yale_b, threads, only):
    print("| Set | Work | Ours (s) | Peer (s) | Ratio | First call (s) | Memory (MB) |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for name in sizes:
        for row, (ours, agree, *peers) in ROWS.items():
            if only and not any(word in row for word in only):
                continue
            if row == "PCA fit" and np.prod(sets.SIZES[name][2]) > 2000:
                peers.pop()  # a covariance of that size takes minutes
            answer, cold, memory, warm = fresh(ours, name, yale_b, threads)
            runs = [fresh(peer, name, yale_b, threads) for peer in peers]
            theirs, their_cold, their_memory, their_warm = min(runs, key=lambda run: run[-1])
            assert agree(answer, theirs), f"{row} on {name}: the answers differ."
            print(
                f"| {name} | {row} | {warm:.3g} | {their_warm:.3g} | {their_warm / warm:.1f} "
                f"| {cold:.2f} / {their_cold:.2f} | {memory:.0f} / {their_memory:.0f} |",
                flush=True,
            )
