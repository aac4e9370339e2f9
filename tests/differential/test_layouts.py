"""Random conversations give the same transcript on a lone node and on clusters."""

import os

import pytest
from generator import generate
from program import run_program
from stream_generator import generate_with_streams

FIRST = int(os.environ.get("BROKERSIM_FIRST_SEED", "1"))
COUNT = int(os.environ.get("BROKERSIM_SCRIPTS", "20"))


def transcript(file, *options):
    return run_program("script", file, *options).stdout.splitlines()


@pytest.mark.parametrize("make", [generate, generate_with_streams])
@pytest.mark.parametrize("seed", range(FIRST, FIRST + COUNT))
def test_nodes_change_no_answer(seed, make, tmp_path):
    file = tmp_path / "script.yaml"
    file.write_text(make(seed, "3.13" if seed % 4 == 0 else "4.2").text())
    alone = transcript(file)
    assert transcript(file, "--nodes", "1") == alone
    assert transcript(file, "--nodes", "3") == alone
