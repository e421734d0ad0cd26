import re

import jsonschema
from django.core.management import call_command

from tests.support import work


def test_the_schema_is_valid_openapi_without_warnings(stack, tmp_path):
    call_command("spectacular", validate=True, fail_on_warn=True, file=tmp_path / "schema.yaml")
    assert "/api/v1/recall" in (tmp_path / "schema.yaml").read_text()


def test_answers_match_the_schema(http, owner):
    schema = http.get("/api/v1/schema").json()
    owner.remember("Alpha requires Kafka.")
    work()
    for method, path, body in [
        ("post", "/memories", {"text": "Alpha never requires Kafka."}),
        ("post", "/recall", {"query": "kafka", "explain": True}),
        ("post", "/ingest", {"text": "We chose Kafka."}),
        ("get", "/memories", None),
        ("get", "/concepts", None),
    ]:
        response = owner.request(method, path, body)
        documented = schema["paths"][f"/api/v1{path}"][method]["responses"][
            str(response.status_code)
        ]
        jsonschema.validate(
            response.json(), schema | documented["content"]["application/json"]["schema"]
        )


def test_the_docs_page_loads_everything_from_this_service(http):
    page = http.get("/api/v1/docs", headers={"Accept": "text/html"})
    assets = re.findall(r'(?:src|href)="([^"]+)"', page.text)
    assert len(assets) >= 3
    for asset in assets:
        assert asset.startswith("/")
        assert http.get(asset).status_code == 200
