"""Mining text without a store."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from minerai.errors import MineraiError, UsageError
from minerai.identity import content_id
from minerai.places import reporting_s3_faults
from minerai.records import MAX_TEXT_CHARACTERS, Precision, Section, user_path
from minerai.results import Annotation, Document, DocumentSection
from minerai.settings import load_settings
from minerai.store.folder import StoreFolder
from minerai.store.models import chosen_models

if TYPE_CHECKING:
    from minerai.mining.miner import Miner


@reporting_s3_faults()
def mine(
    text: str,
    *,
    models: str | Path | None = None,
    lexicon: str | Path | None = None,
    precision: Precision | None = None,
    store: str | Path | None = None,
) -> Annotation:
    """The mentions and statements in a text, which is mined as an abstract is. The models stay loaded."""
    from minerai.mining.annotation import annotate
    from minerai.mining.miner import Text
    from minerai.text.candidates import find_candidates

    if len(text) > MAX_TEXT_CHARACTERS:
        raise UsageError(
            f"The text has {len(text):,} characters; the limit is {MAX_TEXT_CHARACTERS:,}. Mine it in parts."
        )
    # Bytes that were not UTF-8 arrive as lone surrogates.
    text = text.encode(errors="replace").decode()
    settings = load_settings(models=models, precision=precision, store=store)
    models = chosen_models(StoreFolder.at(settings.store), settings.models)
    sections = [Section("text", text)]
    (findings,) = _miner(models, lexicon, settings.precision).mine(
        [Text(sections, find_candidates(sections))]
    )
    if findings["refusal"]:
        raise MineraiError(f"The text has {findings['refusal']}.")
    document = Document(
        id=f"TEXT:{content_id(text)}", source="text", sections=[DocumentSection(name="text", text=text)]
    )
    return annotate(document, findings)


@lru_cache(maxsize=2)
def _miner(models: str | Path | None, lexicon: str | Path | None, precision: Precision) -> "Miner":
    from minerai.mining.miner import Miner
    from minerai.models.bundle import Bundle

    return Miner(Bundle.open(models), user_path(lexicon) if lexicon else None, precision)
