"""OpenSpiel's Stackelberg solver.

snecheck guard solver examples/adapters/openspiel_adapter.py:solve
"""

import pyspiel
from open_spiel.python.algorithms.stackelberg_lp import solve_stackelberg


def solve(leader, follower):
    game = pyspiel.create_matrix_game(leader.tolist(), follower.tolist())
    commitment, response, value, _ = solve_stackelberg(game, is_first_leader=True)
    return commitment, response, value
