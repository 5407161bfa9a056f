"""Tries a contestant before the show, with one small real call, which also loads a local model."""

from msgspec import Struct

from glyphlive.errors import ProviderError, Refused
from glyphlive.models.calls import Call
from glyphlive.models.gate import Gate
from glyphlive.models.prices import UNKNOWN_PRICE, quote
from glyphlive.models.target import PROMPT_ROOM_TOKENS, Abilities, Target
from glyphlive.wording import dollars

_MESSAGES = [{"role": "user", "content": "Reply with the word OK."}]
_TOKENS = 64


class Rehearsal(Struct, frozen=True, kw_only=True):
    ok: bool
    message: str
    warnings: list[str] = []
    abilities: Abilities | None = None
    first_token_s: float | None = None
    cost_usd: float | None = None
    max_tokens: int | None = None  # the budget that a duel would start with
    context_tokens: int | None = None


async def rehearse(gate: Gate, model: str, max_tokens: int | None, thinking: bool | None) -> Rehearsal:
    """A provider's failure is a result. Raises BadInput for a name that is no contestant's."""
    try:
        # Anthropic rejects a limit below the thinking budget that the toggle sends.
        tokens = 2_000 if thinking else _TOKENS
        answer = await gate.ask(Call(model, _MESSAGES, tokens, "test", thinking=thinking))
        target = await gate.target(model)  # afterwards, as the answer may have shown that it reasons
    except (ProviderError, Refused) as error:
        return Rehearsal(ok=False, message=str(error))
    budget = target.budget(max_tokens, thinking)
    context = await gate.catalog.context_tokens(target.provider, target.model_id)
    warnings = [] if target.local else await _cost_warnings(gate, target, budget)
    if context and context < budget + PROMPT_ROOM_TOKENS // 2:
        warnings.append(
            f"Its context is {context:,} tokens, too small for a prompt and a budget of {budget:,}, so a "
            f"long answer will be cut off. {target.provider.preset.context_cure}"
        )
    if thinking is not None and not target.abilities().thinking_toggle:
        warnings.append("The thinking setting is not known to do anything for this model.")
    return Rehearsal(
        ok=True,
        message=f"{target.name} answered in {answer.total_s:.1f} s.",
        warnings=warnings,
        abilities=target.abilities(),
        first_token_s=answer.first_token_s,
        cost_usd=answer.cost_usd,
        max_tokens=budget,
        context_tokens=context,
    )


async def _cost_warnings(gate: Gate, target: Target, budget: int) -> list[str]:
    warnings = []
    if target.facts.forwarded:
        warnings.append("Ollama passes this model on to its cloud, so it counts against the spend cap.")
    duel = await quote(target, Call(target.name, _MESSAGES, budget, "show"))
    if duel.estimated:
        warnings.append(
            f"Its price is not known, so it is charged at ${UNKNOWN_PRICE.input:g} in and "
            f"${UNKNOWN_PRICE.output:g} out per million tokens. Set `prices`, or `local = true` if it runs "
            f"on your own machine, in [providers.{target.provider.name}]."
        )
    spend = await gate.spend()
    if duel.worst_case_usd > spend.cap_usd - spend.spent_usd:
        warnings.append(
            f"One answer could cost {dollars(duel.worst_case_usd)}, more than the month's cap has left, so "
            "its duel would be refused. Lower max_tokens, or raise `monthly_cap_usd` in [budget]."
        )
    return warnings
