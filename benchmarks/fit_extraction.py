"""Refit the weights of kind inference and local extraction.

    python -m benchmarks.fit_extraction [KEYPHRASES.json ...]

Run it after changing the encoder, the features or the data. The files, if any, add to the
examples for concepts only.
"""

import os
import sys
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from statistics import mean

from benchmarks.extraction import concept_f1
from benchmarks.extraction_data import DATA, Session, read_labelled_sentences, read_sessions
from benchmarks.extraction_fitting import Example, fit, save
from ingest.extraction import salience, verdicts
from ingest.extraction.concepts import choose_concepts, concept_limit
from ingest.extraction.phrases import label_key
from ingest.extraction.proposals import is_proposal
from ingest.extraction.sentences import Sentence, read
from ingest.extraction.signals import sentence_features
from memory.text.inference import kind
from memory.text.inference.cues import plain_words
from memory.text.inference.linear import LinearModel

FOLDS = 5
KIND_FIT = {"penalty": 0.5, "vector_scale": 1.2}
STATEMENT_FIT = {"penalty": 1.0, "vector_scale": 2.0}
CONCEPT_FIT = {"penalty": 4.0, "vector_scale": 1.5}


def labelled_sentences() -> Iterator[tuple[Sentence, str]]:
    for text, label in read_labelled_sentences(DATA / "sentences.txt"):
        yield from ((sentence, label) for sentence in read(text).sentences)
    for session in read_sessions(DATA / "sessions.txt"):
        for sentence in read(session.text).sentences:
            is_judged = not sentence.is_question and not is_proposal(sentence)
            if sentence.is_prose and is_judged:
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
    sentences = read(session.text).sentences
    lasting = {one for one, verdict in verdicts.judge(sentences).items() if not verdict.reason}
    return salience.find_candidates(sentences, lasting)


def concept_examples(session: Session, candidates: list[salience.Candidate]) -> list[Example]:
    keys = set(map(label_key, session.concepts))
    return [
        Example(found.features, found.vector, "concept" if found.key in keys else "other")
        for found in candidates
    ]


def cross_validate_concepts(sessions: list[Session]) -> list[float]:
    """Each session's F1 under a model that was fitted without it."""
    candidates = [session_candidates(session) for session in sessions]
    examples = list(map(concept_examples, sessions, candidates))
    models = []
    for fold in range(FOLDS):
        others = [e for n, found in enumerate(examples) if n % FOLDS != fold for e in found]
        models.append(LinearModel.from_json(fit(others, **CONCEPT_FIT)))
    scores = []
    for model, session, found in zip(cycle(models), sessions, candidates, strict=False):
        scored = [(model.predict(c.features, c.vector)["concept"], c) for c in found]
        labels = [concept.label for concept in choose_concepts(scored, concept_limit(session.text))]
        scores.append(concept_f1(labels, session.concepts))
    return scores


def main(keyphrase_files: list[Path]) -> None:
    labelled = list(labelled_sentences())
    save(kind.WEIGHTS, [kind_example(*pair) for pair in labelled], KIND_FIT)
    save(verdicts.WEIGHTS, [statement_example(*pair) for pair in labelled], STATEMENT_FIT)
    # Concepts come last, since one of their features is the verdict of the statement model.
    paths = [DATA / "sessions.txt", *keyphrase_files]
    sources, sessions = zip(*((p, s) for p in paths for s in read_sessions(p)), strict=True)
    examples = [e for s in sessions for e in concept_examples(s, session_candidates(s))]
    save(salience.WEIGHTS, examples, CONCEPT_FIT)
    scores = list(zip(sources, cross_validate_concepts(list(sessions)), strict=True))
    for path in paths:
        f1 = mean(score for source, score in scores if source == path)
        print(f"{path.name}: concept F1 {f1:.3f} by {FOLDS}-fold cross-validation")


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "teamlore.settings")
    main([Path(argument) for argument in sys.argv[1:]])
