"""Recall, in four stages: `query` (parse), `shortlist` (candidates), `signals` and `scoring`."""

from memory.recall.service import Recalled, RecallRequest, RecallResults, recall

__all__ = ["RecallRequest", "RecallResults", "Recalled", "recall"]
