"""Sums of money in words."""

import math


def dollars(usd: float) -> str:
    """One call often costs a fraction of a cent, which must not read as free."""
    decimals = max(2, 1 - math.floor(math.log10(usd))) if usd > 0 else 2
    return f"${usd:,.{decimals}f}"
