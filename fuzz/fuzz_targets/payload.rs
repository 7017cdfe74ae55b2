//! Fuzzes each agent's payload decoder and the engine's handling of the decoded event.

#![no_main]

use harness_core::agents;
use harness_core::engine::{Engine, Session};
use harness_core::internal::formats::json;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(payload) = json::parse::<serde_json::Value>(bytes) else { return };
    let Some(name) = payload["hook_event_name"].as_str() else { return };
    harness_fuzz::with_project(&[("rules.md", "One.\nTwo.\n")], |project| {
        for &agent in agents::ALL {
            agent.extract_assistant_text(bytes);
            if let Ok(Some(event)) = agent.decode(name, payload.clone()) {
                let engine = Engine { agent: Some(agent), ..Engine::new(project, &harness_fuzz::POLICY) };
                agent.encode(name, &engine.handle(&mut Session::default(), &event));
            }
        }
    });
});
