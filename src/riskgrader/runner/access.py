"""Which files confined code may read: Python, its libraries and the system's shared files, but not this kit."""

import json
import os
import site
import sys
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path

from riskgrader.common.files import PACKAGE

_LINUX_FILES = (
    *("/usr/lib", "/usr/lib64", "/lib", "/lib64", "/usr/share/fonts", "/usr/share/zoneinfo", "/usr/share/locale"),
    *("/etc/ld.so.cache", "/etc/localtime", "/etc/mime.types", "/dev/urandom", "/dev/zero"),
    *("/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu", "/sys/fs/cgroup"),
)
_LAUNCHERS = ("bin", "pyvenv.cfg", "Python", "Resources")
_MACOS_FILES = (
    *("/System", "/usr/lib", "/usr/share", "/Library/Fonts", "/Library/Apple", "/private/var/db", "/dev"),
    *("/opt/homebrew/Cellar", "/opt/homebrew/opt", "/usr/local/Cellar", "/usr/local/opt"),
)


def library_folders() -> list[Path]:
    """The folders on Python's path that hold installed libraries. The current folder is never one of them."""
    specs = [find_spec(name) for name in ("numpy", "pandas", "arch")]
    homes = [Path(spec.origin).parents[1] for spec in specs if spec and spec.origin]
    homes += map(Path, (*site.getsitepackages(), site.getusersitepackages()))
    return list(dict.fromkeys(Path(entry) for entry in sys.path if Path(entry) in homes))


def _readable(system_files: Iterable[str]) -> list[Path]:
    python = [Path(prefix, name) for prefix in (sys.prefix, sys.base_prefix) for name in ("lib", "share/zoneinfo")]
    paths = {path.resolve() for path in (*map(Path, system_files), *python, *library_folders()) if path.exists()}
    return sorted(path for path in paths if not paths.intersection(path.parents))


def _kit_and(hidden: Iterable[str]) -> set[Path]:
    return {PACKAGE.resolve(), *(entry.resolve() for entry in PACKAGE.iterdir()), *map(Path, hidden)}


def linux_grants(hidden: Iterable[str]) -> list[tuple[Path, bool]]:
    """Each path, and whether its files may be read or only listed.

    Landlock cannot exclude a subfolder, so a folder that holds something hidden is granted entry by entry.
    """
    excluded = _kit_and(hidden)
    holders = {parent for path in excluded for parent in path.parents}

    def grants(path: Path) -> Iterator[tuple[Path, bool]]:
        if path in excluded:
            return
        yield path, path not in holders
        if path in holders:
            for entry in os.scandir(path):
                if not entry.is_symlink():  # A link works if its target is readable in its own right.
                    yield from grants(Path(entry.path))

    return [grant for root in _readable(_LINUX_FILES) for grant in grants(root)]


def macos_profile(folder: Path, hidden: Iterable[str]) -> str:
    """A sandbox-exec profile, in which a later rule overrides an earlier one.

    It applies from the start of the process, so the runner's own modules have to be readable.
    """

    def beneath(*paths: Path) -> str:
        return " ".join(f"(subpath {json.dumps(str(path), ensure_ascii=False)})" for path in paths)

    kit = PACKAGE.resolve()
    launchers = [Path(prefix, name).resolve() for prefix in (sys.prefix, sys.base_prefix) for name in _LAUNCHERS]
    own_modules = [kit / name for name in ("runner", "common", "__init__.py", "__pycache__")]
    readable = _readable(_MACOS_FILES)
    # A hidden folder is denied only where it lies among the libraries, since it may equally hold them.
    denied = [path for path in _kit_and(hidden) if any(root in path.parents for root in readable)]
    return "\n".join(
        [
            "(version 1) (deny default) (allow sysctl-read) (allow file-read-metadata)",
            "(allow signal (target self)) (allow process-info* (target self))",
            f"(allow process-exec {beneath(*launchers)})",
            f'(allow file-read* (literal "/") {beneath(folder, *launchers, *readable)})',
            *([f"(deny file-read-data {beneath(*denied)})"] if denied else []),
            f"(allow file-read-data {beneath(*own_modules)})",
            f"(allow file-read-data (require-all (vnode-type DIRECTORY) {beneath(kit.parent)}))",
            f'(allow file-write* (literal "/dev/null") {beneath(folder / "work")})',
        ]
    )
