//! Makes our own scripts smaller for a browser. It does not parse them, so no string or pattern in
//! them may span lines or hold `/**` or `\"`, and a `//` comment needs a line of its own.

/// Drops comments, most spaces, and the imports and exports that are there for the type checker.
/// A constant that is a number takes the place of its name, which must be part of no other word.
pub fn compact(source: &str) -> String {
    let mut pieces = source.split("/**");
    let start = pieces.next().unwrap_or_default();
    let after_comments = pieces.map(|piece| piece.split_once("*/").map_or("", |(_, code)| code));
    let mut code: String = [start].into_iter().chain(after_comments).collect();
    for line in source.lines() {
        let constant =
            line.strip_prefix("const ").and_then(|rest| rest.strip_suffix(';')?.split_once(" = "));
        if let Some((name, number)) = constant.filter(|(_, value)| value.parse::<u32>().is_ok()) {
            code = code.replace(line, "").replace(name, number);
        }
    }
    let is_code =
        |line: &&str| !line.is_empty() && !line.starts_with("//") && !line.starts_with("import ");
    let lines = code.lines().map(str::trim).filter(is_code);
    let break_after =
        |line: &str| if line.ends_with([';', '{', ',', '(', '=', '>']) { "" } else { "\n" };
    lines
        .map(|line| without_spaces(line.trim_start_matches("export ")) + break_after(line))
        .collect()
}

/// Spaces stay between two words or two signs, in a string, and from the first template or pattern on.
fn without_spaces(line: &str) -> String {
    let (code, rest) = line.split_at(line.find(['"', '\'', '`', '/']).unwrap_or(line.len()));
    let class = |c: char| (c.is_alphanumeric() || "_$".contains(c), "+-".contains(c));
    let mut short = String::new();
    for word in code.split_whitespace() {
        let (before, after) =
            (short.chars().next_back().map(class), word.chars().next().map(class));
        if before == after && before != Some((false, false)) {
            short.push(' ');
        }
        short.push_str(word);
    }
    match rest.strip_prefix('"').and_then(|rest| rest.split_once('"')) {
        Some((string, after)) => format!("{short}\"{string}\"{}", without_spaces(after)),
        None => short + rest,
    }
}
