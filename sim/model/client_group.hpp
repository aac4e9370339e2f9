#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "sim/model/client.hpp"

namespace brokersim {

/// The instances of one producer or consumer. The first `count` of them are enabled.
class ClientGroup {
 public:
  ClientGroup(ClientServices& services, const ClientSpec& spec, std::string path);
  virtual ~ClientGroup() = default;

  [[nodiscard]] ClientServices& services() const { return services_; }
  [[nodiscard]] const ClientSpec& client_spec() const { return spec_; }
  /// Such as consumers.fast.
  [[nodiscard]] const std::string& path() const { return path_; }
  NetworkSpec& network_settings() { return services_.network.settings(spec_, path_); }
  Connection& connection_for(std::uint32_t instance) {
    return services_.network.connection(spec_, path_, instance);
  }

  /// Starts now if its `start` is 0, else at that time.
  void schedule_start();
  [[nodiscard]] std::uint32_t count() const { return count_; }
  void set_count(std::uint32_t count);
  /// Those that are enabled now, whether or not an outage keeps them down.
  [[nodiscard]] std::vector<Client*> enabled() const;

 protected:
  virtual std::unique_ptr<Client> make_instance(std::uint32_t instance) = 0;

  std::vector<std::unique_ptr<Client>> instances_;

 private:
  void start();
  void stop();
  void apply_count();

  ClientServices& services_;
  const ClientSpec& spec_;
  std::string path_;
  std::uint32_t count_;
  std::uint32_t enabled_ = 0;
  bool is_active_ = false;
};

}  // namespace brokersim
