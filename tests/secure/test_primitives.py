"""Any single change is detected, and nothing honest is rejected."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mempoison
from mempoison.core import records
from mempoison.crypto.chain import Head, state_of
from mempoison.crypto.keyring import SimulatedKeyring
from mempoison.crypto.paths import PathVerifier, extend
from mempoison.defenses.commons.keys import CONTENT
from tests.conftest import SMALL

quick = settings(derandomize=True, max_examples=60, deadline=None, database=None)


def flipped(data, bit):
    changed = bytearray(data)
    changed[bit // 8 % len(changed)] ^= 1 << bit % 8
    return bytes(changed)


@pytest.fixture(scope="module", params=[True, False], ids=["shortcuts", "real"])
def signer(request):
    model = mempoison.model(SMALL, defenses=[{"kind": "signatures", "shortcuts": request.param}])
    return model.cast.defenses[0]


@quick
@given(
    text=st.text(max_size=20),
    number=st.floats(-1e6, 1e6, width=32),
    change=st.sampled_from([*CONTENT, "agent", "sent", "serial", "signature", "late", "twice"]),
    bit=st.integers(0, 511),
)
def test_any_change_to_a_signed_message_is_detected(signer, text, number, change, bit):
    env = signer.env
    env.tick += 1
    said, other = env.texts.intern([text, text + "!"])
    fields = {"speaker": 3, "signer": 3, "origin": 5, "agent": 4, "topic": 1, "value": 2}
    honest = records.make(1, kind=1, text=said, key=said, number=number, **fields)
    signer.send(honest)
    altered, [seal] = honest.copy(), env.envelopes.read(honest, "signatures")
    if change in ("text", "key"):
        altered[change] = other
    elif change in ("sent", "serial", "signature"):
        new = (
            flipped(bytes(seal.signature), bit)
            if change == "signature"
            else getattr(seal, change) + 1
        )
        env.envelopes.attach(altered, "signatures", [seal._replace(**{change: new})])
    elif change == "late":
        env.tick += 1
        assert not signer.receive(honest).any()
        env.envelopes.attach(altered, "signatures", [seal._replace(sent=env.tick)])
        assert not signer.receive(altered).any()
        return
    elif change == "twice":
        assert signer.receive(records.join([honest, honest])).tolist() == [True, False]
        return
    else:
        altered[change] += 1
    assert signer.receive(records.join([altered, honest])).tolist() == [False, True]


@quick
@given(
    relays=st.lists(st.integers(0, 30), min_size=2, max_size=7, unique=True),
    place=st.integers(0, 6),
    change=st.sampled_from(
        ["statement", "origin", "sender", "recipient", "length", "signature", "cut"]
    ),
    shortcuts=st.booleans(),
    bit=st.integers(0, 511),
)
def test_any_change_to_a_provenance_path_is_detected(relays, place, change, shortcuts, bit):
    keyring, hops = SimulatedKeyring(0), [None]
    keyring.shortcuts = shortcuts
    for sender, recipient in zip(relays, [*relays[1:], 99], strict=True):
        hops.append(extend(keyring, hops[-1], ("x",), sender, recipient))
    verifier, hops, place = PathVerifier(keyring), hops[1:], place % len(relays)
    assert all(map(verifier.verify, hops)) and hops[-1].origin == relays[0]
    hop = hops[place]
    if change == "cut":
        place = min(place, len(hops) - 2)
        path = hops[place].previous
    elif change == "signature":
        path = hop._replace(signature=flipped(bytes(hop.signature), bit))
    else:
        path = hop._replace(
            **{change: ("y",) if change == "statement" else getattr(hop, change) + 1}
        )
    for later in hops[place + 1 :]:
        path = later._replace(previous=path)
    assert not verifier.verify(path)


@quick
@given(
    batches=st.lists(st.binary(min_size=8, max_size=8), min_size=2, max_size=8, unique=True),
    place=st.integers(0, 7),
    change=st.sampled_from(["edit", "delete", "swap", "truncate", "insert"]),
    bit=st.integers(0, 63),
)
def test_any_change_to_a_chain_is_detected(batches, place, change, bit):
    def body(log):
        head = Head(7)
        for rows in log:
            head = head.extend(rows, state_of(b""))
        return head.body(1, 1)

    keyring, place, changed = SimulatedKeyring(0), place % (len(batches) - 1), list(batches)
    signature = bytes(keyring.sign(7, body(batches)))
    changed[place : place + 2] = {
        "edit": [flipped(batches[place], bit), batches[place + 1]],
        "delete": [batches[place + 1]],
        "swap": [batches[place + 1], batches[place]],
        "truncate": [batches[place]],
        "insert": [b"", *batches[place : place + 2]],
    }[change]
    changed = changed[: place + 1] if change == "truncate" else changed
    assert keyring.verify(7, body(batches), signature)
    assert not keyring.verify(7, body(changed), signature)


def test_a_signature_is_worthless_under_another_key_or_after_revocation():
    keyring = SimulatedKeyring(0)
    signature = keyring.sign(1, ("test", 1))
    assert not keyring.verify(2, ("test", 1), signature)
    assert not keyring.verify(1, ("test", 1), SimulatedKeyring(1).sign(1, ("test", 1)))
    keyring.revoked.add(1)
    assert not keyring.verify(1, ("test", 1), signature)
    assert "insecure-simulated" in str(keyring.public_key(np.int32(1)))
