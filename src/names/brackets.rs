//! Takes apart a name whose brackets nest.

/// The offsets of the characters that no bracket encloses. An opening bracket is outside itself.
pub fn outside_brackets(name: &str) -> impl Iterator<Item = usize> {
    let mut depth = 0_usize;
    name.char_indices().filter_map(move |(at, c)| {
        let outside = depth == 0;
        match c {
            '<' | '(' | '[' | '{' => depth += 1,
            '>' if name[..at].ends_with('-') => {}
            '>' | ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        outside.then_some(at)
    })
}

/// Splits a name at each `separator` that no bracket encloses.
pub fn split(name: &str, separator: char) -> Vec<&str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for at in outside_brackets(name).filter(|&at| name[at..].starts_with(separator)) {
        parts.push(&name[start..at]);
        start = at + 1;
    }
    parts.push(&name[start..]);
    parts
}

/// What is inside the bracket that `text` starts with, and what follows it.
pub fn group(text: &str) -> Option<(&str, &str)> {
    let end = outside_brackets(text).nth(1).unwrap_or(text.len());
    Some((text.get(1..end)?.strip_suffix(['>', '}', ')', ']'])?, &text[end..]))
}

/// What comes before the first `separator` that no bracket encloses, and what comes after it.
pub fn cut<'a>(text: &'a str, separator: &str) -> (&'a str, Option<&'a str>) {
    match outside_brackets(text).find(|&at| text[at..].starts_with(separator)) {
        Some(at) => (&text[..at], Some(&text[at + separator.len()..])),
        None => (text, None),
    }
}
