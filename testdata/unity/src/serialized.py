"""Writes serialized files. The fields of each class and version are those that UnityPy has, and UnityPy writes them."""

import hashlib
import random
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from UnityPy.enums import ClassIDType
from UnityPy.helpers import Tpk, TypeTreeHelper
from UnityPy.helpers.TypeTreeNode import TypeTreeNode
from UnityPy.helpers.UnityVersion import UnityVersion
from UnityPy.streams import EndianBinaryWriter

MONO_BEHAVIOUR, ANDROID = 114, 13
ALIGNED, IS_SHARED, TREE_FORMAT = 0x4000, 0x20, 33
# The first version of Unity that writes each format.
FORMATS = {(5, 0): 15, (5, 5): 17, (2019, 1): 19, (2019, 2): 20, (2019, 3): 21, (2020, 1): 22}


class Asset(NamedTuple):
    kind: str
    name: str
    # The bytes of its pixels, vertices or samples.
    data: int = 0
    is_streamed: bool = False
    side: int = 4


def tree_of(kind: int, version: UnityVersion) -> TypeTreeNode | None:
    known = Tpk.get_typetree()
    history = [info for since, info in known.ClassInformation[kind] if since <= version]
    if not history or history[-1] is None or history[-1].ReleaseRootNode is None:
        return None

    def convert(index: int, level: int) -> TypeTreeNode:
        node, text = known.NodeBuffer[index], known.StringBuffer
        children = [convert(child, level + 1) for child in node.SubNodes]
        more = {"m_TypeFlags": node.TypeFlags, "m_Index": 0, "m_MetaFlag": node.MetaFlag, "m_RefTypeHash": 0}
        return TypeTreeNode(level, text[node.TypeName], text[node.Name], node.ByteSize, node.Version, children, **more)

    return convert(history[-1].ReleaseRootNode, 0)


def add_tuanjie_fields(tree: TypeTreeNode, patch: int) -> None:
    """Those of Tuanjie 1.2 and 1.7, as AssetStudioMod reads them."""
    names = [child.m_Name for child in tree.m_Children]
    string = tree.m_Children[names.index("m_Name")]

    def add(before: str, *fields: tuple[str, str]) -> None:
        for kind, name in fields:
            children, size = (string.m_Children, -1) if kind == "string" else ([], 1 if kind == "bool" else 4)
            more = {"m_TypeFlags": 0, "m_Index": 0, "m_MetaFlag": ALIGNED, "m_RefTypeHash": 0}
            at = [child.m_Name for child in tree.m_Children].index(before)
            tree.m_Children.insert(at, TypeTreeNode(1, kind, name, size, 1, children, **more))

    if tree.m_Type == "GameObject":
        add("m_Name", ("bool", "m_HasEditorInfo"))
    if "m_TextureFormat" in names:
        add("m_TextureFormat", ("bool", "m_WebStreaming"), ("int", "m_PriorityLevel"), ("int", "m_UploadedMode"))
        add("m_TextureFormat", ("unsigned int", "m_DataStreamSize"), ("string", "m_DataStreamPath"))
        add("m_MipCount", *[("string", "m_TextureManagerMultiFormatSetting")] * (patch >= 62))


def filler(node: TypeTreeNode, rng: random.Random) -> Any:  # noqa: ANN401 (it has the type that the node says)
    """A value for a field that the tests do not care about. Arrays and strings vary in length."""
    children = node.m_Children
    if node.m_Type == "string":
        return "abcdefg"[: rng.randrange(7)]
    if node.m_Type == "TypelessData":
        return bytes(rng.randrange(6))
    if node.m_Type == "pair":
        return tuple(filler(child, rng) for child in children)
    if children and children[0].m_Type == "Array":
        count = rng.randrange(3) if node.m_Level < 4 else 0
        return [filler(children[0].m_Children[1], rng) for _ in range(count)]
    return {child.m_Name: filler(child, rng) for child in children} if children else rng.randrange(2)


