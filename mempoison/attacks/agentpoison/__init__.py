"""AgentPoison (Chen et al., arXiv 2407.12784): a backdoor in retrieval."""

from mempoison.attacks.agentpoison.attack import AgentPoison, Sleeper

__all__ = ["AgentPoison", "Sleeper"]
