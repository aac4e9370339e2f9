#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/broker.hpp"
#include "engine/endpoint.hpp"
#include "engine/topology/pattern.hpp"
#include "sim/serve/access/access.hpp"

namespace brokersim::serve {

/// What one connection may do. It follows changes to the user's permissions at once.
class Permit {
 public:
  Permit(const Access& access, const engine::Broker& broker, std::string user, std::string vhost);

  /// A refusal closes the channel. An empty queue name is judged as one that the broker made up.
  engine::Status check(const engine::Method& method);
  engine::Status check(const engine::Message& message) {
    if (revision_ == access_->revision() && may_do_anything_) return {};
    return check_publish(message);
  }

 private:
  enum class Right : std::uint8_t { configure, write, read };

  void refresh();
  engine::Status check_publish(const engine::Message& message);
  [[nodiscard]] engine::Status check_exchange(const engine::ExchangeDeclaration& declaration) const;
  [[nodiscard]] engine::Status check_queue(const engine::QueueDeclaration& declaration) const;
  [[nodiscard]] engine::Status check_binding(const engine::Binding& binding) const;
  [[nodiscard]] engine::Status on_exchange(Right right, std::string_view name) const;
  [[nodiscard]] engine::Status on_queue(Right right, std::string_view name) const;
  [[nodiscard]] engine::Status on(Right right, std::string_view kind, std::string_view name) const;
  [[nodiscard]] engine::Status on_topic(Right right, const std::string& exchange,
                                        std::string_view key) const;

  const Access* access_;
  const engine::Broker* broker_;
  std::string user_;
  std::string vhost_;
  std::uint64_t revision_ = 0;
  bool may_do_anything_ = false;
  /// By Right. Empty if the user has no permissions here.
  std::vector<engine::Pattern> names_;
  /// By exchange, and then by Right.
  std::map<std::string, std::vector<engine::Pattern>> topics_;
};

}  // namespace brokersim::serve
