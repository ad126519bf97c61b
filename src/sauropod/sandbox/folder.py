"""The sandbox's files in the folder that the user names: `env`, and one subfolder for all the rest."""

import contextlib
import shlex
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from sauropod.sandbox.binaries import try_lock
from sauropod.sandbox.errors import SandboxError

STATE = "sauropod-sandbox"
HEADER = b"# Written by the Sauropod sandbox.\n"


@contextlib.contextmanager
def claim(folder: Path) -> Iterator[Path]:
    """Hold the folder for one sandbox, clear what an earlier one left, and yield an empty private subfolder."""
    env, state, lock_path = folder / "env", folder / STATE, folder / f".{STATE}.lock"
    with contextlib.ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            if not try_lock(stack.enter_context(lock_path.open("a")).fileno()):
                raise SandboxError(f"another sandbox is running in {folder}")
            for path, proof in ((env, env), (state, state / "README")):
                if path.exists() and not (proof.is_file() and proof.read_bytes().startswith(HEADER)):
                    raise SandboxError(f"{path} exists and was not written by a sandbox; choose another folder")
            env.unlink(missing_ok=True)
            if state.exists():
                shutil.rmtree(state)
            state.mkdir(mode=0o700)
            (state / "README").write_bytes(HEADER + b"The next sandbox in this folder deletes everything here.\n")
        except OSError as error:
            raise SandboxError(f"cannot use the folder {folder}: {error.strerror}") from error
        yield state


def write_env(folder: Path, variables: Mapping[str, str], programs: Path) -> None:
    """Write `env` atomically, because readers wait for it. Its PATH extends the reader's own."""
    values = {name: shlex.quote(value) for name, value in variables.items()}
    values["PATH"] = f'{shlex.quote(str(programs))}:"$PATH"'
    draft = folder / STATE / "env"
    draft.write_bytes(HEADER + "".join(f"export {name}={value}\n" for name, value in values.items()).encode())
    draft.replace(folder / "env")
