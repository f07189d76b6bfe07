"""Projections: from a row of pixels to a few numbers."""
