"""Game files: what is read, what is refused, and that what we write reads back."""

import io
import json
import math
import os
import tracemalloc
import zipfile
from dataclasses import replace
from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from places import FIXTURES

import snecheck
from snecheck import Game, InputError
from snecheck.files import limits
from snecheck.files.nfg import gambit_name
from snecheck.files.numbers import as_written
from snecheck.files.outputs import FileKind, whole_file, write_json
from snecheck.files.text import json_lines, read_json
from snecheck.verify.exact.arrays import nest
from snecheck.verify.exact.rationals import exact
from snecheck.verify.model.game import Names

LEADER, FOLLOWER = [[2, "9/2", -1], [1, 3, 0]], [[1, 0, "1/4"], [0, 2, 7]]
GAME = Game.from_payoffs(LEADER, FOLLOWER)
LABELS = (("U", "D"), ("L", "M", "R"))
MARKOV = {
    "rewards": [[[[0, 1], [1, 0]]]],
    "transitions": [[[["1/3", "2/3"], [1, 0]], [[0, 1], [0.5, 0.5]]]],
}
CLEAN = {
    "g.json": '{"payoffs": [[[2, 4.5, -1], [1, 3, 0]],\n [[1, 0, "1/4"], [0, 2, 7]]]}\n',
    "g.nfg": 'NFG 1 R "t" { "" "" } { 2 3 }\n2 1 1 0 9/2 0 3 2 -1 .25 0 7\n',
    "g.txt": "2 3\n2 9/2 -1\n1 3 0\n\n1 0 0.25\n0 2 7\n",
    "g.csv": '"2,1","4.5,0","-1,1/4"\n"1,0","3,2","0,7"\n',
    "stacked.csv": "2,4.5,-1\n1,3,0\n1,0,0.25\n0,2,7\n",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("games")


@pytest.fixture(scope="module")
def load(folder):
    def read(name, content):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return snecheck.load(folder / name)

    return read


def npz(**arrays):
    np.savez_compressed(buffer := io.BytesIO(), **arrays)
    return buffer.getvalue()


def npz_declaring(shape):
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:  # noqa: SIM117
        with archive.open("payoffs.npy", "w") as member:
            np.lib.format.write_array_header_1_0(member, header)
    return buffer.getvalue()


@pytest.mark.parametrize("name", CLEAN)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_encodings_line_ends_and_upper_case_names_change_nothing(load, name, encoding):
    for end in ("\n", "\r\n", "\r"):
        assert load(name.upper(), CLEAN[name].replace("\n", end).encode(encoding)) == GAME


def test_only_unquoted_json_and_csv_decimals_are_printed_floats(load):
    third, written = "0.3333333333333333", Fraction(3333333333333333, 10**16)
    data = f'{{"payoffs": [[{third}, "{third}", 0.1]]}}'
    assert load("g.json", data).rewards[0][0][0] == (Fraction(1, 3), written, Fraction(1, 10))
    assert load("g.csv", f"{third}\n1").rewards[0][0][0] == ((Fraction(1, 3),),)
    assert load("g.nfg", f'NFG 1 R "" {{"a"}}{{1}}{third}').rewards[0][0][0] == (written,)


@pytest.mark.parametrize(
    ("low", "high"),
    [
        ("1", "1.0000000000000001"),
        ("1234567890123456.7", "1234567890123456.8"),
        ("0.3333333333333333", "0.33333333333333332"),
        ("0.33333333333333331", "0.33333333333333333333333"),
        ("0.3", "0.30000000000000004"),
        ("0.333333333333333", "0.3333333333333333"),
    ],
)
def test_different_decimals_keep_their_order(load, low, high):
    for game in (
        load("g.json", f'{{"payoffs": [[[0, 1]], [[{low}, {high}]]]}}'),
        load("g.csv", f"0,1\n\n{low},{high}"),
    ):
        assert snecheck.solve(game).value == 1


@pytest.mark.parametrize("form", ["{!r}", "{:.17g}", "{:.18e}", "{:.16E}"])
def test_printed_floats_are_the_floats_that_were_printed(load, form):
    floats = [1 / 3, -2 / 7, 0.1, 1e-9 / 3, *np.random.default_rng(1).normal(size=200).tolist()]
    floats = [x for x in floats if len(f"{abs(x)!r}".strip("0.")) > 15 or x == 0.1]
    game = load("g.json", f'{{"payoffs": [[{", ".join(map(form.format, floats))}]]}}')
    assert game.rewards[0][0][0] == tuple(map(exact, floats))
    assert game.notes[0].endswith("as 1/3")


@given(st.lists(st.text("0123456789+-.eE/_ \u0663", min_size=1, max_size=6), min_size=1))
def test_numbers_read_together_are_as_if_read_alone(words):
    for some in (words, words[:1]):
        try:
            alone = [exact(word).as_integer_ratio() for word in some]
        except InputError:
            with pytest.raises(InputError):
                as_written(some)
        else:
            assert as_written(some) == alone


def test_nfg_names_are_such_as_gambit_reads(tmp_path):
    names = Names((" a  b\t", "c\\"), (("x\ny", "\x1b"), ("é", 'q"', "\N{NO-BREAK SPACE}z")))
    snecheck.save(replace(GAME, names=names), tmp_path / "g.nfg")
    assert snecheck.load(tmp_path / "g.nfg").names == Names(
        ("a b", "c\\x5c"), (("x y", "\\x1b"), ("é", 'q"', "z"))
    )


def test_nfg_outcomes_and_strings(load):
    text = 'NFG 1 D "a\n\\"b\\""{"P\\"1""2"}{{"x" ""}{"{"}}"c"{{"}" -9e1,8E-2}{"" +4 .2}}2 0'
    game = load("g.nfg", text)
    assert game.stages == Game.from_payoffs([[4], [0]], [["1/5"], [0]]).stages
    assert game.names == Names(('P"1', "2"), (("x", ""), ("{",)))


def test_nfg_counts_the_first_player_fastest(load):
    cells = [f"{a} {b} {c}" for c, b, a in product(range(4), range(3), range(2))]
    game = load("g.nfg", 'NFG 1 R "" { "a" "b" "c" } { 2 3 4 } ' + "\n".join(cells))
    for a, b, c in product(range(2), range(3), range(4)):
        assert [own[0][0][a][b][c] for own in game.rewards] == [a, b, c]


def test_public_nfg_files(shared_cases, tmp_path):
    expected = json.loads((shared_cases / "nfg" / "expected.json").read_text())
    assert len(expected) == len(list((shared_cases / "nfg").glob("*.nfg")))
    for name, answer in expected.items():
        game = snecheck.load(shared_cases / "nfg" / name)
        assert list(game.actions) == answer["actions"]
        for ties in {"optimistic", "pessimistic"} & answer.keys():
            assert snecheck.solve(game, ties=ties).value == Fraction(answer[ties])
        for copy in (tmp_path / "g.nfg", tmp_path / "g.json"):
            snecheck.save(game, copy)
            assert snecheck.load(copy).stages == game.stages


def test_lrsnash_remarks_after_the_payoffs_get_a_note(load):
    game = load("g.txt", CLEAN["g.txt"] + "\n* from a textbook")
    assert game == GAME
    assert game.notes == ("line 8: the text after the payoffs is ignored",)


def test_npz_layouts_and_widths(load):
    a, b = np.array([[2, 4.5, -1], [1, 3, 0]]), np.array([[1, 0, 0.25], [0, 2, 7]], order="F")
    for arrays in (
        {"payoffs": np.stack([a, b]).astype(">f4"), "version": 1},
        {"follower": b, "leader": a},
        {"A": np.array(LEADER), "B": b},
        {"arr_0": a, "arr_1": b},
    ):
        assert load("g.npz", npz(**arrays)) == GAME
    thirds = np.array([[[[1 / 3, 2 / 3], [1, 0]], [[0, 1], [0.5, 0.5]]]], dtype=np.float32)
    data = npz(rewards=MARKOV["rewards"], transitions=thirds, start=1, actions=[2])
    assert load("g.npz", data) == Game.from_arrays(**MARKOV, start=1)


@pytest.mark.parametrize("width", ["f2", "f4", ">f4", "f8"])
def test_a_single_float_in_an_npz_is_read_at_its_own_width(load, width):
    game = load("g.npz", npz(**MARKOV, discount=np.array(0.9, width), start=np.array(1, width)))
    assert (game.discount, game.start) == (Fraction(9, 10), 1)


def markov(**changes):
    return json.dumps({**MARKOV, **changes})


NFG = 'NFG 1 R "" { "a" "b" }\n'
REFUSED = [
    ("json", "", "the file is empty"),
    ("json", bytes(range(256))[::-1], "not a text file"),
    ("json", '{"payoffs":\n [[1, 2],]}', "line 2, column "),
    ("json", '{"payoffs": [[1, NaN]]}', "payoffs[0][1]: expected an integer, a decimal or p/q"),
    ("json", '{"payoffs": [[1, "1/0"]]}', "payoffs[0][1]: '1/0' divides by zero"),
    ("json", '{"payoffs": [[1, true]]}', "payoffs[0][1]: expected a number"),
    ("json", '{"payoffs": [[[1, 2], [3]], [[1, 2], [3, 4]]]}', "payoffs[0][1]: expected a list"),
    ("json", '{"payoffs": [[1]], "payoffs": [[2]]}', "the key 'payoffs' appears twice"),
    ("json", '{"payofs": [[1]]}', "did you mean 'payoffs'"),
    ("json", '{"version": 3, "payoffs": [[1]]}', "needs a later snecheck"),
    ("json", '{"payoffs": [[1]], "names": 3}', "names: expected an object"),
    ("json", "[" + "9" * 5000 + "]", "expected an object holding a game"),
    ("json", markov(start=2), "start: state 2 is out of range"),
    ("json", markov(horizon=10**16), "horizon: says"),
    ("json", markov(transitions=[[[[1, 1]] * 2] * 2]), "transitions[0][0][0]: the row sums to 2"),
    ("json", markov(features=[[[1], [1]]] * 2), "features: they miss transitions"),
    ("nfg", 'EFG 2 R ""', "this is a game tree"),
    ("nfg", "GFN", "line 1: expected the header NFG 1 R"),
    ("nfg", 'NFG 2 R ""', "version 1"),
    ("nfg", 'NFG 1 R "open', "a quote that is never closed"),
    ("nfg", NFG + "{ 2 }", "2 players, but strategies for 1"),
    ("nfg", NFG + "{ 0 1 }", "line 2: expected a number of strategies"),
    ("nfg", NFG + "{ 1 1 }\n1\n", "line 3: expected 2 payoffs, found 1"),
    ("nfg", NFG + "{ 1 1 }\n1 2\n3", "line 4: expected the end of the file"),
    ("nfg", NFG + "{ 1 1 }\n1\n1_0", "line 4: expected an integer"),
    ("nfg", NFG + '{ 1 1 } {\n{ "" 1 } } 1', "line 3: outcome 1 needs 2 payoffs"),
    ("nfg", NFG + '{ 1 1 } { { "" 1 2 } }\n2', "line 3: expected an outcome number from 0 to 1"),
    ("nfg", NFG + '{ 1 1 } { { "" 1 2 } } -1', "expected an outcome number"),
    ("txt", "rows 2", "line 1: a .txt file is read in lrsnash's format"),
    ("txt", "1\n2\n0 -12\n0 -9", "whose first line gives the numbers of rows and columns"),
    ("txt", "1 2 3\n4 5 6", "line 1: a .txt file is read in lrsnash's format, but this line"),
    ("txt", "2 3\n" + "1 2\n" * 6, "line 3: a .txt file is read in lrsnash's format, but"),
    ("txt", "1 2\n1 2\n3 x", "line 3: expected an integer"),
    ("txt", "1 2\n1 2\n3", "two 1 by 2 matrices need 4 payoffs, but the file has only 3"),
    ("txt", "1 1\n1 2\n3", "two 1 by 1 matrices need 2 payoffs, but the file has more"),
    ("npz", "text", "not a readable .npz archive"),
    ("npz", npz(payoffs=np.array([{}], dtype=object)), "payoffs: holds pickled objects"),
    ("npz", npz(A=[[1]], B=[[1]], seed=1), "found the arrays ['A', 'B', 'seed']; a one-step"),
    ("npz", npz(arr_0=[[[1]], [[1]]]), "found the arrays ['arr_0']; a one-step"),
    ("npy", zipfile.ZipFile(io.BytesIO(npz(A=[[1]]))).read("A.npy"), "this is one array (.npy)"),
    ("npz", npz(payoffs=[[True]]), "payoffs: expected numbers"),
    ("npz", npz(payoffs=[[1, np.nan]]), "payoffs[0][1]: expected a finite number"),
    ("npz", npz_declaring((1000, 1000)), "the data are shorter"),
    ("xls", "1 2", "cannot tell the format"),
]
PAST_A_LIMIT = [
    ("json", '{"payoffs": [[1, 1e999999999]]}', "payoffs[0][1]: the exponent"),
    ("json", '{"payoffs": [["1e-999999999"]]}', "payoffs[0][0]: the exponent"),
    ("json", "[" * 100_000 + "]" * 100_000, "nested deeper than the limit"),
    ("json", '{"a":' * 100_000, "nested deeper than the limit"),
    ("json", '{"payoffs": [[' + "7" * (limits.MAX_DIGITS + 1) + "]]}", "more digits than"),
    ("json", '{"payoffs": [[1e-9999' + ",1" * 10**5 + "]]}", "9,999 digits, among"),
    ("txt", "1 50000 1/" + "7" * 9999 + " 1" * 99_999, "9,999 digits, among"),
    ("txt", "100000000 100000000\n1 2", "more entries than the limit"),
    ("nfg", NFG + "{ 100000000 100000000 } 1 2", "more entries than the limit"),
    ("nfg", 'NFG 1 R "" {' + '"" ' * 33 + "}", "the limit for the players' names is 32"),
    ("csv", "1e999999999\n1", "line 1, column 1: the exponent"),
    ("npz", npz_declaring((10**8, 10**8)), "more entries than the limit"),
    ("npz", npz_declaring((10**16, 0)), "the array is empty"),
]


@pytest.mark.parametrize("case", REFUSED + PAST_A_LIMIT, ids=lambda case: f"{case[0]}: {case[2]}")
def test_refusals_name_the_file_place_and_cause(load, folder, case):
    kind, content, message = case
    with pytest.raises(InputError) as refusal:
        load(f"bad.{kind}", content)
    assert str(refusal.value).startswith(f"{folder / 'bad'}.{kind}: ")
    assert message in str(refusal.value)
    assert len(str(refusal.value)) < len(str(folder)) + 220


def test_limits_are_met_in_little_memory(load, folder):
    with open(folder / "huge.json", "wb") as sparse:
        sparse.truncate(limits.MAX_GAME_BYTES + 1)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="larger than the limit"):
            snecheck.load(folder / "huge.json")
        for kind, content, _ in PAST_A_LIMIT:
            with pytest.raises(InputError):
                load(f"bad.{kind}", content)
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


