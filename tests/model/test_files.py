import codecs
import json

import pytest
import yaml

from sauropod.model.documents import MAX_BYTES, read_documents
from sauropod.model.files import load_resources
from sauropod.model.problems import SpecError
from tests.harness import specs


def resource(namespace="prod", **spec):
    return {
        "apiVersion": "cluster.ytsaurus.tech/v1",
        "kind": "Ytsaurus",
        "metadata": {"name": "yt"} | ({"namespace": namespace} if namespace else {}),
        "spec": specs.small(**spec),
    }


def config_map(namespace="prod", text="{\n  a = 1;\n}\n"):
    metadata = {"name": "overrides", "namespace": namespace}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"ytserver-master.yson": text}}


def dump(*documents):
    return yaml.safe_dump_all(documents, allow_unicode=True, sort_keys=False)


def refusal(data):
    with pytest.raises(SpecError) as error:
        load_resources(data if isinstance(data, bytes) else data.encode())
    return str(error.value)


CLUSTER = resource(configOverrides={"name": "overrides"}, podAnnotations={"example.com/owner": "Ящер 🦕 \\ud83e"})
CLEAN = (
    dump(CLUSTER)
    + """---
apiVersion: v1
kind: ConfigMap
metadata: {name: overrides, namespace: prod}
data:
  ytserver-master.yson: |
    {
      a = 1;
    }
"""
)
LIVE = CLUSTER | {
    "metadata": CLUSTER["metadata"] | {"uid": "1", "generation": 2, "managedFields": [{"fieldsV1": {"f:spec": {}}}]},
    "status": {"state": "Running"},
}
LIST = {"apiVersion": "v1", "kind": "List", "items": [config_map(), LIVE]}

SAVED = {
    "clean": CLEAN.encode(),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "empty documents": f"---\n# nothing\n---\n{CLEAN}...\n---\n".encode(),
    "other kinds": f"kind: Secret\nmetadata: {{name: overrides}}\n---\n{CLEAN}".encode(),
    "kubectl get": dump(LIST).encode(),
    "json with tabs": json.dumps(LIST, indent="\t").encode(),
    "compact json": json.dumps(LIST, separators=(",", ":"), ensure_ascii=False).encode(),
    "json with a byte order mark": json.dumps(LIST).encode("utf-8-sig"),
}


@pytest.mark.parametrize("data", SAVED.values(), ids=SAVED)
def test_however_it_is_saved_a_file_reads_the_same(data):
    (loaded,) = load_resources(data, cluster_domain="example.internal")
    assert loaded.manifest["spec"] == CLUSTER["spec"]
    assert (loaded.inputs.name, loaded.inputs.namespace) == ("yt", "prod")
    assert loaded.inputs.cluster_domain == "example.internal"
    assert (loaded.inputs.overrides, loaded.missing_overrides) == (config_map()["data"], None)


def test_a_misspelt_kind_or_a_bad_annotation_is_refused():
    assert refusal(dump(resource("a"), resource("b") | {"kind": "YTsaurus"})).startswith("kind: must be Ytsaurus")
    annotated = {"metadata": {"name": "yt", "annotations": {"sauropod.dev/approval": "Manual"}}}
    assert "neither 'manual' nor" in refusal(dump(resource() | annotated))


def test_overrides_come_only_from_the_same_namespace():
    (loaded,) = load_resources(dump(CLUSTER, config_map("test")).encode())
    assert (loaded.inputs.overrides, loaded.missing_overrides) == ({}, "overrides")
    (loaded,) = load_resources(dump(CLUSTER, config_map(None)).encode(), namespace="prod")
    assert loaded.inputs.overrides == config_map()["data"]


