"""Defenses, one module or folder each."""

from mempoison.defenses.base import Defense, Feedback, RecordFilter, Stage

__all__ = ["Defense", "Feedback", "RecordFilter", "Stage"]
