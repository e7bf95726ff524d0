import csv
import gzip
import io
import json
import random
from pathlib import Path

import pytest
from msgspec.structs import replace

from sotu_tui.errors import InputError
from sotu_tui.logs.importing import Importer
from sotu_tui.logs.reading import is_log
from sotu_tui.logs.store import TurnStore
from sotu_tui.logs.stream import RecordStream
from sotu_tui.logs.turn import Finding, Label, Origin, Status
from tests.support.logs import call, conversation, definitions, pair, result, said, user, write_log

SAMPLES = sorted(Path(__file__).with_name("samples").glob("*.gz"))


@pytest.fixture
def store(tmp_path):
    return TurnStore(tmp_path / "data" / "logs.sqlite3")


@pytest.fixture
def read(tmp_path, store):
    """Imports records, or a file's content, and gives all the turns in the store."""

    def run(content, *search_tools, name="log.jsonl"):
        path = tmp_path / name
        if isinstance(content, list):
            write_log(path, content)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        run.tally = Importer(store, search_tools).run([path])
        return list(store.each())

    return run


def queries(turns):
    return [turn.query for turn in turns]


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_every_library_logs_the_same_conversation(sample, store):
    assert is_log(sample)
    tally = Importer(store).run([sample])
    assert (tally.added, tally.skipped, tally.warnings) == (2, 0, [])
    first, second = turns = list(store.each())
    assert queries(turns) == ["will it rain in Porto?", "then book a table for two"]
    assert (first.called, second.called) == (("get_weather",), ("book_table",))
    assert [error.tool for turn in turns for error in turn.errors] == ["get_weather"]
    assert [message.content for message in second.history] == [first.query, "That is all."]
    if not sample.name.startswith("gen_ai"):  # that instrumentation leaves the tools out
        assert first.offered == second.offered == ("get_weather", "book_table", "send_mail")
        assert store.tools()[0]["description"] == "Reserve a table."
    assert Importer(store).run([sample]).added == 0
    assert list(store.each()) == turns


def requests_of(name, **fields):
    """Three turns as an agent sends them. All users open with the same words."""
    messages = []
    for number, query in enumerate(["hello", f"find {name}", "yes"]):
        id = f"{name}{number}"
        for sent, reply in ((user(query), call(f"tool_{id}", id)), (result(id=id), said(f"ok {id}"))):
            messages.append(sent)
            yield pair(messages, reply, **fields)
            messages.append(reply)


def without_old_calls(record):
    messages = record["request"]["messages"]
    last = max(place for place, message in enumerate(messages) if message["role"] == "user")
    kept = [each for each in messages[:last] if each["role"] != "tool" and "tool_calls" not in each]
    return record | {"request": {"messages": kept + messages[last:]}}


def with_one_old_turn(record):
    messages = record["request"]["messages"]
    starts = [place for place, message in enumerate(messages) if message["role"] == "user"]
    return record | {"request": {"messages": messages[starts[-2:][0] :]}}


def with_four_messages(record):
    return record | {"request": {"messages": record["request"]["messages"][-4:]}}


def as_conversation(record):
    return {"messages": [*record["request"]["messages"], record["response"]["choices"][0]["message"]]}


@pytest.mark.parametrize(
    "form", [dict, without_old_calls, with_one_old_turn, with_four_messages, as_conversation]
)
@pytest.mark.parametrize("seed", range(3))
def test_interleaved_users_get_each_turn_once_across_two_files(read, form, seed):
    choose, names = random.Random(seed), [f"u{number}" for number in range(20)]
    waiting = {name: requests_of(name) for name in names}
    order = choose.sample(names * 6, 120)
    records = [form(next(waiting[name])) for name in order]
    cut = choose.randrange(20, 100)
    read(records[:cut])
    turns = read(records[cut - 10 :])
    assert sorted(turn.called for turn in turns) == sorted(
        (f"tool_{name}{n}",) for name in names for n in range(3)
    )
    assert all(turn.answer == turn.called[0].replace("tool_", "ok ") for turn in turns)


