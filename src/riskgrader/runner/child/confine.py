"""Confines this process on Linux: Landlock for files, seccomp for system calls, rlimits and no capabilities."""

import ctypes
import errno
import os
import signal
import sys
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

import psutil

from riskgrader.runner.access import linux_grants
from riskgrader.runner.requests import Sandbox, Start

if TYPE_CHECKING:
    from py_landlock import Landlock

_ALLOWED = """
    read write readv writev pread64 pwrite64 lseek close close_range open openat creat dup dup2 dup3 pipe pipe2
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat getdents getdents64
    getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 ftruncate fsync fdatasync
    flock fadvise64 sendfile mmap munmap mremap mprotect madvise msync brk mbind get_mempolicy membarrier
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu exit exit_group restart_syscall
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigtimedwait sigaltstack alarm setitimer getitimer pause
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times getrusage getrlimit sysinfo uname
    getpid getppid gettid getuid geteuid getgid getegid getgroups getpgrp getrandom
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    getsockname recvfrom
"""
# Landlock does not govern these, and `shutil.copy` needs them to succeed: they do nothing, and say that they did.
_IGNORED = "chmod fchmod fchmodat fchmodat2 utime utimes utimensat listxattr llistxattr flistxattr"
_HARMLESS_FCNTL = (0, 1, 2, 3, 4, 5, 6, 7, 1030)  # Duplicating, flags and locks; not F_SETOWN, which can signal.
_HARMLESS_IOCTL = (0x5401, 0x5413, 0x5421, 0x5450, 0x5451)  # Terminal queries, non-blocking and close-on-exec.
_CLONE_THREAD = 0x10000
_PR_SET_PDEATHSIG = 1
_CAPABILITY_VERSION = 0x20080522
_NOBODY = 65534
_MOST_OPEN_FILES = 64


class Confinement:
    """Made once, before forking, so that each child only has to apply it."""

    def __init__(self, hidden: list[str]) -> None:
        self._hidden = hidden
        if sys.platform == "linux":
            self._libc = ctypes.CDLL(None, use_errno=True)
            for rules in ("_file_rules", "_call_rules"):
                with suppress(Exception):  # If they cannot be made, `apply` says so.
                    getattr(self, rules)

    @cached_property
    def _file_rules(self) -> "Landlock":
        from py_landlock import AccessFs, Landlock

        rules = Landlock(strict=False)
        for path, is_whole in linux_grants(self._hidden):
            listing = AccessFs.READ_DIR if path.is_dir() else AccessFs(0)
            if path.exists():
                rules.add_path_rule(path, access=listing | (AccessFs.READ_FILE if is_whole else AccessFs(0)))
        return rules.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE)

    @cached_property
    def _call_rules(self) -> Any:
        return _system_call_rules()

    def apply(self, start: Start) -> None:
        if sys.platform == "win32":
            return
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # Together these bound deleted files that are still open, which the grader's polling cannot see.
        resource.setrlimit(resource.RLIMIT_FSIZE, (start.limits.disk_mb << 18,) * 2)
        resource.setrlimit(resource.RLIMIT_NOFILE, (_MOST_OPEN_FILES,) * 2)
        if sys.platform != "linux":
            return
        address_space = psutil.Process().memory_info().vms + (start.limits.memory_mb << 20)
        resource.setrlimit(resource.RLIMIT_AS, (address_space,) * 2)
        if start.sandbox is not Sandbox.NONE:
            self._confine(start)
        self._libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)  # After any change of user, which would clear it.
        if start.sandbox is not Sandbox.NONE:
            self._filter_system_calls()

    def _filter_system_calls(self) -> None:
        import pyseccomp as seccomp

        for name in ("kill", "tgkill"):
            self._call_rules.add_rule(seccomp.ALLOW, name, seccomp.Arg(0, seccomp.EQ, os.getpid()))
        self._call_rules.load()

    def _confine(self, start: Start) -> None:
        assert sys.platform == "linux"
        import py_landlock

        if len(os.listdir("/proc/self/task")) != 1:
            raise RuntimeError("Landlock binds one thread, and this process has several")
        try:
            self._restrict_files(start)
        except py_landlock.LandlockError:
            if start.sandbox is not Sandbox.OTHER_USER:
                raise
        if start.sandbox is Sandbox.OTHER_USER:
            for folder, _, _ in os.walk(start.folder / "work"):
                os.chown(folder, _NOBODY, _NOBODY)
            os.setgroups([])
            os.setgid(_NOBODY)
            os.setuid(_NOBODY)
        if self._libc.capset((ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()):
            raise OSError(ctypes.get_errno(), "Capabilities could not be dropped")

    def _restrict_files(self, start: Start) -> None:
        from py_landlock import AccessFs

        rules, work = self._file_rules, start.folder / "work"
        rules.add_path_rule(start.folder, access=AccessFs.READ_DIR | AccessFs.READ_FILE)
        rules.allow_write(work).add_path_rule(work, access=AccessFs.REFER)
        rules.apply()


def _system_call_rules() -> Any:
    """Threads, yes. Processes, programs, sockets and signals to others, no: they raise PermissionError."""
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def add(action: Any, name: str, *conditions: Any) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) != -1:  # An older libseccomp lacks the newest names.
            rules.add_rule(action, name, *conditions)

    def allow_if(name: str, position: int, value: int) -> None:
        add(seccomp.ALLOW, name, seccomp.Arg(position, seccomp.EQ, value))

    for name in _ALLOWED.split():
        add(seccomp.ALLOW, name)
    for name in _IGNORED.split():
        add(seccomp.ERRNO(0), name)
    add(seccomp.ERRNO(errno.ENOSYS), "clone3")  # Its flags cannot be inspected; the C library falls back to clone.
    add(seccomp.ALLOW, "clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    # asyncio needs a connected pair. A stream pair, sent to with no address, reaches nothing else.
    add(seccomp.ALLOW, "socketpair", seccomp.Arg(0, seccomp.EQ, 1), seccomp.Arg(1, seccomp.MASKED_EQ, 0xF, 1))
    allow_if("sendto", 4, 0)
    allow_if("prlimit64", 0, 0)
    for command in _HARMLESS_FCNTL:
        allow_if("fcntl", 1, command)
    for request in _HARMLESS_IOCTL:
        allow_if("ioctl", 1, request)
    return rules
