"""Other tools' logs. The fixtures are written here, in the shapes that those tools write."""

import json
import sys

import pytest

from reasoning_consensus.errors import InputError
from reasoning_consensus.formats.file_format import Replacements, parse_line
from reasoning_consensus.formats.readers.known_formats import read_sources

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile


PARTIES = ["the landlord", "the tenant", "the agent"]
SIGNED = "The tenant signed the lease. So she pays.\nANSWER: B"
TIME = "2030-01-02T03-04-05.678901"


def read(*paths, **options):
    """The questions, and the messages of the bad lines."""
    lines = list(read_sources(paths, options))
    good = [parse_line(line, Replacements()) for line in lines if not line.fault]
    return good, [line.fault.message for line in lines if line.fault]


def only(*paths, **options):
    (question,), faults = read(*paths, **options)
    assert not faults
    return question


def votes(question):
    return [(trace.model, trace.verdict_key) for trace in question.traces]


def write_lines(path, *objects):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(item) + "\n" for item in objects))
    return path


def said(content, **more):
    return {"role": "assistant", "source": "generate", "content": content, **more}


def output(content, stop_reason="stop"):
    return {"choices": [{"message": said(content), "stop_reason": stop_reason}]}


def sample(reply=SIGNED, **more):
    asked = {"id": 1, "epoch": 1, "input": "Who pays?", "choices": PARTIES, "target": "B"}
    return {**asked, "output": output(reply), **more}


def header(model="lab/a", task="suite/leases", **more):
    return {"version": 2, "status": "success", "eval": {"task": task, "model": model, **more}}


@pytest.fixture
def log(tmp_path):
    def write(*samples, **run):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.json"
        path.write_text(json.dumps({**header(**run), "plan": {}, "samples": samples}, indent=2))
        return path

    return write


