import json

import pytest
from support import compared, refused, rows, run, suite, write

from benchcompare import BenchcompareError, compare
from benchcompare.render import render


def ck(tile):
    return f"gemm_fp16_rcr_compv4_cshuffle_intrawave_False_False_False_False_{tile}_2x2x1_32x32x16"


def event(kernel, result, time, platform="linux"):
    failed = [{"backend": "rocm", "arch": "x86_64", "step": "Build kernel"}] * (result == "failure")
    return {
        "kernel": kernel,
        "platform": platform,
        "result": result,
        "finished_at": f"2026-01-0{time}T00:00:00",
        "failed": failed,
    }


REGISTRY = {
    "registry": "demo",
    "kernels": [
        {
            "tile": "256x256x64",
            "dtypes": {"A": "fp16"},
            "layout": "rcr",
            "pipeline": "compv4",
            "target": "gfx942",
        }
    ],
    "cpp_registry": {
        "kernels": [
            {
                "name": "custom",
                "identifier": "id",
                "algorithm": {"tile_shape": {"m": 64, "n": 64, "k": 32}},
            }
        ]
    },
}
REQUEST = [
    {"_id": "1", "name": name, "kernelType": "gemm", "tag": "llm"} for name in ("done", "lost")
]
JOBS = {
    "jobs": [
        {
            "name": "build (tiled_add)",
            "conclusion": "failure",
            "steps": [{"name": "Compile", "conclusion": "failure"}],
        },
        {
            "name": "build (scan)",
            "conclusion": "cancelled",
            "steps": [{"name": "Run", "conclusion": "failure"}],
        },
        {"name": "build (sort)", "conclusion": "cancelled"},
    ]
}


@pytest.mark.parametrize("content", [REGISTRY, REQUEST, JOBS, [event("a", "success", 1)]])
def test_a_context_file_as_a_side_points_to_the_option(content):
    refused(run(write("file.json", content)), "file.json", "--context")


def test_groups_show_that_one_tile_got_slower():
    base = {
        f"{ck(tile)} {size}": 100 for tile in ("128x128x32", "256x256x64") for size in (1, 2)
    } | {"custom": 100}
    head = {name: 130 if "256x256" in name else 100 for name in base}
    registry = write("registry.json", REGISTRY)
    result = compared(base, head, group_by="tile", context=registry)
    assert [(group.name, round(group.ratio_geomean, 6)) for group in result.groups] == [
        ("256x256x64", 1.3),
        ("128x128x32", 1),
        ("64x64x32", 1),
    ]
    assert compared(base, head, group_by="target", context=registry).groups[0].name == "gfx942"
    with pytest.raises(BenchcompareError, match=r"There are: .*pipeline"):
        compared(base, head, group_by="colour")


def test_a_requested_kernel_without_a_result_is_missing():
    result = compare(suite("h.json", {"done": 1}), context=write("request.json", REQUEST))
    assert rows(result)["lost"].verdict == "missing" and not result.gate.passed


def test_the_newest_build_event_of_each_platform_wins():
    raw = {
        "kernel": "raw",
        "workflow": "linux",
        "result": {
            "overall": "failure",
            "jobs": [
                {"backend": "cuda", "conclusion": "failure", "failed_step": "Test"},
                {"conclusion": "cancelled"},
            ],
        },
    }
    events = [
        event("fixed", "success", 2),
        event("fixed", "failure", 1),
        event("paged-attn", "failure", 1),
        event("paged-attn", "success", 2, "mac"),
        raw,
    ]
    context = write("events.jsonl", "\n".join(map(json.dumps, events)))
    found = rows(
        compared({"ok": 1, "fixed": 1, "paged_attn.small": 1, "raw": 1}, {"ok": 1}, context=context)
    )
    assert found["paged_attn.small"].reason == "failed at 'Build kernel' on rocm x86_64"
    assert (found["fixed"].reason, found["raw"].reason) == (None, "failed at 'Test' on cuda")


def test_real_failures_lead_and_the_cancelled_are_folded():
    context = write("jobs.json", JOBS)
    result = compared({"ok": 1, "scan": 1, "sort": 1, "tiled_add": 1}, {"ok": 1}, context=context)
    assert [reason.message for reason in result.gate.reasons] == [
        "1 kernel did not build: tiled_add (failed at 'Compile').",
        "2 builds were cancelled: scan, sort.",
    ]
    assert render(result).count("scan") == 1
    assert not compared({"ok": 1, "scan": 1}, {"ok": 1}, context=context).gate.passed
