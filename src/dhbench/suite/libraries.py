"""The system libraries that an implementation may ask for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Library:
    # A source that includes a header whose name starts so needs this library.
    header_prefix: str
    header: str
    link: tuple[str, ...]
    flags: tuple[str, ...] = ()
    cplusplus: bool = False


LIBRARIES = {
    "ntl": Library("NTL/", "NTL/version.h", ("ntl", "gmp"), ("-pthread",), cplusplus=True),
    "cryptopp": Library("cryptopp/", "cryptopp/config.h", ("cryptopp",), cplusplus=True),
    "gmpxx": Library("gmpxx.h", "gmpxx.h", ("gmpxx", "gmp"), cplusplus=True),
    "gmp": Library("gmp.h", "gmp.h", ("gmp",)),
    "openssl": Library("openssl/", "openssl/evp.h", ("crypto",)),
    "sodium": Library("sodium", "sodium.h", ("sodium",)),
    "decaf": Library(
        "decaf",
        "decaf.h",
        ("decaf",),
        ("-isystem", "/usr/include/decaf", "-isystem", "/usr/local/include/decaf"),
    ),
}
