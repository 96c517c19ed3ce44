"""From a scanner's files to walls, and to advice on where to scan again. `rooms.read_rooms` is the way in."""
