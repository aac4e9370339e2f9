#include "sim/playback/message_window.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace brokersim::playback {

void MessageWindow::close(Time time) {
  to_ = std::min(to_, time);
  is_closed_ = true;
}

// Past its fill there is as much room again, for the rest of the instant and for what consumers
// hold.
MessageWindow::Track MessageWindow::begin(const MessageName& message) {
  if (tracks_.size() >= 2 * most_tracks_) return std::nullopt;
  tracks_.emplace_back(message, std::vector<Stop>());
  return static_cast<std::uint32_t>(tracks_.size() - 1);
}

void MessageWindow::add(Track track, const Stop& stop) {
  if (!track || stops_ >= 2 * kStopsForEachTrack * most_tracks_) return;
  tracks_[*track].second.push_back(stop);
  ++stops_;
  latest_ = std::max(latest_, stop.at);
}

void MessageWindow::end_as_dead_letter(Track track) {
  if (track && !tracks_[*track].second.empty())
    tracks_[*track].second.back().state = State::dead_lettered;
}

Json MessageWindow::json(const Graph& graph) const {
  constexpr std::array kStates{"waiting",       "sent",    "routed", "ready",  "buffered",
                               "handling",      "failed",  "done",   "stored", "forwarded",
                               "dead-lettered", "dropped", "lost"};
  Json parts = Json::array();
  Json tracks = Json::array();
  std::map<PartIndex, std::size_t> places;
  for (const auto& [message, stops] : tracks_) {
    if (stops.empty()) continue;
    Json list = Json::array();
    for (const Stop& stop : stops) {
      const auto [place, is_new] = places.emplace(stop.part, places.size());
      if (is_new) parts.push_back(graph.parts()[stop.part].path);
      // Microseconds are enough to watch by, and shorter to write.
      const Time microseconds = stop.at / kMicrosecond;
      list.push_back(Json::array({static_cast<double>(microseconds) / 1e6,
                                  kStates.at(static_cast<std::size_t>(stop.state)), place->second,
                                  stop.instance}));
    }
    const std::string& producer = graph.parts()[message.producer].path;
    tracks.push_back({{"message", fmt::format("{}:{}:{}", producer.substr(producer.find('.') + 1),
                                              message.instance, message.sequence)},
                      {"stops", std::move(list)}});
  }
  Json left_out = Json::object();
  for (const auto& [part, count] : left_out_) left_out[graph.parts()[part].path] = count;
  return {{"left_out", std::move(left_out)},
          {"from_s", to_seconds(from_)},
          {"to_s", to_seconds(to_)},
          {"parts", std::move(parts)},
          {"tracks", std::move(tracks)}};
}

}  // namespace brokersim::playback
