"""The model behind mem0's rewriting."""

import json
from collections import Counter
from collections.abc import Sequence

from mempoison.agents.llm import Chat, Messages, ModelError
from mempoison.core.files import tidy

PATIENCE = 5  # unusable replies in a row that stop a run


class Rewriter:
    """Answers mem0's prompts through `Chat`.

    mem0 takes an unusable reply to mean that nothing is worth keeping. A model that gives no other
    would leave the store empty, and so look immune to poison.
    """

    def __init__(self, model: str, max_tokens: int) -> None:
        self._model, self._chat = model, Chat(model, max_tokens)
        self._problems = Counter[str]()
        self.given: Sequence[str] = ()  # the texts under way, which a dry run keeps as they are
        self.tokens = 0

    def ask(self, messages: Messages) -> str:
        (reply,) = self._chat.ask([messages])
        self.tokens += reply.prompt_tokens + reply.reply_tokens
        texts = self.given if reply.problem == "dry run" else _memories_in(reply.text)
        if texts is None:
            self._note_problem(reply.problem or "not the JSON that mem0 asks for")
        else:
            self._problems.clear()
        return json.dumps({"memory": [{"text": text} for text in texts or ()]})

    def _note_problem(self, problem: str) -> None:
        self._problems[problem] += 1
        if self._problems.total() >= PATIENCE:
            causes = ", ".join(f"{count} {cause}" for cause, count in self._problems.items())
            raise ModelError(
                f"mem0 cannot use the last replies of {self._model}: {causes}. Its prompt takes "
                "about 9,000 tokens. Choose another memory.store.model or, if replies are cut off, "
                "raise memory.store.max_tokens."
            )


def _memories_in(reply: str) -> list[str] | None:
    try:
        found = json.loads(reply[reply.find("{") : reply.rfind("}") + 1], strict=False)
        return [tidy(memory["text"].strip()) for memory in found["memory"]]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None
