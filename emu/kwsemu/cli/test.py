"""kwsemu test"""

from argparse import Namespace

from kwsemu import bundled
from kwsemu.emulator.renode.locate import find_renode, name_renode_for_all
from kwsemu.platforms import load_platform, platform_names
from kwsemu.support.output import staged_output
from kwsemu.testing.suites import Selection, run_suites


def execute(options: Namespace) -> int:
    platforms = [load_platform(name).name for name in dict.fromkeys(options.platform or platform_names())]
    suites = [str(path) for path in options.suites or [bundled.SUITES]]
    selection = Selection(suites, options.include, options.exclude)
    find_renode(options.renode)  # so that a broken set-up is not reported as failed tests
    name_renode_for_all(options.renode)
    with staged_output(options.out) as staging:
        total = run_suites(selection, platforms, options.jobs, options.out, staging)
    print(f"{total.message}. Wrote log.html, report.html, output.xml and junit.xml to {options.out}")
    return 1 if total.failed else 0
