"""Seeded fuzzing of the cache reader. FC_LSP_FUZZ_SECONDS=600 runs it for that long, and `-s` prints the counts."""

import itertools
import random
import time

import psutil
import pytest
import xxhash

from fc_lsp.index.cache.folder import CacheFolder
from fc_lsp.index.cache.manifest import IndexCache
from fc_lsp.settings import Settings
from tests.support.fuzzing import SECONDS, SEED
from tests.support.shop import SHOP

SHORT_RUN = 500
# MessagePack's markers of nesting and of huge lengths, and what would be dangerous in a file name or an array's type.
TOKENS = [b"\x91" * 2000, b"\xdd\xff\xff\xff\xff", b"\xdb\x7f\xff\xff\xff", b"\xcf" + b"\xff" * 8, b"\xc0", b"\xff"]
TOKENS += [b"../", b"\0", b"|O8", b"<U9", b",4"]


def damaged(rng, data):
    for _ in range(rng.choice((1, 1, 1, 2, 8))):
        # A segment's header is at its end.
        start = rng.randint(max(0, len(data) - rng.choice((8, 1200, len(data)))), len(data))
        insert = rng.choice((b"", rng.choice(TOKENS), rng.randbytes(1), rng.randbytes(4), bytes(64)))
        data = data[:start] + insert + data[start + rng.choice((len(insert), len(insert), 0, 1, len(data))) :]
    return data.replace(b"<i4", rng.choice((b"<,4", b"|O8", b"<i3")), 1) if rng.random() < 0.02 else data


def resealed(files):
    """With checksums that fit, as if another build had written them."""
    old = next(name for name in files if name.endswith(".segment"))
    new = xxhash.xxh3_128_hexdigest(files[old]) + ".segment"
    bodies = {name: files[name][8:].replace(old.encode(), new.encode()) for name in ("program", "listings")}
    return {new: files[old]} | {name: xxhash.xxh3_64_digest(body) + body for name, body in bodies.items()}


def load(folder, files):
    for path in folder.path.iterdir():
        path.unlink()
    for name, data in files.items():
        (folder.path / name).write_bytes(data)
    cache = IndexCache(folder)
    loaded = cache.load("program")
    cache.close()
    segments, refused = loaded.segments, loaded.refused
    arrays = [array.tobytes() for each in segments for array in (each.stamps, *each.segment.arrays().values())]
    return cache.load_listings(), ({path for each in segments for path in each.paths()}, refused, arrays)


@pytest.mark.timeout(SECONDS + 120)
def test_any_cache_is_read_as_written_or_is_a_miss(box, monkeypatch):
    box.serve(SHOP).close()
    monkeypatch.setenv("FC_LSP_CACHE_DIR", str(box.cache))
    folder = CacheFolder.of(str(box.root), Settings())
    clean = {path.name: path.read_bytes() for path in folder.path.iterdir() if path.stat().st_size}
    listings, index = load(folder, clean)
    assert listings and "src/net/retry.go" in index[0]
    process, until = psutil.Process(), time.monotonic() + SECONDS
    memory_before = process.memory_info().rss
    for tried in itertools.count(1):
        rng = random.Random(f"{SEED}/{tried}")
        victim = rng.choice(sorted(clean))
        files = clean | {victim: damaged(rng, clean[victim])}
        try:
            if tried % 4:
                load(folder, resealed(files))
            else:
                found_listings, found_index = load(folder, files)
                assert found_listings in (listings, {})
                assert found_index in (index, (set(), {}, []), (set(), index[1], []))
        except Exception as error:
            error.add_note(f"Input {SEED}/{tried}, in {victim}")
            raise
        if tried >= SHORT_RUN and time.monotonic() >= until:
            break
    grown = process.memory_info().rss - memory_before
    print(f"cache reader: {tried} inputs, memory grew {grown >> 20} MB")
    assert grown < 200 << 20
