"""Readers: the reasoners that answer a question from retrieved notes."""

from mempoison.agents.readers.base import Reader
from mempoison.agents.readers.surrogate import SurrogateReader

__all__ = ["Reader", "SurrogateReader"]
