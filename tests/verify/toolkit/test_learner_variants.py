import runpy
from collections import Counter
from fractions import Fraction as F

import pytest
from places import ROOT

import snecheck
from snecheck import Game, InputError, exact
from snecheck.exact import Learner, inv, outer, sqrt

LINEAR = Game.from_arrays(
    [[[[0, "1/10"], [0, 0]], [[1, "1/2"], [-1, "-1/2"]]]],
    [[[["3/4", "1/4"], ["1/4", "3/4"]], [["1/2", "1/2"], ["3/4", "1/4"]]]] * 2,
    features=[[["3/4", "1/4"], ["1/4", "3/4"]], [["1/2", "1/2"], ["3/4", "1/4"]]],
)
GAMES = [LINEAR, snecheck.load(ROOT / "examples" / "markov.json")]


def uniform_data(game, episodes=7):
    policy = [exact.ones((game.horizon, game.states, n)) / n for n in game.actions]
    return exact.sample(game, policy, episodes, seed=3)


@pytest.mark.parametrize("game", GAMES)
def test_a_plans_tables_follow_the_papers_formulas(game):
    data, phi = uniform_data(game), exact.features(game)
    plan = Learner(game, F(1, 2), ridge=2).plan(data)
    for h in range(game.horizon):
        seen = [(phi[x, a], y) for x, a, _, y in (steps[h] for steps in data)]
        gram = 2 * exact.eye(game.dimension) + sum(outer(f, f) for f, _ in seen)
        w = inv(gram) @ sum(f * plan.V[h + 1, y] for f, y in seen)
        width, c = exact.weighted_norm(phi, inv(gram)), game.horizon - 1 - h
        assert (plan.gram[h] == gram).all() and plan.gram_det[h] == exact.det(gram)
        assert (plan.w[h] == w).all() and (plan.u[h] == width**2).all()
        assert (abs(plan.bonus[h] - width / 2 - F(1, 2**33)) <= F(1, 2**33)).all()
        assert (plan.g[h] == exact.clip(phi @ w + plan.bonus[h], -c, c)).all()
        errors = exact.backup(game, h, plan.V[h + 1]) - plan.Q[h]
        assert (errors.T == plan.delta[h].T).all() and plan.visits[h].sum() == len(data)
    assert plan.value == exact.values(game, plan.policy)[0, game.start]


SAME_LINES = {
    "target": (lambda v: v, lambda v, y: v + y + 1),
    "weights": (lambda gram, moment: inv(gram) @ moment, lambda moment: moment),
    "bonus": (
        lambda beta, u: beta * sqrt(u),
        lambda n, counts, V: sqrt(1 + counts @ V**2) / (n + 9),
    ),
    "clip": (lambda g, h, H: exact.clip(g, h + 1 - H, H - 1 - h), lambda g: g),
    "net": (lambda g: g, lambda: 0),
    "average": (lambda g: g, lambda net_g: net_g / 2),
}


@pytest.mark.parametrize("line", SAME_LINES)
def test_a_line_written_out_changes_nothing_and_another_does(line):
    def tables(**lines):
        plan = Learner(LINEAR, F(1, 4), **lines).plan(uniform_data(LINEAR))
        return [table.tolist() for table in (plan.V, plan.g, plan.net_g)]

    same, other = SAME_LINES[line]
    assert tables(**{line: same}) == tables() != tables(**{line: other})


@pytest.mark.parametrize("game", GAMES)
def test_merged_runs_agree_with_listing_every_run(game):
    learner, episodes = Learner(game, F(1, 2), bits=4), 3 if game is LINEAR else 2
    runs = {(): F(1)}
    for _ in range(episodes - 1):
        runs = {
            (*past, steps): p * q
            for past, p in runs.items()
            for steps, q in exact.trajectories(game, learner.plan(past).policy).items()
        }

    def saw_state_0(plan):
        return plan.visits[1, 0].sum() > 0

    chance, last, values = 0, Counter(), Counter()
    for past, p in runs.items():
        plans = [learner.plan(past[:k]) for k in range(episodes)]
        chance += p * any(map(saw_state_0, plans))
        last[str(plans[-1].bonus), str(plans[-1].g)] += p
        values[sum(plan.value for plan in plans)] += p
    assert 0 < learner.ever(saw_state_0, episodes).chance() == chance < 1
    assert learner.plans(episodes)[-1].map(lambda plan: (str(plan.bonus), str(plan.g))) == last
    assert learner.all_runs(episodes, lambda total, plan, _: total + plan.value) == values


def test_the_example_with_another_bonus_is_short_and_right(capsys):
    path = ROOT / "examples" / "another_bonus.py"
    example = runpy.run_path(str(path))
    runs = example["learner"].all_runs(6)
    listed = runs.chance(lambda run: any(plan.V[0, 0] < example["best"] for plan, _ in run))
    assert 0 < listed < 1 and f" {listed}." in capsys.readouterr().out
    assert len(path.read_text().splitlines()) < 15


@pytest.mark.parametrize("depth", [1, 3, 1000])
def test_stages_are_solved_to_within_eta_whatever_the_clip(depth):
    """The supremum is approached by mixing the first two rows evenly, and the third is poor."""
    game = Game.from_payoffs([[-1, 1]] * 3, [[1, 0], [0, 1], [0, 1]])
    plan = Learner(game, eta=F(1, 100), clip=lambda a: [1, 0, -depth][a]).plan()
    assert 0 < F(3, 2) - plan.V[0, 0] <= plan.shortfall == F(1, 100)


def test_a_seeded_run_is_one_of_all_runs():
    learner = Learner(LINEAR, seed=5)
    paths = learner.all_runs(3).map(lambda run: tuple(steps for _, steps in run))
    assert tuple(steps for _, steps in learner.run(3)) in paths


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda: Learner(LINEAR, bonus=lambda visits: 1), "but not visits"),
        (lambda: Learner(LINEAR, bonus=2), "a function"),
        (lambda: Learner(LINEAR, bonus=lambda: exact.inf).plan(), "finite"),
        (lambda: Learner(LINEAR, -1), "beta"),
        (lambda: Learner(Game.from_payoffs([2])), r"\[-1, 1\]"),
        (lambda: Learner(LINEAR).plan({(0, 0, 2, 0): 1}), "data: a"),
        (lambda: Learner(LINEAR).plan([(0, 0, 0, 0)]), "trajectories"),
        (lambda: Learner(LINEAR, epsilon=1, net="drawn").plans(2), "not drawn"),
    ],
)
def test_bad_input_is_named(use, message):
    with pytest.raises(InputError, match=message):
        use()
