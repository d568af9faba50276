"""The criterion for a function: it is called over the pipe with generated input, and held to properties."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from itertools import chain
from typing import Any

from riskgrader.marking import cases, tolerance
from riskgrader.marking.answers import INCOMPLETE, is_incomplete, no_recipes
from riskgrader.marking.cases import Case, Form
from riskgrader.marking.context import Context
from riskgrader.marking.counterexamples import Drawn, counterexample
from riskgrader.marking.criteria import Criterion
from riskgrader.marking.explanations import Explanation, simplest
from riskgrader.marking.fields import Field, Values, describe, is_flat, is_junk, read_fields
from riskgrader.marking.own_functions import defined_here, own_function
from riskgrader.marking.recipes import Evidence, Known, Mistake, Recipe, Slip
from riskgrader.marking.symptoms import symptom
from riskgrader.marking.tiers import mistaken
from riskgrader.marking.verdicts import UNNAMED, Fault, Own, Verdict, missing
from riskgrader.runner.execution import Outcome
from riskgrader.runner.plain import Column, Signature
from riskgrader.runner.requests import function_key

IGNORES_ARGUMENT = Mistake(
    "ignores-argument",
    "method",
    "ignores its argument `{argument}`",
    "Use the parameter, in place of a typed number or a variable from the notebook.",
    credit=0.5,
)
ONLY_THE_COURSE_CASE = Mistake(
    "course-settings-only",
    "method",
    "works for the course's data and settings, but not for others",
    "Take every length and setting from the arguments, not from typed numbers or the notebook's variables.",
    credit=0.5,
)
CHANGES_ARGUMENT = Mistake(
    "changes-argument",
    "method",
    "changes the series that it is given",
    "Work on a copy: the caller's data should be the same after the call.",
    credit=0.75,
)


@dataclass(frozen=True)
class Breach:
    detail: str
    cases: tuple[Case, ...]


@dataclass(frozen=True)
class Property:
    mistake: Mistake
    breach: Callable[["Probe", Case], Breach | None]
    cases: Sequence[Case] | None = None  # By default, the function's own.
    count: int = 3
    only_if_unnamed: bool = False  # It is not tested where a known mistake already explains the failure.


@dataclass(frozen=True, eq=False)
class FunctionAnswer(Criterion):
    """`compute` is the right function, and `trials` its arguments. Or else `right` and `examples` are."""

    _: KW_ONLY
    fields: Sequence[Field] = ()
    right: Callable[..., Iterable[Recipe]] = no_recipes  # Takes the function's arguments.
    cases: Drawn | Sequence[Case] = ()
    examples: Sequence[Case] = ()  # The first two differ in every argument, and are long enough to tell mistakes apart.
    course_case: Callable[[Context], Case] = lambda _: Case()
    properties: Sequence[Property] = ()
    may_have_any_name: bool = False
    count: int = 10
    window: str = ""  # The parameter, if any, that is a window's length.

    @property
    def parameters(self) -> tuple[str, ...]:
        return tuple(self.examples[0])

    @property
    def is_found_anywhere(self) -> bool:
        return self.may_have_any_name

    def label(self, settings: Any) -> str:
        return f"{self.name}()"

    def catalogue(self) -> Iterable[Mistake]:
        general = (IGNORES_ARGUMENT, ONLY_THE_COURSE_CASE, CHANGES_ARGUMENT)
        return [*self.mistakes, *(rule.mistake for rule in self.properties), *general]

    def has_own_names(self, context: Context) -> bool:
        signature = context.run.last(function_key(self.name))
        return isinstance(signature, Signature) and signature.parameters[: len(self.parameters)] != self.parameters

    def own(self, context: Context, **changes: Any) -> Own | None:
        """What the student's function gives for the course's arguments with these changes, unless that is junk."""
        verdict = context.verdicts.get(self)
        if not verdict or verdict.form is None or context.refuses(self):
            return None
        probe, course = Probe(self, context, verdict.form), self.course_case(context)
        if not (values := probe.values(case := course.but(**changes))):
            return None
        # An unexplained function that gives the same whatever it is asked has no method to follow.
        is_other_case = not verdict.is_diagnosed and verdict.state != "right" and not case.is_like(course)
        if is_other_case and (usual := probe.values(course)) and Known(usual).gives(self.fields, values):
            return None
        return Own(self.label(context.settings), values, verdict.state == "right")

    def judge(self, context: Context) -> Verdict:
        signature = context.run.last(function_key(self.name))
        if isinstance(signature, Signature) and signature.takes(len(self.parameters)):
            return self._judged(Form(cases.SERIES), signature, context)
        absent = missing()
        if isinstance(signature, Signature):
            absent = missing(f"does not take ({', '.join(self.parameters)}), so it is left alone as your own helper")
        if not self.may_have_any_name:
            return absent

        def is_right(form: Form) -> bool:
            return all(map(Probe(self, context, form).agrees, self.examples[:2]))

        if form := own_function(len(self.parameters), is_right, context):
            signature = context.run.last(function_key(form.name))
            assert isinstance(signature, Signature)
            verdict = replace(self._judged(form, signature, context), is_inferred=True)
            is_sure = verdict.state == "right" or verdict.is_diagnosed
            return verdict if is_sure else replace(verdict, doubt=f"`{form.name}` may be meant for something else")
        hold = "A function is defined here, but it takes other arguments than the task gives: see whether it is right."
        return replace(absent, hold=hold) if signature or defined_here(context) else absent

    def title(self, settings: Any) -> str:
        return "the function" if self.may_have_any_name else self.label(settings)

    def _judged(self, form: Form, signature: Signature, context: Context) -> Verdict:
        probe = self._probe(form, context)
        failure = next(filter(None, map(probe.disagreement, self.examples)), None)
        smaller = None if probe.was_stopped else counterexample(self.cases, probe.disagreement, self.count)
        verdict = Verdict("right", form=probe.form)
        if failure := smaller or failure:
            verdict = self._diagnosed(probe, failure, signature)
        for rule in (*self.properties, Property(CHANGES_ARGUMENT, _changes_argument, self.examples[:2])):
            if not probe.was_stopped and not (rule.only_if_unnamed and verdict.is_diagnosed):
                verdict = self._tested(rule, probe, verdict)
        return replace(
            verdict,
            state="wrong" if verdict.faults and verdict.state == "right" else verdict.state,
            is_readable=bool(probe.values(self.examples[0])),
            is_junk=bool(failure) and not verdict.slips and self._is_junk(probe),
        )

    def _is_junk(self, probe: "Probe") -> bool:
        """Whether it makes no attempt, or gives a figure that does not depend on the series."""
        first, second = (probe.values(case) for case in self.examples[:2])
        if not (first and second):
            return False
        expected = probe.recipes(self.examples[0])[0].values()
        fixed = (f for f in self.fields if f.judged and f.key in first and f.key in second)
        return is_junk(first, expected) or any(
            tolerance.are_equal(first[field.key], second[field.key]) for field in fixed
        )

    def _probe(self, usual: Form, context: Context) -> "Probe":
        """Calls with the form of input that the function is written for."""
        takes_flags = any(map(cases.is_binary, self.examples[0].built().values()))
        forms = [cases.SERIES, cases.ARRAY, *([cases.BOOLEAN_SERIES, cases.BOOLEAN_ARRAY] if takes_flags else [])]
        ways = (usual._replace(container=form, as_defined=is_old) for is_old in (False, True) for form in forms)
        probes = [Probe(self, context, way) for way in ways]
        for probe in probes:
            if not probe.disagreement(self.examples[0]) or probe.was_stopped:
                return probe
        probes.append(Probe(self, context, usual._replace(container=cases.LIST)))
        trials = (self.examples[0], self.course_case(context))
        readable = (probe for case in trials for probe in probes if probe.values(case))
        running = (probe for probe in probes if not probe.outcome(self.examples[0]).error)
        return next(chain(readable, running), probes[0])

    def _diagnosed(self, probe: "Probe", failure: Breach, signature: Signature) -> Verdict:
        (case,) = failure.cases
        outcome, example = probe.outcome(case), probe.code(failure)
        faults, slips = ([], ()) if probe.was_stopped else self._named(probe, case, signature)
        if not faults and outcome.error:
            hint = "Run the example, and follow the error to the line that raises it."
            if outcome.was_stopped:
                hint = "Check that each loop moves towards its end."
            fault = Fault(("other",), "failed when it was called", hint, outcome.error, None, example, outcome.place)
            return Verdict("error", [fault], form=probe.form)
        return Verdict(
            "wrong",
            [replace(fault, example=example) for fault in faults or [UNNAMED]],
            slips=slips,
            difference=failure.detail,
            plot=probe.plot(case),
            form=probe.form,
        )

    def _named(self, probe: "Probe", case: Case, signature: Signature) -> tuple[list[Fault], tuple[Slip, ...]]:
        names = ", ".join(f"`{name}`" for name in signature.global_data)
        reads = f"it reads {names} from the notebook" if names else ""
        evidence = [Evidence(got, probe.recipes(c)) for c in (*self.examples[:2], case) if (got := probe.values(c))]
        ignored = self._ignored(probe, self.examples[0], self.examples[1], reads)
        # The smallest failing case may be too short to show a mistake, such as one in a recursion's start.
        for pieces in (evidence, evidence[:2]) if len(evidence) == 3 and not ignored else ():
            shows_a_failure = len(pieces) == 3 or not probe.agrees(self.examples[0])
            if shows_a_failure and (named := self._explained(pieces, probe))[0]:
                return named
        course = self.course_case(probe.context)
        if probe.agrees(course):
            varied = self.examples[0].but(**{self.parameters[0]: course[self.parameters[0]]})
            if fault := ignored or self._ignored(probe, course, varied, reads):
                return [fault], ()
            # A wrong formula can be right by luck on one series, so the course's settings need more to show for them.
            is_tied_to_the_course = reads or probe.outcome(case).error or self._has_typed_settings(probe, course)
            if is_tied_to_the_course:
                return [Fault.of(ONLY_THE_COURSE_CASE, reads)], ()
        if ignored and (got := probe.values(course)):
            faults, slips = self._explained([Evidence(got, probe.recipes(course))], probe)
            return [ignored, *(faults or [UNNAMED])], slips
        found = (symptom(self.mistakes, piece) for piece in evidence)
        return list(filter(None, found))[:1], ()

    def _has_typed_settings(self, probe: "Probe", course: Case) -> bool:
        """Whether the course's own lengths or settings are written in the code."""
        program = probe.context.program
        if not program:
            return False
        own = [each for each in program.functions if each.name == probe.name][-1:]
        text = "\n".join(program.lines[each.cell][line - 1] for each in own for line in each.lines)
        written = set(map(float, re.findall(r"(?<![\w.])\d+\.?\d*", text))) - {0, 1, 2}
        settings = [len(given) if isinstance(given, Column) else given for given in course.built().values()]
        return any(
            value in written
            for value in (*settings, *dict(probe.context.settings).values())
            if isinstance(value, int | float)
        )

    def _explained(self, evidence: list[Evidence], probe: "Probe") -> tuple[list[Fault], tuple[Slip, ...]]:
        if all(is_incomplete(piece, self.fields) for piece in evidence):
            return [Fault.of(INCOMPLETE)], ()
        first, *others = evidence

        def gives_all(explanation: Explanation) -> bool:
            assert explanation.remake
            made = ((piece, map(explanation.remake, piece.bases)) for piece in others)
            return explanation.gives(self.fields, first.got) and all(
                any(Explanation(r, slips=explanation.slips).gives(self.fields, piece.got) for r in recipes if r)
                for piece, recipes in made
            )

        bases = [Explanation(recipe) for recipe in first.bases]
        for tier in mistaken(bases, self.mistakes, self.fields, first, probe.context.made_before, depth=2):
            if found := simplest(filter(gives_all, tier), first.got):
                return [Fault.of(slip) for slip in found.slips], found.slips
        return [], ()

    def _ignored(self, probe: "Probe", case: Case, other: Case, reads: str) -> Fault | None:
        """The first parameter whose change should move the answer, and does not."""
        for name in self.parameters:
            varied = case.but(**{name: other[name]})
            before, after = probe.values(case), probe.values(varied)
            # Flags and constants can stay put although the argument is used.
            if not before or not after or is_flat(before) or any(map(cases.is_binary, before.values())):
                continue
            is_unmoved = before.keys() == after.keys() and Known(before).gives(self.fields, after)
            right, other_right = probe.recipes(case)[0], probe.recipes(varied)[0]
            if is_unmoved and other_right.is_computable() and not right.gives(self.fields, other_right.values()):
                fault = Fault.of(Slip(IGNORES_ARGUMENT, {"argument": name}), reads)
                return replace(fault, kinds=(*fault.kinds, "window")) if name == self.window else fault
        return None

    def _tested(self, rule: Property, probe: "Probe", verdict: Verdict) -> Verdict:
        breach = counterexample(rule.cases or self.cases, lambda case: rule.breach(probe, case), rule.count)
        is_known_leak = "look-ahead" in rule.mistake.kinds and any("look-ahead" in f.kinds for f in verdict.faults)
        if breach and not (is_known_leak and rule.mistake.credit):
            return verdict.with_fault(Fault.of(rule.mistake, breach.detail, probe.code(breach)))
        return verdict


