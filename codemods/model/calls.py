"""What a supervisor's call says, in terms that both languages share. Site rules judge this."""

from collections.abc import Callable
from dataclasses import dataclass, field

from codemods.model.findings import Location


@dataclass(frozen=True)
class GivenOption:
    """An option in the call. `spelling` is its name in the call's language."""

    spelling: str
    location: Location
    # The value, if it is written out as a string.
    text: str | None = None


@dataclass(frozen=True)
class StateKey:
    """A key that a state schema of the project declares."""

    location: Location
    # Its reducer adds new entries without looking at those that are there.
    appends: bool = False


# The keys of a state, by name. None stands for a schema that cannot be read.
Schema = dict[str, StateKey] | None


@dataclass
class CallFacts:
    # Those that take effect, by the names that Python gives them.
    options: dict[str, GivenOption] = field(default_factory=dict)
    # Those that the library passes over, and its release if that is known.
    ignored: list[GivenOption] = field(default_factory=list)
    release: str = ""
    # False if a spread may bring more options.
    has_all_options: bool = True
    has_options_by_position: bool = False
    # The names of the workers that are certain to be in the team, each as often as it is listed.
    certain_workers: list[str] = field(default_factory=list)
    # The new code takes every worker for a local graph, and one of them cannot be seen to be one.
    assumes_local_workers: bool = False
    # For a site that has tools already: the workers that lack `keep=`. None for an unknown name.
    workers_without_keep: list[str | None] = field(default_factory=list)
    # The project sets a limit on steps, or else runs under a default that a long run can reach.
    sets_step_limit: bool = False
    has_low_default_limit: bool = False
    state: Schema = field(default_factory=dict)
    # By the worker's name, or else by its code.
    worker_states: dict[str, Schema] = field(default_factory=dict)
    # Whether some code gives a state key a value. It searches the project, so it is asked last.
    is_written: Callable[[str], bool] = lambda key: True
