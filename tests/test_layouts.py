"""Known faces, laid out as courses and public sets lay them out, and at random.

Each must be read right or, where it says `asks`, be refused with an offer that is right.
"""

import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.io import savemat

import facelab as fl

GREY = np.rint(255 * fl.load_faces(size=(28, 22)).images).astype("u1").reshape(40, 10, 28, 22)
NAMES = ["ann", "bob", "cyd", "dee", "eli", "fay", "gus", "hal"]
FULL = "Al_Gore Al_Pacino George_W_Bush George_Clooney Cher Li_Na Li_Peng Jean-Marc_Barr".split()  # noqa: SIM905
CHINESE = ["张三", "张伟", "李四", "王小明", "欧阳娜娜", "赵六", "钱七", "孙八"]
CHINESE_POSES = ["正面", "左侧", "右侧", "微笑", "低头", "戴眼镜"]
MOODS = ["happy", "sad", "wink", "normal", "sleepy", "leftlight"]
PLACES = ["beach", "home", "party", "work", "park", "car"]


class Truth:
    """`people` people with `shots` images each, of which the first half trains."""

    def __init__(self, people=8, shots=6, start=0):
        self.grid = GREY[start : start + people, :shots]
        self.images = self.grid.reshape(-1, *GREY.shape[2:])
        self.pairs = list(np.ndindex(people, shots))
        self.who, self.shot = np.array(self.pairs).T
        self.trains = self.shot < shots // 2
        self.rows = self.images.reshape(len(self.images), -1)
        self.columns = self.images.reshape(len(self.images), -1, order="F").T

    def write(self, root, name):
        for p, s in self.pairs:
            (path := root / name(p, s)).parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(self.grid[p, s]).save(path, "PNG")
        return root

    def is_read(self, faces, split):
        if faces.images.shape != self.images.shape:
            return False
        errors = abs(faces.X[:, None] - self.rows / 255).mean(axis=2)
        which = errors.argmin(axis=1)
        trains = faces.given_split and sorted(which[faces.given_split[0]])
        return (
            errors.min(axis=1).max() < 0.03
            and len(set(which)) == len(which)
            and len(set(zip(faces.labels, self.who[which]))) == len(faces.people) == len(self.grid)
            and trains == (list(np.flatnonzero(self.trains)) if split else None)
        )

    def check(self, path, split=False, asks=False, **options):
        try:
            faces = fl.load_faces(path, **options)
        except ValueError as error:
            offers = re.findall(r'person="([^"]+)"', str(error)) if asks else []
            loaded = (fl.load_faces(path, person=offer, **options) for offer in offers)
            assert any(self.is_read(faces, split) for faces in loaded), error
        else:
            assert self.is_read(faces, split), (faces, faces.people, faces.person_from)
            return faces


