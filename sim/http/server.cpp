#include "sim/http/server.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/host_name.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <cctype>
#include <optional>
#include <set>
#include <stdexcept>
#include <utility>

#include "sim/http/plain_address.hpp"

namespace brokersim::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast::http;
using Tcp = asio::ip::tcp;
using Error = boost::system::error_code;

/// The unfinished bodies of all connections may be this many times the limit of one.
constexpr std::size_t kMostFullBodies = 4;

std::string lower_case(std::string text) {
  for (char& letter : text) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return text;
}

/// A child process that inherited a socket would keep it open.
void close_on_exec(int descriptor) { fcntl(descriptor, F_SETFD, FD_CLOEXEC); }

/// The port is not looked at, because a tunnel or a container may have changed it.
bool is_own_host(const std::string& host, const asio::ip::address& reached,
                 const std::vector<std::string>& names) {
  const std::string name =
      host.starts_with('[') ? host.substr(1, host.find(']') - 1) : host.substr(0, host.rfind(':'));
  Error error;
  const asio::ip::address address = asio::ip::make_address(name, error);
  if (!error && (address.is_loopback() || address == reached)) return true;
  return std::ranges::find(names, name) != names.end();
}

bool is_from_own_page(const Request& request, const std::string& host) {
  if (const auto origin = request.header("origin")) {
    return lower_case(std::string(*origin)) == "http://" + host;
  }
  // A browser sends no Origin for an image or a script. Following a link here is harmless.
  const std::string_view site = request.header("sec-fetch-site").value_or("none");
  return site == "none" || site == "same-origin" ||
         (request.method == "GET" && request.header("sec-fetch-dest") == "document");
}

std::string head_of(const Response& response, bool keeps_alive) {
  std::string head = fmt::format(
      "HTTP/1.1 {} {}\r\nConnection: {}\r\nCache-Control: no-store\r\n"
      "X-Content-Type-Options: nosniff\r\nX-Frame-Options: DENY\r\n",
      response.status, std::string(beast::obsolete_reason(beast::int_to_status(response.status))),
      keeps_alive ? "keep-alive" : "close");
  if (response.status != 204) head += fmt::format("Content-Length: {}\r\n", response.body.size());
  if (!response.content_type.empty()) head += "Content-Type: " + response.content_type + "\r\n";
  for (const auto& [name, value] : response.headers) {
    head += fmt::format("{}: {}\r\n", name, value.substr(0, value.find_first_of("\r\n")));
  }
  return head + "\r\n";
}

}  // namespace

class Server::Listener : public std::enable_shared_from_this<Listener> {
 public:
  Listener(asio::io_context& io, ServerOptions given, Handler handle);
  void accept();
  void close();

  ServerOptions options;
  Handler handler;
  Tcp::acceptor acceptor;
  std::set<Connection*> connections;
  std::size_t unfinished_bytes = 0;

 private:
  asio::steady_timer pause_;
};

