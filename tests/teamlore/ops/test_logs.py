import logging

import pytest

from teamlore.ops.logs import JsonFormatter, PlainFormatter, trace_without_messages


def test_a_logged_exception_shows_where_it_happened_but_not_its_message():
    stored_text = "zebra-" + "7731"
    try:
        int(stored_text)
    except ValueError as error:
        trace = trace_without_messages(error)
    assert "int(stored_text)" in trace
    assert "ValueError" in trace
    assert stored_text not in trace


def logged(formatter, logger, message, *arguments):
    return formatter.format(
        logging.LogRecord(logger, logging.ERROR, "", 0, message, arguments, None)
    )


@pytest.mark.parametrize("formatter", [JsonFormatter(), PlainFormatter()])
def test_what_a_library_fills_into_its_message_is_left_out(formatter):
    line = logged(formatter, "celery.app.trace", "Task raised %(exc)s", {"exc": "zebra"})
    assert "Task raised _" in line
    assert "zebra" not in logged(formatter, "django.request", "%s: %s", "Error", "/invite/zebra")
    assert "zebra" not in logged(formatter, "asyncio", "Never retrieved\nfuture: zebra")
    assert "Job 7 failed, tl_..." in logged(formatter, "ingest", "Job %s failed, %s", 7, "tl_abc")
