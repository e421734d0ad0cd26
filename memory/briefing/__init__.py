"""What an agent should know when work starts, in one call.

`survey` and `fitting` find memories, `gathering` makes them items, and `choosing` keeps what fits.
`hints` adds to it as the work goes on.
"""

from memory.briefing.service import Briefing, BriefingRequest, brief, explain

__all__ = ["Briefing", "BriefingRequest", "brief", "explain"]
