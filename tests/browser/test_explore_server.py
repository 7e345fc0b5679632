"""Visitors who speak to the server over its websocket, with no page."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil

from benchmarks.classroom import Visitor, dial, hold_class
from tests.browser.steps import wait_until


def in_own_thread(coroutine):
    """Playwright's event loop occupies this thread."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()


async def open_and_drop(server, link, once):
    """Open a link, and drop the connection ``once`` a condition holds."""
    async with dial(server) as connection:
        await Visitor(connection, link).ask()
        reading = asyncio.create_task(read_all(connection))
        await asyncio.to_thread(wait_until, once)
    await reading


async def read_all(connection):
    async for _ in connection:
        pass


@contextmanager
def workers_paused(server):
    workers = psutil.Process(server.pid).children()
    for worker in workers:
        worker.suspend()
    try:
        yield
    finally:
        for worker in workers:
            worker.resume()


def test_a_small_class_gets_its_answers(server):
    record = in_own_thread(hold_class(server, "/?n=200&methods=lbe-lf", 5, 2, pause=0.1))
    assert (record.errors, len(record.moves)) == ([], 10)


def test_a_dropped_connection_stops_a_fit_in_the_server(server, endless_events):
    in_own_thread(open_and_drop(server, "/?n=100&methods=endless:endless", once=endless_events))
    wait_until(lambda: endless_events() == ["began", "stopped"])


def test_a_dropped_connection_withdraws_its_job_from_the_workers(saving_server):
    """A job's file stands for as long as it is wanted, and paused workers cannot finish it.

    That a worker stops a withdrawn job is tested with the workers, in tests/dashboard.
    """

    def jobs():
        return list(saving_server.temporary_folder.glob("pucore-job-*"))

    async def train_a_network():
        async with dial(saving_server) as connection:
            await Visitor(connection, "/?n=100&methods=lbe-mlp").timed()

    in_own_thread(train_a_network())  # This starts the workers.
    wait_until(lambda: not jobs())
    with workers_paused(saving_server):
        # The replay waits for this one network, and for no linear fit in a worker.
        link = "/?n=100&seed=1&tab=watch&replay=lbe-mlp"
        in_own_thread(open_and_drop(saving_server, link, once=jobs))
        wait_until(lambda: not jobs())
