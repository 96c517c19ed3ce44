"""The daemon: tiles in, durable detections out.

`server` owns the socket, `hub` the sessions, and `desk` the walls that are being received. All three run on
one thread. `workers` decode and search on the others.
"""
