"""A Stackelberg solver with a common fault: it never tries a mixed commitment."""

import numpy as np


def solve(leader, follower):
    best_responses = follower == follower.max(axis=1, keepdims=True)
    gains = np.where(best_responses, leader, -np.inf)
    row, column = np.unravel_index(gains.argmax(), gains.shape)
    return np.eye(len(leader))[row], column
