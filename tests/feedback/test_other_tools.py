"""Each maker's own library wrote its samples, and openpyxl the workbook. Their ratings are made up."""

import json
from pathlib import Path

import pytest

from sotu_tui.errors import InputError
from sotu_tui.feedback.book import LabelBook
from sotu_tui.feedback.ratings import UnclearRatings
from sotu_tui.runs.texts import Retrieved, Texts, read_texts
from tests.support.runs import bytes_under, import_file, store_in

SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture
def book(tmp_path):
    return LabelBook(store_in(tmp_path / "ours"))


@pytest.fixture
def bring(book, tmp_path):
    def bring(content, **options):
        (tmp_path / "file").write_text(content if isinstance(content, str) else json.dumps(content))
        return import_file(book, tmp_path / "file", **options)

    return bring


def column(*ratings, criterion=""):
    return [{"run_id": f"r{n}", "rating": one, "criterion": criterion} for n, one in enumerate(ratings)]


def ratings(book):
    return [label.rating for label in book.live()]


@pytest.mark.parametrize("sample", sorted(path.name for path in SAMPLES.iterdir()))
def test_each_sample_keeps_its_ratings_reviewers_and_comments(book, sample):
    is_workbook = sample.endswith("xlsx")
    fields = ["reviewer=sheet"] * is_workbook
    first = import_file(book, SAMPLES / sample, fields=fields, with_text=True)
    bad, good = book.live()
    assert (bad.rating, bad.comment, good.rating, good.comment) == ("not_useful", "wrong tool", "useful", "")
    assert len({bad.reviewer, good.reviewer} - {""}) == 2
    assert len(first.warnings) == is_workbook
    if first.texts_stored:
        texts = read_texts(book.database, bad.target)
        assert (texts.input, texts.output, bad.second_look) == (
            "Refund invoice 7",
            "I voided it.",
            "conflict",
        )
    assert bool(first.texts_stored) == sample.startswith(("argilla", "sheets"))
    assert import_file(book, SAMPLES / sample, fields=fields).unchanged == 2


@pytest.mark.parametrize(
    "pair",
    [
        (1, 0),
        ("1.0", "0,0"),
        ("+1", "-1"),
        (True, False),
        ("👍🏽", "👎"),
        ("Thumbs Up", "thumbs_down"),
        ("Y", "n"),
    ],
)
def test_ordinary_spellings(book, bring, pair):
    assert bring(column(*pair)).warnings == ()
    assert ratings(book) == ["useful", "not_useful"]


@pytest.mark.parametrize(
    "rows",
    [
        column(1, 5),
        column(0, 1, 2),
        column(-1, 0, 1),
        column(0.2, 1),
        column(0, 1, criterion="toxicity"),
        column("yes", "no", criterion="unhelpful"),
        column("superb"),
    ],
)
def test_an_unclear_scale_is_asked_about_and_nothing_is_imported(book, bring, rows):
    with pytest.raises(UnclearRatings, match="--rating"):
        bring(rows)
    assert book.live() == []


def test_the_flags_that_the_message_offers_work(book, bring):
    with pytest.raises(UnclearRatings) as asked:
        bring(column(1, 2, 3, 4, 5))
    bring(column(1, 2, 3, 4, 5), rules=asked.value.mend.split()[-5::2])
    assert ratings(book) == ["not_useful", "not_useful", "partial", "useful", "useful"]


def test_explaining_half_of_a_scale_does_not_make_1_useful(bring):
    with pytest.raises(UnclearRatings, match=r"\(1\)"):
        bring(column(1, 5), rules=["5=useful"])


def test_each_criterion_has_its_own_scale_and_its_own_conflicts(book, bring):
    scores = [("helpfulness", 1), ("toxicity", 1), ("latency", 812)]
    rows = [{"run_id": "r", "key": key, "score": score} for key, score in scores]
    assert bring(rows, rules=["toxicity:1=not_useful", "latency:*=skip"]).skipped == 1
    assert [(one.rating, one.second_look) for one in book.live()] == [("useful", None), ("not_useful", None)]


