"""Simulates RabbitMQ from Python, by running the program `brokersim`.

    result = brokersim.compare("shop.yaml", vary={"consumers.workers.prefetch": [1, 10, 100]})
    result.metrics          # a tidy pandas frame: run, metric, value, ci95
    result.plot("latency")  # a matplotlib figure

pandas and matplotlib are imported only when a table or a plot is asked for.
"""

from brokersim.errors import BadInputError, BrokersimError
from brokersim.experiments import compare, run, sweep, tune
from brokersim.result import Result, load
from brokersim.server import Server, serve

__all__ = [
    "BadInputError",
    "BrokersimError",
    "Result",
    "Server",
    "compare",
    "load",
    "run",
    "serve",
    "sweep",
    "tune",
]
