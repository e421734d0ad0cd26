"""The files that a namespace mirrors."""

from django.db.models import Count
from pydantic import BaseModel, Field

from accounts.base.inputs import Input
from accounts.base.paging import Results
from accounts.namespace_names import NamespaceName
from accounts.principal import Principal
from accounts.tenancy import enter_team
from memory import access
from memory.access import namespaces
from memory.models import LIVE


class MirrorListing(Input):
    namespace: NamespaceName | None = Field(None, description="By default, where imports go.")


class Mirror(BaseModel):
    filename: str
    memories: int


class Mirrors(Results[Mirror]):
    pass


def list_mirrors(principal: Principal, listing: MirrorListing) -> Mirrors:
    """A file whose rules have all been retired is no longer mirrored."""
    name = namespaces.destination(principal, listing.namespace)
    with enter_team(principal.team_id):
        engrams = access.visible(principal, [name], field="namespace")
        mirrored = engrams.filter(mirror_digest__isnull=False, status__in=LIVE)
        counts = mirrored.values_list("source").annotate(Count("id")).order_by("source")
        return Mirrors(results=[Mirror(filename=file, memories=count) for file, count in counts])
