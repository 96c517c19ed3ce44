"""The likely routes of the hidden wiring: the shortest tree within the installation zones."""
