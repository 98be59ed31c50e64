"""Writes the game's global-metadata.dat in any version."""

import struct
from collections import defaultdict

from game import GENERATED, INSTANCES, LITERALS, Field, Game, Method, Type, Value

# A number is four bytes. A pair is a number with its width, or with the table whose indices it is as wide as.
Cell = int | tuple[int, int | str]
FIRST_TABLES = """literals literal_bytes names events properties methods parameter_defaults field_defaults constants
marshalled parameters fields generic_parameters constraints containers nested interfaces vtable offsets types"""
NARROW_SINCE = {"type": 38, "types": 38, "containers": 38, "parameters": 39, "methods": 105}
NARROW_SINCE |= dict.fromkeys(["events", "properties", "nested", "offsets"], 104)
NARROW_SINCE |= dict.fromkeys(["generic_parameters", "fields", "constants"], 106)
GENERIC_TABLES = """type_specs method_specs specs instances thunk_instances invokers context_ranges context_values
static_constructors """


def compressed(number: int) -> bytes:
    """A signed number, as version 29 stores it."""
    bits = number * 2 if number >= 0 else -number * 2 - 1
    if bits < 0x80:
        return bytes([bits])
    return struct.pack(">H", bits | 0x8000) if bits < 0x4000 else struct.pack(">I", bits | 0xC0000000)


