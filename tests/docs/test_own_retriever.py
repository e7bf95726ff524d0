import json
import re
import runpy
import shlex

from tests.docs.manual import PAGES

PAGE = PAGES["own-retriever.md"].read_text(encoding="utf-8")


def test_the_page_leads_from_a_wrapper_to_a_shipped_fix(sotu, tmp_path):
    for name, content in re.findall(r"^`([\w.]+)`:\n\n```\w+\n(.*?)```", PAGE, re.M | re.S):
        (tmp_path / name).write_text(content)
    lines = "".join(re.findall(r"```sh\n(.*?)```", PAGE, re.S)).splitlines()
    _, _, case, proposals, accepted, _, patch, as_command = (
        sotu(*shlex.split(line)[1:]).out for line in lines
    )
    assert "list every customer" in case and "Our rankers" in case
    assert re.search(r"alias for list_customers: clients +none → 1", proposals)
    assert "q3: This query is fixed" in accepted and "q4" in accepted
    assert "-list every customer\n+list all customers, also called clients" in patch
    assert "list_customers" in as_command
    assert json.loads((tmp_path / "before.json").read_text())["by_k"]["1"]["recall"] == 0.5
    search = runpy.run_path(tmp_path / "wrapper.py")["search"]
    assert search("who are our clients", 1, tmp_path / "tools.json") == []
    assert search("who are our clients", 1, tmp_path / "shipped.json")[0][0] == "list_customers"
