"""Drives real agent clients against a scripted model, without network access.

`isolation`, `server`, `clients` and `project` are client-independent. `messages` mocks the
Anthropic Messages API, and `claude` runs Claude Code against it:

    def test_lists(claude, project):
        session = claude.run(project.root, [[bash_call("ls")], "Finished."])
        assert not session.get_results()[0].is_error
"""
