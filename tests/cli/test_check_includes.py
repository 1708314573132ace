import subprocess

import pytest

from support import ROOT

SCHEMAS = {
    "engine/tables/schema/01-tables.sql": "CREATE TABLE messages (id INTEGER);\nCREATE TABLE users (name TEXT);",
    "flow/air/hub/schema/01-tables.sql": "CREATE TABLE air_new (id INTEGER);\nALTER TABLE air_new RENAME TO air_houses;"
}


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

    ("ops/a.c", '#include "engine/trace/audit.h"', ""),
    ("flow/air/a.c", '#include "engine/hub.h"', ""),
    ("flow/air/a.c", '#include "engine/trace/audit.h"', "flow/ may include only"),
    ("connector/ftp/a.c", '#include "engine/connector.h"', ""),
    ("connector/ftp/a.c", '#include "engine/tables/body.h"', "connector/ may include only"),
    ("connector/ftp/a.c", '#include "config/config.h"', "only by engine/connector.h"),
    ("config/a.c", '#include "engine/flow.h"', ""),
    ("config/a.c", '#include "engine/connector.h"', ""),
    ("config/a.c", '#include "engine/hub.h"', "config/ may include only"),
    ("config/a.c", '#include "app/registry.h"', "config/ may not include app/"),
    ("config/a.c", '#include "connector/access.h"', "config/ may not include connector/"),
    ("config/a.c", '#include "http/listen.h"', "config/ may not include http/"),

    ("engine/trace/a.c", '"SELECT id FROM messages"', ""),
    ("ops/a.c", '/* "SELECT id FROM messages" */ say("No messages, from messages");', ""),
    ("ops/a.c", 'f(\'"\');\ng("SELECT id FROM " \\\n "messages");', "a.c:2: only engine/ names the table messages"),
    ("api/a.c", 'NEWEST_OF_FLOW("messages", "")', "only engine/ names the table messages"),
    ("flow/air/a.c", '"UPDATE air_houses SET n = 1"', ""),
    ("flow/air/a.c", '"SELECT 1 FROM air_houses h, messages m"', "only engine/ names the table messages"),
    ("flow/air/a.c", '"SELECT 1 FROM air_houses JOIN messages ON 1"', "only engine/ names the table messages"),
    ("flow/epod/a.c", '"INSERT INTO air_houses VALUES (1)"', "only flow/air/ names the table air_houses"),
    ("engine/a.c", '"UPDATE air_houses SET n = 1"', "only flow/air/ names the table air_houses"),
    ("auth/a.c", '"DELETE FROM users"', ""),
    ("engine/a.c", '"DELETE FROM users"', "only auth/ names the table users"),
])
def test_the_architecture_is_held(tmp_path, source, line, fault):
    for name, text in {**SCHEMAS, source: line + "\n"}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    result = subprocess.run([ROOT / "tools/check-includes", tmp_path], capture_output=True, text=True)
    assert (result.returncode, fault in result.stderr) == (1 if fault else 0, True)
