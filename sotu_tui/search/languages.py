"""Languages that share the Latin script with English, told apart by their function words.

Many of those words mean something in English (`die`, `son`, `MIT`), so they are dropped only from a query
that is in their language, or is put to a collection that is.
"""

from collections.abc import Collection, Set

from sotu_tui.search.stopwords import ENGLISH_STOP_WORDS, PORTUGUESE_ONLY, STOP_WORDS, word_set

_LISTS = {
    "german": """der die das den dem des ein eine einen einem einer eines kein keine keinen ich du er sie es
        wir ihr mich mir dich dir uns euch ihn ihm ihnen mein meine meinen meinem meiner dein deine sein
        seine ihre ihren unser unsere dieser diese dieses diesen diesem und oder aber dass wenn weil ob als
        wie wer wo wann warum welche welcher welches welchen ist sind bin bist war waren wird werden wurde
        hat haben habe hast kann kannst können soll muss möchte für fuer mit von vom zu zum zur bei beim
        nach aus auf über ueber unter vor durch gegen ohne um ins nicht auch noch nur schon sehr alle bitte
        danke mal sich gibt""",
    "french": """le la les l un une des du d au aux ce cet cette ces c je j il elle nous vous ils elles moi
        toi lui leur leurs mon ma mes ton ta tes son sa ses notre nos votre vos et où donc qui qu quoi quel
        quelle quels quelles quand comment combien pourquoi est sont suis être ai avons avez ont avoir peux
        peut pouvez veux voudrais dans sur sous avec sans pour par chez vers en ne pas plus très tout tous
        toute toutes y plaît merci""",
    "spanish": """el la los las un una unos unas del al lo le les yo él ella ellos ellas usted mi mis tus su
        sus nuestro nuestra estos eso esto ese esa esos esas y pero si cuál cuáles quién cuándo dónde cuánto
        cuánta cuántos cuántas es son soy están estoy hay ha han puedo puede puedes quiero necesito en con
        sin hasta hacia muy más ya también gracias hola""",
    "italian": """il lo la i gli le un uno una l di del dello della dei degli delle al allo alla ai agli
        alle dal dalla nel nello nella nei nelle sul sulla con su tra fra io lui lei noi voi loro mi ti ci
        si mio mia miei mie tuo tua suo questo questa questi queste quello quella ed ma che chi cosa quale
        quali come dove perché sono sei ho hai ha hanno puoi può voglio vorrei non più molto anche tutti
        tutte grazie favore""",
    "dutch": """de het een ik jij je u hij zij ze wij jullie mij mijn jouw uw zijn haar ons onze hun dit dat
        deze die en maar als omdat wie wat waar wanneer hoe hoeveel welk welke ben bent waren wordt worden
        heb hebt heeft hebben kan kun kunt kunnen wil moet van voor met naar op aan bij uit om te door tot
        niet geen ook nog er alle graag alsjeblieft bedankt""",
    "swedish": """en ett den det jag du han hon vi ni mig dig min mitt mina din ditt dina vår våra och eller
        men att som om vad vem vilken vilket vilka när var hur är har hade kan ska vill för med till från på
        av vid inte också alla tack""",
    "polish": """i w we z ze na od po za dla przez przy ja ty ona ono mnie mi mój moja moje moich ten ta
        tego tej oraz lub albo ale że czy co kto który która które jaki jaka jakie jak gdzie kiedy ile jest
        są był była być mam ma może się nie tak już proszę dziękuję""",
}
_FUNCTION_WORDS = {language: word_set(words) - STOP_WORDS for language, words in _LISTS.items()}
_ANY_FUNCTION_WORD = frozenset().union(*_FUNCTION_WORDS.values())
_SHARE_OF_A_COLLECTION = 0.15  # of its function words; an English one holds a stray `de` or `la`
_SHORTEST_SIGN = 2  # letters; a single one is more often a variable


def collection_languages(words: Set[str], stop_words: Set[str]) -> frozenset[str]:
    """From the distinct words of a collection, and the stop words that were left out of them."""
    counts = {language: len(_signs(own & words)) for language, own in _FUNCTION_WORDS.items()}
    counts = {language: count for language, count in counts.items() if count > 1}
    counts["portuguese"] = len(stop_words & PORTUGUESE_ONLY)
    most = max(counts.values())
    total = len(stop_words) + most - counts["portuguese"] * (most == counts["portuguese"])
    # Related languages share function words, so one that trails far behind another is its echo.
    least = max(_SHARE_OF_A_COLLECTION * total, most / 2)
    return frozenset(language for language, count in counts.items() if count > least)


def function_words(words: Collection[str], languages: Collection[str]) -> Set[str]:
    """Those among a query's words. `languages` are the collection's."""
    found = _ANY_FUNCTION_WORD.intersection(words)
    if not found:
        return found
    own = max((found & each for each in _FUNCTION_WORDS.values()), key=lambda each: len(_signs(each)))
    english = len(ENGLISH_STOP_WORDS.intersection(words))
    if len(_signs(own)) <= max(english, 1):
        own = frozenset()
    shared = [found & _FUNCTION_WORDS[language] for language in languages if language in _FUNCTION_WORDS]
    return own.union(*shared)


def _signs(words: Set[str]) -> list[str]:
    return [word for word in words if len(word) >= _SHORTEST_SIGN]
