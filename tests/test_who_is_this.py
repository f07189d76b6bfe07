"""who_is_this names friends and not strangers, on any folder and in a real JupyterLab."""

import shutil
from contextlib import suppress
from io import BytesIO

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from real_jupyterlab import jupyterlab, run_all

import facelab as fl
from facelab.ipynb import SHIPPED

NOTEBOOK = SHIPPED / "who_is_this.ipynb"


def photo(image):
    return Image.fromarray(np.pad(np.uint8(255 * image), 30, "edge"))


def enrol(folder, orl, files):
    for file, row in files.items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        photo(orl.images[row]).save(folder / file)
    return folder


def run(folder, monkeypatch):
    plt.switch_backend("agg")  # on a desktop, each figure would be a window
    monkeypatch.setenv("FACELAB_MODE", "still")
    names = {"FOLDER": str(folder), "PHOTO": None}
    cells = [cell.source for cell in nbformat.read(NOTEBOOK, 4).cells if cell.cell_type == "code"]
    for source in cells[1:]:
        exec(source, names)
    return names


@pytest.fixture(scope="module")
def strangers(orl):
    """Cropped like the known faces, and in neither the crowd nor the folders below."""
    faces = []
    for image in orl.images[(orl.labels > 3) & (orl.labels <= 10)]:
        photo(image).save(file := BytesIO(), "PNG")
        with suppress(ValueError):
            faces.append(fl.read_photo(file.getvalue(), (56, 46), crop=True))
    return faces


@pytest.mark.parametrize(("people", "each"), [(1, 1), (3, 1), (3, 6)])
def test_few_strangers_are_named(tmp_path, monkeypatch, orl, strangers, people, each):
    files = {f"p{p}/{s}.png": 10 * p + s for p in range(people) for s in range(each)}
    names = run(enrol(tmp_path, orl, files), monkeypatch)
    named = (names["describe"](strangers) @ names["stored"].T).max(axis=1) >= names["threshold"]
    assert len(named) > 50 and named.mean() <= 0.05
    if each > 1:
        friends = names["counts"].loc["Known faces", "known people"]
        assert friends.sum() == len(names["known"]) and friends["Right"] > friends.sum() / 2


def test_the_folder_names_the_person_whatever_is_in_it(tmp_path, monkeypatch, orl):
    files = {"Ann/sleepy.png": 0, "Ann/beach.png": 2, "Ann/2020/a.png": 6, "Ann/2021/b.png": 5}
    known = run(enrol(tmp_path, orl, files), monkeypatch)["known"]
    assert known.people.tolist() == ["Ann"] and len(known) + len(known.left_out) == 4


def test_a_large_upload_is_answered_and_no_old_answer_stays(browser, tmp_path, orl):
    enrol(
        tmp_path / "friends",
        orl,
        {f"{who}/{s}.png": 10 * p + s for p, who in enumerate(["Ann", "Bob"]) for s in (0, 2, 4)},
    )
    notebook = nbformat.read(NOTEBOOK, 4)
    notebook.cells[1].source = "FOLDER, PHOTO = 'friends', None"
    nbformat.write(notebook, tmp_path / NOTEBOOK.name)
    shutil.copy(tmp_path / "friends/Ann/0.png", tmp_path / "small.png")
    grain = np.random.default_rng(0).integers(-9, 10, (4300, 3800, 3))
    large = np.asarray(photo(orl.images[10]).resize((3800, 4300)))[..., None] + grain
    (exif := Image.Exif())[0x0112] = 6
    sideways = Image.fromarray(np.uint8(large.clip(0, 255))).rotate(90, expand=True)
    sideways.save(tmp_path / "large.jpg", quality=97, subsampling=0, exif=exif)
    assert (tmp_path / "large.jpg").stat().st_size > 13e6
    (tmp_path / "odd.heic").write_bytes(bytes(13 * 10**6))

    with jupyterlab(browser, tmp_path) as page:
        run_all(page, NOTEBOOK.name)
        upload = page.locator(".photo-upload")
        for file, words in [
            ("small.png", "The answer is: Ann"),
            ("large.jpg", "The answer is: Bob"),
            ("odd.heic", "cannot send odd.heic"),
            ("small.png", "The answer is: Ann"),
        ]:
            upload.locator("input").set_input_files(tmp_path / file)
            expect(upload).to_contain_text(words, timeout=60_000)
            assert upload.inner_text().count("The answer is") == words.count("The answer is")
