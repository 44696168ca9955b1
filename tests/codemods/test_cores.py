import os
import subprocess
import sys

import pytest

from tests.support import ROOT

# In a process of its own, since a test runner's threads would keep the work on one core.
pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="needs two cores on Linux"
)


def run(code):
    command = [sys.executable, "-c", f"import os\nfrom codemods.cores import on_all_cores\n{code}"]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def test_results_keep_their_order_and_come_from_several_processes():
    done = run(
        "numbers, pids = zip(*on_all_cores(lambda n: (n, os.getpid()), range(101)))\n"
        "print(numbers == tuple(range(101)), len(set(pids)) > 1)"
    )
    assert done.stdout == "True True\n"


def test_a_failed_job_raises_its_own_error():
    done = run("on_all_cores(lambda n: 1 / (n - 99), range(100))")
    assert done.stderr.endswith("ZeroDivisionError: division by zero\n")


def test_the_work_of_a_process_that_dies_is_done_again():
    done = run(
        "parent = os.getpid()\n"
        "work = lambda n: n if os.getpid() == parent else os._exit(9)\n"
        "print(sum(on_all_cores(work, range(100))))"
    )
    assert done.stdout == "4950\n"


def test_a_large_plan_is_the_same_on_one_core():
    plan = (
        "from tests.support import migrated\n"
        "site = 'from langgraph_supervisor import create_supervisor as c\\nc([a{}], model=m)\\n'\n"
        "print(migrated({f'apps/{n}/main.py': site.format(n) for n in range(40)})[1])"
    )
    on_all = run(plan).stdout
    assert on_all.count("subagent_tool(a3") == 11
    assert on_all == run(f"os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])\n{plan}").stdout
