#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <utility>

#include "sim/model/network/connection.hpp"

namespace brokersim {

/// Owns the connections. Clients that give the same connection name share one.
class Network {
 public:
  Network(NetworkServices services, engine::Broker& names, RandomKey key)
      : services_(std::move(services)), names_(names), key_(key) {}

  NetworkServices& services() { return services_; }

  /// The settings of the client's links, which the timeline may change. `path` names the client.
  NetworkSpec& settings(const ClientSpec& client, const std::string& path) {
    return settings_.try_emplace(owner(client, path), client.network).first->second;
  }

  Connection& connection(const ClientSpec& client, const std::string& path,
                         std::uint32_t instance) {
    const std::string name = owner(client, path);
    const bool is_shared = !client.connection.empty();
    if (is_shared && shared_.contains(name)) return *shared_[name];
    Connection& made = connections_.emplace_back(services_, client, names_.vhost(client.vhost),
                                                 settings(client, path),
                                                 key_.with(name).with(instance), path, instance);
    if (is_shared) shared_[name] = &made;
    return made;
  }

  /// Before the clock starts: connects and subscribes the clients that have begun to.
  void complete_handshakes() {
    while (!services_.handshakes.empty()) services_.handshakes.take_front()();
  }

 private:
  static std::string owner(const ClientSpec& client, const std::string& path) {
    return client.connection.empty() ? path : "connections." + client.connection;
  }

  NetworkServices services_;
  engine::Broker& names_;
  RandomKey key_;
  std::map<std::string, NetworkSpec> settings_;
  std::map<std::string, Connection*> shared_;
  std::deque<Connection> connections_;
};

}  // namespace brokersim
