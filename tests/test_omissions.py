"""Nothing is dropped, invented or turned without a word, and a given split is kept sound."""

import tarfile
import zipfile
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
import tifffile
from PIL import Image
from scipy.io import savemat
from test_layouts import GREY, MOODS, NAMES, NUMBER, A, B, T, serial

import facelab as fl
from facelab.readers.photos import read_photo


def by_folder(p, s):
    return f"{NAMES[p]}/{s}.png"


def test_a_report_and_a_stray_picture_are_nobody(tmp_path):
    T.write(tmp_path, by_folder)
    T.write(tmp_path, lambda p, s: f"build/figures/{p}.png")
    (tmp_path / "build/.facelab-files").touch()
    Image.new("L", (300, 200)).save(tmp_path / "preview.png")
    faces = T.check(tmp_path)
    assert faces.left_out == [
        ("build/", "written by facelab report"),
        ("preview.png", "in no person's folder"),
    ]
    assert faces.unused == {"build/": 0, "preview.png": 1}
    assert faces.person_from == "the folder that holds each image"


@pytest.mark.parametrize("names", [range(1, 7), MOODS, [f"IMG_04{s}7" for s in range(6)]])
def test_one_persons_folder(tmp_path, names):
    T.write(tmp_path, lambda p, s: f"{NAMES[p]}/{names[s]}.png")
    assert fl.load_faces(tmp_path / "ann").labels.tolist() == ["ann"] * 6


def test_serial_names_are_not_one_person(tmp_path):
    with pytest.raises(ValueError, match="per_person=6"):
        fl.load_faces(T.write(tmp_path, serial))


def test_one_image_each(tmp_path):
    T.write(tmp_path, lambda p, s: f"{NAMES[p]}_lee.png")
    assert len(fl.load_faces(tmp_path).people) == 8


def test_an_unknown_field_lists_the_known(tmp_path):
    with pytest.raises(ValueError, match='no field .whom.*person="folder" .8: ann, bob, cyd'):
        fl.load_faces(T.write(tmp_path, by_folder), person="whom")


def test_a_file_in_both_lists_is_refused(tmp_path):
    T.write(tmp_path, by_folder)
    for name in "train.txt", "test.txt":
        (tmp_path / name).write_text("ann/0.png 1\nbob/0.png 2", "utf-8")
    with pytest.raises(ValueError, match="ann/0.png is in both"):
        fl.load_faces(tmp_path / "train.txt")


def test_a_test_image_that_also_trains_is_noted(tmp_path):
    rows = np.r_[0:3, 0, 4:48]
    np.savez(tmp_path / "a.npz", X=T.images[rows], y=T.who, trainIdx=NUMBER[A], testIdx=NUMBER[B])
    assert "24 test images (1 of them)" in fl.load_faces(tmp_path / "a.npz").notes[0]


@pytest.mark.parametrize("run", [3, 6])
@pytest.mark.parametrize("number", [lambda p, s: 3 * p + s % 3, lambda p, s: 6 * p + s])
def test_per_person_counts_within_each_side(tmp_path, run, number):
    T.write(tmp_path, lambda p, s: f"{['train', 'test'][s // 3]}/{number(p, s)}.png")
    T.check(tmp_path, split=True, per_person=run)


