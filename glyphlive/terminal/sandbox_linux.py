"""The Linux sandbox's policy: Landlock for files, and a seccomp allow list for everything else."""

import errno
import fcntl
import mmap
import os
import termios
from pathlib import Path

from glyphlive.errors import Unavailable
from glyphlive.terminal.confine import OWN_PID, KernelRules
from glyphlive.terminal.node import Node

# An allow list, because Landlock leaves chmod, chown, utimes, inotify, setpriority and more alone.
_FREE_CALLS = """
    read readv pread64 write writev lseek close close_range dup dup2 dup3 pipe pipe2 eventfd2
    execve access faccessat faccessat2 stat lstat fstat newfstatat statx readlink readlinkat getcwd
    epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2 poll ppoll
    brk munmap mremap mprotect madvise pkey_alloc pkey_free pkey_mprotect membarrier
    futex set_robust_list set_tid_address rseq arch_prctl sched_yield exit exit_group restart_syscall
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    getpid getppid gettid getuid geteuid getgid getegid capget getrlimit getrandom uname sysinfo
    sched_getaffinity sched_getparam sched_getscheduler getcpu
"""
_TERMINAL_REQUESTS = (
    "TCGETS",
    "TCSETS",
    "TCSETSW",
    "TCSETSF",
    "TIOCGWINSZ",
    "FIONBIO",
    "FIONREAD",
    "FIOCLEX",
)
_TERMIOS2_REQUESTS = (0x802C542A, 0x402C542B, 0x402C542C, 0x402C542D)  # the first four, as glibc 2.42 asks
# Not F_SETOWN, which would aim SIGIO at another process.
_FILE_COMMANDS = (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL, fcntl.F_DUPFD_CLOEXEC)
_PR_SET_NAME, _PR_GET_NAME = 15, 16
_CLONE_THREAD = 0x10000
_MAP_GROWSDOWN = 0x100


class LinuxSandbox:
    def __init__(self, node: Node) -> None:
        """Raises Unavailable if the kernel or the system lacks a part."""
        from landlock import FSAccess

        self.node = node
        self.name = f"Landlock ABI {_landlock_version()} and seccomp"
        self._withheld = int(FSAccess.all())
        self._read = int(FSAccess.READ_FILE)
        terminal = FSAccess.READ_FILE | FSAccess.WRITE_FILE | FSAccess.IOCTL_DEV
        system = [path for path in ("/etc/ld.so.cache", "/etc/localtime") if Path(path).exists()]
        self._granted = [
            *((path, int(FSAccess.READ_FILE | FSAccess.EXECUTE)) for path in node.files()),
            *((path, self._read) for path in (*system, "/dev/null")),
            ("/proc/self/stat", self._read),  # for process.memoryUsage()
            ("/proc/self/fd/0", int(terminal) & self._withheld),  # libuv reopens its PTY by name
        ]
        self._program = _seccomp_program()

    def wrapper(self, script_path: str) -> list[str]:
        return []

    def kernel_rules(self, script_path: str) -> KernelRules:
        return self._withheld, [*self._granted, (script_path, self._read)], self._program


def _landlock_version() -> int:
    import landlock

    try:
        return int(landlock.landlock_abi_version())
    except (landlock.LandlockError, ValueError) as error:  # ValueError: it failed to word its own error
        raise Unavailable(
            "Landlock is not available. Use Linux 5.13 or newer with `landlock` among its `lsm=` modules; "
            "in a container, Docker 23 or newer; on Windows, WSL 2 after `wsl --update`."
        ) from error


def _seccomp_program() -> bytes:
    try:
        import pyseccomp as seccomp
    except (RuntimeError, OSError) as error:
        raise Unavailable(
            "libseccomp is missing. Install it: `apt install libseccomp2` or `dnf install libseccomp`."
        ) from error

    # ENOSYS rather than EPERM, so that libc and libuv fall back from clone3, io_uring and calls yet to come.
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))

    def allow(call: str, *conditions: object) -> None:
        if (number := seccomp.resolve_syscall(seccomp.Arch.NATIVE, call)) >= 0:  # arm64 has no `open`
            rules.add_rule(seccomp.ALLOW, number, *conditions)

    def allow_values(call: str, argument: int, *values: int) -> None:
        for value in values:
            allow(call, seccomp.Arg(argument, seccomp.MASKED_EQ, 0xFFFFFFFF, value))

    for call in _FREE_CALLS.split():
        allow(call)
    # Before Linux 6.2 Landlock does not see O_TRUNC, which empties even a file opened for reading.
    allow("open", seccomp.Arg(1, seccomp.MASKED_EQ, os.O_TRUNC, 0))
    allow("openat", seccomp.Arg(2, seccomp.MASKED_EQ, os.O_TRUNC, 0))
    allow("clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    # Shared and stack-like mappings would not count toward RLIMIT_DATA.
    allow("mmap", seccomp.Arg(3, seccomp.MASKED_EQ, mmap.MAP_SHARED | _MAP_GROWSDOWN, 0))
    allow("prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))  # reading its own
    for call in ("kill", "tkill", "tgkill"):
        allow_values(call, 0, OWN_PID)
    allow_values("ioctl", 1, *(getattr(termios, name) for name in _TERMINAL_REQUESTS), *_TERMIOS2_REQUESTS)
    allow_values("fcntl", 1, *_FILE_COMMANDS)
    allow_values("prctl", 0, _PR_SET_NAME, _PR_GET_NAME)
    reading, writing = os.pipe()  # not a file, so that a full disk stops no script; the program is about 1 kB
    with os.fdopen(reading, "rb") as program:
        with os.fdopen(writing, "wb") as pipe:
            rules.export_bpf(pipe)
        return program.read()
