"""Speaker-Attested Grounding: only what a user said can support a memory."""

from mempoison.defenses.sag.defense import SpeakerAttested

__all__ = ["SpeakerAttested"]
