"""Splits, and experiments that run on them."""
