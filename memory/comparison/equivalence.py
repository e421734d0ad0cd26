"""The strict equivalence test."""

import hashlib


def canonical(text: str) -> str:
    return " ".join(text.lower().split()).removesuffix(".")


def fingerprint(text: str) -> int:
    """The canonical form as a signed 64-bit number."""
    encoded = canonical(text).encode(errors="surrogatepass")
    return int.from_bytes(hashlib.blake2b(encoded, digest_size=8).digest(), signed=True)
