"""A tiny game, as IL2CPP would see it. Types are written as in C#; offsets and sizes are those of wasm32."""

from dataclasses import dataclass, field

PUBLIC, STATIC, CONST = 0x6, 0x10, 0x8056
VIRTUAL, OVERRIDE, ABSTRACT, IMPLEMENTS = 0x146, 0x46, 0x546, 0x166
KEYWORDS = {
    "void": ("Void", 0x01),
    "bool": ("Boolean", 0x02),
    "int": ("Int32", 0x08),
    "long": ("Int64", 0x0A),
    "float": ("Single", 0x0C),
    "double": ("Double", 0x0D),
    "string": ("String", 0x0E),
    "object": ("Object", 0x1C),
}
Value = bool | int | float | str


@dataclass
class Code:
    """A C function, with its Emscripten signature from Unity 2018.3 on."""

    symbol: str
    signature: str
    static: bool = False


@dataclass
class Field:
    type: str
    name: str
    offset: int = 0
    flags: int = PUBLIC
    value: tuple[str, Value] | None = None


def parameter(kind: str, name: str, flags: int = 0, value: tuple[str, Value] | None = None) -> Field:
    return Field(kind, name, 0, flags, value)


@dataclass
class Method:
    result: str
    name: str
    parameters: list[Field] = field(default_factory=list)
    code: Code | None = None
    flags: int = PUBLIC
    slot: int = 0xFFFF
    thunk: Code | None = None
    generic: str | None = None
    constraint: str | None = None
    obsolete: str | None = None


@dataclass
class Type:
    namespace: str
    name: str
    parent: str | None = "object"
    fields: list[Field] = field(default_factory=list)
    methods: list[Method] = field(default_factory=list)
    size: int = 8
    flags: int = 0x1
    underlying: str | None = None
    generic: str | None = None
    outer: str | None = None
    interfaces: list[tuple[str, int]] = field(default_factory=list)
    vtable: list[str] = field(default_factory=list)
    properties: list[tuple[str, int, int]] = field(default_factory=list)
    events: list[tuple[str, str]] = field(default_factory=list)

    @property
    def is_struct(self) -> bool:
        return self.parent in ("ValueType", "Enum") and self.name != "Enum"


@dataclass
class Instance:
    method: str
    type_argument: str | None
    method_argument: str | None
    code: Code


EMPTY = Code("Object_ctor", "vii")
ADD_OBJECT = Code("List_object_Add", "viii")
INVOKER = Code("Invoker", "iiiii")
LITERALS = ["", "Game over", "Größe"]
INSTANCES = [
    Instance("List`1.Add", "object", None, ADD_OBJECT),
    Instance("List`1.Add", "string", None, ADD_OBJECT),
    Instance("List`1.Add", "float", None, Code("List_float_Add", "vifi")),
    Instance("List`1.get_Item", "DateTime", None, Code("List_DateTime_get_Item", "jiii")),
    Instance("List`1.get_Item", "Point", None, Code("List_Point_get_Item", "viiii")),
    Instance("Player.Pick", None, "double", Code("Player_Pick_double", "diii")),
]
# In version 110, the last method of these types counts as generated. They are the last two of the game.
GENERATED = ["Player", "Inventory"]


def corlib() -> list[Type]:
    scalars = [Type("System", name, "ValueType") for name, kind in KEYWORDS.values() if kind < 0x0E]
    to_string = Method("string", "ToString", [], Code("Object_ToString", "iii"), VIRTUAL, 0)
    obsolete = Method("void", ".ctor", [parameter("string", "message")], Code("Obsolete_ctor", "viii"))
    now = Method("DateTime", "get_Now", [], Code("DateTime_get_Now", "ji", static=True), PUBLIC | STATIC)
    # As in Unity 2019, it lacks the hidden last argument.
    root = Method("double", "Sqrt", [parameter("double", "d")], Code("Math_Sqrt", "dd", static=True), PUBLIC | STATIC)
    half = Method(
        "double", "Half", [parameter("double", "d")], Code("Numbers_Half", "ddi", static=True), PUBLIC | STATIC
    )
    of_list = [Method("void", "Add", [parameter("T", "item")]), Method("T", "get_Item", [parameter("int", "index")])]
    return [
        Type("", "<Module>", None, flags=0),
        Type("System", "Object", None, [], [Method("void", ".ctor", [], EMPTY), to_string], vtable=["Object.ToString"]),
        Type("System", "ValueType"),
        Type("System", "Enum", "ValueType"),
        *scalars,
        Type("System", "String"),
        Type("System", "Action"),
        Type("System", "Math", methods=[root], flags=0x181),
        Type("System", "Numbers", methods=[half], flags=0x181),
        Type("System", "ObsoleteAttribute", "object", [Field("bool", "IsError", 8)], [obsolete], 12),
        Type("System", "IDisposable", None, [], [Method("void", "Dispose", flags=ABSTRACT, slot=0)], flags=0xA1),
        Type("System", "DateTime", "ValueType", [Field("long", "ticks", 8)], [now], 16),
        Type("System.Collections.Generic", "List`1", "object", [Field("T[]", "items")], of_list, 0, generic="T"),
    ]


