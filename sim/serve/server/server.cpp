#include "sim/serve/server/server.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/signal_set.hpp>
#include <csignal>
#include <limits>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "sim/http/server.hpp"
#include "sim/http/static_files.hpp"
#include "sim/scenario/definitions/definitions.hpp"
#include "sim/serve/access/access.hpp"
#include "sim/serve/amqp/amqp_server.hpp"
#include "sim/serve/broker/real_time.hpp"
#include "sim/serve/management/management.hpp"
#include "sim/serve/server/control_routes.hpp"

namespace brokersim::serve {
namespace {

namespace ip = boost::asio::ip;

constexpr std::size_t kLastPort = std::numeric_limits<std::uint16_t>::max();

ip::address address_of(const std::string& text) {
  boost::system::error_code error;
  ip::address address = ip::make_address(text == "localhost" ? "127.0.0.1" : text, error);
  if (!error) return address;
  throw InputError(origin_named("--host " + text), "is no IP address",
                   "write one such as 127.0.0.1, or 0.0.0.0 for all");
}

/// The nodes of a site that only a URI names come last, and take no connections.
NodeId count_listening_nodes(const Scenario& scenario) {
  return static_cast<NodeId>(std::ranges::count_if(
      scenario.cluster.nodes,
      [&](const NodeSpec& node) { return !scenario.sites[node.site].is_outside; }));
}

/// The first of so many free ports in a row.
std::uint16_t find_free_ports(boost::asio::io_context& io, const ip::address& address,
                              std::size_t count) {
  for (int tries = 0; tries < 100; ++tries) {
    std::vector<ip::tcp::acceptor> held;
    boost::system::error_code error;
    std::size_t first = 0;
    while (!error && held.size() < count && first + count - 1 <= kLastPort) {
      const ip::tcp::endpoint place(address, static_cast<std::uint16_t>(first + held.size()));
      held.emplace_back(io, place.protocol()).bind(place, error);
      if (!error) first = held.front().local_endpoint().port();
    }
    if (!error && held.size() == count) return static_cast<std::uint16_t>(first);
  }
  throw std::runtime_error(
      fmt::format("found no {} free ports in a row on {}", count, address.to_string()));
}

/// Adds the remedy to a refusal of the system.
template <typename Listen>
auto listen_or_advise(const char* option, const Listen& listen) {
  try {
    return listen();
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(
        fmt::format("{}; choose another with {}, or 0 for a free one", error.what(), option));
  }
}

std::vector<std::uint16_t> listen_for_amqp(boost::asio::io_context& io, AmqpServer& amqp,
                                           const ip::address& address, std::uint16_t port,
                                           NodeId nodes) {
  if (port + std::size_t{nodes} - 1 > kLastPort) {
    throw InputError(origin_named(fmt::format("--port {}", port)),
                     fmt::format("leaves no room for {} nodes", nodes), "choose a lower one");
  }
  if (port == 0 && nodes > 1) port = find_free_ports(io, address, nodes);
  std::vector<std::uint16_t> ports;
  for (NodeId node = 0; node < nodes; ++node) {
    ports.push_back(listen_or_advise("--port", [&] {
      return amqp.listen(address.to_string(), static_cast<std::uint16_t>(port + node), node);
    }));
  }
  return ports;
}

/// The page needs no login, since all that it shows comes from routes that do.
std::optional<http::Response> page_file(const std::filesystem::path& page,
                                        const http::Request& request) {
  if (request.method != "GET" || request.path.size() > 1) return std::nullopt;
  const bool is_index = request.path.empty() || request.path.front() == "index.html";
  return http::static_file(page, is_index ? std::vector<std::string>{"live.html"} : request.path);
}

std::string urls_line(const Scenario& scenario, const ip::address& address,
                      const std::vector<std::uint16_t>& ports, const http::Server& web) {
  const std::string host = !address.is_unspecified() ? address.to_string()
                           : address.is_v6()         ? "::1"
                                                     : "127.0.0.1";
  const auto amqp_url = [&](std::uint16_t port) {
    return fmt::format("amqp://guest:guest@{}:{}/%2F", address.is_v6() ? "[" + host + "]" : host,
                       port);
  };
  nlohmann::ordered_json nodes = nlohmann::ordered_json::array();
  for (const std::uint16_t port : ports) {
    const std::string& name = scenario.cluster.nodes[nodes.size()].id;
    nodes.push_back({{"name", name}, {"port", port}, {"amqp_url", amqp_url(port)}});
  }
  return nlohmann::ordered_json{{"amqp_url", amqp_url(ports.front())},
                                {"http_url", web.url()},
                                {"host", host},
                                {"port", ports.front()},
                                {"http_port", web.port()},
                                {"nodes", nodes},
                                {"pid", getpid()}}
      .dump();
}

}  // namespace

std::optional<ServedResults> run_server(const ScenarioFile& file, const ServerOptions& options,
                                        const OnReady& on_ready) {
  const ip::address address = address_of(options.address);
  boost::asio::io_context io(1);
  boost::asio::signal_set signals(io, SIGINT, SIGTERM);
  signals.async_wait(
      [&](const boost::system::error_code& /*error*/, int /*signal*/) { io.stop(); });

  ServedBroker broker(io, file, options.broker);
  if (options.until) broker.clock().end_at(*options.until, [&] { io.stop(); });
  Access access;
  AmqpServer amqp(io, broker, access);
  Management management(broker, access, amqp, file, options.on_warning);

  const auto route = [&](const http::Request& request, const http::Respond& respond) {
    if (auto asset = page_file(options.page, request)) return respond(std::move(*asset));
    if (request.path.empty() || request.path.front() != "sim") {
      return respond(management.answer(request));
    }
    if (auto refusal = management.refusal_of(request)) return respond(std::move(*refusal));
    answer_control(broker, request, respond);
  };
  const std::vector<std::uint16_t> ports =
      listen_for_amqp(io, amqp, address, options.port, count_listening_nodes(broker.scenario()));
  const http::Server web = listen_or_advise("--http-port", [&] {
    return http::Server(io, {address.to_string(), options.http_port}, route);
  });
  for (NodeId node = 0; node < ports.size(); ++node) {
    management.add_listener({"amqp", address.to_string(), ports[node], node});
  }
  management.add_listener({"http", address.to_string(), web.port()});

  std::vector<std::string> notes = management.warnings();
  for (const Warning& warning : broker.scenario().warnings) {
    if (is_definitions_note(warning)) notes.push_back(warning.message);
  }
  on_ready(urls_line(broker.scenario(), address, ports, web), notes);
  io.run();
  return options.broker.keeps_results ? std::optional(broker.finish()) : std::nullopt;
}

}  // namespace brokersim::serve
