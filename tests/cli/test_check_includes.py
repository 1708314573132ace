import subprocess

import pytest

from support import ROOT


@pytest.mark.parametrize("source, line, fault", [
    ("engine/a.c", '#include "base/str.h"', ""),
    ("flow/air/a.c", '#include "flow/air/hub/b.h"', ""),
    ("base/a.c", '#include "engine/flow.h"', "base/ may not include engine/"),
    ("engine/a.c", '#include "config/config.h"', ""),
    ("ops/a.c", '#include "auth/caller.h"', ""),
    ("engine/a.c", '#include "auth/caller.h"', "engine/ may not include auth/"),
    ("flow/air/a.c", '#include "flow/relay/relay.h"', "no flow includes another"),
    ("flow/air/a.c", '#include "../relay/relay.h"', "by its path from src/"),
    ("engine/a.c", "sqlite3_step(s);", "only from store/sqlite"),
    ("misc/a.c", "", "its folder is not one of"),
])
def test_the_architecture_is_held(tmp_path, source, line, fault):
    (tmp_path / source).parent.mkdir(parents=True)
    (tmp_path / source).write_text(line + "\n")
    result = subprocess.run([ROOT / "tools/check-includes", tmp_path], capture_output=True, text=True)
    assert (result.returncode, fault in result.stderr) == (1 if fault else 0, True)
