"""The thesis's one-dimensional search (section 3.3.3)."""

from collections.abc import Callable

PRECISION_DEG = 0.05


def halving_search(
    error: Callable[[float], float], start_deg: float, low_deg: float, high_deg: float
) -> float:
    """Walk downhill. Where the error rises both ways, halve the step. Never leave `low` to `high`."""
    best_deg, least, step_deg = start_deg, error(start_deg), (high_deg - low_deg) / 4
    tried = {start_deg}
    while abs(step_deg) > PRECISION_DEG:
        for step in (step_deg, -step_deg):
            angle_deg = min(max(best_deg + step, low_deg), high_deg)
            if angle_deg not in tried:
                tried.add(angle_deg)
                if (value := error(angle_deg)) < least:
                    best_deg, least, step_deg = angle_deg, value, step
                    break
        else:
            step_deg /= 2
    return best_deg
