//! Raw deflate streams.

use crate::input::{Output, Stream};
use crate::model::{Error, Result};
use flate2::{Decompress, FlushDecompress, Status};
use std::cell::RefCell;
use std::io::BufRead;

thread_local! {
    // The decompressor and its buffer are reused, because setting them up costs more than inflating
    // a small class.
    static STATE: RefCell<(Decompress, Vec<u8>)> = RefCell::new((Decompress::new(false), vec![0; 1 << 18]));
}

pub fn inflate(mut from: Stream, to: &mut dyn Output) -> Result<()> {
    STATE.with_borrow_mut(|(state, buffer)| {
        state.reset(false);
        loop {
            let (read, written) = (state.total_in(), state.total_out());
            let room = to.room().min(buffer.len());
            let status = state.decompress(from.peek(), &mut buffer[..room], FlushDecompress::None);
            let (read, written) = (state.total_in() - read, state.total_out() - written);
            from.consume(read as usize);
            to.write(&buffer[..written as usize]);
            let fault = match status {
                Ok(Status::StreamEnd) => return Ok(()),
                Ok(_) if to.room() == 0 => return Ok(()),
                Ok(_) if read + written > 0 => continue,
                Ok(_) => "the compressed data is cut off",
                Err(_) => "the compressed data is damaged",
            };
            return Err(Error::at(from.offset(), fault));
        }
    })
}