def test_a_photo_at_three_sizes_is_on_one_side(tmp_path, orl):
    for i in range(30):
        image = Image.fromarray(np.uint8(255 * orl.images[i] + 0.5))
        copies = image, image.reduce(2), image.resize((23, 28))
        (tmp_path / NAMES[i // 10]).mkdir(exist_ok=True)
        for j, copy in enumerate(copies):
            copy.save(tmp_path / NAMES[i // 10] / f"{i}_{j}.png")
    faces = fl.load_faces(tmp_path, size=(56, 46))
    assert faces.duplicates == [(i, i + 1, i + 2) for i in range(0, 90, 3)]
    assert sum(map(len, next(fl.RandomSplits(5).split(faces.X, faces.labels)))) == 30


def test_one_missing_label_leaves_out_one_image(tmp_path):
    savemat(tmp_path / "a.mat", {"fea": T.columns.T, "gnd": np.where(NUMBER == 5, np.nan, T.who)})
    faces = fl.load_faces(tmp_path / "a.mat")
    assert faces.counts.tolist() == [5] + [6] * 7 and faces.left_out == [("image 5", "no label")]


def test_predictions_are_not_labels(tmp_path):
    np.save(tmp_path / "faces.npy", T.images)
    np.save(tmp_path / "predictions.npy", T.who)
    assert not fl.load_faces(tmp_path / "faces.npy").labelled
    T.check(tmp_path, person="predictions")


def test_previews_further_images_and_totals_are_listed(tmp_path):
    np.savez(tmp_path / "a.npz", X=T.images, y=T.who, strangers=GREY[20])
    T.write(tmp_path, lambda p, s: f"preview{p % 2}.png")
    assert T.check(tmp_path).unused == {"preview0.png": 1, "preview1.png": 1, "strangers": 10}
    table = pd.DataFrame(np.vstack([T.rows, T.rows.sum(axis=0)]))
    names = ["Ann\nLee", *["Ann Lee"] * 5, *np.take(NAMES, T.who[6:]), "Total"]
    table.assign(name=names).to_csv(tmp_path / "a.csv")
    assert T.check(tmp_path / "a.csv").left_out == [("a.csv, line 51", "a row of totals")]


def test_a_saved_model_does_not_displace_the_faces(tmp_path):
    np.savez(T.write(tmp_path, by_folder) / "model.npz", U=np.tile(T.rows, (3, 1)))
    assert T.check(tmp_path).left_out == [("model.npz", "not an image")]


def test_names_that_the_pictures_do_not_bear_out_are_noted(tmp_path):
    T.write(tmp_path, lambda p, s: f"{20 + (p + s) % 8}_{6 * p + s}.png")
    assert "no more alike" in fl.load_faces(tmp_path).notes[0]


def test_masked_faces_in_a_stack(tmp_path, orl):
    y, x = np.mgrid[-1:1:24j, -1:1:21j]
    images = np.tile(orl.resized((24, 21)).images[:300] * (x**2 + y**2 < 1), (2, 1, 1))
    savemat(tmp_path / "a.mat", {"face": images.transpose(1, 2, 0)})
    assert np.allclose(fl.load_faces(tmp_path / "a.mat").images, images)


def test_square_profiles_follow_matlab_and_transpose_overrules(tmp_path, orl):
    halves = fl.Faces(orl.images[:40, :, :50]).resized((32, 32)).images
    savemat(tmp_path / "a.mat", {"fea": halves.reshape(40, -1, order="F")})
    assert np.allclose(fl.load_faces(tmp_path / "a.mat").images, halves)
    assert np.allclose(fl.load_faces(tmp_path / "a.mat", transpose=True).images, halves.mT)
    savemat(tmp_path / "a.mat", {"fea": orl.resized((32, 32)).X})
    assert "on their side" in fl.load_faces(tmp_path / "a.mat").notes[0]
    assert not fl.load_faces(tmp_path / "a.mat", transpose=True).notes


@pytest.mark.parametrize("form", [np.copy, lambda X: X.repeat(3, 1), lambda X: np.tile(X, 3)])
def test_no_pixel_of_an_unlabelled_matrix_becomes_a_label(tmp_path, form):
    np.save(tmp_path / "a.npy", form(T.rows))
    faces = fl.load_faces(tmp_path / "a.npy")
    assert not faces.labelled and np.allclose(faces.images, T.images / 255)


def test_features_do_not_look_like_images(tmp_path, small):
    np.savez(tmp_path / "a.npz", X=fl.PCA(256).fit_transform(small.X), y=small.labels)
    assert "do not look like images" in repr(fl.load_faces(tmp_path / "a.npz"))


@pytest.mark.parametrize(
    ("store", "photometric"),
    [
        (lambda grey: 65535 - 257 * grey.astype("u2"), "miniswhite"),
        (lambda grey: 257 * grey.astype("u2"), "minisblack"),
        (lambda grey: 16843009 * grey.astype("u4"), "minisblack"),
        (lambda grey: grey.astype("i4"), "minisblack"),
        (lambda grey: grey.astype("f4"), "minisblack"),
        (lambda grey: grey / 255, "minisblack"),
    ],
)
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("packing", [None, "zlib"])
def test_deep_tiffs(store, photometric, order, packing):
    saving = {"byteorder": order, "compression": packing}
    tifffile.imwrite(file := BytesIO(), store(T.images[0]), photometric=photometric, **saving)
    assert np.allclose(read_photo(file.getvalue()), T.images[0] / 255, atol=1e-6)


def test_transparent_pixels_stay_hidden():
    alpha = np.uint8(255 * (T.images[0] > 99))
    Image.fromarray(np.dstack([T.images[0], alpha])).save(file := BytesIO(), "PNG")
    assert np.array_equal(read_photo(file.getvalue()), np.where(alpha, T.images[0] / 255, 1))


def test_western_names_in_an_old_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name in "ZoX/1.pgm", "Ann/1.pgm":
            archive.writestr(name, b"P5 1 1 255\n1")
    (tmp_path / "a.zip").write_bytes((tmp_path / "a.zip").read_bytes().replace(b"ZoX", b"Zo\x89"))
    with pytest.raises(ValueError, match="cp437"):
        fl.load_faces(tmp_path / "a.zip")
    assert fl.load_faces(tmp_path / "a.zip", encoding="cp437").people.tolist() == ["Ann", "Zoë"]


def test_a_tar_writes_nothing_whatever_its_paths(tmp_path):
    (tmp_path / "in").mkdir()
    with tarfile.open(tmp_path / "in/a.tgz", "w:gz") as archive:
        for name in "../a/1.pgm", "../b/1.pgm":
            (entry := tarfile.TarInfo(name)).size = 12
            archive.addfile(entry, BytesIO(b"P5 1 1 255\n1"))
    assert fl.load_faces(tmp_path / "in/a.tgz").labels.tolist() == ["a", "b"]
    assert [path.name for path in tmp_path.rglob("*")] == ["in", "a.tgz"]


def test_the_built_in_set_has_limits_and_an_odd_home_is_missing():
    with pytest.raises(ValueError, match="smaller size"):
        fl.load_faces(size=(40_000, 40_000))
    with pytest.raises(FileNotFoundError, match="Desktop"):
        fl.load_faces("~Desktop/faces")
