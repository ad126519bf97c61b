import tomllib

import pytest
import yaml

from sauropod.render.config.formats import FormatError, to_json, to_toml, to_yaml


def test_json_is_compact_sorted_and_safe_in_a_page():
    value = {"z": [1.0, 0.25, 1e22, None], "a": '</script> & "я"'}
    assert to_json(value) == r'{"a":"\u003c/script\u003e \u0026 \"я\"","z":[1,0.25,1e+22,null]}'


def test_toml_puts_values_before_tables():
    value = {"a": {"x.y": {"on": True}}, "hosts": [{"n": 1}], "z": [1.0, 1e6, {"k": 'я "q"'}], "gone": None}
    text = to_toml(value)
    assert text.split("\n") == [
        r'z = [1.0, 1e+06, {k = "я \"q\""}]',
        "",
        "[a]",
        '  [a."x.y"]',
        "    on = true",
        "",
        "[[hosts]]",
        "  n = 1",
        "",
    ]
    assert tomllib.loads(text) == {key: item for key, item in value.items() if item is not None}


def test_yaml_sorts_naturally_and_keeps_text_as_text():
    value = {"q10": "yes", "q2": "1e3", "q_": "a: b", "r": ["журнал", 2.0, "two\nlines\n\n"], "s": {}}
    text = to_yaml(value)
    assert text == 'q_: \'a: b\'\nq2: "1e3"\nq10: "yes"\nr:\n- журнал\n- 2\n- |+\n  two\n  lines\n\ns: {}\n'
    assert yaml.safe_load(text) == value


@pytest.mark.parametrize(("encode", "value"), [(to_json, float("nan")), (to_yaml, float("inf")), (to_toml, [None])])
def test_a_value_with_no_spelling_is_refused(encode, value):
    with pytest.raises(FormatError):
        encode({"key": value})
