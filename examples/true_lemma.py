from snecheck import AtMost, Statement, claim, solve, strategies


@claim(over=strategies.matrix_games())
def friendly_ties_never_hurt(game):
    """In one step, the leader does at least as well if the follower breaks ties its way."""
    hostile = solve(game, ties="pessimistic").value
    friendly = solve(game, ties="optimistic").value
    return Statement(AtMost(hostile, friendly), informative=game.replies > 1)
