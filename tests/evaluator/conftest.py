import pytest
from scripted_judge import ScriptedJudge


@pytest.fixture
def judge(monkeypatch):
    """The judge of every metric that names none. Waits between tries are cut short."""
    server = ScriptedJudge()
    monkeypatch.setenv("SYNTH_JUDGE", server.model)
    monkeypatch.setattr("random.uniform", lambda *_: 0.001)
    yield server
    server.close()
