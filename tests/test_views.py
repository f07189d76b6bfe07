"""Figures, sliders, pictures of faces and computed sentences."""

import gc

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import seaborn as sns
from matplotlib.artist import Artist
from PIL import Image

import facelab as fl
from facelab import views
from facelab.display import outputs, pictures
from facelab.display.slider import Slider

plt.switch_backend("agg")
NASTY = ["=1+1", "$a$ <b>", r"x_1\y|#*", r"$\oops$", "_first"]
PHASE = {"phase": ("Phase", range(10))}


@pytest.fixture(autouse=True)
def no_figure_stays_open():
    yield
    plt.close("all")


def waves():
    fig, (left, right) = plt.subplots(1, 2)
    left.plot([0, 8], [0, 0])

    def wave(phase=2):
        left.plot(np.sin(np.arange(9) + phase), label="Wave")
        left.legend(loc="upper right")
        left.set_title(f"{phase}" * (phase % 2))
        views.gallery([np.full((4, 4), phase / 10)], [phase], ax=right)

    return wave, fig


def test_a_slider_moved_30_times_shows_one_picture_and_does_not_grow():
    _, knob, image, *_ = Slider(*waves(), PHASE).widgets()
    seen, counts = {}, []
    for step in range(30):
        knob.index = step * 7 % 10
        assert seen.setdefault(knob.index, bytes(image.value)) == bytes(image.value)
        if step in (9, 29):
            gc.collect()
            counts.append(sum(isinstance(thing, Artist) for thing in gc.get_objects()))
    assert len(set(seen.values())) == 10 and counts[0] == counts[1] and not plt.get_fignums()


HABITS = {
    "adds": lambda ax, line, phase: (ax.plot([0, phase]), ax.set_title(f"At {phase}")),
    "changes a line": lambda ax, line, phase: line.set_ydata([phase, 0]),
    "changes a limit": lambda ax, line, phase: ax.set_ylim(-1, phase + 1),
    "changes a label": lambda ax, line, phase: ax.set_xlabel(f"At {phase}. " * 5),
    "clears": lambda ax, line, phase: (ax.clear(), ax.bar(["a", "b"], [1, phase])),
    "calls pyplot": lambda ax, line, phase: (plt.axvline(phase / 9), plt.title(f"At {phase}")),
    "overflows": lambda ax, line, phase: ax.plot([0, phase * (9 - phase)]),
    "adds a colour bar": lambda ax, line, phase: plt.colorbar(
        ax.scatter(0, phase, c=[phase]), ax=ax
    ),
    "adds a twin": lambda ax, line, phase: ax.twinx().plot([1, phase, 0]),
    "calls seaborn": lambda ax, line, phase: sns.lineplot(x=[0, 1], y=[1, phase], ax=ax),
}


@pytest.mark.parametrize("habit", HABITS)
def test_a_redrawn_frame_is_what_matplotlib_draws_from_nothing(habit):
    fig, ax = plt.subplots()
    (line,) = ax.plot([0, 1], [9, 0])
    slider = Slider(lambda phase=0: HABITS[habit](ax, line, phase), fig, PHASE)
    frames = [np.asarray(slider.draw([phase]), dtype=float) for phase in (7, 2, 5)]
    assert np.array_equal(slider.draw([7]), frames[0]) and len(fig.axes) == 1
    slider.blitter.call(lambda: slider.call([5]))
    assert habit != "overflows" or ax.get_ylim()[1] >= 20
    fig.canvas.draw()
    whole = np.asarray(fig.canvas.buffer_rgba())[..., :3].astype(float)
    height = len(frames[2])  # a frame leaves out blank rows
    differences = [
        abs(whole[top : top + height] - frames[2]) for top in range(len(whole) - height + 1)
    ]
    assert (
        min((d > 60).mean() for d in differences) < 2e-4 < (abs(frames[2] - frames[1]) > 60).mean()
    )


def test_named_bars_and_heat_maps_do_not_pile_up():
    fig, (left, right) = plt.subplots(1, 2)

    def plot(phase=0):
        sns.barplot(x=[f"p{phase + 1}", f"p{phase}"], y=[1, 2], ax=left)
        views.confusion([0, 1], [phase % 2, 1], ax=right)
        print(phase)

    slider = Slider(plot, fig, PHASE)
    first = slider.draw([4])
    assert slider.draw([7]) != first == slider.draw([4]) and slider.printed.getvalue() == "4\n"
    slider.call([4])
    assert [label.get_text() for label in left.get_xticklabels()] == ["p5", "p4"]


def test_a_picture_that_would_be_blank_is_refused():
    with pytest.raises(ValueError, match="Leave out plt.show"):
        views.figure("a", "A.", plt.gcf())
    with pytest.raises(ValueError, match="pass it ax="):
        views.slider("a", "A.", plt.gcf(), **PHASE)(lambda phase=1: pd.DataFrame([phase]).plot())


def test_a_function_may_make_a_new_figure_and_even_show_it():
    def plot(phase=1):
        plt.plot([0, phase])
        plt.show()

    for function in plot, lambda phase=1: views.gallery([np.full((4, 4), phase / 10)]):
        slider = Slider(function, None, PHASE)
        assert slider.draw([1]) != slider.draw([2]) and not plt.get_fignums()


