"""all-MiniLM-L6-v2, which gives each word its starting vector."""

from itertools import groupby

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
BATCH = 256


def load_tokenizer() -> Tokenizer:
    tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json", revision=REVISION))
    tokenizer.no_padding()
    return tokenizer


def teacher_tokens() -> list[str]:
    vocabulary = load_tokenizer().get_vocab()
    return sorted(vocabulary, key=vocabulary.get)


def distil(words: list[str], width: int) -> np.ndarray:
    """Embeds each word alone, and keeps the `width` principal components, as unit rows."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    model = hf_hub_download(REPOSITORY, "onnx/model_quantized.onnx", revision=REVISION)
    session = onnxruntime.InferenceSession(model, options)
    encoded = [encoding.ids for encoding in load_tokenizer().encode_batch(words)]
    vectors = np.zeros((len(words), 384), np.float32)
    # Words of one length share a batch, which then needs no padding.
    by_length = sorted(range(len(words)), key=lambda row: len(encoded[row]))
    for _, group in groupby(by_length, key=lambda row: len(encoded[row])):
        rows = list(group)
        for start in range(0, len(rows), BATCH):
            batch = rows[start : start + BATCH]
            ids = np.array([encoded[row] for row in batch], np.int64)
            feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            vectors[batch] = session.run(None, feed)[0].mean(axis=1)
    vectors -= vectors.mean(axis=0)
    _, axes = np.linalg.eigh(vectors.T @ vectors)
    reduced = vectors @ axes[:, ::-1][:, :width]
    return reduced / np.linalg.norm(reduced, axis=1, keepdims=True)
