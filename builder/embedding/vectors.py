"""Choose a runtime for a model, and join the windows of a long text into one vector."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from builder.errors import UnavailableError

Vectors = NDArray[np.float32]


class Encoder(Protocol):
    dimensions: int

    def encode(self, texts: Sequence[str], *, query: bool) -> list[tuple[Vectors, list[int]]]:
        """For each text, a vector for each of its windows and the windows' lengths in tokens."""


_encoders: dict[str, Encoder] = {}
_turn = threading.Lock()


def embed(model: str, texts: Sequence[str], *, query: bool = False) -> Vectors:
    """One unit row for each text. A text longer than the model reads is the mean of its windows, by length."""
    encoder = _encoder(model)
    rows = np.empty((len(texts), encoder.dimensions), np.float32)
    for row, (windows, lengths) in zip(rows, encoder.encode(texts, query=query), strict=True):
        row[:] = np.asarray(lengths, np.float32) @ _unit(windows)
    return _unit(rows)


def packed(rows: Vectors) -> list[bytes]:
    """Each row as it is stored: little-endian float16."""
    return [row.tobytes() for row in rows.astype("<f2")]


def _unit(rows: Vectors) -> Vectors:
    unit: Vectors = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), np.float32(1e-12))
    return unit


@contextmanager
def loading(model: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The hub, the tokenizer and each runtime raise their own unrelated types.
        raise UnavailableError(
            f"cannot load the embedding model {model!r}: {' '.join(str(error).split())[:300]} "
            "(ONTOBUILD_EMBEDDING_MODEL takes a hub name, a folder, or `none`)"
        ) from error


def _encoder(model: str) -> Encoder:
    with _turn:
        if model not in _encoders:
            with loading(model):
                _encoders[model] = _load(model)
        return _encoders[model]


def _load(model: str) -> Encoder:
    from builder.embedding.layout import read_layout

    if not _has_gpu() and (layout := read_layout(model)):
        from builder.embedding.quantised import QuantisedEncoder

        return QuantisedEncoder(layout)
    from builder.embedding.general import GeneralEncoder

    return GeneralEncoder(model)


def _has_gpu() -> bool:
    # Importing torch takes seconds, so it is asked only where a CUDA or ROCm driver is present.
    if not any(Path(device).exists() for device in ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")) and os.name != "nt":
        return False
    import torch

    return torch.cuda.is_available()
