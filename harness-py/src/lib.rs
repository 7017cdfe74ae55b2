//! `harness_core._native`: passes strings to and from [`Binding`], with the GIL released.

use std::sync::{Arc, OnceLock};

use harness_core::runtime::api::{self, Binding, Callback};
use pyo3::exceptions::PyException;
use pyo3::prelude::*;

pyo3::create_exception!(
    harness_core._native,
    Failure,
    PyException,
    "An error whose argument is the error serialized as JSON."
);

#[pyclass(frozen, module = "harness_core._native")]
struct Native(Binding);

#[pymethods]
impl Native {
    #[new]
    fn new(options: &str) -> PyResult<Self> {
        Binding::open(options).map(Self).map_err(Failure::new_err)
    }

    fn call(&self, py: Python<'_>, name: &str, request: &str, function: Option<Py<PyAny>>) -> PyResult<String> {
        run_without_gil(py, function, |callback| self.0.call_operation(name, request, callback))?
            .map_err(Failure::new_err)
    }

    fn run_hook(
        &self,
        py: Python<'_>,
        arguments: Vec<String>,
        function: Option<Py<PyAny>>,
    ) -> PyResult<(String, String)> {
        run_without_gil(py, function, |callback| self.0.run_hook(arguments, callback))
    }
}

/// Runs `operation` with the GIL released, and reacquires it for each callback. An exception that escapes a callback,
/// such as `KeyboardInterrupt`, is raised after `operation` returns.
fn run_without_gil<T: Send>(
    py: Python<'_>,
    function: Option<Py<PyAny>>,
    operation: impl FnOnce(Option<Callback>) -> T + Send,
) -> PyResult<T> {
    let callback_error = Arc::new(OnceLock::<PyErr>::new());
    let callback = function.map(|function| -> Callback {
        let callback_error = callback_error.clone();
        Box::new(move |index, arguments| {
            let reply = Python::attach(|py| function.bind(py).call1((index, arguments))?.extract());
            reply.map_err(|error| callback_error.set(error)).ok()
        })
    });
    let result = py.detach(|| operation(callback));
    callback_error.get().map_or(Ok(result), |error| Err(error.clone_ref(py)))
}

#[pyfunction]
fn claude_events() -> Vec<(&'static str, u64)> {
    api::list_claude_events()
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{Failure, Native, claude_events};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
