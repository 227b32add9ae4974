//! Each binary's arguments and `run`, in one place so that completions and man pages see them all.

pub mod contest_archive_results;
pub mod contest_clean_metrics;
pub mod contest_combine;
pub mod contest_compute_metrics;
pub mod contest_generate_tests;
pub mod contest_run_benchmark_tool;
pub mod contest_score;
pub mod contest_switch_run;
pub mod contest_transcript_single;
pub mod tiltyard;
