from accounts.models.audit import Attributed, AuditEntry
from accounts.models.invitations import Invitation
from accounts.models.keys import ApiKey
from accounts.models.mail import Letter
from accounts.models.oauth import AccessToken, Application, Grant, IDToken, RefreshToken
from accounts.models.replies import StoredReply
from accounts.models.setbacks import Setback
from accounts.models.teams import Membership, Plan, Team, TenantModel
from accounts.models.usage import Usage
from accounts.models.users import User

__all__ = [
    "AccessToken",
    "ApiKey",
    "Application",
    "Attributed",
    "AuditEntry",
    "Grant",
    "IDToken",
    "Invitation",
    "Letter",
    "Membership",
    "Plan",
    "RefreshToken",
    "Setback",
    "StoredReply",
    "Team",
    "TenantModel",
    "Usage",
    "User",
]
