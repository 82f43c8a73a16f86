"""Valgrind's surroundings: what it must not see, and why it may fail to start."""

import os
import shutil

import pytest

from ctperf import MissingTool
from support.snippets import built, tainted

pytestmark = pytest.mark.needs("valgrind")

STEADY = "void f(const uint8_t *s) { sink = s[0]; }"


def stand_in(monkeypatch, folder, script):
    (folder / "valgrind").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "valgrind").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


def test_it_is_told_of_no_debuginfod_server(monkeypatch, tmp_path):
    target, real = built(STEADY), shutil.which("valgrind")
    stand_in(monkeypatch, tmp_path, f'[ -z "$DEBUGINFOD_URLS" ] && exec {real} "$@"')
    monkeypatch.setenv("DEBUGINFOD_URLS", tmp_path.as_uri())
    assert tainted(target).verdict == "clean"


def test_a_missing_temporary_folder_is_named(monkeypatch, tmp_path):
    target = built(STEADY)
    monkeypatch.setenv("TMPDIR", str(tmp_path / "gone"))
    with pytest.raises(MissingTool, match="gone; set TMPDIR"):
        tainted(target)


def test_missing_symbols_of_the_c_library_are_named(monkeypatch, tmp_path):
    target = built(STEADY)
    message = "valgrind:  Fatal error at startup: a function redirection"
    stand_in(monkeypatch, tmp_path, f'echo "{message}" >&2; exit 1')
    with pytest.raises(MissingTool, match="apt install libc6-dbg"):
        tainted(target)
