import tracemalloc

import pytest

from memory.text.encoding import get_encoder
from memory.text.terms import terms


@pytest.mark.parametrize("first_letter", [0x4E00, 0x0430], ids=["chinese", "russian"])
def test_long_words_leave_nothing_behind(first_letter):
    def read(number):
        word = "".join(chr(first_letter + (place + number) % 30) for place in range(8000))
        get_encoder().encode(word)
        terms(word)

    read(0)
    tracemalloc.start()
    for number in range(1, 5):
        read(number)
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < 30_000
