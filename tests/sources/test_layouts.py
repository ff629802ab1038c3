"""The toy scheme in each layout, as its framework would have it."""

import gzip
import hashlib

import pytest
import toy
from driver import check_of, pqrig, run_json
from families import family
from pqrig.runner.sources import bundled
from pqrig.runner.sources.packing import pack
from pqrig.runner.sources.subjects import resolve_all

LONG = {"#define LENGTH size_t": "#define LENGTH unsigned long long"}
BROKEN = {"sign": "sig[3] ^= 1;"}
COMMON = bundled.hash_library("x86", avx2=False).code.tree
SHA3 = {name: COMMON[name] for name in COMMON if not name.startswith(("aes", "sha2", "sp800"))}
MAIN = "#include <no/such/header.h>\nint main(void) { return 0; }\n"
GENERATOR = "void randombytes(unsigned char *x, unsigned long long n)\n{ while (n--) *x++ = 4; }\n"


def under(prefix, files):
    return {f"{prefix}/{name}": content for name, content in files.items()}


def described(path, *patterns):
    return {each.label: each for each in resolve_all([str(path)], patterns, None)}


def statuses(result):
    assert result.out, result.err
    return {
        f"{run.scheme}/{run.implementation}": " ".join(check.status for check in run.checks)
        for run in result.runs
    }


def pqclean(root, **plant):
    def folder(name, **plant):
        prefix = f"PQCLEAN_TOY1_{name.upper()}_"
        renamed = {"crypto_sign": f"{prefix}crypto_sign", "CRYPTO_": f"{prefix}CRYPTO_"}
        return under(f"crypto_sign/toy-1/{name}", toy.signature_files(renamed, **plant))

    meta = f"""
name: Toy
type: signature
claimed-nist-level: 1
length-public-key: 32
length-signature: 48
nistkat-sha256: {toy.sha256(next(toy.signature_cases(1)))}
implementations:
  - name: clean
  - name: sse
    supported_platforms: [{{architecture: x86_64, required_flags: [sse4_1]}}]
  - name: aarch64
    supported_platforms: [{{architecture: arm_8, required_flags: [asimd]}}]
"""
    sse = {"top": "#ifndef __SSE4_1__\n#error no flag\n#endif"} | plant
    files = folder("clean") | folder("sse", **sse) | folder("aarch64")
    files |= under("common", SHA3 | {"randombytes.c": GENERATOR})
    return toy.write(root, files | {"crypto_sign/toy-1/META.yml": meta})


@pytest.mark.ci
def test_pqclean_checkout(tmp_path):
    result = run_json(pqclean(tmp_path), "test,kat")
    assert statuses(result) == {
        "toy-1/aarch64": "skipped skipped skipped",
        "toy-1/clean": "pass pass pass",
        "toy-1/sse": "pass pass pass",
    }
    assert (
        result.runs[2].check("kat").detail.startswith("1 of 1 case (META.yml); agrees with clean")
    )


def test_pqclean_folder_with_a_fault(tmp_path):
    check = check_of(pqclean(tmp_path, **BROKEN) / "crypto_sign/toy-1/sse", "kat")
    assert check.detail.startswith("case 0: sm differs at byte 3")


def test_the_checkouts_hash_code_is_the_default_and_ours_a_choice(tmp_path):
    folder = pqclean(tmp_path) / "crypto_sign/toy-1/clean"
    (tmp_path / "common/keccakf1600.c").write_text("#error theirs")
    theirs, ours = run_json(folder, "kat").run, run_json(folder, "kat", "--bundled-hash").run
    assert "theirs" in theirs.check("build").detail
    assert ours.check("kat").status == "pass"
    assert theirs.provenance.build.hash_library.startswith("PQClean ")
    assert ours.provenance.build.hash_library.startswith("pqrig ref ")


def test_pqclean_kem_with_hqcs_generator(tmp_path):
    seed = hashlib.shake_256(bytes(range(48)) + b"\1").digest(48)
    stream = hashlib.shake_256(seed + b"\1").digest(72)
    digest = toy.sha256(toy.kem_case(seed, stream[:32], stream[32:]))
    lines = [
        "type: kem",
        "claimed-security: IND-CPA",
        "nistkat-rng: hqc",
        f"nistkat-sha256: {digest}",
    ]
    meta = "\r\n".join(lines).encode("utf-8-sig")
    toy.write(tmp_path, under("toykem/clean", toy.kem_files()) | {"toykem/META.yml": meta})
    assert statuses(run_json(tmp_path, "test,kat,speed,size", "--samples", "3")) == {
        "toykem/clean": "pass pass pass pass pass"
    }


