#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "engine/amqp/table.hpp"
#include "sim/scenario/spec/topology.hpp"

namespace brokersim::live {

/// AMQP allows 255 bytes, and the prefix takes the rest.
inline constexpr std::size_t kLongestLiveName = 220;

/// What a scenario's names are on the real broker. All get a prefix that no other run has.
///
/// So do all routing keys: the default exchange reads a key as a queue's name, and with the prefix
/// that can only be a queue of the run. The prefix is one word of a topic, so patterns match as
/// before.
///
/// A prefix would change a key's hash. So where an exchange hashes keys, they stay bare, and the
/// run's own copy takes the default exchange's place everywhere.
class Names {
 public:
  Names(const std::vector<VhostSpec>& vhosts, bool has_bare_keys);

  [[nodiscard]] const std::string& prefix() const { return prefix_; }
  [[nodiscard]] bool has_bare_keys() const { return has_bare_keys_; }

  /// For a queue. All virtual hosts share the URL's, each with its own prefix.
  [[nodiscard]] std::string real(const std::string& vhost, std::string_view name) const;
  [[nodiscard]] std::string real_exchange(const std::string& vhost, std::string_view name) const {
    return name.empty() && !has_bare_keys_ ? "" : real(vhost, name);
  }
  [[nodiscard]] std::string real_key(const std::string& vhost, std::string_view key) const {
    return has_bare_keys_ ? std::string(key) : real(vhost, key);
  }
  /// The run's own direct exchange, to which each queue of the virtual host is bound by its name.
  [[nodiscard]] std::string default_exchange_copy(const std::string& vhost) const {
    return real(vhost, "");
  }
  /// An exchange that is never declared. The broker drops what it would send there.
  [[nodiscard]] std::string missing_exchange() const { return prefix_ + "-nowhere"; }
  /// CC and BCC hold routing keys.
  [[nodiscard]] engine::Table real_headers(const std::string& vhost, engine::Table headers) const;

  /// The reverse of real().
  [[nodiscard]] static std::string_view original(std::string_view name) {
    const std::size_t dot = name.find('.');
    return dot == std::string_view::npos ? "" : name.substr(dot + 1);
  }
  [[nodiscard]] std::string_view original_key(std::string_view key) const {
    return has_bare_keys_ ? key : original(key);
  }

 private:
  std::string prefix_;
  const std::vector<VhostSpec>& vhosts_;
  bool has_bare_keys_;
};

}  // namespace brokersim::live
