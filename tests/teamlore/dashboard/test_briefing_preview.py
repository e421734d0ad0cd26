def test_the_preview_takes_files_and_says_why_each_line_is_there(owner, person):
    owner.remember("Never log <b>card</b> numbers.", pinned=True)
    owner.remember("Buttons come from the kit.", paths=["web/"])
    owner.remember("Handlers return problems.", paths=["api/"])
    page = person.see("briefing", task="Fix the login bug", paths="web/login.tsx, README.md")
    assert "It is pinned." in page
    assert "Buttons come from the kit." in page
    assert "<b>" not in page
    assert "Its paths cover these files." in page
    assert "Handlers" not in page