def test_requests_in_reverse_order_or_without_replies(read, store):
    records = list(requests_of("ana"))
    assert sorted(queries(read(records[::-1]))) == ["find ana", "hello", "yes"]
    store.purge()
    assert queries(read([record["request"] for record in records])) == ["hello", "find ana", "yes"]


@pytest.mark.parametrize("trim", [with_one_old_turn, with_four_messages])
def test_requests_without_replies_that_trim_their_history(read, trim):
    names = ("ana", "bo", "cy")
    turns = read([trim(record)["request"] | {"n": name} for name in names for record in requests_of(name)])
    assert [turn.called for turn in turns] == [(f"tool_{name}{n}",) for name in names for n in range(3)]


def test_trimmed_requests_of_a_chat_with_no_calls(read):
    messages = [each for n in range(5) for each in (user(f"q{n}"), said(f"a{n}"))]
    turns = read([{"messages": messages[:end][-3:]} for end in range(1, 10, 2)])
    assert queries(turns) == ["q0", "q1", "q2", "q3", "q4"]


def test_a_conversation_that_opens_with_the_last_words_of_another_is_its_own(read):
    records = [{"messages": [user("one"), said("a"), user("thanks")]}, conversation("thanks")]
    assert queries(read(records)) == ["one", "thanks", "thanks"]


def chat_chunk(**delta):
    return {"id": "r1", "choices": [{"index": 0, "delta": delta}]}


def block(kind, index, **fields):
    return {"type": f"content_block_{kind}", "index": index, **fields}


ITEMS = [said("On it."), {"type": "function_call", "name": "find_tools", "arguments": '{"q": "pay"}'}]
STREAMS = {
    "chat": [
        chat_chunk(role="assistant", content="On "),
        chat_chunk(content="it."),
        chat_chunk(tool_calls=[{"index": 0, "function": {"name": "find_tools", "arguments": '{"q": '}}]),
        chat_chunk(tool_calls=[{"index": 0, "function": {"arguments": '"pay"}'}}]),
        {"id": "r1", "choices": []},
    ],
    "anthropic": [
        {"type": "message_start", "message": {"id": "r1", "role": "assistant", "content": []}},
        block("start", 0, content_block={"type": "text", "text": ""}),
        block("delta", 0, delta={"text": "On it."}),
        block("start", 1, content_block={"type": "tool_use", "name": "find_tools", "input": {}}),
        block("delta", 1, delta={"partial_json": '{"q": '}),
        block("delta", 1, delta={"partial_json": '"pay"}'}),
    ],
    "responses": [{"type": "response.completed", "response": {"id": "r1", "output": ITEMS}}],
    "broken off": [
        {"type": "response.created", "response": {"id": "r1", "output": []}},
        *({"type": "response.output_item.done", "item": item} for item in ITEMS),
    ],
}


def as_server_text(chunks):
    return "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n"


@pytest.mark.parametrize(("key", "form"), [("response", list), ("response", as_server_text), ("sse", list)])
@pytest.mark.parametrize("maker", STREAMS)
def test_a_streamed_reply_is_put_together(read, maker, key, form):
    (turn,) = read([{"request": {"messages": [user("pay")]}, key: form(STREAMS[maker])}])
    assert (turn.answer, turn.searches, turn.trace_ids) == ("On it.", ("pay",), ("r1",))


def test_replies_in_records_of_their_own_join_their_requests(read):
    requests = [{"custom_id": id, "body": {"messages": [user(id)]}} for id in "ab"]
    replies = [
        {"custom_id": id, "response": {"body": {"choices": [{"message": call(f"tool_{id}")}]}}} for id in "ba"
    ]
    turns = read([replies[0], *requests, replies[1]])
    assert {turn.query: turn.called for turn in turns} == {"a": ("tool_a",), "b": ("tool_b",)}
    assert read.tally.skipped == 0
    read([requests[0], replies[0]])
    assert "Left out 1 response" in read.tally.warnings[0]


