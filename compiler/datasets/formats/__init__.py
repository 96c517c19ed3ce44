"""One module a format of labels. Each has `read(path)`, which gives `Sheet`s and opens no picture."""
