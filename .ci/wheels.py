"""Check that every system can install from wheels alone, at both ends of its range of Pythons."""

import os
import runpy
import subprocess
import sys

launcher = runpy.run_path("run.py")
SYSTEMS = [("x86_64-pc-windows-msvc", "")]
for machine in "x86_64", "aarch64":
    SYSTEMS.append((f"{machine}-manylinux_2_28", ""))
    SYSTEMS += [(f"{machine}-apple-darwin", macos) for macos in ("13.0", "14.0", "15.0")]

for target, macos in SYSTEMS:
    for minor in launcher["OLDEST"], launcher["newest"](macos, target.split("-")[0]):
        print(f"Wheels for Python 3.{minor} on {target} {macos}", flush=True)
        options = "pyproject.toml --extra test --only-binary :all: --prerelease disallow --quiet"
        system = f"--python-platform {target} --python-version 3.{minor}"
        subprocess.run(
            ["uv", "pip", "compile", "--python", sys.executable, *f"{options} {system}".split()],
            env=os.environ | ({"MACOSX_DEPLOYMENT_TARGET": macos} if macos else {}),
            stdout=subprocess.DEVNULL,
            check=True,
        )
