"""The notebooks in real JupyterLab, with its default settings."""

import re

import nbformat
import pytest
from helpers import code, facelab
from playwright.sync_api import expect
from real_jupyterlab import command, jupyterlab, reopen, run_all

expect.set_options(timeout=60_000)
PICTURE = ".jp-OutputArea img:visible"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    facelab(folder := tmp_path_factory.mktemp("lab"), "init", ".")
    return folder


@pytest.fixture(scope="module")
def page(browser, folder):
    with jupyterlab(browser, folder) as page:
        yield page


def write(path, *sources):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=list(map(code, sources)), metadata=kernel), path)


def finished(page):
    expect(page.locator(".jp-InputPrompt", has_text="[*]")).to_have_count(0)


def test_a_slider_moves_fits_a_narrow_window_and_is_saved_as_a_still(page):
    run_all(page, "02_derivation.ipynb")
    box = page.locator(".facelab-slider").first
    cell = page.locator(".jp-Cell", has=page.locator(".facelab-slider")).first
    box.scroll_into_view_if_needed()
    before = box.locator("img").screenshot()
    box.locator(".noUi-handle").press("ArrowRight")
    expect(box.locator(".widget-readout")).to_have_text("75")
    assert any(box.locator("img").screenshot() != before for _ in range(100))
    expect(cell.locator(PICTURE)).to_have_count(1)
    assert not page.locator("p", has_text="By 90°").is_visible()  # a solution stays folded

    page.set_viewport_size({"width": 768, "height": 900})
    box.scroll_into_view_if_needed()
    expect(box.locator(".widget-readout")).to_be_in_viewport(ratio=1)
    assert box.evaluate("box => box.scrollWidth <= box.clientWidth")
    page.set_viewport_size({"width": 1280, "height": 900})

    finished(page)
    command(page, "docmanager:save")
    reopen(page, "02_derivation.ipynb")
    cell = page.locator(".jp-Cell", has_text="Each point loses its orange part").first
    cell.scroll_into_view_if_needed()
    complaint = cell.get_by_text("model not found")
    complaint.wait_for(state="attached")
    expect(complaint).to_be_hidden()
    expect(cell.locator(PICTURE)).to_have_count(1)


def test_links_land_on_their_picture_or_equation(page):
    run_all(page, "03_eigenfaces.ipynb")
    finished(page)
    page.get_by_role("link", name="The mixer", exact=True).click()
    box = page.locator(".facelab-slider", has_text="Eigenface 1")
    expect(box).to_be_in_viewport(ratio=0.99)

    page.get_by_role("link", name="take its scores and mix").click()
    expect(page.get_by_text("so keep the scores along the first").last).to_be_in_viewport()


def test_a_map_turns_in_space(page):
    run_all(page, "04_projections.ipynb")
    page.locator(".js-plotly-plot").first.scroll_into_view_if_needed()
    page.locator(".js-plotly-plot canvas").first.wait_for(state="attached")


def test_small_data_and_a_mistake_in_the_settings_each_cost_one_line(page, folder):
    (folder / "small").mkdir()
    (folder / "small/lab.toml").write_text("people = 3")
    cells = ["import facelab as fl\nlab = fl.Lab()", "lab.need(people=4)\nx = 1", "print(x + 1)"]
    write(folder / "small/a.ipynb", *cells, "print('The rest ran')")
    run_all(page, "small/a.ipynb")
    expect(page.locator(".jp-OutputArea-output")).to_have_text(
        [*map(re.compile, ["only 3", "ran"])]
    )

    (folder / "small/lab.toml").write_text("peple = 3")
    run_all(page, "small/a.ipynb")
    expect(output := page.locator(".jp-OutputArea-output")).to_contain_text(["Did you mean people"])
    assert len(output.first.inner_text().strip().splitlines()) == 1


def test_dragging_skips_stale_values(page, folder):
    source = """
import time
from facelab import views

@views.slider("a", "A.", n=("N", range(31)))
def slow(n=0):
    time.sleep(1)
    print(n, file=open("drawn", "a"), flush=True)
    return views.gallery([[[n / 30]]])
"""
    write(folder / "slow.ipynb", source)
    run_all(page, "slow.ipynb")
    finished(page)
    page.locator(".noUi-handle").hover()
    (drawn := folder / "drawn").write_text("")
    track = page.locator(".noUi-target").bounding_box()
    page.mouse.down()
    page.mouse.move(track["x"] + track["width"] + 5, track["y"], steps=60)
    page.mouse.up()
    for _ in range(600):
        if "30" in drawn.read_text():
            break
        page.wait_for_timeout(100)
    assert drawn.read_text().split()[-1] == "30" and len(drawn.read_text().split()) < 15
