import pytest

from accounts.base.errors import Invalid
from ingest.documents.inputs import MAX_LINES, NewIngest


def test_a_text_of_too_many_lines_is_refused_before_they_are_read():
    with pytest.raises(Invalid, match="text: Send at most 500,000 lines"):
        NewIngest.parse({"text": "Use Redis." + "\n" * (MAX_LINES + 1)})
