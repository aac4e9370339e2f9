#include "sim/script/script.hpp"

#include "engine/core/overloaded.hpp"
#include "sim/script/client.hpp"
#include "sim/script/methods.hpp"
#include "sim/script/step.hpp"

namespace brokersim::script {
namespace {

engine::Result<Json> perform(const Step& step, Client& client, Time& now) {
  engine::Broker& broker = client.broker();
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
                 [&](const CloseConnection&) {
                   client.vhost_of(step);
                   client.close_connection(step.connection);
                 },
                 [&](const Wait& wait) { broker.advance(now += wait.duration); },
                 [&](const Restart&) { broker.restart(); },
                 [](const Method&) {},
             },
             step.action);
  if (!status.ok()) return status.refusal();
  return Json();
}

}  // namespace

std::string play(const YamlNode& script) {
  CheckedScript checked = check_script(script);
  engine::BrokerSettings settings = engine::settings_of(checked.version);
  if (!checked.has_delay_plugin) settings.exchange_types.remove("x-delayed-message");
  Client client(std::move(settings));
  Time now = 0;
  std::string lines;
  for (YamlNode& node : checked.steps) {
    client.names().resolve_all(node);
    Mistakes none;
    const Step step = read_step(node, none);
    const engine::Result<Json> result = perform(step, client, now);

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
