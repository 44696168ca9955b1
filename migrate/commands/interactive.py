"""`apply --interactive`. What is written is always one whole plan, so it works as any plan does."""

import sys
from dataclasses import replace

from codemods.knowledge.codes.sites import LEFT_ON_REQUEST
from codemods.model.findings import Location
from codemods.model.options import Options
from codemods.model.sites import Site
from codemods.plan import Plan
from migrate.errors import UserError
from migrate.files.tree import DiskTree
from migrate.planning import make_plan
from migrate.reports.output import Output
from migrate.reports.patch import Hunk
from migrate.reports.review import Review, text_hunks
from migrate.reports.sites import print_site
from migrate.reports.summary import print_report

ANSWERS = {
    "yes": "make this change",
    "no": "leave this as it is",
    "all": "make this change and all later ones",
    "done": "leave this and all later ones, and write what you accepted",
    "quit": "write nothing",
}


class Interview:
    def __init__(self, tree: DiskTree, options: Options, output: Output) -> None:
        self._tree = tree
        self._options = options
        self._output = output
        self._review = Review(output)

    def agreed_plan(self) -> Plan:
        whole = make_plan(self._tree, self._options)
        if not whole.changes:
            return whole
        sites = [site for site in whole.sites if site.changes]
        if sites:
            return self._ask_for_each(sites)
        self._preview(whole, None)
        return whole if self._ask("Make this change?") in ("yes", "all") else _unwritten(whole)

    def _ask_for_each(self, sites: list[Site]) -> Plan:
        everyone = frozenset(site.location for site in sites)
        declined, agreed = everyone, None
        for index, site in enumerate(sites):
            trial = self._plan_without(declined - {site.location})
            self._preview(trial, agreed)
            print_site(self._output, site)
            answer = self._ask(f"Migrate supervisor {index + 1} of {len(sites)}?")
            if answer == "yes":
                declined, agreed = declined - {site.location}, trial
            elif answer == "all":
                return self._plan_without(declined - {later.location for later in sites[index:]})
            elif answer in ("done", "quit"):
                agreed = agreed if answer == "done" else None
                break
        return agreed or _unwritten(self._plan_without(everyone))

    def _plan_without(self, declined: frozenset[Location]) -> Plan:
        return make_plan(self._tree, replace(self._options, declined=declined))

    def _preview(self, trial: Plan, agreed: Plan | None) -> None:
        """Show what a yes would add to the changes that are already accepted."""
        earlier = agreed.changes if agreed else []
        seen = {_identity(change.path, hunk) for change in earlier for hunk in text_hunks(change)}
        known = set(agreed.findings if agreed else [])
        findings = [f for f in trial.findings if f not in known and f.code != LEFT_ON_REQUEST]
        elsewhere = self._review.print_changes(
            trial.changes, findings, lambda path, hunk: _identity(path, hunk) not in seen
        )
        print_report(self._output, [], elsewhere)

    def _ask(self, question: str) -> str:
        self._output.section()
        while True:
            self._output.prompt(question, f"[{'/'.join(ANSWERS)}]")
            line = sys.stdin.readline()
            if not line or not sys.stdin.isatty():
                self._output.line()
            if not line:
                raise UserError("the input ended before the last answer. No file changed.")
            typed = line.strip().lower()
            for answer in ANSWERS:
                if typed and answer.startswith(typed):
                    return answer
            for answer, meaning in ANSWERS.items():
                self._output.line((f"{answer[0]}, {answer:4}", "bold"), f"  {meaning}", lead="  ")


def _identity(path: str, hunk: Hunk) -> object:
    """Return what tells a hunk from others. New line numbers shift, so they are no part of it."""
    return path, hunk.old, tuple((row.sign, row.text) for row in hunk.rows)


def _unwritten(plan: Plan) -> Plan:
    return replace(plan, changes=[], commands=[])
