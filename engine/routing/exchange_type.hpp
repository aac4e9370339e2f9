#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/amqp/message.hpp"
#include "engine/amqp/methods.hpp"

namespace brokersim::engine {

class ExchangeTypes;

/// The parts of a message that an exchange may look at.
struct Routable {
  /// The routing key, then those of CC and BCC.
  std::span<const std::string_view> keys;
  const Properties& properties;
};

/// The matching rule of one exchange. To add a type, derive from this class and give it to
/// ExchangeTypes::add(). A binding keeps its address from add() until remove().
class ExchangeType {
 public:
  /// What the result of match() follows from, besides the bindings. The broker caches on that.
  enum class Reads : std::uint8_t { keys, keys_and_properties, anything };

  virtual ~ExchangeType() = default;

  /// Takes the arguments of the declaration, and says what is wrong with them, if anything.
  virtual std::optional<std::string> configure(const Table& /*arguments*/,
                                               const ExchangeTypes& /*types*/) {
    return std::nullopt;
  }
  /// Why the binding must be refused, if it must.
  [[nodiscard]] virtual std::optional<std::string> check(const Binding& /*binding*/) const {
    return std::nullopt;
  }
  // What a client on the wire is told after a complaint from these two. If empty, the complaint.
  [[nodiscard]] virtual std::string declaration_reply(const Table& /*arguments*/) const {
    return "";
  }
  [[nodiscard]] virtual std::string binding_reply(const Binding& /*binding*/) const { return ""; }

  virtual void add(const Binding& binding) = 0;
  virtual void remove(const Binding& binding) = 0;
  /// Appends the bindings that the message follows. Order and repetition do not matter.
  virtual void match(const Routable& message, std::vector<const Binding*>& matched) const = 0;

  [[nodiscard]] virtual Reads reads() const { return Reads::anything; }
  /// Whether a message with an x-delay waits in this exchange before it is matched.
  [[nodiscard]] virtual bool delays() const { return false; }
  /// Whether the message follows just one matched binding, drawn from those to queues on the node
  /// that routes it. Only classic queues can then be bound.
  [[nodiscard]] virtual bool picks_one_local_queue() const { return false; }
};

/// The exchange types that a broker knows, by name.
class ExchangeTypes {
 public:
  /// direct, fanout, topic, headers, x-consistent-hash, x-local-random and x-delayed-message.
  static ExchangeTypes standard();

  template <typename Type>
  void add(std::string name) {
    makers_[std::move(name)] = []() -> std::unique_ptr<ExchangeType> {
      return std::make_unique<Type>();
    };
  }

  void remove(const std::string& name) { makers_.erase(name); }

  /// Null if the name is unknown.
  [[nodiscard]] std::unique_ptr<ExchangeType> make(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  std::map<std::string, std::unique_ptr<ExchangeType> (*)(), std::less<>> makers_;
};

}  // namespace brokersim::engine
