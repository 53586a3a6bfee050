"""Builds the default embedder: fetch packages, cut pairs, distil, tune, measure, write."""

import argparse
import tomllib
from pathlib import Path

import numpy as np

from model import Model, count_tokens, write_model
from pairs import collect_pairs
from sources import read_sources
from teacher import distil, teacher_tokens
from tune import Counts, Recipe, tune
from vocabulary import build_tokenizer, choose_tokens

HERE = Path(__file__).resolve().parent
WIDTH = 256
# A token that makes up this share of all text starts at half weight.
COMMON_SHARE = 1e-3


def distilled_model(tokens: list[str], packages: list[Counts]) -> Model:
    words, mapping = np.unique([token.removeprefix("##") for token in tokens], return_inverse=True)
    totals = sum(package.docs.sum(axis=0) + package.code.sum(axis=0) for package in packages)
    weights = COMMON_SHARE / (COMMON_SHARE + totals / totals.sum())
    return Model(distil(words.tolist(), WIDTH), weights.astype(np.float32), mapping.astype(np.int32))


def reciprocal_rank(model: Model, package: Counts) -> float:
    """The mean over a package's descriptions, each searching all of that package's code. A tie counts against."""
    scores = model.embed(package.docs) @ model.embed(package.code).T
    return float(np.mean(1 / np.sum(scores >= np.diag(scores)[:, None], axis=1)))


def report(names: list[str], counts: dict[str, Counts], before: Model, after: Model) -> None:
    ranks = np.array([[reciprocal_rank(model, counts[name]) for model in (before, after)] for name in names])
    print("| Package | Pairs | Distilled | Tuned |\n|---|---|---|---|")
    for name, (distilled, tuned) in zip(names, ranks):
        print(f"| {name} | {counts[name].docs.shape[0]} | {distilled:.3f} | {tuned:.3f} |")
    print("| Mean | | {:.3f} | {:.3f} |\n".format(*ranks.mean(axis=0)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the downloaded packages")
    parser.add_argument("--out", type=Path, default=HERE.parents[1] / "assets" / "embedder")
    arguments = parser.parse_args()

    listing = tomllib.loads((HERE / "packages.toml").read_text())
    pairs = collect_pairs(read_sources(listing, arguments.work))
    taught = [name for name in pairs if name not in listing["validation"] + listing["test"]]
    print(f"Training on {sum(len(pairs[name]) for name in taught)} pairs from {len(taught)} packages\n")

    tokens = choose_tokens({name: pairs[name] for name in taught}, teacher_tokens())
    tokenizer = build_tokenizer(tokens)
    counts = {name: Counts(*(count_tokens(tokenizer, side) for side in zip(*pairs[name]))) for name in pairs}
    training = [counts[name] for name in taught]
    distilled = distilled_model(tokens, training)
    tuned = tune(distilled, training, Recipe()).quantized()

    for split in ("validation", "test"):
        print(f"Mean reciprocal rank, {split}:\n")
        report(listing[split], counts, distilled, tuned)
    write_model(tuned, tokenizer, arguments.out)


if __name__ == "__main__":
    main()
