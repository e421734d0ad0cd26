from tests.support import fields_at_fault, in_parallel

TURN = {"text": "Deployed build 41.", "kind": "episode"}
KEY = {"Idempotency-Key": "attempt-1"}


def test_a_retried_write_happens_once_and_gets_the_same_answer(owner):
    replies = in_parallel(lambda _: owner.request("POST", "/memories", TURN, headers=KEY), range(6))
    assert {(reply.status_code, reply.text) for reply in replies} == {(201, replies[0].text)}
    assert sum("idempotent-replayed" in reply.headers for reply in replies) == 5
    assert len(owner.memories()) == 1


def test_a_key_cannot_be_reused_for_another_request(owner):
    owner.ok("POST", "/memories", TURN, headers=KEY)
    response = owner.request("POST", "/memories", {"text": "Other."}, headers=KEY)
    assert fields_at_fault(response, 409) == ["Idempotency-Key"]


def test_a_teammate_with_the_same_key_does_not_get_the_stored_answer(team):
    private = TURN | {"namespace": "@me"}
    first = team.owner.ok("POST", "/memories", private, headers=KEY)
    assert team.member().ok("POST", "/memories", private, headers=KEY)["id"] != first["id"]


def test_a_refusal_does_not_use_up_the_key(team):
    member = team.member()
    assert (
        member.request("POST", "/memories", TURN | {"pinned": True}, headers=KEY).status_code == 403
    )
    assert member.request("POST", "/memories", TURN, headers=KEY).status_code == 201
