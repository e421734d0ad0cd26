"""Wordings that tell a lesson from the story of one session. A fitted model weighs the groups."""

from memory.text.inference.cues import Cues, plain_words

LESSON_CUES = Cues(
    {
        "own_slip": """compile error, compiler error, compiler errors, compilation, compile,
            syntax error, typo, undefined, undeclared, not defined, unused, not imported,
            missing import, import, imports, importing, redeclared, duplicate declaration,
            type error, type errors, mismatch, arguments, signature, brace, indentation, forgot,
            call sites, callers, cannot find, can not find, no member, accidentally, mistakenly""",
        "lint": """lint, linter, linting, nolint, eslint, ruff, clippy, mypy, gofmt, prettier,
            formatting, warning, warnings, diagnostics""",
        "editing": """edit, edits, editing, edit tool, replace_all, old_string, string replacement,
            string to replace, been read, read the file, reading the file, write tool, re read,
            matches of, sed, re added""",
        "housekeeping": """rebase, rebased, rebasing, merge conflict, merge conflicts, conflict,
            stash, cherry, pushed, committed, pr, prs, pull request, review comments, reviewer,
            comments, commits, ticket""",
        "testing": """test, tests, assertion, assertions, expected, fixture, fixtures, mock, mocks,
            coverage, passing, pass""",
        "effort": """investigated, investigating, diagnosed, traced, verified, verify, analyzed,
            explored, checked, reviewed, examined, attempted, tried, successfully, ran, searched,
            about to, was working, in the middle, needs investigation""",
        "change": """added, adding, updated, updating, changed, removed, removing, created, renamed,
            implemented, refactored, replaced, extracted, simplified, moved, modified, rewrote""",
        "request": """user asked, user requested, user wanted, user wants to, user reported,
            request, can you, could you, please""",
        "ruling": """user chose, user decided, user prefers, user preferred, user corrected,
            user clarified, user confirmed, user rejected, user explicitly, user pointed out,
            user feedback, user said, user insisted, explicitly, intentional, intentionally,
            by design, accepted, acceptable, decision, constraint, preference, rule""",
        "insight": """root cause, discovered, discovery, insight, turns out, turned out, the cause,
            caused by, important, critical, gotcha, key finding, limitation, known issue,
            workaround, worked around, learned, subtle""",
        "behaviour": """does not, do not, can not, never, always, only, silently, ignores, returns,
            requires, treats, defaults, expects, must""",
        "surroundings": """version, versions, macos, windows, linux, docker, container, ci, path,
            permission, permissions, environment, env, port, network, proxy, cache, cached,
            sandbox, installed, install, sdk, api, library, upstream, production, timeout,
            rate limit, config, credentials, certificate, profile""",
        "severity": "^ high, ^ medium, ^ low, ^ p0, ^ p1, ^ p2, ^ p3, ^ nit, ^ minor, ^ major",
        "absence": "^ no, ^ none, were stated, no errors, no issues",
        "gain": """optimization, optimized, performance, faster, cleaner, cleanup, improved,
            improvement, better, consistent, consistency""",
    }
)
LEAD_WORDS = 9

_INCIDENTS = frozenset({"own_slip", "lint", "editing", "severity", "effort"})


def is_incidental(text: str) -> bool:
    """Whether it opens with a slip of the session's own, and draws nothing from it.

    "Unused import: fixed by removing it" has the very shape of a lesson, which misleads a model.
    """
    words = plain_words(text)
    groups = set(LESSON_CUES.find(words))
    is_incident = "editing" in groups or _INCIDENTS.intersection(
        LESSON_CUES.find(words[:LEAD_WORDS])
    )
    is_idle = bool(is_incident) and groups.isdisjoint({"insight", "ruling"})
    return is_idle or is_raw_message(text)


def is_raw_message(text: str) -> bool:
    """What the user typed means little without the turn that it answered, unless it is a rule."""
    return text.startswith(('"', "“")) and {"always", "never"}.isdisjoint(plain_words(text))
