"""A safetensors file, mapped: most of it is the vocabulary, of which a text touches a few rows."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128_digest

from builder.embedding.vectors import Vectors

_NUMBER_FORMATS = {"F32": np.float32, "F16": np.float16, "BF16": np.uint16}


class Weights:
    def __init__(self, path: Path) -> None:
        data = np.asarray(np.memmap(path, np.uint8, "r"))
        start = 8 + int.from_bytes(data[:8].tobytes(), "little")
        self._tensors: dict[str, NDArray[Any]] = {}
        for name, entry in msgspec.json.decode(data[8:start].tobytes()).items():
            if number := _NUMBER_FORMATS.get(entry.get("dtype")):
                first, last = entry["data_offsets"]
                tensor = data[start + first : start + last].view(number).reshape(entry["shape"])
                self._tensors[name.removeprefix("bert.").removeprefix("roberta.")] = tensor

    def digests(self) -> dict[str, bytes]:
        """Of each tensor but the vocabulary. A fine-tuned model has its base's size, and may have its date."""
        return {name: xxh3_128_digest(it.data) for name, it in self._tensors.items() if "word_embeddings" not in name}

    def read(self, name: str, rows: list[int] | slice = slice(None)) -> Vectors:
        numbers = self._tensors[name][rows]
        if numbers.dtype == np.uint16:  # A bfloat16 is the upper half of a float32.
            return (numbers.astype(np.uint32) << 16).view(np.float32)
        return numbers.astype(np.float32)
