def test_a_program_gets_the_security_headers_and_no_cookie(owner):
    headers = owner.request("GET", "/memories").headers
    assert (headers["x-content-type-options"], headers["x-frame-options"]) == ("nosniff", "DENY")
    assert "set-cookie" not in headers


def test_a_program_is_refused_at_an_unknown_host(owner):
    response = owner.request("GET", "/memories", headers={"Host": "other.example"})
    assert response.status_code == 400
    assert "another address" in response.json()["detail"]
