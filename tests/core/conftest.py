import numpy as np
import pytest

from builder import embedding, language


@pytest.fixture
def calls(monkeypatch):
    """The texts that the analyser and the embedder were given. Collections made afterwards have vectors."""
    seen = {"analyse": [], "embed": []}
    analyse = language.analyse

    def embed(model, texts, query=False):
        seen["embed"] += texts
        return np.full((len(texts), 4), 0.5, np.float32)

    monkeypatch.setattr(language, "analyse", lambda texts: seen["analyse"].extend(texts) or analyse(texts))
    monkeypatch.setattr(embedding, "embed", embed)
    monkeypatch.setenv("ONTOBUILD_EMBEDDING_MODEL", "counted")
    return seen
