//! The thread that answers one job's calls.

use std::fs::{self, File};
use std::io::{ErrorKind, Read, Write};
use std::num::NonZeroUsize;
use std::os::unix::fs::FileTypeExt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use camino::Utf8PathBuf;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{CWD, Mode, OFlags};
use serde_json::Value;
use tiltyard_files::{self as files, At, ScratchDir};
use tiltyard_jvm::{self as jvm, ClassUnderTest, Engine, Measurer, Suite, Target, Toolkit};
use tiltyard_results::layout::TESTS;
use tiltyard_supervisor::{Limits, Mask};

use super::reply;

use crate::view::classpath;
use crate::view::collector::Collector;
use crate::view::open_folder::OpenFolder;
use crate::view::run_view::RunView;
use crate::{Error, RunResources, Task, Tool, parallel};

/// In the tool's temporary folder. The dot keeps it from `rm -r $TMPDIR/*`.
const FOLDER: &str = ".tiltyard-feedback";
const COMMAND: &str = "feedback";
/// How soon the thread notices that the job has ended.
const PATIENCE: Timespec = Timespec {
    tv_sec: 0,
    tv_nsec: 20_000_000,
};
/// No name that the command sends is this long.
const LONGEST_REQUEST: usize = 256;

/// One job's feedback. Dropping it ends the thread and its JVMs.
pub(crate) struct Feedback {
    /// By the path that the tool sees.
    pub(crate) command: Utf8PathBuf,
    server: Arc<Server>,
    thread: Option<JoinHandle<FeedbackUse>>,
}

/// How much a tool has asked.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct FeedbackUse {
    pub(crate) calls: u64,
    pub(crate) time: Duration,
}

struct Server {
    measurer: Measurer,
    target: Target,
    /// All of a suite but its folder and its class path.
    suite: Suite,
    /// It is `None`, and calls wait, until the tool's first process has started.
    classpath: Mutex<Option<TestClasspath>>,
    folder: OpenFolder,
    limits: Limits,
    mask: Mask,
    has_ended: AtomicBool,
    scratch: ScratchDir,
}

struct TestClasspath {
    /// As the tool has named the entries.
    named: Vec<Utf8PathBuf>,
    copies: Vec<Utf8PathBuf>,
}

impl Feedback {
    /// Puts the command into the view. The tool gets its mutants' verdicts only if its `task` shows
    /// it the mutants. Its tests are kept from the `hidden` folders, as it is.
    pub(crate) fn open(
        settings: &jvm::Settings,
        tool: &Tool,
        task: &Task,
        view: &RunView<'_>,
        mask: &Mask,
        hidden: Vec<Utf8PathBuf>,
        resources: &RunResources,
    ) -> Result<Self, Error> {
        let folder = view.tmp_backing.join(FOLDER);
        fs::create_dir(&folder).at(&folder)?;
        files::write_program(&folder.join(COMMAND), include_str!("command.sh"))?;
        files::write(&folder.join("usual-tests"), view.at.join(TESTS).as_str())?;
        let pipe = folder.join("requests");
        rustix::fs::mkfifoat(CWD, pipe.as_str(), Mode::RUSR | Mode::WUSR).at(&pipe)?;
        // As one of its writers, we never see its end.
        let requests = File::options()
            .read(true)
            .write(true)
            .open(&pipe)
            .at(&pipe)?;

        let settings = jvm::Settings {
            engine: Engine::Selective,
            skip_mutation: task.mutants.is_none(),
            full_matrix: false,
            ..settings.clone()
        };
        let toolkit = Toolkit::obtain(Some(&tool.jdk), || ())?;
        let measurer = Measurer::open(toolkit, Some(tool.jdk.clone()), settings)?;
        let subject = &task.subject;
        let mut suite = Suite::default();
        suite.network = tool.settings.network;
        suite.mounts.clone_from(&tool.settings.mounts);
        // A test could read for the tool, and answer in a failure's message.
        suite.hidden = hidden;
        suite
            .hidden
            .retain(|dir| !subject.classpath.iter().any(|entry| entry.starts_with(dir)));
        suite.hidden.extend(subject.real_hidden());
        let mut class = ClassUnderTest::new(&subject.class, subject.classpath.clone());
        class.time_zone.clone_from(&subject.time_zone);
        let server = Arc::new(Server {
            target: measurer.prepare(&class)?,
            measurer,
            suite,
            classpath: Mutex::default(),
            folder: OpenFolder::open(&folder)?,
            limits: tool.settings.limits,
            mask: mask.clone(),
            has_ended: AtomicBool::new(false),
            scratch: ScratchDir::new()?,
        });
        let serving = server.clone();
        let cores = NonZeroUsize::new(resources.cores.numbers().len()).unwrap_or(NonZeroUsize::MIN);
        let thread = std::thread::spawn(move || {
            let used = parallel::map(&[()], cores, |()| Ok::<_, Error>(serving.serve(&requests)));
            used.into_iter().flatten().next().unwrap_or_default()
        });
        Ok(Self {
            command: view.tmp_at.join(FOLDER).join(COMMAND),
            server,
            thread: Some(thread),
        })
    }

