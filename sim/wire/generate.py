"""generate.py XML...: prints AMQP's methods and properties as C++, from its specification."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from xml.etree import ElementTree

# Each type's C++ type, and the function of Reader and Writer for it.
TYPES = {
    "bit": ("bool", ""),
    "octet": ("std::uint8_t", "octet"),
    "short": ("std::uint16_t", "short_number"),
    "long": ("std::uint32_t", "long_number"),
    "longlong": ("std::uint64_t", "long_long_number"),
    "shortstr": ("std::string_view", "short_text"),
    "longstr": ("std::string_view", "long_text"),
    "table": ("engine::Table", "table"),
}
RENAMED = {"nowait": "no_wait", "reserved": "cluster_id"}


@dataclass
class Field:
    name: str
    kind: str
    is_reserved: bool


def fields_of(parent: ElementTree.Element, domains: dict[str, str]) -> list[Field]:
    return [
        Field(
            RENAMED.get(field.attrib["name"], field.attrib["name"].replace("-", "_")),
            field.get("type") or domains[field.attrib["domain"]],
            "reserved" in field.attrib,
        )
        for field in parent.findall("field")
    ]


def steps(fields: list[Field], has_content: bool) -> Iterator[tuple[str, str]]:
    """Pairs of statements that read and write. Neighbouring bits share an octet."""
    for is_bits, group in groupby(fields, lambda field: field.kind == "bit"):
        if is_bits:
            bits = [(1 << i, bit.name) for i, bit in enumerate(group) if not bit.is_reserved]
            reads = "".join(f" {name} = (bits & {mask}) != 0;" for mask, name in bits)
            octet = " | ".join(f"({name} ? {mask} : 0)" for mask, name in bits) or "0"
            yield (
                f"{{ [[maybe_unused]] const auto bits = in.octet();{reads} }}",
                f"out.octet(static_cast<std::uint8_t>({octet}));",
            )
            continue
        for field in group:
            call = TYPES[field.kind][1]
            if field.is_reserved:
                yield f"in.{call}();", f"out.{call}({{}});"
            else:
                # RabbitMQ checks the encoding only in methods that carry no message.
                read = "name" if field.kind == "shortstr" and not has_content else call
                yield f"{field.name} = in.{read}();", f"out.{call}({field.name});"


def struct(name: str, number: int, fields: list[Field], has_content: bool) -> str:
    reads, writes = [], []
    for read, write in steps(fields, has_content):
        reads.append(f"    {read}")
        writes.append(f"    {write}")
    return "\n".join(
        [
            f"struct {name} {{",
            f"  static constexpr MethodId kId = {number:#x};",
            *(f"  {TYPES[f.kind][0]} {f.name}{{}};" for f in fields if not f.is_reserved),
            "  void read([[maybe_unused]] Reader& in) {",
            *reads,
            "  }",
            "  void write([[maybe_unused]] Writer& out) const {",
            *writes,
            "  }",
            "};",
        ]
    )


def main() -> None:
    roots = [ElementTree.parse(path).getroot() for path in sys.argv[1:]]
    domains = {item.attrib["name"]: item.attrib["type"] for item in roots[0].findall("domain")}
    print('#pragma once\n#include "sim/wire/codec.hpp"\nnamespace brokersim::wire {')
    names = []
    for group in (group for root in roots for group in root.findall("class")):
        for method in group.findall("method"):
            name = f"{group.attrib['name']}-{method.attrib['name']}".title().replace("-", "")
            number = int(group.attrib["index"]) << 16 | int(method.attrib["index"])
            print(struct(name, number, fields_of(method, domains), "content" in method.attrib))
            names.append(name)
        if properties := fields_of(group, domains):
            print(f"inline constexpr Property k{group.attrib['name'].title()}Properties[] = {{")
            for field in properties:
                print(f'  {{"{field.name}", Property::Type::{field.kind}}},')
            print("};")
    print("template <typename Visitor>")
    print("bool visit_method(MethodId id, std::string_view fields, Visitor&& visit) {")
    print("  switch (id) {")
    for name in names:
        print(f"    case {name}::kId: visit(decode<{name}>(fields)); return true;")
    print("    default: return false;\n  }\n}\n}")


if __name__ == "__main__":
    main()