def test_brackets_in_names_are_not_nesting(load):
    names = {"players": ['\\"' + "[" * 100], "actions": [["{" * 100]]}
    game = load("g.json", json.dumps({"payoffs": [[1]], "names": names}))
    assert game.names.players == tuple(names["players"])


@st.composite
def games(draw, players=range(1, 5), named=True):
    count = draw(st.sampled_from(players))
    actions = draw(st.lists(st.integers(1, 3), min_size=count, max_size=count))
    random = draw(st.randoms(use_true_random=True))
    pool = draw(st.lists(st.integers() | st.fractions(), min_size=1, max_size=5))
    game = Game.from_payoffs(
        *nest(random.choices(pool, k=count * math.prod(actions)), (count, *actions))
    )
    if not named or draw(st.booleans()):
        return game
    name = (st.text(max_size=4) | st.text('\\"{} \n1', max_size=4)).map(gambit_name)
    names = [draw(st.tuples(*[name] * n)) for n in (count, *actions)]
    return replace(game, names=Names(names[0], tuple(names[1:])))


@given(games(), st.sampled_from(["g.json", "g.nfg"]))
def test_what_is_saved_is_loaded(folder, game, name):
    snecheck.save(game, folder / name)
    assert snecheck.load(folder / name) == game


@given(games([2], named=False), st.sampled_from(",;\t"))
def test_tables_written_by_hand_are_loaded(load, game, mark):
    a, b = (own[0][0] for own in game.rewards)
    spaced = " ".join(str(n) for row in (game.actions, *a, *b) for n in row)
    header = mark.join(["", *"LMR"[: game.actions[1]]])
    labelled = ([mark.join(map(str, (u, *row))) for u, row in zip("UDX", own)] for own in (a, b))
    stacked = "\n".join(line for lines in labelled for line in (header, *lines))
    pairs = "\n".join(mark.join(f'"{x}, {y}"' for x, y in zip(*rows)) for rows in zip(a, b))
    assert load("g.txt", spaced) == load("g.csv", pairs) == game
    assert load("g.csv", stacked).stages == game.stages
    assert load("g.npz", npz(payoffs=np.array([a, b]).astype(str))) == game


