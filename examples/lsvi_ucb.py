"""LSVI-UCB as it is usually written: rewards are regressed, and Q is capped at H."""

import numpy as np


def plan(features, rewards, steps, beta):
    horizon = rewards.shape[1]
    q = np.zeros((horizon + 1, *features.shape[:2]))
    for h in reversed(range(horizon)):
        x, a, following = steps[:, h].T
        seen = features[x, a]
        inverse = np.linalg.inv(np.eye(features.shape[2]) + seen.T @ seen)
        weights = inverse @ seen.T @ (rewards[0, h, x, a] + q[h + 1].max(axis=1)[following])
        bonus = beta * np.sqrt(((features @ inverse) * features).sum(axis=2))
        q[h] = np.minimum(features @ weights + bonus, horizon)
    return q[:horizon]