class Writer:
    def __init__(self, game: Game, version: float) -> None:
        self.game, self.version = game, version
        self.rows: dict[str, list[list[Cell]]] = defaultdict(list)
        self.blobs: dict[str, bytearray] = defaultdict(bytearray)
        self.tokens: dict[int, int] = {}
        self.pointers = 0
        self.nested: dict[str | None, list[int]] = defaultdict(list)
        for index, one in enumerate(game.types):
            self.nested[one.outer].append(index)

    def between(self, since: float, before: float, *cells: Cell) -> tuple[Cell, ...]:
        return cells if since <= self.version < before else ()

    def blob(self, table: str, content: bytes) -> int:
        self.blobs[table] += content
        return len(self.blobs[table]) - len(content)

    def name(self, text: str) -> int:
        return self.blob("names", text.encode() + b"\0")

    def type(self, name: str | None, flags: int = 0) -> Cell:
        return self.game.type_index(name, flags), "type"

    def token(self, kind: int) -> int:
        self.tokens[kind] = self.tokens.get(kind, 0) + 1
        return kind << 24 | self.tokens[kind]

    def own_token(self, kind: int) -> tuple[Cell, ...]:
        return self.between(24, 110, self.token(kind))

    def first(self, table: str, count: int, width: int | str | None = None) -> Cell:
        return len(self.rows[table]) - count if count else -1, width or table

    def attribute_index(self, index: int = -1) -> tuple[Cell, ...]:
        return self.between(24, 24.1, index)

    def method_reference(self, name: str) -> int:
        kind = 2 if self.version == 106.1 or self.version >= 108 else 3
        index = self.game.method_index[name]
        return kind << 29 | (index << 1 | 1 if self.version >= 27 else index)

    def value(self, kind: str, value: Value) -> bytes:
        if isinstance(value, str):
            return self.value("int", len(value.encode())) + value.encode()
        if kind == "int" and self.version >= 29:
            return compressed(int(value))
        return struct.pack({"int": "<i", "double": "<d"}[kind], value)

    def default(self, table: str, owners: str, owner: Field) -> None:
        if owner.value:
            offset = self.blob("constants", self.value(*owner.value))
            self.rows[table].append(
                [(len(self.rows[owners]), owners), self.type(owner.value[0]), (offset, "constants")]
            )

    def obsolete(self, token: int, message: str) -> int:
        """[Obsolete(message, IsError = true)]"""
        if self.version >= 29:
            name = "ObsoleteAttribute..ctor"
            constructor = self.method_reference(name) if self.version >= 104 else self.game.method_index[name]
            arguments = b"\x0e" + self.value("string", message) + b"\x02\x01" + compressed(0)
            content = struct.pack("<BIBBB", 1, constructor, 1, 1, 0) + arguments
            self.rows["ranges"].append([token, self.blob("attribute_bytes", content)])
        else:
            self.rows["ranges"].append([*self.between(24.1, 29, token), len(self.rows["attribute_types"]), 1])
            self.rows["attribute_types"].append([self.type("ObsoleteAttribute")])
        return len(self.rows["ranges"]) - 1

    def container(self, owner: Type | Method) -> Cell:
        return self.game.generics[owner.generic] if owner.generic else -1, "containers"

    def add_generics(self) -> None:
        places = {id(one): index for index, one in enumerate(self.game.types)}
        places |= {id(method): index for index, (_, method) in enumerate(self.game.methods)}
        for index, owner in enumerate(self.game.generic_owners):
            constraints = [owner.constraint] if isinstance(owner, Method) and owner.constraint else []
            self.rows["constraints"] += [[self.type(constraint)] for constraint in constraints]
            constrained = [self.first("constraints", len(constraints), 2), (len(constraints), 2)]
            name = self.name(owner.generic or "")
            self.rows["generic_parameters"].append([(index, "containers"), name, *constrained, (0, 2), (0, 2)])
            is_method = int(isinstance(owner, Method))
            counts: list[Cell] = [(1, 2), (is_method, 1)] if self.version >= 106 else [1, is_method]
            self.rows["containers"].append([places[id(owner)], *counts, (index, "generic_parameters")])

    def add_method(self, method: Method) -> None:
        for one in method.parameters:
            self.default("parameter_defaults", "parameters", one)
            row = [self.name(one.name), self.token(8), *self.attribute_index(), self.type(one.type, one.flags)]
            self.rows["parameters"].append(row)
        token = self.token(6)
        self.rows["methods"].append(
            [
                self.name(method.name),
                (len(self.rows["types"]), "types"),
                self.type(method.result),
                *self.between(31, 999, 0x08000000),
                self.first("parameters", len(method.parameters)),
                *self.attribute_index(self.obsolete(token, method.obsolete) if method.obsolete else -1),
                self.container(method),
                *self.between(24, 24.2, self.pointers if method.code else -1, 0, -1, -1, 0),
                *self.between(24, 110, token),
                *((number, 2) for number in (method.flags, 0, method.slot, len(method.parameters))),
            ]
        )
        self.pointers += method.code is not None

    def add_type(self, one: Type) -> None:
        rows, none = self.rows, (-1, "methods")
        for field in one.fields:
            self.default("field_defaults", "fields", field)
            row = [self.name(field.name), self.type(field.type, field.flags), *self.attribute_index()]
            rows["fields"].append([*row, *self.own_token(4)])
        for method in one.methods:
            self.add_method(method)
        is_generated = self.version >= 110 and one.name in GENERATED
        if is_generated:
            rows["generated"].append([len(rows["types"]), len(rows["methods"]) - 1, 1])
            rows["generated_tokens"].append([6 << 24 | self.tokens[6]])
        for name, getter, setter in one.properties:
            accessors = [(getter, "methods"), (setter, "methods")]
            rows["properties"].append([self.name(name), *accessors, 0, *self.attribute_index(), *self.own_token(0x17)])
        for kind, name in one.events:
            head = [self.name(name), self.type(kind)]
            rows["events"].append([*head, none, none, none, *self.attribute_index(), *self.own_token(0x14)])
        nested = self.nested[one.name]
        rows["nested"] += [[index] for index in nested]
        rows["interfaces"] += [[self.type(name)] for name, _ in one.interfaces]
        rows["offsets"] += [[self.type(name), slot] for name, slot in one.interfaces]
        rows["vtable"] += [[self.method_reference(name)] for name in one.vtable]
        fields, methods, events, properties = len(one.fields), len(one.methods), len(one.events), len(one.properties)
        slots, interfaces = len(one.vtable), len(one.interfaces)
        counts = (methods, properties, fields, events, len(nested), slots, interfaces, interfaces)
        rows["types"].append(
            [
                self.name(one.name),
                self.name(one.namespace),
                *self.attribute_index(),
                (len(rows["types"]), "type"),
                *self.between(24, 27, -1),
                self.type(one.outer),
                self.type(one.underlying if one.underlying and self.version >= 35 else one.parent),
                *self.between(24, 35, self.type(one.underlying or one.name)),
                *self.between(24, 24.2, -1, 0),
                self.container(one),
                one.flags,
                self.first("fields", fields),
                (-1, "methods") if methods == is_generated else self.first("methods", methods),
                self.first("events", events),
                self.first("properties", properties),
                self.first("nested", len(nested)),
                self.first("interfaces", interfaces, "offsets"),
                self.first("vtable", slots, 4),
                self.first("offsets", interfaces),
                *((count, 2) for count in counts),
                one.is_struct | (one.underlying is not None) << 1 | is_generated << 19,
                *self.own_token(2),
            ]
        )

    def add_image(self, name: str, types: list[Type]) -> None:
        index, ranges, self.tokens = len(self.rows["images"]), len(self.rows["ranges"]), {}
        starts: list[Cell] = [len(self.rows[table]) for table in ("fields", "properties", "events")]
        starts.append((len(self.rows["methods"]), "methods"))
        for one in types:
            self.add_type(one)
        owned = [self.first("types", len(types)), len(types), (-1, "types"), 0, (-1, "methods"), 1]
        attributes = self.between(24.1, 999, ranges, len(self.rows["ranges"]) - ranges)
        later = [*self.between(108, 999, 0, 0, 0, (0, "types"), 0), *self.between(110, 999, *starts)]
        self.rows["images"].append([self.name(name), index, *owned, *attributes, *later])
        self.rows["references"] += [[earlier] for earlier in range(index)]
        head = [index, -1 if self.version == 24 else 0x20000001, *self.between(38, 999, 1)]
        names = [self.name(name.removesuffix(".dll")), self.name("")]
        names += [self.name("")] * (1 + (self.version in (24.0, 24.1, 24.2, 24.3)))
        references = [self.first("references", index, 4), index]
        self.rows["assemblies"].append([*head, *references, *names, 0x8004, 0, 0, 4, 0, 1, index, (0, 8)])

    def add_instances(self) -> None:
        """The instances over types come first, so each spec has the index of its instance."""
        symbols = list(dict.fromkeys(instance.code.symbol for instance in INSTANCES))
        for index, instance in enumerate(INSTANCES):
            spec: list[Cell] = [(self.game.method_index[instance.method], "methods"), (index, 1)]
            self.rows["type_specs" if instance.type_argument else "method_specs"].append(spec)
            row: list[Cell] = [(index, 1), (symbols.index(instance.code.symbol), 1), (0, 1)]
            self.rows["thunk_instances" if index % 2 else "instances"].append(row + [(-1, 1)] * (index % 2))
        self.rows["invokers"] += [[(0, 1)] for _ in self.game.methods]

    def table_names(self) -> list[str]:
        later = "inline_arrays " * (self.version >= 104) + "contexts " * (self.version < 24.2) + "images assemblies "
        later += "usage_lists usage_pairs " * (self.version < 27) + "field_references references "
        later += "attribute_bytes ranges " if self.version >= 29 else "ranges attribute_types "
        later += "call_types call_ranges winrt_names " + "winrt_strings " * (self.version >= 27) + "exported "
        later += GENERIC_TABLES * (self.version >= 108) + "generated generated_tokens" * (self.version >= 110)
        return FIRST_TABLES.split() + later.split()

    def count(self, table: str) -> int:
        return len(self.game.type_table) if table == "type" else len(self.rows[table]) + len(self.blobs[table])

    def pack(self, cell: Cell) -> bytes:
        number, width = cell if isinstance(cell, tuple) else (cell, 4)
        if isinstance(width, str):
            count = self.count(width) if self.version >= NARROW_SINCE[width] else 1 << 16
            width = 1 if count < 1 << 8 else 2 if count < 1 << 16 else 4
        return number.to_bytes(width, "little", signed=number < 0)

    def write(self) -> bytes:
        self.add_generics()
        for name, types in self.game.images.items():
            self.add_image(name, types)
        if self.version >= 108:
            self.add_instances()
        # From version 35 on, an empty literal more ends the last one.
        for text in LITERALS + [""] * (self.version >= 35):
            offset = self.blob("literal_bytes", text.encode())
            self.rows["literals"].append([*self.between(24, 35, len(text.encode())), offset])
        if self.version >= 29:
            self.rows["ranges"].append([0, len(self.blobs["attribute_bytes"])])

        tables, numbers = self.table_names(), 3 if self.version >= 38 else 2
        header, body = [0xFAB11BAF, int(self.version)], bytearray()
        for table in tables:
            content = self.blobs[table] + b"".join(self.pack(cell) for row in self.rows[table] for cell in row)
            body += bytes(-len(body) % 4)
            header += [8 + len(tables) * numbers * 4 + len(body), len(content), self.count(table)][:numbers]
            body += content
        return struct.pack(f"<{len(header)}I", *header) + body
