import json
import re
import shlex
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs" / "own-retriever.md").read_text()


def test_the_page_leads_from_a_wrapper_to_a_measured_fix(sotu, tmp_path):
    for name, content in re.findall(r"^`([\w.]+)`:\n\n```\w+\n(.*?)```", PAGE, re.M | re.S):
        (tmp_path / name).write_text(content)
    printed = []
    for line in "".join(re.findall(r"```sh\n(.*?)```", PAGE, re.S)).splitlines():
        program, *arguments = shlex.split(line)
        if program == "echo":
            text, _, name = arguments
            with (tmp_path / name).open("a") as file:
                print(text, file=file)
        else:
            printed.append(sotu(*arguments).out)
    first_query, _, failures, _, case, _, _, comparison, as_command = printed
    assert first_query.index("send_invoice") < first_query.index("refund_invoice")
    assert "show all clients" in failures and "email the invoice" not in failures
    assert "list_customers" in case and "q3" in comparison and "list_customers" in as_command
    before, after = (json.loads((tmp_path / name).read_text()) for name in ("before.json", "after.json"))
    assert (round(before["by_k"]["1"]["recall"], 2), after["by_k"]["1"]["recall"]) == (0.67, 1)
    assert "clients means customers" in sotu("failures", "before.json", "--json").out
