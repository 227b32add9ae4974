//! Adapts test generators to Tiltyard, and runs them under the supervisor.
//!
//! A [`Driver`] knows how to work one kind of generator: [`Runtool`], [`Commands`] and [`Builtin`]
//! come with this crate. A [`Tool`] is a driver with a folder, a JDK and its [`Settings`]. An
//! [`Entrant`] makes a tool's runs, each a folder of tests with its [`Generation`] record.
//!
//! ```no_run
//! use std::num::NonZeroUsize;
//! use tiltyard_driver::{Entrant, Seating, Settings, Subject, Task, Tool, Turn};
//!
//! let jdk = tiltyard_jvm::Jdk::choose(None)?;
//! let tool = Tool::runtool("tools/mine".into(), &jdk, &Settings::from_env()?)?;
//! let subject = Subject::new("a.Stack", "/a/src".into(), "/a/classes".into(), &[]);
//! let cores = Seating::new(NonZeroUsize::MIN, tool.settings.cores, false)?.seat(&|_| ())?;
//! let entrant = Entrant::open(&tool, "out".into(), &|_| ())?;
//! let records = entrant.run(&[Task::new(subject, "out/stack", 1)], Turn::new(60, &cores))?;
//! println!("{}", records[0].ending.name());
//! # Ok::<(), tiltyard_driver::Error>(())
//! ```

mod batch;
mod builtin;
mod commands;
mod driver;
mod error;
mod event;
pub mod layout;
mod mutants;
mod programs;
mod queue;
mod record;
mod run;
mod runtool;
mod seating;
mod secrets;
mod settings;
mod staging;
mod template;
mod tool;

pub use batch::Batch;
pub use builtin::Builtin;
pub use commands::{Commands, Operation};
pub use driver::{Driver, Drivers, Ran, Verdict};
pub use error::Error;
pub use event::{Event, Progress};
pub use mutants::write_mutants;
pub use queue::{Queue, Ticket};
pub use record::{Ending, Generation, Given, node};
pub use run::{Entrant, Job, Listener, Source, Subject, Task, Turn, Voice};
pub use runtool::{Runtool, check_runtool};
pub use seating::Seating;
pub use secrets::mask_logs;
pub use settings::{Late, Settings, Viewing};
pub use staging::Staging;
pub use template::Template;
use tiltyard_files as files;
pub use tool::Tool;
