// The input is what two clients of `serve` send, so this reaches the engine and the ledger too.
//
// Most random bytes would end at the first frame. So the input is a list of pieces, each with a
// byte that says what it is and a byte for its length, and only some pieces are sent unframed.

#include <array>
#include <boost/asio/io_context.hpp>
#include <string>

#include "sim/serve/amqp/amqp_connection.hpp"
#include "sim/serve/broker/served_file.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace {

using namespace brokersim;

class Client {
 public:
  Client(serve::ServedBroker& broker, const serve::Access& access)
      : connection_(broker, access, {.is_from_loopback = true}, [] {}) {
    send(wire::kProtocolHeader);
  }

  void log_in() {
    std::string bytes;
    put_method(bytes, 0, wire::ConnectionStartOk{.mechanism = "ANONYMOUS"});
    put_method(bytes, 0, wire::ConnectionTuneOk{2, 8192, 0});
    put_method(bytes, 0, wire::ConnectionOpen{"/"});
    put_method(bytes, 1, wire::ChannelOpen{});
    send(bytes);
  }

  void send(std::string_view bytes) {
    unread_ += bytes;
    unread_.erase(0, connection_.receive(unread_));
    connection_.catch_up();
    check_output();
  }

 private:
  void check_output() {
    std::string bytes;
    wire::Output& output = connection_.output();
    for (std::array<std::string_view, 1> piece; output.size() > 0; output.sent(piece[0].size())) {
      output.gather(piece);
      bytes += piece[0];
    }
    for (std::string_view rest = bytes; !rest.empty();) {
      const auto frame = wire::peek_frame(rest);
      fuzz::require(frame && frame->end == wire::kFrameEnd, "the broker sends whole frames");
      if (frame->type == wire::FrameType::header) {
        wire::decode_properties(wire::ContentHeader(frame->payload).properties);
      }
      rest.remove_prefix(frame->size + wire::kFrameOverhead);
    }
  }

  serve::AmqpConnection connection_;
  std::string unread_;
};

/// The lowest two bits are the frame's type, or 0 for none. The next two are its channel.
std::string framed(std::uint8_t kind, std::string_view payload) {
  if (kind % 4 == 0) return std::string(payload);
  std::string bytes;
  put_frame(bytes, static_cast<wire::FrameType>(kind % 4), kind / 4 % 4,
            [&](wire::Writer& /*out*/) { bytes += payload; });
  return bytes;
}

}  // namespace

void brokersim::fuzz::try_input(std::string_view text) {
  static boost::asio::io_context io;
  static serve::ServedBroker broker(io, serve::read_served_file({}, {}, {}).file, {});
  static const serve::Access access;
  broker.reset();
  std::array<Client, 2> clients{{{broker, access}, {broker, access}}};
  clients[0].log_in();
  if (!text.starts_with('\x11')) clients[1].log_in();
  while (text.size() >= 2) {
    const auto kind = static_cast<std::uint8_t>(text[0]);
    const std::string_view payload = text.substr(2, static_cast<std::uint8_t>(text[1]));
    text.remove_prefix(2 + payload.size());
    clients[kind / 16 % 2].send(framed(kind, payload));
    io.restart();
    io.poll();
  }
}
