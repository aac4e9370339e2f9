#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/http/message.hpp"

namespace brokersim {
class ScenarioFile;
}

namespace brokersim::serve {

class Access;
class AmqpServer;
class ServedBroker;

struct ListeningPort {
  /// "amqp" or "http".
  std::string protocol;
  std::string address;
  std::uint16_t port = 0;
  std::uint32_t node = 0;
};

/// RabbitMQ's management API, for the first site. It holds no rule of the broker.
class Management {
 public:
  /// Fills `access` from the scenario and its definitions, now and after each reset of the broker.
  /// `on_warning` is told once of each kind of setting that a request had, and that has no effect.
  Management(ServedBroker& broker, Access& access, AmqpServer& amqp, const ScenarioFile& file,
             std::function<void(const std::string&)> on_warning);
  ~Management();
  Management(const Management&) = delete;
  Management& operator=(const Management&) = delete;

  /// One line for each user, permission or limit of the definitions that was left out.
  [[nodiscard]] const std::vector<std::string>& warnings() const;
  /// For the overview and the health checks.
  void add_listener(ListeningPort listener);

  /// Any path that does not begin with /api gets a 404.
  http::Response answer(const http::Request& request);
  /// For routes of the caller's: a GET needs any management user, and the rest an administrator.
  [[nodiscard]] std::optional<http::Response> refusal_of(const http::Request& request) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace brokersim::serve
