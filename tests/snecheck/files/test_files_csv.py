"""Games in CSV: each layout gives the game that was written, or is refused."""

from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import snecheck
from snecheck import Game, InputError
from snecheck.files.games import read_game

LEADER, FOLLOWER = [[2, "4.5", -1], [1, 3, 0]], [[1, 0, ".25"], [0, 2, 7]]
GAME = Game.from_payoffs(LEADER, FOLLOWER)
LABELS = (("U", "D"), ("L", "M", "R"))
LIST = "leader_action,follower_action,leader_payoff,follower_payoff\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("sheets") / "g.csv"

    def game_file(text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        return read_game(path)

    return game_file


@pytest.mark.parametrize(
    "text",
    [
        "2;4,5;-1\n1;3;0\n\n1;0;0,25\n0;2;7",
        "2,0;4,5;-1,0\n1,0;3,0;0,0\n;;\n1,0;0,0;0,25\n0,0;2,0;7,0",
        '"2,1","4.5,0","-1,0.25",Remarks\n"1,0","3,2","0,7",checked',
        "sep=|\n2|4.5|-1\n1|3|0\n1|0|0.25\n0|2|7",
        "My game; draft 2\n\n2,4.5,\u22121,\n1,3,0,\n,,,\n1,0,.25,\n0,2,7,\n\nSource: us",
        "Exported:,2024\n# 1,2,3\n2, 4.5, -1\n\n1, 3, 0\n\n1, 0, 1/4\n\n0, 2, 7",
        "# leader\n2,4.5,-1\n1,3,0\n# follower\n1,0,.25\n0,2,7",
        ",,,\n,2,4.5,-1\n,1,3,0\n,1,0,0.25\n,0,2,7",
        "2\t4.5\t-1\n1\t3\t0\n1\t0\t0.25\n0\t2\t7",
        '"2,1";"4,5;0";"-1, 0,25"\n"1,0";"3,2";"0,7"',
        "(2, 1);(4.5, 0);(-1, 1/4)\n\n(1, 0);(3, 2);(0, 7)",
        'Game 1,,\n"2,1","4.5,0","-1,0.25"\n,,\n"1,0","3,2","0,7"',
    ],
)
def test_sheets_as_people_save_them(read, text):
    assert read(text).game == GAME


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ('Title\n,L,M,R\nU,"2,1","4.5,0","-1,.25"\nD,"1,0","3,2","0,7"', LABELS),
        ("Title\nx;L;M;R\nU;2;4,5;-1\nD;1;3;0\n\nx;L;M;R\nU;1;0;0,25\nD;0;2;7", LABELS),
        (",L,M,R\nU,2,4.5,-1\n\nD,1,3,0\nU,1,0,.25\nD,0,2,7", LABELS),
        (",L,M,R,Remark\nU,2,4.5,-1,ok\nD,1,3,0\nU,1,0,.25\nD,0,2,7,new", LABELS),
        ("L,M,R\nU,2,4.5,-1\nD,1,3,0\nU,1,0,.25\nD,0,2,7", LABELS),
        (",,L,M,R\nA,U,2,4.5,-1\nA,D,1,3,0\nB,U,1,0,.25\nB,D,0,2,7", LABELS),
        (",0,1,2\n0,2,4.5,-1\n1,1,3,0\n,0,1,2\n0,1,0,.25\n1,0,2,7", ("01", "012")),
        (",,0,1,2\n,0,2,4.5,-1\n,1,1,3,0\n\n,,0,1,2\n,0,1,0,.25\n,1,0,2,7", ("01", "012")),
        (",L,M,R,Notes\nU,2,4.5,-1\nD,1,3,0\n,L,M,R,ok\nU,1,0,.25\nD,0,2,7", LABELS),
        (",L,M,R\n5,2,4.5,-1\n6,1,3,0\n5,1,0,.25\n6,0,2,7", ("56", "LMR")),
        ('p,7,8,9\n5,"2,1","4.5,0","-1,.25"\n6,"1,0","3,2","0,7"', ("56", "789")),
        ("0\t1\t2\n(2, 1)\t(4.5, 0)\t(-1, .25)\n(1, 0)\t(3, 2)\t(0, 7)", ("12", "012")),
        (',,Rival\n,,L,M,R\nFirm,U,"2,1","4.5,0","-1,.25"\n,D,"1,0","3,2","0,7"', LABELS),
        (',L,M,R\nU,2,"4,5",-1\nD,1,3,0\n\n,L,M,R\nU,1,0,"0,25"\nD,0,2,7', LABELS),
    ],
)
def test_labels_are_kept(read, text, labels):
    game = read(text).game
    assert game.stages == GAME.stages
    assert game.names.actions == tuple(map(tuple, labels))


