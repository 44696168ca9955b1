"""What a class of the app's own gives to `with ... as`."""

import pytest

from tests.codemods.rules.apps import files_of
from tests.support import migrated

APP = """
class Resources:
    async def {method}(self):
        return app, load()
async def main():
    {keyword} Resources() as (graph, saver):
        {use}
"""


def site_for(use, method="__aenter__", keyword="async with"):
    source = APP.format(use=use, method=method, keyword=keyword)
    return migrated(files_of("python", source))[0].sites[0]


@pytest.mark.parametrize(
    ("method", "keyword"), [("__enter__", "with"), ("__aenter__", "async with")]
)
def test_a_graph_is_followed_out_of_a_context_manager(method, keyword):
    assert site_for('send(graph.invoke(ask)["messages"][-4])', method, keyword).target == "graph"


def test_so_is_a_checkpointer():
    assert site_for("workflow.compile(checkpointer=saver)").threads_stored_at
