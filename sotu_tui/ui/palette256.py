"""The nearest of a terminal's 256 colours, which is all that most SSH sessions announce.

Rich rounds each channel by itself, which turns a dark slate into navy or teal.
"""

from functools import cache
from math import dist

_LEVELS = (0, 95, 135, 175, 215, 255)
Rgb = tuple[int, int, int]


@cache
def nearest_of_256(color: Rgb) -> int:
    """The first sixteen are left out, since users change them."""
    wanted = _oklab(color)
    return min(_palette().items(), key=lambda entry: dist(entry[1], wanted))[0]


@cache
def _palette() -> dict[int, tuple[float, float, float]]:
    cube = [(red, green, blue) for red in _LEVELS for green in _LEVELS for blue in _LEVELS]
    greys = [(level, level, level) for level in range(8, 239, 10)]
    return {number: _oklab(color) for number, color in enumerate(cube + greys, start=16)}


def _oklab(color: Rgb) -> tuple[float, float, float]:
    """Björn Ottosson's colour space, where distance is close to the difference that people see."""
    red, green, blue = ((channel / 255) ** 2.2 for channel in color)
    long = (0.41222 * red + 0.53633 * green + 0.05145 * blue) ** (1 / 3)
    medium = (0.21190 * red + 0.68070 * green + 0.10740 * blue) ** (1 / 3)
    short = (0.08830 * red + 0.28172 * green + 0.62998 * blue) ** (1 / 3)
    return (
        0.21045 * long + 0.79362 * medium - 0.00407 * short,
        1.97800 * long - 2.42859 * medium + 0.45059 * short,
        0.02590 * long + 0.78277 * medium - 0.80868 * short,
    )
