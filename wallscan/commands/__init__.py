"""One module a command, each with `add_arguments(parser)` and `run(args) -> exit code`.

Modules import what is heavy inside `run`, so that `--help` stays instant.
"""
