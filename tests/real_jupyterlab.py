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

# Draw every cell, not just those in view, and ask the internet for nothing.
SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}


@contextmanager
def jupyterlab(browser, folder):
    with TemporaryDirectory() as home:
        for name, values in SETTINGS.items():
            file = Path(home, "lab/user-settings/@jupyterlab", f"{name}.jupyterlab-settings")
            file.parent.mkdir(parents=True)
            file.write_text(json.dumps(values))
        places = dict.fromkeys(
            ["JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR"], home
        )
        env = os.environ | places | {"FACELAB_MODE": "", "JUPYTER_TOKEN": secrets.token_hex()}
        options = "--no-browser --allow-root --ip=127.0.0.1 --port=0 --expose-app-in-browser"
        command = [sys.executable, "-m", "jupyterlab", *options.split()]
        command.append("--LabApp.extension_manager=readonly")
        server = subprocess.Popen(command, cwd=folder, env=env, stderr=subprocess.DEVNULL)
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        try:
            while not (
                files := [f for f in Path(home).glob("jpserver-*.json") if f.stat().st_size]
            ):
                assert server.poll() is None, "JupyterLab did not start."
                time.sleep(0.2)
            time.sleep(1)  # the file is written just before the server listens
            page.set_default_timeout(240_000)
            page.goto("{url}lab?token={token}".format(**json.loads(files[0].read_text())))
            page.locator(".jp-Launcher").wait_for()
            yield page
        finally:
            page.close()
            server.terminate()
            server.wait()


def run_all(page, notebook):
    """Open a notebook in place of any other, and run it to its end."""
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
            await app.commands.execute("notebook:run-all-cells");
        }""",
        notebook,
    )