T = Truth()
ORDINARY = {
    "ORL": lambda p, s: f"att_faces/s{p + 1}/{s + 1}.pgm",
    "FERET folders": lambda p, s: f"FERET_80_80/FERET-{p + 1:03}/{s + 1:02}.tif",
    "FERET flat": lambda p, s: f"ff{p + 1}_{s + 1}.tif",
    "colour FERET": lambda p, s: f"{p + 1:05}_9{3 + s // 2}08{10 + p}_f{'ab'[s % 2]}.ppm",
    "AR": lambda p, s: f"{'MW'[p % 2]}-{p // 2 + 1:03}-{s + 1:02}.bmp",
    "LFW flat": lambda p, s: f"{FULL[p]}_{s + 1:04}.jpg",
    "LFW": lambda p, s: f"lfw/{FULL[p]}/{FULL[p]}_{s + 1:04}.jpg",
    "PIE": lambda p, s: f"0400{p}_{[27, 5][s % 2]:02}_{s // 2 + 2:02}.jpg",
    "Multi-PIE": lambda p, s: f"session0{s // 3 + 1}/{p + 1:03}/01/05_1/{p + 1:03}_01_051_{s}.png",
    "Yale": lambda p, s: f"subject{p + 1:02}.{MOODS[s]}",
    "Yale B flat": lambda p, s: f"yaleB{p + 1:02}_P00A{'+-'[s % 2]}0{s // 2}5E+10.pgm",
    "UMIST": lambda p, s: f"1{'abcdefgh'[p]}{s:03}.pgm",
    "UMIST folders": lambda p, s: f"1{'abcdefgh'[p]}/face/1{'abcdefgh'[p]}{s:03}.pgm",
    "CMU": lambda p, s: f"{['an2i', 'at33', 'boland', 'ch4f', *NAMES][p]}_left_{MOODS[s]}_open.pgm",
    "JAFFE": lambda p, s: f"{NAMES[p][:2].upper()}.{['AN', 'DI'][s // 3]}{s % 3}.{6 * p + s}.tiff",
    "CASIA": lambda p, s: f"{p:03}/{p:03}_{s}.bmp",
    "CAS-PEAL": lambda p, s: f"{'FM'[p % 2]}Y_{p + 40:06}_IEU+{s}0_PM+00_EN_A0_D0_S0.tif",
    "Essex": lambda p, s: f"{['female', 'male', 'malestaff'][p % 3]}/{NAMES[p]}/{NAMES[p]}.{s}.jpg",
    "FG-NET": lambda p, s: f"{p + 1:03}A{3 * s + p:02}.JPG",
    "IMM": lambda p, s: f"{p + 1:02}-{s + 1}{'mf'[p % 2]}.jpg",
    "MUCT": lambda p, s: f"i{p:03}{'qr'[s // 3]}{'abc'[s % 3]}-{'mf'[p % 2]}n.jpg",
    "OpenCV": lambda p, s: f"dataset/User.{p + 1}.{s + 1}.jpg",
    "serial and person": lambda p, s: f"{6 * p + s + 1}_{p + 1}.jpg",
    "serial and name": lambda p, s: f"{6 * p + s:04}_{FULL[p]}.jpg",
    "p01s02": lambda p, s: f"p{p:02}s{s:02}.png",
    "class letter": lambda p, s: f"{'AB'[p % 2]}{p // 2:02}_{s}.png",
    "Chinese": lambda p, s: f"{CHINESE[p]}{s + 1}.jpg",
    "Chinese with number": lambda p, s: f"20210{p}01-{CHINESE[p]}-{s + 1}.jpg",
    "Chinese classes": lambda p, s: f"{p % 2 + 1}班/{CHINESE[p]}/照片{s}.jpg",
    "Chinese with a pose": lambda p, s: f"{CHINESE[p]}{CHINESE_POSES[s]}.jpg",
    "name and mood in one word": lambda p, s: f"{NAMES[p]}{MOODS[s]}.jpg",
    "Windows copies": lambda p, s: f"{NAMES[p]}{f' ({s})' * (s > 0)}.jpg",
    "name and place": lambda p, s: f"{NAMES[p]}_{PLACES[s]}.jpg",
    "full name and mood": lambda p, s: f"{FULL[p]}_{MOODS[s]}.jpg",
    "mood first": lambda p, s: f"{MOODS[s]}_{NAMES[p]}.jpg",
    "session first": lambda p, s: f"session{s // 3}_s{p}_{s}.jpg",
    "phone": lambda p, s: f"{NAMES[p]}/IMG_2026030{p + 1}_12{s}000.jpg",
    "a subfolder": lambda p, s: f"{NAMES[p]}/{'old/' * (p == 0 and s < 2)}{s}.jpg",
    "subfolders": lambda p, s: f"{NAMES[p]}/{PLACES[s // 3]}/{s}.jpg",
    "by sex": lambda p, s: f"{['male', 'female'][p % 2]}/{p // 2}/{s}.jpg",
    "by sex, flat": lambda p, s: f"{['men', 'women'][p % 2]}/{NAMES[p]}_{s}.jpg",
    "a folder a session": lambda p, s: f"{NAMES[p]}_day{s // 3}/{s}.jpg",
    "by mood": lambda p, s: f"{MOODS[s]}/{NAMES[p]}.jpg",
}
DOUBTFUL = {
    "shot and person": lambda p, s: f"{s + 1}_{p + 1}.jpg",
    "numbered poses": lambda p, s: f"{s + 1}/{p + 1}.jpg",
    "pose folders": lambda p, s: f"b{'abcdef'[s]}/{p:05}.tif",
    "sets": lambda p, s: f"set{'AB'[s // 3]}/{NAMES[p]}/{s}.jpg",
    "classes": lambda p, s: f"class{p // 4}/{NAMES[p]}_{s}.jpg",
    "class in the name": lambda p, s: f"c{p // 4}_{p % 4}_{s}.jpg",
    "place first": lambda p, s: f"{PLACES[s]}_{FULL[p]}.jpg",
    "own places": lambda p, s: f"{NAMES[p]}_{PLACES[s // 3]}{NAMES[p][::-1]}_{s}.jpg",
    "own albums": lambda p, s: f"{NAMES[p]}/trip{2 * p + s // 3}/{s}.jpg",
    "RaFD": lambda p, s: f"Rafd{45 * (s // 2):03}_{p:02}_Caucasian_{MOODS[s % 2]}.jpg",
    "shared surnames": lambda p, s: f"{['li', 'wu'][p % 2]}_{NAMES[p // 2]}_{s}.jpg",
}
SPLIT = {
    "sides": lambda p, s: f"x/{['Training', 'Testing'][s // 3]}/s{p}/{s % 3}.png",
    "inner sides": lambda p, s: f"s{p}/{['train', 'test'][s // 3]}/{s % 3}.png",
    "databases": lambda p, s: f"{['Train', 'Test'][s // 3]}Database/{p}_{s}.png",
    "Chinese sides": lambda p, s: f"{['训练', '测试'][s // 3]}集/{CHINESE[p]}/{s}.png",
    "sides in names": lambda p, s: f"{['train', 'test'][s // 3]}_{NAMES[p]}_{s % 3}.png",
    "sides after names": lambda p, s: f"s{p}_{['train', 'test'][s // 3]}{s % 3}.png",
    "only a test folder": lambda p, s: f"{['faces', 'test'][s // 3]}/s{p}/{s}.png",
    "a flat test folder": lambda p, s: f"train/s{p}/{s}.png" if s < 3 else f"test/s{p}_{s}.png",
    "padded on one side": lambda p, s: f"train/s{p}/{s}.png" if s < 3 else f"test/s0{p}/{s}.png",
    "Val on both sides": lambda p, s: f"{['train', 'test'][s // 3]}/{['Val', *NAMES][p]}/{s}.png",
}
LAYOUTS = ORDINARY | DOUBTFUL | SPLIT


