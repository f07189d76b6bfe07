"""Copies to work in, the sheet, the starter, and the marking of answers."""
