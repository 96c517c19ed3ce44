"""From a scanner's files to stations: what was measured and photographed from one spot."""
