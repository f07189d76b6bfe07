"""A JupyterLab of our own on the loopback address, for the tests and the slider benchmark."""

import json
import os
import secrets
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

# The user's settings stay at their defaults. The server asks the internet for nothing.
OFFLINE = [
    "--LabApp.extension_manager=readonly",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]


@contextmanager
def jupyterlab(browser, folder):
    with TemporaryDirectory() as home:
        places = dict.fromkeys(
            ["JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR"], home
        )
        env = os.environ | places | {"FACELAB_MODE": "", "JUPYTER_TOKEN": secrets.token_hex()}
        options = "--no-browser --allow-root --ip=127.0.0.1 --port=0 --expose-app-in-browser"
        line = [sys.executable, "-m", "jupyterlab", *options.split(), *OFFLINE]
        server = subprocess.Popen(line, cwd=folder, env=env, stderr=subprocess.DEVNULL)
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        try:
            while not (
                files := [f for f in Path(home).glob("jpserver-*.json") if f.stat().st_size]
            ):
                assert server.poll() is None, "JupyterLab did not start."
                time.sleep(0.2)
            time.sleep(1)  # the file is written just before the server listens
            page.set_default_timeout(120_000)
            page.goto("{url}lab?token={token}".format(**json.loads(files[0].read_text())))
            page.locator(".jp-Launcher").wait_for()
            yield page
        finally:
            page.close()
            server.terminate()
            server.wait()


def command(page, name):
    page.evaluate("async name => { await window.jupyterapp.commands.execute(name) }", name)


def run_all(page, notebook):
    reopen(page, notebook)
    command(page, "notebook:run-all-cells")


def reopen(page, notebook):
    """Shut down every open notebook, and open this one."""
    page.evaluate(
        """async path => {
            const app = window.jupyterapp;
            for (const open of [...app.shell.widgets("main")]) {
                await open.sessionContext?.shutdown();
                open.dispose();
            }
            const panel = await app.commands.execute("docmanager:open", { path });
            await Promise.all([panel.revealed, panel.sessionContext.ready]);
            await panel.sessionContext.session.kernel.info;
            app.shell.activateById(panel.id);
            while (app.shell.currentWidget !== panel) await new Promise(requestAnimationFrame);
        }""",
        notebook,
    )
