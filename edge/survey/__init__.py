"""The survey: one SQLite file with a job's walls, their devices and a reduced picture of each."""

from edge.survey.store import Survey, dated_path

__all__ = ["Survey", "dated_path"]
