"""What runs on the field laptop."""
