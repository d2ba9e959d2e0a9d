"""Any single change is detected, and nothing honest is rejected."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mempoison
from mempoison.core import records
from mempoison.crypto import chain
from mempoison.crypto.encoding import encode
from mempoison.crypto.keyring import SimulatedKeyring
from mempoison.crypto.paths import HOP, Paths
from mempoison.defenses.shared.rows import CONTENT
from tests.conftest import SMALL

quick = settings(derandomize=True, max_examples=60, deadline=None, database=None)


def flipped(array, bit):
    changed = bytearray(array.tobytes())
    changed[bit // 8 % len(changed)] ^= 1 << bit % 8
    return np.frombuffer(changed, array.dtype)


@pytest.fixture(scope="module", params=[True, False], ids=["shortcuts", "real"])
def signer(request):
    model = mempoison.model(SMALL, defenses=[{"kind": "signatures", "shortcuts": request.param}])
    return model.components.defenses[0]


@quick
@given(
    text=st.text(max_size=20),
    number=st.floats(-1e6, 1e6, width=32),
    change=st.sampled_from(
        [*CONTENT, "number", "text", "agent", "sent", "serial", "signature", "late", "twice"]
    ),
    bit=st.integers(0, 1023),
)
def test_any_change_to_a_signed_message_is_detected(signer, text, number, change, bit):
    env = signer.env
    env.tick += 1
    said, other = env.texts.intern([text, text + "!"])
    fields = {"speaker": 3, "signer": 3, "origin": 5, "agent": 4, "topic": 1, "value": 2}
    honest = records.make(1, kind=1, text=said, key=said, number=number, **fields)
    signer.send(honest)
    altered, seal = honest.copy(), env.envelopes.read(honest, "signatures")
    if change in ("text", "key"):
        altered[change] = other
    elif change in ("sent", "serial", "signature"):
        seal[change] = flipped(seal[change], bit)
        env.envelopes.attach(altered, "signatures", seal)
    elif change == "late":
        env.tick += 1
        assert not signer.receive(honest).any()
        seal["sent"] = env.tick
        env.envelopes.attach(altered, "signatures", seal)
        assert not signer.receive(altered).any()
        return
    elif change == "twice":
        assert signer.receive(records.join([honest, honest])).tolist() == [True, False]
        assert not signer.receive(honest).any()
        return
    else:
        altered[change] += 1
    assert signer.receive(records.join([altered, honest])).tolist() == [False, True]


def hop(sender, recipient, origin, length):
    made = np.zeros(1, HOP)
    made[["sender", "recipient", "origin", "length"]] = sender, recipient, origin, length
    return made


@quick
@given(
    relays=st.lists(st.integers(0, 30), min_size=2, max_size=7, unique=True),
    place=st.integers(0, 6),
    change=st.sampled_from([*HOP.names, "signature", "cut", "revoke"]),
    shortcuts=st.booleans(),
    bit=st.integers(0, 1023),
)
def test_any_change_to_a_provenance_path_is_detected(relays, place, change, shortcuts, bit):
    keyring = SimulatedKeyring(0)
    keyring.shortcuts = shortcuts
    paths, ids = Paths(keyring), np.zeros(1, np.intp)
    for length, link in enumerate(zip(relays, [*relays[1:], 99], strict=True), 1):
        ids = np.append(ids, paths.extend(ids[-1:], hop(*link, relays[0], length), ids[:1]))
    assert paths.verify(ids).tolist() == [False] + [True] * len(relays)
    place = place % (len(relays) - (change == "cut")) + 1
    changed = ids[place]
    if change == "revoke":
        keyring.revoked = np.array([relays[place - 1]])
    else:
        paths.columns["checked"][:] = False  # as for a recipient who has not met these hops
        if change == "cut":
            paths.parents[ids[place + 1]], place = ids[place - 1], place + 1
        else:
            column = paths.columns["hop"][change] if change in HOP.names else paths.columns[change]
            column[changed : changed + 1] = flipped(column[changed : changed + 1], bit)
    assert paths.verify(ids).tolist() == [0 < number < place for number in range(len(ids))]


def test_a_relay_cannot_change_what_the_origin_signed_even_under_its_own_signature():
    paths, none = Paths(SimulatedKeyring(0)), np.zeros(1, np.intp)
    first = paths.extend(none, hop(1, 2, 1, 1), none)
    assert paths.verify(paths.extend(first, hop(2, 3, 1, 2), none)).all()
    for field in ("claim", "words", "origin", "sender", "length"):
        second = hop(2, 3, 1, 2)
        second[field] = flipped(second[field], 0)
        assert not paths.verify(paths.extend(first, second, none)).any()


@quick
@given(
    batches=st.lists(st.binary(min_size=8, max_size=8), min_size=2, max_size=8, unique=True),
    place=st.integers(0, 7),
    change=st.sampled_from(["edit", "delete", "swap", "truncate", "insert", "state"]),
    bit=st.integers(0, 63),
)
def test_any_change_to_a_chain_is_detected(batches, place, change, bit):
    def head_of(log, odd_state=None):
        head = chain.start(np.array([7]), 1, 1)
        for number, rows in enumerate(log):
            head = chain.extend(head, [rows], chain.states_of([b"!" * (number == odd_state)]))
        return head

    keyring, place, changed = SimulatedKeyring(0), place % (len(batches) - 1), list(batches)
    signature = keyring.sign(chain.DOMAIN, 7, head_of(batches))
    changed[place : place + 2] = {
        "edit": [flipped(np.array([batches[place]], "V8"), bit).tobytes(), batches[place + 1]],
        "delete": [batches[place + 1]],
        "swap": [batches[place + 1], batches[place]],
        "truncate": [batches[place]],
        "insert": [b"", *batches[place : place + 2]],
        "state": batches[place : place + 2],
    }[change]
    changed = changed[: place + 1] if change == "truncate" else changed
    forged = head_of(changed, place if change == "state" else None)
    assert keyring.verify(chain.DOMAIN, 7, head_of(batches), signature).all()
    assert not keyring.verify(chain.DOMAIN, 7, forged, signature).any()


def test_a_signature_is_worthless_for_another_key_or_purpose_or_after_revocation():
    keyring, statement = SimulatedKeyring(0), np.array([b"anything"], "V8")
    signature = keyring.sign("test", 1, statement)
    [data] = keyring.bytes_of(signature)
    assert keyring.public_key(1).verify(data, encode("test", b"anything"))
    assert not SimulatedKeyring(1).public_key(1).verify(data, encode("test", b"anything"))
    assert not keyring.verify("test", 2, statement, signature).any()
    assert not keyring.verify("other", 1, statement, signature).any()
    assert not keyring.verify("test", 1, statement, np.zeros_like(signature)).any()
    keyring.revoked = np.array([1])
    assert not keyring.verify("test", 1, statement, signature).any()
    assert "insecure-simulated" in str(keyring.public_key(np.int32(1)))
