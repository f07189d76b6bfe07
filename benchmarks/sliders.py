"""Every slider in real JupyterLab, from key press to new pixels, beside plain `interact`."""

import shutil
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import nbformat
from playwright.sync_api import sync_playwright

from facelab.ipynb import SHIPPED, find, read

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from real_jupyterlab import jupyterlab, run_all  # noqa: E402

# Runs first in each notebook, and follows every slider with the same picture under `interact`.
# The peer is spared what it would usually pay for as well: making the figure and its still parts.
PEER = """
import ipywidgets
from IPython.display import display
from facelab import views
from facelab.display.slider import Slider

ours = views.slider

def both(name, caption, figure=None, /, **controls):
    def decorate(function):
        print("slider", name)
        ours(name, caption, figure, **controls)(function)
        same = Slider(function, figure, controls)
        knobs = {key: ipywidgets.SelectionSlider(options=range(len(values)), value=start)
                 for key, values, start in zip(same.names, same.values, same.start)}

        def plain(**position):  # the whole figure is drawn, and sent as a PNG
            same.blitter.figure.set_dpi(110)
            same.call(position.values())
            display(same.blitter.figure)
            same.blitter.clear()

        ipywidgets.interact(plain, **knobs)
    return decorate

views.slider = both
"""
WATCH = """box => {
    window.took = new Promise((resolve, reject) => {
        setTimeout(() => reject(new Error("The picture did not change.")), 20000);
        box.addEventListener("keydown", ({ timeStamp }) => box.addEventListener("load",
            () => requestAnimationFrame(() => resolve(performance.now() - timeStamp)),
            { once: true, capture: true }), { once: true, capture: true });
    });
}"""


def latency(page, box):
    """The median over ten presses, after two to warm up, in ms."""
    box.scroll_into_view_if_needed()
    handle, times = box.locator(".noUi-handle").first, []
    at_end = handle.get_attribute("aria-valuenow") == handle.get_attribute("aria-valuemax")
    for key in ["ArrowRight", "ArrowLeft"][:: -1 if at_end else 1] * 6:
        page.wait_for_timeout(150)
        box.evaluate(WATCH)
        handle.press(key)
        times.append(page.evaluate("window.took"))
    return median(times[2:])


def run(only):
    print("| Slider | Ours (ms) | `interact` (ms) | Ratio |\n|---|--:|--:|--:|")
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with jupyterlab(browser, folder) as page:
            for path in find(SHIPPED):
                notebook = read(path)
                some = any("views.slider" in cell.source for cell in notebook.cells)
                if (
                    not some
                    or not path.name[0].isdigit()
                    or only
                    and not any(word in path.name for word in only)
                ):
                    continue
                notebook.cells.insert(0, nbformat.v4.new_code_cell(PEER))
                nbformat.write(notebook, Path(folder, path.name))
                run_all(page, path.name)
                boxes = page.locator(".widget-vbox")
                page.wait_for_function("!document.body.textContent.includes('[*]')")
                boxes.last.locator("img").wait_for(state="attached")
                names = page.locator(".jp-OutputArea pre", has_text="slider ").all_text_contents()
                for i, name in enumerate(names):
                    ours, theirs = (latency(page, boxes.nth(2 * i + side)) for side in (0, 1))
                    row = f"{path.name[:2]} {name.split()[1]} | {ours:.0f} | {theirs:.0f}"
                    print(f"| {row} | {theirs / ours:.1f} |", flush=True)
