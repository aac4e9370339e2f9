#include "sim/terminal/figure_names.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

namespace brokersim {
namespace {

struct KnownFigure {
  std::string_view name;
  /// A statistic takes the place of `{}`.
  std::string_view noun;
  /// What joins it to the name of a part.
  std::string_view link = "of";
  FigureName::Better better = FigureName::Better::lower;
};

constexpr auto kHigher = FigureName::Better::higher;
constexpr auto kNeither = FigureName::Better::neither;
constexpr std::array kKnownFigures{
    KnownFigure{"latency_ms", "{} latency"},
    KnownFigure{"lateness_ms", "{} lateness"},
    KnownFigure{"wait_ms", "{} wait", "in"},
    KnownFigure{"buffer_ms", "{} wait for a worker"},
    KnownFigure{"confirm_ms", "{} wait for a confirm", "to"},
    KnownFigure{"rpc_ms", "{} wait for a reply", "to"},
    KnownFigure{"pause_ms", "{} pause"},
    KnownFigure{"lag_s", "{} lag"},
    KnownFigure{"lag", "{} lag"},
    KnownFigure{"ready", "{} backlog", "in"},
    KnownFigure{"unacked", "{} number of unacked messages", "in"},
    KnownFigure{"paused", "{} number of paused partitions"},
    KnownFigure{"throughput", "throughput", "of", kHigher},
    KnownFigure{"completed", "completed messages", "of", kHigher},
    KnownFigure{"last_completion_s", "the time to finish"},
    KnownFigure{"unavailable_s", "outage"},
    KnownFigure{"alarm_s", "time under an alarm"},
    KnownFigure{"flow_s", "time under flow control"},
    KnownFigure{"blocked_s", "blocked time"},
    KnownFigure{"unfinished", "unfinished messages"},
    KnownFigure{"discarded", "discarded messages"},
    KnownFigure{"unroutable", "unroutable messages"},
    KnownFigure{"duplicates", "duplicates"},
    KnownFigure{"out_of_order", "messages out of order"},
    KnownFigure{"out_of_order_by_key", "messages out of their key's order"},
    KnownFigure{"redelivered", "redeliveries", "from"},
    KnownFigure{"rpc_timeouts", "reply timeouts"},
    KnownFigure{"disconnects", "disconnects"},
    KnownFigure{"overloads", "outages"},
    KnownFigure{"missed", "messages missed", "by"},
    KnownFigure{"skipped", "messages skipped", "by"},
    KnownFigure{"read_twice", "messages read twice", "by"},
    KnownFigure{"busy_share_max", "busiest worker's load", "in"},
    KnownFigure{"busy_share", "busy time", "of", kNeither},
    KnownFigure{"enqueued", "messages that reach", "", kNeither}};

using Words = std::pair<std::string_view, std::string_view>;
constexpr std::array kStatisticWords{
    Words{"mean", "mean"}, Words{"p50", "median"}, Words{"p90", "p90"},  Words{"p95", "p95"},
    Words{"p99", "p99"},   Words{"p999", "p99.9"}, Words{"max", "worst"}};

/// Takes `.word` off the end.
bool take_ending(std::string_view& metric, std::string_view word) {
  if (!metric.ends_with(fmt::format(".{}", word))) return false;
  metric.remove_suffix(word.size() + 1);
  return true;
}

}  // namespace

std::optional<FigureName> name_of_figure(std::string_view metric) {
  std::string_view statistic;
  for (const auto& [ending, word] : kStatisticWords) {
    if (statistic.empty() && take_ending(metric, ending)) statistic = word;
  }
  for (const auto& [name, noun, link, better] : kKnownFigures) {
    if (noun.starts_with("{}") == statistic.empty() || !take_ending(metric, name)) continue;
    if (statistic == "worst" && !name.ends_with("_ms")) statistic = "peak";
    const std::string thing = fmt::format(fmt::runtime(noun), statistic);
    if (metric == "total") return FigureName{statistic == "worst" ? "the " + thing : thing, better};
    return FigureName{
        fmt::format("the {} {}{}{}", thing, link, link.empty() ? "" : " ", name_of_part(metric)),
        better};
  }
  return std::nullopt;
}

std::string name_of_part(std::string_view path) {
  const std::size_t dot = path.find('.');
  std::string_view section = path.substr(0, dot);
  if (section.ends_with('s')) section.remove_suffix(1);
  return fmt::format("{} {}", section, path.substr(dot + 1));
}

}  // namespace brokersim
