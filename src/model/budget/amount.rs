//! A size or a percentage, as people type them.

use bytesize::ByteSize;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Amount {
    Bytes(u64),
    Percent(f64),
}

impl Amount {
    /// The error says what to write instead.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        const FORMS: &str = "write it like \"1.5 MB\", \"200KiB\", \"4096\" or \"5%\"";
        let text = text.trim().trim_start_matches('+').replace('_', "").to_lowercase();
        let end = text.find(|c: char| !matches!(c, '0'..='9' | '.' | ',')).unwrap_or(text.len());
        let (number, unit) = (&text[..end], text[end..].trim());
        let unit = if matches!(unit, "" | "byte" | "bytes") { "b" } else { unit };
        // `1,500 kB` is a thousand times more in English than in German. No count of bytes has a fraction.
        let is_grouped = unit == "b" && number.split(',').skip(1).all(|group| group.len() == 3);
        if number.contains(',') && !is_grouped {
            return Err(
                "a comma is ambiguous; write a point before a fraction, and nothing between thousands",
            );
        }
        if unit == "b" && number.contains('.') {
            return Err("a fraction needs a unit, such as MB or %");
        }
        let number: f64 = number.replace(',', "").parse().map_err(|_| FORMS)?;
        if unit == "%" {
            return Ok(Amount::Percent(number));
        }
        let ByteSize(unit) = format!("1 {unit}").parse().map_err(|_| FORMS)?;
        Ok(Amount::Bytes((number * unit as f64).round() as u64))
    }

    pub fn is_zero(self) -> bool {
        self == Amount::Bytes(0) || self == Amount::Percent(0.0)
    }

    /// The amount in bytes, where 100% is `whole`.
    pub fn of(self, whole: u64) -> u64 {
        match self {
            Amount::Bytes(bytes) => bytes,
            // This counts in whole millionths, so that 0.7% of 1,000 is 7 and not 6.99.
            Amount::Percent(percent) => {
                let bytes =
                    u128::from(whole) * u128::from((percent * 1e4).round() as u64) / 1_000_000;
                bytes.try_into().unwrap_or(u64::MAX)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_read_as_people_type_them() {
        for (text, bytes) in [
            ("1.5 MB", 1_500_000),
            ("200KiB", 204_800),
            (" 4.35\u{a0}kb ", 4350),
            ("2M", 2_000_000),
            ("+10 bytes", 10),
            ("1,500,000", 1_500_000),
            ("1_024", 1024),
            ("5%", 50),
            ("+0.7 %", 7),
        ] {
            assert_eq!(Amount::parse(text).map(|amount| amount.of(1000)), Ok(bytes), "{text}");
        }
        for text in ["", "MB", "1,5 MB", "1,500 kB", "1.500", "-1", "1 000", "5 pct", "1.2.3 MB"] {
            assert!(Amount::parse(text).is_err(), "{text}");
        }
    }
}
