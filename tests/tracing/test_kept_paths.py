"""A call goes unfollowed only if one with the very same log was followed."""

import random

import pytest

from dhbench.tracing.tracer import paths


def followed_among(calls):
    followed, twins = [], []
    kept = paths.Paths(lambda log, _: followed[-1].append(log) or log, bytes.__eq__)
    for call in calls:
        followed.append([])
        kept.start(always=False)
        for number, log in enumerate(call, 1):
            kept.add(log, "return" if number == len(call) else "more")
        twins.append(kept.twin)
    assert [[each for each in followed if each][twin] for twin in twins] == calls
    return followed


@pytest.mark.parametrize("room", [0, 2, 1000])
def test_a_call_is_followed_whole_or_is_a_repeat(monkeypatch, room):
    monkeypatch.setattr(paths, "MOST_KEPT_BYTES", room)
    chance = random.Random(room)
    calls = [chance.choices([b"a", b"b", b"c"], k=chance.randint(1, 4)) for _ in range(400)]
    followed = followed_among(calls)
    for number, (call, logs) in enumerate(zip(calls, followed, strict=True)):
        assert logs == call or (not logs and call in followed[:number])


def test_logs_that_differ_in_any_one_byte_are_different_paths():
    calls = [[bytes(at) + b"\1" + bytes(1100 - at)] for at in range(1100)]
    assert followed_among(calls + calls) == calls + [[]] * len(calls)


def test_pieces_that_paths_share_take_room_once(monkeypatch):
    monkeypatch.setattr(paths, "MOST_KEPT_BYTES", 110)
    calls = [[bytes([start]), bytes(100)] for start in range(10)]
    assert followed_among(calls + calls) == calls + [[]] * 10
