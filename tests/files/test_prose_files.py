import pytest

from sotu_tui.errors import InputError
from sotu_tui.files.prose_files import read_prose

docx, pypdf = pytest.importorskip("docx"), pytest.importorskip("pypdf")


def pdf(path, text):
    from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

    def entries(**values):
        return DictionaryObject({NameObject(f"/{name}"): value for name, value in values.items()})

    writer, stream = pypdf.PdfWriter(), DecodedStreamObject()
    page = writer.add_blank_page(300, 300)
    font = entries(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    page[NameObject("/Resources")] = entries(Font=entries(F=font))
    stream.set_data(f"BT /F 12 Tf 20 200 Td ({text}) Tj ET".encode())
    page.replace_contents(stream)
    writer.write(path)
    return path


def test_a_pdf_gives_its_text_and_a_scan_or_a_damaged_one_says_so(tmp_path):
    assert read_prose(pdf(tmp_path / "cv.pdf", "Skills: TIG")).strip() == "Skills: TIG"
    with pytest.raises(InputError, match="scan"):
        read_prose(pdf(tmp_path / "scan.pdf", ""))
    (tmp_path / "cut.pdf").write_bytes(b"%PDF-1.7\n1 0 obj")
    with pytest.raises(InputError, match="cannot be read"):
        read_prose(tmp_path / "cut.pdf")


def test_a_word_document_keeps_its_headings_lists_and_tables(tmp_path):
    document = docx.Document()
    document.add_heading("Skills", 2)
    document.add_paragraph("TIG", style="List Bullet")
    left, right = document.add_table(1, 2).rows[0].cells
    left.text, right.text = "Greek", "fluent"
    document.save(tmp_path / "cv.docx")
    assert read_prose(tmp_path / "cv.docx") == "## Skills\n- TIG\nGreek | fluent\n"
