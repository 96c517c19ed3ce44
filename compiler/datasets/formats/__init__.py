"""One module a format of labels. Each has `read(path) -> list[Sheet]` and opens no picture."""
