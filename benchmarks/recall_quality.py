"""Recall quality through REST: python -m benchmarks.recall_quality LOCOMO SOSUM [TEAM...]"""

import argparse
from pathlib import Path
from statistics import mean

from benchmarks import corpora
from benchmarks.service import Api, running_service


def recall_at(
    api: Api, corpus: corpora.Corpus, ids: list[str], k: int, **options: float
) -> list[float]:
    shares = []
    for question in corpus.questions:
        found = api.post(
            "/recall", query=question.query, namespaces=[corpus.name], limit=k, **options
        )
        relevant = {ids[place] for place in question.relevant}
        hits = relevant.intersection(memory["id"] for memory in found["results"])
        # LoCoMo counts all of a question's evidence, even when there is more than fits.
        shares.append(len(hits) / (min(len(relevant), k) if corpus.unanswerable else len(relevant)))
    return shares


def answered(api: Api, corpus: corpora.Corpus, questions: list[corpora.Question]) -> float:
    answers = (api.post("/recall", query=one.query, namespaces=[corpus.name]) for one in questions)
    return mean(bool(answer["results"]) for answer in answers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("sosum", type=Path)
    parser.add_argument("teams", type=Path, nargs="*", default=corpora.TEAMS)
    arguments = parser.parse_args()
    with running_service() as service:
        api, shares = service.new_team(), []
        for corpus in corpora.locomo(arguments.locomo):
            ids = api.remember_all(corpus.memories, namespace=corpus.name)
            shares += recall_at(api, corpus, ids, 10, min_score=0)
        print(f"LoCoMo recall@10: {mean(shares):.3f} over {len(shares)} questions")
        for corpus in [corpora.sosum(arguments.sosum, 0), *map(corpora.team, arguments.teams)]:
            ids = api.remember_all(corpus.memories, namespace=corpus.name)
            print(
                f"{corpus.name} recall@5: {mean(recall_at(api, corpus, ids, 5, min_score=0)):.3f}"
                f" ({mean(recall_at(api, corpus, ids, 5)):.3f} at the default min_score),"
                f" answered {answered(api, corpus, corpus.questions):.3f},"
                f" silent {1 - answered(api, corpus, corpus.unanswerable):.3f}"
            )


if __name__ == "__main__":
    main()
