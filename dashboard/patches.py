"""Everything that reaches into Streamlit or its server, whose versions are capped for its sake.

``tests/dashboard/test_patches.py`` and the browser tests check that each still takes hold. Run them
before raising a cap.
"""

import asyncio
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
from streamlit.runtime.backend_operation_handler import DeferredFileHandler
from uvicorn.protocols.http.auto import AutoHTTPProtocol

_SWEEP_SECONDS, _DOWNLOAD_SECONDS, _RUN_SECONDS = 15, 60, 60


class _PatientFile(media_file_manager.MediaFileMetadata):
    """Streamlit drops a download once any two visitors' runs end, even before it is fetched."""

    def __init__(self, kind: Any) -> None:
        super().__init__(kind)
        self._made = time.monotonic()

    def mark_for_delete(self) -> None:
        if time.monotonic() - self._made >= _DOWNLOAD_SECONDS:
            super().mark_for_delete()


def _download_the_newest() -> None:
    """A click that follows a change at once would get the file from before that change.

    So a download names its button, waits for the run, and takes what that button then offers.
    """
    add, handle = media_file_manager.MediaFileManager.add_deferred, DeferredFileHandler.handle

    def add_deferred(*arguments: Any, element_id: str = "", **keywords: Any) -> str:
        return f"{add(*arguments, element_id=element_id, **keywords)} {element_id}".strip()

    async def handle_after_run(handler: Any, request: Any, session_id: str) -> Any:
        host: Any = runtime.get_instance()
        visitor = host._session_mgr.get_session_info(session_id).session
        latest = time.monotonic() + _RUN_SECONDS
        await asyncio.sleep(0.2)  # a tap that commits a text is sent just before that text
        while visitor._scriptrunner and time.monotonic() < latest:
            await asyncio.sleep(0.02)
        button = session_id, request.deferred_file.file_id.partition(" ")[2]
        for name, file in host.media_file_mgr._deferred_callables.copy().items():
            if (file["session_id"], file["element_id"]) == button:
                request.deferred_file.file_id = name
        return await handle(handler, request, session_id)

    media_file_manager.MediaFileManager.add_deferred = add_deferred  # type: ignore[method-assign]
    DeferredFileHandler.handle = handle_after_run  # type: ignore[method-assign, assignment]


@functools.cache
def apply_patches() -> None:
    # Before it refuses a connection from a foreign page, Streamlit would ask outside hosts
    # for this machine's addresses. No option turns that off.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]

    # The server would otherwise spool any upload above 1 MB to a temporary file.
    MultiPartParser.spool_max_size = 2**40

    media_file_manager.MediaFileMetadata = _PatientFile  # type: ignore[misc, assignment]
    _download_the_newest()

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
