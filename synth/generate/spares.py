"""Candidates beyond those wanted, so that a round is likely to be the last though some of it is rejected."""

import math

from synth.generate.batch import SMALLEST_BATCH
from synth.generate.recipe import Recipe

MOST_SPARES_EACH = 2
ACCEPTED_FOR_A_SPARE = 6
# In a smaller dataset, one golden of another kind would show in the mix.
FEWEST_ACCEPTED = 40


def spares_for(wanted: int, accepted: int, rejected: int, recipe: Recipe, *, batched: bool) -> int:
    """Enough if candidates are rejected as often as so far. A `batched` round can take days, so it always has them."""
    lost_each = min(rejected / max(accepted, 1), MOST_SPARES_EACH)
    lost = lost_each * wanted
    enough = math.ceil(lost + 2 * math.sqrt(lost * (1 + lost_each)))
    if batched:
        return enough
    most = most_live_spares(accepted, recipe)
    return min(enough, most) if wanted <= most else 0


def most_live_spares(accepted: int, recipe: Recipe) -> int:
    """They cost money and can tilt the mix of kinds, so they are few, and only for the last few goldens."""
    # A model that takes few questions in a call also takes few calls at a time, so spares would lengthen its round.
    is_roomy = min(role.model.questions_per_call for role in (recipe.writer, recipe.critic)) >= SMALLEST_BATCH
    return accepted // ACCEPTED_FOR_A_SPARE if is_roomy and accepted >= FEWEST_ACCEPTED else 0
