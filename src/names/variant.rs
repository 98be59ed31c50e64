//! The folders that toolchains keep further builds of the same code in.

/// The start of a path that holds one of several builds of the same code: that for a release of
/// Java in a jar, or for a target framework of .NET.
pub fn variant(path: &str) -> Option<&str> {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|c| c.is_ascii_digit());
    let is_framework = |folder: &str| {
        // A platform may follow, as in `net8.0-windows`.
        let name = folder.split('-').next().unwrap_or(folder);
        let version =
            ["netstandard", "netcoreapp", "net"].iter().find_map(|s| name.strip_prefix(s));
        version.is_some_and(|version| match version.split_once('.') {
            Some((major, minor)) => is_number(major) && is_number(minor),
            None => {
                is_number(version) && (2..=3).contains(&version.len()) && !path.ends_with(".class")
            }
        })
    };
    path.match_indices('/').map(|(at, _)| &path[..at]).find(|start| {
        let (above, folder) = start.rsplit_once('/').unwrap_or(("", start));
        above == "META-INF/versions" && is_number(folder) || is_framework(folder)
    })
}
