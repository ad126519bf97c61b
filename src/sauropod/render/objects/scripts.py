"""The commands of the containers that prepare a pod.

Each script is a constant. Whatever varies is passed to it as an argument, so no path is ever read as code.
A change to a script changes every pod template, and so shows as pending on every running cluster.
"""

from sauropod.model import marks
from sauropod.render.pods import literal

# A node serves without a broken disk, and a master refuses to start without its own, so the server decides.
_MAKE_DIRECTORIES = """\
for directory in "$@"; do
  mkdir -p -- "$directory" || echo "Leaving $directory to the server" >&2
done
"""

# `hostname` is asked only when a template needs it: it fails on hosts whose own name does not resolve.
_FILL_FUNCTION = """\
set -eu
fill() {
  local text name value
  text=$(cat -- "$2" && echo .)
  for name in K8S_POD_NAME K8S_POD_NAMESPACE K8S_NODE_NAME POD_FQDN POD_SHORT_HOSTNAME; do
    [[ $text == *"{$name}"* ]] || continue
    case $name in
      POD_FQDN) value=$(hostname -f) ;;
      POD_SHORT_HOSTNAME) value=$(hostname -s) ;;
      *) value=${!name} ;;
    esac
    text=${text//"{$name}"/"$value"}
  done
  printf %s "${text%.}" > "$1/${2##*/}"
  echo "Wrote $1/${2##*/}"
}
"""

# It leaves a copy of its own call behind, with which an administrator can refresh a running pod's configs.
_FILL_TEMPLATES = f"""\
{_FILL_FUNCTION}\
for template in "${{@:2}}"; do
  fill "$1" "$template"
done
{{ echo '#!/bin/bash'; printf '%q ' bash -c "$BASH_EXECUTION_STRING" "$0" "$@"; }} > "$1/postprocess-config.sh"
chmod +x -- "$1/postprocess-config.sh"
"""

_FILL_AND_RUN = f"""\
{_FILL_FUNCTION}\
fill "$1" "$2"
exec "${{@:3}}"
"""

# A container is not started until its hook returns, and the binary is large, so it is copied in the background.
_SHARE_BINARY = """\
trap '' HUP
(
  rm -f -- "$2"/ytserver-*
  cp -- "$1" "$2/ytserver-all" && ln -- "$2/ytserver-all" "$2/ytserver-master"
) < /dev/null > /dev/null 2>&1 &
"""


def _bash(script: str, name: str, *arguments: str) -> list[str]:
    return ["bash", "-c", script, name, *map(literal, arguments)]


def make_directories(paths: list[str]) -> list[str]:
    return _bash(_MAKE_DIRECTORIES, marks.PREPARE_LOCATIONS, *paths)


def fill_templates(directory: str, templates: list[str]) -> list[str]:
    """Copies config templates into a directory, with the pod's own names in place of their placeholders."""
    return _bash(_FILL_TEMPLATES, marks.POSTPROCESS_CONFIG, directory, *templates)


def fill_and_run(directory: str, template: str, command: list[str]) -> list[str]:
    """Fills one template at each start of a container, so that its restart picks up a changed ConfigMap."""
    return _bash(_FILL_AND_RUN, "fill-and-run", directory, template, *command)


def share_binary(binary: str, directory: str) -> list[str]:
    """A hook that offers the master's binary to a sidecar. The kubelet expands nothing in a hook's command."""
    return ["bash", "-c", _SHARE_BINARY, "share-binary", binary, directory]