@pytest.mark.parametrize(
    ("header", "row"),
    [
        (LIST.strip(), "{a},{b},{u},{v}"),
        ("Follower payoff;Leader payoff;Follower;Leader", "{v};{u};{b};{a}"),
        ("Leader,Leader's utility,Follower,Follower's utility,Notes", "{a},{u},{b},{v},ok"),
        ("A title\n\n,row,col,u1,u2", "{n},{a},{b},{u},{v}"),
        ("firm,rival,firm_profit,rival_profit", "{a},{b},{u},{v}"),
        ("follower,leader,leader_payoff,follower_payoff", "{b},{a},{u},{v}"),
        (",,u1,u2", "{a},{b},{u},{v}"),
        ("FollowerAction,LeaderAction,FollowerPayoff,LeaderPayoff", "{b},{a},{v},{u}"),
        ("leaderaction,followeraction,followerpayoff,leaderpayoff", "{a},{b},{v},{u}"),
        ("defender,attacker,u_def,u_att", "{a},{b},{u},{v}"),
        ("row,response,r_payoff,c_payoff", "{a},{b},{u},{v}"),
    ],
)
def test_one_row_for_each_pair_of_actions(read, header, row):
    rows = [
        row.format(n=3 * i + j, a="UD"[i], b="LMR"[j], u=LEADER[i][j], v=FOLLOWER[i][j])
        for j, i in product(range(3), range(2))
    ]
    game, read_as = read("\n".join([header, *rows]))
    assert (game.stages, game.names.actions) == (GAME.stages, LABELS)
    assert read_as == "CSV, one row for each pair of actions"


def test_no_number_depends_on_the_encoding(read):
    text = "Diffé|(5, 3)|(8, 1)\r\nSí|(4, 3)|(9, 3)\r\n"
    for encoding in ("cp1252", "utf-8", "utf-16"):
        game = read(text, encoding).game
        assert (game.names.actions[0], snecheck.solve(game).value) == (("Diffé", "Sí"), 5)
    for encoding in ("cp1251", "gbk", "shift_jis"):
        assert read("Да,1,2\nНет,3,4\n\nДа,5,6\nНет,7,8", encoding).game.actions == (2, 2)  # noqa: RUF001


def test_captions_name_the_players(read):
    text = "Verkäufer\n;L;R\nU;1;2\nD;3;4\n\nKäufer\n;L;R\nU;5;6\nD;7;8\n"
    assert read(text, "cp1252").game.names.players == ("Verkäufer", "Käufer")


def test_a_comma_between_digits_is_read_as_the_layout_shows(read):
    pairs = read('"2,1";"4,0"\n"1,0";"3,2"')
    assert pairs.game == Game.from_payoffs([[2, 4], [1, 3]], [[1, 0], [0, 2]])
    decimals = read('Leader,L,R\nU,"2,5","4,5"\nD,"1,5","3,5"\n,,\n'
                    'Follower,L,R\nU,"1,5","0,5"\nD,"0,5","2,5"')  # fmt: skip
    assert snecheck.solve(decimals.game).value * 6 == 25
    assert (pairs.read_as, decimals.read_as) == ("CSV, one matrix of pairs", "CSV, two matrices")


def test_an_action_may_be_called_uncovered(read):
    assert read(',Covered,Uncovered\nU,"1,2","3,4"').game.actions == (1, 2)


def test_both_players_may_choose_whether_to_lead(read):
    table = ",Leader,Follower\nLeader,1,2\nFollower,3,4\n"
    assert read(table * 2).game.actions == (2, 2)


