"""The two compiled loops."""
