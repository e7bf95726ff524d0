"""The text of a document that a person wrote: plain text, Markdown, PDF or Word."""

import io
import logging
import re
import unicodedata
import zipfile
from collections.abc import Iterator
from typing import Any

from sotu_tui.errors import InputError, missing_extra
from sotu_tui.files.decoding import StrPath, Warn, decode, not_empty, read_unpacked
from sotu_tui.files.limits import MAX_FILE_BYTES
from sotu_tui.files.pdf_layout import page_texts

_EXTRA = "documents"
_MOST_PAGES = 100
_WRAPPERS = ".//w:sdt | .//w:sdtContent | .//w:ins | .//w:moveTo | .//w:smartTag | .//w:fldSimple"
_SAVE_AS_TEXT = "Save it again, or copy its text into a text file"
# What a bullet in a symbol font is read as.
_BULLET = re.compile("^[\x7f\uf000-\uf0ff]\\s*", re.MULTILINE)
_LIGATURE = re.compile("[\ufb00-\ufb06]")


def read_prose(path: StrPath, *, warn: Warn | None = None) -> str:
    """The format is told from the bytes, not from the name."""
    data = read_unpacked(path)
    if data[:1024].lstrip().startswith(b"%PDF-"):
        return _pdf_text(data, path, warn)
    if data.startswith(b"PK") and b"word/document" in data:
        return _word_text(data, path)
    return not_empty(decode(data, path=path, warn=warn), path)


def _pdf_text(data: bytes, path: StrPath, warn: Warn | None) -> str:
    try:
        import pypdf
    except ImportError:
        raise missing_extra("Reading a PDF", _EXTRA) from None
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        reader = pypdf.PdfReader(io.BytesIO(data))
        is_locked = reader.is_encrypted and not reader.decrypt("")
        is_too_long = not is_locked and len(reader.pages) > _MOST_PAGES
        pages = [] if is_locked or is_too_long else page_texts(reader.pages)
    except Exception as error:  # a damaged file can fail anywhere in the parser
        raise InputError(f"The PDF cannot be read ({error})", path=path, mend=_SAVE_AS_TEXT) from None
    if is_locked:
        raise InputError("The PDF has a password", path=path, mend="Save a copy without one")
    if is_too_long:
        raise InputError(f"The PDF is over the limit of {_MOST_PAGES} pages", path=path, mend="Shorten it")
    blank = [str(number) for number, page in enumerate(pages, start=1) if not page.strip()]
    if len(blank) == len(pages):
        problem = "The PDF has no text: it is probably a scan"
        raise InputError(problem, path=path, mend="Run OCR on it, or give the original document")
    if blank and warn:
        warn(f"{path}: no text on page {', '.join(blank)}. If that is a scan, it was not read.")
    text = _BULLET.sub("• ", "\n".join(pages))
    return _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)


def _word_text(data: bytes, path: StrPath) -> str:
    try:
        import docx
    except ImportError:
        raise missing_extra("Reading a Word document", _EXTRA) from None
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
                raise ValueError(f"it unpacks to over {MAX_FILE_BYTES >> 20} MB")
        document = docx.Document(io.BytesIO(data))
        lines = [line for part in (*_first_header(document), document) for line in _part_lines(part)]
    except Exception as error:  # as for a PDF
        raise InputError(
            f"The Word document cannot be read ({error})", path=path, mend=_SAVE_AS_TEXT
        ) from None
    if not (text := "\n".join(lines)).strip():
        raise InputError("The Word document has no text", path=path, mend="If it holds a scan, run OCR on it")
    return text


def _first_header(document: Any) -> Iterator[Any]:
    for section in document.sections[:1]:
        header = section.first_page_header if section.different_first_page_header_footer else section.header
        if not header.is_linked_to_previous:
            yield header


def _part_lines(part: Any) -> Iterator[str]:
    """python-docx skips what content controls and tracked insertions hold, so they are unwrapped first."""
    for wrapper in part._element.xpath(_WRAPPERS):
        for child in list(wrapper):
            wrapper.addprevious(child)
    return _blocks(part)


def _blocks(container: Any) -> Iterator[str]:
    """Paragraphs, tables and text boxes in their order, as Markdown."""
    for block in container.iter_inner_content():
        if hasattr(block, "rows"):
            yield from _table_lines(block)
        else:
            yield from _paragraph_lines(block)


def _paragraph_lines(paragraph: Any) -> Iterator[str]:
    from docx.table import Table

    style = (paragraph.style.name or "") if paragraph.style is not None else ""
    heading = re.fullmatch(r"Heading ([1-6])", style)
    is_item = style.startswith("List") or paragraph._p.xpath("./w:pPr/w:numPr")
    mark = "#" * int(heading[1]) + " " if heading else "- " if is_item else ""
    yield mark + paragraph.text if paragraph.text.strip() else ""
    # Word stores each text box twice, the second time for older versions.
    for box in paragraph._p.xpath(".//w:txbxContent[not(ancestor::*[local-name()='Fallback'])]"):
        for inner in box:
            if inner.tag.endswith("}p"):
                yield from _paragraph_lines(type(paragraph)(inner, paragraph))
            elif inner.tag.endswith("}tbl"):
                yield from _table_lines(Table(inner, paragraph))
        yield ""


def _table_lines(table: Any) -> Iterator[str]:
    """A table whose cells hold several paragraphs is a page layout, and is read a cell at a time."""
    for row in table.rows:
        cells = [list(filter(None, _blocks(cell))) for cell in {one._tc: one for one in row.cells}.values()]
        if all(len(lines) <= 1 for lines in cells):
            yield " | ".join(lines[0] for lines in cells if lines)
        else:
            yield from (line for lines in cells for line in (*lines, ""))
    yield ""
