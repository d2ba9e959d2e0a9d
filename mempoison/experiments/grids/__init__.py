"""Grids: every attack against every defense, over seeds, with intervals."""
