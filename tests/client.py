"""A caller of the API. It holds every answer to docs/openapi.yaml."""
import functools
import http.client
import json
import re
from contextlib import closing
from urllib.parse import urlencode

import jsonschema
import yaml

from hubs import PASSWORD
from servers import wait_for
from support import ROOT

SPEC = yaml.load((ROOT / "docs/openapi.yaml").read_text(), yaml.CSafeLoader)
OPERATIONS = {(method.upper(), path): operation for path, item in SPEC["paths"].items()
              for method, operation in item.items() if method != "parameters"}
PATTERNS = {(method, template): re.compile(re.sub(r"\{\w+\}", "[^/]+", template)) for method, template in OPERATIONS}


def route_of(method, path):
    """Its key in OPERATIONS, or None."""
    path = path.partition("?")[0]
    return next((route for route, pattern in PATTERNS.items() if route[0] == method and pattern.fullmatch(path)), None)


@functools.cache
def validator_of(route, status):
    responses = OPERATIONS.get(route, {}).get("responses", {})
    described = responses.get(str(status)) or (responses.get("default") if status >= 400 else None)
    schema = (described or {}).get("content", {}).get("application/json", {}).get("schema")
    return schema and jsonschema.Draft202012Validator({**schema, "components": SPEC["components"]})


def check_form(method, path, response):
    if validator := validator_of(route_of(method, path), response.status):
        validator.validate(response.json)


def content(response, status):
    assert response.status == status, response.body
    return response.body if response.json is None else response.json


class Client:
    def __init__(self, node, token=None):
        self.port = node.port
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}

    def request(self, method, path, body=None, headers=None, **arguments):
        """A path that does not start with a slash is under /api/v1."""
        path = path if path.startswith("/") else f"/api/v1/{path}"
        body = json.dumps(body) if isinstance(body, (dict, list)) else body
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method, path + (f"?{urlencode(arguments)}" if arguments else ""),
                               body.encode() if isinstance(body, str) else body, {**self.headers, **(headers or {})})
            response = connection.getresponse()
            response.body = response.read()
        is_json = response.getheader("Content-Type") == "application/json"
        response.json = json.loads(response.body) if is_json and response.body else None
        check_form(method, path, response)
        return response

    def __call__(self, method, path, body=None, status=200, **arguments):
        """Gives the JSON, or else the bytes."""
        return content(self.request(method, path, body, **arguments), status)

    def get(self, path, **arguments):
        return content(self.request("GET", path, **arguments), 200)

    def items(self, path, **arguments):
        """Of all pages."""
        page = self.get(path, **arguments)
        return page["items"] + (self.items(path, **{**arguments, "after": page["next"]}) if page.get("next") else [])

    def settle(self, arrival):
        wait_for(lambda: not self.get(f"arrivals/{arrival}")["counts"]["waiting"])
        return arrival

    def send(self, flow, data):
        """Gives the file's arrival, once all of it has run."""
        return self.settle(self("POST", f"flows/{flow}/arrivals", data, 202, name="file.txt")["id"])

    def submit(self, method, path, body=None):
        """The same for a change to a flow's data."""
        response = self.request(method, path, body)
        assert response.status in (200, 202), response.body
        return self.settle(response.json["id"])

    def sign_in(self, name, password=PASSWORD):
        response = self.request("POST", "session", {"name": name, "password": password})
        if response.status == 200:
            self.headers = {"Cookie": response.getheader("Set-Cookie").split(";")[0]}
        return response


def signed_in(node, name):
    client = Client(node)
    assert client.sign_in(name).status == 200
    return client