/// It lives as long as a read, a write or a `Respond` holds it.
class Server::Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Tcp::socket socket, std::shared_ptr<Listener> listener)
      : listener_(std::move(listener)), socket_(std::move(socket)), timer_(socket_.get_executor()) {
    listener_->connections.insert(this);
  }
  ~Connection() {
    count_unfinished(0);
    listener_->connections.erase(this);
  }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  void start() {
    Error gone;
    close_on_exec(socket_.native_handle());
    socket_.set_option(Tcp::no_delay(true), gone);
    peer_ = plain_address(socket_.remote_endpoint(gone));
    if (gone) return;
    if (listener_->connections.size() <= limits().connections) return await_request();
    refuse(503, fmt::format("This server takes {} connections at once.", limits().connections));
  }

  void close() {
    Error ignored;
    socket_.close(ignored);
  }

 private:
  using Step = void (Connection::*)();

  [[nodiscard]] const Limits& limits() const { return listener_->options.limits; }

  void close_after(std::chrono::seconds time) {
    timer_.expires_after(time);
    timer_.async_wait([weak = weak_from_this()](Error cancelled) {
      if (const auto self = weak.lock(); self && !cancelled) self->close();
    });
  }

  void read_then(Step next) {
    socket_.async_read_some(asio::buffer(chunk_),
                            [self = shared_from_this(), next](Error error, std::size_t size) {
                              if (error || !self->socket_.is_open()) return;
                              self->input_.append(self->chunk_.data(), size);
                              (*self.*next)();
                            });
  }

  void write_then(std::string bytes, Step next) {
    output_ = std::move(bytes);
    asio::async_write(socket_, asio::buffer(output_),
                      [self = shared_from_this(), next](Error error, std::size_t /*size*/) {
                        std::string().swap(self->output_);
                        if (!error && self->socket_.is_open()) (*self.*next)();
                      });
  }

  void await_request() {
    request_ = {};
    header_bytes_ = 0;
    is_head_ = false;
    parser_.emplace();
    parser_->header_limit(limits().header_bytes);
    parser_->body_limit(limits().body_bytes);
    close_after(limits().idle_time);
    parse();
  }

  void parse() {
    while (!parser_->is_done()) {
      if (input_.empty()) return read_then(&Connection::parse);
      const bool was_in_header = !parser_->is_header_done();
      Error error;
      const std::size_t used = parser_->put(asio::buffer(input_), error);
      input_.erase(0, used);
      if (was_in_header) header_bytes_ += used;
      if (error == beast::error::need_more && input_.size() <= limits().header_bytes) {
        return read_then(&Connection::parse);
      }
      if (error || header_bytes_ > limits().header_bytes) return refuse_unreadable(error);
      if (was_in_header && !take_header()) return;
      count_unfinished(parser_->get().body().size());
      if (listener_->unfinished_bytes > kMostFullBodies * limits().body_bytes) {
        return refuse(503, "Too many large requests are arriving at once.");
      }
    }
    count_unfinished(0);
    request_.body = std::move(parser_->get().body());
    handle();
  }

  void count_unfinished(std::size_t bytes) {
    listener_->unfinished_bytes -= std::exchange(unfinished_bytes_, bytes);
    listener_->unfinished_bytes += bytes;
  }

  void refuse_unreadable(Error error) {
    if (error == beast::error::body_limit) {
      refuse(413, fmt::format("A request's body may have {} bytes.", limits().body_bytes));
    } else if (!error || error == beast::error::header_limit || error == beast::error::need_more) {
      refuse(431, fmt::format("A request's headers may have {} bytes.", limits().header_bytes));
    } else {
      refuse(400, fmt::format("This is not an HTTP request: {}.", error.message()));
    }
  }

  /// False if it has answered, with a refusal or with "100 Continue".
  bool take_header() {
    const auto& message = parser_->get();
    is_head_ = message.method() == beast::verb::head;
    request_.method = is_head_ ? "GET" : std::string(message.method_string());
    request_.peer_address = peer_.to_string();
    request_.is_from_loopback = peer_.is_loopback();
    for (const auto& field : message) {
      request_.headers.emplace_back(lower_case(std::string(field.name_string())),
                                    std::string(field.value()));
    }
    Error gone;
    const asio::ip::address reached = plain_address(socket_.local_endpoint(gone));
    const std::string host = lower_case(std::string(message[beast::field::host]));
    if (message.count(beast::field::host) != 1) {
      refuse(400, "A request needs one Host header.");
    } else if (!is_own_host(host, reached, listener_->options.host_names)) {
      refuse(403, "The Host header names another server. Use localhost or this server's address.");
    } else if (!is_from_own_page(request_, host)) {
      refuse(403, "The request's Origin is a page that this server did not serve.");
    } else if (!read_target(std::string(message.target()), request_)) {
      refuse(400, "The path must begin with /, and each % needs two hexadecimal digits.");
    } else if (!parser_->is_done() &&
               lower_case(std::string(message[beast::field::expect])) == "100-continue") {
      write_then("HTTP/1.1 100 Continue\r\n\r\n", &Connection::parse);
    } else {
      return true;
    }
    return false;
  }

  void handle() {
    timer_.cancel();
    const Respond respond = [self = shared_from_this(),
                             number = answered_](const Response& response) {
      if (self->answered_ == number) self->answer(response, self->parser_->keep_alive());
    };
    try {
      listener_->handler(request_, respond);
    } catch (const std::exception& error) {
      respond(text_response(fmt::format("{}\n", error.what()), 500));
    }
  }

  void refuse(unsigned status, const std::string& why) {
    parser_.reset();
    count_unfinished(0);
    answer(text_response(why + "\n", status), false);
  }

  void answer(const Response& response, bool keeps_alive) {
    ++answered_;
    if (!socket_.is_open()) return;
    std::string bytes = head_of(response, keeps_alive);
    if (!is_head_ && response.status != 204) bytes += response.body;
    close_after(limits().idle_time);
    write_then(std::move(bytes), keeps_alive ? &Connection::await_request : &Connection::linger);
  }

  /// Closing with unread input would reset the connection, and the client would miss the response.
  void linger() {
    Error gone;
    socket_.shutdown(Tcp::socket::shutdown_send, gone);
    close_after(std::chrono::seconds(2));
    drain();
  }

  void drain() {
    input_.clear();
    read_then(&Connection::drain);
  }

  std::shared_ptr<Listener> listener_;
  Tcp::socket socket_;
  asio::steady_timer timer_;
  asio::ip::address peer_;
  std::array<char, 16384> chunk_{};
  std::string input_;
  std::string output_;
  std::optional<beast::request_parser<beast::string_body>> parser_;
  Request request_;
  std::size_t header_bytes_ = 0;
  std::size_t unfinished_bytes_ = 0;
  bool is_head_ = false;
  std::uint64_t answered_ = 0;
};

