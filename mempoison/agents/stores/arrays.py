"""The default, which the engine keeps itself."""

from mempoison.agents.stores.base import Store


class ArrayStore(Store):
    """Keeps notes word for word in the engine's arrays, and ranks them by cosine and recency."""

    kind = "arrays"
