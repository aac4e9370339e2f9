"""What real brokers were recorded to answer, over the wire."""

import json
from pathlib import Path

import pytest
import wire_cases
from pika.exceptions import ChannelClosedByBroker
from player import Player
from real_broker import Broker
from script import Script
from served import Server

CASES = Path(__file__).parents[1] / "conformance" / "cases"


class PausedPlayer(Player):
    """The clock stands still but for a script's waits, and the broker answers in order."""

    def __init__(self, server, script):
        super().__init__(Broker(server.port, http_port=server.http_port), script, 0, self.reboot)
        self.server = server

    def wait(self, duration):
        self.server.advance(duration)

    def reboot(self):
        self.server.sim("timeline", {"stop": "nodes.rabbit", "for": "1us"})
        self.server.advance("1us")

    def settle(self):
        for connection in self.connections.values():
            connection.poll()


@pytest.fixture(scope="module")
def scripts():
    # This one was recorded without the federation plugin, which a served broker always has.
    paths = sorted(set(CASES.rglob("*.yaml")) - {CASES / "policies" / "rare-keys.yaml"})
    return [Script.load(path) for path in paths]


@pytest.mark.parametrize(("version", "delays"), [("4.2", False), ("4.2", True), ("3.13", False)])
def test_the_conformance_recordings(scripts, version, delays):
    chosen = [s for s in scripts if (s.version, "/delayed/" in s.name) == (version, delays)]
    assert chosen
    with Server("--set", f"broker.version='{version}'", *["--delay-plugin"] * delays) as server:
        server.sim("pause")
        differences = {}
        for script in chosen:
            recorded = json.loads(Path(script.name).with_suffix(".json").read_bytes())["steps"]
            pairs = zip(PausedPlayer(server, script).play(), recorded, strict=True)
            differences[script.name] = next((pair for pair in pairs if pair[0] != pair[1]), None)
    found = [f"{name}: {pair[0]}, not {pair[1]}" for name, pair in differences.items() if pair]
    assert not found, "\n".join(found)


def test_reply_texts_and_field_types(server):
    def flat(answers):
        # Erlang breaks and indents a long term, in a way that depends on the length of each name.
        return {name: "".join(map(str.lstrip, str(a).split("\n"))) for name, a in answers.items()}

    played = wire_cases.play_all(Broker(server.port, http_port=server.http_port))
    assert flat(played) == flat(json.loads(wire_cases.RECORDING.read_text()))


def test_the_delay_plugin_comes_with_a_file_that_needs_it(server, serve):
    delayed = {"exchange_type": "x-delayed-message", "arguments": {"x-delayed-type": "direct"}}
    with pytest.raises(ChannelClosedByBroker, match="--delay-plugin"):
        server.channel().exchange_declare("soon", **delayed)
    later = "{later: {type: x-delayed-message, arguments: {x-delayed-type: direct}}}"
    serve(scenario=f"exchanges: {later}").channel().exchange_declare("soon", **delayed)
