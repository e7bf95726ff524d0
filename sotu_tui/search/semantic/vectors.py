"""Embeds texts, keeping each vector in the user's cache folder under a hash of its model and text."""

import hashlib
import os
import sqlite3
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from sotu_tui.basics import Progress
from sotu_tui.search.arrays import Floats
from sotu_tui.search.semantic.models import Encoder

_FORMAT_VERSION = 1
_KEYS_PER_LOOKUP = 500
_TEXTS_PER_SAVE = 64
_MOST_THREADS = 8


def embed(encoder: Encoder, texts: Sequence[str], progress: Progress | None = None) -> Floats:
    """One row for each text. Work that `progress` cancels by raising is kept for the next time."""
    cache = _VectorCache(encoder.fingerprint)
    vectors = cache.load(list(dict.fromkeys(texts)))
    missing = [text for text in dict.fromkeys(texts) if text not in vectors]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        for start in range(0, len(missing), _TEXTS_PER_SAVE):
            batch = missing[start : start + _TEXTS_PER_SAVE]
            fresh = dict(zip(batch, pool.map(encoder.encode, batch), strict=True))
            cache.save(fresh)
            vectors |= fresh
            if progress:
                progress(start + len(batch), len(missing))
    return np.array([vectors[text] for text in texts], np.float32)


class _VectorCache:
    """Holds no text. A cache that cannot be read or written only costs time."""

    def __init__(self, fingerprint: str) -> None:
        self._path: Path = (
            user_cache_path("sotu") / f"vectors-v{_FORMAT_VERSION}" / f"{fingerprint[:24]}.sqlite"
        )

    def load(self, texts: Sequence[str]) -> dict[str, Floats]:
        found: dict[str, Floats] = {}
        with suppress(OSError, sqlite3.Error), closing(self._connect()) as database:
            for start in range(0, len(texts), _KEYS_PER_LOOKUP):
                by_key = {_key(text): text for text in texts[start : start + _KEYS_PER_LOOKUP]}
                lookup = f"SELECT key, vector FROM vectors WHERE key IN ({','.join('?' * len(by_key))})"
                for key, vector in database.execute(lookup, list(by_key)):
                    found[by_key[key]] = np.frombuffer(vector, "<f4")
        return found

    def save(self, vectors: Mapping[str, Floats]) -> None:
        rows = [(_key(text), vector.astype("<f4").tobytes()) for text, vector in vectors.items()]
        with suppress(OSError, sqlite3.Error), closing(self._connect()) as database, database:
            database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)

    def _connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._path.touch(mode=0o600)
        database = sqlite3.connect(self._path)
        try:
            database.execute(
                "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)"
            )
        except sqlite3.Error as error:
            database.close()
            if error.sqlite_errorcode in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
                self._path.unlink()
            raise
        return database


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()
