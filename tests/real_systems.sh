# The commands of ./dev that check brokersim against real brokers and clients, outside CI. It is
# sourced from the top of the source tree.
# shellcheck shell=bash disable=SC2154

# need_rabbitmq RELEASE
need_rabbitmq() {
  need_from_conda_forge "build/rabbitmq-$1" "rabbitmq-server=$1"
}

# start_nodes PORT...: throwaway nodes of RabbitMQ 4.2.5, which are wiped when ./dev ends.
start_nodes() {
  export RABBITMQ_PREFIX=$PWD/build/rabbitmq-4.2.5 TMPDIR=$PWD/build
  node_ports=("$@")
  trap 'for port in "${node_ports[@]}"; do tests/differential/node wipe "$port"; done' EXIT
  for port; do tests/differential/node start "$port"; done
}

bench_serve() {
  need "${program_packages[@]}"
  need_rabbitmq 4.2.5
  build_release brokersim
  build release serve_load
  RABBITMQ_PREFIX=$PWD/build/rabbitmq-4.2.5 TMPDIR=$PWD/build python3 -B bench/serve/beside_rabbitmq.py \
    --binary build/release/brokersim --client build/release/bench/serve/serve_load "$@"
}

run_clients() {
  need "${program_packages[@]}" python3-celery=python:celery python3-pika=python:pika python3-pytest=python:pytest \
    default-jdk-headless=command:javac librabbitmq-client-java=header:../share/java/amqp-client.jar \
    libslf4j-java=header:../share/java/slf4j-nop.jar php-cli=command:php php-amqplib=header:../share/php/PhpAmqpLib \
    ruby-bunny=header:../share/doc/ruby-bunny npm=command:npm golang-go=command:go \
    golang-github-rabbitmq-amqp091-go-dev=header:../share/gocode/src/github.com/rabbitmq/amqp091-go \
    golang-uber-goleak-dev=header:../share/gocode/src/go.uber.org/goleak
  build_release brokersim
  BROKERSIM=$PWD/build/release/brokersim "$(python_with celery pika pytest)" -B -m pytest -q \
    tests/serve/clients/real_clients.py "$@"
}

run_validate() {
  need "${program_packages[@]}" "${plot_packages[@]}"
  need_rabbitmq 4.2.5
  build_release brokersim
  start_nodes 5771
  BROKERSIM_URL=amqp://127.0.0.1:5771 "$(python_with matplotlib)" -B bench/validate.py \
    --binary build/release/brokersim --output results/validation "$@"
}

run_validate_cluster() {
  need "${program_packages[@]}" python3=command:python3
  need_rabbitmq 4.2.5
  build_release cluster_player
  python3 -B bench/cluster/validate_cluster.py --player build/release/bench/cluster/cluster_player \
    --rabbitmq build/rabbitmq-4.2.5 "$@"
}

run_validate_relays() {
  need "${program_packages[@]}" python3-pika=python:pika python3-yaml=python:yaml
  need_rabbitmq 4.2.5
  build_release brokersim
  export RABBITMQ_ENABLED_PLUGINS=rabbitmq_shovel_management,rabbitmq_federation_management
  start_nodes 5861 5862
  "$(python_with pika yaml)" -B bench/relays/check_relays.py --binary build/release/brokersim \
    --ports 5861 5862 "$@"
}

run_differential() {
  local release=4.2.5
  if [[ " $* " =~ \ --version[\ =]3\.13\  ]]; then release=3.13.7; fi
  need "${program_packages[@]}" python3-pika=python:pika python3-yaml=python:yaml
  need_rabbitmq "$release"
  build_release brokersim
  "$(python_with pika yaml)" tests/differential/run.py --binary "$PWD/build/release/brokersim" \
    --rabbitmq "$PWD/build/rabbitmq-$release" "$@"
}

run_frameworks() {
  need "${program_packages[@]}" python3-celery=python:celery python3-yaml=python:yaml php-cli=command:php \
    php-amqp=header:../share/doc/php-amqp \
    php-symfony-amqp-messenger=header:../share/php/Symfony/Component/Messenger/Bridge/Amqp \
    php-symfony-console=header:../share/php/Symfony/Component/Console \
    php-symfony-framework-bundle=header:../share/php/Symfony/Bundle/FrameworkBundle
  need_rabbitmq 4.2.5
  build_release brokersim
  start_nodes 5781
  "$(python_with celery yaml)" -B tests/frameworks/measure.py --binary build/release/brokersim --port 5781 "$@"
}

run_capture() {
  need "${program_packages[@]}" python3-celery=python:celery python3-pika=python:pika python3-yaml=python:yaml
  need_rabbitmq 4.2.5
  build_release brokersim
  export PYTHONPATH=$PWD/tests/frameworks
  start_nodes 5783
  "$(python_with celery pika yaml)" -B tests/capture/real/measure.py --binary build/release/brokersim --port 5783 "$@"
}

run_record_log() {
  need "${program_packages[@]}" python3-pytest=python:pytest
  need_from_conda_forge build/librdkafka python-confluent-kafka=2.14.0 python
  build_release brokersim
  build/librdkafka/bin/python -B tests/log/record.py "$@"
  BROKERSIM=$PWD/build/release/brokersim "$(python_with pytest)" -B -m pytest -q tests/log/test_recorded.py
}
