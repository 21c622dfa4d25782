"""Directories in Rust and Go, from `new` to a verdict."""

import os
import shutil
from pathlib import Path

import pytest

from dhbench.building.languages import other_toolchains
from dhbench.errors import UsageError
from driver import TOY_API, by_name, checked_rows, dhbench, needs_programs, write_files
from projects import RUST

pytestmark = pytest.mark.slow

CLAIM = {"goal-constbranch": "", "goal-constindex": ""}
CARGO = '[package]\nname = "toy"\nversion = "0.1.0"\nedition = "2021"\n[dependencies]\n'
SUPERCOP_STYLE = """
pub fn crypto_scalarmult(q: &mut [u8; 8], n: &[u8; 8], p: &[u8; 8]) {
    *q = u64::from_le_bytes(*n).wrapping_mul(u64::from_le_bytes(*p)).to_le_bytes();
}
pub fn crypto_scalarmult_base(q: &mut [u8; 8], n: &[u8; 8]) {
    crypto_scalarmult(q, n, &3u64.to_le_bytes())
}
"""


def rust_toy(tree, name, more="", dependencies="", files=None):
    sources = {"api.h": TOY_API, "Cargo.toml": CARGO + dependencies, **(files or {})}
    sources["src/lib.rs"] = RUST.replace("/*MORE*/", more)
    return write_files(tree / "crypto_dh" / "toy" / name, sources)


@pytest.fixture(scope="module")
def rust_rows(tmp_path_factory):
    tree = tmp_path_factory.mktemp("tree")
    rust_toy(tree, "sound", files=CLAIM)
    branch = "if a & 1 == 1 { std::hint::black_box(b); }"
    # The linker drops this, but its lines stay behind, from address 0 on.
    branch += '\n#[no_mangle] unsafe fn unused() { std::arch::asm!(".fill 900000, 1, 0"); }'
    rust_toy(tree, "leaky", branch, files=CLAIM)
    rust_toy(tree, "typo", "let c: u8 = a;")
    rust_toy(tree, "manifest", dependencies="oops\n")
    rust_toy(tree, "unfetched", dependencies='no-such-crate-anywhere = "1"\n')
    outside = {"Cargo.toml": CARGO.replace("toy", "mine"), "src/lib.rs": "pub fn nothing() {}\n"}
    write_files(tree / "mine", outside)
    rust_toy(tree, "path", "mine::nothing();", 'mine = { path = "../../../mine" }\n')
    api = "#define CRYPTO_BYTES 8\n#define CRYPTO_SCALARBYTES 8\n"
    files = {"api.h": api, "Cargo.toml": CARGO, "src/lib.rs": SUPERCOP_STYLE}
    write_files(tree / "crypto_scalarmult" / "toy" / "rust", files)
    return by_name(checked_rows("toy", "--tree", tree, "--quick", "--jobs=2"))


@needs_programs("cargo")
def test_rust_gets_the_same_checks_under_its_own_compiler_line(rust_rows):
    sound = rust_rows["sound"]
    assert (sound["status"], sound["constant_time"]) == ("ok", "pass"), sound
    assert sound["compiler"].startswith("rustc ")
    assert sound["compiler_version"].startswith("rustc 1.")
    assert rust_rows["leaky"]["constant_time"] == "leak"
    assert "lib.rs:12" in rust_rows["leaky"]["constant_time_reason"]
    assert rust_rows["scalarmult-rust"]["checksum_small"] == sound["checksum_small"]
    assert (rust_rows["path"]["status"], rust_rows["path"]["library"]) == ("ok", "mine 0.1.0")


@needs_programs("cargo")
@pytest.mark.parametrize(
    ("name", "status", "said"),
    [
        ("typo", "compile-error", "src/lib.rs:12:17: error[E0308]"),
        ("manifest", "compile-error", "Cargo.toml"),
        ("unfetched", "unsupported", "--install"),
    ],
)
def test_a_crate_that_cannot_be_built_says_why(rust_rows, name, status, said):
    assert rust_rows[name]["status"] == status
    assert said in rust_rows[name]["reason"]


