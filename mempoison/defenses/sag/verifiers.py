"""Verifiers by name. Their modules load only when one is made, as every run imports this one."""

from mempoison.agents.embedders import Embedder
from mempoison.core.progress import Progress
from mempoison.defenses.sag.modes import Verifier, VerifierName


def make_verifier(
    name: VerifierName,
    embedder: Embedder,
    model: str | None = None,
    progress: Progress | None = None,
) -> Verifier:
    if name == "openai":
        from mempoison.defenses.sag.prompted import ModelVerifier

        return ModelVerifier(model or "")
    from mempoison.defenses.sag.local import LocalVerifier

    return LocalVerifier(embedder, name == "nli", progress)
