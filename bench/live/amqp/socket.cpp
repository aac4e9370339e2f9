#include "bench/live/amqp/socket.hpp"

#include <netinet/tcp.h>

#include <array>
#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>

namespace brokersim::live {

namespace asio = boost::asio;

class Socket::Stream : public std::enable_shared_from_this<Stream> {
 public:
  using Error = boost::system::error_code;
  using Tcp = asio::ip::tcp;

  Stream(asio::io_context& io, const BrokerAddress& address) : resolver(io), tcp(io) {
    if (!address.tls) return;
    tls_.emplace(tcp, *address.tls);
    SSL_set1_host(tls_->native_handle(), address.host.c_str());
    SSL_set_tlsext_host_name(tls_->native_handle(), address.host.c_str());
  }

  void connect(const BrokerAddress& address) {
    resolver.async_resolve(
        address.host, std::to_string(address.port), Tcp::resolver::numeric_service,
        [self = shared_from_this()](Error error, const Tcp::resolver::results_type& found) {
          if (error) return self->fail("its name cannot be looked up");
          if (!self->failure.empty()) return;
          asio::async_connect(self->tcp, found, [self](Error refusal, const Tcp::endpoint&) {
            refusal ? self->fail("it refuses the connection, or cannot be reached")
                    : self->secure();
          });
        });
  }

  void read() {
    auto done = [self = shared_from_this()](Error error, std::size_t count) {
      self->input_bytes = count;
      if (error) self->fail("the other side hung up");
    };
    tls_ ? tls_->async_read_some(asio::buffer(input), std::move(done))
         : tcp.async_read_some(asio::buffer(input), std::move(done));
  }

  void write() {
    if (!is_connected || output.size() == 0 || std::exchange(is_writing_, true)) return;
    std::array<std::string_view, kMostPieces> pieces;
    std::array<asio::const_buffer, kMostPieces> buffers;
    for (std::size_t piece = output.gather(pieces); piece-- > 0;) {
      buffers.at(piece) = asio::buffer(pieces.at(piece));
    }
    auto done = [self = shared_from_this()](Error error, std::size_t count) {
      // Reading finds the failure too, after the broker's last words.
      if (error) return;
      self->output.sent(count);
      self->is_writing_ = false;
      self->write();
    };
    tls_ ? tls_->async_write_some(buffers, std::move(done))
         : tcp.async_write_some(buffers, std::move(done));
  }

  void fail(const char* why) {
    if (failure.empty()) failure = why;
  }

  Tcp::resolver resolver;
  Tcp::socket tcp;
  bool is_connected = false;
  std::string failure;
  wire::Output output;
  std::array<char, std::size_t{1} << 15U> input{};
  /// No read is under way unless this is 0.
  std::size_t input_bytes = 0;

 private:
  static constexpr std::size_t kMostPieces = 16;

  void secure() {
    Error ignored;
    tcp.set_option(Tcp::no_delay(true), ignored);
    if (!tls_) return begin();
    tls_->async_handshake(asio::ssl::stream_base::client, [self = shared_from_this()](Error error) {
      if (!error) return self->begin();
      switch (SSL_get_verify_result(self->tls_->native_handle())) {
        case X509_V_OK: return self->fail("TLS failed; check the port, and amqp against amqps");
        case X509_V_ERR_HOSTNAME_MISMATCH:
        case X509_V_ERR_IP_ADDRESS_MISMATCH:
          return self->fail("its certificate is for another host");
        default: self->fail("its certificate is not trusted; name its authority's with --ca-file");
      }
    });
  }

  void begin() {
    is_connected = true;
    read();
    write();
  }

  std::optional<asio::ssl::stream<Tcp::socket&>> tls_;
  bool is_writing_ = false;
};

Socket::Socket(asio::io_context& io, const BrokerAddress& address)
    : stream_(std::make_shared<Stream>(io, address)) {
  stream_->connect(address);
}

Socket::~Socket() {
  Stream::Error ignored;
  stream_->failure = "it is closed";
  stream_->tcp.close(ignored);
}

bool Socket::is_connected() const { return stream_->is_connected; }
const std::string& Socket::failure() const { return stream_->failure; }
wire::Output& Socket::output() const { return stream_->output; }
void Socket::flush() { stream_->write(); }
bool Socket::has_input() const { return stream_->input_bytes > 0; }

// The kernel's clock is right even if this process has been too busy to read.
Duration Socket::silence() const {
  tcp_info info{};
  socklen_t length = sizeof info;
  getsockopt(stream_->tcp.native_handle(), IPPROTO_TCP, TCP_INFO, &info, &length);
  return info.tcpi_last_data_recv * kMillisecond;
}

void Socket::take_input(std::string& bytes) {
  if (!has_input()) return;
  bytes.append(stream_->input.data(), std::exchange(stream_->input_bytes, 0));
  stream_->read();
}

}  // namespace brokersim::live
