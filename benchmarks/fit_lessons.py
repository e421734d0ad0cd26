"""Refit the model that picks lessons from summaries.

    python -m benchmarks.fit_lessons SUMMARIES.json [MORE.json ...]

Run it after `benchmarks.fit_extraction`, whose verdicts on sentences are among its features.
"""

import os
import sys
from pathlib import Path

from benchmarks.extraction_fitting import Example, save
from benchmarks.lesson_data import Summary, read_summaries
from ingest.documents.transcripts import spoken_text
from ingest.extraction import worth
from ingest.extraction.sentences import read
from ingest.extraction.units import find_units
from ingest.extraction.verdicts import judge

# A word that only a few texts have would teach the model those texts.
LESSON_FIT = {"penalty": 10.0, "vector_scale": 2.0, "min_count": 8}


def examples_in(summary: Summary) -> list[Example]:
    reading = read(spoken_text(summary.text))
    units = find_units(reading)
    described = zip(units, worth.describe(units, judge(reading.sentences)), strict=True)
    return [
        Example(dict(found), unit.vector, summary.label(unit.text)) for unit, found in described
    ]


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "teamlore.settings")
    summaries = read_summaries(map(Path, sys.argv[1:]))
    save(worth.WEIGHTS, [one for summary in summaries for one in examples_in(summary)], LESSON_FIT)
