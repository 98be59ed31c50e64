//! Keeps a site's service worker from hiding its pages and workers.
//!
//! The server adds our scripts to those as they go out. But it cannot tell what a service worker
//! fetches a file for, and never sees a reply from a cache. So `service_worker.js` hands it each
//! such reply on its way to the browser. The site's caches hold the files as they are.

use crate::optimize::site::{reference::decoded, with_head};
use crate::run::script;
use serde_json::json;

/// The `Sec-Fetch-Dest` headers of pages, and those of workers.
pub const PAGES: [&str; 3] = ["document", "iframe", "frame"];
pub const WORKERS: [&str; 2] = ["worker", "sharedworker"];

/// The script of a service worker with ours before it, which hands over the replies for these destinations.
pub fn prepare(own: &[u8], private_path: &str, destinations: &[&str]) -> Vec<u8> {
    let config = json!({"endpoint": private_path, "destinations": destinations});
    let ours = script::on_one_line(&script::join(&config, &[include_str!("service_worker.js")]));
    with_head(own, &ours)
}

/// The destination and the URL of a reply that is handed over under this name.
pub fn handed_over(name: &str) -> Option<(&str, String)> {
    let (destination, url) = name.strip_prefix("amend/")?.split_once('/')?;
    Some((destination, decoded(url)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_keeps_its_mode_and_its_line_numbers() {
        for (own, is_strict) in [
            ("\u{feff}/* a */ // b\n'use strict'; c()", true),
            ("\"use strict\";", true),
            ("'use client'; 'use strict'", true),
            ("a(); 'use strict'", false),
            ("/* 'use strict'", false),
            ("é", false),
        ] {
            let prepared = String::from_utf8(prepare(own.as_bytes(), "/ours/", &PAGES)).unwrap();
            let [own, prepared] = [own, &prepared].map(|it| it.trim_start_matches('\u{feff}'));
            assert_eq!(prepared.starts_with("\"use strict\";"), is_strict, "{own}");
            assert!(!prepared.strip_suffix(own).unwrap().contains('\n'));
        }
    }
}