def test_requests_that_send_only_results_go_on_with_their_trace(read):
    exchanges = [
        (user("pay"), call("look")),
        (result(), call("pay", "b")),
        (result("Error: no", "b"), said("No.")),
    ]
    (turn,) = read(
        [
            {"id": f"o{place}", "traceId": "t", "type": "GENERATION", "input": [sent], "output": reply}
            for place, (sent, reply) in enumerate(exchanges)
        ]
    )
    assert (turn.called, turn.errors[0].tool, turn.answer) == (("look", "pay"), "pay", "No.")


def test_a_search_for_tools_is_not_the_models_choice(read):
    (turn,) = read([conversation("pay", calls=["lookup"], tools=["lookup", "pay"])], "lookup")
    assert (turn.called, turn.used) == (("lookup",), ())
    assert replace(turn, label=Label(Status.LABELLED, ("pay",))).verdict is Finding.CALLED_NOTHING
    assert replace(turn, label=Label(Status.NO_MATCH)).verdict is None


@pytest.mark.parametrize("field", ["user_id", "session_id", "trace_id", "id", "timestamp"])
def test_two_users_who_ask_the_same_are_two_turns(read, field):
    records = [conversation("close it", calls=["close"], **{field: value}) for value in ("1", "2")]
    records += [pair([user("open it")], said("Done."), **{field: value}) for value in ("3", "4")]
    assert queries(read(records)) == ["close it", "close it", "open it", "open it"]


def test_conversations_that_only_begin_alike_share_no_turn(read):
    records = [{"messages": [user("hi"), said("Hello."), user(query)]} for query in ("one", "two")]
    assert queries(read(records)) == ["hi", "one", "hi", "two"]


def test_a_retry_of_a_failed_request_is_the_same_turn(read):
    (turn,) = read([pair([user("go")], None, id="a"), pair([user("go")], call("run"), id="b")])
    assert turn.called == ("run",)


def test_an_offer_belongs_to_the_turn_of_its_request(read):
    record = pair([user("one"), said("a"), user("two")], said("b"))
    record["request"]["tools"] = definitions(["x"])
    assert [turn.offered for turn in read([record])] == [None, ("x",)]


def test_a_wrapped_conversation_with_packed_json_and_its_fields(read):
    body = json.dumps({"messages": [user("where is my order?")], "tools": definitions(["track"])})
    reply = {"body": {"choices": [{"message": call("track")}]}}
    record = {
        "event": {"request": {"body": body}, "response": reply},
        "trace_id": "t1",
        "feedback": "thumbs_down",
    }
    (turn,) = read([record | {"memories": [{"id": "m1", "memory": "lives in Porto"}]}])
    assert (turn.offered, turn.called, turn.findings) == (("track",), ("track",), [Finding.BAD_FEEDBACK])
    assert (turn.memories[0].text, turn.trace_ids) == ("lives in Porto", ("t1",))


def test_a_line_for_each_message(read):
    lines = [("a", user("one")), ("b", user("two")), ("a", call("x")), ("b", said("no")), ("a", result())]
    turns = read([{"session_id": session, "message": message} for session, message in lines])
    assert [(turn.query, turn.called) for turn in turns] == [("one", ("x",)), ("two", ())]


def test_searches_become_turns_only_when_the_tool_is_named(read):
    messages = [user("my cheque bounced"), call("lookup", "a", q="returned payment"), result('["void"]', "a")]
    messages += [
        call("lookup", "b", q="bounced"),
        result('{"tools": [{"name": "bounce"}]}', "b"),
        call("bounce"),
    ]
    records = [{"messages": messages, "tools": definitions(["lookup"])}]
    assert len(read(records)) == 1
    whole, first, second = read(records, "lookup")
    assert (whole.offered, whole.findings) == (("lookup", "void", "bounce"), [Finding.SEARCHED_AGAIN])
    assert (first.query, first.offered, first.called) == ("returned payment", ("void",), ())
    assert (second.origin, second.offered, second.called) == (Origin.SEARCH, ("bounce",), ("bounce",))
    read(records, "lookpu")
    assert "Did you mean 'lookup'" in read.tally.warnings[0]


