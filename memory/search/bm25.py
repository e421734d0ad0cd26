from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

K1 = 1.2
B = 0.6
# Passages are short and bounded, so a constant serves, and a posting's weight never changes.
USUAL_LENGTH = 16

Numbers = TypeVar("Numbers", float, NDArray[np.float64])


def frequency_factor(count: Numbers, length: Numbers) -> Numbers:
    """1 for a term that occurs once in a passage of the usual length."""
    return count * (K1 + 1) / (count + K1 * (1 - B + B * length / USUAL_LENGTH))
