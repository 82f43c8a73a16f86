import pytest

from ctperf import MissingTool
from ctperf.leaks.methods.proof import ProofMethod


@pytest.fixture
def without_proof(monkeypatch):
    """Make taint and trace stand in for the proof."""

    def refuse(*_):
        raise MissingTool("there is none")

    monkeypatch.setattr(ProofMethod, "check", refuse)
