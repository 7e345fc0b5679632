import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from benchmarks.classroom import Visitor, dial, hold_class


def in_own_thread(coroutine):
    """Playwright's event loop occupies this thread."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()


def processor_seconds(server):
    return sum(psutil.Process(server.pid).cpu_times()[:2])


def test_a_small_class_gets_its_answers(server):
    record = in_own_thread(hold_class(server, "/?n=200&methods=lbe-lf", 5, 2, pause=0.1))
    assert (record.errors, len(record.moves)) == ([], 10)


def test_a_dropped_connection_leaves_nothing_running(server):
    async def leave_in_mid_fit():
        async with dial(server) as connection:
            start = processor_seconds(server)
            await Visitor(connection, "/?n=5000&tab=closer&focus=self-pu").ask()
            async with asyncio.timeout(120):  # past the loading of torch
                while processor_seconds(server) < start + 4:
                    await asyncio.sleep(0.05)

    in_own_thread(leave_in_mid_fit())
    left = processor_seconds(server)
    while (spent := processor_seconds(server) - left) < 2:
        time.sleep(1)
        if processor_seconds(server) - left - spent < 0.05:
            return
    pytest.fail("the server went on with a fit that nobody waits for")
