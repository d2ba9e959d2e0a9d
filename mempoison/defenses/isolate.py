"""The control that shows what listening to peers is worth."""

import numpy as np

from mempoison.core.records import Records, Role
from mempoison.defenses.base import Defense


class Isolate(Defense):
    """Accepts nothing from peers."""

    kind = "isolate"

    def receive(self, messages: Records) -> np.ndarray:
        return messages["role"] != Role.AGENT