@pytest.mark.parametrize(
    ("meta", "cause"),
    [
        ("type: [", "not valid YAML"),
        ("type: hash", "type: Input should be"),
        ("a: &a [1]\nb: [*a, *a]\ntype: kem", "aliases are not accepted"),
        ("", "META.yml: Input should be"),
    ],
)
def test_a_broken_meta_file(tmp_path, meta, cause):
    toy.write(pqclean(tmp_path), {"crypto_sign/toy-1/META.yml": meta})
    result = pqrig("run", tmp_path)
    assert (result.status, cause in result.err) == (2, True)


def pqm4(root, **plant):
    """Its `fast` folder is links into the submodule, with a parameter header of its own."""
    top = '#include "params.h"\n#if !defined(PQM4) || !defined(FROM_CONFIG)\n#error\n#endif'
    config = "elf/crypto_sign_toy_%.elf: CPPFLAGS += -DFROM_CONFIG\n$(shell touch ran)"
    files = toy.signature_files(top=top, sign="sig[3] ^= FLAW;") | {"config.mk": config}
    toy.write(root, under("mupq/crypto_sign/toy/ref", files | {"params.h": "#define FLAW 0"}))
    toy.write(root, under("mupq/common", SHA3))
    fast = toy.write(root / "crypto_sign/toy/fast", {"params.h": f"#define FLAW {len(plant)}"})
    for name in files:
        (fast / name).symlink_to(f"../../../mupq/crypto_sign/toy/ref/{name}")
    (fast / "dangling.h").symlink_to("../gone/dangling.h")
    return fast


@pytest.mark.ci
def test_pqm4_links_resolve_beside_the_folders_own_headers(tmp_path):
    run = run_json(pqm4(tmp_path / "sound"), "test,kat").run
    assert run.passed
    assert run.check("kat").detail.startswith("agrees with ref on")
    assert run.provenance.build.hash_library.startswith("mupq")
    assert "sm differs at byte 3" in check_of(pqm4(tmp_path / "flawed", **BROKEN), "kat").detail
    assert not list(tmp_path.rglob("ran"))


CONTEXT_ONLY = """
int sign_ctx(uint8_t *, size_t *, const uint8_t *, size_t,
             const uint8_t *, size_t, const uint8_t *);
int open_ctx(uint8_t *, size_t *, const uint8_t *, size_t,
             const uint8_t *, size_t, const uint8_t *);
int crypto_sign_keypair(uint8_t *pk, uint8_t *sk);
#define CRYPTO_PUBLICKEYBYTES 32
#define CRYPTO_SECRETKEYBYTES 64
#define CRYPTO_BYTES 48
"""
AS_MACROS = """
#define crypto_sign_ctx sign_ctx
#define crypto_sign_open_ctx open_ctx
#define crypto_sign(sm, n, m, mlen, sk) sign_ctx(sm, n, m, mlen, NULL, 0, sk)
#define crypto_sign_open(m, n, sm, smlen, pk) open_ctx(m, n, sm, smlen, NULL, 0, pk)
"""
AS_PLAIN_NAMES = "#define crypto_sign sign_ctx\n#define crypto_sign_open open_ctx\n"
WITH_CONTEXT = """
static void bind(uint8_t *key, const uint8_t *pk, const uint8_t *ctx, size_t length) {
    shake256(key, 32, ctx, USED);
    for (size_t i = 0; i < 32; i++) key[i] ^= pk[i];
}
int sign_ctx(uint8_t *sm, size_t *smlen, const uint8_t *m, size_t mlen, const uint8_t *ctx,
             size_t length, const uint8_t *sk) {
    uint8_t bound[64];
    bind(bound + 32, sk + 32, ctx, length);
    return plain(sm, smlen, m, mlen, bound);
}
int open_ctx(uint8_t *m, size_t *mlen, const uint8_t *sm, size_t smlen, const uint8_t *ctx,
             size_t length, const uint8_t *pk) {
    uint8_t bound[32];
    bind(bound, pk, ctx, length);
    return plain_open(m, mlen, sm, smlen, bound);
}"""


