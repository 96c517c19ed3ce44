"""Blocks of a wall in, settled detections out."""
