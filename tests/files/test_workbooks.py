import zipfile
from xml.sax.saxutils import escape

import pytest

from sotu_tui import InputError, load_catalog, load_gold

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PACKAGE = "http://schemas.openxmlformats.org/package/2006/relationships"


def cell(value):
    if isinstance(value, str):
        return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>'
    return f'<c t="b"><v>{int(value)}</v></c>' if isinstance(value, bool) else f"<c><v>{value}</v></c>"


def workbook(path, **sheets):
    with zipfile.ZipFile(path, "w") as file:
        listed = "".join(f'<sheet name="{name}" sheetId="1" r:id="{name}"/>' for name in sheets)
        links = "".join(
            f'<Relationship Id="{name}" Type="{RELATIONS}/worksheet" Target="worksheets/{name}.xml"/>'
            for name in sheets
        )
        root = f'<Relationship Id="r" Type="{RELATIONS}/officeDocument" Target="xl/workbook.xml"/>'
        file.writestr("_rels/.rels", f'<Relationships xmlns="{PACKAGE}">{root}</Relationships>')
        file.writestr(
            "xl/workbook.xml", f'<workbook xmlns:r="{RELATIONS}"><sheets>{listed}</sheets></workbook>'
        )
        file.writestr(
            "xl/_rels/workbook.xml.rels", f'<Relationships xmlns="{PACKAGE}">{links}</Relationships>'
        )
        for name, rows in sheets.items():
            body = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
            sheet = f'<worksheet xmlns="{MAIN}"><sheetData>{body}</sheetData></worksheet>'
            file.writestr(f"xl/worksheets/{name}.xml", sheet)
    return path


TOOLS = [["Our tools"], [], ["Name", "Description", "Core"], ["get_tide", 'Tides; "high", low\nو جزر', True]]
GOLD = [["id", "query", "tool"], [7, "when is high tide", "get_tide"]]


def test_each_reader_finds_its_own_sheet_and_names_the_others(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Notes=[["Read me: first"]], Gold=GOLD, Tools=TOOLS)
    catalog, gold = load_catalog(path), load_gold(path)
    assert [(tool.name, tool.description, tool.is_core) for tool in catalog] == [tuple(TOOLS[-1])]
    assert [(query.id, query.primary) for query in gold] == [("7", ("get_tide",))]
    assert "'Tools' is read, and the others are not: Notes, Gold" in catalog.warnings[0]
    assert "'Gold' is read" in gold.warnings[0]


def test_a_workbook_without_the_columns_or_cut_short_gets_one_message(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Notes=[["a"]], Tools=TOOLS)
    with pytest.raises(InputError, match="no header row"):
        load_gold(path)
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(InputError, match="damaged"):
        load_gold(path)
