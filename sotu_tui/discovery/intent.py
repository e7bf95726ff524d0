"""Whether a query, or a tool, reads, writes or deletes. The verbs are those of everyday and API language."""

from collections.abc import Sequence
from functools import lru_cache

from sotu_tui.discovery.tool import Tool
from sotu_tui.search.analysis import read_chunk
from sotu_tui.search.stopwords import word_set

INTENT_LEVELS = ("", "read", "write", "delete")  # the first is for a tool whose intent is not known

_VERBS = {
    "read": word_set(
        "get list show find search read fetch retrieve view display see look lookup query check",
        "describe browse",
        "listar liste mostrar mostre mostra buscar busque procurar procure ver veja consultar consulte",
        "exibir exiba obter ler leia pesquisar pesquise encontrar encontre",
        "نشان نشون نمایش لیست فهرست جستجو پیدا ببین ببینم بخوان بیار بیاور مشاهده",
    ),
    "write": word_set(
        "create add insert update edit change modify set rename save write send submit put patch replace",
        "upload register assign move",
        "criar crie cria adicionar adicione adiciona inserir insira atualizar atualize editar edite alterar",
        "altere mudar mude definir defina salvar salve enviar envie cadastrar cadastre registrar registre",
        "ایجاد بساز اضافه ثبت ویرایش تغییر اصلاح بروزرسانی ذخیره ارسال بفرست صادر عوض",
    ),
    "delete": word_set(
        "delete remove erase destroy drop purge discard wipe cancel revoke void forget",
        "apagar apague apaga excluir exclua exclui remover remova deletar cancelar cancele cancela",
        "حذف حذفش پاک پاکش لغو لغوش کنسل ابطال باطل بردار",
    ),
}
_INTENT_OF_VERB = {verb: intent for intent, verbs in _VERBS.items() for verb in verbs}
_QUESTION_WORDS = word_set(
    "what whats which who when where how",
    "qual quais quem quando onde quanto quanta quantos quantas",
    "چه چی چیه چیست کدام کدوم چند چقدر چقدره کجا آیا",
)


def is_intent_verb(word: str) -> bool:
    return word in _INTENT_OF_VERB


def query_intents(words: Sequence[str]) -> frozenset[str]:
    """What its verbs ask for; a question with none of them reads."""
    verbs = _INTENT_OF_VERB.keys() & words
    if verbs:
        return frozenset([_INTENT_OF_VERB[verb] for verb in verbs])
    return frozenset() if _QUESTION_WORDS.isdisjoint(words) else frozenset({"read"})


def tool_intent(tool: Tool) -> str | None:
    """From its declared side effect. Its name's verb tells writing from deleting, and fills in for none."""
    if tool.side_effect == "read":
        return "read"
    named = next(filter(None, map(_intent_of_piece, tool.name.split("_"))), None)
    if tool.side_effect is None or named in ("write", "delete"):
        return named
    return "write" if tool.side_effect == "write" else "delete"


@lru_cache(maxsize=1 << 14)
def _intent_of_piece(piece: str) -> str | None:
    return next(filter(None, (_INTENT_OF_VERB.get(word) for _, word, _ in read_chunk(piece))), None)
