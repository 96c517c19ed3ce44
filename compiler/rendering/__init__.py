"""Draws devices, their lookalikes and the walls that they sit on."""
