"""Reading a collection's graph in tests."""

import io
import json
import uuid

from builder.documents import from_text


def export(collection, format="jsonl"):
    out = io.BytesIO()
    collection.export(format, out)
    return out.getvalue()


def lines(collection):
    return [json.loads(line) for line in export(collection).splitlines()]


def nodes(collection):
    """Nodes by label."""
    return {line["label"]: line for line in lines(collection) if "node" in line}


def edges(collection, *kinds):
    """(from, to) as labels; by default, of the hierarchy."""
    everything = lines(collection)
    label = {line["node"]: line["label"] for line in everything if "node" in line}
    chosen = [line for line in everything if line.get("edge") in (kinds or ("type", "subclass"))]
    return {(label[line["from"]], label.get(line["to"], line["to"])) for line in chosen}


def add(collection, texts, wait=True):
    return collection.upload([from_text(name, text) for name, text in texts.items()], wait=wait)


def fresh(builder, texts):
    """A new collection of these documents."""
    collection = builder.collection(f"fresh{uuid.uuid4().hex[:8]}")
    add(collection, dict(sorted(texts.items())))
    return collection
