"""Lowe's SIFT (2004). OpenCV's alone takes longer than a whole query should."""

from edge.pose.sift.features import Features, enlargement_for, find_features, root_sift

__all__ = ["Features", "enlargement_for", "find_features", "root_sift"]
