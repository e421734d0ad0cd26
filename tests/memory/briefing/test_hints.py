from memory.models import Use
from tests.support import texts

TRAP = "Refunds must be rounded on the invoice total, because rounding each line loses cents."
REPLY = "After fixing PR feedback, reply to each review comment with the SHA of the fix."
OTHERS = ["Never force-push to main.", "We chose pnpm because npm breaks the lockfile."]
ABOUT_REFUNDS = "Why do refunds lose cents when each invoice line is rounded?"


def hints(caller, **request):
    return texts(caller.ok("POST", "/hints", request)["results"])


def test_a_prompt_gets_what_clearly_applies_and_usually_nothing(owner):
    trap, *_ = owner.remember_all([TRAP, REPLY, *OTHERS])
    assert hints(owner, prompt=ABOUT_REFUNDS) == [TRAP]
    assert hints(owner, prompt="can you fix the review comments on the PR and reply?") == [REPLY]
    assert hints(owner, prompt=ABOUT_REFUNDS, shown=[trap["id"]]) == []
    pasted = "Checks still fail:\n" + "main.go:12: each line is over the total length\n" * 40
    for prompt in ("ok go ahead", "Please translate the landing page.", "*", "???", pasted):
        assert hints(owner, prompt=prompt) == []
    assert hints(owner) == []


def test_a_prompt_is_not_kept_and_only_what_is_shown_counts_as_used(owner, team):
    owner.remember_all([TRAP, *OTHERS])
    hints(owner, prompt="Please translate the landing page.")
    hints(owner, prompt=ABOUT_REFUNDS)
    with team.entered():
        assert [(one.query, len(one.engram_ids)) for one in Use.objects.all()] == [("", 1)]


def test_what_is_disputed_or_is_only_a_turn_is_never_volunteered(owner):
    owner.remember(ABOUT_REFUNDS, kind="episode")
    owner.ok("POST", f"/memories/{owner.remember(TRAP)['id']}/feedback", {"signal": "wrong"})
    assert hints(owner, prompt=ABOUT_REFUNDS) == []


def test_a_file_gets_what_was_written_for_it_or_names_it(owner):
    said = {
        "Indent with tabs.": ["web/"],
        "cart.py must not import the ORM.": [],
        "Keep docs/README.md short.": [],
        "README.md lists the maintainers.": [],
        "The cart is in the src folder.": [],
    }
    for text, paths in said.items():
        owner.remember(text, paths=paths)
    tabs, cart, docs, readme, _ = said
    for file, wanted in {
        "web/a.ts": [tabs],
        "src/cart.py": [cart],
        "src/minicart.py": [],
        "docs/README.md": [docs],
        "README.md": [readme],
        "-": [],
    }.items():
        assert hints(owner, paths=[file]) == wanted, file


def test_the_next_file_gets_the_rules_that_the_first_had_no_room_for(owner):
    rules = ["Use tabs.", "No default exports.", "Name tests for behaviour.", "Avoid enums."]
    owner.remember_all(rules, paths=["web/"])
    first = owner.ok("POST", "/hints", {"paths": ["web/a.ts"]})["results"]
    later = hints(owner, paths=["web/b.ts"], shown=[one["id"] for one in first])
    assert (len(first), sorted(texts(first) + later)) == (3, sorted(rules))
