//! Puts our scripts first in a page, as it goes out.
//!
//! A content security policy in a `<meta>` tag holds only for what comes after it. So our scripts
//! run under any policy, and the page's own scripts still run under theirs.

use crate::optimize::site::markup::{BYTE_ORDER_MARK, Markup, start_tag};
use crate::optimize::site::policy::Policy;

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
    amend: &dyn Fn(Policy) -> Option<String>,
) -> Vec<u8> {
    let html = html.strip_prefix(BYTE_ORDER_MARK).unwrap_or(html);
    let markup = Markup::scan(html);
    let meta = |policy: Policy| {
        let Some(policy) = amend(policy) else { return String::new() };
        start_tag("meta", [("http-equiv", "Content-Security-Policy"), ("content", &policy)])
    };
    // A script before the doctype would put the page into quirks mode.
    let mut start = markup.doctype_end.unwrap_or(0);
    let mut page = [&html[..start], scripts.as_bytes()].concat();
    let of_headers = in_headers.iter().copied().flat_map(Policy::in_header);
    page.extend(of_headers.flat_map(|policy| meta(policy).into_bytes()));
    for (tag, policy) in markup.tags.iter().filter_map(|tag| Some((tag, tag.policy()?))) {
        page.extend(&html[start..tag.span.start]);
        page.extend(meta(policy).bytes());
        start = tag.span.end;
    }
    page.extend(&html[start..]);
    page
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scripts_go_after_the_doctype_and_before_every_policy() {
        let prepared = |html: &str, amend: &dyn Fn(Policy) -> Option<String>| {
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
            prepared(page, &|policy| Some(policy.0.into())),
            expected(r#"<meta http-equiv="Content-Security-Policy" content="img-src 'none'">"#)
        );
    }

    #[test]
    fn each_policy_of_a_header_gets_a_tag() {
        let amend = |policy: Policy| Some(policy.with_connection("ours"));
        let page = Markup::scan(&prepare(b"", "", &["img-src a,default-src b"], &amend));
        let policies = Vec::from_iter(page.tags.iter().map(|tag| tag.policy().unwrap().0));
        assert_eq!(policies, ["img-src a", "connect-src ours b; default-src b"]);
    }
}
