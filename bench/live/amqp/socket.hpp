#pragma once

#include <memory>
#include <string>

#include "bench/live/amqp/broker_address.hpp"
#include "sim/wire/output.hpp"

namespace boost::asio {
class io_context;
}

namespace brokersim::live {

/// A connection by TCP or TLS, of which no call blocks or throws. It makes progress while its
/// io_context runs.
class Socket {
 public:
  /// Begins to connect.
  Socket(boost::asio::io_context& io, const BrokerAddress& address);
  ~Socket();
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;

  [[nodiscard]] bool is_connected() const;
  /// Why it is of no more use. Empty until then.
  [[nodiscard]] const std::string& failure() const;
  /// The time since the kernel got anything for it.
  [[nodiscard]] Duration silence() const;

  [[nodiscard]] wire::Output& output() const;
  /// Writes what fits, and the rest when there is room.
  void flush();

  [[nodiscard]] bool has_input() const;
  /// Appends what has been read, and only then reads on.
  void take_input(std::string& bytes);

 private:
  class Stream;

  /// Operations that are under way share it.
  std::shared_ptr<Stream> stream_;
};

}  // namespace brokersim::live
