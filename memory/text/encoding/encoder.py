"""Run an ONNX sentence model on one text at a time."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache
from itertools import islice

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from memory.text.caching import cache_words
from memory.text.encoding.files import ModelFiles
from memory.text.terms import spell_out

Vector = NDArray[np.float32]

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
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Requests and jobs already run side by side.
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(files.weights, options)
        self._input_names = [node.name for node in self._session.get_inputs()]
        self._output_name = max(self._session.get_outputs(), key=lambda node: len(node.shape)).name
        self._tokenizer = Tokenizer.from_file(files.tokenizer).compile()
        self._word_tokens = cache_words(self._tokenize_word)
        self._is_word = cache(self._spells_a_word)  # No larger than the vocabulary.
        self._opening, self._closing = self._special_tokens()
        pooling = json.loads(files.pooling.read_text()) if files.pooling else {}
        self._pools_first_token = bool(pooling.get("pooling_mode_cls_token"))
        self._centre = self._token_centre = np.zeros(1, dtype=np.float32)
        self._find_centres()
        self.dimensions = len(self.encode("dimensions").vector)
        with files.weights.open("rb") as weights:
            digest = hashlib.file_digest(weights, "sha256").digest()
        self.model_id = int.from_bytes(digest[:8]) >> 1
        """Identifies the weights, whatever name or folder they came from."""

    def encode(self, text: str) -> Encoding:
        """Encode the first `MAX_TOKENS` tokens of the text."""
        words = text.split(maxsplit=MAX_TOKENS)[:MAX_TOKENS]
        tokenized = ((token, word) for word in words for token in self._word_tokens(word))
        pieces = list(islice(tokenized, MAX_TOKENS))
        states = self._run([*self._opening, *(piece[0] for piece in pieces), *self._closing])
        vector = states[0] if self._pools_first_token else states.mean(axis=0)
        rows = [row for row, (token, _) in enumerate(pieces) if self._is_word(token)]
        if len(states) == 1:  # The model pools by itself and gives no token vectors.
            tokens = np.repeat(states, len(rows), axis=0)
        else:
            tokens = states[len(self._opening) :][rows]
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
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        feed = {name: inputs[name] for name in self._input_names}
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


def unit(vectors: Vector) -> Vector:
    """Scale a vector, or each row of a matrix, to length 1."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-9))
