//! Reading that ends, whatever lies at the path.

use std::fs::File;
use std::io::{self, ErrorKind, Read};

use camino::Utf8Path;
use rustix::fs::{Mode, OFlags};

/// A regular file. Reading fails once it has given more than its limit.
#[derive(Debug)]
pub struct Bounded {
    file: io::Take<File>,
    most_mib: u64,
}

impl Bounded {
    /// Refuses a pipe or a device, which might never end.
    pub fn open(path: &Utf8Path, most_mib: u64) -> io::Result<Self> {
        Ok(Self {
            file: open_regular(path)?.take((most_mib << 20) + 1),
            most_mib,
        })
    }

    /// The whole file.
    pub fn bytes(path: &Utf8Path, most_mib: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        Self::open(path, most_mib)?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

impl Read for Bounded {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        if self.file.limit() == 0 {
            let problem = format!("it is larger than {} MiB", self.most_mib);
            return Err(io::Error::new(ErrorKind::FileTooLarge, problem));
        }
        Ok(count)
    }
}

/// The first 64 KiB of a regular file, as text. That is enough to tell what it is.
pub fn head(path: &Utf8Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    open_regular(path)?.take(64 << 10).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn open_regular(path: &Utf8Path) -> io::Result<File> {
    // Without NONBLOCK, opening a pipe waits for a writer.
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(path.as_str(), flags, Mode::empty())?);
    if !file.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    Ok(file)
}

#[test]
fn a_large_file_and_a_pipe_are_refused() {
    let dir = camino_tempfile::tempdir().unwrap();
    let path = dir.path().join("a");
    let file = File::create(&path).unwrap();
    file.set_len(1 << 20).unwrap();
    assert_eq!(Bounded::bytes(&path, 1).unwrap().len(), 1 << 20);
    file.set_len(1 << 36).unwrap();
    let refusal = Bounded::bytes(&path, 1).unwrap_err();
    assert_eq!(refusal.to_string(), "it is larger than 1 MiB");

    let pipe = dir.path().join("pipe");
    rustix::fs::mkfifoat(rustix::fs::CWD, pipe.as_str(), Mode::RWXU).unwrap();
    let refusal = head(&pipe).unwrap_err();
    assert_eq!(refusal.to_string(), "it is not a regular file");
}
