import pytest

from sotu_tui import InputError
from sotu_tui.files.toml_files import read_toml


@pytest.mark.parametrize(
    ("line", "mend"),
    [
        ("```toml", "from Markdown"),
        ("name =\u00a01.5", "no-break space"),
        ('path = "C:\\Users"', "forward slashes"),
        ("name = “text”", "straight quotes"),
        ("name = 1,5", "with a point"),
        ("name", "Write each setting once"),
    ],
)
def test_a_faulty_line_is_named_with_its_cause(tmp_path, line, mend):
    (tmp_path / "a.toml").write_text(f"first = 1\r\n{line}\r\n", encoding="utf-8")
    with pytest.raises(InputError, match=f"line 2.*{mend}"):
        read_toml(tmp_path / "a.toml")
