import pytest

from dhbench.site.build import build_site
from dhbench.tarball import write_run
from site_runs import varied_runs


@pytest.fixture(scope="session")
def varied_results(tmp_path_factory):
    results = tmp_path_factory.mktemp("results")
    for run in varied_runs():
        write_run(run, results)
    (results / "torn.tar.gz").write_bytes(b"not a tarball")
    return results


@pytest.fixture(scope="session")
def site(varied_results, tmp_path_factory):
    return build_site([varied_results], tmp_path_factory.mktemp("a site")).parent
