use harness_core::event::ToolCall;
use harness_core::internal::effects::{self, Effects};

use crate::enforcement::guards::{ROOT, create_sample_project};

fn analyze_command(line: &str) -> Effects<'static> {
    let (project, call) = Box::leak(Box::new((create_sample_project(), ToolCall::shell(line))));
    effects::analyze_tool_call(project.as_project(), ROOT, call)
}

#[test]
fn write_content_is_borrowed_not_copied() {
    let (project, call) = (create_sample_project(), ToolCall::write("a.rs", "text"));
    let effects = effects::analyze_tool_call(project.as_project(), ROOT, &call);
    assert!(matches!(effects.accesses[0].text, std::borrow::Cow::Borrowed("text")));
}

#[test]
fn written_paths_resolve_working_directory_and_variables() {
    for (line, expected) in [
        ("cd a; touch x; cd ../b && touch y; cd -; touch z", "a/x b/y a/z"),
        ("(cd a; touch x); cd b | cat; cd c & touch y", "a/x y"),
        ("env -C a touch x; git -C b rm y; touch z", "a/x b/y z"),
        ("F='a b'; touch $F \"$F\"", "a b a b"),
        ("F=a; F=b touch $F; touch $F", "a a"),
        ("for n in 1 2; do touch f$n.{c,h}; done", "f1.c f1.h f2.c f2.h"),
        ("fs=(a b); touch \"${fs[@]}\"", "a b"),
        ("touch ~/a \"$HOME/b\" '~'/c", "/home/ana/a /home/ana/b ~/c"),
        ("touch 'app/[id].tsx' *.rs $UNSET/x", "app/[id].tsx"),
        ("make 2>&1 >a 2>>b &>/dev/null", "a b"),
        ("cp a b c/; mv d e; install -m 644 f g", "c/a c/b d e g"),
        ("sed -i.ref -e s/a/b/ x y; sed s/a/b/ z", "x y"),
        ("printf '%s\\n' a b | xargs touch", "a b"),
        ("sh -c 'touch \"$1\"' _ a", "a"),
        ("ssh build touch a; docker exec web touch b", ""),
    ] {
        let effects = analyze_command(line);
        let written: Vec<_> = effects
            .modified_paths()
            .map(|path| harness_core::internal::util::path::strip_directory_prefix(ROOT, path).unwrap_or(path))
            .collect();
        assert_eq!(written.join(" "), expected, "{line}");
    }
}

#[test]
fn only_commits_is_false_when_line_has_other_effects() {
    for line in [
        "git add -A && git commit -m tidy && git push",
        "cd web && git commit -m \"$(cat <<'EOF'\nFix (it's) `rm -rf`\nEOF\n)\" 2>&1",
        "git commit -F - <<EOF\ntidy\nEOF",
        "LANG=C git -C web push origin main",
    ] {
        assert!(analyze_command(line).is_commit_only(), "{line}");
    }
    for line in [
        "git commit -m tidy; make",
        "git commit -m \"$(make)\"",
        "git commit -m \"$(cat notes)\"",
        "git commit -m \"$(cat <<EOF\n`make`\nEOF\n)\"",
        "git commit -m tidy > src/cart.rs",
        "git -c alias.add='!make' add",
        "git -c core.editor=make commit",
        "GIT_EDITOR=make git commit",
        "PATH=.; git push",
        "./git push",
        "git push --receive-pack=make",
        "git status",
        "git commit -m 'tidy",
        "cd web",
        "",
    ] {
        assert!(!analyze_command(line).is_commit_only(), "{line}");
    }
}

#[test]
fn only_prints_requires_file_content_on_stdout() {
    for (line, files) in [("cat a b", 2), ("cd docs && nl -ba a | sed -n '1,200p'", 1), ("head -n 5 a; tail -20 b", 2)]
    {
        assert!(
            analyze_command(line).is_print_only() && analyze_command(line).accessed_paths().count() == files,
            "{line}"
        );
    }
    for line in ["cat a > b", "cat a > /dev/null", "cat a | sh", "cat $A", "sed -n '1e make' a", "sed -i 1p a", "ls"] {
        assert!(!analyze_command(line).is_print_only(), "{line}");
    }
}

#[test]
fn program_is_detected_through_wrappers_and_options() {
    assert!(analyze_command("sudo git -C web commit -m x").invokes_command("git", &["commit"]));
    assert!(!analyze_command("git log commit; echo git commit").invokes_command("git", &["commit"]));
}
