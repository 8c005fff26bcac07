import re
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from pyarrow import parquet
from support import COMMAND, EXAMPLE, ROOT, notes, refused, run, suite, write

from benchcompare import BenchcompareError, compare, record, trends


def stored(store="store"):
    return sorted(Path(store).glob("*.parquet"))


def add(time, commit, branch="main", store="store", **options):
    return record(suite("run.json", {"k": time}), store, commit=commit, branch=branch, **options)


def test_a_stored_run_compares_like_its_file():
    csv = "x;a-tflops;b-tflops\n1;10;20\n2;10;CUDA OOM\n"
    for source, options in ((EXAMPLE / "head", {}), (write("t.csv", csv), {"baseline": "a"})):
        shutil.rmtree("store", ignore_errors=True)
        record(source, "store", **options)
        assert compare("store").kernels == compare(source, **options).kernels


def test_the_same_run_is_stored_once_even_from_a_later_commit(monkeypatch):
    suite("run.json", {"k": 1})
    for sha in ("a" * 40, "b" * 40):
        monkeypatch.setenv("GITHUB_SHA", sha)
        done = run("record", "run.json", "--to", "store", "--label", "rocm=6.4")
    assert done.stdout == "Recorded 0 runs in store; 1 already there.\n"
    row = parquet.read_table(*stored()).to_pylist()[0]
    assert (row["commit"], row["labels"]) == ("a" * 40, [("rocm", "6.4")])


def test_commit_branch_and_time_come_from_git():
    git = "git init -qb tuning && git -c user.name=t -c user.email=t@example.invalid commit -qm m --allow-empty"
    subprocess.run(
        f"export GIT_COMMITTER_DATE=2026-01-02T03:00:00+01:00; {git}", shell=True, check=True
    )
    record(suite("run.json", {"k": 1}), "store")
    row = parquet.read_table(*stored()).to_pylist()[0]
    assert (len(row["commit"]), row["branch"], row["time"].isoformat()) == (
        40,
        "tuning",
        "2026-01-02T02:00:00+00:00",
    )


def test_a_store_as_base():
    add(100, "aaaa1"), add(200, "bbbb2"), add(400, "cccc3", "feature")
    head = suite("head.json", {"k": 800})
    assert [
        compare(base, head).kernels[0].base for base in ("store", "store@feature", "store@aaaa")
    ] == [200, 400, 100]
    assert compare("store", head, last=2).base.runs == 2
    with pytest.raises(BenchcompareError, match="feature, main"):
        compare("store@nope", head)


def test_head_is_not_compared_with_its_own_stored_copy():
    add(100, "aaaa"), add(200, "bbbb")
    assert not compare("store", "run.json").gate.passed


def test_other_runs_of_heads_own_commit_are_not_its_base(monkeypatch):
    add(100, "aaaa"), add(1001, "bbbb"), add(1002, "bbbb")
    assert compare("store", "run.json").kernels[0].base == 100
    monkeypatch.setenv("GITHUB_SHA", "bbbb")
    assert compare("store", suite("third.json", {"k": 1003})).kernels[0].base == 100


def test_each_suite_has_its_own_latest_commit():
    record(suite("a.json", {"a": 100}, "one"), "store", commit="aaaa", time="2026-01-01")
    record(suite("b.json", {"b": 100}, "two"), "store", commit="bbbb", time="2026-01-02")
    suite("head/a.json", {"a": 900}, "one"), suite("head/b.json", {"b": 101}, "two")
    assert [row.verdict for row in compare("store", "head").kernels] == ["regressed", "unchanged"]


def test_a_kernel_that_the_latest_commit_lacks_has_an_earlier_base():
    record(
        suite("a.json", {"a": 100, "b": 100, "gone": 1}), "store", commit="aaaa", time="2026-01-01"
    )
    record(suite("b.json", {"b": 200}), "store", commit="bbbb", time="2026-01-02")
    result = compare("store", suite("head.json", {"a": 900, "b": 201, "new": 1}))
    assert [row.verdict for row in result.kernels] == ["regressed", "unchanged", "added"]


