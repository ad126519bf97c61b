"""Containers that the spec gives as YAML text."""

import yaml

from sauropod.model.rendered import Manifest


def user_containers(texts: list[str], field_path: str) -> list[Manifest]:
    return [yaml.safe_load(text) for text in texts]
