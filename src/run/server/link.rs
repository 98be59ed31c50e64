//! One slow link, which all replies share, and the log of what went over it.

use crate::model::bench::Link;
use hyper::body::{Body, Bytes, Frame, SizeHint};
use std::convert::Infallible;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, ready};
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use tokio::time::{Instant, Sleep, sleep_until};

/// How long one reply has the link before the next takes its turn.
const TURN: Duration = Duration::from_millis(4);
/// A server that was kept from running makes up for this much, as a network's buffers would.
const CATCH_UP: Duration = Duration::from_millis(200);

/// Milliseconds since 1970, which is also the clock of a page's `performance.timeOrigin`.
pub fn now() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64() * 1e3
}

/// One request for a file of the site. Times are those of [`now`].
#[derive(Clone, Default)]
pub struct Transfer {
    /// The path and the query.
    pub url: String,
    /// `None` if the site has no such file.
    pub file: Option<String>,
    /// Whether it went to the backend. It then ends with the head of the reply, and has no pieces.
    pub is_proxied: bool,
    /// Why the backend gave no useful reply.
    pub failure: Option<String>,
    /// What the browser wants it for: its `Sec-Fetch-Dest` header.
    pub destination: String,
    pub asked: f64,
    /// Of the whole body, once the server has it ready.
    pub length: Option<u64>,
    /// When each piece of the body went out, and its length.
    pub pieces: Vec<(f64, u64)>,
    /// When the reply was complete, or the browser gave it up.
    pub ended: Option<f64>,
}

impl Transfer {
    /// Its URL without the query.
    pub fn path(&self) -> &str {
        self.url.split('?').next().unwrap_or_default()
    }

    /// Whether neither the site nor its backend had what was asked for.
    pub fn is_missing(&self) -> bool {
        if self.is_proxied { self.failure.is_some() } else { self.file.is_none() }
    }

    /// Whether a file is still going out. A backend may hold a request for as long as it likes.
    pub fn is_under_way(&self) -> bool {
        self.ended.is_none() && !self.is_proxied
    }

    pub fn bytes_before(&self, time: f64) -> u64 {
        self.pieces.iter().filter(|piece| piece.0 <= time).map(|piece| piece.1).sum()
    }
}

/// Hands out the link's time. Each reply books one turn at a time, so they all get equal shares.
pub struct Schedule {
    link: Link,
    free_from: Mutex<Instant>,
}

impl Schedule {
    pub fn new(link: Link) -> Self {
        Schedule { link, free_from: Mutex::new(Instant::now()) }
    }

    pub fn latency(&self) -> Duration {
        Duration::from_millis(self.link.latency_ms.into())
    }

    /// Books a turn for a reply that has waited since `ready`. Gives its bytes, and when they arrive.
    fn book(&self, wanted: usize, ready: Instant, now: Instant) -> (usize, Instant) {
        let Some(rate) = self.link.bytes_per_second() else { return (wanted, now) };
        let length = wanted.min((rate * TURN.as_secs_f64()).ceil() as usize);
        let mut free_from = self.free_from.lock().unwrap();
        let start = ready.max(*free_from).max(now.checked_sub(CATCH_UP).unwrap_or(now));
        *free_from = start + Duration::from_secs_f64(length as f64 / rate);
        (length, *free_from)
    }
}

/// A body that goes out as fast as the link lets it.
pub struct Paced {
    rest: Bytes,
    schedule: Arc<Schedule>,
    transfer: Arc<Mutex<Transfer>>,
    /// The length of the next piece, once its turn is booked.
    booked: Option<usize>,
    timer: Pin<Box<Sleep>>,
}

impl Paced {
    /// The transfer counts as ended when this is dropped.
    pub fn new(schedule: Arc<Schedule>, transfer: Arc<Mutex<Transfer>>) -> Self {
        let timer = Box::pin(sleep_until(Instant::now() + schedule.latency()));
        Paced { rest: Bytes::new(), schedule, transfer, booked: None, timer }
    }

    /// Waits out what is left of the link's latency.
    pub async fn carrying(mut self, bytes: Bytes) -> Self {
        self.transfer.lock().unwrap().length = Some(bytes.len() as u64);
        self.timer.as_mut().await;
        self.rest = bytes;
        self
    }
}

impl Body for Paced {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        let body = self.get_mut();
        if body.rest.is_empty() {
            return Poll::Ready(None);
        }
        let length = *body.booked.get_or_insert_with(|| {
            let (length, due) =
                body.schedule.book(body.rest.len(), body.timer.deadline(), Instant::now());
            body.timer.as_mut().reset(due);
            length
        });
        ready!(body.timer.as_mut().poll(context));
        body.booked = None;
        body.transfer.lock().unwrap().pieces.push((now(), length as u64));
        Poll::Ready(Some(Ok(Frame::data(body.rest.split_to(length)))))
    }

    fn size_hint(&self) -> SizeHint {
        SizeHint::with_exact(self.rest.len() as u64)
    }
}

impl Drop for Paced {
    fn drop(&mut self) {
        self.transfer.lock().unwrap().ended = Some(now());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With equal shares, a reply ends when each reply has sent as much as it, or all that it has.
    #[test]
    fn replies_share_the_link_equally() {
        let mut rng = fastrand::Rng::with_seed(13);
        for _ in 0..50 {
            let schedule = Schedule::new(Link { mbit_per_second: Some(8.0), latency_ms: 0 });
            let start = Instant::now();
            let sizes: Vec<usize> = (0..rng.usize(1..6)).map(|_| rng.usize(1..2_000_000)).collect();
            let mut replies: Vec<_> = sizes.iter().map(|&size| (size, start)).collect();
            while let Some((rest, due)) =
                replies.iter_mut().filter(|reply| reply.0 > 0).min_by_key(|reply| reply.1)
            {
                let (length, next) = schedule.book(*rest, *due, *due);
                (*rest, *due) = (*rest - length, next);
            }
            for (size, (_, end)) in sizes.iter().zip(replies) {
                // At 8 Mbit/s, a byte takes a microsecond.
                let expected: usize = sizes.iter().map(|other| other.min(size)).sum();
                let off = (end - start).abs_diff(Duration::from_micros(expected as u64));
                assert!(off <= TURN * sizes.len() as u32, "{sizes:?}");
            }
        }
    }
}