def test_a_markov_game_reads_back_as_json_and_is_refused_as_nfg(tmp_path):
    game = Game.from_arrays(**MARKOV, features=np.eye(4).reshape(2, 2, 4), start=1)
    snecheck.save(game, tmp_path / "g.json")
    assert snecheck.load(tmp_path / "g.json") == game
    with pytest.raises(InputError, match="only one step"):
        snecheck.save(game, tmp_path / "g.nfg")
    assert os.listdir(tmp_path) == ["g.json"]


STATIONARY = {**MARKOV, "rewards": MARKOV["rewards"][0], "transitions": MARKOV["transitions"][0]}


@pytest.mark.parametrize(
    "data",
    [
        {**MARKOV, "discount": 0.9},
        {**STATIONARY, "stationary": True, "discount": "9/10"},
        {"prior": [0.25, 0.75], "types": [[LEADER, FOLLOWER], [FOLLOWER, LEADER]]},
    ],
)
def test_discounts_and_types_are_kept_or_refused_but_never_dropped(load, cli, data):
    game = load("g.json", json.dumps(data))
    assert not isinstance(game, Game)
    assert load("g.npz", npz(**data)) == game
    snecheck.save(game, "g.json")
    assert cli("convert", "g.json", "copy.json", "--json").code == 0
    assert snecheck.load("copy.json") == game
    assert "cannot take" in cli("convert", "g.json", "g.nfg").err


