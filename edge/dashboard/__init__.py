"""What a surveyor watches: a `Board` of the daemon's news, drawn with Rich or printed as lines."""
