"""Turn a folder of safetensors weights into one quantised GGUF file, a tensor at a time."""

import json
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches numpy bfloat16, which safetensors needs)
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from synth.errors import InputError

Quantisation = gguf.GGMLQuantizationType

# (model type, vocabulary size) -> (architecture, pre-tokenizer). The pre-tokenizer cannot be read
# from the files, and a wrong one degrades replies silently, so only known families are converted.
FAMILIES = {
    ("smollm3", 128256): (gguf.MODEL_ARCH.SMOLLM3, "smaug-bpe"),
    ("llama", 49152): (gguf.MODEL_ARCH.LLAMA, "smollm"),
}
# These are small, or lose the most to 4 bits.
_SENSITIVE = ("token_embd", "output", "attn_k", "attn_v")


def family(config: dict[str, Any]) -> tuple[gguf.MODEL_ARCH, str]:
    found = FAMILIES.get((config.get("model_type", ""), config.get("vocab_size", 0)))
    if found is None:
        raise InputError(
            f"Only SmolLM2 and SmolLM3 weights can be converted, and this is '{config.get('model_type')}'. "
            "Download a GGUF build of it and use local:path/model.gguf."
        )
    return found


def convert(folder: Path, target: Path, on_progress: Callable[[int, int], None]) -> None:
    config = _read_json(folder / "config.json")
    architecture, pre_tokenizer = family(config)
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[architecture])
    _describe_network(writer, config)
    _describe_tokenizer(writer, folder, config, pre_tokenizer)

    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    tensors = []
    for file in sorted(folder.glob("*.safetensors")):
        with safe_open(file, "numpy") as weights:
            for key in weights.keys():  # noqa: SIM118  (not a dict)
                shape = tuple(weights.get_slice(key).get_shape())
                name = names.get_name(key, try_suffixes=(".weight",)) or key
                kind = _quantisation(name, shape)
                size = math.prod(gguf.quant_shape_to_byte_shape(shape, kind))
                writer.add_tensor_info(name, shape, np.dtype(np.float32), size, raw_dtype=kind)
                tensors.append((file, key, kind))

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    for done, (file, key, kind) in enumerate(tensors, 1):
        with safe_open(file, "numpy") as weights:
            values = weights.get_tensor(key).astype(np.float32)
        if key.endswith("q_proj.weight"):
            values = _interleave_rotary_halves(values, config["num_attention_heads"])
        elif key.endswith("k_proj.weight"):
            values = _interleave_rotary_halves(values, config["num_key_value_heads"])
        writer.write_tensor_data(gguf.quantize(values, kind))
        on_progress(done, len(tensors))
    writer.close()


def _quantisation(name: str, shape: tuple[int, ...]) -> Quantisation:
    if len(shape) == 1:
        return Quantisation.F32
    return Quantisation.Q8_0 if name.split(".")[-2] in _SENSITIVE else Quantisation.Q4_0


def _interleave_rotary_halves(values: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """The hub stores each head's rotary dimensions as two halves; llama.cpp wants them in pairs."""
    return values.reshape(heads, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)


def _describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_vocab_size(config["vocab_size"])


def _describe_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any], pre_tokenizer: str) -> None:
    tokenizer = _read_json(folder / "tokenizer.json")
    tokens = {index: (text, gguf.TokenType.NORMAL) for text, index in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = (added["content"], kind)
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre_tokenizer)
    writer.add_token_list([tokens[index][0] for index in range(config["vocab_size"])])
    writer.add_token_types([tokens[index][1] for index in range(config["vocab_size"])])
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    if template := _chat_template(folder):
        # Today's date in the template would make one prompt give other replies on other days.
        writer.add_chat_template(re.sub(r"strftime_now\([^)]*\)", '"unknown"', template))


def _chat_template(folder: Path) -> str | None:
    file = folder / "chat_template.jinja"
    if file.exists():
        return file.read_text(encoding="utf-8")
    return _read_json(folder / "tokenizer_config.json").get("chat_template")


def _read_json(file: Path) -> dict[str, Any]:
    content: dict[str, Any] = json.loads(file.read_bytes())
    return content
