import pytest

from sotu_tui.operations.labels.finding import ToolFinder

FINDER = ToolFinder(
    {
        "get_job_logs": "Download the output of a CI job.",
        "readCoreV1NamespacedPodLog": "Read a container's output.",
        "list_catalogs": "",
        "log": "Write a line.",
        "جستجوی_فاکتور": "",
    }
)


@pytest.mark.parametrize("typed", ["gjl", "joblo", "job lo", "lo job", "GET_JOB", "download", "get_job_logs"])
def test_a_few_letters_find_the_tool(typed):
    assert FINDER.find(typed) == ["get_job_logs"]


def test_the_whole_name_then_likely_words_then_inner_matches():
    assert FINDER.find("log", likely=["list_catalogs", "readCoreV1NamespacedPodLog"]) == [
        "log",
        "readCoreV1NamespacedPodLog",
        "get_job_logs",
        "list_catalogs",
    ]


def test_other_scripts_and_signs():
    assert FINDER.find("فاک") == ["جستجوی_فاکتور"]
    assert FINDER.find("(.*") == FINDER.find("zz" * 5000) == []
