"""Each of the library's jobs beside the same job done by a peer."""

import time
import tracemalloc
from functools import partial
from operator import methodcaller as job

import numpy as np
import sets
import spams
from scipy.linalg import eigh, subspace_angles
from scipy.sparse import csr_array, diags_array, eye_array
from sklearn.base import clone
from sklearn.decomposition import PCA, KernelPCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LassoLars
from sklearn.manifold import LocallyLinearEmbedding
from sklearn.manifold._locally_linear import barycenter_kneighbors_graph
from sklearn.neighbors import KNeighborsClassifier, kneighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import facelab as fl

KS, FEW_KS = range(10, 161, 10), range(3, 40, 3)


class Work:
    """One set, split. Each method below is a job, and returns its answer."""

    def __init__(self, name, yale_b):
        *_, count, repeats = sets.SIZES[name]
        self.faces = sets.load(name, yale_b)
        X, y = self.faces.X, self.faces.labels
        self.splits = fl.RandomSplits(count, repeats)
        train, test = next(fl.FirstSplit(count).split(X, y))
        small = normalize(self.faces.resized(56 * 46).X)
        self.full, self.A, self.B, self.y = X[train], small[train], small[test], y[train]

    def sweep(self, method, classifier, ks=KS):
        table = fl.evaluate(self.faces, method, classifier, self.splits, ks, n_jobs=1)
        return table.accuracy.to_numpy()

    def sliced(self, method, classifier, ks=KS):
        """The sweep by hand: one fit a split, cut to each K."""
        X, y, scores = self.faces.X, self.faces.labels, []
        for train, test in self.splits.split(X, y):
            solver = "covariance_eigh" if len(train) > X.shape[1] else "full"
            model = PCA(ks[-1], svd_solver=solver) if method is None else clone(method)
            Z, new = model.fit_transform(X[train], y[train]), model.transform(X[test])
            scores += [classifier.fit(Z[:, :k], y[train]).score(new[:, :k], y[test]) for k in ks]
        return np.array(scores)

    def pca(self, model):
        return clone(model).fit(self.full).explained_variance_

    def pcas(self):
        """scikit-learn's exact solvers. A covariance of many pixels would take minutes."""
        wide = self.full.shape[1] > 2000
        solvers = ["full", "arpack"] if wide else ["covariance_eigh", "arpack"]
        return [partial(self.pca, PCA(160, svd_solver=solver)) for solver in solvers]

    def src(self):
        return fl.SRC().fit(self.A, self.y).predict(self.B[:200])

    def named(self, s):
        """The class residuals, from each person's own rows."""
        own = {person: self.y == person for person in np.unique(self.y)}
        left = [np.linalg.norm(self.B[:200] - s[:, i] @ self.A[i], axis=1) for i in own.values()]
        return np.array(list(own))[np.argmin(left, axis=0)]

    def spams(self):
        options = {"lambda1": 0.01, "mode": 2, "numThreads": 1}
        return self.named(spams.lasso(self.B[:200].T, D=self.A.T, **options).toarray().T)

    def lars(self):
        alpha = 0.01 * 100**2 / self.A.shape[1]  # scaled up by 100, or it stops short
        model = LassoLars(alpha, fit_intercept=False, precompute=True, fit_path=False)
        return self.named(model.fit(100 * self.A.T, 100 * self.B[:200].T).coef_)

    def project(self, model):
        return clone(model).fit(self.A, self.y).transform(self.B)

    def scipy(self, model):
        """LDA, LPP or NPE as one would write it: PCA, scikit-learn's graph, and `eigh`."""
        mean, n = self.A.mean(axis=0), len(self.A)
        A, D = self.A - mean, eye_array(n)
        values, V = eigh(A @ A.T if n <= len(mean) else A.T @ A, driver="evd")
        V, values = V[:, values > 1e-12 * values[-1]], values[values > 1e-12 * values[-1]]
        Z = V * values**0.5 if n <= len(mean) else A @ V
        if isinstance(model, fl.LPP):
            W = kneighbors_graph(A, model.n_neighbors)
            W = csr_array(W.maximum(W.T))
            D = diags_array(W.sum(axis=1))
            P = Z.T @ ((D - W) @ Z)
        else:
            if isinstance(model, fl.NPE):
                R = Z - barycenter_kneighbors_graph(A, model.n_neighbors) @ Z
            else:
                people, person = np.unique(self.y, return_inverse=True)
                R = Z - np.array([Z[self.y == p].mean(axis=0) for p in people])[person]
            P = R.T @ R
        B, r, k = Z.T @ (D @ Z), len(P), model.n_components or len(set(self.y)) - 1
        P[np.diag_indices(r)] += model.ridge_ * B.diagonal().mean()
        U = eigh(B, P, subset_by_index=(r - k, r - 1))[1]
        return (self.B - mean) @ (A.T @ (Z @ (U / values[:, None])) if n <= len(mean) else V @ U)

    def same_ridge(self, model):
        return [partial(self.scipy, clone(model).fit(self.A, self.y))]


