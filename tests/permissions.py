"""Every REST route and dashboard page: the least that it takes, and a request that is valid.

A request's `{memory}` and the like are things made for it, so no row depends on another.
"""

import uuid
from functools import cached_property

from accounts import members
from accounts.principal import Principal
from memory.models import Session
from tests.people import OAuthClient, Person
from tests.support import an_email, work

# A person manages their own credentials in any role, but a key must be able to write.
READ, OWN, WRITE, ADMIN, OWNER = "read", "own", "write", "admin", "owner"

ROUTES = {
    "GET memories": (READ,),
    "POST memories": (WRITE, {"text": "{word}"}),
    "POST memories/batch": (WRITE, {"memories": [{"text": "{word}"}]}),
    "POST memories/forget": (WRITE, {"tag": "none"}),
    "POST memories/move": (ADMIN, {"ids": ["{memory}"], "namespace": "other"}),
    "POST memories/promote": (WRITE, {"ids": ["{private}"]}),
    "GET memories/{memory}": (READ,),
    "PATCH memories/{memory}": (WRITE, {"entity": "x"}),
    "DELETE memories/{memory}": (WRITE,),
    "POST memories/{forgotten}/restore": (WRITE,),
    "POST memories/{memory}/archive": (WRITE,),
    "POST memories/{memory}/feedback": (WRITE, {"signal": "helpful"}),
    "GET memories/{memory}/history": (READ,),
    "POST memories/{memory}/purge": (ADMIN,),
    "POST changes/{change}/undo": (ADMIN,),
    "GET review": (READ,),
    "POST review": (ADMIN, {"action": "approve", "ids": ["{memory}"]}),
    "POST review/resolve": (ADMIN, {"resolutions": [{"keep": "{memory}", "retire": "{rival}"}]}),
    "POST recall": (READ, {"query": "x"}),
    "POST hints": (READ, {"prompt": "x"}),
    "POST briefing": (READ,),
    "POST sources/search": (READ, {"query": "x"}),
    "GET status": (READ,),
    "POST ingest": (WRITE, {"text": "{word}"}),
    "GET jobs": (READ,),
    "GET jobs/{job}": (READ,),
    "POST jobs/{job}/approve": (ADMIN,),
    "POST jobs/{job}/cancel": (ADMIN,),
    "POST jobs/{stopped_job}/retry": (ADMIN,),
    "POST jobs/{imported}/undo": (ADMIN,),
    "POST import": (WRITE, [{"text": "{word}"}]),
    "GET mirrors": (READ,),
    "GET export": (READ,),
    "GET subjects": (ADMIN,),
    "GET subjects/{subject}/export": (READ,),
    "DELETE subjects/{subject}": (ADMIN,),
    "GET concepts": (READ,),
    "GET concepts/{concept}": (READ,),
    "GET concepts/{concept}/neighbours": (READ,),
    "GET concepts/{concept}/path/{concept}": (READ,),
    "GET ontologies": (READ,),
    "GET namespaces": (READ,),
    "POST namespaces": (ADMIN, {"name": "{word}"}),
    "POST namespaces/rename": (ADMIN, {"name": "{namespace}", "to": "{word}"}),
    "POST namespaces/merge": (ADMIN, {"name": "{namespace}", "to": "default"}),
    "POST namespaces/delete": (ADMIN, {"name": "{namespace}"}),
    "POST namespaces/restore": (ADMIN, {"name": "{deleted_namespace}"}),
    "POST namespaces/reread": (ADMIN, {"name": "{namespace}"}),
    "POST namespaces/reread/undo": (ADMIN, {"name": "{namespace}"}),
    "POST namespaces/{namespace}/tree": (WRITE, f"100644 blob {'0' * 40}\tREADME.md\n"),
    "GET maintenance": (READ,),
    "GET me": (READ,),
    "GET keys": (READ,),
    "POST keys": (OWN, {"name": "x", "scope": "read"}),
    "DELETE keys/{own_key}": (OWN,),
    "POST keys/{own_key}/rotate": (OWN,),
    "GET clients": (READ,),
    "DELETE clients/{own_client}": (OWN,),
    "GET members": (READ,),
    "PATCH members/{member}": (ADMIN, {"role": "viewer"}),
    "DELETE members/{member}": (ADMIN,),
    "GET invitations": (ADMIN,),
    "POST invitations": (ADMIN,),
    "DELETE invitations/{invitation}": (ADMIN,),
    "GET usage": (ADMIN,),
    "GET audit": (ADMIN,),
    "GET webhooks": (ADMIN,),
    "POST webhooks": (ADMIN, {"url": "{own_address}"}),
    "GET webhooks/{webhook}": (ADMIN,),
    "PATCH webhooks/{webhook}": (ADMIN, {"enabled": False}),
    "DELETE webhooks/{webhook}": (ADMIN,),
    "POST webhooks/{webhook}/rotate": (ADMIN,),
    "POST webhooks/{webhook}/test": (ADMIN,),
    "GET webhooks/{webhook}/deliveries": (ADMIN,),
    "POST webhooks/{webhook}/deliveries/{delivery}/resend": (ADMIN,),
    "POST members/{member}/transfer": (OWNER,),
    "POST team/delete": (OWNER, {"confirm": "{slug}"}),
}

