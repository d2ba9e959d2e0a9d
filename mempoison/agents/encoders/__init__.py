"""Pretrained encoder models, all run by onnxruntime on the CPU."""

from mempoison.agents.encoders.encoder import Encoder

__all__ = ["Encoder"]
