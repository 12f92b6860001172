"""Run a BERT encoder on the CPU in 8-bit integers, without importing torch.

Each window runs alone. That spends nothing on padding, and makes its vector the same in any batch.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from builder.embedding.layout import Layout
from builder.embedding.network import Weights, build_network
from builder.embedding.vectors import Vectors
from builder.machine import cores


class QuantisedEncoder:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self.dimensions = layout.architecture.hidden_size
        self._tokenizer = Tokenizer.from_file(str(layout.folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._weights = Weights(layout.folder / "model.safetensors")
        self._positions = (
            self._weights.read("embeddings.position_embeddings.weight")[layout.architecture.first_position :]
            + self._weights.read("embeddings.token_type_embeddings.weight")[0]
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Whole texts spread over the cores better than one product does.
        options.log_severity_level = 3
        # The graph is already fused, and the runtime's own SkipLayerNormalization is slower than its two parts.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        network = build_network(layout, self._weights)
        self._session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])

    def encode(self, texts: Sequence[str], *, query: bool) -> list[tuple[Vectors, list[int]]]:
        prompt = self._layout.query_prompt if query else self._layout.document_prompt
        if len(texts) <= 1:
            return [self._encode(text, prompt) for text in texts]
        with ThreadPoolExecutor(cores()) as pool:
            return list(pool.map(self._encode, texts, [prompt] * len(texts)))

    def _encode(self, text: str, prompt: str) -> tuple[Vectors, list[int]]:
        windows = self._windows(text, prompt)
        return np.concatenate([self._run(window) for window in windows]), [len(window) for window in windows]

    def _windows(self, text: str, prompt: str) -> list[list[int]]:
        """Token ids in equal runs that fit the model, each with the prompt and the special tokens."""
        if self._layout.lower_case:
            text, prompt = text.lower(), prompt.lower()
        ids: list[int] = self._tokenizer.encode_batch_fast([(prompt + text).strip()])[0].ids
        if len(ids) <= self._layout.max_tokens:
            return [ids]
        *opening, closing = self._tokenizer.encode(prompt.strip()).ids
        body = np.array(ids[len(opening) : -1])
        count = -(-len(body) // (self._layout.max_tokens - len(opening) - 1))
        return [[*opening, *run.tolist(), closing] for run in np.array_split(body, count)]

    def _run(self, ids: list[int]) -> Vectors:
        tokens = self._weights.read("embeddings.word_embeddings.weight", ids) + self._positions[: len(ids)]
        pooled: Vectors = self._session.run(None, {"tokens": tokens[None]})[0]
        return pooled
