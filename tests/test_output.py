"""Writing result files."""

import json

import pytest

from ctperf import InvalidInput, output


def test_results_carry_a_version_and_the_machine(tmp_path):
    output.write_results(tmp_path / "a b.json", [{"verdict": "clean"}])
    document = json.loads((tmp_path / "a b.json").read_text())
    assert (document["format"], document["results"]) == (1, [{"verdict": "clean"}])
    assert document["machine"]["cores"] >= 1
    assert [path.name for path in tmp_path.iterdir()] == ["a b.json"]


def test_a_link_is_written_through(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "real")
    output.write(tmp_path / "link", "text")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_text() == "text"


@pytest.mark.parametrize(
    ("name", "cause"),
    [("missing/file", "No such file"), (".", "it is a folder"), ("file/below", "Not a directory")],
)
def test_an_unwritable_path_is_named(tmp_path, name, cause):
    (tmp_path / "file").touch()
    with pytest.raises(InvalidInput, match=cause):
        output.check_writable(tmp_path / name)