def test_anthropic_results_are_no_turns_and_deferred_tools_wait_for_a_search(read):
    found = {"tool_references": [{"type": "tool_reference", "tool_name": "b"}]}
    blocks = [
        {"type": "thinking", "thinking": "hm"},
        {"type": "server_tool_use", "id": "s", "name": "tool_search_tool_bm25", "input": {"query": "bees"}},
        {"type": "tool_search_tool_result", "tool_use_id": "s", "content": found},
        {"type": "tool_use", "id": "u", "name": "b", "input": {}},
    ]
    failure = {"type": "tool_result", "tool_use_id": "u", "is_error": True, "content": "nope"}
    messages = [
        user([{"type": "text", "text": "bees"}]),
        said(blocks),
        user([failure, {"type": "text", "text": "note"}]),
    ]
    tools = [{"name": name, "input_schema": {}, "defer_loading": name != "a"} for name in "abc"]
    (turn,) = read([{"messages": messages, "tools": tools}])
    assert (turn.offered, turn.searches, turn.errors[0].tool) == (("a", "b"), ("bees",), "b")


def span(id, time, attributes, **fields):
    listed = [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()]
    return {
        "traceId": "ab" * 16,
        "spanId": id * 16,
        "name": "span",
        "startTimeUnixNano": str(time),
        "attributes": listed,
        **fields,
    }


def test_a_trace_joins_its_tools_documents_and_scores_and_drops_helpers(read):
    def asked(text):
        return json.dumps([{"role": "user", "parts": [{"type": "text", "content": text}]}])

    chat = {"gen_ai.operation.name": "chat"}
    spans = [
        span(
            "4", 4, {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "pay"}, status={"code": 2}
        ),
        span(
            "3",
            3,
            chat | {"gen_ai.input.messages": asked("pay it"), "gen_ai.tool.definitions": '[{"name": "pay"}]'},
        ),
        span("2", 2, chat | {"gen_ai.input.messages": asked("Classify: pay it")}),
        span("1", 1, {"openinference.span.kind": "RETRIEVER", "retrieval.documents.0.document.id": "m7"}),
        span("5", 5, {"gen_ai.evaluation.name": "helpful", "gen_ai.evaluation.score.value": "0"}),
    ]
    (turn,) = read([{"resourceSpans": [{"scopeSpans": [{"spans": [each]}]}]} for each in spans])
    assert (turn.query, turn.offered, turn.called, turn.memories[0].id) == (
        "pay it",
        ("pay",),
        ("pay",),
        "m7",
    )
    assert turn.findings == [Finding.CALL_FAILED, Finding.BAD_FEEDBACK]


def test_an_error_flag_that_only_the_raw_request_has_is_kept(read):
    failure = {"type": "tool_result", "tool_use_id": "call_1", "is_error": True, "content": "nope"}
    attributes = {
        "openinference.span.kind": "LLM",
        "input.value": json.dumps({"messages": [user("pay"), call("pay"), user([failure])]}),
        "llm.input_messages": json.dumps([user("pay"), call("pay"), result("nope")]),
    }
    assert read([span("1", 1, attributes)])[0].findings == [Finding.CALL_FAILED]


def test_a_result_whose_blocks_are_packed_as_text_is_read(read):
    texts = ['[{"type": "text", "text": "Error: no"}]', '[{"id": 1, "text": "Error: a ticket says so"}]']
    turns = read([{"messages": [user(text), call("pay"), result(text)]} for text in texts])
    assert [len(turn.errors) for turn in turns] == [1, 0]


