//! The result of a raw system call.

use std::io;

/// Turns a negative result into the error in `errno`. Does not allocate.
pub(crate) fn checked(result: i32) -> io::Result<()> {
    if result < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(())
}
