"""A student's result, as it is stored and as every report reads it."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, computed_field

Kind = Literal["look-ahead", "sign", "units", "window", "method", "data", "hard-coded", "follow-through", "other"]
Status = Literal["passed", "partial", "failed", "missing", "error", "manual"]
Doubt = Literal["file", "attempt", "owner", "lateness", "stale"]


def total(*points: float) -> float:
    """Every mark is kept to two decimals, so that every output shows the same digits."""
    return round(float(sum(points)), 2)


def shown(points: float) -> str:
    return f"{points:.2f}".rstrip("0").rstrip(".")


class Stored(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class Plot(Stored):
    """The days around where a series parts from the expected one."""

    days: list[str]
    yours: list[float | None]
    expected: list[float | None]
    parts_at: int


class Finding(Stored):
    kind: Kind
    message: str
    hint: str = ""
    mistake: str = ""  # The catalogue's name for it, if it has one.
    example: str = ""  # Code that shows the fault.
    cell: int | None = None
    line: int | None = None
    plot: Plot | None = None
    keeps: float | None = None  # The share of its answer's marks that it leaves.


class SecondMarking(Stored):
    """The two marks that were given blind. Each is None until it has been."""

    first_mark: float | None = None
    first_by: str = ""
    first_items: list[str] = []
    mark: float | None = None
    by: str = ""
    items: list[str] = []
    comment: str = ""  # For the other marker. The student does not see it.
    differs: bool = False  # By more than the threshold.
    is_agreed: bool = False

    @property
    def is_disputed(self) -> bool:
        return self.differs and not self.is_agreed


class WrittenAnswer(Stored):
    question: str
    text: str
    max_score: float
    mark: float | None = None  # None while it waits for a person. A blank answer has 0.
    comment: str = ""
    items: list[str] = []  # The rubric items that the marker chose, with their points.
    changed: bool = False  # Another version of the answer was marked, and this one has not been.
    earlier_mark: float | None = None  # That version's. It does not count.
    second: SecondMarking | None = None  # If it has a second mark, or is to have one.
    basis: str = Field(default="", exclude=True)  # What a mark or a comment is stored against.
    is_markdown: bool = False  # Words from comments and strings are shown as they were typed.
    guess: str = ""  # Why these words may not be meant as the answer.
    flag: str = ""
    may_be_elsewhere: bool = False  # Then a blank waits for a person too.


class Part(Stored):
    """One answer within a task."""

    label: str
    score: float
    max_score: float


class Charge(Stored):
    """A fault that costs marks."""

    mistake: str = ""  # Empty if it has no name.
    credit: float = 0  # The share that it leaves, unless the settings give another.


class TalliedAnswer(Stored):
    weight: float
    is_function: bool
    can_earn: bool  # It is there, and did not raise.
    charges: list[Charge]


class Tally(Stored):
    """What a task's marks are computed from. None of it depends on how many points the task has, or on any credit."""

    answers: list[TalliedAnswer] = []  # Those that count.
    parts: list[tuple[str, list[int]]] = []  # Each one's label, and its places in `answers`.
    keeps: list[Charge | None] = []  # What each finding's `keeps` comes from.
    in_prose: float = 0  # The share of the task's points that a person gives. The answers share the rest.
    status_at_zero: Status = "manual"  # Its status if it earns nothing.
    is_unconfirmed: bool = False


class Override(Stored):
    mark: float
    reason: str


class Adjustment(Stored):
    points: float
    reason: str


class Lateness(Stored):
    penalty: float = 0
    note: str
    is_known: bool = True


class Digests(Stored):
    """Of the work that was graded. They tell whether a person's mark was given for this work."""

    file: str = ""
    code: str = ""  # Without its comments.
    attachments: str = ""  # Empty if there are none.


class Person(Stored):
    """Someone on the roster."""

    name: str = ""
    logins: list[str] = []  # Ids, user names and email addresses.
    platform: str = ""
    platform_id: str = ""
    group: str = ""
    submitted: str = ""
    # A later deadline that the platform has given them. Labels are made from the `repr`, and must not change with it.
    extension: str = Field(default="", repr=False)

    @property
    def key(self) -> str:
        return next(iter(self.logins), "") or f"{self.name}_{self.platform_id}".strip("_")


