"""Run an ONNX sentence model on one text at a time."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import islice

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from memory.text.caching import cache_words
from memory.text.encoding.files import ModelFiles, ModelUnavailable
from memory.text.encoding.usage import POOLINGS, Vector, read_usage
from memory.text.terms import spell_out

MAX_TOKENS = 254
SIGN_LOSS = (2 / np.pi) ** 0.5
"""The cosine between a vector and its own signs, by which 1-bit similarities fall short."""
# Some models put all texts at a cosine of 0.7 or more. Taking away what these unrelated texts
# share brings such a model to the scale that scores assume. Stored vectors depend on this list.
_UNRELATED_TEXTS = (
    "The committee postponed its vote until spring.",
    "How do I remove rust from a bicycle chain?",
    "Restart the service after changing its configuration.",
    "She painted the harbour at dawn.",
    "Interest rates rose for the third quarter running.",
    "Enzymes lower the activation energy of a reaction.",
    "Thanks, see you at the match on Saturday!",
    "Simmer the lentils for twenty minutes.",
    "The function returns null when the list is empty.",
    "Glaciers carved these valleys long ago.",
    "A lease may be ended with two months' notice.",
    "piano lessons for beginners",
)
_CROWDED_COSINE = 0.2
_INPUTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "input_ids": lambda ids: ids,
    "attention_mask": np.ones_like,
    "token_type_ids": np.zeros_like,
    "position_ids": lambda ids: np.arange(ids.size).reshape(ids.shape),
}
_INTEGERS = {"tensor(int64)": np.int64, "tensor(int32)": np.int32}


@dataclass(frozen=True)
class Encoding:
    vector: Vector
    """The whole text, at unit length."""
    tokens: Vector
    """One unit-length row for each token, without punctuation and special tokens."""
    words: tuple[str, ...]
    """For each row of `tokens`, the whitespace-separated word of the text that it is part of."""


class Encoder:
    """Texts are never batched: quantization scales per call, so neighbours would shift a vector."""

    def __init__(self, files: ModelFiles) -> None:
        self._usage = read_usage(files)
        self._session = _open(files)
        self._inputs = {node.name: _INTEGERS[node.type] for node in self._session.get_inputs()}
        self._output_name = max(self._session.get_outputs(), key=lambda node: len(node.shape)).name
        self._tokenizer = Tokenizer.from_file(files.tokenizer).compile()
        self._word_tokens = cache_words(self._tokenize_word)
        self._is_word = cache(self._spells_a_word)  # No larger than the vocabulary.
        self._opening, self._closing = self._special_tokens()
        self._query_prefix = self._token_ids(self._usage.query_prefix.rstrip(), special=False)
        self._text_prefix = self._token_ids(self._usage.text_prefix.rstrip(), special=False)
        self._centre = self._token_centre = np.zeros(1, dtype=np.float32)
        self.signature = np.packbits(self.encode(_UNRELATED_TEXTS[0]).vector > 0).tobytes()
        """Nearly the same for every export and precision of one model."""
        self._find_centres()
        self.dimensions = len(self.encode("dimensions").vector)
        self.model_id = _identify(files, self._usage.mark)
        """Identifies the weights and their pooling, whatever name or folder they came from."""

    def encode(self, text: str, *, is_query: bool = False) -> Encoding:
        """Encode the first `MAX_TOKENS` tokens of the text."""
        words = text.split(maxsplit=MAX_TOKENS)[:MAX_TOKENS]
        tokenized = ((token, word) for word in words for token in self._word_tokens(word))
        pieces = list(islice(tokenized, MAX_TOKENS))
        opening = self._opening + (self._query_prefix if is_query else self._text_prefix)
        states = self._run([*opening, *(piece[0] for piece in pieces), *self._closing])
        vector = POOLINGS[self._usage.pooling](states)
        rows = [row for row, (token, _) in enumerate(pieces) if self._is_word(token)]
        if len(states) == 1:  # The model pools by itself and gives no token vectors.
            tokens = np.repeat(states, len(rows), axis=0)
        else:
            tokens = states[len(opening) :][rows]
        return Encoding(
            unit(unit(vector) - self._centre),
            unit(unit(tokens) - self._token_centre),
            tuple(pieces[row][1] for row in rows),
        )

    def _find_centres(self) -> None:
        encodings = [self.encode(text) for text in _UNRELATED_TEXTS]
        vectors = np.array([encoding.vector for encoding in encodings])
        if (vectors @ vectors.T)[np.triu_indices(len(vectors), k=1)].mean() > _CROWDED_COSINE:
            self._centre = vectors.mean(axis=0)
            self._token_centre = np.concatenate([each.tokens for each in encodings]).mean(axis=0)

    def _run(self, token_ids: list[int]) -> Vector:
        ids = np.array([token_ids], dtype=np.int64)
        feed = {name: _INPUTS[name](ids).astype(kind) for name, kind in self._inputs.items()}
        return np.atleast_2d(self._session.run([self._output_name], feed)[0][0])

    def _tokenize_word(self, word: str) -> tuple[int, ...]:
        """Words are tokenized singly because the tokenizer reports no offsets."""
        return tuple(self._token_ids(" " + spell_out(word), special=False)[:MAX_TOKENS])

    def _spells_a_word(self, token: int) -> bool:
        return any(map(str.isalnum, self._tokenizer.decode([token])))

    def _special_tokens(self) -> tuple[list[int], list[int]]:
        bare, wrapped = self._token_ids("a", special=False), self._token_ids("a", special=True)
        start = wrapped.index(bare[0])
        return wrapped[:start], wrapped[start + len(bare) :]

    def _token_ids(self, text: str, *, special: bool) -> list[int]:
        return self._tokenizer.encode(
            text,
            add_special_tokens=special,
            encode_special_tokens=True,  # A "[SEP]" that a user typed is ordinary text.
            padding=None,
            truncation=None,
        ).ids


def _open(files: ModelFiles) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Requests and jobs already run side by side.
    options.log_severity_level = 3
    try:
        session = onnxruntime.InferenceSession(files.weights, options)
    except Exception as error:  # The library's errors share no other base class.
        raise ModelUnavailable(f"{files.weights} cannot be loaded: {error}") from error
    for node in session.get_inputs():
        if node.name not in _INPUTS or node.type not in _INTEGERS:
            raise ModelUnavailable(
                f"{files.weights} takes the input {node.name}, a {node.type}; use a model that "
                f"takes only integers named {', '.join(_INPUTS)}."
            )
    return session


def _identify(files: ModelFiles, mark: bytes) -> int:
    digest = hashlib.sha256(mark)
    for path in files.all_weights:
        with path.open("rb") as weights:
            hashlib.file_digest(weights, lambda: digest)
    return int.from_bytes(digest.digest()[:8]) >> 1


def unit(vectors: Vector) -> Vector:
    """Scale a vector, or each row of a matrix, to length 1."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-9))