def test_each_of_heads_machines_has_its_own_base():
    for device, time in (("A", 100), ("B", 900)):
        record(
            suite("run.json", {"k": time}, device=device),
            "store",
            commit=device,
            machine=f"ci-{time}",
        )
        suite(f"head/{device}.json", {"k": time + 1}, device=device)
    assert [(row.machine, row.base) for row in compare("store", "head").kernels] == [
        ("A", 100),
        ("B", 900),
    ]


def test_a_result_file_beside_a_store_is_never_ignored_in_silence():
    add(100, "aaaa")
    suite("store/loose.json", {"k": 900})
    refused(run("run.json", "store"), "loose.json")
    assert notes(compare("store", suite("head.json", {"k": 101})))["beside_store"].prominent


@pytest.mark.parametrize("version", [1, 2])
def test_a_flipped_bit_in_the_footer_never_changes_a_run(version):
    path = min((ROOT / "fixtures" / "store-v1").iterdir()) if version == 1 else add(5, "a").added[0]
    whole = path.read_bytes()
    copy = write("copy/run.parquet", whole)
    expected = compare("copy").to_dict()
    footer = int.from_bytes(whole[-8:-4], "little")
    header = whole.index(b'{"schema_version"')
    for at in [*range(len(whole) - footer, len(whole), 41), *range(header, header + 600, 7)]:
        copy.write_bytes(whole[:at] + bytes([whole[at] ^ 2]) + whole[at + 1 :])
        try:
            assert compare("copy").to_dict() == expected, at
        except BenchcompareError as error:
            assert "run.parquet" in str(error)


def test_base_comes_from_one_machine():
    add(100, "aaaa", machine="mi300"), add(900, "aaaa", machine="mi100")
    head = suite("head.json", {"k": 100})
    assert compare("store", head, machine="mi300").kernels[0].base == 100
    assert "store_machine" in notes(compare("store", head))


def test_two_copies_merge_by_copying():
    add(1, "a"), add(2, "b"), add(2, "b", store="other"), add(3, "c", store="other")
    shutil.copytree("other", "store", dirs_exist_ok=True)
    assert trends("store").runs == 3


def test_twenty_writers_at_once():
    files = [suite(f"{index}.json", {"k": 1 + index % 15}) for index in range(20)]
    writers = [
        subprocess.Popen([*COMMAND, "record", file, "--to", "store"], stdout=subprocess.DEVNULL)
        for file in files
    ]
    assert [writer.wait() for writer in writers] == [0] * 20
    assert trends("store").runs == len(list(Path("store").iterdir())) == 15


def test_a_writer_killed_before_its_rename_leaves_the_store_readable():
    add(1, "a")
    die = "import os, benchcompare; os.fsync = lambda _: os.kill(os.getpid(), 9); benchcompare.record('new.json', 'store')"
    suite("new.json", {"k": 3})
    assert subprocess.run([sys.executable, "-c", die]).returncode == -9
    assert trends("store").runs == 1 and len(record("new.json", "store").added) == 1


def test_a_damaged_file_is_named():
    (path,) = add(123456.0, "a").added
    whole = path.read_bytes()
    value = parquet.read_metadata(path).row_group(0).column(11)
    flipped = bytearray(whole)
    flipped[value.data_page_offset - 2] ^= 1
    for damaged in (whole[:-20], b"", bytes(flipped)):
        path.write_bytes(damaged)
        refused(run("trends", "store"), path.name, "damaged")


def test_a_newer_schema_is_refused():
    (path,) = add(1, "a").added
    parquet.write_table(
        parquet.read_table(path).replace_schema_metadata({"benchcompare": '{"schema_version": 3}'}),
        path,
    )
    refused(run("store"), path.name, "version 3", "upgrade")


def test_the_version_1_store_opens():
    result = trends(ROOT / "fixtures" / "store-v1")
    assert [(p.kernel, p.run, p.previous_commit, p.commit) for p in result.change_points] == [
        ("flash_attention_fwd", 7, "c000006", "c000007")
    ]
    assert result.recommendations.by_run[0].recommended == 2


def test_the_documented_query_runs_in_duckdb():
    shutil.copytree(ROOT / "fixtures" / "store-v1", "store")
    query = re.search(r"```sql\n(.*?)```", (ROOT / "docs" / "history.md").read_text(), re.DOTALL)[1]
    found = duckdb.sql(query).fetchall()
    assert len(found) == 12 and found[0][0] == "c000000"
