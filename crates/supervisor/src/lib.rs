//! Runs a process tree under limits and says how it ended.
