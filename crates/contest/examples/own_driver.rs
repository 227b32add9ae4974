//! Runs a campaign whose tools may have `driver = "smoke"`: `own_driver tiltyard.toml OUT`.

use std::error::Error as AnyError;

use tiltyard_contest::campaign::{self, Options};
use tiltyard_contest::driver::{Driver, Error, Job, Tool};

/// Calls each public static method that takes one `int`, with the tool's `args`.
struct Smoke;

impl Driver for Smoke {
    fn installed(&self, tool: &Tool) -> Result<(), Error> {
        tool.find("javap").map(drop)
    }

    fn generate(&self, job: &mut Job<'_>) -> Result<(), Error> {
        let class = &job.subject().class;
        let bin = job.subject().bin.as_str();
        let listing = job.run(&["javap", "-public", "-cp", bin, class])?;
        let mut tests = String::new();
        for line in listing.success()?.output.lines() {
            let head = line
                .strip_suffix("(int);")
                .filter(|_| line.contains(" static "));
            if let Some((_, method)) = head.and_then(|head| head.rsplit_once(' ')) {
                tests += &format!("@org.junit.Test public void {method}() {{\n");
                for value in &job.tool().args {
                    tests += &format!("  {class}.{method}({value});\n");
                }
                tests += "}\n";
            }
        }
        let source = format!("public class SmokeTest {{\n{tests}}}\n");
        job.write("temp/testcases/SmokeTest.java", source)
    }
}

pub(crate) fn contest(
    file: &str,
    out: &str,
    mut options: Options,
) -> Result<(), Box<dyn AnyError>> {
    options.drivers.register("smoke", Smoke);
    campaign::run(file.into(), out.into(), &options, &|_| ())?;
    Ok(())
}

fn main() -> Result<(), Box<dyn AnyError>> {
    match &Vec::from_iter(std::env::args())[..] {
        [_, file, out] => contest(file, out, Options::default()),
        _ => Err("usage: own_driver FILE OUT".into()),
    }
}
