//! Reads, merges and stores the transcripts of test generation contests.