def test_long_numbers_read_back(tmp_path):
    game = Game.from_payoffs([[Fraction(3**30000, 2**60001), -(7**9000)]], [["1e-10000", 1]])
    for path in (tmp_path / "g.json", tmp_path / "g.nfg"):
        snecheck.save(game, path)
        assert snecheck.load(path) == game
    longer = Fraction(1, 1 << 4 * limits.MAX_DIGITS)
    write_json(tmp_path / "c.json", {"value": longer, "polynomial": [7**9000]}, FileKind.GAME)
    data = read_json(tmp_path / "c.json")
    assert (exact(data["value"]), exact(data["polynomial"][0])) == (longer, 7**9000)
    (tmp_path / "t.jsonl").write_text("\n[" + "1" + "0" * 9000 + "]\n")
    assert list(json_lines(tmp_path / "t.jsonl")) == [(2, [10**9000])]


PIECES = [*'{}[]",;\t\n\\ -/.e0', "1", "\n\n", "NaN", "9" * 5000, "x", "\u0663", '""', "null"]
SEEDS = [
    *CLEAN.items(),
    ("g.json", markov(start=0, actions=[2], names={"players": ["a"], "actions": [["b", "c"]]})),
    ("g.nfg", NFG + '{ { "x" "y" } { "z" } } "" { { "o" 1, 2 } } 1 0'),
    ("g.csv", "T\n;L;R\nU;1,5;2\nD;3;4\n\nF;1;2\nU;1;2\nD;3;4\n"),
    ("g.csv", ',0\n0,"1,2"\n'),
]


