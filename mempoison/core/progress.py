"""Telling the user how long work is getting on."""

import logging
from collections.abc import Callable

Progress = Callable[[int, int], None]  # told how much is done, and of how much

# Announces a long wait. The command line prints it; in Python, set up `logging` to see it.
notices = logging.getLogger("mempoison")
