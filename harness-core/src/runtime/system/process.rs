//! Runs a command with a timeout and an output limit, and kills its process group afterwards.

use std::io::{self, Read, Write};
use std::process::Stdio;
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use process_wrap::std::CommandWrap;

use super::environment::build_process;
use super::interrupt::InterruptGuard;
use super::platform;
use super::watchdog::Watchdog;
use crate::host::{Command, Exit, OUTPUT_LIMIT, Output, Program};
use crate::util::text;

/// How often to check whether a command with open pipes has exited.
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// How long to wait for output after exit, in case a process outside the group keeps a pipe open.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(200);

/// A stream index (0 for stdout, 1 for stderr) and bytes read from that stream.
type OutputChunk = (usize, Vec<u8>);

pub(crate) fn run(command: &Command) -> Output {
    run_with_limits(command).unwrap_or_else(|error| Output {
        exit: Exit::NotStarted(format!("`{}`: {error}", text::truncate_with_ellipsis(&command.command_line(), 80))),
        stdout: String::new(),
        stderr: String::new(),
    })
}

pub(crate) fn spawn_detached(command: &Command) -> io::Result<()> {
    let (mut process, _) = build_process(command);
    platform::detach_process(process.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()));
    let mut child = process.spawn()?;
    // Reap the child, so that a long-lived embedding program does not accumulate zombies.
    thread::Builder::new().spawn(move || child.wait()).map(drop)
}

fn run_with_limits(command: &Command) -> io::Result<Output> {
    let (mut process, script) = build_process(command);
    let stdin = if command.stdin.is_empty() { Stdio::null() } else { Stdio::piped() };
    process.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut process = CommandWrap::from(process);
    platform::create_process_group(&mut process);
    let interrupt_guard = InterruptGuard::new();
    if interrupt_guard.is_interrupted() {
        return Err(io::ErrorKind::Interrupted.into());
    }
    // A program that runs without a shell is often a fast tool, so its watchdog starts only after `POLL_INTERVAL`.
    let mut watchdog = if matches!(command.program, Program::Shell(_)) { Watchdog::start()? } else { None };
    let started = Instant::now();
    let mut child = process.spawn()?;
    watchdog.iter_mut().for_each(|watchdog| watchdog.watch_group(child.id()));

    if let Some(mut pipe) = child.stdin().take() {
        let input = command.stdin.clone();
        thread::Builder::new().spawn(move || pipe.write_all(&input))?;
    }
    let (sender, chunks) = mpsc::sync_channel(16);
    child.stdout().take().map(|pipe| forward_output(0, pipe, sender.clone())).transpose()?;
    child.stderr().take().map(|pipe| forward_output(1, pipe, sender)).transpose()?;

    let mut outputs = [Vec::new(), Vec::new()];
    let mut append_chunk = |(stream, chunk): OutputChunk| {
        outputs.get_mut(stream).is_some_and(|output: &mut Vec<u8>| {
            output.extend(chunk);
            output.len() <= OUTPUT_LIMIT
        })
    };
    let mut backoff = Duration::from_micros(20);
    let exit = loop {
        match chunks.recv_timeout(POLL_INTERVAL).map(&mut append_chunk) {
            Ok(false) => break Exit::Flooded,
            Ok(true) | Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                thread::sleep(backoff);
                backoff = POLL_INTERVAL.min(backoff * 2);
            }
        }
        // Wait for the group leader only: waiting for the group would include its background processes.
        if let Some(status) = child.inner_mut().try_wait()? {
            break Exit::Code(platform::exit_code(status));
        }
        if watchdog.is_none() && started.elapsed() >= POLL_INTERVAL {
            // After an error the command must still be awaited, and the next iteration tries again.
            watchdog = Watchdog::start().ok().flatten();
            watchdog.iter_mut().for_each(|watchdog| watchdog.watch_group(child.id()));
        }
        if started.elapsed() >= command.timeout || interrupt_guard.is_interrupted() {
            break Exit::TimedOut(command.timeout);
        }
    };
    // This fails if every process in the group has already exited.
    child.start_kill().ok();
    drop(watchdog);
    child.inner_mut().wait().ok();
    let ended = Instant::now();
    while DRAIN_TIMEOUT
        .checked_sub(ended.elapsed())
        .and_then(|remaining| chunks.recv_timeout(remaining).ok())
        .is_some_and(&mut append_chunk)
    {}
    let [stdout, stderr] = outputs.map(|bytes| text::decode_bytes(&bytes).into_owned());
    let mut output = Output { exit, stdout, stderr };
    script.inspect(|script| script.apply_reports(&mut output));
    Ok(output)
}

fn forward_output(
    stream: usize,
    mut pipe: impl Read + Send + 'static,
    sender: SyncSender<OutputChunk>,
) -> io::Result<()> {
    let read_loop = move || {
        let mut buffer = vec![0; 64 << 10];
        while let Some(chunk) = pipe.read(&mut buffer).ok().and_then(|length| buffer.get(..length))
            && !chunk.is_empty()
            && sender.send((stream, chunk.to_vec())).is_ok()
        {}
    };
    thread::Builder::new().spawn(read_loop).map(drop)
}
