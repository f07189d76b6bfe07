"""Mark a code exercise: try the student's function on small inputs, and name the likely slip."""

from collections.abc import Callable
from contextlib import redirect_stdout
from copy import deepcopy
from inspect import signature
from io import StringIO
from typing import Any

import numpy as np

from .answers import EXERCISES
from .check_pca import UNANSWERED, Verdict, check_pca, untouched


class Shown(Verdict):
    def _ipython_display_(self) -> None:
        """It has been printed, so it need not show again as the value of a cell."""


def same(value: Any, wanted: Any) -> bool:
    """Whether `value` is `wanted`, or one of a list of them."""
    if isinstance(wanted, list):
        return any(same(value, one) for one in wanted)
    try:
        close = np.allclose(np.asarray(value, float), wanted, rtol=1e-4, atol=1e-6, equal_nan=True)
        return close and np.shape(value) == np.shape(wanted)
    except (TypeError, ValueError):
        return isinstance(value, str) and value.lower() == str(wanted)


def shown(value: Any) -> str:
    if hasattr(value, "components_"):
        return f"a PCA with mean {shown(value.mean_)} and components {shown(value.components_)}"
    if isinstance(value, np.ndarray | np.number | float):
        text = np.array2string(np.asarray(value), precision=4, separator=", ", threshold=40)
        return " ".join(text.split())
    return repr(value)


def fault(function: Callable, marks: Callable, cases: tuple[tuple, ...]) -> str:
    """What is wrong with `function`, or "" if nothing is."""
    values, asked = [], []
    rights, slips = zip(*(marks(*deepcopy(case)) for case in cases))
    for case in cases:
        inputs = zip(signature(marks).parameters, map(shown, case))
        asked.append("With\n" + "".join(f"    {name} = {text}\n" for name, text in inputs))
        try:
            with redirect_stdout(StringIO()) as printed:
                values.append(function(*(given := deepcopy(case))))
        except Exception as error:
            return f"{asked[-1]}it stops with {type(error).__name__}: {error}"
        if values[-1] is None:
            slip = "Use return, not print." if printed.getvalue() else "Is a return missing?"
            return f"{asked[-1]}it returns nothing. {slip}"
        if not all(same(a, b) for a, b in zip(given, case) if isinstance(b, np.ndarray)):
            return f"{asked[-1]}it changes its input. Make a new array: X = X - m, not X -= m."
    hint = next((h for h in slips[0] if all(same(v, s[h]) for v, s in zip(values, slips))), None)
    for inputs_, value, right in zip(asked, values, rights):
        if hint != "" and not same(value, right):
            if hint is None and getattr(value, "shape", np.shape(right)) != np.shape(right):
                hint = (
                    f"It should be {f'of shape {right.shape}' if np.ndim(right) else 'one value'}."
                )
            elif hint is None and len(values) > 1 and len(set(map(shown, values))) == 1:
                hint = (
                    "Other inputs give the same. Use the arguments, not the notebook's variables."
                )
            return f"{inputs_}it returns {shown(value)}, not {shown(right)}.\n{hint or ''}".strip()
    return ""


def check(function: Callable) -> Verdict:
    """Mark the exercise that has this function's name, and print the verdict, truthy if right."""
    name, names = getattr(function, "__name__", None), [*EXERCISES, "my_pca", "broken", "mended"]
    if name not in names:
        raise ValueError(f"Give check the function itself, named one of: {', '.join(names)}.")
    if untouched(function):
        verdict = Verdict(False, UNANSWERED)
    elif name in EXERCISES:
        with np.errstate(all="ignore"):
            wrong = fault(function, *EXERCISES[name])
        verdict = Verdict(not wrong, f"Not yet. {wrong}" if wrong else "Correct.")
    else:
        verdict = check_pca(function)
    print(verdict)
    return Shown(verdict.right, verdict.message)
