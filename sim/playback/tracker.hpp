#pragma once

#include <boost/container/small_vector.hpp>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <initializer_list>
#include <string>
#include <string_view>
#include <unordered_map>

#include "sim/metrics/step.hpp"
#include "sim/playback/message_window.hpp"

namespace brokersim::playback {

/// Follows each copy of each message through the steps of a traced run. A step says only where
/// something happened, so this works out which edge a message came by.
class Tracker {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void crossed(std::size_t /*edge*/) {}
    /// A consumer instance's buffer has gained or lost a delivery.
    virtual void buffer_changed(const Stop& /*place*/, int /*change*/) {}
  };

  /// The graph gains each edge that only the run reveals.
  Tracker(Graph& graph, MessageWindow& window, Listener& listener)
      : graph_(graph), window_(window), listener_(listener) {}

  void take(const Step& step);
  /// Ends the window, with what is on its way or in a consumer then.
  void close_window(Time now);

 private:
  enum class Event : std::uint8_t;
  using Track = MessageWindow::Track;

  /// A message's way from one sender through exchanges, before it is in a queue.
  struct Sending {  // NOLINT(bugprone-exception-escape): moving a small_vector allocates nothing
    struct Hop {
      Stop stop;
      /// The hop that it came from, counting from 1; 0 for the sender.
      std::size_t before = 0;
      bool is_unmatched = false;
    };

    Stop start;
    /// When it fell due, if that was earlier.
    Time due = kNever;
    std::string_view kind;
    boost::container::small_vector<Hop, 1> hops;
    bool has_arrived = false;
    /// The track that ended where a dead letter begins.
    Track ended;

    [[nodiscard]] const Stop& last() const { return hops.empty() ? start : hops.back().stop; }
    /// What a queue lets go of is no dead letter unless it is seen again.
    [[nodiscard]] bool is_on_its_way() const {
      return !has_arrived && (kind != "dead-letter" || !hops.empty());
    }
  };

  /// A message in one queue, or with one of its consumers.
  struct Copy {
    Stop stop;
    PartIndex queue = 0;
    Track track;
    /// It is on disk, and outlives the failure that is about to wipe it.
    bool is_recovered = false;
  };

  struct Journey {
    MessageName name;
    std::string child_of;
    boost::container::small_vector<Sending, 1> sendings;
    boost::container::small_vector<Copy, 1> copies;
  };

  /// Where a message came from: a sending, and a hop of it as in `Hop::before`.
  struct Source {
    Sending* sending = nullptr;
    std::size_t hop = 0;
  };

  Event event_of(std::string_view what);
  PartIndex part_of(std::string_view section, std::string_view id);

  void take_in_queue(Event event, PartIndex queue);
  void receive(PartIndex queue, const Stop& place);
  void take_in_consumer(Event event, PartIndex queue, Stop place);

  Sending& send(const Stop& start, std::string_view kind);
  Source source_of(PartIndex destination, bool is_exchange);
  void cross(const Source& source, PartIndex destination);
  void pass_exchange(Event event, PartIndex exchange);
  Track track_of(const Source& source);
  Copy& arrive(PartIndex queue, const Source& source);
  void give_up_sending(State state);
  void remove(Event event, PartIndex queue);
  void forward(Copy& copy, Stop place, std::string_view kind);

  /// The first copy in that queue that is in one of the states, trying them in order.
  Copy* find(PartIndex queue, std::initializer_list<State> states, const Stop* holder = nullptr);
  Copy& find_or_add(PartIndex queue, std::initializer_list<State> states);
  void move(Copy& copy, const Stop& stop);
  Track end(Copy& copy, const Stop& stop);
  [[nodiscard]] Stop at(PartIndex part, State state, std::uint32_t instance = 0) const {
    return {now_, part, instance, state};
  }

  Graph& graph_;
  MessageWindow& window_;
  Listener& listener_;
  /// By `Step::record`.
  std::deque<Journey> journeys_;
  // The texts of a step stay at one address throughout a run.
  std::unordered_map<const char*, Event> events_;
  std::unordered_map<const char*, PartIndex> parts_;
  // Of the current step.
  Time now_ = 0;
  Journey* journey_ = nullptr;
};

}  // namespace brokersim::playback