def same_span(a, b):
    return subspace_angles(a, b).max() < 1e-4


def same_but_level(a, b):
    """Of several eigenvectors for 0, scikit-learn's LLE drops any one, and ours the constant."""
    return same_span(*(np.c_[Z, np.ones(len(Z))] for Z in (a, b)))


def near(a, b):
    """The solvers' tolerances may move a few images."""
    return np.allclose(a, b, atol=0.0101)


def related(a, b):
    """For a peer that solves a related problem of the same size. The SciPy row checks ours."""
    return a.shape == b.shape


NEAREST, KERNEL = KNeighborsClassifier(1), KernelPCA(160, kernel="rbf")
LLE = job("project", LocallyLinearEmbedding(n_components=80, n_neighbors=10, eigen_solver="dense"))
FISHER = make_pipeline(PCA(100, svd_solver="full"), LinearDiscriminantAnalysis())
SWEEP = partial(job, "sweep", fl.PCA())
# Our job, then each peer with the check on its answer. A peer's job may return a list of jobs to
# time in its place, of which the quickest counts.
ROWS = {
    "PCA + SVM": (SWEEP(fl.SVM()), {"": (job("sliced", None, SVC(kernel="linear", C=1000)), near)}),
    "PCA + 1-NN": (SWEEP(fl.KNN()), {"": (job("sliced", None, NEAREST), np.allclose)}),
    "PCA + 1-NN, one K": (
        SWEEP(fl.KNN(), [50]),
        {"": (job("sliced", None, NEAREST, [50]), np.allclose)},
    ),
    "PCA + LDA pipeline": (
        job("sweep", make_pipeline(fl.PCA(100), fl.LDA()), fl.KNN(), FEW_KS),
        {"": (job("sliced", FISHER, NEAREST, FEW_KS), related)},
    ),
    "KernelPCA": (
        job("sweep", KERNEL, fl.KNN()),
        {"": (job("sliced", KERNEL, NEAREST), np.allclose)},
    ),
    "PCA fit": (job("pca", fl.PCA(160)), {"": (job("pcas"), np.allclose)}),
    "SRC": (
        job("src"),
        {"SPAMS": (job("spams"), np.array_equal), "LassoLars": (job("lars"), np.array_equal)},
    ),
    "LLE": (job("project", fl.LLE(80, 10)), {"": (LLE, same_but_level)}),
}
for name, model, peer, theirs in [
    ("LDA", fl.LDA(), "scikit-learn", job("project", LinearDiscriminantAnalysis())),
    ("LPP", fl.LPP(80, 10), "LLE", LLE),
    ("NPE", fl.NPE(80, 10), "LLE", LLE),
]:
    peers = {peer: (theirs, related), "SciPy": (job("same_ridge", model), same_span)}
    ROWS[name] = job("project", model), peers
# Where a row runs, if not on every set but the largest.
WHERE = {"PCA + LDA pipeline": ["ORL"], "KernelPCA": ["ORL"], "PCA + 1-NN, one K": ["70,000"]}
WHERE["PCA + SVM"] = ["ORL", "38x64", "200x7", "400x10"]


def measure(function):
    """The least CPU time of up to five calls, the MB that a call allocates, and the answer."""
    tracemalloc.start()
    start, answer = time.process_time(), function()
    times, memory = [time.process_time() - start], tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    if isinstance(answer, list):
        return min(map(measure, answer), key=lambda run: run[0])
    # Tracing slows a call of many small steps, so only a long call is timed under it.
    while times[0] < 60 and len(times) < 6 and (len(times) == 1 or sum(times) < 3):
        start = time.process_time()
        function()
        times.append(time.process_time() - start)
    return min(times), memory, answer


def one_set(name, yale_b, only):
    work, known = Work(name, yale_b), {}
    for row, (ours, peers) in ROWS.items():
        wanted = not only or any(word in row for word in only)
        if not wanted or name not in WHERE.get(row, sets.SIZES.keys() - {"70,000"}):
            continue
        seconds, memory, answer = measure(partial(ours, work))
        for peer, (theirs, agree) in peers.items():
            if theirs not in known:
                known[theirs] = measure(partial(theirs, work))
            their_seconds, their_memory, their_answer = known[theirs]
            assert agree(answer, their_answer), f"{row} on {name}: the answers differ."
            print(
                f"| {name} | {row}{peer and ' / ' + peer} | {seconds:.3g} | {their_seconds:.3g} "
                f"| {their_seconds / seconds:.1f} | {memory:.0f} / {their_memory:.0f} |",
                flush=True,
            )


def run(sizes, yale_b, only):
    print("| Set | Work | Ours (s) | Peer (s) | Ratio | Memory (MB) |")
    print("|---|---|--:|--:|--:|--:|", flush=True)
    fl.SVM().fit(np.eye(2), [0, 1]).predict(np.eye(2))  # loading the compiled loops is not timed
    fl.SRC().fit(np.eye(2), [0, 1]).predict(np.eye(2))
    with threadpool_limits(1):
        for name in sizes:
            one_set(name, yale_b, only)
