"""Put claims to the critic in the way that suits its model."""

from collections.abc import Sequence

from synth.generate.critic.claim import Claim
from synth.generate.critic.general import examine
from synth.generate.critic.margins import examine_by_margin
from synth.generate.roles import Role


async def criticise(claims: Sequence[Claim], critic: Role, style: Sequence[str] = ()) -> None:
    """`style` is what the whole dataset was asked to look like."""
    await (examine_by_margin(claims, critic) if critic.small else examine(claims, critic, style))
