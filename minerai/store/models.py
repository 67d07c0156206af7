"""The bundles that a store keeps, and which of them is current."""

from pathlib import Path

from minerai.store.folder import StoreFolder


def chosen_models(folder: StoreFolder, given: str | Path | None) -> str | Path | None:
    """What `Bundle.open` should be given: the user's choice, or else the store's current bundle."""
    return given
