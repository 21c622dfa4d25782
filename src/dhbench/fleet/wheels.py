"""The locked wheels for a host that has no network. The playbook runs this on the controller."""

import hashlib
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from filelock import FileLock
from packaging.markers import Marker

from dhbench import paths


def wheels_for(python: str, machine: str, libc: str) -> Path:
    """A tar file that holds wheelhouse/. `libc` is glibc's version, or "musl"."""
    wanted = requirements((paths.DATA / "locks/run.txt").read_text(), python, machine)
    name = hashlib.sha256(f"{python} {machine} {libc} {wanted}".encode()).hexdigest()[:16]
    target = paths.cache() / "wheels" / f"{name}.tar"
    target.parent.mkdir(parents=True, exist_ok=True)
    # Hosts of one kind ask at the same moment.
    with (
        FileLock(target.with_suffix(".lock")),
        tempfile.TemporaryDirectory(dir=target.parent) as folder,
    ):
        if not target.exists():
            scratch = Path(folder)
            (scratch / "wanted.txt").write_text(wanted)
            _download(scratch, python, _platforms(machine, libc))
            with tarfile.open(scratch / "wheels.tar", "w") as archive:
                archive.add(scratch / "wheelhouse", "wheelhouse")
            (scratch / "wheels.tar").rename(target)
    return target


def requirements(lock: str, python: str, machine: str) -> str:
    """The lock's lines that apply to the host. pip would judge markers by this machine."""
    host = {
        "python_full_version": python,
        "python_version": python.rpartition(".")[0],
        "platform_machine": machine,
        "platform_system": "Linux",
        "sys_platform": "linux",
    }
    lines = []
    for line in lock.replace("\\\n", " ").splitlines():
        pinned, option, hashes = line.partition("#")[0].partition("--hash")
        requirement, _, marker = pinned.partition(";")
        if requirement.strip() and (not marker or Marker(marker).evaluate(host)):
            lines.append(f"{requirement.strip()} {option}{hashes}\n")
    return "".join(lines)


def _platforms(machine: str, libc: str) -> list[str]:
    if libc == "musl":
        return [f"musllinux_1_{minor}_{machine}" for minor in (2, 1)]
    newest = int(libc.split(".")[1])
    tags = [f"manylinux_2_{minor}_{machine}" for minor in range(newest, 4, -1)]
    return [*tags, f"manylinux2014_{machine}"]


def _download(scratch: Path, python: str, platforms: list[str]) -> None:
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check"]
    command += ["--no-deps", "--require-hashes", "--only-binary=:all:", "--python-version", python]
    command += [f"--platform={platform}" for platform in platforms]
    command += [f"--requirement={scratch}/wanted.txt", f"--dest={scratch}/wheelhouse"]
    own = paths.DATA / "wheelhouse"
    sources = [["--no-index", f"--find-links={own}"], []] if own.is_dir() else [[]]
    for source in sources:
        done = subprocess.run([*command, *source], capture_output=True, text=True)
        if done.returncode == 0:
            return
    cause = done.stderr.strip().rpartition("\n")[2]
    sys.exit(f"the host cannot install its packages, and no wheels were to be had here: {cause}")


if __name__ == "__main__":
    print(wheels_for(*sys.argv[1].split()))
