"""Trains the detector of `edge.vision.thesis`."""
