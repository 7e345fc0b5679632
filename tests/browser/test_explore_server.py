import asyncio
from concurrent.futures import ThreadPoolExecutor

import psutil

from benchmarks.classroom import Visitor, dial, hold_class


def in_own_thread(coroutine):
    """Playwright's event loop occupies this thread."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()


def processor_seconds(server):
    process = psutil.Process(server.pid)
    return sum(sum(each.cpu_times()[:2]) for each in (process, *process.children()))


def test_a_small_class_gets_its_answers(server):
    record = in_own_thread(hold_class(server, "/?n=200&methods=lbe-lf", 5, 2, pause=0.1))
    assert (record.errors, len(record.moves)) == ([], 10)


def test_a_dropped_connection_leaves_nothing_running(server):
    async def cost(link, leave_after=None):
        """The processor time from opening a link until the server is idle again."""
        start = processor_seconds(server)
        async with dial(server) as connection, asyncio.timeout(300):
            visitor = Visitor(connection, link)
            await visitor.ask()
            if leave_after is None:
                await visitor.answer()
            while processor_seconds(server) - start < (leave_after or 0):
                await asyncio.sleep(0.02)
        before = start
        while (now := processor_seconds(server)) - before > 0.03:
            before = now
            await asyncio.sleep(0.7)
        return now - start

    in_own_thread(cost("/?n=100&methods=lbe-mlp-paper"))  # loads torch
    whole = in_own_thread(cost("/?n=5000&methods=self-pu&seed=1"))
    assert in_own_thread(cost("/?n=5000&methods=self-pu&seed=2", 0.2 * whole)) < 0.6 * whole
