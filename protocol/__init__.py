"""What senders, the daemon and monitors say to each other."""
