"""The stop hook that requires a drift log entry, in the real Claude Code client."""

from rig.claude import bash_call

ADD = "harness drift log add --claim Four --truth Five --slip 'Old note'"


def test_only_assistant_admission_blocks_stop_until_logged(claude, project):
    project.write("startup-config.yaml", "drift: {log: log.md}\n")
    project.write("quote.txt", "I was wrong about everything.\n")
    project.run("harness", "init", "--non-interactive")
    project.commit_all()
    replies = [[bash_call("cat quote.txt")], "Read.", "I was wrong: there are five.", [bash_call(ADD)], "Logged."]

    session = claude.run(project.root, replies, prompts=["I was wrong. Read quote.txt.", "How many?"])

    assert ["> I was wrong" in text for text in session.get_new_inputs()] == [False, False, False, True, False]
    assert "> I was wrong: there are five." in session.get_new_inputs()[3]
    assert "| 1 | Four | Five | Old note | none |" in project.read("log.md")
