import pytest

from sotu_tui.discovery.tool import Tool
from sotu_tui.search.query import parse_query
from tests.support.discovery import names_for


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("Gebuehren", "Zeigt eine Gebühr und die Gebühren"),
        ("Prüfung", "Startet eine Pruefung"),
        ("Häusern", "Zeigt das Haus und die Wohnung"),
        ("annulez", "Pour annuler une commande dans le panier"),
        ("cancelo", "Cancelar el pedido con una nota"),
        ("prenotare", "Prenota il tavolo della sala"),
        ("fietsen", "Huur een fiets voor het weekend"),
        ("ملف", "حذف الملف"),
        ("للفندق", "حجز فندق"),
        ("سيارتي", "تأجير السيارة"),
        ("حسابنا", "فتح حساب"),
        ("حسابمون", "حساب"),
        ("کارتهایتان", "کارت"),
        ("نورشو", "نور"),
        ("ارزانترین", "ارزان"),
        ("방이 있어요", "방을 예약합니다"),
        ("학교에서는", "학교"),
        ("subscribe", "subscription"),
        ("extension", "extend"),
        ("check lists", "a checklist"),
    ],
)
def test_another_form_of_a_word_finds_it(query, text):
    assert names_for(query, Tool("t1", text), Tool("t2", "payroll")) == ["t1"]


@pytest.mark.parametrize(
    ("query", "kept"),
    [
        ("Wo ist mein Paket?", ["paket"]),
        ("Quel est le prix du billet ?", ["prix", "billet"]),
        ("¿Dónde está mi paquete?", ["paquete"]),
        ("Dove sono le chiavi?", ["chiavi"]),
        ("Waar is mijn fiets?", ["fiets"]),
        ("где мой заказ", ["заказ"]),
        ("roll a die for my son in the den", ["roll", "die", "son", "den"]),
        ("van door", ["van", "door"]),
        ("MIT DES license", ["mit", "des", "license"]),
    ],
)
def test_function_words_are_dropped_only_in_their_own_language(query, kept):
    assert [term.word for term in parse_query(query).terms] == kept


def test_a_catalog_s_language_settles_a_query_too_short_to_tell():
    tools = [Tool("t1", "Bucht ein Zimmer"), Tool("t2", "Zeigt die Karte für die Stadt und die Region")]
    assert names_for("die Zimmer", *tools) == ["t1"]
