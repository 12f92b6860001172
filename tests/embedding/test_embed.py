import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub.constants import HF_HUB_CACHE
from tokenizers import Tokenizer

from builder.embedding import embed
from builder.embedding.layout import read_layout
from builder.embedding.quantised import QuantisedEncoder
from builder.embedding.tokens import Tokens
from builder.errors import UnavailableError

MODEL = "ibm-granite/granite-embedding-107m-multilingual"
TEXTS = [
    "The heat pump moves warmth from the ground into the house.",
    "누리온텍은 냉각펌프를 만든다.",
    "Interest on a savings account is paid at the end of each quarter.",
    "",
]
FILLER = "The committee met again and approved the minutes of its last meeting. " * 60


@pytest.fixture(scope="module")
def whole_vocabulary():
    return Tokenizer.from_file(str(read_layout(MODEL).folder / "tokenizer.json"))


def variant(folder, **files):
    """The default model with some of its JSON files replaced."""
    shutil.copytree(read_layout(MODEL).folder, folder, copy_function=os.symlink)
    for name, content in files.items():
        path = folder / f"{name}.json"
        path.unlink(missing_ok=True)
        path.write_text(json.dumps(content))
    return str(folder)


PROMPTS = {"config_sentence_transformers": {"prompts": {"query": "query: ", "document": "passage: "}}}


def pooled(mode):
    return {"1_Pooling/config": {"word_embedding_dimension": 384, "pooling_mode": mode}}


@pytest.mark.parametrize(
    ("files", "quantised"), [({}, True), (PROMPTS | pooled("mean"), True), (PROMPTS | pooled("max"), False)]
)
def test_agrees_with_sentence_transformers_and_reads_past_its_limit(tmp_path, files, quantised):
    from sentence_transformers import SentenceTransformer

    model = variant(tmp_path / "model", **files)
    assert (read_layout(model) is not None) == quantised
    stock = SentenceTransformer(model, device="cpu").float()
    for query, encode in ((True, stock.encode_query), (False, stock.encode_document)):
        ours = embed(model, TEXTS, query=query)
        assert ours.dtype == np.float32
        assert np.allclose(np.linalg.norm(ours, axis=1), 1, atol=1e-5)
        assert (ours * encode(TEXTS, normalize_embeddings=True)).sum(axis=1).min() > 0.99
    about_pumps, about_savings = embed(model, [FILLER + TEXTS[0] * 20, FILLER + TEXTS[2] * 20])
    pumps = embed(model, ["heat pump"], query=True)[0]
    assert about_pumps @ pumps > about_savings @ pumps + 0.01


def test_a_vector_depends_on_neither_batch_nor_thread():
    together = embed(MODEL, [*TEXTS, FILLER])[: len(TEXTS)]
    with ThreadPoolExecutor(4) as pool:
        alone = np.concatenate(list(pool.map(lambda text: embed(MODEL, [text]), TEXTS)))
    assert np.allclose(together, alone, atol=1e-6)


def test_no_texts_give_no_rows():
    assert embed(MODEL, []).shape == (0, 384)


def test_the_default_model_loads_without_torch():
    script = f"import sys; from builder.embedding import embed; embed({MODEL!r}, ['a']); print('torch' in sys.modules)"
    hidden = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
    printed = subprocess.check_output([sys.executable, "-c", script], text=True, env=hidden)
    assert printed.strip() == str(Path("/dev/nvidiactl").exists())


@pytest.mark.parametrize("text", [*TEXTS, "ＡＢＣ ㈜한빛 ﬁ 𐀀𐀀 x𓀀 \u200b e\u0301  ▁a", "a <mask> b"])
def test_the_first_texts_get_the_ids_of_the_whole_vocabulary(whole_vocabulary, text):
    tokens, texts = Tokens(read_layout(MODEL).folder / "tokenizer.json"), [text, "pumps"]
    assert tokens.of(texts) == [whole_vocabulary.encode(it).ids for it in texts]


def test_a_question_loads_no_more_than_it_needs_even_after_damage_to_the_cache(tmp_path):
    script = f"""
import sys, tokenizers
from builder.embedding import embed
tokenizers.Tokenizer.from_file = None
print(embed({MODEL!r}, ["heat pump"], query=True).tolist(), "onnx" in sys.modules)
"""

    def run():
        printed = subprocess.check_output([sys.executable, "-c", script], text=True, env=environment)
        return printed.strip().rsplit(" ", 1)

    environment = {**os.environ, "XDG_CACHE_HOME": str(tmp_path), "HF_HUB_CACHE": HF_HUB_CACHE}
    environment["CUDA_VISIBLE_DEVICES"] = ""
    vector, _ = run()
    assert run() == [vector, "False"]
    (saved,) = tmp_path.glob("ontobuild/networks/*")
    saved.write_bytes(saved.read_bytes()[:-9])
    assert run() == [vector, "True"]


def test_other_weights_of_the_same_size_and_date_get_their_own_network(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    model, file = variant(tmp_path / "model"), tmp_path / "model" / "model.safetensors"
    content, found = bytearray(file.read_bytes()), []
    start = 8 + int.from_bytes(content[:8], "little")
    first, last = json.loads(content[8:start])["encoder.layer.0.output.dense.weight"]["data_offsets"]
    for _ in range(2):
        file.unlink()
        file.write_bytes(content)
        os.utime(file, (1, 1))  # as reproducible images date their files
        found.append(QuantisedEncoder(read_layout(model)).encode(["heat pump"], query=True)[0][0])
        content[start + first : start + last] = bytes(last - first)
    file.unlink()
    assert not np.allclose(*found, atol=0.01)


def test_a_cache_that_cannot_be_written_changes_no_vector(tmp_path, monkeypatch):
    expected = QuantisedEncoder(layout := read_layout(MODEL)).encode(["heat pump"], query=True)[0][0]
    (home := tmp_path / "not a folder").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(home))
    assert np.array_equal(QuantisedEncoder(layout).encode(["heat pump"], query=True)[0][0], expected)


@pytest.mark.parametrize("text", ["a", FILLER], ids=["short", "long"])
def test_a_broken_model_is_named(tmp_path, text):
    model = variant(tmp_path / "model", tokenizer={"not": "a tokenizer"})
    with pytest.raises(UnavailableError, match=r"cannot load the embedding model .*model"):
        embed(model, [text])
