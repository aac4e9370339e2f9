#pragma once

#include <CLI/CLI.hpp>
#include <string>

#include "bench/live/live.hpp"

namespace brokersim::cli {

/// What every command that talks to a real broker takes.
class TargetOptions {
 public:
  void add_to(CLI::App& command);
  /// Throws InputError, without connecting.
  [[nodiscard]] live::Target read() const;

 private:
  live::Target target_;
  std::string timeout_ = "10s";
};

// Every command that connects to a server has these.
void add_tls_options(CLI::App& command, std::string& ca_file, std::string& cert_file,
                     std::string& key_file);
Duration parse_timeout(const std::string& text);

}  // namespace brokersim::cli
