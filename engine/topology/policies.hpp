#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "engine/amqp/methods.hpp"
#include "engine/amqp/result.hpp"
#include "engine/explanation.hpp"
#include "engine/settings.hpp"
#include "engine/topology/pattern.hpp"
#include "engine/version.hpp"

namespace brokersim::engine {

/// The policy and the operator policy of one queue or exchange. Either may be null.
struct AppliedPolicies {
  std::shared_ptr<const Policy> policy;
  std::shared_ptr<const Policy> operator_policy;

  bool operator==(const AppliedPolicies&) const = default;
  /// Their definitions as one: the stricter limit and the larger number of replicas hold, and
  /// otherwise the operator's value.
  [[nodiscard]] Table definition() const;
};

/// The policies of one virtual host.
class Policies {
 public:
  Status set(const Policy& policy, const BrokerSettings& settings);
  Status clear(std::string_view name, bool is_operator_policy);

  /// `queue_type` is nothing for an exchange.
  [[nodiscard]] AppliedPolicies applying_to(const std::string& name,
                                            std::optional<QueueType> queue_type) const;

 private:
  friend class Inspector;

  struct Compiled {
    std::shared_ptr<const Policy> policy;
    Pattern pattern;
    Version version;
  };
  using ByName = std::map<std::string, Compiled, std::less<>>;

  static std::shared_ptr<const Policy> best(const ByName& candidates, const std::string& name,
                                            std::optional<QueueType> queue_type);

  ByName ordinary_;
  ByName operators_;
};

/// The stricter of two limits, where a negative one is no limit.
std::int64_t stricter_limit(std::int64_t left, std::int64_t right);

}  // namespace brokersim::engine
