"""Rewrite an openai/whisper-* checkpoint in CTranslate2's format, which the Pipecat peer loads.

Usage: whisper_to_ct2.py SOURCE_DIR TARGET_DIR. Needs no PyTorch.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors.numpy import load_file


def convert(source: Path, target: Path) -> None:
    tensors = load_file(source / "model.safetensors")
    shape = json.loads((source / "config.json").read_text())
    generation = json.loads((source / "generation_config.json").read_text())

    def weight(name: str) -> np.ndarray:
        return tensors[f"model.{name}.weight"]

    def bias(name: str) -> np.ndarray:  # Whisper's key projections have none
        return tensors.get(f"model.{name}.bias", np.zeros(len(weight(name)), np.float32))

    def linear(spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([weight(name) for name in names])
        spec.bias = np.concatenate([bias(name) for name in names])

    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = weight(name), bias(name)

    spec = WhisperSpec(
        shape["encoder_layers"],
        shape["encoder_attention_heads"],
        shape["decoder_layers"],
        shape["decoder_attention_heads"],
    )
    linear(spec.encoder.conv1, "encoder.conv1")
    linear(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weight("decoder.embed_tokens")
    for side, half in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        half.position_encodings.encodings = weight(f"{side}.embed_positions")
        norm(half.layer_norm, f"{side}.layer_norm")
        for index, layer in enumerate(half.layer):
            at = f"{side}.layers.{index}"
            linear(layer.self_attention.linear[0], *(f"{at}.self_attn.{p}_proj" for p in "qkv"))
            linear(layer.self_attention.linear[1], f"{at}.self_attn.out_proj")
            norm(layer.self_attention.layer_norm, f"{at}.self_attn_layer_norm")
            linear(layer.ffn.linear_0, f"{at}.fc1")
            linear(layer.ffn.linear_1, f"{at}.fc2")
            norm(layer.ffn.layer_norm, f"{at}.final_layer_norm")
            if side == "decoder":
                linear(layer.attention.linear[0], f"{at}.encoder_attn.q_proj")
                linear(layer.attention.linear[1], *(f"{at}.encoder_attn.{p}_proj" for p in "kv"))
                linear(layer.attention.linear[2], f"{at}.encoder_attn.out_proj")
                norm(layer.attention.layer_norm, f"{at}.encoder_attn_layer_norm")

    ids = json.loads((source / "vocab.json").read_text()) | json.loads((source / "added_tokens.json").read_text())
    spec.register_vocabulary(sorted(ids, key=ids.get))
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    spec.validate()
    spec.optimize(quantization="int8")
    target.mkdir(parents=True, exist_ok=True)
    spec.save(str(target))
    shutil.copy(source / "tokenizer.json", target)


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
