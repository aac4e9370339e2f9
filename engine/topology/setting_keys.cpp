#include "engine/topology/setting_keys.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace brokersim::engine {
namespace {

constexpr QueueTypeSet kNotStreams{.classic = true, .quorum = true};
constexpr QueueTypeSet kClassicOnly{.classic = true};
constexpr QueueTypeSet kQuorumOnly{.quorum = true};
constexpr QueueTypeSet kStreamsOnly{.stream = true};
constexpr QueueTypeSet kReplicated{.quorum = true, .stream = true};
constexpr QueueTypeSet kAllTypes{.classic = true, .quorum = true, .stream = true};

/// In the order of QueueType.
constexpr std::array<std::string_view, 3> kQueueTypeNames = {"classic", "quorum", "stream"};

FieldRule segment_size_rule() { return FieldRule::integer(0, 3'000'000'000); }

FieldRule overflow_rule() {
  return FieldRule::one_of({"drop-head", "reject-publish", "reject-publish-dlx"});
}
FieldRule strategy_rule() { return FieldRule::one_of({"at-most-once", "at-least-once"}); }
FieldRule promotion_rule() { return FieldRule::one_of({"always", "when-synced"}); }
FieldRule mode_rule() { return FieldRule::one_of({"default", "lazy"}); }
FieldRule leader_locator_rule() {
  return FieldRule::one_of({"client-local", "balanced", "random", "least-leaders"});
}
FieldRule any_locator_rule() {
  return FieldRule::one_of({"client-local", "balanced", "random", "least-leaders", "min-masters"});
}

std::vector<QueueArgument> list_queue_arguments(Version version) {
  const bool is_old = version == Version::v3_13;
  return {
      {"x-queue-type", kAllTypes, queue_type_rule(), R"("unsupported queue type '{}'")"},
      {"x-expires", kNotStreams, FieldRule::integer(1, kLongestExpiryMs)},
      {"x-message-ttl", kNotStreams, FieldRule::integer(0, kLongestExpiryMs)},
      {"x-dead-letter-exchange", kNotStreams, FieldRule::text()},
      {"x-dead-letter-routing-key", kNotStreams, FieldRule::text()},
      {"x-max-length", kNotStreams, FieldRule::integer(0)},
      {"x-max-length-bytes", kAllTypes, FieldRule::integer(0)},
      {"x-overflow", kNotStreams, overflow_rule(), "invalid_overflow"},
      {"x-single-active-consumer", kNotStreams, FieldRule::boolean()},
      {"x-queue-leader-locator", is_old ? kReplicated : kAllTypes,
       is_old ? leader_locator_rule() : any_locator_rule(), "invalid_queue_locator_arg"},
      {"x-max-priority", kClassicOnly, FieldRule::integer(0, 255), "{{max_value_exceeded,{}}}"},
      {"x-queue-mode", kClassicOnly, mode_rule(), R"("unsupported queue mode '{}'")"},
      {"x-queue-version", kClassicOnly, FieldRule::integer(1, 2),
       R"("unsupported queue version '{}'")"},
      {"x-queue-master-locator", kClassicOnly, FieldRule::anything()},
      {"x-dead-letter-strategy", kQuorumOnly, strategy_rule(), "invalid_dlx_strategy"},
      {"x-delivery-limit", kQuorumOnly, FieldRule::anything()},
      {"x-max-in-memory-length", kQuorumOnly, FieldRule::integer(0)},
      {"x-max-in-memory-bytes", kQuorumOnly, FieldRule::integer(0)},
      {"x-quorum-initial-group-size", kQuorumOnly, FieldRule::integer(1)},
      {"x-max-age", kStreamsOnly, FieldRule::age(), "invalid_max_age"},
      {"x-stream-max-segment-size-bytes", kStreamsOnly, segment_size_rule()},
      {"x-initial-cluster-size", kStreamsOnly, FieldRule::integer(1)},
  };
}

std::vector<PolicyKey> list_policy_keys(Version version) {
  const bool is_old = version == Version::v3_13;
  std::vector<PolicyKey> keys = {
      {"federation-upstream", kAllTypes, FieldRule::text()},
      {"federation-upstream-set", kAllTypes, FieldRule::text()},
      {"federation-upstream-pattern", kAllTypes, FieldRule::text()},
      {"alternate-exchange", kAllTypes, FieldRule::text()},
      {"consumer-timeout", kAllTypes, FieldRule::integer(0)},
      {"dead-letter-exchange", kNotStreams, FieldRule::text()},
      {"dead-letter-routing-key", kNotStreams, FieldRule::text()},
      {"message-ttl", kNotStreams, FieldRule::integer(0), true},
      {"expires", kNotStreams, FieldRule::integer(1), true},
      {"max-length", kNotStreams, FieldRule::integer(0), true},
      {"max-length-bytes", kAllTypes, FieldRule::integer(0), true},
      {"overflow", kNotStreams, overflow_rule(), true},
      {"queue-version", kAllTypes, FieldRule::integer(1, 2), true},
      {"queue-leader-locator", is_old ? kReplicated : kAllTypes, leader_locator_rule()},
      {"stream-filter-size-bytes", kAllTypes, FieldRule::integer(16, 255)},
      {"queue-mode", kClassicOnly, mode_rule()},
      {"queue-master-locator", kClassicOnly,
       is_old ? FieldRule::one_of({"client-local", "random", "min-masters"}) : any_locator_rule(),
       !is_old},
      {"ha-mode", kClassicOnly, FieldRule::one_of({"all", "exactly", "nodes"}), true},
      {"ha-params", kClassicOnly, FieldRule::anything(), true},
      {"ha-sync-mode", kClassicOnly, FieldRule::one_of({"manual", "automatic"}), true},
      {"ha-sync-batch-size", kClassicOnly, FieldRule::integer(1)},
      {"ha-promote-on-shutdown", kClassicOnly, promotion_rule()},
      {"ha-promote-on-failure", kClassicOnly, promotion_rule()},
      {"dead-letter-strategy", kQuorumOnly, strategy_rule()},
      {"delivery-limit", kQuorumOnly, is_old ? FieldRule::integer(0) : FieldRule::integer(), true},
      {"max-in-memory-length", kQuorumOnly, FieldRule::integer(0), true},
      {"max-in-memory-bytes", kQuorumOnly, FieldRule::integer(0), true},
      {"target-group-size", kQuorumOnly, FieldRule::integer(1), true},
      {"max-age", kStreamsOnly, FieldRule::age()},
      {"stream-max-segment-size-bytes", kStreamsOnly, segment_size_rule()},
      {"initial-cluster-size", kStreamsOnly, FieldRule::integer(0)},
  };
  if (!is_old)
    std::erase_if(keys, [](const PolicyKey& key) { return key.name.starts_with("ha-"); });
  return keys;
}

}  // namespace

std::string_view name_of(QueueType type) {
  return kQueueTypeNames.at(static_cast<std::size_t>(type));
}

std::optional<QueueType> queue_type_named(std::string_view name) {
  const auto* known = std::ranges::find(kQueueTypeNames, name);
  if (known == kQueueTypeNames.end()) return std::nullopt;
  return static_cast<QueueType>(known - kQueueTypeNames.begin());
}

FieldRule queue_type_rule() {
  return FieldRule::one_of({kQueueTypeNames.begin(), kQueueTypeNames.end()});
}

std::span<const QueueArgument> known_queue_arguments(Version version) {
  static const std::vector<QueueArgument> of_4_2 = list_queue_arguments(Version::v4_2);
  static const std::vector<QueueArgument> of_3_13 = list_queue_arguments(Version::v3_13);
  return version == Version::v3_13 ? of_3_13 : of_4_2;
}

const PolicyKey* find_policy_key(std::string_view name, Version version) {
  static const std::vector<PolicyKey> of_4_2 = list_policy_keys(Version::v4_2);
  static const std::vector<PolicyKey> of_3_13 = list_policy_keys(Version::v3_13);
  const std::vector<PolicyKey>& keys = version == Version::v3_13 ? of_3_13 : of_4_2;
  const auto key = std::ranges::find(keys, name, &PolicyKey::name);
  return key != keys.end() ? &*key : nullptr;
}

}  // namespace brokersim::engine
