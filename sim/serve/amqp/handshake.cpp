#include "sim/serve/amqp/handshake.hpp"

#include <string_view>
#include <utility>

namespace brokersim::serve {
namespace {

/// RabbitMQ takes no identity to act as, so the response begins with its first zero.
std::optional<Login> plain_login(std::string_view response) {
  const std::size_t second = response.find('\0', 1);
  if (!response.starts_with('\0') || second == std::string_view::npos) return std::nullopt;
  return Login{std::string(response.substr(1, second - 1)),
               std::string(response.substr(second + 1))};
}

std::optional<Login> amqplain_login(std::string_view response) {
  const engine::Table table = wire::Reader(response).bare_table();
  const auto* user = find_as<std::string>(table, "LOGIN");
  const auto* password = find_as<std::string>(table, "PASSWORD");
  if (user == nullptr || password == nullptr) return std::nullopt;
  return Login{*user, *password};
}

}  // namespace

const char* release_of(engine::Version version) {
  return version == engine::Version::v3_13 ? "3.13.7" : "4.2.5";
}

wire::ConnectionStart greeting(engine::Version version) {
  const bool is_old = version == engine::Version::v3_13;
  engine::Table capabilities;
  for (const char* name : {"publisher_confirms", "exchange_exchange_bindings", "basic.nack",
                           "consumer_cancel_notify", "connection.blocked", "consumer_priorities",
                           "authentication_failure_close", "per_consumer_qos", "direct_reply_to"}) {
    set(capabilities, name, {true});
  }
  engine::Table properties;
  set(properties, "capabilities", {std::move(capabilities)});
  // Clients choose their behaviour by the product and the version, so those are RabbitMQ's.
  for (const auto& [key, text] : {std::pair{"cluster_name", "brokersim"},
                                  {"copyright", "The authors of brokersim"},
                                  {"information", "A simulated broker, for tests"},
                                  {"platform", "brokersim"},
                                  {"product", "RabbitMQ"},
                                  {"version", release_of(version)}}) {
    set(properties, key, {std::string(text)});
  }
  return {0, 9, std::move(properties), is_old ? "AMQPLAIN PLAIN" : "AMQPLAIN PLAIN ANONYMOUS",
          "en_US"};
}

std::optional<Login> login_of(const wire::ConnectionStartOk& method, engine::Version version) {
  if (method.mechanism == "PLAIN") return plain_login(method.response);
  if (method.mechanism == "AMQPLAIN") return amqplain_login(method.response);
  if (method.mechanism == "ANONYMOUS" && version != engine::Version::v3_13) {
    return Login{"guest", "guest"};
  }
  return std::nullopt;
}

bool has_capability(const engine::Table& client_properties, std::string_view name) {
  const auto* capabilities = find_as<engine::Table>(client_properties, "capabilities");
  const bool* flag = capabilities != nullptr ? find_as<bool>(*capabilities, name) : nullptr;
  return flag != nullptr && *flag;
}

}  // namespace brokersim::serve
