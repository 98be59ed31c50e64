//! Sums a list of numbers. With `--cfg new` it also formats the sum.
#![no_std]

mod parse {
    #[inline(never)]
    pub fn number(text: &[u8]) -> u32 {
        text.iter().fold(0, |sum: u32, digit| sum.wrapping_mul(10).wrapping_add(u32::from(digit & 15)))
    }

    #[inline(never)]
    pub fn sum(text: &[u8]) -> u32 {
        text.split(|byte| *byte == b'+').map(number).fold(0, u32::wrapping_add)
    }
}

static mut INPUT: [u8; 64] = [0; 64];

#[unsafe(no_mangle)]
extern "C" fn input() -> *mut [u8; 64] {
    &raw mut INPUT
}

#[unsafe(no_mangle)]
extern "C" fn evaluate(length: usize) -> u32 {
    parse::sum(unsafe { &*input() }.get(..length).unwrap_or_default())
}

#[cfg(new)]
#[unsafe(no_mangle)]
extern "C" fn width(sum: u32) -> usize {
    struct Length(usize);
    impl core::fmt::Write for Length {
        fn write_str(&mut self, text: &str) -> core::fmt::Result {
            self.0 += text.len();
            Ok(())
        }
    }
    let mut length = Length(0);
    let _ = core::fmt::write(&mut length, format_args!("{sum:>8}"));
    length.0
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    core::arch::wasm32::unreachable()
}
