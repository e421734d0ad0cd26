import pytest

from memory.text.forms import indexed, sought
from tests.support import texts

LOOK_ALIKES = [
    ("Release {} changed the invoice layout.", "2.1.0", "2.0.1", "1.2.0"),
    ("The ledger was frozen on {}.", "2025-03-04", "2025-04-03", "2024-03-04"),
    ("The proxy is at {}.", "10.0.1.2", "10.0.2.1", "10.1.0.2"),
    ("The exporter listens on port {}.", "5432", "6432", "5433"),
    ("Validation lives in {}.", "src/api/user.py", "src/user/api.py", "api/src/user.py"),
    ("{} means that the job must be restarted.", "ORA-00942", "ORA-00924", "ORA-00943"),
    ("Alerts go to {}.", "ops@billing.example", "billing@ops.example", "ops@example.billing"),
]


def test_the_exact_thing_comes_before_its_look_alikes(owner):
    owner.remember_all([text.format(one) for text, *things in LOOK_ALIKES for one in things])
    for text, *things in LOOK_ALIKES:
        for thing in things:
            for query in (thing, f"what do we know about {thing}?"):
                assert texts(owner.recall(query))[0] == text.format(thing), query


@pytest.mark.parametrize(
    ("written", "asked"),
    [
        ("v2.1.0", "2.1.0"),
        ("10.0.1.2:8080", "10.0.1.2"),
        ("lodash@4.17.2", "4.17.2"),
        ("2025-03-04T10:00:00", "2025-03-04"),
        ("services\\api\\user.py", "api/user.py"),
    ],
)
def test_a_thing_is_indexed_by_its_parts(written, asked):
    assert f"={asked}" in set(indexed(f"See {written}.")) & set(sought(asked))