def test_players_with_the_same_payoffs_need_no_labels(read):
    assert read("2,0\n0,1\n\n2,0\n0,1").game == Game.from_payoffs(*[[[2, 0], [0, 1]]] * 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\nc,d", "found no payoffs"),
        ("1,2\n3\n5,6\n7,8", "line 2, column 2: the table is ragged"),
        ("1,2\n3,4\n5,6", "odd number of rows"),
        ("1,2\n3,4\n5,6\nFollower\n7,8", "line 4: expected payoffs"),
        ("2,4\n1,3\n1,0\n\n0,2\n", "line 5: the empty rows do not split"),
        ("1,2\n3,4\n\n" * 3, "the empty rows do not split"),
        ("1,2\n3,4\n\n" * 4, "the empty rows do not split"),
        ("1 300,2\n2 500,4", "line 1, column 1"),
        ("1,x\n3,4", "line 1, column 2"),
        ("1,NaN\n3,NaN", "line 1, column 2"),
        ("1,2\n#DIV/0!,4", "line 2, column 1"),
        ("1,TRUE\n3,4", "line 1, column 2"),
        ("1,2\n,4\n5,6\n7,8", "line 2, column 1"),
        ('"1,2","3,4"\nx,y\n"1,2","3,4"', "line 2: expected payoffs"),
        ('"1,2","3,4"\n"x,y","z,w"', "line 2: expected payoffs"),
        ('"1,-2","3,4"\n5,"3,-4"', "line 2, column 1: expected a pair"),
        ('1,2\n3,4\n"5,6\n7,8\n', "line 3: a quote is never closed"),
        ("Follower\n1,2\nLeader\n3,4", "but the leader's must"),
        ("# follower\n1,2\n# leader\n3,4", "but the leader's must"),
        ("Follower (rows: leader)\n1,2\nLeader (rows: leader)\n3,4", "but the leader's must"),
        ('Follower \\ Leader,U,D\nL,"2,1","1,0"', "the rows must be the leader's"),
        (',,U,D\nFollower,L,"2,1","1,0"\n,R,"4,0","3,2"', "the rows must be the leader's"),
        (",,L\nU,leader,2\nU,follower,1\nD,leader,1\nD,follower,0", "the rows must be the leader"),
        # Commas and points
        ("2,1;4,0\n1,0;3,2", "'2,1' is ambiguous"),
        (
            '"2,5","4,5"\n"1,5","3,5"\n\n"1,5","0,5"\n"0,5","2,5"',
            "ambiguous.*; read as two matrices",
        ),
        ('2,4\n\n"1,5","3,5"', "line 1: a cell like 2,1 is ambiguous"),
        ("U;2;4\nD;1,5;3,5", "'1,5' is ambiguous"),
        ("1.234;2\n3;4", "'1.234' is ambiguous"),
        ("1.234\t2,5\n\n3\t4", "'1.234' is ambiguous"),
        ('"2,000","4,000"\n"1,000","3,000"\n\n"1,000","5,000"\n"1,500","2,000"', "ambiguous"),
        ('"1,500","2,250"\n"1,750","3,125"', "'1,500' is ambiguous"),
        (',L\nU,"2,000"\nD,"1,05"', "line 2, column 2: expected a pair"),
        # One table, or two matrices
        ("2,1,4,0\n1,0,3,2", "may be one table"),
        ("2;1,4;0\n1;0,3;2", "may be one table"),
        ("0,2,4\n1,1,3\n2,1,0\n3,0,2", "may be one table"),
        ("up,0,2,1\ndown,0,1,0\nup,1,4,0\ndown,1,3,2", "two matrices, or a list"),
        ("x,y,A,B\nup,L,2,1\nup,R,4,0\ndown,L,1,0\ndown,R,3,2", "a list's headings of payoffs"),
        (",L,R\nU,1,2\nD,3,4", "this may be one matrix"),
        ("U,1,2\nD,3,4\n\nD,1,2\nU,3,4", "the labels or widths differ"),
        (",L,R\nU,1,2\nD,3,4\n\n,U,D\nL,1,2\nR,3,4", "the labels or widths differ"),
        # Labels that are numbers
        ("0,1\n-1,-2\n0,-6\n\n0,1\n0,-4\n0,2", "this first row may be labels"),
        ("q,20,10\nlow,2,4\nhigh,1,3\n\nq,20,10\nlow,1,0\nhigh,0,2", "this first row"),
        (
            "q,1,2\n1,2,4\n2,1,3\n\nq,1,2\n1,1,0\n2,0,2",
            "line 1: the numbers in this row may be labels",
        ),
        ("A,1,2\n5,2,4\n6,1,3\n\nB,1,2\n5,1,0\n6,0,2", "may be labels or payoffs; .* empty corner"),
        ("A,L,R\n5,2,4\n6,1,3\n\nB,L,R\n5,1,0\n6,0,2", "labels or widths differ, .* empty corner"),
        ("A,1,2\nU,2,4\nD,1,3\nB,1,2\nU,1,0\nD,0,2", "labels or widths differ, .* empty corner"),
        ('5\n"1,2","3,-4"', "line 1: expected payoffs"),
        ("10,2,4\n20,1,3\n\n10,1,0\n20,0,2", "this first column may be labels"),
        # Nothing is dropped
        (",L,M,R\nU,1k,2,4\nD,2k,1,3\n\nU,3k,1,0\nD,1k,0,2", "line 2, column 2: expected a"),
        (",L,M\nU,1k,2\nD,2k,1\n\n,L,M\nU,3k,1\nD,1k,0", "but found '1k'"),
        ("A,Out,L\nU,,2\nD,,1\n\nB,Out,L\nU,,-1\nD,,-3", "line 2, column 2: expected a payoff"),
        (",L,Out\nU,2,\nD,1,\n\nU,-1,\nD,-3,", "column 3: this column holds no payoffs"),
        ("2,4,x\n1,3,x\n\n1,0,y\n0,2,y", "line 1, column 3: this column holds no payoffs"),
        (',L,R\nU,,\nD,"1,0","3,2"', "line 2: expected payoffs"),
        (',L,R\nU,x,y\nD,"1,0","3,2"', "line 2: expected payoffs"),
        (',L,R\nU,"1,0","3,2"\nD,,', "line 3: expected payoffs"),
        (',L,R\n# 1,"2,1","4,0"\nwait,"0,0","0,0"', "line 2: this row may be a comment"),
        (',L,R\nU,"1,0","3,2"\nCut the price by half,x,y', "line 3: expected payoffs"),
        (',0\n0,"5,7"\n# 1,"9,1"\n2,"4,5"', "line 3: this row may be a comment"),
        (",L,R\nU,1-,2-\n\nU,1,2", "line 2, column 2: expected an integer"),
        (",L,Total\nU,1,1\n\nU,2,2", "totals are not payoffs"),
        (",L,Grand Total\nU,1,1\n\nU,2,2", "totals are not payoffs"),
        # Lists
        (LIST + "U,L,1,2\nU,R,1,2\nD,L,1,2", r"for the actions \('D', 'R'\)"),
        (LIST + "U,L,1,2\nU,L,3,4", "line 3: .* listed before"),
        (LIST + "U,L,1,2\nU,R,3", "line 3: expected one cell under each heading"),
        (LIST + "U,L,1,2\nU,R,3,x", "line 3, column 4: expected an integer"),
        ("follower,leader,u1,u2\nL,U,1,2", "whose payoff is whose"),
        ("firm,rival,rival_profit,firm_profit\nU,L,1,2", "whose payoff is whose"),
        ("FirmMove,RivalMove,RivalProfit,FirmProfit\nU,L,1,2", "whose payoff is whose"),
        ("defender,attacker,u_att,u_def\nU,L,1,2", "whose payoff is whose"),
        ("row,col,u2,u1\nU,L,1,2", "whose payoff is whose"),
        ("row,col,u_f,u_l\nU,L,1,2", "whose payoff is whose"),
        ("row,col,u_l,u_f\n1,U,L,1,2", "line 2: expected one cell under each heading"),
        ("# a,b,u1,u2\nU,L,2,1\nU,R,4,0\nD,L,1,0\nD,R,3,2", "or a list; head a list"),
        ("follower,leader_payoff,follower_payoff\nL,1,2\nL,3,4", "two players and four columns"),
        ("a,b,c,u1,u2,u3\n0,0,0,1,2,3", "two players and four columns"),
        ("target,covered,uncovered\nA,0,-5\nB,0,-9", "coverage form of a security game"),
    ],
)
def test_a_refusal_names_the_place_and_the_cause(read, text, message):
    with pytest.raises(InputError, match=rf"g\.csv: .*{message}"):
        read(text)


@given(st.randoms(use_true_random=True), st.sampled_from(",;\t"), st.booleans(), st.booleans())
def test_a_data_frame_is_the_game_or_a_refusal_however_it_is_labelled(
    read, random, mark, index, header
):
    height, width = random.randint(2, 4), random.randint(2, 4)
    tables = [[random.choices(range(-9, 10), k=width) for _ in range(height)] for _ in "ab"]
    label = random.choice([str, lambda i: str(10 * i + 10), "UDXY".__getitem__])
    corner = random.choice(["", "q"])

    def frame(rows):
        top = [[corner] * index + [*map(label, range(width))]] * header
        rest = [[label(i)] * index + [*map(str, row)] for i, row in enumerate(rows)]
        return "".join(mark.join(row) + "\n" for row in top + rest)

    pairs = [[f'"({u}, {v})"' for u, v in zip(*rows)] for rows in zip(*tables)]
    assert read(frame(pairs)).game.stages == Game.from_payoffs(*tables).stages
    try:
        game = read("\n".join(map(frame, tables))).game
    except InputError as error:
        assert "may be labels or payoffs" in str(error)
        assert corner or not (index and header)
    else:
        assert game.stages == Game.from_payoffs(*tables).stages
