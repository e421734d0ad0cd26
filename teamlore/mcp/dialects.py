"""Every MCP endpoint, by its path."""

from teamlore.mcp.dialect import Dialect
from teamlore.mcp.kappa import Kappa
from teamlore.mcp.mnemo import Mnemo
from teamlore.mcp.native import Native
from teamlore.mcp.pensyve import Pensyve
from teamlore.mcp.plur import Plur

DIALECTS: dict[str, Dialect] = {
    "/mcp": Native(),
    "/mcp/pensyve": Pensyve(),
    "/mcp/mnemo": Mnemo(),
    "/mcp/kappa": Kappa(),
    "/mcp/plur": Plur(),
}
