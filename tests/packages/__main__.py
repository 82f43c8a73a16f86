"""Install the last commit as an sdist, as a wheel and from git, and use it outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path

from support import ROOT

SOURCES = ("sdist", "wheel", "git")
CHECK = """\
#include <string.h>
int check(const void *a, const void *b, size_t n) { return memcmp(a, b, n) == 0; }
"""
MODULE = """\
def check(secret):
    for _ in range(0 if any(secret) else 1000):
        pass
"""
INSTALLED = """\
import ctperf, sys
from importlib.resources import files
assert ctperf.__file__.startswith(sys.prefix), ctperf.__file__
for name in ("py.typed", "crypto/_wiped.pyi", "vectors/ed25519.json", "reference/ed25519.py"):
    assert files("ctperf").joinpath(name).is_file(), name
"""


def run(*command, cwd, status=0):
    # Nothing of the checkout, or of an earlier installation's cache, may stand in for a part.
    environment = os.environ | {"PYTHONPATH": "", "XDG_CACHE_HOME": str(cwd / "cache")}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    if done.returncode != status:
        sys.exit(f"{done.stdout}{done.stderr}\n{command} gave {done.returncode}, not {status}")
    return done.stdout


def environment_of(python, folder):
    folder.mkdir()
    run(python, "-m", "venv", "venv", cwd=folder)
    return folder / "venv" / "bin"


def distributions(python, folder, with_wheel):
    """The wheel is made from the sdist."""
    tools = environment_of(python, folder)
    run("git", "clone", ROOT, "checkout", cwd=folder)
    run(tools / "pip", "install", "build", cwd=folder)
    only = [] if with_wheel else ["--sdist"]
    run(tools / "python", "-m", "build", *only, "--outdir", ".", "checkout", cwd=folder)
    return {
        "sdist": next(folder.glob("*.tar.gz")),
        "wheel": next(folder.glob("*-cp311-abi3-*.whl")) if with_wheel else None,
        "git": f"git+{ROOT.as_uri()}",
    }


def use(tools, folder):
    """What the README shows, on files that leak."""
    (folder / "check.c").write_text(CHECK)
    (folder / "mypackage").mkdir()
    (folder / "mypackage" / "module.py").write_text(MODULE)
    readme, ctperf = (ROOT / "README.md").read_text(), tools / "ctperf"
    for script in (INSTALLED, *re.findall(r"```python\n(.*?)```", readme, re.DOTALL)):
        run(tools / "python", "-c", script, cwd=folder)
    for command in re.findall(r"^ctperf (.*?) +#", readme, re.MULTILINE):
        words = command.replace('"', "").split()
        run(ctperf, *words, cwd=folder, status=int(words[0] == "audit"))
    assert "NOT PROVED" not in (folder / "field" / "proof.md").read_text()
    reports = ("--json", "audit.json", "--html", "audit.html")
    run(ctperf, "audit", "x25519_public_key", "--method", "trace", *reports, cwd=folder)
    assert json.loads((folder / "audit.json").read_text())["results"]


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("pythons", nargs="*", default=["python3.11", "python3.13"])
    parser.add_argument("--source", action="append", choices=SOURCES, help="by default, each")
    given = parser.parse_args()
    sources = given.source or SOURCES
    pythons = [shutil.which(name) or parser.error(f"{name} not found") for name in given.pythons]
    with tempfile.TemporaryDirectory(prefix="ctperf-") as scratch:
        made = distributions(pythons[0], Path(scratch, "dist"), "wheel" in sources)
        for source in sources:
            for python in pythons:
                folder = Path(scratch, "a user")
                tools = environment_of(python, folder)
                run(tools / "pip", "install", made[source], cwd=folder)
                use(tools, folder)
                print(source, "works on", run(python, "-V", cwd=folder), end="", flush=True)
                shutil.rmtree(folder)


if __name__ == "__main__":
    main()
