"""lab.toml, and the protocol that follows from it and the data."""

import numpy as np
import pytest

import facelab as fl
from facelab import settings
from facelab.lab import Unsupported


@pytest.fixture
def lab(tmp_path):
    def make(toml="", counts=None):
        if counts:
            y = np.repeat(range(len(counts)), counts)
            np.savez(tmp_path / "a.npz", X=np.random.default_rng(0).random((len(y), 10, 9)), y=y)
        (tmp_path / "lab.toml").write_text(toml + "\ndata = 'a.npz'" * bool(counts), "utf-8-sig")
        return fl.Lab(settings.read(tmp_path / "lab.toml"))

    return make


def test_the_default_is_the_classic_experiment(lab):
    lab = lab()
    assert lab.splits == fl.RandomSplits((5, 7), 20, 0) and lab.fixed == fl.FirstSplit(5)
    assert lab.ks == [*range(10, 161, 10)] and lab.small.shape == (56, 46)


@pytest.mark.parametrize(
    ("toml", "splitter"),
    [
        ("split = 'first'\ntrain = 3", fl.FirstSplit(3)),
        ("SPLIT = 'Odd-Even'", fl.OddEvenSplit()),
        ("train = 0.6\nrepeats = 4\nseed = 9", fl.RandomSplits(0.6, 4, 9)),
        ("train = [2, 4]", fl.RandomSplits((2, 4))),
    ],
)
def test_the_protocol_can_be_stated(lab, toml, splitter):
    assert lab(toml, [8] * 4).splits == splitter


def test_subset_size_and_ks(lab):
    lab = lab("people = 15\nshots = 7\nsize = [28, 23]\nks = [5, 400, 2]")
    assert lab.faces.images.shape == (105, 28, 23) and lab.ks == [2, 5]


def test_a_small_set_gets_ranges_that_it_can_support(lab):
    lab = lab(counts=[4, 5, 6, 1])
    assert lab.faces.counts.tolist() == [4, 5, 6] and len(lab.loaded) == 16
    assert lab.train_counts == [1, 2, 3] and lab.ks == [1, 2, 3, 4, 5]
    with pytest.raises(Unsupported, match="a.npz has only 3"):
        lab.need(people=4)
    with pytest.raises(Unsupported, match="3 or more training images .* gives 2"):
        lab.need(training=3)


def test_a_large_set_is_cut_unless_the_settings_choose(lab):
    assert len(lab(counts=[10] * 300).faces) == 2000
    chosen = lab("people = 300", [10] * 300)
    assert len(chosen.faces) == 3000 and len(chosen.modest.faces) == 500


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("trian = 5", "unknown key trian. Did you mean train"),
        ("train = [7, 5]", "train must be"),
        ("size = 56", "size must be"),
        ("title = Faces", "line 1"),
        ("data = 'nowhere.zip'", "nowhere.zip does not exist"),
        ("train = 10", "train in lab.toml.*nothing to test"),
        ("split = 'given'", "came with no split"),
        ("ks = [500]", "ks in lab.toml"),
        ("k = 200", "k = 200 in lab.toml: ORL allows no K above 199"),
        ("data = '~Desktop/faces'", "does not exist"),
        ("shots = [1, 2, 1]", "once each"),
        ("people = 41", "people = 41"),
    ],
)
def test_a_mistake_is_named_with_its_key(lab, toml, message):
    with pytest.raises(ValueError, match=message) as caught:
        print(lab(toml).sets)
    assert caught.value._render_traceback_() == str(caught.value).splitlines()


@pytest.mark.parametrize(
    ("toml", "counts", "k"),
    [
        ("", None, 40),
        ("ks = [1, 2, 3, 5, 10, 20, 50, 100]", None, 50),
        ("k = 33", None, 33),
        ("", [3, 3, 3], 2),
    ],
)
def test_one_k_for_the_examples(lab, toml, counts, k):
    lab = lab(toml, counts)
    assert lab.k == k and k in lab.ks


def test_listed_shots_keep_their_order(lab):
    lab = lab("people = 2\nshots = [1, 10, 2, 3]\nsplit = 'first'\ntrain = 2")
    assert [lab.faces.files[i] for i in lab.example[0][:2]] == ["s1/1.pgm", "s1/10.pgm"]


def saved(tmp_path, X, y, toml="", **arrays):
    np.savez(tmp_path / "a.npz", X=X, y=y, **arrays)
    (tmp_path / "lab.toml").write_text(f"data = 'a.npz'\n{toml}", "utf-8")
    return fl.Lab(settings.read(tmp_path / "lab.toml"))


def test_every_image_is_used_or_left_out_for_one_reason(tmp_path, small):
    rows = [*range(4), 0, 5, *range(10, 14), 20, 20, *range(30, 34), 40, 41]
    lab = saved(tmp_path, small.images[rows], small.labels[rows], "people = 4\nshots = 5")
    assert lab.left_out.values.tolist() == [
        ["5", 2, "not among the first 4 people, as lab.toml asks"],
        ["1", 1, "not among the shots that lab.toml asks for"],
        ["1, image 5", 1, "a copy of 1, image 1"],
        ["3, image 2", 1, "a copy of 3, image 1"],
        ["3", 1, "only one distinct image, so none to test"],
    ]
    assert sum(map(len, lab.example)) == len(lab.faces) == len(rows) - lab.left_out.Images.sum()


def test_the_cut_keeps_as_many_images_as_its_limits_allow(lab):
    assert len(lab(counts=[500] + [2] * 250).faces) == 500 + 2 * 199
    assert lab(counts=[3000, 50, 50]).faces.counts.tolist() == [2400, 50, 50]


@pytest.mark.parametrize(
    ("toml", "kind"),
    [("", "given"), ("train = 2", "random"), ("split = 'first'", "first"), ("shots = 3", "random")],
)
def test_the_split_that_came_with_the_data_is_the_default(tmp_path, small, toml, kind):
    number, trains = np.arange(1, 42), np.arange(41) % 10 < 3
    split = {"trainIdx": number[trains], "testIdx": number[~trains]}
    lab = saved(tmp_path, small.images[:41], small.labels[:41], toml, **split)
    assert lab.kind == kind and (kind != "given" or len(lab.example[0]) == 12)
    assert lab.modest.kind == "random" and lab.modest.can_recognise and lab.modest.k


@pytest.mark.parametrize(
    ("toml", "clause"),
    [
        ("train = 1\nrepeats = 1", "1 image per person trains, drawn at random"),
        ("train = [2, 2]", "2 images per person train, drawn at random 20 times"),
        ("train = 1\nsplit = 'first'", "the first image per person trains"),
    ],
)
def test_the_protocol_is_a_clause(lab, toml, clause):
    assert lab(toml, [4] * 3).protocol == clause
