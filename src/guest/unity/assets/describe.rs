//! The facts and the items of a serialized file.

use super::asset::Asset;
use super::classes::{self, AUDIO_CLIP, MESH, SHADER};
use super::table::Table;
use crate::model::Model;

pub fn facts(table: &Table, model: &mut Model) {
    model.fact("unity", String::from_utf8_lossy(&table.header.unity).into_owned());
    model.fact("version", table.header.format.to_string());
    model.fact("platform", platform(table.platform));
    model.fact("type_trees", table.has_type_trees);
    model.fact("assets", table.objects.len());
    let count = |is_counted: fn(i32) -> bool| {
        table.objects.iter().filter(|object| is_counted(table.types[object.kind].class)).count()
    };
    model.fact("textures", count(classes::is_texture));
    model.fact("meshes", count(|class| class == MESH));
    model.fact("shaders", count(|class| class == SHADER));
    model.fact("audio_clips", count(|class| class == AUDIO_CLIP));
}

pub fn items(assets: Vec<Asset>, model: &mut Model) {
    for asset in assets {
        let streamed = asset.streamed().map_or(0, |data| data.range.end - data.range.start);
        let Asset { class, object, name, details } = asset;
        let bytes = (object.range.end - object.range.start).saturating_add(streamed);
        let item = model.item("asset", name.unwrap_or_default(), Some(bytes));
        // An ID has 64 bits, which is more than a reader of JSON may keep of a number.
        item.with("class", class).with("id", object.id.to_string());
        let Some(fields) = details else { continue };
        // The faces of a cubemap are square, so an array of them stores no height.
        let height = fields.height.or(fields.width);
        for (key, size) in [("width", fields.width), ("height", height), ("depth", fields.depth)] {
            if let Some(size) = size {
                item.with(key, size);
            }
        }
        if let Some(format) = fields.format {
            item.with("format", format);
        }
        if let Some(data) = fields.streamed {
            item.with("resource", data.file).with("resource_bytes", streamed);
        }
    }
}

/// The name that Unity's `BuildTarget` has for this number.
fn platform(number: i32) -> String {
    let name = match number {
        -2 => "NoTarget",
        2 => "StandaloneOSX",
        5 => "StandaloneWindows",
        9 => "iOS",
        13 => "Android",
        19 => "StandaloneWindows64",
        20 => "WebGL",
        21 => "WSAPlayer",
        24 => "StandaloneLinux64",
        31 => "PS4",
        33 => "XboxOne",
        37 => "tvOS",
        38 => "Switch",
        _ => return number.to_string(),
    };
    name.into()
}