def test_spans_without_text_say_how_to_get_it(read):
    with pytest.raises(InputError, match="CAPTURE_MESSAGE_CONTENT"):
        read([span("1", 1, {"gen_ai.operation.name": "chat"})])


GENERATION = {
    "id": "o1",
    "type": "GENERATION",
    "input": {"messages": [user("pay")], "tools": definitions(["pay"])},
    "output": call("pay"),
}
SCORE = {"id": "s1", "name": "thumbs", "value": 0}


@pytest.mark.parametrize(
    "records",
    [
        [{"id": "t1", "input": "pay", "observations": [GENERATION], "scores": [SCORE]}],
        [{"trace": {"id": "t1", "input": "pay"}, "observations": [GENERATION], "scores": [SCORE]}],
        [{"data": [GENERATION | {"traceId": "t1"}], "meta": {}}, {"data": [SCORE | {"traceId": "t1"}]}],
        [
            SCORE | {"trace_id": "t1"},
            GENERATION | {"trace_id": "t1", "input": json.dumps(GENERATION["input"])},
        ],
        [
            {"id": "t1", "run_type": "chain", "feedback_stats": {"thumbs": {"n": 1, "avg": 0}}}
            | {
                "child_runs": [
                    {"id": "r", "run_type": "llm", "inputs": GENERATION["input"], "outputs": call("pay")}
                ]
            }
        ],
    ],
)
def test_the_layouts_of_exports(read, store, records):
    (turn,) = read(records)
    assert (turn.offered, turn.called, turn.findings) == (("pay",), ("pay",), [Finding.BAD_FEEDBACK])
    assert store.find("t1") == turn


def test_a_table_of_observations_with_a_column_for_a_score(read):
    row = GENERATION | {"traceId": "t1", "thumbs": [0], "tags": ["prod"]}
    cells = [cell if isinstance(cell, str) else json.dumps(cell, indent=1) for cell in row.values()]
    csv.writer(table := io.StringIO()).writerows([["o0", "too short"], cells])
    (turn,) = read(f'\ufeff{",".join(row)}\r\n{table.getvalue()}o2,"cut', name="export.csv")
    assert (turn.offered, turn.called, turn.findings) == (("pay",), ("pay",), [Finding.BAD_FEEDBACK])
    assert (read.tally.skipped, "line 2" in read.tally.named[0]) == (2, True)


def test_two_traces_with_one_question_and_no_output_are_two_turns(read):
    assert len(read([{"id": id, "run_type": "chain", "inputs": {"question": "go"}} for id in "ab"])) == 2
    assert "no request to the model for 2 traces" in read.tally.warnings[0]


def test_scores_may_come_in_a_later_import(read):
    read([GENERATION | {"traceId": "t1"}])
    (turn,) = read([SCORE | {"traceId": "t1"}, SCORE | {"traceId": "other"}])
    assert turn.findings == [Finding.BAD_FEEDBACK]
    assert "1 score" in read.tally.warnings[0]


def test_a_score_is_judged_on_its_own_scale(read):
    scores = [{"rating": 1}, {"rating": 5}, {"reward": 1}, {"reward": 0}, {"scores": {"toxicity": 0.9}}]
    turns = read([conversation(f"q{place}", **score) for place, score in enumerate(scores)])
    assert [bool(turn.findings) for turn in turns] == [True, False, False, True, True]


RECORDS = [conversation("café aberto?"), conversation("two")]
LINES = "\n".join(json.dumps(record, ensure_ascii=False) for record in RECORDS)


