"""Provider token formats from detect-secrets. Only its patterns are used: nothing goes online."""

import re
from functools import cache

from memory.text.secrets.rule import Rule

_LONG_RUN = re.compile(r"[\w-]{20}", re.ASCII)


def library_rules(text: str) -> list[Rule]:
    """The library is slow to import, so it waits for a text that could hold one of its tokens."""
    return _load() if _LONG_RUN.search(text) else []


@cache
def _load() -> list[Rule]:
    from detect_secrets.plugins.aws import AWSKeyDetector
    from detect_secrets.plugins.discord import DiscordBotTokenDetector
    from detect_secrets.plugins.github_token import GitHubTokenDetector
    from detect_secrets.plugins.gitlab_token import GitLabTokenDetector
    from detect_secrets.plugins.mailchimp import MailchimpDetector
    from detect_secrets.plugins.pypi_token import PypiTokenDetector
    from detect_secrets.plugins.sendgrid import SendGridDetector
    from detect_secrets.plugins.slack import SlackDetector
    from detect_secrets.plugins.square_oauth import SquareOAuthDetector
    from detect_secrets.plugins.stripe import StripeDetector
    from detect_secrets.plugins.telegram_token import TelegramBotTokenDetector

    # The other plugins match more or less than the secret, or take quadratic time.
    patterns = {
        "aws_access_key": AWSKeyDetector.denylist[:1],
        "discord_token": DiscordBotTokenDetector.denylist,
        "github_token": GitHubTokenDetector.denylist,
        "gitlab_token": GitLabTokenDetector.denylist,
        "mailchimp_key": MailchimpDetector.denylist,
        "pypi_token": PypiTokenDetector.denylist,
        "sendgrid_key": SendGridDetector.denylist,
        "slack_token": SlackDetector.denylist,
        "square_secret": SquareOAuthDetector.denylist,
        "stripe_key": StripeDetector.denylist,
        "telegram_token": TelegramBotTokenDetector.denylist,
    }
    return [Rule(kind, _with_tail(p)) for kind, denylist in patterns.items() for p in denylist]


def _with_tail(pattern: re.Pattern[str]) -> re.Pattern[str]:
    """A detector may stop once it is sure; a redactor has to take the rest of the token too."""
    return re.compile(rf"(?:{pattern.pattern})[A-Za-z0-9_-]*", pattern.flags)
