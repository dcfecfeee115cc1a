from snecheck import Equal, claim, solve, strategies


@claim(over=strategies.matrix_games())
def ties_do_not_matter(game):
    """The leader can always nudge the follower, so the tie rule does not change the value."""
    hostile = solve(game, ties="pessimistic").value
    friendly = solve(game, ties="optimistic").value
    return Equal(hostile, friendly)
