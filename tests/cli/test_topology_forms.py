"""Topologies as people keep them: operator resources, Helm values, ConfigMaps, rabbitmq.conf."""

import base64
import json
import shutil
from pathlib import Path

import pytest
import yaml
from program import run_program

CASES = Path(__file__).parent.parent / "cases/forms"
EXPORT = {
    "users": [{"name": "hunter2", "password": "hunter2"}],
    "vhosts": [{"name": "/"}],
    "exchanges": [{"name": "shop", "vhost": "/", "type": "topic"}],
    "queues": [{"name": "orders", "vhost": "/", "arguments": {"x-max-length": 5}}],
    "bindings": [{"source": "shop", "vhost": "/", "destination": "orders", "routing_key": "#"}],
}
TEXT = json.dumps(EXPORT, indent=1)
ENCODED = base64.b64encode(TEXT.encode()).decode()
VALUES = {"auth": {"password": "hunter2"}, "extraSecrets": {"load": {"load_definition.json": TEXT}}}
CLIENTS = """
duration: 2s
replications: 1
producers: {web: {routing_key: orders, messages: 9, size: 2kB}}
"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def brokersim(*arguments, status=0):
    done = run_program(*arguments, status=status)
    assert "hunter2" not in done.stdout + done.stderr
    return done.stdout if status == 0 else done.stderr


def write(name, *documents):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    is_text = isinstance(documents[0], str)
    path.write_text(documents[0] if is_text else yaml.safe_dump_all(documents))
    return path


def starter(path):
    return yaml.safe_load(brokersim("import", path))


def run(definitions, *options, more=""):
    write("s.yaml", f"definitions: {definitions}{CLIENTS}{more}")
    [result] = json.loads(brokersim("run", "s.yaml", "--json", *options))["runs"]
    return result


def codes(result):
    return [warning["code"] for warning in result["warnings"]]


def kubernetes(kind, **fields):
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": "x"}, **fields}


def resource(kind, **spec):
    spec["rabbitmqClusterReference"] = {"name": "main"}
    return {**kubernetes(kind, spec=spec), "apiVersion": "rabbitmq.com/v1beta1"}


@pytest.mark.parametrize("case", sorted(CASES.iterdir()), ids=lambda case: case.name)
def test_each_case_is_read_or_refused_by_name(case):
    if name := {"terraform.tf": "Terraform", "asyncapi.yaml": "AsyncAPI"}.get(case.name):
        write("s.yaml", f"duration: 1s\ndefinitions: {case}")
        for command in (["import", case], ["check", case], ["run", case], ["run", "s.yaml"]):
            said = brokersim(*command, status=2)
            assert name in said
            assert "export_definitions" in said
    else:
        assert "broker.consumer_timeout 10min" in brokersim("check", case)
        write("s.yaml", brokersim("import", case))
        brokersim("run", "s.yaml", "--set=duration=11s", "--replications=1")


def test_a_super_stream_is_an_exchange_and_its_partitions():
    write(
        "k/a.yaml", resource("SuperStream", name="orders", partitions=2, routingKeys=["eu", "us"])
    )
    write("k/b.yaml", resource("SuperStream", name="clicks"))
    write("k/c.yaml", resource("SuperStream", name="odd", partitions=2, routingKeys=["one"]))
    assert "x-us (stream)" in brokersim("route", "k", "--exchange=orders", "--key=us")
    assert "x-2 (stream)" in brokersim("route", "k", "--exchange=clicks", "--key=2")
    report = brokersim("check", "k")
    assert "3 exchanges, 5 queues, 5 bindings" in report
    assert 'the partitions of super stream "odd" are ignored' in report


def test_streams_may_be_the_default_type():
    export = {
        "vhosts": [{"name": "/", "default_queue_type": "stream"}],
        "queues": [{"name": "log", "vhost": "/", "arguments": {"x-max-age": "7D"}}],
        "policies": [
            {"name": "p", "pattern": "", "apply-to": "streams", "definition": {"max-age": "1h"}}
        ],
    }
    write("d.json", json.dumps(export))
    assert "log (stream; policy p)" in brokersim("route", "d.json", "--key=log")
    assert "ignored" not in brokersim("check", "d.json")


def test_the_details_of_real_exports():
    one_vhost = CASES / "one-vhost-export.json"
    assert "reaches 1 queue" in brokersim("route", one_vhost, "--vhost=shop", "--key=orders")
    assert "did you mean shop" in brokersim("route", one_vhost, "--vhost=shpo", status=2)
    write("old.json", '{"queues": [{"name": "q"}]}')
    assert "reaches 1 queue" in brokersim("route", "old.json", "--vhost=any", "--key=q")
    undefined = CASES / "queue-type-undefined.json"
    assert "q (quorum" in brokersim("route", undefined, "--key=q")
    assert "q (classic" in brokersim("route", shutil.copy(undefined, "."), "--key=q")
    assert "internal exchange" in brokersim("check", CASES / "export-by-rabbitmqctl.json")


FRAGMENTS = {key: json.dumps(items)[1:-1] for key, items in EXPORT.items()}
SECRET = kubernetes("Secret", data={"defs": ENCODED, "password": "aHVudGVyMg=="})
EMBEDDINGS = {
    "values": VALUES,
    "subchart": {"rabbitmq": VALUES},
    "lists": {"definitions": {"enabled": True, **EXPORT}},
    "fragments": {"definitions": FRAGMENTS},
    "yaml": EXPORT,
    "config map": kubernetes("ConfigMap", data={"any.json": TEXT, "app.json": '{"queues": 3}'}),
    "binary data": kubernetes("ConfigMap", binaryData={"definitions.json": ENCODED}),
    "secret": SECRET,
    "string data wins": {**SECRET, "data": {"defs": "e30="}, "stringData": {"defs": TEXT}},
    "list": kubernetes("List", items=[kubernetes("Service"), SECRET]),
    "flux": kubernetes("HelmRelease", spec={"values": VALUES}),
    "argo": kubernetes("Application", spec={"source": {"helm": {"values": yaml.dump(VALUES)}}}),
}


@pytest.mark.parametrize("document", EMBEDDINGS.values(), ids=EMBEDDINGS)
def test_embedded_definitions_give_what_the_export_gives(document):
    assert starter(write("a/values.yaml", document)) == starter(write("d.json", TEXT))
    assert starter("a") == starter("d.json")


def test_manifests_may_be_json():
    listed = write("list.json", json.dumps(EMBEDDINGS["list"]))
    assert starter(listed) == starter(write("d.json", TEXT))


def test_operator_resources_have_the_operators_defaults():
    write("k/vhost.yaml", resource("Vhost", name="/", defaultQueueType="quorum"))
    write(
        "k/queues/all.yml",
        resource(
            "Binding", source="shop", destination="a", destinationType="queue", routingKey="k"
        ),
        resource("Exchange", name="shop", autoDelete=True),
        None,
        resource("Queue", name="a", type="classic", durable=True, arguments={"x-queue-type": "x"}),
        resource("Queue", name="b", auto_delete=True),
        resource("Queue", name="c", durable=True, arguments={"x-message-ttl": "10s"}),
        resource("Policy", name="p", pattern="", applyTo="queues", definition={"expires": 9000}),
        resource("OperatorPolicy", name="o", pattern="^a", definition={"max-length": 7}),
        resource("Shovel", name="out", uriSecret={"name": "hunter2"}),
        resource("User", importCredentialsSecret={"name": "hunter2"}),
    )
    write("k/templates/t.yaml", "apiVersion: rabbitmq.com/v1beta1\nkind: {{ .Values.kind }}\n")
    write("k/.old/q.yaml", resource("Queue", name="hidden"))
    write("k/other.yaml", "not: [ours")
    made = starter("k")
    assert made["vhosts"] == {"/": {"default_queue_type": "quorum"}}
    assert made["exchanges"] == {"shop": {"auto_delete": True, "durable": False}}
    assert made["queues"] == {
        "a": {"arguments": {"x-queue-type": "classic"}},
        "b": {"durable": False},
    }
    assert made["bindings"] == [{"source": "shop", "destination": "a", "routing_key": "k"}]
    assert made["policies"]["o"]["apply-to"] == "queues"
    assert "at most 7 messages" in brokersim("route", "k", "--exchange=shop", "--key=k")
    report = brokersim("check", "k")
    for part in (
        "did you mean autoDelete",
        '"c" is invalid',
        'shovel "out"',
        "users (1)",
        "t.yaml",
    ):
        assert part in report


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('extraSecrets:\n a:\n  definitions.json: |\n   {"users":\n   [hunter2]}', "v.yaml:5: not"),
        ('extraSecrets:\n a: "hunter2\\hunter2"', "v.yaml:2:"),
        ("extraSecrets:\n a: !hunter2 x\n a: *hunter2", "v.yaml:3:"),
        ("apiVersion: v1\nkind: Secret\ndata: {definitions.json: hunter2!}", "not base64"),
        ("{{- if .Values.hunter2 }}\napiVersion: v1\nkind: Secret\n{{- end }}", "helm template"),
        ('extraSecrets:\n defs: |\n  {"users": ["{{ hunter2 }}"],\n  "queues": [1,]}', "trailing"),
        ("loadDefinition: {existingSecret: hunter2}", "holds no RabbitMQ definitions"),
        ("apiVersion: v1\n---\n,", "not valid YAML"),
    ],
)
def test_a_refusal_names_the_cause_and_quotes_nothing(text, message):
    for command in ("import", "check", "route"):
        assert message in brokersim(command, write("v.yaml", text), status=2)


def test_rabbitmq_conf_is_read_as_rabbitmq_reads_it():
    write("d.json", TEXT)
    write(
        "rabbitmq.conf",
        "default_pass = hunter2\r\nconsumer_timeout = 1\r\n consumer_timeout='120000' # later\r\n"
        "heartbeat=10\ninclude more/*.conf\nconnection_max = $(MOST)\nhunter2\n"
        "default_policies.operator.cap.message_ttl = 1h30m\n"
        "default_policies.operator.cap.max_length_bytes = 2MB\n",
    )
    write("more/a.conf", "max_message_size = 1000\ninclude ../rabbitmq.conf")
    write("conf.d/b.conf", "vm_memory_high_watermark.absolute = 1Gi")
    made = starter("d.json")
    assert made["broker"] == {
        "consumer_timeout": "2min",
        "max_message_size": "1000B",
        "memory_limit": f"{2**30}B",
    }
    assert made["consumers"]["from-orders"]["heartbeat"] == "10s"
    limits = {"max-length-bytes": 2 * 2**20, "message-ttl": 5_400_000}
    assert made["policies"]["cap"]["definition"] == limits
    report = brokersim("check", "d.json")
    assert "rabbitmq.conf:6: the setting connection_max is ignored" in report
    assert "rabbitmq.conf:7: lines of" in report
    write(
        "advanced.config", "[{rabbit, [ % {consumer_timeout, 5}\n{consumer_timeout, undefined}]}]."
    )
    assert starter("d.json")["broker"]["consumer_timeout"] is False


def test_a_setting_holds_in_a_run_unless_the_scenario_has_its_own():
    def enqueued(*options, more=""):
        return run("v.yaml", *options, more=more)["metrics"]["queues.orders.ready.max"]["value"]

    write("v.yaml", {**VALUES, "extraConfiguration": "max_message_size = 1000"})
    assert enqueued() == 0
    assert enqueued(more="broker: {max_message_size: 3kB}") == 5
    assert enqueued(more="broker: {max_message_size: null}") == 5
    assert enqueued("--set=broker.max_message_size=null") == 5


@pytest.mark.parametrize(
    ("exported", "simulated", "is_modelled"),
    [
        ("3.13.7", "3.13", True),
        ("3.1.5", "3.13", False),
        ("4.2.0", "4.2", True),
        ("4.20", "4.2", False),
    ],
)
def test_an_exports_version_is_the_brokers(exported, simulated, is_modelled):
    write("d.json", json.dumps({**EXPORT, "rabbit_version": exported}))
    assert starter("d.json")["broker"] == {"version": simulated}
    assert ("version-not-modelled" not in codes(run("d.json"))) == is_modelled
    assert "version-not-modelled" not in codes(run("d.json", "--set=broker.version=4.2"))


def test_a_result_folder_stands_alone_and_holds_no_credentials():
    write("k/secret.yaml", SECRET, resource("Queue", name="x", durable=True, colour="hunter2"))
    write("k/rabbitmq.conf", "default_pass = hunter2\nmax_message_size = 1000\nheartbeat = 5")
    write("k/cluster.yaml", resource("RabbitmqCluster", image="rabbitmq:3.12.1-management"))
    first = run("k", "-o", "out", "--no-plots")
    assert {"version-not-modelled", "ignored-definition"} <= set(codes(first))
    shutil.rmtree("k")
    for file in Path("out").iterdir():
        assert "hunter2" not in file.read_text()
        assert ENCODED[:40] not in file.read_text()
    again = brokersim("run", "out/scenario.yaml", "--json")
    assert again == Path("out/summary.json").read_text()


def queue(name, dead_letters=None, ttl=None):
    arguments = {"x-dead-letter-exchange": dead_letters, "x-message-ttl": ttl}
    return {"name": name, "arguments": {key: value for key, value in arguments.items() if value}}


@pytest.mark.parametrize(
    ("queues", "bindings", "published"),
    [
        ([queue("work", "x", 9), queue("parked")], "x>parked", "work"),
        ([queue("work", "x"), queue("parked", "x")], "x>parked", "work"),
        ([queue("parked"), queue("work", "x")], "x>y y>parked", "work"),
        ([queue("delay", "x", 9), queue("work")], "y>delay x>work", "y"),
        ([queue("work", "x", 9), queue("wait", "y", 9)], "y>work x>wait", "y"),
    ],
)
def test_a_dead_letter_exchange_gets_no_producer(queues, bindings, published):
    ends = [binding.split(">") for binding in bindings.split()]
    export = {
        "exchanges": [{"name": name, "type": "fanout"} for name in "xy"],
        "queues": queues,
        "bindings": [
            {"source": a, "destination": b, "destination_type": "exchange" if b == "y" else "queue"}
            for a, b in ends
        ],
    }
    assert list(starter(write("d.json", json.dumps(export)))["producers"]) == [f"to-{published}"]
