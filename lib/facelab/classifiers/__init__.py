"""Classifiers that see faces only through their inner products."""