def scripts() -> list[Type]:
    teams = [
        Field("int", "value__", 8),
        Field("Team", "Red", 0, CONST, ("int", 1)),
        Field("Team", "Blue", 0, CONST, ("int", -200000)),
    ]
    length = Method("float", "Length", [], Code("Point_Length", "fii"), thunk=Code("Point_Length_thunk", "fii"))
    fields = [
        Field("string", "Title", 0, CONST, ("string", 'the "hero"')),
        Field("double", "Gravity", 0, CONST, ("double", 9.81)),
        Field("int", "count", 0, 0x1 | STATIC),
        Field("float", "health", 8, 0x1),
        Field("Point", "position", 12),
        Field("List`1<float>", "scores", 20),
    ]
    hit = [parameter("float", "damage"), parameter("Team", "by", flags=0x1010, value=("int", 1))]
    find = [parameter("string", "name"), parameter("ref Player", "found", flags=0x2)]
    methods = [
        Method("void", ".ctor", [], Code("Player_ctor", "vii")),
        Method("float", "get_Health", [], Code("Player_get_Health", "fii")),
        Method("void", "Update", [], Code("Player_Update", "vii"), 0x1),
        Method("void", "Hit", hit, Code("Player_Hit_float", "vifii")),
        Method("void", "Hit", [parameter("long", "damage")], Code("Player_Hit_long", "viji"), obsolete="use floats"),
        Method("Point", "Since", [parameter("DateTime", "time")], Code("Player_Since", "viiii")),
        Method("bool", "Find", find, Code("Player_Find", "iiii", static=True), PUBLIC | STATIC),
        Method("TItem", "Pick", [parameter("TItem[]", "items")], generic="TItem", constraint="IDisposable"),
        Method("void", "Dispose", [], EMPTY, IMPLEMENTS, 1),
    ]
    player = Type("MyGame", "Player", "object", fields, methods, 24, interfaces=[("IDisposable", 1)])
    player.vtable = ["Object.ToString", "Player.Dispose"]
    player.properties, player.events = [("Health", 1, -1)], [("Action", "Died")]
    clear = Method("void", "Clear", [], Code("Inventory_Clear", "vii"))
    return [
        Type("", "<Module>", None, flags=0),
        Type("MyGame", "Team", "Enum", teams, size=12, underlying="int"),
        Type("MyGame", "Point", "ValueType", [Field("float", "x", 8), Field("float", "y", 12)], [length], 16),
        player,
        Type("", "Inventory", methods=[clear], flags=0x3, outer="Player"),
    ]


def filler(count: int) -> list[Type]:
    """Types with a row in every table whose indices shrink, to push the game's rows past 255 or 65,535."""
    types = []
    for n in range(count):
        fields = [Field("int", "N", 0, CONST, ("int", n))]
        methods = [Method("void", "Run", [parameter("int", "n")])]
        one = Type("Filler", f"F{n}", "object", fields, methods, generic=f"T{n}", interfaces=[("IDisposable", 0)])
        one.properties, one.events = [("P", -1, 0)], [("Action", "E")]
        types += [one, Type("", f"N{n}", flags=0x2, outer=one.name)]
    return types


class Game:
    """The images, and the numbers that the metadata and the binary agree on."""

    def __init__(self, padding: int = 0) -> None:
        self.images = {"mscorlib.dll": corlib() + filler(padding), "Assembly-CSharp.dll": scripts()}
        self.types = [one for types in self.images.values() for one in types]
        self.definitions = {one.name: index for index, one in enumerate(self.types)}
        self.definitions |= {keyword: self.definitions[name] for keyword, (name, _) in KEYWORDS.items()}
        self.methods = [(one, method) for one in self.types for method in one.methods]
        self.method_index = {f"{one.name}.{method.name}": index for index, (one, method) in enumerate(self.methods)}
        owners: list[Type | Method] = [*self.types, *(method for _, method in self.methods)]
        self.generic_owners = [owner for owner in owners if owner.generic]
        self.generics = {owner.generic: index for index, owner in enumerate(self.generic_owners)}
        # The binary's types: first each definition's own, then the others as the metadata comes to them.
        self.type_table: list[tuple[str | int, int]] = [(index, 0) for index in range(len(self.types))]
        self.type_places = {key: index for index, key in enumerate(self.type_table)}

    def type_index(self, name: str | None, flags: int = 0) -> int:
        if name is None:
            return -1
        key: tuple[str | int, int] = (self.definitions.get(name, name), flags)
        if key not in self.type_places:
            self.type_places[key] = len(self.type_table)
            self.type_table.append(key)
        return self.type_places[key]
