import numpy as np
import pytest
from support import frame, refused, run, write

from benchcompare import calibrate, compare

NOISE = np.array([0.002] * 18 + [0.04, 0.1])


@pytest.fixture
def runs():
    return np.random.default_rng(0).lognormal(10, NOISE, (40, 20))


def test_noise_false_alarms_and_detectable_slowdowns(runs):
    result = calibrate(frame(runs))
    noisiest = result.kernels[0]
    assert noisiest.kernel == "k019" and noisiest.noise == pytest.approx(0.1, rel=0.3)
    assert noisiest.detectable[3] > noisiest.detectable[5] > noisiest.detectable[10] > 0.05
    one, _, five, _ = result.by_runs
    assert one.false_alarm_rate > 0.3 and five.false_alarm_rate < 0.06
    assert 0.05 <= five.detectable < 0.055
    assert len(result.to_frame()) == 20


def test_the_suggested_configuration_stops_single_run_alarms(runs):
    config = write("benchcompare.toml", calibrate(frame(runs)).config)
    assert calibrate(frame(runs), config=config).by_runs[0].false_alarm_rate == 0
    assert not compare(frame(runs[:1]), frame(runs[:1] * 1.06), config=config).gate.passed


def test_the_command(runs):
    frame(runs[:8]).to_csv("runs.csv.gz", index=False)
    done = run("calibrate", "runs.csv.gz")
    assert done.returncode == 0 and "simulated" in done.stdout and 'match = "k019"' in done.stdout
    refused(run("calibrate", write("one.csv", "kernel,ns\na,1")), "one.csv", "at least 3")


@pytest.mark.parametrize("quiet_ns", [1e6, 4000])
def test_absolute_jitter_gets_a_floor_that_hides_no_quiet_kernel(quiet_ns):
    random = np.random.default_rng(0)
    tiny = np.linspace(2000, 6000, 15) + random.normal(0, 200, (30, 15))
    runs = np.hstack([tiny, quiet_ns * random.lognormal(0, 0.002, (30, 1))])
    suggested = calibrate(frame(runs)).config
    assert suggested.startswith('threshold = "5%"\nfloor = ')
    assert suggested.count("match") <= 2

    config = write("benchcompare.toml", suggested)
    assert calibrate(frame(runs), config=config).by_runs[0].false_alarm_rate == 0
    head = runs[1:2] * ([1] * 15 + [1.12])
    result = compare(frame(runs[:1]), frame(head), config=config)
    assert [row.kernel for row in result.kernels if row.fails] == ["k015"]


def test_relative_noise_gets_a_threshold_and_no_floor():
    runs = np.geomspace(1e3, 1e7, 20) * np.random.default_rng(0).lognormal(0, 0.03, (30, 20))
    suggested = calibrate(frame(runs)).config
    assert "floor" not in suggested and not suggested.startswith('threshold = "5%"')


def test_noisy_kernels_do_not_raise_the_threshold_of_a_quiet_one():
    noise = [0.06] * 9 + [0.002]
    runs = np.geomspace(1e7, 1e3, 10) * np.random.default_rng(0).lognormal(0, noise, (30, 10))
    config = write("benchcompare.toml", calibrate(frame(runs)).config)
    head = runs[1:2] * ([1] * 9 + [1.07])
    assert compare(frame(runs[:1]), frame(head), config=config).summary.verdicts["regressed"] == 1