def test_a_slider_keeps_the_names_that_it_was_made_with():
    names = {"plt": plt}
    exec(
        "slope = 1\ndef line(x): return [0, slope * x]\ndef f(phase=1): plt.plot(line(phase))",
        names,
    )
    slider = Slider(names["f"], None, PHASE)
    before = slider.draw([3])
    exec("slope = -5", names)
    assert slider.draw([3]) == before


def test_a_fault_at_the_largest_value_is_raised_at_once():
    with pytest.raises(ZeroDivisionError):
        views.slider("a", "A.", **PHASE)(lambda phase=1: plt.plot(1 / (9 - phase)))


def test_a_fault_in_the_middle_is_shown_in_place_of_the_picture():
    slider = Slider(lambda phase=1: plt.plot(1 / (5 - phase)), None, PHASE)
    _, knob, image, problem = slider.widgets()
    knob.index = 5
    assert not image.value and "ZeroDivisionError" in problem.value


@pytest.mark.parametrize("side", [8, 200])
def test_small_frames_keep_every_value_and_large_ones_the_ends_the_start_and_zero(side):
    controls = {"a": ("A", range(-9, 21)), "b": ("B", range(10))}
    slider = Slider(lambda a=17, b=3: None, plt.figure(), controls)
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (side, side), dtype=np.uint8))
    slider.draw = lambda position: noise
    made = slider.frames()
    a, b = made["sliders"]
    assert len(made["frames"]) == len(a["values"]) * len(b["values"])
    assert (len(made["frames"]) == 300) == (side == 8) and sum(map(len, made["frames"])) < 2e6
    assert [a["values"][i] for i in (0, a["start"], -1)] == ["-9", "17", "20"] and "0" in a[
        "values"
    ]


def test_a_figure_is_anything_that_matplotlib_or_seaborn_gives():
    fig, axes = plt.subplots(2, 2)
    grid = sns.relplot(x=[1, 2], y=[1, 2], height=1)
    assert {pictures.figure_of(thing) for thing in (fig, axes, axes[0, 0])} == {fig}
    assert pictures.figure_of(grid) is grid.figure
    with pytest.raises(ValueError, match="plt.subplots"):
        views.figure("a", "A.", (fig, grid))
    with pytest.raises(ValueError, match="not DataFrame"):
        views.figure("a", "A.", pd.DataFrame())


def centre(ax):
    image = pictures.rendered(ax.figure, 50)
    return image.getpixel((image.width // 2, image.height // 2))


def test_faces_keep_a_fixed_grey_scale_unless_told_otherwise():
    assert centre(views.gallery([np.full((4, 4), 0.4)])) == (102, 102, 102)
    assert centre(views.gallery([np.full((4, 4), 102, np.uint8)])) == (102, 102, 102)
    assert centre(views.gallery([np.full((4, 4), 0.4)], vmax=0.4)) == (255, 255, 255)


def test_real_names_neither_overlap_nor_shrink_to_specks(orl):
    names = [f"Wolfeschlegel Steinhausen {i}" for i in range(38)] + ["欧阳娜娜和她的朋友", "A"]
    sheet, matrix = views.gallery(orl.images[::10], names), views.confusion(names, names[::-1])
    for ax in sheet, matrix:
        pictures.rendered(ax.figure, 110)
    for labels in sheet.texts, matrix.get_xticklabels(), matrix.get_yticklabels():
        boxes = [label.get_window_extent().padded(-1) for label in labels]
        assert len({label.get_text() for label in labels}) == 40
        assert all(box.count_overlaps(boxes) == 1 for box in boxes)
        assert min(label.get_size() for label in labels) >= 6


def test_accuracy_levels_what_has_no_k_and_leaves_out_what_was_not_reached(small):
    methods = {"Raw scores": fl.PCA(), "Pixels": None}
    table = fl.evaluate(small.subset(4), methods, splits=fl.RandomSplits((2, 6), 8), ks=[1, 3, 15])
    assert 0 < table.accuracy.isna().sum() < 8
    curve, level = (line.get_ydata() for line in views.accuracy(table).lines)
    means = 100 * table.groupby("k").accuracy.mean()
    assert np.allclose(curve, [means[1], means[3], np.nan], equal_nan=True)
    assert len(level) == 3 and np.allclose(level, means[2576])


def test_the_confusion_matrix_has_a_row_for_each_true_person():
    ax = views.confusion(["s2", "s2", "s10", "s10"], ["s2", "s10", "s10", "s10"])
    assert ax.images[0].get_array().tolist() == [[50, 50], [0, 100]]


def test_names_stay_text():
    assert [outputs.unmarked(views.plain(name)) for name in NASTY] == NASTY
    ax = sns.scatterplot(x=range(5), y=range(5), hue=views.literal(NASTY))
    for drawn in ax, views.gallery(np.zeros((5, 4, 4)), NASTY), views.confusion(NASTY, NASTY):
        pictures.rendered(drawn.figure, 50)  # as maths, one of them would raise
    assert len(ax.get_legend().get_texts()) == 5


def test_a_count_agrees_with_its_noun():
    assert [views.counted(n, "image") for n in (0, 1, 1200)] == [
        "0 images",
        "1 image",
        "1,200 images",
    ]
