//! How a step that fills a results folder tells its caller what it does. Libraries never print.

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
    /// A piece of work has finished, perhaps with a remark for the user.
    Finished(&'a str, Option<&'a str>),
    /// Something that the user should know.
    Warning(&'a str),
}

/// Receives events, from any thread.
pub type Progress<'a> = &'a (dyn Fn(Event<'_>) + Sync);

/// What a step did.
#[derive(Debug, Default)]
pub struct Summary {
    /// Runs that it finished.
    pub finished: usize,
    /// Runs that were finished already.
    pub skipped: usize,
    /// Runs that Tiltyard failed to measure. The next call tries them again.
    pub unmeasured: usize,
}
