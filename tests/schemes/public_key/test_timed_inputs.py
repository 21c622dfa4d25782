"""A timed process must learn each input only in the call that is timed."""

import pytest

from dhbench.tarball import read_run
from driver import TOY_SOURCE, add_toy, dhbench

pytestmark = pytest.mark.slow


def timed_build(tree):
    options = "--quick", "--wait=0", "--compiler=gcc -O2", "--results", tree / "out"
    dhbench("run", "toy", "--tree", tree, *options)
    (build,) = read_run(next((tree / "out").iterdir())).builds
    return build


def test_no_timed_secret_uses_a_key_that_its_process_made(tmp_path):
    def log(kind, words):
        write = f'fprintf(f, "%d {kind} %lx %lx\\n", getpid(), {words})'
        return f'FILE *f = fopen("{tmp_path}/log", "a"); {write}; fclose(f);'

    source = TOY_SOURCE.replace("a *= 3;", log("made", "a, 3 * a") + "a *= 3;")
    # Only a timed process is asked for a sampler.
    timed = 'char asked[64] = ""; pread(0, asked, 63, 0); if (strstr(asked, "sampler"))'
    source = source.replace("/*MORE*/", f"{timed} {{ {log('used', 'a, b')} }}")
    add_toy(tmp_path, "logging", files={"dh.c": source})
    build = timed_build(tmp_path)

    keys = {"made": set(), "used": set()}
    for process, kind, *words in map(str.split, (tmp_path / "log").read_text().splitlines()):
        keys[kind] |= {(process, word) for word in words}
    assert len(keys["used"]) >= 2 * build.timings["shared"].taken
    assert {process for process, _ in keys["used"]} <= {process for process, _ in keys["made"]}
    assert not keys["used"] & keys["made"]


@pytest.mark.parametrize(
    ("misdeed", "status", "reason"),
    [
        ("abort()", "crash", "SIGABRT (aborted) in crypto_dh at dh.c"),
        ("exit(0)", "crash", "exited early with status 0"),
        ("a++", "wrong", "the two sides of an exchange disagree"),
        ("return 1", "wrong", "crypto_dh refuses honest input"),
    ],
)
def test_a_fault_on_the_untimed_side_is_reported(tmp_path, misdeed, status, reason):
    asked = 'char asked[8] = ""; pread(0, asked, 7, 0);'
    add_toy(tmp_path, "sly", f'{asked} if (strstr(asked, "partner")) {misdeed};')
    build = timed_build(tmp_path)
    assert build.status == status
    assert build.reason.startswith(f"while being timed: {reason}")


def test_keys_made_in_advance_are_caught(tmp_path):
    """Its keys are valid, and it keeps a stock of them only while it is timed."""
    stock = """
        static uint64_t stock[8], used;
        static char asked[64];
        if (!*asked) pread(0, asked, 63, 0);
        if (!strstr(asked, "sampler")) randombytes(sk, 8);
        else {
            if (used % 8 == 0) randombytes((unsigned char *)stock, sizeof stock);
            memcpy(sk, &stock[used++ % 8], 8);
        }
    """
    add_toy(tmp_path, "stock", files={"dh.c": TOY_SOURCE.replace("randombytes(sk, 8);", stock)})
    build = timed_build(tmp_path)
    assert build.status == "wrong"
    assert "does not follow from the randomness of its own call" in build.reason


def test_warming_goes_on_while_calls_take_new_pages(tmp_path):
    """After the two trial calls, each outlasts a stretch of warming, and twenty take a page."""
    growing = f"""
        static char asked[64];
        static volatile char heap[24][4096];
        static int calls;
        if (!*asked) pread(0, asked, 63, 0);
        if (strstr(asked, "sampler") && ++calls > 2) {{
            if (calls <= 22) heap[calls][0] = 1;
            usleep(1000);
            if (calls == 2 + 20 + 16) fclose(fopen("{tmp_path}/warmed", "w"));
        }}
        randombytes(sk, 8);
    """
    add_toy(tmp_path, "growing", files={"dh.c": TOY_SOURCE.replace("randombytes(sk, 8);", growing)})
    assert timed_build(tmp_path).status == "ok"
    assert (tmp_path / "warmed").exists()


def test_no_timed_key_pair_that_allocates_meets_a_new_page(tmp_path):
    """Its secret key is long, so each of the harness's own buffers moves the heap's end."""
    allocating = f"""
        static char asked[64];
        static int calls;
        if (!*asked) pread(0, asked, 63, 0);
        struct rusage before, after;
        getrusage(RUSAGE_SELF, &before);
        volatile char *block = malloc(9000);
        block[0] = block[4500] = block[8999] = 1;
        free((void *)block);
        getrusage(RUSAGE_SELF, &after);
        if (strstr(asked, "sampler") && ++calls > 2 && after.ru_minflt != before.ru_minflt)
            fclose(fopen("{tmp_path}/faulted", "w"));
        randombytes(sk, CRYPTO_SECRETKEYBYTES);
    """
    source = "#include <sys/resource.h>\n" + TOY_SOURCE.replace("randombytes(sk, 8);", allocating)
    sizes = {"SECRETKEYBYTES": 3000, "PUBLICKEYBYTES": 8, "BYTES": 8}
    api = "".join(f"#define CRYPTO_{name} {size}\n" for name, size in sizes.items())
    add_toy(tmp_path, "allocating", files={"dh.c": source, "api.h": api})
    assert timed_build(tmp_path).status == "ok"
    assert not (tmp_path / "faulted").exists()


def test_each_round_runs_its_own_copy_of_the_program(tmp_path):
    logging = f"""
        static char asked[64], program[4096];
        if (!*asked && pread(0, asked, 63, 0) && strstr(asked, "sampler")) {{
            FILE *log = fopen("{tmp_path}/log", "a");
            fprintf(log, "%s\\n", realpath("/proc/self/exe", program));
            fclose(log);
        }}
    """
    add_toy(tmp_path, "logging", logging)
    assert timed_build(tmp_path).status == "ok"
    programs = (tmp_path / "log").read_text().splitlines()
    assert len(set(programs)) == len(programs) >= 3
