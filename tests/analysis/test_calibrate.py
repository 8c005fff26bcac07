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
