"""What an agent should know when work starts, in one call."""

from memory.briefing.service import Briefing, BriefingRequest, brief

__all__ = ["Briefing", "BriefingRequest", "brief"]