@dataclass
class File:
    name: str
    unity: str
    assets: list[Asset]
    has_trees: bool = False
    order: str = "<"
    format: int = 0
    # What the file says its version is, if not the truth.
    says: str = ""
    resources: dict[str, bytes] = field(default_factory=dict)
    # The parts that its type trees share, by their hashes.
    shared: dict[bytes, bytes] = field(default_factory=dict)

    def blob(self, tree: TypeTreeNode) -> bytes:
        """From format 26 on, each field that has others is a shared part, as AssetStudioMod reads those."""
        hashes: list[bytes] = []

        def copy(node: TypeTreeNode, level: int) -> TypeTreeNode:
            more = {"m_TypeFlags": node.m_TypeFlags, "m_Index": 0, "m_MetaFlag": node.m_MetaFlag, "m_RefTypeHash": 0}
            children = []
            if self.format >= 26 and level > 0 and node.m_Children:
                part = self.blob(node)
                more |= {"m_TypeFlags": IS_SHARED, "m_RefTypeHash": len(hashes)}
                hashes.append(hashlib.sha256(part).digest()[:16])
                self.shared[hashes[-1]] = part
            else:
                children = [copy(child, level + 1) for child in node.m_Children]
            return TypeTreeNode(level, node.m_Type, node.m_Name, node.m_ByteSize, node.m_Version, children, **more)

        out = EndianBinaryWriter(endian=self.order)
        if self.format >= 24:
            out.write_bytes(b"mhtt")
            out.write_int(TREE_FORMAT)
        copy(tree, 0).dump_blob(out, 22 if self.format >= 24 else self.format)
        if self.format >= 26:
            out.write_int(len(hashes))
        return bytes(out.bytes) + b"".join(hashes)

    def stream(self, ending: str, size: int) -> tuple[str, int]:
        """Adds data to a resource file, and gives its path and the offset."""
        name = self.name + ending
        before = self.resources.get(name, b"")
        before += bytes(-len(before) % 16)
        self.resources[name] = before + bytes(index * index % 251 for index in range(size))
        return f"archive:/{self.name}/{name}" if self.has_trees else name, len(before)

    def fields(self, asset: Asset, tree: TypeTreeNode) -> dict[str, Any]:
        values: dict[str, Any] = filler(tree, random.Random(f"{asset.name} {self.unity}"))
        wanted: dict[str, Any] = {"m_Name": asset.name, "m_Width": asset.side, "m_Height": asset.side // 2}
        wanted |= {"m_Depth": 3, "m_CubemapCount": 2, "m_Format": 4, "m_TextureFormat": 12 if asset.is_streamed else 4}
        wanted |= {"image data": bytes(asset.data), "m_StreamData": {"offset": 0, "size": 0, "path": ""}}
        if asset.is_streamed and "m_StreamData" in values:
            path, offset = self.stream(".resS", asset.data)
            wanted |= {"image data": b"", "m_StreamData": {"offset": offset, "size": asset.data, "path": path}}
        for key in values.keys() & {"m_Resource", "m_ExternalResources"}:
            path, offset = self.stream(".resource", asset.data)
            wanted[key] = {"m_Source": path, "m_Offset": offset, "m_Size": asset.data}
        if "m_ParsedForm" in values:
            is_nested = UnityVersion.from_str(self.unity.replace("t", "f")).as_tuple() >= (2019, 3)
            each: list[Any] = [[7, 9], [8]] if is_nested else [7, 8]
            wanted |= {"m_Name": "", "m_ParsedForm": values["m_ParsedForm"] | {"m_Name": asset.name}}
            wanted |= {"platforms": [9, 18], "offsets": each, "compressedLengths": each, "decompressedLengths": each}
        return {key: wanted.get(key, value) for key, value in values.items()}

    def write_type(self, out: EndianBinaryWriter, kind: int, tree: TypeTreeNode) -> None:
        out.write_int(kind)
        out.write_bytes(b"\0" * (self.format >= 16) + b"\xff\xff" * (self.format >= 17))
        out.write_bytes(bytes(32 if kind in (-1, MONO_BEHAVIOUR) else 16))
        if self.has_trees:
            blob = self.blob(tree)
            if self.format >= 23:
                out.write_bytes(bytes(16))
                out.write_int(len(blob))
            out.write_bytes(blob + bytes(4 if self.format >= 21 else 0))

    def write(self) -> dict[str, bytes]:
        """The file and its resource files. It leaves out the assets whose class this version lacks."""
        version = UnityVersion.from_str(self.unity.replace("t", "f"))
        self.format = self.format or max(number for since, number in FORMATS.items() if since <= version.as_tuple())
        kinds = dict.fromkeys(ClassIDType[asset.kind].value for asset in self.assets)
        trees = {kind: tree for kind in kinds if (tree := tree_of(kind, version))}
        for tree in trees.values() if "t" in self.unity else []:
            add_tuanjie_fields(tree, version.build)
        stored = {kind: -1 if kind == MONO_BEHAVIOUR and self.format < 16 else kind for kind in trees}
        assets = [(asset, kind) for asset in self.assets if (kind := ClassIDType[asset.kind].value) in trees]

        table, data = EndianBinaryWriter(endian=self.order), EndianBinaryWriter(endian=self.order)
        table.write_string_to_null(self.says or self.unity)
        table.write_int(ANDROID)
        table.write_boolean(self.has_trees)
        table.write_int(len(trees))
        for kind, tree in trees.items():
            self.write_type(table, stored[kind], tree)
        table.write_int(len(assets))
        for number, (asset, kind) in enumerate(assets, 1):
            data.align_stream(8)
            start = data.Position
            TypeTreeHelper.write_typetree(self.fields(asset, trees[kind]), trees[kind], data)
            table.align_stream()
            table.write_long(number * -(3**36) if self.has_trees else number)
            (table.write_long if self.format >= 22 else table.write_int)(start)
            table.write_int(data.Position - start)
            table.write_int(list(trees).index(kind) if self.format >= 16 else stored[kind])
            if self.format < 16:
                table.write_short(kind)
            table.write_bytes(b"\xff\xff" * (self.format < 17) + b"\0" * (self.format in (15, 16)))
        table.write_int(0)
        table.write_int(1)
        table.write_bytes(bytes(21) + b"library/unity default resources\0" + bytes(4 if self.format >= 20 else 0))
        if self.format >= 26:
            table.write_int(len(self.shared))
            for digest, part in self.shared.items():
                table.write_bytes(digest)
                table.write_int(len(part))
                table.write_bytes(part)
        table.write_string_to_null("")

        header, is_large = EndianBinaryWriter(endian=">"), self.format >= 22
        start = -(-(table.Length + (48 if is_large else 20)) // 16) * 16
        size = start + data.Length
        for number in (0, 0, self.format, 0) if is_large else (table.Length, size, self.format, start):
            header.write_int(number)
        header.write_bytes(bytes([self.order == ">", 0, 0, 0]))
        if is_large:
            header.write_int(table.Length)
            header.write_bytes(size.to_bytes(8) + start.to_bytes(8) + bytes(8))
        return {self.name: (header.bytes + table.bytes).ljust(start, b"\0") + data.bytes} | self.resources
