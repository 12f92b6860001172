"""Read a model's Sentence Transformers files, to learn whether it is a plain BERT encoder."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

T = TypeVar("T")

_POOLING_FLAGS = {"pooling_mode_cls_token": "cls", "pooling_mode_mean_tokens": "mean"}


class Architecture(Struct):
    """The part of `config.json` that the forward pass depends on."""

    model_type: str = ""
    hidden_act: str = ""
    hidden_size: int = 0
    num_attention_heads: int = 0
    num_hidden_layers: int = 0
    max_position_embeddings: int = 0
    layer_norm_eps: float = 1e-12
    pad_token_id: int | None = 0
    position_embedding_type: str = "absolute"
    is_decoder: bool = False

    @property
    def first_position(self) -> int:
        """RoBERTa counts positions from after its padding token."""
        return 0 if self.model_type == "bert" else (self.pad_token_id or 0) + 1

    @property
    def is_bert(self) -> bool:
        family = self.model_type in ("bert", "roberta", "xlm-roberta")
        plain = self.hidden_act == "gelu" and self.position_embedding_type == "absolute"
        return family and plain and not self.is_decoder


class Layout(Struct):
    folder: Path
    architecture: Architecture
    pooling: str
    max_tokens: int
    lower_case: bool
    query_prompt: str
    document_prompt: str


class _Module(Struct):
    type: str
    path: str


class _Limits(Struct):
    max_seq_length: int | None = None
    model_max_length: float | None = None
    do_lower_case: bool | None = False


class _Prompts(Struct):
    prompts: dict[str, str | None] = {}
    default_prompt_name: str | None = None


def choose_prompt(prompts: dict[str, str | None], default: str | None, *, query: bool) -> str:
    """The prompt that `encode_query` or `encode_document` would put in front of a text."""
    names = ("query",) if query else ("document", "passage", "corpus")
    return next((prompt for name in (*names, default or "") if (prompt := prompts.get(name))), "")


def read_layout(model: str) -> Layout | None:
    """None for a model that only Sentence Transformers itself can run."""
    folder = _folder(model)
    if not all((folder / name).exists() for name in ("modules.json", "model.safetensors", "tokenizer.json")):
        return None
    modules = _read(folder / "modules.json", list[_Module], list)
    kinds = [module.type.rpartition(".")[2] for module in modules]
    if kinds not in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"]):
        return None
    architecture = _read(folder / "config.json", Architecture, Architecture)
    pooling = _pooling(folder / modules[1].path / "config.json")
    if not architecture.is_bert or pooling not in ("cls", "mean"):
        return None
    limits = _read(folder / "sentence_bert_config.json", _Limits, _Limits)
    stated = limits.max_seq_length or _read(folder / "tokenizer_config.json", _Limits, _Limits).model_max_length
    positions = architecture.max_position_embeddings - architecture.first_position
    prompts = _read(folder / "config_sentence_transformers.json", _Prompts, _Prompts)
    prompt = partial(choose_prompt, prompts.prompts, prompts.default_prompt_name)
    max_tokens = int(min(stated or positions, positions))
    return Layout(
        folder, architecture, pooling, max_tokens, bool(limits.do_lower_case), prompt(query=True), prompt(query=False)
    )


def _pooling(path: Path) -> str:
    config = _read(path, dict[str, object], dict)
    if not config.get("include_prompt", True):
        return ""
    flags = [_POOLING_FLAGS.get(key, key) for key, on in config.items() if key.startswith("pooling_mode_") and on]
    return str(config.get("pooling_mode") or "+".join(flags))


def _read(path: Path, shape: type[T], default: Callable[[], T]) -> T:
    return msgspec.json.decode(path.read_bytes(), type=shape) if path.exists() else default()


def _folder(model: str) -> Path:
    """A model that was downloaded once is used as it is, so a search needs no network and its vectors never drift."""
    if (folder := Path(model).expanduser()).is_dir():
        return folder
    from huggingface_hub import try_to_load_from_cache

    if isinstance(weights := try_to_load_from_cache(model, "model.safetensors"), str):
        return Path(weights).parent
    from huggingface_hub import snapshot_download  # Only now: it brings the hub's whole client.

    # The weights come last: their presence is what marks a download as whole.
    snapshot_download(model, allow_patterns="*.json")
    return Path(snapshot_download(model, allow_patterns="model.safetensors"))
