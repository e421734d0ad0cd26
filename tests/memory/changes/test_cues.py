import json

from accounts.tenancy import enter_team
from memory.models import Engram
from tests.support import database_dump, fields_at_fault, texts
from tests.transfer import exported, imported

CHOICE = "We chose pnpm because npm breaks the lockfile."
QUESTION = "Who tidies up the kitchen on Fridays?"  # Nothing but a cue could link the two.


def found_helpful(caller, memory, query):
    assert memory["text"] in texts(caller.recall(query, min_score=0))
    return caller.feedback(memory, "helpful")


def test_a_cue_finds_a_memory_that_shares_no_word_with_the_query(owner):
    cue = "Which package manager do we use?"
    saved = owner.call_tool("remember", {"text": CHOICE, "cues": [cue]})
    [found] = owner.recall("what is our package manager")
    assert (found["text"], found["cues"], found["excerpt"]) == (CHOICE, [cue], None)
    assert owner.recall("Which database do we use?") == []
    for shown in (saved, owner.call_tool("recall", {"query": "package manager"})):
        assert found["id"] in shown.model_dump_json()
        assert cue not in shown.model_dump_json()


def test_cues_are_edited_and_the_edit_is_undone(owner):
    memory = owner.remember(CHOICE)
    with_versions_of_the_release(owner, owner.edit(memory, cues=[QUESTION]))
    assert texts(owner.recall(QUESTION)) == [CHOICE]
    owner.undo(owner.last_change(memory))
    assert owner.recall(QUESTION) == []


def with_versions_of_the_release(caller, memory):
    with enter_team(caller.principal.team_id):
        for version in Engram.objects.get(uuid=memory["id"]).versions.all():
            del version.content["cues"]
            version.save()


def test_cues_are_bounded_and_redacted(owner):
    many = {"text": CHOICE, "cues": list("abcdef")}
    assert fields_at_fault(owner.request("POST", "/memories", many)) == ["cues"]
    memory = owner.remember(CHOICE, cues=["Why does password=hunter2x9 fail?"])
    assert memory["cues"] == ["Why does password=[REDACTED:password] fail?"]
    for animal in ["ant", "bee", "cat", "dog", "eel", "fox"]:
        learned = found_helpful(owner, memory, f"where is the {animal}")["learned_cues"]
    assert [cue.split()[-1] for cue in learned] == ["bee", "cat", "dog", "eel", "fox"]


def test_a_repeat_adds_its_cues(owner):
    owner.remember(CHOICE, cues=["Why pnpm?"])
    assert owner.remember(CHOICE, cues=[QUESTION])["cues"] == ["Why pnpm?", QUESTION]


def test_a_cue_is_never_compared_as_if_it_were_the_text(owner):
    owner.remember(CHOICE, cues=["We deploy on Fridays"])
    written = owner.remember("We never deploy on Fridays")
    assert written["conflicts"] == written["similar"] == []


def test_a_helpful_query_serves_everyone_and_is_shown_only_to_its_asker(team):
    owner, member = team.owner, team.member()
    memory = owner.remember(CHOICE)
    assert found_helpful(member, memory, QUESTION)["learned_cues"] == [QUESTION]
    seen = [
        owner.recall("who cleans the kitchen", explain=True),
        owner.reread(memory),
        owner.get(f"/memories/{memory['id']}/history"),
        exported(owner),
    ]
    assert texts(seen[0]) == [CHOICE]
    assert "tidies" not in json.dumps(seen)


def test_a_learned_cue_can_be_taken_back(owner):
    memory = owner.remember(CHOICE)
    for take_back in (
        lambda: owner.undo(owner.last_change(memory)),
        lambda: owner.feedback(memory, "irrelevant"),
        lambda: owner.edit(memory, cues=[]),
    ):
        found_helpful(owner, memory, QUESTION)
        assert texts(owner.recall(QUESTION)) == [CHOICE]
        take_back()
        assert owner.recall(QUESTION) == []


def test_cues_move_with_an_export(owner, outsider):
    found_helpful(owner, owner.remember(CHOICE, cues=["Why pnpm?"]), QUESTION)
    imported(outsider, exported(owner))
    [found] = outsider.recall(QUESTION)
    assert (found["cues"], found["learned_cues"]) == (["Why pnpm?"], [QUESTION])


def test_a_purge_takes_its_cues_and_learned_ones_that_quote_it(owner):
    doomed = owner.remember("The vault code is quokka-7731.", cues=["Who has the wombat key?"])
    found_helpful(owner, doomed, "where do numbats live")
    found_helpful(owner, owner.remember(CHOICE), "what is quokka-7731")
    owner.post(f"/memories/{doomed['id']}/purge")
    dump = database_dump()
    assert not [word for word in ("quokka-7731", "wombat key", "numbats") if word in dump]
