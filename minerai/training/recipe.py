"""A training recipe: a TOML file that says all that a run depends on."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, ValidationError

from minerai.errors import UsageError, describe_invalid
from minerai.models.manifest import AdMtlSettings, Strict

ENTITIES, LINKING = "entities", "linking"
_CORPORA_RECORD = "corpora.json"

Variant = Literal["ad-mtl", "baseline-1", "baseline-2", "baseline-3", "no-attention", "no-adversary"]
_VARIANTS: dict[Variant, dict[str, Any]] = {
    "ad-mtl": {},
    "baseline-1": {"shared": False, "adversarial": False, "aspects": 0},
    "baseline-2": {"shared": False, "adversarial": False, "aspects": 1},
    "baseline-3": {"private": False, "adversarial": False, "aspects": 1},
    "no-attention": {"aspects": 0},
    "no-adversary": {"adversarial": False},
}


class Corpus(Strict):
    train: list[str] = Field(min_length=1)
    """Splits, below the corpora folder. A document in several is taken from the first."""
    epochs: NonNegativeFloat = 0
    """Passes over the sentences that hold a candidate pair."""
    tagging_epochs: NonNegativeFloat = 0
    """Passes over the other sentences, which teach only the tagger."""
    tags: bool = True
    head: str | None = Field(None, pattern=r"^[\w-]+$")
    """Gives the corpus a head of its own, instead of its task's."""
    calibrates: list[str] | None = None
    """The heads whose thresholds are chosen on this corpus's dev share; all that it trains by default."""
    terms: str = "not stated"


class Test(Strict):
    task: str
    path: str
    end_to_end: bool = False


class Vocabulary(Strict):
    text: str
    """A folder of unlabelled abstracts, from the corpora folder."""
    size: PositiveInt = 32000


class Recipe(Strict):
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    """A Hugging Face name or folder. Unused if `start` is given."""
    start: str | None = None
    """A bundle to continue from. "default" is the shipped one, and "current" the store's."""
    vocabulary: Vocabulary | None = None
    freeze_encoder: bool = False
    variant: Variant = "ad-mtl"
    admtl: dict[str, Any] = {}
    """Overrides of `AdMtlSettings`."""
    tasks: list[str] | None = None
    """The heads to train, with "entities" for the tagger. Two make the paper's paired training."""
    corpora: dict[str, Corpus] = {}
    tests: list[Test] = []
    """What the model card reports. These splits are held out, as is each corpus's own `test`."""
    fold_epochs: PositiveFloat = 8
    """In cross-validation, passes over the other folds."""
    dev_share: Annotated[float, Field(ge=0, lt=1)] = 0.08

    seed: int = 13
    batch_pieces: PositiveInt = 640
    batch_pairs: PositiveInt = 96
    encoder_rate: PositiveFloat = 2e-4
    embedding_rate: PositiveFloat = 5e-4
    head_rate: PositiveFloat = 1.5e-3
    warm_up: Annotated[float, Field(ge=0, lt=1)] = 0.04
    tagging_weight: NonNegativeFloat = 3
    adversarial_weight: NonNegativeFloat = 0.05
    discriminator_steps: NonNegativeInt = 60
    checkpoint_steps: PositiveInt = 250

    @property
    def trains_tagger(self) -> bool:
        # The tagger feeds every head, so on a frozen encoder it changes only when asked to.
        return not self.freeze_encoder if self.tasks is None else ENTITIES in self.tasks

    @property
    def chooses_heads(self) -> bool:
        """If not, a recipe that starts from a bundle keeps that bundle's heads."""
        return bool({"variant", "admtl"} & self.model_fields_set)

    @property
    def admtl_settings(self) -> AdMtlSettings:
        return AdMtlSettings(**(_VARIANTS[self.variant] | self.admtl))


def load_recipe(path: Path) -> Recipe:
    try:
        recipe = Recipe(**tomllib.loads(path.read_text("utf-8-sig")))
        _ = recipe.admtl_settings
    except ValidationError as error:
        raise UsageError(f"{path}: {describe_invalid(error)}") from error
    except (OSError, ValueError) as error:
        raise UsageError(f"{path}: not a readable TOML recipe ({error}).") from error
    if recipe.start and recipe.vocabulary:
        raise UsageError(f"{path}: a bundle keeps its vocabulary. Remove either `start` or [vocabulary].")
    return recipe


def record_corpora(recipe: Recipe, bundle: Path) -> None:
    """Keep in a bundle as much of its recipe as finds its dev sets again."""
    record = recipe.model_dump_json(include={"corpora", "tests", "dev_share"}, indent=2)
    (bundle / _CORPORA_RECORD).write_text(record + "\n", "utf-8")


def recorded_corpora(bundle: Path) -> Recipe:
    try:
        return Recipe.model_validate_json((bundle / _CORPORA_RECORD).read_bytes())
    except FileNotFoundError:
        raise UsageError(f"{bundle} does not record its corpora. Name its recipe with --recipe.") from None
    except ValidationError as error:
        raise UsageError(f"{bundle / _CORPORA_RECORD} is damaged: {describe_invalid(error)}") from error
