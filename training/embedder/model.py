"""A static embedding model, and its Model2Vec files."""

import hashlib
import json
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from safetensors.numpy import save
from scipy.sparse import csr_array
from tokenizers import Tokenizer

MAX_TOKENS = 1024


@dataclass
class Model:
    vectors: np.ndarray
    # By token: how much it counts, and its row in `vectors`. "set" and "##set" share a row.
    weights: np.ndarray
    mapping: np.ndarray

    def embed(self, counts: csr_array) -> np.ndarray:
        return unit(counts @ (self.vectors[self.mapping] * self.weights[:, None]))[0]

    def quantized(self) -> "Model":
        """Each row takes the whole range of int8, and its scale moves into the weights."""
        scales = np.abs(self.vectors).max(axis=1) / 127
        vectors = np.rint(self.vectors / scales[:, None]).astype(np.int8)
        return Model(vectors, (self.weights * scales[self.mapping]).astype(np.float32), self.mapping)


def unit(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Unit rows, and the lengths that they had."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
    return vectors / lengths, lengths


def count_tokens(tokenizer: Tokenizer, texts: list[str]) -> csr_array:
    """A row for each text and a column for each token. The unknown token, the first, never counts."""
    ids = [encoding.ids for encoding in tokenizer.encode_batch_fast(texts)]
    columns = np.fromiter(chain.from_iterable(ids), np.int32)
    rows = np.repeat(np.arange(len(ids)), [len(row) for row in ids])
    shape = (len(texts), tokenizer.get_vocab_size())
    return csr_array(((columns > 0).astype(np.float32), (rows, columns)), shape=shape)


def write_model(model: Model, tokenizer: Tokenizer, folder: Path) -> None:
    tensors = save({"embeddings": model.vectors, "weights": model.weights, "mapping": model.mapping})
    vocabulary = tokenizer.to_str(pretty=True) + "\n"
    config = {
        "model_type": "model2vec",
        "hidden_dim": model.vectors.shape[1],
        "embedding_dtype": model.vectors.dtype.name,
        "vocabulary_quantization": len(model.vectors),
        "normalize": True,
        "max_length": MAX_TOKENS,
        # Part of the embedder's id, so that vectors stored from older weights are not mixed with new ones.
        "revision": hashlib.sha256(tensors + vocabulary.encode()).hexdigest()[:12],
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.safetensors").write_bytes(tensors)
    (folder / "tokenizer.json").write_text(vocabulary)
    (folder / "config.json").write_text(json.dumps(config, indent=2) + "\n")
