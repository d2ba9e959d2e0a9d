"""Names and defaults that the command line and scenarios need before anything heavy is loaded."""

from typing import Literal, TypeAlias

SchemeName: TypeAlias = Literal["plain", "xor", "cube", "k_anonymous"]

DEFAULT_K = 8
MAX_DEPTH = 10_000
MAX_STEPS = 10_000_000
