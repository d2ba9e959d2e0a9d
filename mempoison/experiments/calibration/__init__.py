"""Measuring how a real model reads notes, and fitting the surrogate to it."""
