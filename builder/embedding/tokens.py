"""Texts to a model's token ids.

Loading a multilingual vocabulary takes most of a second, which is most of a one-off command. So a process's first
few short texts are cut by a tokenizer that has only the pieces found in them, and gives the same ids.
"""

import threading
from collections.abc import Sequence
from operator import itemgetter
from pathlib import Path

import msgspec
from msgspec import Raw, Struct
from tokenizers import Tokenizer

from builder.embedding.vectors import loading

_FIRST_CALLS, _SHORT = 4, 3000
"""So many calls of so many characters cost less than the whole vocabulary does."""


class Tokens:
    def __init__(self, path: Path) -> None:
        self._path, self._turn = path, threading.Lock()
        self._whole: Tokenizer | None = None
        self._pieces: _Pieces | None = None
        self._calls = 0

    def of(self, texts: Sequence[str]) -> list[list[int]]:
        with self._turn, loading(str(self._path.parent)):
            self._calls += 1
            if not self._whole and self._calls <= _FIRST_CALLS and sum(map(len, texts)) <= _SHORT:
                self._pieces = self._pieces or _Pieces(self._path)
                if (ids := self._pieces.cut(texts)) is not None:
                    return ids
            if not self._whole:
                self._whole, self._pieces = _plain(Tokenizer.from_file(str(self._path))), None
        return [encoded.ids for encoded in self._whole.encode_batch_fast(texts)]


class _Model(Struct):
    vocab: Raw
    type: str = ""
    unk_id: int | None = None
    byte_fallback: bool = False


class _Added(Struct):
    content: str


class _Pieces:
    """The vocabulary of a Unigram tokenizer. Other kinds load fast enough, and are left empty."""

    def __init__(self, path: Path) -> None:
        self._parts = msgspec.json.decode(path.read_bytes(), type=dict[str, Raw])
        self._added = msgspec.json.decode(self._parts.get("added_tokens", b"[]"), type=list[_Added])
        self._vocabulary: list[tuple[str, float]] = []
        model = msgspec.json.decode(self._parts["model"], type=_Model)
        if model.type == "Unigram" and model.unk_id is not None and not model.byte_fallback:
            self._vocabulary = msgspec.json.decode(model.vocab, type=list[tuple[str, float]])
            # The lowest score sets what an unknown character costs.
            self._always = [model.unk_id, self._vocabulary.index(min(self._vocabulary, key=itemgetter(1)))]

    def cut(self, texts: Sequence[str]) -> list[list[int]] | None:
        """None if only the whole tokenizer will do, as for a text that spells out `<mask>`."""
        if not self._vocabulary:
            return None
        bare = self._tokenizer(self._always[:1])
        normal = [bare.normalizer.normalize_str(text) for text in texts] if bare.normalizer else texts
        if not bare.pre_tokenizer or any(it.content in text for it in self._added for text in (*texts, *normal)):
            return None
        words = "\n".join({word for text in normal for word, _ in bare.pre_tokenizer.pre_tokenize_str(text)})
        found = (at for at, (piece, _) in enumerate(self._vocabulary) if piece in words)
        kept = list(dict.fromkeys([*self._always, *found]))
        return [
            [it if special else kept[it] for it, special in zip(encoded.ids, encoded.special_tokens_mask, strict=True)]
            for encoded in map(self._tokenizer(kept).encode, texts)
        ]

    def _tokenizer(self, kept: list[int]) -> Tokenizer:
        model = {"type": "Unigram", "unk_id": 0, "vocab": [self._vocabulary[at] for at in kept]}
        return _plain(Tokenizer.from_buffer(msgspec.json.encode({**self._parts, "added_tokens": [], "model": model})))


def _plain(tokenizer: Tokenizer) -> Tokenizer:
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer
