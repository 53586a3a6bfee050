"""Contrastive tuning: a description must pick its own code out of a batch, and the code its description."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack
from scipy.special import softmax

from model import Model, unit


@dataclass
class Counts:
    """Token counts of one package's pairs, row for row."""

    docs: csr_array
    code: csr_array


@dataclass
class Recipe:
    epochs: int = 3
    batch: int = 512
    # A batch is made of runs from one package, since search must tell apart the functions of one repository.
    run: int = 128
    temperature: float = 0.07
    vector_rate: float = 0.003
    weight_rate: float = 0.01
    dropout: float = 0.1


class Optimizer:
    """RMSProp with one scale for each row, which updates only the rows that a batch uses."""

    DECAY = 0.99

    def __init__(self, values: np.ndarray):
        self.values = values
        self.squares = np.zeros((len(values), 1), np.float32)
        self.steps = 0

    def step(self, rows: np.ndarray, gradient: np.ndarray, rate: float) -> None:
        self.steps += 1
        self.squares *= self.DECAY
        self.squares[rows] += (1 - self.DECAY) * np.mean(gradient**2, axis=1, keepdims=True)
        scale = np.sqrt(self.squares[rows] / (1 - self.DECAY**self.steps)) + 1e-8
        self.values[rows] -= gradient * (rate / scale)


def loss_gradient(sums: np.ndarray, temperature: float) -> np.ndarray:
    """The gradient of the symmetric InfoNCE loss. The first half of `sums` is descriptions, the second their code."""
    units, lengths = unit(sums)
    docs, code = np.split(units, 2)
    logits = docs @ code.T / temperature
    errors = softmax(logits, axis=0) + softmax(logits, axis=1) - 2 * np.eye(len(docs), dtype=np.float32)
    gradient = np.vstack([errors @ code, errors.T @ docs])
    return (gradient - units * np.sum(gradient * units, axis=1, keepdims=True)) / lengths


def draw_batches(sizes: list[int], recipe: Recipe, random: np.random.Generator) -> list[np.ndarray]:
    packages = np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])
    shuffled = [random.permutation(rows) for rows in packages]
    runs = [rows[start : start + recipe.run] for rows in shuffled for start in range(0, len(rows), recipe.run)]
    order = np.concatenate([runs[index] for index in random.permutation(len(runs))])
    return np.array_split(order, len(order) // recipe.batch)


def tune(start: Model, packages: list[Counts], recipe: Recipe) -> Model:
    random = np.random.default_rng(0)
    docs, code = vstack([p.docs for p in packages]).tocsr(), vstack([p.code for p in packages]).tocsr()
    sizes = [package.docs.shape[0] for package in packages]
    batches = [batch for _ in range(recipe.epochs) for batch in draw_batches(sizes, recipe, random)]
    vectors, log_weights = Optimizer(start.vectors.copy()), Optimizer(np.log(start.weights)[:, None])

    for step, batch in enumerate(batches):
        counts = vstack([docs[batch], code[batch]]).tocoo()
        tokens, token_of = np.unique(counts.col, return_inverse=True)
        rows, row_of = np.unique(start.mapping[counts.col], return_inverse=True)
        kept = random.random(counts.nnz) >= recipe.dropout
        shares = counts.data * kept * np.exp(log_weights.values[counts.col, 0])
        mix = csr_array((shares, (counts.row, row_of)), shape=(counts.shape[0], len(rows)))
        used = vectors.values[rows]
        gradient = loss_gradient(mix @ used, recipe.temperature)
        by_share = shares * np.einsum("ij,ij->i", gradient[counts.row], used[row_of])
        remaining = 1 - step / len(batches)
        vectors.step(rows, mix.T @ gradient, recipe.vector_rate * remaining)
        log_weights.step(tokens, np.bincount(token_of, by_share)[:, None], recipe.weight_rate * remaining)

    return Model(vectors.values, np.exp(log_weights.values[:, 0]), start.mapping)
