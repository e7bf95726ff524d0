"""One spelling for each word: no case, accents, diacritics or variant letter forms."""

import unicodedata

HALF_SPACE = "\u200c"

_VARIANTS = {
    **dict.fromkeys("يىېۍ", "ی"),
    **dict.fromkeys("كڪ", "ک"),
    **dict.fromkeys("ةۀەہھ", "ه"),
    "ٱ": "ا",
    "ء": "",
    "ـ": "",
    "ø": "o",
    "ł": "l",
    "đ": "d",
    "ı": "i",
    "æ": "ae",
    "œ": "oe",
}
# Marks that decorate a letter. Those of Indic scripts, Thai and kana spell the word, and stay.
_DECORATIONS = ((0x0300, 0x036F), (0x0591, 0x05C7), (0x0610, 0x06ED), (0x1AB0, 0x1DFF), (0xFE00, 0xFE2F))


def _is_dropped(character: str) -> bool:
    category = unicodedata.category(character)
    return category == "Cf" or (
        category == "Mn" and any(low <= ord(character) <= high for low, high in _DECORATIONS)
    )


class _FoldedCharacters(dict[int, str]):
    def __missing__(self, code: int) -> str:
        pieces = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", chr(code)).casefold())
        folded = self[code] = "".join(
            str(unicodedata.decimal(piece)) if piece.isdecimal() else _VARIANTS.get(piece, piece)
            for piece in pieces
            if not _is_dropped(piece)
        )
        return folded


class _SquashedCharacters(dict[int, str]):
    def __missing__(self, code: int) -> str:
        kept = (c for c in _FOLDED[code] if c in "+#" or unicodedata.category(c)[0] in "LMN")
        squashed = self[code] = "".join(kept)
        return squashed


_FOLDED = _FoldedCharacters()
_SQUASHED = _SquashedCharacters()
_ASCII_SEPARATORS = bytes(code for code in range(128) if not _SQUASHED[code])


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", text.translate(_FOLDED))


def squash(text: str) -> str:
    """Folded, without spaces or punctuation: `get history`, `get_history` and `getHistory` come out alike."""
    if text.isascii():
        return text.encode().translate(None, _ASCII_SEPARATORS).decode().lower()
    return text.translate(_SQUASHED)
