"""Plans and elevations as plain shapes, which the DXF and the report both draw."""
