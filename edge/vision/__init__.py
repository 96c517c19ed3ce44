"""From pixels to candidates. Training and detection share this code."""
