"""Embedding speed against stock `SentenceTransformer.encode`, on the same passages.

python benchmarks/embedding.py CORPUS.jsonl
"""

import json
import random
import statistics
import sys
import time
from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer

from builder.embedding import embed

MODEL = "ibm-granite/granite-embedding-107m-multilingual"
PASSAGES = 600
ROUNDS = 3


def main(corpus: Path) -> None:
    documents = [json.loads(line) for line in corpus.read_text("utf-8").split("\n") if line]
    sample = random.Random(0).sample(documents, min(PASSAGES, len(documents)))
    stock = SentenceTransformer(MODEL, device="cpu")
    texts = [f"{document['title']}\n{document['text']}"[:1200] for document in sample]
    # Stock drops what is past its limit, so only texts that both sides read whole are compared.
    texts = [text for text in texts if len(stock.tokenizer(text)["input_ids"]) <= stock.max_seq_length]
    stock.encode(texts[:8]), embed(MODEL, texts[:8])
    ratios = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        theirs = stock.encode(texts, normalize_embeddings=True)
        middle = time.perf_counter()
        ours = embed(MODEL, texts)
        end = time.perf_counter()
        print(f"stock {len(texts) / (middle - start):.0f} passages a second, ours {len(texts) / (end - middle):.0f}")
        ratios.append((middle - start) / (end - middle))
    cosines = (theirs * ours).sum(axis=1)
    print(f"cosine to stock: median {np.median(cosines):.4f}, least {cosines.min():.4f}")
    print(f"{statistics.median(ratios):.2f}x the speed of SentenceTransformer.encode")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
