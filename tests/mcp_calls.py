"""A valid call of every tool and action of every dialect, for the tests that walk them all."""

from teamlore.mcp.dialects import DIALECTS
from tests.mcp_support import Agent, text_of

TOPIC = "Project Heron scheduler"


def every_tool():
    """By path and name, where an action is `tool.action`."""
    return {
        (path, tool.name if action is tool else f"{tool.name}.{action.name}"): action
        for path, dialect in DIALECTS.items()
        for tool in dialect.tools
        for action in (tool.actions if tool.actions and tool.name != "plur_admin" else [tool])
    }


def as_call(name, arguments):
    tool, _, action = name.partition(".")
    return tool, arguments | ({"action": action} if action else {})


def calls(memory, concept, job, episode):
    """Takes the ids that the calls name."""
    one, of_concept, of_job = {"id": memory}, {"concept_id": concept}, {"job_id": job}
    text = "Project Heron launches from the Lisbon cluster on Tuesdays."
    mnemo = {
        "search": {"query": TOPIC, "include_archived": True},
        "get": one,
        "add": {"content": text},
        "capture": {"text": text},
        "list": {"limit": 100},
        "update": one | {"content": "Changed."},
        "delete": one,
        "stats": {},
        "archived": {},
        "restore": one,
        "archive_now": {},
        "as_of": {"as_of": "2100-01-01"},
        "entity_search": {"name": "heron"},
        "entity_graph": {"name": "Project Heron"},
        "history": {"entity_id": concept},
        "consolidate": {"category": "general"},
        "export": {},
        "import": {"data": [{"id": memory, "content": "Imported."}]},
    }
    observed = {"content": text, "source_entity": "me", "about_entity": "heron"}
    by_path = {
        "/mcp": {
            "briefing": {"task": TOPIC},
            "recall": {"query": TOPIC},
            "remember": {"text": text},
            "revise": one | {"text": "Changed."},
            "feedback": one | {"signal": "wrong"},
            "forget": one,
            "ingest": {"text": text},
            "explore": {},
        },
        "/mcp/pensyve": {
            "pensyve_recall": {"query": TOPIC, "entity": "heron"},
            "pensyve_remember": {"entity": "heron", "fact": text},
            "pensyve_episode_start": {"participants": ["me"]},
            "pensyve_observe": {"episode_id": episode} | observed,
            "pensyve_episode_end": {"episode_id": episode},
            "pensyve_inspect": {"entity": "heron"},
            "pensyve_forget": {"entity": "heron"},
            "pensyve_status": {},
            "pensyve_account": {},
            "pensyve_consolidate": {},
        },
        "/mcp/mnemo": {f"memory.{action}": arguments for action, arguments in mnemo.items()}
        | {
            f"{action}_memory": mnemo[action]
            for action in ("add", "search", "update", "delete", "restore")
        }
        | {
            f"{action}_memories": mnemo[action]
            for action in ("list", "archived", "export", "import", "consolidate")
        }
        | {"memory_stats": {}},
        "/mcp/kappa": {
            "session_context": {},
            "session_ingest": {"text": text},
            "search": {"query": "scheduler", "min_similarity": 0.1},
            "concept.details": of_concept | {"include_diversity": True},
            "concept.related": of_concept,
            "concept.connect": {"from_query": "Project Heron", "to_query": "scheduler"},
            "concept.add_evidence": of_concept | {"evidence_text": text},
            "concept.lifetime": of_concept,
            "ingest.text": {"text": text, "ontology": "ops"},
            "job.status": of_job,
            "job.list": {},
            "job.approve": of_job,
            "job.cancel": of_job,
            "job.delete": of_job | {"force": True},
            "ontology.list": {},
            "ontology.info": {"ontology_name": "ops"},
            "epoch": {},
            "source": {"source_id": f"{job}_chunk1"},
        },
        "/mcp/plur": {
            "plur_session_start": {"task": TOPIC},
            "plur_session_end": {"summary": text, "engram_suggestions": [], "session_id": episode},
            "plur_learn": {"statement": text, "scope": "team:a"},
            "plur_recall": {"query": TOPIC, "include_episodes": True},
            "plur_feedback": one | {"signal": "neutral"},
            "plur_forget": one,
            "plur_status": {},
            "plur_admin": {"action": "plur_capture", "args": {"summary": text}},
            "plur_recall_hybrid": {"query": TOPIC, "scope": "team:a"},
            "plur_inject": {"task": TOPIC},
            "plur_inject_hybrid": {"task": TOPIC},
            "plur_similarity_search": {"query": TOPIC},
            "plur_learn_batch": {"engrams": [{"statement": text, "scope": "team:a"}]},
            "plur_pin": one,
            "plur_capture": {"summary": text},
            "plur_timeline": {},
            "plur_history": {},
            "plur_session_scope": {"op": "set", "scope": "team:a", "session_id": episode},
        },
    }
    return {(path, name): call for path, tools in by_path.items() for name, call in tools.items()}


def make(caller, table):
    """Each call's result, by the table's keys."""
    results = {}
    for path in dict.fromkeys(key[0] for key in table):
        keys = [key for key in table if key[0] == path]
        agent = Agent(caller, f"{path}?profile=full" if path == "/mcp/plur" else path)
        answers = agent.results([as_call(key[1], table[key]) for key in keys])
        results |= zip(keys, answers, strict=True)
    return results


def failure_of(result):
    """mnemo's failures are ordinary results."""
    if result.is_error:
        return text_of(result)
    return (result.structured_content or {}).get("error")
