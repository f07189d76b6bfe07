"""What an estimator can tell `evaluate`: which shortcuts are safe, and that the data fall short."""

from enum import Flag, auto
from inspect import getattr_static, getmembers_static, isfunction
from typing import Any

from sklearn.preprocessing import Normalizer, StandardScaler


class CannotFit(ValueError):
    """The data cannot support what was asked. `evaluate` makes a note of this, and goes on."""


class Promise(Flag):
    """What a class may declare, as in `promises = Promise.PRODUCTS | Promise.NESTED`."""

    NONE = 0
    PRODUCTS = auto()  # it needs no more of the rows than their inner products
    NESTED = auto()  # its first K columns are what it would give for K
    PER_IMAGE = auto()  # it learns nothing, and treats each row alone
    STAGED = auto()  # its method `stages(n)` lists steps that equal it, for a set of n images


def behaves_as(estimator: Any, kind: type) -> bool:
    """Whether it is a `kind` that has replaced none of its methods but the constructor."""
    own = type(estimator)
    if own is kind or not issubclass(own, kind):
        return own is kind
    methods = (pair for pair in getmembers_static(kind, isfunction) if pair[0] != "__init__")
    return all(getattr_static(own, name) is f for name, f in methods)


def promised(estimator: Any) -> Promise:
    """A subclass that overrides a method inherits no promise."""
    for kind in type(estimator).__mro__:
        if "promises" in vars(kind):
            return estimator.promises if behaves_as(estimator, kind) else Promise.NONE
    centres = type(estimator) is StandardScaler and not estimator.with_std
    rescales = type(estimator) is Normalizer and estimator.norm == "l2"
    return Promise.PRODUCTS if centres or rescales else Promise.NONE
