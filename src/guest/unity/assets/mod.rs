//! Serialized files, in which Unity keeps its objects: a table, and then the objects.

mod asset;
mod blob;
mod classes;
mod cursor;
mod describe;
mod fields;
mod header;
mod layouts;
mod pixel_formats;
mod release;
mod resources;
mod search;
mod sizes;
mod table;
mod type_tree;

use crate::format::{About, Claim, Confidence, Format, Options, Role, Want};
use crate::input::Input;
use crate::model::{Model, Result};
use cursor::Cursor;
use release::Releases;
use table::Table;

pub use release::written_in;

pub struct Assets;

impl Format for Assets {
    fn about(&self) -> About {
        About {
            name: "unity-assets",
            description: "Unity's serialized files: scenes, textures, meshes and other assets",
            role: Role::Decoder,
            patterns: &[
                "*.assets",
                "*.sharedassets",
                "buildplayer-*.",
                "cab-*.",
                "globalgamemanagers",
                "level*.",
                "tuanjie default resources",
                "unity default resources",
                "unity_builtin_extra",
                "unity_default_resources",
            ],
        }
    }

    /// Assets have no code, and so no references.
    fn traits(&self) -> &'static [&'static str] {
        &["references"]
    }

    fn probe(&self, input: &dyn Input) -> Claim {
        let name = input.name().to_ascii_lowercase();
        // For Android, Unity may cut a file into pieces, of which the first has the header.
        if !name.ends_with(".split0") && header::is_there(input) {
            return Confidence::Certain.into();
        }
        // Only Unity gives these names, so such a file without a header is damaged.
        let is_hash = |rest: &str| rest.len() == 32 && rest.bytes().all(|c| c.is_ascii_hexdigit());
        let is_ours = name.strip_prefix("cab-").is_some_and(is_hash)
            || ["globalgamemanagers", "resources.", "sharedassets"]
                .iter()
                .any(|s| name.starts_with(s));
        let is_listed = name.ends_with(".assets")
            || !name.contains('.') && (name.starts_with("level") || name.starts_with("cab-"));
        if is_listed && !is_ours { Confidence::Namesake } else { Confidence::No }.into()
    }

    fn decode(&self, input: &dyn Input, want: Want, options: &Options) -> Result<Model> {
        let (mut cursor, mut model) = (Cursor::new(input), Model::default());
        let table = Table::read(&mut cursor, &mut model)?;
        describe::facts(&table, &mut model);
        if want == Want::Facts {
            return Ok(model);
        }
        let releases = Releases::of(input, options, &table, &mut cursor);
        let assets =
            asset::read_all(&table, &releases, &mut cursor, want == Want::Check, &mut model);
        if want == Want::Items {
            describe::items(assets, &mut model);
            return Ok(model);
        }
        let resources = resources::find(input, options, &assets, &mut model);
        if want != Want::Check {
            let plan = sizes::Plan {
                by_owner: want == Want::Owners,
                has_ranges: options.get("ranges").is_some(),
            };
            plan.build(&table, &assets, resources, &mut model);
        }
        Ok(model)
    }
}
