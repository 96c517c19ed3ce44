"""Fits models."""
