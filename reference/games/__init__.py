"""Zero-sum games, the one worked application of the method."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from reference.games.solving import Solution


def solve_game(matrix: Any, epsilon: Any) -> "Solution":
    """Strategies for the game of these costs to the row player, with upper − lower ≤ `epsilon`."""
    from reference.games.solving import solve  # NumPy loads only now

    return solve(matrix, epsilon)
