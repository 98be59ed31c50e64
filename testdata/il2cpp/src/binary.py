"""Writes the C source of the game's binary, and the table of a module with the per-signature scheme."""

from collections.abc import Iterable

from game import INSTANCES, INVOKER, KEYWORDS, Code, Game, Method, Type

C_TYPES = {"v": "void", "i": "int", "j": "long long", "f": "float", "d": "double"}
WASM_TYPES = {"i": "i32", "j": "i64", "f": "f32", "d": "f64"}


def array(element: str, values: Iterable[object]) -> str:
    return f"({element} const[]){{{', '.join(map(str, values)) or 0}}}"


def counted(element: str, values: Iterable[object]) -> str:
    listed = list(values)
    return f"{len(listed)}, {array(element, listed) if listed else 0}"


class Source:
    """Needs a game whose metadata is written, since that numbers the types."""

    def __init__(self, game: Game, version: float, per_signature: bool) -> None:
        self.game, self.version, self.per_signature = game, version, per_signature
        self.has_thunks = version == 24.5 or version >= 27.1
        self.runs: dict[str, list[str]] = {}

    def pointer(self, code: Code | None) -> str:
        if code is None:
            return "0"
        # In the first version, a static method has a `this` too.
        signature = code.signature[0] + "i" * (code.static and self.version == 24) + code.signature[1:]
        run = self.runs.setdefault(signature, [])
        # Functions are merged after the table is made, so each method has its own slot.
        run.append(code.symbol)
        return f"(Pointer){len(run) if self.per_signature else code.symbol}"

    def arguments(self, name: str) -> str:
        return f"&(const Arguments){{{counted('Type const *', [self.type(name)])}}}"

    def type(self, name: str | int, flags: int = 0) -> str:
        game, extra = self.game, ""
        if isinstance(name, str) and name.startswith("ref "):
            name, extra = name.removeprefix("ref "), ".by_ref = 1"
        name = game.definitions.get(name, name) if isinstance(name, str) else name
        if isinstance(name, int):
            one = game.types[name]
            kind = dict(KEYWORDS.values()).get(one.name, 0x11 if one.is_struct else 0x12)
            data, extra = f"(void *){name}", "VALUE_TYPE" if one.is_struct else extra
        elif name.endswith("[]"):
            data, kind = self.type(name[:-2]), 0x1D
        elif name.endswith(">"):
            generic, argument = name[:-1].split("<")
            definition = self.type(generic) if self.version >= 27 else f"(void *){game.definitions[generic]}"
            data, kind = f"&(const GenericClass){{{definition}, {self.arguments(argument)}}}", 0x15
        else:
            index = game.generics[name]
            data, kind = f"(void *){index}", 0x1E if isinstance(game.generic_owners[index], Method) else 0x13
        return f"&(const Type){{{data}, {flags}, {kind}, {extra}}}"

    def metadata_registration(self) -> str:
        lists: list[str] = []
        specs, rows, symbols = [], [], list(dict.fromkeys(instance.code.symbol for instance in INSTANCES))
        for index, instance in enumerate(INSTANCES):
            lists.append(self.arguments(instance.type_argument or instance.method_argument or ""))
            places = f"{index}, -1" if instance.type_argument else f"-1, {index}"
            specs.append(f"{{{self.game.method_index[instance.method]}, {places}}}")
            rows.append(f"{{{index}, {symbols.index(instance.code.symbol)}, 0{', -1' * self.has_thunks}}}")
        offsets = [array("int", (field.offset for field in one.fields)) if one.fields else 0 for one in self.game.types]
        members = [
            "0, 0",
            counted("Arguments const *", lists),
            *[counted("GenericMethod", rows)] * (self.version < 108),
            counted("Type const *", (self.type(*key) for key in self.game.type_table)),
            *[counted("MethodSpec", specs)] * (self.version < 108),
            counted("int const *", offsets),
            counted("Sizes const *", map(self.sizes, self.game.types)),
        ]
        return ",\n".join(members)

    @staticmethod
    def sizes(one: Type) -> str:
        statics = 4 * sum(field.flags & 0x50 == 0x10 for field in one.fields)
        return f"&(const Sizes){{{one.size}, {one.size - 8 if one.is_struct else -1}, {statics}}}"

    def module(self, name: str, types: list[Type]) -> str:
        methods = [method for one in types for method in one.methods]
        members = [f'"{name}"', counted("Pointer", (self.pointer(method.code) for method in methods))]
        if self.has_thunks:
            thunks = [(0x06000001 + index, method.thunk) for index, method in enumerate(methods) if method.thunk]
            members.append(counted("Thunk", (f"{{{token}, {self.pointer(code)}}}" for token, code in thunks)))
        return f"&(const Module){{{', '.join(members)}, {array('int', [0] * len(methods))}}}"

    def code_registration(self) -> str:
        generics = {instance.code.symbol: instance.code for instance in INSTANCES}
        members = {
            "generic": counted("Pointer", map(self.pointer, generics.values())),
            "invoker": counted("Pointer", [self.pointer(INVOKER)]),
            "unresolved": counted("Pointer", [0, 0]),
        }
        if self.version < 24.2:
            pointers = [self.pointer(method.code) for _, method in self.game.methods if method.code]
            members["method"] = counted("Pointer", pointers)
        else:
            # Not in the order of the images, as in real builds.
            modules = [self.module(*image) for image in sorted(self.game.images.items())]
            members["module"] = counted("Module const *", modules)
        if self.version < 27:
            members["attribute"] = counted("Pointer", [0])
        return ",\n".join(f".{name}_count = {value}" for name, value in members.items())

    def c(self) -> str:
        metadata, code = self.metadata_registration(), self.code_registration()
        lines = [f"#define VERSION {round(self.version * 100)}", '#include "il2cpp.h"']
        functions = {symbol: signature for signature, run in self.runs.items() for symbol in run}
        for number, (symbol, signature) in enumerate(functions.items()):
            parameters = ", ".join(f"{C_TYPES[letter]} a{index}" for index, letter in enumerate(signature[1:]))
            body = f"engine_step({number}); " * (number + 2) + ("" if signature[0] == "v" else "return 0; ")
            lines.append(f"{C_TYPES[signature[0]]} {symbol}({parameters}) {{ {body}}}")
        lines.append("void engine_main(void) { engine_step(0); engine_step(1); }")
        lines.append(f"const MetadataRegistration g_MetadataRegistration = {{\n{metadata}}};")
        lines.append(f"const CodeRegistration g_CodeRegistration = {{\n{code}}};")
        return "\n".join(lines) + "\n"

    def table(self) -> tuple[str, str]:
        """The imports and the definitions that Emscripten adds up to Unity 2021.1, as text."""
        slots: list[str] = []
        lines = []
        for signature, run in self.runs.items():
            result = "" if signature[0] == "v" else f"(result {WASM_TYPES[signature[0]]})"
            parameters = " ".join(WASM_TYPES[letter] for letter in signature[1:])
            mask, base = (1 << len(run).bit_length()) - 1, len(slots)
            slots += ([f"null_{signature}", *run] + [f"null_{signature}"] * mask)[: mask + 1]
            arguments = " ".join(f"local.get {index}" for index in range(1, len(signature)))
            slot = f"local.get 0 i32.const {mask} i32.and" + f" i32.const {base} i32.add" * (base > 0)
            call = f"call_indirect (param {parameters}) {result}"
            head = f"(param i32 {parameters}) {result}"
            lines.append(f"(func $null_{signature} (param {parameters}) {result} unreachable)")
            lines.append(f"(func $call_{signature} {head} {arguments} {slot} {call})")
            wrapped = "f" in signature or "j" in signature
            if wrapped:
                lines.append(f"(func $wrap_{signature} {head} local.get 0 {arguments} call $call_{signature})")
            lines.append(f'(export "dynCall_{signature}" (func ${"wrap" if wrapped else "call"}_{signature}))')
        lines.append(f'(func (export "dynCall_v") (param i32) i32.const {len(slots)} call_indirect)')
        slots.append("engine_main")
        lines.append(f"(elem (global.get $base) {' '.join('$' + symbol for symbol in slots)})")
        imports = f'(import "env" "table" (table {len(slots)} funcref)) (import "env" "tableBase" (global $base i32))'
        return imports, "\n".join(lines)