@needs_programs("cargo")
def test_with_no_network_the_row_says_so_and_the_run_goes_on(tmp_path):
    rust_toy(tmp_path, "wanting", dependencies='itoa = "1"\n')
    offline = {"CARGO_HOME": tmp_path / "empty", "CARGO_NET_OFFLINE": "true"}
    chosen = ["toy", "curve25519/radix51", "--tree", tmp_path, "--compiler", "gcc -O2"]
    rows = by_name(checked_rows(*chosen, "--install", **offline))
    assert rows["wanting"]["reason"].startswith("its crates could not be fetched: ")
    assert rows["radix51"]["status"] == "ok"


def test_without_cargo_or_go_their_rows_fold_into_one_line(tmp_path):
    for folder in map(Path, os.get_exec_path()):
        for program in folder.glob("*") if "shims" not in folder.parts else ():
            link = tmp_path / program.name
            if program.name not in ("cargo", "rustc", "go") and not link.is_symlink():
                link.symlink_to(program)
    chosen = [f"curve25519/{name}" for name in ("radix51", "dalek", "crrl", "go")]
    done = dhbench("check", *chosen, "--compiler", "gcc -O2", PATH=tmp_path)
    assert done.returncode == 0, done.stderr
    (line,) = [line for line in done.stdout.splitlines() if "dalek" in line or "needs" in line]
    assert "crrl, dalek (needs cargo" in line
    assert "go (needs go" in line


@pytest.mark.parametrize("primitive", ["curve25519", "mlkem512"])
@pytest.mark.parametrize(("language", "program"), [("c", "gcc"), ("rust", "cargo"), ("go", "go")])
def test_a_starter_builds_and_is_wrong(tmp_path, primitive, language, program):
    if not shutil.which(program):
        pytest.skip(f"not installed: {program}")
    name = f"{primitive}/started"
    assert dhbench("new", name, "--tree", tmp_path, "--language", language).returncode == 0
    (row,) = checked_rows(name, "--tree", tmp_path, "--quick")
    assert row["status"] == "wrong", row["reason"]
    assert "expected" in row["reason"]


@pytest.mark.parametrize(
    ("sizes", "folder"), [("8 16 8", "crypto_dh"), ("8 16 24 8", "crypto_kem")]
)
def test_a_new_primitive_takes_a_second_implementation(tmp_path, sizes, folder):
    assert dhbench("new", "--sizes", *sizes.split(), "fresh/a", "--tree", tmp_path).returncode == 0
    assert dhbench("new", "fresh/b", "--tree", tmp_path).returncode == 0
    made = tmp_path / folder / "fresh"
    assert (made / "b" / "api.h").read_text() == (made / "a" / "api.h").read_text()
    assert "security_bits" in (made / "primitive.toml").read_text()
    other = dhbench("new", "fresh/c", "--tree", tmp_path, "--sizes", *["9"] * len(sizes.split()))
    assert f"fresh has the sizes {sizes}" in other.stderr
    assert [row["status"] for row in checked_rows("fresh", "--tree", tmp_path, "--quick")] == [
        "wrong"
    ] * 2


def test_each_language_has_its_own_flag_sets():
    def lines(*named, quick=False):
        return [each.line for each in other_toolchains({"c", "rust"}, named, None, quick=quick)]

    native, portable = lines()
    assert "target-cpu=native" in native
    assert "target-cpu" not in portable
    assert lines(quick=True) == lines("gcc -O2") == [native]
    assert lines("gcc -O2", "rustc -Copt-level=1") == ["rustc -Copt-level=1"]


@needs_programs("cargo", "clang")
def test_the_settings_before_a_rust_flag_set_reach_the_build(tmp_path):
    script = """fn main() {
        assert!(std::env::var("CC").unwrap().ends_with("clang"));
        assert!(std::env::var("CFLAGS").unwrap().ends_with(" -DMINE"));
    }"""
    rust_toy(tmp_path, "set", '#[cfg(not(mine))] compile_error!("");', files={"build.rs": script})
    line = "CC=clang CFLAGS=-DMINE RUSTFLAGS=--cfg=mine rustc -Copt-level=1"
    (row,) = checked_rows("toy", "--tree", tmp_path, "--compiler", line, traced=False)
    assert row["status"] == "ok", row["reason"]


@pytest.mark.parametrize(("language", "command"), [("rust", "rustc"), ("go", "go build")])
def test_a_c_compiler_that_is_missing_is_named_before_the_work(language, command):
    with pytest.raises(UsageError, match="no-such-cc"):
        other_toolchains([language], [f"CC=no-such-cc {command}"], None, quick=True)
