//! Puts our scripts first in a page, as it goes out.
//!
//! A content security policy in a `<meta>` tag holds only for what comes after it. So our scripts
//! run under any policy, and the page's own scripts still run under theirs.

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// An element that runs this JavaScript.
pub fn script_element(code: &str) -> String {
    // Outside a string, a comment or a pattern, neither of these is likely to be in a script.
    format!("<script>{}</script>", code.replace("</", "<\\/").replace("<!--", "\\x3c!--"))
}

/// Adds `scripts` to a page. Each of its policies, and of those `in_headers`, becomes what
/// `amend` gives, or goes.
pub fn prepare(
    html: &[u8],
    scripts: &str,
    in_headers: &[&str],
    amend: &dyn Fn(&str) -> Option<String>,
) -> Vec<u8> {
    let html = html.strip_prefix(BYTE_ORDER_MARK).unwrap_or(html);
    let (mut start, mut tags, mut has_begun) = (0, Vec::new(), false);
    for token in tokens(html) {
        match token {
            // A script before the doctype would put the page into quirks mode.
            Token::Doctype(doctype) if !has_begun => start = doctype.span.end,
            Token::StartTag(tag) => {
                has_begun = true;
                tags.extend(policy(&tag).map(|policy| (tag.span, policy)));
            }
            _ => {}
        }
    }
    let meta = |policy: &str| {
        let Some(policy) = amend(policy) else { return String::new() };
        let content = policy.replace('&', "&amp;").replace('"', "&quot;");
        format!(r#"<meta http-equiv="Content-Security-Policy" content="{content}">"#)
    };
    let mut page = [&html[..start], scripts.as_bytes()].concat();
    page.extend(in_headers.iter().flat_map(|policy| meta(policy).into_bytes()));
    for (span, policy) in tags {
        page.extend(&html[start..span.start]);
        page.extend(meta(&policy).bytes());
        start = span.end;
    }
    page.extend(&html[start..]);
    page
}

/// The address in the first `<base>` tag that has one.
pub fn base_href(html: &[u8]) -> Option<String> {
    tokens(html).find_map(|token| match token {
        Token::StartTag(tag) if tag.name[..] == *b"base" => {
            Some(String::from_utf8_lossy(tag.attributes.get(&b"href"[..])?).trim().into())
        }
        _ => None,
    })
}

fn tokens(html: &[u8]) -> impl Iterator<Item = Token<usize>> {
    let mut emitter = DefaultEmitter::<usize>::new_with_span();
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(html, emitter).flatten()
}

fn policy(tag: &StartTag<usize>) -> Option<String> {
    let attribute = |name: &str| tag.attributes.get(name.as_bytes()).map(|value| &value[..]);
    let is_policy = tag.name[..] == *b"meta"
        && attribute("http-equiv")?.eq_ignore_ascii_case(b"content-security-policy");
    Some(String::from_utf8_lossy(attribute("content").filter(|_| is_policy)?).into_owned())
}

/// The same policy, but it also lets the page connect to `source`.
pub fn allow_connection(policy: &str, source: &str) -> String {
    let directives = || policy.split(';').map(str::split_ascii_whitespace);
    let find = |name: &str| {
        directives().find_map(|mut words| words.next()?.eq_ignore_ascii_case(name).then_some(words))
    };
    let Some(sources) = find("connect-src").or_else(|| find("default-src")) else {
        return policy.into();
    };
    let allowed: Vec<_> = sources.filter(|word| !word.eq_ignore_ascii_case("'none'")).collect();
    // Of two directives with one name, the first counts.
    format!("connect-src {source} {}; {policy}", allowed.join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scripts_go_after_the_doctype_and_before_every_policy() {
        let prepared = |html: &str, amend: &dyn Fn(&str) -> Option<String>| {
            String::from_utf8(prepare(html.as_bytes(), "[ours]", &[], amend)).unwrap()
        };
        assert_eq!(prepared("<p>é", &|_| None), "[ours]<p>é");
        let page = "\u{feff}<!-- a -->\r\n<!DOCTYPE html>\r\n\
                    <META content='img-src &#39;none&#39;' HTTP-EQUIV=content-security-policy>\
                    <script>'<meta http-equiv=Content-Security-Policy content=x>'</script>";
        let expected = |meta: &str| {
            format!(
                "<!-- a -->\r\n<!DOCTYPE html>[ours]\r\n{meta}\
                 <script>'<meta http-equiv=Content-Security-Policy content=x>'</script>"
            )
        };
        assert_eq!(prepared(page, &|_| None), expected(""));
        assert_eq!(
            prepared(page, &|policy| Some(policy.into())),
            expected(r#"<meta http-equiv="Content-Security-Policy" content="img-src 'none'">"#)
        );
    }

    #[test]
    fn a_policy_gains_one_source_and_nothing_else() {
        for (policy, added) in [
            ("img-src a", ""),
            ("default-src 'none'", "connect-src ours ; "),
            ("default-src a; Connect-Src 'self' b", "connect-src ours 'self' b; "),
        ] {
            assert_eq!(allow_connection(policy, "ours"), format!("{added}{policy}"));
        }
    }
}
