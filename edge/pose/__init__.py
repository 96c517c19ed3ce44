"""Recognises a known object and the angle that it is seen from, after Segura Morros (2012)."""
