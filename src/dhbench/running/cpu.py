"""What the processor says about itself."""

import functools
import platform
from pathlib import Path

_ALIASES = {"amd64": "x86_64", "arm64": "aarch64"}


def architecture() -> str:
    machine = platform.machine().lower()
    return _ALIASES.get(machine, machine)


def features() -> frozenset[str]:
    """Feature names as /proc/cpuinfo spells them."""
    info = _cpuinfo()
    return frozenset((info.get("flags") or info.get("Features") or "").split())


def model_name() -> str:
    info = _cpuinfo()
    if "model name" in info:
        return info["model name"]
    if "CPU part" in info:
        return f"Arm implementer {info.get('CPU implementer', '?')}, part {info['CPU part']}"
    return platform.processor() or architecture()


def signature() -> str:
    """Differs between two processors on which -march=native could mean different things."""
    info = _cpuinfo()
    family = [info.get(key, "") for key in ("vendor_id", "cpu family", "model")]
    return " ".join([architecture(), model_name(), *family, *sorted(features())])


@functools.cache
def _cpuinfo() -> dict[str, str]:
    try:
        first_core = Path("/proc/cpuinfo").read_text().split("\n\n")[0]
    except OSError:
        return {}
    pairs = (line.partition(":") for line in first_core.splitlines())
    return {key.strip(): value.strip() for key, _, value in pairs}
