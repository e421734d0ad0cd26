"""Refit the weights of kind inference and local extraction.

    python -m benchmarks.fit_extraction [KEYPHRASES.json ...]

Run it after changing the encoder, the features or the data. The files, if any, add to the
examples for concepts only.
"""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.extraction_data import DATA, Session, read_labelled_sentences, read_sessions
from benchmarks.extraction_fitting import Example, fit
from ingest.extraction import salience, statements
from ingest.extraction.layout import Role
from ingest.extraction.phrases import label_key
from ingest.extraction.sentences import Sentence, read_sentences
from ingest.extraction.signals import sentence_features
from memory.encoding import get_encoder
from memory.inference import kind
from memory.inference.cues import plain_words

KIND_FIT = {"penalty": 1.0, "vector_scale": 2.0}
STATEMENT_FIT = {"penalty": 2.0, "vector_scale": 2.5}
CONCEPT_FIT = {"penalty": 4.0, "vector_scale": 2.0}


def labelled_sentences() -> Iterator[tuple[Sentence, str]]:
    for text, label in read_labelled_sentences(DATA / "sentences.txt"):
        yield read_sentences(text)[-1], label
    for session in read_sessions(DATA / "sessions.txt"):
        for sentence in read_sentences(session.text):
            if sentence.block.role == Role.PROSE and not sentence.is_question:
                marked = (label for text, label in session.kinds.items() if text in sentence.text)
                yield sentence, next(marked, "passing")


def kind_example(sentence: Sentence, label: str) -> Example:
    features = kind.wording_features(sentence.text, plain_words(sentence.text))
    if label == "passing":  # Written on purpose, a status is a fact, though not a typical one.
        return Example(features, sentence.encoding.vector, "fact", weight=0.15)
    return Example(features, sentence.encoding.vector, label)


def statement_example(sentence: Sentence, label: str) -> Example:
    verdict = {"passing": "passing", "task": "open"}.get(label, "lasting")
    return Example(sentence_features(sentence), sentence.encoding.vector, verdict)


def session_candidates(session: Session) -> list[salience.Candidate]:
    sentences = read_sentences(session.text)
    passages = statements.sort_sentences(sentences, set()).passages
    lasting = {sentence for passage in passages for sentence in passage.sentences}
    return salience.find_candidates(sentences, lasting)


def concept_examples(session: Session, candidates: list[salience.Candidate]) -> list[Example]:
    keys = set(map(label_key, session.concepts))
    return [
        Example(found.features, found.vector, "concept" if found.key in keys else "other")
        for found in candidates
    ]


def save(path: Path, examples: list[Example], settings: dict[str, float]) -> None:
    fitted = {
        "encoder_id": get_encoder().model_id,
        "with_vector": fit(examples, **settings),
        "without_vector": fit(examples, penalty=settings["penalty"], vector_scale=0),
    }
    path.write_text(json.dumps(fitted, separators=(",", ":")) + "\n", encoding="utf-8")
    print(f"{path.name}: {len(examples)} examples")


def main(keyphrase_files: list[Path]) -> None:
    labelled = list(labelled_sentences())
    save(kind.WEIGHTS, [kind_example(*pair) for pair in labelled], KIND_FIT)
    save(statements.WEIGHTS, [statement_example(*pair) for pair in labelled], STATEMENT_FIT)
    # Concepts come last, since one of their features is the verdict of the statement model.
    sessions = [
        s for path in (DATA / "sessions.txt", *keyphrase_files) for s in read_sessions(path)
    ]
    examples = [e for s in sessions for e in concept_examples(s, session_candidates(s))]
    save(salience.WEIGHTS, examples, CONCEPT_FIT)


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "teamlore.settings")
    main([Path(argument) for argument in sys.argv[1:]])