def test_each_namespace_has_its_resource():
    loaded = load_resources(dump(resource("a"), resource(None)).encode(), namespace="b")
    assert [(each.inputs.namespace, each.missing_overrides) for each in loaded] == [("a", None), ("b", None)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[y, Yes, ON, n, no, Off, yEs, ~, NULL]", [True, True, True, False, False, False, "yEs", None, None]),
        ("[0644, 0o17, 0x1F, 0b11, 08, 1_000, -010]", [420, 15, 31, 3, 8, 1000, -8]),
        ("[1e3, 2.0, .5, 25.10]", [1000, 2, 0.5, 25.1]),
        (
            "[2024-01-02, 2024-01-02T03:04:05Z, 1:30, 0.1.2, =]",
            ["2024-01-02", "2024-01-02T03:04:05Z", "1:30", "0.1.2", "="],
        ),
        ("['yes', \"1\", !!str 1, !!int '2']", ["yes", "1", "1", 2]),
        ("{on: a, 1: b}", {"true": "a", "1": "b"}),
        ("[&a 1, *a, &a 2, *a]", [1, 1, 2, 2]),
        ("[&a {k: 1, l: 1}, {<<: *a, k: 2}]", [{"k": 1, "l": 1}, {"k": 2, "l": 1}]),
        ("{<<: [{k: 1}, {k: 2, l: 2}], '<<': 3}", {"k": 1, "l": 2, "<<": 3}),
    ],
)
def test_values_are_those_that_kubectl_sends(text, expected):
    assert json.dumps(read_documents(text.encode())[0].value, sort_keys=True) == json.dumps(expected, sort_keys=True)


def test_an_alias_is_a_copy():
    first, second = read_documents(b"[&a {k: 1}, *a]")[0].value
    assert first == second
    assert first is not second


def doubling(seed, levels):
    return f"a0: &a0 {seed}\n" + "".join(f"a{at + 1}: &a{at + 1} [*a{at}, *a{at}]\n" for at in range(levels))


REFUSED = {
    "no resource of kind Ytsaurus; it holds nothing": "# empty\n",
    "no resource of kind Ytsaurus; it holds ConfigMap": dump(config_map()),
    "apiVersion: must be cluster.ytsaurus.tech/v1": dump(resource() | {"apiVersion": "v1"}),
    "specs: unknown field; did you mean spec?": dump(resource() | {"specs": {}}),
    "spec: is required": dump(resource() | {"spec": None}),
    "spec: must be a mapping, not a list": dump(resource() | {"spec": []}),
    "metadata.name: is required": dump(resource() | {"metadata": None}),
    "metadata.namepsace: unknown field; did you mean namespace?": dump(resource()).replace("namespace", "namepsace"),
    "'Prod' is not a valid namespace": dump(resource("Prod")),
    "a second Ytsaurus in 'prod'": dump(resource(), resource()),
    "spec.coreImage: is required (in the resource on line 1)": dump(resource(coreImage=None), resource("b")),
    "'overrides' is given twice": dump(CLUSTER, config_map(), config_map()),
    "ytserver-master.yson: must be text, not a mapping": dump(CLUSTER, config_map(text={"a": 1})),
    "line 3: this document is not a Kubernetes object": "kind: Ytsaurus\n---\nspec: {}\n",
    "line 4: duplicate key 'a', first given on line 2": "spec:\n  a: 1\n  b: 2\n  a: 3\n",
    "line 2: kubectl would let this merge overwrite 'a' of line 1": "a: 1\n<<: {a: 2}\n",
    "line 1: the merge key << takes a mapping": "<<: 1",
    "line 3: this alias has no complete anchor": "k: &a 1\n---\nk: *a\n",
    "line 1: this alias has no complete anchor": "&a [*a]",
    "indent with spaces, not tabs": "a:\n\tb: 1\n",
    "that starts on line 1": 'a: "b\nc: d\n',
    "is this a template": "image: {{ .Values.image }}\n",
    "cannot read a value with this tag": "a: !env HOME",
    ".inf is not a number": "a: .inf",
    "line 2: not text in UTF-8": "a: 1\n# café\n".encode("cp1252"),
    "larger than the limit of 4 MiB": "#" * (MAX_BYTES + 1),
    "past the limit of 200,000 values": doubling("x", 60),
    "past the limit of 4 MiB": doubling("x" * 100_000, 8),
    "line 1: nested deeper than the limit of 100": "[" * 101 + "]" * 101,
    "line 2: nested deeper than the limit of 100": f"a: &a {'[' * 60}{']' * 60}\nb: {'[' * 60}*a{']' * 60}",
}


@pytest.mark.parametrize(("message", "data"), REFUSED.items(), ids=REFUSED)
def test_a_refusal_names_its_cause_on_one_line(message, data):
    (line,) = refusal(data).splitlines()
    assert message in line
