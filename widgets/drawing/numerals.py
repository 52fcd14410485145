"""Numbers as people read them, and round places for ticks."""

import math

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def number(value: float, digits: int = 3) -> str:
    if math.isnan(value):
        return "–"
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if value and not 1e-3 <= abs(value) < 1e6:
        return ("−" if value < 0 else "") + power_of_ten(math.log10(abs(value)), digits)
    rounded = float(f"{value:.{digits}g}") + 0.0
    return (f"{rounded:,.0f}" if abs(rounded) >= 1000 and rounded.is_integer() else f"{rounded:.12g}").replace("-", "−")


def power_of_ten(exponent: float, digits: int = 2) -> str:
    """10^exponent, which may be far beyond the range of a float."""
    if -3 <= exponent < 5.9:
        return number(10**exponent, digits)
    whole = math.floor(exponent)
    leading = float(f"{10 ** (exponent - whole):.{digits}g}")
    whole, leading = (whole + 1, 1) if leading == 10 else (whole, leading)
    return ("" if leading == 1 or abs(whole) > 999 else f"{leading:.12g}×") + "10" + str(whole).translate(_SUPERSCRIPTS)


def with_error(value: float, error: float | None) -> str:
    """The value to the places that its error leaves."""
    if error is None:
        return number(value)
    error = max(error, abs(value) * 1e-6)
    if not error:
        return "0"
    place = math.floor(math.log10(error) - 0.3)
    if not -6 <= place <= 3:
        digits = math.floor(math.log10(max(abs(value), error))) - place + 1
        return f"{number(value, min(digits, 6))} ± {number(error, 1)}"
    return " ± ".join(f"{round(part, -place) + 0.0:,.{max(-place, 0)}f}" for part in (value, error)).replace("-", "−")


def percent(share: float) -> str:
    if 0.995 <= share < 1:
        return f"{min(100 * share, 99.99):.2f}%"
    return f"{number(100 * share, 2)}%" if share >= 1e-5 or not share else number(share, 2)


def even_ticks(low: float, high: float, most: int) -> list[tuple[float, str]]:
    """Round places between two numbers, each with its label."""
    if not 0 < high - low < math.inf:
        return []
    rough = (high - low) / max(most, 1)
    decade = 10.0 ** math.floor(math.log10(rough))
    step = decade * next(factor for factor in (1, 2, 5, 10) if factor * decade >= rough * 0.999)
    digits = min(max(math.floor(math.log10(max(abs(low), abs(high)) / decade)) + 1, 1), 12)
    places = range(math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6) + 1)
    return [(k * step, number(k * step, digits)) for k in places]


def decade_ticks(low: float, high: float, most: int) -> list[tuple[float, str]]:
    """Whole exponents between two, each labelled as a power of ten."""
    stride = max(1, math.ceil((high - low) / max(most, 1)))
    return [
        (k * stride, power_of_ten(k * stride)) for k in range(math.ceil(low / stride), math.floor(high / stride) + 1)
    ]


def clock(time: float, horizon: float) -> str:
    """A time, always to the same places, so that it does not jitter while it runs."""
    places = 2 - math.floor(math.log10(horizon))
    return f"{time:.{max(places, 0)}f}" if -4 < places < 7 else f"{time:.2e}"


def rounded(value: float, precision: float) -> float:
    """To the decimal place that holds `precision`, which keeps a saved preset readable."""
    return round(value, -math.floor(math.log10(precision))) + 0.0
