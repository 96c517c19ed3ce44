"""Labelled pictures: real ones read from disk, and the type that rendered ones share with them."""
