#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace brokersim::cluster {

/// A method call on another node. It is an Action with room for a larger argument.
struct Packet {
  using Payload = std::array<std::uint64_t, 4>;

  void (*function)(void* target, const Payload& payload) = nullptr;
  void* target = nullptr;
  Payload payload{};

  void operator()() const { function(target, payload); }
};

template <auto Method, typename Target, typename Argument>
Packet packet(Target* target, const Argument& argument) {
  static_assert(sizeof(Argument) <= sizeof(Packet::Payload) &&
                std::is_trivially_copyable_v<Argument>);
  Packet made{[](void* object, const Packet::Payload& payload) {
                Argument unpacked;
                std::memcpy(static_cast<void*>(&unpacked), payload.data(), sizeof unpacked);
                (static_cast<Target*>(object)->*Method)(unpacked);
              },
              target};
  std::memcpy(made.payload.data(), &argument, sizeof argument);
  return made;
}

}  // namespace brokersim::cluster
