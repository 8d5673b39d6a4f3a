import random
import sqlite3
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from peeksum.summarize.writers.cache import PassageCache


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PEEKSUM_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_entries_outlive_the_object_that_stored_them():
    entries = {"a": (0, 96102, 2**31 - 1), "'; DROP TABLE passages; --": (7,), "nothing generated": ()}
    PassageCache().put(entries)
    cache = PassageCache()
    assert cache.get([*entries, "absent"]) == entries
    assert cache.count() == 3
    assert cache.take_warnings() == []


def test_looking_in_an_absent_cache_creates_nothing(folder):
    assert PassageCache().get(["a"]) == {}
    assert not folder.exists()


def test_only_the_owner_may_read_it(folder):
    cache = PassageCache()
    cache.put({"a": [1]})
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert stat.S_IMODE(cache.path.stat().st_mode) == 0o600
    cache.path.chmod(0o644)
    cache.get(["a"])
    assert stat.S_IMODE(cache.path.stat().st_mode) == 0o600


def test_the_file_stays_under_its_limit_and_keeps_what_is_in_use(monkeypatch):
    PassageCache().put({f"old {n}": range(100) for n in range(1000)})
    monkeypatch.setenv("PEEKSUM_MAX_CACHE_MB", "0.1")
    cache = PassageCache()
    cache.put({"in use": [1], "idle": [2]})
    for batch in range(20):
        cache.put({f"{batch} {n}": range(100) for n in range(30)})
        assert cache.get(["in use"])
        assert cache.path.stat().st_size <= 100_000
    assert set(cache.get(["idle", "19 29"])) == {"19 29"}


@pytest.mark.parametrize("damage", [lambda data: b"not a database" * 99, lambda data: data[: len(data) // 2]])
def test_a_damaged_file_is_replaced_with_one_warning(damage):
    cache = PassageCache()
    cache.put({str(n): range(100) for n in range(100)})
    cache.path.write_bytes(damage(cache.path.read_bytes()))
    assert cache.get(["99"]) == {}
    cache.put({"a": [1]})
    assert cache.get(["a"]) == {"a": (1,)}
    [warning] = cache.take_warnings()
    assert "damaged" in warning
    assert cache.take_warnings() == []


def test_flipped_bytes_never_give_wrong_tokens():
    cache, chance = PassageCache(), random.Random(0)
    entries = {str(n): tuple(range(n, n + 50)) for n in range(60)}
    cache.put(entries)
    sound, lost = cache.path.read_bytes(), 0
    for _ in range(200):
        data = bytearray(sound)
        for _ in range(20):
            data[chance.randrange(len(data))] = chance.randrange(256)
        cache.path.write_bytes(data)
        found = cache.get(list(entries))
        assert found.items() <= entries.items()
        lost += len(entries) - len(found)
    assert lost


def test_a_newer_format_is_left_alone():
    cache = PassageCache()
    cache.put({"a": [1]})
    with closing(sqlite3.connect(cache.path)) as database:
        database.execute("PRAGMA user_version = 2")
    before = cache.path.read_bytes()
    cache.put({"b": [2]})
    assert cache.get(["a"]) == {}
    assert cache.path.read_bytes() == before
    assert "format 2" in cache.take_warnings()[0]


def test_an_unusable_folder_is_a_warning(folder):
    folder.write_text("a file in the way")
    cache = PassageCache()
    cache.put({"a": [1]})
    assert cache.get(["a"]) == {}
    [warning] = cache.take_warnings()
    assert "PEEKSUM_CACHE_DIR" in warning


def test_a_disk_that_takes_no_more_is_a_warning_and_loses_nothing():
    PassageCache().put({"a": [1]})
    script = """
import resource
from peeksum.summarize.writers.cache import PassageCache
cache = PassageCache()
resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
cache.put({str(n): range(500) for n in range(100)})
print(cache.get(["a", "1"]), *cache.take_warnings())
"""
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert printed.startswith("{'a': (1,)} ")
    assert "passages are not kept" in printed


def test_processes_and_threads_that_start_together_lose_nothing():
    script = """
import sys
from peeksum.summarize.writers.cache import PassageCache
cache = PassageCache()
for n in range(50):
    cache.put({f"{sys.argv[1]} {n}": [n]})
sys.exit(" ".join(cache.take_warnings()) or 0)
"""
    processes = [subprocess.Popen([sys.executable, "-c", script, name]) for name in "abc"]
    cache = PassageCache()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: cache.put({f"d {n}": [n]}), range(50)))
    assert [process.wait() for process in processes] == [0, 0, 0]
    expected = {f"{name} {n}": (n,) for name in "abcd" for n in range(50)}
    assert cache.get(list(expected)) == expected
