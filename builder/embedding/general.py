"""Run any model through Sentence Transformers: on a GPU, or when it is not a plain BERT encoder."""

import threading
from collections.abc import Sequence
from itertools import islice

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from builder.embedding.layout import choose_prompt
from builder.embedding.vectors import Vectors


class GeneralEncoder:
    def __init__(self, model: str) -> None:
        self._model = SentenceTransformer(model)
        self._on_cpu = self._model.device.type == "cpu"
        if self._on_cpu and not torch.cpu.get_capabilities().get("avx512_bf16"):
            self._model.float()  # Without hardware for them, 16-bit weights run several times slower.
        self._turn = threading.Lock()  # The tokenizer keeps its truncation setting between calls.
        self.dimensions: int = self._model.encode([""]).shape[1]

    def encode(self, texts: Sequence[str], *, query: bool) -> list[tuple[Vectors, list[int]]]:
        prompt = choose_prompt(dict(self._model.prompts), self._model.default_prompt_name, query=query)
        run = self._model.encode_query if query else self._model.encode_document
        with self._turn:
            windows = [self._windows(text, prompt) for text in texts]
            pieces = [piece for parts in windows for piece, _ in parts]
            # Small batches waste less on padding, which only a GPU gets for free.
            rows = iter(run(pieces, prompt=prompt, batch_size=8 if self._on_cpu else 128, show_progress_bar=False))
        return [
            (np.array(list(islice(rows, len(parts))), np.float32), [length for _, length in parts]) for parts in windows
        ]

    def _windows(self, text: str, prompt: str) -> list[tuple[str, int]]:
        """Halve the text, at a space if there is one near, until each piece fits."""
        length = len(self._model.tokenizer(prompt + text, verbose=False)["input_ids"])
        if length <= (self._model.max_seq_length or length) or len(text) < 2:
            return [(text, length)]
        half = len(text) // 2
        cut = max(text.find(" ", half, half + half // 4), half)
        return self._windows(text[:cut], prompt) + self._windows(text[cut:], prompt)
