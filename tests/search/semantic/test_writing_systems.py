import pytest

from sotu_tui.search.semantic.writing_systems import WritingSystems

LATIN = [f"word{number}" for number in range(8000)]
ALPHABET = list("ابپتثجچحخدذرزژسشصضطظعغفقکگلمنوهی")
PERSIAN_WORDS = [first + second for first in ALPHABET for second in ALPHABET]


def scripts_of(pieces):
    return WritingSystems(len(pieces), pieces.__getitem__)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("formação nº 3 €", ("formação nº 3 €", 1.0)),
        ("mail سلام", ("mail", 0.5)),
        ("سلام", ("", 0.0)),
    ],
)
def test_a_model_that_has_only_an_alphabets_letters_is_not_given_that_script(text, expected):
    assert scripts_of(LATIN + ALPHABET).legible(text) == expected


def test_a_model_that_has_its_words_reads_it():
    assert scripts_of(LATIN + PERSIAN_WORDS).legible("mail سلام") == ("mail سلام", 1.0)
