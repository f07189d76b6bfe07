"""Sets with a file for each image, as users bring them."""

import shutil
import zipfile
from hashlib import sha256
from io import BytesIO

import numpy as np
import pillow_heif
import pytest
from PIL import Image
from skimage.data import astronaut

import facelab as fl
from facelab.readers import limits
from facelab.readers.photos import read_photo

pillow_heif.register_heif_opener()


def shade(number, size=(12, 10)):
    return np.full(size, 10 * number, np.uint8)


def make(folder, names, **options):
    """File number i is a flat grey of level 10 i, so that the order can be read back."""
    for number, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(shade(number, **options)).save(folder / name, "PNG")
    return folder


def order(faces):
    return (faces.images[:, 0, 0] * 25.5).round().tolist()


def test_orl_is_the_original(orl):
    digest = sha256((255 * orl.images).round().astype(np.uint8)).hexdigest()
    assert digest == "2e4844a9f4fa4397058f69d6208047170f2e9d399cda18b55c1e8d28f0a83431"
    assert orl.X.shape == (400, 10304) and orl.labels.tolist() == sorted([*range(1, 41)] * 10)


@pytest.mark.parametrize("wrapper", ["", "outer/inner/"])
@pytest.mark.parametrize("zipped", [False, True])
def test_a_folder_per_person_in_numeric_order(tmp_path, wrapper, zipped):
    names = ["s2/2.pgm", "s2/10.PGM", "s10/1.pgm", "s10/3"]
    path = make(tmp_path / "set", [wrapper + name for name in names])
    faces = fl.load_faces(shutil.make_archive(path, "zip", path) if zipped else path)
    assert order(faces) == [0, 1, 2, 3] and faces.labels.tolist() == ["s2", "s2", "s10", "s10"]


@pytest.mark.parametrize(
    ("names", "people"),
    [
        ("orl1_1.bmp orl1_10.bmp orl2_1.bmp orl10_2.bmp", ["orl1", "orl1", "orl2", "orl10"]),
        ("2_3.png 2_11.png 12_1.png 12_3.png", [2, 2, 12, 12]),
        ("AR001-2.tif AR001-14.tif AR002-1.tif", ["AR001", "AR001", "AR002"]),
        ("M-001-01.bmp M-001-02.bmp W-001-01.bmp", ["M-001", "M-001", "W-001"]),
        ("subject01.happy subject01.sad subject02.sad", ["subject01", "subject01", "subject02"]),
        ("ann.jpg|ann (2).jpg|bo li (1).jpg|bo li (2).jpg", ["ann", "ann", "bo li", "bo li"]),
        ("张三1.jpg 张三2.jpg 李四1.jpg", ["张三", "张三", "李四"]),
        ("yaleB01_P00A+000E+00.pgm yaleB01_P00A-005E+10.pgm yaleB02_P00A+000E+00.pgm", None),
    ],
)
def test_a_flat_folder_names_people_in_its_files(tmp_path, names, people):
    faces = fl.load_faces(make(tmp_path, names.split("|" if "|" in names else " ")))
    assert faces.labels.tolist() == (people or ["yaleB01", "yaleB01", "yaleB02"])


def test_names_that_tell_nobody_name_the_options_that_do(tmp_path):
    make(tmp_path, ["11.png", "12.png", "21.png", "22.png"])
    with pytest.raises(ValueError, match="pattern.*per_person"):
        fl.load_faces(tmp_path)
    for option in {"pattern": r"^(\d)"}, {"per_person": 2}:
        assert fl.load_faces(tmp_path, **option).labels.tolist() == [1, 1, 2, 2]


@pytest.mark.parametrize("form", ["{side}/{who}/{n}.png", "{side}/{who}_{n}.png"])
def test_training_and_testing_folders_are_a_split(tmp_path, form):
    rows = [("Training", "a", 1), ("Testing", "a", 2), ("Testing", "b", 1), ("Training", "b", 2)]
    faces = fl.load_faces(make(tmp_path, [form.format(side=s, who=w, n=n) for s, w, n in rows]))
    assert faces.labels.tolist() == list("aabb")
    assert [order(faces[side]) for side in next(fl.GivenSplit(faces).split())] == [[0, 3], [1, 2]]


@pytest.mark.parametrize(
    "line", ["x/{}.png {}\n", "\ufeffX\\{}.PNG,{}\r\n", "/home/t/x/{}.png\t{}\n\n"]
)
def test_train_and_test_lists(tmp_path, line):
    make(tmp_path, [f"x/{n}.png" for n in range(4)])
    for name, rows in {"train.txt": [(0, 7), (2, 9)], "Test.txt": [(1, 7), (3, 9)]}.items():
        text = line.format(*rows[0]) + line.lstrip("\ufeff").format(*rows[1])
        (tmp_path / name).write_text(f"path label\n{text}".replace("\ufeff", ""), "utf-8-sig")
    faces = fl.load_faces(tmp_path)
    assert faces.labels.tolist() == [7, 7, 9, 9] and faces.given_split[0].tolist() == [0, 2]
    (tmp_path / "train.txt").write_text("")
    with pytest.raises(ValueError, match="train.txt lists no image"):
        fl.load_faces(tmp_path)


