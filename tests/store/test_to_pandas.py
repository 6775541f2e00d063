"""Rows become a DataFrame in one call."""

import pickle
import sys

import pytest

from reasoning_consensus import InputError
from tests.support.builders import question, trace


def test_rows_lists_pages_hits_and_models_become_frames(store):
    store.ingest(question(trace("X", "f; x < f")))
    models = store.models()

    table = store.query("MATCH (q:Question) RETURN q.id AS id, [1, 2] AS pair").to_pandas()

    assert table.to_dict("records") == [{"id": "q", "pair": [1, 2]}]
    assert store.list().to_pandas().equals(store.find().to_pandas())
    assert store.list().to_pandas().answer.tolist() == ["X"]
    assert store.search("f", k=1).to_pandas().question_id.tolist() == ["q"]
    assert pickle.loads(pickle.dumps(models)).to_pandas().traces.tolist() == [1]


def test_a_frame_with_no_rows_has_its_columns(store):
    assert [*store.query("MATCH (q:Question) RETURN q.id AS id").to_pandas()] == ["id"]
    assert "answer" in store.list().to_pandas()
    assert "accuracy" in store.models().to_pandas()


def test_without_pandas_the_error_says_what_to_install(store, monkeypatch):
    table = store.query("RETURN 1 AS n")
    monkeypatch.setitem(sys.modules, "pandas", None)

    with pytest.raises(InputError, match="pip install pandas"):
        table.to_pandas()
