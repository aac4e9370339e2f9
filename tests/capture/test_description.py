"""What `capture` makes of a broker's counters and consumers."""

import json
import re

import pytest
import yaml
from made_up import CELERY, INTERVALS, SECONDS, MadeUpBroker, added, counter, level, random_counts
from program import run_program

WORK, FEW = random_counts(2, seed=1), random_counts(0.5, seed=2)


def brokersim(*arguments):
    done = run_program(*arguments, status=None)
    assert done.returncode in (0, 1), done.stderr
    return done.stdout


class Captured:
    def __init__(self, broker, folder, is_fitted):
        if not is_fitted:
            broker.time_all_handlers()
        broker.write(folder)
        brokersim("capture", "--from-folder", folder, "--no-plots")
        self.file = folder / "scenario.yaml"
        self.text = self.file.read_text()
        self.scenario = yaml.safe_load(self.text)
        self.producers = self.scenario.get("producers", {})
        self.consumers = self.scenario.get("consumers", {})

    def run(self, *options):
        [run] = json.loads(brokersim("run", self.file, "--json", *options))["runs"]
        return {name: figure["value"] for name, figure in run["metrics"].items()}

    def messages(self):
        """What each producer with a steady rate sends in the period."""
        return {
            name: pytest.approx(float(producer["rate"].removesuffix("/s")) * SECONDS, rel=0.02)
            for name, producer in self.producers.items()
        }


@pytest.fixture
def capture(tmp_path):
    """Fitting a handling time takes most of a test's time, so only some tests ask for it."""
    return lambda broker, is_fitted=False: Captured(broker, tmp_path / "captured", is_fitted)


def work_queue(counts=WORK, name="work", consumers=2, vhost="/", **queue):
    broker = MadeUpBroker(vhost)
    broker.exchange("", counts)
    broker.queue(name, counts, **queue)
    for _ in range(consumers):
        broker.consumer(name)
    return broker


def later(counts):
    """As a counter shows them that is read a little earlier."""
    return [0.7 * count + 0.3 * counts[i - 1] for i, count in enumerate(counts)]


def share(text):
    return float(text.removesuffix("%")) / 100


def test_every_number_says_where_it_comes_from_and_load_spares_the_backlog(capture):
    captured = capture(work_queue(ready=level([7] + [0] * INTERVALS)), is_fitted=True)
    numbers = re.findall(r"^ +\w+: [0-9{].*", captured.text.split("\nranges:")[0], re.MULTILINE)
    assert len(numbers) >= 6
    assert [line for line in numbers if not re.search("# (measured|inferred|assumed)", line)] == []
    assert (captured.consumers["work"]["count"], captured.consumers["work"]["prefetch"]) == (2, 1)
    doubled = captured.run("--set", "load=2")
    assert doubled["producers.to-work.generated"] == pytest.approx(2 * sum(WORK), rel=0.07)
    assert doubled["producers.backlog-of-work.generated"] == 7


def test_a_burst_stays_a_burst_and_even_traffic_stays_even(capture):
    bursty = [5, 4, 6, 50, 5, 5] * 4
    broker = MadeUpBroker()
    broker.queue("bursty", bursty)
    broker.queue("even", [10] * INTERVALS)
    captured = capture(broker)
    assert captured.producers["to-even"]["arrivals"] == "constant"
    in_burst = "{that: producers.to-bursty.generated > 38, from: 15s, to: 20s}"
    in_lull = "{that: producers.to-bursty.generated < 27, from: 20s, to: 40s}"
    assert "2 of 2 hold" in brokersim(
        "run", captured.file, "--set", f"expect=[{in_burst}, {in_lull}]"
    )


def test_a_topic_exchange_is_split_by_the_queues_that_its_messages_reach(capture):
    paid, seen, lost = WORK, random_counts(1, seed=3), FEW
    broker = MadeUpBroker()
    broker.exchange("orders", added(paid, seen, lost), "topic")
    broker.queue("billing", paid, [("orders", "order.*.paid")])
    broker.queue("audit", added(paid, seen), [("orders", "order.#")])
    broker.channel(published=added(paid, seen, lost), unroutable=lost)
    assert capture(broker).messages() == {
        "to-orders": sum(paid),
        "to-audit": sum(seen),
        "unroutable-in-orders": sum(lost),
    }


