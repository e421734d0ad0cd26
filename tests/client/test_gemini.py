from teamlore_client.editors.gemini import Gemini


def test_the_briefing_in_front_of_a_prompt_is_no_part_of_it():
    prompt = "<hook_context>▸ Never force-push.</hook_context>\n\nWhy do refunds lose cents?"
    event = Gemini().read({"hook_event_name": "BeforeAgent", "session_id": "1", "prompt": prompt})
    assert event.text.strip() == "Why do refunds lose cents?"