class TaskResult(Stored):
    id: str
    title: str
    status: Status
    automatic_score: float
    automatic_max: float
    findings: list[Finding] = []
    unconfirmed: bool = False  # No replay showed whether its answer follows the data.
    review: str = ""  # What a person should look at. Until they have, the total is provisional.
    kit_review: str = Field(default="", exclude=True)  # The part of that which the kit itself raised.
    is_blank: bool = Field(default=False, exclude=True)  # An answer's column is there, with nothing in it.
    found: list[str] = []  # What was taken as each answer that is not under the task's own name, and where.
    rivals: list[str] = []  # If it is held between versions of an answer, each of them.
    considered: list[str] = []  # Every version of each answer, and why one was chosen.
    prompt: str = ""
    code: str = ""  # The lines that bear on it.
    code_places: list[tuple[int | None, int]] = []  # The cell and line of each.
    parts: list[Part] = []
    checked: str = ""  # What was tested.
    wrong_values: list[str] = []  # A digest of each wrong answer's values.
    unnamed_values: str = ""  # A digest of the wrong answers that the kit could not name.
    unnamed_points: float = 0  # What those cost.
    numbers: str = ""  # The student's own figures, for the person who marks their words.
    written: WrittenAnswer | None = None
    override: Override | None = None
    earlier_override: Override | None = None  # It was given for other code or another result, and does not count.
    basis: str = Field(default="", exclude=True)  # What a decision on the automatic part is stored against.
    tally: Tally | None = Field(default=None, exclude=True)  # None if only another run can score it again.

    @computed_field  # type: ignore[prop-decorator]
    @property
    def score(self) -> float:
        automatic = self.override.mark if self.override else self.automatic_score
        return total(automatic, (self.written.mark or 0) if self.written else 0)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def max_score(self) -> float:
        return total(self.automatic_max, self.written.max_score if self.written else 0)

    @property
    def unmarked(self) -> float:
        return self.written.max_score if self.written and self.written.mark is None else 0

    @property
    def has_changed(self) -> bool:
        """Whether a person marked work that has since changed."""
        return bool(self.earlier_override or (self.written and self.written.changed))

    @property
    def is_settled(self) -> bool:
        return self.status in ("passed", "manual")


class Result(Stored):
    format: Literal[1] = 1
    assignment: str
    student: str
    name: str = ""
    platform: str = ""
    platform_id: str = ""
    file: str = ""
    max_score: float
    problem: str = ""  # Why it could not be graded. Then there are no tasks and no score.
    simulated_data: bool = False
    notes: list[str] = []  # For the student; none of them costs marks.
    attention: list[str] = []  # For the instructor.
    unplaced: str = ""  # Prose that could not be given to a task. No blank answer is final while there is some.
    seed: int = 0
    fingerprint: str = ""  # Of all that the marks depend on; empty if it should be graded again.
    is_to_retry: bool = Field(default=False, exclude=True)  # This machine lacked something that it may yet have.
    review: str = ""  # A hold on the whole submission.
    doubts: dict[Doubt, str] = Field(default={}, exclude=True)  # The parts of that hold.
    digests: Digests = Digests()
    attempt: int = 0  # Counted from 1. 0 if nothing was handed in, or there is no class.
    files: list[str] = []  # Those that could have been graded.
    attachments: list[str] = []  # Other files, which may hold written answers.
    listing: list[tuple[int | None, int, str]] = []  # All the code, by cell and line.
    missing_modules: list[str] = []  # Marks were lost for want of these.
    members: list[Person] = []  # Whose work it is, if there is a roster.
    late: Lateness | None = None
    adjustment: Adjustment | None = None
    whole_mark: Adjustment | None = None  # For work that could not be graded.
    tasks: list[TaskResult] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def score(self) -> float | None:
        if self.problem and not self.whole_mark:
            return None
        earned = self.whole_mark.points if self.whole_mark else total(*(task.score for task in self.tasks))
        adjusted = min(earned + (self.adjustment.points if self.adjustment else 0), self.max_score)
        return total(max(adjusted - (self.late.penalty if self.late else 0), 0))

    @computed_field  # type: ignore[prop-decorator]
    @property
    def unmarked(self) -> float:
        return total(*(task.unmarked for task in self.tasks))

    @property
    def automatic_score(self) -> float:
        return total(*(task.automatic_score for task in self.tasks))

    @property
    def automatic_max(self) -> float:
        return total(*(task.automatic_max for task in self.tasks))

    @property
    def all_passed(self) -> bool:
        return not self.problem and all(task.is_settled for task in self.tasks)

    @property
    def marks_to_review(self) -> list[str]:
        return [task.id for task in self.tasks if task.has_changed]

    @property
    def awaiting_second_marks(self) -> list[str]:
        seconds = ((task.id, task.written.second) for task in self.tasks if task.written)
        return [task for task, second in seconds if second and second.mark is None]

    @property
    def is_absent(self) -> bool:
        """On the roster, with no work."""
        return bool(self.members) and not self.attempt

    @property
    def is_a_group(self) -> bool:
        """Even if only one of its members is left."""
        groups = {member.group.casefold() for member in self.members} - {""}
        return len(self.members) > 1 or self.name.casefold() in groups

    @property
    def held(self) -> list[TaskResult]:
        return [task for task in self.tasks if task.review]

    @property
    def standing(self) -> Literal["not graded", "provisional", "final"]:
        if self.score is None:
            return "not graded"
        waits_for_a_marker = self.unmarked or self.marks_to_review or self.awaiting_second_marks
        return "provisional" if waits_for_a_marker or self.held or self.review else "final"