def test_a_map_names_columns_and_a_column_for_each_reviewer(book, bring):
    sheet = "Nr;Frage;Erste;Zweite\n1;Wo ist es?;good;bad\n2;Wann?;good;\n"
    with pytest.raises(InputError, match="The columns are: Nr, Frage, Erste, Zweite"):
        bring(sheet)
    with pytest.raises(InputError, match="Did you mean 'Frage'"):
        bring(sheet, fields=["rating=Erste", "input=Fragen"])
    bring(sheet, fields=["run_id=nr", "input=Frage", "rating=Erste", "rating=Zweite"], with_text=True)
    assert [(one.run_id, one.reviewer, one.rating) for one in book.live()] == [
        ("1", "Erste", "useful"),
        ("1", "Zweite", "not_useful"),
        ("2", "Erste", "useful"),
    ]
    assert read_texts(book.database, "2").input == "Wann?"


def test_reviewers_stay_apart_without_their_addresses(book, bring, tmp_path):
    bring("run_id,rating,annotator\nr,good,one@example.com\nr,good,only@example.com\n")
    assert len({label.reviewer for label in book.live()}) == 2
    assert b"example.com" not in bytes_under(tmp_path / "ours")


def test_votes_imported_before_reviewers_were_read_gain_them(book, bring):
    bring("run_id,rating\nr,useful\n")
    for _ in range(2):
        bring("run_id,rating,reviewer\nr,useful,first\nr,useful,second\n")
        assert [label.reviewer for label in book.live()] == ["first", "second"]


def test_text_is_stored_only_on_request_redacted_and_until_a_purge(book, bring, tmp_path):
    messages = [{"role": "system", "content": "Be brief"}, {"role": "user", "content": "Mail me@example.com"}]
    row = {"run_id": "r", "rating": "bad", "input": {"messages": messages}, "output": {"text": "Zanzibar"}}
    row |= {"contexts": [{"id": "m1", "page_content": "Likes tea"}, "A bare passage"]}
    row |= {"tool_calls": [{"id": "call_1", "function": {"name": "send_mail"}}]}
    assert bring([row]).texts_not_stored == 1
    assert b"Zanzibar" not in bytes_under(tmp_path / "ours")
    assert bring([row], with_text=True).added == 0
    assert read_texts(book.database, "r") == Texts(
        input="system: Be brief\nuser: Mail [email]",
        output="Zanzibar",
        query="Mail [email]",
        retrieved=(Retrieved("m1", "Likes tea"), Retrieved("", "A bare passage")),
        called=("send_mail",),
    )
    later = store_in(tmp_path / "ours", now=book.store.clock().replace(year=2027))
    assert later.expire().texts_removed == 1
    assert b"Zanzibar" not in bytes_under(tmp_path / "ours")
    assert ratings(book) == ["not_useful"]


@pytest.mark.parametrize("junk", [None, 7, "x", [], [1], {"a": [1]}, True])
@pytest.mark.parametrize("sample", ["argilla.json", "phoenix.json", "langfuse.jsonl", "langsmith.jsonl"])
def test_a_field_of_the_wrong_type_is_read_or_refused(bring, sample, junk):
    record = json.loads((SAMPLES / sample).read_text().splitlines()[0])
    record = record[0] if isinstance(record, list) else record
    for key in [*record, "scores"]:
        try:
            bring([record | {key: junk}], with_text=True)
        except InputError as error:
            assert error.path


def test_columns_added_to_a_makers_export_are_read(book, bring):
    bring("run_id,key,score,reviewer,retrieved\nr,quality,0,first,m1|m2\n", with_text=True)
    bring("run_id,key,score,rating\ns,latency,812,good\n")
    assert [(one.reviewer, one.rating) for one in book.live()] == [("first", "not_useful"), ("", "useful")]
    assert read_texts(book.database, "r").retrieved == (Retrieved("m1"), Retrieved("m2"))
