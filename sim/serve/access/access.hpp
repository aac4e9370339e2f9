#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "engine/amqp/result.hpp"
#include "sim/serve/access/password.hpp"

namespace brokersim::serve {

inline constexpr const char* kGuest = "guest";

struct User {
  std::string name;
  PasswordHash password;
  std::vector<std::string> tags;

  [[nodiscard]] bool has_tag(std::string_view tag) const;
};

/// What the management API says of a virtual host, beside what the engine holds in it.
struct VhostNotes {
  std::string description;
  std::vector<std::string> tags;
};

/// Regular expressions for the names that a user may use. An empty one allows nothing.
struct Permissions {
  std::string configure;
  std::string write;
  std::string read;

  static Permissions all() { return {".*", ".*", ".*"}; }
  bool operator==(const Permissions&) const = default;
};

/// Regular expressions for the routing keys that a user may publish and bind with.
struct TopicPermissions {
  std::string write;
  std::string read;
};

/// The users, the virtual hosts, and who may do what in them. It is a plain value.
class Access {
 public:
  /// A virtual host and a user.
  using Key = std::pair<std::string, std::string>;
  /// A virtual host, a user and an exchange.
  using TopicKey = std::tuple<std::string, std::string, std::string>;

  /// As in a new broker: the administrator guest, who may do anything in "/".
  Access();

  /// Null if the name or the password is wrong, or for guest from elsewhere than loopback.
  [[nodiscard]] const User* log_in(std::string_view user, std::string_view password,
                                   bool is_from_loopback) const;
  /// The refusal of connection.open, if the virtual host is missing or closed to the user.
  [[nodiscard]] engine::Status check_entry(const std::string& user, const std::string& vhost) const;

  void set_user(User user);
  void set_vhost(const std::string& name, VhostNotes notes);
  // These two also remove the permissions that name it.
  void remove_user(const std::string& name);
  void remove_vhost(const std::string& name);
  // These two refuse an unknown user or virtual host, and a bad expression.
  engine::Status set_permissions(const Key& key, Permissions permissions);
  engine::Status set_topic_permissions(const TopicKey& key, TopicPermissions permissions);
  void clear_permissions(const Key& key);
  void clear_topic_permissions(const TopicKey& key);

  [[nodiscard]] const auto& users() const { return users_; }
  [[nodiscard]] const auto& vhosts() const { return vhosts_; }
  [[nodiscard]] const auto& permissions() const { return permissions_; }
  [[nodiscard]] const auto& topic_permissions() const { return topic_permissions_; }
  /// Grows with each change to permissions, so that a Permit knows when to look again.
  [[nodiscard]] std::uint64_t revision() const { return revision_; }

 private:
  /// `Part` is the name's place in the keys.
  template <std::size_t Part>
  void forget_permissions_of(const std::string& name);
  [[nodiscard]] engine::Status check_grant(const Key& key,
                                           const std::vector<std::string>& expressions) const;

  std::map<std::string, User, std::less<>> users_;
  std::map<std::string, VhostNotes> vhosts_;
  std::map<Key, Permissions> permissions_;
  std::map<TopicKey, TopicPermissions> topic_permissions_;
  std::uint64_t revision_ = 0;
};

/// What a client is told when log_in() fails. The mechanism is PLAIN or AMQPLAIN.
engine::Refusal login_refusal(std::string_view mechanism);

}  // namespace brokersim::serve