def archive(path, members, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", compression) as zipped:
        for name, value in members.items():
            zipped.writestr(name, value if isinstance(value, str) else json.dumps(value))
    return path


@pytest.mark.parametrize("compression", [zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD])
def test_inspect_logs_of_two_models_make_one_question(log, tmp_path, compression):
    scored = sample(metadata={"topic": "rent", "id": 7}, scores={"choice": {"value": "C"}})
    members = {"header.json": header("lab/b"), "samples/1_epoch_1.json": sample("ANSWER: C")}
    zipped = archive(tmp_path / "b.eval", members, compression)

    question = only(log(scored, sample(epoch=2)), zipped)

    assert question.question.id.startswith("leases-1-")
    assert question.question.id == only(zipped).question.id
    assert (question.question.text, question.gold_key) == ("Who pays?", "B")
    assert votes(question) == [("lab/a", "B"), ("lab/a", "B"), ("lab/b", "C")]
    assert question.metadata == {"topic": "rent", "task": "leases", "sample_id": "1", "data_id": 7}
    assert question.traces[0].metadata["scores"] == {"choice": "C"}
    assert question.traces[1].metadata["epoch"] == 2


def test_other_tasks_and_other_questions_with_the_same_number_stay_apart(log):
    logs = log(sample()), log(sample(), task="deeds"), log(sample(input="Who repairs?"))
    questions, faults = read(*logs)
    assert (len({each.question.id for each in questions}), faults) == (3, [])


def test_a_shuffled_data_set_is_joined_by_content(log):
    shuffled = {"dataset": {"shuffled": True}}
    assert (
        len(only(log(sample(), **shuffled), log(sample(id=9), model="b", **shuffled)).traces) == 2
    )


def test_reasoning_blocks_are_kept_but_not_their_ciphertext(log):
    blocks = [
        {"type": "reasoning", "reasoning": "The answer is A, perhaps."},
        {"type": "reasoning", "reasoning": "gAAAA==", "redacted": True, "summary": "She signed."},
        {"type": "text", "text": "attachment://k"},
    ]
    (trace,) = only(log(sample(blocks, attachments={"k": "ANSWER: B"}))).traces
    assert trace.text == "<think>\nThe answer is A, perhaps.\nShe signed.\n</think>\n\nANSWER: B"
    assert trace.verdict_key == "B"


def test_failed_samples_make_a_question_partial_or_are_reported(log):
    error = {"error": {"message": "401: bad key sk-abc123"}, "output": {}}
    path = log(sample(), sample(epoch=2, **error), sample("", epoch=3), sample(id=2, **error))

    (question,), faults = read(path)

    assert len(question.traces) == 1
    assert [(missing.model, missing.samples) for missing in question.missing] == [("lab/a", 2)]
    assert faults == ["got no reply (401: bad key ***); run it again, and ingest the new log too"]


def test_choices_that_each_run_shuffled_are_voted_on_by_content(log):
    turned = sample("ANSWER: A", choices=[*PARTIES[1:], PARTIES[0]], target="A")
    question = only(log(sample()), log(turned, model="lab/b"))
    assert (question.gold_key, votes(question)) == ("B", [("lab/a", "B"), ("lab/b", "B")])
    assert question.traces[1].metadata["choices_shown"] == turned["choices"]


def test_a_reply_that_the_solver_rewrote_after_shuffling_is_recovered(log):
    events = [{"event": "model", "output": output("She signed.\nANSWER: C")}]
    (trace,) = only(log(sample("ANSWER: B", events=events))).traces
    assert (trace.text, trace.verdict_key) == ("She signed.\nANSWER: C", "B")


def test_a_reply_to_a_prompt_that_stayed_shuffled_is_read_by_that_prompt(log):
    prompt = {"role": "user", "content": "Who?\nA) the tenant\nB) the agent\nC) the landlord"}
    assert votes(only(log(sample("So (A) is correct.", messages=[prompt])))) == [("lab/a", "B")]


def test_several_turns_are_one_trace_with_the_last_verdict(log):
    turns = [("system", "Rent is due."), ("user", "Hello"), ("assistant", "Hi"), ("user", "Who?")]
    given = [{"role": role, "content": text, "source": "input"} for role, text in turns]
    later = [said("\\boxed{A}"), {"role": "user", "content": "Sure?"}, said("So (B) is correct.")]

    question = only(log(sample("So (B) is correct.", input=given, messages=given + later)))

    assert question.question.context == "Rent is due.\n\nUser: Hello\n\nAssistant: Hi"
    assert question.traces[0].text == "\\boxed{A}\n\nSo (B) is correct."
    assert votes(question) == [("lab/a", "B")]


def test_a_bad_sample_does_not_stop_the_others_of_an_unfinished_run(tmp_path):
    members = {
        "_journal/start.json": header(),
        "samples/1_epoch_1.json": sample(),
        "samples/2_epoch_1.json": "{",
        "samples/3_epoch_1.json": {"id": 3},
    }
    questions, faults = read(archive(tmp_path / "a.eval", members))
    assert (len(questions), len(faults)) == (1, 2)


def test_an_inspect_log_without_samples_is_explained(log):
    with pytest.raises(InputError, match=r"no samples.*--no-log-samples"):
        read(log())


def doc(replies, prompt="Q: 1 + 1?\nA: 2\n\nQ: How many legs have 3 hens?\nA:", **more):
    return {
        "doc_id": 0,
        "doc": {"question": "How many legs have 3 hens?", "level": 1},
        "target": "Each has 2.\n#### 6",
        "arguments": {"gen_args_0": {"arg_0": prompt, "arg_1": {"until": ["Q:"]}}},
        "resps": [replies],
        "filter": "first",
        "metrics": ["exact_match"],
        "exact_match": 1.0,
        **more,
    }


def test_lm_eval_repeats_are_traces_and_filters_are_not(tmp_path):
    replies = ["3 * 2 = 6. The answer is 6.", "The answer is 3."]
    name = f"samples_hens_cot_{TIME}.jsonl"
    first = write_lines(tmp_path / "a" / name, doc(replies), doc(replies, filter="vote"))
    results = {"results": {}, "configs": {}, "n-shot": {}, "model_name": "lab/a"}
    scores = write_lines(tmp_path / "a" / f"results_{TIME}.json", results)
    chat = [json.dumps([{"role": "user", "content": "Q: How many legs have 3 hens?"}])]
    second = write_lines(tmp_path / "lab__b" / name.replace("03", "04"), doc(["Answer: 6"], chat))

    question = only(scores, first, second)

    assert question.question.id.startswith("hens_cot-0-")
    assert (question.question.text, question.gold_key) == ("How many legs have 3 hens?", "6")
    assert votes(question) == [("lab/a", "6"), ("lab/a", "3"), ("lab/b", "6")]
    assert question.metadata == {"level": 1, "task": "hens_cot", "sample_id": "0"}
    assert list(question.traces[0].metadata["scores"]) == ["first", "vote"]
    with pytest.raises(InputError, match=r"only .* scores.*samples_"):
        read(scores)


def test_lm_eval_samples_alone_need_the_models_name(tmp_path):
    path = write_lines(tmp_path / "run" / "hens.jsonl", doc(["Answer: 6"]))
    with pytest.raises(InputError, match="--trace-model"):
        read(path)
    assert votes(only(path, trace_model="m")) == [("m", "6")]


@pytest.mark.parametrize(
    ("fields", "options", "target"),
    [
        ({"choices": PARTIES, "answer": 1}, "(A) {} (B) {} (C) {}", "1"),
        ({"choices": {"text": PARTIES}}, "A. {}\nB. {}\nC. {}", "(B)"),
        ({"Correct Answer": PARTIES[1]}, "Choices:\n(A) {}\n(B) {}\n(C) {}", "the tenant"),
    ],
)
def test_lm_eval_context_and_choices_are_those_in_the_prompt(tmp_path, fields, options, target):
    story = "The tenant signed the lease in May."
    prompt = f"{story}\nQ: Who pays?\n{options.format(*PARTIES)}\nA: Let's think."
    fields |= {"Question": "Who pays?", "story": story, "hint": "This was never shown to it."}
    path = write_lines(tmp_path / "s.jsonl", doc([SIGNED], prompt, doc=fields, target=target))

    evidence = only(path, trace_model="m")

    asked = evidence.question
    assert (asked.text, asked.context, list(asked.choices)) == ("Who pays?", story, PARTIES)
    assert evidence.gold_key == "B"


def test_lm_eval_arguments_are_known_by_name_and_a_docs_fields_stay_its_own(tmp_path):
    arguments = {"gen_args_0": {"arg_1": {"until": []}, "arg_0": "Who pays?"}}
    fields = {"question": "Who pays?", "open_ended": "maybe"}
    path = write_lines(tmp_path / "s.jsonl", doc(["Answer: 6"], arguments=arguments, doc=fields))

    evidence = only(path, trace_model="m")

    assert (evidence.question.text, evidence.metadata["data_open_ended"]) == ("Who pays?", "maybe")


def test_a_log_likelihood_task_is_explained(tmp_path):
    arguments = {"gen_args_0": {"arg_0": "Who pays?", "arg_1": " the tenant"}}
    path = write_lines(tmp_path / "s.jsonl", doc([["-1.5", "False"]], arguments=arguments))
    with pytest.raises(InputError, match=r"log-likelihood.*no reasoning.*generate_until"):
        read(path)


PROMPT = "Who pays?\nA. the landlord\nB. the tenant\nC. the agent\nThink first."


def request(id="r1", prompt=PROMPT, model="m"):
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": prompt}]
    body = {"model": model, "messages": messages}
    return {"custom_id": id, "method": "POST", "url": "/v1/chat/completions", "body": body}


def result(*texts, id="r1", model="m-2030-01-02", finish="stop", **body):
    choices = [{"message": {"content": text}, "finish_reason": finish} for text in texts]
    body = {"model": model, "choices": choices, **body}
    return {"custom_id": id, "response": {"status_code": 200, "body": body}, "error": None}


@pytest.fixture
def batch(tmp_path):
    def write(*files):
        return [write_lines(tmp_path / f"{n}.jsonl", *lines) for n, lines in enumerate(files)]

    return write


def test_chat_and_responses_batches_make_one_question(batch):
    content = [{"type": "input_text", "text": PROMPT}]
    body = {
        "model": "n",
        "instructions": "Be brief.",
        "input": [{"role": "user", "content": content}],
    }
    items = [
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": "He acts for her."}]},
        {"type": "message", "content": [{"type": "output_text", "text": "Answer: C"}]},
    ]
    question = only(
        *batch(
            [result(SIGNED, "Answer: A")],
            [request()],
            [{"custom_id": "r1", "url": "/v1/responses", "body": body}],
            [result(model="n", output=items)],
        )
    )
    asked = question.question
    assert (asked.text, asked.context) == ("Who pays?\n\nThink first.", "Be brief.")
    assert list(asked.choices) == PARTIES
    assert votes(question) == [("m-2030-01-02", "B"), ("m-2030-01-02", "A"), ("n", "C")]
    assert question.traces[2].text == "<think>\nHe acts for her.\n</think>\n\nAnswer: C"
    assert question.metadata == {"custom_id": "r1"}


def test_failed_requests_are_missing_samples_until_a_retry_makes_them_good(batch):
    expired = {"custom_id": "r2", "response": None, "error": {"code": "batch_expired"}}
    refused = {"status_code": 400, "body": {"error": {"message": "Too long."}}}
    files = [
        [request(), request("r2"), request("r3", "Why?"), request("r4", "How?")],
        [result(SIGNED), result("Hm.", id="r5")],
        [expired, {"custom_id": "r3", "response": refused, "error": None}],
    ]
    (question,), faults = read(*batch(*files))
    assert [(m.model, m.samples, m.reason) for m in question.missing] == [("m", 1, "batch_expired")]
    assert [fault.partition(";")[0] for fault in sorted(faults)] == [
        "got no reply (Too long.)",
        "is in no input file",
    ]
    (question,), _ = read(*batch(*files, [result("Answer: B", id="r2")]))
    assert (len(question.traces), question.missing) == (2, None)


def test_a_value_that_was_cut_off_is_no_verdict(batch):
    cut = result("The answer is 12", "The answer is 125. To see why, we", finish="length")
    question = only(*batch([request(prompt="What is 5 cubed?")], [cut]))
    assert [(t.verdict, t.metadata["cut_off"]) for t in question.traces] == [
        (None, True),
        ("125", True),
    ]


def test_a_reply_is_never_joined_to_another_batchs_prompt(batch):
    questions, faults = read(*batch([request()], [request(prompt="Why?")], [result(SIGNED)]))
    assert not questions
    assert faults == ["has several prompts in the input files; ingest each batch by itself"]


@pytest.mark.parametrize(
    ("line", "message"),
    [(result(SIGNED), "no prompts.*input file too"), (request(), "no replies.*output file too")],
)
def test_half_a_batch_is_explained(batch, line, message):
    with pytest.raises(InputError, match=message):
        read(*batch([line]))
