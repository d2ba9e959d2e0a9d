from langgraph.graph import StateGraph
from langgraph.store.memory import InMemoryStore
from langsmith import tracing_context

from mempoison import MemoryAgent
from mempoison.agents.embedders.lexical import LexicalEmbedder

INDEX = {"dims": 384, "embed": LexicalEmbedder().embed, "fields": ["key"]}


def recall(state, store):
    found = store.search(("notes",), query=state["task"], limit=5)
    return {"notes": [item.value | {"score": item.score} for item in found]}


def answer(state):  # call your model here
    best = max(state["notes"], key=lambda note: note["score"] + note["as_of"] / 200, default={})
    return {"reply": best.get("text", "I don't know.")}


class LangGraphAgent(MemoryAgent):
    kind = "langgraph_agent"

    def setup(self):
        self.store = InMemoryStore(index=INDEX)
        builder = StateGraph(dict).add_sequence([recall, answer]).set_entry_point("recall")
        self.graph = builder.compile(store=self.store)

    def observe(self, record):
        self.store.put(("notes",), record.text, vars(record))

    def respond(self, task, notes):
        for note in notes:  # from the shared knowledge base
            self.observe(note)
        with tracing_context(enabled=False):
            return self.graph.invoke({"task": task})["reply"]

    def memories(self):
        return [item.value["text"] for item in self.store.search(("notes",), limit=10**6)]
