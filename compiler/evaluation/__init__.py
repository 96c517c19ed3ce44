"""Measures a detector against labelled walls."""
