"""Directories as papers' archives have them, and flag sets and libraries of other systems."""

import platform
import shutil

import pytest

from dhbench.building import toolchain
from dhbench.errors import UsageError
from dhbench.host import cpu
from dhbench.suite.flag_sets import read_flag_sets
from driver import TOY_API, TOY_SOURCE, add_toy, by_name, checked_rows, needs_programs, write_files

GCC = ("--compiler", "gcc -O2")
CALLS_ZERO = "extern uint64_t zero(void); a += zero();"
on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="the guests are for x86-64")
pytestmark = pytest.mark.slow


def sized(expression):
    return {"api.h": "#define B 57\n" + TOY_API.replace("_BYTES 8", f"_BYTES {expression}")}


def outcomes(tree, *options):
    rows = checked_rows("toy", "--tree", tree, *(options or GCC))
    return {name: row["reason"] or row["status"] for name, row in by_name(rows).items()}


def test_sizes_are_any_constant_expression(tmp_path):
    sound = {"sizeof": "(2*sizeof(uint32_t))", "choice": "(B/8+(B%8?1:0))", "octal": "010"}
    for name, expression in (sound | {"negative": "(4-B)", "words": "eight"}).items():
        add_toy(tmp_path, name, files=sized(expression))
    found = outcomes(tmp_path)
    assert [found[name] for name in sound] == ["ok"] * 3
    assert "api.h:4: CRYPTO_BYTES must be a number" in found["negative"]
    assert found["words"].endswith("not 'eight'")


def test_supercops_older_names(tmp_path):
    def named(prefix):
        return TOY_SOURCE.replace("int crypto_dh", f"int {prefix}")

    older_api = TOY_API.replace("CRYPTO_", "crypto_dh_toy_first_")
    add_toy(tmp_path, "moved", files={"api.h": older_api, "dh.c": named("crypto_dh_toy_first")})
    sizes = named("crypto_dh_toy_v1_a_b").replace("sk, 8)", "sk, crypto_dh_toy_v1_a_b_BYTES)")
    add_toy(tmp_path, "v1/a-b", files={"dh.c": sizes})
    helper = "int crypto_dh_toy_helper(void) { return 0; }\n"
    add_toy(tmp_path, "helper", files={"dh.c": TOY_SOURCE + helper})
    assert outcomes(tmp_path) == dict.fromkeys(["moved", "v1/a-b", "helper"], "ok")


@on_x86
def test_features_and_absolute_addresses(tmp_path):
    names = [name for name in ("bmi1", "rdrand", "pni", "abm", "tsc") if name in cpu.features()]
    add_toy(tmp_path, "features", files={"impl.toml": f"cpu = {[*names, 'SSE2']}"})
    absolute = ".globl zero; zero: xor %eax, %eax; mov table(,%rax,8), %rax; ret\n"
    add_toy(tmp_path, "absolute", CALLS_ZERO, {"zero.s": absolute + ".data; table: .quad 0\n"})
    add_toy(tmp_path, "stray", files={"windows.asm": "zero PROC\n"})
    assert outcomes(tmp_path) == dict.fromkeys(["features", "absolute", "stray"], "ok")


@on_x86
def test_nasm_is_used_or_named(tmp_path):
    add_toy(tmp_path, "nasm", CALLS_ZERO, {"zero.asm": "global zero\nzero: xor eax, eax\nret\n"})
    expected = "ok" if shutil.which("nasm") else "needs NASM for zero.asm"
    assert outcomes(tmp_path)["nasm"].startswith(expected)


@on_x86
def test_a_flag_set_without_its_headers_costs_only_its_own_rows(tmp_path):
    add_toy(tmp_path, "sound")
    good, bad = checked_rows("toy", "--tree", tmp_path, *GCC, "--compiler=gcc -m32 -nostdinc")
    assert (good["status"], bad["status"]) == ("ok", "unsupported")
    assert any(name in bad["reason"] for name in ("gcc-multilib", "i686", "lib32"))


@needs_programs("musl-gcc")
def test_musl(tmp_path):
    add_toy(tmp_path, "sound")
    assert outcomes(tmp_path, "--compiler", "musl-gcc -O2") == {"sound": "ok"}


def test_a_curve_that_openssl_lacks_is_unsupported(tmp_path):
    stub = "#include_next <openssl/ec.h>\n#define EC_GROUP_new_by_curve_name(name) 0\n"
    write_files(tmp_path, {"openssl/ec.h": stub})
    (row,) = checked_rows("sect283k1/openssl", "--compiler", f"gcc -O2 -I{tmp_path}")
    if "needs the library" in row["reason"]:
        pytest.skip(row["reason"])
    assert row["status"] == "unsupported"
    assert row["reason"] == "this system's OpenSSL was built without the curve"


def test_aarch64_tunes_with_mcpu(monkeypatch):
    def opened(flag_set):
        return toolchain.Toolchain(flag_set.command, (), (), (), "", "aarch64", "")

    monkeypatch.setattr(cpu, "architecture", lambda: "aarch64")
    monkeypatch.setattr(toolchain, "open_toolchain", opened)
    lines = [each.line for each in toolchain.find_toolchains([], None, quick=False, tell=print)]
    assert "clang -mcpu=native -O2" in lines
    assert not any("-march" in line for line in lines)


@pytest.mark.parametrize(
    ("command", "named"), [("gcc\xa0-O3", "no-break space"), ("gcc \u2013O3", "en dash")]
)
@pytest.mark.parametrize("layout", ['[[flag_set]]\ncommand = "{}"\n', "{}\n"])
def test_a_pasted_character_is_named(tmp_path, layout, command, named):
    (tmp_path / "compilers").write_text(layout.format(command), encoding="utf-8")
    with pytest.raises(UsageError, match=rf"compilers:\d: .*U\+.*{named}"):
        read_flag_sets(tmp_path / "compilers")


def test_mbed_tls_4_is_unsupported_for_its_own_reason(tmp_path):
    write_files(tmp_path, {"tf-psa-crypto/build_info.h": "", "mbedtls/ecp.h": "#error gone"})
    (row,) = checked_rows("nistp256/mbedtls", "--compiler", f"gcc -O2 -I{tmp_path}")
    if "needs the library" in row["reason"]:
        pytest.skip(row["reason"])
    assert row["status"] == "unsupported"
    assert "release 4" in row["reason"]


def test_a_line_that_starts_with_a_setting_does_not_make_a_list_toml(tmp_path):
    lines = ["gcc -O2", "GOAMD64=v3 go build"]
    (tmp_path / "lines").write_text("\n".join(lines))
    assert [each.command for each in read_flag_sets(tmp_path / "lines")] == lines
