"""Manifests as YAML documents."""

import re

import yaml

from sauropod.model.rendered import Manifest

# Kubernetes' YAML reader takes these for booleans or numbers, though PyYAML does not and so would leave them bare.
_NOT_TEXT_IN_GO = re.compile(r"[yYnN]|[-+]?(\.?[0-9][0-9_.]*([eE][-+]?[0-9]+)?|0[oOxXbB][0-9a-fA-F_]+)")


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def _text(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    style = "|" if "\n" in text else "'" if _NOT_TEXT_IN_GO.fullmatch(text) else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _text)


def to_yaml(manifests: list[Manifest]) -> bytes:
    document: bytes = yaml.dump_all(
        manifests, Dumper=_Dumper, explicit_start=True, sort_keys=False, allow_unicode=True, width=-1, encoding="utf-8"
    )
    return document
