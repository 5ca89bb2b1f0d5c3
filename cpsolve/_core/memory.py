"""How much memory this process can take without being killed."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

_CGROUPS = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")


def available_memory() -> int:
    process = psutil.Process()
    used = process.memory_info()
    # psutil reports the machine's memory, which in a container is more than the process may use.
    room = [psutil.virtual_memory().available, *(limit - used.rss for limit in _cgroup_limits())]
    if hasattr(psutil, "RLIMIT_AS"):
        address_space = process.rlimit(psutil.RLIMIT_AS)[0]
        if address_space != psutil.RLIM_INFINITY:
            room.append(address_space - used.vms)
    return max(0, min(room))


def used_memory() -> int:
    return int(psutil.Process().memory_info().rss)


def _cgroup_limits() -> Iterator[int]:
    """The limits on this process's control group and on each group above it, in v1 or v2."""
    own = {"": "/", "memory": "/"}  # by controller; the one hierarchy of v2 has no name
    with suppress(OSError, ValueError):
        for line in _MEMBERSHIP.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            own.update(dict.fromkeys(controllers.split(","), path))
    for controller, name in (("", "memory.max"), ("memory", "memory.limit_in_bytes")):
        group = Path(own[controller].lstrip("/"))
        for level in (group, *group.parents):
            with suppress(OSError, ValueError):  # absent, or the word "max"
                yield int((_CGROUPS / controller / level / name).read_text())
