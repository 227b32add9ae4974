//! A test generator for Tiltyard. Standard output is the protocol's; log on standard error.
//!
//! After a change, run `cargo build --release --target-dir target`.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs, io};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The code under test.
pub struct Subject {
    pub src: PathBuf,
    pub bin: PathBuf,
    pub classpath: Vec<PathBuf>,
}

/// Writes JUnit 4 tests into temp/testcases/ within `budget` seconds. Put yours here.
fn generate(_subject: &Subject, class: &str, _budget: u32, _seed: u32) -> Result<()> {
    let name = class.rsplit('.').next().unwrap_or(class);
    let template = fs::read_to_string("test.java.txt")?;
    let test = template.replace("@CLASS@", class).replace("@NAME@", name);
    Ok(fs::write(format!("temp/testcases/{name}Test.java"), test)?)
}

fn line() -> Result<String> {
    Ok(io::stdin().lines().next().ok_or("the input has ended")??)
}

fn main() -> Result<()> {
    line()?; // BENCHMARK
    let mut subject = Subject {
        src: line()?.into(),
        bin: line()?.into(),
        classpath: Vec::new(),
    };
    for _ in 0..line()?.parse::<usize>()? {
        subject.classpath.push(line()?.into());
    }
    let classes: usize = line()?.parse()?;
    let seed = env::var("TILTYARD_SEED").map_or(Ok(0), |seed| seed.parse())?;

    // If the tests need jars of yours, name them first: println!("CLASSPATH\n1\nlib/runtime.jar")
    println!("READY");

    for _ in 0..classes {
        let budget = line()?.parse()?;
        generate(&subject, &line()?, budget, seed)?;
        println!("READY");
    }
    Ok(())
}
