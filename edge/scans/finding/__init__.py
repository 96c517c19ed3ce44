"""From a station's depth to the walls of its room."""
