"""A TCP proxy on loopback that can cut its connections, or slow them down."""

import asyncio
import random
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class Proxy:
    """It runs in a thread of its own, and so goes on while the benchmark blocks."""

    def __init__(self, connect: Callable[[], Awaitable[Streams]]) -> None:
        self.delay = 0.0
        """Seconds for which each part of each answer is held."""
        self.lost_commits = 0.0
        """The share of Postgres's commits whose answer is replaced by a cut."""
        self._connect, self._open = connect, set[asyncio.StreamWriter]()
        self._loop = asyncio.new_event_loop()
        listening = asyncio.start_server(self._serve, "127.0.0.1", 0)
        self.port: int = self._loop.run_until_complete(listening).sockets[0].getsockname()[1]
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def cut(self) -> None:
        self._loop.call_soon_threadsafe(lambda: [one.transport.abort() for one in self._open])

    async def _serve(self, asked: asyncio.StreamReader, client: asyncio.StreamWriter) -> None:
        try:
            answers, server = await self._connect()
        except OSError:
            client.transport.abort()
            return
        self._open |= {client, server}
        await asyncio.gather(self._pass(asked, server), self._pass(answers, client, is_answer=True))
        self._open -= {client, server}

    async def _pass(
        self, source: asyncio.StreamReader, sink: asyncio.StreamWriter, *, is_answer: bool = False
    ) -> None:
        with suppress(OSError):
            while part := await source.read(1 << 16):
                if is_answer and b"COMMIT\0" in part and random.random() < self.lost_commits:
                    break
                if is_answer and self.delay:
                    await asyncio.sleep(self.delay)
                sink.write(part)
                await sink.drain()
        sink.close()
