//! The one wasmtime engine of the process, and the clock that interrupts its guests.

use anyhow::{Result, anyhow};
use std::sync::LazyLock;
use std::thread;
use std::time::Duration;
use wasmtime::{Config, Engine};

/// How often a running guest asks whether its time is up. Epochs cost a third of what fuel does.
const TICK: Duration = Duration::from_millis(10);

static ENGINE: LazyLock<Result<Engine>> = LazyLock::new(start);

pub fn get() -> Result<&'static Engine> {
    ENGINE.as_ref().map_err(|error| anyhow!("cannot start wasmtime: {error:#}"))
}

fn start() -> Result<Engine> {
    let mut config = Config::new();
    config.epoch_interruption(true);
    // Nothing prints a guest's stack, and leaving it out makes compiled code smaller and quicker to load.
    config.wasm_backtrace_max_frames(None).generate_address_map(false);
    #[cfg(not(windows))]
    config.native_unwind_info(false);
    // The same input gives the same output on every processor.
    config.relaxed_simd_deterministic(true);
    let engine = Engine::new(&config)?;
    let ticking = engine.clone();
    thread::Builder::new().name("epoch".into()).spawn(move || {
        loop {
            thread::sleep(TICK);
            ticking.increment_epoch();
        }
    })?;
    Ok(engine)
}
