import pytest
import redis
from django.conf import settings

from accounts.base import background


@pytest.fixture
def broker(stack):
    with redis.from_url(settings.REDIS_URL) as client:
        client.flushall()
        yield client
        client.flushall()


def test_wake_ups_do_not_pile_up_in_front_of_scheduled_tasks(broker):
    for _ in range(50):
        background.wake("ingest.tasks.run_jobs")
    assert broker.llen("celery") == background.ENOUGH_WAITING
