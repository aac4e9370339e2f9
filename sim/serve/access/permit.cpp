#include "sim/serve/access/permit.hpp"

#include <array>
#include <utility>

#include "engine/amqp/refusals.hpp"
#include "engine/core/overloaded.hpp"
#include "engine/inspector.hpp"

namespace brokersim::serve {
namespace {

using engine::Status;

constexpr std::array kRightNames{"configure", "write", "read"};

engine::Pattern pattern_of(const std::string& expression) {
  return engine::Pattern(expression.empty() ? "^$" : expression);
}

std::string expanded(std::string text, std::string_view variable, std::string_view value) {
  for (std::size_t at = text.find(variable); at != std::string::npos;
       at = text.find(variable, at + value.size())) {
    text.replace(at, variable.size(), value);
  }
  return text;
}

}  // namespace

Permit::Permit(const Access& access, const engine::Broker& broker, std::string user,
               std::string vhost)
    : access_(&access), broker_(&broker), user_(std::move(user)), vhost_(std::move(vhost)) {}

void Permit::refresh() {
  if (std::exchange(revision_, access_->revision()) == access_->revision()) return;
  names_.clear();
  topics_.clear();
  for (const auto& [key, topic] : access_->topic_permissions()) {
    if (std::get<0>(key) != vhost_ || std::get<1>(key) != user_) continue;
    for (const std::string& expression : {std::string(), topic.write, topic.read}) {
      topics_[std::get<2>(key)].push_back(
          pattern_of(expanded(expanded(expression, "{username}", user_), "{vhost}", vhost_)));
    }
  }
  const auto granted = access_->permissions().find({vhost_, user_});
  const bool is_granted = granted != access_->permissions().end();
  may_do_anything_ = is_granted && granted->second == Permissions::all() && topics_.empty();
  if (!is_granted || may_do_anything_) return;
  const auto& [configure, write, read] = granted->second;
  names_ = {pattern_of(configure), pattern_of(write), pattern_of(read)};
}

Status Permit::check(const engine::Method& method) {
  refresh();
  if (may_do_anything_) return {};
  return std::visit(
      Overloaded{
          [&](const engine::Message& message) { return check_publish(message); },
          [&](const engine::ExchangeDeclaration& exchange) { return check_exchange(exchange); },
          [&](const engine::QueueDeclaration& queue) { return check_queue(queue); },
          [&](const engine::DeleteExchange& it) { return on_exchange(Right::configure, it.name); },
          [&](const engine::DeleteQueue& it) { return on_queue(Right::configure, it.name); },
          [&](const engine::PurgeQueue& it) { return on_queue(Right::read, it.name); },
          [&](const engine::Bind& bind) { return check_binding(bind.binding); },
          [&](const engine::Unbind& unbind) { return check_binding(unbind.binding); },
          [&](const engine::Subscription& it) { return on_queue(Right::read, it.queue); },
          [&](const engine::Get& get) {
            const bool is_by_name = get.queue == kNone<engine::QueueId>;
            return on_queue(Right::read, is_by_name ? get.name : broker_->name_of(get.queue));
          },
          [](const auto& /*free*/) { return Status(); },
      },
      method);
}

Status Permit::check_publish(const engine::Message& message) {
  refresh();
  if (may_do_anything_) return {};
  const std::string exchange(broker_->name_of(message.exchange));
  if (Status status = on_exchange(Right::write, exchange); !status.ok()) return status;
  return on_topic(Right::write, exchange, broker_->name_of(message.routing_key));
}

Status Permit::check_exchange(const engine::ExchangeDeclaration& declaration) const {
  if (declaration.passive) return {};
  Status status = on_exchange(Right::configure, declaration.name);
  const auto* alternate = engine::find_as<std::string>(declaration.arguments, "alternate-exchange");
  if (alternate == nullptr || broker_->inspector().exchange(vhost_, declaration.name))
    return status;
  if (status.ok()) status = on_exchange(Right::read, declaration.name);
  if (status.ok()) status = on_exchange(Right::write, *alternate);
  return status;
}

Status Permit::check_queue(const engine::QueueDeclaration& declaration) const {
  if (declaration.passive) return {};
  Status status = on_queue(Right::configure, declaration.name);
  const auto* target =
      engine::find_as<std::string>(declaration.arguments, "x-dead-letter-exchange");
  if (target == nullptr || broker_->inspector().queue(vhost_, declaration.name)) return status;
  if (status.ok()) status = on_queue(Right::read, declaration.name);
  if (status.ok()) status = on_exchange(Right::write, *target);
  return status;
}

Status Permit::check_binding(const engine::Binding& binding) const {
  Status status = binding.destination_type == engine::DestinationType::queue
                      ? on_queue(Right::write, binding.destination)
                      : on_exchange(Right::write, binding.destination);
  if (status.ok()) status = on_exchange(Right::read, binding.source);
  if (status.ok()) status = on_topic(Right::read, binding.source, binding.routing_key);
  return status;
}

Status Permit::on_exchange(Right right, std::string_view name) const {
  return on(right, "exchange", name.empty() ? "amq.default" : name);
}

Status Permit::on_queue(Right right, std::string_view name) const {
  if (name.starts_with("amq.rabbitmq.reply-to")) return {};
  return on(right, "queue", name.empty() ? "amq.gen-sim1A" : name);
}

Status Permit::on(Right right, std::string_view kind, std::string_view name) const {
  const auto index = static_cast<std::size_t>(right);
  // The engine drops line breaks from names, so they must not help a name to match.
  std::string plain(name);
  std::erase_if(plain, [](char letter) { return letter == '\n' || letter == '\r'; });
  if (!names_.empty() && names_[index].matches(plain)) return {};
  return refuse(engine::ReplyCode::access_refused,
                "{} access to {} '{}' in vhost '{}' refused for user '{}'", kRightNames[index],
                kind, plain, vhost_, user_);
}

Status Permit::on_topic(Right right, const std::string& exchange, std::string_view key) const {
  const auto index = static_cast<std::size_t>(right);
  const auto patterns = topics_.find(exchange);
  if (patterns == topics_.end() || patterns->second[index].matches(std::string(key))) return {};
  const auto existing = broker_->inspector().exchange(vhost_, exchange);
  if (!existing || existing->declaration->type != "topic") return {};
  return refuse(engine::ReplyCode::access_refused,
                "{} access to topic '{}' in exchange '{}' in vhost '{}' refused for user '{}'",
                kRightNames[index], key, exchange, vhost_, user_);
}

}  // namespace brokersim::serve
