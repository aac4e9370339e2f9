"""Measures `brokersim serve` beside a real RabbitMQ, for the tables of docs/serve.md."""

import argparse
import os
import resource
import socket
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

NODE = Path(__file__).parents[2] / "tests" / "differential" / "node"
IDLE_S = 5
STARTS = 9
PATIENCE_S = 120
LONG_LOADS = {
    "queues": (1_000_000, "queues declared and deleted"),
    "messages": (10_000_000, "messages"),
    "distinct": (10_000_000, "messages, each with its own routing key, header and reply-to"),
    "visits": (100_000, "connections, one after another"),
}


@dataclass
class Broker:
    pid: int
    port: int
    ready_s: float

    def memory_mb(self) -> float:
        pages = int(Path(f"/proc/{self.pid}/statm").read_text().split()[1])
        return pages * resource.getpagesize() / 1e6

    def cpu_s(self) -> float:
        """User and system time, of all its threads."""
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def seconds_until_ready(port: int, started: float) -> float:
    """Until it answers AMQP's protocol header."""
    while (waited := time.perf_counter() - started) < PATIENCE_S:
        try:
            with socket.create_connection(("127.0.0.1", port), PATIENCE_S) as client:
                client.sendall(b"AMQP\0\0\x09\x01")
                if client.recv(1):
                    return time.perf_counter() - started
        except OSError:
            # Asking takes CPU from the broker, so the pauses grow with the wait.
            time.sleep(max(0.0002, waited / 50))
    raise SystemExit(f"nothing answers on port {port}")


def require_free(port: int) -> None:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        raise SystemExit(f"port {port} is taken; choose another with --port") from error


@contextmanager
def served(binary: Path, port: int) -> Iterator[Broker]:
    require_free(port)
    command = [str(binary), "serve", "--port", str(port), "--http-port", "0"]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            yield Broker(process.pid, port, seconds_until_ready(port, started))
        finally:
            process.terminate()


@contextmanager
def real(port: int) -> Iterator[Broker]:
    require_free(port)
    started = time.perf_counter()
    try:
        with subprocess.Popen([NODE, "start", str(port)]):
            ready_s = seconds_until_ready(port, started)
        folder = Path(os.environ.get("TMPDIR", "/tmp")) / "rabbitmq-nodes" / str(port)
        yield Broker(int((folder / "pid").read_text()), port, ready_s)
    finally:
        subprocess.run([NODE, "wipe", str(port)], check=True)


def load(client: Path, broker: Broker, name: str, count: int) -> list[tuple[float, float]]:
    """The broker's CPU time and memory after each tenth."""
    command = [str(client), str(broker.port), name, str(count)]
    samples = []
    with subprocess.Popen(command, 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin is not None
        assert process.stdout is not None
        for _ in process.stdout:
            samples.append((broker.cpu_s(), broker.memory_mb()))
            process.stdin.write(b"\n")
    if process.returncode != 0:
        raise SystemExit(f"the load '{name}' failed")
    return samples


def compared(client: Path, broker: Broker, scale: float) -> list[float]:
    time.sleep(IDLE_S)
    idle_mb = broker.memory_mb()
    count = round(1_000_000 * scale)
    # The first tenth warms up.
    (first_s, _), *_, (last_s, _) = load(client, broker, "messages", count)
    connected_mb = load(client, broker, "connections", round(5000 * scale))[-1][1]
    return [broker.ready_s * 1000, idle_mb, 0.9 * count / (last_s - first_s), connected_mb]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, required=True)
    parser.add_argument("--client", type=Path, required=True, help="serve_load")
    parser.add_argument("--port", type=int, default=5791)
    parser.add_argument("--scale", type=float, default=1, help="multiplies every count")
    args = parser.parse_args()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 20_000), most_files))

    starts = []
    for _ in range(STARTS - 1):
        with served(args.binary, args.port) as broker:
            starts.append(broker.ready_s)
    with served(args.binary, args.port) as broker:
        broker.ready_s = statistics.median([*starts, broker.ready_s])
        ours = compared(args.client, broker, args.scale)
    with real(args.port) as broker:
        theirs = compared(args.client, broker, args.scale)
    rows = [
        "Time to ready, ms",
        "Idle memory, MB",
        "Messages for each second of server CPU",
        f"Memory with {round(5000 * args.scale):,} connections, MB",
    ]
    print("| | `serve` | RabbitMQ | Ratio |\n|---|---:|---:|---:|")
    for row, one, other in zip(rows, ours, theirs, strict=True):
        digits = 1 if one < 100 else 0
        ratio = f"{one / other:.1f}" if one > other else f"1/{other / one:.1f}"
        print(f"| {row} | {one:,.{digits}f} | {other:,.0f} | {ratio} |", flush=True)

    print(
        "\n| Memory of `serve` in MB, through | After a tenth | Half | All |\n|---|---:|---:|---:|"
    )
    for name, (whole, label) in LONG_LOADS.items():
        count = round(whole * args.scale)
        with served(args.binary, args.port) as broker:
            samples = load(args.client, broker, name, count)
        cells = " | ".join(f"{samples[tenth][1]:.1f}" for tenth in (0, 4, 9))
        print(f"| {count:,} {label} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
