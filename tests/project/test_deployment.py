"""docker-compose.yml and the Dockerfile, as far as they can be tried with no Docker engine."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from string import Template

import pytest
import yaml

from reasoning_consensus.config import Settings
from reasoning_consensus.store.local.runtime import NEO4J_VERSION

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]


def test_neo4j_has_the_private_server_s_version_and_settings():
    template = Template((ROOT / "reasoning_consensus/store/local/neo4j.conf").read_text())
    text = template.safe_substitute(bolt=7687, http=7474)
    # What is still a placeholder belongs to one home: its being read-only, and Browser's style.
    private = dict(re.findall(r"(?m)^([\w.]+)=([^$\n]*)$", text))
    deployed = {
        name.removeprefix("NEO4J_").replace("_", ".").replace("..", "_"): value
        for name, value in SERVICES["neo4j"]["environment"].items()
        if name != "NEO4J_AUTH" and "memory" not in name
    }

    assert SERVICES["neo4j"]["image"] == f"neo4j:{NEO4J_VERSION}-community"
    assert deployed == private | {
        "server.default_listen_address": "0.0.0.0",
        "db.tx_log.preallocate": "true",
    }


def test_every_service_is_watched_unprivileged_and_on_loopback():
    for name, service in SERVICES.items():
        assert service["healthcheck"]["test"], name
        assert all(port.startswith("127.0.0.1:") for port in service.get("ports", ())), name
        for variable, value in service["environment"].items():
            assert "${" in value or not re.search("PASSWORD|AUTH|KEY|TOKEN", variable)
    assert SERVICES["neo4j"]["user"] == "7474:7474"
    assert re.findall(r"(?m)^USER (.*)", (ROOT / "Dockerfile").read_text()) == ["10001"]


@pytest.mark.parametrize("name", ["api", "worker", "gpu-worker"])
def test_commands_and_variables_are_the_product_s(name, cli):
    variables = SERVICES[name]["environment"].keys() - {"HF_TOKEN"}

    assert {v.removeprefix("CONSENSUS_").lower() for v in variables} <= set(Settings.model_fields)
    assert cli(" ".join([*SERVICES[name]["command"], "--help"])).status == 0


@pytest.mark.skipif(not shutil.which("docker-compose"), reason="docker-compose is not on the PATH")
def test_compose_accepts_the_file_only_with_its_secrets():
    def config(**secrets):
        command = ["docker-compose", "--env-file", os.devnull, "--profile", "gpu", "config"]
        environment = {"PATH": os.environ["PATH"], **secrets}
        return subprocess.run(
            [*command, "--format=json"], cwd=ROOT, env=environment, capture_output=True, text=True
        )

    whole = config(NEO4J_PASSWORD="p" * 8, CONSENSUS_API_KEYS="k")

    assert json.loads(whole.stdout)["services"].keys() == SERVICES.keys()
    assert "NEO4J_PASSWORD is missing" in config(CONSENSUS_API_KEYS="k").stderr
    assert "CONSENSUS_API_KEYS is missing" in config(NEO4J_PASSWORD="p" * 8).stderr
