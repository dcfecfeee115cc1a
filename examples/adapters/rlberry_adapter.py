"""The planning pass of rlberry-scool's LSVI-UCB, with v_max = 2.

snecheck guard learner examples/adapters/rlberry_adapter.py:plan \
    --gram pooled --rewards regressed --cap 2 --floor none --linear-bonus 2
"""

import numpy as np
from rlberry_scool.agents.linear.lsvi_ucb import run_lsvi

V_MAX = 2.0


def plan(features, rewards, steps, beta):
    horizon, (_, actions, dimension) = rewards.shape[1], features.shape
    x, a, following = steps.reshape(-1, 3).T
    seen = features[x, a]
    inverse = np.linalg.inv(np.eye(dimension) + seen.T @ seen)
    weights = run_lsvi(
        dim=dimension,
        horizon=horizon,
        bonus_factor=beta,
        lambda_mat_inv=inverse,
        reward_hist=rewards[0, 0, x, a],
        gamma=1.0,
        feat_hist=seen,
        n_actions=actions,
        feat_ns_all_actions=features[following],
        v_max=V_MAX,
        total_time_steps=len(seen),
    )
    # It returns weights; this is the Q that it forms from them for its own targets.
    u = np.einsum("xai,ij,xaj->xa", features, inverse, features)
    bonus = beta * np.sqrt(u) + V_MAX * u * (beta > 0)
    return np.minimum(np.einsum("xai,hi->hxa", features, weights[:horizon]) + bonus, V_MAX)