def _changes_argument(probe: "Probe", case: Case) -> Breach | None:
    changed = [probe.function.parameters[at] for at in probe.outcome(case).changed_arguments if 0 <= at < len(case)]
    return Breach(f"`{changed[0]}` is different after the call", (case,)) if changed else None


class Probe:
    """Calls one student's function with one form of input."""

    def __init__(self, function: FunctionAnswer, context: Context, form: Form) -> None:
        self.function, self.context, self.form = function, context, form
        self._calls = context.calls.setdefault(function, {})

    @property
    def name(self) -> str:
        return self.form.name or self.function.name

    @property
    def was_stopped(self) -> Outcome | None:
        """The call that hung or crashed, if one has. Each further call would cost as much again."""
        return next((outcome for outcome in self._calls.values() if outcome.was_stopped), None)

    def outcome(self, case: Case) -> Outcome:
        if (self.form, case) not in self._calls:
            arguments = cases.in_form(case, self.form.container)
            arguments = tuple(arguments[at] for at in self.form.order) or arguments
            called = (self.name, arguments, self.form.as_defined)
            self._calls[self.form, case] = self.was_stopped or self.context.work.call(*called)
        return self._calls[self.form, case]

    def values(self, case: Case) -> Values | None:
        values, absent = read_fields(self.function.fields, self.outcome(case).value)
        return None if absent else values

    def recipes(self, case: Case) -> list[Recipe]:
        return list(self.function.right(**case.built()))

    def agrees(self, case: Case) -> bool:
        return not self.disagreement(case)

    def disagreement(self, case: Case) -> Breach | None:
        outcome, fields = self.outcome(case), self.function.fields
        got, absent = read_fields(fields, outcome.value)
        if outcome.error:
            return Breach(outcome.error, (case,))
        recipes = self.recipes(case)
        want = recipes[0].values()
        absent += [f for f in fields if f.judged and f.optional and f.key in want and f.key not in got]
        if absent:
            lacks = ", ".join(field.address for field in absent if field.path) or "one value for each day"
            return Breach(f"it returned {describe(outcome.value)}, which lacks {lacks}", (case,))
        if any(recipe.gives(fields, got) for recipe in recipes):
            return None
        field = next(f for f in fields if not recipes[0].gives([f], got))
        where = f"for {field.title} in the example, " if field.path else "in the example, "
        return Breach(where + tolerance.difference(got[field.key], want[field.key], field.tolerance), (case,))

    def plot(self, case: Case) -> Any:
        got, want = self.values(case) or {}, self.recipes(case)[0].values()
        shared = [field for field in self.function.fields if field.key in got and field.key in want]
        return next(filter(None, (tolerance.plot(got[f.key], want[f.key], f.tolerance) for f in shared)), None)

    def code(self, breach: Breach) -> str:
        return "\n\n".join(cases.as_code(self.name, case, self.form.container) for case in breach.cases).strip()
