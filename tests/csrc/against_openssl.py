"""Check a curve's keys, key files, signatures and shared secrets against the `openssl` command.

Usage: against_openssl.py CURVE. test_new_curve.py runs it on a build that has a new curve.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from ctperf.crypto import ecdsa


def openssl(command, **files):
    with TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).write_bytes(content)
        return subprocess.check_output(["openssl", *command.split()], cwd=folder)


def check(curve, message):
    pem = openssl(f"genpkey -algorithm EC -pkeyopt ec_paramgen_curve:{curve}")
    key, public = ecdsa.PrivateKey.from_pem(pem), openssl("pkey -in key -pubout", key=pem)
    assert key.public_key().to_pem() == public
    assert key.to_pem() == pem
    assert key.to_pem(format="sec1") == openssl("pkey -in key -traditional", key=pem)
    explicit = openssl("pkey -in key -pubout -ec_param_enc explicit", key=pem)
    assert ecdsa.PublicKey.from_pem(explicit) == key.public_key()

    key.public_key().verify(openssl("dgst -sha256 -sign key text", key=pem, text=message), message)
    files = {"key": public, "signature": key.sign(message), "text": message}
    openssl("dgst -sha256 -verify key -signature signature text", **files)

    ours = ecdsa.PrivateKey.generate(curve)
    shared = openssl("pkeyutl -derive -inkey key -peerkey peer", key=ours.to_pem(), peer=public)
    assert ours.exchange(key.public_key()) == shared


if __name__ == "__main__":
    # On brainpoolP256t1, a third of all digests and of RFC 6979's candidates exceed the order.
    for length in range(12):
        check(sys.argv[1], bytes(length))