@pytest.mark.parametrize(
    ("kind", "mode"),
    [("PPM", "L"), ("BMP", "RGB"), ("PNG", "RGBA"), ("PNG", "LA"), ("GIF", "P"), ("TIFF", "L")]
    + [("TGA", "RGB"), ("JPEG", "RGB"), ("JPEG", "CMYK"), ("WEBP", "RGB"), ("HEIF", "RGB")],
)
def test_every_format_gives_the_same_grey(orl, kind, mode):
    image, file = Image.fromarray(np.uint8(255 * orl.images[0] + 0.5)).convert(mode), BytesIO()
    image.save(file, kind, quality=100) if kind != "TIFF" else image.save(file, kind)
    lossy = kind in ("JPEG", "WEBP", "HEIF")
    assert abs(read_photo(file.getvalue()) - orl.images[0]).max() < (0.03 if lossy else 1e-9)


@pytest.mark.parametrize(
    "data",
    [
        b"P2\n# a comment\n2 1\n100\n0 100\n",
        b"P5 2 1 65535\n\0\0\xff\xff",
        b"P5 2 1 1023\n\0\0\3\xff",
    ],
)
def test_every_kind_of_pgm(data):
    assert read_photo(data).tolist() == [[0, 1]]


def test_strays_are_left_out_and_listed(tmp_path):
    images = ["a/1.pgm", "b/1.pgm", "a/a_Ambient.pgm", "b/2.pgm.bad", "__MACOSX/a/._1.pgm"]
    strays = ["README", ".DS_Store", "a/Thumbs.db", "notes.csv", "code/pca.m"]
    make(tmp_path, images + strays)
    for name in strays:
        (tmp_path / name).write_text("1,2,3")
    faces = fl.load_faces(tmp_path)
    assert faces.labels.tolist() == ["a", "b"]
    assert sorted(name for name, _ in faces.left_out) == sorted(images[2:] + strays)


@pytest.mark.parametrize("content", [b"P5 10 12 255\nshort", b"<html>Not found</html>", b""])
def test_a_damaged_image_is_named(tmp_path, content):
    (make(tmp_path, ["a/1.gif", "b/1.gif"]) / "b/2.gif").write_bytes(content)
    with pytest.raises(ValueError, match="b/2.gif"):
        fl.load_faces(tmp_path)


def test_mixed_sizes_are_named_or_resized_without_distortion(tmp_path):
    wide = np.zeros((24, 60), np.uint8)
    wide[6:18, 24:36] = 255
    Image.fromarray(wide).save(make(tmp_path, ["a/1.png", "b/1.png"]) / "b/2.png")
    with pytest.raises(ValueError, match="b/2.png is 24 x 60, but others are 12 x 10"):
        fl.load_faces(tmp_path)
    square = np.argwhere(fl.load_faces(tmp_path, size=(12, 10)).images[2] > 0.5)
    assert np.ptp(square, axis=0).tolist() == [5, 5]


def test_identical_images_are_reported(tmp_path):
    shutil.copy(make(tmp_path, ["a/1.png", "a/2.png", "b/1.png"]) / "a/1.png", tmp_path / "a/3.png")
    assert fl.load_faces(tmp_path).duplicates == [(0, 2)]


def test_phone_photos_are_turned_and_cropped_and_a_faceless_one_is_named(tmp_path):
    (tmp_path / "ann").mkdir()
    photo, exif = Image.fromarray(astronaut()[:, 64:448]).resize((1500, 2000)), Image.Exif()
    photo.save(tmp_path / "ann/IMG_1.jpg")
    exif[0x0112] = 6
    photo.rotate(90, expand=True).save(tmp_path / "ann/IMG_2.JPG", exif=exif)
    Image.new("RGB", (1500, 2000), "grey").save(tmp_path / "ann/IMG_3.jpg")
    faces = fl.load_faces(tmp_path, size=(56, 46), crop=True)
    assert faces.left_out == [("ann/IMG_3.jpg", "no face found")]
    assert np.array_equal(faces.images[0], read_photo(tmp_path / "ann/IMG_1.jpg", (56, 46), True))
    head = fl.Faces(astronaut()[None, 55:175, 165:285, 1]).resized((56, 46))
    assert np.corrcoef([*faces.X, head.X[0]]).min() > 0.7


def test_a_zip_is_read_in_place_whatever_its_paths(tmp_path):
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        for name in "../a/1.pgm", "../b/1.pgm":
            archive.writestr(name, b"P5 1 1 255\n" + name[3].encode())
    assert fl.load_faces(tmp_path / "set.zip").labels.tolist() == ["a", "b"]
    assert [path.name for path in tmp_path.iterdir()] == ["set.zip"]
    assert not (tmp_path.parent / "a").exists()


def test_past_a_limit_is_refused_before_decoding(tmp_path, monkeypatch):
    with pytest.raises(ValueError, match="150 megapixels"):
        read_photo(b"P5 13000 13000 255\n")
    make(tmp_path, ["a/1.png", "b/1.png"])
    with pytest.raises(ValueError, match="smaller size"):
        fl.load_faces(tmp_path, size=(40_000, 40_000))
    monkeypatch.setattr(limits, "MAX_IMAGES", 1)
    with pytest.raises(ValueError, match="over 1 files"):
        fl.load_faces(tmp_path)


def test_a_missing_or_empty_folder_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="nowhere"):
        fl.load_faces(tmp_path / "nowhere")
    with pytest.raises(ValueError, match="holds no images"):
        fl.load_faces(tmp_path)


@pytest.mark.parametrize(
    ("images", "labels", "message"),
    [
        (np.full((2, 3, 3), np.nan), [1, 2], "NaN"),
        (np.full((2, 3, 3), 200.0), [1, 2], "scale them"),
        (np.zeros((2, 9)), [1, 2], "height, width"),
        (np.zeros((2, 3, 3)), [1], "2 labels"),
    ],
)
def test_faces_names_bad_arrays(images, labels, message):
    with pytest.raises(ValueError, match=message):
        fl.Faces(images, labels)