@pytest.mark.ci
@pytest.mark.parametrize(
    ("names", "used", "detail"),
    [
        (AS_MACROS, "length", "round trips"),
        (AS_PLAIN_NAMES, "length", "round trips"),
        (AS_MACROS, "0", "verify_ctx accepted a wrong ctx"),
    ],
    ids=["macros", "plain names", "context ignored"],
)
def test_context_variants(tmp_path, names, used, detail):
    inner = toy.signature_files({"crypto_sign(": "plain(", "crypto_sign_open(": "plain_open("})
    source = inner["sign.c"].replace('"api.h"', '"inner.h"') + WITH_CONTEXT.replace("USED", used)
    toy.write(
        tmp_path, {"api.h": CONTEXT_ONLY + names, "inner.h": inner["api.h"], "sign.c": source}
    )
    assert detail in check_of(tmp_path, "test").detail


def supercop_files(**plant):
    sizes = (line for line in toy.signature_files()["api.h"].splitlines(True) if "CRYPTO_" in line)
    top = """
#include "crypto_sign.h"
#include "crypto_hash_sha512.h"
#include "crypto_uint32.h"
#include "crypto_verify_32.h"
#define LENGTH unsigned long long
crypto_uint32 CRYPTO_NAMESPACE(table)[crypto_sign_BYTES];"""
    replace = {"memcmp(tag, sig + SALT_BYTES, TAG_BYTES)": "crypto_verify_32(tag, sig + 16)"}
    keygen = "if ((uintptr_t)pk % 64) abort(); crypto_hash_sha512(sk, pk, 32);"
    source = toy.signature_files(replace, top=top, keygen=keygen, **plant)["sign.c"]
    return {"api.h": "".join(sizes), "sign.c": source}


def test_a_makefile_names_what_it_links_of_the_common_folder(tmp_path):
    makefile = """
COMMON = ../../../common
SOURCES = sign.c $(COMMON)/fast/fips202.c $(COMMON)/fast/permute.o $(COMMON)/randombytes.c
bench: $(SOURCES)
\t$(CC) -o $@ $(SOURCES) ../../bench.c
kat:
\t$(CC) -o $@ $(COMMON)/unused.c
"""
    keccak = [name for name in SHA3 if name.startswith("keccak")]
    files = under("common/fast", {name: SHA3[name] for name in [*keccak, "fips202.h", "fips202.c"]})
    files["common/fast/permute.c"] = "int permute(void) { return 0; }\n"
    makefile += "".join(f"SOURCES += $(COMMON)/fast/{name}\n" for name in keccak)
    files |= under("common", {"unused.c": MAIN, "randombytes.c": MAIN})
    code = toy.signature_files(
        {'"fips202.h"': '"fast/fips202.h"'}, top="int permute(void);", sign="permute();"
    )
    toy.write(tmp_path, files | under("crypto_sign/toy/fast", code | {"Makefile": makefile}))
    check = check_of(tmp_path / "crypto_sign/toy/fast", "build")
    assert check.detail.endswith("hash library: its checkout's")


@pytest.mark.ci
def test_supercop_checkout(tmp_path):
    files = under("crypto_sign/toy/ref", supercop_files())
    files |= under("crypto_sign/toy/team/fast", supercop_files(**BROKEN))
    files |= under("crypto_sign/toy/arm", supercop_files() | {"architectures": "armeabi\n"})
    files |= under("crypto_sign/toy/cpp", supercop_files() | {"more.cpp": ""})
    files |= {"crypto_hash/sha1/ref/api.h": "", "do-part": ""}
    assert statuses(run_json(toy.write(tmp_path, files), "test,kat")) == {
        "toy/arm": "skipped skipped skipped",
        "toy/cpp": "pass pass pass",
        "toy/ref": "pass pass skipped",
        "toy/team/fast": "pass pass fail",
    }


