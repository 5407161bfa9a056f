"""Numbers in words. static/js/format.js words them alike."""

from decimal import ROUND_HALF_UP, Decimal


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def dollars(usd: float) -> str:
    """Cents, or two significant figures: one call often costs a fraction of a cent, and is not free."""
    exact = Decimal(str(usd))
    decimals = max(2, 1 - exact.adjusted()) if usd > 0 else 2
    whole, fraction = f"{exact.quantize(Decimal(1).scaleb(-decimals), ROUND_HALF_UP):,f}".split(".")
    return f"${whole}.{fraction.rstrip('0'):0<2}"
