"""The arguments that scan, diff and apply share."""

import argparse

from migrate.settings import CONTEXTS, KEEPS, TARGETS


def add_planning_arguments(parser: argparse.ArgumentParser, formats: tuple[str, ...]) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="files or folders (default: the current folder)"
    )
    parser.add_argument("--format", choices=formats, default="text", help="default: text")
    parser.add_argument(
        "--target",
        choices=TARGETS,
        help="workers become tools, or stay nodes of a graph "
        "(default: auto, which takes tools unless other code depends on the nodes)",
    )
    parser.add_argument(
        "--context",
        choices=CONTEXTS,
        help="what a worker sees: the conversation, as before (default), "
        "or only a task that the supervisor writes, which changes behaviour",
    )
    parser.add_argument(
        "--keep",
        choices=KEEPS,
        help="leave the workers' own messages in the conversation "
        "(default: auto, which does unless nothing can read them)",
    )
    for flag, effect in (("--only", "run only these rules"), ("--skip", "leave these rules out")):
        parser.add_argument(
            flag, action="append", metavar="RULE[,RULE]", help=f"{effect}; see --list-rules"
        )
    parser.add_argument(
        "--color",
        choices=("auto", "always", "never"),
        default="auto",
        help="default: auto, which colours a terminal unless NO_COLOR is set",
    )
    parser.add_argument("--list-rules", action=_ListRules, nargs=0, help="list the rules and exit")


def add_simplify(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--simplify",
        action="store_true",
        help="also take each migrated supervisor to the smallest form that is now safe, "
        "and remove the helpers that nothing uses",
    )


class _ListRules(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from codemods.model.options import RULES

        width = max(map(len, RULES))
        print("\n".join(f"{name:{width}}  {summary}" for name, summary in RULES.items()))
        parser.exit()