@pytest.mark.parametrize(
    "content",
    [
        *(LINES.replace("\n", "\r\n\r\n").encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")),
        gzip.compress(LINES.encode()),
        *(prefix + LINES.replace("\n", f"\n{prefix}") for prefix in ("9:00 INFO ", "[9:00] [app] ")),
        json.dumps(RECORDS, indent=2),
        json.dumps({"count": 2, "rows": RECORDS}),
        "".join(json.dumps(record, indent=4) for record in RECORDS),
        "\n".join(json.dumps(record["messages"]) for record in RECORDS),
    ],
)
def test_however_the_file_is_saved(read, content):
    assert queries(read(content, name="log")) == ["café aberto?", "two"]
    assert read.tally.skipped == 0


def test_bad_records_are_skipped_counted_and_named(read):
    one, two = LINES.split("\n")
    lines = [
        "server started",
        one,
        two[:30],
        '{"level": "info"}',
        '{"messages": [{"role": "system"}]}',
        two,
        one[:9],
    ]
    assert len(read("\n".join(lines))) == 2
    assert [each.split(": ")[0].split(", ")[1] for each in read.tally.named] == [
        f"line {n}" for n in (1, 3, 4, 5, 7)
    ]


def test_each_of_several_bad_lines_is_counted_and_an_indented_record_once(read):
    broken = json.dumps(RECORDS[0], indent=2).replace(":", "", 1)
    assert (
        len(read("\n".join([LINES, "restarting", "ready", broken, 'lo"}, {"role": "user", "content": "x"}'])))
        == 2
    )
    assert read.tally.skipped == 4


def test_a_document_that_is_cut_short_gives_its_whole_records(read):
    assert queries(read(json.dumps(RECORDS, indent=2)[:-30])) == ["café aberto?"]
    assert read.tally.skipped == 1


@pytest.mark.parametrize("indent", [None, 1])
def test_a_document_longer_than_the_window_is_taken_apart(indent):
    spans = [{"id": number, "text": "é" * (number % 40)} for number in range(200)]
    document = {"resourceSpans": [{"resource": {}, "scopeSpans": [{"spans": spans}]}]}
    records = list(RecordStream(io.StringIO(json.dumps(document, indent=indent)), print, window=300))
    parts = [record.value["resourceSpans"][0]["scopeSpans"][0]["spans"] for record in records]
    assert parts == [[each] for each in spans]


def test_no_mutation_of_a_real_record_crashes(read):
    choose = random.Random(1)

    def mutated(value):
        if choose.random() < 0.03:
            return choose.choice([None, 7, -1.5, "", "\ud83d", [], {}, [[1]], {"a": [None]}, True, 10**30])
        if isinstance(value, dict):
            return {key: mutated(each) for key, each in value.items()}
        return list(map(mutated, value)) if isinstance(value, list) else value

    texts = (io.StringIO(gzip.decompress(sample.read_bytes()).decode()) for sample in SAMPLES)
    records = [record.value for text in texts for record in RecordStream(text, print)]
    assert read([mutated(record) for _ in range(8) for record in records])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.txt", "close it, now\r\n\r\n[urgent] open it\r\n"),
        ("q.csv", 'Notes;Query\na;"close it, now"\nb;[urgent] open it\n'),
        ("q.json", '{"queries": ["close it, now", "[urgent] open it"]}'),
        ("q.jsonl", '{"query": "close it, now"}\n{"question": "[urgent] open it"}'),
    ],
)
def test_a_plain_list(read, name, content):
    turns = read(content, name=name)
    assert queries(turns) == ["close it, now", "[urgent] open it"]
    assert {(turn.origin, turn.offered) for turn in turns} == {(Origin.LIST, None)}


def test_a_folder_gives_its_logs_and_names_the_rest(tmp_path, store):
    (folder := tmp_path / "logs" / "day").mkdir(parents=True)
    write_log(folder / "a.log", RECORDS)
    (folder / "README.txt").write_text("These are logs.")
    tally = Importer(store).run([folder.parent])
    assert tally.added == 2
    assert "README.txt" in tally.warnings[0]


def test_stray_records_count_once_each_and_are_no_queries(read):
    assert queries(read([RECORDS[1], {"text": "cache warmed"}, [1, 2, 3], {"jobs": [{}, {}]}])) == ["two"]
    assert read.tally.skipped == 3
    with pytest.raises(InputError, match="No record"):
        read("server started\n", name="server.log")
