import os

import pytest
from hypothesis import HealthCheck, settings

QUIET = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=60, derandomize=True, **QUIET)
settings.register_profile("long", max_examples=1500, **QUIET)
settings.load_profile(os.environ.get("FUZZ", "quick"))

CI_PREFIXES = ("GITHUB_", "GH_", "GITLAB_", "GITEA_", "FORGEJO_", "CI_", "RUNNER_", "BENCHCOMPARE_")


@pytest.fixture(autouse=True)
def empty_folder_outside_ci(tmp_path, monkeypatch):
    """Every test starts in its own folder, and sees none of a real CI's variables or tokens."""
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith(CI_PREFIXES) or name == "NO_COLOR":
            monkeypatch.delenv(name)
