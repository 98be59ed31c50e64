//! Shows what a page looked like when its visit failed.

use super::driver::Driver;
use super::find::Family;
use anyhow::{Context, Result};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::json;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

/// A page whose thread is blocked never gives a picture.
const PATIENCE: Duration = Duration::from_secs(15);

/// Saves a picture of the tab. Gives a line that says where, or why there is none.
pub fn save(driver: &mut Driver) -> String {
    match take(driver).and_then(|png| keep(&png)) {
        Ok(path) => format!("a screenshot is in {}", path.display()),
        Err(error) => format!("there is no screenshot: {error:#}"),
    }
}

fn take(driver: &mut Driver) -> Result<Vec<u8>> {
    let usual = std::mem::replace(&mut driver.patience, PATIENCE);
    let reply = match driver.family() {
        Family::Chromium => driver.call_in_tab("Page.captureScreenshot", json!({})),
        Family::Firefox => driver.tab_id().and_then(|tab| {
            driver.call("browsingContext.captureScreenshot", json!({"context": tab}))
        }),
    };
    driver.patience = usual;
    Ok(STANDARD.decode(reply?["data"].as_str().context("the browser sent none")?)?)
}

fn keep(png: &[u8]) -> Result<PathBuf> {
    let mut file = tempfile::Builder::new().prefix("hints-page-").suffix(".png").tempfile()?;
    file.write_all(png)?;
    Ok(file.keep()?.1)
}
