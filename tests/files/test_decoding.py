import codecs

import pytest

from sotu_tui.errors import InputError
from sotu_tui.files.decoding import decode, lines_of, read_text
from sotu_tui.files.limits import MAX_FILE_BYTES
from sotu_tui.files.visible import visible

WESTERN = "Query;Tool\r\nformação “básica” – 5 €;ações\r\n"
PERSIAN = "Query,Tool\nارسال ایمیل به مشتری,send_email\n"


@pytest.mark.parametrize("text", [WESTERN, PERSIAN])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_unicode_reads_alike_however_it_was_saved(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_excels_windows_1252_is_read():
    assert decode(WESTERN.encode("cp1252")) == WESTERN


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("a\nارسال فاکتور به بانک".encode("cp1256"), "line 2: The text is in a legacy encoding"),
        ("счёт клиента".encode("cp1251"), "legacy encoding"),
        ("formação média".encode("mac_roman"), "legacy encoding"),
        ("ação\nmédia\n".encode() + b"caf\xe9", "line 3: The file is UTF-8, but"),
        (codecs.BOM_UTF16_LE + b"a\0b", "UTF-16 text is damaged"),
        (b"PK\x03\x04rest", "Office or zip"),
        (b"\x1f\x8b\x08", "gzip"),
    ],
)
def test_what_would_be_garbled_is_refused_by_name(data, cause):
    with pytest.raises(InputError, match=cause):
        decode(data)


def test_a_missing_file_suggests_its_neighbour(tmp_path):
    (tmp_path / "tools.json").write_text("{}")
    with pytest.raises(InputError, match=r"tool\.json: No such file\. Did you mean 'tools\.json'\?"):
        read_text(tmp_path / "tool.json")


def test_empty_files_folders_and_huge_files_are_refused(tmp_path):
    (tmp_path / "blank").write_bytes(codecs.BOM_UTF8 + b" \r\n")
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    for name, cause in [("blank", "is empty"), (".", "is a folder"), ("huge", "limit of 512 MB")]:
        with pytest.raises(InputError, match=cause):
            read_text(tmp_path / name)


def test_controls_become_signs_and_writing_stays():
    assert visible("\x1b[2J\u202ea\x9b\n") == "␛[2J<U+202E>a<U+009B>↵"
    assert visible("a\r\n\tb\r", multiline=True) == "a\n    b␍"
    assert visible("پیش\u200cفاکتور [/b]") == "پیش\u200cفاکتور [/b]"


def test_lines_are_whole_across_blocks_whatever_their_ending():
    lines = ["one\u2028line\r\n", "two\n", "three\r", "\r\n"] * 9000 + ["last"]
    assert list(lines_of("".join(lines))) == lines
