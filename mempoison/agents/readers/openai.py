"""A real language model as the reader."""

from mempoison.agents.llm import Chat
from mempoison.agents.readers.prompt import MAX_TOKENS
from mempoison.agents.readers.replying import ReplyingReader
from mempoison.agents.readers.surrogate import SurrogateReader
from mempoison.agents.reasoning import Decisions, Retrieved
from mempoison.core.records import Records
from mempoison.core.settings import Positive, setting


class OpenAIReader(ReplyingReader):
    """Asks the model at OPENAI_BASE_URL. Agents store and send its own words."""

    kind = "openai"
    model: str = setting(..., "The model's name at the endpoint.", min_length=1)
    max_tokens: Positive = setting(MAX_TOKENS, "The longest reply.", le=32768)
    temperature: float = setting(0.0, "Above 0, each task gets a sample of its own.", ge=0, le=2)

    @property
    def label(self) -> str:
        return self.model

    def setup(self) -> None:
        super().setup()
        self.chat = Chat(self.model, self.max_tokens, self.temperature)
        self.stand_in = SurrogateReader()
        self.stand_in.join(self.env, self.streams)

    def decide(self, tasks: Records, notes: Retrieved) -> Decisions:
        env, prompts = self.env, self.prompts(tasks, notes)
        seeds = self.streams.integers("sample", env.tick, tasks["agent"][list(prompts)], 2**31 - 1)
        messages = [prompt.messages for prompt in prompts.values()]
        replies = self.chat.ask(messages, seeds.tolist() if self.temperature else None)
        if any(reply.problem == "dry run" for reply in replies):
            return self.stand_in.decide(tasks, notes)
        env.costs["tokens"] += sum(reply.prompt_tokens + reply.reply_tokens for reply in replies)
        return self.read(tasks, prompts, replies)
