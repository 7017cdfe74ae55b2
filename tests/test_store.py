"""A project on SQLite, as the real Claude Code client works in it."""

import sqlite3
from contextlib import closing

from rig.claude import bash_call, write_call


def test_rules_load_from_database_and_summary_reaches_next_session(claude, project):
    project.run("harness", "init", "--store", "sqlite")
    with closing(sqlite3.connect(project.root / "project.db", isolation_level=None)) as database:
        database.execute("INSERT INTO rules (name, content) VALUES ('money', 'Prices are kept in cents.')")
        database.execute("INSERT INTO config VALUES ('stop.require_session_summary', 'true')")
        summarise = bash_call("sh .harness/launch.sh summary --topic Cart --next 'Add coupons'")

        first = claude.run(project.root, [[write_call(project.root / "cart.txt", "x")], "Done.", [summarise], "Saved."])

        assert "Prices are kept in cents." in first.get_new_inputs()[0]
        assert "No session summary is saved" in first.get_new_inputs()[2]
        assert len(first.get_new_inputs()) == 4
        sessions = "SELECT details FROM rule_log JOIN session_summaries USING (session_id) WHERE event_type = 'edit'"
        assert database.execute(sessions).fetchall() == [("Edited: cart.txt",)]
        database.execute("DELETE FROM config")

    assert "Add coupons" in claude.run(project.root, ["Hello."]).get_new_inputs()[0]
