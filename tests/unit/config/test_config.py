import pytest

from reasoning_consensus import InputError
from reasoning_consensus.config import load_settings

MANAGED = "model = 'm'\nmanaged = true\n"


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
        ("preset = 'papers'", "preset: .*'paper'"),
        ("endpoint = 'http://127.0.0.1'", "endpoint is not a setting. Put it in a model's table"),
        ("[generators]\nmodel = 'm'", r"Start each with \[\[generators\]\]"),
        ("[[generators]]\nmodel = 'm'", r"generators\[0\]: needs either an endpoint or managed"),
        (f"[judge]\n{MANAGED}sample = 3", "judge.sample is not a setting. .*strategy"),
        ("[extractor]\nmanaged = true", "extractor.model is missing"),
        (f"[[generators]]\n{MANAGED}" * 2, "'m' is listed twice; give one of them another `name`"),
        ("cache = '~no-such-user/x'", "give a full path"),
        ("[judge]\nmodel = 'm'\nendpoint = 'http://127.0.0.256/v1'", "endpoint: .*invalid IPv4"),
        ("judge = 'm'", "No endpoint is known for the model 'm'"),
        ("[judge]\nmodel = 'm'\nendpoint = '127.0.0.1:8000'", "is not an HTTP address"),
        ("[judge]\nmodel = 'm'\nendpoint = 'http://u:s3cret@127.0.0.1'", "holds a login"),
        (f"[judge]\n{MANAGED}api_key_env = 'sk-s3cret'", "name of a variable.*not the key"),
        (f"[judge]\n{MANAGED}api_key = 's3cret'", "api_key is not a setting. .*api_key_env"),
    ],
)
def test_a_bad_file_is_explained(toml, content, message):
    toml.write_text(content)

    with pytest.raises(InputError, match=message) as caught:
        load_settings()
    assert "s3cret" not in str(caught.value)


def test_the_paper_preset(toml):
    settings = load_settings(preset="paper")

    assert [(g.samples, g.temperature, g.managed) for g in settings.generators] == [
        (5, 0.6, True)
    ] * 4
    assert settings.extractor.server == settings.judge.server
    assert (settings.judge.model, settings.judge.temperature) == ("Qwen/Qwen2.5-32B-Instruct", 0.3)
    assert settings.embedder == "sentence-transformers/all-mpnet-base-v2"


def test_a_file_amends_its_own_preset_and_gives_way_to_one_that_is_asked_for(toml):
    toml.write_text("preset = 'paper'\njudge = 'builtin'")
    assert (load_settings().judge, len(load_settings().generators)) == ("builtin", 4)

    toml.write_text("judge = 'builtin'")
    assert load_settings(preset="paper").judge.managed


def test_flags_pick_from_the_file_and_never_send_its_key_elsewhere(toml):
    toml.write_text(
        "[[generators]]\nmodel = 'm'\nendpoint = 'http://127.0.0.1:1/'\napi_key_env = 'KEY'\n"
        "samples = 9\ntemperature = 1"
    )

    picked = load_settings(samples=2, judge="m", strategy="pairwise")
    elsewhere = load_settings(generators=["m"], endpoint="http://127.0.0.1:2/v1/chat/completions")

    assert (picked.generators[0].samples, picked.generators[0].temperature) == (2, 1)
    assert (picked.judge.endpoint, picked.judge.api_key_env) == ("http://127.0.0.1:1/v1", "KEY")
    assert (picked.judge.temperature, picked.judge.strategy) == (0.3, "pairwise")
    [generator] = elsewhere.generators
    assert (generator.endpoint, generator.api_key_env) == ("http://127.0.0.1:2/v1", None)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"endpoint": "http://127.0.0.1"}, "Name what the endpoint serves"),
        ({"strategy": "pairwise"}, "for an LLM judge"),
        ({"samples": 0}, "The argument samples: .*greater than or equal to 1"),
    ],
)
def test_bad_flags_are_explained(toml, flags, message):
    with pytest.raises(InputError, match=message):
        load_settings(**flags)
