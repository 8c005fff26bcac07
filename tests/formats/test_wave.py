"""Wave's files, written here from its source. All are synthetic."""

import math

from producer_files import pair, read
from support import rows, write

from benchcompare import compare


def record(us, **fields):
    return {
        "name": "gemm_64",
        "backend": "wave",
        "shape": {"M": 64},
        "mean_microseconds": us,
        "ok": True,
    } | fields


def test_csv_rows_are_matched_by_shape():
    base = "index,tag,name,M,dtype,mean_microseconds,ok\n0,a,rocblas,64,f16,10,True\n,a,rocblas,128,f16,20,True\n"
    head = "ok,mean_microseconds,dtype,M,name,tag,vmfb_hash\nFalse,0,fp16,128,lt,b,x\nTrue,15,fp16,64,lt,b,y\n"
    found = rows(pair(base, head))
    assert (found["m=64 dtype=f16"].ratio, found["m=128 dtype=f16"].verdict) == (1.5, "failed")


def test_json_in_either_case():
    camel = {
        "name": "renamed",
        "shape": {"M": 64},
        "meanMicroseconds": 12,
        "kernelType": "gemm",
        "ok": True,
    }
    (row,) = pair([record(10)], [camel]).kernels
    assert (row.ratio, row.attributes["kernel_type"]) == (1.2, "gemm")


def test_tuning():
    def tuned(name, us, speedup, ok=True):
        return {
            "name": name,
            "speedup": speedup,
            "benchmark": record(us, name=name, shape={"M": name}, ok=ok),
        }

    found = read(
        {"a": tuned("a", 10, 1.5), "b": tuned("b", 10, 0), "c": tuned("c", math.inf, 0, False)}
    )
    assert (found["a"].baseline, found["a"].payoff) == (15_000, "paid_off")
    assert (found["b"].speedup, found["b"].head, found["c"].verdict) == (None, 10_000, "failed")


def test_tuning_results_as_a_list():
    entry = {"kernelName": "g", "result": {"speedup": 2, "benchmark": record(10)}}
    assert read([entry])["gemm_64"].speedup == 2


def test_machines_and_backends_are_kept_apart_in_one_file_or_in_several():
    def results(us):
        return [
            record(
                us if (machine, backend) == ("B", "wave") else 10, machine=machine, backend=backend
            )
            for machine in "AB"
            for backend in ("wave", "iree")
        ]

    for index, one in enumerate(results(30)):
        write(f"several/{index}.json", [one])
    for head in (write("one.json", results(30)), "several"):
        found = compare(write("base", results(10)), head).kernels
        assert [(r.machine, r.attributes["backend"]) for r in found if r.ratio > 1] == [
            ("B", "wave")
        ]
        assert len(found) == 4
    audit = compare("one.json", baseline="iree").kernels
    assert [row.payoff for row in audit if row.speedup] == ["no_gain", "backfired"]


def test_shapes_are_attributes_and_a_new_configuration_is_a_difference():
    base, head = ([record(us, tuning_config={"BLOCK_M": us})] for us in (64, 128))
    (row,) = pair(base, head).kernels
    assert row.attributes["M"] == "64"
    assert row.differences == {"configuration": ("BLOCK_M=64", "BLOCK_M=128")}


def test_two_configurations_of_one_shape_are_not_repeats():
    assert len(read([record(10, tuning_config={"BLOCK_M": size}) for size in (64, 128)])) == 2
