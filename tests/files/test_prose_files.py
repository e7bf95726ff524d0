import pytest

from sotu_tui.errors import InputError
from sotu_tui.files.prose_files import read_prose

docx, pypdf = pytest.importorskip("docx"), pytest.importorskip("pypdf")


def pdf(path, *pages, image=False):
    """A page is one line, or (x, y, text) for each piece in the order that it is drawn."""
    from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

    def entries(**values):
        return DictionaryObject({NameObject(f"/{name}"): value for name, value in values.items()})

    writer = pypdf.PdfWriter()
    font = entries(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    scan = DecodedStreamObject()
    scan.update(entries(Subtype=NameObject("/Image")))
    images = {"Scan": writer._add_object(scan)} if image else {}
    for pieces in pages:
        page, stream = writer.add_blank_page(600, 800), DecodedStreamObject()
        page[NameObject("/Resources")] = entries(Font=entries(F=font), XObject=entries(**images))
        drawn = [(20, 200, pieces)] if isinstance(pieces, str) else pieces
        stream.set_data(" ".join(f"BT /F 10 Tf {x} {y} Td ({text}) Tj ET" for x, y, text in drawn).encode())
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


def across(rows):
    cells = (
        (x, 700 - 14 * at, text)
        for at, row in enumerate(rows)
        for x, text in zip((30, 250), row, strict=True)
    )
    return [cell for cell in cells if cell[2]]


def test_columns_drawn_across_the_page_are_read_one_after_the_other(tmp_path):
    left = ["" if at == 4 else f"Skill {at}" for at in range(12)]
    right = ["" if at == 7 else f"Duty {at}" for at in range(12)]
    text = read_prose(pdf(tmp_path / "cv.pdf", across(zip(left, right, strict=True))))
    assert list(filter(None, text.splitlines())) == list(filter(None, left + right))


def test_a_table_keeps_each_status_beside_its_name(tmp_path):
    rows = [(f"Card {at}", "expired" if at == 3 else "" if at == 5 else "current") for at in range(12)]
    assert "Card 3 expired" in read_prose(pdf(tmp_path / "cv.pdf", across(rows))).splitlines()


def test_page_numbers_and_repeated_headers_are_left_out(tmp_path):
    pages = [[(30, 780, "Ana Lima"), (30, 600, "Welder"), (280, 20, f"Page {at} of 2")] for at in (1, 2)]
    assert read_prose(pdf(tmp_path / "cv.pdf", *pages)).splitlines() == ["Ana Lima", "Welder", "Welder"]


def test_a_scan_with_only_the_scanners_stamp_is_refused(tmp_path):
    with pytest.raises(InputError, match="scan"):
        read_prose(pdf(tmp_path / "cv.pdf", "Made with a phone app", image=True))


def test_a_word_template_gives_its_first_header_content_controls_insertions_and_text_boxes(tmp_path):
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls

    def run(text):
        return f"<w:r><w:t>{text}</w:t></w:r>"

    def control(inner):
        return f"<w:sdt><w:sdtPr/><w:sdtContent>{inner}</w:sdtContent></w:sdt>"

    document = docx.Document()
    document.sections[0].different_first_page_header_footer = True
    document.sections[0].first_page_header.paragraphs[0].text = "Ana Lima, RN"
    item = f'<w:p><w:pPr><w:pStyle w:val="ListBullet"/></w:pPr>{run("TIG")}</w:p>'
    body = (
        control(f"<w:p>{run('Welder')}</w:p>")
        + f"<w:p>{control(run('First aid'))}<w:ins>{run(', expired')}</w:ins>"
        + f"<w:del>{run(', current')}</w:del></w:p>"
        + f"<w:p><w:r><w:pict><w:txbxContent>{control(item)}</w:txbxContent></w:pict></w:r></w:p>"
    )
    document.element.body[:0] = list(parse_xml(f"<w:body {nsdecls('w')}>{body}</w:body>"))
    document.save(tmp_path / "cv.docx")
    lines = list(filter(None, read_prose(tmp_path / "cv.docx").splitlines()))
    assert lines == ["Ana Lima, RN", "Welder", "First aid, expired", "- TIG"]
