"""Plans show images, quantities, counts and flags. Of free text they show only the place."""

import json

import pytest
from pydantic_core import to_json

from sauropod.cli.preview import Preview
from sauropod.model.admission import check_spec, parse_spec
from sauropod.model.disclosure import without_text
from sauropod.model.planner import choose
from tests.harness import specs
from tests.model.situations import drift, rendering, situation

WORD = "hunter2"
NODE = "ytserver-data-node.yson"


def sidecar(**fields):
    return {"primaryMasters": specs.masters(sidecars=[json.dumps({"name": "extra", "image": "extra:1"} | fields)])}


def nodes(**fields):
    return {"dataNodes": [specs.data_nodes(**fields)]}


def ui(**fields):
    return {"ui": {"image": "ui:1", **fields}}


@pytest.mark.parametrize(
    "fields",
    [
        sidecar(env=[{"name": "DSN", "value": WORD}]),
        sidecar(env=[{"name": "image", "value": WORD}, {"name": "image", "value": WORD}]),
        sidecar(name="affinity", args=["--login", WORD]),
        sidecar(lifecycle={"preStop": {"exec": {"command": [WORD]}}}),
        sidecar(readinessProbe={"httpGet": {"port": 1, "path": WORD, "httpHeaders": [{"name": "A", "value": WORD}]}}),
        nodes(entrypointWrapper=["env", WORD]),
        nodes(podAnnotations={"image": WORD, "name": WORD, "affinity": WORD}),
        nodes(podLabels={"type": WORD}),
        nodes(volumes=[{"name": "v", "csi": {"driver": "d", "volumeAttributes": {"key": WORD}}}]),
        nodes(metricExporter={"instanceTags": {"rack": WORD}}),
        {"extraPodAnnotations": {"note": WORD}},
        ui(extraEnvVariables=[{"name": "A", "value": WORD}]),
        ui(odinBaseUrl=f"https://me:{WORD}@odin"),
        ui(description=WORD),
    ],
)
def test_free_text_in_the_spec_is_neither_printed_nor_stored(fields):
    plain = specs.small(**ui())
    for old, new in ((plain, plain | fields), (plain | fields, plain)):
        plan = choose(situation(old, new)).plan
        preview = Preview.of_plan("yt/rex", plan, [])
        assert WORD in str(preview.revealed().stored())
        assert WORD not in f"{plan.stored()} {plan!r} {to_json(plan)} {[*map(str, plan.targets[0].reasons)]}"


def reasons(old, new):
    applied, desired = (rendering(specs.small(), {NODE: text}).revisions["dnd"] for text in (old, new))
    return drift(applied, desired).edits


@pytest.mark.parametrize(
    "text",
    [
        *('{dsn="pg://me:%s@db"}', "{a=[[%s]]}", "{rack=%s}", "{a=<b=%s>1}", "{job_proxy_image=%s}", "{a=[{b=%s}]}"),
        *(r'{db={"\x61ddress"="pg://u:%s@db"}}', r'{a=[{"r\157le"=%s}]}', r'{a=<"\u0072ack"=%s>1}'),
    ],
)
def test_free_text_in_an_override_is_hidden_until_it_is_asked_for(text):
    for old, new in (("{}", text % WORD), (text % WORD, text % "other"), (text % WORD, "{}")):
        assert [WORD in str(each) for each in reasons(old, new)].count(True) == 0
        assert any(WORD in str(each.revealed()) for each in reasons(old, new))


def test_numbers_and_flags_in_an_override_are_shown_unless_their_key_names_a_secret():
    found = reasons("{a=[{n=1;s=x}];on=%false;password=1234}", "{a=[{n=2;s=x}];on=%true;password=5678}")
    told = [str(each).partition(f"{NODE}/")[2] for each in found]
    assert told == ["a/0/n: 1 -> 2", "on: false -> true", "password: <hidden> -> <hidden>"]


def test_a_new_sidecar_shows_its_image_and_resources():
    fields = sidecar(resources={"limits": {"memory": "1Gi"}}, env=[{"name": "DSN", "value": WORD}], tty=True)
    edits = situation(specs.small(), specs.small(**fields)).drifts["ms"].edits
    assert {each.path.partition("/extra/")[2]: each.new for each in edits} == {
        "image": "extra:1",
        "resources/limits/memory": "1Gi",
        "env/DSN/value": "<hidden>",
        "tty": "true",
    }


@pytest.mark.parametrize("value", [f"*{WORD}", f"!{WORD} a", f"@{WORD}", f"[{WORD}]", f'"{WORD}'])
def test_a_refusal_quotes_no_value_of_an_environment(value):
    masters = specs.masters(sidecars=[f"name: a\nimage: a\nenv:\n- name: A\n  value: {value}\n"])
    [problem] = check_spec("rex", parse_spec(specs.small(primaryMasters=masters)))
    assert WORD not in str(problem)


def test_another_programs_message_loses_what_it_quotes():
    message = 'Invalid value: "a\\"b c": info is no information; must not be true'
    expected = 'Invalid value: "<hidden>": <hidden> is no information; must not be true'
    assert without_text(message, ['a"b c', "info", "true", "is"]) == expected
