#pragma once

#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/metrics/meters.hpp"
#include "sim/playback/tracker.hpp"

namespace brokersim::playback {

/// With three significant digits, or as a whole number. Null stays null.
Json short_number(double value);

/// A running sum's growth a second, for each frame. Zeros at the end are left out.
struct Column {
  std::vector<float> values;
  double last = 0;
};

/// The mean of each rate and level, for each frame of a run.
class FrameRecorder final : public Tracker::Listener {
 public:
  /// Only a consumer's first `instances` get series of their own.
  FrameRecorder(const Graph& graph, Duration frame, std::size_t instances)
      : graph_(graph),
        frame_s_(to_seconds(frame)),
        instances_(instances),
        parts_(graph.parts().size()) {}

  void crossed(std::size_t edge) override;
  void buffer_changed(const Stop& place, int change) override;
  /// The meters must not have been reset since the run began.
  void end_frame(Time now, const Meters& meters);

  // As in the page's `Playback`.
  [[nodiscard]] Json edges() const;
  [[nodiscard]] Json parts(const Scenario& scenario) const;
  /// Without the latencies.
  [[nodiscard]] Json totals() const;

 private:
  using Columns = std::vector<std::pair<std::string_view, Column>>;

  struct Instance {
    Level buffered;
    Count received = 0;
    Columns columns;
  };
  struct Part {
    Columns columns;
    std::vector<Instance> instances;
  };

  void read(Column& column, double sum) const;
  void read(Columns& columns,
            std::initializer_list<std::pair<std::string_view, double>> sums) const;
  void read_consumer(Part& part, const ConsumerMeters& consumer);
  /// Its integral up to the end of the frame, in seconds.
  [[nodiscard]] double area(Level level) const;
  static Json json_of(const Column& column);
  static Json json_of(const Columns& columns);

  const Graph& graph_;
  double frame_s_;
  std::size_t instances_;
  std::size_t frame_ = 0;
  Time now_ = 0;
  std::vector<std::pair<Count, Column>> edges_;
  std::vector<Part> parts_;
  std::vector<Columns> nodes_;
  Column offered_, completed_, backlog_;
};

}  // namespace brokersim::playback
