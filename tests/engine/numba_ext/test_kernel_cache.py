"""The cache of compiled kernels, and the folder that it shares with solutions."""

import os
import sys
import time

import numpy as np
import pytest

from cardodds import cache, seka
from cardodds.engine.numba_ext.jit import kernel, kernel_helper
from cardodds.engine.numba_ext.kernel_cache import KernelCache
from cardodds.seka.solver import registry


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CARDODDS_CACHE_DIR", str(tmp_path))
    cache._writable_folder.cache_clear()
    yield tmp_path
    cache._writable_folder.cache_clear()


@kernel_helper
def _twice(value):
    return 2 * value


def _total(values):
    return _twice(values[0] + values[1])


def compiles(values):
    """Return whether a new kernel has to compile, because the cache does not have it."""
    fresh = kernel(_total)
    assert fresh(values) == 6
    return bool(fresh.stats.cache_misses)


def test_a_damaged_kernel_is_compiled_again(own_cache):
    values = np.array([1, 2])
    assert [compiles(values), compiles(values)] == [True, False]
    assert compiles(values.astype(np.uint8))
    for path in own_cache.rglob("*.bin"):
        whole = path.read_bytes()
        path.write_bytes(whole[:1000] + bytes(4096) + whole[5096:])
    assert [compiles(values), compiles(values)] == [True, False]


def test_each_kind_of_processor_has_a_folder(own_cache, monkeypatch):
    context, folders = kernel(_total).targetctx, set()
    for target in [
        ("x86", "haswell", "+avx2"),
        ("x86", "haswell", "-avx2"),
        ("x86", "znver3", "+avx2"),
    ]:
        monkeypatch.setattr(context.codegen(), "magic_tuple", lambda target=target: target)
        folders.add(KernelCache(_total)._path((), context).parent)
    assert len(folders) == 3


def test_only_our_own_long_unused_folders_are_pruned(own_cache):
    for name, held, days in [
        ("a" * 16, "kernels--", 40),
        ("b" * 16, "kernels--", 2),
        ("c" * 16, "photos", 40),
    ]:
        (own_cache / name / held).mkdir(parents=True)
        os.utime(own_cache / name, (time.time() - days * 86400,) * 2)
    assert {cache.kernel_folder().name, "b" * 16, "c" * 16} == set(os.listdir(own_cache))


def test_the_variables_that_name_the_cache(own_cache, monkeypatch):
    names = {"CARDODDS_CACHE_DIR": "", "NUMBA_CACHE_DIR": "cardodds", "XDG_CACHE_HOME": "cardodds"}
    names |= {"HOME": ".cache/cardodds"} if sys.platform == "linux" else {}
    for name in names:
        monkeypatch.setenv(name, str(own_cache / name))
    for name, below in names.items():
        cache._writable_folder.cache_clear()
        assert cache.kernel_folder().parent == own_cache / name / below
        monkeypatch.delenv(name)


def test_each_setting_that_changes_the_code_has_a_folder(own_cache, monkeypatch):
    context, folders = kernel(_total).targetctx, []
    for name in [
        "NUMBA_NUM_THREADS",
        "CACHE_DIR",
        "LOOP_VECTORIZE",
        "SLP_VECTORIZE",
        "DEBUGINFO_DEFAULT",
        "version",
    ]:
        monkeypatch.setattr(
            "llvmlite.__version__" if name == "version" else f"numba.config.{name}", 7
        )
        folders.append(KernelCache(_total)._path((), context).parent)
    assert folders[0] == folders[1] and len(set(folders)) == 5


def test_a_solution_outlives_an_edit_to_the_source(own_cache, monkeypatch):
    def equilibrium():
        return registry._build_equilibrium(
            seka.Rules(max_bet=20, rounds=1), 2, ("min",), 0.01, lambda share: None, 1
        )

    solved = equilibrium()
    monkeypatch.setattr(cache, "source_digest", lambda: "0" * cache.DIGEST_LENGTH)
    monkeypatch.setattr(
        "cardodds.seka.solver.heads_up.equilibrium.equilibrium",
        lambda *_: pytest.fail("the cached solution was not used"),
    )
    cache._writable_folder.cache_clear()
    assert equilibrium().digest == solved.digest


def test_only_long_unused_solutions_are_pruned(own_cache):
    (own_cache / "solutions").mkdir()
    wanted, recent, stale = (f"expert-{digit * 16}.json" for digit in "abc")
    for name, days in [(wanted, 40), (recent, 2), (stale, 40), ("homework.json", 40)]:
        (path := own_cache / "solutions" / name).touch()
        os.utime(path, (time.time() - days * 86400,) * 2)
    assert set(os.listdir(cache.solution_path(wanted).parent)) == {wanted, recent, "homework.json"}
