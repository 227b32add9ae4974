//! Turns a panic inside polars into an error. It panics on some damaged files, and a bad file must
//! neither end the caller nor print a backtrace.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::thread;

use polars::prelude::{PolarsError, PolarsResult};

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
}

/// Runs `decode`, which must stay on this thread.
pub(crate) fn catch_panic<T>(decode: impl FnOnce() -> PolarsResult<T>) -> PolarsResult<T> {
    static HOOK: Once = Once::new();
    // The hook cannot be changed while unwinding, so a panic is then printed as usual.
    if !thread::panicking() {
        HOOK.call_once(|| {
            let usual = panic::take_hook();
            panic::set_hook(Box::new(move |panic| {
                if !IS_CATCHING.get() {
                    usual(panic);
                }
            }));
        });
    }
    let before = IS_CATCHING.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(decode));
    IS_CATCHING.set(before);
    outcome.unwrap_or_else(|_| Err(PolarsError::ComputeError("the decoder gave up".into())))
}
