"""PCA face recognition: the library behind the notebooks."""

import lazy_loader

# The names are in __init__.pyi, where editors read them. Each is imported on first use, so that
# `facelab --help` need not wait for scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
