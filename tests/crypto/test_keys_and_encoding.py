import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mempoison.core.errors import InputError
from mempoison.crypto.encoding import encode
from mempoison.crypto.keys import Identity, InsecureSimulatedIdentity, PublicKey

LOOKALIKES = [
    (), (None,), ("",), (b"",), ((),), (0,), (0.0,), (1,), (-1,), (1.0,), ("1",), (b"1",),
    ("ab", "c"), ("a", "bc"), ("abc",), (("ab", "c"),), (("ab",), "c"), ("\ud800",), (2**70,),
]  # fmt: skip


def test_lookalike_fields_encode_differently():
    assert len({encode("d", *fields) for fields in LOOKALIKES}) == len(LOOKALIKES)
    assert encode("da", "b") != encode("d", "ab")


def test_encoding_is_stable():
    assert encode("d", 255) == b"s\0\0\0\0\0\0\0\1di\0\0\0\0\0\0\0\2ff"
    assert encode("d", np.int32(7), [1]) == encode("d", 7, (1,))
    with pytest.raises(TypeError):
        encode("d", {1})


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.binary(min_size=1), st.integers(min_value=0))
def test_a_flipped_bit_fails_verification(message, position):
    signer = InsecureSimulatedIdentity("a", seed=0)
    signed = bytearray(signer.sign(message) + message)
    assert signer.public.verify(bytes(signed[:64]), message)
    signed[position // 8 % len(signed)] ^= 1 << position % 8
    assert not signer.public.verify(bytes(signed[:64]), bytes(signed[64:]))


def test_simulated_keys_repeat_and_say_what_they_are():
    key = InsecureSimulatedIdentity("a", seed=0)
    assert key.public == InsecureSimulatedIdentity("a", seed=0).public
    assert key.public != InsecureSimulatedIdentity("a", seed=1).public
    assert key.public != InsecureSimulatedIdentity("b", seed=0).public
    assert str(key.public).startswith("insecure-")
    assert PublicKey.parse(str(key.public)) == key.public
    assert not isinstance(key, Identity) and not hasattr(key, "save")


def test_real_keys_differ_and_are_saved_privately_once(tmp_path):
    key, path = Identity.generate("a"), tmp_path / "a.key"
    assert key.public != Identity.generate("a").public
    key.save(path)
    assert path.stat().st_mode & 0o077 == 0
    assert Identity.load("a", path).public == key.public
    with pytest.raises(FileExistsError):
        key.save(path)


def test_a_file_that_is_no_key_is_refused(tmp_path):
    (tmp_path / "a.key").write_text("hello")
    with pytest.raises(InputError, match="not an unencrypted Ed25519"):
        Identity.load("a", tmp_path / "a.key")
