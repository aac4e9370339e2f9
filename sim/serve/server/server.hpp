#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sim/serve/broker/served_broker.hpp"
#include "sim/serve/broker/served_results.hpp"

namespace brokersim::serve {

struct ServerOptions {
  std::string address = "127.0.0.1";
  /// Of the first node, and each further node has the next. 0 picks free ones, for either.
  std::uint16_t port = 0;
  std::uint16_t http_port = 0;
  /// The simulation's time at which it ends by itself.
  std::optional<Time> until;
  ServeSettings broker;
  /// The folder of the built page, which has the management view.
  std::filesystem::path page;
  /// Told what of a request has no effect, once for each kind.
  std::function<void(const std::string&)> on_warning = [](const std::string& /*warning*/) {};
};

/// Told one line of JSON with the URLs, and what of the definitions was left out.
using OnReady = std::function<void(const std::string& urls, const std::vector<std::string>& notes)>;

/// Serves AMQP and HTTP until SIGINT or SIGTERM. Gives the results, if they are kept.
std::optional<ServedResults> run_server(const ScenarioFile& file, const ServerOptions& options,
                                        const OnReady& on_ready);

}  // namespace brokersim::serve
