"""Names for the array types of pose estimation."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Reals: TypeAlias = NDArray[np.float64]
Places: TypeAlias = NDArray[np.complex128]
"""x + iy in pixels, y downwards. One product scales and rotates them, and one sum shifts them."""
