//! The entry point on Linux with glibc, which replaces the Rust runtime's.
//!
//! The Rust runtime parses `/proc/self/maps` and maps a signal stack only to report stack overflows, which would slow
//! down every hook call.

#![allow(unsafe_code)]

use std::process::ExitCode;

/// The exit code of a Rust program that panics.
const PANIC_EXIT_CODE: u8 = 101;

#[unsafe(no_mangle)]
extern "C" fn main() -> libc::c_int {
    // SAFETY: ignoring a signal runs none of our code. As in any Rust program, a closed pipe is then an error.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    let code = std::panic::catch_unwind(crate::main).ok();
    let number = (0..=u8::MAX).find(|number| code == Some(ExitCode::from(*number)));
    // Unlike returning, `exit` flushes stdout.
    std::process::exit(number.unwrap_or(PANIC_EXIT_CODE).into())
}

/// Replaces the function with which a static glibc reads `/proc/self/exe` at start-up, for `$ORIGIN` in library paths.
/// The executable has no such paths, and the read takes 5% of a hook call. -1 is glibc's value for an unknown origin.
#[unsafe(no_mangle)]
extern "C" fn _dl_get_origin() -> *const libc::c_char {
    std::ptr::without_provenance(usize::MAX)
}
