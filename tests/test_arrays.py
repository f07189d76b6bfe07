"""Sets stored as .mat, .npz, .npy or CSV, as users bring them."""

import shutil

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

import facelab as fl

LABELS = np.repeat([1, 2, 3, 4], 10)


@pytest.fixture(scope="module", params=[(28, 23), (16, 16)], ids=["tall", "square"])
def grey(request, orl):
    return np.uint8(255 * orl.subset(4).resized(request.param).images)


def rows(grey, order="C"):
    return grey.reshape(len(grey), -1, order=order)


def assert_loads(path, grey, labels=LABELS, **options):
    faces = fl.load_faces(path, **options)
    assert faces.shape == grey.shape[1:] and np.allclose(faces.images, grey / 255, atol=1e-6)
    assert faces.labels.tolist() == list(labels)
    return faces


@pytest.mark.parametrize("names", [("fea", "gnd"), ("X", "l"), ("pictures", "who")])
@pytest.mark.parametrize("in_columns", [False, True])
@pytest.mark.parametrize("scale", [1, 1 / 255])
def test_mat(tmp_path, grey, names, in_columns, scale):
    X = rows(grey, "F") * scale
    savemat(tmp_path / "a.MAT", dict(zip(names, [X.T if in_columns else X, LABELS[:, None]])))
    assert_loads(tmp_path / "a.MAT", grey)


def test_mat_v73(tmp_path, grey):
    with h5py.File(tmp_path / "a.mat", "w", userblock_size=512) as file:
        for name, array in {"fea": rows(grey, "F"), "gnd": LABELS[:, None]}.items():
            file.create_dataset(name, data=array.T * 1.0).attrs["MATLAB_class"] = np.bytes_(
                "double"
            )
    with open(tmp_path / "a.mat", "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    assert_loads(tmp_path / "a.mat", grey)


def test_floats_on_an_odd_scale_keep_their_proportions(tmp_path, grey):
    savemat(tmp_path / "a.mat", {"fea": rows(grey, "F") / 5000, "gnd": LABELS})
    assert np.allclose(fl.load_faces(tmp_path / "a.mat").images, grey / grey.max())


def test_no_labels(tmp_path, grey):
    savemat(tmp_path / "a.mat", {"faces": rows(grey, "F").T})
    assert not assert_loads(tmp_path / "a.mat", grey, [1] * 40).labelled
    assert_loads(tmp_path / "a.mat", grey, per_person=10)


@pytest.mark.parametrize("beside", [False, True])
def test_a_split_that_counts_from_one(tmp_path, grey, beside):
    split = {"trainIdx": np.arange(1, 41, 2), "testIdx": np.arange(2, 41, 2)}
    savemat(tmp_path / "a.mat", {"fea": rows(grey, "F"), "gnd": LABELS} | ({} if beside else split))
    savemat(tmp_path / "1.mat", split if beside else {"note": [1, 2]})
    assert assert_loads(tmp_path / "a.mat", grey).given_split[0].tolist() == [*range(0, 40, 2)]


@pytest.mark.parametrize("form", [np.copy, rows, lambda grey: rows(grey, "F")])
def test_npz_npy_pair_and_zip(tmp_path, grey, form):
    (pair := tmp_path / "pair").mkdir()
    np.savez(tmp_path / "a.npz", data=form(grey), target=LABELS)
    np.save(pair / "faces.npy", form(grey))
    np.save(pair / "labels.npy", LABELS)
    for path in (
        tmp_path / "a.npz",
        pair,
        pair / "faces.npy",
        shutil.make_archive(pair, "zip", pair),
    ):
        assert_loads(path, grey)


def test_shape_overrides_the_guess(tmp_path, orl):
    wide = np.uint8(255 * orl.subset(4).resized((20, 30)).images)
    np.savez(tmp_path / "a.npz", X=rows(wide), y=LABELS)
    assert_loads(tmp_path / "a.npz", wide, shape=(20, 30))


def test_nothing_is_unpickled(tmp_path):
    np.savez(tmp_path / "a.npz", X=np.array([{}, {}]))
    with pytest.raises(ValueError, match="a.npz cannot be read.*allow_pickle"):
        fl.load_faces(tmp_path / "a.npz")


@pytest.mark.parametrize("sep", [",", ";", "\t", " "])
@pytest.mark.parametrize("header", [False, True])
@pytest.mark.parametrize("first", [False, True])
def test_csv(tmp_path, grey, sep, header, first):
    table = pd.DataFrame(rows(grey)).add_prefix("p")
    table.insert(0 if first else table.shape[1], "Label", LABELS)
    table.to_csv(tmp_path / "a.csv", sep=sep, header=header, index=False)
    assert_loads(tmp_path / "a.csv", grey)


def test_csv_from_a_spreadsheet(tmp_path, grey):
    names = np.repeat(["007", "NA", "Zoë; Jr", "张伟"], 10)
    table = pd.DataFrame(rows(grey) / 255).assign(name=names)
    lines = table.to_csv(sep=";", decimal=",").splitlines()
    text = "\r\n".join(["Our faces;;", "", *lines[:9], ";;;", *lines[9:], ""])
    (tmp_path / "A.CSV").write_text(text, "utf-8-sig")
    assert_loads(tmp_path / "A.CSV", grey, names)


def test_csv_with_its_columns_sorted_as_text(tmp_path, grey):
    table = pd.DataFrame(rows(grey)).add_prefix("p").assign(label=LABELS).sort_index(axis=1)
    table.to_csv(tmp_path / "a.csv", index=False)
    assert_loads(tmp_path / "a.csv", grey)


def test_csv_with_a_hole_names_its_line(tmp_path, grey):
    table = pd.DataFrame(rows(grey) * 1.0).assign(label=LABELS)
    table.iloc[4, 50] = np.nan
    table.to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(ValueError, match="a.csv, line 6"):
        fl.load_faces(tmp_path / "a.csv")


def test_csv_with_file_names_a_total_row_and_uneven_spelling(tmp_path, grey):
    names = np.repeat(["Ann", "Bo", "Cy", "Di"], 10)
    table = pd.DataFrame(np.vstack([rows(grey), rows(grey).sum(axis=0)])).add_prefix("p")
    table.insert(0, "file_name", [f"{i}.png" for i in range(41)])
    table.insert(1, "person", ["ANN", "Ａnn", *names[2:], "Total"])
    table.assign(note="fine").to_csv(tmp_path / "a.csv", index=False)
    assert_loads(tmp_path / "a.csv", grey, names)


def test_a_spoilt_first_pixel_does_not_become_the_labels(tmp_path, grey):
    table = pd.DataFrame(np.c_[rows(grey), LABELS]).astype(object)
    table.iloc[2, 0] = "#REF!"
    table.to_csv(tmp_path / "a.csv", index=False, header=False)
    with pytest.raises(ValueError, match="a.csv, line 3"):
        fl.load_faces(tmp_path / "a.csv")
