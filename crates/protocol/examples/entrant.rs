//! A complete tool. Its one JUnit 4 test per class loads and initialises that class.
//!
//! Build it, and copy the binary into a folder under the name `runtool`.

use std::error::Error;
use std::{fs, io};

use tiltyard_protocol::blocking::ToolSide;

fn main() -> Result<(), Box<dyn Error>> {
    let mut tool = ToolSide::accept(io::stdin(), io::stdout())?;
    tool.prepared(&[])?;
    while let Some(challenge) = tool.next_challenge()? {
        write_test(&challenge.class)?;
        tool.generated()?;
    }
    Ok(())
}

fn write_test(class: &str) -> io::Result<()> {
    let (package, name) = class.rsplit_once('.').unwrap_or(("", class));
    let header = match package {
        "" => String::new(),
        _ => format!("package {package};\n\n"),
    };
    // Names are written in full, in case the subject has a `Test` or a `Class` of its own.
    let source = format!(
        r#"{header}public class {name}LoadTest {{
    @org.junit.Test
    public void loads() throws java.lang.Exception {{
        java.lang.Class<?> loaded = java.lang.Class.forName("{class}");
        org.junit.Assert.assertEquals("{class}", loaded.getName());
    }}
}}
"#
    );
    let folder = format!("temp/testcases/{}", package.replace('.', "/"));
    fs::create_dir_all(&folder)?;
    fs::write(format!("{folder}/{name}LoadTest.java"), source)
}
