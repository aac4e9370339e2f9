#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "sim/results/topology_table.hpp"

namespace brokersim::playback {

using PartIndex = std::uint32_t;

/// A scenario's parts and the ways between them, numbered.
class Graph {
 public:
  struct Part {
    /// "queues.work"
    std::string path;
    bool is_stream = false;
  };
  struct Edge {
    PartIndex from, to;
    std::string_view kind;
    /// Empty for an edge that only a run revealed.
    std::vector<TopologyRow> rows;
  };

  explicit Graph(const Scenario& scenario);

  /// Producers, exchanges, queues, consumers, shovels and links, each in the order of the meters.
  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
  [[nodiscard]] const std::vector<Edge>& edges() const { return edges_; }
  [[nodiscard]] PartIndex part(const std::string& path) const { return by_path_.at(path); }

  [[nodiscard]] bool joins(PartIndex from, PartIndex to) const {
    return by_ends_.contains(key_of(from, to));
  }
  /// Adds it if it is new.
  std::size_t edge(PartIndex from, PartIndex to, std::string_view kind);

 private:
  static std::uint64_t key_of(PartIndex from, PartIndex to) {
    return (std::uint64_t{from} << 32U) | to;
  }

  std::vector<Part> parts_;
  std::vector<Edge> edges_;
  std::unordered_map<std::string, PartIndex> by_path_;
  std::unordered_map<std::uint64_t, std::vector<std::size_t>> by_ends_;
};

}  // namespace brokersim::playback
