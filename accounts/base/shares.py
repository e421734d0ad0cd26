"""Share out something limited, such as places in a queue or bytes of memory."""

from collections.abc import Hashable

from accounts.base.errors import RateLimited, Unavailable


class Shares:
    """A holder may take more only while it holds less than is left free.

    So one alone gets half, two get a third each, and a newcomer finds room until all is taken.
    """

    def __init__(self, capacity: int, what: str) -> None:
        self.capacity, self.taken = capacity, 0
        self._what = what
        self._held: dict[Hashable, int] = {}

    def take(self, holder: Hashable, amount: int = 1) -> None:
        """All callers who are not yet known are the one holder `None`."""
        held = self._held.get(holder, 0)
        if held + amount > self.capacity - self.taken:
            if holder is not None and held > self.capacity / 8:
                message = f"You have too many {self._what} under way; send fewer at once."
                raise RateLimited(message, retry_after=1)
            raise Unavailable(f"The service has too many {self._what} in hand; try again shortly.")
        self._held[holder] = held + amount
        self.taken += amount

    def give_back(self, holder: Hashable, amount: int = 1) -> None:
        self.taken -= amount
        if left := self._held.pop(holder, 0) - amount:
            self._held[holder] = left
