//! The process-wide request to stop, which ends every wait.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

static FLAG: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// The flag for a signal handler to set. Once it is set, every wait on a process returns.
pub fn interrupt_flag() -> Arc<AtomicBool> {
    Arc::clone(&FLAG)
}

/// Whether [`interrupt_flag`] has been set.
pub fn interrupted() -> bool {
    FLAG.load(Ordering::Relaxed)
}
