"""PCA face recognition: the library behind the notebooks."""

from importlib import import_module
from typing import Any

# Imported on first use, so that `facelab --help` need not wait for scikit-learn.
_MODULES = {
    "Faces": "data.faces",
    "load_faces": "data.load",
    "PCA": "methods.pca",
    "LDA": "methods.graph",
    "LPP": "methods.graph",
    "NPE": "methods.graph",
    "LLE": "methods.lle",
    "InvariantPCA": "methods.invariant",
    "check_pca": "methods.check",
    "KNN": "classifiers.knn",
    "SVM": "classifiers.svm",
    "SRC": "classifiers.src",
    "FirstSplit": "experiment.splits",
    "RandomSplits": "experiment.splits",
    "OddEvenSplit": "experiment.splits",
    "GivenSplit": "experiment.splits",
    "evaluate": "experiment.evaluate",
    "compare": "experiment.summary",
    "error_table": "experiment.summary",
    "Lab": "lab",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'facelab' has no attribute {name!r}")
    return getattr(import_module(f"facelab.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
