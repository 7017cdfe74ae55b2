//! The Node addon: passes strings to and from [`Binding`], on the calling thread or in the thread pool.

// The `napi` macro adds public items of its own.
#![allow(missing_docs)]

use std::cell::Cell;
use std::sync::mpsc;

use harness_core::runtime::api::{self, Binding, Callback};
use napi::bindgen_prelude::{AsyncTask, FnArgs, FunctionRef};
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode};
use napi::{Env, Error, Result, Status, Task};
use napi_derive::napi;

type CallbackArguments = FnArgs<(u32, String)>;
type SyncFunction = FunctionRef<CallbackArguments, String>;
type EventLoopFunction = ThreadsafeFunction<CallbackArguments, String, CallbackArguments, Status, false>;

thread_local! {
    /// A callback must be `Send` and `Env` is not, so a callback reads its thread's `Env` from here.
    static ENV: Cell<Option<Env>> = const { Cell::new(None) };
}

/// A project. The message of each thrown error is an error serialized as JSON.
#[napi]
pub struct Native(Binding);

#[napi]
impl Native {
    #[napi(constructor)]
    pub fn new(options: String) -> Result<Self> {
        Binding::open(&options).map(Self).map_err(Error::from_reason)
    }

    #[napi]
    pub fn call(&self, env: Env, name: String, request: String, function: Option<SyncFunction>) -> Result<String> {
        self.0
            .call_operation(&name, &request, function.map(|function| create_sync_callback(env, function)))
            .map_err(Error::from_reason)
    }

    #[napi]
    pub fn call_async(
        &self,
        name: String,
        request: String,
        function: Option<EventLoopFunction>,
    ) -> AsyncTask<OperationTask> {
        AsyncTask::new(OperationTask {
            binding: self.0.clone(),
            name,
            request,
            callback: function.map(create_threadsafe_callback),
        })
    }

    #[napi]
    pub fn run_hook(&self, env: Env, arguments: Vec<String>, function: Option<SyncFunction>) -> Result<Vec<String>> {
        let callback = function.map(|function| create_sync_callback(env, function));
        Ok(<[_; 2]>::from(with_stdout_redirected(|| self.0.run_hook(arguments, callback))?).into())
    }
}

/// Runs `operation` with file descriptor 1 redirected to stderr, which JavaScript cannot do. The output of a gate's
/// child process would otherwise corrupt the hook response.
#[cfg(unix)]
fn with_stdout_redirected<T>(operation: impl FnOnce() -> T) -> std::io::Result<T> {
    let stdout = rustix::io::fcntl_dupfd_cloexec(std::io::stdout(), 3)?;
    rustix::stdio::dup2_stdout(std::io::stderr())?;
    let result = operation();
    rustix::stdio::dup2_stdout(stdout)?;
    Ok(result)
}

#[cfg(not(unix))]
fn with_stdout_redirected<T>(operation: impl FnOnce() -> T) -> std::io::Result<T> {
    Ok(operation())
}

#[napi]
pub fn claude_events() -> Vec<(&'static str, f64)> {
    api::list_claude_events().into_iter().map(|(event, seconds)| (event, seconds as f64)).collect()
}

/// An operation that runs in the thread pool.
pub struct OperationTask {
    binding: Binding,
    name: String,
    request: String,
    callback: Option<Callback>,
}

impl Task for OperationTask {
    type Output = String;
    type JsValue = String;

    fn compute(&mut self) -> Result<String> {
        self.binding.call_operation(&self.name, &self.request, self.callback.take()).map_err(Error::from_reason)
    }

    fn resolve(&mut self, _: Env, response: String) -> Result<String> {
        Ok(response)
    }
}

/// Returns a callback that calls `function` directly. It must run on the JavaScript thread.
fn create_sync_callback(env: Env, function: SyncFunction) -> Callback {
    ENV.set(Some(env));
    Box::new(move |index, arguments| function.borrow_back(&ENV.get()?).ok()?.call((index, arguments).into()).ok())
}

/// Returns a callback that schedules `function` on the event loop and blocks until it returns.
fn create_threadsafe_callback(function: EventLoopFunction) -> Callback {
    Box::new(move |index, arguments| {
        let (sender, receiver) = mpsc::channel();
        function.call_with_return_value(
            (index, arguments).into(),
            ThreadsafeFunctionCallMode::Blocking,
            move |reply, _| {
                sender.send(reply.ok()).ok();
                Ok(())
            },
        );
        receiver.recv().ok()?
    })
}
