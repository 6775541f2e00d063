"""The package works away from the checkout, with its Cypher files and examples inside it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

ROOT = Path(__file__).parents[2]


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def files(package):
    paths = (path for path in package.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(package) for path in paths}


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_the_demo(source, cypher, tmp_path):
    project, site = tmp_path / "project", tmp_path / "site"
    shutil.copytree(
        ROOT,
        project,
        ignore=shutil.ignore_patterns(".venv", ".git", "*_cache", "__pycache__", "dist"),
    )
    if source == "wheel":
        run(find_uv_bin(), "build", "--python", sys.executable, cwd=project)
        [requirement] = project.glob("dist/*.whl")
    else:
        git = ["git", "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
        for arguments in (["init"], ["add", "."], ["commit", "--message", "test"]):
            run(*git, *arguments, cwd=project)
        requirement = f"git+{project.as_uri()}"
    install = ["pip", "install", "--python", sys.executable, "--no-deps", "--target", site]
    run(find_uv_bin(), *install, requirement)
    away = {"env": os.environ | {"PYTHONPATH": str(site)}, "cwd": tmp_path}

    where = run(sys.executable, "-c", "import reasoning_consensus as r; print(r.__file__)", **away)

    assert Path(where.strip()).is_relative_to(site)
    assert files(site / "reasoning_consensus") == files(ROOT / "reasoning_consensus")
    if source == "wheel":  # the other has the same files
        assert json.loads(run(site / "bin/consensus", "demo", "--json", **away))["done"] == 4
    assert "late-notice" in run(
        site / "bin/consensus", "query", "consensus_proof", "--show", **away
    )
