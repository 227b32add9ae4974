//! Telling the caller how far the work is.

/// What a step reports as it goes.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Something slow that happens once, such as a download.
    Waiting(&'a str),
    /// A stage with this many pieces of work begins, and ends when all have finished.
    Stage(&'a str, usize),
    /// A piece of work has begun.
    Started(&'a str),
    /// A piece of work has finished, perhaps with something that the user would not expect.
    Finished(&'a str, Option<&'a str>),
    /// Something that the user should know.
    Warning(&'a str),
}

/// Receives events, from any thread.
pub type Progress<'a> = &'a (dyn Fn(Event<'_>) + Sync);
