"""Faces: the built-in sets and the readers for users' files."""
