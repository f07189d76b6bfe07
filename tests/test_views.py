"""Sliders, tables and computed sentences."""

import csv
import gc
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from matplotlib.artist import Artist

import facelab as fl
from facelab import views
from facelab.views import results, sliders, text
from facelab.views.canvas import Canvas

NASTY = ["=1+1", "$a$ <b>", r"x_1\y|#*"]


def wave(phase=2):
    curve = views.curves(pd.Series(np.sin(np.arange(9) + phase)), mark=phase, title=f"{phase}")
    return curve, views.gallery([np.full((4, 4), phase / 10)], [phase]), views.bars([1, phase])


def test_a_slider_moved_30_times_shows_one_picture_and_does_not_grow():
    slider = sliders.Slider(wave, {"phase": ("Phase", range(10))})
    box, knob, image, _ = slider.widgets()
    canvas, seen, counts = slider.canvas, {}, []
    for step in range(30):
        knob.index = step % 10
        assert seen.setdefault(knob.index, bytes(image.value)) == bytes(image.value)
        if step in (9, 29):
            gc.collect()
            counts.append(sum(isinstance(thing, Artist) for thing in gc.get_objects()))
    assert len(set(seen.values())) == 10 and counts[0] == counts[1]
    assert slider.canvas is canvas and len(box.children) == 3


def test_a_fault_at_the_largest_value_is_raised_at_once():
    with pytest.raises(ZeroDivisionError):
        views.slider("a", "A.", phase=("Phase", range(10)))(lambda phase=1: wave(1 / (9 - phase)))


def test_a_fault_in_the_middle_is_shown_in_place_of_the_picture():
    slider = sliders.Slider(lambda phase=1: wave(1 / (5 - phase)), {"phase": ("P", range(10))})
    _, knob, image, problem = slider.widgets()
    knob.index = 5
    assert not image.value and "ZeroDivisionError" in problem.value


def test_frames_are_few_and_keep_the_ends_and_the_start():
    controls = {"a": ("A", range(100)), "b": ("B", range(20))}
    made = sliders.Slider(lambda a=37, b=3: views.bars([a, b]), controls).frames()
    a, b = made["sliders"]
    assert len(made["frames"]) == len(a["values"]) * len(b["values"]) <= 60
    assert [a["values"][i] for i in (0, a["start"], -1)] == ["0", "37", "99"]


def test_faces_keep_a_fixed_grey_scale():
    picture = views.gallery([np.full((4, 4), 0.4)])
    image = Canvas(picture, 50).draw(picture)
    assert image.getpixel((image.width // 2, image.height // 2)) == (102, 102, 102)


def test_a_k_that_some_split_cannot_reach_is_not_drawn(small):
    table = fl.evaluate(small.subset(4), splits=fl.RandomSplits((2, 6), 8), ks=[2, 15])
    assert 0 < table.accuracy.isna().sum() < 8
    assert results.summary(table, "method", ["k"])[0].PCA.isna().tolist() == [False, True]


def test_names_stay_text():
    table = pd.DataFrame({"=name": NASTY, "n": [-1.5, 2, 3]})
    rows = list(csv.reader(StringIO(views.to_csv(table))))
    assert rows[:2] == [["'=name", "n"], ["'=1+1", "-1.5"]]
    assert r"x\_1\textbackslash{}y\textbar{}\#{*}" in views.to_latex(table)
    assert [text.unmarked(views.plain(name)) for name in NASTY] == NASTY


@pytest.mark.parametrize(
    ("a", "b", "words"),
    [
        ([0.9, 0.8, 0.7], [0.8, 0.7, 0.6], "A beats B by 10.0 ± 0.0 points (ahead on 3 of 3"),
        ([0.5], [0.6], "A trails B by 10.0 points on the one split"),
        ([0.9, 0.5], [0.6, 0.7], "too close to call"),
        ([0.5, 0.6], [0.5, 0.6], "ties"),
        ([np.nan], [0.5], "cannot be compared"),
    ],
)
def test_a_verdict_follows_the_numbers(a, b, words):
    assert words in views.versus("A", a, "B", b)


def test_an_exercise_is_marked(capsys):
    for answer in None, [1.0], 2.0, 1.0:
        views.check(answer, 1.0)
    marks = [line[:12] for line in capsys.readouterr().out.splitlines()]
    assert marks == ["Not answered", "Not yet: the", "Not yet: the", "Correct."]