PAGES = {
    "GET ": (READ,),
    "GET briefing": (READ,),
    "GET connect": (READ,),
    "POST connect": (OWN, {"name": "x", "scope": "read"}),
    "GET connect/{own_key}": (OWN,),
    "GET review": (READ,),
    "GET review/waiting": (READ,),
    "POST review/mail": (ADMIN, {"wanted": "true"}),
    "POST review/decide": (ADMIN, {"action": "approve", "item": "{memory}:1"}),
    "POST review/resolve": (ADMIN, {"keep": "{memory}", "retire": "{rival}"}),
    "POST changes/{change}/undo": (ADMIN,),
    "GET memories": (READ,),
    "POST memories/add": (WRITE, {"text": "{word}"}),
    "GET memories/{memory}": (READ,),
    "POST memories/answer": (WRITE, {"text": "{word}", "question": "why"}),
    "POST memories/keep": (WRITE, {"passage": "{passage}"}),
    "GET memories/{memory}/editor": (READ,),
    "POST memories/{memory}/edit": (WRITE, {"text": "{word}"}),
    "POST memories/{memory}/pin": (ADMIN, {"pinned": "true"}),
    "POST memories/{memory}/archive": (WRITE,),
    "POST memories/{memory}/forget": (WRITE,),
    "POST memories/{forgotten}/restore": (WRITE,),
    "POST memories/{memory}/supersede": (WRITE, {"text": "{word}"}),
    "POST memories/{private}/promote": (WRITE,),
    "GET memories/{memory}/move?namespace=other": (ADMIN,),
    "POST memories/{memory}/move": (ADMIN, {"namespace": "other"}),
    "GET memories/{memory}/purge": (ADMIN,),
    "POST memories/{memory}/purge": (ADMIN,),
    "GET concepts": (READ,),
    "GET concepts/{concept}": (READ,),
    "GET subjects": (ADMIN,),
    "GET subjects/memories?subject={subject}": (ADMIN,),
    "GET subjects/export?subject={subject}": (READ,),
    "POST subjects/erase": (ADMIN, {"subject": "{subject}", "confirm": "{subject}"}),
    "GET sessions": (READ,),
    "GET sessions/{session}": (READ,),
    "GET jobs": (READ,),
    "POST jobs/ingest": (WRITE, {"text": "{word}"}),
    "GET jobs/{job}": (READ,),
    "POST jobs/{job}/approve": (ADMIN,),
    "POST jobs/{job}/cancel": (ADMIN,),
    "POST jobs/{stopped_job}/retry": (ADMIN,),
    "POST jobs/{imported}/undo": (ADMIN,),
    "POST jobs/{own_preview}/import": (WRITE,),
    "GET transfer": (READ,),
    "POST transfer/import": (WRITE, {"file": b"- Always run the linter.\n"}),
    "GET transfer/export": (READ,),
    "GET settings": (READ,),
    "POST settings/rename": (ADMIN, {"name": "Renamed"}),
    "GET settings/usage": (ADMIN,),
    "GET settings/audit": (ADMIN,),
    "GET settings/namespaces": (READ,),
    "GET settings/namespaces/policy?name={namespace}": (ADMIN,),
    "GET settings/namespaces/merge?name={namespace}&to=default": (ADMIN,),
    "GET settings/namespaces/delete?name={namespace}": (ADMIN,),
    "POST settings/namespaces/policy": (ADMIN, {"name": "{namespace}", "review": "review_first"}),
    "POST settings/namespaces/rename": (ADMIN, {"name": "{namespace}", "to": "{word}"}),
    "POST settings/namespaces/merge": (ADMIN, {"name": "{namespace}", "to": "default"}),
    "POST settings/namespaces/delete": (ADMIN, {"name": "{namespace}"}),
    "POST settings/namespaces/restore": (ADMIN, {"name": "{deleted_namespace}"}),
    "GET settings/namespaces/reread?name={namespace}": (ADMIN,),
    "POST settings/namespaces/reread": (ADMIN, {"name": "{namespace}"}),
    "POST settings/namespaces/reread/undo": (ADMIN, {"name": "{namespace}"}),
    "GET settings/members": (READ,),
    "POST settings/members": (ADMIN,),
    "POST settings/members/{member}/role": (ADMIN, {"role": "viewer"}),
    "GET settings/members/{member}/remove": (ADMIN,),
    "POST settings/members/{member}/remove": (ADMIN,),
    "POST settings/invitations/{invitation}/withdraw": (ADMIN,),
    "GET settings/keys": (READ,),
    "POST settings/keys/{own_key}/rotate": (OWN,),
    "POST settings/keys/{own_key}/limits": (OWN, {"namespaces": "default"}),
    "POST settings/keys/{own_key}/revoke": (OWN,),
    "POST settings/clients/{own_client}/revoke": (OWN,),
    "GET settings/webhooks": (ADMIN,),
    "POST settings/webhooks": (ADMIN, {"url": "{own_address}", "events": "job.ended"}),
    "GET settings/webhooks/{webhook}": (ADMIN,),
    "POST settings/webhooks/{webhook}/change": (
        ADMIN,
        {"url": "{own_address}", "events": "job.ended"},
    ),
    "POST settings/webhooks/{webhook}/switch": (ADMIN,),
    "POST settings/webhooks/{webhook}/rotate": (ADMIN,),
    "POST settings/webhooks/{webhook}/delete": (ADMIN,),
    "POST settings/webhooks/{webhook}/test": (ADMIN,),
    "POST settings/webhooks/{webhook}/resend/{delivery}": (ADMIN,),
    "POST settings/members/{member}/transfer": (OWNER,),
    "GET settings/delete": (OWNER,),
    "POST settings/delete": (OWNER, {"confirm": "{slug}"}),
}


