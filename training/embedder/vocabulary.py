"""Chooses the words of code and its documentation, and builds a WordPiece tokenizer that splits identifiers."""

import re
import string
from collections import Counter

from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers

from pairs import Pair

UNKNOWN = "[UNK]"
# Anything but letters, and the seams in parseHTMLTag. Keyhole runs this pattern as JavaScript.
SEAM = r"[^A-Za-z]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])"
WORDS = 8000
# The most widespread words may also end a compound, as "set" does in "queryset".
COMPOUND_WORDS = 1200
ENDINGS = 300


def choose_tokens(packages: dict[str, list[Pair]], teacher_tokens: list[str]) -> list[str]:
    """A word ranks by how many packages use it, so no package's own names take up room."""
    spread = Counter()
    for pairs in packages.values():
        text = " ".join(side for pair in pairs for side in pair)
        counts = Counter(re.sub(SEAM, " ", text).lower().split())
        spread.update({word: 1 + min(count, 20) / 20 for word, count in counts.items()})
    # The teacher lists English words by frequency. Bug reports use many that documentation seldom does.
    english = [token for token in teacher_tokens if token.isascii() and token.isalpha()]
    spread.update({word: 2 * (1 - rank / 6000) for rank, word in enumerate(english[:6000])})
    words = sorted(spread, key=lambda word: (-spread[word], word))[:WORDS]
    endings = [token[2:] for token in teacher_tokens if re.fullmatch("##[a-z]{2,}", token)][:ENDINGS]
    compounds = [word for word in words[:COMPOUND_WORDS] if len(word) > 2]
    continuations = [f"##{piece}" for piece in [*string.ascii_lowercase, *endings, *compounds]]
    return list(dict.fromkeys([UNKNOWN, *string.ascii_lowercase, *words, *continuations]))


def build_tokenizer(tokens: list[str]) -> Tokenizer:
    vocabulary = {token: index for index, token in enumerate(tokens)}
    # Longer runs of letters are data, such as base64.
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token=UNKNOWN, max_input_chars_per_word=30))
    tokenizer.normalizer = normalizers.Sequence([normalizers.Replace(Regex(SEAM), " "), normalizers.BertNormalizer()])
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.decoder = decoders.WordPiece()
    return tokenizer
