"""Tell a team's own servers what happened, to the Standard Webhooks specification.

Events are written by triggers on memories, namespaces, flags and jobs, which the migrations named
`webhook_triggers` make. So no writer can forget one, it commits with its change, and it costs no
round trip. `delivering` does the rest.
"""