class Things:
    """The team's owner makes each when it is first named. `holder` has the caller's own things."""

    def __init__(self, team, holder, concept):
        self.team, self.owner, self.holder = team, team.owner, holder
        self.slug, self.concept = team.model.slug, concept

    def fill(self, template):
        if isinstance(template, dict):
            return {name: self.fill(value) for name, value in template.items()}
        if isinstance(template, list):
            return [self.fill(item) for item in template]
        return template.format_map(self) if isinstance(template, str) else template

    def __getitem__(self, name):
        return getattr(self, name)

    @property
    def word(self):
        return f"w{uuid.uuid4().hex[:8]}"

    @cached_property
    def memory(self):
        return self.owner.remember(self.word)["id"]

    @cached_property
    def subject(self):
        return self.owner.remember(self.word, subject=self.word)["subject"]

    @cached_property
    def rival(self):
        return self.owner.remember(self.word)["id"]

    @cached_property
    def forgotten(self):
        return self.owner.forget({"id": self.rival})["id"]

    @cached_property
    def change(self):
        return self.owner.last_change({"id": self.forgotten})

    @cached_property
    def private(self):
        """One who cannot write has none, and is refused before that matters."""
        response = self.holder.request("POST", "/memories", {"text": self.word, "namespace": "@me"})
        return response.json().get("id", self.memory)

    @cached_property
    def job(self):
        self.owner.post("/namespaces", name="held", approve_above_words=1)
        return self.owner.post("/ingest", text=f"{self.word} and more", namespace="held")["id"]

    @cached_property
    def passage(self):
        """Of the text that gave `concept`."""
        found = self.owner.post("/recall", query="Heron", sources=True, min_score=0)
        return found["sources"][0]["id"]

    @cached_property
    def stopped_job(self):
        return self.owner.post(f"/jobs/{self.job}/cancel")["id"]

    @cached_property
    def imported(self):
        return self.owner.ok("POST", "/import", [{"text": self.word}])["id"]

    @cached_property
    def own_preview(self):
        """One who cannot write has none, and is refused before that matters."""
        person, file = Person(self.team, self.holder), {"file": ("a.md", f"- Use {self.word}.")}
        sent = person.request("POST", person.url("import"), {"dry_run": "true"}, files=file)
        work()
        return sent.headers.get("location", self.memory).rpartition("/")[2]

    @cached_property
    def session(self):
        self.owner.remember(self.word, session=(key := self.word))
        with self.team.entered():
            return Session.objects.get(key=key).uuid

    @cached_property
    def namespace(self):
        return self.owner.post("/namespaces", name=self.word)["name"]

    @cached_property
    def deleted_namespace(self):
        return self.owner.post("/namespaces/delete", name=self.namespace)["name"]

    @cached_property
    def member(self):
        new = members.NewMember(email=an_email())
        return members.add_member(Principal.operator(self.team.id), new).user_id

    @cached_property
    def invitation(self):
        return self.owner.post("/invitations")["id"]

    @property
    def own_address(self):
        return f"https://localhost:{self.team.http.base_url.port}/"

    @cached_property
    def webhook(self):
        return self.owner.post("/webhooks", url=self.own_address)["id"]

    @cached_property
    def delivery(self):
        return self.owner.post(f"/webhooks/{self.webhook}/test")["id"]

    @cached_property
    def own_key(self):
        return self.team.another_key(self.holder, scope="read").principal.key_id

    @cached_property
    def own_client(self):
        OAuthClient(self.team.http).connect(Person(self.team, self.holder), {"access": "read"})
        return self.holder.get("/clients")["results"][0]["id"]
