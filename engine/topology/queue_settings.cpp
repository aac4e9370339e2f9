#include "engine/topology/queue_settings.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "engine/amqp/erlang_terms.hpp"
#include "engine/amqp/refusals.hpp"
#include "engine/cluster/nodes.hpp"
#include "engine/topology/equivalence.hpp"
#include "engine/topology/setting_keys.hpp"

namespace brokersim::engine {
namespace {

constexpr std::int64_t kDefaultDeliveryLimit = 20;

bool can_be_replicated(const QueueDeclaration& declaration) {
  return declaration.durable && !declaration.exclusive && !declaration.auto_delete;
}

/// As x-queue-type this word means the default, yet a redeclaration must repeat it.
bool is_undefined(const Field& type) { return type == Field{std::string("undefined")}; }

/// A setting's two sources: the argument x-KEY and the policy key KEY.
class SettingSources {
 public:
  SettingSources(const Table& arguments, Table definition)
      : arguments_(arguments), definition_(std::move(definition)) {}

  template <typename T>
  [[nodiscard]] std::optional<T> argument(const std::string& key) const {
    const T* value = find_as<T>(arguments_, "x-" + key);
    return value != nullptr ? std::optional(*value) : std::nullopt;
  }

  template <typename T>
  [[nodiscard]] std::optional<T> policy(const std::string& key) const {
    const T* value = find_as<T>(definition_, key);
    return value != nullptr ? std::optional(*value) : std::nullopt;
  }

  [[nodiscard]] std::optional<std::int64_t> stricter(const std::string& key) const {
    const auto own = argument<std::int64_t>(key);
    const auto imposed = policy<std::int64_t>(key);
    if (own && imposed) return stricter_limit(*own, *imposed);
    return own ? own : imposed;
  }

  [[nodiscard]] std::optional<std::string> argument_first(const std::string& key) const {
    const auto own = argument<std::string>(key);
    return own ? own : policy<std::string>(key);
  }

  template <typename T = std::string>
  [[nodiscard]] std::optional<T> policy_first(const std::string& key) const {
    const auto imposed = policy<T>(key);
    return imposed ? imposed : argument<T>(key);
  }

