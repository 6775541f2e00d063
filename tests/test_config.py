import pytest

from reasoning_consensus import InputError
from reasoning_consensus.config import load_settings


@pytest.fixture
def toml(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "consensus.toml"


def test_arguments_beat_the_environment_which_beats_the_file(toml, monkeypatch):
    toml.write_bytes(b'\xef\xbb\xbfheap = "3g"\r\nmin_similarity = 0.6\r\nneo4j_username = "file"')
    monkeypatch.setenv("CONSENSUS_MIN_SIMILARITY", "0.7")
    monkeypatch.setenv("NEO4J_USERNAME", "environment")

    settings = load_settings(neo4j_username="argument", neo4j_password="s3cret")

    assert (settings.heap, settings.min_similarity) == ("3g", 0.7)
    assert settings.neo4j_username == "argument"
    assert "s3cret" not in repr(settings)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("embeder = 'x'", "embeder is not a setting. The settings are .*embedder"),
        ("min_similarity = 55", "consensus.toml: min_similarity: .*less than or equal to 1"),
        ("heap = ", "Cannot read consensus.toml"),
    ],
)
def test_a_bad_file_is_explained(toml, content, message):
    toml.write_text(content)

    with pytest.raises(InputError, match=message):
        load_settings()
