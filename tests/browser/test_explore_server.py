"""Visitors who speak to the server as a browser would, with no page."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.error import HTTPError

import psutil
import pytest

from benchmarks.classroom import Visitor, dial, hold_class, post
from tests.browser.steps import wait_until


def in_own_thread(coroutine):
    """Playwright's event loop occupies this thread."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()


async def open_and_drop(server, link, once):
    """Open a link, and drop the connection ``once`` a condition holds."""
    async with dial(server) as connection:
        await Visitor(server, connection, link).ask()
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
    in_own_thread(
        open_and_drop(server, "/?n=100&tab=closer&focus=endless:endless", once=endless_events)
    )
    wait_until(lambda: endless_events() == ["began", "stopped"])


def test_a_dropped_connection_withdraws_its_job_from_the_workers(saving_server):
    """A job's file stands for as long as it is wanted, and paused workers cannot finish it.

    That a worker stops a withdrawn job is tested with the workers, in tests/dashboard.
    """

    def jobs():
        return list(saving_server.temporary_folder.glob("pucore-job-*"))

    async def train_a_network():
        async with dial(saving_server) as connection:
            await Visitor(saving_server, connection, "/?n=100&methods=lbe-mlp").settle()

    in_own_thread(train_a_network())  # This starts the workers.
    wait_until(lambda: not jobs())
    with workers_paused(saving_server):
        # The replay waits for this one network, and for no linear fit in a worker.
        link = "/?n=100&seed=1&tab=watch&replay=lbe-mlp"
        in_own_thread(open_and_drop(saving_server, link, once=jobs))
        wait_until(lambda: not jobs())


def test_a_frame_needs_a_ticket_and_passes_the_limits_of_a_link(server):
    async def ask():
        async with dial(server) as connection:
            await (visitor := Visitor(server, connection, "/?methods=naive")).run_page()
            absurd = {"n": -5, "pi": 7, "kappa": "nan", "shape": "uploaded", "methods": "os:system"}
            return visitor.stage["ticket"], await visitor.frame(**absurd)

    ticket, frame = in_own_thread(ask())
    assert frame["sections"][0]["panels"][0]["note"] == "3 labeled, 97 unlabeled"
    refused = [({}, 410), ({"ticket": "guess", "turn": 1}, 410), ({"regions": "1_" * 20_000}, 413)]
    for query, status in [*refused, ({"ticket": ticket, "turn": "x"}, 410)]:
        with pytest.raises(HTTPError, match=str(status)):
            post(server.url, query)
    assert post(server.url, {"ticket": ticket, "turn": 0}) == b"", "a newer request came first"
    assert json.loads(post(server.url, {"ticket": ticket, "turn": 2, "n": 100}))["sections"]
