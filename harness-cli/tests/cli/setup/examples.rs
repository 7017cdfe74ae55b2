use std::path::Path;

use crate::support::{Sandbox, run};

#[test]
fn examples_match_init_output_at_each_level() {
    for level in ["1", "2", "3", "4"] {
        let example = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../examples/level-{level}"));
        let readme = std::fs::read_to_string(example.join("README.md")).unwrap();
        let project = Sandbox::with_git_repo(&[("README.md", &readme)]);
        project.run_isolated(&["init", "--level", level]).ok();
        project.remove_state();
        std::fs::remove_dir_all(project.path(".git")).unwrap();
        if std::env::var_os("UPDATE_EXAMPLES").is_some() {
            std::fs::remove_dir_all(&example).unwrap();
            run(project.build_command("cp").args(["-R", "."]).arg(&example), "").ok();
        }
        let difference = run(project.build_command("diff").args(["-ru", "-x", "state", "."]).arg(&example), "");
        assert_eq!(difference.code, 0, "{}\nrun this test again with UPDATE_EXAMPLES=1", difference.stdout);
    }
}
