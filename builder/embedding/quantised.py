"""Run a BERT encoder on the CPU in 8-bit integers, without importing torch.

Each window runs alone. That spends nothing on padding, and makes its vector the same in any batch.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import onnxruntime
from platformdirs import user_cache_path
from xxhash import xxh3_128_digest, xxh3_128_hexdigest

from builder.embedding.layout import Layout
from builder.embedding.tokens import Tokens
from builder.embedding.vectors import Vectors
from builder.embedding.weights import Weights
from builder.machine import cores

NETWORK_FORMAT = 1


class QuantisedEncoder:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self.dimensions = layout.architecture.hidden_size
        self._tokens = Tokens(layout.folder / "tokenizer.json")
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
        network = _network(layout, self._weights)
        self._session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])

    def encode(self, texts: Sequence[str], *, query: bool) -> list[tuple[Vectors, list[int]]]:
        prompt = self._layout.query_prompt if query else self._layout.document_prompt
        case = str.lower if self._layout.lower_case else str
        cut = self._tokens.of([case(prompt + text).strip() for text in texts])
        windows = [self._windows(ids, case(prompt)) for ids in cut]
        if len(texts) <= 1:
            return list(map(self._encode, windows))
        with ThreadPoolExecutor(cores()) as pool:
            return list(pool.map(self._encode, windows))

    def _encode(self, windows: list[list[int]]) -> tuple[Vectors, list[int]]:
        return np.concatenate([self._run(window) for window in windows]), [len(window) for window in windows]

    def _windows(self, ids: list[int], prompt: str) -> list[list[int]]:
        """Equal runs that fit the model, each with the prompt and the special tokens."""
        if len(ids) <= self._layout.max_tokens:
            return [ids]
        *opening, closing = self._tokens.of([prompt.strip()])[0]
        body = np.array(ids[len(opening) : -1])
        count = -(-len(body) // (self._layout.max_tokens - len(opening) - 1))
        return [[*opening, *run.tolist(), closing] for run in np.array_split(body, count)]

    def _run(self, ids: list[int]) -> Vectors:
        tokens = self._weights.read("embeddings.word_embeddings.weight", ids) + self._positions[: len(ids)]
        pooled: Vectors = self._session.run(None, {"tokens": tokens[None]})[0]
        return pooled


def _network(layout: Layout, weights: Weights) -> bytes:
    """Kept in the user's cache, because importing `onnx` and writing it take half a second."""
    source = repr((NETWORK_FORMAT, layout.architecture, layout.pooling, weights.digests()))
    path = user_cache_path("ontobuild") / "networks" / xxh3_128_hexdigest(source.encode())
    with suppress(OSError):
        saved = path.read_bytes()
        if xxh3_128_digest(saved[16:]) == saved[:16]:
            return saved[16:]
    from builder.embedding.network import build_network

    network = build_network(layout, weights)
    with suppress(OSError):  # Half a file, from a crash or a writer at work, fails the check above.
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(xxh3_128_digest(network) + network)
    return network
