#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/wire/frames.hpp"

namespace brokersim::wire {

/// The frames that wait for a socket. It refers to large bodies in place of copying them, and keeps
/// little memory once it is empty.
class Output {
 public:
  template <typename Method>
  void method(std::uint16_t channel, const Method& method) {
    put_method(filling_.bytes, channel, method);
  }
  /// The place of the next frame. It lasts until gather().
  [[nodiscard]] std::size_t mark() const { return filling_.bytes.size(); }
  /// Puts the method in front of the frames that have come since the mark.
  template <typename Method>
  void method_at(std::size_t place, std::uint16_t channel, const Method& method) {
    const std::size_t end = mark();
    put_method(filling_.bytes, channel, method);
    if (place < end) move_back(end, place);
  }
  /// A header, and the body in frames of at most `frame_max` bytes. `owner` keeps the body alive.
  void content(std::uint16_t channel, std::string_view properties, std::string_view body,
               std::uint32_t frame_max, const std::shared_ptr<const void>& owner);
  void heartbeat() { put_heartbeat(filling_.bytes); }
  void bytes(std::string_view bytes) { filling_.bytes.append(bytes); }

  [[nodiscard]] std::size_t size() const { return filling_.size() + unsent_; }
  /// Puts the next pieces to be written into `pieces`, and says how many. They last until sent().
  std::size_t gather(std::span<std::string_view> pieces);
  /// That many of the gathered bytes have been written.
  void sent(std::size_t count);

 private:
  /// A part of a body, which belongs at this place in the batch's own bytes.
  struct Reference {
    std::size_t place = 0;
    std::string_view part;
    std::shared_ptr<const void> owner;
  };

  struct Batch {
    std::string bytes;
    std::vector<Reference> references;
    std::size_t referred_bytes = 0;

    [[nodiscard]] std::size_t size() const { return bytes.size() + referred_bytes; }
    /// Its own bytes and its references take turns.
    [[nodiscard]] std::string_view piece(std::size_t index) const;
  };

  void move_back(std::size_t from, std::size_t to);

  Batch filling_;
  Batch sending_;
  // How far `sending_` has got.
  std::size_t piece_ = 0;
  std::size_t offset_ = 0;
  std::size_t unsent_ = 0;
};

}  // namespace brokersim::wire
