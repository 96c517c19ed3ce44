"""Finds sockets and light switches on scanned walls."""
