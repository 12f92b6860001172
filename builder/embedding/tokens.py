"""Text to a model's token ids."""

import threading
from operator import itemgetter
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from tokenizers import Tokenizer

from builder.embedding.vectors import loading


class _Model(Struct):
    type: str = ""
    unk_id: int | None = None
    byte_fallback: bool = False
    vocab: msgspec.Raw = msgspec.Raw()


class Tokens:
    """Loading a multilingual vocabulary takes most of a second, so the first question makes do with a part of it."""

    def __init__(self, path: Path) -> None:
        self._path, self._turn = path, threading.Lock()
        self._whole: Tokenizer | None = None
        self._is_first = True

    def of_question(self, text: str) -> list[int]:
        if self._is_first:
            self._is_first = False
            with loading(str(self._path.parent)):
                if ids := _by_own_pieces(self._path, text):
                    return ids
        return self.of(text)

    def of(self, text: str) -> list[int]:
        with self._turn:
            if not self._whole:
                with loading(str(self._path.parent)):
                    self._whole, self._is_first = _plain(Tokenizer.from_file(str(self._path))), False
        ids: list[int] = self._whole.encode_batch_fast([text])[0].ids
        return ids


def _by_own_pieces(path: Path, text: str) -> list[int] | None:
    """The same ids, from a Unigram tokenizer that has only the pieces found in the text. None for another kind."""
    parts = msgspec.json.decode(path.read_bytes(), type=dict[str, msgspec.Raw])
    model = msgspec.json.decode(parts["model"], type=_Model)
    added = msgspec.json.decode(parts.get("added_tokens", b"[]"), type=list[dict[str, Any]])
    if model.type != "Unigram" or model.unk_id is None or model.byte_fallback:
        return None
    vocabulary = msgspec.json.decode(model.vocab, type=list[tuple[str, float]])

    def tokenizer(kept: list[int]) -> Tokenizer:
        small = {"type": "Unigram", "unk_id": 0, "vocab": [vocabulary[at] for at in kept]}
        return _plain(Tokenizer.from_buffer(msgspec.json.encode({**parts, "added_tokens": [], "model": small})))

    bare = tokenizer([model.unk_id])
    normal = bare.normalizer.normalize_str(text) if bare.normalizer else text
    if not bare.pre_tokenizer or any(token["content"] in f"{text} {normal}" for token in added):
        return None
    words = "\n".join(word for word, _ in bare.pre_tokenizer.pre_tokenize_str(normal))
    # The lowest score sets what an unknown character costs.
    lowest = vocabulary.index(min(vocabulary, key=itemgetter(1)))
    found = (at for at, (piece, _) in enumerate(vocabulary) if piece in words)
    kept = list(dict.fromkeys([model.unk_id, lowest, *found]))
    encoded = tokenizer(kept).encode(text)
    return [it if special else kept[it] for it, special in zip(encoded.ids, encoded.special_tokens_mask, strict=True)]


def _plain(tokenizer: Tokenizer) -> Tokenizer:
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer
