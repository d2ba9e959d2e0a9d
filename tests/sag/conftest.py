from tests.llm.mock import serve

__all__ = ["serve"]
