#include <fmt/format.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "engine/cluster/nodes.hpp"
#include "sim/cli/commands.hpp"
#include "sim/input/yaml_parser.hpp"
#include "sim/script/script.hpp"

namespace brokersim::cli {

void add_script_command(CLI::App& app, ExitStatus& /*status*/) {
  CLI::App* command = app.add_subcommand(
      "script", "Play an AMQP conversation and print what RabbitMQ would answer");
  command->footer(
      "Example, as the contents of FILE:\n"
      "  steps:\n"
      "    - queue.declare: {queue: q, arguments: {x-message-ttl: 1000}}\n"
      "    - basic.publish: {routing_key: q, body: hello}\n"
      "    - wait: 2s\n"
      "    - basic.get: {queue: q}");
  const auto file = std::make_shared<std::string>();
  command->add_option("FILE", *file, "The conversation, in YAML")->required();
  const auto nodes = std::make_shared<std::optional<std::uint32_t>>();
  command
      ->add_option("--nodes", *nodes,
                   "Play it on a cluster of this many nodes, with the clients on the first and the "
                   "queues on the last")
      ->check(CLI::Range(1U, engine::kMostNodes));
  command->callback([file, nodes] { fmt::print("{}", script::play(read_yaml(*file), *nodes)); });
}

}  // namespace brokersim::cli
