"""Asks a file several questions through pinpage's HTTP API.

Usage: python3 ask.py FILE QUESTION...
PINPAGE_SERVER is the server's URL, and PINPAGE_KEY its key if it needs one.
"""

import hashlib
import json
import os
import sys
import time
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urljoin
from urllib.request import Request, urlopen

SERVER = os.environ.get("PINPAGE_SERVER", "http://127.0.0.1:8080")
KEY = os.environ.get("PINPAGE_KEY")
HEADERS = {"Authorization": f"Bearer {KEY}"} if KEY else {}
MAX_ATTEMPTS = 30


def call_api(path: str, body: dict | None = None) -> dict:
    """Sends a POST with `body`, or else a GET. Every call is idempotent, so it can be retried."""
    data = None if body is None else json.dumps(body).encode()
    for _ in range(MAX_ATTEMPTS):
        try:
            with urlopen(Request(urljoin(SERVER, path), data, HEADERS)) as response:
                return json.load(response)
        except HTTPError as error:
            failure = json.load(error)
            if not failure["retryable"]:
                break
            time.sleep(int(error.headers["Retry-After"]))
    sys.exit(f"{failure['code']}: {failure['message']}")


def upload_file(path: Path) -> str:
    """Returns the document's id. The bytes are sent only if the server lacks them."""
    content = path.read_bytes()
    metadata = {"sha256": hashlib.sha256(content).hexdigest(), "size": len(content), "name": path.name}
    document = call_api("/v1/documents", metadata)
    if upload := document.get("upload"):
        urlopen(Request(urljoin(SERVER, upload["url"]), content, upload["headers"], method="PUT")).close()
        call_api("/v1/documents", metadata)
    return document["id"]


file, *questions = sys.argv[1:]
document_path = f"/v1/documents/{upload_file(Path(file))}"
answers = call_api(f"{document_path}/ask", {"questions": questions})["answers"]
for question, answer in zip(questions, answers):
    result = f"{answer['answer']} (page {answer['pages'][0]})" if answer["answered"] else "No answer."
    print(question, result)

words = call_api(f"{document_path}/pages/1/text")["words"]
print("Page 1 starts with", json.dumps(words[:1]))
