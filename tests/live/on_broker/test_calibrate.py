"""Whatever the machine's speed, a calibration gives a profile that a scenario can use."""

import json


def test_a_profile_is_written_and_travels_with_the_results(host):
    # A calibration is slow, so this one also shows what happens under a policy.
    host.add_their_queue()
    host.set_policy({"max-length": 10, "dead-letter-exchange": "catch"}, "classic_queues")
    profile = host.folder / "ours.yaml"
    report = host.finish(host.start("calibrate", "-o", profile, "--duration", "5s"))
    assert "Over 35 probes" in report
    assert "The profile may be wrong" in report
    assert "The profile may be wrong" in profile.read_text()
    assert host.contents("theirs") == []
    assert host.names() == ["catch", "theirs"]

    scenario = host.folder / "flat-out.yaml"
    scenario.write_text(
        "duration: 0.2s\nreplications: 1\nbroker: {profile: ours.yaml}\nqueues: {q: {}}\n"
        "producers: {p: {routing_key: q, rate: unlimited, confirms: {window: 1}}}\n"
    )
    results = host.folder / "results"
    first = host.finish(host.start("run", scenario, "--json", "-o", results, "--no-plots"))
    assert json.loads(first)["runs"][0]["metrics"]["producers.p.confirmed"]["value"] > 0
    profile.unlink()
    assert host.finish(host.start("run", results / "scenario.yaml", "--json")) == first
