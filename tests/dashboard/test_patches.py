"""Each patch of Streamlit or Starlette still takes hold."""

import asyncio
import gc
import socket
import tempfile
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import pytest
import uvicorn
from starlette.datastructures import Headers
from starlette.formparsers import MultiPartParser
from starlette.responses import Response
from streamlit import config
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage
from streamlit.runtime.memory_session_storage import MemorySessionStorage
from streamlit.runtime.websocket_session_manager import WebsocketSessionManager
from streamlit.web.server.server_util import is_url_from_allowed_origins
from uvicorn.protocols.http.auto import AutoHTTPProtocol
from uvicorn.server import ServerState

from dashboard import patches


@pytest.fixture(autouse=True)
def patched():
    patches.apply_patches()


def test_a_foreign_page_is_refused_without_asking_any_host(monkeypatch):
    monkeypatch.setattr("socket.socket.connect", pytest.fail)
    monkeypatch.setattr("socket.getaddrinfo", pytest.fail)
    assert config.get_option("server.enableCORS")
    assert not is_url_from_allowed_origins("http://elsewhere.test")


def test_an_expired_session_is_freed_with_no_other_visitor(monkeypatch, request):
    class Session:
        id = "gone"

    gc.freeze()  # so that the collection need not walk all that other tests have left
    request.addfinalizer(gc.unfreeze)
    storage, session = MemorySessionStorage(ttl_seconds=0.2), Session()
    session.cycle, alive = session, weakref.ref(session)
    storage.save(SimpleNamespace(session=session))
    del session
    manager = WebsocketSessionManager(storage, None, None, None)
    monkeypatch.setattr(
        patches.runtime, "get_instance", lambda: SimpleNamespace(_session_mgr=manager)
    )
    waiting = patches.free_expired_sessions(set())
    assert waiting == {"gone"} and alive()
    time.sleep(0.25)
    assert patches.free_expired_sessions(waiting) == set() and alive() is None


def test_a_download_outlasts_other_visitors_runs_and_is_then_freed(monkeypatch):
    files = MediaFileManager(MemoryMediaFileStorage("/media"))
    url = files.execute_deferred(files.add_deferred(lambda: b"1,2", "text/csv", "0", "t.csv"))

    def after_two_runs():
        files.remove_orphaned_files()
        files.remove_orphaned_files()
        return files.read_file(url.removeprefix("/media/"))

    assert after_two_runs().content == b"1,2"
    monkeypatch.setattr(patches, "_DOWNLOAD_SECONDS", 0)
    assert after_two_runs() is None


def test_a_large_upload_is_not_spooled_to_disk(monkeypatch):
    monkeypatch.setattr(tempfile.SpooledTemporaryFile, "rollover", pytest.fail)
    head = b'--x\r\nContent-Disposition: form-data; name="f"; filename="t.csv"\r\n\r\n'

    async def body():
        yield head + b"1,2\n" * 2**20 + b"\r\n--x--\r\n"

    parser = MultiPartParser(Headers({"content-type": "multipart/form-data; boundary=x"}), body())
    with ThreadPoolExecutor(1) as pool:  # Playwright may hold this thread's event loop
        form = pool.submit(asyncio.run, parser.parse()).result()
    with form["f"].file as file:
        assert len(file.read()) == 2**22


def test_a_connection_sends_small_answers_at_once():
    async def accepted_option():
        config, state = uvicorn.Config(Response(), log_config=None), ServerState()
        with socket.create_server(("127.0.0.1", 0)) as listener:  # as Streamlit makes its own
            client = socket.create_connection(listener.getsockname())
            accepted = listener.accept()[0]
        loop, protocol = asyncio.get_running_loop(), AutoHTTPProtocol(config, state, {})
        transport, _ = await loop.connect_accepted_socket(lambda: protocol, accepted)
        with client, closing(transport):
            return accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(asyncio.run, accepted_option()).result()