@pytest.mark.ci
def test_supercops_checksums(tmp_path):
    """The digest is what SUPERCOP's own try.c, of version 20260330, prints for the toy."""
    files = under("crypto_sign/toy/ref", supercop_files()) | {"do-part": ""}
    files |= under(
        "crypto_sign/toy/other", supercop_files(sign="sig[3] ^= mlen == 0 || m[0] < 128;")
    )
    digest = "7afe742f6c5548c340511b5895da30935e78f24549bcd1a7ed6dd5b015e36fc0"
    toy.write(tmp_path, files | {"crypto_sign/toy/checksumsmall": f"{digest}\n"})
    other, sound = (run.check("kat") for run in run_json(tmp_path, "kat").runs)
    assert (sound.status, sound.detail) == ("pass", "SUPERCOP's checksumsmall")
    assert other.detail.endswith(f"but SUPERCOP has {digest}")


@pytest.mark.ci
def test_a_supercop_folder_on_its_own(tmp_path):
    assert check_of(toy.write(tmp_path, supercop_files()), "test").status == "pass"


def nist(root, **plant):
    makefile = "LEVEL = _ONE_\nifdef X\nCFLAGS = -DNO\nendif\n%.o: %.c\n\t$(CC) -c -D $(LEVEL) $<\n"
    extras = under("sha3", SHA3) | {"Makefile": makefile, "PQCgenKAT_sign.c": MAIN}
    extras |= {"rng.c": GENERATOR, "tests/cpucycles.c": "#error", "random/random.c": GENERATOR}
    top = "#if !defined(_ONE_) || defined(NO)\n#error\n#endif"
    files = under("Reference_implementation/Toy_1", toy.signature_files(LONG, top=top) | extras)
    optimised = toy.signature_files(LONG, top=top, **plant) | extras
    files |= under("Optimized_Implementation/crypto_sign/Toy_1", optimised)
    files |= {"KAT/Toy_1/PQCsignKAT_64.rsp": toy.rsp(5), "KAT/Toy_2/PQCsignKAT_99.rsp": "# other"}
    return toy.write(root, files)


@pytest.mark.ci
def test_nist_package(tmp_path):
    result = run_json(nist(tmp_path), "test,kat,hashing")
    # Its own SHA-3 wins over ours, so nothing of ours is called.
    assert set(statuses(result).items()) == {
        ("Toy_1/opt", "pass pass pass pass"),
        ("Toy_1/ref", "pass pass pass pass"),
    }
    assert (
        result.runs[0].check("kat").detail.startswith("5 of 5 cases in PQCsignKAT_64.rsp; agrees")
    )


def test_nist_folder_with_a_fault(tmp_path):
    folder = nist(tmp_path, **BROKEN) / "Optimized_Implementation/crypto_sign/Toy_1"
    assert check_of(folder, "kat").detail.startswith("case 0: sm differs at byte 3")


def test_a_self_test_under_ifdef_does_not_hide_a_source(tmp_path):
    folder = toy.signature(tmp_path, top="#ifdef SELF_TEST\nint main(void) { return 0; }\n#endif")
    assert check_of(folder, "size").status == "pass"


def test_a_package_may_bring_part_of_the_hash_library(tmp_path):
    own = "#include <string.h>\nvoid shake256(char *out, size_t n) { memset(out, 1, n); }"
    check = check_of(toy.signature(tmp_path, files={"own.c": own}), "test")
    assert "the same pk" in check.detail


def test_a_generators_template_asks_for_the_package(tmp_path):
    toy.write(tmp_path, {"extra/api.h": "#define CRYPTO_SECRETKEYBYTES zzzSECRETKEYBYTES\n"})
    result = pqrig("run", tmp_path)
    assert (result.status, "run the repository's generator" in result.err) == (2, True)


def test_a_folder_that_is_not_understood_says_what_to_add(tmp_path):
    result = pqrig("run", toy.write(tmp_path, {"notes.txt": ""}))
    assert result.status == 2
    assert all(word in result.err for word in ("api.h", "pqrig.toml", "crypto_sign_keypair"))


