//! Fuzzes backlog parsing: a loaded backlog must round-trip after a task is added.

#![no_main]

use harness_core::internal::continuity::store::{Backlog, BacklogChange, NewTask};

libfuzzer_sys::fuzz_target!(|text: &str| {
    harness_fuzz::with_project(&[("backlog.json", text)], |project| {
        let Ok(mut backlog) = Backlog::load(project, "backlog.json") else { return };
        let task = NewTask { item: "Ship".into(), ..NewTask::default() };
        BacklogChange::Add(task).apply_to(&mut backlog, project.host.today()).unwrap();
        project.write("backlog.json", backlog.to_json()).unwrap();

        let reloaded = Backlog::load(project, "backlog.json").unwrap();
        let items = |backlog: &Backlog| backlog.tasks.iter().map(|task| task.item.clone()).collect::<Vec<_>>();
        assert_eq!(items(&reloaded), items(&backlog));
        assert!(reloaded.render_markdown().contains("- [task] Ship (priority 3)"));
    });
});
