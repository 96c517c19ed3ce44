"""The model file and its compiled forests."""
