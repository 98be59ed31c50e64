//! The kinds of file that hold code or further files, and that no built-in format reads.

use Holds::{Code, Files, NativeCode};

#[derive(Clone, Copy)]
pub enum Holds {
    Files,
    Code,
    /// Functions, and no classes.
    NativeCode,
}

impl Holds {
    pub fn label(self) -> &'static str {
        match self {
            Files => "files",
            Code => "code",
            NativeCode => "native code",
        }
    }
}

/// What it holds, and the words that follow "it is".
pub type Kind = (Holds, &'static str);

const ZSTD: Kind = (Files, "compressed with zstd");
const XZ: Kind = (Files, "compressed with xz");
const BZIP2: Kind = (Files, "compressed with bzip2");
const LZ4: Kind = (Files, "compressed with LZ4");
const LZMA: Kind = (Files, "compressed with LZMA");
const SEVEN_ZIP: Kind = (Files, "a 7z archive");
const RAR: Kind = (Files, "a RAR archive");
const CABINET: Kind = (Files, "a cabinet archive");
const CPIO: Kind = (Files, "a cpio archive");
const DISK: Kind = (Files, "the image of a disk");
const INSTALLER: Kind = (Files, "a Windows installer");
const OLD_BUNDLE: Kind = (Files, "a Unity bundle of an old kind");
const PACKED: Kind = (Files, "encrypted, or packed in an unknown way");
const PIECE: Kind = (Files, "a piece of a file that was cut up");
const ART: Kind = (Code, "code that Android has prepared for a device");
const STORE: Kind = (Code, "a store of .NET assemblies");
const LINK_TIME: Kind = (NativeCode, "an object file for link-time code generation");
const BITCODE: Kind = (NativeCode, "LLVM bitcode");

/// The offset and the bytes of each magic number.
const MAGICS: &[(usize, &[u8], Kind)] = &[
    (0, b"\x28\xb5\x2f\xfd", ZSTD),
    // The frames that a decoder skips have sixteen numbers, and `pzstd` starts with one.
    (1, b"\x2a\x4d\x18", ZSTD),
    (0, b"\xfd7zXZ\0", XZ),
    (4, b"1AY&SY", BZIP2),
    (0, b"\x04\x22\x4d\x18", LZ4),
    (0, b"\x02\x21\x4c\x18", LZ4),
    (0, b"LZIP\x01", LZMA),
    (0, b"\x89LZO\0", (Files, "compressed with LZO")),
    (0, b"\x1f\x9d\x90", (Files, "compressed with `compress`")),
    (0, b"\xff\x06\0\0sNaPpY", (Files, "compressed with Snappy")),
    (0, b"bvx2", (Files, "compressed with LZFSE")),
    (0, b"pbzx", XZ),
    (0, b"7z\xbc\xaf\x27\x1c", SEVEN_ZIP),
    (0, b"Rar!\x1a\x07", RAR),
    (0, b"MSCF\0\0\0\0", CABINET),
    (0, b"ISc(", CABINET),
    (0, b"MSWIM\0\0\0", DISK),
    (0, b"xar!\0", (Files, "a xar archive")),
    (0, b"\xed\xab\xee\xdb", (Files, "an RPM package")),
    (0, b"<bigaf>\n", (Files, "a library of AIX")),
    (0, b"hsqs", DISK),
    (0, b"sqsh", DISK),
    (0, b"\x45\x3d\xcd\x28", DISK),
    (0, b"\x3a\xff\x26\xed", DISK),
    (0, b"QFI\xfb", DISK),
    (0, b"vhdxfile", DISK),
    (0, b"encrcdsa", DISK),
    (32, b"NXSB", DISK),
    (54, b"FAT12   ", DISK),
    (54, b"FAT16   ", DISK),
    (82, b"FAT32   ", DISK),
    (512, b"EFI PART", DISK),
    (1024, b"\xe2\xe1\xf5\xe0", DISK),
    (0, b"\xda\xda\xfe\xca", (Files, "an image of Java modules")),
    (0, b"\xca\xfe\xda\xda", (Files, "an image of Java modules")),
    (0, b"\xca\xfe\xd0\x0d", (Files, "a jar that is packed with pack200")),
    (16, b"{\"files\":", (Files, "an archive of Electron")),
    (0, b"GDPC", (Files, "a package of Godot")),
    (0, b"UnityWeb\0", OLD_BUNDLE),
    (0, b"UnityRaw\0", OLD_BUNDLE),
    (0, b"UnityArchive\0", OLD_BUNDLE),
    (0, b"vdex0", ART),
    (0, b"cdex0", ART),
    (0, b"dey\n0", ART),
    (0, b"oat\n", ART),
    (0, b"XABA", STORE),
    (0, b"BC\xc0\xde", BITCODE),
    (0, b"\xde\xc0\x17\x0b", BITCODE),
    (0, b"\xc6\x1f\xbc\x03\xc1\x03\x19\x1f", (NativeCode, "Hermes bytecode")),
    (0, b"\x90\xab\xcd\xef", (NativeCode, "Dart kernel code")),
    (0, b"go object ", (NativeCode, "an object file of Go")),
    (0, b"\0\0\xff\xff\x01\0", LINK_TIME),
    (0, b"\0\0\xff\xff\x02\0", LINK_TIME),
];

/// The endings that tell where the first bytes do not: the magic number is further on, or the file
/// is encrypted or wrapped by a protector.
const ENDINGS: &[(&[&str], Kind)] = &[
    (&[".zst", ".tzst"], ZSTD),
    (&[".xz", ".txz"], XZ),
    (&[".bz2", ".tbz2"], BZIP2),
    (&[".lz4"], LZ4),
    (&[".lzma"], LZMA),
    (&[".7z"], SEVEN_ZIP),
    (&[".rar"], RAR),
    (&[".cab"], CABINET),
    (&[".msi", ".msm", ".msp"], INSTALLER),
    (&[".dmg", ".iso", ".img", ".vhd", ".vmdk"], DISK),
    (&[".obb", ".apkm", ".apks", ".xapk", ".ipa"], PACKED),
    (&[".whl", ".conda", ".gem", ".crate", ".snupkg", ".klib", ".unitypackage"], PACKED),
    (&[".deb", ".udeb", ".ipk", ".rpm", ".appx", ".msix", ".vsix", ".xpi", ".crx"], PACKED),
    (&[".pak", ".ucas"], (Files, "a package of resources")),
    (&[".unity3d", ".assetbundle", ".bundle", ".ab"], (Files, "an encrypted or unknown bundle")),
    (&[".odex", ".vdex", ".oat"], ART),
    (&["assemblies.blob"], STORE),
    (
        &[".so", ".dylib", ".jnilib", ".node", ".pyd", ".dll", ".exe", ".a", ".lib", ".rlib", ".o"],
        (NativeCode, "code in an unknown format"),
    ),
];

pub fn by_bytes(head: &[u8]) -> Option<Kind> {
    let has = |at: usize, magic| head.get(at..).is_some_and(|rest: &[u8]| rest.starts_with(magic));
    let found = MAGICS.iter().find(|&&(at, magic, _)| has(at, magic));
    found.map(|&(.., kind)| kind).or_else(|| by_fields(head))
}

/// The kinds whose magic number is too short to go by alone.
fn by_fields(head: &[u8]) -> Option<Kind> {
    const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";
    const INSTALLER_CLASS: &[u8] = b"\x84\x10\x0c\0\0\0\0\0\xc0\0\0\0\0\0\0\x46";
    let is_cpio =
        |header: &[u8]| header.starts_with(b"07070") && header.iter().all(u8::is_ascii_hexdigit);
    match head {
        // The usual properties, the size of the dictionary, and a length that is unknown or likely.
        [0x5d, 0, 0, a, b, _, _, _, _, _, c, d, e, 0, ..]
            if u16::from_le_bytes([*a, *b]).is_power_of_two()
                && matches!([c, d, e], [0, 0, 0] | [0xff, 0xff, 0xff]) =>
        {
            Some(LZMA)
        }
        _ if head.get(..76).is_some_and(is_cpio) && head.contains(&0) => Some(CPIO),
        // The superblock of ext2 to ext4: its magic number, a clean state and a way to treat errors.
        _ if matches!(head.get(1080..1086), Some([0x53, 0xef, 1, 0, 1..=3, 0])) => Some(DISK),
        // The documents of Office have the same container.
        _ if head.starts_with(COMPOUND_FILE) => {
            memchr::memmem::find(head, INSTALLER_CLASS).map(|_| INSTALLER)
        }
        _ => None,
    }
}

/// One of the pieces that Unity cuts a file into, or a later volume of an archive. Its bytes may
/// look like anything.
pub fn piece(name: &str) -> Option<Kind> {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_piece = [".split", ".zip.", ".7z."].iter().any(|ending| stem.ends_with(ending))
        || stem.ends_with(".z") && name.len() == stem.len() + 2;
    (is_piece && stem.len() < name.len()).then_some(PIECE)
}

/// `name` is in lower case.
pub fn by_name(name: &str) -> Option<Kind> {
    let found = ENDINGS.iter().find(|(endings, _)| endings.iter().any(|end| name.ends_with(end)));
    found.map(|&(_, kind)| kind)
}
