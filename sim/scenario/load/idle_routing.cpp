#include <fmt/format.h>

#include <map>
#include <string>
#include <utility>

#include "sim/input/suggestion.hpp"
#include "sim/scenario/load/readers.hpp"
#include "sim/scenario/survey.hpp"

namespace brokersim {
namespace {

/// The type that decides where a message goes, after any delay.
std::string routing_type(const engine::ExchangeDeclaration& exchange) {
  const auto* delayed = engine::find_as<std::string>(exchange.arguments, "x-delayed-type");
  return exchange.type == "x-delayed-message" && delayed != nullptr ? *delayed : exchange.type;
}

class IdleRouting {
 public:
  explicit IdleRouting(Loading& loading) : loading_(loading) {}

  void add(const ExchangeSpec& spec) {
    const engine::ExchangeDeclaration& exchange = spec.declaration;
    if (!exchanges_.try_emplace({spec.vhost, exchange.name}, &exchange).second) return;
    const auto warn = [&](std::string text) {
      loading_.warn("no-effect", "exchanges." + spec.id, std::move(text));
    };
    const bool hashes = routing_type(exchange) == "x-consistent-hash";
    for (const auto& [key, value] : exchange.arguments) {
      if (key == "x-delayed-type" && exchange.type != "x-delayed-message") {
        warn(key + " is ignored unless the type is x-delayed-message");
      } else if ((key == "hash-header" || key == "hash-property") && !hashes) {
        warn(key + " is ignored unless the type is x-consistent-hash");
      } else if (key == "hash-property") {
        warn(
            "simulated messages have no such property, so hash-property sends them all to one "
            "queue; use hash-header, with a header that varies");
      }
    }
  }

  void check(const BindingSpec& spec) {
    const engine::Binding& binding = spec.binding;
    if (binding.arguments.empty()) return;
    const std::string subject = fmt::format("bindings.{}.{}", binding.source, binding.destination);
    const std::string name =
        fmt::format("the binding from {} to {}", binding.source, binding.destination);
    const auto* source = find(spec.vhost, binding.source);
    if (source != nullptr ? routing_type(*source) != "headers"
                          : binding.source != "amq.headers" && binding.source != "amq.match") {
      // With a key as well, it may be written to serve several types of exchange.
      if (!binding.routing_key.empty() && engine::find(binding.arguments, "x-match") == nullptr)
        return;
      return loading_.warn(
          "no-effect", subject,
          "the arguments of " + name + " are ignored: only a headers exchange reads them");
    }
    const auto* mode = engine::find_as<std::string>(binding.arguments, "x-match");
    const bool matches_x = mode != nullptr && mode->ends_with("-with-x");
    for (const auto& [key, value] : binding.arguments) {
      if (key == "x-match") continue;
      if (mode == nullptr && (key == "match" || closest(key, {"x-match"}) != nullptr)) {
        loading_.warn(
            "no-effect", subject,
            fmt::format("{} does not say how {} matches; did you mean x-match?", key, name));
      } else if (key.starts_with("x-") && !matches_x) {
        loading_.warn(
            "no-effect", subject,
            fmt::format("{} ignores {}, unless x-match is all-with-x or any-with-x", name, key));
      } else if (value.as<engine::Array>() != nullptr || value.as<engine::Table>() != nullptr) {
        loading_.warn("constant-value", subject,
                      fmt::format("{} matches {} only against that whole list or table; to match "
                                  "any of several values, add a binding for each",
                                  name, key));
      }
    }
  }

  void check(const std::string& subject, const std::string& vhost, const MessageSpec& message) {
    const auto* exchange = find(vhost, message.exchange);
    if (exchange == nullptr || routing_type(*exchange) != "x-consistent-hash") return;
    const auto* header = engine::find_as<std::string>(exchange->arguments, "hash-header");
    if (header == nullptr || engine::find(message.headers, *header) != nullptr) return;
    loading_.warn("constant-value", subject + ".headers",
                  fmt::format("its messages lack the header {}, which exchange {} hashes, so they "
                              "all go to one queue",
                              *header, exchange->name));
  }

 private:
  [[nodiscard]] const engine::ExchangeDeclaration* find(const std::string& vhost,
                                                        const std::string& name) const {
    const auto found = exchanges_.find({vhost, name});
    return found != exchanges_.end() ? found->second : nullptr;
  }

  Loading& loading_;
  std::map<std::pair<std::string, std::string>, const engine::ExchangeDeclaration*> exchanges_;
};

}  // namespace

void warn_of_idle_routing(Loading& loading) {
  const Topology whole = whole_topology(loading.scenario);
  IdleRouting idle(loading);
  for (const ExchangeSpec& exchange : whole.exchanges) idle.add(exchange);
  for (const BindingSpec& binding : whole.bindings) idle.check(binding);
  for (const ProducerSpec& producer : loading.scenario.producers) {
    idle.check("producers." + producer.client.id, producer.client.vhost, producer.message);
  }
  for (const ConsumerSpec& consumer : loading.scenario.consumers) {
    for (std::size_t i = 0; i < consumer.publishes.size(); ++i) {
      idle.check(fmt::format("consumers.{}.publishes.{}", consumer.client.id, i),
                 consumer.client.vhost, consumer.publishes[i]);
    }
  }
}

}  // namespace brokersim