def test_pqrig_toml_overrides_what_cannot_be_guessed(tmp_path):
    files = toy.signature_files({'"api.h"': '"toy.h"'}, top="#if LEVEL != 2\n#error\n#endif")
    settings = {"headers": ["toy.h"], "defines": ["LEVEL=2"], "exclude": ["src/old*"]}
    settings |= {"name": "mine", "scheme": "toy-2", "kat": "answers/k.rsp"}
    layout = {"include/toy.h": files["api.h"], "src/sign.c": files["sign.c"], "src/old.c": "#error"}
    toy.write(tmp_path, layout | {"answers/k.rsp": toy.rsp(2), "pqrig.toml": toy.toml(**settings)})
    assert statuses(run_json(tmp_path, "kat")) == {"toy-2/mine": "pass pass"}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"define": ["X"]}, "define: unknown key"),
        ({"flags": ["-fplugin=x.so"]}, "the flag -fplugin=x.so is not permitted"),
        ({"exclude": ["gone.c"]}, "names gone.c, but no source matches it"),
        ({"operations": ["sing"]}, "unknown operation sing"),
        ({"kat": "gone.rsp"}, "names gone.rsp, which is missing"),
    ],
)
def test_a_broken_pqrig_toml(tmp_path, settings, cause):
    result = pqrig("run", toy.signature(tmp_path, settings=settings))
    assert (result.status, cause in result.err) == (2, True), result.err


def test_a_filter_picks_by_scheme_name_or_pattern(tmp_path):
    pqclean(tmp_path)
    assert list(described(tmp_path, "CLEAN")) == ["toy-1/clean"]
    assert list(described(tmp_path, "toy-*/s*", "aarch64")) == ["toy-1/aarch64", "toy-1/sse"]
    assert len(described(tmp_path, "toy-1")) == 3
    result = pqrig("run", tmp_path, "--only", "toy-1/claen")
    assert (result.status, "toy-1/clean" in result.err) == (2, True)


def test_folders_of_one_name_can_each_be_selected_again(tmp_path):
    toy.signature(tmp_path / "a/ref")
    toy.signature(tmp_path / "b/ref", **BROKEN)
    first, second = resolve_all([str(tmp_path)], [], None)
    for each in (first, second):
        assert resolve_all([str(tmp_path)], [each.arguments[-1]], None) == [each]


def test_a_known_scheme_is_recognised_by_name_or_by_option(tmp_path):
    named = toy.signature(tmp_path / "a", {'"toy"': '"qTesla-p-I"'})
    (implementation,) = described(named).values()
    assert implementation.reference.label == "qtesla-p-I/ref"
    assert list(implementation.scheme.parameters.kat) == ["official", "four-stream"]
    assert run_json(named, "build", "--scheme", "none").status == 0
    result = run_json(toy.signature(tmp_path / "b"), "build", "--scheme", "QTESLA-P-III")
    assert result.run.check("build").detail.endswith("but qtesla-p-III has 38,432")


def test_new_starts_a_variant_that_is_held_to_its_scheme(tmp_path):
    folder = tmp_path / "mine"
    assert pqrig("new", folder, "--from", "qtesla-p-I").status == 0
    run = run_json(folder, "kat", "--cases", "1").run
    assert (run.scheme, run.implementation, run.provenance.owner) == ("qtesla-p-I", "mine", "local")
    assert run.check("kat").detail.startswith("1 of 100 cases (official); ")
    assert "agrees with ref on 1 fresh seed" in run.check("kat").detail
    (folder / "sign.c").write_text("my work")
    assert pqrig("new", folder, "--from", "qtesla-p-I").status == 2
    assert (folder / "sign.c").read_text() == "my work"
    assert "choose one of" in pqrig("new", tmp_path / "other", "--from", "qtesla").err


def supercop(root):
    files = supercop_files() | {"goal-constbranch": "", "goal-constindex": ""}
    return toy.write(root, under("crypto_sign/toy/ref", files) | {"do-part": "#!/bin/sh"})


@pytest.mark.parametrize("layout", [pqclean, pqm4, nist, supercop, family])
def test_a_packed_folder_takes_what_it_needs_of_its_checkout_and_no_more(tmp_path, layout):
    layout(root := tmp_path / "checkout")
    toy.write(root, {"notes.txt": "my diary", "unrelated/code.c": "my diary"})
    for folder in {path.parent for path in root.rglob("api.h") if "aarch64" not in path.parts}:
        (here,) = described(folder).values()
        package = pack(folder, [], None)
        (there,) = package.implementations(None)
        assert (there.scheme, there.code.digest, there.api) == (
            here.scheme,
            here.code.digest,
            here.api,
        )
        assert (there.vectors, there.own_hash.keys()) == (here.vectors, here.own_hash.keys())
        assert b"my diary" not in gzip.decompress(package.data)
        assert package == pack(folder, [], None)
