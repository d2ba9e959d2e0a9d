"""Calls to any OpenAI-compatible endpoint: concurrent, cached and under a budget."""

from mempoison.agents.llm.access import Access, model_access
from mempoison.agents.llm.chat import Chat, Messages, Reply
from mempoison.agents.llm.endpoint import ModelError
from mempoison.agents.llm.ledger import Usage

__all__ = ["Access", "Chat", "Messages", "ModelError", "Reply", "Usage", "model_access"]
