"""Files in and out, and what undoing and restoring bring back."""

from tests.support import texts, work
from tests.transfer import exported, imported

RULES = "- The pool size is 50.\n- Always run the linter.\n- Never push to main.\n"


def test_one_click_imports_the_previewed_file_into_its_namespace(owner, person):
    file = {"file": ("rules.csv", f"text,kind\nAlways run the linter.,\n{'long ' * 7000},\n")}
    form = {"dry_run": "true", "namespace": "web"}
    job = person.request("POST", person.url("import"), form, files=file).headers["location"]
    work()
    assert "Import the file into web" in person.request("GET", job).text
    assert "Preview of rules.csv" in person.see("jobs")
    assert person.request("POST", f"{job}/import").is_redirect
    work()
    assert texts(owner.memories(namespace="web")) == ["Always run the linter."]
    report = owner.get(f"/jobs/{job.rpartition('/')[2]}")["imported"]
    assert (report["created"], report["refused"], report["dry_run"]) == (1, 1, False)
    assert "Import of rules.csv" in person.see("jobs")
    assert person.request("POST", f"{job}/import").status_code == 409


def test_undoing_an_import_restores_what_it_replaced_and_leaves_what_was_adopted(owner, person):
    old = owner.remember("The pool size is 20.")
    job = imported(owner, RULES, filename="AGENTS.md")
    owner.post(
        "/review/resolve", resolutions=[{"keep": job["memories"][0]["id"], "retire": old["id"]}]
    )
    owner.remember("Always run the linter.")
    page = person.do("undo_import", job["id"])
    assert texts(owner.memories()) == ["Always run the linter.", "The pool size is 20."]
    assert "Forgot 2 memories. Restored 1 memory. 1 memory had been edited or adopted" in page


def test_restoring_what_was_superseded_flags_the_pair(owner, person):
    old = owner.remember("Lunch is at one.")
    middle = owner.remember("Nobody cooks.", supersedes=[old["id"]])
    new = owner.remember("Bring sandwiches.", supersedes=[middle["id"]])
    assert "both are in Review" in person.do("restore", old["id"])
    assert owner.reread(old)["flags"] == [{"reason": "conflict", "other": new["id"]}]


def test_review_and_a_limited_key_hold_through_deleting_and_restoring(team, owner, person):
    owner.post("/namespaces", name="web", review="review_first")
    key = team.service(namespaces=["web"])
    owner.review("approve", key.remember("Tea is free.", namespace="web"))
    person.do("delete_namespace", name="web")
    assert key.remember("Lunch is at one.", namespace="web")["status"] == "pending"
    person.do("restore_namespace", name="web")
    assert texts(key.memories()) == ["Lunch is at one.", "Tea is free."]
    assert key.remember("Use tabs.", namespace="web")["status"] == "pending"


def test_exported_rules_hide_no_doubt_and_a_spreadsheet_may_leave_out_the_retired(owner, person):
    sizes = [owner.remember(f"The pool size is {size}.", kind="fact") for size in (20, 50)]
    owner.review("approve", *sizes, owner.remember("Use pnpm.", kind="fact"))
    owner.remember("Tea is free.", kind="fact")
    owner.forget(owner.remember("Lunch is at one."))
    assert person.see("export", format="markdown").endswith("## Facts\n\n- Use pnpm.\n")
    marked = person.see("export", format="markdown", unsettled="mark")
    assert (marked.count("(in conflict)"), marked.count("(unreviewed) Tea")) == (2, 1)
    assert exported(owner, format="markdown").count("(in conflict)") == 2
    assert "Lunch" in person.see("export", format="csv")
    assert "Lunch" not in person.see("export", format="csv", retired="false")


def test_a_mirrored_rule_names_its_file_and_its_new_fields_are_edited_and_filtered(owner, person):
    rule = imported(owner, RULES, filename="AGENTS.md", sync=True)["memories"][0]
    assert "The next sync overwrites an edit" in person.see("editor", rule["id"])
    memory = owner.remember("Tea is free.")
    person.do("edit", memory["id"], heading="Office", paths="web/**\r\ndocs", standing="yes")
    edited = owner.reread(memory)
    assert (edited["heading"], len(edited["paths"]), edited["standing"]) == ("Office", 2, True)
    for query in [{"having": "paths"}, {"heading": "office"}]:
        page = person.see("memories", **query)
        assert ("Tea is free." in page, "pool size" in page) == (True, False)
    assert "Tea is free." not in person.see("memories", q="is tea free", source="AGENTS.md")
