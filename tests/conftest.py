from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["tests.lab", "tests.tables", "tests.plain_networks", "tests.weka_fixtures", "tests.mining"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def fixtures():
    """The folder of committed reference files."""
    return ROOT / "tests" / "fixtures"


@pytest.fixture(scope="session")
def shared():
    """The maintainers' full reference files, which lie beside the checkout and are not distributed."""
    folder = ROOT.parent / "shared"
    if not (folder / "datasets").is_dir():
        pytest.skip("the full reference files (../shared) are not beside this checkout")
    return folder
