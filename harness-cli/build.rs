//! Links the executable statically, at a fixed address, where glibc allows: the dynamic loader is most of a hook's time.
//!
//! Cargo lets no package ask for `+crt-static`, which would also break the extension modules. Link arguments can do
//! the same, so `cargo build` and `cargo install` give the tuned executable with no flags.

use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

/// rustc asks for these shared libraries by name. Each is answered by a linker script that names archives instead.
const ARCHIVES: [(&str, &str); 3] = [
    ("libc.so", "GROUP(-l:libc.a -l:libgcc.a -l:libgcc_eh.a)"),
    ("libgcc_s.so", "GROUP(-l:libgcc_eh.a -l:libgcc.a)"),
    ("libm.so", "INPUT(-l:libm.a)"),
];

/// The standard library refers to this weakly, so a static link leaves it out, and every command then costs a `fork`.
const SPAWN_IN_DIRECTORY: &str = "posix_spawn_file_actions_addchdir_np";

/// Needs threads, unwinding, processes and the resolver, as the executable does.
const PROBE: &str = r#"fn main() {
    assert!(std::thread::spawn(|| std::panic::resume_unwind(Box::new(()))).join().is_err());
    std::hint::black_box(<str as std::net::ToSocketAddrs>::to_socket_addrs as fn(_) -> _);
    std::hint::black_box(std::process::Command::spawn as fn(_) -> _);
    assert!(!std::fs::read_to_string("/proc/self/maps").is_ok_and(|maps| maps.contains(".so")));
}"#;

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed=HARNESS_LINK");
    let variable = |name| env::var(name).unwrap_or_default();
    let applies = variable("TARGET").contains("-linux-gnu") && variable("TARGET") == variable("HOST");
    if !applies || variable("HARNESS_LINK") == "dynamic" || variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static")
    {
        return Ok(());
    }
    let output_directory = variable("OUT_DIR");
    for (library, script) in ARCHIVES {
        fs::write(Path::new(&output_directory).join(library), script)?;
    }
    let script = Path::new(&output_directory).join("hot.ld");
    fs::write(&script, build_hot_section())?;
    let plain =
        ["-static".into(), "-no-pie".into(), format!("-L{output_directory}"), format!("-Wl,-u,{SPAWN_IN_DIRECTORY}")];
    let ordered = [&plain[..], &["-T".into(), script.display().to_string()]].concat();
    // Not every linker can add to its own script.
    let choices: &[&[String]] = if variable("PROFILE") == "release" { &[&ordered, &plain] } else { &[&plain] };
    for arguments in choices {
        if can_run_probe(Path::new(&output_directory), arguments)? {
            arguments.iter().for_each(|argument| println!("cargo::rustc-link-arg-bins={argument}"));
            return Ok(());
        }
    }
    println!("cargo::warning=there is no usable static libc, so harness is linked dynamically and starts slower");
    Ok(())
}

/// A linker script that puts the code of a hook call side by side. Scattered, it costs a page fault for each piece.
fn build_hot_section() -> String {
    let patterns = include_str!("hot-functions.txt").lines().map(|name| match name.strip_suffix(".o") {
        Some(_) => format!("{name}(.text .text.*)\n"),
        None => format!("*(.text.{name} .text.unlikely.{name})\n"),
    });
    format!("SECTIONS {{ .text.hot : {{\n{}}} }} INSERT BEFORE .text;\n", patterns.collect::<String>())
}

/// Whether a small program links with these arguments, by the linker and flags of this build, and then runs.
fn can_run_probe(output_directory: &Path, arguments: &[String]) -> io::Result<bool> {
    fs::write(output_directory.join("probe.rs"), PROBE)?;
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
    rustc.arg(output_directory.join("probe.rs")).arg("--out-dir").arg(output_directory);
    rustc.args(flags.split('\x1f').filter(|flag| !flag.is_empty()));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    let succeeds = |command: &mut Command| command.output().is_ok_and(|output| output.status.success());
    Ok(succeeds(&mut rustc) && succeeds(&mut Command::new(output_directory.join("probe"))))
}
