import pytest

from sotu_tui.operations.fixing.phrases import asking_phrases, shared_phrases


@pytest.mark.parametrize(
    ("query", "wanted", "junk"),
    [
        ("swap qux for baz in lib/util.rb", "swap", "qux baz lib util rb"),
        ("bounce the sluggish gateway in eu-west", "bounce gateway", "sluggish eu west"),
        ("ping Marguerite about the lease", "ping", "marguerite lease"),
        ('archive "winter plans"', "archive", "winter plans"),
        ("spin up a sandbox called orchid", "spin up sandbox", "orchid"),
        ("which certificates expire on web-3?", "certificates expire", "web"),
        ("Could you please call off the meeting with Ines?", "call off", "ines"),
        ("I want to reimburse a customer for order 77", "reimburse", "order 77"),
        ("Ines Duarte has resigned", "resigned", "ines duarte"),
        ("Omar can't print", "print", "omar"),
        ("Omar's badge expired", "badge expired", "omar"),
        ("Email Omar's manager", "Email", "omar"),
    ],
)
def test_the_first_phrase_says_what_is_wanted_and_none_holds_a_value(query, wanted, junk):
    texts = [phrase.text for phrase in asking_phrases(query)]
    assert texts[0].startswith(wanted)
    assert set(" ".join(texts).lower().split()).isdisjoint(junk.split())


@pytest.mark.parametrize(
    "query", ["", "?", "https://docs.example/a", "show ./notes/today.md", "4417", "get fetchUser"]
)
def test_a_request_of_values_alone_gives_nothing(query):
    assert asking_phrases(query) == []


def test_a_name_is_no_alias_however_many_queries_share_it():
    phrases = shared_phrases("the weather forecast for Lisbon", lambda term: True)
    assert [phrase.text for phrase in phrases] == ["weather forecast", "weather", "forecast"]
