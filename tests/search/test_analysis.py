import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sotu_tui.search.analysis import matching_spans, read_chunk, split_chunk, terms, tokenize
from sotu_tui.search.folding import squash

AWKWARD = "aAbZé_-.,'’+#&$()\"19۱یكٔ\u200c\u200d\u0301查天ｱßİﬁ½"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("appTableRecord_search", ["app", "tabl", "record", "search"]),
        ("HTTPServer URLs", ["http", "server", "url"]),
        ("the user's invoices, please", ["user", "invoic"]),
        ("C++ C# F# .NET Go R", ["c++", "c#", "f#", "dotnet", "go", "r"]),
        ("(C++), ASP.NET and example.net", ["c++", "asp", "dotnet", "exampl", "net"]),
        ("R&D for R$ 5 on s3", ["r&d", "r$", "5", "s3"]),
        ("send it to IT", ["send", "it"]),
        ("解析pdf文件", ["解析", "pdf", "文件"]),
        ("لطفا invoice را بده para o cliente", ["invoic", "client"]),
        ("add a todo", ["add", "todo"]),
        ("", []),
    ],
)
def test_terms(text, expected):
    assert terms(text) == expected


@pytest.mark.parametrize(
    "spellings",
    [
        ("كيف", "کیف", "کِیف", "کـیف"),
        ("۱۲۳", "١٢٣", "123", "１２３"),
        ("formação", "formacao", "FORMAÇÃO", "formações", "formac\u0327a\u0303o"),
        ("relatório", "relatórios"),
        ("mensagem", "mensagens"),
        ("فاکتور", "فاکتورها", "فاکتور\u200cهای", "فاکتور ها"),
        ("مشتری", "مشتریان"),
        ("invoice", "Invoices", "invoicing", "ｉｎｖｏｉｃｅ", "in\u00advoice"),
        ("счёт", "счета"),
    ],
)
def test_spellings_of_a_word_give_one_term(spellings):
    found = {tuple(terms(spelling)) for spelling in spellings}
    assert len(found) == 1
    assert len(found.pop()) == 1


def test_marks_that_spell_a_word_are_kept():
    assert terms("किताब") != terms("कुतुब")
    assert terms("かき") != terms("かぎ")


def test_spans_point_at_the_text_as_written():
    text = "Formações: پیش\u200cفاکتور in listInvoices"
    wanted = {*terms("formacao invoice"), *terms("پیشفاکتور")}
    assert [text[start:end] for start, end in matching_spans(text, wanted)] == [
        "Formações",
        "پیش\u200cفاکتور",
        "Invoices",
    ]


def test_squash_drops_what_separates_words():
    assert {squash(text) for text in ("get history", "get_history", "GetHistory", "gét-history")} == {
        "gethistory"
    }
    assert squash("c++") != squash("c#")


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text(AWKWARD, max_size=12) | st.text(max_size=12))
def test_any_text_gives_whole_tokens_and_both_readers_agree(text):
    for token in tokenize(text):
        assert token.term
        assert 0 <= token.start < token.end <= len(text)
    for chunk in text.split():
        assert read_chunk(chunk) == [(token.term, token.word, token.role) for token in split_chunk(chunk)]
