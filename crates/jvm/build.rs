//! `include_dir!` alone would not notice a new Java file.

fn main() {
    for path in ["java/runner/src", "java/services/src"] {
        println!("cargo::rerun-if-changed={path}");
    }
}