def test_subscribers_with_queues_of_their_own_are_one_group(capture):
    broker = MadeUpBroker()
    broker.exchange("news", WORK, "fanout")
    broker.queue("amq.gen-reply", FEW, exclusive=True)
    for name in ("amq.gen-a", "amq.gen-b", "mine"):
        broker.queue(name, WORK, [("news", name)], exclusive=True)
        broker.consumer(name)
    captured = capture(broker)
    assert captured.messages() == {"to-subscriber-of-news": sum(WORK)}
    assert [group["count"] for group in captured.consumers.values()] == [3]
    figures = captured.run()
    assert figures["queues.subscriber-of-news.enqueued"] == pytest.approx(
        3 * figures["total.generated"], rel=0.01
    )
    assert "mostly take replies" in captured.text


def test_rejections_go_round_a_delay_queue_and_are_no_new_traffic(capture):
    back = {
        "x-message-ttl": 1000,
        "x-dead-letter-exchange": "",
        "x-dead-letter-routing-key": "work",
    }
    broker = work_queue(
        arguments={"x-dead-letter-exchange": "retry"}, delivered=counter(added(WORK, FEW))
    )
    broker.exchange("retry", kind="fanout")
    broker.queue("work.retry", None, [("retry", "")], back)
    captured = capture(broker)
    assert captured.messages() == {"to-work": sum(WORK)}
    assert captured.consumers["work"]["on_failure"] == "reject"
    assert captured.run()["queues.work.retry.expired"] == pytest.approx(sum(FEW), rel=0.2)


