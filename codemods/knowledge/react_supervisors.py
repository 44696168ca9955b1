"""When a graph's supervisor must stay on `create_react_agent`, in either language."""

from codemods.knowledge.codes.sites import UNUSUAL_STATE
from codemods.knowledge.codes.typescript import NOT_IN_CREATE_AGENT, STATE_NEEDS_GRAPH
from codemods.knowledge.codes.upgrade import VERSIONS_KEPT
from codemods.model.sites import Site

_BEYOND_CREATE_AGENT = (UNUSUAL_STATE, STATE_NEEDS_GRAPH, NOT_IN_CREATE_AGENT, VERSIONS_KEPT)


def needs_react_agent(site: Site) -> bool:
    """Whether `create_agent` would change something that the site is coupled to."""
    if site.reads_inner_nodes:
        return True
    return any(coupling.code in _BEYOND_CREATE_AGENT for coupling in site.couplings)


def keeps_versions(site: Site) -> bool:
    """Whether its project stays below LangChain 1.x, which has no `create_agent`."""
    return any(coupling.code is VERSIONS_KEPT for coupling in site.couplings)
