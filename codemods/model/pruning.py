"""Which files' helpers a run may prune."""

from collections.abc import Callable, Iterable

from codemods.model.forms import Form
from codemods.model.options import Options
from codemods.model.sites import Site


def pruning_scope(sites: Iterable[Site], options: Options) -> Callable[[str], bool] | None:
    """Make the test for the files whose helpers are pruned. None if there are none.

    Those are the files in which migrated code changes, or with `--simplify` all that are selected.
    """
    changed: set[str] = set()
    for site in sites:
        if site.changes and site.current is not Form.LIBRARY:
            changed |= site.paths
    if options.simplify and "supervisor" in options.rules:
        return lambda path: path in changed or options.selects(path)
    return changed.__contains__ if changed else None
