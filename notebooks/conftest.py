"""For the tests: after a lesson's own cells, nbval runs the code in its exercises' answers."""

import re
from collections import defaultdict

import pytest
from nbformat.v4 import new_code_cell
from nbval.plugin import IPyNbCell, IPyNbFile

CODE = re.compile(r"^```python\n(.*?)^```", flags=re.M | re.S)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    report = yield
    if isinstance(collector, IPyNbFile) and report.passed:
        prose = "\n".join(
            cell.source for cell in collector.nb.cells if cell.cell_type == "markdown"
        )
        for number, code in enumerate(CODE.findall(prose), start=1):
            cell = {"cell_num": len(report.result), "cell": new_code_cell(code)}
            report.result.append(
                IPyNbCell.from_parent(
                    collector, name=f"Answer {number}", options=defaultdict(bool), **cell
                )
            )
    return report
