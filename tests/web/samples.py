"""Small documents, and ways to hand them to the server."""

import json

from tests.servers import until

TEXTS = {
    "pumps.md": (
        "# Acme Robotics\n\n😀 Acme Robotics makes heat pumps. Acme Robotics acquired Borealis Energy.\n\n"
        "A heat pump is a machine. A water pump is a machine. The pump moves water.\n\n"
        "| Product | Price |\n| --- | --- |\n| Zephyr One | $500 |"
    ),
    "news.txt": (
        "Borealis Energy supplies Northwind Traders. Borealis Enerqy hired Jane Doe. "
        "Maria Lopez founded Northwind Traders."
    ),
}


def upload(client, files, collection="c", **query):
    parts = [("files", part) for part in (files.items() if isinstance(files, dict) else files)]
    response = client.post(f"/api/collections/{collection}/documents", files=parts, params=query)
    assert response.status_code == 202, response.text
    return response.json()


def ended(client, job, collection="c"):
    def read():
        found = client.get(f"/api/collections/{collection}/jobs/{job}").json()
        return found["finished"] and found

    return until(read)


def events(lines):
    """(name, data) for each server-sent event."""
    for line in lines:
        if line.startswith("event: "):
            name = line.removeprefix("event: ")
        elif line.startswith("data: "):
            yield name, json.loads(line.removeprefix("data: "))


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}
