//! The flags of the commands that visit a site.

use super::no_effect;
use crate::model::bench::Link;
use crate::optimize::site::reference::base_path;
use crate::run::browser::Options;
use crate::run::server::{Hosting, Proxy, Site};
use crate::text;
use anyhow::{Context, Result};
use hyper::header::{HeaderName, HeaderValue};
use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

/// A program does not call quite the same functions in every run.
pub const RECORDED_VISITS: u32 = 3;

#[derive(clap::Args)]
#[command(next_help_heading = "A site")]
pub struct VisitFlags {
    /// A visit ends when this JavaScript expression is truthy in the page [default: when Unity,
    /// Godot, Flutter, Blazor, trunk or Emscripten has started the app, or else when all is quiet]
    #[arg(long, value_name = "EXPR")]
    until: Option<String>,

    /// A script that plays the user first, with `await click(…)`, `fill(…)` and `waitFor(…)`
    #[arg(long, value_name = "FILE")]
    actions: Option<PathBuf>,

    /// The first page, with any query [default: index.html]
    #[arg(long, value_name = "PATH")]
    entry: Option<String>,

    /// The path under which the site is hosted [default: as the first page's <base> says, or /]
    #[arg(long, value_name = "PATH")]
    base: Option<String>,

    /// A header that the host sends with every file; with no value, one that it does not send
    #[arg(long, value_name = "NAME: VALUE", value_parser = header)]
    header: Vec<(HeaderName, HeaderValue)>,

    /// The page that the host sends for a route of the app that is no file, such as index.html
    #[arg(long, value_name = "PAGE")]
    fallback: Option<String>,

    /// Pass the requests under a path on to a backend, as in /api=http://localhost:8080
    #[arg(long, value_name = "PATH=URL")]
    proxy: Vec<Proxy>,

    /// How long a visit may take
    #[arg(long, value_name = "TIME", default_value = "2m", value_parser = humantime::parse_duration)]
    timeout: Duration,

    /// Warn of a page's errors, and go on
    #[arg(long)]
    ignore_errors: bool,

    /// The name or path of a Chrome, Chromium, Edge or Firefox [default: the first found of the
    /// first three]
    #[arg(long, value_name = "PROGRAM")]
    browser: Option<PathBuf>,

    /// A flag for the browser
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    browser_flag: Vec<OsString>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The link to a site")]
pub struct LinkFlags {
    /// The link that all downloads share
    #[arg(long, value_name = "PRESET", default_value = "usual", ignore_case = true)]
    link: Preset,

    /// Its speed in Mbit/s, in place of the preset's
    #[arg(long, value_name = "N", value_parser = speed)]
    mbit: Option<f64>,

    /// Its wait before each reply in milliseconds, in place of the preset's
    #[arg(long, value_name = "MS")]
    latency: Option<u32>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Preset {
    /// 5 Mbit/s and 100 ms
    Slow,
    /// 20 Mbit/s and 40 ms
    Usual,
    /// 100 Mbit/s and 10 ms
    Fast,
    /// No limit and no wait
    Local,
}

impl VisitFlags {
    /// Whether the user has said when a visit ends.
    pub fn has_end(&self) -> bool {
        self.until.is_some() || self.actions.is_some()
    }

    /// For visits over no slow link and with no repeat visit. A command may set those afterwards.
    pub fn options(&self, site: &Site) -> Result<Options> {
        let read = |path: &PathBuf| -> Result<String> {
            let bytes =
                fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
            Ok(text::decode(&bytes).with_context(|| path.display().to_string())?.into_owned())
        };
        let fallback = self.fallback.as_deref().map(|page| {
            let found = site.page_at(in_site(page));
            found.with_context(|| format!("{} has no {page} for --fallback", site.name))
        });
        let mut options = Options {
            entry: in_site(self.entry.as_deref().unwrap_or_default()).into(),
            actions: self.actions.as_ref().map(read).transpose()?,
            until: self.until.clone(),
            guess: None,
            timeout: self.timeout,
            ignore_errors: self.ignore_errors,
            hosting: Hosting {
                base: "/".into(),
                headers: self.header.clone(),
                fallback: fallback.transpose()?,
                proxies: self.proxy.clone(),
            },
            browser: self.browser.clone(),
            browser_flags: self.browser_flag.clone(),
            recorded_visits: RECORDED_VISITS,
            link: Link::UNLIMITED,
            repeat_visit: false,
        };
        let base = self.base.clone().or_else(|| site.base_of(&options.first_page(site)?));
        options.hosting.base = base_path(&base.unwrap_or_default());
        Ok(options)
    }
}

impl LinkFlags {
    pub fn link(&self) -> Link {
        if self.mbit.is_some() && self.latency.is_some() {
            no_effect::warn(&["link"], "--mbit and --latency replace all of the preset");
        }
        let (mbit, latency) = match self.link {
            Preset::Slow => (Some(5.0), 100),
            Preset::Usual => (Some(20.0), 40),
            Preset::Fast => (Some(100.0), 10),
            Preset::Local => (None, 0),
        };
        Link { mbit_per_second: self.mbit.or(mbit), latency_ms: self.latency.unwrap_or(latency) }
    }
}

fn in_site(path: &str) -> &str {
    path.trim_start_matches("./").trim_start_matches('/')
}

fn header(line: &str) -> Result<(HeaderName, HeaderValue)> {
    let (name, value) = line.split_once(':').context("write it as `Name: value`")?;
    Ok((name.trim().parse()?, value.trim().parse()?))
}

fn speed(text: &str) -> Result<f64> {
    let mbit = text.parse().ok().filter(|mbit| (0.01..=1e6).contains(mbit));
    mbit.context("give a number from 0.01 to 1000000")
}
