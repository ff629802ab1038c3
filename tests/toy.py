"""Toy schemes written to folders, sound or with planted faults, and a model of their answers."""

import hashlib
import json
from pathlib import Path

from pqrig.core.vectors import drbg

SOURCES = Path(__file__).parent / "toys"
ATTACHED = ["keygen", "sign", "verify"]


def _edited(files, replace, places):
    changes = {f"/* @{place} */": code for place, code in places.items()} | (replace or {})
    for old, new in changes.items():
        assert any(old in text for text in files.values()), f"the toy has no {old!r}"
        files = {name: text.replace(old, new) for name, text in files.items()}
    return files


def signature_files(replace=None, **places):
    """`places` fill the source's /* @name */ marks; `replace` maps old text to new."""
    files = {name: (SOURCES / name).read_text() for name in ("api.h", "sign.c")}
    return _edited(files, replace, places)


def kem_files(replace=None, **places):
    files = {"api.h": (SOURCES / "kem_api.h").read_text(), "kem.c": (SOURCES / "kem.c").read_text()}
    return _edited(files, replace, places)


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def toml(**settings):
    return "".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items())


def signature(folder, replace=None, files=None, settings=None, **places):
    """A bare folder. Unless `settings` says otherwise, it offers only the attached operations."""
    config = {"pqrig.toml": toml(**{"operations": ATTACHED} | (settings or {}))}
    return write(folder, signature_files(replace, **places) | config | (files or {}))


def kem(folder, replace=None, settings=None, **places):
    config = {"pqrig.toml": toml(**{"claim": "IND-CPA"} | (settings or {}))}
    return write(folder, kem_files(replace, **places) | config)


def fo_kem(folder, replace=None, settings=None, **places):
    """One that rejects."""
    files = kem_files() | {"kem.c": (SOURCES / "fo_kem.c").read_text()}
    return write(folder, _edited(files, replace, places) | {"pqrig.toml": toml(**settings or {})})


def shake(data, length):
    return hashlib.shake_256(data).digest(length)


def _lines(**fields):
    return "".join(
        f"{name} = {value.hex().upper() if isinstance(value, bytes) else value}\n"
        for name, value in fields.items()
    )


def signature_cases(count, public_key_bytes=32):
    """The lines of each of NIST's first cases. A longer public key signs by its digest."""
    inputs = drbg.seeded(bytes(range(48)))
    for index in range(count):
        seed, inputs = drbg.draw(inputs, 48)
        message, inputs = drbg.draw(inputs, 33 * (index + 1))
        secret, state = drbg.draw(drbg.seeded(seed), 32)
        salt, _ = drbg.draw(state, 16)
        pk = shake(secret, public_key_bytes)
        digest = pk if public_key_bytes == 32 else shake(pk, 32)
        sm = salt + shake(digest + salt + message, 32) + message
        drawn = {"count": index, "seed": seed, "mlen": len(message), "msg": message}
        yield _lines(**drawn, pk=pk, sk=secret + digest, smlen=len(sm), sm=sm)


def kem_case(seed, sk, ct):
    pk = shake(sk, 32)
    return _lines(count=0, seed=seed, pk=pk, sk=sk, ct=ct, ss=shake(pk + ct, 16))


def rsp(count, public_key_bytes=32):
    return "# toy\n\n" + "".join(f"{case}\n" for case in signature_cases(count, public_key_bytes))


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()
