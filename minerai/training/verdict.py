"""What the gate says of a candidate bundle."""

from typing import Literal

from pydantic import BaseModel, computed_field

from minerai.training.metrics import MIN_DEV_ITEMS

Finding = Literal["holds", "new", "unchanged", "falls", "lost", "unscored"]
_WAY_OUT = "name a recipe with larger dev sets with --recipe"


class Comparison(BaseModel):
    task: str
    """A head, or "entities" for the tagger."""
    finding: Finding
    gold: int = 0
    """Relations or mentions in the dev documents that neither bundle was trained on."""
    current: float | None = None
    candidate: float | None = None
    """F1, from 0 to 100."""


class Verdict(BaseModel):
    current: str
    candidate: str
    """The bundles' ids."""
    margin: float
    comparisons: list[Comparison]
    already_current: bool = False

    @computed_field  # type: ignore[prop-decorator]
    @property
    def objections(self) -> list[str]:
        if self.already_current:
            return []
        complaints: dict[Finding, str] = {
            "falls": f"F1 falls by more than {self.margin:g} for {{}}",
            "lost": "it has lost {}",
            "unscored": f"there are fewer than {MIN_DEV_ITEMS} unseen dev examples of {{}}: {_WAY_OUT}",
        }
        objections = [
            complaint.format(", ".join(tasks))
            for finding, complaint in complaints.items()
            if (tasks := [one.task for one in self.comparisons if one.finding == finding])
        ]
        if objections or any(one.candidate is not None for one in self.comparisons):
            return objections
        return [f"there are no unseen dev documents to compare on: {_WAY_OUT}"]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        return not self.objections
