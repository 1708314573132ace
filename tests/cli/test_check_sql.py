import json
import subprocess

import pytest

from support import ROOT

SOURCE = """#include "store/db.h"
#define BY_FLOW "flow = :flow"
void f(Tx *tx)
{
    %s;
}
"""


@pytest.mark.parametrize("call, faults", [
    ('db_exec(tx, "DELETE FROM t")', []),
    ('db_exec(tx, "UPDATE t SET a = :a WHERE b = :b OR c = :b", db_blob(row->b), a)', []),
    ('db_query(tx, "SELECT \':x\', \\"y\\" FROM t WHERE " BY_FLOW,\n PARAM(flow, g("a;", b)))', []),
    ('db_number(tx, arena_printf(arena, "SELECT 1 FROM t WHERE %s", condition), id)', []),
    ('db_number(tx, "SELECT 1 FROM t WHERE " BY_FLOW, flow->name)', ["flow->name is spare", "is named flow"]),
    ('db_query(tx, "SELECT :a, :b", a)', ["no argument is named b"]),
    ('db_exec(tx, "SELECT :id", x->id, y->id)', ["y->id is spare"]),
    ('db_exec(tx, is(x, "y") ? "SELECT :a" : "SELECT 1", a)', ["a is spare"]),
    ('db_exec(tx, "SELECT :a", PARAM(a, db_number(tx, "SELECT :b")))', ["no argument is named b"]),
])
def test_arguments_must_name_the_parameters(tmp_path, call, faults):
    source = tmp_path / "a.c"
    source.write_text(SOURCE % call)
    flags = subprocess.check_output(["pkg-config", "--cflags", "glib-2.0"], text=True)
    entry = {"directory": str(tmp_path), "file": str(source), "command": f"cc -I{ROOT}/src {flags} -o a.o -c {source}"}
    (tmp_path / "compile_commands.json").write_text(json.dumps([entry]))
    result = subprocess.run([ROOT / "tools/check-sql", tmp_path], capture_output=True, text=True)
    lines = result.stderr.splitlines()
    assert (result.returncode, len(lines)) == (1 if faults else 0, len(faults)), result.stderr
    assert all(line.startswith(f"{source}:5: ") and fault in line for line, fault in zip(lines, faults))
