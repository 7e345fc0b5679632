"""Everything that reaches into Streamlit or its server, whose versions are capped for its sake.

``tests/dashboard/test_patches.py`` checks that each still takes hold. Run it before raising a cap.
"""

import contextlib
import ctypes
import functools
import gc
import sys
import threading
import time
from socket import IPPROTO_TCP, TCP_NODELAY
from typing import Any

from starlette.formparsers import MultiPartParser
from streamlit import net_util, runtime
from streamlit.runtime import media_file_manager
from uvicorn.protocols.http.auto import AutoHTTPProtocol

_SWEEP_SECONDS, _DOWNLOAD_SECONDS = 15, 60


class _PatientFile(media_file_manager.MediaFileMetadata):
    """Streamlit drops a download once any two visitors' runs end, even before it is fetched."""

    def __init__(self, kind: Any) -> None:
        super().__init__(kind)
        self._made = time.monotonic()

    def mark_for_delete(self) -> None:
        if time.monotonic() - self._made >= _DOWNLOAD_SECONDS:
            super().mark_for_delete()


@functools.cache
def apply_patches() -> None:
    # Before it refuses a connection from a foreign page, Streamlit would ask outside hosts
    # for this machine's addresses. No option turns that off.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]

    # The server would otherwise spool any upload above 1 MB to a temporary file.
    MultiPartParser.spool_max_size = 2**40

    media_file_manager.MediaFileMetadata = _PatientFile  # type: ignore[misc, assignment]

    # Streamlit's socket leaves Nagle's algorithm on, which holds each small answer back for 40 ms.
    connected = AutoHTTPProtocol.connection_made

    def connection_made(protocol: Any, transport: Any) -> None:
        with contextlib.suppress(OSError):  # a Unix socket has no such option
            transport.get_extra_info("socket").setsockopt(IPPROTO_TCP, TCP_NODELAY, 1)
        connected(protocol, transport)

    AutoHTTPProtocol.connection_made = connection_made  # type: ignore[method-assign, assignment]
    threading.Thread(target=_keep_sweeping, name="pucore-sweeper", daemon=True).start()


def is_serving() -> bool:
    """False in an export, and in tests, which run the pages under a mock of the runtime."""
    return runtime.exists() and type(runtime.get_instance()) is runtime.Runtime


def _keep_sweeping() -> None:
    waiting: set[str] = set()
    while True:
        time.sleep(_SWEEP_SECONDS)
        if is_serving():
            runtime.get_instance().media_file_mgr.remove_orphaned_files()
            waiting = free_expired_sessions(waiting)


def free_expired_sessions(earlier: set[str]) -> set[str]:
    """Free the sessions whose time to reconnect is over, with their uploads and results.

    Streamlit drops them only when another visitor leaves, and their memory only at a collection.
    No public call expires them. Takes and returns the ids of those that may still reconnect.
    """
    manager = runtime.get_instance()._session_mgr
    with manager._storage_lock:  # type: ignore[attr-defined]
        cache = manager._session_storage._cache  # type: ignore[attr-defined]
        cache.expire()
        waiting = set(cache)
    if earlier - waiting:
        gc.collect()
        if "pyarrow" in sys.modules:
            sys.modules["pyarrow"].default_memory_pool().release_unused()
        with contextlib.suppress(AttributeError, OSError, TypeError):  # only glibc has it
            ctypes.CDLL(None).malloc_trim(0)
    return waiting
