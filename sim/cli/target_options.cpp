#include "sim/cli/target_options.hpp"

#include "sim/input/quantities.hpp"
#include "sim/input/yaml_parser.hpp"

namespace brokersim::cli {

void TargetOptions::add_to(CLI::App& command) {
  command
      .add_option("--url", target_.url, "The broker, as an amqp or amqps URL; there is no default")
      ->envname("BROKERSIM_URL")
      ->type_name("URL");
  add_tls_options(command, target_.ca_file, target_.cert_file, target_.key_file);
  command.add_option("--timeout", timeout_, "How long to wait for the broker (10s)")
      ->type_name("TIME");
}

live::Target TargetOptions::read() const {
  live::Target target = target_;
  if (target.url.empty()) {
    throw InputError(origin_named("--url"), "no broker is named, and there is no default",
                     "give --url, or set BROKERSIM_URL");
  }
  target.timeout = parse_timeout(timeout_);
  live::check_target(target);
  return target;
}

void add_tls_options(CLI::App& command, std::string& ca_file, std::string& cert_file,
                     std::string& key_file) {
  command.add_option("--ca-file", ca_file, "Under TLS, the authorities to trust")
      ->envname("SSL_CERT_FILE")
      ->type_name("PEM");
  CLI::Option* certificate =
      command.add_option("--cert-file", cert_file, "A client certificate")->type_name("PEM");
  CLI::Option* key = command.add_option("--key-file", key_file, "Its key")->type_name("PEM");
  certificate->needs(key);
  key->needs(certificate);
}

Duration parse_timeout(const std::string& text) {
  const Origin origin = origin_named("--timeout");
  const Duration timeout = as_duration(parse_yaml_value(text, origin));
  if (timeout < kSecond || timeout > kHour) {
    throw InputError(origin, "is out of range", "give from 1s to 1h");
  }
  return timeout;
}

}  // namespace brokersim::cli
