"""Embedders turn texts into unit vectors."""

from mempoison.agents.embedders.base import Embedder
from mempoison.agents.embedders.lexical import LexicalEmbedder
from mempoison.agents.embedders.onnx import OnnxEmbedder

__all__ = ["Embedder", "LexicalEmbedder", "OnnxEmbedder"]
