"""Holds the include graph to the layers of docs/architecture.md."""

import graphlib
import re
from fnmatch import fnmatch
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

# Each layer may include itself and those before it. A file belongs to the first that names it.
LAYERS = {
    "base": ["engine/core/*"],
    "engine": ["engine/*"],
    "kernel": ["sim/kernel/*"],
    "http": ["sim/http/*"],
    "input": ["sim/input/*"],
    "wire": ["sim/wire/*"],
    "scenario": ["sim/scenario/*"],
    "metrics": ["sim/metrics/*"],
    "messages and queues": [
        "sim/model/header_chooser.*",
        "sim/model/inventory.*",
        "sim/model/keyless_partitioner.*",
        "sim/model/message_class*",
        "sim/model/payload.*",
        "sim/model/queue_directory.*",
    ],
    "network": ["sim/model/network/*"],
    "nodes": ["sim/model/clocked_broker.*", "sim/model/disk.*", "sim/model/cluster/*"],
    "profile": ["sim/model/profile/*"],
    "clients": [
        "sim/model/client*",
        "sim/model/consumer/*",
        "sim/model/log/*",
        "sim/model/producer/*",
        "sim/model/reader/*",
        "sim/model/cache_prefetcher.*",
    ],
    "brokers": [
        "sim/model/simulated_broker.*",
        "sim/model/target_broker.*",
        "sim/model/upstream_exchange.*",
    ],
    "relays": ["sim/model/relay/*"],
    "timeline": ["sim/model/timeline/*"],
    "replication": [
        "sim/model/diagnosis.*",
        "sim/model/lookahead.*",
        "sim/model/replication.*",
        "sim/model/simulation.*",
    ],
    "theory": ["sim/theory/*"],
    "experiment": ["sim/experiment/*"],
    "results": ["sim/chaos/*", "sim/results/*"],
    "front ends": ["sim/terminal/*", "sim/script/*", "bench/live/*"],
    "review": ["sim/review/*"],
    "served broker": ["sim/serve/broker/*"],
    "served protocols": ["sim/serve/amqp/*", "sim/serve/access/*", "sim/serve/management/*"],
    "server": ["sim/serve/*"],
    "playback": ["sim/playback/*"],
    "page server": ["sim/ui/*"],
    "observations": ["sim/capture/observations.hpp", "sim/capture/series.hpp"],
    "capture": ["sim/capture/*"],
    "commands": ["sim/cli/*", "bench/*"],
}

# These could use what is before them, and must not.
FORBIDDEN = {
    "kernel": {"engine"},
    "clients": {"nodes", "profile"},
    "theory": {"metrics", "network", "nodes", "profile", "clients", "brokers", "replication"},
}

# The simulator reaches the engine through these, and through its plain data types.
ENGINE_INTERFACE = [
    "engine/broker.hpp",
    "engine/endpoint.hpp",
    "engine/cache_prefetcher.hpp",
    "engine/explanation.hpp",
    "engine/inspector.hpp",
    "engine/observer.hpp",
    "engine/outbox.hpp",
    "engine/settings.hpp",
    "engine/version.hpp",
    "engine/amqp/*",
    "engine/cluster/*",
    "engine/core/*",
    "engine/routing/exchange_type.hpp",
    "engine/stream/log.hpp",
    "engine/stream/stream.hpp",
    "engine/topology/pattern.hpp",
]


def read_includes():
    files = [f for top in ("engine", "sim", "bench") for f in (ROOT / top).rglob("*.[ch]pp")]
    pattern = re.compile(r'^#include "((?:engine|sim|bench|tests)/[^"]+)"', re.MULTILINE)
    return {str(f.relative_to(ROOT)): pattern.findall(f.read_text()) for f in files}


INCLUDES = read_includes()


def layer_of(file):
    for layer, patterns in LAYERS.items():
        if any(fnmatch(file, pattern) for pattern in patterns):
            return layer
    pytest.fail(f"{file} is in no layer")


def wrong_includes(includes):
    order = list(LAYERS)
    return [
        f"{file} includes {header}"
        for file, headers in includes.items()
        for header in headers
        if order.index(layer_of(header)) > order.index(layer_of(file))
        or layer_of(header) in FORBIDDEN.get(layer_of(file), ())
    ]


def test_each_layer_includes_only_those_before_it():
    assert len(INCLUDES) > 300
    assert wrong_includes(INCLUDES) == []


@pytest.mark.parametrize(
    ("file", "header"),
    [
        ("sim/model/network/link.hpp", "sim/model/clients.hpp"),
        ("sim/kernel/timer.hpp", "engine/broker.hpp"),
        ("bench/live/live.hpp", "sim/cli/commands.hpp"),
    ],
)
def test_an_include_against_the_layers_is_found(file, header):
    assert wrong_includes({file: [header]}) == [f"{file} includes {header}"]


def test_no_header_includes_itself():
    graphlib.TopologicalSorter(INCLUDES).prepare()


def test_only_the_engine_sees_its_insides():
    reached = {
        header
        for file, headers in INCLUDES.items()
        if not file.startswith(("engine/", "bench/micro/"))
        for header in headers
        if header.startswith("engine/")
    }
    assert {h for h in reached if not any(fnmatch(h, p) for p in ENGINE_INTERFACE)} == set()


def test_the_engine_has_no_friend_outside_itself():
    sources = {file: (ROOT / file).read_text() for file in INCLUDES if file.startswith("engine/")}
    assert "friend" not in sources["engine/broker.hpp"]
    text = "\n".join(sources.values())
    for friend in set(re.findall(r"friend (?:class|struct) (\w+);", text)):
        assert re.search(rf"^(class|struct) {friend}\b[^;]*\{{", text, re.MULTILINE), friend
