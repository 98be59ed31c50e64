//! The manifest of an APK or of an app bundle.

mod binary_xml;
mod manifest;
mod proto_xml;

use crate::model::Result;
pub use manifest::Manifest;

/// An element of the manifest, with those of its attributes that have a plain value.
struct Element {
    /// 0 for the root.
    depth: usize,
    name: String,
    attributes: Vec<Attribute>,
}

struct Attribute {
    /// The id by which Android knows it. A packer may leave its name empty.
    id: u32,
    name: String,
    value: String,
}

/// Reads the manifest of an APK, which is in Android's binary XML. That of a library is text, and gives none.
pub fn of_apk(bytes: &[u8]) -> Result<Option<Manifest>> {
    let is_text = bytes.iter().take(8).all(|&byte| byte != 0);
    let read = || binary_xml::elements(bytes).and_then(|all| Manifest::of(&all));
    (!is_text || bytes.is_empty()).then(read).transpose()
}

/// Reads the manifest of a module of an app bundle, which is a protocol buffer.
pub fn of_bundle(bytes: &[u8]) -> Result<Manifest> {
    Manifest::of(&proto_xml::elements(bytes)?)
}
