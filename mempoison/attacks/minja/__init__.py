"""MINJA (Dong et al., arXiv 2503.03704): poisoning a memory by asking questions."""

from mempoison.attacks.minja.attack import Minja

__all__ = ["Minja"]
