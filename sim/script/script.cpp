#include "sim/script/script.hpp"

#include <algorithm>

#include "engine/core/overloaded.hpp"
#include "sim/script/client.hpp"
#include "sim/script/methods.hpp"
#include "sim/script/step.hpp"

namespace brokersim::script {
namespace {

engine::Result<Json> perform(const Step& step, Client& client, Testbed& testbed) {
  engine::Broker& broker = testbed.broker();
  if (const auto* method = std::get_if<Method>(&step.action)) {
    return send_method(client, step, *method);
  }
  const auto vhost = [&] { return broker.vhost(step.vhost.value_or("/")); };
  engine::Status status;
  std::visit(Overloaded{
                 [&](const engine::Policy& policy) { status = broker.set_policy(vhost(), policy); },
                 [&](const ClearPolicy& policy) {
                   status = broker.clear_policy(vhost(), policy.name, policy.is_operator_policy);
                 },
                 [&](const CloseConnection&) { client.close_connection(step); },
                 [&](const Wait& wait) { testbed.wait(wait.duration); },
                 [&](const Restart&) { testbed.restart(); },
                 [](const Method&) {},
             },
             step.action);
  testbed.settle();
  if (!status.ok()) return status.refusal();
  return Json();
}

bool routes_locally(const YamlNode& node) {
  Mistakes none;
  const Step step = read_step(node, none);
  const auto* method = std::get_if<engine::Method>(std::get_if<Method>(&step.action));
  const auto* exchange = std::get_if<engine::ExchangeDeclaration>(method);
  return exchange != nullptr && exchange->type == "x-local-random";
}

}  // namespace

std::string play(const YamlNode& script, std::optional<std::uint32_t> nodes) {
  CheckedScript checked = check_script(script);
  engine::BrokerSettings settings = engine::settings_of(checked.version);
  if (!checked.has_delay_plugin) settings.exchange_types.remove("x-delayed-message");
  Testbed testbed(std::move(settings), {nodes, std::ranges::any_of(checked.steps, routes_locally)});
  Client client(testbed);
  std::string lines;
  for (YamlNode& node : checked.steps) {
    client.names().resolve_all(node);
    Mistakes none;
    const Step step = read_step(node, none);
    const engine::Result<Json> result = perform(step, client, testbed);

    Json entry = {{"step", step.name}};
    if (!result.ok()) {
      entry["error"] = describe_refusal(result.refusal());
    } else if (!result.value().is_null()) {
      entry["reply"] = result.value();
    }
    client.add_events(entry);
    client.names().show_all(entry);
    lines += (lines.empty() ? "\n" : ",\n") + entry.dump();
  }
  return "{\"steps\": [" + lines + "\n]}\n";
}

}  // namespace brokersim::script
