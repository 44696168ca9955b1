"""Takes the secrets out of traces before they are compared or stored, and out of results."""

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any, TypeVar, cast

from equivalence.discovery.loading import Load
from equivalence.known_secrets import known_secrets
from equivalence.privacy import (
    HARMLESS_ARGUMENTS,
    HARMLESS_SETTINGS,
    HARMLESS_TARGETS,
    Privacy,
    without_digests,
)
from equivalence.recording import Recording, Traces
from equivalence.redaction import SECRET_NAME
from equivalence.results import CheckResult, Difference, SideName
from equivalence.scenarios.definitions import Definition, Part
from equivalence.scenarios.trace import Ending, Seen, Setup, Step, Trace
from equivalence.sides import Job

Done = TypeVar("Done")

FIRST_CONCEALED_VERSION = 3
NOT_KEPT = "its message is not kept"
# A model is told these parts of a tool, so a reviewer has to be able to read them.
TOOL_PROSE = ("name", "description", "type", "strict", "parameters")
VALUES_IN_A_SCHEMA = ("default", "examples", "const")


class Concealer:
    """Rewrites the traces of both sides alike, so that they compare as they did."""

    def __init__(self, privacy: Privacy, baseline_version: int | None = None) -> None:
        self._privacy, self._mask = privacy, privacy.mask
        self._version = baseline_version or FIRST_CONCEALED_VERSION
        # The traces share most of their parts. Each original is kept, so that its id stays its own.
        self._done: dict[int, tuple[object, Any]] = {}

    @classmethod
    def for_sides(
        cls, job: Job, *sides: SideName, baseline_version: int | None = None
    ) -> "Concealer":
        """Make one for the sides whose files are at hand. With one side, a baseline is in play."""
        secrets = known_secrets(job.options.analysis, sides, job.settings)
        return cls(Privacy(secrets, is_stored=len(sides) == 1), baseline_version)

    def recording(self, old: Recording) -> Recording:
        return replace(old, traces=self.traces(old.traces))

    def baseline(self, old: Recording) -> Recording:
        """Conceal what an earlier release stored in clear."""
        if old.version >= FIRST_CONCEALED_VERSION:
            return old
        return without_error_messages(self.recording(old))

    def traces(self, traces: Traces) -> Traces:
        return {key: self._trace(trace) for key, trace in traces.items()}

    def result(self, result: CheckResult) -> CheckResult:
        """Mask the texts that came from the app by another way than a trace."""
        shown = self._shown
        return replace(
            result,
            supervisors=tuple(replace(one, reason=shown(one.reason)) for one in result.supervisors),
            failures=tuple(
                replace(one, why=shown(one.why), advice=shown(one.advice))
                for one in result.failures
            ),
            stopped=tuple(replace(one, what=shown(one.what)) for one in result.stopped),
            notes=tuple(map(shown, result.notes)),
            differences=tuple(map(self._difference, result.differences)),
            expected_changes=tuple(
                replace(one, diff=shown(one.diff)) for one in result.expected_changes
            ),
            not_checked=tuple(
                replace(one, names=tuple(map(shown, one.names))) for one in result.not_checked
            ),
        )

    def _shown(self, text: str) -> str:
        return without_digests(self._mask(text))

    def _difference(self, found: Difference) -> Difference:
        shown = self._shown
        return replace(found, text=shown(found.text), old=shown(found.old), new=shown(found.new))

    def _trace(self, trace: Trace) -> Trace:
        return replace(
            trace,
            steps=tuple(map(self._step, trace.steps)),
            endings=tuple(map(self._ending, trace.endings)),
            not_run=self._shown(trace.not_run),
            definitions={name: self._definition(one) for name, one in trace.definitions.items()},
            conversation=tuple(
                replace(one, text=self._shown(one.text)) for one in trace.conversation
            ),
            workings={name: self._all(labels) for name, labels in trace.workings.items()},
            handoffs=tuple(
                replace(one, lost=tuple(map(self._shown, one.lost))) for one in trace.handoffs
            ),
        )

    def _step(self, step: Step) -> Step:
        return replace(
            step,
            setup=step.setup and self._once(step.setup, self._setup),
            seen=self._view(step.seen),
            last=self._mask(step.last),
            keys=self._state(step.keys),
            bound=self._sealed(step.bound),
            text=self._sealed(step.text) if step.tool else self._mask(step.text),
            unmarked=self._all(step.unmarked),
        )

    def _ending(self, ending: Ending) -> Ending:
        return replace(
            ending,
            answer=self._mask(ending.answer),
            wording=self._mask(ending.wording),
            error_text=self._shown(ending.error_text),
            pauses=self._all(ending.pauses),
            stored=self._view(ending.stored),
            unmarked=self._all(ending.unmarked),
            keys=self._state(ending.keys),
        )

    def _setup(self, setup: Setup) -> Setup:
        options = setup.options and self._values(setup.options, HARMLESS_SETTINGS)
        return replace(
            setup,
            prompt=self._mask(setup.prompt),
            tools={name: self._tool(text) for name, text in setup.tools.items()},
            settings=self._values(setup.settings, HARMLESS_SETTINGS),
            options=options,
        )

    def _tool(self, text: str) -> str:
        """Conceal a tool's definition. That of a provider's own tool may hold a server's token."""
        tool = {}
        for name, value in json.loads(text).items():
            if name in TOOL_PROSE:
                tool[name] = self._schema(value)
            else:
                tool[name] = self._privacy.reveal_harmless(value, name, ())
        return _as_text(tool)

    def _schema(self, schema: Any, is_list_of_fields: bool = False) -> Any:
        if isinstance(schema, str):
            return self._mask(schema)
        if isinstance(schema, list):
            return [self._schema(item) for item in schema]
        if not isinstance(schema, dict):
            return schema
        concealed = {}
        for name, value in schema.items():
            is_value = name in VALUES_IN_A_SCHEMA and not is_list_of_fields
            if is_value and value not in schema.get("enum", ()):
                concealed[name] = self._privacy.reveal_harmless(value, name, ())
            else:
                concealed[name] = self._schema(value, name == "properties")
        return concealed

    def _definition(self, definition: Definition) -> Definition:
        def parts(held: tuple[Part, ...]) -> tuple[Part, ...]:
            return tuple(self._once(part, self._part) for part in held)

        return replace(
            definition,
            tools=parts(definition.tools),
            middleware=definition.middleware and parts(definition.middleware),
            hooks=parts(definition.hooks),
            callables=parts(definition.callables),
            targets=self._values(definition.targets, HARMLESS_TARGETS),
        )

    def _part(self, part: Part) -> Part:
        code = part.code
        if self._version < FIRST_CONCEALED_VERSION:
            code = part.code_as_released or code
        # The hashes cover the values that the code closes over, which could be guessed from them.
        is_sealed = bool(code) and self._privacy.is_stored
        return replace(
            part,
            arguments=self._values(part.arguments, HARMLESS_ARGUMENTS),
            code=(self._privacy.hide(code),) if is_sealed else code,
            source=() if is_sealed else self._all(part.source),
        )

    def _view(self, view: tuple[Seen, ...]) -> tuple[Seen, ...]:
        return tuple(self._once(seen, self._seen) for seen in view)

    def _seen(self, seen: Seen) -> Seen:
        label, wording = self._mask(seen.label), self._mask(seen.wording)
        is_same = (label, wording) == (seen.label, seen.wording)
        return seen if is_same else replace(seen, label=label, wording=wording)

    def _state(self, keys: Mapping[str, str]) -> dict[str, str]:
        return {
            name: self._privacy.hide(text) if SECRET_NAME.search(name) else self._mask(text)
            for name, text in keys.items()
        }

    def _values(self, texts: Mapping[str, str], harmless: Collection[str]) -> dict[str, str]:
        """Conceal values that are held as JSON texts."""
        concealed = {}
        for name, text in texts.items():
            value = _parsed(text)
            revealed = self._privacy.reveal_harmless(value, name, harmless)
            concealed[name] = text if revealed == value else _as_text(revealed)
        return concealed

    def _sealed(self, text: str) -> str:
        """Hide a text wholly where it would be stored, and otherwise only its secrets."""
        return self._privacy.hide(text) if text and self._privacy.is_stored else self._mask(text)

    def _all(self, texts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(self._mask, texts))

    def _once(self, original: Done, conceal: Callable[[Done], Done]) -> Done:
        if id(original) not in self._done:
            self._done[id(original)] = original, conceal(original)
        return cast(Done, self._done[id(original)][1])


def without_error_messages(old: Recording) -> Recording:
    """Make a recording fit to store. Only an error's class is compared, and any text may follow."""

    def ending(one: Ending) -> Ending:
        return replace(one, error_text=NOT_KEPT) if one.error_text else one

    def load(one: Load) -> Load:
        kinds = (error.partition(":")[0] for error in one.errors)
        return replace(one, errors=tuple(f"{kind}: {NOT_KEPT}" for kind in kinds))

    traces = {
        key: replace(trace, endings=tuple(map(ending, trace.endings)))
        for key, trace in old.traces.items()
    }
    return replace(old, loads=tuple(map(load, old.loads)), traces=traces)


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:  # A number in it varies by run, and has been replaced.
        return text


def _as_text(value: Any) -> str:
    return json.dumps(value, sort_keys=True, ensure_ascii=False)
