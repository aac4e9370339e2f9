#include "sim/serve/access/access.hpp"

#include <algorithm>

#include "engine/amqp/refusals.hpp"
#include "engine/topology/pattern.hpp"

namespace brokersim::serve {

using engine::ReplyCode;

bool User::has_tag(std::string_view tag) const { return std::ranges::count(tags, tag) > 0; }

Access::Access() {
  set_user({kGuest, PasswordHash::of("guest"), {"administrator"}});
  set_vhost("/", {.description = "Default virtual host"});
  set_permissions({"/", kGuest}, Permissions::all());
}

const User* Access::log_in(std::string_view user, std::string_view password,
                           bool is_from_loopback) const {
  const auto known = users_.find(user);
  if (known == users_.end() || (user == kGuest && !is_from_loopback)) return nullptr;
  return known->second.password.matches(password) ? &known->second : nullptr;
}

engine::Status Access::check_entry(const std::string& user, const std::string& vhost) const {
  if (!vhosts_.contains(vhost)) return refuse(ReplyCode::not_allowed, "vhost {} not found", vhost);
  if (permissions_.contains({vhost, user})) return {};
  return refuse(ReplyCode::not_allowed, "access to vhost '{}' refused for user '{}'", vhost, user);
}

void Access::set_user(User user) {
  User& entry = users_[user.name];
  entry = std::move(user);
}

void Access::set_vhost(const std::string& name, VhostNotes notes) {
  vhosts_[name] = std::move(notes);
}

template <std::size_t Part>
void Access::forget_permissions_of(const std::string& name) {
  const auto names_it = [&](const auto& entry) { return std::get<Part>(entry.first) == name; };
  std::erase_if(permissions_, names_it);
  std::erase_if(topic_permissions_, names_it);
  ++revision_;
}

void Access::remove_user(const std::string& name) {
  forget_permissions_of<1>(name);
  users_.erase(name);
}

void Access::remove_vhost(const std::string& name) {
  forget_permissions_of<0>(name);
  vhosts_.erase(name);
}

engine::Status Access::check_grant(const Key& key,
                                   const std::vector<std::string>& expressions) const {
  if (!vhosts_.contains(key.first) || !users_.contains(key.second)) {
    return refuse(ReplyCode::bad_request, "vhost_or_user_not_found");
  }
  for (const std::string& expression : expressions) {
    if (const engine::Pattern pattern(expression); !pattern.error().empty()) {
      return refuse(ReplyCode::bad_request, "invalid_regexp '{}': {}", expression, pattern.error());
    }
  }
  return {};
}

engine::Status Access::set_permissions(const Key& key, Permissions permissions) {
  engine::Status status =
      check_grant(key, {permissions.configure, permissions.write, permissions.read});
  if (status.ok()) permissions_[key] = std::move(permissions);
  ++revision_;
  return status;
}

engine::Status Access::set_topic_permissions(const TopicKey& key, TopicPermissions permissions) {
  const auto& [vhost, user, exchange] = key;
  engine::Status status = check_grant({vhost, user}, {permissions.write, permissions.read});
  if (status.ok()) topic_permissions_[key] = std::move(permissions);
  ++revision_;
  return status;
}

void Access::clear_permissions(const Key& key) {
  permissions_.erase(key);
  ++revision_;
}

void Access::clear_topic_permissions(const TopicKey& key) {
  topic_permissions_.erase(key);
  ++revision_;
}

engine::Refusal login_refusal(std::string_view mechanism) {
  engine::Refusal refusal = refuse(ReplyCode::access_refused,
                                   "Login was refused using authentication mechanism {}. For "
                                   "details see the broker logfile.",
                                   mechanism);
  refusal.closes = engine::Closes::connection;
  return refusal;
}

}  // namespace brokersim::serve