 private:
  const Table& arguments_;
  Table definition_;
};

void add_classic_settings(const SettingSources& sources, QueueSettings& settings) {
  const auto overflow = sources.argument_first("overflow");
  if (overflow == "reject-publish") settings.overflow = Overflow::reject_publish;
  if (overflow == "reject-publish-dlx") settings.overflow = Overflow::reject_publish_dlx;
  if (const auto highest = sources.argument<std::int64_t>("max-priority")) {
    // Even a maximum of 0 gives two levels.
    settings.max_priority = static_cast<std::uint8_t>(std::max<std::int64_t>(*highest, 1));
  }
}

Locator locator_of(const SettingSources& sources, Version version) {
  auto name = sources.policy_first("queue-leader-locator");
  if (!name) {
    name = version == Version::v3_13 ? sources.argument_first("queue-master-locator")
                                     : sources.policy_first("queue-master-locator");
  }
  if (!name || name == "client-local") return Locator::client_local;
  return name == "random" ? Locator::random : Locator::balanced;
}

std::optional<Mirroring> mirroring_of(const SettingSources& sources) {
  const auto mode = sources.policy<std::string>("ha-mode");
  if (!mode) return std::nullopt;
  Mirroring mirroring{
      .syncs_automatically = sources.policy<std::string>("ha-sync-mode") == "automatic",
      .promotes_unsynced_on_shutdown =
          sources.policy<std::string>("ha-promote-on-shutdown") == "always",
      .promotes_unsynced_on_failure =
          sources.policy<std::string>("ha-promote-on-failure") != "when-synced"};
  // The mode may come from one policy, and ha-params from an operator policy that it overrules.
  if (mode == "all") return mirroring;
  mirroring.copies = sources.policy<std::int64_t>("ha-params");
  for (const Field& node : sources.policy<Array>("ha-params").value_or(Array{})) {
    mirroring.nodes.push_back(*node.as<std::string>());
  }
  return mirroring;
}

IndexVersion index_version_of(const SettingSources& sources, Version version) {
  const std::int64_t chosen =
      sources.argument<std::int64_t>("queue-version")
          .value_or(sources.policy<std::int64_t>("queue-version").value_or(1));
  return version == Version::v3_13 && chosen == 1 ? IndexVersion::v1 : IndexVersion::v2;
}

std::optional<std::int64_t> delivery_limit_of(const SettingSources& sources, Version version) {
  const auto limit = sources.stricter("delivery-limit");
  if (version != Version::v3_13) {
    return limit && *limit < 0 ? std::nullopt
                               : std::optional(limit.value_or(kDefaultDeliveryLimit));
  }
  // 3.13 uses a negative limit as it is, so the first return exceeds it.
  return sources.argument<std::int64_t>("delivery-limit").value_or(0) < 0 ? 0 : limit;
}

void add_quorum_settings(const SettingSources& sources, Version version, QueueSettings& settings) {
  // reject-publish-dlx is accepted, but means drop-head.
  if (sources.policy_first("overflow") == "reject-publish") {
    settings.overflow = Overflow::reject_publish;
  }
  settings.dead_letters_at_least_once =
      settings.dead_letter_exchange && settings.overflow == Overflow::reject_publish &&
      sources.argument_first("dead-letter-strategy") == "at-least-once";
  settings.delivery_limit = delivery_limit_of(sources, version);
  if (const auto imposed = sources.policy<std::int64_t>("expires");
      imposed && version == Version::v3_13) {
    settings.expires_ms = imposed;
  }
  std::int64_t& group_size = settings.placement.group_size;
  group_size = sources.argument<std::int64_t>("quorum-initial-group-size").value_or(group_size);
}

/// For a stream a policy overrules the argument, even if it is the looser of the two.
void add_stream_settings(const SettingSources& sources, QueueSettings& settings) {
  const auto number = [&](const std::string& key) {
    return sources.policy_first<std::int64_t>(key);
  };
  StreamSettings& stream = settings.stream;
  settings.max_length_bytes = number("max-length-bytes");
  if (const auto age = age_of(sources.policy_first("max-age").value_or(""))) {
    stream.max_age_ms = *age / kMillisecond;
  }
  stream.segment_bytes = number("stream-max-segment-size-bytes").value_or(stream.segment_bytes);
  stream.filter_bytes =
      static_cast<std::uint32_t>(number("stream-filter-size-bytes").value_or(stream.filter_bytes));
  settings.placement.group_size =
      std::max<std::int64_t>(number("initial-cluster-size").value_or(kMostNodes), 1);
}

ReplyText reply_to_bad_value(const Resource& queue, const QueueArgument& argument,
                             const Field& value) {
  const std::string_view key = argument.name;
  if (key == "x-dead-letter-exchange") return invalid_exchange_name(key, queue, value);
  if (key == "x-max-age" &&
      code_for_bad_age(value, ReplyCode::precondition_failed) == ReplyCode::internal_error) {
    return kCrash;
  }
  const std::string reason = argument.rule.erlang_complaint(
      value, fmt::format(fmt::runtime(argument.reason), erlang_text_of(value)));
  if (key == "x-stream-max-segment-size-bytes" && reason.starts_with("{value_too_large")) {
    return on_wire("Exceeded max value for {}", key);
  }
  return invalid_argument(key, queue, reason);
}

}  // namespace

QueueDeclaration as_recorded(QueueDeclaration declaration, QueueType default_type) {
  declaration.durable = declaration.durable && !declaration.exclusive;
  const Field* named = find(declaration.arguments, "x-queue-type");
  const QueueType type = can_be_replicated(declaration) ? default_type : QueueType::classic;
  if (named == nullptr || (type != QueueType::classic && is_undefined(*named))) {
    set(declaration.arguments, "x-queue-type", {std::string(name_of(type))});
  }
  return declaration;
}

QueueType type_of(const QueueDeclaration& declaration) {
  const auto* name = find_as<std::string>(declaration.arguments, "x-queue-type");
  return queue_type_named(name != nullptr ? *name : "").value_or(QueueType::classic);
}

std::string noun_for(QueueType type) {
  return type == QueueType::stream ? "stream" : fmt::format("{} queue", name_of(type));
}

Status check_new_queue(const Resource& queue, const QueueDeclaration& declaration,
                       Version version) {
  const auto invalid = [&](std::string_view subject, std::string_view why, ReplyText reply) {
    const ReplyCode code =
        reply.text.empty() ? ReplyCode::internal_error : ReplyCode::precondition_failed;
    return refuse(code, std::move(reply), "queue '{}': {} {}", declaration.name, subject, why);
  };
  const Table& arguments = declaration.arguments;
  const QueueType type = type_of(declaration);
  for (const QueueArgument& argument : known_queue_arguments(version)) {
    const Field* value = find(arguments, argument.name);
    if (value == nullptr || (argument.name == "x-queue-type" && is_undefined(*value))) continue;
    if (!argument.types.has(type)) {
      return invalid(argument.name, fmt::format("is not for {}s", noun_for(type)),
                     foreign_argument(argument.name, queue, name_of(type)));
    }
    if (const auto complaint = argument.rule.complaint(*value)) {
      return invalid(argument.name, *complaint, reply_to_bad_value(queue, argument, *value));
    }
  }
  if (const char* key = "x-dead-letter-routing-key";
      find(arguments, key) != nullptr && find(arguments, "x-dead-letter-exchange") == nullptr) {
    return invalid(key, "needs x-dead-letter-exchange",
                   invalid_argument(key, queue, "routing_key_but_no_dlx_defined"));
  }
  if (type != QueueType::classic && !can_be_replicated(declaration)) {
    const char* property = declaration.exclusive ? "exclusive-owner" : "non-durable";
    return invalid("a " + noun_for(type), "must be durable, and neither exclusive nor auto-delete",
                   on_wire("invalid property '{}' for {}",
                           declaration.auto_delete ? "auto-delete" : property, queue.in_full()));
  }
  // Other types ignore this argument, and a redeclaration need not repeat it.
  const Field* filter_size = find(arguments, "x-stream-filter-size-bytes");
  if (type == QueueType::stream && filter_size != nullptr) {
    const FieldRule& rule = find_policy_key("stream-filter-size-bytes", version)->rule;
    if (const auto complaint = rule.complaint(*filter_size)) {
      return invalid("x-stream-filter-size-bytes", *complaint,
                     on_wire("Invalid value for  x-stream-filter-size-bytes"));
    }
  }
  return {};
}

Status check_redeclaration(const Resource& queue, const QueueDeclaration& existing,
                           const QueueDeclaration& again, Version version) {
  Equivalence equivalence(queue);
  equivalence.compare("durable", {existing.durable}, {again.durable});
  equivalence.compare("auto_delete", {existing.auto_delete}, {again.auto_delete});
  for (const QueueArgument& argument : known_queue_arguments(version)) {
    if (!argument.types.has(type_of(existing))) continue;
    equivalence.compare_argument(argument.name, existing.arguments, again.arguments);
  }
  return equivalence.verdict();
}

QueueSettings effective_settings(const QueueDeclaration& declaration,
                                 const AppliedPolicies& policies, Version version) {
  const SettingSources sources(declaration.arguments, policies.definition());
  QueueSettings settings{
      .type = type_of(declaration),
      .durable = declaration.durable,
      .exclusive = declaration.exclusive,
      .auto_delete = declaration.auto_delete,
      .message_ttl_ms = sources.stricter("message-ttl"),
      .expires_ms = sources.stricter("expires"),
      .max_length = sources.stricter("max-length"),
      .max_length_bytes = sources.stricter("max-length-bytes"),
      .dead_letter_exchange = sources.argument_first("dead-letter-exchange"),
      .dead_letter_routing_key = sources.argument_first("dead-letter-routing-key"),
      .consumer_timeout_ms = sources.stricter("consumer-timeout"),
      .single_active_consumer = sources.argument<bool>("single-active-consumer").value_or(false)};
  settings.placement.locator = locator_of(sources, version);
  if (policies.policy) settings.policy = policies.policy->name;
  if (policies.operator_policy) settings.operator_policy = policies.operator_policy->name;
  if (settings.type == QueueType::quorum) {
    add_quorum_settings(sources, version, settings);
  } else if (settings.type == QueueType::stream) {
    add_stream_settings(sources, settings);
  } else {
    add_classic_settings(sources, settings);
    settings.placement.index = index_version_of(sources, version);
    if (!settings.exclusive) settings.placement.mirroring = mirroring_of(sources);
  }
  return settings;
}

}  // namespace brokersim::engine