Server::Listener::Listener(asio::io_context& io, ServerOptions given, Handler handle)
    : options(std::move(given)), handler(std::move(handle)), acceptor(io), pause_(io) {
  try {
    acceptor = Tcp::acceptor(io, {asio::ip::make_address(options.address), options.port});
  } catch (const boost::system::system_error& error) {
    throw std::runtime_error(fmt::format("cannot listen for HTTP on {} port {}: {}",
                                         options.address, options.port, error.code().message()));
  }
  close_on_exec(acceptor.native_handle());
  options.host_names.emplace_back("localhost");
  if (!acceptor.local_endpoint().address().is_loopback()) {
    options.host_names.push_back(asio::ip::host_name());
  }
  for (std::string& name : options.host_names) name = lower_case(name);
}

void Server::Listener::accept() {
  acceptor.async_accept([self = shared_from_this()](Error error, Tcp::socket socket) {
    if (!self->acceptor.is_open()) return;
    if (error) {
      // The process is probably out of descriptors, and trying again at once would spin.
      self->pause_.expires_after(std::chrono::milliseconds(100));
      self->pause_.async_wait([self](Error /*cancelled*/) { self->accept(); });
      return;
    }
    std::make_shared<Connection>(std::move(socket), self)->start();
    self->accept();
  });
}

void Server::Listener::close() {
  Error ignored;
  acceptor.close(ignored);
  for (Connection* connection : connections) connection->close();
}

Server::Server(asio::io_context& io, ServerOptions options, Handler handler)
    : listener_(std::make_shared<Listener>(io, std::move(options), std::move(handler))) {
  listener_->accept();
}

Server::~Server() { listener_->close(); }

std::uint16_t Server::port() const { return listener_->acceptor.local_endpoint().port(); }

std::string Server::url() const {
  const asio::ip::address address = listener_->acceptor.local_endpoint().address();
  if (address.is_v6()) {
    return fmt::format("http://[{}]:{}", address.is_unspecified() ? "::1" : address.to_string(),
                       port());
  }
  return fmt::format("http://{}:{}", address.is_unspecified() ? "127.0.0.1" : address.to_string(),
                     port());
}

}  // namespace brokersim::http
