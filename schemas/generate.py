"""Writes the JSON Schema of each record that minerai prints or reads, and the Elasticsearch mappings."""

import json
from pathlib import Path

from minerai import Document, Edge, EdgePath, Evaluation, Mention, Statement, Status
from minerai.graph.elastic.mappings import KINDS, definition
from minerai.training.recipe import Recipe


def schemas() -> dict[str, str]:
    models = (Document, Mention, Statement, Edge, EdgePath, Status, Evaluation, Recipe)
    contents = {f"{model.__name__.lower()}.schema.json": model.model_json_schema() for model in models}
    contents |= {f"elasticsearch-{kind}.json": definition(kind) for kind in (*KINDS, "stale")}
    return {name: json.dumps(content, indent=2) + "\n" for name, content in contents.items()}


if __name__ == "__main__":
    for name, text in schemas().items():
        Path(__file__).with_name(name).write_text(text, "utf-8")
