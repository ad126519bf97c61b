import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from yt import yson as official

from sauropod.render.yson import Attributed, Unsigned, YsonError, dumps, loads


def test_layout():
    value = {"b": [1, Unsigned(2), 0.5, True, None], "a_1": {}, "c": Attributed({"x": "y"}, [])}
    assert dumps(value).split("\n") == [
        "{",
        "    b=[",
        "        1;",
        "        2u;",
        "        0.500000;",
        "        %true;",
        "        #;",
        "    ];",
        '    "a_1"={',
        "    };",
        "    c=<",
        "        x=y;",
        "    >",
        "    [",
        "    ];",
        "}",
    ]


def test_keys_are_sorted_at_every_depth_on_request():
    assert "".join(dumps({"b": [{"z": 1, "Z": 2}], "a": 3}, sort_keys=True).split()) == "{a=3;b=[{Z=2;z=1;};];}"


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("word1", "word1"),
        ("", '""'),
        ("1st", '"1st"'),
        ("end\n", r'"end\n"'),
        ('say "$(id)" \\', r'"say \"$(id)\" \\"'),
        ("кластер 数据", '"кластер 数据"'),
        ("\x01z\x017\x1bz\x1ba", r'"\1z\0017\x1Bz\033a"'),
        ("\ufffd", r'"\xEF\xBF\xBD"'),
        ("\udcff", r'"\xFF"'),
        (float("-inf"), "%-inf"),
        (Unsigned(2**64 - 1), "18446744073709551615u"),
    ],
)
def test_scalars(value, text):
    assert dumps(value) == text
    assert loads(text) == value


def test_reads_what_people_write():
    text = '{\r\n\thost = db-1.example ; ratio=1e-1; "k k"=[+1;"\\u044f\\x41\\101";]\r\n}\r\n'
    assert loads(text) == {"host": "db-1.example", "ratio": 0.1, "k k": [1, "яAA"]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1, column 1: expected a value"),
        ("{a=1\n b=2}", "line 2, column 2: expected ';' or '}'"),
        ('{"a": 1}', "expected '='"),
        ("{a=1;", "expected a key or '}'"),
        ("{};", "expected the end"),
        ('{a="b}', "never closed"),
        ("\ufeff{}", "byte order mark"),
        ("9223372036854775808", "64 bits"),
        ("1e999", "64 bits"),
        pytest.param("9" * 5000, "64 bits", id="long number"),
        pytest.param("[" * 5000, "nested deeper than 100", id="deep"),
    ],
)
def test_refusals_say_where_and_why(text, message):
    with pytest.raises(YsonError, match=message):
        loads(text)


SCALARS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(-(2**63), 2**63 - 1),
    st.integers(0, 2**64 - 1).map(Unsigned),
    st.integers(-(10**9), 10**9).map(lambda number: number / 64),
    st.text(),
)
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=12)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(VALUES)
def test_round_trip_and_agreement_with_the_official_parser(value):
    text = dumps(value)
    assert loads(text) == value
    assert dumps(loads(text)) == text
    assert official.loads(text.encode()) == value
