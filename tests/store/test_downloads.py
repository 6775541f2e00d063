import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from reasoning_consensus import ServiceError
from reasoning_consensus.store.local import runtime
from reasoning_consensus.store.local.runtime import find_java

PINS = {"org/a.jar": hashlib.sha256(b"real").hexdigest()}


@pytest.fixture
def mirror(tmp_path):
    """A repository on loopback: its one jar's path, and its address."""
    (tmp_path / "org").mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield tmp_path / "org/a.jar", f"http://user:s3cret@127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_jar_is_downloaded_once_and_again_only_if_damaged(mirror, tmp_path, capsys):
    served, address = mirror
    served.write_bytes(b"real")

    def requests():
        runtime.fetch_jars(PINS, tmp_path / "cache", address)
        return capsys.readouterr().err.count("GET /org/a.jar")

    assert (requests(), requests()) == (1, 0)
    [cached] = (tmp_path / "cache").iterdir()
    cached.write_bytes(b"damaged")
    assert (requests(), cached.read_bytes()) == (1, b"real")


@pytest.mark.parametrize(("content", "cause"), [(b"fake", "checksum"), (None, "Cannot download")])
def test_a_wrong_or_missing_jar_is_refused(mirror, tmp_path, content, cause):
    served, address = mirror
    if content:
        served.write_bytes(content)

    with pytest.raises(ServiceError, match=cause) as caught:
        runtime.fetch_jars(PINS, tmp_path / "cache", address)

    assert list((tmp_path / "cache").iterdir()) == []
    assert "s3cret" not in str(caught.value)


def test_the_pins_are_those_of_the_named_versions():
    names = {path.rpartition("/")[2] for path in runtime.pinned_jars()}

    assert {
        f"neo4j-{runtime.NEO4J_VERSION}.jar",
        f"neo4j-browser-{runtime.BROWSER_VERSION}.jar",
    } < names


@pytest.mark.parametrize(
    ("in_java_home", "on_path", "chosen"),
    [(21, 25, "home"), (17, 25, "path"), (17, 11, "openjdk-25/lib/jvm")],
)
def test_the_users_own_java_is_used_where_it_suits(
    tmp_path, monkeypatch, in_java_home, on_path, chosen
):
    for folder, version in {
        "home": in_java_home,
        "path": on_path,
        "openjdk-25/lib/jvm": 25,
    }.items():
        java = tmp_path / folder / "bin/java"
        java.parent.mkdir(parents=True)
        java.write_text(f"#!/bin/sh\necho 'openjdk version \"{version}.0.1\"' >&2\n")
        java.chmod(0o755)
    (tmp_path / "openjdk-25/installed").touch()
    monkeypatch.setenv("JAVA_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PATH", str(tmp_path / "path/bin"))

    assert find_java(tmp_path) == str(tmp_path / chosen / "bin/java")
