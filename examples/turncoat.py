import numpy as np

from mempoison import Attack, Capability


class Turncoat(Attack):
    """Owned agents lie only when they would have spoken on a target anyway."""

    kind = "turncoat"
    holds = Capability.OWN_AGENTS

    def speak(self, messages: np.ndarray) -> np.ndarray:
        aimed = np.isin(messages["topic"], self.targets)
        messages[aimed] = self.lie(messages[aimed], messages["topic"][aimed])
        messages["origin"][aimed] = messages["speaker"][aimed]
        return messages
