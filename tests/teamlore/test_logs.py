from teamlore.logs import trace_without_messages


def test_a_logged_exception_shows_where_it_happened_but_not_its_message():
    stored_text = "zebra-" + "7731"
    try:
        int(stored_text)
    except ValueError as error:
        trace = trace_without_messages(error)
    assert "int(stored_text)" in trace
    assert "ValueError" in trace
    assert stored_text not in trace
