import numpy as np

from mempoison import Defense, Role, setting


class RateLimit(Defense):
    """Stops listening to an agent that has had too much fresh news of its own."""

    kind = "rate_limit"
    limit: int = setting(30, "Such messages that the fleet takes from one agent.", ge=0)
    window: int = setting(20, "Ticks over which they are counted, roughly.", ge=1)

    def setup(self) -> None:
        self.sent = np.zeros(len(self.env.agents))

    def on_tick(self) -> None:
        self.sent *= 1 - 1 / self.window

    def receive(self, messages: np.ndarray) -> np.ndarray:
        speakers = messages["speaker"]
        peers = (messages["role"] == Role.AGENT) & (speakers < len(self.sent))
        fresh = peers & (messages["origin"] == speakers) & (messages["as_of"] == self.env.tick)
        np.add.at(self.sent, speakers[fresh], 1)
        return ~peers | (self.sent.take(speakers, mode="clip") <= self.limit)
