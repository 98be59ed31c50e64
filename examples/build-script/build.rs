//! Builds a module, and gives it the hints of a profile that was recorded once and committed.

use hints::{Injection, Profile};
use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=app.wat");
    println!("cargo::rerun-if-changed=app.profile");
    // Your compiler and wasm-opt run here. The hints come last.
    let plain = wat::parse_file("app.wat")?;

    let profile = Profile::parse(fs::read("app.profile")?)?;
    let hinted = Injection::new().profile(profile).apply(&plain)?;
    // The profile carries over from build to build, until so much has changed that it is time for a new one.
    for found in hinted.found.iter().filter(|found| found.share < 0.9) {
        println!("cargo::warning=app.profile is getting old; {found}");
    }
    for warning in &hinted.warnings {
        println!("cargo::warning={warning}");
    }
    for finding in hints::check(&hinted.bytes) {
        println!("cargo::{}={finding}", if finding.is_error() { "error" } else { "warning" });
    }

    let out = env::var_os("OUT_DIR").ok_or("Cargo sets OUT_DIR")?;
    fs::write(Path::new(&out).join("app.wasm"), &hinted.bytes)?;
    fs::write(Path::new(&out).join("hints.json"), hints::read_json(&hinted.bytes)?)?;
    Ok(())
}
