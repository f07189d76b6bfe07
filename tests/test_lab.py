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
        ("people = 41", "people = 41"),
    ],
)
def test_a_mistake_is_named_with_its_key(lab, toml, message):
    with pytest.raises(ValueError, match=message):
        print(lab(toml).sets)