@settings(max_examples=400)
@given(st.randoms(use_true_random=True))
def test_a_damaged_file_is_a_game_or_a_refusal(load, folder, random):
    name, text = random.choice(SEEDS)
    for _ in range(random.randint(1, 4)):
        cut = random.randrange(len(text) + 1)
        text = text[:cut] + random.choice(["", *PIECES]) + text[cut + random.choice([0, 1, 2, 9]) :]
    try:
        game = load(name, text)
    except InputError as error:
        assert name in str(error)
    else:
        snecheck.save(game, folder / "copy.json")
        assert snecheck.load(folder / "copy.json") == game


def test_a_damaged_archive_is_the_game_or_a_refusal(load):
    data = npz(A=np.array(LEADER), B=np.array(FOLLOWER))
    for position in range(len(data)):
        try:
            game = load("g.npz", data[:position] + b"\xf7" + data[position + 1 :])
        except InputError:
            continue
        assert game == GAME


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "old.html").write_text("kept")
    with (
        pytest.raises(KeyboardInterrupt),
        whole_file(tmp_path / "old.html", FileKind.PAGE) as stream,
    ):
        stream.write("half")
        raise KeyboardInterrupt
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"old.html": "kept"}


def test_writing_keeps_links_and_permissions(tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to("real")
    write_json(tmp_path / "link", [Fraction(1, 2)], FileKind.GAME)
    assert read_json(tmp_path / "real") == ["1/2"]
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="no /dev/fd")
def test_a_redirected_descriptor_keeps_what_it_holds(tmp_path):
    with open(tmp_path / "log", "a") as log:
        print("before", file=log, flush=True)
        write_json(f"/dev/fd/{log.fileno()}", [1], FileKind.GAME)
    assert (tmp_path / "log").read_text() == "before\n[1]\n"


def test_convert(cli):
    Path("g.csv").write_text(CLEAN["g.csv"])
    assert cli("convert", "g.csv", "g.NFG", "--json").json["actions"] == [2, 3]
    assert cli("convert", "g.NFG", "g.json") == (0, "", "")
    assert snecheck.load("g.json") == GAME
    os.link("g.json", "same.json")
    for source, target, message in [
        ("g.json", "same.json", "already uses that file"),
        ("g.json", "g.csv", ".json or .nfg"),
        ("g.json", "no/g.json", "does not exist"),
        ("g.json", ".", "a folder"),
        ("missing.csv", "g.json", "missing.csv: No such file"),
    ]:
        outcome = cli("convert", source, target)
        assert outcome.code == 2
        assert message in outcome.err
    assert snecheck.load("g.json") == snecheck.load("g.csv") == GAME


def test_the_first_format_version_still_opens():
    game = snecheck.load(FIXTURES / "v1" / "named-game.json")
    assert game == replace(GAME, names=Names(("Leader", "Follower"), LABELS))
