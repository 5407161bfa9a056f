"""A process's last steps before it becomes a script: it gives up its rights, for good.

This runs in the recorder, where the time to start is the audience's wait, so it makes the system calls
itself: importing `landlock` and `pyseccomp` would triple that time. sandbox_linux.py uses them, once,
to work out the `KernelRules`.
"""

import ctypes
import os
import resource
import sys

KernelRules = tuple[int, list[tuple[str, int]], bytes]
"""The file rights that Landlock withholds, the paths that get some back, and the seccomp program."""

OWN_PID = 0x7ABCDEF1  # stands in the seccomp program for a pid that is not known until the fork

_DATA_BYTES = 1280 * 1024**2  # Node 24 reserves over 512 MB in order to start
_OPEN_FILES = 64
_SIGKILL = 9
_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 22, 38
_SECCOMP_MODE_FILTER = 2
_LANDLOCK_CREATE_RULESET, _LANDLOCK_ADD_RULE, _LANDLOCK_RESTRICT_SELF = 444, 445, 446
_LANDLOCK_PATH_BENEATH = 1
_CAPABILITY_VERSION = 0x20080522
_CAPABILITIES_TO_READ_FILES = 0b110  # root may need them to reach a Node in someone's home folder

_libc = ctypes.CDLL(None, use_errno=True)


def confine(rules: KernelRules | None, cpu_s: int) -> None:
    """Raises OSError if any step fails. `rules` is None on macOS, where sandbox-exec does that part."""
    if rules:
        withheld, granted, program = rules
        _call("prctl", _PR_SET_PDEATHSIG, _SIGKILL, 0, 0, 0)
        _call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        _drop_capabilities()
        _restrict_files(withheld, granted)
        _lower_limit(resource.RLIMIT_DATA, _DATA_BYTES)
    _lower_limit(resource.RLIMIT_CORE, 0)
    _lower_limit(resource.RLIMIT_CPU, cpu_s)
    _lower_limit(resource.RLIMIT_NOFILE, _OPEN_FILES)
    if rules:
        _restrict_calls(program)  # last, since it forbids the steps above


def _lower_limit(which: int, limit: int) -> None:
    _, hard = resource.getrlimit(which)
    if hard != resource.RLIM_INFINITY:
        limit = min(limit, hard)
    resource.setrlimit(which, (limit, limit))


def _drop_capabilities() -> None:
    header, sets = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
    _call("capget", header, sets)
    kept = sets[0] & _CAPABILITIES_TO_READ_FILES
    _call("capset", header, (ctypes.c_uint32 * 6)(kept, kept))


def _restrict_files(withheld: int, granted: list[tuple[str, int]]) -> None:
    ruleset = _call("syscall", _LANDLOCK_CREATE_RULESET, _packed(withheld, 8), 8, 0)
    for path, rights in granted:
        beneath = os.open(path, os.O_PATH)
        rule = _packed(rights, 8) + _packed(beneath, 4)
        _call("syscall", _LANDLOCK_ADD_RULE, ruleset, _LANDLOCK_PATH_BENEATH, rule, 0)
        os.close(beneath)
    _call("syscall", _LANDLOCK_RESTRICT_SELF, ruleset, 0)


def _restrict_calls(program: bytes) -> None:
    class Filter(ctypes.Structure):
        _fields_ = (("instructions", ctypes.c_ushort), ("program", ctypes.c_char_p))

    program = program.replace(_packed(OWN_PID, 4), _packed(os.getpid(), 4))
    _call(
        "prctl", _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.byref(Filter(len(program) // 8, program)), 0, 0
    )


def _packed(number: int, size: int) -> bytes:
    return number.to_bytes(size, sys.byteorder)


def _call(function: str, *arguments: object) -> int:
    result: int = _libc[function](
        *(ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
    )
    if result < 0:
        errno = ctypes.get_errno()
        raise OSError(errno, f"{function} {arguments[0]}: {os.strerror(errno)}")
    return result
