"""Users' files, read into Faces."""
