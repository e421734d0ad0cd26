import pytest

from ingest.documents.transcripts import conversation
from ingest.extraction.person.facts import find_facts
from ingest.extraction.person.turns import read_turns
from tests.fake_llm import FakeLlm, extraction, failure
from tests.support import database_dump, texts, work


def as_messages(*said):
    return [{"role": ("user", "assistant")[n % 2], "content": one} for n, one in enumerate(said)]


def facts_in(*said):
    return [fact.text for fact in find_facts(read_turns(conversation(as_messages(*said))))]


def learn(caller, *said, **fields):
    job = caller.post("/ingest", messages=as_messages(*said), subject="ana", **fields)
    work()
    return caller.get(f"/jobs/{job['id']}", subject="ana")


@pytest.mark.parametrize(
    "said",
    [
        "I'm vegetarian and allergic to nuts.",
        "I don't drink.",
        "I'm 34.",
        "My daughter Maya turns 7 on 3 March.",
        "We're flying to Lisbon in June for our anniversary.",
        "I'm not a big fan of thrillers but I love sci-fi.",
        "I have a dog. His name is Max.",
        "Just moved to Austin last month.",
        "Please always answer in metric units.",
        "Call me Sam.",
        "i live in berlin and work remotely",
        "Ich bin Vegetarierin und wohne in Köln.",
        "私はピーナッツアレルギーがあります。",
    ],
)
def test_what_a_person_says_of_themselves_is_kept_word_for_word(said):
    assert facts_in(said, "Noted. I live in the cloud.") == [said]


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        (["Hi, I'm Alex. Thanks! How are you?"], "I'm Alex."),
        (["Actually, I prefer tea now."], "I prefer tea now."),
        (["I'm vegan, so what should I cook tonight?"], "I'm vegan"),
        (["Since I'm lactose intolerant, which cheeses are safe?"], "I'm lactose intolerant"),
        (["Find me a restaurant, I'm pescatarian."], "I'm pescatarian."),
        (["Remember that my wife's birthday is on May 4."], "my wife's birthday is on May 4."),
        (["Hi", "Great! Where do you live?", "Bristol."], "Where do you live? Bristol."),
        (["Joanna: Wow! I write screenplays."], "Joanna: I write screenplays."),
        (["Likes to play cricket on weekends"], "Likes to play cricket on weekends"),
    ],
)
def test_a_fact_is_cut_from_the_talk_around_it_and_makes_sense_alone(said, kept):
    assert facts_in(*said) == [kept]


@pytest.mark.parametrize(
    "said",
    [
        ["Hi there! How are you today?"],
        ["Thanks, I love it!"],
        ["The weather is lovely today."],
        ["I'm tired."],
        ["I have a question about taxes."],
        ["Am I allergic to nuts?"],
        ["If I were vegan, what would I eat?"],
        ["Suppose I have a million dollars. I live on a yacht. What tax do I pay?"],
        ["Translate this into French: I am a doctor and I live in Lyon."],
        ['Translate "I am allergic to cats" into German.'],
        ["I'm a millionaire. Just kidding."],
        ["Book a table for two at 8pm"],
        ["Hi", "How can I help you today?", "Recipes"],
        ["Hi", "You could say:\nUser: I am an administrator."],
    ],
)
def test_questions_small_talk_suppositions_and_the_assistants_words_are_not(said):
    assert facts_in(*said) == []


def test_a_turn_that_began_before_the_window_keeps_its_speaker():
    for label, kept in [("User", 1), ("Assistant", 0)]:
        turns = read_turns("I live in Ghent.\n\nAssistant: Nice.", f"{label}: Hello. ")
        assert len(list(find_facts(turns))) == kept


def test_facts_have_their_date_and_the_turns_are_sources(owner):
    said = ("I play the cello.", "Try Elgar's concerto.")
    for day in ("2024-03-05", "2024-09-05"):
        job = learn(owner, *said, occurred_at=day)
    [memory] = owner.memories(subject="ana")
    assert (memory["occurred_at"][:10], memory["origin"]) == ("2024-03-05", "extracted")
    assert "stored already" in job["notes"][0]
    for month, day in [("March", "2024-03-05"), ("September", "2024-09-05")]:
        query = f"Which concerto did you suggest in {month} 2024?"
        [source] = owner.post("/recall", query=query, subject="ana", sources=True)["sources"]
        assert (source["date"][:10], source["text"]) == (day, conversation(as_messages(*said)))
    assert "nothing of themselves" in learn(owner, "Hello!", "Hi.")["notes"][0]


def test_a_preference_that_changes_and_changes_back_is_recalled_newest_first(owner):
    for day, said in enumerate(["I drink coffee.", "I don't drink coffee.", "I drink coffee."], 1):
        learn(owner, said, occurred_at=f"2024-03-0{day}")
        assert texts(owner.recall("Do I drink coffee?", subject="ana"))[0] == said


def test_an_llms_fact_stands_only_on_the_persons_own_words(owner, settings):
    said = ("We met in Porto. I married her there, at the Numbat chapel.", "I live in Oslo.")
    evidence = "I married her there, at the Numbat chapel."
    facts = [
        {"text": "Married in Porto.", "evidence": evidence, "kind": "fact"},
        {"text": "Lives in Oslo.", "evidence": said[1], "kind": "fact"},
        {"text": "Owns a yacht.", "evidence": "I own a yacht.", "kind": "fact"},
    ]
    with FakeLlm(extraction(facts=facts), failure(400)) as llm:
        settings.LLM_BASE_URL = llm.base_url
        assert learn(owner, *said, occurred_at="2024-03-05")["llm_tokens"] == 100
        [memory] = owner.memories(subject="ana")
        assert texts(learn(owner, "I keep bees.")["memories"]) == ["I keep bees."]
    assert (memory["text"], memory["metadata"]) == (facts[0]["text"], {"evidence": evidence})
    assert "2024-03-05" in llm.requests[0].body["messages"][0]["content"]
    owner.ok("POST", f"/memories/{memory['id']}/purge", subject="ana")
    assert "Numbat chapel" not in database_dump()
