"""The compiled loops, and the eigensolver for large problems."""