def test_retries_that_expire_in_a_delay_queue_wait_as_long_as_its_level_says(capture):
    retries = [count // 4 for count in WORK]
    broker = MadeUpBroker()
    broker.queue(
        "work", WORK, delivered=counter(added(WORK, retries)), acked=counter(added(WORK, retries))
    )
    back = {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": "work"}
    broker.queue("wait", arguments=back, published=counter(retries), ready=level(2))
    broker.consumer("work", broker.channel(published=retries))
    captured = capture(broker)
    assert set(captured.producers) == {"to-work", "backlog-of-wait"}
    assert captured.run()["queues.wait.ready.mean"] == pytest.approx(2, rel=0.2)


def test_redeliveries_are_requeued_failures(capture):
    broker = work_queue(delivered=counter(added(WORK, FEW)), redelivered=counter(FEW))
    group = capture(broker).consumers["work"]
    assert group["on_failure"] == "requeue"
    assert share(group["failure"]["chance"]) == pytest.approx(sum(FEW) / sum(WORK + FEW), rel=0.01)


@pytest.mark.parametrize("passed_on", [WORK, [count // 2 for count in WORK]], ids=["all", "half"])
def test_a_later_stage_is_what_the_earlier_one_publishes(capture, passed_on):
    broker = MadeUpBroker()
    broker.exchange("", added(WORK, passed_on))
    broker.queue("resize", WORK)
    broker.queue("store", passed_on)
    broker.consumer("resize", broker.channel(published=passed_on))
    broker.consumer("store")
    captured = capture(broker)
    assert captured.messages() == {"to-resize": sum(WORK)}
    [stage] = captured.consumers["resize"]["publishes"]
    assert stage["routing_key"] == "store"
    assert share(stage["chance"]) == pytest.approx(sum(passed_on) / sum(WORK), rel=0.01)


def test_a_stage_that_publishes_on_second_connections_is_found_by_its_counts(capture):
    first, second = WORK, random_counts(1, seed=4)
    broker = MadeUpBroker()
    broker.queue("resize", added(first, second))
    broker.queue("store", later(later(added(first, second))))
    for counts in (first, second):
        broker.consumer("resize", broker.channel(acked=counts))
        broker.channel(published=later(counts))
    assert list(capture(broker).producers) == ["to-resize"]


def test_replies_are_not_taken_for_retries_or_a_stage(capture):
    other = random_counts(4, seed=5)
    broker = MadeUpBroker()
    broker.exchange("", added(WORK, WORK))
    broker.exchange("events", other, "fanout")
    broker.queue("work", WORK)
    broker.queue("other", other, [("events", "")])
    broker.consumer("work", broker.channel(published=WORK))
    captured = capture(broker)
    assert captured.messages() == {"to-work": sum(WORK), "to-other": sum(other)}
    assert not {"retry", "publishes"} & set(captured.consumers["work"])


def celery_broker(counts, **queue):
    broker = work_queue(counts, "celery", 0, **queue)
    broker.exchange("celeryev", WORK, "topic")
    for host in ("10.0.1.1", "10.0.1.2"):
        channel = broker.channel(CELERY, host)
        broker.consumer("celery", channel, prefetch=0)
        broker.queue(f"celery@{host}.celery.pidbox")
        broker.queue(f"celeryev.{host}", WORK, [("celeryev", "worker.#")])
        broker.consumer(f"celeryev.{host}", channel, acks=False)
    broker.channel(CELERY, "10.0.1.1", published=WORK)
    return broker


def test_celery_has_the_prefetch_that_it_held_and_retries_from_its_own_hosts(capture):
    full = {"ready": level([0] * 12 + [9] + [0] * 12), "unacked": level([1] * 12 + [16] + [1] * 12)}
    retries = [count // 3 for count in WORK]
    broker = celery_broker(added(WORK, retries), **full)
    broker.channel(CELERY, "10.0.0.1", published=WORK)
    broker.channel(CELERY, "10.0.1.2", published=retries)
    captured = capture(broker)
    assert captured.messages() == {"to-celery": sum(WORK)}
    [group] = captured.consumers.values()
    settings = group["framework"]["celery"]
    assert settings["worker_concurrency"] * settings["worker_prefetch_multiplier"] == 8
    assert group["retry"]["via"] == {"using": "due_in"}
    assert "pidbox" not in captured.file.with_name("topology.json").read_text()
    assert captured.run()["consumers.celery.failed"] == pytest.approx(sum(retries), rel=0.2)


def test_groups_follow_processes_settings_and_time(capture):
    broker = work_queue()
    broker.queue("mail", FEW)
    broker.queue("late", arguments={"x-expires": 1000})
    broker.consumer("late", **{"from": 60})
    broker.queue("sms", FEW)
    broker.consumer("work", **{"from": 30, "until": 90})
    broker.consumer("work", prefetch=5)
    process = broker.channel()
    broker.consumer("mail", process)
    broker.consumer("sms", broker.channel(connection=process["connection"]))
    captured = capture(broker)
    counts = {name: group["count"] for name, group in captured.consumers.items()}
    assert counts == {"work": 2, "work-2": 1, "mail+sms": 1, "late": 0}
    figures = captured.run()
    assert figures["consumers.work.instances.mean"] == pytest.approx(2.5, abs=0.01)
    assert figures["consumers.late.disconnects"] == 0


@pytest.mark.parametrize(
    ("client", "framework"),
    [
        ({"product": "RabbitMQ", "connection_name": "rabbitConnectionFactory#5e:0"}, "spring"),
        ({"product": "RabbitMQ", "client_api": "MassTransit"}, "masstransit"),
        ({"product": "php-amqp"}, "symfony"),
    ],
)
def test_a_framework_is_known_by_its_client(capture, client, framework):
    broker = MadeUpBroker()
    channel = broker.channel(client, acked=FEW)
    if framework == "symfony":
        broker.queue("work", published=counter(FEW), got=counter(FEW), acked=counter(FEW))
    else:
        broker.queue("work", FEW)
        broker.consumer("work", channel, prefetch=4)
    captured = capture(broker)
    assert framework in captured.consumers["work"]["framework"]
    assert captured.run()["total.completed"] == pytest.approx(sum(FEW), rel=0.2)


def handlings_of(counts):
    times = [5 * interval + n / 100 for interval, count in enumerate(counts) for n in range(count)]
    return [{"published_at": at, "duration": 0.1 + n % 2 / 5} for n, at in enumerate(times)]


def test_measured_arrivals_and_durations_are_replayed(capture):
    broker = work_queue()
    broker.durations("work", handlings=handlings_of(WORK))
    figures = capture(broker).run()
    assert figures["total.generated"] == sum(WORK)
    assert figures["consumers.work.busy_share"] == pytest.approx(
        0.1 * sum(WORK) / SECONDS, rel=0.01
    )
    # They come in batches, which the counters alone would not show.
    assert figures["total.wait_ms.p50"] > 300


def test_a_sample_of_the_arrivals_is_not_replayed(capture):
    broker = work_queue()
    broker.durations("work", handlings=handlings_of(WORK)[::3])
    captured = capture(broker)
    assert captured.messages() == {"to-work": sum(WORK)}
    assert "are not replayed" in captured.text
    assert "samples" in captured.consumers["work"]["service"]


def test_a_histogram_keeps_its_mean(capture):
    broker = work_queue()
    buckets = [
        {"up_to": 0.1, "count": 50},
        {"up_to": 1, "count": 45},
        {"up_to": "+Inf", "count": 5},
    ]
    broker.durations("work", buckets=buckets, mean=0.25)
    assert capture(broker).run()["consumers.work.service_ms.mean"] == pytest.approx(250, rel=0.1)


def test_failures_in_the_durations_tell_celerys_retries_from_new_tasks(capture):
    tasks = [{**each, "started_at": each["published_at"]} for each in handlings_of(WORK)]
    failing = tasks[: len(tasks) // 2 : 2]
    retries = [
        {**each, "started_at": each["started_at"] + each["duration"] + 2} for each in failing
    ]
    for each in failing:
        each["failed"] = True
    again = [sum(each["started_at"] // 5 == i for each in retries) for i in range(INTERVALS)]
    broker = celery_broker(added(WORK, again))
    broker.durations("celery", handlings=tasks + retries)
    captured = capture(broker)
    assert captured.consumers["celery"]["retry"]["delay"] == "2s"
    figures = captured.run()
    assert (figures["total.generated"], figures["consumers.celery.failed"]) == (
        len(tasks),
        len(retries),
    )


@pytest.mark.parametrize("name", ['../a: "b" #c\td*, {e}=', "null", "1.5", "zürich.count"])
def test_a_name_stays_text(capture, tmp_path, name):
    broker = work_queue(FEW, name, vhost="shop: #1")
    broker.consumer(name, **{"from": 60})
    broker.durations(name, handlings=handlings_of(FEW))
    assert capture(broker).run()[f"queues.{name}.acked"] == sum(FEW)
    assert [path.name for path in tmp_path.iterdir()] == ["captured"]


def test_without_counters_the_rate_is_called_a_guess(capture):
    broker = work_queue(None)
    broker.seen["gaps"].append({"subject": "counters", "text": "Metrics are off."})
    captured = capture(broker, is_fitted=True)
    assert re.search(r"rate: 1/s +# assumed", captured.text)
    assert "# Metrics are off." in captured.text


def test_an_empty_broker_gives_a_scenario_that_runs(capture):
    assert capture(MadeUpBroker()).run()["total.generated"] == 0


def test_a_suggested_option_is_safe_to_paste_into_a_shell(tmp_path):
    work_queue(random_counts(0.5), name="a$(b);c", consumers=1).write(tmp_path / "captured")
    said = brokersim("capture", "--from-folder", tmp_path / "captured", "--no-plots")
    assert "'a$(b);c.ack=after'" in said.split()


def test_a_queue_s_name_may_be_another_s_and_a_key(capture):
    broker = MadeUpBroker()
    broker.exchange("", added(FEW, FEW, FEW))
    for name in ("orders", "orders.high", "orders.retry"):
        broker.queue(name, FEW)
        broker.consumer(name)
    captured = capture(broker)
    assert {name: group["queue"] for name, group in captured.consumers.items()} == {
        "orders": "orders",
        "orders.high": "orders.high",
        "orders-retry": "orders.retry",
    }
    figures = captured.run("--set", "consumers.orders-retry.count=3")
    assert figures["consumers.orders-retry.instances.mean"] == pytest.approx(3, abs=0.01)
