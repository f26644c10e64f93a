"""Keeping a long job's memory to what it is using."""

import ctypes
import platform

_M_MMAP_THRESHOLD = -3
LARGE_BLOCK = 2**20


def return_large_blocks() -> None:
    """Have this process give each large block back to the system when it is freed.

    By itself glibc comes to keep blocks of up to 32 MB, which is most of a large catalogue's arrays.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, LARGE_BLOCK)


def return_freed_memory() -> None:
    """Give back the gaps in the heap. After a fork, each process that filled one would copy it first."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