    /// Takes the class path that the tool has named for its tests so far.
    pub(crate) fn use_classpath(
        &self,
        named: &[Utf8PathBuf],
        view: &RunView<'_>,
        collector: impl FnOnce(Utf8PathBuf) -> Collector,
    ) -> Result<(), Error> {
        let mut known = self
            .server
            .classpath
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if known.as_ref().is_none_or(|before| before.named != named) {
            let dir = self
                .server
                .scratch
                .path()
                .join(format!("classpath-{}", named.len()));
            let kept = classpath::keep(
                view,
                &classpath::resolve(view, named),
                &mut collector(dir.clone()),
                None,
            )?;
            *known = Some(TestClasspath {
                named: named.to_vec(),
                copies: kept.iter().map(|entry| dir.join(entry)).collect(),
            });
        }
        Ok(())
    }

    /// Ends a call that is under way, and takes no more.
    pub(crate) fn close(&mut self) -> FeedbackUse {
        self.server.has_ended.store(true, Ordering::Relaxed);
        self.server.measurer.cancel();
        self.thread
            .take()
            .and_then(|thread| thread.join().ok())
            .unwrap_or_default()
    }
}

impl Drop for Feedback {
    fn drop(&mut self) {
        self.close();
    }
}

impl Server {
    fn serve(&self, mut requests: &File) -> FeedbackUse {
        let mut used = FeedbackUse::default();
        let mut name = Vec::new();
        let mut byte = [0];
        while self.await_ready(requests, PollFlags::IN) && requests.read_exact(&mut byte).is_ok() {
            if byte != *b"\n" {
                name.extend(byte.first().filter(|_| name.len() < LONGEST_REQUEST));
                continue;
            }
            let name = String::from_utf8_lossy(&std::mem::take(&mut name)).into_owned();
            // Anything else could lead out of the folder.
            let is_call = name.starts_with("call.") && !name.contains('/');
            if let Some(call) = is_call.then(|| self.folder.child(&name)).flatten() {
                let began = Instant::now();
                let reply = self.measure(&call).unwrap_or_else(reply::error);
                used.calls += 1;
                used.time += began.elapsed();
                self.answer(&call, format!("{reply}\n").as_bytes());
            }
        }
        used
    }

    fn measure(&self, call: &OpenFolder) -> Result<Value, Error> {
        let copy = self.scratch.path().join("call");
        files::remove(&copy)?;
        Collector::new(copy.clone(), &self.limits, &self.mask).folder(call, "tests")?;
        let mut suite = self.suite.clone();
        suite.dir = copy.join("tests");
        suite.classpath = self.await_classpath();
        Ok(reply::of(
            self.measurer.preview(&self.target, &suite)?,
            &self.target,
        ))
    }

    fn await_classpath(&self) -> Vec<Utf8PathBuf> {
        while !self.has_ended.load(Ordering::Relaxed) {
            if let Some(known) = &*self
                .classpath
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
            {
                return known.copies.clone();
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        Vec::new()
    }

    /// A caller that has gone, or has put something else in the place of its pipe, gets nothing.
    fn answer(&self, call: &OpenFolder, mut reply: &[u8]) {
        let flags = OFlags::WRONLY | OFlags::NONBLOCK | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let opened = rustix::fs::openat(&call.0, "reply", flags, Mode::empty());
        let is_pipe = |file: &File| file.metadata().is_ok_and(|it| it.file_type().is_fifo());
        let Some(mut pipe) = opened.ok().map(File::from).filter(is_pipe) else {
            return;
        };
        while !reply.is_empty() && self.await_ready(&pipe, PollFlags::OUT) {
            match pipe.write(reply) {
                Ok(written) => reply = &reply[written..],
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => {}
                Err(_) => return,
            }
        }
    }

    /// Returns false if the job ends first.
    fn await_ready(&self, pipe: &File, event: PollFlags) -> bool {
        while !self.has_ended.load(Ordering::Relaxed) {
            if poll(&mut [PollFd::new(pipe, event)], Some(&PATIENCE)) == Ok(1) {
                return true;
            }
        }
        false
    }
}
