"""What a call can cost at worst, and what it did cost."""

import asyncio
import math
from dataclasses import dataclass

import msgspec

from glyphlive.config import Price
from glyphlive.models.calls import Call
from glyphlive.models.reply import Usage
from glyphlive.models.target import Target

UNKNOWN_PRICE = Price(input=15, output=75)
SEARCH_USD = 0.05
_SEARCH_TOKENS = 20_000  # the results, which are billed as prompt
_TEMPLATE_TOKENS = 100
_TOOL_TEMPLATE_TOKENS = 1_000
_LINKED_IMAGE_TOKENS = 40_000


@dataclass(frozen=True)
class Quote:
    price: Price
    estimated: bool
    fee_usd: float
    worst_case_usd: float
    trusts_reported_cost: bool

    def settle(self, usage: Usage) -> tuple[float, bool]:
        """The cost, and whether it is an estimate. With no usage to go by, the worst case stands."""
        if self.trusts_reported_cost and isinstance(usage.cost, int | float) and 0 <= usage.cost < math.inf:
            return float(usage.cost), False
        if not usage.prompt_tokens or (usage.completion_tokens is None and usage.total_tokens is None):
            return self.worst_case_usd, True
        # Gemini leaves thinking out of completion_tokens, but bills it.
        output = max(usage.completion_tokens or 0, (usage.total_tokens or 0) - usage.prompt_tokens)
        cost_usd = _usd(self.price, usage.prompt_tokens, output) + self.fee_usd
        return cost_usd, self.estimated or bool(self.fee_usd)


async def quote(target: Target, call: Call) -> Quote:
    preset = target.provider.preset
    searches = (call.web_search and target.can_search) or target.model_id.endswith(":online")
    prompt_tokens = _most_prompt_tokens(call) + (_SEARCH_TOKENS if searches else 0)
    price = target.provider.prices.get(target.model_id) or target.facts.price
    if price is None and preset.price_list:
        price = await asyncio.to_thread(_list_price, preset.price_list, target.model_id, prompt_tokens)
    fee_usd = SEARCH_USD if searches else 0
    worst_case_usd = _usd(price or UNKNOWN_PRICE, prompt_tokens, call.max_tokens) + fee_usd
    return Quote(price or UNKNOWN_PRICE, price is None, fee_usd, worst_case_usd, preset.reports_cost)


def _most_prompt_tokens(call: Call) -> int:
    """No tokenizer makes more than one token of a byte."""
    sent = msgspec.json.encode([call.messages, call.tools, call.options])
    images = sent.count(b'"url":"http')
    template = _TOOL_TEMPLATE_TOKENS if call.tools else _TEMPLATE_TOKENS
    return len(sent) + template + images * _LINKED_IMAGE_TOKENS


def _list_price(price_list: str, model_id: str, prompt_tokens: int) -> Price | None:
    """From the table bundled with genai-prices, at the tier for a prompt this long."""
    import genai_prices  # takes most of a second, which local and configured models never need

    usage = genai_prices.Usage(input_tokens=prompt_tokens, output_tokens=1)
    try:
        listed = genai_prices.calc_price(usage, model_id, provider_id=price_list)
    except LookupError:
        return None
    price = Price(float(listed.input_price) / prompt_tokens * 1e6, float(listed.output_price) * 1e6)
    return price if price.output else None  # an entry with no price is not a promise of a free call


def _usd(price: Price, prompt_tokens: int, output_tokens: int) -> float:
    return (prompt_tokens * price.input + output_tokens * price.output) / 1e6