@pytest.mark.parametrize("people", [8, 3])
@pytest.mark.parametrize("title", LAYOUTS)
def test_paths(tmp_path, title, people):
    truth, few = Truth(people), people < 8 and title == "serial and person"
    truth.check(truth.write(tmp_path, LAYOUTS[title]), title in SPLIT, title in DOUBTFUL or few)


@pytest.mark.parametrize(
    ("name", "asks"),
    [
        (lambda p, s: f"c{s}/{NAMES[p]}.png", True),
        (lambda p, s: f"{15 * s:03}/{p}.png", True),
        (lambda p, s: f"L{s}_{CHINESE[p]}.png", True),
        (lambda p, s: f"{'ABCDEF'[s]}_s{p:02}.png", True),
        (lambda p, s: f"{PLACES[s]}_{NAMES[p]}.png", True),
        (lambda p, s: f"{NAMES[p]}/trip{3 * p + s // 2}/IMG_{6 * p + s}.png", True),
        (lambda p, s: f"s{p}/{s}.png", False),
        (lambda p, s: f"{NAMES[p]}_{s}.png", False),
        (lambda p, s: f"s{p}_{PLACES[s]}.png", False),
    ],
)
def test_poses_that_change_a_face_more_than_its_owner_does(tmp_path, name, asks):
    truth = Truth()
    truth.grid = np.stack([np.roll(T.grid[:, s], 7 * (s // 2), (1, 2)) for s in range(6)], axis=1)
    truth.rows = truth.grid.reshape(48, -1)
    truth.check(truth.write(tmp_path, name), asks=asks)


def serial(p, s):
    return f"images/{6 * p + s:03}.jpg"


@pytest.mark.parametrize(
    ("lists", "header", "line"),
    [
        (["identity_CelebA.txt"], "", "{name} {p}"),
        (["labels.csv"], "id,label", "{bare},{p}"),
        (["meta.csv"], "age;path;who", "{age};C:\\data\\{file};{full}"),
        (["at.txt"], "", "/home/t/{file};{p}"),
        (["labels.txt"], "", "{full}"),
        (["名单.csv"], "文件名,姓名", "{name},{chinese}"),
        (["all.csv"], "file,subject,usage", "{file},{p},{side}"),
        (["all.csv"], "file,subject,is_train", "{file},{p},{trains}"),
        (["train.txt", "test.txt"], "", "{file} {full}"),
        (["train.txt", "test.txt"], "", "{p} {file}"),
        (["trainlist.txt", "testlist.txt"], "", "{file} {p} {s}"),
        (["gallery.tsv", "probe.tsv"], "emotion\tname\timage", "{s}\t{full}\t{name}"),
    ],
)
def test_lists(tmp_path, lists, header, line):
    T.write(tmp_path, serial)
    for i, name in enumerate(lists):
        lines = [
            line.format(
                **{"p": p, "s": s, "file": serial(p, s), "name": serial(p, s)[7:], "age": p % 3},
                **{"bare": serial(p, s)[7:-4], "full": FULL[p].replace("_", " "), "trains": s < 3},
                **{"chinese": CHINESE[p], "side": ["Training", "PublicTest"][s // 3]},
            )
            for p, s in T.pairs
            if len(lists) == 1 or s // 3 == i
        ]
        (tmp_path / name).write_text("\n".join([header, *lines]), "utf-8")
    (tmp_path / "README.txt").write_text("See images/000.jpg", "utf-8")
    T.check(tmp_path, len(lists) > 1 or lists == ["all.csv"])


def cell(items):
    box = np.empty(len(items), object)
    for i, item in enumerate(items):
        box[i] = item
    return box


def structs(shape, **fields):
    box = np.empty(shape, [(name, object) for name in fields])
    for name, values in fields.items():
        box[name] = cell(values).reshape(shape)
    return box


A, B, NUMBER = T.trains, ~T.trains, np.arange(1, 49)
TINT = np.uint8(T.images[..., None] * [1, 1, 0.9])
MAT = {
    "stack": {"images": T.images.transpose(1, 2, 0), "id": T.who},
    "NumPy's stack": {"images": T.images, "id": T.who},
    "colour": {"images": TINT.transpose(1, 2, 3, 0), "id": T.who},
    "cell of images": {"facedat": cell(T.images), "names": cell([NAMES[p] for p in T.who])},
    "cell grid": {"faces": cell(T.images).reshape(8, 6)},
    "UMIST": {"facedat": cell(T.grid.transpose(0, 2, 3, 1)), "dirnames": cell(NAMES)},
    "struct grid": {"db": structs((8, 6), Image=T.images)},
    "struct each": {"db": structs((48,), img=T.images, label=T.who, pose=T.shot)},
    "struct a person": {"db": structs((8,), img=T.grid.transpose(0, 2, 3, 1), name=NAMES)},
    "labels in the last column": {"data": np.c_[T.columns.T, T.who]},
    "labels in the first row": {"data": np.vstack([T.who, T.columns / 255])},
    "split: labels in each matrix": {
        "train": np.c_[T.who, T.columns.T][A].astype("u1"),
        "test": np.c_[T.who, T.columns.T][B].astype("u1"),
    },
    "one hot": {"P": T.columns, "T": np.eye(8)[:, T.who]},
    "label matrix": {"fea": T.columns.T, "labels": np.c_[T.shot, T.who]},
    "further vectors": {"fea": T.columns.T, "gnd": T.who, "pose": T.shot, "class_sex": T.who % 2},
    "a variable a person": {f"s{p}": T.columns[:, T.who == p] for p in range(8)},
    "with a mean": {"X": T.columns, "l": T.who, "mean_face": T.images.mean(axis=0)},
    "split: isTest": {"fea": T.columns.T, "gnd": T.who, "isTest": B},
    "split: AR": {
        **{"NewTrain_DAT": T.columns[:, A], "trainlabels": T.who[A]},
        **{"NewTest_DAT": T.columns[:, B], "testlabels": T.who[B]},
    },
    "split: structs": {
        "train": {"X": T.columns[:, A], "y": T.who[A]},
        "test": {"X": T.columns[:, B], "y": T.who[B]},
    },
    "split: grids": {
        "train_faces": T.grid[:, :3].transpose(2, 3, 1, 0),
        "test_faces": T.grid[:, 3:].transpose(2, 3, 1, 0),
    },
    "split: a table": {
        **{"fea": T.columns.T, "gnd": T.who},
        **{"trainIdx": [NUMBER[A], NUMBER[B]] * 25, "testIdx": [NUMBER[B], NUMBER[A]] * 25},
    },
}
NPZ = {
    "scikit-learn": {"data": T.rows, "images": T.images, "target": T.who, "target_names": NAMES},
    "channels first": {"x": TINT.transpose(0, 3, 1, 2), "y": T.who},
    "channels last": {"x": TINT, "y": T.who},
    "flat colour": {"x": TINT.reshape(48, -1), "y": T.who},
    "flat planes": {"x": TINT.transpose(0, 3, 1, 2).reshape(48, -1), "y": T.who},
    "grid": {"faces": T.grid},
    "flat grid": {"faces": T.grid.reshape(8, 6, -1)},
    "an array a person": dict(zip(CHINESE, T.grid)),
    "labels in the first column": {"arr_0": np.c_[T.who, T.rows]},
    "unnamed": {"arr_0": T.rows, "arr_1": T.who},
    "split: Kaggle": {
        **{"trainX": T.rows[A], "trainY": T.who[A], "testX": T.rows[B], "testY": T.who[B]}
    },
    "split: from 0": {
        "X": T.rows,
        "y": T.who,
        "train_idx": NUMBER[A] - 1,
        "test_idx": NUMBER[B] - 1,
    },
    "split: mask": {"X": T.rows, "y": T.who, "train_mask": A},
}


@pytest.mark.parametrize("title", MAT)
def test_mat(tmp_path, title):
    savemat(tmp_path / "a.mat", MAT[title])
    T.check(tmp_path / "a.mat", title.startswith("split"))


@pytest.mark.parametrize("title", NPZ)
def test_npz(tmp_path, title):
    np.savez(tmp_path / "a.npz", **NPZ[title])
    T.check(tmp_path / "a.npz", title.startswith("split"))


@pytest.mark.parametrize(
    "files",
    [
        {"X.csv": T.rows, "y.csv": T.who},
        {"faces.npy": T.images, "labels.txt": T.who},
        {"olivetti_faces.npy": T.images, "olivetti_faces_target.npy": T.who, "ages.npy": T.shot},
        {"train.csv": np.c_[T.who, T.rows][A], "test.csv": np.c_[T.who, T.rows][B]},
        {"X_train.npy": T.rows[A], "y_train.npy": T.who[A]}
        | {"X_test.npy": T.rows[B], "y_test.npy": T.who[B]},
        {"a.csv": np.c_[T.rows, T.who], "trainIdx.npy": NUMBER[A], "testIdx.txt": NUMBER[B]},
        {"a.csv": np.c_[NUMBER, T.who, T.rows]},
        {"a.csv": np.c_[T.who, T.shot, T.rows]},
        {"a.csv": np.c_[T.who, T.rows].T},
    ],
    ids=" ".join,
)
def test_several_files(tmp_path, files):
    for name, array in files.items():
        path = tmp_path / name
        np.save(path, array) if name.endswith("npy") else np.savetxt(path, array, "%d", ",")
    split = "train" in "".join(files)
    T.check(tmp_path, split)
    if "train" not in next(iter(files)):
        T.check(tmp_path / next(iter(files)), split)


@pytest.mark.parametrize("title", ["{name}_{s}", "{name}.{s}", "s{p}-{s}", "{name}"])
def test_a_table_with_a_titled_column_for_each_image(tmp_path, title):
    titles = [title.format(name=NAMES[p], p=p, s=s) for p, s in T.pairs]
    pd.DataFrame(T.rows.T, columns=titles).to_csv(tmp_path / "a.csv", index=False)
    T.check(tmp_path / "a.csv")


truths = st.builds(Truth, st.integers(3, 8), st.sampled_from([4, 6]), st.integers(0, 30))


@given(
    truths,
    st.sampled_from([NAMES, FULL, CHINESE, [f"s{p}" for p in range(8)], [*"12345678"]]),
    st.sampled_from([MOODS, PLACES, [*"123456"], [f"{s:03}" for s in range(6)]]),
    st.permutations(["person", "shot", "side", "orl"]),
    st.sets(st.sampled_from(["side", "orl"])),
    st.lists(st.sampled_from("/_-. "), min_size=4, max_size=4),
    st.sampled_from(["", "zip", "gztar"]),
)
def test_random_paths(truth, people, shots, order, without, marks, archive):
    def name(p, s):
        side = "train" if truth.trains[s] else "test"
        parts = {"person": people[p], "shot": shots[s], "side": side, "orl": "orl"}
        path = "".join(parts[key] + mark for key, mark in zip(order, marks) if key not in without)
        return path[:-1] + ".png"

    with TemporaryDirectory() as folder:
        path = truth.write(Path(folder, "set"), name)
        path = shutil.make_archive(path, archive, path) if archive else path
        truth.check(path, "side" not in without, asks=True)


@given(truths, st.booleans(), st.booleans(), st.booleans(), st.permutations(range(3)))
def test_random_arrays(truth, matlab, flat, labelled, order):
    grid = truth.grid.swapaxes(2, 3) if matlab and flat else truth.grid
    grid = grid.reshape(*grid.shape[:2], -1) if flat else grid
    axes = [[0], [1], [2] if flat else [2, 3]]
    arrays = {"faces": grid.transpose([axis for i in order for axis in axes[i]])}
    if labelled and grid.shape[0] != grid.shape[1]:
        arrays["names"] = NAMES[: len(grid)]
    with TemporaryDirectory() as folder:
        path = Path(folder, "a.mat" if matlab else "a.npz")
        savemat(path, arrays) if matlab else np.savez(path, **arrays)
        truth.check(path, asks="names" not in arrays)


@given(
    truths,
    st.sampled_from(["label", "Subject ID", "student", "姓名"]),
    st.sets(st.sampled_from(["shot", "age", "file", "id", "set", "room"])),
    st.sampled_from(",;\t"),
    st.randoms(use_true_random=False),
)
def test_random_tables(truth, title, further, separator, random):
    columns = {
        **{"shot": truth.shot, "age": 20 + truth.who // 2, "id": range(len(truth.who))},
        **{"file": [f"{s}.pgm" for s in truth.shot], "room": truth.shot % 2},
        "set": np.where(truth.trains, "train", "test"),
        title: np.take(random.choice([NAMES, CHINESE, range(8)]), truth.who),
    }
    table = pd.DataFrame(truth.rows).add_prefix(random.choice(["", "pixel", "V"]))
    for name in [title, *sorted(further)]:
        table.insert(random.choice([0, table.shape[1]]), name, columns[name])
    with TemporaryDirectory() as folder:
        table = table.sample(frac=1, random_state=0)
        table.to_csv(Path(folder, "a.csv"), sep=separator, index=random.random() < 0.5)
        truth.check(Path(folder, "a.csv"), "set" in further, asks=title == "student")
