"""What `views.table` keeps of a frame, and the fonts of plots."""

import csv
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from facelab import views
from facelab.display.cells import cells
from facelab.display.fonts import SYSTEM, use_fonts


def saved(frame):
    return list(csv.reader(StringIO(views.to_csv(frame), newline="")))


FRAME = pd.DataFrame({"a": [1, 3], "b": ["x", "y"]})


@pytest.mark.parametrize(
    ("frame", "head", "first"),
    [
        (FRAME, ["a", "b"], "1"),
        (FRAME.describe(), ["", "a"], "count"),
        (FRAME[1:], ["", "a", "b"], "1"),
        (FRAME.set_index("b", drop=False), ["b", "a", "b"], "x"),
        (FRAME.groupby("b").agg(["min", "max"]), ["b", "a min", "a max"], "x"),
        (FRAME.b.value_counts(), ["b", "count"], "x"),
        (FRAME.set_axis([["p", "p"], ["q", "r"]]), ["", "", "a", "b"], "p"),
    ],
)
def test_row_names_are_kept_unless_they_only_count(frame, head, first):
    for rows in (cells(frame, None)[0], saved(frame)):
        assert rows[0] == head and rows[1][0] == first


@pytest.mark.parametrize(
    ("values", "digits", "expected"),
    [
        ([0.963, 0.951], None, ["0.963", "0.951"]),
        (np.float32([0.9631, 0.9634]), None, ["0.9631", "0.9634"]),
        ([94.27, 8.5, np.nan], None, ["94.3", "8.5", "n/a"]),
        ([0.1 + 0.2, 0.3], None, ["0.300", "0.300"]),
        ([120.0, 0.004], None, ["120.000", "0.004"]),
        ([2e-13, -1.0], None, ["2e−13", "−1"]),
        ([0.963, 0.951], 1, ["1.0", "1.0"]),
        ([12.6, -0.2], 0, ["13", "0"]),
    ],
)
def test_digits_tell_numbers_apart(values, digits, expected):
    assert [row[0] for row in cells(pd.DataFrame({"x": values}), digits)[0][1:]] == expected


@pytest.mark.parametrize("name", ["Ann\r=1", "Ann\n=1", 'A",=1', "Ann\r\n@x"])
def test_a_name_is_one_text_cell(name):
    assert saved(pd.DataFrame({name: [name], "n": [-1.5]})) == [[name, "n"], [name, "-1.5"]]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("name", "fonts"), [("김민준", SYSTEM[0]), ("สมชาย", SYSTEM[1])])
def test_a_plot_finds_a_system_font(name, fonts):
    if set(fonts).isdisjoint(fontManager.get_font_names()):
        pytest.skip(f"None of {fonts} is installed.")
    use_fonts()
    figure = Figure()
    figure.suptitle(f"{name} 张伟")
    figure.draw_without_rendering()  # a missing character is a warning
